"""Tail areas of the normal, t, chi-square and binomial distributions, accurate far into the tails."""

import math
from collections.abc import Callable
from functools import lru_cache
from statistics import NormalDist

_BISECTIONS = 46  # which leaves about 1e-14 of the bracket


def _beta_fraction(a: float, b: float, x: float) -> float:
    """Evaluate the continued fraction 1 / (1 + d1/(1 + d2/(1 + ...))) of DLMF 8.17.22, by Lentz's method."""
    tiny = 1e-300
    value, forward, backward = 1.0, 1.0, 0.0
    for step in range(1, 2_000_000):
        m = step // 2
        top = -(a + m) * (a + b + m) if step % 2 else m * (b - m)
        term = top * x / ((a + step - 1) * (a + step))
        backward = 1 / ((1 + term * backward) or tiny)
        forward = (1 + term / forward) or tiny
        value *= forward * backward
        if abs(forward * backward - 1) < 1e-15:
            break
    return 1 / value


def _incomplete_beta(a: float, b: float, x: float, rest: float) -> float:
    """Return the regularised incomplete beta function I_x(a, b). `rest` is 1 - x, given apart to keep its precision."""
    if x <= 0 or rest <= 0:
        return float(x > 0)
    scale = math.exp(math.lgamma(a + b) - math.lgamma(a) - math.lgamma(b) + a * math.log(x) + b * math.log(rest))
    if x < (a + 1) / (a + b + 2):
        return scale * _beta_fraction(a, b, x) / a
    return 1 - scale * _beta_fraction(b, a, rest) / b


@lru_cache(1 << 12)
def binomial_tail(least: float, trials: float, share: float) -> float:
    """Return the chance of at least so many successes. Counts may be fractional, as effective ones are."""
    return 1.0 if least <= 0 else _incomplete_beta(least, trials - least + 1, share, 1 - share)


def _log_binomial(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


@lru_cache(1 << 12)
def fisher_tail(successes: int, trials: int, other_successes: int, other_trials: int) -> float:
    """Return the one-sided p of Fisher's exact test that the first rate is the higher. One group must be small."""
    all_successes = successes + other_successes
    log_total = _log_binomial(trials + other_trials, all_successes)
    return math.fsum(
        math.exp(_log_binomial(trials, count) + _log_binomial(other_trials, all_successes - count) - log_total)
        for count in range(successes, min(trials, all_successes) + 1)
    )


def two_sided_p(statistic: float, df: float = math.inf) -> float:
    """Return P(|T| >= |statistic|) for Student's t; infinite df is the normal."""
    square = statistic * statistic
    if math.isinf(df) or math.isinf(square):
        return math.erfc(abs(statistic) / math.sqrt(2))
    return _incomplete_beta(df / 2, 0.5, df / (df + square), square / (df + square))


def first_true(holds: Callable[[float], bool], limit: float = 1e9) -> float:
    """Find where a condition that is false at 0 turns true; infinity if it has not by `limit`."""
    low, high = 0.0, 1.0
    while not holds(high):
        low = high
        high *= 2
        if high > limit:
            return math.inf
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        if holds(middle):
            high = middle
        else:
            low = middle
    return high


@lru_cache(1 << 12)
def critical_value(confidence: float, df: float = math.inf) -> float:
    """Return the t or z of a two-sided interval."""
    if math.isinf(df):
        return NormalDist().inv_cdf((1 + confidence) / 2)
    return first_true(lambda t: two_sided_p(t, df) <= 1 - confidence)


def chi_square_tail(statistic: float, df: int) -> float:
    """Return P(X >= statistic). Each two degrees of freedom add one Poisson term."""
    if statistic <= 0:
        return 1.0
    half = statistic / 2
    orders = (df / 2 - step for step in range(1, df // 2 + 1))
    terms = sum(math.exp(order * math.log(half) - half - math.lgamma(order + 1)) for order in orders)
    of_odd_degree = math.erfc(math.sqrt(half)) if df % 2 else 0.0
    return min(1.0, terms + of_odd_degree)


def binomial_half_tail(successes: int, trials: int) -> float:
    """Return P(X <= successes) for a fair coin."""
    return binomial_tail(trials - successes, trials, 0.5)
