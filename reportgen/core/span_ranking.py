"""Scored spans as rankings.

The right spans are the positives, and the wrong ones the negatives. A true entity that no span matches is a positive
without a score, so recall ends under 1.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from reportgen.core.arrays import Array
from reportgen.core.matches import RIGHT, Matches
from reportgen.core.ranking import Ranking, rank


class RankedSpans(NamedTuple):
    """What some sentences put into one ranking."""

    scores: Array  # of the predicted spans
    is_right: Array
    rows: Array  # the sentence of each
    unmatched_rows: Array  # the sentence of each true entity that no span matches


def all_spans(matches: Matches) -> RankedSpans:
    """Gather the spans of all types together."""
    return _gathered(matches, np.flatnonzero(matches.is_predicted), _unmatched(matches))


def spans_by_type(matches: Matches) -> list[RankedSpans]:
    """Gather the spans of each type. One of the wrong type is a negative of its own, and leaves an entity unmatched."""
    predicted = _by_type(np.flatnonzero(matches.is_predicted), matches.pred, matches.types)
    unmatched = _by_type(_unmatched(matches), matches.truth, matches.types)
    return [_gathered(matches, *of_type) for of_type in zip(predicted, unmatched, strict=True)]


def _unmatched(matches: Matches) -> Array:
    return np.flatnonzero(matches.is_true & (matches.kind != RIGHT))


def _by_type(chosen: Array, codes: Array, types: int) -> list[Array]:
    """Divide some matches by their type, given that of every match."""
    ordered = chosen[np.argsort(codes[chosen], kind="stable")]
    return np.split(ordered, np.searchsorted(codes[ordered], np.arange(1, types)))


def _gathered(matches: Matches, predicted: Array, unmatched: Array) -> RankedSpans:
    assert matches.score is not None
    return RankedSpans(
        scores=matches.score[predicted],
        is_right=matches.kind[predicted] == RIGHT,
        rows=matches.row[predicted],
        unmatched_rows=matches.row[unmatched],
    )


def rank_spans(spans: RankedSpans, mass: Array | None) -> Ranking:
    """Rank some spans, given what each sentence adds to a count."""
    if mass is None:
        return replace(rank(spans.scores, spans.is_right), unscored=float(len(spans.unmatched_rows)))
    ranking = rank(spans.scores, spans.is_right, mass[spans.rows])
    return replace(ranking, unscored=float(mass[spans.unmatched_rows].sum()))
