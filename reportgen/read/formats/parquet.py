"""Parquet, read a slice at a time."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from reportgen.errors import InputError
from reportgen.read.formats.nested_columns import flat_columns
from reportgen.read.formats.parser_errors import brief_reason
from reportgen.read.table import Chunk, Request, Segment, Table, column_names, counted_place
from reportgen.words.messages import message

_PANDAS_UNNAMED_INDEX = "__index_level_"


@contextmanager
def _scan(path: Path, name: str) -> Iterator[pl.LazyFrame]:
    """Scan a file, and refuse it if anything in the block fails to read it."""
    # Or Polars panics on a zone such as +05:30, even in a column that is not read. It has no argument for this.
    os.environ.setdefault("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "1")
    try:
        # Without glob=False, r[1].parquet would silently read r1.parquet.
        yield pl.scan_parquet(path, glob=False, hive_partitioning=False)
    except FileNotFoundError:
        raise  # It is not damaged, but out of a worker's reach.
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, ValueError) as error:
        raise InputError(message("read.damaged_parquet", name=name, reason=brief_reason(error))) from None


@dataclass(frozen=True, kw_only=True)
class _ParquetRows(Segment):
    """A slice of a Parquet file."""

    name: str
    path: Path
    columns: Mapping[str, pl.Expr]
    numbers: range

    def __len__(self) -> int:
        return len(self.numbers)

    def cut(self, start: int, stop: int) -> "_ParquetRows":
        return replace(self, numbers=self.numbers[start:stop])

    def read(self, request: Request) -> Chunk:
        wanted = [self.columns[name].alias(name) for name in request.columns]
        with _scan(self.path, self.name) as scan:
            frame = scan.slice(self.numbers.start - 1, len(self)).select(wanted).collect()
        return Chunk(frame=frame, place=counted_place(self.name, "row", self.numbers.start), numbers=self.numbers)


def read_parquet(path: Path, name: str) -> Table:
    """Open a Parquet file as a table, with a column for each nested field."""
    with _scan(path, name) as scan:
        stored = flat_columns(scan)
        rows = scan.select(pl.len()).collect().item()
    written_names = ["" if column.name.startswith(_PANDAS_UNNAMED_INDEX) else column.name for column in stored]
    names, repeated = column_names(written_names)
    segment = _ParquetRows(
        name=name,
        path=path.absolute(),
        columns={name: column.cells for name, column in zip(names, stored, strict=True)},
        numbers=range(1, rows + 1),
    )
    return Table(
        name=name,
        columns=names,
        segments=(segment,),
        details={"format": "parquet"},
        repeated=repeated,
        row_bytes=2 * path.stat().st_size / max(1, rows),
    )
