"""An index of a text file's rows, made in one pass, by which any block of them can be read alone."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from reportgen.core.arrays import Array
from reportgen.errors import InputError
from reportgen.read.formats.raw_files import blocks
from reportgen.read.formats.text_rows import LINE_FEED, QUOTE, outside_quotes
from reportgen.read.limits import LONGEST_LINE
from reportgen.read.table import BLOCK_ROWS, count_blocks
from reportgen.words.messages import message


class RowIndex(NamedTuple):
    """Where each block of BLOCK_ROWS rows is."""

    rows: int
    offsets: Array  # of each block of rows, and of the end
    lines: Array  # the line number at each offset
    has_quotes_across_lines: bool
    ends_in_quotes: bool


def index_rows(path: Path, name: str, start: int, first_line: int, quotes_span_lines: bool = True) -> RowIndex:
    """Index the rows from the offset `start` on. Unless `quotes_span_lines`, every line is a row."""
    scanner = _Scanner(name, start, first_line, quotes_span_lines)
    for data in blocks(path, start):
        scanner.scan(data)
    return scanner.index()


class _Scanner:
    """Goes through a file's bytes in order, and notes where every BLOCK_ROWS-th row starts."""

    def __init__(self, name: str, start: int, first_line: int, quotes_span_lines: bool) -> None:
        self.name = name
        self.quotes_span_lines = quotes_span_lines
        # How far the scan has come.
        self.offset = start
        self.line = first_line
        self.line_start = start
        self.row_start = start
        self.in_quotes = False
        # What it has found.
        self.rows = 0
        self.block_offsets = [np.array([start])]
        self.block_lines = [np.array([first_line])]
        self.has_quotes_across_lines = False

    def scan(self, data: bytes) -> None:
        """Take in the next bytes of the file."""
        line_feeds = np.flatnonzero(np.frombuffer(data, np.uint8) == LINE_FEED)
        first_line_end = line_feeds[0] if len(line_feeds) else len(data)
        if self.offset + first_line_end - self.line_start > LONGEST_LINE:
            raise InputError(message("read.line_too_long", name=self.name, line=self.line))

        row_ends = self._row_ends(data, line_feeds)
        first_block_end = (BLOCK_ROWS - 1 - self.rows) % BLOCK_ROWS
        block_ends = row_ends[first_block_end::BLOCK_ROWS]
        self.block_offsets.append(line_feeds[block_ends] + self.offset + 1)
        self.block_lines.append(block_ends + self.line + 1)

        if len(row_ends):
            self.row_start = self.offset + int(line_feeds[row_ends[-1]]) + 1
        if len(line_feeds):
            self.line_start = self.offset + int(line_feeds[-1]) + 1
        self.rows += len(row_ends)
        self.line += len(line_feeds)
        self.offset += len(data)

    def _row_ends(self, data: bytes, line_feeds: Array) -> Array:
        """Find which of the line feeds end a row, as positions among them, and keep track of open quotes."""
        if not self.quotes_span_lines or not (self.in_quotes or b'"' in data):
            return np.arange(len(line_feeds))
        quotes = np.flatnonzero(np.frombuffer(data, np.uint8) == QUOTE)
        row_ends = np.flatnonzero(outside_quotes(line_feeds, quotes, self.in_quotes))
        if len(row_ends) < len(line_feeds):
            self.has_quotes_across_lines = True
        if len(quotes) % 2:
            self.in_quotes = not self.in_quotes
        if self.offset - self.row_start >= LONGEST_LINE:
            self.in_quotes = False  # No cell is that long: the quote was a stray one, such as an inch mark.
        return row_ends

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
            has_quotes_across_lines=self.has_quotes_across_lines,
            ends_in_quotes=self.in_quotes,
        )
