"""Tests over data sets, which go by ranks because the data sets differ in scale."""

import math
from bisect import bisect_left
from functools import lru_cache
from statistics import NormalDist

import numpy as np

from reportgen.core.arrays import Array
from reportgen.core.differences import Difference, agreeing
from reportgen.core.distributions import chi_square_tail, first_true

_MOST_EXACT = 200  # data sets; beyond, the normal approximation is as good
_DIGITS = 12  # Values that differ only by rounding are ties.


def midranks(values: Array) -> Array:
    """Rank from 1 up. Ties share their mean rank."""
    values = values.round(_DIGITS)
    ordered = np.sort(values)
    return np.asarray((np.searchsorted(ordered, values) + np.searchsorted(ordered, values, side="right") + 1) / 2)


@lru_cache(16)
def _exact_cumulative(doubled_ranks: tuple[int, ...]) -> Array:
    chances = np.zeros(sum(doubled_ranks) + 1)
    chances[0] = 1.0
    for rank in doubled_ranks:
        chances[rank:] += chances[:-rank].copy()
        chances /= 2
    return np.cumsum(chances)


def _at_most(ranks: Array, rank_sum: float) -> float:
    """Return the chance that the ranks which a fair coin picks add up to no more than `rank_sum`."""
    if len(ranks) > _MOST_EXACT:
        return NormalDist(ranks.sum() / 2, math.sqrt((ranks**2).sum()) / 2).cdf(rank_sum)
    return float(_exact_cumulative(tuple(np.sort(2 * ranks).astype(int).tolist()))[round(2 * rank_sum)])


def wilcoxon(gaps: Array, confidence: float) -> Difference:
    """Run the exact signed-rank test, with the Hodges-Lehmann difference and interval. Zeros are left out."""
    gaps = gaps[gaps.round(_DIGITS) != 0]
    if not len(gaps):
        return Difference(0.0, 0.0, 0.0, 1.0)
    ranks = midranks(np.abs(gaps))
    p = min(1.0, 2 * _at_most(ranks, min(ranks[gaps > 0].sum(), ranks[gaps < 0].sum())))
    means = np.sort(((gaps[:, None] + gaps) / 2)[np.triu_indices(len(gaps))])
    untied = np.arange(1, len(gaps) + 1)
    # How many of the pairwise means lie beyond each end.
    beyond = max(0, bisect_left(range(len(means) // 2), 1 - confidence, key=lambda w: 2 * _at_most(untied, w)) - 1)
    middle, inside = float(np.median(means)), means[beyond : len(means) - beyond]
    if p < 1 - confidence:
        # The interval assumes no ties. With them it can reach a zero that the test rejects.
        inside = inside[inside.round(_DIGITS) * np.sign(ranks @ np.sign(gaps)) > 0]
    low, high = float(inside[0]), float(inside[-1])
    return agreeing(Difference(min(high, max(low, middle)), low, high, p), confidence)


def friedman(ranks: Array) -> float:
    """Return the p-value that all models are alike, from (data sets, models) ranks, corrected for ties."""
    sets, models = ranks.shape
    centred = ranks - (models + 1) / 2
    scatter = float((centred**2).sum())
    statistic = (models - 1) * sets**2 * float((centred.mean(axis=0) ** 2).sum()) / scatter if scatter else 0.0
    return chi_square_tail(statistic, models - 1)


def critical_difference(models: int, sets: int, confidence: float) -> float:
    """Return the gap in mean rank that Nemenyi's test needs, from the range of `models` normal values."""
    grid = np.linspace(-8, 8, 321)
    density, cumulative = np.exp(-(grid**2) / 2) / math.sqrt(2 * math.pi), np.vectorize(NormalDist().cdf)

    def within(width: float) -> float:
        others_inside = (cumulative(grid + width) - cumulative(grid)) ** (models - 1)
        return float(models * (density * others_inside).sum() * (grid[1] - grid[0]))

    return first_true(lambda width: within(width) >= confidence) * math.sqrt(models * (models + 1) / (12 * sets))
