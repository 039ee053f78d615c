"""`evaluate`'s arrays for one model, and ways to tell their shapes whichever library they are from."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from reportgen.core.arrays import Array
from reportgen.findings.finding import Finding
from reportgen.read.vocabulary import IGNORE_INDEX

Arguments = dict[str, Any]  # by keyword
OUTPUTS = ("y_pred", "y_score")

_ORDERED = (list, tuple, np.ndarray)
_ROWS_TO_TELL_FLAGS = 200
_PADDING = int(IGNORE_INDEX)


@dataclass(frozen=True)
class Reshaped:
    """The arguments, with a value or a vector for each example."""

    arguments: Arguments
    is_confidence: bool = False  # y_score is the probability of each prediction
    notes: list[Finding] = field(default_factory=list)


def named_arrays(values: Any, argument: str) -> dict[str, Any]:
    """Split `slice`, `show` or `discover` into its arrays, by name."""
    if values is None:
        return {}
    if hasattr(values, "columns"):
        return {str(column): values[column] for column in values.columns}
    if isinstance(values, Mapping):
        return {str(name): array for name, array in values.items()}
    name = getattr(values, "name", None) or argument
    return {str(name): values}


def each_array(arguments: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Yield each argument with its name for a message. Those in a dict come one by one, named as in `slice[age]`."""
    for argument, values in arguments.items():
        if isinstance(values, Mapping):
            yield from each_array({f"{argument}[{name}]": array for name, array in values.items()})
        else:
            yield argument, values


def is_multidimensional(values: Any) -> bool:
    """Tell whether this is an array of two or more dimensions. A list of lists is none."""
    return getattr(values, "ndim", 1) > 1


def starts_with_set(values: Any) -> bool:
    """Tell whether the first row is one of Python's sets."""
    return isinstance(next(iter(values)), set | frozenset)


def as_sequences(values: Any) -> Any:
    """Return the rows if each is a list or an array, and else None. A set is neither: it has no order."""
    if isinstance(values, pl.Series):
        if not isinstance(values.dtype, pl.List | pl.Array):
            return None
        values = values.to_list()
    elif _is_pandas_series_of_objects(values):
        values = list(values)

    is_scalar = getattr(values, "ndim", 1) == 0
    if not isinstance(values, _ORDERED) or is_scalar or not len(values):
        return None
    if is_multidimensional(values) or all(isinstance(row, _ORDERED) for row in values):
        return values
    return None


def _is_pandas_series_of_objects(values: Any) -> bool:
    return hasattr(values, "iloc") and values.ndim == 1 and values.dtype == object


def lengths(sequences: Any) -> list[int]:
    """List the length of each row that `as_sequences` gave."""
    if is_multidimensional(sequences):
        return [sequences.shape[1]] * len(sequences)
    return [len(row) for row in sequences]


def distinct_items(row: Any) -> set[Any]:
    """Return the different values in one row."""
    return set(np.ravel(row).tolist())


def are_flags(sequences: Any) -> bool:
    """Tell whether the rows that `as_sequences` gave are of one length, and the first hold only flags.

    A flag is 0 or 1, or -1 or -100 for unknown. But a -100 may also pad a sequence of labels.
    """
    if sequences is None or len(set(lengths(sequences))) != 1:
        return False
    first_rows = sequences[:_ROWS_TO_TELL_FLAGS]
    if not all(distinct_items(row) <= {0, 1, -1, _PADDING} for row in first_rows):
        return False
    return not _is_padding(np.array([np.ravel(row) == _PADDING for row in first_rows]))


def _is_padding(is_marked: Array) -> bool:
    """Tell whether (rows, positions) marks lie as padding does: at one end of the rows, or on each row's start."""
    if not is_marked.any():
        return False
    steps = np.diff(is_marked.astype(np.int8), axis=1)
    return bool((steps >= 0).all() or (steps <= 0).all() or is_marked[:, 0].all())
