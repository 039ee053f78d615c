"""Tests of a difference between two models. A test and its interval share one calculation."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reportgen.core.arrays import Array
from reportgen.core.distributions import binomial_half_tail, critical_value, first_true, two_sided_p
from reportgen.core.intervals import Interval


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
    noise = sum(part.value**2 / part.df for part in parts)
    df = total**2 / noise if noise else math.inf
    # Past a thousand, t is the normal; and rounded values let critical values be looked up again.
    return Variance(total, math.inf if df > 1000 else max(min(part.df for part in parts), math.floor(df * 10) / 10))


def agreeing(test: Difference, confidence: float) -> Difference:
    """Stretch an interval to zero where the exact test beside it is not significant."""
    return test if test.p < 1 - confidence else test._replace(low=min(test.low, 0.0), high=max(test.high, 0.0))


def wald(difference: float, variance: float, confidence: float, df: float) -> Difference:
    """Test a difference whose variance is known, by t or the normal."""
    error = math.sqrt(variance)
    half = critical_value(confidence, df) * error
    return Difference(difference, difference - half, difference + half, two_sided_p(difference / error, df))


def mcnemar(only_a: int, only_b: int, rows: float, confidence: float) -> Difference:
    """Run the exact test on rows that just one model got right, with Agresti and Min's (2005) interval."""
    p = min(1.0, 2 * binomial_half_tail(min(only_a, only_b), only_a + only_b))
    gap, n = only_a - only_b, rows + 2
    half = critical_value(confidence) * math.sqrt(only_a + only_b + 1 - gap * gap / n) / n
    return agreeing(Difference(gap / rows, max(-1.0, gap / n - half), min(1.0, gap / n + half), p), confidence)


def tango(only_a: int, only_b: int, rows: float, confidence: float) -> Difference:
    """Make Tango's score interval for paired proportions. It keeps its level at differences other than 0."""
    difference, critical = (only_a - only_b) / rows, critical_value(confidence)

    def score(delta: float) -> float:
        linear = (2 * rows - only_a + only_b) * delta - only_a - only_b
        share_b = (math.sqrt(max(0.0, linear**2 + 8 * rows * only_b * delta * (1 - delta))) - linear) / (4 * rows)
        variance = (2 * share_b + delta * (1 - delta)) / rows
        return abs(difference - delta) / math.sqrt(max(variance, 1e-300))

    def reach(sign: int) -> float:
        return first_true(lambda d: abs(difference + sign * d) >= 1 or score(difference + sign * d) > critical)

    return Difference(
        difference,
        max(-1.0, difference - reach(-1)),
        min(1.0, difference + reach(1)),
        two_sided_p(score(0.0)),
    )


def mover(a: Interval, b: Interval, correlation: float, confidence: float, df: float) -> Difference:
    """Build a difference's interval from the two intervals and their correlation (Zou and Donner, 2008).

    Its p is the level at which the interval touches 0.
    """
    difference = a.value - b.value

    def arm(x: float, y: float) -> float:
        return math.sqrt(max(0.0, x * x + y * y - 2 * correlation * x * y))

    def bounds(z: float) -> tuple[float, float]:
        (a_low, a_high), (b_low, b_high) = a.bounds(z), b.bounds(z)
        return difference - arm(a.value - a_low, b_high - b.value), difference + arm(a_high - a.value, b.value - b_low)

    def holds_zero(z: float) -> bool:
        low, high = bounds(z)
        return low <= 0 <= high

    critical = critical_value(confidence, df)
    # Searching outward from the reported interval keeps p on the same side of the level as that interval.
    if holds_zero(critical):
        touching = first_true(lambda z: z >= critical or holds_zero(z)) if difference else 0.0
    else:
        touching = critical + first_true(lambda further: holds_zero(critical + further))
    return Difference(difference, *bounds(critical), two_sided_p(touching, df))


def variance_of_mean(values: Array, folds: float | None) -> Variance:
    """Return s²(1/J + 1/(k-1)), for J resamples of k-fold cross-validation (Nadeau and Bengio, 2003).

    `values` is (seeds, groups). Folds share training rows, which the second term allows for. Independent data sets
    have no `folds`.
    """
    overlap = 1 / (folds - 1) if folds and folds > 1 else 0.0
    return Variance(float(np.var(values, axis=1, ddof=1).mean()) * (1 / values.size + overlap), values.shape[1] - 1)
