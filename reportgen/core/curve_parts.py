"""Metrics of one part of a ranking: low false positive rates, high precision, or the top share of the rows."""

import math
from collections.abc import Callable

import numpy as np

from reportgen.core.arrays import Array, ratio, total
from reportgen.core.bins import snap
from reportgen.core.fitted import UNDEFINED, Fit, Sample
from reportgen.core.intervals import Basis, Interval, Method, logit, wilson_bounds
from reportgen.core.ranking import Ranking, Side
from reportgen.core.row_means import RowData
from reportgen.core.sweep import Sweep, sweep

_ROUNDING = 1e-12
_REACH = 2.0  # the critical value across which a slope is measured


def _read(rows: RowData, ranking: Ranking) -> tuple[Array, Array]:
    """Return the rows' scores as the ranking holds them, and which are positive."""
    assert rows.scores is not None
    return snap(rows.scores[0], ranking.level), rows.has_scored_class[0]


def _share_above(side: Side, scores: Array) -> tuple[Array, Array]:
    """Return the shares of a side that score higher, and at least as high."""
    above, from_tied = (np.searchsorted(side.scores, scores, end) for end in ("right", "left"))
    return side.mass_from(above) / side.total, side.mass_from(from_tied) / side.total


def partial_auc(sample: Sample, limit: float) -> Fit | None:
    """Fit the area up to a false positive rate, standardised as McClish (1989) and scikit-learn do."""
    if (swept := sample.sweep) is None or not (swept.positives and swept.negatives):
        return None if swept is None else UNDEFINED
    ranking, least = swept.ranking, limit**2 / 2

    def within(scores: Array) -> tuple[Array, Array]:
        """Return the share of each score's tie that lies within the limit, and a positive's placement there."""
        start, end = _share_above(ranking.negatives, scores)
        part = np.where(end > start, ratio(limit - start, end - start), start < limit).clip(0, 1)
        return part, part * (limit - start - part * (end - start) / 2)

    parts, placements = within(swept.score)
    area, recall = (total(each, swept.hits) / swept.positives for each in (placements, parts))

    def influence(rows: RowData) -> Array:
        scores, is_positive = _read(rows, ranking)
        (part, placement), (start, end) = within(scores), _share_above(ranking.positives, scores)
        of_negative = part * (start + part * (end - start) / 2 - recall) - (area - limit * recall)
        slopes = np.where(is_positive, (placement - area) / swept.positives, of_negative / swept.negatives)
        return np.asarray(slopes / (limit - least) / 2)

    def interval(basis: Basis) -> Interval:
        """Make the logit interval of the mean recall, and standardise that."""
        floor = (1 - least / (limit - least)) / 2
        width = 1 - floor
        of_mean = logit(basis._replace(value=(basis.value - floor) / width, variance=basis.variance / width**2))

        def bounds(z: float) -> tuple[float, float]:
            low, high = (floor + width * end for end in of_mean.bounds(z))
            return min(low, basis.value), max(high, basis.value)

        return Interval(basis.value, basis.variance, of_mean.method, bounds)

    return Fit(min(1.0, (1 + (area - least) / (limit - least)) / 2), influence, sample.positives, interval)


def _two_arms(sample: Sample, recall_at: Callable[[float], float], bound: float, rows: float, plain: float) -> Method:
    """Join Wilson's arm for the recall with its change at Wilson's bounds for the constraint, which rests on `rows`.

    `plain` is the variance of independent rows. Where the true one is larger, the rows count for less.
    """

    def interval(basis: Basis) -> Interval:
        value, effect = basis.value, max(1.0, basis.variance / plain) if plain > 0 else 1.0

        def bounds(z: float) -> tuple[float, float]:
            own = wilson_bounds(value, min(basis.trials, sample.positives / effect), z)
            moved = sorted(recall_at(end) - recall_at(bound) for end in wilson_bounds(bound, rows / effect, z))
            below, above = (math.hypot(end - value, move) for end, move in zip(own, moved, strict=True))
            return max(0.0, value - below), min(1.0, value + above)

        return Interval(value, basis.variance, "two_arms", bounds)

    return interval


def _best_recall(swept: Sweep, is_allowed: Array) -> tuple[float, float, float]:
    """Return the best recall of the allowed thresholds, the threshold, and the mass that it flags."""
    if not is_allowed[at := int(is_allowed.argmax())]:
        return 0.0, math.inf, 0.0
    return float(swept.tp[at] / swept.positives), float(swept.score[at]), float(swept.tp[at] + swept.fp[at])


def _slope(function: Callable[[float], float], share: float, rows: float) -> float:
    low, high = wilson_bounds(share, rows, _REACH)
    return abs(function(high) - function(low)) / (high - low)


def recall_at_fpr(sample: Sample, limit: float) -> Fit | None:
    """Fit the best recall that a real threshold attains within a false positive rate."""
    if (swept := sample.sweep) is None or not (swept.positives and swept.negatives):
        return None if swept is None else UNDEFINED

    def best(rate: float) -> tuple[float, float, float]:
        return _best_recall(swept, swept.fp <= rate * swept.negatives * (1 + _ROUNDING))

    recall, cut, _ = best(limit)
    slope = _slope(lambda rate: best(rate)[0], limit, sample.negatives)
    rate = float(swept.ranking.negatives.at_least(np.array(cut))) / swept.negatives

    def influence(rows: RowData) -> Array:
        scores, is_positive = _read(rows, swept.ranking)
        flagged = scores >= cut
        return np.where(is_positive, (flagged - recall) / swept.positives, slope * (rate - flagged) / swept.negatives)

    plain = recall * (1 - recall) / sample.positives + slope**2 * rate * (1 - rate) / sample.negatives
    interval = _two_arms(sample, lambda rate: best(rate)[0], limit, sample.negatives, plain)
    return Fit(recall, influence, sample.positives, interval)


def recall_at_precision(sample: Sample, least: float) -> Fit | None:
    """Fit the best recall that a real threshold attains with at least some precision."""
    if (swept := sample.sweep) is None or not swept.positives:
        return None if swept is None else UNDEFINED

    def best(precision: float) -> tuple[float, float, float]:
        return _best_recall(swept, swept.precision >= precision * (1 - _ROUNDING))

    recall, cut, mass = best(least)
    rows = max(1.0, mass * sample.positives / swept.positives)
    precision = recall * swept.positives / mass if mass else least
    slope = _slope(lambda bound: best(bound)[0], least, rows)

    def influence(data: RowData) -> Array:
        scores, is_positive = _read(data, swept.ranking)
        flagged = scores >= cut
        own = is_positive * (flagged - recall) / swept.positives
        return np.asarray(own + slope * flagged * (is_positive - precision) / (mass or 1))

    # A positive that is flagged raises both the recall and the precision, so the two parts go together.
    plain = recall * (1 - recall) / sample.positives + slope**2 * precision * (1 - precision) / rows
    return Fit(recall, influence, sample.positives, _two_arms(sample, lambda bound: best(bound)[0], least, rows, plain))


class _Top:
    """The highest-scoring share of the rows. A tie at the cut is shared out."""

    def __init__(self, sample: Sample, swept: Sweep, share: float, worth: Ranking | None = None) -> None:
        if worth and worth.level != swept.ranking.level:
            level = max(worth.level, swept.ranking.level)
            swept, worth = sweep(swept.ranking.binned(level)), worth.binned(level)
        self._ranking, self._share, self._by_value = swept.ranking, share, worth is not None
        sides, gains = (swept.ranking.positives, swept.ranking.negatives), (worth or swept.ranking).positives
        everything = swept.positives + swept.negatives
        self.mass, self.whole = share * everything, gains.total

        def flagged(scores: Array) -> Array:
            return np.asarray(sides[0].at_least(scores) + sides[1].at_least(scores))

        enough = (side.scores[flagged(side.scores) >= self.mass * (1 - _ROUNDING)] for side in sides)
        self._cut = max(float(scores[-1]) for scores in enough if len(scores))
        through, above = flagged(np.array([self._cut, np.nextafter(self._cut, np.inf)]))
        self._tied = (self.mass - above) / (through - above)
        # What is caught rises in a straight line through each positive's score, and is level between them.
        at_score = gains.at_least(swept.score)
        taken = np.stack([swept.tp + swept.fp, swept.tp - swept.hits + swept.fp_above], axis=1).ravel()[::-1]
        caught = np.stack([at_score, np.append(at_score[1:], 0.0)], axis=1).ravel()[::-1]
        reach = (share * sample.rows) ** 0.75 / 2 * everything / sample.rows
        low, high = max(0.0, self.mass - reach), min(everything, self.mass + reach)
        before, self.caught, after = np.interp([low, self.mass, high], taken, caught).tolist()
        self._at_cut = (after - before) / (high - low)

    def gains(self, rows: RowData) -> tuple[Array, Array]:
        """Return what each row is worth, and how it moves the total that is caught. It pushes out a row at the cut."""
        scores, is_positive = _read(rows, self._ranking)
        worth = is_positive * rows.value if self._by_value else is_positive
        taken = (scores > self._cut) + self._tied * (scores == self._cut)
        return worth, taken * (worth - self._at_cut) + self._share * self._at_cut


def precision_at_top(sample: Sample, share: float) -> Fit | None:
    """Fit the share of positives among the highest-scoring rows."""
    if (swept := sample.sweep) is None or not swept.positives:
        return None if swept is None else UNDEFINED
    top = _Top(sample, swept, share)
    value = min(1.0, top.caught / top.mass)
    return Fit(value, lambda rows: (top.gains(rows)[1] - share * value) / top.mass, share * sample.rows)


def _caught(sample: Sample, share: float, worth: Ranking | None) -> Fit | None:
    if (swept := sample.sweep) is None or not (worth or swept.ranking).positives.total:
        return None if swept is None else UNDEFINED
    top = _Top(sample, swept, share, worth)
    value = min(1.0, top.caught / top.whole)

    def influence(rows: RowData) -> Array:
        gain, moved = top.gains(rows)
        return np.asarray((moved - value * gain) / top.whole)

    return Fit(value, influence, sample.positives)


def recall_at_top(sample: Sample, share: float) -> Fit | None:
    """Fit the share of the positives that the highest-scoring rows hold."""
    return _caught(sample, share, None)


def value_at_top(sample: Sample, share: float) -> Fit | None:
    """Fit the share of the positives' value that the highest-scoring rows hold."""
    return _caught(sample, share, sample.worth) if sample.worth else None
