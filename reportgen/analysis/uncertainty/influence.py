"""Sums the rows' influences in one piece of the data. `row_influence` says what an influence is."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from reportgen.analysis.measure.measures import Key
from reportgen.analysis.measure.rows import group_rows
from reportgen.analysis.uncertainty.influence_sums import InfluenceSums
from reportgen.analysis.uncertainty.paired_rows import PairedRows, find_clusters
from reportgen.analysis.uncertainty.pairing import Paired
from reportgen.analysis.uncertainty.row_influence import Influence
from reportgen.core.arrays import ROWS_AT_ONCE, Array, in_parallel
from reportgen.core.grouping import rows_by_code
from reportgen.dataset.batch import Batch, Scope

_MANY_CLUSTERS = 1 << 18  # One metric's sums then take 2 MB, which is more than a core's own cache.
_BAND_BITS = 4  # for 16 bands, so that those of a million clusters fit in it
_LEAST_ROWS_FOR_BANDS = 20 * ROWS_AT_ONCE  # Each band then has enough for the joint confusion matrix.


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
    cluster_count = influences[0].plan.setup.study.clusters
    if cluster_hashes is None:
        sums = PairedRows(influences, batches, clusters=None).sum_all(keys)
    elif cluster_count >= _MANY_CLUSTERS and len(cluster_hashes) >= _LEAST_ROWS_FOR_BANDS:
        sums = _sum_in_bands(influences, batches, cluster_hashes, keys)
    else:
        sums = PairedRows(influences, batches, find_clusters(cluster_hashes)).sum_all(keys)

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
    size = len(row_hashes)
    clusters_by_band = in_parallel(lambda rows: find_clusters(row_hashes.take(rows)), rows_by_band, size)

    hashes_by_band = [clusters.hashes for clusters in clusters_by_band]
    hashes = np.concatenate(hashes_by_band)
    starts = np.cumsum([0, *map(len, hashes_by_band)])
    by_metric = {key: np.empty((len(batches), len(hashes))) for key in keys}

    def sum_band(band: int) -> Array:
        """Fill in a band's columns, and return its part of the sums of pairwise AUCs."""
        of_band = [batch.take(rows_by_band[band]) for batch in batches]
        sums = PairedRows(influences, of_band, clusters_by_band[band]).sum_all(keys)
        for key, by_cluster in sums.by_metric.items():
            by_metric[key][:, starts[band] : starts[band + 1]] = by_cluster
        return sums.pairwise_auc_sums

    pairwise_auc_sums_by_band = in_parallel(sum_band, range(len(rows_by_band)), size)
    pairwise_auc_sums = np.sum(pairwise_auc_sums_by_band, axis=0)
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
