"""A slice's rates at a cut that was chosen on all rows. A review budget, or a threshold, is one for every slice."""

import numpy as np

from reportgen.core.arrays import Array
from reportgen.core.fitted import UNDEFINED, Aggregates, Cut, Fit, scores_as_ranked
from reportgen.core.ranking import Ranking, Side
from reportgen.core.row_means import RowData


def _as_cut(ranking: Ranking, cut: Cut) -> Ranking:
    """Put a stream's scores into the bins that the cut was made in."""
    return ranking.binned(cut.level) if cut.level > ranking.level else ranking


def _flagged_mass(side: Side, cut: Cut) -> float:
    through, above = side.at_least(np.array([cut.threshold, np.nextafter(cut.threshold, np.inf)]))
    return float(above + cut.share_of_tie * (through - above))


def _flagged_rows(rows: RowData, ranking: Ranking, cut: Cut) -> tuple[Array, Array]:
    """Return how much of each row is flagged, and which rows are positive."""
    scores, is_positive = scores_as_ranked(rows, ranking)
    return (scores > cut.threshold) + cut.share_of_tie * (scores == cut.threshold), is_positive


def _share_caught(aggregates: Aggregates, cut: Cut, ranking: Ranking, is_by_value: bool) -> Fit:
    """Fit the share of the positives that is flagged, each counted once or by its value."""
    ranking = _as_cut(ranking, cut)
    all_gain = ranking.positives.total
    if not all_gain:
        return UNDEFINED
    share = min(1.0, _flagged_mass(ranking.positives, cut) / all_gain)

    def influence(rows: RowData) -> Array:
        flagged, is_positive = _flagged_rows(rows, ranking, cut)
        gain = is_positive * rows.value if is_by_value else is_positive
        return np.asarray(gain * (flagged - share) / all_gain)

    return Fit(share, influence, aggregates.positives)


def recall(aggregates: Aggregates, cut: Cut) -> Fit:
    """Fit the share of the positives that the cut flags."""
    assert aggregates.sweep is not None
    return _share_caught(aggregates, cut, aggregates.sweep.ranking, is_by_value=False)


def value_caught(aggregates: Aggregates, cut: Cut) -> Fit:
    """Fit the share of the positives' value that the cut flags."""
    assert aggregates.ranking_by_value is not None
    return _share_caught(aggregates, cut, aggregates.ranking_by_value, is_by_value=True)


def precision(aggregates: Aggregates, cut: Cut) -> Fit:
    """Fit the share of positives among the rows that the cut flags."""
    swept = aggregates.sweep
    assert swept is not None
    ranking = _as_cut(swept.ranking, cut)
    hits = _flagged_mass(ranking.positives, cut)
    flagged_mass = hits + _flagged_mass(ranking.negatives, cut)
    if not flagged_mass:
        return UNDEFINED
    share = hits / flagged_mass

    def influence(rows: RowData) -> Array:
        flagged, is_positive = _flagged_rows(rows, ranking, cut)
        return np.asarray(flagged * (is_positive - share) / flagged_mass)

    return Fit(share, influence, aggregates.rows * flagged_mass / (swept.positives + swept.negatives))
