"""Rows and columns of X, and of the arrays beside it, whichever library they are from."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from reportgen.core.arrays import Array
from reportgen.errors import InputError
from reportgen.words.messages import message, quoted, suggestion

_TAKE_SEVERAL_COLUMNS = ("slice", "show", "discover", "rater")


def count_rows(values: Any) -> int:
    """Count the rows. A sparse matrix has no `len`."""
    return int(values.shape[0]) if hasattr(values, "shape") else len(values)


def take_rows(values: Any, positions: Array) -> Any:
    """Take rows by their positions, whatever a pandas index says. A dict of arrays gives those of each."""
    if isinstance(values, Mapping):
        return {name: take_rows(array, positions) for name, array in values.items()}
    if hasattr(values, "iloc"):
        return values.iloc[positions]
    if hasattr(values, "tocsr"):  # Not every sparse format can be indexed.
        return values.tocsr()[positions]
    if hasattr(values, "to_pylist"):  # Arrow
        return values.take(positions)
    if hasattr(values, "shape"):
        return values[positions]
    return [values[position] for position in positions]


def dense(values: Any) -> Array:
    """Make a numpy array, also of a sparse matrix."""
    return np.asarray(values.toarray() if hasattr(values, "toarray") else values)


def columns_of(frame: Any) -> dict[str, Any]:
    """Return a data frame's columns by name. Anything else has none."""
    names = getattr(frame, "column_names", None) if hasattr(frame, "to_pylist") else getattr(frame, "columns", None)
    return {} if names is None else {str(name): frame[name] for name in names}


def with_columns_looked_up(option: str, given: Any, X: Any) -> Any:
    """Replace the names of columns of X by those columns. An array stays as it is."""
    if option == "discover" and given is True:
        return columns_of(X) or True
    names = [given] if isinstance(given, str) else given
    if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names):
        return given
    columns = columns_of(X)
    unknown = [name for name in names if name not in columns]
    if unknown and not isinstance(given, str) and len(names) == count_rows(X):
        return given  # a text for each row
    if unknown and not columns:
        raise InputError(message("estimators.no_columns", name=option, column=quoted(unknown[0])))
    if unknown:
        choices = suggestion(unknown[0], columns)
        raise InputError(message("estimators.no_such_column", name=option, column=quoted(unknown[0]), choices=choices))
    if option in _TAKE_SEVERAL_COLUMNS:
        return {name: columns[name] for name in names}
    if len(names) != 1:
        raise InputError(message("estimators.one_column", name=option))
    return columns[names[0]]
