"""Reads one confusion matrix, and settles which of its axes has the truth."""

import re
from typing import Literal

import numpy as np

from reportgen.columns.counts.cells import Counts
from reportgen.columns.counts.layout import MatrixLayout, find_layout
from reportgen.columns.counts.margins import InnerCells, without_margins
from reportgen.columns.sample import ColumnSample
from reportgen.core.arrays import Array
from reportgen.findings.finding import warning_if
from reportgen.findings.of_columns import MatrixAxis, PossiblePercentages
from reportgen.read.table import Table
from reportgen.read.vocabulary import role_of
from reportgen.words.messages import listed, message

_Axis = Literal["rows", "columns"]

# What parts the rows' heading from the columns' in a corner. Spark writes `label_prediction`.
_CORNER_SEPARATOR = re.compile(r"[\\/|]| vs\.? |_(?=prediction$|label$)(?<!ed_)(?<!pred_)")
_TRUTH_ROLES = ("truth", "weak_truth")


def read_matrix(sample: ColumnSample, truth_in: _Axis | None) -> Counts | None:
    """Read the table as a confusion matrix. Return None if it is none."""
    table = sample.table
    layout = find_layout(sample)
    if layout is None:
        return None
    if repeated := sorted(table.repeated.intersection(layout.columns)):
        raise table.error(message("columns.repeated_matrix_column", columns=listed(repeated)))

    cells = without_margins(sample, layout)
    stated_axis = truth_in or _stated_truth_axis(table, layout.corner)
    truth_axis = stated_axis or "rows"
    is_guess_that_matters = stated_axis is None and not np.array_equal(cells.counts, cells.counts.T)
    if truth_in is None:
        kind: Literal["matrix", "matrix_stated"] = "matrix_stated" if stated_axis else "matrix"
        level = warning_if(is_guess_that_matters)
        sample.notes.append(MatrixAxis(level=level, kind=kind, files=[table.name], axis=truth_axis))
    if _could_be_percentages(cells.counts):
        sample.notes.append(PossiblePercentages(files=[table.name]))
    if not cells.counts.any():
        raise table.error(message("columns.all_counts_zero"))
    return _nonzero_cells(table, layout, cells, truth_axis)._replace(axes_guessed=is_guess_that_matters)


def _stated_truth_axis(table: Table, corner: str) -> _Axis | None:
    """Find the truth's axis in the corner, which names the rows first (`actual\\predicted`), or in a title."""
    row_heading, *column_headings = _CORNER_SEPARATOR.split(corner)
    role_of_rows = _role_in_heading(row_heading)
    if role_of_rows in _TRUTH_ROLES:
        return "rows"
    if role_of_rows == "pred":
        return "columns"

    roles_of_columns = [_role_in_heading(heading) for heading in column_headings]
    if table.titles:
        cells_above_columns = table.titles[-1][1:]
        roles_of_columns += [role_of(cell) for cell in cells_above_columns if cell]
    for role in roles_of_columns:
        if role in _TRUTH_ROLES:
            return "columns"
        if role == "pred":
            return "rows"
    return None


def _role_in_heading(heading: str) -> str | None:
    """Return the role that a whole heading suggests, or else that of the last of its words that suggests one."""
    words = re.split(r"[\W_]+", heading)
    for text in (heading, *reversed(words)):
        if role := role_of(text):
            return role
    return None


def _could_be_percentages(counts: Array) -> bool:
    """Tell whether every row, or every column, adds up to 100, give or take 1."""
    return any((abs(counts.sum(axis=axis) - 100) <= 1).all() for axis in (0, 1))


def _nonzero_cells(table: Table, layout: MatrixLayout, cells: InnerCells, truth_axis: _Axis) -> Counts:
    """List the cells that count something, each with its true and its predicted class."""
    rows, columns = np.nonzero(cells.counts)
    row_classes = [layout.row_names[cells.rows[row]] for row in rows]
    column_classes = [layout.column_names[cells.columns[column]] for column in columns]
    rows_are_truth = truth_axis == "rows"

    down = [layout.row_names[position] for position in cells.rows]
    across = [layout.column_names[position] for position in cells.columns]

    roles = {"count": [layout.columns[position] for position in cells.columns]}
    first_column = table.columns[0]
    if first_column not in layout.columns:
        roles["truth" if rows_are_truth else "pred"] = [first_column]

    return Counts(
        rows=layout.chunk.take(np.array(cells.rows)[rows]),
        truth=row_classes if rows_are_truth else column_classes,
        pred=column_classes if rows_are_truth else row_classes,
        counts=cells.counts[rows, columns],
        groups={},
        roles=roles,
        order=(*down, *across),
    )
