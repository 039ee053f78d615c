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
    first_rank = np.searchsorted(ordered, values) + 1
    last_rank = np.searchsorted(ordered, values, side="right")
    return np.asarray((first_rank + last_rank) / 2)


@lru_cache(16)
def _exact_cumulative(doubled_ranks: tuple[int, ...]) -> Array:
    """Return the distribution function of the sum of the ranks that a fair coin picks. Doubling makes them whole."""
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
    doubled = tuple(np.sort(2 * ranks).astype(int).tolist())
    return float(_exact_cumulative(doubled)[round(2 * rank_sum)])


def _walsh_averages(gaps: Array) -> Array:
    """Return the mean of every pair of gaps, each with itself too, ascending."""
    means = (gaps[:, None] + gaps) / 2
    return np.sort(means[np.triu_indices(len(gaps))])


def _averages_beyond_each_end(count: int, averages: int, confidence: float) -> int:
    """Count the Walsh averages of so many untied gaps that lie beyond each end of the interval."""
    ranks = np.arange(1, count + 1)
    rank_sums = range(averages // 2)
    first_accepted = bisect_left(rank_sums, 1 - confidence, key=lambda rank_sum: 2 * _at_most(ranks, rank_sum))
    return max(0, first_accepted - 1)


def wilcoxon(gaps: Array, confidence: float) -> Difference:
    """Run the exact signed-rank test, with the Hodges-Lehmann difference and interval. Zeros are left out."""
    gaps = gaps[gaps.round(_DIGITS) != 0]
    if not len(gaps):
        return Difference(difference=0.0, low=0.0, high=0.0, p=1.0)
    ranks = midranks(np.abs(gaps))
    smaller_sum = min(ranks[gaps > 0].sum(), ranks[gaps < 0].sum())
    p = min(1.0, 2 * _at_most(ranks, smaller_sum))

    averages = _walsh_averages(gaps)
    beyond = _averages_beyond_each_end(len(gaps), len(averages), confidence)
    inside = averages[beyond : len(averages) - beyond]
    if p < 1 - confidence:
        # The interval assumes no ties. With them it can reach a zero that the test rejects.
        direction = np.sign(ranks @ np.sign(gaps))
        inside = inside[inside.round(_DIGITS) * direction > 0]
    low = float(inside[0])
    high = float(inside[-1])
    difference = min(high, max(low, float(np.median(averages))))
    return agreeing(Difference(difference=difference, low=low, high=high, p=p), confidence)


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
    density = np.exp(-(grid**2) / 2) / math.sqrt(2 * math.pi)
    cumulative = np.vectorize(NormalDist().cdf)

    def within(width: float) -> float:
        """Return the chance that the range is at most this wide, by integrating over its lowest value."""
        others_inside = (cumulative(grid + width) - cumulative(grid)) ** (models - 1)
        return float(models * (density * others_inside).sum() * (grid[1] - grid[0]))

    critical_range = first_true(lambda width: within(width) >= confidence)
    return critical_range * math.sqrt(models * (models + 1) / (12 * sets))
