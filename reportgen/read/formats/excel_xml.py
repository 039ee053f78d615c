"""A workbook's XML, measured and mended before the parser sees it."""

import io
import re
import zipfile
from functools import partial
from pathlib import Path
from typing import NamedTuple

from reportgen.errors import InputError
from reportgen.read.formats.raw_files import BLOCK_BYTES
from reportgen.read.formats.sparse_sheets import CompactLayout, column_number
from reportgen.read.limits import MOST_SHEET_CELLS
from reportgen.read.vocabulary import UNCOMPUTED
from reportgen.words.messages import message

WORKBOOK_MEMBER = "xl/workbook.xml"
_SHEET_MEMBER = re.compile(r"xl/worksheets/[^/]+\.xml")

# A cell's address is written r="B7", and a row's r="7".
_COLUMN_LETTERS = re.compile(rb' r="([A-Z]{1,6})\d')
_ROW_NUMBER = re.compile(rb' r="[A-Z]*(\d{1,12})"')
_FORMULA_OR_ERROR = re.compile(rb'<f[ >/]| t="e"')
# Its groups are the cell's attributes, and its stored result if it has one.
_FORMULA_CELL = re.compile(rb"<c\b([^>]*)><f\b(?:[^>]*/>|[^>]*>[^<]*</f>)(?:<v\s*/>|<v>([^<]*)</v>)?</c>")
_ERROR_CELL = re.compile(rb'(<c\b[^>]*) t="e"')
# Libraries that write formulas store 0 as each result, and ask the spreadsheet to compute them on opening.
_COMPUTE_ON_OPENING = re.compile(rb'fullCalcOnLoad="(?:1|true)"')

_LARGE_GRID = 1_000_000
_SPARSE_PLACES_PER_CELL = 20


class SheetExtent(NamedTuple):
    """How far a sheet's grid reaches, and about how many cells it holds."""

    rows: int
    columns: int
    cells: int

    @property
    def is_sparse(self) -> bool:
        """Tell whether the grid is large, and nearly empty."""
        return self.rows * self.columns > max(_LARGE_GRID, _SPARSE_PLACES_PER_CELL * self.cells)


class MendedWorkbook(NamedTuple):
    """An xlsx file for the parser, and where its cells were moved."""

    content: bytes
    layout: CompactLayout


def _sheet_members(archive: zipfile.ZipFile) -> list[str]:
    return [member for member in archive.namelist() if _SHEET_MEMBER.fullmatch(member)]


def sheet_extents(archive: zipfile.ZipFile, name: str) -> list[SheetExtent]:
    """Measure each sheet, and refuse one whose grid is past the limit."""
    extents = []
    for member in _sheet_members(archive):
        extent = _measure(archive, member)
        if extent.rows * extent.columns > MOST_SHEET_CELLS:
            raise InputError(
                message(
                    "read.sheet_too_large", name=name, rows=extent.rows, columns=extent.columns, most=MOST_SHEET_CELLS
                )
            )
        extents.append(extent)
    return extents


def _measure(archive: zipfile.ZipFile, member: str) -> SheetExtent:
    """Measure a sheet by the addresses in its XML, a block at a time."""
    rows = columns = cells = 0
    with archive.open(member) as stream:
        while block := stream.read(BLOCK_BYTES):
            for letters in set(_COLUMN_LETTERS.findall(block)):
                columns = max(columns, column_number(letters))
            for digits in set(_ROW_NUMBER.findall(block)):
                rows = max(rows, int(digits))
            cells += block.count(b' r="')
    return SheetExtent(rows=rows, columns=columns, cells=cells)


def mended_workbook(path: Path, has_sparse_sheet: bool) -> MendedWorkbook:
    """Return a workbook with its faulty cells as text, and with its gaps closed if it has a sparse sheet."""
    with zipfile.ZipFile(path) as archive:
        sheets = _sheet_members(archive)
        layout = CompactLayout(rows={}, columns={})
        if has_sparse_sheet:
            layout = CompactLayout.of([archive.read(sheet) for sheet in sheets])
        may_have_faults = {sheet for sheet in sheets if _FORMULA_OR_ERROR.search(archive.read(sheet))}
        if not may_have_faults and not has_sparse_sheet:
            return MendedWorkbook(path.read_bytes(), layout)

        results_are_stale = bool(_COMPUTE_ON_OPENING.search(archive.read(WORKBOOK_MEMBER)))
        mended = io.BytesIO()
        with zipfile.ZipFile(mended, "w") as copy:
            for member in dict.fromkeys(archive.namelist()):
                content = archive.read(member)
                if has_sparse_sheet and member in sheets:
                    content = layout.move_cells(content)
                if member in may_have_faults:
                    content = _faults_as_text(content, results_are_stale)
                copy.writestr(member, content)
    return MendedWorkbook(mended.getvalue(), layout)


def _faults_as_text(sheet: bytes, results_are_stale: bool) -> bytes:
    """Turn error cells and formulas without a result into text. The parser would give them as empty, or as 0."""
    sheet = _FORMULA_CELL.sub(partial(_marked_if_uncomputed, results_are_stale=results_are_stale), sheet)
    return _ERROR_CELL.sub(rb'\1 t="str"', sheet)


def _marked_if_uncomputed(cell: re.Match[bytes], results_are_stale: bool) -> bytes:
    """Return a formula's cell as it is if it has a real result, and else a cell with the text UNCOMPUTED."""
    attributes, result = cell.groups()
    if _is_computed(attributes, result, results_are_stale):
        return cell[0]
    without_type = re.sub(rb' t="\w+"', b"", attributes)
    return b'<c%s t="str"><v>%s</v></c>' % (without_type, UNCOMPUTED.encode())


def _is_computed(attributes: bytes, result: bytes | None, results_are_stale: bool) -> bool:
    """Tell whether a formula's stored result is real. It can be an empty text; a stale one is 0 or absent."""
    if results_are_stale:
        return bool(result) and result != b"0"
    return bool(result) or b't="str"' in attributes
