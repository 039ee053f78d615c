"""Columns of cells as text, labels and sets of labels."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from reportgen.core.arrays import Array, tally
from reportgen.errors import InputError
from reportgen.read.cells.spelling import Spelling, is_fraction, without_surrogates
from reportgen.read.limits import MOST_CLASSES, MOST_LABEL_CELLS
from reportgen.read.table import Chunk
from reportgen.read.vocabulary import CELL_ERRORS, MISSING_WORDS
from reportgen.words.messages import message, quoted

_ITEM_SEPARATOR = "\x1f"  # joins the items of a cell that is a real list
_PRINTED_LIST = r"(?s)^(?:\w*\(?\[.*\].*|\(.*\)|\{.*\}|set\(\))$"  # [a], array([a]), (a, b), {a} or set()
_WORD_OR_NUMBER = re.compile(r"[-+.\w]+")
_QUOTED_ITEM = re.compile(r"""(?<!\w)[bu]?(?:'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)")""")  # not in [men's, women's]
_NESTING_MARKS = frozenset("[({:")
_INT32_LIMIT = 2**31
_FIRST_CELLS = 1 << 10  # from which a column's labels are guessed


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
        rows_per_code = tally(self.codes, None, len(self.names))
        used_names = (self.names[code] for code in np.flatnonzero(rows_per_code).tolist())
        return {name for name in used_names if name is not None}


@dataclass(frozen=True)
class ByClass:
    """A flag or a score for each of `names` in each row. `values` is (names, rows)."""

    values: Array
    names: Sequence[str]
    is_unknown: Array | None = None  # Marks the flags that say neither yes nor no, if any. Their values are False.


def is_list(series: pl.Series) -> bool:
    """Tell whether the cells are lists, or text that prints lists."""
    if isinstance(series.dtype, pl.List | pl.Array):
        return True
    if series.dtype != pl.String:
        return False
    if len(series) and _WORD_OR_NUMBER.fullmatch(series[0] or ""):
        return False  # A look at one cell is far quicker than any call on the column.
    filled = series.str.strip_chars().replace("", None).drop_nulls()
    if not len(filled) or not filled.head(1).str.contains(_PRINTED_LIST).all():
        return False
    return bool(filled.str.contains(_PRINTED_LIST).all())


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
    if size <= 1 << 16:
        return np.uint16
    return np.uint32


def parse_labels(series: pl.Series, spelling: Spelling, most: int | None = None) -> Labels | None:
    """Read a label from each cell. Return None if more than `most` cells differ."""
    cells = _distinct_cells(series, most)
    if cells is None:
        return None
    return Labels(
        codes=cells.codes,
        names=[spelling.label(cell) for cell in cells.names],
        written=cells.names if series.dtype == pl.String else (),
    )


def _distinct_cells(series: pl.Series, most: int | None = None) -> Labels | None:
    """Code the cells as they are written. Return None if more than `most` differ."""
    if coded := _whole_number_codes(series):
        return coded
    series = as_text(series)
    if coded := _two_valued_codes(series, most):
        return coded
    distinct = series.unique().drop_nulls().sort()
    if most is not None and len(distinct) > most:
        return None
    if not len(distinct):
        return Labels(np.zeros(len(series), np.uint8), [None])
    codes = series.cast(pl.Enum(distinct)).to_physical()
    if series.has_nulls():
        missing_code = len(distinct)
        return Labels(codes.cast(pl.UInt32).fill_null(missing_code).to_numpy(), [*distinct, None])
    return Labels(codes.to_numpy(), distinct.to_list())


def _two_valued_codes(series: pl.Series, most: int | None) -> Labels | None:
    """Code a long column of two texts by comparing, which saves hashing every row. Return None for any other."""
    if len(series) <= _FIRST_CELLS or series.has_nulls() or (most is not None and most < 2):
        return None
    names = series.head(_FIRST_CELLS).unique().sort().to_list()
    if len(names) != 2:
        return None
    is_second = series == names[1]
    if not (is_second | (series == names[0])).all():
        return None
    return Labels(is_second.cast(pl.UInt8).to_numpy(), names)


def _whole_number_codes(series: pl.Series) -> Labels | None:
    """Use small whole numbers as their codes, which saves hashing every row. Return None for any other cells."""
    if series.has_nulls() or not len(series):
        return None
    if series.dtype == pl.Boolean:
        return Labels(series.cast(pl.UInt8).to_numpy(), ["False", "True"])
    is_number = series.dtype.is_integer() or series.dtype.is_float()
    if not is_number or series.dtype == pl.Int128:
        return None

    values = series.to_numpy()
    low = values.min().item()
    high = values.max().item()
    are_small = low > -_INT32_LIMIT and high < _INT32_LIMIT and high - low < MOST_CLASSES  # NaN is not.
    if not are_small:
        return None
    if values.dtype.kind == "f" and not (values == np.floor(values)).all():
        return None

    numbers = range(int(low), int(high) + 1)
    if numbers.start:
        values = np.subtract(values, numbers.start, dtype=np.result_type(values, np.int64))
    return Labels(values.astype(code_type(len(numbers))), [str(number) for number in numbers])


def list_items(series: pl.Series) -> list[list[object]]:
    """Return the items of each cell that is a list, or prints one, in their order."""
    return [list(_printed_items(cell) if isinstance(cell, str) else cell or ()) for cell in series.to_list()]


def _printed_items(cell: str) -> list[str]:
    """Split a list, a tuple or a set, as Python, numpy or JSON print one."""
    inside = _inside_brackets(cell)
    quoted_items = list(_QUOTED_ITEM.finditer(inside))
    if not quoted_items:
        return inside.split(",") if "," in inside else inside.split()

    # Between the quotes of a nested list lie brackets and scores. Only a flat one may have labels there.
    is_flat = _NESTING_MARKS.isdisjoint(_QUOTED_ITEM.sub("", inside))
    items = []
    end = 0
    for item in quoted_items:
        if is_flat:
            items += _bare_labels(inside[end : item.start()])
        items.append(unescaped(item[1] or item[2] or ""))
        end = item.end()
    return items + _bare_labels(inside[end:]) if is_flat else items


def _bare_labels(text: str) -> list[str]:
    """List the labels between quoted ones, such as the 1 in `['a', 1]`. A score is none, and nor is `None`."""
    items = [item.strip() for item in text.split(",")]
    return [item for item in items if item and item.casefold() not in MISSING_WORDS and not is_fraction(item)]


def _inside_brackets(cell: str) -> str:
    if "[" in cell:
        return cell[cell.index("[") + 1 : cell.rfind("]")]
    return cell.strip().removeprefix("set")[1:-1]


def unescaped(item: str) -> str:
    """Resolve the backslashes in a quoted item: JSON's, or else Python's before a single quote."""
    if "\\" not in item:
        return item
    try:
        return without_surrogates(json.loads(f'"{item}"'))
    except ValueError:
        return item.replace("\\'", "'")


def _items(cell: str | None, separator: str | None) -> list[str]:
    if not cell:
        return []
    return _printed_items(cell) if separator is None else cell.split(separator)


def parse_sets(chunk: Chunk, column: str, separator: str | None, spelling: Spelling) -> ByClass:
    """Read a set of labels from each cell. Without a separator, it is a list as Python, numpy or JSON print one."""
    series = chunk.frame.get_column(column)
    if isinstance(series.dtype, pl.List | pl.Array):
        separator = _ITEM_SEPARATOR
        try:
            series = series.cast(pl.List(pl.String)).list.join(separator)
        except pl.exceptions.PolarsError:
            raise chunk.error(0, column, message("read.nested_labels")) from None
    cells = _distinct_cells(series)
    assert cells is not None
    _refuse_spreadsheet_errors(chunk, column, cells)

    items_of_cells = [_items(cell, separator) for cell in cells.names]
    label_of = {item: spelling.label(item) for item in set().union(*items_of_cells)}
    names = sorted({label for label in label_of.values() if label})
    _check_label_count(chunk, column, len(names))

    position_of_name = {name: position for position, name in enumerate(names)}
    position_of_item = {item: position_of_name[label] for item, label in label_of.items() if label}
    is_member = np.zeros((len(names), len(items_of_cells)), dtype=bool)
    for code, items in enumerate(items_of_cells):
        positions = [position_of_item[item] for item in items if item in position_of_item]
        is_member[positions, code] = True
    return ByClass(is_member.take(cells.codes, axis=1), names)


def _refuse_spreadsheet_errors(chunk: Chunk, column: str, cells: Labels) -> None:
    """Refuse a cell such as #REF!, which would pass for the empty set."""
    if errors := CELL_ERRORS.intersection(cells.names):
        error = min(errors)
        row = np.argmax(cells.codes == cells.names.index(error))
        raise chunk.error(row, column, message("read.error_for_labels", error=quoted(error)))


def _check_label_count(chunk: Chunk, column: str, labels: int) -> None:
    """Refuse more labels than a flag for each in each row has room for."""
    if labels > MOST_CLASSES or labels * chunk.frame.height > MOST_LABEL_CELLS:
        raise InputError(
            message(
                "read.too_many_labels",
                place=chunk.place(0),
                column=quoted(column),
                labels=labels,
                most_labels=MOST_CLASSES,
                most_cells=MOST_LABEL_CELLS,
            )
        )
