"""A pass that hashes every example, and counts into buckets what a later report needs to be paired with this one.

A row's bucket comes from its cluster, else its id, else its position. Every error is counted. Of the other rows, a
large class gives a sample, which is chosen by the same hash, and so is the same in every report on these examples.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np

from reportgen.analysis.measure.summary import Summary, block_slices
from reportgen.core.arrays import Array, in_parallel, tally
from reportgen.core.hashing import hash_names, hash_positions, mix
from reportgen.dataset.batch import Batch, Scope, Setup

BUCKETS = 256
MOST_CLASSES = 1024  # whose errors are counted class by class
_SAMPLE = 1 << 15  # rows, shared among the classes
_LEAST_OF_CLASS = 1000
_DENSE = 0.1  # Under this share, a first cut at the highest limit saves time.
_ALL = np.iinfo(np.uint64).max


@cache
def _buckets() -> Array:
    return (mix(np.arange(1 << 16, dtype=np.uint64)) % np.uint64(BUCKETS)).astype(np.int32)


def bucket_of(hashes: Array) -> Array:
    """Return the buckets. They rest on the low 16 bits, which a cluster's hash keeps in a stream."""
    return _buckets().take(hashes.astype(np.uint16))


@dataclass(frozen=True)
class Sampling:
    """How one run is read."""

    shares: Array  # of each class's rows that are taken; for sets of labels, one share of all
    starts: Mapping[int, int]  # the position of each piece's first row
    with_scores: bool = True

    @classmethod
    def of(cls, setup: Setup, summary: Summary) -> "Sampling":
        """Plan a sample of a run's rows."""
        rows = np.array([summary.total.rows]) if setup.task.has_label_sets else summary.support.rows
        quota = max(_LEAST_OF_CLASS, _SAMPLE // int(np.count_nonzero(rows)))
        pieces, sizes = zip(*sorted(summary.pieces), strict=True)
        starts = dict(zip(pieces, np.cumsum([0, *sizes[:-1]]).tolist(), strict=True))
        return cls(quota / np.maximum(rows, quota), starts)

    def share_of(self, truth: Array) -> Array:
        """Return each row's chance of being in the sample."""
        return np.full(truth.shape[1], self.shares[0]) if truth.ndim == 2 else self.shares.take(truth)


class Scan(NamedTuple):
    """What some of a run's rows add up to."""

    examples: int  # the sum of a hash of every row's id or position, truth and weight
    rows: Array  # by bucket: those of the sample; with clusters, all
    errors: Array  # (2, classes, buckets): misses and false alarms
    sample: list[tuple[Batch, Array]]  # with their buckets


def join(a: Scan, b: Scan) -> Scan:
    """Add the scans of different rows."""
    return Scan((a.examples + b.examples) % 2**64, a.rows + b.rows, a.errors + b.errors, a.sample + b.sample)


def _examples(names: Array, batch: Batch, hashes: Array) -> int:
    """Hash the rows by their classes' names, so that a class which is only predicted changes nothing."""
    if batch.truth.ndim == 2:
        truth = np.einsum("k,kn->n", names, batch.truth) + np.uint64(1)
    elif len(names) == 2 and batch.weight is None:  # the same sum, in half the time
        second = int(np.einsum("n,n->", hashes, batch.truth.astype(np.uint8, copy=False)))
        return int(names[0]) * (int(hashes.sum()) - second) + int(names[1]) * second
    else:
        truth = names.take(batch.truth)
    if batch.weight is not None:  # A file may hold the same weights in single precision.
        truth = mix(truth ^ batch.weight.astype(np.float32).view(np.uint32))
    return int(np.einsum("n,n->", hashes, truth))


def _errors(batch: Batch, hashes: Array, size: int) -> tuple[Array, Array | None]:
    """Return each miss's and false alarm's index into `Scan.errors`, and its weight. Row `size` is no valid answer."""
    if batch.pred is None or size > MOST_CLASSES:
        return np.zeros(0, np.intp), None
    if batch.truth.ndim == 2:
        labels, rows = np.nonzero(batch.truth != batch.pred)
        cells = (labels + (size + 1) * batch.pred[labels, rows]) * BUCKETS + bucket_of(hashes.take(rows))
        return cells, None if batch.weight is None else batch.weight.take(rows)
    rows = np.flatnonzero(batch.truth != batch.pred)
    cells = np.stack([batch.truth.take(rows), batch.pred.take(rows)]).astype(np.int32) * BUCKETS
    cells += bucket_of(hashes.take(rows))
    cells[1] += (size + 1) * BUCKETS
    return cells.ravel(), None if batch.weight is None else np.tile(batch.weight.take(rows), 2)


def _sampled(sampling: Sampling, limits: Array, batch: Batch, hashes: Array) -> tuple[Batch, Array]:
    if batch.truth.ndim == 2:
        rows = np.flatnonzero(hashes <= limits[0])
    elif sampling.shares.max() > _DENSE:
        rows = np.flatnonzero(hashes <= limits.take(batch.truth))
    else:
        rows = np.flatnonzero(hashes <= limits.max())
        rows = rows[hashes.take(rows) <= limits.take(batch.truth.take(rows))]
    kept = batch if sampling.with_scores else replace(batch, scores=None)
    return kept.take(rows), bucket_of(hashes.take(rows))


def _scan(setup: Setup, sampling: Sampling, batch: Batch, start: int) -> Scan:
    names, size = hash_names(setup.classes), len(setup.classes)
    limits = np.array([min(_ALL, int(share * 2**64)) for share in sampling.shares.tolist()], np.uint64)

    def scan_block(block: slice) -> tuple[int, tuple[Array, Array | None], tuple[Batch, Array]]:
        rows = batch.take(block)
        hashes = hash_positions(start + block.start, rows.size) if rows.ids is None else rows.ids
        examples = _examples(names, rows, hashes)
        if rows.cluster is not None:  # The second pass has all that is needed of them.
            return examples, (np.zeros(0, np.intp), None), (rows, bucket_of(rows.cluster))
        return examples, _errors(rows, hashes, size), _sampled(sampling, limits, rows, hashes)

    examples, errors, sample = zip(*in_parallel(scan_block, block_slices(batch.size), batch.size), strict=True)
    cells, weights = zip(*errors, strict=True)
    counted = size + 1 if size <= MOST_CLASSES else 0
    mass = None if weights[0] is None else np.concatenate(weights)
    return Scan(
        sum(examples) % 2**64,
        np.sum([tally(buckets, None, BUCKETS) for _, buckets in sample], axis=0),
        tally(np.concatenate(cells), mass, 2 * counted * BUCKETS).reshape(2, counted, BUCKETS)[:, :size],
        [] if setup.study.clustered else list(sample),
    )


def scan_piece(
    setup: Setup,
    samplings: Mapping[Scope, Sampling],
    number: int,
    batches: Mapping[Scope, Batch],
) -> dict[Scope, Scan]:
    """Run the pass over one piece of the data."""
    return {
        run: _scan(setup, sampling, batches[run], sampling.starts[number])
        for run, sampling in samplings.items()
        if run in batches
    }
