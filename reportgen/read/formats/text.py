"""Opening CSV, TSV and other UTF-8 text, which may also turn out to hold confusion matrices or a Markdown table."""

import codecs
import re
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from reportgen.errors import InputError
from reportgen.findings.finding import warning_if
from reportgen.findings.of_files import BareQuotes
from reportgen.options.reading import FileOptions
from reportgen.read.formats.conll import read_conll
from reportgen.read.formats.delimiters import (
    SPACES,
    count_roles,
    delimiter_name,
    guess_delimiter,
    named_delimiter,
    refuse_split_labels,
)
from reportgen.read.formats.fences import fenced_table
from reportgen.read.formats.header import Header, find_header, title_rows
from reportgen.read.formats.markdown import has_markdown_table, read_markdown
from reportgen.read.formats.raw_files import scratch_file
from reportgen.read.formats.summary_lines import (
    could_be_summary,
    start_of_summary,
    starts_with_units,
    with_left_out_noted,
)
from reportgen.read.formats.text_index import RowIndex, index_rows
from reportgen.read.formats.text_rows import Record, TextRows, decoded_lines, records, split_lines
from reportgen.read.limits import LONGEST_LINE, MOST_COLUMNS
from reportgen.read.matrices.in_text import matrices_in_text
from reportgen.read.table import BLOCK_ROWS, Table, column_names, count_blocks
from reportgen.words.messages import message

# The head of a file is its first lines: fewer if they are long.
_MOST_HEAD_LINES = 200
_LEAST_HEAD_LINES = 8
_HEAD_BYTES = 1 << 20
# A longer file is not searched for confusion matrices.
_MOST_PRINTOUT_LINES = 1000
_MOST_PRINTOUT_BYTES = 1 << 20

_TAIL_BYTES = 1 << 16  # in which the last line is looked for

_EXCEL_HINT = re.compile(r'"?sep=([\t;,| ])"?\s*')
_ORANGE_FLAGS = frozenset(["class", "meta", "ignore", "weight"])
_WIDE_COMMA = "，"


class _Head(NamedTuple):
    """The first lines of a file."""

    start: int  # past the byte order mark
    lines: list[bytes]

    def offset_after(self, line_count: int) -> int:
        """Return the offset in the file of what follows this many lines."""
        return self.start + sum(map(len, self.lines[:line_count]))


@dataclass(frozen=True, kw_only=True)
class _TextFile:
    """A file whose delimiter is settled."""

    path: Path
    name: str
    head: _Head
    delimiter: str

    @property
    def details(self) -> dict[str, str]:
        return {"format": "text", "delimiter": delimiter_name(self.delimiter)}


def read_text(path: Path, name: str, options: FileOptions, cleanup: ExitStack) -> Table:
    """Open a UTF-8 file as a table. Its delimiter is guessed, unless the options or its first line state it."""
    head = _read_head(path, name)
    lines = split_lines(b"".join(head.lines).decode(errors="replace"))
    if conll := read_conll(path, name, lines, options):
        return conll
    stated = options.delimiter
    if hint := _EXCEL_HINT.fullmatch(lines[0]):
        lines[0] = "\n"
        stated = stated or hint[1]
    delimiter = named_delimiter(stated) if stated else guess_delimiter(lines)
    if delimiter == SPACES:
        lines[0] = lines[0].removeprefix("# ")  # numpy.savetxt's header
    file = _TextFile(path=path, name=name, head=head, delimiter=delimiter)
    first_records = _parse_head(file, lines)

    matrices = _read_matrices(file, options.sheet) if options.may_be_matrix else None
    if matrices:
        return matrices
    if has_markdown_table(_outside_cells(lines, first_records, delimiter)):
        return read_markdown(name, decoded_lines(path.read_bytes()))
    if unfenced := fenced_table(path, name, lines, cleanup):
        return read_text(unfenced, name, options, cleanup)
    if delimiter == SPACES and not stated:
        refuse_split_labels(name, [cells for _, cells in first_records])
    return _open_rows(file, first_records)


def with_narrow_commas(path: Path, name: str, cleanup: ExitStack) -> Path:
    """Return a copy with plain commas, if the header's names are separated by full-width ones. Else the file itself."""
    first_lines = _read_head(path, name).lines[:_LEAST_HEAD_LINES]
    lines = [line.decode(errors="replace") for line in first_lines]
    if not any(_WIDE_COMMA in line for line in lines):
        return path
    roles_at_any_comma = max(count_roles(line, f",{_WIDE_COMMA}") for line in lines)
    roles_at_usual_delimiters = max(count_roles(line, ",\t;|") for line in lines)
    if roles_at_any_comma <= max(1, roles_at_usual_delimiters):
        return path
    copy = scratch_file(cleanup)
    with path.open("rb") as source, copy.open("wb") as target:
        target.writelines(line.replace(_WIDE_COMMA.encode(), b",") for line in source)
    return copy


def _read_head(path: Path, name: str) -> _Head:
    """Read the first lines, and refuse one that is too long."""
    lines: list[bytes] = []
    with path.open("rb") as stream:
        has_byte_order_mark = stream.read(len(codecs.BOM_UTF8)) == codecs.BOM_UTF8
        start = len(codecs.BOM_UTF8) if has_byte_order_mark else 0
        stream.seek(start)
        while line := stream.readline(LONGEST_LINE + 1):
            if len(line) > LONGEST_LINE:
                raise InputError(message("read.line_too_long", name=name, line=len(lines) + 1))
            lines.append(line)
            has_enough_bytes = len(lines) >= _LEAST_HEAD_LINES and stream.tell() >= _HEAD_BYTES
            if has_enough_bytes or len(lines) == _MOST_HEAD_LINES:
                break
    return _Head(start, lines)


def _parse_head(file: _TextFile, lines: list[str]) -> list[Record]:
    """Split the first lines into cells. Refuse them if they are too wide, or all blank."""
    if file.delimiter != SPACES and any(line.count(file.delimiter) > MOST_COLUMNS for line in lines):
        raise InputError(message("read.too_many_columns", name=file.name, most=MOST_COLUMNS))
    first_records = list(records(lines, file.delimiter))
    if not any(any(cells) for _, cells in first_records):
        raise InputError(message("read.empty_file", name=file.name))
    return first_records


def _outside_cells(lines: list[str], parsed: list[Record], delimiter: str) -> list[str]:
    """Blank the lines on which a quoted cell goes on. A table there, as in a model's answer, is not the file's."""
    if delimiter in ("|", SPACES):  # Markdown and printouts quote nothing.
        return lines
    row_starts = {0, *(last_line for last_line, _ in parsed)}
    return [line if index in row_starts else "\n" for index, line in enumerate(lines)]


def _read_matrices(file: _TextFile, wanted: str | None) -> Table | None:
    """Read the confusion matrices of a file that is short enough to be a printout, if it has any."""
    if file.path.stat().st_size > _MOST_PRINTOUT_BYTES:
        return None
    data = file.path.read_bytes()
    if data.count(b"\n") > _MOST_PRINTOUT_LINES:
        return None
    lines = decoded_lines(data)
    all_records = list(records(lines, file.delimiter))
    cells_by_line: list[list[str]] = [[] for _ in lines]
    for last_line, cells in all_records:
        cells_by_line[last_line - 1] = cells
    own_lines = _outside_cells(lines, all_records, file.delimiter)
    table = matrices_in_text(file.name, own_lines, cells_by_line, file.delimiter, wanted)
    return replace(table, details=file.details) if table else None


def _open_rows(file: _TextFile, first_records: list[Record]) -> Table:
    """Find the header, and index the rows below it so that they can be read in parts."""
    first_rows = [cells for _, cells in first_records]
    header = find_header(first_rows)
    columns, repeated = column_names(_written_names(first_rows, header))
    rows_above = _rows_above_data(first_rows, header)
    has_units = header.names is not None and starts_with_units(first_rows[rows_above:])
    if has_units:
        rows_above += 1
    lines_above = max((last_line for last_line, _ in first_records[:rows_above]), default=0)
    start = file.head.offset_after(lines_above)

    index = index_rows(file.path, file.name, start, first_line=lines_above + 1, delimiter=file.delimiter)
    has_bare_quotes = _has_bare_quotes(file, index, start, len(columns))
    if has_bare_quotes:
        index = index_rows(file.path, file.name, start, first_line=lines_above + 1)

    segment = TextRows(
        name=file.name,
        path=file.path.absolute(),
        delimiter=file.delimiter,
        columns=columns,
        numbers=range(1, index.rows + 1),
        offsets=index.offsets,
        lines=index.lines,
        has_bare_quotes=has_bare_quotes,
    )
    segment, summary = _split_off_summary(segment)
    table = Table(
        name=file.name,
        columns=columns,
        segments=(segment,),
        details=file.details,
        has_header=header.names is not None,
        repeated=repeated,
        titles=title_rows(first_rows, header),
        row_bytes=float(index.offsets[-1] - start) / max(1, index.rows),
    )
    table = with_left_out_noted(table, has_units, summary)
    if has_bare_quotes:
        return table.with_notes(BareQuotes(level=warning_if(file.delimiter != "\t"), files=[file.name]))
    return table


def _split_off_summary(segment: TextRows) -> tuple[TextRows, list[list[str]]]:
    """Return the rows without any summary under them, and the lines of that summary."""
    width = len(segment.columns)
    if not len(segment) or not could_be_summary(_last_filled_line(segment), width):
        return segment, []
    tail_start = max(0, count_blocks(len(segment)) - 2) * BLOCK_ROWS
    tail = [cells for _, cells in segment.cut(tail_start, len(segment)).all_records()]
    start = start_of_summary(tail, width)
    if start is None:
        return segment, []
    return segment.up_to(tail_start + start), tail[start:]


def _last_filled_line(segment: TextRows) -> list[str]:
    """Return the cells of the last line that has any. This spares most files the parsing of their last blocks."""
    with segment.path.open("rb") as stream:
        stream.seek(max(segment.offsets[0], segment.offsets[-1] - _TAIL_BYTES))
        lines = decoded_lines(stream.read())
    for line in reversed(lines):
        for _, cells in records([line], segment.delimiter):
            if any(cells):
                return cells
    return []


def _written_names(rows: list[list[str]], header: Header) -> list[str]:
    """Return what stands over each column, which may be nothing."""
    if header.names is None:
        return [""] * header.width
    if len(header.names) != header.width - 1:
        return header.names
    # R writes no name over its row names.
    data = [row for row in rows[header.start + 1 :] if any(row)]
    first_column_is_distinct = len({row[0] for row in data}) == len(data)
    last_column_is_filled = all(row[-1] for row in data)
    if first_column_is_distinct and last_column_is_filled:
        return ["", *header.names]
    return header.names


def _rows_above_data(rows: list[list[str]], header: Header) -> int:
    """Count the titles and the header. Under its header, Orange adds a row of types and a row of flags."""
    if header.names is None:
        return header.start
    flags_row = header.start + 2
    if flags_row < len(rows) and _are_orange_flags(rows[flags_row]):
        return flags_row + 1
    return header.start + 1


def _are_orange_flags(row: list[str]) -> bool:
    flags = set(row) - {""}
    return "" in row and bool(flags) and flags <= _ORANGE_FLAGS


def _has_bare_quotes(file: _TextFile, index: RowIndex, start: int, width: int) -> bool:
    """Tell whether quotes that seem to span lines are plain text.

    Prose is often written with its quotes bare, and two of them would swallow the rows between. They are bare if each
    line has a whole row's delimiters, as the lines of a cell with line breaks would not.
    """
    if not index.has_unpaired_quotes or width <= 1:
        return False
    if index.ends_in_quotes and file.delimiter != "\t":
        return False
    delimiter = file.delimiter.encode()
    with file.path.open("rb") as stream:
        stream.seek(start)
        return all(line.count(delimiter) == width - 1 for line in stream if line.strip())
