"""A folder of part files as one table."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import unquote

import polars as pl

from reportgen.errors import InputError
from reportgen.findings import of_files
from reportgen.read.cells.spelling import natural_order
from reportgen.read.table import Chunk, Request, Segment, Table
from reportgen.words.messages import listed, tr

_BINARY_SUFFIXES = (".gz", ".parquet", ".pq", ".xlsx", ".npz", ".npy")
_SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".jsonl", ".ndjson", *_BINARY_SUFFIXES)


@dataclass(frozen=True)
class _PartFile(Segment):
    inner: Segment
    rows_before: int
    constants: dict[str, str]  # Spark and Hive keep a column in the folders' names: `fold=3/part-0.parquet`.
    any_column: str

    def __len__(self) -> int:
        return len(self.inner)

    def cut(self, start: int, stop: int) -> "_PartFile":
        return replace(self, inner=self.inner.cut(start, stop))

    def read(self, request: Request) -> Chunk:
        stored = tuple(name for name in request.columns if name not in self.constants)
        chunk = self.inner.read(replace(request, columns=stored or (self.any_column,)))
        frame = chunk.frame.with_columns(pl.lit(value).alias(name) for name, value in self.constants.items())
        inner, shift = chunk.numbers, self.rows_before
        numbers = range(inner.start + shift, inner.stop + shift) if isinstance(inner, range) else inner + shift
        return Chunk(frame.select(request.columns), chunk.place, numbers)


def _entries(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """List what a folder holds, going into those of its folders that name a column's value."""
    for path in folder.iterdir():
        if path.name.startswith((".", "_", "~$")) or path.stem.casefold() == "readme":
            continue
        if not path.exists() or path.resolve() in above:
            raise InputError(
                tr("{path}: this link leads nowhere, or round in a circle. Mend it, or remove it.", path=path),
            )
        if path.is_dir() and "=" in path.name:
            yield from _entries(path, (*above, folder.resolve()))
        else:
            yield path


def _is_part(path: Path) -> bool:
    if not path.is_file() or not (path.suffix.lower() in _SUFFIXES or path.name.startswith("part")):
        return False
    # A worker that had no rows leaves an empty text file. A file of any other kind is never empty.
    if not path.stat().st_size and path.suffix.lower() in _BINARY_SUFFIXES:
        raise InputError(
            tr("{path}: this part is empty, so it was not written whole. Write it again, or remove it.", path=path),
        )
    return bool(path.stat().st_size)


def read_folder(folder: Path, name: str, read_file: Callable[[Path, str], Table]) -> Table:
    """Open each part file with `read_file`, and join them end to end."""
    entries = {path.relative_to(folder).as_posix(): _is_part(path) for path in _entries(folder)}
    others = natural_order(entry for entry, is_part in entries.items() if not is_part)
    notes = [of_files.NotParts(files=[name], entries=others[:20], count=len(others))] if others else []
    parts, segments, rows = list[Table](), list[Segment](), 0
    for file in natural_order(filter(entries.get, entries)):
        part = read_file(folder / file, f"{name.rstrip('/')}/{file}")
        if part.matrices:
            raise part.error(tr("a file of several matrices cannot be a part of a folder. Give it by its own name."))
        pairs = (unquote(level).partition("=") for level in file.split("/")[:-1])
        constants = {key: value for key, _, value in pairs if key and key not in part.columns}
        segments += [_PartFile(segment, rows, constants, part.columns[0]) for segment in part.segments if len(segment)]
        rows += part.rows
        parts.append(replace(part, columns=(*part.columns, *constants)))
        if set(parts[-1].columns) != set(parts[0].columns):
            raise InputError(
                tr(
                    "{part} has the columns {columns}, but {parts} has {other_columns}. A folder is read as one table: "
                    "move other files out, or name the files one by one.",
                    part=part.name,
                    columns=listed(parts[-1].columns),
                    parts=parts[0].name,
                    other_columns=listed(parts[0].columns),
                ),
            )
    if not parts:
        raise InputError(tr("{name}: the folder holds no data files and no saved report. Give a file.", name=name))
    return replace(
        parts[0],
        name=name,
        segments=tuple(segments),
        details=parts[0].details | {"parts": str(len(parts))},
        sha256=hashlib.sha256("".join(part.sha256 or "" for part in parts).encode()).hexdigest(),
        notes=(*notes, *(note for part in parts for note in part.notes)),
    )
