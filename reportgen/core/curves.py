"""The vertices of ROC and PR curves, and a thinned set of them for drawing."""

from typing import NamedTuple

import numpy as np

from reportgen.core.arrays import Array, run_starts
from reportgen.core.intervals import wilson_bounds
from reportgen.core.ranking import Ranking
from reportgen.core.sweep import Sweep

# The two stages of thinning together stay within 0.002 of the full curves.
_GRAIN = 0.0004
_TOLERANCE = 0.0015
_KEPT_WHOLE = 150
_LOG_MARKS = 600
_LARGEST_HULL = 100_000  # vertices; of more, the hull is taken after the first stage
_EXACT = 17  # decimals that stand for no rounding


class Vertices(NamedTuple):
    """Real operating points, from the highest threshold down. The origin is implied."""

    threshold: Array
    tp: Array
    fp: Array

    def take(self, chosen: Array) -> "Vertices":
        """Select vertices."""
        return Vertices(self.threshold[chosen], self.tp[chosen], self.fp[chosen])


def vertices(sweep: Sweep) -> Vertices:
    """List each positive's score, and the lowest score of each run of negatives between them."""
    negatives = sweep.ranking.negatives.scores
    run_start = np.concatenate([[0], sweep.first_above])
    size = 2 * len(sweep.score) + 1
    is_real = np.ones(size, dtype=bool)
    is_real[0::2] = run_start < np.append(sweep.first_tied, len(negatives))

    def woven(at_runs: Array, at_positives: Array) -> Array:
        both = np.empty(size)
        both[0::2], both[1::2] = at_runs, at_positives
        return np.compress(is_real, both)[::-1]

    return Vertices(
        woven(negatives.take(run_start, mode="clip") if len(negatives) else run_start, sweep.score),
        woven(np.append(sweep.tp, 0.0), sweep.tp),
        woven(np.concatenate([[sweep.negatives], sweep.fp_above]), sweep.fp),
    )


def every_score(ranking: Ranking) -> Vertices:
    """List each distinct score, also those at which the curves run straight."""
    scores = np.union1d(ranking.positives.scores, ranking.negatives.scores)[::-1]
    return Vertices(scores, ranking.positives.at_least(scores), ranking.negatives.at_least(scores))


def _axes(points: Vertices) -> tuple[Array, Array, Array]:
    return points.fp / (points.fp[-1] or 1), points.tp / points.tp[-1], points.tp / (points.tp + points.fp)


def _by_distance(points: Vertices) -> Array:
    """Keep the vertices on either side of each mark along the way travelled, in one pass."""
    fpr, recall, precision = _axes(points)
    travelled = fpr + recall
    travelled[1:] += np.cumsum(np.abs(np.diff(precision)))
    starts = run_starts((travelled / _GRAIN).astype(np.int64))
    return np.unique(np.concatenate([starts, starts[1:] - 1, [len(fpr) - 1]]))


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


def _off_chord(x: Array, y: Array, a: Array, b: Array) -> Array:
    run, rise = x[b] - x[a], y[b] - y[a]
    return np.asarray(np.abs(run * (y - y[a]) - rise * (x - x[a])) / (np.hypot(run, rise) + 1e-300))


def _by_splitting(points: Vertices, with_log_axis: bool) -> Array:
    """Run Ramer-Douglas-Peucker on every segment at once: ROC is drawn with chords, PR with steps."""
    fpr, recall, precision = _axes(points)
    index, least = np.arange(len(fpr)), fpr[fpr > 0].min() / 2
    log_fpr = np.log(fpr.clip(least)) / -np.log(least)
    keep = (index == 0) | (index == index[-1])
    while True:
        kept = np.flatnonzero(keep)
        segment = np.minimum(np.cumsum(keep), len(kept) - 1) - 1
        a, b = kept[segment], kept[segment + 1]
        off_chord = _off_chord(fpr, recall, a, b)
        if with_log_axis:
            off_chord = np.maximum(off_chord, _off_chord(log_fpr, recall, a, b))
        overshoot = precision - np.clip(precision, *np.sort([precision[a], precision[b]], axis=0))
        off_riser = np.hypot(recall - recall[a], overshoot)
        off_step = np.minimum(np.abs(precision - precision[b]), off_riser)
        error = np.where(keep, 0.0, np.maximum(off_chord, off_step))
        worst = np.maximum.reduceat(error, kept[:-1])[segment]
        split = np.flatnonzero((error == worst) & (error > _TOLERANCE))
        if not len(split):
            return kept
        keep[split[run_starts(segment[split])]] = True


def thinned(points: Vertices, in_detail: bool = False) -> Vertices:
    """Keep few enough vertices to draw. `in_detail` adds those that a zoom to few false alarms and a search need."""
    if len(points.tp) <= _KEPT_WHOLE:
        return points
    kept = _by_distance(points)
    if not in_detail:
        return points.take(kept[_by_splitting(points.take(kept), False)])
    kept = np.union1d(kept, _by_magnitude(points))
    hull = _hull(points) if len(points.tp) <= _LARGEST_HULL else kept[_hull(points.take(kept))]
    return points.take(np.union1d(kept[_by_splitting(points.take(kept), True)], hull))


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
