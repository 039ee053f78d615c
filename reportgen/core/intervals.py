"""Confidence intervals, each as a function of the critical value, so that a test can invert it."""

import math
from collections.abc import Callable
from statistics import NormalDist
from typing import NamedTuple

from reportgen.core.arrays import Array
from reportgen.core.distributions import critical_value, first_true

SPARSE_CLASS = 30


class Basis(NamedTuple):
    """What an interval is made from."""

    value: float
    variance: float
    trials: float  # the independent rows that it rests on; for a score metric, the positives
    low: float = 0.0  # the metric's range
    high: float = 1.0
    negatives: float = math.nan
    draws: Array | None = None  # from the posterior, where there is one; ascending
    most_trials: float = math.inf  # Under heavy weights, a sample's variance can claim too many.


class Interval(NamedTuple):
    """A value with its uncertainty."""

    value: float
    variance: float
    method: str
    bounds: Callable[[float], tuple[float, float]]  # at a critical value
    df: float = math.inf  # of the variance

    def ends(self, confidence: float) -> tuple[float, float]:
        """Return the bounds at a level."""
        return self.bounds(critical_value(confidence, self.df))


Method = Callable[[Basis], Interval]


def is_zero(variance: float) -> bool:
    """Tell whether a variance is 0, but for rounding."""
    return variance < 1e-28


def _is_degenerate(share: float, variance: float) -> bool:
    return is_zero(variance) or share * (1 - share) < 1e-14


def hull(interval: Interval, other: Interval) -> Interval:
    """Widen an interval to hold another."""

    def bounds(z: float) -> tuple[float, float]:
        lows, highs = zip(interval.bounds(z), other.bounds(z), strict=True)
        return min(lows), max(highs)

    return interval._replace(bounds=bounds)


def wilson_bounds(share: float, n: float, z: float) -> tuple[float, float]:
    """Return Wilson's score interval for a share of n trials."""
    share = min(1.0, max(0.0, share))
    pull = z * z / n
    centre = (share + pull / 2) / (1 + pull)
    half = math.sqrt(share * (1 - share) * pull + pull * pull / 4) / (1 + pull)
    return (max(0.0, centre - half) if share > 0 else 0.0), (min(1.0, centre + half) if share < 1 else 1.0)


def wilson(basis: Basis) -> Interval:
    """Make Wilson's interval at n = t(1-t)/v, on the range rescaled to [0, 1]; at `trials` where v is 0.

    For a plain proportion that n is its denominator.
    """
    value, width = basis.value, basis.high - basis.low
    share, variance = (value - basis.low) / width, basis.variance / width**2
    n = basis.trials if _is_degenerate(share, variance) else min(basis.most_trials, share * (1 - share) / variance)

    def bounds(z: float) -> tuple[float, float]:
        lower, upper = wilson_bounds(share, n, z)
        return min(value, basis.low + width * lower), max(value, basis.low + width * upper)

    return Interval(value, basis.variance, "wilson", bounds)


def posterior(basis: Basis) -> Interval:
    """Take quantiles of posterior draws, widened to hold the estimate. Without draws, make Wilson's interval."""
    if basis.draws is None:
        return wilson(basis)
    ordered = basis.draws
    reach = 2.75  # Too few draws lie beyond this z, so the bounds go on in a straight line.

    def quantile(z: float) -> float:
        if abs(z) > reach:
            edge, inner = quantile(math.copysign(reach, z)), quantile(math.copysign(reach - 1, z))
            return edge + (edge - inner) * (abs(z) - reach)
        index, part = divmod(NormalDist().cdf(z) * (len(ordered) - 1), 1)
        return float(ordered[int(index)] + part * (ordered[int(index) + 1] - ordered[int(index)]))

    def bounds(z: float) -> tuple[float, float]:
        return min(basis.value, max(basis.low, quantile(-z))), max(basis.value, min(basis.high, quantile(z)))

    return Interval(basis.value, basis.variance, "dirichlet", bounds)


def _expit(x: float) -> float:
    return 1 / (1 + math.exp(min(-x, 700.0)))


def logit(basis: Basis) -> Interval:
    """Make a normal interval on the logit scale, for a value from 0 to 1."""
    value, variance = basis.value, basis.variance
    if _is_degenerate(value, variance):
        return wilson(basis)
    centre, error = math.log(value / (1 - value)), math.sqrt(variance) / (value * (1 - value))

    def bounds(z: float) -> tuple[float, float]:
        return _expit(centre - z * error), _expit(centre + z * error)

    return Interval(value, variance, "influence_logit", bounds)


def logit_by_positives(basis: Basis) -> Interval:
    """Make the logit interval of AP. With few positives, join it with that of a proportion of them."""
    if basis.trials >= SPARSE_CLASS:
        return logit(basis)
    return hull(logit(basis), logit(basis._replace(variance=basis.value * (1 - basis.value) / basis.trials)))


def _newcombe_bounds(auc: float, positives: float, negatives: float, z: float) -> tuple[float, float]:
    """Find all t with (A-t)² <= z²·t(1-t)·[1 + ((P+N)/2 - 1)((1-t)/(2-t) + t/(1+t))]/(PN) (Newcombe, 2006)."""

    def outside(t: float) -> bool:
        if not 0 < t < 1:
            return True
        factor = 1 + ((positives + negatives) / 2 - 1) * ((1 - t) / (2 - t) + t / (1 + t))
        return (auc - t) ** 2 > z * z * t * (1 - t) * factor / (positives * negatives)

    below, above = first_true(lambda d: outside(auc - d)), first_true(lambda d: outside(auc + d))
    return max(0.0, auc - below), min(1.0, auc + above)


def delong(basis: Basis) -> Interval:
    """Make DeLong's interval for ROC AUC on the logit scale, joined with Newcombe's where it is known to fall short."""
    value, plain, degenerate = basis.value, logit(basis), _is_degenerate(basis.value, basis.variance)
    if min(basis.trials, basis.negatives) >= SPARSE_CLASS and not degenerate:
        return plain._replace(method="delong_logit")

    def bounds(z: float) -> tuple[float, float]:
        low, high = _newcombe_bounds(value, basis.trials, basis.negatives, z)
        other = (value, value) if degenerate else plain.bounds(z)
        return min(low, other[0]), max(high, other[1])

    return Interval(value, basis.variance, "delong_newcombe", bounds)


def normal(basis: Basis) -> Interval:
    """Make the plain normal interval, within the metric's range."""
    value, error = basis.value, math.sqrt(basis.variance)
    return Interval(
        value,
        basis.variance,
        "normal",
        lambda z: (max(basis.low, value - z * error), min(basis.high, value + z * error)),
    )


def log_scale(basis: Basis) -> Interval:
    """Make a normal interval on the log scale, for a skewed value from 0 up, such as a mean loss."""
    value, variance = basis.value, basis.variance

    def bounds(z: float) -> tuple[float, float]:
        if is_zero(variance) or value <= 0:
            # Every row is alike. Allow for the share of rows that could differ and not be seen.
            unseen = wilson_bounds(0.0, basis.trials, z)[1]
            return value * (1 - unseen), value + unseen * max(0.0, min(basis.high, 1e15) - value)
        factor = math.exp(min(z * math.sqrt(variance) / value, 700.0))
        return value / factor, max(value, min(basis.high, value * factor))

    return Interval(value, variance, "influence_log", bounds)
