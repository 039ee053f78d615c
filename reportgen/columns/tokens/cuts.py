"""Where to cut tokens that nothing parts into sentences, since intervals need units.

The places are chosen from the truth and the tokens alone, so that other models and later runs have the same ones. A
place is passed over if a predicted entity goes across it, so no entity is ever split.
"""

from collections.abc import Collection
from dataclasses import dataclass

import polars as pl

from reportgen.columns.sample import ColumnSample
from reportgen.columns.tokens.layout import TokenLayout
from reportgen.read.cells.labels import as_text
from reportgen.read.cells.spans import UNTYPED
from reportgen.read.cells.spelling import Spelling
from reportgen.read.cells.tags import BEGIN, END, PADDING_TAGS, SINGLE, parse_tag

_FULL_STOPS = [".", "!", "?", "。", "！", "？"]
_MOST_TOKENS_PER_STOP = 100
_STEP = 20  # tokens between places, where there are no full stops
_LEAST_SHARE_OUTSIDE = 0.25


@dataclass(frozen=True, kw_only=True)
class Cuts:
    """A rule for where to cut. A place is counted in tokens from the start of its run."""

    at_full_stops: bool
    only_outside: bool  # between two tokens that the truth tags O, where a model seldom has an entity
    barred: frozenset[int] = frozenset()  # places that an entity of another file or run goes across

    def places(self, tokens: pl.DataFrame, offsets: pl.Series, layout: TokenLayout, spelling: Spelling) -> pl.Series:
        """Mark the tokens before which the truth allows a cut."""
        truth = tokens.get_column(layout.outputs[0])
        if self.at_full_stops and layout.token:
            is_place = as_text(tokens.get_column(layout.token)).shift().is_in(_FULL_STOPS)
        else:
            is_place = offsets % _STEP == 0
        if self.only_outside:
            is_outside = _is_outside(truth, spelling)
            is_place &= is_outside.shift()
            if not self.at_full_stops:  # After a full stop, an entity may well come first.
                is_place &= is_outside
        # An entity goes on across padding, whatever a model says of it.
        is_padding = _has_label(truth, PADDING_TAGS, spelling)
        is_place &= ~is_padding & ~is_padding.shift()
        is_place &= ~goes_on(truth, spelling) & ~offsets.is_in(list(self.barred))
        return is_place.fill_null(False)


def choose_cuts(sample: ColumnSample, layout: TokenLayout) -> Cuts:
    """Choose the rule that suits a table's tokens and its truth."""
    stops = as_text(sample.series(layout.token)).is_in(_FULL_STOPS).sum() if layout.token else 0
    outside = _is_outside(sample.series(layout.outputs[0]), sample.spelling).sum()
    return Cuts(
        at_full_stops=stops * _MOST_TOKENS_PER_STOP >= sample.rows,
        only_outside=outside >= _LEAST_SHARE_OUTSIDE * sample.rows,
    )


def goes_on(tags: pl.Series, spelling: Spelling) -> pl.Series:
    """Mark the tags that may belong to the same entity as the one before, or whose meaning depends on that one."""
    cells = as_text(tags)
    parsed = {cell: tag for cell in cells.unique().drop_nulls() if (tag := parse_tag(spelling.label(cell) or ""))}
    opens = cells.is_in([cell for cell, tag in parsed.items() if tag.prefix in (BEGIN, SINGLE)])
    closes = cells.is_in([cell for cell, tag in parsed.items() if tag.prefix in (END, SINGLE)])
    # In IOB1, a B is well-formed only after a tag of its type.
    type_of_cell = {cell: tag.type for cell, tag in parsed.items() if tag.type != UNTYPED}
    types = cells.replace_strict(type_of_cell, default=None, return_dtype=pl.String)
    follows_its_type = (types == types.shift()).fill_null(False)
    is_apart = closes.shift() | (opens & ~follows_its_type)
    is_outside = _is_outside(tags, spelling)
    return (~is_outside & ~is_outside.shift() & ~is_apart).fill_null(False)


def _is_outside(tags: pl.Series, spelling: Spelling) -> pl.Series:
    return _has_label(tags, ("O", "o"), spelling)


def _has_label(tags: pl.Series, labels: Collection[str], spelling: Spelling) -> pl.Series:
    cells = as_text(tags)
    matching = [cell for cell in cells.unique().drop_nulls() if spelling.label(cell) in labels]
    return cells.is_in(matching).fill_null(False)
