"""Reads a chunk's true and predicted entities."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from reportgen.columns.model_columns import Field
from reportgen.core.arrays import Array
from reportgen.dataset.reading.cells import CellReader
from reportgen.dataset.spans.listed import SpanListReader
from reportgen.errors import InputError
from reportgen.read.cells.labels import Labels
from reportgen.read.cells.spans import Spans
from reportgen.read.cells.spelling import as_number
from reportgen.read.cells.tag_lists import TagLists, parse_tag_lists
from reportgen.read.cells.tags import INSIDE, MOST_TAGS, OUTSIDE, PADDING_TAGS, Tag, TagSequences, cut_spans, parse_tag
from reportgen.read.limits import LONGEST_NAME
from reportgen.words.messages import message, names_remedy, quoted

_ELLIPSIS = "..."  # that numpy and PyTorch print for the middle of a long array


def read_entities(reader: CellReader, preds: Sequence[Field | None]) -> tuple[Spans, list[Spans | None]]:
    """Read the true entities, and each model's."""
    entities = _TagReader(reader) if reader.model.truth.kind == "tags" else SpanListReader(reader)
    return entities.truth(), [entities.predictions(field) if field else None for field in preds]


def read_tag_places(reader: CellReader) -> Array | None:
    """Give each sentence a byte for each of its true tags: 1, or 0 for padding. Only shown tokens need that."""
    if reader.model.truth.kind != "tags" or not reader.model.shown:
        return None
    return _TagReader(reader).places()


class _TagReader:
    """Reads the tags of one chunk. A prediction's tags are held against the truth's, place by place."""

    def __init__(self, reader: CellReader) -> None:
        self._reader = reader
        self._true_tags = self._read_tags(reader.model.truth.column)
        is_padding = [name in PADDING_TAGS for name in self._true_tags.labels.names]
        self._is_judged = ~self._true_tags.has(is_padding) if any(is_padding) else None

    def truth(self) -> Spans:
        """Read the true entities."""
        return self._spans_of(self._reader.model.truth.column, self._true_tags, self._is_judged)

    def places(self) -> Array:
        """Say of each sentence's true tags which are judged, as bytes."""
        lengths = self._true_tags.lengths
        flags = b"\1" * int(lengths.sum()) if self._is_judged is None else self._is_judged.tobytes()
        ends = np.cumsum(lengths).tolist()
        return np.array([flags[start:end] for start, end in pairwise([0, *ends])], object)

    def predictions(self, field: Field) -> Spans:
        """Read one model's entities. An empty cell is missing only where the other side has tags."""
        tags = self._read_tags(field.column)
        is_judged = self._is_judged
        differs = tags.lengths != self._true_tags.lengths
        if differs.any():
            self._reader.check_missing(differs & self._true_tags.is_blank, self._reader.model.truth.column)
            self._reader.check_missing(differs & tags.is_blank, field.column)
            is_judged = self._judged_beside_missing_rows(field.column, tags, differs)
        return self._spans_of(field.column, tags, is_judged)

    def _judged_beside_missing_rows(self, column: str, tags: TagLists, differs: Array) -> Array:
        """Refuse a sequence that is not as long as its truth. If all such rows are to be dropped, skip their tags."""
        is_dropped = self._reader.is_incomplete
        is_wrong = differs if is_dropped is None else differs & ~is_dropped
        if is_wrong.any():
            row = int(is_wrong.argmax())
            lengths = {"count": int(tags.lengths[row]), "truth": int(self._true_tags.lengths[row])}
            raise self._reader.chunk.error(row, column, message("entities.other_length", **lengths))
        is_judged = np.repeat(~differs, tags.lengths)
        if self._is_judged is not None:
            is_judged[is_judged] = self._is_judged[np.repeat(~differs, self._true_tags.lengths)]
        return is_judged

    def _read_tags(self, column: str) -> TagLists:
        """Read a list of labels from each cell."""
        tags = parse_tag_lists(self._reader.cells(column), self._reader.model.spelling, MOST_TAGS)
        if tags is None:
            raise self._reader.model.table.error(message("entities.too_many_tags", column=quoted(column)))
        if _ELLIPSIS in tags.labels.names:
            token = int(tags.has([name == _ELLIPSIS for name in tags.labels.names]).argmax())
            raise self._reader.chunk.error(tags.row_of(token), column, message("read.abbreviated_vector"))
        return tags

    def _spans_of(self, column: str, tags: TagLists, is_judged: Array | None) -> Spans:
        """Cut a column's tags into spans. A label that is no tag is refused wherever it is judged."""
        parsed = _parse_tags(tags.labels, self._reader.rules.allows_bare_types)
        if None in parsed:
            is_invalid = tags.has([tag is None for tag in parsed])
            invalid_tokens = np.flatnonzero(is_invalid if is_judged is None else is_invalid & is_judged)
            if len(invalid_tokens):
                raise self._not_a_tag_error(column, tags, int(invalid_tokens[0]))

        spelling = self._reader.model.spelling
        renamed = [tag._replace(type=spelling.name(tag.type)) if tag else Tag(OUTSIDE) for tag in parsed]
        return cut_spans(TagSequences(tags.labels.codes, renamed, tags.lengths), is_judged)

    def _not_a_tag_error(self, column: str, tags: TagLists, token: int) -> InputError:
        """Make the error for one token's label."""
        label = tags.labels.names[tags.labels.codes[token]]
        if label is None:
            problem = message("entities.blank_tag")
        elif _is_numbered(label):
            problem = message("entities.numbered_tag", tag=quoted(label), remedy=names_remedy())
        else:
            problem = message("entities.not_a_tag", tag=quoted(label))
        return self._reader.chunk.error(tags.row_of(token), column, problem)


def _is_numbered(label: str) -> bool:
    """Tell whether a label is a tag's number, as 3 and Hugging Face's LABEL_3 are."""
    return as_number(label.removeprefix("LABEL_")) is not None


def _parse_tags(labels: Labels, allows_bare_types: bool) -> list[Tag | None]:
    """Parse each of a column's names; None for one that is no tag.

    Padding in a prediction marks nothing. If bare types are allowed and no label has a prefix, each is a type.
    """
    parsed = [Tag(OUTSIDE) if name in PADDING_TAGS else parse_tag(name or "") for name in labels.names]
    if allows_bare_types and not any(tag and tag.type for tag in parsed):
        parsed = [tag or _bare_type(name) for tag, name in zip(parsed, labels.names, strict=True)]
    return [tag if tag and len(tag.type) <= LONGEST_NAME else None for tag in parsed]


def _bare_type(name: str | None) -> Tag | None:
    return None if name is None or _is_numbered(name) else Tag(INSIDE, name)
