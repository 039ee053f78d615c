"""Tests of a difference between two models. A test and its interval share one calculation."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reportgen.core.arrays import Array
from reportgen.core.distributions import binomial_half_tail, critical_value, first_true, two_sided_p
from reportgen.core.intervals import Interval, is_zero

_ROWS_FACTOR = 1.5
_TRAINING_FACTOR = 3


class Difference(NamedTuple):
    """A difference, its interval, and the two-sided p-value."""

    difference: float
    low: float
    high: float
    p: float


class Variance(NamedTuple):
    """An estimated variance, and its degrees of freedom."""

    value: float
    df: float


def satterthwaite(total: float, parts: Sequence[Variance]) -> Variance:
    """Give a variance the degrees of freedom that the uncertainty of its parts leaves, and no fewer than theirs."""
    noise = sum(part.value**2 / part.df for part in parts if not is_zero(part.value))
    df = total**2 / noise if noise else math.inf
    if df > 1000:  # t is then the normal.
        return Variance(total, math.inf)
    rounded = math.floor(round(df * 10, 6)) / 10  # so that critical values can be looked up again
    return Variance(total, max(min(part.df for part in parts), rounded))


def agreeing(test: Difference, confidence: float) -> Difference:
    """Stretch an interval to zero where the exact test beside it is not significant."""
    if test.p < 1 - confidence:
        return test
    return test._replace(low=min(test.low, 0.0), high=max(test.high, 0.0))


def wald(difference: float, variance: float, confidence: float, df: float) -> Difference:
    """Test a difference whose variance is known, by t or the normal."""
    error = math.sqrt(variance)
    half = critical_value(confidence, df) * error
    return Difference(difference, difference - half, difference + half, two_sided_p(difference / error, df))


def mcnemar(only_a: int, only_b: int, rows: float, confidence: float) -> Difference:
    """Run the exact test on rows that just one model got right, with Agresti and Min's (2005) interval."""
    p = min(1.0, 2 * binomial_half_tail(min(only_a, only_b), only_a + only_b))
    lead = only_a - only_b
    padded_rows = rows + 2  # The interval adds half a row to each cell.
    centre = lead / padded_rows
    half = critical_value(confidence) * math.sqrt(only_a + only_b + 1 - lead * lead / padded_rows) / padded_rows
    test = Difference(difference=lead / rows, low=max(-1.0, centre - half), high=min(1.0, centre + half), p=p)
    return agreeing(test, confidence)


def tango(only_a: int, only_b: int, rows: float, confidence: float) -> Difference:
    """Make Tango's score interval for paired proportions. It keeps its level at differences other than 0."""
    difference = (only_a - only_b) / rows
    critical = critical_value(confidence)

    def score(delta: float) -> float:
        """Return the score statistic against a true difference of delta."""
        linear = (2 * rows - only_a + only_b) * delta - only_a - only_b
        discriminant = max(0.0, linear**2 + 8 * rows * only_b * delta * (1 - delta))
        share_only_b = (math.sqrt(discriminant) - linear) / (4 * rows)  # the likeliest, given delta
        variance = (2 * share_only_b + delta * (1 - delta)) / rows
        return abs(difference - delta) / math.sqrt(max(variance, 1e-300))

    def is_rejected(delta: float) -> bool:
        return abs(delta) >= 1 or score(delta) > critical

    below = first_true(lambda distance: is_rejected(difference - distance))
    above = first_true(lambda distance: is_rejected(difference + distance))
    return Difference(
        difference=difference,
        low=max(-1.0, difference - below),
        high=min(1.0, difference + above),
        p=two_sided_p(score(0.0)),
    )


def mover(a: Interval, b: Interval, correlation: float, confidence: float, df: float) -> Difference:
    """Build a difference's interval from the two intervals and their correlation (Zou and Donner, 2008).

    Its p is the level at which the interval touches 0.
    """
    difference = a.value - b.value

    def joined(arm_a: float, arm_b: float) -> float:
        return math.sqrt(max(0.0, arm_a * arm_a + arm_b * arm_b - 2 * correlation * arm_a * arm_b))

    def bounds(z: float) -> tuple[float, float]:
        """Return the difference's interval at a critical value."""
        a_low, a_high = a.bounds(z)
        b_low, b_high = b.bounds(z)
        below = joined(a.value - a_low, b_high - b.value)
        above = joined(a_high - a.value, b.value - b_low)
        return difference - below, difference + above

    def holds_zero(z: float) -> bool:
        low, high = bounds(z)
        return low <= 0 <= high

    critical = critical_value(confidence, df)
    # Searching outward from the reported interval keeps p on the same side of the level as that interval.
    if not holds_zero(critical):
        touching = critical + first_true(lambda further: holds_zero(critical + further))
    elif difference:
        touching = first_true(lambda z: z >= critical or holds_zero(z))
    else:
        touching = 0.0
    low, high = bounds(critical)
    return Difference(difference=difference, low=low, high=high, p=two_sided_p(touching, df))


def variance_of_mean(values: Array, folds: float | None) -> Variance:
    """Return s²(1/J + 1/(k-1)), for J resamples of k-fold cross-validation (Nadeau and Bengio, 2003).

    `values` is (seeds, groups). Folds share training rows, which the second term allows for. Independent data sets
    have no `folds`.
    """
    overlap = 1 / (folds - 1) if folds and folds > 1 else 0.0
    between_groups = float(np.var(values, axis=1, ddof=1).mean())
    return Variance(between_groups * (1 / values.size + overlap), df=values.shape[1] - 1)


class RowVariance(NamedTuple):
    """The variance that sampling the test rows gives to one k-fold cross-validation."""

    total: Variance
    within_folds: float  # the part that makes the folds differ. Clusters that span folds can add to it.
    folds: float  # the k that it is divided by: how many folds of one repeat enter the mean


def variance_over_folds(values: Array, of_rows: RowVariance) -> Variance:
    """Return the variance of a mean over folds, from both the rows and the scatter of the folds' `values`.

    `of_rows` is W. The folds show E = 3·max(0, s²/k - W) beyond it, which is the training's, and the sum is
    V = 1.5·W + E. Both constants allow for the folds' shared training rows, and were found by simulation:
    `benchmarks/folds.py` checks them.
    """
    scatter = float(np.var(values, ddof=1)) / of_rows.folds
    of_training = _TRAINING_FACTOR * max(0.0, scatter - of_rows.within_folds)
    parts = [Variance(_ROWS_FACTOR * of_rows.total.value, of_rows.total.df), Variance(of_training, df=values.size - 1)]
    return satterthwaite(sum(part.value for part in parts), parts)
