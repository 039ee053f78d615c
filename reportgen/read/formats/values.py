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
from reportgen.words.messages import tr

_COLLECTIONS = (list, tuple, set, frozenset, np.ndarray)


def _text(value: Any) -> str | None:
    is_nan = isinstance(value, float) and math.isnan(value)
    if value is None or is_nan or type(value).__name__ in ("NAType", "NaTType"):
        return None
    text = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
    return text if text.isascii() else text.encode(errors="replace").decode()  # JSON can hold lone surrogates.


def from_values(values: Sequence[Any]) -> pl.Series:
    """Make a column of Python values. Mixed ones become text, as in a CSV file, so that none is coerced."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds and all(issubclass(kind, _COLLECTIONS) for kind in kinds):
        items = [item for cell in values if cell is not None for item in cell]
        if not any(isinstance(item, _COLLECTIONS) for item in items):
            flat = from_values(items)
            converted = iter(flat.to_list())
            cells = [None if cell is None else list(islice(converted, len(cell))) for cell in values]
            return pl.Series(cells, dtype=pl.List(flat.dtype))
    try:
        if kinds in ({int}, {bool}):
            return pl.Series(values, dtype=pl.Int64 if kinds == {int} else pl.Boolean)
        if kinds in ({float}, {int, float}):
            return pl.Series([None if value is None else float(value) for value in values], dtype=pl.Float64)
    except (OverflowError, TypeError):
        pass  # Integers past 64 bits are ids.
    return pl.Series([_text(value) for value in values], dtype=pl.String)


def from_array(array: Array, place: str) -> pl.Series:
    """Make a column of an array. A 2-D one becomes a column of vectors."""
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim not in (1, 2) or 0 in array.shape[1:] or array.dtype.kind in "cV":
        found = tr("{dtype} of shape {shape}", dtype=array.dtype, shape=array.shape)
        raise InputError(
            tr("{place}: expected a value or a vector for each row, not {found}.", place=place, found=found),
        )
    if array.dtype.kind == "U" and array.ndim == 1:
        with suppress(UnicodeError):  # Lone surrogates take the slow way.
            return pl.Series(array.tolist(), dtype=pl.String)
    if array.dtype.kind not in "biuf":
        return from_values(array.tolist())
    is_odd_float = array.dtype.kind == "f" and array.dtype.itemsize not in (4, 8)
    return pl.Series(np.ascontiguousarray(array, np.float64 if is_odd_float else array.dtype.newbyteorder("=")))


def as_series(values: Any, argument: str) -> pl.Series:
    """Make a column of a list, an array, or a pandas or Polars column. An ordered categorical keeps its order."""
    if isinstance(values, pl.Series):
        return values
    if getattr(getattr(values, "dtype", None), "ordered", False):  # pandas
        categorical = getattr(values, "array", values)
        order = as_text(from_values(categorical.categories.tolist()))
        return order.cast(pl.Enum(order.unique(maintain_order=True))).gather(
            pl.Series(categorical.codes).replace(-1, None),
        )
    if hasattr(values, "toarray"):  # a SciPy sparse matrix
        values = values.toarray()
    if isinstance(values, np.ma.MaskedArray):
        values = values.tolist()
    if hasattr(values, "__array__"):
        return from_array(np.asarray(values), argument)
    if isinstance(values, str | bytes | Mapping | set | frozenset) or not hasattr(values, "__iter__"):
        found = type(values).__name__
        raise InputError(
            tr(
                "{argument}: expected a value for each example, as a list or an array, not {found}.",
                argument=argument,
                found=found,
            ),
        )
    return from_values(list(values))
