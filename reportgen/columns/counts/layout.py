"""Recognising a confusion matrix, and the names on its two axes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reportgen.columns.sample import ColumnSample
from reportgen.read.cells.labels import as_text
from reportgen.read.limits import MOST_CLASSES
from reportgen.read.matrices.as_tables import CORNERS
from reportgen.read.table import Chunk, Request
from reportgen.read.vocabulary import MARGIN_RATES, TOTALS, plain, role_of, without_axis

_MARGIN_ROWS = 2
_SPARE_ROWS = 20  # A matrix has at most so many more than twice its columns, besides its margins.
_OPPOSITE_ROLE = {"truth": "pred", "pred": "truth", None: None}


@dataclass(frozen=True, kw_only=True)
class MatrixLayout:
    """A confusion matrix as it stands in a table, with any totals and rates in its margins."""

    chunk: Chunk
    columns: list[str]  # of the chunk, that hold numbers
    row_names: list[str]
    column_names: list[str]
    corner: str = ""  # the text that may say which axis has the truth


class _AxisNames(NamedTuple):
    """The names along one axis of a matrix."""

    names: list[str]
    role: str | None  # "truth" or "pred", if the names said which


def find_layout(sample: ColumnSample) -> MatrixLayout | None:
    """Find the confusion matrix that a table holds, if it holds one."""
    table = sample.table
    most_rows = min(MOST_CLASSES, 2 * len(table.columns) + _SPARE_ROWS) + _MARGIN_ROWS
    if table.rows > most_rows:
        return None
    return _named_matrix(sample) or _bare_matrix(sample)


def _named_matrix(sample: ColumnSample) -> MatrixLayout | None:
    """Recognise a table whose first column names the same classes as its header."""
    table = sample.table
    first, *columns = table.columns
    if not table.has_header or not columns or not sample.is_unique(first):
        return None
    if first == "0":  # pandas' first column
        return None

    chunk = table.read(Request(table.columns))
    corner = first
    row_cells = [(cell or "").strip() for cell in as_text(chunk.frame.get_column(first))]
    # pandas prints a crosstab with the rows' heading on a line of its own.
    if role_of(row_cells[0]) in ("truth", "pred") and not any(chunk.frame.row(0)[1:]):
        chunk = _without_first_row(chunk)
        corner = row_cells.pop(0)

    down = _axis_names(row_cells)
    across = _axis_names(columns)
    column_names = _matching_column_names(sample, down.names, across.names)
    if column_names is None:
        if not _has_numbered_rows(sample, row_cells):
            return None
        return MatrixLayout(chunk=chunk, columns=columns, row_names=across.names, column_names=across.names)

    role_of_rows = down.role or _OPPOSITE_ROLE[across.role]
    return MatrixLayout(
        chunk=chunk,
        columns=columns,
        row_names=down.names,
        column_names=column_names,
        corner=CORNERS[role_of_rows] or corner,
    )


def _axis_names(names: Sequence[str]) -> _AxisNames:
    """Split names such as `Predicted cat` into the classes and the axis's role, if all agree on one."""
    roles = {without_axis(name)[1] for name in names if not _is_margin(name)}
    if len(roles) != 1 or None in roles:
        return _AxisNames(names=list(names), role=None)
    return _AxisNames(names=[without_axis(name)[0] for name in names], role=roles.pop())


def _matching_column_names(sample: ColumnSample, row_names: list[str], column_names: list[str]) -> list[str] | None:
    """Return the columns' names as the rows spell them; or None if the axes share too few classes."""
    row_classes = {sample.as_class(name) for name in row_names if not _is_margin(name)}
    column_classes = {sample.as_class(name) for name in column_names if not _is_margin(name)}
    if {f"x{name}" for name in row_classes} == column_classes:  # R puts an X before a number.
        return [name.removeprefix("X") for name in column_names]
    shared = len(row_classes & column_classes)
    if not shared or shared * 2 < min(len(row_classes), len(column_classes)):
        return None
    return column_names


def _has_numbered_rows(sample: ColumnSample, row_cells: list[str]) -> bool:
    """Tell whether a table is a square with an index of 0, 1, 2..., under a header that could be classes."""
    first, *columns = sample.table.columns
    if row_cells != _numbers_up_to(len(columns)) or not sample.is_index(first):
        return False
    return len(columns) > 1 and not any(map(sample.role, columns))


def _bare_matrix(sample: ColumnSample) -> MatrixLayout | None:
    """Recognise a square of numbers without names on its rows."""
    table = sample.table
    columns = list(table.columns)
    width = len(columns)
    if not 2 <= width <= table.rows or not all(map(sample.is_numeric, columns)):
        return None
    names_a_role = any(sample.role(column) in ("truth", "weak_truth", "pred", "score") for column in columns)
    if table.has_header and names_a_role:
        return None

    chunk = table.read(Request(table.columns))
    numbers = _numbers_up_to(width)
    has_extra_row = width > 2 and chunk.frame.height == width + 1
    if has_extra_row and [str(cell) for cell in chunk.frame.row(0)] == numbers:
        chunk = _without_first_row(chunk)  # pandas' header
    if chunk.frame.height != width:
        return None
    names = columns if table.has_header else numbers
    return MatrixLayout(chunk=chunk, columns=columns, row_names=names, column_names=names)


def _is_margin(name: str) -> bool:
    return plain(name) in TOTALS | MARGIN_RATES


def _numbers_up_to(count: int) -> list[str]:
    return [str(number) for number in range(count)]


def _without_first_row(chunk: Chunk) -> Chunk:
    return chunk.take(np.arange(1, chunk.frame.height))
