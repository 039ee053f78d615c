"""Averages of a count metric: over classes, over pairs of classes, and of precision with recall."""

from collections.abc import Callable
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


def over_classes(formula: Formula, cells: Cells, average: str, skip_undefined: bool) -> Dual:
    """Take the macro, micro or weighted average. A class in neither the truth nor the predictions takes no part."""
    present = (cells.true + cells.fp).value > 0
    if average == "micro":
        micro: Dual = formula(Cells(*(count.only(present).sum() for count in cells)))
        return micro
    values = formula(cells)
    return mean_over_classes(values, values.ones() if average == "macro" else cells.true, present, skip_undefined)


def over_pairs(formula: Formula, confusion: Confusion) -> float:
    """Average over ordered pairs of classes. The pair (i, j) is the 2x2 table of cells ii, ij, ji and jj.

    Undefined pairs are left out. Pairs that are never confused are most of them, and are counted without a visit.
    """
    truth, pred, size = confusion.truth, confusion.pred, confusion.size
    right = truth == pred
    diagonal = tally(truth[right], confusion.mass[right], size)
    cells = np.concatenate([truth[~right] * size + pred[~right], pred[~right] * size + truth[~right]])
    pairs, pair_of_cell = np.unique(cells, return_inverse=True)
    fn, fp = (tally(half, confusion.mass[~right], len(pairs)) for half in np.split(pair_of_cell, 2))
    confused = formula(Cells(diagonal[pairs // size], fp, fn, diagonal[pairs % size]))
    clean = formula(Cells(diagonal, 0.0, 0.0, 1.0))
    clean_pairs = len(np.union1d(truth, pred)) - 1 - tally(pairs // size, None, size)
    total = np.nansum(confused) + np.nansum(clean * clean_pairs)
    return float(ratio(total, np.count_nonzero(~np.isnan(confused)) + clean_pairs[~np.isnan(clean)].sum()))


def harmonic(precision: Dual, recall: Dual, beta: float) -> Dual:
    """Compute Fβ = (1+β²)PR / (β²P + R), which tends to 0 as both do."""
    bottom = precision * beta**2 + recall
    return (precision * recall * (1 + beta**2) / bottom).only(bottom.value != 0)


def harmonic_with_slopes(precision: float, recall: float, beta: float) -> tuple[float, float, float]:
    """Return Fβ of a given precision and recall, and then its slope in each."""
    slopes = np.eye(2)[:, :, None]
    result = harmonic(Dual(np.array([precision]), slopes[0]), Dual(np.array([recall]), slopes[1]), beta)
    return float(result.value[0]), float(result.slope[0, 0]), float(result.slope[1, 0])
