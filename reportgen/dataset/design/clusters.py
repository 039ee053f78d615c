"""Rows that depend on each other: those with one value of the cluster column, or else with one id.

The entities of a sentence depend on each other too, so a sentence that is in no cluster is one of its own.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Array
from reportgen.core.hashing import hash_positions
from reportgen.dataset.profile import MOST_KEPT_HASHES, DistinctHashes, Profile
from reportgen.dataset.reading.rows import Rows
from reportgen.errors import InputError
from reportgen.words.messages import message

_CLUSTER_BUCKETS = 1 << 16


@dataclass(frozen=True, kw_only=True)
class Clusters:
    """How many clusters there are, and what makes them."""

    count: int = 0  # 0 if every row stands alone
    are_ids: bool = False  # There is no cluster column, and ids repeat within a run.
    are_sentences: bool = False  # Each row is a cluster, of its entities.
    are_buckets: bool = False  # There are too many clusters, and they are joined at random into `count`.

    def of(self, rows: Rows, ids: Array | None, position: int) -> Array | None:
        """Return a number for each row's cluster; None if every row stands alone.

        A sentence is known by its id if `ids` pair the rows, and else by its place. `position` is the first row's.
        """
        hashes = rows.ids if self.are_ids else rows.cluster
        if self.are_sentences:
            hashes = hash_positions(position, len(rows)) if ids is None else ids
        if hashes is None or not self.count:
            return None
        return hashes % self.count if self.are_buckets else hashes


def find_clusters(runs: Sequence[Profile], streamed: bool) -> Clusters:
    """Find the clusters of the runs that are reported on. There are none unless every run has them."""
    for run in runs:
        if run.ids_in_folds and run.ids_in_folds.has_repeats:
            raise run.error(message("dataset.example_twice_in_fold"))

    are_ids = runs[0].clusters is None and any(run.has_repeated_ids for run in runs)
    hashes_by_run = []
    for run in runs:
        distinct = run.ids if are_ids else run.clusters
        if distinct is None:
            return Clusters()
        hashes_by_run.append(distinct.hashes)
    if any(len(hashes) < 2 for hashes in hashes_by_run):
        raise InputError(message("dataset.one_cluster"))

    count = len(DistinctHashes.of(np.concatenate(hashes_by_run)).hashes)
    if streamed and count >= MOST_KEPT_HASHES:
        return Clusters(count=_CLUSTER_BUCKETS, are_ids=are_ids, are_buckets=True)
    return Clusters(count=count, are_ids=are_ids)


def sentence_clusters(runs: Sequence[Profile]) -> Clusters:
    """Make a cluster of each sentence. Very many are joined at random, which loses nothing as they are independent."""
    sentences = max(run.rows for run in runs)
    if sentences > _CLUSTER_BUCKETS:
        return Clusters(count=_CLUSTER_BUCKETS, are_sentences=True, are_buckets=True)
    return Clusters(count=sentences, are_sentences=True)
