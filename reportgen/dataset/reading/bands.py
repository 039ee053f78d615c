"""A numeric column, cut at its quantiles."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from operator import add
from typing import NamedTuple

import numpy as np

from reportgen.columns.model_columns import ModelColumns
from reportgen.core.arrays import Array
from reportgen.read.cells.labels import Labels
from reportgen.read.cells.numbers import parse_numbers
from reportgen.read.table import Request, Segment
from reportgen.runners import Runner

BLANK = "(blank)"  # the slice of the rows whose cell is missing
_STREAMED_VALUES = 200_000  # A stream's quantiles come from about this many.
_KEPT_DISTINCT_VALUES = 64  # of each part of a stream
_EDGE_DIGITS = range(3, 18)  # The last of these keeps any float as it is.


class TableColumn(NamedTuple):
    """A column of one model's table."""

    model: ModelColumns
    name: str


@dataclass(frozen=True)
class Bands:
    """Ranges of numbers, each up to and including an edge."""

    edges: tuple[float, ...]
    is_exact: bool = False  # Each band is of one number, its edge.

    @property
    def names(self) -> list[str]:
        """Name the band up to each edge, then the one above the last edge, and last the rows without a number."""
        edges = [repr(edge).removesuffix(".0") for edge in self.edges]
        if self.is_exact:
            return [*edges, BLANK, BLANK]
        between = [f"({low}, {high}]" for low, high in pairwise(edges)]
        return [f"≤ {edges[0]}", *between, f"> {edges[-1]}", BLANK]

    def labels(self, values: Array) -> Labels:
        """Put each value in its band."""
        blank_code = len(self.edges) + 1
        codes = np.where(np.isnan(values), blank_code, np.searchsorted(self.edges, values))
        return Labels(codes.astype(np.uint8), self.names)


def find_bands(
    columns: Sequence[TableColumn],
    streamed: bool,
    runner: Runner,
    *,
    count: int,
    most_exact: int,
) -> Bands | None:
    """Cut a column into `count` bands that all models share. Return None for text.

    The edges are the quantiles in the first table that has numbers.
    Up to `most_exact` distinct numbers are a band each.
    """
    numbers_by_table = []
    for column in columns:
        parts = _read_numbers(column, streamed, runner)
        if parts is None:
            return None
        numbers_by_table.append(np.concatenate(parts))

    distinct = np.unique(np.concatenate(numbers_by_table))
    if len(distinct) <= most_exact:
        return Bands(tuple(distinct.tolist()), is_exact=True)
    numbers = next(numbers for numbers in numbers_by_table if len(numbers))
    quantiles = np.quantile(numbers, np.arange(1, count) / count, method="lower")
    return Bands(_short_edges(quantiles.tolist()))


def _short_edges(quantiles: list[float]) -> tuple[float, ...]:
    """Round the quantiles to the fewest digits that keep them apart. Short edges make readable names."""
    for digits in _EDGE_DIGITS:
        edges = {edge if edge.is_integer() else float(f"{edge:.{digits}g}") for edge in quantiles}
        if len(edges) == len(set(quantiles)):
            break
    return tuple(sorted(edges))


def _read_numbers(column: TableColumn, streamed: bool, runner: Runner) -> list[Array] | None:
    """Read a column's finite numbers part by part; in a stream, a sample of them. Return None if a cell holds text."""
    table = column.model.table
    missing = column.model.spelling.missing
    thousands = column.model.thousands.get(column.name, "")
    _, unread = parse_numbers(table.sample.frame.get_column(column.name), missing, thousands)
    if len(unread):
        return None

    step = 1 + table.rows // _STREAMED_VALUES if streamed else 1
    parts = runner.fold("reading", partial(_numbers_of_part, column.name, missing, thousands, step), table.parts(), add)
    numeric_parts = [part for part in parts if part is not None]
    return numeric_parts if len(numeric_parts) == len(parts) else None


def _numbers_of_part(
    column: str, missing: frozenset[str], thousands: str, step: int, part: Segment
) -> list[Array | None]:
    """Return every `step`th number of a part, or None if a cell holds text. It is a list of one, so that parts add."""
    values, unread = parse_numbers(part.read(Request((column,))).frame.to_series(), missing, thousands)
    if len(unread):
        return [None]
    return [_thinned(values[np.isfinite(values)], step)]


def _thinned(values: Array, step: int) -> Array:
    """Take every `step`th value; and each distinct one, if they are few."""
    if step == 1:
        return values
    distinct = np.unique(values)
    distinct_step = 1 + len(distinct) // _KEPT_DISTINCT_VALUES
    return np.concatenate([values[::step], distinct[::distinct_step]])
