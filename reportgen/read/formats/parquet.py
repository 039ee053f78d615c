"""Parquet, read a slice at a time."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import polars as pl

from reportgen.errors import InputError
from reportgen.read.formats.parser_errors import brief_reason
from reportgen.read.table import Chunk, Request, Segment, Table, column_names, counted_place
from reportgen.words.messages import message

_PANDAS_UNNAMED_INDEX = "__index_level_"


class _StoredColumn(NamedTuple):
    """A column of the file, or a field of one that is a struct."""

    written_name: str
    position: int
    field: str | None = None

    def expression(self) -> pl.Expr:
        """Return the expression that selects it."""
        column = pl.nth(self.position)
        return column if self.field is None else column.struct.field(self.field)


@contextmanager
def _scan(path: Path, name: str) -> Iterator[pl.LazyFrame]:
    """Scan a file, and refuse it if anything in the block fails to read it."""
    try:
        # Without glob=False, r[1].parquet would silently read r1.parquet.
        yield pl.scan_parquet(path, glob=False, hive_partitioning=False)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, ValueError) as error:
        raise InputError(message("read.damaged_parquet", name=name, reason=brief_reason(error))) from None


@dataclass(frozen=True, kw_only=True)
class _ParquetRows(Segment):
    """A slice of a Parquet file."""

    name: str
    path: Path
    columns: Mapping[str, _StoredColumn]
    numbers: range

    def __len__(self) -> int:
        return len(self.numbers)

    def cut(self, start: int, stop: int) -> "_ParquetRows":
        return replace(self, numbers=self.numbers[start:stop])

    def read(self, request: Request) -> Chunk:
        wanted = [self.columns[name].expression().alias(name) for name in request.columns]
        with _scan(self.path, self.name) as scan:
            frame = scan.slice(self.numbers.start - 1, len(self)).select(wanted).collect()
        return Chunk(frame=frame, place=counted_place(self.name, "row", self.numbers.start), numbers=self.numbers)


def _stored_columns(schema: pl.Schema) -> Iterator[_StoredColumn]:
    """Yield a file's columns, with a struct's fields in its place."""
    for position, (name, dtype) in enumerate(schema.items()):
        if isinstance(dtype, pl.Struct):
            for field in dtype.fields:
                yield _StoredColumn(f"{name}.{field.name}", position, field.name)
        elif name.startswith(_PANDAS_UNNAMED_INDEX):
            yield _StoredColumn("", position)
        else:
            yield _StoredColumn(name, position)


def read_parquet(path: Path, name: str) -> Table:
    """Open a Parquet file as a table, with a column for each field of a struct."""
    with _scan(path, name) as scan:
        schema = scan.collect_schema()
        rows = scan.select(pl.len()).collect().item()
    stored = list(_stored_columns(schema))
    names, repeated = column_names(column.written_name for column in stored)
    segment = _ParquetRows(
        name=name,
        path=path.absolute(),
        columns=dict(zip(names, stored, strict=True)),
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
