"""Columns of cells as numbers, and as vectors of numbers."""

from collections.abc import Callable, Collection

import numpy as np
import polars as pl

from reportgen.core.arrays import Array
from reportgen.errors import InputError
from reportgen.read.cells.labels import as_text
from reportgen.read.limits import LARGEST_NUMBER
from reportgen.read.table import Chunk
from reportgen.read.vocabulary import CELL_ERRORS, MISSING_WORDS
from reportgen.words.messages import quoted, tr


def _grouped(mark: str) -> str:
    return rf"^[+-]?[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+"


def _tidy(cells: pl.Series) -> pl.Series:
    """Remove padding and Weka's star, and make full-width digits and wide spaces plain."""
    return cells.str.normalize("NFKC").str.strip_chars().str.strip_prefix("*").str.replace("−", "-", literal=True)


def _without(mark: str, cells: pl.Series, pattern: str) -> pl.Series:
    return cells.str.replace_all(f"[{mark}]", "").zip_with(cells.str.contains(pattern).fill_null(False), cells)


def _parse_formatted(cells: pl.Series, thousands: str) -> pl.Series:
    """Read percent signs, decimal commas and thousands separators."""
    cells = _without("' ", _tidy(cells), _grouped("' ") + r"(?:[.,]\d+)?$")
    for mark, point in (",.", ".,"):
        # With a second mark, a number has only one reading.
        is_sure = rf"{_grouped(mark)}(?:[{mark}]\d{{3}}|[{point}]\d+)$"
        cells = _without(mark, cells, f"{is_sure}|{_grouped(mark)}$" if mark in thousands else is_sure)
    if not cells.str.contains(".", literal=True).any():
        cells = cells.str.replace(",", ".", literal=True)
    # As an exponent, 7.3% is the same number as 0.073; a division would be off in the last digit.
    return cells.str.replace(r"\s*%$", "e-2").cast(pl.Float64, strict=False)


def _is_decimal(mark: str, cells: pl.Series) -> bool:
    return bool((cells.str.contains(rf"[{mark}]\d+(?:$|[eE%])") & ~cells.str.contains(_grouped(mark) + "$")).any())


def _separates_thousands(mark: str, cells: pl.Series, whole: bool) -> bool | None:
    """Tell what a mark before three digits is, from a column's other cells. None if nothing tells."""
    marked, bare = (cells.filter(cells.str.contains(pattern)) for pattern in (f"[{mark}]", r"^[+-]?\d+$"))
    if _is_decimal(mark, cells):
        return False
    if _is_decimal("," if mark == "." else ".", cells) or marked.str.contains(rf"[{mark}]\d+[{mark}]").any():
        return True
    if not len(marked):
        return mark == "," or whole  # for any that lie outside the sample
    if whole:
        return True if len(bare) or mark == "," or not marked.str.ends_with("000").all() else None
    # Fixed decimals would be on every number, and others would not end in 0.
    is_grouped = len(bare) > 0 and bool(marked.str.ends_with("0").any())
    if mark == ".":
        return is_grouped and bool(bare.str.contains(r"^\d{3}$").any())
    return is_grouped or None


def thousands_marks(series: pl.Series, place: Callable[[int, str], InputError], whole: bool, delimiter: str) -> str:
    """Return those of comma and point that separate a column's thousands. Refuse a column that has two readings.

    `place` makes the error for a row. `whole` says that the numbers are counts.
    """
    if series.dtype != pl.String:
        return ""
    cells, marks = _tidy(series), ""
    cells = cells.zip_with(cells.str.contains(r"^[+-]?[\d.,]+(?:[eE][+-]?\d+|%)?$").fill_null(False), pl.Series([""]))
    for mark in ",.":
        verdict = _separates_thousands(mark, cells, whole)
        has_fixed_decimals = mark == "," and delimiter == "semicolon" and not cells.str.contains(r"^\d+$").any()
        if verdict is None and not has_fixed_decimals:
            row = cells.str.contains(mark, literal=True).arg_true()[0]
            readings = tr(
                "{number} or {other_number:g}",
                number=cells[row].replace(mark, ""),
                other_number=float(cells[row].replace(",", ".")),
            )
            remedy = tr("Write the numbers without thousands separators") + (
                "." if whole else tr(", and with a decimal point.")
            )
            raise place(
                row,
                tr("{cells} could be {readings}. {remedy}", cells=quoted(cells[row]), readings=readings, remedy=remedy),
            )
        marks += mark if verdict else ""
    return marks


def parse_numbers(series: pl.Series, missing: Collection[str], thousands: str = "") -> tuple[Array, Array]:
    """Return the cells' values, NaN where one is missing or no number; and the rows that hold no number."""
    if series.dtype.is_numeric() or series.dtype in (pl.Boolean, pl.Null):
        values, unread = series.cast(pl.Float64), np.empty(0, np.intp)
    else:
        cells = as_text(series)
        values = cells.cast(pl.Float64, strict=False)
        if "." in thousands or values.null_count() > cells.null_count():
            values = _parse_formatted(cells, thousands)
        unread = np.empty(0, np.intp)
        if values.has_nulls():
            unread = np.flatnonzero((values.is_null() & cells.is_not_null()).to_numpy())
            words = cells[unread].str.strip_chars()
            is_word = words.str.to_lowercase().is_in(["", *MISSING_WORDS])
            unread = unread[~(is_word | words.is_in([*missing, *CELL_ERRORS])).to_numpy()]
    result = values.to_numpy()
    if missing and (
        codes := pl.Series(list(missing), dtype=pl.String).cast(pl.Float64, strict=False).drop_nulls().to_list()
    ):
        result = np.where(np.isin(result, codes), np.nan, result)
    return result, unread


def _parse_or_refuse(
    chunk: Chunk,
    cells: pl.Series,
    missing: Collection[str],
    width: int,
    thousands: str = "",
) -> Array:
    """Parse `width` cells for each row of the chunk."""
    values, unread = parse_numbers(cells, missing, thousands)
    if len(unread):
        remedy = tr("Mend it, or name it with {option:missing} and add {option:drop_missing}.")
        raise chunk.error(
            unread[0] // width,
            cells.name,
            tr("{cells} is not a number. {remedy}", cells=quoted(cells[int(unread[0])]), remedy=remedy),
        )
    if len(values) and (np.fmin.reduce(values) <= -LARGEST_NUMBER or np.fmax.reduce(values) >= LARGEST_NUMBER):
        at = np.argmax(np.abs(values) >= LARGEST_NUMBER)
        raise chunk.error(
            at // width,
            cells.name,
            tr("{values} is too large. Clip infinite values to finite ones.", values=values[at]),
        )
    return values


def read_numbers(chunk: Chunk, column: str, missing: Collection[str], thousands: str = "") -> Array:
    """Read a number from each cell, with NaN for a missing one. Refuse a cell that holds something else."""
    return _parse_or_refuse(chunk, chunk.frame.get_column(column), missing, 1, thousands)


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
        return _transpose(_parse_or_refuse(chunk, series.arr.explode(), missing, width).reshape(-1, width))
    lists = as_lists(series)
    sizes = lists.list.len().fill_null(0).to_numpy()
    for row in np.flatnonzero((sizes != width) & (sizes > 0)):
        if sizes[row] > 1 or str(lists[int(row)][0]).casefold() not in MISSING_WORDS:
            raise chunk.error(
                row,
                column,
                tr("the list has {sizes} values, and others have {width}. Mend it.", sizes=sizes[row], width=width),
            )
    rows = np.flatnonzero(sizes == width)
    result = np.full((width, len(sizes)), np.nan)
    if len(rows):
        values = _parse_or_refuse(chunk.take(rows), lists[rows].explode(), missing, width)
        result[:, rows] = values.reshape(-1, width).T
    return result
