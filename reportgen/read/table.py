"""A table of cells that can be read in parts, and knows where each row came from."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Protocol, SupportsInt

import numpy as np
import polars as pl

from reportgen.core.arrays import Array
from reportgen.errors import InputError
from reportgen.findings.finding import Finding
from reportgen.read.vocabulary import UNCOMPUTED, role_of
from reportgen.words.messages import message, quoted

BLOCK_ROWS = 256  # Segments are cut at multiples of this many rows.
_SAMPLE_BLOCKS = 8
_CHUNK_BYTES = 16 << 20
_CHUNK_ROWS = 1 << 18
_LEAST_CELL_BYTES = 8.0
_READING_THREADS = 2
_LENGTHS_SHOWN = 8
_PLACE_MESSAGES = {"line": "read.at_line", "row": "read.at_row", "record": "read.at_record", "index": "read.at_index"}

Place = Callable[[int], str]  # where a row is, for a message: "data.csv, line 7"
# Rows' positions in their table, from 1 below the header. A range takes no memory.
RowNumbers = range | Array


def count_blocks(rows: int) -> int:
    """Count the blocks that hold this many rows. The last may be short."""
    return math.ceil(rows / BLOCK_ROWS)


def as_array(numbers: RowNumbers) -> Array:
    """Return row numbers as an array."""
    return np.arange(numbers.start, numbers.stop) if isinstance(numbers, range) else numbers


def join_numbers(parts: Sequence[RowNumbers]) -> RowNumbers:
    """Concatenate row numbers, as a range if they run on without a gap."""
    ranges = [part for part in parts if isinstance(part, range)]
    if len(ranges) == len(parts) and all(before.stop == after.start for before, after in pairwise(ranges)):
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
            problem = message("read.uncomputed_formula")
        return InputError(message("read.in_cell", place=self.place(int(row)), column=quoted(column), problem=problem))

    def take(self, rows: Array) -> "Chunk":
        """Select rows by position."""
        return Chunk(
            frame=self.frame[rows],
            place=lambda row: self.place(int(rows[row])),
            numbers=as_array(self.numbers)[rows],
        )


def join_chunks(chunks: Sequence[Chunk]) -> Chunk:
    """Join chunks end to end."""
    starts = [0, *accumulate(chunk.frame.height for chunk in chunks)]
    places = [chunk.place for chunk in chunks]

    def place(row: int) -> str:
        index = bisect_right(starts, row) - 1
        return places[index](row - starts[index])

    try:
        frame = pl.concat([chunk.frame for chunk in chunks], how="vertical_relaxed")
    except pl.exceptions.PolarsError as error:
        raise InputError(message("read.parts_of_other_types", place=chunks[0].place(0), error=error)) from None
    return Chunk(frame=frame, place=place, numbers=join_numbers([chunk.numbers for chunk in chunks]))


class Segment(Protocol):
    """A run of rows that can be read on request. It is small enough to send to a worker, unless it is `InMemory`."""

    @property
    def needs_parsing(self) -> bool:
        """Tell whether the rows are text. A stream then keeps them, once parsed, for its later passes."""
        return False

    def __len__(self) -> int:
        """Count the rows, blank ones too."""

    def cut(self, start: int, stop: int) -> "Segment":
        """Narrow to these rows. `start` is a multiple of BLOCK_ROWS."""

    def read(self, request: Request) -> Chunk:
        """Read the rows."""


def _cut_at_most(segment: Segment, start: int, rows: int) -> Segment:
    return segment.cut(start, min(len(segment), start + rows))


@dataclass(frozen=True)
class InMemory(Segment):
    """Rows that are in memory."""

    chunk: Chunk
    has_blank_rows: bool = False

    def __len__(self) -> int:
        return self.chunk.frame.height

    def cut(self, start: int, stop: int) -> "InMemory":
        whole = self.chunk
        place = whole.place  # A part that held `whole` would take all the rows along to a worker.
        part = Chunk(
            frame=whole.frame[start:stop],
            place=lambda row: place(start + row),
            numbers=whole.numbers[start:stop],
        )
        return replace(self, chunk=part)

    def read(self, request: Request) -> Chunk:
        frame = self.chunk.frame
        chunk = replace(self.chunk, frame=pl.DataFrame([frame.get_column(name) for name in request.columns]))
        if not self.has_blank_rows or request.keep_blank:
            return chunk
        is_filled = frame.select(pl.any_horizontal(pl.all().is_not_null())).to_numpy()
        return chunk.take(np.flatnonzero(is_filled))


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
    unread: tuple[str, ...] = ()  # what the file holds beside its columns, such as other lists in JSON
    row_bytes: float = 0.0
    sha256: str | None = None
    notes: tuple[Finding, ...] = ()  # what was assumed in reading it
    folder: Path = Path()  # that the paths in its cells start from
    roles: Mapping[str, str] = field(default_factory=dict)  # by column, where its place says more than its name
    has_tags: bool = False  # Its rows are sentences that were gathered from tagged tokens.

    def role_of(self, column: str) -> str | None:
        """Return the role that a column's place in the table suggests, or else its name."""
        return self.roles.get(column) or role_of(column)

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
        row_bytes = max(self.row_bytes, _LEAST_CELL_BYTES * len(self.columns))
        rows_that_fit = int(_CHUNK_BYTES / row_bytes)
        power_of_two = 1 << max(0, rows_that_fit.bit_length() - 1)
        return min(_CHUNK_ROWS, max(BLOCK_ROWS, power_of_two))

    def parts(self, rows: int | None = None) -> list[Segment]:
        """Cut the table into parts of `rows`. By default they have `chunk_rows`, and what is in memory stays whole."""
        if rows is None and self.is_in_memory:
            return list(self.segments)
        rows = rows or self.chunk_rows
        return [
            _cut_at_most(segment, start, rows) for segment in self.segments for start in range(0, len(segment), rows)
        ]

    @cached_property
    def sample(self) -> Chunk:
        """Read blocks of rows from all along the table, since files are often sorted by class."""
        first_blocks = [0, *accumulate(count_blocks(len(segment)) for segment in self.segments)]
        all_blocks = first_blocks[-1]
        chosen_blocks = {step * all_blocks // _SAMPLE_BLOCKS for step in range(_SAMPLE_BLOCKS)}
        chunks = []
        for block in sorted(chosen_blocks):
            index = bisect_right(first_blocks, block) - 1
            start = (block - first_blocks[index]) * BLOCK_ROWS
            part = _cut_at_most(self.segments[index], start, BLOCK_ROWS)
            chunks.append(part.read(Request(self.columns)))
        return join_chunks(chunks)

    @property
    def sample_is_whole(self) -> bool:
        """Tell whether the sample has every row."""
        return sum(count_blocks(len(segment)) for segment in self.segments) <= _SAMPLE_BLOCKS

    def read(self, request: Request) -> Chunk:
        """Read all rows."""
        context = copy_context()  # It holds the language of messages, and threads do not inherit it.

        def read_part(part: Segment) -> Chunk:
            return context.copy().run(part.read, request)

        with ThreadPoolExecutor(_READING_THREADS) as pool:
            return join_chunks(list(pool.map(read_part, self.parts())))

    def with_rows(self, chunk: Chunk) -> "Table":
        """Return this table with other rows and columns, which were made from it."""
        return replace(self, columns=tuple(chunk.frame.columns), segments=(InMemory(chunk),))

    def with_notes(self, *notes: Finding) -> "Table":
        """Return this table with more notes."""
        return replace(self, notes=(*self.notes, *notes))

    def with_details(self, **details: str) -> "Table":
        """Return this table with more details of how it was read."""
        return replace(self, details=self.details | details)

    def error(self, problem: str) -> InputError:
        """Make the error for the table as a whole."""
        return InputError(message("read.in_table", name=self.name, problem=problem))


def counted_place(name: str, unit: str, first: int = 1) -> Place:
    """Return the `Place` of rows that are simply counted, as in "data.json, record 7".

    `unit` is line, row, record or index, and `first` is the number of the first row.
    """
    key = _PLACE_MESSAGES[unit]
    return lambda row: message(key, name=name, number=first + row)


def unnamed(position: int) -> str:
    """Name a column that has no header."""
    return f"column {position + 1}"


def _usable_name(written: str, position: int) -> str:
    """Return a name that is not empty, and that Polars does not take for a pattern, as it does * and ^...$."""
    name = written.strip() or unnamed(position)
    is_pattern = name == "*" or (name.startswith("^") and name.endswith("$"))
    return f"{name} " if is_pattern else name


def column_names(header: Iterable[str]) -> tuple[tuple[str, ...], frozenset[str]]:
    """Return distinct names for the columns, and those of them that the header has more than once."""
    names = [_usable_name(written, position) for position, written in enumerate(header)]
    distinct: dict[str, None] = {}
    for position, name in enumerate(names):
        while name in distinct:
            name = f"{name} ({unnamed(position)})"
        distinct[name] = None
    repeated = frozenset(name for name, times in Counter(names).items() if times > 1)
    return tuple(distinct), repeated


def _check_equal_lengths(name: str, columns: Sequence[pl.Series]) -> None:
    """Refuse columns that differ in length, and say the lengths of the first few."""
    if len({len(series) for series in columns}) <= 1:
        return
    shown = columns[:_LENGTHS_SHOWN]
    lengths = [message("read.column_length", column=series.name, length=len(series)) for series in shown]
    raise InputError(message("read.uneven_columns", name=name, lengths=", ".join(lengths)))


def table_of(
    name: str, kind: str, columns: Iterable[pl.Series], place: Place, header: Iterable[str] | None = None
) -> Table:
    """Make a table of columns that are in memory. `kind` is the file's format, and `header` the names as written."""
    columns = list(columns)
    names, repeated = column_names([""] * len(columns) if header is None else header)
    named = [series.alias(column) for column, series in zip(names, columns, strict=True)]
    _check_equal_lengths(name, named)
    frame = pl.DataFrame(named)
    chunk = Chunk(frame=frame, place=place, numbers=range(1, frame.height + 1))
    return Table(
        name=name,
        columns=names,
        segments=(InMemory(chunk),),
        details={"format": kind},
        has_header=header is not None,
        repeated=repeated,
        row_bytes=float(frame.estimated_size()) / max(1, frame.height),
    )
