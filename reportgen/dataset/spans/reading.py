"""Reads a chunk's true and predicted entities."""

from typing import NamedTuple

import numpy as np
import polars as pl

from reportgen.columns.model_columns import Field
from reportgen.core.arrays import Array
from reportgen.dataset.reading.cells import CellReader
from reportgen.errors import InputError
from reportgen.read.cells.labels import Labels, parse_labels
from reportgen.read.cells.spans import Spans
from reportgen.read.cells.spelling import as_number
from reportgen.read.cells.tags import INSIDE, OUTSIDE, PADDING_TAGS, Tag, TagSequences, cut_spans, parse_tag
from reportgen.read.limits import LONGEST_NAME, MOST_CLASSES
from reportgen.words.messages import message, names_remedy, quoted

_MOST_TAGS = 4 * MOST_CLASSES


class _TagColumn(NamedTuple):
    """A column of tag lists, with the tags of all rows end to end."""

    column: str
    labels: Labels
    lengths: Array

    def has(self, is_wanted: list[bool]) -> Array:
        """Mark the tokens whose label is wanted, given that for each of the labels' names."""
        return np.array(is_wanted, bool).take(self.labels.codes)

    def row_of(self, token: int) -> int:
        """Find the row of a token."""
        return int(np.searchsorted(np.cumsum(self.lengths), token, side="right"))


class EntityReader:
    """Reads the entities of one chunk. A prediction's tags are held against the truth's, place by place."""

    def __init__(self, reader: CellReader) -> None:
        self._reader = reader
        self._true_tags = self._read_tags(reader.model.truth.column)
        is_padding = [name in PADDING_TAGS for name in self._true_tags.labels.names]
        self._is_judged = ~self._true_tags.has(is_padding) if any(is_padding) else None

    def truth(self) -> Spans:
        """Read the true entities."""
        return self._spans_of(self._true_tags, self._is_judged)

    def predictions(self, field: Field) -> Spans:
        """Read one model's entities."""
        tags = self._read_tags(field.column)
        is_judged = self._is_judged
        differs = tags.lengths != self._true_tags.lengths
        if differs.any():
            is_judged = self._judged_beside_missing_rows(tags, differs)
        return self._spans_of(tags, is_judged)

    def _judged_beside_missing_rows(self, tags: _TagColumn, differs: Array) -> Array:
        """Refuse a sequence that is not as long as its truth. If all such rows are to be dropped, skip their tags."""
        is_dropped = self._reader.is_incomplete
        is_wrong = differs if is_dropped is None else differs & ~is_dropped
        if is_wrong.any():
            row = int(is_wrong.argmax())
            lengths = {"count": int(tags.lengths[row]), "truth": int(self._true_tags.lengths[row])}
            raise self._reader.chunk.error(row, tags.column, message("entities.other_length", **lengths))
        is_judged = np.repeat(~differs, tags.lengths)
        if self._is_judged is not None:
            is_judged[is_judged] = self._is_judged[np.repeat(~differs, self._true_tags.lengths)]
        return is_judged

    def _read_tags(self, column: str) -> _TagColumn:
        """Read a list of labels from each cell."""
        lists = self._reader.cells(column)
        self._reader.check_missing(lists.is_null().to_numpy(), column)
        lengths = lists.list.len().fill_null(0).cast(pl.Int64).to_numpy()
        labels = parse_labels(lists.filter(lengths > 0).explode(), self._reader.model.spelling, _MOST_TAGS)
        if labels is None:
            raise self._reader.model.table.error(message("entities.too_many_tags", column=quoted(column)))
        return _TagColumn(column, labels, lengths)

    def _spans_of(self, tags: _TagColumn, is_judged: Array | None) -> Spans:
        """Cut a column's tags into spans. A label that is no tag is refused wherever it is judged."""
        parsed = _parse_tags(tags.labels)
        if None in parsed:
            is_invalid = tags.has([tag is None for tag in parsed])
            invalid_tokens = np.flatnonzero(is_invalid if is_judged is None else is_invalid & is_judged)
            if len(invalid_tokens):
                raise self._not_a_tag_error(tags, int(invalid_tokens[0]))

        spelling = self._reader.model.spelling
        renamed = [tag._replace(type=spelling.name(tag.type)) if tag else Tag(OUTSIDE) for tag in parsed]
        return cut_spans(TagSequences(tags.labels.codes, renamed, tags.lengths), is_judged)

    def _not_a_tag_error(self, tags: _TagColumn, token: int) -> InputError:
        """Make the error for one token's label."""
        label = tags.labels.names[tags.labels.codes[token]]
        if label is None:
            problem = message("entities.blank_tag")
        elif as_number(label) is not None:
            problem = message("entities.numbered_tag", tag=quoted(label), remedy=names_remedy())
        else:
            problem = message("entities.not_a_tag", tag=quoted(label))
        return self._reader.chunk.error(tags.row_of(token), tags.column, problem)


def _parse_tags(labels: Labels) -> list[Tag | None]:
    """Parse each of a column's names; None for one that is no tag.

    Padding in a prediction marks nothing. Where no label has a prefix, as with `PER` and `O`, each is a type.
    """
    parsed = [Tag(OUTSIDE) if name in PADDING_TAGS else parse_tag(name or "") for name in labels.names]
    if not any(tag and tag.type for tag in parsed):
        parsed = [tag or _bare_type(name) for tag, name in zip(parsed, labels.names, strict=True)]
    return [tag if tag and len(tag.type) <= LONGEST_NAME else None for tag in parsed]


def _bare_type(name: str | None) -> Tag | None:
    return None if name is None or as_number(name) is not None else Tag(INSIDE, name)
