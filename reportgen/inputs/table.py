"""A table of cells that can be read in parts, and knows where each row came from."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate
from typing import Any, Protocol, SupportsInt

import numpy as np
import polars as pl

from reportgen.batch import Array
from reportgen.errors import InputError, quoted
from reportgen.results.records import Finding

GRANULE = 256  # Segments are cut at multiples of this many rows.
_SAMPLE_GRANULES = 8
_CHUNK_BYTES = 16 << 20
_CHUNK_ROWS = 1 << 18

Place = Callable[[int], str]


@dataclass(frozen=True)
class Request:
    columns: tuple[str, ...]
    numeric: frozenset[str] = frozenset()  # a hint: these may be parsed as numbers straight away
    keep_blank: bool = False  # a row of empty cells can be a row of empty label sets


@dataclass(frozen=True)
class Chunk:
    frame: pl.DataFrame
    place: Place

    def fault(self, row: SupportsInt, column: str, problem: str) -> InputError:
        return InputError(f"{self.place(int(row))}, column {quoted(column)}: {problem}")

    def take(self, rows: Array) -> "Chunk":
        return Chunk(self.frame[rows], lambda row: self.place(int(rows[row])))


def joined(chunks: Sequence[Chunk]) -> Chunk:
    starts = [0, *accumulate(chunk.frame.height for chunk in chunks)]
    places = [chunk.place for chunk in chunks]

    def place(row: int) -> str:
        at = bisect_right(starts, row) - 1
        return places[at](row - starts[at])

    try:
        return Chunk(pl.concat([chunk.frame for chunk in chunks], how="vertical_relaxed"), place)
    except pl.exceptions.PolarsError as error:
        raise InputError(f"{places[0](0)}: the parts hold different kinds of values ({error}).") from None


class Segment(Protocol):
    """A run of rows. It is small enough to send to a worker, unless it is `Held`."""

    @property
    def rows(self) -> int: ...

    def cut(self, start: int, stop: int) -> "Segment": ...

    def read(self, request: Request) -> Chunk: ...


@dataclass(frozen=True)
class Held:
    """Rows that are in memory."""

    chunk: Chunk
    has_blank_rows: bool = False

    @property
    def rows(self) -> int:
        return self.chunk.frame.height

    def cut(self, start: int, stop: int) -> "Held":
        place = self.chunk.place
        return replace(self, chunk=Chunk(self.chunk.frame[start:stop], lambda row: place(start + row)))

    def read(self, request: Request) -> Chunk:
        frame = self.chunk.frame
        chunk = Chunk(pl.DataFrame([frame.get_column(name) for name in request.columns]), self.chunk.place)
        if not self.has_blank_rows or request.keep_blank:
            return chunk
        return chunk.take(np.flatnonzero(frame.select(pl.any_horizontal(pl.all().is_not_null())).to_numpy()))


def numbered(name: str, unit: str, first: int = 1) -> Place:
    return lambda row: f"{name}, {unit} {first + row}"


def unnamed(position: int) -> str:
    return f"column {position + 1}"


def column_names(header: Iterable[str]) -> tuple[tuple[str, ...], frozenset[str]]:
    """Distinct names for the columns, and those of them that the header has more than once."""
    given = [name.strip() or unnamed(at) for at, name in enumerate(header)]
    # Polars takes ^...$ and * for patterns.
    given = [f"{name} " if name == "*" or (name[0], name[-1]) == ("^", "$") else name for name in given]
    names = dict.fromkeys(given[:0])
    for at, name in enumerate(given):
        while name in names:
            name = f"{name} ({unnamed(at)})"
        names[name] = None
    return tuple(names), frozenset(name for name, times in Counter(given).items() if times > 1)


@dataclass(frozen=True)
class Table:
    name: str
    columns: tuple[str, ...]
    segments: tuple[Segment, ...]
    reading: dict[str, str]  # how the container was read
    has_header: bool = True
    repeated: frozenset[str] = frozenset()
    titles: tuple[tuple[str, ...], ...] = ()  # rows above the header
    classes: tuple[str, ...] | None = None  # names for the places of a vector in a cell
    row_bytes: float = 0.0
    sha256: str | None = None
    assumptions: list[Finding] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)  # roles that are known, as they are for arrays

    @property
    def rows(self) -> int:
        return sum(segment.rows for segment in self.segments)

    @property
    def chunk_rows(self) -> int:
        """A power of two, so that tables of different widths can be cut alike."""
        fitting = int(_CHUNK_BYTES / max(self.row_bytes, 8.0 * len(self.columns)))
        return min(_CHUNK_ROWS, max(GRANULE, 1 << max(0, fitting.bit_length() - 1)))

    def parts(self, rows: int) -> list[Segment]:
        return [
            segment.cut(start, min(segment.rows, start + rows))
            for segment in self.segments
            for start in range(0, segment.rows, rows)
        ]

    def memory_parts(self) -> list[Segment]:
        """Parts to read when all are kept: what is in memory already gains nothing from being cut."""
        if all(isinstance(segment, Held) for segment in self.segments):
            return list(self.segments)
        return self.parts(self.chunk_rows)

    @cached_property
    def sample(self) -> Chunk:
        """Rows from all along the table, since files are often sorted by class. All rows of a small one."""
        granules = [0, *accumulate(-(-segment.rows // GRANULE) for segment in self.segments)]
        chunks = []
        for granule in sorted({step * granules[-1] // _SAMPLE_GRANULES for step in range(_SAMPLE_GRANULES)}):
            at = bisect_right(granules, granule) - 1
            start, segment = (granule - granules[at]) * GRANULE, self.segments[at]
            chunks.append(segment.cut(start, min(segment.rows, start + GRANULE)).read(Request(self.columns)))
        return joined(chunks)

    @property
    def sample_is_whole(self) -> bool:
        return sum(-(-segment.rows // GRANULE) for segment in self.segments) <= _SAMPLE_GRANULES

    def whole(self, request: Request) -> Chunk:
        with ThreadPoolExecutor(2) as pool:
            return joined(list(pool.map(lambda part: part.read(request), self.memory_parts())))

    def holding(self, chunk: Chunk) -> "Table":
        return replace(self, columns=tuple(chunk.frame.columns), segments=(Held(chunk),))


def held_table(name: str, kind: str, columns: dict[str, pl.Series], place: Place, has_header: bool = True) -> Table:
    names, repeated = column_names(columns)
    frame = pl.DataFrame([series.alias(own) for own, series in zip(names, columns.values(), strict=True)])
    reading = {"format": kind}
    width = float(frame.estimated_size()) / max(1, frame.height)
    return Table(name, names, (Held(Chunk(frame, place)),), reading, has_header, repeated, row_bytes=width)
