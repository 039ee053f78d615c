"""A numeric column, cut at its quantiles."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from operator import add

import numpy as np

from reportgen.columns.model_columns import ModelColumns
from reportgen.core.arrays import Array
from reportgen.read.cells.labels import Labels
from reportgen.read.cells.numbers import parse_numbers
from reportgen.read.table import Request, Segment, Table
from reportgen.runners import Runner

BLANK = "(blank)"
_FEW = 64
_STREAMED_VALUES = 200_000


@dataclass(frozen=True)
class Bands:
    """Ranges of numbers, each up to and including an edge."""

    edges: tuple[float, ...]
    is_exact: bool = False  # Each band is of one number, its edge.

    @property
    def names(self) -> list[str]:
        """Name the bands, and last the rows without a number."""
        edges = [repr(edge).removesuffix(".0") for edge in self.edges]
        if self.is_exact:
            return [*edges, BLANK, BLANK]
        return [f"≤ {edges[0]}", *(f"({low}, {high}]" for low, high in pairwise(edges)), f"> {edges[-1]}", BLANK]

    def labels(self, values: Array) -> Labels:
        """Put each value in its band."""
        codes = np.where(np.isnan(values), len(self.edges) + 1, np.searchsorted(self.edges, values))
        return Labels(codes.astype(np.uint8), self.names)


def _some(values: Array, step: int) -> Array:
    """Take every `step`th value; and each distinct one, if they are few."""
    distinct = np.unique(values) if step > 1 else values[:0]
    return np.concatenate([values[::step], distinct[:: 1 + len(distinct) // _FEW]])


def are_few_codes(table: Table, column: str, most: int) -> bool:
    """Tell at a glance whether a column in memory has whole numbers, of a range too narrow to be cut."""
    if not (table.is_in_memory and table.sample.frame.schema[column].is_integer()):
        return False
    cells = table.read(Request((column,))).frame.to_series()
    return bool((cells.max() or 0) - (cells.min() or 0) < most)  # type: ignore[operator]


def _numbers(column: str, missing: frozenset[str], thousands: str, step: int, part: Segment) -> list[Array | None]:
    """Return, as a list of one, every `step`th number of a part; None if a cell holds text."""
    values, unread = parse_numbers(part.read(Request((column,))).frame.to_series(), missing, thousands)
    return [None if len(unread) else _some(values[np.isfinite(values)], step)]


def find_bands(
    tables: Sequence[ModelColumns],
    columns: Sequence[str],
    streamed: bool,
    runner: Runner,
    count: int,
    most_exact: int,
) -> Bands | None:
    """Cut a column at the first table's quantiles, so that all models share its `count` bands. Return None for text.

    Up to `most_exact` distinct numbers are a band each.
    """
    found: list[list[Array]] = []
    for model, column in zip(tables, columns, strict=True):
        table, missing = model.table, model.spelling.missing
        thousands = model.thousands.get(column, "")
        if len(parse_numbers(table.sample.frame.get_column(column), missing, thousands)[1]):
            return None
        step = 1 + table.rows // _STREAMED_VALUES if streamed else 1
        parts = runner.fold("reading", partial(_numbers, column, missing, thousands, step), table.parts(), add)
        if any(part is None for part in parts):
            return None
        found.append(parts)
    distinct = np.unique(np.concatenate([part for parts in found for part in parts]))
    if len(distinct) <= most_exact:
        return Bands(tuple(distinct.tolist()), is_exact=True)
    quantiles = np.quantile(np.concatenate(found[0]), np.arange(1, count) / count, method="lower").tolist()
    for digits in range(3, 18):  # Short edges make readable names.
        edges = sorted({edge if edge.is_integer() else float(f"{edge:.{digits}g}") for edge in quantiles})
        if len(edges) == len(set(quantiles)):
            break
    return Bands(tuple(edges))
