"""Checking and removing the margins of a confusion matrix: its totals, and rates such as recall."""

from typing import NamedTuple

import numpy as np

from reportgen.columns.counts.cells import read_counts
from reportgen.columns.counts.layout import MatrixLayout
from reportgen.columns.sample import ColumnSample
from reportgen.core.arrays import Array
from reportgen.findings.finding import warning_if
from reportgen.findings.of_columns import BlankCounts, MatrixTotals
from reportgen.read.vocabulary import MARGIN_RATES, TOTALS, plain
from reportgen.words.messages import message


class InnerCells(NamedTuple):
    """A matrix without its margins."""

    rows: list[int]  # the positions of the classes in the layout
    columns: list[int]
    counts: Array  # (rows, columns)


class _Axis(NamedTuple):
    """The positions along one axis that hold counts."""

    positions: list[int]
    has_total: bool  # The last position is the total.

    @property
    def classes(self) -> list[int]:
        """List the positions of the classes."""
        return self.positions[:-1] if self.has_total else self.positions

    def with_total(self) -> "_Axis":
        """Take the last position as the total."""
        return self._replace(has_total=True)


class _Numbers:
    """The counts of a matrix, with any totals, and whether they add up."""

    def __init__(self, layout: MatrixLayout, rows: _Axis, columns: _Axis) -> None:
        self.chunk = layout.chunk.take(np.array(rows.positions))
        self.columns = [layout.columns[position] for position in columns.positions]
        counts = read_counts(self.chunk, self.columns, gaps_are_zero=True)
        self.counts = counts
        # For each row, and for each column: whether its last number is the sum of the others.
        self.row_adds_up = counts[:, :-1].sum(axis=1) == counts[:, -1]
        self.column_adds_up = counts[:-1].sum(axis=0) == counts[-1]

    def check_totals(self, rows: _Axis, columns: _Axis) -> None:
        """Refuse a total that is not the sum of its row or its column."""
        if columns.has_total and not self.row_adds_up[: len(rows.classes)].all():
            wrong_row = np.argmin(self.row_adds_up)
            raise self.chunk.error(wrong_row, self.columns[-1], message("columns.wrong_row_total"))
        if rows.has_total and not self.column_adds_up[: len(columns.classes)].all():
            wrong_column = self.columns[np.argmin(self.column_adds_up)]
            raise self.chunk.error(len(rows.classes), wrong_column, message("columns.wrong_column_total"))

    def has_blanks(self, rows: _Axis, columns: _Axis) -> bool:
        """Tell whether a cell that is no total is empty."""
        frame = self.chunk.frame.head(len(rows.classes))
        return any(frame.get_column(column).has_nulls() for column in self.columns[: len(columns.classes)])


def without_margins(sample: ColumnSample, layout: MatrixLayout) -> InnerCells:
    """Check the totals of a matrix, and return the rest of it."""
    rows = _axis(layout.row_names, layout.column_names)
    columns = _axis(layout.column_names, layout.row_names)
    if not rows.classes or not columns.classes:
        raise sample.table.error(message("columns.matrix_without_classes"))
    numbers = _Numbers(layout, rows, columns)
    numbers.check_totals(rows, columns)

    # A total can go by a name that the vocabulary lacks.
    rows_add_up = numbers.row_adds_up.all()
    columns_add_up = numbers.column_adds_up.all()
    if rows_add_up and _last_name_is_unmatched(columns, layout.column_names, layout.row_names):
        columns = columns.with_total()
    if columns_add_up and _last_name_is_unmatched(rows, layout.row_names, layout.column_names):
        rows = rows.with_total()
    has_named_totals = rows.has_total or columns.has_total

    files = [sample.table.name]
    if numbers.has_blanks(rows, columns):
        sample.notes.append(BlankCounts(level=warning_if(not has_named_totals), files=files))

    # Or totals have no name at all, and only the sums show them.
    has_bare_totals = not has_named_totals and len(rows.classes) > 2 and rows_add_up and columns_add_up
    if has_bare_totals:
        rows = rows.with_total()
        columns = columns.with_total()
    if has_named_totals or has_bare_totals:
        sample.notes.append(MatrixTotals(files=files))

    inner_counts = numbers.counts[: len(rows.classes), : len(columns.classes)]
    return InnerCells(rows=rows.classes, columns=columns.classes, counts=inner_counts)


def _axis(names: list[str], other_names: list[str]) -> _Axis:
    """Find the counts along one axis by their names. A name such as `error` is a class if both axes have it."""
    positions = [
        position for position, name in enumerate(names) if plain(name) not in MARGIN_RATES or name in other_names
    ]
    has_total = len(positions) > 1 and plain(names[positions[-1]]) in TOTALS
    return _Axis(positions=positions, has_total=has_total)


def _last_name_is_unmatched(axis: _Axis, names: list[str], other_names: list[str]) -> bool:
    """Tell whether an axis ends, after two classes or more, with a name that the other axis lacks."""
    return len(axis.positions) > 2 and names[axis.positions[-1]] not in other_names
