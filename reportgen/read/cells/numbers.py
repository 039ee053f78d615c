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
from reportgen.words.messages import message, quoted, repeated_option

# A mark is a comma or a point. Either can separate thousands, and the other then starts the decimals.
_OTHER_MARK = {",": ".", ".": ","}
_APOSTROPHE_OR_SPACE = "' "  # These only ever separate thousands.
_NUMBER_WITH_MARKS = r"^[+-]?[\d.,]+(?:[eE][+-]?\d+|%)?$"
_ROUND_THE_ITEMS = r"np\.\w+\(|^[^\[]*\[|\][^\]]*$"  # numpy's type names, and what is outside a list's brackets
_VECTOR_ITEM = r"[^\s,;()\[\]]+"
# scikit-learn's cross_val_predict gives the lowest float as the score of a class that a fold was not trained on.
_FILLER = -1.79e308
_FILLER_IN_RANGE = float(np.finfo(np.float32).min)
_MOST_WORDS_FOR_GAP = 3
_TRANSPOSED_AT_ONCE = 1 << 17  # values
_LEAST_ROWS_TRANSPOSED = 64


def _grouped_by(marks: str) -> str:
    """Return a pattern for the start of a number whose thousands are separated by any of these characters."""
    return rf"^[+-]?[1-9]\d{{0,2}}(?:[{marks}]\d{{3}})+"


def _normalised(cells: pl.Series) -> pl.Series:
    """Remove padding and Weka's star, and make full-width digits, wide spaces and the minus sign plain."""
    return cells.str.normalize("NFKC").str.strip_chars().str.strip_prefix("*").str.replace("−", "-", literal=True)


def _matches(cells: pl.Series, pattern: str) -> pl.Series:
    return cells.str.contains(pattern).fill_null(False)


def thousands_marks(series: pl.Series, place: Callable[[int, str], InputError], whole: bool, delimiter: str) -> str:
    """Return those of comma and point that separate a column's thousands. Refuse a column that has two readings.

    `place` makes the error for a row. `whole` says that the numbers are counts. `delimiter` is the name of the file's.
    """
    if series.dtype != pl.String:
        return ""
    cells = _normalised(series)
    cells = cells.zip_with(_matches(cells, _NUMBER_WITH_MARKS), pl.Series([""]))
    marks = ""
    for mark in ",.":
        separates_thousands = _separates_thousands(mark, cells, whole)
        if separates_thousands:
            marks += mark
        elif separates_thousands is None and not _are_fixed_decimal_commas(mark, cells, delimiter):
            row = cells.str.contains(mark, literal=True).arg_true()[0]
            raise place(row, _two_readings(cells[row], mark, whole))
    return marks


def _separates_thousands(mark: str, cells: pl.Series, whole: bool) -> bool | None:
    """Tell whether a mark before three digits separates thousands, from a column's other cells. None if none tells."""
    if _starts_decimals(mark, cells):
        return False
    marked = cells.filter(cells.str.contains(f"[{mark}]"))
    comes_twice_in_a_number = marked.str.contains(rf"[{mark}]\d+[{mark}]").any()
    if comes_twice_in_a_number or _starts_decimals(_OTHER_MARK[mark], cells):
        return True
    if not len(marked):
        return mark == "," or whole  # for any that lie outside the sample

    unmarked = cells.filter(cells.str.contains(r"^[+-]?\d+$"))
    if whole:
        could_be_zero_decimals = mark == "." and not len(unmarked) and marked.str.ends_with("000").all()
        return None if could_be_zero_decimals else True
    # Fixed decimals would be on every number, and others would not end in 0.
    looks_grouped = len(unmarked) > 0 and bool(marked.str.ends_with("0").any())
    if mark == ".":
        return looks_grouped and bool(unmarked.str.contains(r"^\d{3}$").any())
    return True if looks_grouped else None


def _starts_decimals(mark: str, cells: pl.Series) -> bool:
    """Tell whether some cell has this mark before its last digits, where it cannot separate thousands."""
    is_before_last_digits = cells.str.contains(rf"[{mark}]\d+(?:$|[eE%])")
    could_be_grouped = cells.str.contains(_grouped_by(mark) + "$")
    return bool((is_before_last_digits & ~could_be_grouped).any())


def _are_fixed_decimal_commas(mark: str, cells: pl.Series, delimiter: str) -> bool:
    """Tell whether commas start three decimals, since the file has semicolons and no number is without a mark."""
    return mark == "," and delimiter == "semicolon" and not cells.str.contains(r"^\d+$").any()


def _two_readings(cell: str, mark: str, whole: bool) -> str:
    key = "read.ambiguous_count" if whole else "read.ambiguous_number"
    return message(key, cell=quoted(cell), grouped=cell.replace(mark, ""), decimal=float(cell.replace(",", ".")))


def parse_numbers(series: pl.Series, missing: Collection[str], thousands: str = "") -> tuple[Array, Array]:
    """Return the cells' values, NaN where one is missing or no number; and the rows that hold no number.

    `missing` are the user's spellings of a missing cell. `thousands` are the marks that `thousands_marks` found.
    """
    if series.dtype.is_numeric() or series.dtype in (pl.Boolean, pl.Null):
        values = series.cast(pl.Float64)
        unreadable_rows = np.empty(0, np.intp)
    else:
        cells = as_text(series)
        values = cells.cast(pl.Float64, strict=False)
        if "." in thousands or values.null_count() > cells.null_count():
            values = _parse_formatted(cells, thousands)
        unreadable_rows = _unreadable_rows(cells, values, missing)
    return _with_missing_as_nan(values.to_numpy(), missing), unreadable_rows


def _parse_formatted(cells: pl.Series, thousands: str) -> pl.Series:
    """Read percent signs, decimal commas and thousands separators."""
    cells = _normalised(cells)
    if not cells.str.contains(r"\d").any():  # a column of words, such as most labels
        return cells.cast(pl.Float64, strict=False)
    cells = _without_marks(cells, _APOSTROPHE_OR_SPACE, where=_grouped_by(_APOSTROPHE_OR_SPACE) + r"(?:[.,]\d+)?$")
    for mark, decimal_mark in _OTHER_MARK.items():
        # With a second mark, a number has only one reading.
        pattern = rf"{_grouped_by(mark)}(?:[{mark}]\d{{3}}|[{decimal_mark}]\d+)$"
        if mark in thousands:
            pattern += f"|{_grouped_by(mark)}$"
        cells = _without_marks(cells, mark, where=pattern)
    if not cells.str.contains(".", literal=True).any():
        cells = cells.str.replace(",", ".", literal=True)
    # As an exponent, 7.3% is the same number as 0.073; a division would be off in the last digit.
    return cells.str.replace(r"\s*%$", "e-2").cast(pl.Float64, strict=False)


def _without_marks(cells: pl.Series, marks: str, where: str) -> pl.Series:
    """Remove these characters from the cells that match the pattern `where`."""
    return cells.str.replace_all(f"[{marks}]", "").zip_with(_matches(cells, where), cells)


def _unreadable_rows(cells: pl.Series, values: pl.Series, missing: Collection[str]) -> Array:
    """Find the rows whose cell gave no value, and is no word for a missing one either."""
    if not values.has_nulls():
        return np.empty(0, np.intp)
    rows = np.flatnonzero((values.is_null() & cells.is_not_null()).to_numpy())
    words = cells[rows].str.strip_chars()
    is_usual_word = words.str.to_lowercase().is_in(["", *MISSING_WORDS])
    is_missing = is_usual_word | words.is_in([*missing, *CELL_ERRORS])
    return np.asarray(rows[~is_missing.to_numpy()])


def _with_missing_as_nan(values: Array, missing: Collection[str]) -> Array:
    """Replace the numbers that stand for a missing cell, such as -999."""
    if not missing:
        return values
    codes = pl.Series(list(missing), dtype=pl.String).cast(pl.Float64, strict=False).drop_nulls().to_list()
    return np.where(np.isin(values, codes), np.nan, values) if codes else values


def _parse_or_refuse(
    chunk: Chunk,
    cells: pl.Series,
    missing: Collection[str],
    cells_per_row: int,
    thousands: str = "",
) -> Array:
    """Parse the cells of a chunk's rows. Refuse one that is no number, or too large."""
    values, unreadable = parse_numbers(cells, missing, thousands)
    if len(unreadable):
        position = int(unreadable[0])
        raise chunk.error(position // cells_per_row, cells.name, _not_a_number(cells[unreadable], len(cells)))
    if not len(values) or (np.fmin.reduce(values) > -LARGEST_NUMBER and np.fmax.reduce(values) < LARGEST_NUMBER):
        return values

    values = np.where(np.isfinite(values) & (values <= _FILLER), _FILLER_IN_RANGE, values)
    is_too_large = np.abs(values) >= LARGEST_NUMBER
    if is_too_large.any():
        position = int(is_too_large.argmax())
        problem = message("read.number_too_large", number=values[position])
        raise chunk.error(position // cells_per_row, cells.name, problem)
    return values


def _not_a_number(unreadable: pl.Series, cells: int) -> str:
    """Word the refusal of the first of these cells. If they are a few words for a gap, say how to drop them all."""
    words = as_text(unreadable).str.strip_chars().unique(maintain_order=True).to_list()
    if len(words) > _MOST_WORDS_FOR_GAP or len(unreadable) == cells:
        return message("read.not_numbers", cell=quoted(unreadable[0]))
    return message("read.not_a_number", cell=quoted(unreadable[0]), flags=repeated_option("missing", words))


def read_numbers(chunk: Chunk, column: str, missing: Collection[str], thousands: str = "") -> Array:
    """Read a number from each cell, with NaN for a missing one. Refuse a cell that holds something else."""
    return _parse_or_refuse(chunk, chunk.frame.get_column(column), missing, cells_per_row=1, thousands=thousands)


def as_lists(series: pl.Series) -> pl.Series:
    """Convert cells that are vectors, or print them, to lists of their items."""
    if isinstance(series.dtype, pl.List | pl.Array):
        return series.cast(pl.List(series.dtype.inner))
    text = as_text(series).str.replace_all(_ROUND_THE_ITEMS, " ")
    text = text.str.replace_all("True", "1")
    text = text.str.replace_all("False", "0")
    return text.str.extract_all(_VECTOR_ITEM)


def read_vectors(chunk: Chunk, column: str, width: int, missing: Collection[str]) -> Array:
    """Read a vector from each cell, as (width, rows) with NaN for a missing cell."""
    series = chunk.frame.get_column(column)
    if isinstance(series.dtype, pl.Array) and series.dtype.shape == (width,) and not series.has_nulls():
        values = _parse_or_refuse(chunk, series.arr.explode(), missing, width)
        return _transpose(values.reshape(-1, width))

    lists = as_lists(series)
    sizes = lists.list.len().fill_null(0).to_numpy()
    for row in np.flatnonzero((sizes != width) & (sizes > 0)):
        is_word_for_missing = sizes[row] == 1 and str(lists[int(row)][0]).casefold() in MISSING_WORDS
        if not is_word_for_missing:
            raise chunk.error(row, column, message("read.uneven_vector", size=sizes[row], width=width))

    full_rows = np.flatnonzero(sizes == width)
    vectors = np.full((width, len(sizes)), np.nan)
    if len(full_rows):
        values = _parse_or_refuse(chunk.take(full_rows), lists[full_rows].explode(), missing, width)
        vectors[:, full_rows] = values.reshape(-1, width).T
    return vectors


def _transpose(values: Array) -> Array:
    """Transpose in blocks that stay in cache, which is several times faster than numpy's copy."""
    rows, width = values.shape
    transposed = np.empty((width, rows))
    step = max(_LEAST_ROWS_TRANSPOSED, _TRANSPOSED_AT_ONCE // width)
    for start in range(0, rows, step):
        transposed[:, start : start + step] = values[start : start + step].T
    return transposed
