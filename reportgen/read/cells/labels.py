"""Columns of cells as text, labels and sets of labels."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from reportgen.core.arrays import Array, tally
from reportgen.errors import InputError
from reportgen.read.cells.spelling import Spelling
from reportgen.read.limits import MOST_CLASSES, MOST_LABEL_CELLS
from reportgen.read.table import Chunk
from reportgen.read.vocabulary import CELL_ERRORS
from reportgen.words.messages import quoted, tr

_JOINER = "\x1f"
_LIST = r"(?s)^(?:\w*\(?\[.*\].*|\(.*\)|\{.*\}|set\(\))$"
_QUOTED = re.compile(r"""'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)\"""")


@dataclass(frozen=True)
class Labels:
    """A label for each row, as codes into `names`. A name can be unused or there twice; None is a missing cell."""

    codes: Array
    names: Sequence[str | None]
    written: Sequence[str | None] = ()  # the cell behind each name, where the labels were just read from text

    def missing(self) -> Array | None:
        """Mark the rows whose cell is missing. Return None if there can be none."""
        is_missing = np.array([name is None for name in self.names])
        return is_missing[self.codes] if is_missing.any() else None

    def used(self) -> set[str]:
        """Return the labels that some row has."""
        return {
            name
            for at in np.flatnonzero(tally(self.codes, None, len(self.names))).tolist()
            if (name := self.names[at]) is not None
        }


@dataclass(frozen=True)
class ByClass:
    """A flag or a score for each of `names` in each row. `values` is (names, rows)."""

    values: Array
    names: Sequence[str]


def is_list(series: pl.Series) -> bool:
    """Tell whether the cells are lists, or text that prints lists."""
    if isinstance(series.dtype, pl.List | pl.Array):
        return True
    if series.dtype != pl.String:
        return False
    if len(series) and re.fullmatch(r"[-+.\w]+", series[0] or ""):
        return False  # A look at one cell is far quicker than any call on the column.
    filled = series.str.strip_chars().replace("", None).drop_nulls()
    return len(filled) > 0 and bool(filled.head(1).str.contains(_LIST).all() and filled.str.contains(_LIST).all())


def as_text(series: pl.Series) -> pl.Series:
    """Convert cells of any type to text."""
    if series.dtype.is_float():
        return series.fill_nan(None).cast(pl.String)
    try:
        return series.cast(pl.String)
    except pl.exceptions.PolarsError:
        return pl.Series(series.name, [None if cell is None else str(cell) for cell in series.to_list()], pl.String)


def as_ids(series: pl.Series) -> pl.Series:
    """Convert ids to text that is equal across formats: 7, 7.0 and " 7" are one id."""
    if series.dtype.is_integer():
        return series.cast(pl.String)
    return as_text(series).str.strip_chars().str.replace(r"^(-?\d+)\.0+$", "${1}").replace("", None)


def code_type(size: int) -> type[np.integer]:
    """Return the smallest integer type that has `size` codes."""
    if size <= 1 << 8:
        return np.uint8
    return np.uint16 if size <= 1 << 16 else np.uint32


def _whole_number_codes(series: pl.Series) -> Labels | None:
    """Use small whole numbers as their codes, which saves hashing every row."""
    if series.has_nulls() or not len(series):
        return None
    if series.dtype == pl.Boolean:
        return Labels(series.cast(pl.UInt8).to_numpy(), ["False", "True"])
    if not (series.dtype.is_integer() or series.dtype.is_float()) or series.dtype == pl.Int128:
        return None
    values = series.to_numpy()
    low, high = values.min().item(), values.max().item()
    if not (low > -(2**31) and high < 2**31 and high - low < MOST_CLASSES):
        return None
    if values.dtype.kind == "f" and not (values == np.floor(values)).all():
        return None
    low, size = int(low), int(high - low) + 1
    shifted = np.subtract(values, low, dtype=np.result_type(values, np.int64)) if low else values
    return Labels(shifted.astype(code_type(size)), [str(low + at) for at in range(size)])


def _distinct_cells(series: pl.Series, most: int | None = None) -> Labels | None:
    """Code the cells as they are written. Return None if more than `most` differ."""
    if coded := _whole_number_codes(series):
        return coded
    series = as_text(series)
    cells = series.unique().drop_nulls().sort()
    if most is not None and len(cells) > most:
        return None
    if not len(cells):
        return Labels(np.zeros(len(series), np.uint8), [None])
    codes = series.cast(pl.Enum(cells)).to_physical()
    if series.has_nulls():
        return Labels(codes.cast(pl.UInt32).fill_null(len(cells)).to_numpy(), [*cells, None])
    return Labels(codes.to_numpy(), cells.to_list())


def parse_labels(series: pl.Series, spelling: Spelling, most: int | None = None) -> Labels | None:
    """Read a label from each cell. Return None if more than `most` cells differ."""
    cells = _distinct_cells(series, most)
    written = cells.names if cells and series.dtype == pl.String else ()
    return cells and Labels(cells.codes, [spelling.label(cell) for cell in cells.names], written)


def _unescape(item: str) -> str:
    try:
        return str(json.loads(f'"{item}"')).encode(errors="replace").decode() if "\\" in item else item
    except ValueError:
        return item.replace("\\'", "'")


def _set_items(cell: str, separator: str | None) -> list[str]:
    if separator is not None:
        return cell.split(separator)
    inner = cell[cell.index("[") + 1 : cell.rfind("]")] if "[" in cell else cell.strip().removeprefix("set")[1:-1]
    if found := _QUOTED.findall(inner):
        return [_unescape(single or double) for single, double in found]
    return inner.split(",") if "," in inner else inner.split()


def list_items(series: pl.Series) -> list[list[object]]:
    """Return the items of each cell that is a list, or prints one, in their order."""
    return [list(_set_items(cell, None) if isinstance(cell, str) else cell or ()) for cell in series.to_list()]


def parse_sets(chunk: Chunk, column: str, separator: str | None, spelling: Spelling) -> ByClass:
    """Read a set of labels from each cell. Without a separator, it is a list as Python, numpy or JSON print one."""
    series = chunk.frame.get_column(column)
    try:
        if isinstance(series.dtype, pl.List | pl.Array):
            series, separator = series.cast(pl.List(pl.String)).list.join(_JOINER), _JOINER
    except pl.exceptions.PolarsError:
        raise chunk.error(0, column, tr("expected a flat list of labels in each cell.")) from None
    cells = _distinct_cells(series)
    assert cells is not None
    if errors := CELL_ERRORS.intersection(cells.names):
        row = np.argmax(cells.codes == cells.names.index(min(errors)))
        raise chunk.error(
            row,
            column,
            tr("the cell holds {errors}, and no labels. Mend it.", errors=quoted(min(errors))),
        )
    sets = [_set_items(cell, separator) if cell else [] for cell in cells.names]
    label_of = {item: spelling.label(item) for item in set().union(*sets)}
    names = sorted(set(filter(None, label_of.values())))
    if len(names) > MOST_CLASSES or len(names) * len(series) > MOST_LABEL_CELLS:
        raise InputError(
            tr(
                "{place}: column {column} has {count:,} different labels; the limit is {most_classes:,}, and "
                "{most_label_cells:,} rows x labels without {option:stream}. Is it the right column?",
                place=chunk.place(0),
                column=quoted(column),
                count=len(names),
                most_classes=MOST_CLASSES,
                most_label_cells=MOST_LABEL_CELLS,
            ),
        )
    position = {name: at for at, name in enumerate(names)}
    members = np.zeros((len(names), len(sets)), dtype=bool)
    for at, items in enumerate(sets):
        members[[position[name] for item in items if (name := label_of[item])], at] = True
    return ByClass(members.take(cells.codes, axis=1), names)
