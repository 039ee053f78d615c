"""An index of a text file's rows, made in one pass, by which any block of them can be read alone."""

import re
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from reportgen.core.arrays import Array
from reportgen.errors import InputError
from reportgen.read.formats.delimiters import SPACES
from reportgen.read.formats.raw_files import BLOCK_BYTES
from reportgen.read.formats.text_rows import LINE_FEED, QUOTE, all_open_cells, outside_quotes
from reportgen.read.limits import LONGEST_LINE
from reportgen.read.table import BLOCK_ROWS, count_blocks
from reportgen.words.messages import message


class RowIndex(NamedTuple):
    """Where each block of BLOCK_ROWS rows is."""

    rows: int
    offsets: Array  # of each block of rows, and of the end
    lines: Array  # the line number at each offset
    has_unpaired_quotes: bool  # Some line has an odd number of them.
    ends_in_quotes: bool


def index_rows(path: Path, name: str, start: int, first_line: int, delimiter: str | None = None) -> RowIndex:
    """Index the rows from the offset `start` on.

    Given the `delimiter`, quoted cells are found, and may span lines. Without it, every line is a row.
    """
    scanner = _Scanner(name, start, first_line, delimiter)
    with path.open("rb") as stream:
        stream.seek(start)
        while lines := _read_lines(stream):
            scanner.scan(lines)
    return scanner.index()


def _read_lines(stream: BinaryIO) -> bytes:
    """Read a block, and on to the end of its last line. That end is found first, to spare joining two copies."""
    start = stream.tell()
    stream.seek(start + BLOCK_BYTES)
    rest_of_line = stream.readline(LONGEST_LINE + 1)
    stream.seek(start)
    return stream.read(BLOCK_BYTES + len(rest_of_line))


def _enclosing_quotes(data: bytes, delimiter: str, starts_inside: bool) -> Array:
    """Find the quotes that open or close a cell. As in the csv module, one within a cell, as in `5" disk`, is text."""
    cell_start = r"(?<![^\n\t ])" if delimiter == SPACES else rf"(?<![^\n{re.escape(delimiter)}]) *+"
    quoted_cell = rf'{cell_start}(")(?:[^"]++|"")*+(")?'.encode()
    reopening = b'"' if starts_inside else b""
    positions = [cell.start(quote) for cell in re.finditer(quoted_cell, reopening + data) for quote in (1, 2)]
    in_data = np.array(positions, np.intp) - len(reopening)
    return in_data[in_data >= 0]  # A closing quote that is missing has the position -1.


class _Scanner:
    """Goes through a file's bytes in order, and notes where every BLOCK_ROWS-th row starts."""

    def __init__(self, name: str, start: int, first_line: int, delimiter: str | None) -> None:
        self.name = name
        self.delimiter = delimiter
        # How far the scan has come.
        self.offset = start
        self.line = first_line
        self.row_start = start
        self.in_quotes = False
        # What it has found.
        self.rows = 0
        self.block_offsets = [np.array([start])]
        self.block_lines = [np.array([first_line])]
        self.has_unpaired_quotes = False

    def scan(self, data: bytes) -> None:
        """Take in the next lines of the file. Only the last can be too long, since the others lie in one block."""
        last_line_start = data.rfind(b"\n", 0, -1) + 1
        if len(data) - last_line_start > LONGEST_LINE:
            line = self.line + data.count(b"\n", 0, last_line_start)
            raise InputError(message("read.line_too_long", name=self.name, line=line))

        line_feeds = np.flatnonzero(np.frombuffer(data, np.uint8) == LINE_FEED)
        row_ends = self._row_ends(data, line_feeds)
        first_block_end = (BLOCK_ROWS - 1 - self.rows) % BLOCK_ROWS
        block_ends = row_ends[first_block_end::BLOCK_ROWS]
        self.block_offsets.append(line_feeds[block_ends] + self.offset + 1)
        self.block_lines.append(block_ends + self.line + 1)

        if len(row_ends):
            self.row_start = self.offset + int(line_feeds[row_ends[-1]]) + 1
        self.rows += len(row_ends)
        self.line += len(line_feeds)
        self.offset += len(data)

    def _row_ends(self, data: bytes, line_feeds: Array) -> Array:
        """Find which of the line feeds end a row, as positions among them, and keep track of open quotes."""
        if self.delimiter is None or not (self.in_quotes or b'"' in data):
            return np.arange(len(line_feeds))
        text = np.frombuffer(data, np.uint8)
        quotes = np.flatnonzero(text == QUOTE)
        ends_row = outside_quotes(line_feeds, quotes, self.in_quotes)
        if not ends_row.all():
            self.has_unpaired_quotes = True

        # To take the quotes in pairs is far quicker than a search, and is right unless one is within a cell.
        first_of_pairs = quotes[int(self.in_quotes) :: 2]
        if not all_open_cells(text, first_of_pairs, self.delimiter):
            quotes = _enclosing_quotes(data, self.delimiter, self.in_quotes)
            ends_row = outside_quotes(line_feeds, quotes, self.in_quotes)

        if len(quotes) % 2:
            self.in_quotes = not self.in_quotes
        if self.offset - self.row_start >= LONGEST_LINE:
            self.in_quotes = False  # No cell is that long: the quote was a stray one.
        return np.flatnonzero(ends_row)

    def index(self) -> RowIndex:
        """Return the index, once the whole file is scanned."""
        has_unended_row = self.offset > self.row_start
        rows = self.rows + 1 if has_unended_row else self.rows
        block_count = count_blocks(rows)
        block_starts = np.concatenate(self.block_offsets)[:block_count]
        return RowIndex(
            rows=rows,
            offsets=np.append(block_starts, self.offset),
            lines=np.concatenate(self.block_lines)[: block_count + 1],
            has_unpaired_quotes=self.has_unpaired_quotes,
            ends_in_quotes=self.in_quotes,
        )
