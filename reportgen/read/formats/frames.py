"""Data frames and matrices from Python, as the tables that their files would be."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from reportgen.errors import InputError
from reportgen.read.formats.tensors import without_tensors
from reportgen.read.formats.values import as_series
from reportgen.read.matrices.as_tables import Found, as_table
from reportgen.read.table import Table, column_names, counted_place, table_of
from reportgen.words.messages import tr


def _columns(frame: Any) -> list[tuple[str, pl.Series]]:
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    if hasattr(frame, "iloc") and hasattr(frame, "columns"):  # pandas, whose cells can be any object
        index = [(name, frame.index.get_level_values(name)) for name in frame.index.names if name is not None]
        named = [*((name, cells) for name, cells in index if name not in frame.columns), *frame.items()]
    elif isinstance(frame, Mapping):
        named = list(frame.items())
    elif hasattr(frame, "__arrow_c_stream__") and hasattr(frame, "schema"):
        named = [(series.name, series) for series in pl.DataFrame(frame)]
    else:
        problem = f"evaluate_table() takes a pandas, Polars or Arrow table, not {type(frame).__name__}."
        raise InputError(f"{problem} For a path, call evaluate_files(); for arrays, evaluate().")
    columns = []
    for name, cells in named:
        series = as_series(cells, str(name))
        fields = series.struct.unnest() if isinstance(series.dtype, pl.Struct) else None
        columns += [(str(name), series)] if fields is None else [(f"{name}.{each.name}", each) for each in fields]
    return columns


def frame_table(frame: Any) -> Table:
    """Make a table of a data frame. A named index is a column too."""
    columns, place = _columns(frame), "evaluate_table()"
    names, repeated = column_names(name for name, _ in columns)
    cells = dict(zip(names, (series for _, series in columns), strict=True))
    table = table_of(place, "frame", cells, counted_place(place, "index", 0))
    if not table.rows:
        raise table.error(tr("there are no rows of data. It should hold a row for each example."))
    return replace(table, repeated=repeated)


def _text(value: Any) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _matrix(title: str, matrix: Any, classes: Sequence[str] | None, rows_are: str) -> Found:
    try:
        counts = np.asarray(matrix.toarray() if hasattr(matrix, "toarray") else without_tensors(matrix), dtype=float)
    except (TypeError, ValueError):
        counts = np.empty(0)
    down = across = classes or [str(at) for at in range(len(np.atleast_1d(counts)))]
    if classes is None and hasattr(matrix, "iloc") and counts.ndim == 2:  # as from pandas.crosstab
        down, across = (list(map(_text, axis.tolist())) for axis in (matrix.index, matrix.columns))
    if not counts.size or counts.shape != (len(down), len(across)):
        wanted = (
            f"{len(classes)} x {len(classes)} counts, as `classes` has it" if classes else "a square table of counts"
        )
        raise InputError(f"evaluate_matrix(): expected {wanted}, not the shape {counts.shape}.")
    place = counted_place(" ".join(filter(None, ["evaluate_matrix()", title])), "index", 0)
    return Found(title, [list(map(_text, row)) for row in counts.tolist()], place, across, down, rows_are)


def matrix_table(matrices: Any, classes: Sequence[str] | None, truth_in: str | None) -> Table:
    """Make a table of a confusion matrix; of a dict of them, by model; or of a list of them, by fold."""
    if not isinstance(matrices, Mapping):
        first = matrices[0] if isinstance(matrices, list | tuple | np.ndarray) and len(matrices) else None
        are_folds = first is not None and np.ndim(without_tensors(first)) == 2
        matrices = {f"fold {at}": each for at, each in enumerate(matrices, 1)} if are_folds else {"": matrices}
    rows_are = "pred" if truth_in == "columns" else "truth"
    found = [_matrix(str(title), each, classes, rows_are) for title, each in (matrices or {"": ()}).items()]
    tables = [as_table("evaluate_matrix()", "arrays", [each], None, False) for each in found]
    return replace(tables[0], matrices=tuple(zip(map(str, matrices), tables, strict=True)) if tables[1:] else ())
