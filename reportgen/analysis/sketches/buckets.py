"""A pass that hashes every example, and counts into buckets what a later report needs to be paired with this one.

A row's bucket comes from its cluster, else its id, else its position. Every error is counted. Of the other rows, a
large class gives a sample, which is chosen by the same hash, and so is the same in every report on these examples.
All of this is part of the stored format.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from reportgen.analysis.sketches.sampling import Sampling
from reportgen.core.arrays import Array, block_slices, in_parallel, tally
from reportgen.core.hashing import hash_names, hash_positions, mix
from reportgen.dataset.batch import Batch, Scope, Setup

BUCKETS = 256
MOST_CLASSES = 1024  # whose errors are counted class by class
HASH_RANGE = 2**64
_SMALL_SHARE = 0.1  # Where no class gives more of its rows, a first cut at the highest limit saves time.


class SampledRows(NamedTuple):
    """Some rows of a sample, and the bucket of each."""

    rows: Batch
    buckets: Array


class Scan(NamedTuple):
    """What some of a run's rows add up to."""

    examples: int  # the sum of a hash of every row's id or position, truth and weight
    bucket_sizes: Array  # the rows of the sample in each bucket; with clusters, all rows
    errors: Array  # (2, classes, buckets): the mass of the misses, and of the false alarms; empty for a group
    sample: list[SampledRows]  # empty with clusters


class _Errors(NamedTuple):
    """Each miss and each false alarm of some rows.

    A cell is an index into a flat (2, classes + 1, buckets) array. The class after the last is no valid answer.
    """

    cells: Array
    weights: Array | None


class _BlockScan(NamedTuple):
    """What one block of rows gives to a `Scan`."""

    examples: int
    errors: _Errors
    sample: SampledRows


_NO_ERRORS = _Errors(cells=np.zeros(0, np.intp), weights=None)


def bucket_of(hashes: Array) -> Array:
    """Return the bucket of each hash. It rests on the low 16 bits, which a cluster's hash keeps in a stream."""
    return _bucket_by_low_bits().take(hashes.astype(np.uint16))


@cache
def _bucket_by_low_bits() -> Array:
    low_bits = np.arange(1 << 16, dtype=np.uint64)
    return (mix(low_bits) % np.uint64(BUCKETS)).astype(np.int32)


def scan_piece(
    setup: Setup,
    samplings: Mapping[Scope, Sampling],
    number: int,
    batches: Mapping[Scope, Batch],
) -> dict[Scope, Scan]:
    """Scan each run's rows in the piece of the data that has this number, and sample those of its groups."""
    scans = {}
    for run, batch in batches.items():
        if run not in samplings:
            continue
        start = samplings[run].starts[number]
        scans[run] = _scan(setup, samplings[run], batch, start)
        of_groups = {scope: each for scope, each in samplings.items() if scope.by is not None and scope.run == run}
        if of_groups:
            scans |= _sample_groups(of_groups, batch, start)
    return scans


def _sample_groups(samplings: Mapping[Scope, Sampling], batch: Batch, start: int) -> dict[Scope, Scan]:
    """Sample the groups of one column. A row keeps the hash, and so the bucket, that it has in the whole run."""
    hashes = hash_positions(start, batch.size) if batch.ids is None else batch.ids
    limits = {scope: _hash_limits(sampling) for scope, sampling in samplings.items()}
    candidates = np.flatnonzero(hashes <= max(limit.max() for limit in limits.values()))
    column = next(iter(samplings)).by
    assert column is not None
    groups = batch.groups[column].take(candidates)

    scans = {}
    for scope, sampling in samplings.items():
        rows = candidates[groups == scope.group]
        sample = _take_sample(sampling, limits[scope], batch.take(rows), hashes.take(rows))
        sizes = tally(sample.buckets, None, BUCKETS)
        scans[scope] = Scan(examples=0, bucket_sizes=sizes, errors=np.empty(0), sample=[sample])
    return scans


def add_scans(a: Scan, b: Scan) -> Scan:
    """Add the scans of different rows."""
    return Scan(
        examples=(a.examples + b.examples) % HASH_RANGE,
        bucket_sizes=a.bucket_sizes + b.bucket_sizes,
        errors=a.errors + b.errors,
        sample=a.sample + b.sample,
    )


def _scan(setup: Setup, sampling: Sampling, batch: Batch, start: int) -> Scan:
    """Scan one batch block by block. `start` is the position of its first row among all of the run's."""
    classes = len(setup.classes)
    class_hashes = hash_names(setup.classes)
    limits = _hash_limits(sampling)

    def scan_block(block: slice) -> _BlockScan:
        """Hash a block's rows, find its errors, and take its part of the sample."""
        rows = batch.take(block)
        hashes = hash_positions(start + block.start, rows.size) if rows.ids is None else rows.ids
        examples = _hash_examples(rows, hashes, class_hashes)
        if rows.cluster is not None:
            # The sums of influences by cluster have all that is needed, but for the sizes of the buckets.
            return _BlockScan(examples, errors=_NO_ERRORS, sample=SampledRows(rows, bucket_of(rows.cluster)))
        errors = _find_errors(rows, hashes, classes)
        return _BlockScan(examples, errors=errors, sample=_take_sample(sampling, limits, rows, hashes))

    blocks = in_parallel(scan_block, block_slices(batch.size), batch.size)
    sample = [block.sample for block in blocks]
    return Scan(
        examples=sum(block.examples for block in blocks) % HASH_RANGE,
        bucket_sizes=np.sum([tally(part.buckets, None, BUCKETS) for part in sample], axis=0),
        errors=_count_errors([block.errors for block in blocks], classes),
        sample=[] if setup.study.clustered else sample,
    )


def _hash_examples(batch: Batch, row_hashes: Array, class_hashes: Array) -> int:
    """Sum, over the rows, the row's hash times a hash of its truth and its weight. Only the low 64 bits count.

    The truth is hashed by its classes' names, so that a class which is only predicted changes nothing.
    """
    if batch.matches is not None:
        truth_hashes = batch.matches.hash_truths(class_hashes) + np.uint64(1)
    elif batch.truth.ndim == 2:
        truth_hashes = np.einsum("k,kn->n", class_hashes, batch.truth) + np.uint64(1)
        if batch.is_known is not None:
            truth_hashes += np.einsum("k,kn->n", mix(class_hashes), ~batch.is_known)
    elif len(class_hashes) == 2 and batch.weight is None:  # the same sum, in half the time
        of_second_class = int(np.einsum("n,n->", row_hashes, batch.truth.astype(np.uint8, copy=False)))
        of_first_class = int(row_hashes.sum()) - of_second_class
        return int(class_hashes[0]) * of_first_class + int(class_hashes[1]) * of_second_class
    else:
        truth_hashes = class_hashes.take(batch.truth)
    if batch.weight is not None:
        # A file may hold the same weights in single precision.
        weight_bits = batch.weight.astype(np.float32).view(np.uint32)
        truth_hashes = mix(truth_hashes ^ weight_bits)
    return int(np.einsum("n,n->", row_hashes, truth_hashes))


def _find_errors(batch: Batch, hashes: Array, classes: int) -> _Errors:
    """Find the cell and the weight of each miss and each false alarm."""
    if batch.pred is None or classes > MOST_CLASSES:
        return _NO_ERRORS

    if batch.truth.ndim == 2:
        # A wrong label is a false alarm if it was predicted, and otherwise a miss.
        labels, rows = np.nonzero(batch.truth != batch.pred)
        is_false_alarm = batch.pred[labels, rows]
        cells = (labels + (classes + 1) * is_false_alarm) * BUCKETS + bucket_of(hashes.take(rows))
        return _Errors(cells, weights=None if batch.weight is None else batch.weight.take(rows))

    # A wrong row is both a miss of its true class and a false alarm of the predicted one.
    rows = np.flatnonzero(batch.truth != batch.pred)
    cells = np.stack([batch.truth.take(rows), batch.pred.take(rows)]).astype(np.int32) * BUCKETS
    cells += bucket_of(hashes.take(rows))
    cells[1] += (classes + 1) * BUCKETS
    return _Errors(cells.ravel(), weights=None if batch.weight is None else np.tile(batch.weight.take(rows), 2))


def _count_errors(blocks: list[_Errors], classes: int) -> Array:
    """Add up the errors' mass as (2, classes, buckets). With too many classes, the array is empty."""
    cells = np.concatenate([block.cells for block in blocks])
    weights = [block.weights for block in blocks if block.weights is not None]
    mass = np.concatenate(weights) if weights else None
    answers = classes + 1 if classes <= MOST_CLASSES else 0
    counts = tally(cells, mass, 2 * answers * BUCKETS).reshape(2, answers, BUCKETS)
    return counts[:, :classes]


def _hash_limits(sampling: Sampling) -> Array:
    """Return for each class the largest hash that is sampled. Hashes are uniform, so this takes the planned share."""
    limits = [min(HASH_RANGE - 1, int(share * HASH_RANGE)) for share in sampling.shares.tolist()]
    return np.array(limits, np.uint64)


def _take_sample(sampling: Sampling, limits: Array, batch: Batch, hashes: Array) -> SampledRows:
    """Take the rows whose hash is within the limit of their class."""
    if batch.truth.ndim == 2:
        rows = np.flatnonzero(hashes <= limits[0])
    elif sampling.shares.max() > _SMALL_SHARE:
        rows = np.flatnonzero(hashes <= limits.take(batch.truth))
    else:
        candidates = np.flatnonzero(hashes <= limits.max())
        rows = candidates[hashes.take(candidates) <= limits.take(batch.truth.take(candidates))]
    if not sampling.with_scores:
        batch = replace(batch, scores=None)
    return SampledRows(batch.take(rows), bucket_of(hashes.take(rows)))
