"""The vertices of ROC and PR curves, and a thinned set of them for drawing."""

from typing import NamedTuple

import numpy as np

from reportgen.core.arrays import Array, run_starts, to_single_precision
from reportgen.core.intervals import wilson_bounds
from reportgen.core.ranking import Ranking
from reportgen.core.sweep import Sweep

# The stages of thinning together stay within 0.002 of the full curves.
_FINE_GRAIN = 0.0001
_GRAIN = 0.0004
_TOLERANCE = 0.0015
_KEPT_WHOLE = 150  # vertices
_STRIDE = 16
_LEAST_TO_STRIDE = 200_000  # scores of positives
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

    `steps` chooses among the sweep's scores. Each comes with the run above it, and one more run lies below them all.
    """
    negatives = sweep.ranking.negatives.scores
    scores = sweep.score[steps]

    def of_score_above(at_scores: Array, at_top: float) -> Array:
        """Give each run the value that the sweep has at the score above it."""
        return np.concatenate([at_scores[:1], np.append(at_scores[1:], at_top)[steps]])

    run_start = np.concatenate([[0], sweep.first_above[steps]])
    is_real = np.ones(2 * len(scores) + 1, dtype=bool)
    is_real[0::2] = run_start < of_score_above(sweep.first_tied, len(negatives))  # A run may be empty.

    def interleaved(of_runs: Array, of_positives: Array) -> Array:
        """Put the runs' values between the positives', from the highest threshold down."""
        both = np.empty(len(is_real))
        both[0::2] = of_runs
        both[1::2] = of_positives
        return np.compress(is_real, both)[::-1]

    return Vertices(
        threshold=interleaved(negatives.take(run_start, mode="clip") if len(negatives) else run_start, scores),
        tp=interleaved(of_score_above(sweep.tp, 0.0), sweep.tp[steps]),
        fp=interleaved(np.concatenate([[sweep.negatives], sweep.fp_above[steps]]), sweep.fp[steps]),
    )


def visible_steps(sweep: Sweep) -> Array | slice:
    """Choose a long sweep's scores for drawing: one of each stride, or all of it where a curve moves that far."""
    if len(sweep.score) < _LEAST_TO_STRIDE:
        return _EVERY
    tp = sweep.tp[::_STRIDE]
    fp = sweep.fp[::_STRIDE]
    swing = tp[:-1] / (tp[:-1] + fp[1:]) - tp[1:] / (tp[1:] + fp[:-1])  # the most that precision can vary
    moved = np.maximum(swing, -np.diff(tp) / sweep.positives - np.diff(fp) / (sweep.negatives or 1))
    is_far = (moved > _FINE_GRAIN) | (fp[:-1] > fp[1:] * (1 + 10 * _FINE_GRAIN))  # The second is for the log axis.
    is_kept = np.repeat(np.append(is_far, True), _STRIDE)[: len(sweep.score)]
    is_kept[::_STRIDE] = True
    return np.flatnonzero(is_kept)


def every_score(ranking: Ranking) -> Vertices:
    """List each distinct score, also those at which the curves run straight."""
    scores = np.union1d(ranking.positives.scores, ranking.negatives.scores)[::-1]
    return Vertices(scores, ranking.positives.at_least(scores), ranking.negatives.at_least(scores))


def _axes(points: Vertices) -> tuple[Array, Array, Array]:
    """Return the false positive rate, the recall and the precision at each vertex."""
    fpr = points.fp / (points.fp[-1] or 1)
    recall = points.tp / points.tp[-1]
    precision = points.tp / (points.tp + points.fp)
    return fpr, recall, precision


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
    last = len(points.fp) - 1
    first_false_alarm = min(int(np.searchsorted(points.fp, 0, "right")), last)
    marks = np.geomspace(points.fp[first_false_alarm], points.fp[-1], _LOG_MARKS)
    after_marks = np.searchsorted(points.fp, marks, "right")
    kept = np.concatenate([[first_false_alarm - 1, first_false_alarm], after_marks - 1, after_marks])
    return np.unique(kept.clip(0, last))


def _hull(points: Vertices) -> Array:
    """Find the ROC curve's convex hull, on which lies the best threshold for any costs, and for any Fβ."""
    kept = np.arange(-1, len(points.tp))  # -1 is the origin.
    x = np.append(0.0, points.fp)
    y = np.append(0.0, points.tp)
    while len(kept) > 2:
        run = np.diff(x)
        rise = np.diff(y)
        is_convex = np.concatenate([[True], rise[:-1] * run[1:] > rise[1:] * run[:-1], [True]])
        if is_convex.all():
            break
        kept = kept[is_convex]
        x = x[is_convex]
        y = y[is_convex]
    return kept[1:]


def _off_chord(x: Array, y: Array, kept: Array, rows: Array, segment: Array) -> Array:
    """Return the distance of some vertices from the chords between the kept ones. `segment` says which is whose."""
    run = np.diff(x[kept])
    rise = np.diff(y[kept])
    length = np.hypot(run, rise) + 1e-300
    start = kept[segment]
    cross_product = run[segment] * (y[rows] - y[start]) - rise[segment] * (x[rows] - x[start])
    return np.asarray(np.abs(cross_product) / length[segment])


def _off_step(recall: Array, precision: Array, start: Array, end: Array, rows: Array) -> Array:
    """Return the distance of some vertices from the steps between those at `start` and `end`."""
    own = precision[rows]
    first = precision[start]
    last = precision[end]
    from_tread = np.abs(own - last)
    past_riser = own - np.minimum(np.maximum(own, np.minimum(first, last)), np.maximum(first, last))
    from_riser = np.sqrt((recall[rows] - recall[start]) ** 2 + past_riser**2)
    return np.asarray(np.minimum(from_tread, from_riser))


def _by_splitting(points: Vertices, with_log_axis: bool) -> Array:
    """Run Ramer-Douglas-Peucker on every segment at once: ROC is drawn with chords, PR with steps."""
    fpr, recall, precision = _axes(points)
    x_axes = [fpr]
    if with_log_axis:
        least = fpr[fpr > 0].min() / 2
        x_axes.append(np.log(fpr.clip(least)) / -np.log(least))

    kept = np.array([0, len(fpr) - 1])
    undecided = np.arange(1, len(fpr) - 1)
    while len(undecided):
        sizes = np.diff(np.searchsorted(undecided, kept))
        segment = np.repeat(np.arange(len(sizes)), sizes)
        error = _off_step(recall, precision, kept[segment], kept[segment + 1], undecided)
        for x in x_axes:
            np.maximum(error, _off_chord(x, recall, kept, undecided, segment), out=error)

        # A segment that is within the tolerance is finished. Each other one is split at its worst vertex.
        worst = np.repeat(np.maximum.reduceat(error, run_starts(segment)), sizes[sizes > 0])
        is_open = worst > _TOLERANCE
        splits = np.flatnonzero(is_open & (error == worst))
        splits = splits[run_starts(segment[splits])]
        is_open[splits] = False
        kept = np.sort(np.concatenate([kept, undecided[splits]]))
        undecided = undecided[is_open]
    return kept


def thinned(points: Vertices, in_detail: bool = False) -> Vertices:
    """Keep few enough vertices to draw. `in_detail` adds those that a zoom to few false alarms and a search need."""
    if len(points.tp) <= _KEPT_WHOLE:
        return points
    in_detail = in_detail and bool(points.fp[-1])
    candidates = _by_distance(points)
    if in_detail:
        candidates = _union(candidates, _by_magnitude(points))
    kept = candidates[_by_splitting(points.take(candidates), with_log_axis=in_detail)]
    if not in_detail:
        return points.take(kept)
    hull = _hull(points) if len(points.tp) <= _LARGEST_HULL else candidates[_hull(points.take(candidates))]
    return points.take(_union(kept, hull))


def safe_places(ranking: Ranking, thresholds: Array) -> Array:
    """Return the decimals to which each threshold can be rounded down, and still flag the same rows."""
    if ranking.level:  # Bins have exact counts at their edges only.
        return np.full(len(thresholds), _EXACT)
    next_below = np.full(len(thresholds), -np.inf)
    for scores in (ranking.positives.scores, ranking.negatives.scores):
        if len(scores):
            at = np.searchsorted(scores, thresholds)
            next_below = np.maximum(next_below, np.where(at > 0, scores[at - 1], -np.inf))
    # A threshold is rounded to the precision of float32 scores, and must not then become the one below.
    are_single = (to_single_precision(next_below) == next_below) & (to_single_precision(thresholds) == thresholds)
    with np.errstate(over="ignore"):
        next_single = np.nextafter(next_below.astype(np.float32), np.float32(np.inf))
    next_below = np.where(are_single, (next_below + next_single) / 2, next_below)
    a_tenth = np.where(thresholds == 0, 1, np.abs(thresholds) / 10)  # A small threshold keeps its leading digits.
    room = np.minimum(thresholds - next_below, a_tenth)
    decimals = np.ceil(-np.log10(room.clip(1e-300)))
    return np.asarray(decimals.clip(3, _EXACT).astype(int))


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
        # A rate right at a step of the curve takes its top, whichever way the sums of weights were rounded.
        return np.asarray(np.interp(rate * (1 + 1e-9), np.append(0.0, fpr), np.append(0.0, recall)))

    value = recall_at(rates)
    # Each is (2, rates): the lower and the upper end.
    own = np.array([wilson_bounds(share, positives, z) for share in value.tolist()]).T
    moved = recall_at(np.array([wilson_bounds(rate, negatives, z) for rate in rates.tolist()]).T)
    below, above = np.hypot(own - value, moved - value)
    return Band(
        fpr=[float(f"{rate:.4g}") for rate in rates],
        low=(value - below).clip(0, 1).round(4).tolist(),
        high=(value + above).clip(0, 1).round(4).tolist(),
    )
