"""The vertices of ROC and PR curves, and a thinned set of them for drawing."""

from typing import NamedTuple

import numpy as np

from reportgen.core.arrays import Array, run_starts
from reportgen.core.sweep import Sweep

# The two stages of thinning together stay within 0.002 of the full curves.
_GRAIN = 0.0004
_TOLERANCE = 0.0015
_KEPT_WHOLE = 150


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


def _axes(points: Vertices) -> tuple[Array, Array, Array]:
    return points.fp / (points.fp[-1] or 1), points.tp / points.tp[-1], points.tp / (points.tp + points.fp)


def _by_distance(points: Vertices) -> Array:
    """Keep the vertices on either side of each mark along the way travelled, in one pass."""
    fpr, recall, precision = _axes(points)
    travelled = fpr + recall
    travelled[1:] += np.cumsum(np.abs(np.diff(precision)))
    starts = run_starts((travelled / _GRAIN).astype(np.int64))
    return np.unique(np.concatenate([starts, starts[1:] - 1, [len(fpr) - 1]]))


def _by_splitting(points: Vertices) -> Array:
    """Run Ramer-Douglas-Peucker on every segment at once: ROC is drawn with chords, PR with steps."""
    fpr, recall, precision = _axes(points)
    index = np.arange(len(fpr))
    keep = (index == 0) | (index == index[-1])
    while True:
        kept = np.flatnonzero(keep)
        segment = np.minimum(np.cumsum(keep), len(kept) - 1) - 1
        a, b = kept[segment], kept[segment + 1]
        run, rise = fpr[b] - fpr[a], recall[b] - recall[a]
        off_chord = np.abs(run * (recall - recall[a]) - rise * (fpr - fpr[a])) / (np.hypot(run, rise) + 1e-300)
        overshoot = precision - np.clip(precision, *np.sort([precision[a], precision[b]], axis=0))
        off_riser = np.hypot(recall - recall[a], overshoot)
        off_step = np.minimum(np.abs(precision - precision[b]), off_riser)
        error = np.where(keep, 0.0, np.maximum(off_chord, off_step))
        worst = np.maximum.reduceat(error, kept[:-1])[segment]
        split = np.flatnonzero((error == worst) & (error > _TOLERANCE))
        if not len(split):
            return kept
        keep[split[run_starts(segment[split])]] = True


def thinned(points: Vertices) -> Vertices:
    """Keep few enough vertices to draw."""
    if len(points.tp) <= _KEPT_WHOLE:
        return points
    points = points.take(_by_distance(points))
    return points.take(_by_splitting(points))
