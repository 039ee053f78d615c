"""Models that cannot differ on these rows, as when one file is given twice."""

import math

from reportgen.analysis.compare.pair_tests.contrast import move_in_step
from reportgen.analysis.compare.primary import compared_keys
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.measured import Analysis
from reportgen.analysis.uncertainty.rows_of_folds import variance_within


def identical_models(analysis: Analysis) -> list[list[str]]:
    """List the groups of two or more models that are identical."""
    groups: list[list[str]] = []
    for model, metrics in analysis.models.items():
        for group in groups:
            if _are_identical(analysis, analysis.models[group[0]], metrics):
                group.append(model)
                break
        else:
            groups.append([model])
    return [group for group in groups if len(group) > 1]


def _are_identical(analysis: Analysis, a: ScopeMetrics, b: ScopeMetrics) -> bool:
    if len(a.runs) != len(b.runs):
        return False
    return all(_are_identical_runs(analysis, *runs) for runs in zip(a.runs, b.runs, strict=True))


def _are_identical_runs(analysis: Analysis, a: ScopeMetrics, b: ScopeMetrics) -> bool:
    """Tell whether every metric has the same value, and every row has the same influence on the compared ones."""
    if a.measures.keys() != b.measures.keys() or not a.summary.identity.is_aligned_with(b.summary.identity):
        return False
    if not all(_are_equal(a.value(key), b.value(key)) for key in a.measures):
        return False
    for key in compared_keys(analysis.plan, analysis.primary):
        variance = variance_within(analysis.covariances, key, (a, b))
        if variance is not None and not move_in_step(variance, a.intervals[key].variance):
            return False
    return True


def _are_equal(a: float, b: float) -> bool:
    return math.isclose(a, b, rel_tol=1e-12) or (math.isnan(a) and math.isnan(b))
