"""The cells of a table of counts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from reportgen.columns.model_columns import Field
from reportgen.core.arrays import Array
from reportgen.errors import InputError
from reportgen.read.cells.labels import as_text
from reportgen.read.cells.numbers import parse_numbers, thousands_marks
from reportgen.read.limits import LARGEST_AMOUNT
from reportgen.read.table import Chunk
from reportgen.words.messages import message, quoted


class Counts(NamedTuple):
    """The cells of confusion matrices. The first four fields have an item for each cell."""

    rows: Chunk  # the row of the table that each cell is in
    truth: list[str]
    pred: list[str]
    counts: Array
    groups: dict[str, Field]  # by role, the columns of `rows` that say which matrix a cell is of
    roles: dict[str, list[str]]  # of the table's other columns
    axes_guessed: bool = False  # Nothing says which axis is the truth, and it matters.
    order: tuple[str, ...] = ()  # of the classes, as a matrix lists them


def read_counts(chunk: Chunk, columns: Sequence[str], gaps_are_zero: bool) -> Array:
    """Read whole counts as (rows, columns). They are parsed in one run, so that all agree on what a dot means."""
    cells = pl.concat([as_text(chunk.frame.get_column(column)).alias("cell") for column in columns])

    def error_at(position: int, problem: str) -> InputError:
        column, row = divmod(position, chunk.frame.height)
        return chunk.error(row, columns[column], problem)

    thousands = thousands_marks(cells, error_at, whole=True, delimiter="")
    values, unread = parse_numbers(cells, (), thousands)
    if gaps_are_zero:  # as a pivot table leaves them
        is_blank = cells.str.strip_chars().fill_null("") == ""
        values = np.where(is_blank.to_numpy(), 0.0, values)

    is_in_range = (values >= 0) & (values <= LARGEST_AMOUNT)
    is_whole = values == np.floor(values)
    is_percentage = cells.str.contains("%").fill_null(False).to_numpy()
    is_count = is_in_range & is_whole & ~is_percentage
    if not is_count.all():
        position = int(unread[0] if len(unread) else is_count.argmin())
        key = "columns.share_for_count" if np.isfinite(values[position]) else "columns.not_a_count"
        raise error_at(position, message(key, cell=quoted(cells[position] or "")))
    return values.reshape(len(columns), -1).T
