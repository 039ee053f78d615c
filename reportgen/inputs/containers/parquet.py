"""Parquet, read a slice at a time."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from reportgen.errors import InputError
from reportgen.inputs.table import Chunk, Request, Table, column_names, numbered

_Address = tuple[int, str | None]  # a column's position, and a field of it if it is a struct


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, ValueError) as error:
        reason = (str(error).splitlines() or [""])[0][:200]
        raise InputError(f"{name}: cannot read this Parquet file ({reason}). Is it whole? Export it again.") from None


def _scan(path: Path) -> pl.LazyFrame:
    # Without glob=False, r[1].parquet would silently read r1.parquet.
    return pl.scan_parquet(path, glob=False, hive_partitioning=False)


@dataclass(frozen=True)
class _ParquetRows:
    name: str
    path: Path
    addresses: Mapping[str, _Address]
    start: int
    rows: int

    def cut(self, start: int, stop: int) -> "_ParquetRows":
        return replace(self, start=self.start + start, rows=stop - start)

    def read(self, request: Request) -> Chunk:
        def column(name: str) -> pl.Expr:
            position, field = self.addresses[name]
            return (pl.nth(position) if field is None else pl.nth(position).struct.field(field)).alias(name)

        with _reading(self.name):
            frame = _scan(self.path).slice(self.start, self.rows).select(map(column, request.columns)).collect()
        return Chunk(frame, numbered(self.name, "row", self.start + 1))


def read_parquet(path: Path, name: str) -> Table:
    with _reading(name):
        schema, rows = _scan(path).collect_schema(), _scan(path).select(pl.len()).collect().item()
    found: list[tuple[str, _Address]] = []
    for position, (column, kind) in enumerate(schema.items()):
        if isinstance(kind, pl.Struct):
            found += [(f"{column}.{field.name}", (position, field.name)) for field in kind.fields]
        else:
            found.append(("" if column.startswith("__index_level_") else column, (position, None)))
    columns, repeated = column_names(column for column, _ in found)
    addresses = dict(zip(columns, (address for _, address in found), strict=True))
    segment = _ParquetRows(name, path.absolute(), addresses, 0, rows)
    width = 2 * path.stat().st_size / max(1, rows)
    return Table(name, columns, (segment,), {"format": "parquet"}, repeated=repeated, row_bytes=width)
