"""Cells that hold a sentence's tags: as a list, as a printed list, or joined by spaces or commas."""

from typing import NamedTuple

import numpy as np
import polars as pl

from reportgen.core.arrays import Array
from reportgen.read.cells.labels import Labels, as_text, parse_labels, unescaped
from reportgen.read.cells.spelling import Spelling

_PRINTED = r"^(?:\w*\(?\[|\()"  # [a], array([a]) or (a, b)
_SPECIAL_TOKEN_FIRST = r"^\[(?:CLS|SEP|PAD)\]"
_ROUND_THE_ITEMS = r"^(?:\w*\(?\[|\()|\][^\]'\"]*(?:dtype.*|device.*)?$|\)$"
_PRINTED_ITEM = r"""[\w.]+\([^()]*\)|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[^\s,]+"""


class TagLists(NamedTuple):
    """The labels of all rows' tokens, end to end."""

    labels: Labels
    lengths: Array
    is_blank: Array  # marks the cells that are empty, as against those that hold an empty list

    def has(self, is_wanted: list[bool]) -> Array:
        """Mark the tokens whose label is wanted, given that for each of the labels' names."""
        return np.array(is_wanted, bool).take(self.labels.codes)

    def row_of(self, token: int) -> int:
        """Find the row of a token."""
        return int(np.searchsorted(np.cumsum(self.lengths), token, side="right"))


def parse_tag_lists(cells: pl.Series, spelling: Spelling, most: int) -> TagLists | None:
    """Read a list of labels from each cell. Return None if more than `most` labels differ."""
    is_text = not isinstance(cells.dtype, pl.List | pl.Array)
    if isinstance(cells.dtype, pl.Array):
        cells = cells.arr.to_list()
    lists = _split(as_text(cells)) if is_text else cells
    lengths = lists.list.len().fill_null(0).cast(pl.Int64).to_numpy()
    filled = lists if lengths.all() else lists.filter(lengths > 0)
    labels = parse_labels(filled.explode(), spelling, most)
    if labels is None:
        return None
    if is_text:
        labels = Labels(labels.codes, [spelling.label(_unquoted(item)) for item in labels.written or [None]])
    return TagLists(labels, lengths, lists.is_null().to_numpy())


def _split(texts: pl.Series) -> pl.Series:
    """Split each text into its items, which keep their quotes. Where there are commas, a type may have spaces."""
    text = pl.first()
    is_printed = text.str.contains(_PRINTED) & ~text.str.contains(_SPECIAL_TOKEN_FIRST)
    printed = pl.when(is_printed).then(text).str.replace_all(_ROUND_THE_ITEMS, "").str.extract_all(_PRINTED_ITEM)
    with_commas = pl.when(~is_printed & text.str.contains(",", literal=True)).then(text).str.split(",")
    with_spaces = pl.when(~is_printed).then(text).str.extract_all(r"\S+")
    stripped = texts.str.strip_chars().replace("", None)
    return stripped.to_frame().select(pl.coalesce(printed, with_commas, with_spaces)).to_series()


def _unquoted(item: str | None) -> str | None:
    is_quoted = item is not None and len(item) > 1 and item[0] == item[-1] and item[0] in "'\""
    return unescaped(item[1:-1]) if item and is_quoted else item
