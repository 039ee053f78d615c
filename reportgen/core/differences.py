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
    return Difference(gap / rows, max(-1.0, gap / n - half), min(1.0, gap / n + half), p)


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


def variance_of_mean(values: Array, folds: float | None) -> float:
    """Return s²(1/J + 1/(k-1)), for J resamples of k-fold cross-validation (Nadeau and Bengio, 2003).

    Folds share training rows, which the second term allows for. Independent data sets have no `folds`.
    """
    overlap = 1 / (folds - 1) if folds and folds > 1 else 0.0
    return float(np.var(values, ddof=1)) * (1 / len(values) + overlap)


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjust p-values by Holm's step-down method."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return [min(1.0, p) for p in adjusted.tolist()]
