"""Confusion counts. They add, so any split of the rows merges to the whole."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from reportgen.core.arrays import Array, ratio, tally
from reportgen.core.dual import Dual

TP, FP, FN, TN = range(4)
_UNKNOWN = 4  # the outcome of a label whose truth is not known
_DENSE_CELLS = 1 << 22


class Cells(NamedTuple):
    """A class against the rest, as formulas see it. The counts are arrays or `Dual` numbers."""

    tp: Any
    fp: Any
    fn: Any
    tn: Any

    @property
    def true(self) -> Any:
        """Count the rows that have the class."""
        return self.tp + self.fn

    @property
    def predicted(self) -> Any:
        """Count the rows that are predicted to have it."""
        return self.tp + self.fp


def with_slopes(counts: Array) -> Cells:
    """Make counts ready to be differentiated. They have shape (4, K), or (4, tables, K) for many tables at once."""
    unit = np.multiply.outer(np.eye(4), np.ones(counts.shape[1:]))
    return Cells(*(Dual(counts[kind], unit[kind]) for kind in range(4)))


def without_slopes(counts: Array) -> Cells:
    """Wrap many tables at once, (4, tables, K). The slopes are empty, so they cost nothing."""
    return Cells(*(Dual(count, np.empty((0, *count.shape))) for count in counts))


@dataclass(frozen=True)
class ClassCounts:
    """Each class against the rest: (4, K) arrays in the order TP, FP, FN, TN."""

    mass: Array
    squares: Array

    def __add__(self, other: "ClassCounts") -> "ClassCounts":
        return ClassCounts(self.mass + other.mass, self.squares + other.squares)

    @property
    def row_mass(self) -> Array:
        """Return, for each cell, a typical weight among the class's positives or among its negatives; 1 if none."""
        same_truth = [FN, TN, TP, FP]
        mass = self.mass + self.mass[same_truth]
        return np.where(mass > 0, ratio(self.squares + self.squares[same_truth], mass), 1.0)


@dataclass(frozen=True)
class Confusion:
    """The non-zero cells of a matrix, truth on its rows. Sparse, as 20,000 classes are allowed.

    It has one more column than there are classes. The last is for rows with no valid answer.
    """

    size: int
    cell: Array  # truth * (size + 1) + prediction, ascending
    mass: Array
    squares: Array

    @property
    def truth(self) -> Array:
        """Return each cell's true class."""
        return self.cell // (self.size + 1)

    @property
    def pred(self) -> Array:
        """Return each cell's predicted class."""
        return self.cell % (self.size + 1)

    @property
    def unanswered(self) -> Array:
        """Count each true class's rows with no valid answer."""
        is_last = self.pred == self.size
        return tally(self.truth[is_last], self.mass[is_last], self.size)

    def answered(self) -> "Confusion":
        """Leave out the rows with no valid answer."""
        kept = self.pred < self.size
        return Confusion(self.size, self.cell[kept], self.mass[kept], self.squares[kept])

    def __add__(self, other: "Confusion") -> "Confusion":
        cell = np.concatenate([self.cell, other.cell])
        mass = np.concatenate([self.mass, other.mass])
        squares = np.concatenate([self.squares, other.squares])
        return _summed_by_cell(self.size, cell, mass, squares)

    def by_class(self) -> ClassCounts:
        """Count each class against the rest."""
        truth = self.truth
        pred = self.pred
        is_right = truth == pred
        is_wrong = ~is_right

        # TN is found by subtraction, where weights leave rounding dust. That would turn a 0/0 into 1.
        cells_naming_class = np.bincount(np.concatenate([truth, pred[is_wrong]]), minlength=self.size + 1)[:-1]
        has_true_negatives = cells_naming_class < len(self.cell)

        def against_rest(amount: Array) -> Array:
            """Sum the cells' mass, or their squares, into each class's TP, FP, FN and TN."""
            tp = tally(truth[is_right], amount[is_right], self.size)
            fp = tally(pred[is_wrong], amount[is_wrong], self.size + 1)[:-1]
            fn = tally(truth[is_wrong], amount[is_wrong], self.size)
            negatives = (tp + fn).sum() - (tp + fn)
            tn = np.maximum(negatives - fp, 0.0) * has_true_negatives
            return np.stack([tp, fp, fn, tn])

        return ClassCounts(against_rest(self.mass), against_rest(self.squares))


def _summed_by_cell(size: int, cell: Array, mass: Array | None, squares: Array | None) -> Confusion:
    """Add up the entries of each cell: in a full table if that is small, and otherwise among the cells that occur."""
    if size * size <= min(_DENSE_CELLS, 16 * len(cell)):
        cells = np.arange(size * (size + 1))
    else:
        cells, cell = np.unique(cell, return_inverse=True)
    cell_mass = tally(cell, mass, len(cells))
    cell_squares = cell_mass if squares is mass else tally(cell, squares, len(cells))
    used = cell_mass > 0
    return Confusion(size, cells[used], cell_mass[used], cell_squares[used])


def count_confusion(truth: Array, pred: Array, size: int, mass: Array | None, squares: Array | None) -> Confusion:
    """Count the confusion matrix of `size` classes."""
    if size == 2 and mass is None:  # Counting bytes is several times faster than bincount.
        small = truth.astype(np.uint8) * np.uint8(3) + pred.astype(np.uint8, copy=False)
        counts = np.array([np.count_nonzero(small == cell) for cell in range(6)], np.float64)
        return Confusion(2, np.flatnonzero(counts), counts[counts > 0], counts[counts > 0])
    cell = np.multiply(truth, size + 1, dtype=np.int64)
    cell += pred
    return _summed_by_cell(size, cell, mass, squares)


def outcome(is_true: Array, is_predicted: Array) -> Array:
    """Return TP, FP, FN or TN for each element."""
    return np.asarray((~is_true).view(np.uint8) + 2 * (~is_predicted).view(np.uint8))


def count_labels(
    truth: Array, pred: Array, is_known: Array | None, mass: Array | None, squares: Array | None
) -> ClassCounts:
    """Count each label of (K, n) booleans against the rest, as far as its truth is known."""
    outcomes = outcome(truth, pred)
    if is_known is not None:
        outcomes = np.where(is_known, outcomes, _UNKNOWN)

    def counted(amount: Array | None) -> Array:
        return np.stack([tally(of_label, amount, _UNKNOWN + 1)[:_UNKNOWN] for of_label in outcomes], axis=1)

    by_mass = counted(mass)
    return ClassCounts(by_mass, by_mass if squares is mass else counted(squares))


def _influence_of_label_sets(truth: Array, pred: Array) -> Callable[[Array], Array]:
    """Do what `average_influence` does, for (K, n) booleans."""
    classes, size = truth.shape
    labels, rows = np.nonzero(truth | pred)
    places_in_slopes = outcome(truth[labels, rows], pred[labels, rows]).astype(np.intp) * classes + labels

    def influence(slope: Array) -> Array:
        beyond_tn = (slope - slope[TN]).take(places_in_slopes)
        return np.asarray(slope[TN].sum() + tally(rows, beyond_tn, size))

    return influence


def average_influence(truth: Array, pred: Array) -> Callable[[Array], Array]:
    """Return a function from a metric's (4, K) slopes to the influence of each of these rows, or cells.

    A row is a true negative of every class that it does not name, so only named classes are visited.
    """
    if truth.ndim == 2:
        return _influence_of_label_sets(truth, pred)
    is_right = truth == pred
    as_true = truth.astype(np.intp) * 4 + np.where(is_right, TP, FN)
    as_predicted = pred.astype(np.intp) * 4 + np.where(is_right, TN, FP)

    def influence(slope: Array) -> Array:
        beyond_tn = np.zeros((slope.shape[1] + 1, 4))  # No valid answer, the last, is no class's false positive.
        beyond_tn[:-1] = (slope - slope[TN]).T
        return np.asarray(beyond_tn.take(as_true) + beyond_tn.take(as_predicted) + slope[TN].sum())

    return influence


def class_influence(slope: Array, label: int, truth: Array, pred: Array) -> Array:
    """Return the influence of each row on one class's metric."""
    if truth.ndim == 2:
        return slope[:, label][outcome(truth[label], pred[label])]
    return slope[:, label][outcome(truth == label, pred == label)]


def unknown_influence(slope: Array, label: int | None, is_known: Array) -> Array:
    """Return the part of each row's influence that comes from taking its unknown labels for true negatives."""
    if label is None:
        return np.asarray(np.einsum("k,kn->n", slope[TN], ~is_known))
    return np.asarray(slope[TN, label] * ~is_known[label])
