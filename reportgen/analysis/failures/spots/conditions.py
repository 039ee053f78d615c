"""The candidates of the search, and which rows meet a condition."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from reportgen.columns.model_columns import Feature
from reportgen.core.arrays import Array
from reportgen.read.vocabulary import UNSPACED
from reportgen.results.records import Condition

LEAST_ROWS = 20  # of a spot. A rarer value could point to a person.
_CUTS = (0.05, *np.arange(1, 10) / 10, 0.95)
_FEW_NUMBERS = 40  # So few may be codes, and each is a category too.
_MOST_CATEGORIES = 250
_WORD = rf"[\w&&[^{UNSPACED}]]+(?:['’][a-z]+)?"
_LONGEST_VALUE = 200


class Variable(NamedTuple):
    """A column in a few bins, and the conditions that are sets of those bins."""

    codes: Array
    conditions: list[Condition]
    members: Array  # (conditions, bins)


def _plain(number: float) -> int | float:
    return int(number) if number.is_integer() and abs(number) < 1e15 else number


def _cuts(values: Array) -> list[float]:
    """Cut at the deciles and the outer twentieths, with as few digits as keep every cut near its place."""
    ordered = np.sort(values)
    cuts = set()
    for share in _CUTS:
        low, cut, high = (float(ordered[int((share + by) * (len(ordered) - 1))]) for by in (-0.004, 0, 0.004))
        shorter = (float(f"{cut:.{digits}g}") for digits in range(1, 17))
        cuts.add(next((short for short in shorter if low <= short <= high), cut))
    return sorted(cuts - {float(ordered[-1])})


def number_variable(name: str, cells: pl.Series) -> Variable:
    """Bin numbers. The last bin has the rows without one."""
    values = cells.to_numpy()
    is_known = ~np.isnan(values)
    distinct = np.unique(values[is_known])
    are_few = len(distinct) <= _FEW_NUMBERS
    cuts = distinct.tolist() if are_few else _cuts(values[is_known])
    bins = np.arange(len(cuts) + 2)
    codes = np.where(is_known, np.searchsorted(cuts, values), bins[-1])
    tests = [(Condition(name, "=", _plain(cut)), bins == at) for at, cut in enumerate(cuts) if are_few]
    for at, cut in enumerate(cuts):
        tests.append((Condition(name, "<=", _plain(cut)), bins <= at))
        tests.append((Condition(name, ">", _plain(cut)), (bins > at) & (bins < bins[-1])))
    tests.append((Condition(name, "=", None), bins == bins[-1]))
    return Variable(codes.astype(np.int32), [test for test, _ in tests], np.array([bins for _, bins in tests], float))


def category_variable(name: str, cells: pl.Series) -> Variable:
    """Bin the commonest categories. The last bin has all the others."""
    counts = cells.alias("value").drop_nulls().value_counts().sort(["count", "value"], descending=[True, False])
    usable = (pl.col("count") >= LEAST_ROWS // 4) & (pl.col("value").str.len_chars() <= _LONGEST_VALUE)
    values = counts.filter(usable).get_column("value").head(_MOST_CATEGORIES)
    codes = cells.cast(pl.Enum(values), strict=False).to_physical().cast(pl.Int32).fill_null(len(values) + 1)
    conditions = [Condition(name, "=", value) for value in (*values, None)]
    with_blanks = np.where(cells.is_null().to_numpy(), len(values), codes.to_numpy())
    return Variable(with_blanks, conditions, np.eye(len(conditions), len(conditions) + 1))


def variable(feature: Feature, cells: pl.Series) -> Variable:
    """Bin a column of numbers or of categories."""
    return (number_variable if feature.kind == "number" else category_variable)(feature.name, cells)


class Words(NamedTuple):
    """Which rows of a text column have which of its commoner words."""

    column: str
    words: list[str]
    rows: Array
    codes: Array  # into `words`, beside `rows`

    def variable(self, code: int, size: int) -> Variable:
        """Make a variable of one word."""
        has_word = np.zeros(size, np.int32)
        has_word[self.rows[self.codes == code]] = 1
        return Variable(has_word, [Condition(self.column, "has", self.words[code])], np.array([[0.0, 1.0]]))


def find_words(name: str, cells: pl.Series) -> Words:
    """Split texts into words, in lower case. Chinese and Japanese give pairs of characters, and single ones."""
    texts = pl.DataFrame({"text": cells.str.to_lowercase()}).with_row_index("row")

    def found(pattern: str) -> pl.DataFrame:
        return texts.select("row", word=pl.col("text").str.extract_all(pattern)).explode("word").drop_nulls()

    runs = found(f"[{UNSPACED}]+").with_row_index("run").with_columns(pl.col("word").str.split("")).explode("word")
    is_pair = pl.col("run") == pl.col("run").shift(-1)
    pairs = runs.select("row", word=pl.when(is_pair).then(pl.col("word") + pl.col("word").shift(-1))).drop_nulls()
    every = pl.concat([found(_WORD), pairs, runs.drop("run")]).unique(maintain_order=True)
    every = every.filter(pl.len().over("word") >= LEAST_ROWS // 4, pl.col("word").str.len_chars() <= _LONGEST_VALUE)
    # Of words that have the same rows, the first wins, and the longer one says more.
    words = sorted(every.get_column("word").unique(), key=lambda word: (-len(word), word))
    codes = every.get_column("word").cast(pl.Enum(words)).to_physical()
    return Words(name, words, every.get_column("row").to_numpy(), codes.to_numpy())


def _has_word(cells: pl.Series, word: str) -> Array:
    lower = cells.str.to_lowercase()
    marks = lower.str.contains(word, literal=True).fill_null(False).to_numpy().copy()
    if not pl.Series([word]).str.contains(f"[{UNSPACED}]").item():
        marks[marks] = lower.filter(marks).str.extract_all(_WORD).list.contains(word).to_numpy()
    return marks


def _meets(condition: Condition, cells: pl.Series) -> Array:
    if condition.op == "has":
        return _has_word(cells, str(condition.value))
    if condition.value is None:
        return cells.is_null().to_numpy()
    value = float(condition.value) if cells.dtype.is_float() else condition.value
    compare = {"=": cells.eq, "<=": cells.le, ">": cells.gt}[condition.op]
    return compare(value).fill_null(False).to_numpy()


def meets_all(conditions: Sequence[Condition], features: pl.DataFrame) -> Array:
    """Mark the rows that meet every condition."""
    return np.asarray(np.logical_and.reduce([_meets(each, features.get_column(each.column)) for each in conditions]))
