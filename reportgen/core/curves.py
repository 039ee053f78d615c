"""The vertices of ROC and PR curves, and a thinned set of them for drawing."""

from typing import NamedTuple

import numpy as np

from reportgen.core.arrays import Array, run_starts
from reportgen.core.intervals import wilson_bounds
from reportgen.core.ranking import Ranking
from reportgen.core.sweep import Sweep

# The stages of thinning together stay within 0.002 of the full curves.
_FINE_GRAIN = 0.0001
_GRAIN = 0.0004
_TOLERANCE = 0.0015
_KEPT_WHOLE = 150
_STRIDE = 16
_WORTH_STRIDING = 200_000  # scores of positives
_LOG_MARKS = 600
_LARGEST_HULL = 100_000  # vertices; of more, the hull is taken after the first stage
_EVERY = slice(None)
_EXACT = 17  # decimals that stand for no rounding


class Vertices(NamedTuple):
    """Real operating points, from the highest threshold down. The origin is implied."""

    threshold: Array
    tp: Array
    fp: Array

    def take(self, chosen: Array) -> "Vertices":
        """Select vertices."""
        return Vertices(self.threshold[chosen], self.tp[chosen], self.fp[chosen])


def vertices(sweep: Sweep, steps: Array | slice = _EVERY) -> Vertices:
    """List each positive's score, and the lowest score of each run of negatives between them.

    `steps` chooses among the sweep's scores. Each comes with the run above it.
    """
    negatives, score = sweep.ranking.negatives.scores, sweep.score[steps]
    run_start = np.concatenate([[0], sweep.first_above[steps]])
    size = 2 * len(score) + 1
    is_real = np.ones(size, dtype=bool)

    def at_runs(at_scores: Array, at_top: float) -> Array:
        """Give each run the value of the score above it."""
        return np.concatenate([at_scores[:1], np.append(at_scores[1:], at_top)[steps]])

    def woven(of_runs: Array, of_positives: Array) -> Array:
        both = np.empty(size)
        both[0::2], both[1::2] = of_runs, of_positives
        return np.compress(is_real, both)[::-1]

    is_real[0::2] = run_start < at_runs(sweep.first_tied, len(negatives))
    return Vertices(
        woven(negatives.take(run_start, mode="clip") if len(negatives) else run_start, score),
        woven(at_runs(sweep.tp, 0.0), sweep.tp[steps]),
        woven(np.concatenate([[sweep.negatives], sweep.fp_above[steps]]), sweep.fp[steps]),
    )


def visible_steps(sweep: Sweep) -> Array | slice:
    """Choose a long sweep's scores for drawing: one of each stride, or all of it where a curve moves that far."""
    if len(sweep.score) < _WORTH_STRIDING:
        return _EVERY
    tp, fp = sweep.tp[::_STRIDE], sweep.fp[::_STRIDE]
    swing = tp[:-1] / (tp[:-1] + fp[1:]) - tp[1:] / (tp[1:] + fp[:-1])  # the most that precision can vary
    moved = np.maximum(swing, -np.diff(tp) / sweep.positives - np.diff(fp) / sweep.negatives)
    is_far = (moved > _FINE_GRAIN) | (fp[:-1] > fp[1:] * (1 + 10 * _FINE_GRAIN))  # The second is for the log axis.
    is_kept = np.repeat(np.append(is_far, True), _STRIDE)[: len(sweep.score)]
    is_kept[::_STRIDE] = True
    return np.flatnonzero(is_kept)


def every_score(ranking: Ranking) -> Vertices:
    """List each distinct score, also those at which the curves run straight."""
    scores = np.union1d(ranking.positives.scores, ranking.negatives.scores)[::-1]
    return Vertices(scores, ranking.positives.at_least(scores), ranking.negatives.at_least(scores))


def _axes(points: Vertices) -> tuple[Array, Array, Array]:
    return points.fp / (points.fp[-1] or 1), points.tp / points.tp[-1], points.tp / (points.tp + points.fp)


def _union(*indices: Array) -> Array:
    """Join indices. np.unique hashes integers first, which is several times slower."""
    ordered = np.sort(np.concatenate(indices))
    return ordered[run_starts(ordered)]


def _by_distance(points: Vertices) -> Array:
    """Keep the vertices on either side of each mark along the way travelled, in one pass."""
    fpr, recall, precision = _axes(points)
    travelled = fpr + recall
    travelled[1:] += np.cumsum(np.abs(np.diff(precision)))
    starts = run_starts((travelled / _GRAIN).astype(np.int64))
    return _union(starts, starts[1:] - 1, np.array([len(fpr) - 1]))


def _by_magnitude(points: Vertices) -> Array:
    """Keep the vertices on either side of marks that are evenly spaced on a log axis of false positives."""
    first = min(int(np.searchsorted(points.fp, 0, "right")), len(points.fp) - 1)
    after = np.searchsorted(points.fp, np.geomspace(points.fp[first], points.fp[-1], _LOG_MARKS), "right")
    return np.unique(np.concatenate([[first - 1, first], after - 1, after]).clip(0, len(points.fp) - 1))


def _hull(points: Vertices) -> Array:
    """Find the ROC curve's convex hull, on which lies the best threshold for any costs, and for any Fβ."""
    kept, x, y = np.arange(-1, len(points.tp)), np.append(0.0, points.fp), np.append(0.0, points.tp)
    while len(kept) > 2:
        run, rise = np.diff(x), np.diff(y)
        bends = np.concatenate([[True], rise[:-1] * run[1:] > rise[1:] * run[:-1], [True]])
        if bends.all():
            break
        kept, x, y = kept[bends], x[bends], y[bends]
    return kept[1:]


def _off_chord(x: Array, y: Array, kept: Array, rows: Array, segment: Array) -> Array:
    """Return the distance of some vertices from the chords between the kept ones."""
    run, rise, start = np.diff(x[kept]), np.diff(y[kept]), kept[segment]
    length = np.hypot(run, rise) + 1e-300
    return np.asarray(
        np.abs(run[segment] * (y[rows] - y[start]) - rise[segment] * (x[rows] - x[start])) / length[segment],
    )


def _off_step(recall: Array, precision: Array, start: Array, end: Array, rows: Array) -> Array:
    """Return the distance of some vertices from the steps between those at `start` and `end`."""
    own, first, last = precision[rows], precision[start], precision[end]
    overshoot = own - np.minimum(np.maximum(own, np.minimum(first, last)), np.maximum(first, last))
    return np.asarray(np.minimum(np.abs(own - last), np.sqrt((recall[rows] - recall[start]) ** 2 + overshoot**2)))


def _by_splitting(points: Vertices, with_log_axis: bool) -> Array:
    """Run Ramer-Douglas-Peucker on every segment at once: ROC is drawn with chords, PR with steps."""
    fpr, recall, precision = _axes(points)
    least = fpr[fpr > 0].min() / 2
    axes = [fpr, np.log(fpr.clip(least)) / -np.log(least)] if with_log_axis else [fpr]
    kept, rows = np.array([0, len(fpr) - 1]), np.arange(1, len(fpr) - 1)
    while len(rows):
        sizes = np.diff(np.searchsorted(rows, kept))
        segment = np.repeat(np.arange(len(sizes)), sizes)
        error = _off_step(recall, precision, kept[segment], kept[segment + 1], rows)
        for axis in axes:
            np.maximum(error, _off_chord(axis, recall, kept, rows, segment), out=error)
        worst = np.repeat(np.maximum.reduceat(error, run_starts(segment)), sizes[sizes > 0])
        is_open = worst > _TOLERANCE  # The other segments are finished.
        split = np.flatnonzero(is_open & (error == worst))
        split = split[run_starts(segment[split])]
        is_open[split] = False
        kept, rows = np.sort(np.concatenate([kept, rows[split]])), rows[is_open]
    return kept


def thinned(points: Vertices, in_detail: bool = False) -> Vertices:
    """Keep few enough vertices to draw. `in_detail` adds those that a zoom to few false alarms and a search need."""
    if len(points.tp) <= _KEPT_WHOLE:
        return points
    kept = _by_distance(points)
    if not in_detail:
        return points.take(kept[_by_splitting(points.take(kept), False)])
    kept = _union(kept, _by_magnitude(points))
    hull = _hull(points) if len(points.tp) <= _LARGEST_HULL else kept[_hull(points.take(kept))]
    return points.take(_union(kept[_by_splitting(points.take(kept), True)], hull))


def safe_places(ranking: Ranking, thresholds: Array) -> Array:
    """Return the decimals to which each threshold can be rounded down, and still flag the same rows."""
    if ranking.level:  # Bins have exact counts at their edges only.
        return np.full(len(thresholds), _EXACT)
    below = np.full(len(thresholds), -np.inf)
    for scores in (ranking.positives.scores, ranking.negatives.scores):
        at = np.searchsorted(scores, thresholds)
        below = np.maximum(below, np.where(at > 0, scores[at - 1], -np.inf))
    gap = np.minimum(thresholds - below, np.where(thresholds == 0, 1, np.abs(thresholds) / 10))
    return np.asarray(np.ceil(-np.log10(gap.clip(1e-300))).clip(3, _EXACT).astype(int))


class Band(NamedTuple):
    """Intervals for the recall at some false positive rates."""

    fpr: list[float]
    low: list[float]
    high: list[float]


def roc_band(points: Vertices, positives: float, negatives: float, z: float) -> Band:
    """Make pointwise intervals from so many independent rows of each kind.

    An arm joins Wilson's for the recall with the change in recall at Wilson's bound for the rate.
    """
    fpr, recall, _ = _axes(points)
    rates = np.concatenate([np.geomspace(min(0.05, 1 / negatives), 0.1, 16)[:-1], np.linspace(0.1, 1, 19)])

    def recall_at(rate: Array) -> Array:
        return np.asarray(np.interp(rate, np.append(0.0, fpr), np.append(0.0, recall)))

    value = recall_at(rates)
    own = np.array([wilson_bounds(share, positives, z) for share in value.tolist()]).T
    moved = recall_at(np.array([wilson_bounds(rate, negatives, z) for rate in rates.tolist()]).T)
    below, above = np.hypot(own - value, moved - value)
    low, high = (end.clip(0, 1).round(4).tolist() for end in (value - below, value + above))
    return Band([float(f"{rate:.4g}") for rate in rates], low, high)
