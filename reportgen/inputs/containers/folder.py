"""A folder of part files as one table."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import unquote

import polars as pl

from reportgen.errors import InputError, listed
from reportgen.inputs.spelling import natural_order
from reportgen.inputs.table import Chunk, Request, Segment, Table

_SUFFIXES = frozenset(
    [".csv", ".tsv", ".txt", ".gz", ".parquet", ".pq", ".json", ".jsonl", ".ndjson", ".xlsx", ".npz", ".npy"]
)


@dataclass(frozen=True)
class _Partition:
    """Spark and Hive keep a column in the folders' names, as in `fold=3/part-0.parquet`."""

    inner: Segment
    constants: dict[str, str]
    any_column: str

    @property
    def rows(self) -> int:
        return self.inner.rows

    def cut(self, start: int, stop: int) -> "_Partition":
        return replace(self, inner=self.inner.cut(start, stop))

    def read(self, request: Request) -> Chunk:
        stored = tuple(name for name in request.columns if name not in self.constants)
        chunk = self.inner.read(replace(request, columns=stored or (self.any_column,)))
        frame = chunk.frame.with_columns(pl.lit(value).alias(name) for name, value in self.constants.items())
        return Chunk(frame.select(request.columns), chunk.place)


def _part_files(folder: Path) -> list[str]:
    names = []
    for path in folder.iterdir():
        if path.name.startswith((".", "_", "~$")) or path.stem.casefold() == "readme":
            continue
        if path.is_dir() and "=" in path.name and not path.is_symlink():
            names += [f"{path.name}/{name}" for name in _part_files(path)]
        elif path.is_file() and (path.suffix.lower() in _SUFFIXES or path.name.startswith("part")):
            names += [path.name] if path.stat().st_size else []
    return natural_order(names)


def read_folder(folder: Path, name: str, read_file: Callable[[Path, str], Table]) -> Table:
    parts = []
    for file in _part_files(folder):
        table = read_file(folder / file, f"{name.rstrip('/')}/{file}")
        pairs = (unquote(level).partition("=") for level in file.split("/")[:-1])
        if constants := {key: value for key, _, value in pairs if key and key not in table.columns}:
            segments = tuple(_Partition(segment, constants, table.columns[0]) for segment in table.segments)
            table = replace(table, columns=(*table.columns, *constants), segments=segments)
        parts.append(table)
    if not parts:
        raise InputError(f"{name}: the folder holds no data files and no saved report. Give a file.")
    first = parts[0]
    for part in parts:
        if set(part.columns) != set(first.columns):
            raise InputError(
                f"{part.name} has the columns {listed(part.columns)}, but {first.name} has {listed(first.columns)}. "
                "A folder is read as one table: move other files out, or name the files one by one."
            )
    return replace(
        first,
        name=name,
        segments=tuple(segment for part in parts for segment in part.segments if segment.rows),
        reading=first.reading | {"parts": str(len(parts))},
        sha256=hashlib.sha256("".join(part.sha256 or "" for part in parts).encode()).hexdigest(),
        assumptions=[finding for part in parts for finding in part.assumptions],
    )
