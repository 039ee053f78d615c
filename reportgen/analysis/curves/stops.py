"""The slider's stops: thresholds at which a report keeps every model's exact counts, to be explored without data."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reportgen.analysis.curves.histograms import UNIT_RANGE, score_range
from reportgen.core.arrays import Array, run_starts
from reportgen.core.curves import safe_places
from reportgen.core.ranking import Ranking
from reportgen.results.records import Curve
from reportgen.words.numbers import rounded_down

_STEPS = 100  # from 0 to 1
_QUANTILES_OF_PROBABILITIES = 12  # of the positives' scores, and as many of the negatives'
_QUANTILES_OF_OTHER_SCORES = 25
_RECALL_STEPS = 200
_FINE_STOPS_OF_MODEL = 300  # about

# Limits on stops x models x classes
_ROOM_FOR_EVERY_SCORE = 8_000
_ROOM_FOR_FINE_STOPS = 40_000


class Stops(NamedTuple):
    """One class's stops, in no order and with repeats."""

    thresholds: list[float]
    has_every_score: bool


def choose_stops(rankings: Sequence[Ranking], curves: Sequence[Curve], classes: int) -> Stops:
    """Choose as many stops as there is room for, given each model's scores and curve. `classes` share the room.

    That is every score if possible; else round thresholds and stops along each curve; else round thresholds alone.
    """
    round_stops = [stop for ranking in rankings for stop in _round_stops(ranking)]
    counts_per_stop = len(rankings) * classes

    scores = _distinct_scores(rankings, most=_ROOM_FOR_EVERY_SCORE // counts_per_stop)
    if scores is not None:
        tenths = [stop for stop in round_stops if stop == round(stop, 1)]
        return Stops(tenths + scores.tolist(), has_every_score=True)

    fine_stops = []
    if _FINE_STOPS_OF_MODEL * len(rankings) * counts_per_stop <= _ROOM_FOR_FINE_STOPS:
        for ranking, curve in zip(rankings, curves, strict=True):
            fine_stops += _fine_stops(ranking, curve)
    return Stops(round_stops + fine_stops, has_every_score=False)


def _round_stops(ranking: Ranking) -> list[float]:
    """Choose round thresholds: evenly spaced for probabilities, and following the scores where those crowd."""
    low, high = score_range(ranking)
    if (low, high) != UNIT_RANGE:
        digits = _significant_digits(low, high)
        return [float(f"{score:.{digits}g}") for score in _typical_scores(ranking, _QUANTILES_OF_OTHER_SCORES)]

    typical = _typical_scores(ranking, _QUANTILES_OF_PROBABILITIES)
    evenly_spaced = [step / _STEPS for step in range(_STEPS + 1)]
    near_zero = [_to_one_digit(score) for score in typical if score < 1 / _STEPS]
    near_one = [round(1 - _to_one_digit(1 - score), 15) for score in typical if score > 1 - 1 / _STEPS]
    return evenly_spaced + near_zero + near_one


def _significant_digits(low: float, high: float) -> int:
    """Count the digits that tell the scores of a range apart: three, and more if it is narrow and far from 0."""
    if high <= low:
        return 3
    magnitude = max(abs(low), abs(high))
    return 3 + max(0, math.ceil(math.log10(magnitude / (high - low))))


def _to_one_digit(score: float) -> float:
    return float(f"{score:.1g}")


def _quantiles(ascending: Array, count: int) -> Array:
    if not len(ascending):
        return ascending
    places = np.linspace(0, len(ascending) - 1, count).astype(int)
    return ascending.take(places)


def _typical_scores(ranking: Ranking, count: int) -> list[float]:
    """List so many quantiles of the positives' scores, and then of the negatives'."""
    sides = (ranking.positives, ranking.negatives)
    return [float(score) for side in sides for score in _quantiles(side.scores, count)]


def _distinct_scores(rankings: Sequence[Ranking], most: int) -> Array | None:
    """Return every model's distinct scores; None if they are more than `most`, or were put into bins."""
    if any(ranking.level for ranking in rankings):
        return None
    sides = [side.scores for ranking in rankings for side in (ranking.positives, ranking.negatives)]
    for ascending in sides:
        # A few of the scores are usually enough to show that there are too many.
        stride = 1 + len(ascending) // (4 * most + 1)
        if len(run_starts(ascending[::stride])) > most:
            return None
    distinct = np.unique(np.concatenate([ascending[run_starts(ascending)] for ascending in sides]))
    return distinct if len(distinct) <= most else None


def _fine_stops(ranking: Ranking, curve: Curve) -> list[float]:
    """List a curve's points, and the scores at which recall moves by half a percent."""
    recall_steps = np.unique(_quantiles(ranking.positives.scores, _RECALL_STEPS + 1))
    thresholds = [*curve.thresholds, *recall_steps.tolist()]
    places = [*curve.places, *safe_places(ranking, recall_steps).tolist()]
    return [rounded_down(threshold, decimals) for threshold, decimals in zip(thresholds, places, strict=True)]
