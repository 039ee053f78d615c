"""Comparing two models over the folds of a cross-validation."""

from reportgen.analysis.compare.pair_tests.contrast import Contrast, Outcome
from reportgen.analysis.compare.shared_groups import have_same_folds, shared_groups
from reportgen.analysis.uncertainty.over_groups import GroupMeans
from reportgen.core.differences import wald
from reportgen.core.intervals import is_zero


def compare_on_folds(contrast: Contrast, a: GroupMeans, b: GroupMeans) -> Outcome | None:
    """Run the corrected t-test. It needs the same folds, and differences that have some scatter."""
    folds = shared_groups(contrast.key, a, b)
    if len(folds) < 2 or not have_same_folds(a, b):
        return None

    values_a = a.by_seed(contrast.key, folds)  # (seeds, folds)
    values_b = b.by_seed(contrast.key, folds)
    have_as_many_seeds = len(values_a) == len(values_b)
    gaps = values_a - values_b if have_as_many_seeds else values_a[:1] - values_b[:1]
    variance, df = a.variance(gaps, values_a, values_b)
    if is_zero(variance):
        return None

    mean_gap = float(values_a.mean() - values_b.mean())
    return Outcome("corrected_t", wald(mean_gap, variance, contrast.confidence, df))
