"""The candidates of the search: each column in a few bins, and the conditions that those bins can express."""

from typing import NamedTuple

import numpy as np
import polars as pl

from reportgen.columns.model_columns import Feature
from reportgen.core.arrays import Array
from reportgen.results.records import Condition

LEAST_ROWS = 20  # of a spot. A rarer value could point to a person.
LEAST_SAMPLED_ROWS = LEAST_ROWS // 4  # of a category or a word, for it to be a candidate
LONGEST_VALUE = 200  # characters of a category or a word

_QUANTILES = (0.05, *np.arange(1, 10) / 10, 0.95)
_QUANTILE_SLACK = 0.004  # by which a cut may move, to be a rounder number
_FEW_NUMBERS = 40  # So few may be codes, and each is a category too.
_MOST_CATEGORIES = 250


class Variable(NamedTuple):
    """A column in a few bins, and the conditions that are sets of those bins."""

    codes: Array  # each row's bin
    conditions: list[Condition]
    members: Array  # (conditions, bins): 1 where a bin's rows meet a condition, else 0

    @property
    def bins(self) -> int:
        """Count the bins."""
        return int(self.members.shape[1])

    def rows_meeting(self, condition: int) -> Array:
        """Mark the rows that meet the condition at this place."""
        return np.asarray(self.members[condition].astype(bool)[self.codes])


def as_variable(feature: Feature, cells: pl.Series) -> Variable:
    """Bin a column of numbers or of categories."""
    if feature.kind == "number":
        return _of_numbers(feature.name, cells)
    return _of_categories(feature.name, cells)


def _of_numbers(column: str, cells: pl.Series) -> Variable:
    """Bin numbers: a bin up to each cut, one above the last cut, and one for the blanks."""
    values = cells.to_numpy()
    is_known = ~np.isnan(values)
    distinct = np.unique(values[is_known])
    are_few = len(distinct) <= _FEW_NUMBERS
    cuts = distinct.tolist() if are_few else _cuts(values[is_known])

    bins = np.arange(len(cuts) + 2)
    blank_bin = bins[-1]
    codes = np.where(is_known, np.searchsorted(cuts, values), blank_bin)

    candidates: list[tuple[Condition, Array]] = []
    if are_few:
        for place, cut in enumerate(cuts):
            candidates.append((Condition(column, "=", _int_if_whole(cut)), bins == place))
    for place, cut in enumerate(cuts):
        candidates.append((Condition(column, "<=", _int_if_whole(cut)), bins <= place))
        candidates.append((Condition(column, ">", _int_if_whole(cut)), (bins > place) & (bins < blank_bin)))
    candidates.append((Condition(column, "=", None), bins == blank_bin))

    return Variable(
        codes=codes.astype(np.int32),
        conditions=[condition for condition, _ in candidates],
        members=np.array([members for _, members in candidates], float),
    )


def _int_if_whole(number: float) -> int | float:
    return int(number) if number.is_integer() and abs(number) < 1e15 else number


def _cuts(values: Array) -> list[float]:
    """Cut at the deciles and the outer twentieths. A cut at the largest value would split nothing."""
    ascending = np.sort(values)
    cuts = {_round_cut(ascending, share) for share in _QUANTILES}
    return sorted(cuts - {float(ascending[-1])})


def _round_cut(ascending: Array, share: float) -> float:
    """Return a quantile, with as few digits as keep it near its place."""

    def quantile(share: float) -> float:
        return float(ascending[int(share * (len(ascending) - 1))])

    exact = quantile(share)
    lowest = quantile(share - _QUANTILE_SLACK)
    highest = quantile(share + _QUANTILE_SLACK)
    for digits in range(1, 17):
        rounded = float(f"{exact:.{digits}g}")
        if lowest <= rounded <= highest:
            return rounded
    return exact


def _of_categories(column: str, cells: pl.Series) -> Variable:
    """Bin categories: a bin for each of the commonest, one for the blanks, and one without a condition for the rest."""
    categories = _commonest(cells)
    blank_bin = len(categories)
    rest_bin = blank_bin + 1
    codes = cells.cast(pl.Enum(categories), strict=False).to_physical().cast(pl.Int32).fill_null(rest_bin)
    conditions = [Condition(column, "=", category) for category in (*categories, None)]
    return Variable(
        codes=np.where(cells.is_null().to_numpy(), blank_bin, codes.to_numpy()),
        conditions=conditions,
        members=np.eye(len(conditions), len(conditions) + 1),
    )


def _commonest(cells: pl.Series) -> pl.Series:
    """List the categories that are common enough and short enough to be named, the commonest first."""
    counts = cells.alias("value").drop_nulls().value_counts()
    commonest_first = counts.sort(["count", "value"], descending=[True, False])
    is_usable = (pl.col("count") >= LEAST_SAMPLED_ROWS) & (pl.col("value").str.len_chars() <= LONGEST_VALUE)
    return commonest_first.filter(is_usable).get_column("value").head(_MOST_CATEGORIES)
