"""The second pass: each row's influence on the metrics, for the variances that a summary cannot give.

It runs for models that share rows, for clusters, and for averages over classes that one row enters
several times.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache, reduce

import numpy as np

from reportgen.analysis.measure import Key
from reportgen.analysis.reading import Reading
from reportgen.analysis.score_measures import AREAS, ScoreTracer
from reportgen.analysis.summary import BLOCK_ROWS, Plan, Scope, block_slices, group_batches, row_values
from reportgen.catalogue import parse_name
from reportgen.core.arrays import Array, in_parallel, ratio, tally
from reportgen.core.counts import average_influence, class_influence
from reportgen.dataset.batch import Batch, Piece

# Scopes that hold the same rows in the same order.
Cohort = tuple[Scope, ...]


@dataclass(frozen=True)
class Spread:
    """For each metric, a (models, models) sum of products of influences; or their sums by cluster."""

    sums: dict[Key, Array]
    clusters: Array | None
    pair_sums: Array  # by model, for Hand and Till's AUC

    def __add__(self, other: "Spread") -> "Spread":
        pair_sums = self.pair_sums + other.pair_sums
        if self.clusters is None or other.clusters is None:
            return Spread({key: own + other.sums[key] for key, own in self.sums.items()}, None, pair_sums)
        clusters = np.union1d(self.clusters, other.clusters)
        mine, theirs = np.searchsorted(clusters, self.clusters), np.searchsorted(clusters, other.clusters)
        sums = {}
        for key, own in self.sums.items():
            sums[key] = np.zeros((len(own), len(clusters)))
            sums[key][:, mine] = own
            sums[key][:, theirs] += other.sums[key]
        return Spread(sums, clusters, pair_sums)

    def covariance(self, key: Key) -> Array:
        sums = self.sums[key]
        if self.clusters is None:
            return sums
        count = len(self.clusters)
        return np.asarray(np.einsum("an,bn->ab", sums, sums) * count / max(1, count - 1))


class Tracer:
    """What is needed to find a row's influence on some of one scope's metrics."""

    def __init__(self, plan: Plan, scope: Scope, reading: Reading, keys: list[Key]) -> None:
        self.keys = dict.fromkeys(keys)
        self._plan, self._model = plan, plan.model(scope.model)
        self._slopes, self._means = reading.slopes, reading.summary.means
        with_pairs = plan.setup.task == "multiclass" and scope.by is None
        pair_weights = np.nan_to_num(ratio(1, reading.summary.support.mass), posinf=0.0) if with_pairs else None
        self._scores = ScoreTracer(reading.sweeps, {self._with_label(key) for key in keys}, pair_weights)

    def _with_label(self, key: Key) -> Key:
        name = parse_name(key.metric)
        is_alias = key.label is None and name.metric.per_class and name.average is None
        return Key(key.metric, self._plan.setup.positive) if is_alias else key

    def on(self, batch: Batch) -> tuple[Callable[[Key], Array], float]:
        """A function from a metric to these rows' influences, and their part of the pairwise sum."""
        averages, pair_sum = self._scores.averages(batch)
        values = cache(lambda: row_values(self._plan, self._model, batch))
        over_classes = cache(lambda pred=batch.pred: average_influence(batch.truth, pred))
        of_class = lru_cache(1)(lambda label: self._scores.per_class(batch, label))

        def influence(key: Key) -> Array:
            if key not in self.keys:
                return np.zeros(batch.size)
            key = self._with_label(key)
            if key in averages:
                return averages[key]
            if key.metric in AREAS:
                return of_class(key.label)[key]
            if key.metric in self._means:
                return self._means[key.metric].influence(values()[key.metric])
            assert batch.pred is not None
            if key.label is None:
                return over_classes()(self._slopes[key.metric])
            return class_influence(self._slopes[key.metric], key.label, batch.truth, batch.pred)

        return influence, pair_sum


def _trace_block(tracers: list[Tracer], batches: list[Batch]) -> Spread:
    rows = batches[0]
    readers, pair_sums = zip(*(tracer.on(batch) for tracer, batch in zip(tracers, batches, strict=True)), strict=True)
    clusters, cluster_of = (None, None) if rows.cluster is None else np.unique(rows.cluster, return_inverse=True)
    sums = {}
    for key in dict.fromkeys(key for tracer in tracers for key in tracer.keys):
        influences = np.stack([reader(key) for reader in readers])
        if clusters is None or cluster_of is None:
            weighted = influences if rows.squares is None else influences * rows.squares
            sums[key] = np.einsum("an,bn->ab", weighted, influences)
        else:
            weighted = influences if rows.mass is None else influences * rows.mass
            sums[key] = np.stack([tally(cluster_of, line, len(clusters)) for line in weighted])
    return Spread(sums, clusters, np.array(pair_sums))


def _trace(tracers: list[Tracer], batches: list[Batch]) -> Spread:
    size = batches[0].size
    # Sums by cluster are costly to merge, so clustered rows go in one block.
    blocks = block_slices(size, BLOCK_ROWS if batches[0].cluster is None else size)
    spreads = in_parallel(lambda rows: _trace_block(tracers, [batch.take(rows) for batch in batches]), blocks, size)
    return reduce(Spread.__add__, spreads)


def trace_piece(tracers: Mapping[Cohort, list[Tracer]], piece: Piece) -> dict[Cohort, Spread]:
    batches = piece()
    spreads = {
        cohort: _trace(own, [batches[scope.model] for scope in cohort])
        for cohort, own in tracers.items()
        if cohort[0].by is None and cohort[0].model in batches
    }
    if any(cohort[0].by is not None for cohort in tracers):
        for name, batch in batches.items():
            for scope, part in group_batches(name, batch):
                if (scope,) in tracers:
                    spreads[scope,] = _trace(tracers[scope,], [part])
    return spreads


def merge_spreads(a: dict[Cohort, Spread], b: dict[Cohort, Spread]) -> dict[Cohort, Spread]:
    return a | b | {cohort: a[cohort] + b[cohort] for cohort in a.keys() & b.keys()}
