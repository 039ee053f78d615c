"""Whether a column's cells hold tags or spans, a sentence each."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

import numpy as np
import polars as pl

from reportgen.columns.sample import ColumnSample
from reportgen.read.cells.labels import is_list
from reportgen.read.cells.span_lists import Span, SpanError, is_span, listed_items, parse_span
from reportgen.read.cells.spelling import Spelling
from reportgen.read.cells.tag_lists import parse_tag_lists
from reportgen.read.cells.tags import MOST_TAGS, PADDING_TAGS, parse_tag
from reportgen.read.cells.token_tags import are_token_tags
from reportgen.read.table import Request

_LEAST_SHARE_OF_TAGS = 0.9  # of a column's tokens. The others are refused later, with their lines.
_CELLS_GLANCED_AT = 8
_START_OF_RECORDS = re.compile(r"\s*(?:[\[(]\s*)?[\[({]")
_WORD = re.compile(r"""[^\s,'"\[\]()]+""")


class EntityCells(NamedTuple):
    """What a column holds. One that is `unmarked` has only empty lists, or only O, and could be of either kind."""

    kind: Literal["tags", "spans", "unmarked"]
    types: frozenset[str] = frozenset()
    spans: tuple[tuple[int, Span], ...] = ()  # some of them, each with its row


_UNMARKED = EntityCells("unmarked")


def entity_cells(sample: ColumnSample, column: str) -> EntityCells | None:
    """Say what the column's sentences hold; None if it has none. Rows are read until one of them marks something."""
    for cells in _parts(sample, column):
        found = in_cells(cells, sample.spelling)
        if found != _UNMARKED:
            return found
    return _UNMARKED


def _parts(sample: ColumnSample, column: str) -> Iterator[pl.Series]:
    """Yield the sampled cells, and then all, unless the sampled ones are blank."""
    sampled = sample.series(column)
    yield sampled
    if not sample.table.sample_is_whole and sampled.null_count() < len(sampled):
        for part in sample.table.parts(sample.table.chunk_rows):
            yield part.read(Request((column,))).frame.to_series()


def could_be_sentences(cells: pl.Series, spelling: Spelling) -> bool:
    """Tell from a few cells whether a closer look is worth while. That spares other tables nearly all of the work."""
    if isinstance(cells.dtype, pl.List | pl.Array):
        return not cells.dtype.inner.is_float() or bool(spelling.renames)
    if cells.dtype != pl.String:
        return False
    for cell in cells.drop_nulls().head(_CELLS_GLANCED_AT):
        words = _WORD.findall(cell[:100])[:3]
        if cell.strip() == "[]" or (cell[1:].lstrip()[:1] in ("[", "(", "{") and _START_OF_RECORDS.match(cell)):
            return True
        if any(parse_tag(spelling.name(word)) or word in ("-100", "CLS") for word in words):
            return True
    return False


def in_cells(cells: pl.Series, spelling: Spelling) -> EntityCells | None:
    """Say what these cells hold; None if neither tags nor spans."""
    if cells.null_count() == len(cells):
        return _UNMARKED
    if not could_be_sentences(cells, spelling):
        return None
    if is_span(_first_item(cells)):
        return as_spans(cells, spelling)
    return None if holds_records(cells) else _as_tags(cells, spelling)


def holds_records(cells: pl.Series) -> bool:
    """Tell whether the cells list records or tuples, be they spans or not."""
    return is_list(cells) and isinstance(_first_item(cells), dict | list | tuple)


def _first_item(cells: pl.Series) -> object:
    return next((items[0] for items in listed_items(_first_filled(cells)) if items), None)


def _first_filled(cells: pl.Series) -> pl.Series:
    """Keep the first cell that is neither blank nor an empty list."""
    if isinstance(cells.dtype, pl.List):
        return cells.filter(cells.list.len() > 0).head(1)
    if cells.dtype == pl.String:
        return cells.filter(cells.str.contains(r"[^\s\[\]()]")).head(1)
    return cells.drop_nulls().head(1)


def as_spans(cells: pl.Series, spelling: Spelling) -> EntityCells:
    """Gather the spans that can be read. The others are refused later, with their lines."""
    spans = []
    for row, items in enumerate(listed_items(cells)):
        with suppress(SpanError):
            spans += [(row, parse_span(item)) for item in items or ()]
    types = frozenset(map(spelling.name, {span.type for _, span in spans}))
    return EntityCells("spans", types, tuple(spans))


def _as_tags(cells: pl.Series, spelling: Spelling) -> EntityCells | None:
    """Gather the types, if nearly all items are tags. Text with one tag in each cell has a token in each row."""
    lists = parse_tag_lists(cells, spelling, MOST_TAGS)
    if lists is None:
        return None
    labels = lists.labels.used() - PADDING_TAGS
    has_lists = cells.dtype != pl.String or lists.lengths.max() > 1 or cells.str.contains(r"^\s*\[").any()
    if not has_lists:
        return None
    if labels <= {"O"}:
        return _UNMARKED

    tags = {label: tag for label in labels if (tag := parse_tag(label))}
    is_stray = lists.has([name in labels and name not in tags for name in lists.labels.names])
    are_nearly_all_tags = are_token_tags(tags) and np.mean(~is_stray) >= _LEAST_SHARE_OF_TAGS
    if not are_nearly_all_tags and not are_token_tags(labels):
        return None
    return EntityCells("tags", frozenset(spelling.name(tag.type) for tag in tags.values() if tag.type))
