"""Slices on which a model is worse than it is overall, by more than chance."""

import math
from collections.abc import Iterator

from reportgen.analysis.measure import Key
from reportgen.analysis.passes import Analysis
from reportgen.analysis.scope import ScopeMetrics
from reportgen.catalogue import parse_name
from reportgen.core.differences import holm, mover, wald
from reportgen.core.intervals import is_zero
from reportgen.results.records import Finding, warning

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
    correlation = 0.0 if is_zero(of_whole.variance) else share * math.sqrt(of_part.variance / of_whole.variance)
    lopsided = mover(of_part, of_whole, min(correlation, _MOST_CORRELATION), analysis.confidence, of_part.df)
    variance = max(of_part.variance * (1 - 2 * share) + of_whole.variance, of_whole.variance * (1 / share - 1))
    if is_zero(variance):
        return 1.0
    return max(lopsided.p, wald(lopsided.difference, variance, analysis.confidence, of_part.df).p)


def _is_comparable(key: Key, part: ScopeMetrics, whole: ScopeMetrics) -> bool:
    """Tell whether both have the metric. An average over classes drops when a slice merely lacks some."""
    in_part, in_whole = (metrics.summary.support.mass > 0 for metrics in (part, whole))
    same_classes = parse_name(key.metric).average is None or bool((in_part == in_whole).all())
    return key in part.intervals and key in whole.intervals and same_classes


def weak_slices(analysis: Analysis) -> Iterator[Finding]:
    """Test the primary metric and accuracy, with Holm's correction over every slice, metric and model."""
    tests = [
        (model, grouping.column, grouping.names[at], key, part, whole)
        for grouping in analysis.setup.groupings
        if grouping.kind == "slice"
        for model, whole in analysis.models.items()
        for at, part in analysis.groups(model, grouping).items()
        for key in dict.fromkeys([analysis.primary, Key("accuracy")])
        if _is_comparable(key, part, whole)
    ]
    adjusted = holm([_p_value(analysis, *test[3:]) for test in tests])
    weak: dict[tuple[str, str, str], tuple[float, Finding]] = {}
    for (model, by, group, key, part, whole), p in zip(tests, adjusted, strict=True):
        gap = key.direction * (whole.value(key) - part.value(key))
        if gap >= _LEAST_GAP and p < 1 - analysis.confidence:
            finding = warning(
                "weak_slice",
                model=model, by=by, group=group, metric=key.metric, label=analysis.label(key),
                value=part.value(key), overall=whole.value(key), rows=round(part.rows), p=p,
            )  # fmt: skip
            weak.setdefault((model, by, group), (gap, finding))
    for _, finding in sorted(weak.values(), key=lambda entry: -entry[0])[:_MOST_REPORTED]:
        yield finding
