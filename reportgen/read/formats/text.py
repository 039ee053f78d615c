"""CSV, TSV and other delimited UTF-8 text: its delimiter, its header, and an index of its rows."""

import codecs
import re
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from reportgen.core.arrays import Array
from reportgen.errors import InputError
from reportgen.findings import of_files
from reportgen.findings.finding import warning_if
from reportgen.options.reading import FileOptions
from reportgen.read.formats.decoding import blocks, scratch_file
from reportgen.read.formats.delimiters import (
    SPACES,
    delimiter_name,
    guess_delimiter,
    named_delimiter,
    refuse_split_labels,
)
from reportgen.read.formats.header import Header, find_header
from reportgen.read.formats.markdown import has_markdown_table, read_markdown
from reportgen.read.formats.text_rows import LINE_FEED, QUOTE, TextRows, outside_quotes, records, split_lines
from reportgen.read.limits import LONGEST_LINE, MOST_COLUMNS
from reportgen.read.matrices.in_text import MOST_LINES, matrices_in_text
from reportgen.read.table import BLOCK_ROWS, Table, column_names
from reportgen.read.vocabulary import role_of
from reportgen.words.messages import tr

_HEAD_LINES = 200
_HEAD_BYTES = 1 << 20


def _too_long(name: str, line: int) -> InputError:
    return InputError(
        tr(
            "{name}, line {line}: the line is longer than 16 MB, which is the limit. Is this a table?",
            name=name,
            line=line,
        ),
    )


def _head(path: Path, name: str) -> tuple[int, list[bytes]]:
    """Return the length of the byte order mark, and the first lines."""
    lines: list[bytes] = []
    with path.open("rb") as stream:
        mark = 3 if stream.read(3) == codecs.BOM_UTF8 else 0
        stream.seek(mark)
        while len(lines) < _HEAD_LINES and (len(lines) < 8 or stream.tell() < _HEAD_BYTES):
            if not (line := stream.readline(LONGEST_LINE + 1)):
                break
            if len(line) > LONGEST_LINE:
                raise _too_long(name, len(lines) + 1)
            lines.append(line)
    return mark, lines


def _names_and_height(rows: list[list[str]], header: Header) -> tuple[list[str], int]:
    """Return the columns' names, and the number of rows above the data."""
    if header.names is None:
        return [""] * header.width, header.start
    names, height = header.names, header.start + 1
    data = [row for row in rows[height:] if any(row)]
    if len(names) == header.width - 1 and len({row[0] for row in data}) == len(data) and all(row[-1] for row in data):
        names = ["", *names]  # R writes no name over its row names.
    flags = {cell for row in rows[height + 1 : height + 2] for cell in row}
    if {""} < flags <= {"", "class", "meta", "ignore", "weight"}:
        height += 2  # Orange adds a row of types and a row of flags.
    return names, height


class _Index(NamedTuple):
    rows: int
    offsets: Array  # of each block of rows, and of the end
    lines: Array  # the line number at each offset
    spans_lines: bool  # some line ends inside quotes
    is_unclosed: bool  # and so does the file


def _index(path: Path, name: str, start: int, line: int, quotes_span_lines: bool = True) -> _Index:
    """Count the records, and find the offset and the line number of each block of them."""
    offsets, lines = [np.array([start])], [np.array([line])]
    rows, in_quotes, spans_lines = 0, False, False
    position = line_start = record_start = start
    for block in blocks(path, start):
        text = np.frombuffer(block, np.uint8)
        feeds = np.flatnonzero(text == LINE_FEED)
        if position + (feeds[0] if len(feeds) else len(block)) - line_start > LONGEST_LINE:
            raise _too_long(name, line)
        ends = np.arange(len(feeds))
        if quotes_span_lines and (in_quotes or b'"' in block):
            quotes = np.flatnonzero(text == QUOTE)
            ends = np.flatnonzero(outside_quotes(feeds, quotes, in_quotes))
            spans_lines = spans_lines or len(ends) < len(feeds)
            # No cell is that long: the quote was a stray one, such as an inch mark.
            in_quotes = in_quotes != bool(len(quotes) % 2) and position - record_start < LONGEST_LINE
        chosen = ends[(BLOCK_ROWS - 1 - rows) % BLOCK_ROWS :: BLOCK_ROWS]
        offsets.append(feeds[chosen] + position + 1)
        lines.append(chosen + line + 1)
        record_start = position + int(feeds[ends[-1]]) + 1 if len(ends) else record_start
        line_start = position + int(feeds[-1]) + 1 if len(feeds) else line_start
        rows, line, position = rows + len(ends), line + len(feeds), position + len(block)
    rows += position > record_start
    count = -(-rows // BLOCK_ROWS)
    starts = np.append(np.concatenate(offsets)[:count], position)
    return _Index(rows, starts, np.concatenate(lines)[: count + 1], spans_lines, in_quotes)


def _every_line_is_full(path: Path, start: int, delimiter: str, width: int) -> bool:
    """Tell whether each line has a row's delimiters, as the lines of a cell with line breaks would not."""
    with path.open("rb") as stream:
        stream.seek(start)
        return width > 1 and all(line.count(delimiter.encode()) == width - 1 for line in stream if line.strip())


def with_narrow_commas(path: Path, name: str, cleanup: ExitStack) -> Path:
    """Return a copy with plain commas, if the header's names are separated by full-width ones."""
    lines = [line.decode(errors="replace") for line in _head(path, name)[1][:8]]

    def roles(marks: str) -> int:
        return max((len(set(map(role_of, re.split(marks, line)[:60])) - {None}) for line in lines), default=0)

    if not any("，" in line for line in lines) or roles("[,，]") <= max(1, roles("[,\t;|]")):
        return path
    with path.open("rb") as source, (copy := scratch_file(cleanup)).open("wb") as target:
        target.writelines(line.replace("，".encode(), b",") for line in source)
    return copy


def _short_text(path: Path) -> list[str]:
    """Return the lines of a file that is short enough to be a printout; none of a longer one."""
    if path.stat().st_size > _HEAD_BYTES or (data := path.read_bytes()).count(b"\n") > MOST_LINES:
        return []
    return split_lines(data.decode("utf-8-sig", errors="replace"))


def _cells_by_line(lines: list[str], delimiter: str) -> list[list[str]]:
    cells: list[list[str]] = [[] for _ in lines]
    for line, row in records(lines, delimiter):
        cells[line - 1] = row
    return cells


def read_text(path: Path, name: str, options: FileOptions) -> Table:
    """Open a UTF-8 file as a table. Without a delimiter in the options, it is sniffed."""
    (mark, head), delimiter = _head(path, name), options.delimiter
    lines = split_lines(b"".join(head).decode(errors="replace"))
    if stated := re.fullmatch(r'"?sep=([\t;,| ])"?\s*', lines[0]):  # Excel's hint
        lines[0], delimiter = "\n", delimiter or stated[1]
    is_guessed = not delimiter
    delimiter = named_delimiter(delimiter) if delimiter else guess_delimiter(lines)
    if delimiter == " ":
        lines[0] = lines[0].removeprefix("# ")  # numpy.savetxt's header
    elif any(line.count(delimiter) > MOST_COLUMNS for line in lines):
        raise InputError(
            tr(
                "{name}: a line has more than {most_columns:,} columns, which is the limit.",
                name=name,
                most_columns=MOST_COLUMNS,
            ),
        )
    parsed = list(records(lines, delimiter))
    first_rows = [cells for _, cells in parsed]
    if not any(map(any, first_rows)):
        raise InputError(tr("{name}: the file is empty. It should hold a row for each example.", name=name))

    details = {"format": "text", "delimiter": delimiter_name(delimiter)}
    whole = [] if not options.may_be_matrix else _short_text(path)
    if whole and (found := matrices_in_text(name, whole, _cells_by_line(whole, delimiter), delimiter, options.sheet)):
        return replace(found, details=details)
    if has_markdown_table(lines):
        return read_markdown(name, split_lines(path.read_bytes().decode("utf-8-sig", errors="replace")))
    if is_guessed and delimiter == SPACES:
        refuse_split_labels(name, first_rows)

    header = find_header(first_rows)
    names, height = _names_and_height(first_rows, header)
    lines_above = parsed[height - 1][0] if height else 0
    start = mark + sum(map(len, head[:lines_above]))
    index = _index(path, name, start, lines_above + 1)
    # Prose is often written with its quotes bare. Two of them would swallow the rows between.
    could_be_bare = index.spans_lines and (delimiter == "\t" or not index.is_unclosed)
    has_bare_quotes = could_be_bare and _every_line_is_full(path, start, delimiter, len(names))
    if has_bare_quotes:
        index = _index(path, name, start, lines_above + 1, quotes_span_lines=False)
    columns, repeated = column_names(names)
    numbers = range(1, index.rows + 1)
    segment = TextRows(name, path.absolute(), delimiter, columns, numbers, index.offsets, index.lines, has_bare_quotes)
    titles = tuple(tuple(row) for row in first_rows[: header.start] if any(row))
    row_bytes = float(index.offsets[-1] - start) / max(1, index.rows)
    table = Table(name, columns, (segment,), details, header.names is not None, repeated, titles, row_bytes=row_bytes)
    return (
        table.with_notes(of_files.BareQuotes(level=warning_if(delimiter != "\t"), files=[name]))
        if has_bare_quotes
        else table
    )
