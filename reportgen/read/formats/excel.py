"""Excel workbooks."""

import io
import re
import zipfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from reportgen.errors import InputError
from reportgen.findings import of_files
from reportgen.options.reading import FileOptions
from reportgen.read.formats.decoding import BLOCK_BYTES
from reportgen.read.formats.header import Header, find_header
from reportgen.read.formats.sparse_sheets import Squeeze, column_number, is_sparse
from reportgen.read.limits import MOST_SHEET_CELLS
from reportgen.read.matrices.in_text import matrices_in_grid
from reportgen.read.table import Chunk, InMemory, Table, column_names, counted_place
from reportgen.read.vocabulary import UNCOMPUTED
from reportgen.words.messages import listed, quoted, suggestion, tr

_HEAD_ROWS = 200
_SHEET = re.compile(r"xl/worksheets/[^/]+\.xml")
_FORMULA = re.compile(rb"<c\b([^>]*)><f\b(?:[^>]*/>|[^>]*>[^<]*</f>)(?:<v\s*/>|<v>([^<]*)</v>)?</c>")


def check_extent(archive: zipfile.ZipFile, name: str) -> bool:
    """Refuse a sheet whose grid is past the limit. Return whether one is large and nearly empty."""
    has_sparse = False
    for member in filter(_SHEET.fullmatch, archive.namelist()):
        columns = rows = cells = 0
        with archive.open(member) as stream:
            while block := stream.read(BLOCK_BYTES):
                for letters in set(re.findall(rb' r="([A-Z]{1,6})\d', block)):
                    columns = max(columns, column_number(letters))
                cells += block.count(b' r="')
                rows = max([rows, *map(int, set(re.findall(rb' r="[A-Z]*(\d{1,12})"', block)))])
        if rows * columns > MOST_SHEET_CELLS:
            raise InputError(
                tr(
                    "{name}: a sheet spans {rows:,} rows and {columns:,} columns; the limit is {most_sheet_cells:,} "
                    "cells. Delete stray cells, or save the sheet as CSV.",
                    name=name,
                    rows=rows,
                    columns=columns,
                    most_sheet_cells=MOST_SHEET_CELLS,
                ),
            )
        has_sparse |= is_sparse(rows, columns, cells)
    return has_sparse


def _faults_as_text(sheet: bytes, is_stale: bool) -> bytes:
    """Turn error cells and formulas without a result into text. The parser would give them as empty, or as 0."""

    def checked(cell: re.Match[bytes]) -> bytes:
        attributes, result = cell.groups()
        has_result = result != b"0" or not is_stale if result else b't="str"' in attributes and not is_stale
        if has_result:
            return cell[0]
        return b'<c%s t="str"><v>%s</v></c>' % (re.sub(rb' t="\w+"', b"", attributes), UNCOMPUTED.encode())

    return re.sub(rb'(<c\b[^>]*) t="e"', rb'\1 t="str"', _FORMULA.sub(checked, sheet))


def _workbook_bytes(path: Path, has_sparse: bool) -> tuple[bytes, Squeeze]:
    with zipfile.ZipFile(path) as archive:
        sheets = list(filter(_SHEET.fullmatch, archive.namelist()))
        squeeze = Squeeze.of(list(map(archive.read, sheets))) if has_sparse else Squeeze({}, {})
        doubtful = {name for name in sheets if re.search(rb'<f[ >/]| t="e"', archive.read(name))}
        if not (doubtful or has_sparse):
            return path.read_bytes(), squeeze
        # Libraries that write formulas store 0 as each result, and ask the spreadsheet to compute them on opening.
        is_stale = bool(re.search(rb'fullCalcOnLoad="(?:1|true)"', archive.read("xl/workbook.xml")))
        with zipfile.ZipFile(content := io.BytesIO(), "w") as copy:
            for name in dict.fromkeys(archive.namelist()):
                member = squeeze.applied(archive.read(name)) if has_sparse and name in sheets else archive.read(name)
                copy.writestr(name, _faults_as_text(member, is_stale) if name in doubtful else member)
    return content.getvalue(), squeeze


def _cells(book: Any, sheet: str, rows: int | None = None) -> pl.DataFrame:
    """Read the columns that are not empty, as text. The parser's text has nine decimals, so fractions are reread."""
    texts, numbers = (
        book.load_sheet(sheet, header_row=None, skip_rows=0, n_rows=rows, dtypes=kind).to_polars()
        for kind in ("string", "float")
    )
    columns = []
    for text, number in zip(texts, numbers, strict=True):
        text = text.str.strip_chars()
        is_rounded = (number != number.floor()) & (number != text.cast(pl.Float64, strict=False))
        columns.append(number.cast(pl.String).zip_with(is_rounded.fill_null(False), text).replace("", None))
    return pl.DataFrame([column for column in columns if column.null_count() < len(column)])


def _head(book: Any, sheet: str) -> tuple[list[list[str]], Header] | None:
    rows = [[cell or "" for cell in row] for row in _cells(book, sheet, _HEAD_ROWS).iter_rows()]
    return (rows, find_header(rows)) if rows else None


def _choose_sheet(book: Any, name: str, wanted: str | None) -> str:
    sheets: list[str] = book.sheet_names
    if wanted is not None:
        by_number = {str(at): sheet for at, sheet in enumerate(sheets, 1)}
        if wanted not in sheets and wanted not in by_number:
            raise InputError(
                tr(
                    "{name}: there is no sheet {wanted}. {choices}",
                    name=name,
                    wanted=quoted(wanted),
                    choices=suggestion(wanted, sheets),
                ),
            )
        return wanted if wanted in sheets else by_number[wanted]
    roles = {sheet: head[1].roles for sheet in sheets if (head := _head(book, sheet))}
    likely = [sheet for sheet, found in roles.items() if found >= 2] or list(roles) or sheets[:1]
    if len(likely) != 1:
        problem = tr(
            "the sheets {likely} could each be the data. Choose one with {option:sheet}.",
            likely=listed(likely),
        )
        raise InputError(f"{name}: {problem}")
    return likely[0]


def _matrices(name: str, sheet: str, rows: list[list[str]]) -> Table | None:
    return matrices_in_grid(
        name,
        "xlsx",
        rows,
        counted_place(tr("{name}, sheet {sheet}", name=name, sheet=quoted(sheet)), "row"),
        None,
    )


def _without_strays(frame: pl.DataFrame, names: list[str]) -> pl.DataFrame:
    """Cut off cells that lie below the table, past an empty row, and under no column's name."""
    if not (named := [at for at, name in enumerate(names) if name]):
        return frame
    is_in_table = frame.select(pl.any_horizontal(pl.nth(named).is_not_null())).to_numpy()
    end = int(np.flatnonzero(is_in_table)[-1]) + 1
    return frame[:end] if end < frame.height and not any(frame.row(end)) else frame


def read_workbook(path: Path, name: str, options: FileOptions, has_sparse: bool) -> Table:
    """Read a whole sheet: the one that is wanted, or else the one that holds data."""
    import fastexcel

    wanted = options.sheet
    try:
        content, squeeze = _workbook_bytes(path, has_sparse)
        book = fastexcel.read_excel(content)
        sheet = _choose_sheet(book, name, wanted)
        head, frame = _head(book, sheet), _cells(book, sheet)
    except (InputError, KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException as error:  # A panic in the Rust parser is no Exception.
        reason = str(error).partition("\n")[0][:200]
        raise InputError(
            tr("{name}: cannot read this workbook ({reason}). Save it again, or as CSV.", name=name, reason=reason),
        ) from None
    if head is None:
        raise InputError(
            tr("{name}: sheet {sheet} is empty. Choose another with {option:sheet}.", name=name, sheet=quoted(sheet)),
        )
    rows, header = head
    names = [cell or "" for cell in frame.row(header.start)] if header.names else [""] * frame.width
    (columns, repeated), frame = column_names(names), _without_strays(frame, names)
    frame.columns = list(columns)
    start = header.start + bool(header.names)
    real = squeeze.real_rows(np.arange(start, frame.height + 1))  # the header's last row, and then the data's
    of_row = counted_place(tr("{name}, sheet {sheet}", name=name, sheet=quoted(sheet)), "row", 0)
    segment = InMemory(Chunk(frame[start:], lambda row: of_row(real[1 + row]), real[1:] - real[0]), has_blank_rows=True)
    titles = tuple(tuple(row) for row in rows[: header.start] if any(row))
    table = Table(name, columns, (segment,), {"format": "xlsx", "sheet": sheet}, bool(header.names), repeated, titles)
    if frame.height < _HEAD_ROWS and options.may_be_matrix:
        table = replace(found, details=table.details) if (found := _matrices(name, sheet, rows)) else table
    if wanted is None and len(book.sheet_names) > 1:
        return table.with_notes(of_files.Sheet(files=[name], sheet=sheet))
    return table
