"""The thresholds at which a report keeps exact counts for every model, to be explored without the data."""

import math
from collections.abc import Sequence

import numpy as np

from reportgen.analysis.curves.chart_data import score_range
from reportgen.core.arrays import Array, run_starts
from reportgen.core.curves import safe_places
from reportgen.core.ranking import Ranking
from reportgen.results.records import Curve
from reportgen.words.numbers import rounded_down

_STEPS = 100
_ALL_SCORES = 8_000  # stops x models x classes, up to which every score is a stop
_FINE_STOPS = 40_000  # the same, up to which the stops follow each model's curve


def _round_stops(ranking: Ranking) -> list[float]:
    """Choose round thresholds: evenly spaced for probabilities, and following the scores where those crowd."""
    low, high = score_range(ranking)
    sides = (ranking.positives.scores, ranking.negatives.scores)
    if (low, high) != (0, 1):
        typical = [float(s) for side in sides for s in side[np.linspace(0, len(side) - 1, _STEPS // 4).astype(int)]]
        digits = 3 + max(0, math.ceil(math.log10(max(abs(low), abs(high)) / (high - low)))) if high > low else 3
        return [float(f"{score:.{digits}g}") for score in typical]
    typical = [float(s) for side in sides for s in side[np.linspace(0, len(side) - 1, 12).astype(int)]]
    near_zero = [float(f"{score:.1g}") for score in typical if score < 1 / _STEPS]
    near_one = [round(1 - float(f"{1 - score:.1g}"), 15) for score in typical if score > 1 - 1 / _STEPS]
    return [*(step / _STEPS for step in range(_STEPS + 1)), *near_zero, *near_one]


def _every_score(rankings: Sequence[Ranking], most: int) -> Array | None:
    sides = [side.scores for ranking in rankings for side in (ranking.positives, ranking.negatives)]
    if any(ranking.level for ranking in rankings):
        return None
    if any(len(run_starts(scores[:: 1 + len(scores) // (4 * most + 1)])) > most for scores in sides):
        return None
    scores = np.unique(np.concatenate([scores[run_starts(scores)] for scores in sides]))
    return scores if len(scores) <= most else None


def _fine_stops(ranking: Ranking, curve: Curve) -> list[float]:
    """List a curve's points, and the scores at which recall moves by half a percent."""
    scores = ranking.positives.scores
    steps = np.unique(scores[np.linspace(0, len(scores) - 1, 2 * _STEPS + 1).astype(int)])
    places = [*curve.places, *safe_places(ranking, steps).tolist()]
    return list(map(rounded_down, [*curve.thresholds, *steps.tolist()], places))


def choose_stops(rankings: Sequence[Ranking], curves: Sequence[Curve], classes: int) -> tuple[list[float], bool]:
    """Return one class's stops, and whether every score is among them. `classes` share the room."""
    stops, copies = [stop for ranking in rankings for stop in _round_stops(ranking)], len(rankings) * classes
    if (scores := _every_score(rankings, _ALL_SCORES // copies)) is not None:
        return [stop for stop in stops if stop == round(stop, 1)] + scores.tolist(), True
    if 3 * _STEPS * len(rankings) * copies <= _FINE_STOPS:
        stops += [stop for pair in zip(rankings, curves, strict=True) for stop in _fine_stops(*pair)]
    return stops, False
