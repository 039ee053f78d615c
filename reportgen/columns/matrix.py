"""Confusion matrices, with or without names and totals."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.columns.count_tables import Counts, read_counts
from reportgen.columns.sample import Sample
from reportgen.core.arrays import Array
from reportgen.findings import of_columns
from reportgen.findings.finding import warning_if
from reportgen.read.cells.labels import as_text
from reportgen.read.cells.spelling import loose
from reportgen.read.limits import MOST_CLASSES
from reportgen.read.matrices.as_tables import CORNERS
from reportgen.read.table import Chunk, Request, Table
from reportgen.read.vocabulary import MARGIN_RATES, TOTALS, plain, role_of, without_axis
from reportgen.words.messages import listed, tr


@dataclass(frozen=True)
class _Matrix:
    chunk: Chunk
    columns: list[str]  # of the chunk, that hold numbers
    row_names: list[str]
    column_names: list[str]
    corner: str = ""


def _is_margin(name: str) -> bool:
    return plain(name) in TOTALS | MARGIN_RATES


def _bare_matrix(sample: Sample) -> _Matrix | None:
    """Read a square without names on its rows."""
    table, columns = sample.table, list(sample.table.columns)
    if not 2 <= len(columns) <= table.rows or not all(map(sample.is_numeric, columns)):
        return None
    if table.has_header and any(sample.role(column) in ("truth", "weak_truth", "pred", "score") for column in columns):
        return None
    chunk, numbers = table.read(Request(table.columns)), [str(at) for at in range(len(columns))]
    if chunk.frame.height == len(columns) + 1 > 3 and [str(cell) for cell in chunk.frame.row(0)] == numbers:
        chunk = chunk.take(np.arange(1, chunk.frame.height))  # pandas' header
    names = columns if table.has_header else numbers
    return _Matrix(chunk, columns, names, names) if chunk.frame.height == len(columns) else None


def _axis_names(names: Sequence[str]) -> tuple[list[str], str | None]:
    """Split names such as `Predicted cat` into the classes, and the axis that they are on."""
    axes = {without_axis(name)[1] for name in names if not _is_margin(name)}
    if len(axes) != 1 or None in axes:
        return list(names), None
    return [without_axis(name)[0] for name in names], axes.pop()


def _named_matrix(sample: Sample) -> _Matrix | None:
    """Read a table whose first column names the same classes as its header."""
    table = sample.table
    first, *columns = table.columns
    if not (table.has_header and columns and sample.is_unique(first)) or first == "0":  # pandas' first column
        return None
    chunk, corner = table.read(Request(table.columns)), first
    names = [(name or "").strip() for name in as_text(chunk.frame.get_column(first))]
    if role_of(names[0]) in ("truth", "pred") and not any(chunk.frame.row(0)[1:]):  # as pandas prints a crosstab
        chunk, corner, names = chunk.take(np.arange(1, len(names))), names[0], names[1:]
    (row_names, rows_are), (column_names, columns_are) = _axis_names(names), _axis_names(columns)
    down = {loose(sample.spelling.name(name)) for name in row_names if not _is_margin(name)}
    across = {loose(sample.spelling.name(name)) for name in column_names if not _is_margin(name)}
    shared = len(down & across)
    if {f"x{name}" for name in down} == across:  # R puts an X before a number.
        column_names = [name.removeprefix("X") for name in column_names]
    elif not shared or shared * 2 < min(len(down), len(across)):
        is_numbered = names == [str(at) for at in range(len(columns))] and sample.is_index(first)
        is_matrix = is_numbered and len(columns) > 1 and not any(map(sample.role, columns))
        return _Matrix(chunk, columns, column_names, column_names) if is_matrix else None
    rows_are = rows_are or (columns_are and ("pred" if columns_are == "truth" else "truth"))
    return _Matrix(chunk, columns, row_names, column_names, CORNERS[rows_are] or corner)


def _classes_and_total(names: list[str], other_axis: list[str]) -> tuple[list[int], list[int]]:
    """Return the positions of the classes on one axis, and of the total if there is one."""
    kept = [at for at, name in enumerate(names) if plain(name) not in MARGIN_RATES or name in other_axis]
    return (kept[:-1], kept[-1:]) if len(kept) > 1 and plain(names[kept[-1]]) in TOTALS else (kept, [])


def _without_margins(sample: Sample, matrix: _Matrix) -> tuple[list[int], list[int], Array]:
    """Check the totals. Return the rows and the columns that are classes, and their counts."""
    rows, total_row = _classes_and_total(matrix.row_names, matrix.column_names)
    columns, total_column = _classes_and_total(matrix.column_names, matrix.row_names)
    if not rows or not columns:
        raise sample.table.error(tr("the matrix has no classes. It needs a row and a column for each."))
    chunk, names = matrix.chunk.take(np.array(rows + total_row)), [matrix.columns[at] for at in columns + total_column]
    counts = read_counts(chunk, names, gaps_are_zero=True)
    rows_add_up, columns_add_up = counts[:, :-1].sum(axis=1) == counts[:, -1], counts[:-1].sum(axis=0) == counts[-1]
    if total_column and not rows_add_up[: len(rows)].all():
        raise chunk.error(
            np.argmin(rows_add_up),
            names[-1],
            tr("this total is not the sum of its row. Mend the matrix."),
        )
    if total_row and not columns_add_up[: len(columns)].all():
        column = names[np.argmin(columns_add_up)]
        raise chunk.error(len(rows), column, tr("this total is not the sum of its column. Mend the matrix."))
    is_odd_one = matrix.column_names[columns[-1]] not in matrix.row_names and len(columns) > 2
    if not total_column and is_odd_one and rows_add_up.all():  # a total by another name
        columns, total_column = columns[:-1], columns[-1:]
    if not total_row and matrix.row_names[rows[-1]] not in matrix.column_names and rows[2:] and columns_add_up.all():
        rows, total_row = rows[:-1], rows[-1:]
    if any(chunk.frame.get_column(name)[: len(rows)].has_nulls() for name in names[: len(columns)]):
        sample.notes.append(
            of_columns.BlankCounts(level=warning_if(not (total_row or total_column)), files=[sample.table.name])
        )
    has_bare_totals = not (total_row or total_column) and len(rows) > 2 and rows_add_up.all() and columns_add_up.all()
    if has_bare_totals:
        rows, columns = rows[:-1], columns[:-1]
    if total_row or total_column or has_bare_totals:
        sample.notes.append(of_columns.Totals(files=[sample.table.name]))
    return rows, columns, counts[: len(rows), : len(columns)]


def _stated_axis(table: Table, corner: str) -> str | None:
    """Find the truth's axis in the corner, which names the rows first (`actual\\predicted`), or in a title."""
    parts = re.split(r"[\\/|]| vs\.? |_(?=prediction$|label$)(?<!ed_)(?<!pred_)", corner)  # Spark: label_prediction
    words = [next(filter(None, map(role_of, [part, *reversed(re.split(r"[\W_]+", part))])), None) for part in parts]
    over_columns = [role_of(cell) for title in table.titles[-1:] for cell in title[1:] if cell]
    for roles, axes in ((words[:1], ("rows", "columns")), (words[1:] + over_columns, ("columns", "rows"))):
        for role in roles:
            if role in ("truth", "weak_truth", "pred"):
                return axes[role == "pred"]
    return None


def read_matrix(sample: Sample, truth_in: str | None) -> Counts | None:
    """Read the table as a confusion matrix. Return None if it is none."""
    table, files = sample.table, [sample.table.name]
    is_small = table.rows <= min(MOST_CLASSES, 2 * len(table.columns) + 20) + 2
    matrix = (_named_matrix(sample) or _bare_matrix(sample)) if is_small else None
    if matrix is None:
        return None
    if twice := sorted(table.repeated.intersection(matrix.columns)):
        raise table.error(tr("the matrix has the column {twice} twice. Give each class one.", twice=listed(twice)))
    rows, columns, counts = _without_margins(sample, matrix)
    stated = _stated_axis(table, matrix.corner)
    axis = truth_in or stated or "rows"
    if truth_in is None:
        matters = not stated and not np.array_equal(counts, counts.T)
        sample.notes.append(
            of_columns.MatrixAxis(
                level=warning_if(matters),
                kind="matrix_stated" if stated else "matrix",
                files=files,
                axis="rows" if axis == "rows" else "columns",
            )
        )
    if any((abs(counts.sum(axis=side) - 100) <= 1).all() for side in (0, 1)):
        sample.notes.append(of_columns.Hundreds(files=files))
    row, column = np.nonzero(counts)
    if not len(row):
        raise table.error(tr("every count is 0, so there is nothing to judge."))
    down, across = [matrix.row_names[rows[at]] for at in row], [matrix.column_names[columns[at]] for at in column]
    truth, pred = (down, across) if axis == "rows" else (across, down)
    roles = {"count": [matrix.columns[at] for at in columns]}
    if table.columns[0] not in matrix.columns:
        roles["truth" if axis == "rows" else "pred"] = [table.columns[0]]
    return Counts(matrix.chunk.take(np.array(rows)[row]), truth, pred, counts[row, column], {}, roles)
