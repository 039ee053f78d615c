"""Excel workbooks: which sheet holds the data, and its cells as a table."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from reportgen.errors import InputError
from reportgen.findings.of_files import Sheet
from reportgen.options.reading import FileOptions
from reportgen.read.formats.excel_xml import mended_workbook
from reportgen.read.formats.header import find_header, title_rows
from reportgen.read.formats.parser_errors import brief_reason
from reportgen.read.formats.sparse_sheets import CompactLayout
from reportgen.read.formats.summary_lines import start_of_summary, starts_with_units, with_left_out_noted
from reportgen.read.matrices.in_grids import matrices_in_grid
from reportgen.read.table import Chunk, InMemory, Table, column_names, counted_place
from reportgen.words.messages import listed, message, quoted, suggestion

_HEAD_ROWS = 200
_ROLES_OF_A_DATA_SHEET = 2


@dataclass(frozen=True, kw_only=True)
class _LoadedSheet:
    """The sheet that was chosen, as text."""

    file: str
    title: str
    head: list[list[str]]  # its first rows
    cells: pl.DataFrame
    layout: CompactLayout
    is_one_of_several: bool

    @property
    def place(self) -> str:
        return message("read.at_sheet", name=self.file, sheet=quoted(self.title))

    @property
    def details(self) -> dict[str, str]:
        return {"format": "xlsx", "sheet": self.title}


def read_workbook(path: Path, name: str, options: FileOptions, has_sparse_sheet: bool) -> Table:
    """Read a whole sheet: the one that is wanted, or else the one that holds data."""
    sheet = _load_sheet(path, name, options.sheet, has_sparse_sheet)
    if not sheet.head:
        raise InputError(message("read.empty_sheet", name=name, sheet=quoted(sheet.title)))
    table = _read_table(sheet, options.may_be_matrix)
    if options.sheet is None and sheet.is_one_of_several:
        return table.with_notes(Sheet(files=[name], sheet=sheet.title))
    return table


def _load_sheet(path: Path, name: str, wanted: str | None, has_sparse_sheet: bool) -> _LoadedSheet:
    """Choose a sheet and parse it. Whatever the parser raises becomes a refusal."""
    import fastexcel

    try:
        workbook = mended_workbook(path, has_sparse_sheet)
        book = fastexcel.read_excel(workbook.content)
        title = _sheet_with_data(book, name) if wanted is None else _wanted_sheet(book.sheet_names, name, wanted)
        return _LoadedSheet(
            file=name,
            title=title,
            head=_read_head(book, title),
            cells=_read_cells(book, title),
            layout=workbook.layout,
            is_one_of_several=len(book.sheet_names) > 1,
        )
    except (InputError, KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException as error:  # A panic in the Rust parser is no Exception.
        raise InputError(message("read.damaged_workbook", name=name, reason=brief_reason(error))) from None


def _wanted_sheet(titles: list[str], name: str, wanted: str) -> str:
    """Find a sheet by its title, or else by its number."""
    if wanted in titles:
        return wanted
    by_number = {str(number): title for number, title in enumerate(titles, 1)}
    if wanted in by_number:
        return by_number[wanted]
    choices = suggestion(wanted, titles)
    raise InputError(message("read.no_such_sheet", name=name, wanted=quoted(wanted), choices=choices))


def _sheet_with_data(book: Any, name: str) -> str:
    """Find the one sheet whose header has usual names, or else the one that is not empty."""
    titles: list[str] = book.sheet_names
    roles = {}
    for title in titles:
        if head := _read_head(book, title):
            roles[title] = find_header(head).roles
    with_usual_names = [title for title, count in roles.items() if count >= _ROLES_OF_A_DATA_SHEET]
    not_empty = list(roles)
    likely = with_usual_names or not_empty or titles[:1]
    if len(likely) != 1:
        raise InputError(message("read.several_sheets", name=name, sheets=listed(likely)))
    return likely[0]


def _read_head(book: Any, title: str) -> list[list[str]]:
    return [[cell or "" for cell in row] for row in _read_cells(book, title, _HEAD_ROWS).iter_rows()]


def _read_cells(book: Any, title: str, rows: int | None = None) -> pl.DataFrame:
    """Read a sheet's columns that are not empty, as text."""

    def load_as(dtype: str) -> Any:
        return book.load_sheet(title, header_row=None, skip_rows=0, n_rows=rows, dtypes=dtype).to_polars()

    pairs = zip(load_as("string"), load_as("float"), strict=True)
    columns = [_with_all_decimals(texts, numbers) for texts, numbers in pairs]
    return pl.DataFrame([column for column in columns if column.null_count() < len(column)])


def _with_all_decimals(texts: pl.Series, numbers: pl.Series) -> pl.Series:
    """Return a column's stripped text. The parser's text has nine decimals, so fractions are taken from `numbers`."""
    texts = texts.str.strip_chars()
    is_fraction = numbers != numbers.floor()
    is_rounded = is_fraction & (numbers != texts.cast(pl.Float64, strict=False))
    return numbers.cast(pl.String).zip_with(is_rounded.fill_null(False), texts).replace("", None)


def _without_strays(cells: pl.DataFrame, names: list[str]) -> pl.DataFrame:
    """Cut off cells that lie below the table, past an empty row, and under no column's name."""
    named = [position for position, name in enumerate(names) if name]
    if not named:
        return cells
    is_in_table = cells.select(pl.any_horizontal(pl.nth(named).is_not_null())).to_numpy()
    end = int(np.flatnonzero(is_in_table)[-1]) + 1
    is_followed_by_empty_row = end < cells.height and not any(cells.row(end))
    return cells[:end] if is_followed_by_empty_row else cells


def _as_matrices(sheet: _LoadedSheet) -> Table | None:
    """Read the confusion matrices in a sheet's first rows, if it has any."""
    table = matrices_in_grid(sheet.file, "xlsx", sheet.head, counted_place(sheet.place, "row"), wanted=None)
    return replace(table, details=sheet.details) if table else None


def _read_table(sheet: _LoadedSheet, may_be_matrix: bool) -> Table:
    """Read the rows below a sheet's header, unless the sheet is short and holds confusion matrices."""
    header = find_header(sheet.head)
    if header.names:
        names = [cell or "" for cell in sheet.cells.row(header.start)]
        rows_above = header.start + 1
    else:
        names = [""] * sheet.cells.width
        rows_above = header.start
    cells = _without_strays(sheet.cells, names)
    is_short = cells.height < _HEAD_ROWS
    matrices = _as_matrices(sheet) if may_be_matrix and is_short else None
    if matrices:
        return matrices

    has_units = bool(header.names) and starts_with_units(sheet.head[rows_above:])
    if has_units:
        rows_above += 1
    cells, summary = _split_off_summary(cells, rows_above)

    columns, repeated = column_names(names)
    cells.columns = list(columns)
    table = Table(
        name=sheet.file,
        columns=columns,
        segments=(InMemory(_data_rows(sheet, cells, rows_above), has_blank_rows=True),),
        details=sheet.details,
        has_header=bool(header.names),
        repeated=repeated,
        titles=title_rows(sheet.head, header),
    )
    return with_left_out_noted(table, has_units, summary)


def _split_off_summary(cells: pl.DataFrame, rows_above: int) -> tuple[pl.DataFrame, list[list[str]]]:
    """Return the cells without any summary under the rows, and the rows of that summary."""
    tail_start = max(rows_above, cells.height - _HEAD_ROWS)
    tail = [[cell or "" for cell in row] for row in cells[tail_start:].iter_rows()]
    start = start_of_summary(tail, cells.width)
    if start is None:
        return cells, []
    return cells[: tail_start + start], tail[start:]


def _data_rows(sheet: _LoadedSheet, cells: pl.DataFrame, rows_above: int) -> Chunk:
    """Return the rows of data, numbered and placed as they are in the workbook."""
    sheet_rows = sheet.layout.original_rows(np.arange(rows_above, cells.height + 1))
    row_above_data = sheet_rows[0]
    data_rows = sheet_rows[1:]
    place_in_sheet = counted_place(sheet.place, "row", 0)
    return Chunk(
        frame=cells[rows_above:],
        place=lambda row: place_in_sheet(data_rows[row]),
        numbers=data_rows - row_above_data,
    )
