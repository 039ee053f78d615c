"""The two halves of a run's rows: one is searched, and the other is held out to test what was found."""

import numpy as np

from reportgen.core.arrays import Array
from reportgen.core.hashing import mix
from reportgen.dataset.batch import Batch, Setup


def unit_hashes(batch: Batch) -> Array:
    """Hash each row's cluster, or else the row, so that a cluster stays in one half."""
    units = batch.hashes() if batch.cluster is None else batch.cluster.astype(np.uint64)
    return mix(units)


def is_held_out(hashes: Array) -> Array:
    """Mark the half that tests what the other half has found. A hash's top bit picks its half."""
    return np.asarray(hashes >> np.uint64(63), bool)


def independent_rows(setup: Setup, batch: Batch) -> Array:
    """Mark the first repeat of a cross-validation whose examples cannot be told by their ids; else all rows."""
    folds = setup.study.folds
    if setup.study.copies == 1 or folds is None or folds.column not in batch.groups:
        return np.ones(batch.size, bool)
    repeat_of_fold = np.array(folds.repeats)
    return np.asarray(repeat_of_fold[batch.groups[folds.column]] == 0)
