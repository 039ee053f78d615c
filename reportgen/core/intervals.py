"""Confidence intervals, each as a function of the critical value, so that a test can invert it."""

import math
from collections.abc import Callable
from functools import lru_cache
from statistics import NormalDist
from typing import NamedTuple

from reportgen.core.arrays import Array
from reportgen.core.distributions import critical_value, first_true

SPARSE_CLASS = 30  # With fewer rows in a class, normal theory falls short.
_LARGEST_EXPONENT = 700.0  # that exp() takes without overflow
_normal_cdf = NormalDist().cdf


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
    """Tell whether the variance says nothing of the uncertainty: it is 0, or the share is 0 or 1."""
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
    low = max(0.0, centre - half) if share > 0 else 0.0
    high = min(1.0, centre + half) if share < 1 else 1.0
    return low, high


def wilson(basis: Basis) -> Interval:
    """Make Wilson's interval at n = t(1-t)/v, on the range rescaled to [0, 1]; at `trials` where v is 0.

    For a plain proportion that n is its denominator.
    """
    value = basis.value
    width = basis.high - basis.low
    share = (value - basis.low) / width
    variance = basis.variance / width**2
    n = basis.trials if _is_degenerate(share, variance) else min(basis.most_trials, share * (1 - share) / variance)

    def bounds(z: float) -> tuple[float, float]:
        lower, upper = wilson_bounds(share, n, z)
        return min(value, basis.low + width * lower), max(value, basis.low + width * upper)

    return Interval(value, basis.variance, "wilson", bounds)


def _quantile(ordered: Array, z: float) -> float:
    """Return the draws' quantile at a normal score. Too few lie far out, so there it goes on in a straight line."""
    reach = 2.75
    if abs(z) > reach:
        edge = _quantile(ordered, math.copysign(reach, z))
        inner = _quantile(ordered, math.copysign(reach - 1, z))
        return edge + (edge - inner) * (abs(z) - reach)
    place, fraction = divmod(_normal_cdf(z) * (len(ordered) - 1), 1)
    below = ordered[int(place)]
    above = ordered[int(place) + 1]
    return float(below + fraction * (above - below))


def posterior(basis: Basis) -> Interval:
    """Take quantiles of posterior draws, widened to hold the estimate. Without draws, make Wilson's interval."""
    draws = basis.draws
    if draws is None:
        return wilson(basis)

    def bounds(z: float) -> tuple[float, float]:
        low = max(basis.low, _quantile(draws, -z))
        high = min(basis.high, _quantile(draws, z))
        return min(basis.value, low), max(basis.value, high)

    return Interval(basis.value, basis.variance, "dirichlet", bounds)


def _expit(x: float) -> float:
    return 1 / (1 + math.exp(min(-x, _LARGEST_EXPONENT)))


def logit(basis: Basis) -> Interval:
    """Make a normal interval on the logit scale, for a value from 0 to 1."""
    value = basis.value
    variance = basis.variance
    if _is_degenerate(value, variance):
        return wilson(basis)
    centre = math.log(value / (1 - value))
    error = math.sqrt(variance) / (value * (1 - value))

    def bounds(z: float) -> tuple[float, float]:
        return _expit(centre - z * error), _expit(centre + z * error)

    return Interval(value, variance, "influence_logit", bounds)


def logit_by_positives(basis: Basis) -> Interval:
    """Make the logit interval of AP. With few positives, join it with that of a proportion of them."""
    if basis.trials >= SPARSE_CLASS:
        return logit(basis)
    as_proportion = basis._replace(variance=basis.value * (1 - basis.value) / basis.trials)
    return hull(logit(basis), logit(as_proportion))


@lru_cache(1 << 12)  # Small groups have few different areas, and each search takes a hundred steps.
def _newcombe_bounds(auc: float, positives: float, negatives: float, z: float) -> tuple[float, float]:
    """Find all t with (A-t)² <= z²·t(1-t)·[1 + ((P+N)/2 - 1)((1-t)/(2-t) + t/(1+t))]/(PN) (Newcombe, 2006)."""

    def outside(t: float) -> bool:
        """Tell whether the test rejects a true AUC of t."""
        if not 0 < t < 1:
            return True
        factor = 1 + ((positives + negatives) / 2 - 1) * ((1 - t) / (2 - t) + t / (1 + t))
        return (auc - t) ** 2 > z * z * t * (1 - t) * factor / (positives * negatives)

    below = first_true(lambda distance: outside(auc - distance))
    above = first_true(lambda distance: outside(auc + distance))
    return max(0.0, auc - below), min(1.0, auc + above)


def delong(basis: Basis) -> Interval:
    """Make DeLong's interval for ROC AUC on the logit scale, joined with Newcombe's where it is known to fall short."""
    auc = basis.value
    plain = logit(basis)
    is_degenerate = _is_degenerate(auc, basis.variance)
    if min(basis.trials, basis.negatives) >= SPARSE_CLASS and not is_degenerate:
        return plain._replace(method="delong_logit")

    def bounds(z: float) -> tuple[float, float]:
        low, high = _newcombe_bounds(auc, basis.trials, basis.negatives, z)
        plain_low, plain_high = (auc, auc) if is_degenerate else plain.bounds(z)
        return min(low, plain_low), max(high, plain_high)

    return Interval(auc, basis.variance, "delong_newcombe", bounds)


def normal(basis: Basis) -> Interval:
    """Make the plain normal interval, within the metric's range."""
    error = math.sqrt(basis.variance)

    def bounds(z: float) -> tuple[float, float]:
        return max(basis.low, basis.value - z * error), min(basis.high, basis.value + z * error)

    return Interval(basis.value, basis.variance, "normal", bounds)


def log_scale(basis: Basis) -> Interval:
    """Make a normal interval on the log scale, for a skewed value from 0 up, such as a mean loss."""
    value = basis.value
    variance = basis.variance

    def bounds(z: float) -> tuple[float, float]:
        """Divide and multiply the value by one factor."""
        if is_zero(variance) or value <= 0:
            # Every row is alike. Allow for the share of rows that could differ and not be seen.
            _, unseen = wilson_bounds(0.0, basis.trials, z)
            return value * (1 - unseen), value + unseen * max(0.0, min(basis.high, 1e15) - value)
        factor = math.exp(min(z * math.sqrt(variance) / value, _LARGEST_EXPONENT))
        return value / factor, max(value, min(basis.high, value * factor))

    return Interval(value, variance, "influence_log", bounds)
