"""A saved confusion matrix, ready to be looked into. Classes go by their indices."""

from collections import defaultdict
from typing import NamedTuple

from reportgen.results.records import Matrix


class Entry(NamedTuple):
    """A filled cell: how many examples of one class were predicted as another, or as the same."""

    truth: int
    predicted: int
    amount: float

    @property
    def is_error(self) -> bool:
        """Tell whether the cell is off the diagonal."""
        return self.truth != self.predicted

    def involves(self, index: int) -> bool:
        """Tell whether the cell is in a class's row or in its column."""
        return index in (self.truth, self.predicted)

    def other_than(self, index: int) -> int:
        """Given one of the cell's two classes, return the other."""
        return self.predicted if index == self.truth else self.truth


class Counts:
    """One model's matrix with its margins.

    The index after the last class stands for none. Its column holds the examples with no valid answer, or the true
    entities whose ends no predicted one has. Only entities have its row, for the reverse.
    """

    def __init__(self, matrix: Matrix, class_count: int) -> None:
        self.model = matrix.model
        self.none = class_count
        self.entries = [Entry(*cell) for cell in matrix.cells]  # those with a class on both sides
        # The column and the row for none, by class. Each is empty if the matrix lacks it.
        self.only_true = matrix.entities.only_true if matrix.entities else matrix.unanswered
        self.only_predicted = matrix.entities.only_predicted if matrix.entities else []

        self.amounts = {(entry.truth, entry.predicted): entry.amount for entry in self.entries}
        for truth, amount in enumerate(self.only_true):
            self.amounts[truth, self.none] = amount
        for predicted, amount in enumerate(self.only_predicted):
            self.amounts[self.none, predicted] = amount

        self.row_totals = defaultdict[int, float](int)
        self.column_totals = defaultdict[int, float](int)
        for (truth, predicted), amount in self.amounts.items():
            self.row_totals[truth] += amount
            self.column_totals[predicted] += amount

    def rows(self, classes: list[int]) -> list[int]:
        """List the rows of a table of these classes."""
        return [*classes, self.none] if self.only_predicted else classes

    def columns(self, classes: list[int]) -> list[int]:
        """List the columns of a table of these classes."""
        return [*classes, self.none] if self.only_true else classes

    def amount(self, truth: int, predicted: int) -> float:
        """Return the count of any cell."""
        return self.amounts.get((truth, predicted), 0)

    def share_of_row(self, truth: int, predicted: int) -> float:
        """Return a filled cell's share of its true class."""
        return self.amounts[truth, predicted] / self.row_totals[truth]

    def share_of_class(self, truth: int, predicted: int) -> float:
        """Return a filled cell's share of its true class, or of its predicted one if it has no true one."""
        total = self.column_totals[predicted] if truth == self.none else self.row_totals[truth]
        return self.amounts[truth, predicted] / total

    def largest_first(self) -> list[Entry]:
        """Sort the cells by their counts."""
        return sorted(self.entries, key=lambda entry: -entry.amount)

    def errors(self) -> list[Entry]:
        """List the cells off the diagonal, the largest first."""
        return [entry for entry in self.largest_first() if entry.is_error]
