"""How much of a cross-validation's uncertainty comes from sampling its test rows.

It is the variance of Bayle, Bayle, Janson and Mackey (2020): the mean of the folds' own variances, divided by k.
"""

from collections.abc import Sequence
from statistics import fmean

from reportgen.analysis.measure.measures import Key
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.uncertainty.covariances import Covariances
from reportgen.core.differences import RowVariance, Variance

# One fold under one seed: a model's metrics there, or those of two models whose difference is meant.
FoldRuns = Sequence[ScopeMetrics]

_SIGNS = (1, -1)


def variance_of_rows(covariances: Covariances, key: Key, folds: Sequence[FoldRuns], k: float) -> RowVariance | None:
    """Return the variance that the test rows give to the mean over these folds; None if a fold's is unknown.

    `k` counts those of one repeat. A fold that is left out of the mean adds no precision, and must not be counted.
    """
    variances = []
    for runs in folds:
        variance = variance_within(covariances, key, runs)
        if variance is None:
            return None
        variances.append(variance)
    within_folds = fmean(variances) / k

    # The errors of a cluster that has rows in several folds go together, which no single fold shows.
    terms = [(sign / len(folds), run) for runs in folds for sign, run in zip(_SIGNS, runs, strict=False)]
    across_folds = covariances.of_sum_by_cluster(key, terms) or 0.0

    inflation = fmean(run.measures[key].inflation for runs in folds for run in runs)
    mean_df = fmean(runs[0].dependence.df for runs in folds)
    total = Variance(inflation * max(within_folds, across_folds), df=k * mean_df)
    return RowVariance(total=total, within_folds=inflation * within_folds, folds=k)


def variance_within(covariances: Covariances, key: Key, runs: FoldRuns) -> float | None:
    """Return the variance of one run's value, or of the difference between two; None unless those share their rows."""
    if any(key not in run.intervals for run in runs):
        return None
    if len(runs) == 1:
        return runs[0].intervals[key].variance
    return covariances.of_difference(key, *runs)
