"""Columns of cells as numbers, and as vectors of numbers."""

from collections.abc import Collection

import numpy as np
import polars as pl

from reportgen.batch import Array
from reportgen.errors import quoted
from reportgen.inputs.cells import text
from reportgen.inputs.limits import LARGEST_NUMBER
from reportgen.inputs.table import Chunk
from reportgen.inputs.vocabulary import MISSING_WORDS


def _tidied(cells: pl.Series, whole: bool) -> pl.Series:
    """Reads padding, Weka's star, percent signs, decimal commas and, in counts, thousands separators."""
    cells = cells.str.strip_chars().str.strip_prefix("*").str.replace("−", "-", literal=True)
    if whole:
        marks = ",' \xa0\u202f" + "." * (not cells.drop_nulls().str.contains(r"^\d+\.\d{3}$").all())
        is_grouped = cells.str.contains(rf"^[1-9]\d{{0,2}}(?:[{marks}]\d{{3}})+$").fill_null(False)
        cells = cells.str.replace_all(r"\D", "").zip_with(is_grouped, cells)
    if not cells.str.contains(".", literal=True).any():
        cells = cells.str.replace(",", ".", literal=True)
    # As an exponent, 7.3% is the same number as 0.073; a division would be off in the last digit.
    return cells.str.replace(r"\s*%$", "e-2").cast(pl.Float64, strict=False)


def parse_numbers(series: pl.Series, missing: Collection[str], whole: bool = False) -> tuple[Array, Array]:
    """The values, NaN where a cell is missing or no number; and the rows of the latter."""
    if series.dtype.is_numeric() or series.dtype in (pl.Boolean, pl.Null):
        values, unread = series.cast(pl.Float64), np.empty(0, np.intp)
    else:
        cells = text(series)
        values = cells.cast(pl.Float64, strict=False)
        if whole or values.null_count() > cells.null_count():
            values = _tidied(cells, whole)
        unread = np.flatnonzero((values.is_null() & cells.is_not_null()).to_numpy())
        words = cells[unread].str.strip_chars()
        is_missing = words.str.to_lowercase().is_in(["", *MISSING_WORDS]) | words.is_in(list(missing))
        unread = unread[~is_missing.to_numpy()]
    result = values.to_numpy()
    if codes := pl.Series(list(missing), dtype=pl.String).cast(pl.Float64, strict=False).drop_nulls().to_list():
        result = np.where(np.isin(result, codes), np.nan, result)
    return result, unread


def _checked(chunk: Chunk, column: str, cells: pl.Series, missing: Collection[str], width: int, whole: bool) -> Array:
    values, unread = parse_numbers(cells, missing, whole)
    if len(unread):
        problem = (
            f"{quoted(cells[int(unread[0])])} is not a number. Mend it, or name it with "
            "--missing and add --drop-missing."
        )
        raise chunk.fault(unread[0] // width, column, problem)
    if len(values) and not (np.fmin.reduce(values) > -LARGEST_NUMBER and np.fmax.reduce(values) < LARGEST_NUMBER):
        for at in np.flatnonzero(np.abs(values) >= LARGEST_NUMBER)[:1]:
            raise chunk.fault(at // width, column, f"{values[at]} is too large. Clip infinite values to finite ones.")
    return values


def numbers(chunk: Chunk, column: str, missing: Collection[str], whole: bool = False) -> Array:
    return _checked(chunk, column, chunk.frame.get_column(column), missing, 1, whole)


def as_lists(series: pl.Series) -> pl.Series:
    if isinstance(series.dtype, pl.List | pl.Array):
        return series.cast(pl.List(series.dtype.inner))
    inner = text(series).str.replace_all(r"np\.\w+\(|^[^\[]*\[|\][^\]]*$", " ").str.replace_all("True", "1")
    return inner.str.replace_all("False", "0").str.extract_all(r"[^\s,;()\[\]]+")


def _transposed(values: Array) -> Array:
    """In blocks that stay in cache, which is several times faster than numpy's own copy."""
    result, step = np.empty(values.shape[::-1]), max(64, (1 << 17) // values.shape[1])
    for start in range(0, len(values), step):
        result[:, start : start + step] = values[start : start + step].T
    return result


def vectors(chunk: Chunk, column: str, width: int, missing: Collection[str]) -> Array:
    """(width, rows), with NaN for a missing cell."""
    series = chunk.frame.get_column(column)
    if isinstance(series.dtype, pl.Array) and series.dtype.shape == (width,) and not series.has_nulls():
        return _transposed(_checked(chunk, column, series.arr.explode(), missing, width, False).reshape(-1, width))
    lists = as_lists(series)
    sizes = lists.list.len().fill_null(0).to_numpy()
    is_full = sizes == width
    for row in np.flatnonzero(~is_full & (sizes > 0)):
        if sizes[row] > 1 or str(lists[int(row)][0]).casefold() not in MISSING_WORDS:
            raise chunk.fault(row, column, f"the list has {sizes[row]} values, and others have {width}. Mend it.")
    rows = np.flatnonzero(is_full)
    result = np.full((width, len(sizes)), np.nan)
    if len(rows):
        result[:, rows] = (
            _checked(chunk.take(rows), column, lists[rows].explode(), missing, width, False).reshape(-1, width).T
        )
    return result
