"""The words of a text column, and which rows have them. Case is ignored."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from reportgen.analysis.failures.spots.variables import LEAST_SAMPLED_ROWS, LONGEST_VALUE, Variable
from reportgen.core.arrays import Array, run_starts
from reportgen.read.vocabulary import UNSPACED
from reportgen.results.records import Condition

_SPACED_WORD = rf"[\w&&[^{UNSPACED}]]+(?:['’][a-z]+)?"
_UNSPACED_RUN = f"[{UNSPACED}]+"  # of a script that has no spaces between its words
_BLOCK_BYTES = 1 << 18  # of text that is split at a time, since its words take some thirty times the memory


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


class _BlockWords(NamedTuple):
    """The words of some of the texts."""

    counts: pl.DataFrame  # each `word`, and as `count` the texts that have it
    # An entry in each, for each word of each row:
    rows: Array
    places: Array  # in `counts`


def find_words(column: str, cells: pl.Series) -> Words:
    """Split texts into words, in lower case. Chinese and Japanese give pairs of characters, and single ones."""
    blocks = [_words_of_block(texts, first_row) for first_row, texts in _blocks(cells)]
    counts = pl.concat([block.counts for block in blocks]).group_by("word").sum()
    is_common = pl.col("count") >= LEAST_SAMPLED_ROWS
    is_short = pl.col("word").str.len_chars() <= LONGEST_VALUE
    # Of words that have the same rows, the first wins, and the longer one says more.
    words = sorted(counts.filter(is_common, is_short).get_column("word"), key=lambda word: (-len(word), word))

    vocabulary = pl.Enum(words)
    rows = []
    codes = []
    for block in blocks:
        code_of_word = block.counts.get_column("word").cast(vocabulary, strict=False).to_physical()
        block_codes = code_of_word.gather(block.places)
        rows.append(block.rows[block_codes.is_not_null().to_numpy()])
        codes.append(block_codes.drop_nulls().to_numpy())
    return Words(column=column, words=words, rows=np.concatenate(rows), codes=np.concatenate(codes))


def _blocks(cells: pl.Series) -> Iterator[tuple[int, pl.Series]]:
    """Cut texts into blocks of about one size, and yield each in lower case, with the number of its first row."""
    ends = np.cumsum(cells.str.len_bytes().fill_null(0).to_numpy(), dtype=np.int64)
    starts = run_starts(ends // _BLOCK_BYTES).tolist() or [0]
    for start, stop in zip(starts, [*starts[1:], len(cells)], strict=True):
        yield start, cells[start:stop].str.to_lowercase()


def _words_of_block(cells: pl.Series, first_row: int) -> _BlockWords:
    """Find the words of a few texts, each once a row."""
    texts = pl.DataFrame({"text": cells}).with_row_index("row", first_row)
    characters = _unspaced_characters(texts)
    kinds_of_word = [_matches(texts, _SPACED_WORD), _adjacent_pairs(characters), characters.drop("run")]
    occurrences = pl.concat(kinds_of_word).unique(maintain_order=True)
    words = occurrences.get_column("word")
    counts = words.value_counts()
    places = words.cast(pl.Enum(counts.get_column("word"))).to_physical()
    return _BlockWords(counts, rows=occurrences.get_column("row").to_numpy(), places=places.to_numpy())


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
    return np.concatenate([_block_has_word(texts, word) for _, texts in _blocks(cells)])


def _block_has_word(texts: pl.Series, word: str) -> Array:
    marks = texts.str.contains(word, literal=True).fill_null(False).to_numpy().copy()
    is_unspaced = pl.Series([word]).str.contains(_UNSPACED_RUN).item()
    if not is_unspaced:
        # Only the texts that contain its letters need be split into words.
        marks[marks] = texts.filter(marks).str.extract_all(_SPACED_WORD).list.contains(word).to_numpy()
    return marks
