"""Columns of cells as labels, label sets, numbers and vectors."""

import json
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from reportgen.batch import Array
from reportgen.errors import InputError, quoted
from reportgen.inputs.limits import LARGEST_NUMBER, MOST_CLASSES, MOST_LABEL_CELLS
from reportgen.inputs.spelling import Spelling
from reportgen.inputs.table import Chunk
from reportgen.inputs.vocabulary import MISSING_WORDS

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


def _tidied(cells: pl.Series, whole: bool) -> pl.Series:
    """Reads padding, Weka's star, percent signs, decimal commas and, in counts, thousands separators."""
    cells = cells.str.strip_chars().str.strip_prefix("*").str.replace("−", "-", literal=True)
    if whole:
        marks = ",' \xa0\u202f" + "." * (not cells.drop_nulls().str.contains(r"^\d+\.\d{3}$").all())
        is_grouped = cells.str.contains(rf"^[1-9]\d{{0,2}}(?:[{marks}]\d{{3}})+$").fill_null(False)
        cells = cells.str.replace_all(r"\D", "").zip_with(is_grouped, cells)
    if not cells.str.contains(".", literal=True).any():
        cells = cells.str.replace(",", ".", literal=True)
    # As an exponent, 7.3% is the same number as 0.073; a division would be off in the last digit.
    return cells.str.replace(r"\s*%$", "e-2").cast(pl.Float64, strict=False)


def parse_numbers(series: pl.Series, missing: Collection[str], whole: bool = False) -> tuple[Array, Array]:
    """The values, NaN where a cell is missing or no number; and the rows of the latter."""
    if series.dtype.is_numeric() or series.dtype in (pl.Boolean, pl.Null):
        values, unread = series.cast(pl.Float64), np.empty(0, np.intp)
    else:
        cells = text(series)
        values = cells.cast(pl.Float64, strict=False)
        if whole or values.null_count() > cells.null_count():
            values = _tidied(cells, whole)
        unread = np.flatnonzero((values.is_null() & cells.is_not_null()).to_numpy())
        words = cells[unread].str.strip_chars()
        is_missing = words.str.to_lowercase().is_in(["", *MISSING_WORDS]) | words.is_in(list(missing))
        unread = unread[~is_missing.to_numpy()]
    result = values.to_numpy()
    if codes := pl.Series(list(missing), dtype=pl.String).cast(pl.Float64, strict=False).drop_nulls().to_list():
        result = np.where(np.isin(result, codes), np.nan, result)
    return result, unread


def _checked(chunk: Chunk, column: str, cells: pl.Series, missing: Collection[str], width: int, whole: bool) -> Array:
    values, unread = parse_numbers(cells, missing, whole)
    if len(unread):
        problem = (
            f"{quoted(cells[int(unread[0])])} is not a number. Mend it, or name it with "
            "--missing and add --drop-missing."
        )
        raise chunk.fault(unread[0] // width, column, problem)
    if len(values) and not (np.fmin.reduce(values) > -LARGEST_NUMBER and np.fmax.reduce(values) < LARGEST_NUMBER):
        for at in np.flatnonzero(np.abs(values) >= LARGEST_NUMBER)[:1]:
            raise chunk.fault(at // width, column, f"{values[at]} is too large. Clip infinite values to finite ones.")
    return values


def numbers(chunk: Chunk, column: str, missing: Collection[str], whole: bool = False) -> Array:
    return _checked(chunk, column, chunk.frame.get_column(column), missing, 1, whole)


def as_lists(series: pl.Series) -> pl.Series:
    if isinstance(series.dtype, pl.List | pl.Array):
        return series.cast(pl.List(series.dtype.inner))
    inner = text(series).str.replace_all(r"np\.\w+\(|^[^\[]*\[|\][^\]]*$", " ").str.replace_all("True", "1")
    return inner.str.replace_all("False", "0").str.extract_all(r"[^\s,;()\[\]]+")


def _transposed(values: Array) -> Array:
    """In blocks that stay in cache, which is several times faster than numpy's own copy."""
    result, step = np.empty(values.shape[::-1]), max(64, (1 << 17) // values.shape[1])
    for start in range(0, len(values), step):
        result[:, start : start + step] = values[start : start + step].T
    return result


def vectors(chunk: Chunk, column: str, width: int, missing: Collection[str]) -> Array:
    """(width, rows), with NaN for a missing cell."""
    series = chunk.frame.get_column(column)
    if isinstance(series.dtype, pl.Array) and series.dtype.shape == (width,) and not series.has_nulls():
        return _transposed(_checked(chunk, column, series.arr.explode(), missing, width, False).reshape(-1, width))
    lists = as_lists(series)
    sizes = lists.list.len().fill_null(0).to_numpy()
    is_full = sizes == width
    for row in np.flatnonzero(~is_full & (sizes > 0)):
        if sizes[row] > 1 or str(lists[int(row)][0]).casefold() not in MISSING_WORDS:
            raise chunk.fault(row, column, f"the list has {sizes[row]} values, and others have {width}. Mend it.")
    rows = np.flatnonzero(is_full)
    result = np.full((width, len(sizes)), np.nan)
    if len(rows):
        result[:, rows] = (
            _checked(chunk.take(rows), column, lists[rows].explode(), missing, width, False).reshape(-1, width).T
        )
    return result


def union(name_lists: Iterable[Sequence[str | None]]) -> dict[str | None, int]:
    return {name: at for at, name in enumerate(dict.fromkeys(name for names in name_lists for name in names))}
