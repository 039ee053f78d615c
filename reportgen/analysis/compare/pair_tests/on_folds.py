"""Comparing two models over the folds of a cross-validation."""

from reportgen.analysis.compare.pair_tests.contrast import Contrast, Outcome, move_in_step
from reportgen.analysis.compare.shared_groups import have_same_folds, shared_groups
from reportgen.analysis.uncertainty.over_groups import GroupMeans
from reportgen.analysis.uncertainty.rows_of_folds import FoldRuns, variance_of_rows
from reportgen.core.differences import Difference, RowVariance


def compare_on_folds(contrast: Contrast, a: GroupMeans, b: GroupMeans) -> Outcome | None:
    """Run the test `folds`, which uses both the rows and the folds' scatter. The rows of each fold must be paired."""
    folds = _common_folds(contrast, a, b)
    pairs = _paired_runs(a, b, folds)
    if not pairs:
        return None
    of_rows = variance_of_rows(contrast.analysis.covariances, contrast.key, pairs, a.grouping.per_repeat(folds))
    if of_rows is None:
        return None
    difference = _test_mean_gap(contrast, a, b, folds, of_rows)
    return None if difference is None else Outcome("folds", difference)


def compare_by_corrected_t(contrast: Contrast, a: GroupMeans, b: GroupMeans) -> Outcome | None:
    """Run Nadeau and Bengio's corrected t-test, which sees only each fold's value."""
    folds = _common_folds(contrast, a, b)
    if not folds:
        return None
    difference = _test_mean_gap(contrast, a, b, folds, of_rows=None)
    return None if difference is None else Outcome("corrected_t", difference)


def _common_folds(contrast: Contrast, a: GroupMeans, b: GroupMeans) -> list[int]:
    """List the folds in which both models have a value. There are none unless they have the same two or more."""
    folds = shared_groups(contrast.key, a, b)
    return folds if len(folds) > 1 and have_same_folds(a, b) else []


def _paired_runs(a: GroupMeans, b: GroupMeans, folds: list[int]) -> list[FoldRuns]:
    """Pair the two models' runs in each fold, seed by seed. A model that was trained once meets every seed."""
    pairs: list[FoldRuns] = []
    for fold in folds:
        runs_a = a.groups[fold].runs
        runs_b = b.groups[fold].runs
        for seed in range(max(len(runs_a), len(runs_b))):
            pairs.append((runs_a[seed % len(runs_a)], runs_b[seed % len(runs_b)]))
    return pairs


def _test_mean_gap(
    contrast: Contrast,
    a: GroupMeans,
    b: GroupMeans,
    folds: list[int],
    of_rows: RowVariance | None,
) -> Difference | None:
    """Test the mean of the folds' differences; None if it has no variance."""
    values_a = a.by_seed(contrast.key, folds)  # (seeds, folds)
    values_b = b.by_seed(contrast.key, folds)
    have_as_many_seeds = len(values_a) == len(values_b)
    gaps = values_a - values_b if have_as_many_seeds else values_a[:1] - values_b[:1]
    variance, df = a.variance(gaps, values_a, values_b, of_rows=of_rows)
    if move_in_step(variance, float(values_a.var())):
        return None
    mean_gap = float(values_a.mean() - values_b.mean())
    return contrast.wald(mean_gap, variance, df)
