"""Metrics of the highest-scoring share of the rows, as when only so many can be reviewed."""

import numpy as np

from reportgen.core.arrays import ROUNDING, Array
from reportgen.core.fitted import UNDEFINED, Aggregates, Cut, Fit, scores_as_ranked
from reportgen.core.ranking import Ranking, Side
from reportgen.core.row_means import RowData
from reportgen.core.sweep import Sweep, sweep


def _flagged(ranking: Ranking, thresholds: Array) -> Array:
    """Sum the mass of all rows that score at least each threshold."""
    return np.asarray(ranking.positives.at_least(thresholds) + ranking.negatives.at_least(thresholds))


def _threshold_flagging(ranking: Ranking, mass: float) -> float:
    """Find the highest score that flags at least this mass."""
    highest = []
    for side in (ranking.positives, ranking.negatives):
        low_enough = side.scores[_flagged(ranking, side.scores) >= mass * (1 - ROUNDING)]
        if len(low_enough):
            highest.append(float(low_enough[-1]))
    return max(highest)


def _gain_curve(swept: Sweep, gains: Side) -> tuple[Array, Array]:
    """Return the vertices of the curve of the gain that is caught, against the mass that is taken from the top.

    It rises in a straight line through each positive's score, and is level between them.
    """
    taken_through = swept.tp + swept.fp
    taken_above = swept.tp - swept.hits + swept.fp_above
    caught_through = gains.at_least(swept.score)
    caught_above = np.append(caught_through[1:], 0.0)
    taken = np.stack([taken_through, taken_above], axis=1).ravel()[::-1]
    caught = np.stack([caught_through, caught_above], axis=1).ravel()[::-1]
    return taken, caught


class _Top:
    """The highest-scoring share of the rows. A tie at the cut is shared out.

    A positive's gain is 1; or with `by_value`, its value.
    """

    def __init__(self, swept: Sweep, share: float, rows: float, by_value: Ranking | None = None) -> None:
        if by_value and by_value.level != swept.ranking.level:
            level = max(by_value.level, swept.ranking.level)
            swept = sweep(swept.ranking.binned(level))
            by_value = by_value.binned(level)
        self._ranking = swept.ranking
        self._share = share
        self._is_by_value = by_value is not None
        gains = (by_value or swept.ranking).positives
        all_mass = swept.positives + swept.negatives
        self.mass = share * all_mass
        self.all_gain = gains.total

        self._threshold = _threshold_flagging(swept.ranking, self.mass)
        through, above = _flagged(swept.ranking, np.array([self._threshold, np.nextafter(self._threshold, np.inf)]))
        self._share_of_tie = (self.mass - above) / (through - above)
        self.cut = Cut(self._threshold, swept.ranking.level, float(self._share_of_tie))

        # The mean gain of a row at the cut is the curve's slope, measured over a window round it.
        reach = (share * rows) ** 0.75 / 2 * all_mass / rows
        low = max(0.0, self.mass - reach)
        high = min(all_mass, self.mass + reach)
        before, self.caught, after = np.interp([low, self.mass, high], *_gain_curve(swept, gains)).tolist()
        self._gain_at_cut = (after - before) / (high - low)

    def effects(self, rows: RowData) -> tuple[Array, Array]:
        """Return each row's gain, and how it moves the gain that is caught. One that is taken pushes out another."""
        scores, is_positive = scores_as_ranked(rows, self._ranking)
        gain = is_positive * rows.value if self._is_by_value else is_positive
        taken = (scores > self._threshold) + self._share_of_tie * (scores == self._threshold)
        return gain, taken * (gain - self._gain_at_cut) + self._share * self._gain_at_cut


def precision_at_top(aggregates: Aggregates, share: float) -> Fit | None:
    """Fit the share of positives among the highest-scoring rows."""
    if aggregates.sweep is None:
        return None
    if not aggregates.sweep.positives:
        return UNDEFINED
    top = _Top(aggregates.sweep, share, aggregates.rows)
    precision = min(1.0, top.caught / top.mass)

    def influence(rows: RowData) -> Array:
        _, on_caught = top.effects(rows)
        return np.asarray((on_caught - share * precision) / top.mass)

    return Fit(precision, influence, share * aggregates.rows, cut=top.cut)


def _share_caught(aggregates: Aggregates, share: float, by_value: Ranking | None) -> Fit | None:
    """Fit the share of all gain that the highest-scoring rows hold."""
    if aggregates.sweep is None:
        return None
    if not (by_value or aggregates.sweep.ranking).positives.total:
        return UNDEFINED
    top = _Top(aggregates.sweep, share, aggregates.rows, by_value)
    value = min(1.0, top.caught / top.all_gain)

    def influence(rows: RowData) -> Array:
        gain, on_caught = top.effects(rows)
        return np.asarray((on_caught - value * gain) / top.all_gain)

    return Fit(value, influence, aggregates.positives, cut=top.cut)


def recall_at_top(aggregates: Aggregates, share: float) -> Fit | None:
    """Fit the share of the positives that the highest-scoring rows hold."""
    return _share_caught(aggregates, share, by_value=None)


def value_at_top(aggregates: Aggregates, share: float) -> Fit | None:
    """Fit the share of the positives' value that the highest-scoring rows hold."""
    return _share_caught(aggregates, share, aggregates.ranking_by_value) if aggregates.ranking_by_value else None
