"""Data frames and matrices from Python, as the tables that their files would be."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from reportgen.core.arrays import Array
from reportgen.errors import InputError
from reportgen.read.formats.headings import places_of_classes
from reportgen.read.formats.nested_columns import flat_columns
from reportgen.read.formats.tensors import without_tensors
from reportgen.read.formats.values import as_series
from reportgen.read.matrices.as_tables import FoundMatrix, as_table, numbered_classes
from reportgen.read.table import Table, counted_place, table_of
from reportgen.words.messages import message

# What messages call the data, in place of a file's name.
_FRAME_NAME = "evaluate_table()"
_MATRIX_NAME = "evaluate_matrix()"


def frame_table(frame: Any) -> Table:
    """Make a table of a data frame. A named index is a column too, and so is each nested field."""
    written_names = []
    columns = []
    for name, cells in _named_columns(frame):
        series = as_series(cells, str(name))
        alone = series.alias(str(name)).to_frame()
        for flat in flat_columns(alone.lazy()):
            written_names.append(flat.name)
            columns.append(alone.select(flat.cells).to_series())
    place = counted_place(_FRAME_NAME, "index", 0)
    table = table_of(_FRAME_NAME, "frame", columns, place, header=written_names)
    if not table.rows:
        raise InputError(message("read.no_rows", name=table.name))
    return table


def _named_columns(frame: Any) -> list[tuple[Any, Any]]:
    """List each column's name and cells, from a pandas, Polars or Arrow table, or a dict."""
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    if hasattr(frame, "iloc") and hasattr(frame, "columns"):  # pandas, whose cells can be any object
        levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
        index_columns = [(name, frame.index.get_level_values(name)) for name in levels]
        return [*index_columns, *frame.items()]
    if isinstance(frame, Mapping):
        return list(frame.items())
    if hasattr(frame, "__arrow_c_stream__") and hasattr(frame, "schema"):
        return [(series.name, series) for series in pl.DataFrame(frame)]
    raise InputError(message("read.not_a_frame", type=type(frame).__name__))


def matrix_table(matrices: Any, classes: Sequence[str] | None, truth_in: str | None) -> Table:
    """Make a table of a confusion matrix; of a dict of them, by model; or of a list of them, by fold."""
    rows_are = "pred" if truth_in == "columns" else "truth"
    found = [_found_matrix(str(title), matrix, classes, rows_are) for title, matrix in _by_title(matrices).items()]
    titled_tables = tuple((matrix.title, as_table(_MATRIX_NAME, "arrays", [matrix])) for matrix in found)
    _, first_table = titled_tables[0]
    if len(titled_tables) == 1:
        return first_table
    return replace(first_table, matrices=titled_tables)


def _by_title(matrices: Any) -> Mapping[Any, Any]:
    """Give each matrix a title, which is empty for a lone one. An empty dict gives an empty matrix, to be refused."""
    if isinstance(matrices, Mapping):
        return matrices or {"": ()}
    has_items = isinstance(matrices, list | tuple | np.ndarray) and len(matrices) > 0
    if has_items and np.ndim(without_tensors(matrices[0])) == 2:
        return {f"fold {number}": matrix for number, matrix in enumerate(matrices, 1)}
    return {"": matrices}


def _as_counts(matrix: Any) -> Array:
    """Convert a matrix of any kind to floats. What cannot be converted gives an empty array."""
    try:
        dense = matrix.toarray() if hasattr(matrix, "toarray") else without_tensors(matrix)
        return np.asarray(dense, dtype=float)
    except (TypeError, ValueError):
        return np.empty(0)


def _as_texts(values: list[Any]) -> list[str]:
    """Print values, and whole floats without their decimals."""
    return [str(int(value) if isinstance(value, float) and value.is_integer() else value) for value in values]


def _has_own_headings(matrix: Any) -> bool:
    """Tell whether a matrix is a pandas frame with more than the row numbers that every new frame has."""
    if not hasattr(matrix, "iloc"):
        return False
    return matrix.index.name is not None or matrix.index.tolist() != list(range(len(matrix)))


def _found_matrix(title: str, matrix: Any, classes: Sequence[str] | None, rows_are: str) -> FoundMatrix:
    """Name a matrix's rows and columns, and refuse it if its shape does not fit them."""
    counts = _as_counts(matrix)
    row_classes = column_classes = classes or numbered_classes(len(np.atleast_1d(counts)))
    if classes is None and hasattr(matrix, "iloc") and counts.ndim == 2:  # as from pandas.crosstab
        row_classes = _as_texts(matrix.index.tolist())
        column_classes = _as_texts(matrix.columns.tolist())
    if not counts.size or counts.shape != (len(row_classes), len(column_classes)):
        if classes:
            raise InputError(message("read.matrix_of_other_size", size=len(classes), shape=counts.shape))
        raise InputError(message("read.matrix_not_square", shape=counts.shape))
    if classes and _has_own_headings(matrix):
        rows = places_of_classes(classes, _as_texts(matrix.index.tolist()))
        columns = places_of_classes(classes, _as_texts(matrix.columns.tolist()))
        counts = counts[np.ix_(rows, columns)]
    name = f"{_MATRIX_NAME} {title}" if title else _MATRIX_NAME
    return FoundMatrix(
        title=title,
        cells=[_as_texts(row) for row in counts.tolist()],
        place=counted_place(name, "index", 0),
        column_classes=column_classes,
        row_classes=row_classes,
        rows_are=rows_are,
    )
