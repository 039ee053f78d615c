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


def _path(points: Vertices) -> tuple[Array, Array]:
    return np.concatenate([[0.0], points.tp + points.fp]), np.concatenate([[0.0], points.tp])


def _lead(path: tuple[Array, Array], other: tuple[Array, Array], whole: bool) -> Array:
    """Subtract the other's TP at each of the path's vertices. For whole counts a close lead is found in integers."""
    lead = path[1] - np.interp(path[0], *other)
    close = np.flatnonzero(np.abs(lead) < 1e-11 * path[0][-1])
    lead[close] = 0.0
    if whole:
        after = np.clip(np.searchsorted(other[0], path[0][close]), 1, len(other[0]) - 1)
        (flagged, tp), (start, found), (end, found_by_end) = (
            np.array([x[at], y[at]], np.int64) for (x, y), at in ((path, close), (other, after - 1), (other, after))
        )
        width = end - start
        lead[close] = ((tp - found) * width - (found_by_end - found) * (flagged - start)) / np.maximum(width, 1)
    return np.asarray(lead)


def enclosure(a: Vertices, b: Vertices, whole_counts: bool, most: int = 4) -> Outcome:
    """Compare two curves. Of crossing ones, give the `most` stretches that span the most recall, in order."""
    positives, negatives = float(a.tp[-1]), float(a.fp[-1])
    whole = whole_counts and positives + negatives < 2**31
    path_a, path_b = _path(a), _path(b)
    flagged = np.concatenate([path_a[0], path_b[0]])
    ahead, behind = at_once(lambda: _lead(path_a, path_b, whole), lambda: _lead(path_b, path_a, whole), len(flagged))
    order = np.argsort(flagged, kind="stable")
    flagged, lead = flagged.take(order), np.concatenate([ahead, -behind]).take(order)
    apart = np.flatnonzero(lead)
    if not len(apart):
        return Outcome("identical", 0, [])
    turns = run_starts(lead[apart] > 0)
    first, last = apart[turns], apart[np.append(turns[1:], len(apart)) - 1]
    if len(turns) == 1:
        return Outcome("a" if lead[first[0]] > 0 else "b", 0, [])

    def meeting(inside: Array, outside: Array) -> Array:
        share = lead[inside] / (lead[inside] - lead[outside])
        return np.asarray(flagged[inside] + share * (flagged[outside] - flagged[inside]))

    ends = np.stack([meeting(first, first - 1), meeting(last, last + 1)], axis=1)
    strips = np.abs(lead[1:-1]) * (flagged[2:] - flagged[:-2])  # The curves meet at both ends.
    areas = np.add.reduceat(strips, first - 1) / (2 * positives * negatives)
    a_leads = lead[first] > 0
    spans = np.diff(np.interp(ends, *path_a))[:, 0]
    # The widest of each model comes first, so that both are always mentioned.
    widest = [int(np.argmax(np.where(a_leads == side, spans, -1))) for side in (True, False)]
    chosen = sorted(list(dict.fromkeys([*widest, *np.argsort(-spans, kind="stable")[:most].tolist()]))[:most])
    stretches = []
    for turn in chosen:
        tp = np.interp(ends[turn], *path_a)
        recall, fpr = (tp / positives).tolist(), np.clip((ends[turn] - tp) / negatives, 0, 1).tolist()
        stretches.append(Stretch(bool(a_leads[turn]), tuple(recall), tuple(fpr), float(areas[turn])))
    return Outcome("cross", len(turns) - 1, stretches)
