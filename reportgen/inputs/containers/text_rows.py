"""Parsing a stretch of delimited UTF-8 text.

Polars is fast, but pads short rows silently and gives no line numbers. So it reads only text that is
proven regular; the rest goes through the csv module, which can say where a fault is.
"""

import csv
import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from reportgen.batch import Array
from reportgen.errors import InputError
from reportgen.inputs.containers.dialect import records, split_lines
from reportgen.inputs.table import GRANULE, Chunk, Request

LINE_FEED, QUOTE = ord("\n"), ord('"')


def outside_quotes(positions: Array, quotes: Array, starts_inside: bool = False) -> Array:
    return np.asarray((np.searchsorted(quotes, positions) & 1) == starts_inside)


def _has_blank_row(data: bytes, text: Array, ends: Array, delimiter: str) -> bool:
    """The slow search is needed only if some record starts like a blank one."""
    filler = b'" \t\r' + delimiter.encode()
    is_filler = np.zeros(256, dtype=bool)
    is_filler[[*filler, LINE_FEED]] = True
    starts = np.concatenate([[0], ends[:-1] + 1])
    starts = starts[is_filler.take(text.take(starts))]
    if not (is_filler[text.take(starts + 1, mode="clip")] | (text[starts] == LINE_FEED)).any():
        return False
    return bool(re.search(b"\n[%s]*\n" % re.escape(filler), b"\n" + data))


def _regular_lines(data: bytes, delimiter: str, width: int, keep_blank: bool) -> Array | None:
    """The line on which each record starts, if every record has `width` cells and plain quoting."""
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
    if width > 1 and not (
        (marks[width - 2 :: width - 1] < ends).all() and (marks[width - 1 :: width - 1] > ends[:-1]).all()
    ):
        return None
    return lines if keep_blank or not _has_blank_row(data, text, ends, delimiter) else None


@dataclass(frozen=True)
class TextRows:
    name: str
    path: Path
    delimiter: str
    columns: tuple[str, ...]
    rows: int
    offsets: Array  # where each granule starts, and where the last ends
    lines: Array  # the line number at each offset

    def cut(self, start: int, stop: int) -> "TextRows":
        span = slice(start // GRANULE, -(-stop // GRANULE) + 1)
        return replace(self, rows=stop - start, offsets=self.offsets[span], lines=self.lines[span])

    def read(self, request: Request) -> Chunk:
        with self.path.open("rb") as stream:
            stream.seek(self.offsets[0])
            data = stream.read(self.offsets[-1] - self.offsets[0])
        if not data.endswith(b"\n"):
            data += b"\n"
        lines, frame = _regular_lines(data, self.delimiter, len(self.columns), request.keep_blank), None
        for numeric in dict.fromkeys([request.numeric, frozenset()]):
            if frame is None and lines is not None:
                frame = self._fast(data, request.columns, numeric, len(lines))
        if frame is None or lines is None:
            frame, lines = self._careful(data.decode(errors="replace"), request)
        return Chunk(frame, lambda row: self._place(int(lines[row])))

    def _place(self, lines_down: int) -> str:
        return f"{self.name}, line {self.lines[0] + lines_down}"

    def _fast(self, data: bytes, columns: tuple[str, ...], numeric: frozenset[str], rows: int) -> pl.DataFrame | None:
        position = {name: at for at, name in enumerate(self.columns)}
        try:
            frame = pl.read_csv(
                data,
                has_header=False,
                separator=self.delimiter,
                schema={name: pl.Float64 if name in numeric else pl.String for name in self.columns},
                columns=sorted(position[name] for name in columns),
            )
        except pl.exceptions.PolarsError:
            return None
        return frame if frame.height == rows else None

    def _records(self, text: str) -> list[tuple[int, list[str]]]:
        padding = "" if self.delimiter == " " else rf'(?<=") +(?=[{re.escape(self.delimiter)}\r\n])'
        lines = split_lines(re.sub(padding, "", text) if padding and '" ' in text else text)
        parsed: list[tuple[int, list[str]]] = []
        try:
            for record in records(lines, self.delimiter, strict=True):
                parsed.append(record)
        except csv.Error:
            unquoted = list(records(lines, self.delimiter, quotes=False))
            # Tab-separated files often hold prose with bare quotes, and quote nothing.
            if self.delimiter == "\t" and all(len(cells) in (0, len(self.columns)) for _, cells in unquoted):
                return unquoted
            raise InputError(
                f"{self._place(parsed[-1][0] if parsed else 0)}: a quote opens a cell and does not close it. "
                'Close it, and write a quote inside a cell as "".'
            ) from None
        return parsed

    def _careful(self, text: str, request: Request) -> tuple[pl.DataFrame, Array]:
        width, rows, lines, start = len(self.columns), [], [], 0
        for end, cells in self._records(text):
            if any(cells) or (request.keep_blank and max(1, len(cells)) == width):
                if max(1, len(cells)) < width or any(cells[width:]):
                    hint = "Quote cells that hold the delimiter." if len(cells) > width else "Is the file cut short?"
                    raise InputError(
                        f"{self._place(start)}: this row has {len(cells)} cells where {width} are expected. "
                        f"Mend or delete the row. {hint}"
                    )
                rows.append(cells or [""])
                lines.append(start)
            start = end
        position = {name: at for at, name in enumerate(self.columns)}
        series = [pl.Series(name, [row[position[name]] or None for row in rows], pl.String) for name in request.columns]
        return pl.DataFrame(series), np.array(lines)
