"""Whether one model's curve encloses another's, on the same rows.

The comparison is of TP against the number of rows flagged. One answer then holds for ROC and for PR
interpolated in counts (Davis and Goadrich, 2006).
"""

from typing import Literal, NamedTuple

import numpy as np

from reportgen.core.arrays import Array, at_once, run_starts
from reportgen.core.curves import Vertices


class Stretch(NamedTuple):
    """A part of the curves where one model stays ahead, with (from, to) on each axis."""

    a_leads: bool
    recall: tuple[float, float]
    fpr: tuple[float, float]
    area: float  # between the ROC curves


class Outcome(NamedTuple):
    """Which curve encloses the other, or how they cross."""

    verdict: Literal["a", "b", "identical", "cross"]
    crossings: int
    stretches: list[Stretch]


class _Path(NamedTuple):
    """A curve's vertices from the origin on, as true positives against the rows flagged."""

    flagged: Array
    tp: Array

    @classmethod
    def of(cls, points: Vertices) -> "_Path":
        return cls(np.concatenate([[0.0], points.tp + points.fp]), np.concatenate([[0.0], points.tp]))

    def tp_at(self, flagged: Array) -> Array:
        return np.asarray(np.interp(flagged, self.flagged, self.tp))

    def whole(self, vertices: Array) -> "_Path":
        """Return some of the vertices, as integers."""
        return _Path(self.flagged[vertices].astype(np.int64), self.tp[vertices].astype(np.int64))


def _exact_lead(points: _Path, other: _Path) -> Array:
    """Subtract the other's TP at some vertices of whole counts. Integers give the sign without rounding."""
    after = np.clip(np.searchsorted(other.flagged, points.flagged), 1, len(other.flagged) - 1)
    start = other.whole(after - 1)
    end = other.whole(after)
    width = end.flagged - start.flagged
    times_width = (points.tp - start.tp) * width - (end.tp - start.tp) * (points.flagged - start.flagged)
    return np.asarray(times_width / np.maximum(width, 1))


def _lead(path: _Path, other: _Path, is_whole: bool) -> Array:
    """Subtract the other's TP at each of the path's vertices. A lead within rounding is 0, or is found exactly."""
    lead = path.tp - other.tp_at(path.flagged)
    close = np.flatnonzero(np.abs(lead) < 1e-11 * path.flagged[-1])
    lead[close] = _exact_lead(path.whole(close), other) if is_whole else 0.0
    return np.asarray(lead)


def _lead_of_a(a: _Path, b: _Path, is_whole: bool) -> tuple[Array, Array]:
    """Return the rows flagged at every vertex of either path, ascending, and a's lead in TP there."""
    flagged = np.concatenate([a.flagged, b.flagged])
    ahead, behind = at_once(lambda: _lead(a, b, is_whole), lambda: _lead(b, a, is_whole), len(flagged))
    order = np.argsort(flagged, kind="stable")
    return flagged.take(order), np.concatenate([ahead, -behind]).take(order)


def _meeting(flagged: Array, lead: Array, inside: Array, outside: Array) -> Array:
    """Find where the lead reaches 0 between the vertices inside a stretch and their neighbours outside it."""
    share = lead[inside] / (lead[inside] - lead[outside])
    return np.asarray(flagged[inside] + share * (flagged[outside] - flagged[inside]))


def _widest(spans: Array, a_leads: Array, most: int) -> list[int]:
    """Choose the widest stretches, in order. Each model's widest is among them, so that both are mentioned."""
    of_a = int(np.argmax(np.where(a_leads, spans, -1)))
    of_b = int(np.argmax(np.where(a_leads, -1, spans)))
    of_either = np.argsort(-spans, kind="stable")[:most].tolist()
    chosen = list(dict.fromkeys([of_a, of_b, *of_either]))[:most]
    return sorted(chosen)


def enclosure(a: Vertices, b: Vertices, whole_counts: bool, most: int = 4) -> Outcome:
    """Compare two curves. Of crossing ones, give the `most` stretches that span the most recall, in order."""
    positives = float(a.tp[-1])
    negatives = float(a.fp[-1])
    path_a = _Path.of(a)
    fits_integers = whole_counts and positives + negatives < 2**31
    flagged, lead = _lead_of_a(path_a, _Path.of(b), fits_integers)

    apart = np.flatnonzero(lead)
    if not len(apart):
        return Outcome("identical", 0, [])
    # Each stretch runs from its first to its last vertex at which the same model leads.
    turns = run_starts(lead[apart] > 0)
    first = apart[turns]
    last = apart[np.append(turns[1:], len(apart)) - 1]
    a_leads = lead[first] > 0
    if len(turns) == 1:
        return Outcome("a" if a_leads[0] else "b", 0, [])

    ends = np.stack([_meeting(flagged, lead, first, first - 1), _meeting(flagged, lead, last, last + 1)], axis=1)
    tp_at_ends = path_a.tp_at(ends)
    strips = np.abs(lead[1:-1]) * (flagged[2:] - flagged[:-2])  # The curves meet at both ends.
    areas = np.add.reduceat(strips, first - 1) / (2 * positives * negatives)

    stretches = []
    for at in _widest(np.diff(tp_at_ends)[:, 0], a_leads, most):
        recall = tp_at_ends[at] / positives
        fpr = np.clip((ends[at] - tp_at_ends[at]) / negatives, 0, 1)
        stretches.append(Stretch(bool(a_leads[at]), tuple(recall.tolist()), tuple(fpr.tolist()), float(areas[at])))
    return Outcome("cross", crossings=len(turns) - 1, stretches=stretches)
