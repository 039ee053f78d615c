"""Slices on which a model is worse than it is overall, by more than chance."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.checks.evidence import Evidence
from reportgen.analysis.measure.measures import Key
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.measured import Analysis
from reportgen.catalogue import parse_name
from reportgen.core.arrays import ratio
from reportgen.core.corrections import holm
from reportgen.core.differences import mover, wald
from reportgen.core.distributions import binomial_tail
from reportgen.core.intervals import SPARSE_CLASS, is_zero
from reportgen.findings.finding import Finding
from reportgen.findings.of_models import WeakSlice

_MOST_REPORTED = 10
_LEAST_GAP = 0.01  # With millions of rows, gaps too small to matter are significant.
_MOST_CORRELATION = 0.9  # Near 1, MOVER is swayed by the intervals' lopsidedness alone.


@dataclass(frozen=True, kw_only=True)
class _SliceTest:
    """One model's metric on one slice, to be held against its value on all rows."""

    model: str
    by: str
    group: str
    key: Key
    part: ScopeMetrics
    whole: ScopeMetrics

    @property
    def shortfall(self) -> float:
        """Return how much worse the model is on the slice."""
        return self.key.direction * (self.whole.value(self.key) - self.part.value(self.key))


def weak_slices(evidence: Evidence) -> Iterator[Finding]:
    """Report the weakest slices, each for the first metric on which it is weak.

    The metrics are those that base rates do not move. Holm's correction runs over every slice, metric and model.
    """
    analysis = evidence.analysis
    tests = list(_slice_tests(analysis))
    adjusted = holm([_p_value(test, analysis.confidence) for test in tests])

    weak: dict[tuple[str, str, str], tuple[_SliceTest, float]] = {}
    for test, p in zip(tests, adjusted, strict=True):
        if test.shortfall >= _LEAST_GAP and p < evidence.alpha:
            weak.setdefault((test.model, test.by, test.group), (test, p))

    weakest_first = sorted(weak.values(), key=lambda tested: -tested[0].shortfall)
    for test, p in weakest_first[:_MOST_REPORTED]:
        yield WeakSlice(
            model=test.model,
            by=test.by,
            group=test.group,
            metric=test.key.metric,
            label=analysis.label(test.key),
            value=test.part.value(test.key),
            overall=test.whole.value(test.key),
            rows=round(test.part.rows),
            p=p,
        )


def _slice_tests(analysis: Analysis) -> Iterator[_SliceTest]:
    """List every slice, model and metric that can be tested."""
    keys = [Key(metric) for metric in analysis.setup.task.slice_metrics]
    for grouping in analysis.setup.study.slices:
        for model, whole in analysis.models.items():
            for group, part in analysis.groups(model, grouping).items():
                name = grouping.names[group]
                for key in keys:
                    if _is_testable(key, part, whole):
                        yield _SliceTest(model=model, by=grouping.column, group=name, key=key, part=part, whole=whole)


def _is_testable(key: Key, part: ScopeMetrics, whole: ScopeMetrics) -> bool:
    """Tell whether a slice is to be held against the whole on this metric."""
    if key not in part.intervals or key not in whole.intervals:
        return False
    has_every_class = np.array_equal(part.summary.support.mass > 0, whole.summary.support.mass > 0)
    if has_every_class:
        # A slice can be worse on one of these and better on the other, which `unequal_errors.py` reports.
        return key.metric not in ("recall", "fpr")
    # An average over classes drops when a slice merely lacks some.
    is_average = key.metric == "balanced_accuracy" or parse_name(key.metric).average == "macro"
    return not is_average


def _p_value(test: _SliceTest, confidence: float) -> float:
    """Test a slice against the whole, with which it has covariance w·v for a share w of the rows.

    Several tests must agree, so the largest p stands. MOVER is right for small slices, but near a perfect score its
    lopsided intervals find gaps too readily.
    """
    part = test.part.intervals[test.key]
    whole = test.whole.intervals[test.key]
    share = test.part.summary.total.mass / test.whole.summary.total.mass
    overlap = _overlap(test, share)
    own_variance = part.variance * (1 - 2 * overlap) + whole.variance
    variance_if_alike = whole.variance * (1 / share - 1)
    variance = max(own_variance, variance_if_alike)
    if is_zero(variance):
        return 1.0

    by_wald = wald(part.value - whole.value, variance, confidence, part.df).p
    by_class_mix = _p_given_class_mix(test, confidence) if test.key.metric == "accuracy" else 0.0
    p = max(by_wald, by_class_mix, _p_of_few_examples(test))
    if p >= 1 - confidence:
        return p  # MOVER is slow, and could only raise it.

    correlation = 0.0 if is_zero(whole.variance) else overlap * math.sqrt(part.variance / whole.variance)
    by_mover = mover(part, whole, min(correlation, _MOST_CORRELATION), confidence, part.df).p
    return max(p, by_mover)


def _overlap(test: _SliceTest, share_of_rows: float) -> float:
    """Return the weight that a slice has in the whole's value."""
    if test.key.metric == "accuracy":
        return share_of_rows
    # Where the classes count equally, each has its own share. The least is on the safe side.
    support = test.part.summary.support.mass
    shares_of_classes = ratio(support, test.whole.summary.support.mass)[support > 0]
    return float(shares_of_classes.min(initial=share_of_rows))


def _p_of_few_examples(test: _SliceTest) -> float:
    """Test a value that rests on few examples as a proportion of them. Return 0 where there are many.

    The correction for many slices reaches far into the tail, where a normal curve is much too thin.
    """
    key = test.key
    basis = test.part.measures[key].basis
    trials = max(1.0, float(np.fmin(basis.trials, basis.negatives)) / test.part.dependence.copies)
    if trials >= SPARSE_CLASS:
        return 0.0
    error_rate = _as_error_rate(key, basis.value)
    expected_rate = _as_error_rate(key, test.whole.value(key))
    return min(1.0, 2 * binomial_tail(error_rate * trials, trials, expected_rate))


def _as_error_rate(key: Key, value: float) -> float:
    return 1 - value if key.direction > 0 else value


def _p_given_class_mix(test: _SliceTest, confidence: float) -> float:
    """Test a slice's accuracy against what its mix of classes would get at the overall recalls."""
    summary = test.part.summary
    support = summary.support.mass
    accuracy = test.part.intervals[test.key]
    recalls = np.nan_to_num([test.whole.value(Key("recall", label)) for label in range(len(support))])
    expected = float(np.average(recalls, weights=support))
    variance = max(accuracy.variance, expected * (1 - expected) / summary.total.effective)
    if expected - accuracy.value < _LEAST_GAP or is_zero(variance):
        return 1.0
    return wald(accuracy.value - expected, variance, confidence, accuracy.df).p
