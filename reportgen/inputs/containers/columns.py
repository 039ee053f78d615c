"""Python values and numpy arrays as Polars columns."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from reportgen.batch import Array
from reportgen.errors import InputError
from reportgen.inputs.table import Place, Table, held_table, unnamed

_COLLECTIONS = (list, tuple, set, frozenset, np.ndarray)


def _text(value: Any) -> str | None:
    if (
        value is None
        or (isinstance(value, float) and math.isnan(value))
        or type(value).__name__ in ("NAType", "NaTType")
    ):
        return None
    text = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
    return text if text.isascii() else text.encode(errors="replace").decode()  # JSON can hold lone surrogates.


def from_values(values: Sequence[Any]) -> pl.Series:
    """Mixed values become text, as in a CSV file, so that no value is coerced into another's type."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds and all(issubclass(kind, _COLLECTIONS) for kind in kinds):
        items = from_values(
            [item for cell in values if cell is not None for item in cell if not isinstance(item, _COLLECTIONS)]
        )
        sizes = [0 if cell is None else len(cell) for cell in values]
        if len(items) == sum(sizes):
            flat, ends = items.to_list(), np.cumsum(sizes).tolist()
            cells = [
                None if cell is None else flat[end - size : end]
                for cell, size, end in zip(values, sizes, ends, strict=True)
            ]
            return pl.Series(cells, dtype=pl.List(items.dtype))
    try:
        if kinds in ({int}, {bool}):
            return pl.Series(values, dtype=pl.Int64 if kinds == {int} else pl.Boolean)
        if kinds in ({float}, {int, float}):
            return pl.Series([None if value is None else float(value) for value in values], dtype=pl.Float64)
    except (OverflowError, TypeError):
        pass  # Integers past 64 bits are ids.
    return pl.Series([_text(value) for value in values], dtype=pl.String)


def from_array(array: Array, place: str) -> pl.Series:
    """A 2-D array becomes a column of vectors."""
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim not in (1, 2) or 0 in array.shape[1:] or array.dtype.kind in "cV":
        raise InputError(
            f"{place}: expected a value or a vector for each row, not {array.dtype} of shape {array.shape}."
        )
    if array.dtype.kind not in "biuf":
        return from_values(array.tolist())
    is_odd_float = array.dtype.kind == "f" and array.dtype.itemsize not in (4, 8)
    array = np.ascontiguousarray(array, np.float64 if is_odd_float else array.dtype.newbyteorder("="))
    return pl.Series(array)


def same_length(name: str, columns: Mapping[str, pl.Series]) -> None:
    if len({len(series) for series in columns.values()}) > 1:
        lengths = ", ".join(f"{column} has {len(series):,}" for column, series in list(columns.items())[:8])
        raise InputError(f"{name}: the columns differ in length: {lengths}. Each needs a value for every row.")


def bare_table(name: str, kind: str, columns: Sequence[pl.Series], place: Place) -> Table:
    return held_table(name, kind, {unnamed(at): series for at, series in enumerate(columns)}, place, has_header=False)
