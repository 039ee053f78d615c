"""A large JSON Lines file, parsed once, a batch at a time, into temporary columns that can be read in parts."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from reportgen.errors import InputError
from reportgen.read.formats.decoding import scratch_file
from reportgen.read.limits import MOST_COLUMNS
from reportgen.read.table import BLOCK_ROWS, Chunk, Place, Request, RowNumbers, Segment, Table
from reportgen.words.messages import tr

BATCH_BYTES = 2 << 20
Lines = list[tuple[int, str]]  # each after its number


def line_place(name: str, lines: RowNumbers | list[int]) -> Place:
    """Return the `Place` of rows that are on these lines."""
    return lambda row: tr("{name}, line {number}", name=name, number=lines[row])


@dataclass(frozen=True)
class _Batch(Segment):
    name: str
    path: Path
    columns: frozenset[str]  # Other batches may have more.
    numbers: range
    lines: RowNumbers
    start: int = 0

    def __len__(self) -> int:
        return len(self.numbers)

    def cut(self, start: int, stop: int) -> "_Batch":
        return replace(self, numbers=self.numbers[start:stop], lines=self.lines[start:stop], start=self.start + start)

    def read(self, request: Request) -> Chunk:
        present = [name for name in request.columns if name in self.columns] or list(self.columns)[:1]
        frame = pl.read_ipc(self.path.read_bytes(), columns=present).slice(self.start, len(self))
        blank = pl.repeat(None, len(self), dtype=pl.Null, eager=True)
        cells = [frame.get_column(name) if name in self.columns else blank.alias(name) for name in request.columns]
        return Chunk(pl.DataFrame(cells), line_place(self.name, self.lines), self.numbers)


def _batches(path: Path) -> Iterator[Lines]:
    batch, size = Lines(), 0
    with path.open(encoding="utf-8-sig", errors="replace", newline="\n") as stream:
        for number, line in enumerate(stream, 1):
            if line.strip():
                batch.append((number, line.rstrip()))
                size += len(line)
            if size >= BATCH_BYTES and len(batch) % BLOCK_ROWS == 0:
                yield batch
                batch, size = [], 0
    if batch:
        yield batch


def read_in_batches(path: Path, name: str, parse: Callable[[Lines], Table], cleanup: ExitStack) -> Table:
    """Join the tables that `parse` makes of each batch of lines."""
    scratch, segments, columns, first = scratch_file(cleanup), list[Segment](), dict[str, None](), None
    for batch in _batches(path):
        table, done = parse(batch), sum(map(len, segments))
        first, columns = first or replace(table, segments=()), columns | dict.fromkeys(table.columns)
        if table.has_header != first.has_header:
            place = line_place(name, [batch[0][0]])(0)
            raise InputError(tr("{place}: records and bare values are mixed. Make every row an object.", place=place))
        if len(columns) > MOST_COLUMNS:
            problem = tr(
                "{name}: the records have {count:,} different keys. Give each the same keys.",
                name=name,
                count=len(columns),
            )
            raise InputError(problem)
        span = range(batch[0][0], batch[-1][0] + 1)
        lines = span if len(span) == len(batch) else np.array([number for number, _ in batch])
        file, numbers = scratch.with_name(str(done)), range(done + 1, done + 1 + len(batch))
        table.read(Request(table.columns)).frame.write_ipc(file)
        segments += [_Batch(name, file, frozenset(table.columns), numbers, lines)] if table.columns else []
    assert first is not None
    return replace(first, columns=tuple(columns), segments=tuple(segments))
