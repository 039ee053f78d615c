"""A table of cells that can be read in parts, and knows where each row came from."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Protocol, SupportsInt

import numpy as np
import polars as pl

from reportgen.core.arrays import Array
from reportgen.errors import InputError
from reportgen.findings.finding import Finding
from reportgen.read.vocabulary import UNCOMPUTED
from reportgen.words.messages import quoted, tr

BLOCK_ROWS = 256  # Segments are cut at multiples of this many rows.
_SAMPLE_BLOCKS = 8
_CHUNK_BYTES = 16 << 20
_CHUNK_ROWS = 1 << 18

Place = Callable[[int], str]  # where a row is, for a message: "data.csv, line 7"
# Rows' positions in their table, from 1 below the header. A range takes no memory.
RowNumbers = range | Array


def as_array(numbers: RowNumbers) -> Array:
    """Return row numbers as an array."""
    return np.arange(numbers.start, numbers.stop) if isinstance(numbers, range) else numbers


def join_numbers(parts: Sequence[RowNumbers]) -> RowNumbers:
    """Concatenate row numbers, as a range if they run on without a gap."""
    ranges = [part for part in parts if isinstance(part, range)]
    if len(ranges) == len(parts) and all(a.stop == b.start for a, b in pairwise(ranges)):
        return range(ranges[0].start, ranges[-1].stop)
    return np.concatenate([as_array(part) for part in parts])


@dataclass(frozen=True)
class Request:
    """Which columns to read, and how."""

    columns: tuple[str, ...]
    numeric: frozenset[str] = frozenset()  # a hint: these may be parsed as numbers straight away
    keep_blank: bool = False  # a row of empty cells can be a row of empty label sets


@dataclass(frozen=True)
class Chunk:
    """Some rows that have been read."""

    frame: pl.DataFrame
    place: Place
    numbers: RowNumbers

    def error(self, row: SupportsInt, column: str, problem: str) -> InputError:
        """Make the error for one cell."""
        if UNCOMPUTED in problem:
            problem = tr("the formula has no stored result. Open the workbook in a spreadsheet, and save it.")
        return InputError(
            tr(
                "{place}, column {column}: {problem}",
                place=self.place(int(row)),
                column=quoted(column),
                problem=problem,
            ),
        )

    def take(self, rows: Array) -> "Chunk":
        """Select rows by position."""
        return Chunk(self.frame[rows], lambda row: self.place(int(rows[row])), as_array(self.numbers)[rows])


def join_chunks(chunks: Sequence[Chunk]) -> Chunk:
    """Join chunks end to end."""
    starts = [0, *accumulate(chunk.frame.height for chunk in chunks)]
    places = [chunk.place for chunk in chunks]

    def place(row: int) -> str:
        at = bisect_right(starts, row) - 1
        return places[at](row - starts[at])

    try:
        frame = pl.concat([chunk.frame for chunk in chunks], how="vertical_relaxed")
    except pl.exceptions.PolarsError as error:
        raise InputError(
            tr("{places}: the parts hold different kinds of values ({error}).", places=places[0](0), error=error),
        ) from None
    return Chunk(frame, place, join_numbers([chunk.numbers for chunk in chunks]))


class Segment(Protocol):
    """A run of rows that can be read on request. It is small enough to send to a worker, unless it is `InMemory`."""

    def __len__(self) -> int:
        """Count the rows, blank ones too."""

    def cut(self, start: int, stop: int) -> "Segment":
        """Narrow to these rows. `start` is a multiple of BLOCK_ROWS."""

    def read(self, request: Request) -> Chunk:
        """Read the rows."""


@dataclass(frozen=True)
class InMemory(Segment):
    """Rows that are in memory."""

    chunk: Chunk
    has_blank_rows: bool = False

    def __len__(self) -> int:
        return self.chunk.frame.height

    def cut(self, start: int, stop: int) -> "InMemory":
        whole = self.chunk
        part = Chunk(whole.frame[start:stop], lambda row: whole.place(start + row), whole.numbers[start:stop])
        return replace(self, chunk=part)

    def read(self, request: Request) -> Chunk:
        frame = self.chunk.frame
        chunk = replace(self.chunk, frame=pl.DataFrame([frame.get_column(name) for name in request.columns]))
        if not self.has_blank_rows or request.keep_blank:
            return chunk
        return chunk.take(np.flatnonzero(frame.select(pl.any_horizontal(pl.all().is_not_null())).to_numpy()))


@dataclass(frozen=True)
class Table:
    """A file, a folder of part files, or arrays from Python."""

    name: str
    columns: tuple[str, ...]
    segments: tuple[Segment, ...]
    details: dict[str, str]  # how it was read: format, delimiter, encoding, sheet...
    has_header: bool = True
    repeated: frozenset[str] = frozenset()  # names that the header has more than once
    titles: tuple[tuple[str, ...], ...] = ()  # rows above the header
    classes: tuple[str, ...] | None = None  # names for the places of a vector in a cell
    matrices: tuple[tuple[str, "Table"], ...] = ()  # by name, where a file holds several confusion matrices
    unread: tuple[str, ...] = ()  # lists in a JSON file that are no columns
    row_bytes: float = 0.0
    sha256: str | None = None
    notes: tuple[Finding, ...] = ()  # what was assumed in reading it
    folder: Path = Path()  # that the paths in its cells start from

    @property
    def rows(self) -> int:
        """Count the rows, blank ones too."""
        return sum(map(len, self.segments))

    @property
    def is_in_memory(self) -> bool:
        """Tell whether all rows have been read already."""
        return all(isinstance(segment, InMemory) for segment in self.segments)

    @property
    def chunk_rows(self) -> int:
        """Return how many rows to read at a time: a power of two, so that tables of other widths can be cut alike."""
        fitting = int(_CHUNK_BYTES / max(self.row_bytes, 8.0 * len(self.columns)))
        return min(_CHUNK_ROWS, max(BLOCK_ROWS, 1 << max(0, fitting.bit_length() - 1)))

    def parts(self, rows: int | None = None) -> list[Segment]:
        """Cut the table into parts of `rows`. By default they have `chunk_rows`, and what is in memory stays whole."""
        if rows is None and self.is_in_memory:
            return list(self.segments)
        rows = rows or self.chunk_rows
        return [
            segment.cut(start, min(len(segment), start + rows))
            for segment in self.segments
            for start in range(0, len(segment), rows)
        ]

    @cached_property
    def sample(self) -> Chunk:
        """Read blocks of rows from all along the table, since files are often sorted by class."""
        blocks = [0, *accumulate(-(-len(segment) // BLOCK_ROWS) for segment in self.segments)]
        chunks = []
        for block in sorted({step * blocks[-1] // _SAMPLE_BLOCKS for step in range(_SAMPLE_BLOCKS)}):
            at = bisect_right(blocks, block) - 1
            start, segment = (block - blocks[at]) * BLOCK_ROWS, self.segments[at]
            chunks.append(segment.cut(start, min(len(segment), start + BLOCK_ROWS)).read(Request(self.columns)))
        return join_chunks(chunks)

    @property
    def sample_is_whole(self) -> bool:
        """Tell whether the sample has every row."""
        return sum(-(-len(segment) // BLOCK_ROWS) for segment in self.segments) <= _SAMPLE_BLOCKS

    def read(self, request: Request) -> Chunk:
        """Read all rows."""
        context = copy_context()  # It holds the language of messages, and threads do not inherit it.
        with ThreadPoolExecutor(2) as pool:
            return join_chunks(list(pool.map(lambda part: context.copy().run(part.read, request), self.parts())))

    def with_rows(self, chunk: Chunk) -> "Table":
        """Return this table with other rows and columns, which were made from it."""
        return replace(self, columns=tuple(chunk.frame.columns), segments=(InMemory(chunk),))

    def with_notes(self, *notes: Finding) -> "Table":
        """Return this table with more notes."""
        return replace(self, notes=(*self.notes, *notes))

    def error(self, problem: str) -> InputError:
        """Make the error for the table as a whole."""
        return InputError(tr("{name}: {problem}", name=self.name, problem=problem))


def counted_place(name: str, unit: str, first: int = 1) -> Place:
    """Return the `Place` of rows that are simply counted, as in "data.json, record 7"."""
    return lambda row: tr(f"{{name}}, {unit} {{number}}", name=name, number=first + row)


def unnamed(position: int) -> str:
    """Name a column that has no header."""
    return f"column {position + 1}"


def column_names(header: Iterable[str]) -> tuple[tuple[str, ...], frozenset[str]]:
    """Return distinct names for the columns, and those of them that the header has more than once."""
    given = [name.strip() or unnamed(at) for at, name in enumerate(header)]
    # Polars takes ^...$ and * for patterns.
    given = [f"{name} " if name == "*" or (name[0], name[-1]) == ("^", "$") else name for name in given]
    names: dict[str, None] = {}
    for at, name in enumerate(given):
        while name in names:
            name = f"{name} ({unnamed(at)})"
        names[name] = None
    return tuple(names), frozenset(name for name, times in Counter(given).items() if times > 1)


def table_of(name: str, kind: str, columns: Mapping[str, pl.Series] | Sequence[pl.Series], place: Place) -> Table:
    """Make a table of columns that are in memory. A list of them has no header."""
    named = columns if isinstance(columns, Mapping) else {unnamed(at): series for at, series in enumerate(columns)}
    if len({len(series) for series in named.values()}) > 1:
        lengths = ", ".join(
            tr("{column} has {count:,}", column=column, count=len(series)) for column, series in list(named.items())[:8]
        )
        raise InputError(
            tr(
                "{name}: the columns differ in length: {lengths}. Each needs a value for every row.",
                name=name,
                lengths=lengths,
            ),
        )
    names, repeated = column_names(named)
    frame = pl.DataFrame([series.alias(column) for column, series in zip(names, named.values(), strict=True)])
    segment = InMemory(Chunk(frame, place, range(1, frame.height + 1)))
    row_bytes = float(frame.estimated_size()) / max(1, frame.height)
    return Table(name, names, (segment,), {"format": kind}, isinstance(columns, Mapping), repeated, row_bytes=row_bytes)
