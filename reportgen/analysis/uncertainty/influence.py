"""The second pass: each row's influence on the metrics, for the variances that a summary cannot give.

It runs for models that share rows, for clusters, and for averages over classes that one row enters
several times.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial, reduce
from itertools import chain
from typing import NamedTuple

import numpy as np

from reportgen.analysis.measure.measures import Key
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.measure.summary import BLOCK_ROWS, Plan, block_slices, group_rows, row_data, row_values
from reportgen.analysis.uncertainty.score_influence import ScoreInfluence
from reportgen.catalogue import parse_name
from reportgen.core.arrays import Array, add_by_key, in_parallel, ratio, run_starts, tally, total
from reportgen.core.counts import average_influence, class_influence
from reportgen.core.intervals import SPARSE_CLASS
from reportgen.core.searching import SortedIndex
from reportgen.dataset.batch import Batch, Scope

_FEW_MISRANKED = 5
_MOST_CELLS = 1 << 16

Paired = tuple[Scope, ...]  # scopes that hold the same rows in the same order


@dataclass(frozen=True)
class InfluenceSums:
    """For each metric, a (scopes, scopes) sum of products of influences; or their (scopes, clusters) sums."""

    sums: dict[Key, Array]
    clusters: Array | None
    pair_sums: Array  # by scope, for Hand and Till's AUC
    fourths: dict[Key, Array]  # (scopes, scopes) sums of the fourth powers of differences, where they are asked for

    def __add__(self, other: "InfluenceSums") -> "InfluenceSums":
        pair_sums = self.pair_sums + other.pair_sums
        if self.clusters is None or other.clusters is None:
            return InfluenceSums(
                add_by_key(self.sums, other.sums),
                None,
                pair_sums,
                add_by_key(self.fourths, other.fourths),
            )
        if self.clusters is other.clusters:
            return InfluenceSums(add_by_key(self.sums, other.sums), self.clusters, pair_sums, {})
        clusters = np.union1d(self.clusters, other.clusters)
        ours, theirs = np.searchsorted(clusters, self.clusters), np.searchsorted(clusters, other.clusters)
        sums = {key: np.zeros((len(pair_sums), len(clusters))) for key in self.sums}
        for key, by_cluster in sums.items():
            by_cluster[:, ours] = self.sums[key]
            by_cluster[:, theirs] += other.sums[key]
        return InfluenceSums(sums, clusters, pair_sums, {})

    def covariance(self, key: Key, scopes: list[int]) -> Array:
        """Return the covariance matrix of some of the scopes' values."""
        if self.clusters is None:
            return self.sums[key][np.ix_(scopes, scopes)]
        count, is_all = len(self.clusters), scopes == list(range(len(self.pair_sums)))
        sums = self.sums[key] if is_all else self.sums[key][scopes]
        return np.asarray(np.einsum("an,bn->ab", sums, sums) * count / max(1, count - 1))

    def effective_terms(self, key: Key, i: int, j: int) -> float:
        """Return (Σφ²)²/Σφ⁴, for the differences φ between two scopes' influences."""
        sums = self.sums[key]
        if self.clusters is None:
            return float((sums[i, i] + sums[j, j] - 2 * sums[i, j]) ** 2 / self.fourths[key][i, j])
        squares = (sums[i] - sums[j]) ** 2
        return float(squares.sum() ** 2 / (squares**2).sum())


def has_heavy_tails(plan: Plan, metrics: ScopeMetrics, key: Key) -> bool:
    """Tell whether a few rows make most of a ROC AUC's variance: a class is sparse, or the ranking nearly perfect."""
    if (
        key.metric != "roc_auc"
        or metrics.scope.seed is not None
        or (key.label is not None and plan.setup.task.has_positive_class)
    ):
        return False
    basis = metrics.measures[key].basis
    rows = min(basis.trials, basis.negatives)
    return rows < SPARSE_CLASS or rows * (1 - basis.value) < _FEW_MISRANKED


class Influence:
    """Finds a row's influence on some of one scope's metrics."""

    def __init__(self, plan: Plan, metrics: ScopeMetrics, keys: list[Key], with_pairs: bool = True) -> None:
        self.keys, scope = dict.fromkeys(keys), metrics.scope
        self.heavy_tailed = {key for key in keys if has_heavy_tails(plan, metrics, key)}
        self._plan, self._model = plan, plan.setup.model(scope.model)
        self._slopes, self._means, self._fits = metrics.slopes, metrics.summary.means, metrics.fits
        with_pairs = with_pairs and plan.setup.task.has_rival_scores and scope.by is None
        pair_weights = np.nan_to_num(ratio(1, metrics.summary.support.mass), posinf=0.0) if with_pairs else None
        of_scores = [
            key for key in keys if not any(key.metric in each for each in (self._slopes, self._means, self._fits))
        ]
        self._scores = ScoreInfluence(metrics.sweeps, dict.fromkeys(map(self._with_label, of_scores)), pair_weights)

    def _with_label(self, key: Key) -> Key:
        """Name the positive class, which a binary task leaves unsaid."""
        name = parse_name(key.metric)
        is_unsaid = key.label is None and name.metric.per_class and name.average is None
        return Key(key.metric, self._plan.setup.positive) if is_unsaid else key

    def is_of_counts(self, key: Key) -> bool:
        """Tell whether a row's influence follows from its truth and its prediction alone."""
        return key.metric in self._slopes and key.metric not in self._means

    def on_counts(self, key: Key, truth: Array, pred: Array | None) -> Array:
        """Return the influences on such a metric."""
        if key not in self.keys or pred is None:
            return np.zeros(truth.shape[-1])
        slopes, label = self._slopes[key.metric], self._with_label(key).label
        return average_influence(truth, pred)(slopes) if label is None else class_influence(slopes, label, truth, pred)

    def same_as(self, key: Key) -> Key:
        """Return a key that stands for all those with the same influences."""
        return self._with_label(key) if key in self.keys else key

    def on(self, batch: Batch) -> tuple[Callable[[Key], Array], float]:
        """Return a function from a metric to these rows' influences, and their part of the pairwise sum."""
        averages, pair_sum = self._scores.averages(batch)
        values = cache(lambda: row_values(self._plan, self._model, batch))
        over_classes = cache(lambda pred=batch.pred: average_influence(batch.truth, pred))
        of_class = lru_cache(1)(lambda label: self._scores.per_class(batch, label))

        def influence(key: Key) -> Array:
            if key not in self.keys:
                return np.zeros(batch.size)
            key = self._with_label(key)
            if (fit := self._fits.get(key.metric)) and fit.influence:
                return fit.influence(row_data(self._plan, self._model, batch))
            if key.metric in self._means:
                return self._means[key.metric].influence(values()[key.metric])
            if key.metric not in self._slopes:
                return averages[key] if key.label is None else of_class(key.label)[key]
            assert batch.pred is not None
            if key.label is None:
                return over_classes()(self._slopes[key.metric])
            return class_influence(self._slopes[key.metric], key.label, batch.truth, batch.pred)

        return influence, pair_sum


class _Clusters(NamedTuple):
    """The distinct clusters of some rows, and each row's place among them."""

    names: Array
    places: Array

    @classmethod
    def of(cls, hashes: Array) -> "_Clusters":
        ordered = np.sort(hashes)
        index = SortedIndex(names := ordered[run_starts(ordered)])
        places = in_parallel(lambda rows: index.find(hashes[rows])[0], block_slices(len(hashes)), len(hashes))
        return cls(names, np.concatenate(places))


def _sum_block(
    scopes: list[Influence],
    batches: list[Batch],
    keys: list[Key],
    clusters: _Clusters | None,
    block: slice,
) -> InfluenceSums:
    batches = [batch.take(block) for batch in batches]
    rows, sums, fourths = batches[0], dict[Key, Array](), {}
    functions, pair_sums = zip(*map(Influence.on, scopes, batches), strict=True)
    for key in keys:
        influences = np.stack([influence(key) for influence in functions])
        if clusters is None:
            weighted = influences if rows.squares is None else influences * rows.squares
            sums[key] = np.einsum("an,bn->ab", weighted, influences)
            if len(scopes) > 1 and any(key in scope.heavy_tailed for scope in scopes):
                scaled = influences if rows.weight is None else influences * rows.weight
                fourths[key] = np.array([[total(((a - b) ** 2) ** 2, rows.count) for b in scaled] for a in scaled])
        else:
            weighted = influences if rows.mass is None else influences * rows.mass
            sums[key] = np.stack([tally(clusters.places[block], each, len(clusters.names)) for each in weighted])
    return InfluenceSums(sums, clusters and clusters.names, np.array(pair_sums), fourths)


def _sum_by_cell(
    scopes: list[Influence],
    batches: list[Batch],
    keys: list[Key],
    clusters: _Clusters | None,
) -> dict[Key, Array]:
    """Sum count metrics' influences over the cells of the models' joint matrix. Return none if it has too many."""
    rows, labels = batches[0], [batches[0].truth, *(batch.pred for batch in batches if batch.pred is not None)]
    if not keys or rows.truth.ndim > 1 or rows.size < BLOCK_ROWS:
        return {}
    size = max(int(each.max()) for each in labels) + 1
    cells, width = size ** len(labels), len(clusters.names) if clusters else 1
    if cells > _MOST_CELLS or cells * width > 2 * rows.size:
        return {}
    codes = reduce(lambda codes, each: codes * np.uint16(size) + each.astype(np.uint16), labels, np.zeros(1, np.uint16))
    if clusters is None:
        table = tally(codes, rows.squares, cells)[:, None]
    else:
        table = tally(codes.astype(np.intp) * width + clusters.places, rows.mass, cells * width).reshape(cells, width)
    used = np.flatnonzero(table.any(axis=1))
    truth, *found = np.unravel_index(used, [size] * len(labels))
    preds, table = [None if batch.pred is None else found.pop(0) for batch in batches], table[used]

    def summed(key: Key) -> Array:
        each = np.array([scope.on_counts(key, truth, pred) for scope, pred in zip(scopes, preds, strict=True)])
        return np.asarray(
            np.einsum("ac,cn->an", each, table) if clusters else np.einsum("ac,bc,c->ab", each, each, table[:, 0]),
        )

    return dict(zip(keys, in_parallel(summed, keys, table.size), strict=True))


def _sum_rows(scopes: list[Influence], batches: list[Batch]) -> InfluenceSums:
    size, clusters = batches[0].size, None if batches[0].cluster is None else _Clusters.of(batches[0].cluster)
    every = dict.fromkeys(key for scope in scopes for key in scope.keys)
    # A binary task has most metrics twice: as they are, and as the positive class's.
    alike = {
        key: tuple((key in each.keys, each.same_as(key), key in each.heavy_tailed) for each in scopes) for key in every
    }
    first = {likeness: key for key, likeness in reversed(alike.items())}
    keys = [key for key in every if first[alike[key]] == key]
    counted = [key for key in keys if all(scope.is_of_counts(key) for scope in scopes if key in scope.keys)]
    by_cell = _sum_by_cell(scopes, batches, counted, clusters)
    work = partial(_sum_block, scopes, batches, [key for key in keys if key not in by_cell], clusters)
    # Each block has a sum for every cluster, so it must be larger than those.
    blocks = block_slices(size, max(BLOCK_ROWS, len(clusters.names) if clusters else 0))
    parts = in_parallel(
        lambda some: reduce(InfluenceSums.__add__, map(work, some)),
        filter(None, (blocks[::2], blocks[1::2])),
        size,
    )
    total_sums = reduce(InfluenceSums.__add__, parts)
    sums = total_sums.sums | by_cell
    fourths = {key: total_sums.fourths[first[alike[key]]] for key in every if first[alike[key]] in total_sums.fourths}
    return replace(total_sums, sums={key: sums[first[alike[key]]] for key in every}, fourths=fourths)


def sum_influences(
    wanted: Mapping[Paired, list[Influence]],
    runs: Mapping[Scope, Batch],
) -> dict[Paired, InfluenceSums]:
    """Run the second pass over one piece of the data."""
    batches, sums = dict(runs), dict[Paired, InfluenceSums]()
    paired_groups = {scope for paired in wanted if len(paired) > 1 for scope in paired}
    if any(paired[0].by is not None for paired in wanted):
        for run, batch in list(batches.items()):
            for scope, rows in chain.from_iterable(group_rows(run, batch)):
                if scope in paired_groups:
                    batches[scope] = batch.take(rows)
                elif (scope,) in wanted:
                    sums[scope,] = _sum_rows(wanted[scope,], [batch.take(rows)])
    return sums | {
        paired: _sum_rows(scopes, [batches[scope] for scope in paired])
        for paired, scopes in wanted.items()
        if paired[0] in batches
    }
