"""How far a count metric could move, where rows were drawn from strata and so have a few different weights.

Typically all flagged rows are labelled, and a few unflagged ones that each stand for many. If those few happen to hold
no positive, no variance shows what is missing. So each stratum's rate of positives is moved to its Wilson bounds.
"""

from collections.abc import Iterator, Mapping

import numpy as np

from reportgen.core.arrays import Array
from reportgen.core.counts import FN, FP, TN, TP
from reportgen.core.intervals import wilson_bounds

Strata = Mapping[float, Array]  # by weight: the (4, K) numbers of rows that are each class's TP, FP, FN and TN


def are_drawn_by_class(strata: Strata) -> bool:
    """Tell whether the strata are the true classes, as in a case-control study. Their rates are then no estimates."""

    def are_pure(one_side: list[int], other_side: list[int]) -> bool:
        return not any((rows[one_side].sum(axis=0) * rows[other_side].sum(axis=0)).any() for rows in strata.values())

    return are_pure([TP, FN], [FP, TN]) and not are_pure([TP, FP], [FN, TN])


def moved_counts(mass: Array, strata: Strata, z: float, is_binary: bool) -> Array:
    """Return (4, moves, K) counts. Each move puts the rate of one stratum's flagged or unflagged rows at a bound."""
    tables = []
    for label in range(1 if is_binary else mass.shape[1]):
        for true_cell, false_cell, shift in _shifts(strata, label, z):
            table = mass.copy()
            table[true_cell, label] += shift
            table[false_cell, label] -= shift
            if is_binary:  # One class's TP, FP, FN and TN are the other's TN, FN, FP and TP.
                table[:, 1] = table[::-1, 0]
            tables.append(table.clip(0))
    return np.stack(tables, axis=1)


def _shifts(strata: Strata, label: int, z: float) -> Iterator[tuple[int, int, float]]:
    """Yield the cell that gains, the cell that loses, and the mass that moves from one to the other."""
    for weight, rows in strata.items():
        for true_cell, false_cell in ((TP, FP), (FN, TN)):
            positives = rows[true_cell, label]
            count = positives + rows[false_cell, label]
            if count:
                for rate in wilson_bounds(positives / count, count, z):
                    yield true_cell, false_cell, weight * (rate * count - positives)


def arms(value: Array, moved_values: Array) -> tuple[Array, Array]:
    """Return the root sums of squares of a metric's falls and of its rises, given its (moves, ...) values."""
    changes = np.nan_to_num(moved_values - value, posinf=0.0, neginf=0.0)
    falls = np.minimum(changes, 0)
    rises = np.maximum(changes, 0)
    return np.sqrt((falls**2).sum(axis=0)), np.sqrt((rises**2).sum(axis=0))
