"""Sums the rows' influences in the second pass, for the variances that a summary cannot give.

It is needed for models that share rows, for clusters, and for averages over classes that one row enters several
times. `row_influence` says what an influence is.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from reportgen.analysis.measure.measures import Key, Measure
from reportgen.analysis.measure.planning import Plan
from reportgen.analysis.measure.rows import BLOCK_ROWS, block_slices, group_rows
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.uncertainty.influence_sums import InfluenceSums
from reportgen.analysis.uncertainty.pairing import Paired
from reportgen.analysis.uncertainty.row_influence import Influence
from reportgen.core.arrays import Array, in_parallel, run_starts, tally, total
from reportgen.core.grouping import rows_by_code
from reportgen.core.searching import SortedIndex
from reportgen.dataset.batch import Batch, Scope
from reportgen.errors import InputError
from reportgen.words.messages import message

_MOST_CLUSTER_SUMS = 200_000_000  # 1.6 GB
# With more classes, their own values over seeds get an upper bound, which needs no second pass.
_FEW_CLASSES = 30
_MOST_CELLS = 1 << 16  # of a joint confusion matrix, whose cells are numbered in 16 bits
_MANY_CLUSTERS = 1 << 18
_BAND_BITS = 4
_LEAST_ROWS_FOR_BANDS = 20 * BLOCK_ROWS  # Each band then has enough for the joint confusion matrix.


def plan_influences(
    plan: Plan,
    scopes: list[ScopeMetrics],
    pairings: list[Paired],
    compared: list[Key],
) -> dict[Paired, list[Influence]]:
    """Prepare an `Influence` for each scope of the pairings that need the second pass.

    `compared` holds the metrics on which models are tested against each other.
    """
    by_scope = {metrics.scope: metrics for metrics in scopes}
    influences = {}
    for paired in pairings:
        if of_paired := _influences_of(plan, [by_scope[scope] for scope in paired], compared):
            influences[paired] = of_paired
    return influences


def _influences_of(plan: Plan, paired: list[ScopeMetrics], compared: list[Key]) -> list[Influence]:
    """Prepare the second pass for some scopes that hold the same rows. The list is empty if they need none."""
    keys_by_scope = _needed_keys(plan, paired, compared)
    key_count = sum(len(keys) for keys in keys_by_scope)
    if key_count == 0:
        return []
    clusters = plan.setup.study.clusters
    if clusters * key_count > _MOST_CLUSTER_SUMS:
        raise InputError(message("measure.too_many_clusters", clusters=clusters, limit=_MOST_CLUSTER_SUMS))

    def prepare(position: int) -> Influence:
        return Influence(plan, paired[position], keys_by_scope[position])

    return in_parallel(prepare, range(len(paired)), int(paired[0].rows))


def _needed_keys(plan: Plan, paired: list[ScopeMetrics], compared: list[Key]) -> list[list[Key]]:
    """List, for each of some paired scopes, the metrics on which the rows' influences must be summed."""
    has_seeds = any(metrics.scope.seed is not None for metrics in paired)
    has_few_classes = len(plan.setup.classes) <= _FEW_CLASSES
    is_clustered = plan.setup.study.clustered

    def is_needed(key: Key, measure: Measure) -> bool:
        """Tell whether the measure's own variance is unknown, or its covariance with another scope's is wanted."""
        if is_clustered or measure.lacks_variance:
            return measure.has_interval
        is_averaged_over_seeds = has_seeds and (key.label is None or has_few_classes)
        return len(paired) > 1 and (key in compared or is_averaged_over_seeds) and measure.has_interval

    def of_scope(metrics: ScopeMetrics) -> list[Key]:
        return [key for key, measure in metrics.measures.items() if is_needed(key, measure)]

    return [of_scope(metrics) for metrics in paired]


def sum_influences(
    influences: Mapping[Paired, list[Influence]],
    runs: Mapping[Scope, Batch],
) -> dict[Paired, InfluenceSums]:
    """Sum the influences of the rows in one piece of the data, given each run's batch."""
    sums: dict[Paired, InfluenceSums] = {}
    batches = dict(runs)

    # A group that stands alone is summed at once. The rows of a paired one are kept until its partners' are at hand.
    needs_groups = any(paired[0].by is not None for paired in influences)
    if needs_groups:
        has_partners = {scope for paired in influences if len(paired) > 1 for scope in paired}
        for run, batch in runs.items():
            for rows_by_group in group_rows(run, batch):
                for scope, rows in rows_by_group.items():
                    alone = (scope,)
                    if scope in has_partners:
                        batches[scope] = batch.take(rows)
                    elif alone in influences:
                        sums[alone] = _sum_paired(influences[alone], [batch.take(rows)])

    for paired, of_paired in influences.items():
        if paired[0] in batches:
            sums[paired] = _sum_paired(of_paired, [batches[scope] for scope in paired])
    return sums


def _sum_paired(influences: list[Influence], batches: list[Batch]) -> InfluenceSums:
    """Sum the influences of the rows that some scopes share. Each scope has an `Influence` and a batch."""
    stand_ins = _stand_ins(influences)
    keys = [key for key, stand_in in stand_ins.items() if key == stand_in]

    cluster_hashes = batches[0].cluster
    if cluster_hashes is None:
        sums = _PairedRows(influences, batches, clusters=None).sum_all(keys)
    elif influences[0].clusters >= _MANY_CLUSTERS and len(cluster_hashes) >= _LEAST_ROWS_FOR_BANDS:
        sums = _sum_in_bands(influences, batches, cluster_hashes, keys)
    else:
        sums = _PairedRows(influences, batches, _find_clusters(cluster_hashes)).sum_all(keys)

    return replace(
        sums,
        by_metric=_for_every_key(sums.by_metric, stand_ins),
        fourth_powers=_for_every_key(sums.fourth_powers, stand_ins),
    )


def _sum_in_bands(
    influences: list[Influence], batches: list[Batch], row_hashes: Array, keys: list[Key]
) -> InfluenceSums:
    """Sum by cluster, where the clusters are too many for the cache.

    The leading bits of their hashes part them into bands. Each band's rows are summed on their own, and give
    a stretch of the columns.
    """
    band_of_row = np.empty(len(row_hashes), np.uint8)
    np.right_shift(row_hashes, 64 - _BAND_BITS, out=band_of_row, casting="unsafe")
    rows_by_band = [rows for rows in rows_by_code(band_of_row) if len(rows)]
    clusters_by_band = in_parallel(lambda rows: _find_clusters(row_hashes.take(rows)), rows_by_band, len(row_hashes))
    hashes = np.concatenate([clusters.hashes for clusters in clusters_by_band])
    starts = np.cumsum([0, *(len(clusters.hashes) for clusters in clusters_by_band)])
    by_metric = {key: np.empty((len(batches), len(hashes))) for key in keys}

    def sum_band(band: int) -> Array:
        """Fill in a band's columns, and return its part of the sums of pairwise AUCs."""
        of_band = [batch.take(rows_by_band[band]) for batch in batches]
        sums = _PairedRows(influences, of_band, clusters_by_band[band]).sum_all(keys)
        for key, by_cluster in sums.by_metric.items():
            by_metric[key][:, starts[band] : starts[band + 1]] = by_cluster
        return sums.pairwise_auc_sums

    pairwise_auc_sums = np.sum(in_parallel(sum_band, range(len(rows_by_band)), len(row_hashes)), axis=0)
    return InfluenceSums(by_metric=by_metric, clusters=hashes, pairwise_auc_sums=pairwise_auc_sums, fourth_powers={})


def _stand_ins(influences: list[Influence]) -> dict[Key, Key]:
    """Map each key to the first that has the same sums, so that those are computed once.

    A binary task has most metrics twice: as they are, and as the positive class's.
    """
    keys = dict.fromkeys(key for influence in influences for key in influence.keys)
    first_by_signature: dict[object, Key] = {}
    stand_ins = {}
    for key in keys:
        signature = tuple(influence.signature(key) for influence in influences)
        stand_ins[key] = first_by_signature.setdefault(signature, key)
    return stand_ins


def _for_every_key(sums: dict[Key, Array], stand_ins: dict[Key, Key]) -> dict[Key, Array]:
    return {key: sums[stand_in] for key, stand_in in stand_ins.items() if stand_in in sums}


def _is_of_counts(influences: list[Influence], key: Key) -> bool:
    return all(influence.is_of_counts(key) for influence in influences if key in influence.keys)


class _Clusters(NamedTuple):
    """The clusters of some rows."""

    hashes: Array  # distinct and ascending
    of_row: Array  # each row's cluster, as an index into `hashes`


def _find_clusters(row_hashes: Array) -> _Clusters:
    """Number the clusters, given the hash of each row's."""
    ordered = np.sort(row_hashes)
    distinct = ordered[run_starts(ordered)]
    index = SortedIndex(distinct)

    def find_block(block: slice) -> Array:
        positions, _ = index.find(row_hashes[block])
        return positions

    of_blocks = in_parallel(find_block, block_slices(len(row_hashes)), len(row_hashes))
    return _Clusters(hashes=distinct, of_row=np.concatenate(of_blocks))


class _JointMatrix(NamedTuple):
    """The cells of a joint confusion matrix that hold rows."""

    truth: Array  # (cells,)
    predictions: list[Array | None]  # (cells,) for each scope that has predictions
    amounts: Array  # (cells, 1) squares; or (cells, clusters) mass


@dataclass(frozen=True)
class _PairedRows:
    """The rows that some scopes share in one piece of the data. The batches differ only in the models' answers."""

    influences: list[Influence]
    batches: list[Batch]
    clusters: _Clusters | None

    def sum_all(self, keys: list[Key]) -> InfluenceSums:
        """Sum the influences on some metrics, each in the faster way."""
        by_cell = self.sum_by_cell([key for key in keys if _is_of_counts(self.influences, key)])
        by_row = self.sum_by_row([key for key in keys if key not in by_cell])
        return replace(by_row, by_metric=by_row.by_metric | by_cell)

    def sum_by_row(self, keys: list[Key]) -> InfluenceSums:
        """Sum the influences on any metrics, a block of rows at a time. Two threads take alternate blocks."""
        size = self.batches[0].size
        block_rows = BLOCK_ROWS
        if self.clusters is not None:
            # Each block has a sum for every cluster, so it must be larger than those.
            block_rows = max(block_rows, len(self.clusters.hashes))
        blocks = block_slices(size, block_rows)

        def sum_blocks(blocks: list[slice]) -> InfluenceSums:
            return reduce(InfluenceSums.__add__, (self._sum_block(keys, block) for block in blocks))

        halves = [half for half in (blocks[0::2], blocks[1::2]) if half]
        return reduce(InfluenceSums.__add__, in_parallel(sum_blocks, halves, size))

    def _sum_block(self, keys: list[Key], block: slice) -> InfluenceSums:
        """Sum the influences of one block of rows: their products, or else by cluster."""
        batches = [batch.take(block) for batch in self.batches]
        by_scope = [influence.of_batch(batch) for influence, batch in zip(self.influences, batches, strict=True)]
        rows = batches[0]

        by_metric = {}
        fourth_powers = {}
        for key in keys:
            influences = np.stack([of_scope.on_metric(key) for of_scope in by_scope])
            if self.clusters is not None:
                by_metric[key] = _sum_by_cluster(influences, rows, self.clusters, block)
                continue
            by_metric[key] = _sum_products(influences, rows)
            if len(by_scope) > 1 and any(key in influence.heavy_tailed for influence in self.influences):
                fourth_powers[key] = _sum_fourth_powers(influences, rows)

        return InfluenceSums(
            by_metric=by_metric,
            clusters=None if self.clusters is None else self.clusters.hashes,
            pairwise_auc_sums=np.array([of_scope.pairwise_auc_sum for of_scope in by_scope]),
            fourth_powers=fourth_powers,
        )

    def sum_by_cell(self, keys: list[Key]) -> dict[Key, Array]:
        """Sum the influences on count metrics by a shortcut. Return no sums where it would not pay.

        The models' joint confusion matrix has a cell for each combination of the truth and all their predictions.
        The rows of a cell have the same influences, so they are counted once, and each metric visits only the cells.
        """
        if not keys:
            return {}
        matrix = self._joint_matrix()
        if matrix is None:
            return {}

        def sum_metric(key: Key) -> Array:
            """Sum the (scopes, cells) influences on one metric: their products, or else by cluster."""
            by_scope = zip(self.influences, matrix.predictions, strict=True)
            influences = np.array([influence.of_cells(key, matrix.truth, pred) for influence, pred in by_scope])
            if self.clusters is None:
                return np.asarray(np.einsum("ac,bc,c->ab", influences, influences, matrix.amounts[:, 0]))
            return np.asarray(np.einsum("ac,cn->an", influences, matrix.amounts))

        sums = in_parallel(sum_metric, keys, matrix.amounts.size)
        return dict(zip(keys, sums, strict=True))

    def _joint_matrix(self) -> _JointMatrix | None:
        """Count the joint confusion matrix; None for sets of labels, for few rows, and for too many cells."""
        rows = self.batches[0]
        if rows.truth.ndim > 1 or rows.size < BLOCK_ROWS:
            return None
        axes = [rows.truth, *(batch.pred for batch in self.batches if batch.pred is not None)]
        classes = max(int(labels.max()) for labels in axes) + 1
        cells = classes ** len(axes)
        columns = 1 if self.clusters is None else len(self.clusters.hashes)
        if cells > _MOST_CELLS or cells * columns > 2 * rows.size:
            return None

        cell_of_row = np.zeros(rows.size, np.uint16)
        for labels in axes:
            cell_of_row *= np.uint16(classes)
            np.add(cell_of_row, labels, out=cell_of_row, casting="unsafe")
        if self.clusters is None:
            amounts = tally(cell_of_row, rows.squares, cells)
        else:
            amounts = tally(cell_of_row.astype(np.intp) * columns + self.clusters.of_row, rows.mass, cells * columns)
        amounts = amounts.reshape(cells, columns)

        used_cells = np.flatnonzero(amounts.any(axis=1))
        labels_by_axis = iter(np.unravel_index(used_cells, [classes] * len(axes)))
        truth = next(labels_by_axis)
        predictions = [None if batch.pred is None else next(labels_by_axis) for batch in self.batches]
        return _JointMatrix(truth=truth, predictions=predictions, amounts=amounts[used_cells])


def _sum_products(influences: Array, rows: Batch) -> Array:
    """Sum the products of (scopes, rows) influences, each times its row's squared weight, as (scopes, scopes)."""
    weighted = influences if rows.squares is None else influences * rows.squares
    return np.asarray(np.einsum("an,bn->ab", weighted, influences))


def _sum_fourth_powers(influences: Array, rows: Batch) -> Array:
    """Sum the fourth powers of the differences between each two scopes' weighted influences, as (scopes, scopes)."""
    weighted = influences if rows.weight is None else influences * rows.weight

    def of_pair(a: Array, b: Array) -> float:
        return total(((a - b) ** 2) ** 2, rows.count)

    return np.array([[of_pair(a, b) for b in weighted] for a in weighted])


def _sum_by_cluster(influences: Array, rows: Batch, clusters: _Clusters, block: slice) -> Array:
    """Sum a block's (scopes, rows) influences, each times its row's mass, as (scopes, clusters)."""
    weighted = influences if rows.mass is None else influences * rows.mass
    return np.stack([tally(clusters.of_row[block], of_scope, len(clusters.hashes)) for of_scope in weighted])
