"""Confidence intervals, each as a function of the critical value, so that a test can invert it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from reportgen.core.arrays import Array
from reportgen.core.distributions import first_true

Bounds = Callable[[float], tuple[float, float]]

_SPARSE_CLASS = 30


@dataclass(frozen=True)
class Interval:
    value: float
    variance: float
    method: str
    bounds: Bounds


def is_zero(variance: float) -> bool:
    """Rounding leaves dust where a variance is really 0."""
    return variance < 1e-28


def _is_degenerate(share: float, variance: float) -> bool:
    return is_zero(variance) or share * (1 - share) < 1e-14


def wilson_bounds(share: float, n: float, z: float) -> tuple[float, float]:
    share = min(1.0, max(0.0, share))
    pull = z * z / n
    centre = (share + pull / 2) / (1 + pull)
    half = math.sqrt(share * (1 - share) * pull + pull * pull / 4) / (1 + pull)
    return (max(0.0, centre - half) if share > 0 else 0.0), (min(1.0, centre + half) if share < 1 else 1.0)


def wilson(value: float, variance: float, trials: float, low: float = 0.0, high: float = 1.0) -> Interval:
    """Wilson's interval at n = t(1-t)/v, on the range rescaled to [0, 1]; at `trials` where v is 0.

    For a plain proportion that n is its own denominator.
    """
    width = high - low
    share, scaled = (value - low) / width, variance / width**2
    n = trials if _is_degenerate(share, scaled) else share * (1 - share) / scaled

    def bounds(z: float) -> tuple[float, float]:
        lower, upper = wilson_bounds(share, n, z)
        return min(value, low + width * lower), max(value, low + width * upper)

    return Interval(value, variance, "wilson", bounds)


def _expit(x: float) -> float:
    return 1 / (1 + math.exp(min(-x, 700.0)))


def logit(value: float, variance: float, trials: float, method: str = "influence_logit") -> Interval:
    if _is_degenerate(value, variance):
        return wilson(value, variance, trials)
    centre, spread = math.log(value / (1 - value)), math.sqrt(variance) / (value * (1 - value))
    return Interval(value, variance, method, lambda z: (_expit(centre - z * spread), _expit(centre + z * spread)))


def _newcombe_bounds(auc: float, positives: float, negatives: float, z: float) -> tuple[float, float]:
    """All t with (A-t)² <= z²·t(1-t)·[1 + ((P+N)/2 - 1)((1-t)/(2-t) + t/(1+t))]/(PN) (Newcombe, 2006)."""

    def outside(t: float) -> bool:
        if not 0 < t < 1:
            return True
        spread = 1 + ((positives + negatives) / 2 - 1) * ((1 - t) / (2 - t) + t / (1 + t))
        return (auc - t) ** 2 > z * z * t * (1 - t) * spread / (positives * negatives)

    below, above = first_true(lambda d: outside(auc - d)), first_true(lambda d: outside(auc + d))
    return max(0.0, auc - below), min(1.0, auc + above)


def roc_auc(value: float, variance: float, positives: float, negatives: float) -> Interval:
    """DeLong on the logit scale, joined with Newcombe's interval where DeLong is known to fall short."""
    delong = logit(value, variance, 1.0, "delong_logit")
    degenerate = _is_degenerate(value, variance)
    if min(positives, negatives) >= _SPARSE_CLASS and not degenerate:
        return delong

    def bounds(z: float) -> tuple[float, float]:
        low, high = _newcombe_bounds(value, positives, negatives, z)
        other = (value, value) if degenerate else delong.bounds(z)
        return min(low, other[0]), max(high, other[1])

    return Interval(value, variance, "delong_newcombe", bounds)


def loss(value: float, variance: float, rows: float, worst: float) -> Interval:
    """A mean loss, on the log scale since losses are skewed."""

    def bounds(z: float) -> tuple[float, float]:
        if is_zero(variance) or value <= 0:
            # Every row lost the same. Allow for the share of rows that could differ and not be seen.
            unseen = wilson_bounds(0.0, rows, z)[1]
            return value * (1 - unseen), value + unseen * max(0.0, worst - value)
        factor = math.exp(min(z * math.sqrt(variance) / value, 700.0))
        return value / factor, max(value, min(worst, value * factor))

    return Interval(value, variance, "influence_log", bounds)


def from_draws(value: float, variance: float, draws: Array, low: float, high: float) -> Interval:
    """Quantiles of posterior draws, widened to hold the estimate."""
    ordered = np.sort(draws)
    reach = 2.75  # Too few draws lie beyond this z, so the bounds go on in a straight line.

    def quantile(z: float) -> float:
        if abs(z) > reach:
            edge, inner = quantile(math.copysign(reach, z)), quantile(math.copysign(reach - 1, z))
            return edge + (edge - inner) * (abs(z) - reach)
        index, part = divmod(NormalDist().cdf(z) * (len(ordered) - 1), 1)
        return float(ordered[int(index)] + part * (ordered[int(index) + 1] - ordered[int(index)]))

    def bounds(z: float) -> tuple[float, float]:
        return min(value, max(low, quantile(-z))), max(value, min(high, quantile(z)))

    return Interval(value, variance, "dirichlet", bounds)
