"""A numeric slice column, cut at its quartiles."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from operator import add

import numpy as np

from reportgen.columns.model_columns import ModelColumns
from reportgen.core.arrays import Array
from reportgen.read.labels import Labels
from reportgen.read.numbers import parse_numbers
from reportgen.read.table import Request, Segment
from reportgen.runners import Runner

BLANK = "(blank)"
_MOST_VALUES = 10  # So few numbers are slices themselves.
_STREAMED_VALUES = 200_000


@dataclass(frozen=True)
class Bands:
    """Ranges of numbers, each up to and including an edge."""

    edges: tuple[float, ...]

    @property
    def names(self) -> list[str]:
        """Name the bands, and last the rows without a number."""
        edges = [repr(edge).removesuffix(".0") for edge in self.edges]
        return [f"≤ {edges[0]}", *(f"({low}, {high}]" for low, high in pairwise(edges)), f"> {edges[-1]}", BLANK]

    def labels(self, values: Array) -> Labels:
        """Put each value in its band."""
        codes = np.where(np.isnan(values), len(self.edges) + 1, np.searchsorted(self.edges, values))
        return Labels(codes.astype(np.uint8), self.names)


def _numbers(column: str, missing: frozenset[str], thousands: str, step: int, part: Segment) -> list[Array | None]:
    """Return, as a list of one, every `step`th number of a part; None if a cell holds text."""
    values, unread = parse_numbers(part.read(Request((column,))).frame.to_series(), missing, thousands)
    return [None if len(unread) else values[np.isfinite(values)][::step].copy()]


def find_bands(tables: Sequence[ModelColumns], name: str, streamed: bool, runner: Runner) -> Bands | None:
    """Cut a slice at the first table's quartiles, so that all models share its bands. Return None for text."""
    found: list[Array] = []
    for model in tables:
        table, column, missing = model.table, model.slices[name], model.spelling.missing
        thousands = model.thousands.get(column, "")
        if len(parse_numbers(table.sample.frame.get_column(column), missing, thousands)[1]):
            return None
        step = 1 + table.rows // _STREAMED_VALUES if streamed else 1
        parts = runner.fold("Reading", partial(_numbers, column, missing, thousands, step), table.parts(), add)
        if any(part is None for part in parts):
            return None
        found = found or parts
    values = np.concatenate(found)
    if len(np.unique(values)) <= _MOST_VALUES:
        return None
    quartiles = np.quantile(values, (0.25, 0.5, 0.75), method="lower").tolist()
    for digits in range(3, 18):  # Short edges make readable names.
        edges = sorted({edge if edge.is_integer() else float(f"{edge:.{digits}g}") for edge in quartiles})
        if len(edges) == len(set(quartiles)):
            break
    return Bands(tuple(edges))
