"""Columns of cells as text, labels and sets of labels."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from reportgen.batch import Array
from reportgen.errors import InputError, quoted
from reportgen.inputs.limits import MOST_CLASSES, MOST_LABEL_CELLS
from reportgen.inputs.spelling import Spelling
from reportgen.inputs.table import Chunk

_JOINER = "\x1f"
_LIST = r"(?s)^(?:\w*\(?\[.*\].*|\(.*\)|\{.*\}|set\(\))$"
_QUOTED = re.compile(r"""'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)\"""")


@dataclass(frozen=True)
class Labels:
    """Codes into `names`. A name can be unused or there twice; None is a missing cell."""

    codes: Array
    names: Sequence[str | None]

    def missing(self) -> Array | None:
        is_missing = np.array([name is None for name in self.names])
        return is_missing[self.codes] if is_missing.any() else None

    def used(self) -> set[str]:
        return {name for at in np.flatnonzero(np.bincount(self.codes)).tolist() if (name := self.names[at]) is not None}


@dataclass(frozen=True)
class Lines:
    """A line of flags or scores for each name; rows are the last axis."""

    values: Array
    names: Sequence[str]


def is_list(series: pl.Series) -> bool:
    if isinstance(series.dtype, pl.List | pl.Array):
        return True
    if series.dtype != pl.String:
        return False
    filled = series.str.strip_chars().replace("", None).drop_nulls()
    return len(filled) > 0 and bool(filled.head(1).str.contains(_LIST).all() and filled.str.contains(_LIST).all())


def text(series: pl.Series) -> pl.Series:
    """Any cell as text."""
    if series.dtype == pl.String:
        return series
    if series.dtype.is_float():
        return series.fill_nan(None).cast(pl.String)
    try:
        return series.cast(pl.String)
    except pl.exceptions.PolarsError:
        return pl.Series(series.name, [None if cell is None else str(cell) for cell in series.to_list()], pl.String)


def keys(series: pl.Series) -> pl.Series:
    """Ids as text that is equal across formats: 7, 7.0 and " 7" are one id."""
    return text(series).str.strip_chars().str.replace(r"^(-?\d+)\.0+$", "${1}").replace("", None)


def code_type(size: int) -> type[np.integer]:
    return np.uint8 if size <= 1 << 8 else np.uint16 if size <= 1 << 16 else np.uint32


def _whole_number_codes(series: pl.Series) -> tuple[Array, list[str | None]] | None:
    """Small whole numbers are their own codes, which saves hashing every row."""
    if series.has_nulls() or not len(series):
        return None
    if series.dtype == pl.Boolean:
        return series.cast(pl.UInt8).to_numpy(), ["False", "True"]
    if not (series.dtype.is_integer() or series.dtype.is_float()) or series.dtype == pl.Int128:
        return None
    values = series.to_numpy()
    low, high = values.min().item(), values.max().item()
    if not (low > -(2**31) and high < 2**31 and high - low < MOST_CLASSES):
        return None
    if values.dtype.kind == "f" and not (values == np.floor(values)).all():
        return None
    low, size = int(low), int(high - low) + 1
    codes = (np.subtract(values, low, dtype=np.result_type(values, np.int64)) if low else values).astype(
        code_type(size)
    )
    return codes, [str(low + at) for at in range(size)]


def distinct(series: pl.Series, most: int | None = None) -> tuple[Array, list[str | None]] | None:
    """Codes, and the cells that they stand for. None if there are more than `most`."""
    if coded := _whole_number_codes(series):
        return coded
    series = text(series)
    cells = series.unique().drop_nulls().sort()
    if most is not None and len(cells) > most:
        return None
    if not len(cells):
        return np.zeros(len(series), np.uint8), [None]
    codes = series.cast(pl.Enum(cells)).to_physical()
    if series.has_nulls():
        return codes.cast(pl.UInt32).fill_null(len(cells)).to_numpy(), [*cells, None]
    return codes.to_numpy(), cells.to_list()


def labels(series: pl.Series, spelling: Spelling, most: int | None = None) -> Labels | None:
    coded = distinct(series, most)
    return None if coded is None else Labels(coded[0], [spelling.label(cell) for cell in coded[1]])


def _unescaped(item: str) -> str:
    try:
        return str(json.loads(f'"{item}"')).encode(errors="replace").decode() if "\\" in item else item
    except ValueError:
        return item.replace("\\'", "'")


def set_items(cell: str, separator: str | None) -> list[str]:
    """Without a separator, the cell is a list as Python, numpy or JSON print one."""
    if separator is not None:
        return cell.split(separator)
    inner = cell[cell.index("[") + 1 : cell.rfind("]")] if "[" in cell else cell.strip().removeprefix("set")[1:-1]
    if found := _QUOTED.findall(inner):
        return [_unescaped(single or double) for single, double in found]
    return inner.split(",") if "," in inner else inner.split()


def _set_cells(series: pl.Series, separator: str | None) -> tuple[Array, list[list[str]]]:
    if isinstance(series.dtype, pl.List | pl.Array):
        series, separator = series.cast(pl.List(pl.String)).list.join(_JOINER), _JOINER
    coded = distinct(series)
    assert coded is not None
    return coded[0], [set_items(cell, separator) if cell else [] for cell in coded[1]]


def sets(chunk: Chunk, column: str, separator: str | None, spelling: Spelling) -> Lines:
    series = chunk.frame.get_column(column)
    try:
        codes, cells = _set_cells(series, separator)
    except pl.exceptions.PolarsError:
        raise chunk.fault(0, column, "expected a flat list of labels in each cell.") from None
    spelt = {item: spelling.label(item) for item in {item for cell in cells for item in cell}}
    names = sorted({name for name in spelt.values() if name is not None})
    if len(names) > MOST_CLASSES or len(names) * len(codes) > MOST_LABEL_CELLS:
        raise InputError(
            f"{chunk.place(0)}: column {quoted(column)} has {len(names):,} different labels; the limit is "
            f"{MOST_CLASSES:,}, and {MOST_LABEL_CELLS:,} rows x labels without --stream. Is it the right column?"
        )
    line = {name: at for at, name in enumerate(names)}
    members = np.zeros((len(names), len(cells)), dtype=bool)
    for at, cell in enumerate(cells):
        members[[line[name] for item in cell if (name := spelt[item]) is not None], at] = True
    return Lines(members.take(codes, axis=1), names)


def union(name_lists: Iterable[Sequence[str | None]]) -> dict[str | None, int]:
    return {name: at for at, name in enumerate(dict.fromkeys(name for names in name_lists for name in names))}
