"""Sums the influences of the rows that some scopes share: row by row, or by the cells of their joint matrix."""

from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from reportgen.analysis.measure.measures import Key
from reportgen.analysis.uncertainty.influence_sums import InfluenceSums
from reportgen.analysis.uncertainty.row_influence import BatchInfluence, Influence
from reportgen.core.arrays import ROWS_AT_ONCE, Array, block_slices, in_parallel, run_starts, tally, total
from reportgen.core.searching import SortedIndex
from reportgen.dataset.batch import Batch

_MOST_CELLS = 1 << 16  # of a joint confusion matrix, whose cells are numbered in 16 bits


def _is_of_counts(influences: list[Influence], key: Key) -> bool:
    return all(influence.is_of_counts(key) for influence in influences if key in influence.keys)


class Clusters(NamedTuple):
    """The clusters of some rows."""

    hashes: Array  # distinct and ascending
    of_row: Array  # each row's cluster, as an index into `hashes`


def find_clusters(row_hashes: Array) -> Clusters:
    """Number the clusters, given the hash of each row's."""
    ordered = np.sort(row_hashes)
    distinct = ordered[run_starts(ordered)]
    index = SortedIndex(distinct)

    def find_block(block: slice) -> Array:
        positions, _ = index.find(row_hashes[block])
        return positions

    of_blocks = in_parallel(find_block, block_slices(len(row_hashes)), len(row_hashes))
    return Clusters(hashes=distinct, of_row=np.concatenate(of_blocks))


class _JointMatrix(NamedTuple):
    """The cells of a joint confusion matrix that hold rows."""

    truth: Array  # (cells,)
    predictions: list[Array | None]  # (cells,) for each scope that has predictions
    amounts: Array  # (cells, 1) squares; or (cells, clusters) mass


@dataclass(frozen=True)
class PairedRows:
    """The rows that some scopes share in one piece of the data. The batches differ only in the models' answers."""

    influences: list[Influence]
    batches: list[Batch]
    clusters: Clusters | None

    def sum_all(self, keys: list[Key]) -> InfluenceSums:
        """Sum the influences on some metrics, each in the faster way."""
        by_cell = self.sum_by_cell([key for key in keys if _is_of_counts(self.influences, key)])
        by_row = self.sum_by_row([key for key in keys if key not in by_cell])
        return replace(by_row, by_metric=by_row.by_metric | by_cell)

    def sum_by_row(self, keys: list[Key]) -> InfluenceSums:
        """Sum the influences on any metrics, a block of rows at a time. Two threads take alternate blocks."""
        size = self.batches[0].size
        block_rows = ROWS_AT_ONCE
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
        by_scope = [BatchInfluence(influence, batch) for influence, batch in zip(self.influences, batches, strict=True)]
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
        if rows.truth.ndim > 1 or rows.size < ROWS_AT_ONCE:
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


def _sum_by_cluster(influences: Array, rows: Batch, clusters: Clusters, block: slice) -> Array:
    """Sum a block's (scopes, rows) influences, each times its row's mass, as (scopes, clusters)."""
    weighted = influences if rows.mass is None else influences * rows.mass
    return np.stack([tally(clusters.of_row[block], of_scope, len(clusters.hashes)) for of_scope in weighted])
