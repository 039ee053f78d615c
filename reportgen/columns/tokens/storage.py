"""Holds sentences once they are gathered, and finds the line on which each one starts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from reportgen.read.table import Chunk, Request, Segment, as_array

FIRST_ROW = "\0first row"  # of each sentence, in the table of tokens. No file's column has such a name.


@dataclass(frozen=True, kw_only=True)
class Sentences(Segment):
    """Sentences in a frame, or in a temporary Arrow file."""

    stored: pl.DataFrame | Path
    rows: range
    sources: Sequence[Segment]  # the parts of the table of tokens that they came from
    any_column: str  # of those parts
    stored_as: Mapping[str, str | None]  # each column's stored name; None if it has no one value in a sentence

    def __len__(self) -> int:
        return len(self.rows)

    def cut(self, start: int, stop: int) -> "Sentences":
        return replace(self, rows=self.rows[start:stop])

    def read(self, request: Request) -> Chunk:
        stored = self.stored.lazy() if isinstance(self.stored, pl.DataFrame) else pl.scan_ipc(self.stored, glob=False)
        cells = [self._cells(column).alias(column) for column in request.columns]
        frame = stored.slice(self.rows.start, len(self)).select(FIRST_ROW, *cells).collect()
        numbers = frame.get_column(FIRST_ROW).to_numpy()
        sources, any_column = self.sources, self.any_column  # The chunk must not keep the other columns alive.
        return Chunk(
            frame=frame.drop(FIRST_ROW),
            place=lambda row: place_of_row(sources, any_column, int(numbers[row])),
            numbers=numbers,
        )

    def _cells(self, column: str) -> pl.Expr:
        name = self.stored_as[column]
        return pl.lit(None, pl.String) if name is None else pl.col(name)


def place_of_row(parts: Sequence[Segment], any_column: str, number: int) -> str:
    """Say where the row with this number is. The parts are read again, which only an error needs."""
    for part in parts:
        chunk = part.read(Request((any_column,), keep_blank=True))
        for row in np.flatnonzero(as_array(chunk.numbers) == number):
            return chunk.place(int(row))
    raise LookupError(number)
