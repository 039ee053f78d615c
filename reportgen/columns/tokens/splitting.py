"""Finds where sentences start in a table of tokens, a part at a time."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from itertools import accumulate
from typing import NamedTuple

import polars as pl

from reportgen.columns.tokens.cuts import Cuts, goes_on
from reportgen.columns.tokens.layout import TokenLayout
from reportgen.read.cells.labels import as_text
from reportgen.read.cells.spelling import Spelling
from reportgen.read.formats.conll import CONLL
from reportgen.read.table import Chunk, Request, Segment, Table, as_array
from reportgen.read.vocabulary import DOCUMENT_START

LONGEST_SENTENCE = 10_000  # tokens; anything longer is a whole text that needs cutting

# The columns that are added to the tokens. No file's column has such a name.
ROW = "\0row"  # the token's number in the table
STARTS = "\0starts"  # It is the first of its sentence.
DOCUMENT_NUMBER = "\0document"  # how many -DOCSTART- marks came before it in its run
_OFFSET = "\0offset"  # how many tokens came before it in its run
_AFTER_GAP = "\0after gap"  # It follows a blank line.
_AFTER_MARK = "\0after mark"  # It follows -DOCSTART-.
_STARTS_RUN = "\0starts run"  # It is the first of another model, seed or the like.


class WholeSentences(NamedTuple):
    """The tokens of some sentences, and the parts of the table that they came from."""

    tokens: pl.DataFrame
    sources: tuple[Segment, ...]


class Splitter:
    """One pass over a table of tokens. Its public attributes say what it has met so far."""

    def __init__(self, table: Table, layout: TokenLayout, spelling: Spelling, cuts: Cuts | None) -> None:
        self.table = table
        self.layout = layout
        self.spelling = spelling
        self.cuts = cuts

        self.runs = 1
        self.has_separators = False  # The file marks the start of some sentence, other than that of a run.
        self.crossed: set[int] = set()  # the places to cut that some entity goes across
        self.gave_up = False  # at a sentence that is too long to be one

        self._last_row = 0
        self._ends_in_mark = False

    def sentences(self) -> Iterator[WholeSentences]:
        """Yield the tokens, with STARTS marked. Without cuts, give up at an overlong sentence.

        The last sentence of a part may go on in the next, so its tokens are held back and put before that part's.
        """
        held: pl.DataFrame | None = None
        sources: list[Segment] = []
        for part, chunk in _read_ahead(self.table):
            sources.append(part)
            tokens = self._tokens_of(chunk)
            if not tokens.height:
                continue
            tokens = self._with_starts(tokens, held)
            last_start = tokens.get_column(STARTS).arg_true()[-1]
            held = tokens[last_start:]
            if last_start:
                yield WholeSentences(tokens[:last_start], tuple(sources))
                sources = [part]
            if self.cuts is None and held.height > LONGEST_SENTENCE:
                self.gave_up = True
                return
        if held is not None:
            yield WholeSentences(held, tuple(sources))

    def _tokens_of(self, chunk: Chunk) -> pl.DataFrame:
        """Return a part's tokens, and mark those that follow a blank line or the start of a document."""
        layout = self.layout
        frame = chunk.frame.with_columns(blank_as_null(chunk.frame.get_column(key)) for key in layout.keys)
        frame = frame.with_columns(pl.Series(ROW, as_array(chunk.numbers), pl.Int64))
        of_token = layout.token_and_tags if layout.token else self.table.columns
        frame = frame.filter(pl.any_horizontal(_is_filled(frame.get_column(column)) for column in of_token))
        if not frame.height:
            return frame

        rows = frame.get_column(ROW)
        skips_rows = rows - rows.shift(fill_value=self._last_row) > 1
        is_mark = as_text(frame.get_column(layout.token or self.table.columns[0])).eq_missing(DOCUMENT_START)
        frame = frame.with_columns(
            (skips_rows | rows.is_in(_first_rows_of_conll_files(self.table))).alias(_AFTER_GAP),
            is_mark.shift(fill_value=self._ends_in_mark).alias(_AFTER_MARK),
        )
        self._last_row = rows[-1]
        self._ends_in_mark = is_mark[-1]
        if not is_mark.any():
            return frame
        # A mark's row may be the only one that names its document.
        return frame.with_columns(pl.col(layout.keys).forward_fill()).filter(~is_mark)

    def _with_starts(self, tokens: pl.DataFrame, held: pl.DataFrame | None) -> pl.DataFrame:
        """Put the held tokens first, and mark where each sentence starts."""
        # The first token goes on from the part before, or else is the first of the table.
        if held is None:
            first_document = int(tokens[_AFTER_MARK][0])
            first_offset = 0
            already_seen = 1
        else:
            first_document = held[DOCUMENT_NUMBER][0]
            first_offset = held[_OFFSET][0]
            already_seen = held.height
            tokens = pl.concat([held.select(tokens.columns), tokens], how="vertical_relaxed")

        tokens = _with_marked_starts(tokens, self.layout)
        tokens = _with_numbers_in_run(tokens, first_document, first_offset)

        unseen = tokens[already_seen:]
        self.runs += int(unseen[_STARTS_RUN].sum())
        self.has_separators |= (unseen[STARTS] & ~unseen[_STARTS_RUN]).any()
        return self._with_cuts(tokens, self.cuts) if self.cuts else tokens

    def _with_cuts(self, tokens: pl.DataFrame, cuts: Cuts) -> pl.DataFrame:
        """Also start a sentence at each place to cut, unless an entity goes across it."""
        offsets = tokens.get_column(_OFFSET)
        starts = tokens.get_column(STARTS)
        places = cuts.places(tokens, offsets, self.layout, self.spelling) & ~starts
        for column in self.layout.outputs[1:]:
            is_crossed = places & goes_on(tokens.get_column(column), self.spelling)
            self.crossed.update(offsets.filter(is_crossed))
            places &= ~is_crossed
        return tokens.with_columns((starts | places).alias(STARTS))


def _read_ahead(table: Table) -> Iterator[tuple[Segment, Chunk]]:
    """Yield each part with its rows, while the next is being read."""
    request = Request(table.columns, keep_blank=True)
    context = copy_context()  # It holds the language of messages, and threads do not inherit it.
    parts = table.parts(table.chunk_rows)
    with ThreadPoolExecutor(1) as pool:
        reading = pool.submit(context.run, parts[0].read, request)
        for part, following in zip(parts, [*parts[1:], None], strict=True):
            chunk = reading.result()
            if following is not None:
                reading = pool.submit(context.run, following.read, request)
            yield part, chunk


def _first_rows_of_conll_files(table: Table) -> list[int]:
    """List the rows at which a folder's next CoNLL file starts. The one before need not end in a blank line."""
    if table.details["format"] != CONLL:
        return []
    return [rows_before + 1 for rows_before in accumulate(map(len, table.segments[:-1]))]


def _with_marked_starts(tokens: pl.DataFrame, layout: TokenLayout) -> pl.DataFrame:
    """Mark the tokens at which the file itself starts a sentence, and those at which it starts a run."""
    tokens = tokens.with_columns(pl.col(layout.keys).forward_fill())
    starts_run = changes(layout.runs) & ~_is_first()
    starts = _is_first() | changes(layout.keys) | pl.col(_AFTER_MARK) | _position_restarts(tokens, layout)
    if not layout.ignores_blank_lines:
        starts |= pl.col(_AFTER_GAP)
    return tokens.with_columns(starts_run.alias(_STARTS_RUN), starts.alias(STARTS))


def _position_restarts(tokens: pl.DataFrame, layout: TokenLayout) -> pl.Expr:
    """Mark the tokens at which the numbers of the words start again."""
    position = layout.position
    if position is None:
        return pl.lit(False)
    numbers = as_text(tokens.get_column(position.column)).str.strip_chars().cast(pl.Float64, strict=False)
    is_special = (numbers < 0).fill_null(False)
    before = numbers.set(is_special, None).forward_fill().shift()
    goes_back = before > position.first if position.repeats else before >= position.first
    return pl.lit(((numbers == position.first) & goes_back).fill_null(False))


def _with_numbers_in_run(tokens: pl.DataFrame, first_document: int, first_offset: int) -> pl.DataFrame:
    """Number the documents and the tokens from the start of each run, so that they are numbered alike in all."""
    return tokens.with_columns(
        _count_in_run(pl.col(_AFTER_MARK) & ~_is_first(), first_document).alias(DOCUMENT_NUMBER),
        _count_in_run(~pl.col(_STARTS_RUN) & ~_is_first(), first_offset).alias(_OFFSET),
    )


def _count_in_run(is_counted: pl.Expr, first: int) -> pl.Expr:
    """Count the marked rows up to each row: from `first`, and from 0 again wherever a run starts."""
    total = is_counted.cast(pl.Int64).cum_sum()
    before_run = pl.when(pl.col(_STARTS_RUN)).then(total - is_counted.cast(pl.Int64)).forward_fill()
    return total - before_run.fill_null(-first)


def _is_first() -> pl.Expr:
    return pl.int_range(pl.len()) == 0


def changes(columns: Sequence[str]) -> pl.Expr:
    """Mark the rows in which any of these columns differs from the row before."""
    return pl.any_horizontal(pl.lit(False), *(pl.col(column).ne_missing(pl.col(column).shift()) for column in columns))


def blank_as_null(cells: pl.Series) -> pl.Series:
    """Make nulls of NaNs, and of texts that are only spaces."""
    if cells.dtype == pl.String:
        return cells.str.strip_chars().replace("", None)
    return cells.fill_nan(None) if cells.dtype.is_float() else cells


def _is_filled(cells: pl.Series) -> pl.Series:
    """Mark the cells that hold something. A space counts, since it can be a token."""
    if cells.dtype == pl.String:
        return (cells != "").fill_null(False)
    return blank_as_null(cells).is_not_null()
