"""Python values and numpy arrays as Polars columns."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np
import polars as pl

from reportgen.core.arrays import Array
from reportgen.errors import InputError
from reportgen.read.cells.labels import as_text
from reportgen.read.cells.span_lists import as_json, is_span
from reportgen.read.cells.spelling import without_surrogates
from reportgen.words.messages import message

_COLLECTIONS = (list, tuple, set, frozenset, np.ndarray)
_JOINER = "\x1f"
_TEXT_LISTS = pl.List(pl.String)
_PANDAS_MISSING_TYPES = ("NAType", "NaTType")
# numpy's codes for kinds of types.
_NUMERIC_KINDS = "biuf"
_COMPLEX_AND_STRUCTURED_KINDS = "cV"


def _text(value: Any) -> str | None:
    """Return a value as text, or None if it is missing."""
    is_nan = isinstance(value, float) and math.isnan(value)
    if value is None or is_nan or type(value).__name__ in _PANDAS_MISSING_TYPES:
        return None
    text = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
    return text if text.isascii() else without_surrogates(text)


def from_values(values: Sequence[Any]) -> pl.Series:
    """Make a column of Python values. Mixed ones become text, as in a CSV file, so that none is coerced."""
    types = set(map(type, values)) - {type(None)}
    if types and all(issubclass(cell_type, _COLLECTIONS) for cell_type in types):
        lists = _from_flat_collections(values)
        if lists is not None:
            return lists
    with suppress(OverflowError, TypeError):  # Integers past 64 bits are ids.
        if types == {bool}:
            return pl.Series(values, dtype=pl.Boolean)
        if types == {int}:
            return pl.Series(values, dtype=pl.Int64)
        if types in ({float}, {int, float}):
            return pl.Series([None if value is None else float(value) for value in values], dtype=pl.Float64)
    return pl.Series([_text(value) for value in values], dtype=pl.String)


def _from_flat_collections(cells: Sequence[Any]) -> pl.Series | None:
    """Make a column of lists, whose items all get one type. Return None if some item is itself a collection."""
    if (texts := _from_lists_of_text(cells)) is not None:
        return texts
    items = [item for cell in cells if cell is not None for item in cell]
    if items and is_span(items[0]):
        # As text, spans of any shape fit one type, which is also that of a part whose lists are all empty.
        return pl.Series([None if cell is None else list(map(as_json, cell)) for cell in cells], dtype=_TEXT_LISTS)
    if any(isinstance(item, _COLLECTIONS) for item in items):
        return None
    item_column = from_values(items)
    converted = iter(item_column.to_list())
    lists = [None if cell is None else list(islice(converted, len(cell))) for cell in cells]
    return pl.Series(lists, dtype=pl.List(item_column.dtype))


def _from_lists_of_text(cells: Sequence[Any]) -> pl.Series | None:
    """Make a column of lists that hold only text, or else return None.

    To join each list and have Polars split it again is many times as fast as to hand the items over one by one.
    """
    try:
        joined = pl.Series(list(map(_JOINER.join, cells)), dtype=pl.String)
    except (TypeError, UnicodeError):
        return None
    lengths = np.fromiter(map(len, cells), np.int64, len(cells))
    lists = joined.str.split(_JOINER)
    if (lists.list.len().to_numpy() != np.maximum(lengths, 1)).any():  # Some item holds the joiner.
        return None
    return lists if lengths.all() else lists.list.head(pl.lit(pl.Series(lengths)))


def from_array(array: Array, place: str) -> pl.Series:
    """Make a column of an array. A 2-D one becomes a column of vectors. `place` names the array in an error."""
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    has_cell_per_row = array.ndim in (1, 2) and 0 not in array.shape[1:]
    if not has_cell_per_row or array.dtype.kind in _COMPLEX_AND_STRUCTURED_KINDS:
        raise InputError(message("read.bad_array", place=place, dtype=array.dtype, shape=array.shape))
    if array.dtype.kind == "U" and array.ndim == 1:
        with suppress(UnicodeError):  # Lone surrogates take the slow way.
            return pl.Series(array.tolist(), dtype=pl.String)
    if array.dtype.kind not in _NUMERIC_KINDS:
        return from_values(array.tolist())
    is_unusual_float = array.dtype.kind == "f" and array.dtype.itemsize not in (4, 8)
    native_type = np.float64 if is_unusual_float else array.dtype.newbyteorder("=")
    return pl.Series(np.ascontiguousarray(array, native_type))


def _from_ordered_categorical(values: Any) -> pl.Series:
    """Make an Enum column of pandas' ordered categorical, in which the code -1 is a missing cell."""
    categorical = getattr(values, "array", values)
    categories = as_text(from_values(categorical.categories.tolist()))
    in_order = pl.Enum(categories.unique(maintain_order=True))
    codes = pl.Series(categorical.codes).replace(-1, None)
    return categories.cast(in_order).gather(codes)


def as_series(values: Any, argument: str) -> pl.Series:
    """Make a column of a list, an array, or a pandas or Polars column. An ordered categorical keeps its order."""
    if isinstance(values, pl.Series):
        return values
    dtype = getattr(values, "dtype", None)
    if getattr(dtype, "ordered", False):
        return _from_ordered_categorical(values)
    if hasattr(values, "toarray"):  # a SciPy sparse matrix
        values = values.toarray()
    if isinstance(values, np.ma.MaskedArray):
        values = values.tolist()
    if hasattr(values, "__array__"):
        return from_array(np.asarray(values), argument)
    if isinstance(values, str | bytes | Mapping | set | frozenset) or not hasattr(values, "__iter__"):
        raise InputError(message("read.not_a_sequence", argument=argument, type=type(values).__name__))
    return from_values(list(values))
