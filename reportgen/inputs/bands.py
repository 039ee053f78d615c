"""A numeric slice column, cut at its quartiles."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

from reportgen.batch import Array
from reportgen.inputs import cells, numeric_cells

_MOST_VALUES = 10
BLANK = "(blank)"


@dataclass(frozen=True)
class Bands:
    edges: tuple[float, ...]

    @property
    def names(self) -> list[str]:
        edges = [repr(edge).removesuffix(".0") for edge in self.edges]
        return [f"≤ {edges[0]}", *(f"({low}, {high}]" for low, high in pairwise(edges)), f"> {edges[-1]}", BLANK]

    def labels(self, values: Array) -> cells.Labels:
        codes = np.where(np.isnan(values), len(self.edges) + 1, np.searchsorted(self.edges, values))
        return cells.Labels(codes.astype(np.uint8), self.names)


def bands_of(series: pl.Series, missing: frozenset[str]) -> Bands | None:
    """None for text, and for numbers that are few enough to be slices themselves."""
    values, unread = numeric_cells.parse_numbers(series, missing)
    values = values[np.isfinite(values)]
    if len(unread) or len(np.unique(values)) <= _MOST_VALUES:
        return None
    quartiles = np.quantile(values, (0.25, 0.5, 0.75), method="lower").tolist()
    for digits in range(3, 18):  # Short edges make readable names.
        edges = sorted({edge if edge.is_integer() else float(f"{edge:.{digits}g}") for edge in quartiles})
        if len(edges) == len(set(quartiles)):
            break
    return Bands(tuple(edges))
