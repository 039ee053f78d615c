"""A folder of part files as one table."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import unquote

import polars as pl

from reportgen.errors import InputError
from reportgen.findings.finding import Finding
from reportgen.findings.of_files import NotParts
from reportgen.read.cells.spelling import natural_order
from reportgen.read.table import Chunk, Request, RowNumbers, Segment, Table
from reportgen.words.messages import listed, message

_BINARY_SUFFIXES = (".gz", ".parquet", ".pq", ".xlsx", ".npz", ".npy")
_SUFFIXES = (".csv", ".tsv", ".txt", ".conll", ".json", ".jsonl", ".ndjson", *_BINARY_SUFFIXES)
_HIDDEN_PREFIXES = (".", "_", "~$")
_UNREAD_ENTRIES_NAMED = 20
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"  # stands for a missing value in a folder's name


@dataclass(frozen=True, kw_only=True)
class _PartRows(Segment):
    """Rows of one part file, numbered as rows of the whole folder."""

    inner: Segment
    rows_before: int
    partition_values: dict[str, str | None]  # Spark and Hive keep a column in folders' names: `fold=3/part-0.parquet`.
    any_column: str  # to read for the number of rows, if only partition columns are asked for

    def __len__(self) -> int:
        return len(self.inner)

    @property
    def needs_parsing(self) -> bool:
        return self.inner.needs_parsing

    def cut(self, start: int, stop: int) -> "_PartRows":
        return replace(self, inner=self.inner.cut(start, stop))

    def read(self, request: Request) -> Chunk:
        stored = tuple(name for name in request.columns if name not in self.partition_values)
        chunk = self.inner.read(replace(request, columns=stored or (self.any_column,)))
        partitions = [pl.lit(value, pl.String).alias(name) for name, value in self.partition_values.items()]
        frame = chunk.frame.with_columns(partitions)
        numbers = _shifted(chunk.numbers, self.rows_before)
        return Chunk(frame=frame.select(request.columns), place=chunk.place, numbers=numbers)


def _shifted(numbers: RowNumbers, shift: int) -> RowNumbers:
    if isinstance(numbers, range):
        return range(numbers.start + shift, numbers.stop + shift)
    return numbers + shift


def read_folder(folder: Path, name: str, read_file: Callable[[Path, str], Table]) -> Table:
    """Open each part file with `read_file`, which takes its path and its name, and join them end to end."""
    part_files = []
    other_entries = []
    for path in _entries(folder):
        entry = path.relative_to(folder).as_posix()
        if _is_part(path):
            part_files.append(entry)
        else:
            other_entries.append(entry)
    if not part_files:
        raise InputError(message("read.empty_folder", name=name))

    parts: list[Table] = []
    rows_before = 0
    for file in natural_order(part_files):
        table = read_file(folder / file, f"{name.rstrip('/')}/{file}")
        parts.append(_as_part(table, file, rows_before))
        _check_same_columns(parts[-1], parts[0])
        rows_before += table.rows
    return _join_parts(name, parts, natural_order(other_entries))


def is_hidden(path: Path) -> bool:
    """Tell whether an entry of a folder is passed over in silence."""
    return path.name.startswith(_HIDDEN_PREFIXES) or path.stem.casefold() == "readme"


def is_named_as_part(path: Path) -> bool:
    """Tell whether a file's name is that of data."""
    return path.suffix.lower() in _SUFFIXES or path.name.startswith("part")


def _entries(folder: Path, ancestors: tuple[Path, ...] = ()) -> Iterator[Path]:
    """List what a folder holds, going into those of its folders that name a column's value."""
    for path in folder.iterdir():
        if is_hidden(path):
            continue
        if not path.exists() or path.resolve() in ancestors:
            raise InputError(message("read.broken_link", path=path))
        if path.is_dir() and "=" in path.name:
            yield from _entries(path, (*ancestors, folder.resolve()))
        else:
            yield path


def _is_part(path: Path) -> bool:
    """Tell whether this is a file of data, by its name and its size."""
    suffix = path.suffix.lower()
    if not path.is_file() or not is_named_as_part(path):
        return False
    # A worker that had no rows leaves an empty text file. A file of any other kind is never empty.
    is_empty = path.stat().st_size == 0
    if is_empty and suffix in _BINARY_SUFFIXES:
        raise InputError(message("read.empty_part", path=path))
    return not is_empty


def _partition_values(file: str, stored_columns: tuple[str, ...]) -> dict[str, str | None]:
    """Return the columns that a path such as `fold=3/part-0.csv` gives, and that the file itself lacks."""
    values = {}
    for folder_name in file.split("/")[:-1]:
        column, _, value = unquote(folder_name).partition("=")
        if column and column not in stored_columns:
            values[column] = None if value == _NULL_PARTITION else value
    return values


def _as_part(table: Table, file: str, rows_before: int) -> Table:
    """Add the partition columns to a file's table, and number its rows after those of the earlier parts."""
    if table.matrices:
        raise InputError(message("read.matrices_as_part", name=table.name))
    values = _partition_values(file, table.columns)
    segments = tuple(
        _PartRows(inner=segment, rows_before=rows_before, partition_values=values, any_column=table.columns[0])
        for segment in table.segments
        if len(segment)
    )
    return replace(table, columns=(*table.columns, *values), segments=segments)


def _check_same_columns(part: Table, first: Table) -> None:
    """Refuse a part whose columns, in any order, are not those of the first; or whose scores are of other classes."""
    if part.classes is not None and part.classes != first.classes:
        raise InputError(message("read.parts_of_other_classes", part=part.name, first=first.name))
    if set(part.columns) != set(first.columns):
        raise InputError(
            message(
                "read.parts_differ",
                part=part.name,
                columns=listed(part.columns),
                first=first.name,
                first_columns=listed(first.columns),
            )
        )


def _join_parts(name: str, parts: list[Table], unread_entries: list[str]) -> Table:
    """Make one table of the parts. Its digest is that of their digests."""
    notes: list[Finding] = []
    if unread_entries:
        notes.append(NotParts(files=[name], entries=unread_entries[:_UNREAD_ENTRIES_NAMED], count=len(unread_entries)))
    for part in parts:
        notes += part.notes
    digests = "".join(part.sha256 or "" for part in parts)
    return replace(
        parts[0].with_details(parts=str(len(parts))),
        name=name,
        segments=tuple(segment for part in parts for segment in part.segments),
        sha256=hashlib.sha256(digests.encode()).hexdigest(),
        notes=tuple(notes),
    )
