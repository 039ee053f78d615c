"""Parsing a stretch of delimited UTF-8 text.

Polars is fast, but pads short rows silently and gives no line numbers. So it reads only text that is
proven regular; the rest goes through the csv module, which can say where a fault is.
"""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from reportgen.core.arrays import Array
from reportgen.errors import InputError
from reportgen.read.formats.delimiters import SPACES
from reportgen.read.limits import LONGEST_LINE
from reportgen.read.table import BLOCK_ROWS, Chunk, Request, Segment, count_blocks
from reportgen.words.messages import message

LINE_FEED = ord("\n")
QUOTE = ord('"')

# The number of a row's last line, from 1, and its stripped cells. A named tuple would slow the parsing of each row.
Record = tuple[int, list[str]]


def split_lines(text: str) -> list[str]:
    """Split at line feeds only. A carriage return elsewhere would stop the csv module, so it becomes a space."""
    lines = text.removesuffix("\n").split("\n")
    return [line.rstrip("\r").replace("\r", " ") + "\n" for line in lines]


def decoded_lines(data: bytes) -> list[str]:
    """Split UTF-8 into lines, without any byte order mark."""
    return split_lines(data.decode("utf-8-sig", errors="replace"))


def records(lines: list[str], delimiter: str, strict: bool = False) -> Iterator[Record]:
    """Parse lines with the csv module. If `strict`, bad quoting raises csv.Error."""
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    if delimiter == SPACES:
        lines = [line.replace("\t", " ").strip() + "\n" for line in lines]
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    for cells in reader:
        yield reader.line_num, [cell.strip() for cell in cells]


def outside_quotes(positions: Array, quotes: Array, starts_inside: bool = False) -> Array:
    """Tell which positions are outside quotes, from the sorted positions of all the quote marks."""
    return np.asarray((np.searchsorted(quotes, positions) & 1) == starts_inside)


def _unquoted(cell: str) -> str:
    """Strip a cell, and its quotes if they enclose all of it."""
    cell = cell.strip()
    if enclosed := re.fullmatch(r'"((?:[^"]|"")*)"', cell):
        return enclosed[1].replace('""', '"').strip()
    return cell


def _regular_row_lines(data: bytes, delimiter: str, width: int, keep_blank: bool) -> Array | None:
    """Return the line on which each row starts, from 0, if the text is regular. Else None.

    It is regular if every row has `width` cells, quotes open only at a cell's start, and no row has to be skipped.
    """
    text = np.frombuffer(data, np.uint8)
    row_ends = np.flatnonzero(text == LINE_FEED)
    delimiters = np.flatnonzero(text == ord(delimiter))
    row_lines = np.arange(len(row_ends))
    if b'"' in data:
        quotes = np.flatnonzero(text == QUOTE)
        if len(quotes) % 2 or not all_open_cells(text, quotes[0::2], delimiter):
            return None
        last_lines = np.flatnonzero(outside_quotes(row_ends, quotes))
        row_ends = row_ends[last_lines]
        delimiters = delimiters[outside_quotes(delimiters, quotes)]
        row_lines = np.concatenate([[0], last_lines[:-1] + 1])
    if not _every_row_has(width - 1, delimiters, row_ends):
        return None
    if not keep_blank and _has_blank_row(data, row_ends, delimiter):
        return None
    return row_lines


def all_open_cells(text: Array, quotes: Array, delimiter: str) -> bool:
    """Tell whether each of the quotes at these positions stands at a cell's start, or doubles the one before it."""
    before = text.take(quotes - 1)
    return bool(((before == LINE_FEED) | (before == QUOTE) | (before == ord(delimiter))).all())


def _every_row_has(per_row: int, delimiters: Array, row_ends: Array) -> bool:
    """Tell whether each row has `per_row` delimiters, from their positions and those of the rows' ends."""
    if len(delimiters) != len(row_ends) * per_row:
        return False
    if not per_row:
        return True
    last_of_row = delimiters[per_row - 1 :: per_row]
    first_of_next_row = delimiters[per_row::per_row]
    return bool((last_of_row < row_ends).all() and (first_of_next_row > row_ends[:-1]).all())


def _has_blank_row(data: bytes, row_ends: Array, delimiter: str) -> bool:
    """Tell whether some row holds nothing but delimiters, quotes and white space."""
    text = np.frombuffer(data, np.uint8)
    filler = b'" \t\r' + delimiter.encode()
    is_filler = np.zeros(256, dtype=bool)
    is_filler[[*filler, LINE_FEED]] = True
    # The slow search is needed only if the first two bytes of some row are those of a blank one.
    starts = np.concatenate([[0], row_ends[:-1] + 1])
    starts = starts[is_filler.take(text.take(starts))]
    is_empty = text[starts] == LINE_FEED
    goes_on_blank = is_filler[text.take(starts + 1, mode="clip")]
    if not (is_empty | goes_on_blank).any():
        return False
    return bool(re.search(b"\n[%s]*\n" % re.escape(filler), b"\n" + data))


@dataclass(frozen=True, kw_only=True)
class TextRows(Segment):
    """A stretch of a text file."""

    name: str
    path: Path
    delimiter: str
    columns: tuple[str, ...]
    numbers: range
    offsets: Array  # where each block of rows starts, and where the last ends
    lines: Array  # the line number at each offset
    has_bare_quotes: bool = False  # so each line is a row, whatever its quotes

    @property
    def needs_parsing(self) -> bool:
        return True

    def __len__(self) -> int:
        return len(self.numbers)

    def cut(self, start: int, stop: int) -> "TextRows":
        bounds = slice(start // BLOCK_ROWS, count_blocks(stop) + 1)
        return replace(self, numbers=self.numbers[start:stop], offsets=self.offsets[bounds], lines=self.lines[bounds])

    def read(self, request: Request) -> Chunk:
        data = self._bytes()
        return self._read_with_polars(data, request) or self._read_with_csv(data.decode(errors="replace"), request)

    def all_records(self) -> list[Record]:
        """Split the rows into cells, whatever their widths, and blank ones too."""
        return self._records(self._bytes().decode(errors="replace"))

    def up_to(self, rows: int) -> "TextRows":
        """Keep so many rows, which need not be whole blocks."""
        last_block = self.cut((rows - 1) // BLOCK_ROWS * BLOCK_ROWS, rows)
        line_count, _ = last_block.all_records()[len(last_block) - 1]
        kept_lines = last_block._bytes().split(b"\n")[:line_count]
        end = last_block.offsets[0] + sum(len(line) + 1 for line in kept_lines)
        kept = self.cut(0, rows)
        return replace(kept, offsets=np.append(kept.offsets[:-1], end))

    def _bytes(self) -> bytes:
        """Read the stretch, with a line feed at its end."""
        with self.path.open("rb") as stream:
            stream.seek(self.offsets[0])
            data = stream.read(self.offsets[-1] - self.offsets[0])
        return data if data.endswith(b"\n") else data + b"\n"

    def _place(self, lines_down: int) -> str:
        return message("read.at_line", name=self.name, number=self.lines[0] + lines_down)

    def _positions(self, names: tuple[str, ...]) -> list[int]:
        position_of = {name: position for position, name in enumerate(self.columns)}
        return [position_of[name] for name in names]

    def _read_with_polars(self, data: bytes, request: Request) -> Chunk | None:
        """Read regular text. Return None for any other."""
        row_lines = _regular_row_lines(data, self.delimiter, len(self.columns), request.keep_blank)
        if row_lines is None:
            return None
        if self.has_bare_quotes and len(row_lines) < data.count(b"\n"):
            return None
        wanted = sorted(self._positions(request.columns))
        # A column that should be numeric may hold other things, and is then read as text.
        attempts = [request.numeric, frozenset()] if request.numeric else [frozenset()]
        for numeric in attempts:
            schema = {name: pl.Float64 if name in numeric else pl.String for name in self.columns}
            try:
                frame = pl.read_csv(data, has_header=False, separator=self.delimiter, schema=schema, columns=wanted)
            except (pl.exceptions.PolarsError, OSError):  # Polars takes text that starts with `x^` for zlib.
                continue
            if frame.height == len(row_lines):
                numbers = range(self.numbers.start, self.numbers.start + frame.height)
                return Chunk(frame=frame, place=lambda row: self._place(int(row_lines[row])), numbers=numbers)
        return None

    def _read_with_csv(self, text: str, request: Request) -> Chunk:
        """Read any text. Blank rows are skipped, and one of another width is refused."""
        width = len(self.columns)
        rows = []
        row_lines = []
        numbers = []
        lines_down = 0
        for number, (last_line, cells) in enumerate(self._records(text), self.numbers.start):
            cells = cells or [""]
            if any(cells) or (request.keep_blank and len(cells) == width):
                if len(cells) < width or any(cells[width:]):
                    raise self._uneven_row(len(cells), lines_down, is_last=number == self.numbers[-1])
                rows.append(cells)
                row_lines.append(lines_down)
                numbers.append(number)
            lines_down = last_line

        series = []
        for name, position in zip(request.columns, self._positions(request.columns), strict=True):
            series.append(pl.Series(name, [row[position] or None for row in rows], pl.String))
        return Chunk(
            frame=pl.DataFrame(series),
            place=lambda row: self._place(row_lines[row]),
            numbers=np.array(numbers, np.int64),
        )

    def _uneven_row(self, cell_count: int, lines_down: int, is_last: bool) -> InputError:
        width = len(self.columns)
        if cell_count > width:
            key = "read.row_too_long"
        elif is_last and self.offsets[-1] >= self.path.stat().st_size:
            key = "read.last_row_too_short"
        else:
            key = "read.row_too_short"
        return InputError(message(key, place=self._place(lines_down), cells=cell_count, width=width))

    def _records(self, text: str) -> list[Record]:
        """Split text into rows of cells, and refuse a quote that is left open."""
        if self.delimiter != SPACES and '" ' in text:
            padding_after_quote = rf'(?<=") +(?=[{re.escape(self.delimiter)}\r\n])'
            text = re.sub(padding_after_quote, "", text)
        lines = split_lines(text)
        if self.has_bare_quotes:
            return self._record_of_each_line(lines)

        parsed: list[Record] = []
        try:
            for record in records(lines, self.delimiter, strict=True):
                parsed.append(record)
        except csv.Error:
            # Tab-separated files often hold prose with bare quotes, and quote nothing.
            by_line = self._record_of_each_line(lines)
            if self.delimiter == "\t" and all(len(cells) == len(self.columns) for _, cells in by_line if any(cells)):
                return by_line
            good_lines = parsed[-1][0] if parsed else 0
            raise InputError(message("read.unclosed_quote", place=self._place(good_lines))) from None
        return parsed

    def _record_of_each_line(self, lines: list[str]) -> list[Record]:
        """Split each line at every delimiter, whatever its quotes."""
        rows = [[_unquoted(cell) for cell in line.split(self.delimiter)] for line in lines]
        return list(enumerate(rows, 1))
