"""Averages of a count metric: over classes, over pairs of classes, and of precision with recall."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from reportgen.core.arrays import Array, ratio, tally
from reportgen.core.counts import Cells, Confusion
from reportgen.core.dual import Dual

Formula = Callable[[Cells], Any]


def mean_over_classes(values: Dual, weights: Dual, include: Array, skip_undefined: bool) -> Dual:
    """Take a weighted mean, in which an undefined value counts as 0 or is left out."""
    defined = ~np.isnan(values.value)
    weights = weights.only(include & defined if skip_undefined else include)
    return (values.only(defined) * weights).sum() / weights.sum()


class OverClasses:
    """Averages of formulas over the classes of one set of counts. What they have in common is computed once."""

    def __init__(self, cells: Cells, skip_undefined: bool) -> None:
        self._cells = cells
        self._skip_undefined = skip_undefined
        self._true = cells.true
        # A class in neither the truth nor the predictions takes no part.
        self._present = (self._true + cells.fp).value > 0

    @cached_property
    def _summed(self) -> Cells:
        return Cells(*(count.only(self._present).sum() for count in self._cells))

    def micro(self, formula: Formula) -> Dual:
        """Apply the formula to the sums of the classes' counts."""
        micro: Dual = formula(self._summed)
        return micro

    def macro(self, values: Dual) -> Dual:
        """Take the plain mean of the classes' values."""
        return mean_over_classes(values, values.ones(), self._present, self._skip_undefined)

    def weighted(self, values: Dual) -> Dual:
        """Weigh each class's value by its support."""
        return mean_over_classes(values, self._true, self._present, self._skip_undefined)


def _confused_pairs(confusion: Confusion, diagonal: Array) -> tuple[Array, Cells]:
    """Find the ordered pairs of classes that are confused either way. Return their first classes, and their tables."""
    size = confusion.size
    is_error = confusion.truth != confusion.pred
    truth = confusion.truth[is_error]
    pred = confusion.pred[is_error]
    mass = confusion.mass[is_error]
    # The cell (i, j) is a miss of the pair (i, j), and a false alarm of the pair (j, i).
    pairs, pair_of_cell = np.unique(np.concatenate([truth * size + pred, pred * size + truth]), return_inverse=True)
    as_miss, as_false_alarm = np.split(pair_of_cell, 2)
    first, second = np.divmod(pairs, size)
    tables = Cells(
        tp=diagonal[first],
        fp=tally(as_false_alarm, mass, len(pairs)),
        fn=tally(as_miss, mass, len(pairs)),
        tn=diagonal[second],
    )
    return first, tables


def over_pairs(formula: Formula, confusion: Confusion) -> float:
    """Average over ordered pairs of classes. The pair (i, j) is the 2x2 table of cells ii, ij, ji and jj.

    Undefined pairs are left out. Pairs that are never confused are most of them, and are counted without a visit.
    """
    is_right = confusion.truth == confusion.pred
    diagonal = tally(confusion.truth[is_right], confusion.mass[is_right], confusion.size)
    first_classes, tables = _confused_pairs(confusion, diagonal)
    of_confused = formula(tables)

    # All of a class's pairs that have no error have one value.
    of_clean = formula(Cells(tp=diagonal, fp=0.0, fn=0.0, tn=1.0))
    other_classes = len(np.union1d(confusion.truth, confusion.pred)) - 1
    clean_pairs = other_classes - tally(first_classes, None, confusion.size)

    total = np.nansum(of_confused) + np.nansum(of_clean * clean_pairs)
    defined_pairs = np.count_nonzero(~np.isnan(of_confused)) + clean_pairs[~np.isnan(of_clean)].sum()
    return float(ratio(total, defined_pairs))


def harmonic(precision: Dual, recall: Dual, beta: float) -> Dual:
    """Compute Fβ = (1+β²)PR / (β²P + R), which tends to 0 as both do."""
    bottom = precision * beta**2 + recall
    return (precision * recall * (1 + beta**2) / bottom).only(bottom.value != 0)


def harmonic_with_slopes(precision: float, recall: float, beta: float) -> tuple[float, float, float]:
    """Return Fβ of a given precision and recall, and then its slope in each."""
    slopes = np.eye(2)[:, :, None]
    result = harmonic(Dual(np.array([precision]), slopes[0]), Dual(np.array([recall]), slopes[1]), beta)
    return float(result.value[0]), float(result.slope[0, 0]), float(result.slope[1, 0])
