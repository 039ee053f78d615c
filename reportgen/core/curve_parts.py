"""Metrics of one part of a ranking: that of low false positive rates, or of high precision."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from reportgen.core.arrays import ROUNDING, Array, ratio, total
from reportgen.core.fitted import SLOPE_REACH, UNDEFINED, Aggregates, Cut, Fit, scores_as_ranked
from reportgen.core.intervals import Basis, Interval, Method, logit, wilson_bounds
from reportgen.core.ranking import Side
from reportgen.core.row_means import RowData
from reportgen.core.sweep import Sweep


def _shares_above(side: Side, scores: Array) -> tuple[Array, Array]:
    """Return the shares of a side that score higher than each score, and at least as high."""
    higher = side.mass_from(np.searchsorted(side.scores, scores, "right"))
    at_least = side.mass_from(np.searchsorted(side.scores, scores, "left"))
    return higher / side.total, at_least / side.total


def _within_limit(negatives: Side, scores: Array, limit: float) -> tuple[Array, Array]:
    """Return how much of each score's tie lies within a false positive rate, and a positive's placement there."""
    start, end = _shares_above(negatives, scores)
    part = np.where(end > start, ratio(limit - start, end - start), start < limit).clip(0, 1)
    return part, part * (limit - start - part * (end - start) / 2)


def _standardised_logit(limit: float, chance_area: float) -> Method:
    """Make the partial AUC's interval: the logit interval of the mean recall, standardised as the value is."""
    floor = (1 - chance_area / (limit - chance_area)) / 2  # the value at a mean recall of 0
    width = 1 - floor

    def interval(basis: Basis) -> Interval:
        """Make the interval on the scale of the mean recall, and map it back."""
        of_mean = logit(basis._replace(value=(basis.value - floor) / width, variance=basis.variance / width**2))

        def bounds(z: float) -> tuple[float, float]:
            low, high = of_mean.bounds(z)
            return min(floor + width * low, basis.value), max(floor + width * high, basis.value)

        return Interval(basis.value, basis.variance, of_mean.method, bounds)

    return interval


def partial_auc(aggregates: Aggregates, limit: float) -> Fit | None:
    """Fit the area up to a false positive rate, standardised as McClish (1989) and scikit-learn do."""
    swept = aggregates.sweep
    if swept is None:
        return None
    if not swept.has_both_classes:
        return UNDEFINED
    ranking = swept.ranking
    chance_area = limit**2 / 2
    parts, placements = _within_limit(ranking.negatives, swept.score, limit)
    area = total(placements, swept.hits) / swept.positives
    recall = total(parts, swept.hits) / swept.positives  # at the limit

    def influence(rows: RowData) -> Array:
        """Give a positive its placement less the area, and a negative what it costs by using up the limit."""
        scores, is_positive = scores_as_ranked(rows, ranking)
        part, placement = _within_limit(ranking.negatives, scores, limit)
        start, end = _shares_above(ranking.positives, scores)
        of_negative = part * (start + part * (end - start) / 2 - recall) - (area - limit * recall)
        on_area = np.where(is_positive, (placement - area) / swept.positives, of_negative / swept.negatives)
        return np.asarray(on_area / (limit - chance_area) / 2)

    value = min(1.0, (1 + (area - chance_area) / (limit - chance_area)) / 2)
    return Fit(value, influence, aggregates.positives, _standardised_logit(limit, chance_area))


class _Attained(NamedTuple):
    """A real threshold, with what it achieves."""

    recall: float
    threshold: float
    flagged: float  # the mass at or above it


def _lowest_allowed(swept: Sweep, is_allowed: Array) -> _Attained:
    """Find the allowed threshold with the best recall. If none is allowed, nothing is flagged."""
    at = int(is_allowed.argmax())
    if not is_allowed[at]:
        return _Attained(recall=0.0, threshold=math.inf, flagged=0.0)
    return _Attained(
        recall=float(swept.tp[at] / swept.positives),
        threshold=float(swept.score[at]),
        flagged=float(swept.tp[at] + swept.fp[at]),
    )


class _Constraint(NamedTuple):
    """A bound on a rate, under which the best recall is sought. The rate is itself only estimated."""

    bound: float
    rows: float  # that the rate rests on
    recall_at: Callable[[float], float]  # the best recall under another bound

    def slope(self) -> float:
        """Measure how steeply the recall changes with the bound, across the rate's own uncertainty."""
        low, high = wilson_bounds(self.bound, self.rows, SLOPE_REACH)
        return abs(self.recall_at(high) - self.recall_at(low)) / (high - low)


def _two_arms(constraint: _Constraint, positives: float, independent_variance: float) -> Method:
    """Join Wilson's arm for the recall with its change at Wilson's bounds for the constraint.

    Where the true variance is larger than that of independent rows, the rows count for less.
    """

    def interval(basis: Basis) -> Interval:
        """Make the interval, now that the true variance is known."""
        value = basis.value
        design_effect = max(1.0, basis.variance / independent_variance) if independent_variance > 0 else 1.0

        def bounds(z: float) -> tuple[float, float]:
            """Add the two arms on each side in quadrature."""
            own_low, own_high = wilson_bounds(value, min(basis.trials, positives / design_effect), z)
            ends = wilson_bounds(constraint.bound, constraint.rows / design_effect, z)
            at_bound = constraint.recall_at(constraint.bound)
            fall, rise = sorted(constraint.recall_at(end) - at_bound for end in ends)
            below = math.hypot(own_low - value, fall)
            above = math.hypot(own_high - value, rise)
            return max(0.0, value - below), min(1.0, value + above)

        return Interval(value, basis.variance, "two_arms", bounds)

    return interval


def recall_at_fpr(aggregates: Aggregates, limit: float) -> Fit | None:
    """Fit the best recall that a real threshold attains within a false positive rate."""
    swept = aggregates.sweep
    if swept is None:
        return None
    if not swept.has_both_classes:
        return UNDEFINED

    def best_cut(fpr: float) -> _Attained:
        return _lowest_allowed(swept, swept.fp <= fpr * swept.negatives * (1 + ROUNDING))

    recall, threshold, _ = best_cut(limit)
    fpr = float(swept.ranking.negatives.at_least(np.array(threshold))) / swept.negatives
    constraint = _Constraint(bound=limit, rows=aggregates.negatives, recall_at=lambda bound: best_cut(bound).recall)
    slope = constraint.slope()

    def influence(rows: RowData) -> Array:
        """Let a positive move the recall itself, and a negative move it through the threshold."""
        scores, is_positive = scores_as_ranked(rows, swept.ranking)
        flagged = scores >= threshold
        return np.where(is_positive, (flagged - recall) / swept.positives, slope * (fpr - flagged) / swept.negatives)

    variance = recall * (1 - recall) / aggregates.positives + slope**2 * fpr * (1 - fpr) / aggregates.negatives
    interval = _two_arms(constraint, aggregates.positives, variance)
    return Fit(recall, influence, aggregates.positives, interval, Cut(threshold, swept.ranking.level))


def recall_at_precision(aggregates: Aggregates, least: float) -> Fit | None:
    """Fit the best recall that a real threshold attains with at least some precision."""
    swept = aggregates.sweep
    if swept is None:
        return None
    if not swept.positives:
        return UNDEFINED

    def best_cut(precision: float) -> _Attained:
        return _lowest_allowed(swept, swept.precision >= precision * (1 - ROUNDING))

    recall, threshold, flagged_mass = best_cut(least)
    precision = recall * swept.positives / flagged_mass if flagged_mass else least
    flagged_rows = max(1.0, flagged_mass * aggregates.positives / swept.positives)
    constraint = _Constraint(bound=least, rows=flagged_rows, recall_at=lambda bound: best_cut(bound).recall)
    slope = constraint.slope()

    def influence(rows: RowData) -> Array:
        """Add what a row does to the recall itself, and what it does through the precision."""
        scores, is_positive = scores_as_ranked(rows, swept.ranking)
        flagged = scores >= threshold
        direct = is_positive * (flagged - recall) / swept.positives
        return np.asarray(direct + slope * flagged * (is_positive - precision) / (flagged_mass or 1))

    # A positive that is flagged raises both the recall and the precision, so the two parts go together.
    variance = recall * (1 - recall) / aggregates.positives + slope**2 * precision * (1 - precision) / flagged_rows
    interval = _two_arms(constraint, aggregates.positives, variance)
    return Fit(recall, influence, aggregates.positives, interval, Cut(threshold, swept.ranking.level))
