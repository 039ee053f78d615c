"""Which rows meet a spot's conditions."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from reportgen.analysis.failures.spots.words import has_word
from reportgen.core.arrays import Array
from reportgen.results.records import Condition


def meets_all(conditions: Sequence[Condition], features: pl.DataFrame) -> Array:
    """Mark the rows that meet every condition."""
    marks = [_meets(condition, features.get_column(condition.column)) for condition in conditions]
    return np.asarray(np.logical_and.reduce(marks))


def _meets(condition: Condition, cells: pl.Series) -> Array:
    """Mark the cells that meet a condition. A blank meets only the condition that asks for one."""
    if condition.op == "has":
        return has_word(cells, str(condition.value))
    if condition.value is None:
        return cells.is_null().to_numpy()
    value = float(condition.value) if cells.dtype.is_float() else condition.value
    comparisons = {"=": cells.eq, "<=": cells.le, ">": cells.gt}
    return comparisons[condition.op](value).fill_null(False).to_numpy()
