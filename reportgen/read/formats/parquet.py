"""Parquet, read a slice at a time."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from reportgen.errors import InputError
from reportgen.read.table import Chunk, Request, Segment, Table, column_names, counted_place
from reportgen.words.messages import tr

_Address = tuple[int, str | None]  # a column's position, and a field of it if it is a struct


@contextmanager
def _scan(path: Path, name: str) -> Iterator[pl.LazyFrame]:
    try:
        # Without glob=False, r[1].parquet would silently read r1.parquet.
        yield pl.scan_parquet(path, glob=False, hive_partitioning=False)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, ValueError) as error:
        reason = str(error).partition("\n")[0][:200]
        raise InputError(
            tr(
                "{name}: cannot read this Parquet file ({reason}). Is it whole? Export it again.",
                name=name,
                reason=reason,
            ),
        ) from None


@dataclass(frozen=True)
class _ParquetRows(Segment):
    name: str
    path: Path
    addresses: Mapping[str, _Address]
    numbers: range

    def __len__(self) -> int:
        return len(self.numbers)

    def cut(self, start: int, stop: int) -> "_ParquetRows":
        return replace(self, numbers=self.numbers[start:stop])

    def read(self, request: Request) -> Chunk:
        def column(name: str) -> pl.Expr:
            position, field = self.addresses[name]
            return (pl.nth(position) if field is None else pl.nth(position).struct.field(field)).alias(name)

        with _scan(self.path, self.name) as scan:
            frame = scan.slice(self.numbers.start - 1, len(self)).select(map(column, request.columns)).collect()
        return Chunk(frame, counted_place(self.name, "row", self.numbers.start), self.numbers)


def read_parquet(path: Path, name: str) -> Table:
    """Open a Parquet file as a table, with a column for each field of a struct."""
    with _scan(path, name) as scan:
        schema, rows = scan.collect_schema(), scan.select(pl.len()).collect().item()
    found: list[tuple[str, _Address]] = []
    for position, (column, kind) in enumerate(schema.items()):
        if isinstance(kind, pl.Struct):
            found += [(f"{column}.{field.name}", (position, field.name)) for field in kind.fields]
        else:
            found.append(("" if column.startswith("__index_level_") else column, (position, None)))
    columns, repeated = column_names(column for column, _ in found)
    addresses = dict(zip(columns, (address for _, address in found), strict=True))
    segment = _ParquetRows(name, path.absolute(), addresses, range(1, rows + 1))
    row_bytes = 2 * path.stat().st_size / max(1, rows)
    return Table(name, columns, (segment,), {"format": "parquet"}, repeated=repeated, row_bytes=row_bytes)
