"""Columns of cells as numbers, and as vectors of numbers."""

from collections.abc import Collection

import numpy as np
import polars as pl

from reportgen.core.arrays import Array
from reportgen.errors import option, quoted
from reportgen.read.labels import as_text
from reportgen.read.limits import LARGEST_NUMBER
from reportgen.read.table import Chunk
from reportgen.read.vocabulary import CELL_ERRORS, MISSING_WORDS


def _parse_formatted(cells: pl.Series, whole: bool) -> pl.Series:
    """Read padding, Weka's star, percent signs, decimal commas and, in counts, thousands separators."""
    cells = cells.str.strip_chars().str.strip_prefix("*").str.replace("−", "-", literal=True)
    if whole:
        marks = ",' \xa0\u202f"
        if not cells.drop_nulls().str.contains(r"^\d+\.\d{3}$").all():
            marks += "."
        is_grouped = cells.str.contains(rf"^[1-9]\d{{0,2}}(?:[{marks}]\d{{3}})+$").fill_null(False)
        cells = cells.str.replace_all(r"\D", "").zip_with(is_grouped, cells)
    if not cells.str.contains(".", literal=True).any():
        cells = cells.str.replace(",", ".", literal=True)
    # As an exponent, 7.3% is the same number as 0.073; a division would be off in the last digit.
    return cells.str.replace(r"\s*%$", "e-2").cast(pl.Float64, strict=False)


def parse_numbers(series: pl.Series, missing: Collection[str], whole: bool = False) -> tuple[Array, Array]:
    """Return the cells' values, NaN where one is missing or no number; and the rows that hold no number."""
    if series.dtype.is_numeric() or series.dtype in (pl.Boolean, pl.Null):
        values, unread = series.cast(pl.Float64), np.empty(0, np.intp)
    else:
        cells = as_text(series)
        values = cells.cast(pl.Float64, strict=False)
        if whole or values.null_count() > cells.null_count():
            values = _parse_formatted(cells, whole)
        unread = np.flatnonzero((values.is_null() & cells.is_not_null()).to_numpy())
        words = cells[unread].str.strip_chars()
        is_missing = words.str.to_lowercase().is_in(["", *MISSING_WORDS]) | words.is_in([*missing, *CELL_ERRORS])
        unread = unread[~is_missing.to_numpy()]
    result = values.to_numpy()
    if codes := pl.Series(list(missing), dtype=pl.String).cast(pl.Float64, strict=False).drop_nulls().to_list():
        result = np.where(np.isin(result, codes), np.nan, result)
    return result, unread


def _parse_or_refuse(chunk: Chunk, cells: pl.Series, missing: Collection[str], width: int, whole: bool) -> Array:
    """Parse `width` cells for each row of the chunk."""
    values, unread = parse_numbers(cells, missing, whole)
    if len(unread):
        remedy = f"Mend it, or name it with {option('missing')} and add {option('drop_missing')}."
        raise chunk.error(unread[0] // width, cells.name, f"{quoted(cells[int(unread[0])])} is not a number. {remedy}")
    if len(values) and (np.fmin.reduce(values) <= -LARGEST_NUMBER or np.fmax.reduce(values) >= LARGEST_NUMBER):
        at = np.argmax(np.abs(values) >= LARGEST_NUMBER)
        raise chunk.error(at // width, cells.name, f"{values[at]} is too large. Clip infinite values to finite ones.")
    return values


def read_numbers(chunk: Chunk, column: str, missing: Collection[str], whole: bool = False) -> Array:
    """Read a number from each cell, with NaN for a missing one. Refuse a cell that holds something else."""
    return _parse_or_refuse(chunk, chunk.frame.get_column(column), missing, 1, whole)


def as_lists(series: pl.Series) -> pl.Series:
    """Convert cells that are vectors, or print them, to lists of their items."""
    if isinstance(series.dtype, pl.List | pl.Array):
        return series.cast(pl.List(series.dtype.inner))
    inner = as_text(series).str.replace_all(r"np\.\w+\(|^[^\[]*\[|\][^\]]*$", " ").str.replace_all("True", "1")
    return inner.str.replace_all("False", "0").str.extract_all(r"[^\s,;()\[\]]+")


def _transpose(values: Array) -> Array:
    """Transpose in blocks that stay in cache, which is several times faster than numpy's copy."""
    result, step = np.empty(values.shape[::-1]), max(64, (1 << 17) // values.shape[1])
    for start in range(0, len(values), step):
        result[:, start : start + step] = values[start : start + step].T
    return result


def read_vectors(chunk: Chunk, column: str, width: int, missing: Collection[str]) -> Array:
    """Read a vector from each cell, as (width, rows) with NaN for a missing cell."""
    series = chunk.frame.get_column(column)
    if isinstance(series.dtype, pl.Array) and series.dtype.shape == (width,) and not series.has_nulls():
        return _transpose(_parse_or_refuse(chunk, series.arr.explode(), missing, width, False).reshape(-1, width))
    lists = as_lists(series)
    sizes = lists.list.len().fill_null(0).to_numpy()
    for row in np.flatnonzero((sizes != width) & (sizes > 0)):
        if sizes[row] > 1 or str(lists[int(row)][0]).casefold() not in MISSING_WORDS:
            raise chunk.error(row, column, f"the list has {sizes[row]} values, and others have {width}. Mend it.")
    rows = np.flatnonzero(sizes == width)
    result = np.full((width, len(sizes)), np.nan)
    if len(rows):
        values = _parse_or_refuse(chunk.take(rows), lists[rows].explode(), missing, width, False)
        result[:, rows] = values.reshape(-1, width).T
    return result
