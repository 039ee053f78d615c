"""Confusion matrices, with or without names and totals."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.batch import Array
from reportgen.errors import InputError, listed
from reportgen.inputs import cells
from reportgen.inputs.assumptions import assumed
from reportgen.inputs.layout.columns import Columns, loose
from reportgen.inputs.layout.counted import counted_table, read_counts
from reportgen.inputs.layout.records import Layout
from reportgen.inputs.limits import MOST_CLASSES
from reportgen.inputs.spelling import Spelling
from reportgen.inputs.table import Chunk, Request, Table
from reportgen.inputs.vocabulary import MARGIN_RATES, TOTALS, plain, role_of
from reportgen.options import Options
from reportgen.results.records import Finding

_AXIS_WORD = re.compile(
    r"(?:actual|true|truth|predicted|pred|真实|实际|预测)(?:[\s_:：-]+|(?<=[^\x00-\x7f])为?)(.+)", re.IGNORECASE
)


@dataclass(frozen=True)
class _Grid:
    chunk: Chunk
    columns: list[str]
    row_names: list[str]
    column_names: list[str]
    corner: str = ""


def _bare_grid(view: Columns) -> _Grid | None:
    """A square without names on its rows."""
    table, columns = view.table, list(view.table.columns)
    if len(columns) < 2 or any(view.numbers(column) is None for column in columns):
        return None
    if table.has_header and any(view.role(column) in ("truth", "weak_truth", "pred", "score") for column in columns):
        return None
    chunk, numbers = table.whole(Request(table.columns)), [str(at) for at in range(len(columns))]
    if chunk.frame.height == len(columns) + 1 > 3 and [str(cell) for cell in chunk.frame.row(0)] == numbers:
        chunk = chunk.take(np.arange(1, chunk.frame.height))  # pandas' header
    names = columns if table.has_header else numbers
    return _Grid(chunk, columns, names, names) if chunk.frame.height == len(columns) else None


def _axis_names(names: Sequence[str]) -> tuple[list[str], str]:
    """`Predicted cat` is the class cat, and says which axis it is on."""
    classes = [name for name in names if plain(name) not in TOTALS | MARGIN_RATES]
    if not classes or not all(_AXIS_WORD.fullmatch(name) for name in classes):
        return list(names), ""
    found = [_AXIS_WORD.fullmatch(name) for name in names]
    return [m[1] if m else name for m, name in zip(found, names, strict=True)], next(
        m[0][: m.start(1)] for m in found if m
    )


def _named_grid(view: Columns, spelling: Spelling) -> _Grid | None:
    table = view.table
    first, *columns = table.columns
    if not (table.has_header and columns and view.is_unique(first)) or first == "0":  # pandas' first column
        return None
    chunk, corner = table.whole(Request(table.columns)), first
    names = [(name or "").strip() for name in cells.text(chunk.frame.get_column(first))]
    if role_of(names[0]) in ("truth", "pred") and not any(chunk.frame.row(0)[1:]):  # as pandas prints a crosstab
        chunk, corner, names = chunk.take(np.arange(1, len(names))), names[0], names[1:]
    (row_names, row_word), (column_names, _) = _axis_names(names), _axis_names(columns)
    down, across = (
        {loose(spelling.name(n)) for n in own if plain(n) not in TOTALS | MARGIN_RATES}
        for own in (row_names, column_names)
    )
    shared = len(down & across)
    is_r_style = {f"x{name}" for name in down} == across  # R puts an X before a number
    if is_r_style:
        column_names = [name[1:] if name.startswith("X") else name for name in column_names]
    elif not shared or shared * 2 < min(len(down), len(across)):
        is_numbered = (
            names == [str(at) for at in range(len(columns))]
            and view.is_index(first)
            and not any(map(view.role, columns))
        )
        return _Grid(chunk, columns, column_names, column_names) if is_numbered and len(columns) > 1 else None
    return _Grid(chunk, columns, row_names, column_names, row_word or corner)


def _without_margins(grid: _Grid, name: str, notes: list[Finding]) -> tuple[Array, list[str], list[str], Array]:
    """The rows that are classes, their names, the columns' names, and the counts."""

    def split(names: list[str], others: list[str]) -> tuple[list[int], list[int]]:
        kept = [at for at, own in enumerate(names) if plain(own) not in MARGIN_RATES or own in others]
        ends = [at for at in kept[-1:] if plain(names[at]) in TOTALS and len(kept) > 1]
        return [at for at in kept if at not in ends], ends

    (rows, total_row), (columns, total_column) = (
        split(grid.row_names, grid.column_names),
        split(grid.column_names, grid.row_names),
    )
    if not rows or not columns:
        raise InputError(f"{name}: the matrix has no classes. It needs a row and a column for each.")
    chunk = grid.chunk.take(np.array(rows + total_row))
    counts = read_counts(chunk, [grid.columns[at] for at in columns + total_column], gaps_are_zero=True)
    rows_add_up, columns_add_up = (counts[:, :-1].sum(axis=1) == counts[:, -1], counts[:-1].sum(axis=0) == counts[-1])
    if total_column and not rows_add_up[: len(rows)].all():
        raise chunk.fault(
            np.argmin(rows_add_up),
            grid.columns[total_column[0]],
            "this total is not the sum of its row. Mend the matrix.",
        )
    if total_row and not columns_add_up[: len(columns)].all():
        raise chunk.fault(
            len(rows),
            grid.columns[columns[np.argmin(columns_add_up)]],
            "this total is not the sum of its column. Mend the matrix.",
        )
    has_bare_totals = not (total_row or total_column) and len(rows) > 2 and rows_add_up.all() and columns_add_up.all()
    if has_bare_totals:
        rows, columns = rows[:-1], columns[:-1]
    notes += [assumed("totals", files=[name])] * bool(total_row or total_column or has_bare_totals)
    return (
        np.array(rows),
        [grid.row_names[at] for at in rows],
        [grid.column_names[at] for at in columns],
        counts[: len(rows), : len(columns)],
    )


def _truth_axis(table: Table, corner: str) -> str | None:
    """The corner names the rows first, as in `actual\\predicted`. A title over the columns names them."""
    parts = re.split(r"[\\/|]| vs\.? |_(?=prediction$|label$)(?<!ed_)(?<!pred_)", corner)  # Spark: label_prediction
    words = [
        role_of(part) or next(filter(None, map(role_of, reversed(re.split(r"[\W_]+", part)))), None) for part in parts
    ]
    over_columns = [role_of(cell) for title in table.titles[-1:] for cell in title[1:] if cell]
    for roles, axes in ((words[:1], ("rows", "columns")), (words[1:] + over_columns, ("columns", "rows"))):
        for role in roles:
            if role in ("truth", "weak_truth", "pred"):
                return axes[role == "pred"]
    return None


def _matrix(table: Table, grid: _Grid, options: Options, notes: list[Finding]) -> tuple[Table, Layout]:
    if twice := sorted(table.repeated.intersection(grid.columns)):
        raise InputError(f"{table.name}: the matrix has the column {listed(twice)} twice. Give each class one.")
    rows, down, across, counts = _without_margins(grid, table.name, notes)
    stated = _truth_axis(table, grid.corner)
    axis = options.truth_in or stated or "rows"
    if options.truth_in is None:
        notes.append(
            assumed("matrix_stated" if stated else "matrix", ["--truth-in", axis], files=[table.name], axis=axis)
        )
    if any((abs(counts.sum(axis=side) - 100) <= 1).all() for side in (0, 1)):
        notes.append(assumed("hundreds", risky=True, files=[table.name]))
    row, column = np.nonzero(counts)
    if not len(row):
        raise InputError(f"{table.name}: every count is 0, so there is nothing to judge.")
    sides = [[down[at] for at in row], [across[at] for at in column]]
    truth, pred = sides if axis == "rows" else sides[::-1]
    return counted_table(table, grid.chunk, rows[row], truth, pred, counts[row, column], {})


def read_matrix(view: Columns, options: Options, notes: list[Finding]) -> tuple[Table, Layout] | None:
    """None if the table is no matrix."""
    if view.table.rows > min(MOST_CLASSES, 2 * len(view.table.columns) + 20) + 2:
        return None
    grid = _named_grid(view, view.spelling) or _bare_grid(view)
    return _matrix(view.table, grid, options, notes) if grid else None
