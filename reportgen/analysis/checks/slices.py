"""Slices on which a model is worse than it is overall, by more than chance."""

import math
from collections.abc import Iterator

import numpy as np

from reportgen.analysis.measure.measures import Key
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.passes import Analysis
from reportgen.core.arrays import ratio
from reportgen.core.corrections import holm
from reportgen.core.differences import mover, wald
from reportgen.core.distributions import binomial_tail
from reportgen.core.intervals import SPARSE_CLASS, is_zero
from reportgen.findings import of_models
from reportgen.findings.finding import Finding

_MOST_REPORTED = 10
_LEAST_GAP = 0.01  # With millions of rows, gaps too small to matter are significant.
_MOST_CORRELATION = 0.9  # Near 1, MOVER is swayed by the intervals' lopsidedness alone.


def _p_value(analysis: Analysis, key: Key, part: ScopeMetrics, whole: ScopeMetrics) -> float:
    """Test a slice against the whole, with which it has covariance w·v for a share w of the rows.

    Two tests must agree. MOVER is right for small slices, but near a perfect score its
    lopsided intervals find gaps too readily.
    """
    of_part, of_whole = part.intervals[key], whole.intervals[key]
    share = part.summary.total.mass / whole.summary.total.mass
    # Where the classes count equally, each has its own share. The least is on the safe side.
    by_class = ratio(part.summary.support.mass, whole.summary.support.mass)[part.summary.support.mass > 0]
    overlap = share if key.metric == "accuracy" else float(by_class.min(initial=share))
    correlation = 0.0 if is_zero(of_whole.variance) else overlap * math.sqrt(of_part.variance / of_whole.variance)
    variance = max(of_part.variance * (1 - 2 * overlap) + of_whole.variance, of_whole.variance * (1 / share - 1))
    if is_zero(variance):
        return 1.0
    by_mix = _p_given_class_mix(analysis, part, whole) if key.metric == "accuracy" else 0.0
    by_wald = wald(of_part.value - of_whole.value, variance, analysis.confidence, of_part.df).p
    p = max(by_wald, by_mix, _p_of_few(key, part, whole))
    if p >= 1 - analysis.confidence:
        return p  # MOVER is slow, and could only raise it.
    return max(p, mover(of_part, of_whole, min(correlation, _MOST_CORRELATION), analysis.confidence, of_part.df).p)


def _p_of_few(key: Key, part: ScopeMetrics, whole: ScopeMetrics) -> float:
    """Test a value that rests on few examples as a proportion of them. Return 0 where there are many.

    The correction for many slices reaches far into the tail, where a normal curve is much too thin.
    """
    basis = part.measures[key].basis
    trials = max(1.0, float(np.fmin(basis.trials, basis.negatives)) / part.dependence.copies)
    if trials >= SPARSE_CLASS:
        return 0.0
    errors, expected = (1 - value if key.direction > 0 else value for value in (basis.value, whole.value(key)))
    return min(1.0, 2 * binomial_tail(errors * trials, trials, expected))


def _is_comparable(key: Key, part: ScopeMetrics, whole: ScopeMetrics) -> bool:
    """Tell whether both have the metric. An average over classes drops when a slice merely lacks some."""
    in_part, in_whole = (metrics.summary.support.mass > 0 for metrics in (part, whole))
    is_average, has_all = key.metric.endswith(("_macro", "balanced_accuracy")), bool((in_part == in_whole).all())
    if key.metric in ("recall", "fpr") and has_all:
        return False  # A slice can be worse on one and better on the other, which `gaps.py` reports.
    return key in part.intervals and key in whole.intervals and (has_all or not is_average)


def _p_given_class_mix(analysis: Analysis, part: ScopeMetrics, whole: ScopeMetrics) -> float:
    """Test a slice's accuracy against what its mix of classes would get at the overall recalls."""
    support, interval = part.summary.support.mass, part.intervals[Key("accuracy")]
    recalls = np.nan_to_num([whole.value(Key("recall", label)) for label in range(len(support))])
    expected = float(np.average(recalls, weights=support))
    variance = max(interval.variance, expected * (1 - expected) / part.summary.total.effective)
    if expected - interval.value < _LEAST_GAP or is_zero(variance):
        return 1.0
    return wald(interval.value - expected, variance, analysis.confidence, interval.df).p


def weak_slices(analysis: Analysis) -> Iterator[Finding]:
    """Test measures that base rates do not move, with Holm's correction over every slice, metric and model."""
    tests = [
        (model, grouping.column, grouping.names[at], key, part, whole)
        for grouping in analysis.setup.study.slices
        for model, whole in analysis.models.items()
        for at, part in analysis.groups(model, grouping).items()
        for key in map(Key, analysis.setup.task.slice_metrics)
        if _is_comparable(key, part, whole)
    ]
    adjusted = holm([_p_value(analysis, *test[3:]) for test in tests])
    weak: dict[tuple[str, str, str], tuple[float, Finding]] = {}
    for (model, by, group, key, part, whole), p in zip(tests, adjusted, strict=True):
        gap = key.direction * (whole.value(key) - part.value(key))
        if gap >= _LEAST_GAP and p < 1 - analysis.confidence:
            finding = of_models.WeakSlice(
                model=model,
                by=by,
                group=group,
                metric=key.metric,
                label=analysis.label(key),
                value=part.value(key),
                overall=whole.value(key),
                rows=round(part.rows),
                p=p,
            )
            weak.setdefault((model, by, group), (gap, finding))
    for _, worst in sorted(weak.values(), key=lambda entry: -entry[0])[:_MOST_REPORTED]:
        yield worst
