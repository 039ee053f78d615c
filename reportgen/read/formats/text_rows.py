"""Parsing a stretch of delimited UTF-8 text.

Polars is fast, but pads short rows silently and gives no line numbers. So it reads only text that is
proven regular; the rest goes through the csv module, which can say where a fault is.
"""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from reportgen.core.arrays import Array
from reportgen.errors import InputError
from reportgen.read.limits import LONGEST_LINE
from reportgen.read.table import BLOCK_ROWS, Chunk, Request, Segment
from reportgen.words.messages import tr

LINE_FEED, QUOTE = ord("\n"), ord('"')
_Record = tuple[int, list[str]]  # the number of lines read so far, and the stripped cells


def split_lines(text: str) -> list[str]:
    """Split at line feeds only. A carriage return elsewhere would stop the csv module, so it becomes a space."""
    return [line.rstrip("\r").replace("\r", " ") + "\n" for line in text.removesuffix("\n").split("\n")]


def records(lines: list[str], delimiter: str, strict: bool = False, quotes: bool = True) -> Iterator[_Record]:
    """Parse lines with the csv module. A space as the delimiter means any run of white space."""
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    if delimiter == " ":
        lines = [line.replace("\t", " ").strip() + "\n" for line in lines]
    quoting = csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict, quoting=quoting)  # type: ignore[arg-type]
    for cells in reader:
        yield reader.line_num, [cell.strip() for cell in cells]


def _unquoted(cell: str) -> str:
    quoted = re.fullmatch(r'"((?:[^"]|"")*)"', cell.strip())
    return (quoted[1].replace('""', '"') if quoted else cell).strip()


def outside_quotes(positions: Array, quotes: Array, starts_inside: bool = False) -> Array:
    """Tell which positions have an even number of quotes before them."""
    return np.asarray((np.searchsorted(quotes, positions) & 1) == starts_inside)


def _has_blank_row(data: bytes, text: Array, ends: Array, delimiter: str) -> bool:
    filler = b'" \t\r' + delimiter.encode()
    is_filler = np.zeros(256, dtype=bool)
    is_filler[[*filler, LINE_FEED]] = True
    starts = np.concatenate([[0], ends[:-1] + 1])
    starts = starts[is_filler.take(text.take(starts))]
    # The slow search is needed only if some record starts like a blank one.
    if not (is_filler[text.take(starts + 1, mode="clip")] | (text[starts] == LINE_FEED)).any():
        return False
    return bool(re.search(b"\n[%s]*\n" % re.escape(filler), b"\n" + data))


def _regular_lines(data: bytes, delimiter: str, width: int, keep_blank: bool) -> Array | None:
    """Return the line on which each record starts, if every record has `width` cells and plain quoting."""
    text = np.frombuffer(data, np.uint8)
    ends, marks = np.flatnonzero(text == LINE_FEED), np.flatnonzero(text == ord(delimiter))
    lines = np.arange(len(ends))
    if b'"' in data:
        quotes = np.flatnonzero(text == QUOTE)
        if len(quotes) % 2 or not np.isin(text[quotes[0::2] - 1], (LINE_FEED, QUOTE, ord(delimiter))).all():
            return None
        closing = np.flatnonzero(outside_quotes(ends, quotes))
        ends, marks = ends[closing], marks[outside_quotes(marks, quotes)]
        lines = np.concatenate([[0], closing[:-1] + 1])
    if len(marks) != len(ends) * (width - 1):
        return None
    if width > 1:
        last_marks, next_first_marks = marks[width - 2 :: width - 1], marks[width - 1 :: width - 1]
        if not ((last_marks < ends).all() and (next_first_marks > ends[:-1]).all()):
            return None
    return lines if keep_blank or not _has_blank_row(data, text, ends, delimiter) else None


@dataclass(frozen=True)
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

    def __len__(self) -> int:
        return len(self.numbers)

    def cut(self, start: int, stop: int) -> "TextRows":
        span = slice(start // BLOCK_ROWS, -(-stop // BLOCK_ROWS) + 1)
        return replace(self, numbers=self.numbers[start:stop], offsets=self.offsets[span], lines=self.lines[span])

    def read(self, request: Request) -> Chunk:
        with self.path.open("rb") as stream:
            stream.seek(self.offsets[0])
            data = stream.read(self.offsets[-1] - self.offsets[0])
        if not data.endswith(b"\n"):
            data += b"\n"
        return self._read_with_polars(data, request) or self._read_with_csv(data.decode(errors="replace"), request)

    def _place(self, lines_down: int) -> str:
        return tr("{name}, line {lines}", name=self.name, lines=self.lines[0] + lines_down)

    def _read_with_polars(self, data: bytes, request: Request) -> Chunk | None:
        lines = _regular_lines(data, self.delimiter, len(self.columns), request.keep_blank)
        if lines is None or (self.has_bare_quotes and len(lines) < data.count(b"\n")):
            return None
        position = {name: at for at, name in enumerate(self.columns)}
        wanted = sorted(position[name] for name in request.columns)
        for numeric in dict.fromkeys([request.numeric, frozenset()]):
            schema = {name: pl.Float64 if name in numeric else pl.String for name in self.columns}
            with suppress(pl.exceptions.PolarsError):
                frame = pl.read_csv(data, has_header=False, separator=self.delimiter, schema=schema, columns=wanted)
                if frame.height == len(lines):
                    numbers = range(self.numbers.start, self.numbers.start + len(lines))
                    return Chunk(frame, lambda row: self._place(int(lines[row])), numbers)
        return None

    def _records(self, text: str) -> list[_Record]:
        if self.delimiter != " " and '" ' in text:
            text = re.sub(rf'(?<=") +(?=[{re.escape(self.delimiter)}\r\n])', "", text)  # padding after a quote
        lines, parsed = split_lines(text), list[_Record]()
        if self.has_bare_quotes:
            return [(at, list(map(_unquoted, line.split(self.delimiter)))) for at, line in enumerate(lines, 1)]
        try:
            for record in records(lines, self.delimiter, strict=True):
                parsed.append(record)
        except csv.Error:
            unquoted = list(records(lines, self.delimiter, quotes=False))
            # Tab-separated files often hold prose with bare quotes, and quote nothing.
            if self.delimiter == "\t" and all(len(cells) in (0, len(self.columns)) for _, cells in unquoted):
                return unquoted
            raise InputError(
                tr(
                    "{place}: a quote opens a cell and does not close it. Close it, and write a quote inside a cell as "
                    '"".',
                    place=self._place(parsed[-1][0] if parsed else 0),
                ),
            ) from None
        return parsed

    def _read_with_csv(self, text: str, request: Request) -> Chunk:
        width, start = len(self.columns), 0
        rows, lines, numbers = [], [], []
        for number, (end, cells) in enumerate(self._records(text), self.numbers.start):
            if any(cells) or (request.keep_blank and max(1, len(cells)) == width):
                if max(1, len(cells)) < width or any(cells[width:]):
                    hint = (
                        tr("Quote cells that hold the delimiter.")
                        if len(cells) > width
                        else tr("Is the file cut short?")
                    )
                    raise InputError(
                        tr(
                            "{place}: this row has {count} cells where {width} are expected. "
                            "Mend or delete the row. {hint}",
                            place=self._place(start),
                            count=len(cells),
                            width=width,
                            hint=hint,
                        ),
                    )
                rows.append(cells or [""])
                lines.append(start)
                numbers.append(number)
            start = end
        position = {name: at for at, name in enumerate(self.columns)}
        series = [pl.Series(name, [row[position[name]] or None for row in rows], pl.String) for name in request.columns]
        return Chunk(pl.DataFrame(series), lambda row: self._place(lines[row]), np.array(numbers, np.int64))
