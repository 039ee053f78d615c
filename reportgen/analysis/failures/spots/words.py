"""The words of a text column, and which rows have them. Case is ignored."""

from typing import NamedTuple

import numpy as np
import polars as pl

from reportgen.analysis.failures.spots.variables import LEAST_SAMPLED_ROWS, LONGEST_VALUE, Variable
from reportgen.core.arrays import Array
from reportgen.read.vocabulary import UNSPACED
from reportgen.results.records import Condition

_SPACED_WORD = rf"[\w&&[^{UNSPACED}]]+(?:['’][a-z]+)?"
_UNSPACED_RUN = f"[{UNSPACED}]+"  # of a script that has no spaces between its words


class Words(NamedTuple):
    """Which rows of a text column have which of its commoner words."""

    column: str
    words: list[str]
    # An entry in each, for each word of each row:
    rows: Array
    codes: Array  # into `words`

    def variable(self, code: int, size: int) -> Variable:
        """Make a variable of one word, over `size` rows. Its bins are for the rows without it, and with it."""
        bins = np.zeros(size, np.int32)
        bins[self.rows[self.codes == code]] = 1
        condition = Condition(self.column, "has", self.words[code])
        return Variable(codes=bins, conditions=[condition], members=np.array([[0.0, 1.0]]))


def find_words(column: str, cells: pl.Series) -> Words:
    """Split texts into words, in lower case. Chinese and Japanese give pairs of characters, and single ones."""
    texts = pl.DataFrame({"text": cells.str.to_lowercase()}).with_row_index("row")
    characters = _unspaced_characters(texts)
    kinds_of_word = [_matches(texts, _SPACED_WORD), _adjacent_pairs(characters), characters.drop("run")]
    occurrences = pl.concat(kinds_of_word).unique(maintain_order=True)

    is_common = pl.len().over("word") >= LEAST_SAMPLED_ROWS
    is_short = pl.col("word").str.len_chars() <= LONGEST_VALUE
    occurrences = occurrences.filter(is_common, is_short)

    # Of words that have the same rows, the first wins, and the longer one says more.
    words = sorted(occurrences.get_column("word").unique(), key=lambda word: (-len(word), word))
    codes = occurrences.get_column("word").cast(pl.Enum(words)).to_physical()
    return Words(column=column, words=words, rows=occurrences.get_column("row").to_numpy(), codes=codes.to_numpy())


def _matches(texts: pl.DataFrame, pattern: str) -> pl.DataFrame:
    """Give each match of a pattern a line, with its `row` and the match as `word`."""
    return texts.select("row", word=pl.col("text").str.extract_all(pattern)).explode("word").drop_nulls()


def _unspaced_characters(texts: pl.DataFrame) -> pl.DataFrame:
    """Give each Chinese or Japanese character a line, with the number of the unbroken `run` that it stands in."""
    runs = _matches(texts, _UNSPACED_RUN).with_row_index("run")
    return runs.with_columns(pl.col("word").str.split("")).explode("word")


def _adjacent_pairs(characters: pl.DataFrame) -> pl.DataFrame:
    """Join each character with the next one of its run."""
    has_next = pl.col("run") == pl.col("run").shift(-1)
    pair = pl.col("word") + pl.col("word").shift(-1)
    return characters.select("row", word=pl.when(has_next).then(pair)).drop_nulls()


def has_word(cells: pl.Series, word: str) -> Array:
    """Mark the texts that have a word. In a script with spaces, it must stand as a whole word."""
    texts = cells.str.to_lowercase()
    marks = texts.str.contains(word, literal=True).fill_null(False).to_numpy().copy()
    is_unspaced = pl.Series([word]).str.contains(_UNSPACED_RUN).item()
    if not is_unspaced:
        # Only the texts that contain its letters need be split into words.
        marks[marks] = texts.filter(marks).str.extract_all(_SPACED_WORD).list.contains(word).to_numpy()
    return marks
