"""A large JSON Lines file, parsed once, a batch at a time, into temporary columns that can be read in parts."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from reportgen.errors import InputError
from reportgen.read.formats.raw_files import scratch_file
from reportgen.read.limits import MOST_COLUMNS
from reportgen.read.table import BLOCK_ROWS, Chunk, Place, Request, RowNumbers, Segment, Table
from reportgen.words.messages import message

BATCH_BYTES = 2 << 20
NumberedLines = list[tuple[int, str]]  # each line's number, and its text


def line_place(name: str, line_numbers: RowNumbers | list[int]) -> Place:
    """Return the `Place` of rows that are on these lines."""
    return lambda row: message("read.at_line", name=name, number=line_numbers[row])


@dataclass(frozen=True, kw_only=True)
class _StoredBatch(Segment):
    """Rows of one batch, in a temporary Arrow file."""

    name: str
    path: Path
    columns: frozenset[str]  # Other batches may have more.
    numbers: range
    line_numbers: RowNumbers
    start: int = 0  # the first row's position in the Arrow file

    def __len__(self) -> int:
        return len(self.numbers)

    def cut(self, start: int, stop: int) -> "_StoredBatch":
        return replace(
            self,
            numbers=self.numbers[start:stop],
            line_numbers=self.line_numbers[start:stop],
            start=self.start + start,
        )

    def read(self, request: Request) -> Chunk:
        stored = [name for name in request.columns if name in self.columns]
        any_column = list(self.columns)[:1]
        frame = pl.read_ipc(self.path.read_bytes(), columns=stored or any_column).slice(self.start, len(self))
        blank = pl.repeat(None, len(self), dtype=pl.Null, eager=True)
        cells = [frame.get_column(name) if name in self.columns else blank.alias(name) for name in request.columns]
        return Chunk(frame=pl.DataFrame(cells), place=line_place(self.name, self.line_numbers), numbers=self.numbers)


def _batches(path: Path) -> Iterator[NumberedLines]:
    """Yield the lines that are not blank, in batches of whole blocks of rows."""
    batch: NumberedLines = []
    size = 0
    with path.open(encoding="utf-8-sig", errors="replace", newline="\n") as stream:
        for number, line in enumerate(stream, 1):
            if line.strip():
                batch.append((number, line.rstrip()))
                size += len(line)
            if size >= BATCH_BYTES and len(batch) % BLOCK_ROWS == 0:
                yield batch
                batch = []
                size = 0
    if batch:
        yield batch


def _line_numbers(batch: NumberedLines) -> RowNumbers:
    """Return the numbers of a batch's lines, as a range if no blank line lay between them."""
    numbers = [number for number, _ in batch]
    span = range(numbers[0], numbers[-1] + 1)
    return span if len(span) == len(numbers) else np.array(numbers)


def _store(table: Table, batch: NumberedLines, rows_before: int, scratch: Path) -> _StoredBatch:
    """Write a batch's table to a file beside `scratch`."""
    path = scratch.with_name(str(rows_before))
    table.read(Request(table.columns)).frame.write_ipc(path)
    return _StoredBatch(
        name=table.name,
        path=path,
        columns=frozenset(table.columns),
        numbers=range(rows_before + 1, rows_before + 1 + len(batch)),
        line_numbers=_line_numbers(batch),
    )


def read_in_batches(path: Path, name: str, parse: Callable[[NumberedLines], Table], cleanup: ExitStack) -> Table:
    """Join the tables that `parse` makes of each batch of lines."""
    scratch = scratch_file(cleanup)
    segments: list[Segment] = []
    columns: dict[str, None] = {}
    first_table = None
    for batch in _batches(path):
        table = parse(batch)
        if first_table is None:
            first_table = replace(table, segments=())
        if table.has_header != first_table.has_header:
            place = line_place(name, _line_numbers(batch))
            raise InputError(message("read.mixed_records", place=place(0)))
        columns |= dict.fromkeys(table.columns)
        if len(columns) > MOST_COLUMNS:
            raise InputError(message("read.too_many_keys", name=name, keys=len(columns)))
        if table.columns:
            rows_before = sum(map(len, segments))
            segments.append(_store(table, batch, rows_before, scratch))
    assert first_table is not None
    return replace(first_table, columns=tuple(columns), segments=tuple(segments))
