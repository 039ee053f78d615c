"""One pass over a table of tokens, a part at a time, which gathers them into sentences."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from pathlib import Path

import polars as pl

from reportgen.columns.tokens.cuts import Cuts, goes_on
from reportgen.columns.tokens.layout import TokenLayout
from reportgen.columns.tokens.storage import FIRST_ROW, Sentences, place_of_row
from reportgen.errors import InputError
from reportgen.read.cells.labels import as_ids, as_text
from reportgen.read.cells.spelling import Spelling
from reportgen.read.table import Chunk, Request, Segment, Table, as_array
from reportgen.read.vocabulary import DOCUMENT_START
from reportgen.words.messages import message, option, quoted

FEWEST_UNITS = 30  # from which intervals hold
LONGEST_SENTENCE = 10_000  # tokens; anything longer is a whole text that needs cutting

# The working columns. No file's column has such a name.
DOCUMENT_NUMBER = "\0document"
SENTENCE_ID = "\0id"
_ROW = "\0row"
_AFTER_GAP = "\0after gap"
_AFTER_MARK = "\0after mark"
_STARTS_RUN = "\0starts run"
_STARTS = "\0starts"
_OFFSET = "\0offset"
_SENTENCE = "\0sentence"


def as_list(column: str) -> str:
    """Return the stored name of a column's cells as a list for each sentence."""
    return f"\0list {column}"


class Gathering:
    """The sentences of a table, and what was learnt in gathering them.

    The last sentence of a part may go on in the next, so its tokens are held back and put before that part's.
    """

    def __init__(self, table: Table, layout: TokenLayout, spelling: Spelling, cuts: Cuts | None) -> None:
        self.table = table
        self.layout = layout
        self.spelling = spelling
        self.cuts = cuts
        self._lists = [column for column in table.columns if column in (*layout.tags, layout.token)]
        self._singles = [column for column in table.columns if column not in self._lists]
        # How far the pass has come.
        self._held: pl.DataFrame | None = None
        self._sources: list[Segment] = []
        self._last_row = 0
        self._ends_in_mark = False
        # What it has found.
        self.segments: list[Sentences] = []
        self.stored_bytes = 0.0
        self.tokens = 0
        self.sentences = 0
        self.runs = 0
        self.separators = 0  # starts of sentences that the file marks, other than those of a run
        self.longest = 0
        self.marked_documents = 0
        self.documents: set[object] = set()  # enough of them to tell whether there are FEWEST_UNITS
        self.varying: set[str] = set()  # the columns that differ inside some sentence
        self.crossed: set[int] = set()  # the places to cut that some entity goes across

    def run(self, scratch: Path | None) -> None:
        """Gather the sentences, into files beside `scratch` if there is one. Without cuts, stop at an overlong one."""
        for part, chunk in _read_ahead(self.table):
            self._sources.append(part)
            tokens = self._with_starts(self._tokens_of(chunk))
            if not tokens.height:
                continue
            last_start = tokens.get_column(_STARTS).arg_true()[-1]
            self._held = tokens[last_start:]
            if last_start:
                self._store(tokens[:last_start], scratch)
                self._sources = [part]
            self.longest = max(self.longest, self._held.height)
            if self.cuts is None and self.longest > LONGEST_SENTENCE:
                return
        if self._held is not None:
            self._store(self._held, scratch)

    def _tokens_of(self, chunk: Chunk) -> pl.DataFrame:
        """Return a part's tokens, and mark those that follow a blank line or the start of a document."""
        layout = self.layout
        frame = chunk.frame.with_columns(_blank_as_null(chunk.frame.get_column(key)) for key in layout.keys)
        frame = frame.with_columns(pl.Series(_ROW, as_array(chunk.numbers), pl.Int64))
        of_token = self._lists if layout.token else self.table.columns
        frame = frame.filter(pl.any_horizontal(_is_filled(frame.get_column(column)) for column in of_token))
        if not frame.height:
            return frame

        is_mark = as_text(frame.get_column(layout.token or self.table.columns[0])).eq_missing(DOCUMENT_START)
        rows = frame.get_column(_ROW)
        frame = frame.with_columns(
            (rows - rows.shift(fill_value=self._last_row) > 1).alias(_AFTER_GAP),
            is_mark.shift(fill_value=self._ends_in_mark).alias(_AFTER_MARK),
        )
        self._last_row = rows[-1]
        self._ends_in_mark = is_mark[-1]
        if not is_mark.any():
            return frame
        # A mark's row may be the only one that names its document.
        return frame.with_columns(pl.col(layout.keys).forward_fill()).filter(~is_mark)

    def _with_starts(self, tokens: pl.DataFrame) -> pl.DataFrame:
        """Put the held tokens first, and mark where each sentence starts."""
        if not tokens.height:
            return tokens
        layout = self.layout
        held = self._held
        if held is not None:
            tokens = pl.concat([held.select(tokens.columns), tokens], how="vertical_relaxed")
        tokens = tokens.with_columns(pl.col(layout.keys).forward_fill())

        is_first = pl.int_range(pl.len()) == 0
        starts_run = _changes(layout.runs) & ~is_first
        starts = is_first | _changes(layout.keys) | pl.col(_AFTER_MARK) | self._position_restarts(tokens)
        if not layout.ignores_blank_lines:
            starts |= pl.col(_AFTER_GAP)
        tokens = tokens.with_columns(starts_run.alias(_STARTS_RUN), starts.alias(_STARTS))

        # Documents and tokens are counted from the start of each run, so that they are numbered alike in all.
        first_document = held[DOCUMENT_NUMBER][0] if held is not None else int(tokens[_AFTER_MARK][0])
        first_offset = held[_OFFSET][0] if held is not None else 0
        tokens = tokens.with_columns(
            _count_in_run(pl.col(_AFTER_MARK) & ~is_first, first_document).alias(DOCUMENT_NUMBER),
            _count_in_run(~pl.col(_STARTS_RUN) & ~is_first, first_offset).alias(_OFFSET),
        )
        self._count_separators(tokens[held.height if held is not None else 1 :])
        return self._with_cuts(tokens, self.cuts) if self.cuts else tokens

    def _position_restarts(self, tokens: pl.DataFrame) -> pl.Expr:
        """Mark the tokens at which the numbers of the words start again."""
        position = self.layout.position
        if position is None:
            return pl.lit(False)
        numbers = as_text(tokens.get_column(position.column)).str.strip_chars().cast(pl.Float64, strict=False)
        before = numbers.set((numbers < 0).fill_null(False), None).forward_fill().shift()
        goes_back = before > position.first if position.repeats else before >= position.first
        return pl.lit(((numbers == position.first) & goes_back).fill_null(False))

    def _count_separators(self, new_tokens: pl.DataFrame) -> None:
        self.runs += int(new_tokens.get_column(_STARTS_RUN).sum())
        self.separators += int((new_tokens.get_column(_STARTS) & ~new_tokens.get_column(_STARTS_RUN)).sum())

    def _with_cuts(self, tokens: pl.DataFrame, cuts: Cuts) -> pl.DataFrame:
        """Also start a sentence at each place to cut, unless an entity goes across it."""
        offsets = tokens.get_column(_OFFSET)
        starts = tokens.get_column(_STARTS)
        places = cuts.places(tokens, offsets, self.layout, self.spelling) & ~starts
        for column in self.layout.outputs[1:]:
            is_crossed = places & goes_on(tokens.get_column(column), self.spelling)
            self.crossed.update(offsets.filter(is_crossed))
            places &= ~is_crossed
        return tokens.with_columns((starts | places).alias(_STARTS))

    def _store(self, tokens: pl.DataFrame, scratch: Path | None) -> None:
        """Make a row of each of these whole sentences, and keep them."""
        tokens = tokens.with_columns(pl.col(_STARTS).cum_sum().set_sorted().alias(_SENTENCE))
        self._find_varying(tokens)
        singles = [column for column in self._singles if column not in self.varying]
        lists = dict.fromkeys([*self._lists, *self.layout.shown])
        sentences = tokens.group_by(_SENTENCE, maintain_order=True).agg(
            pl.col(_ROW).first().alias(FIRST_ROW),
            pl.col(DOCUMENT_NUMBER).first(),
            *(pl.col(column).drop_nulls().first() for column in singles),
            *(pl.col(column).alias(as_list(column)) for column in lists),
        )
        if sentence := self.layout.sentence:
            # Sentences may be numbered from the start of each document.
            document = as_ids(sentences.get_column(self.layout.document or DOCUMENT_NUMBER)).fill_null("")
            sentences = sentences.with_columns((document + "/" + as_ids(sentences[sentence])).alias(SENTENCE_ID))
        self._count(sentences, tokens.height)

        stored: pl.DataFrame | Path = sentences
        if scratch:
            stored = scratch.with_name(str(len(self.segments)))
            sentences.write_ipc(stored)
        segment = Sentences(
            stored=stored,
            rows=range(sentences.height),
            sources=tuple(self._sources),
            any_column=self.table.columns[0],
            stored_as={},
        )
        self.segments.append(segment)

    def _count(self, sentences: pl.DataFrame, tokens: int) -> None:
        lengths = sentences.get_column(as_list(self._lists[0])).list.len()
        self.longest = max(self.longest, int(lengths.to_numpy().max()))
        self.tokens += tokens
        self.sentences += sentences.height
        self.stored_bytes += sentences.estimated_size()
        self.marked_documents = max(self.marked_documents, int(sentences[DOCUMENT_NUMBER].to_numpy().max()))
        if len(self.documents) < FEWEST_UNITS:
            documents = sentences.get_column(self.layout.document or DOCUMENT_NUMBER)
            self.documents.update(documents.drop_nulls().unique().head(FEWEST_UNITS))

    def _find_varying(self, tokens: pl.DataFrame) -> None:
        """Note the columns that differ inside a sentence, blank cells aside. Refuse one that has a role."""
        for column in self.table.columns:
            role = self.layout.single_valued.get(column)
            is_settled = column in self.varying or column in self.layout.keys
            if is_settled or (column in self._lists and role is None):
                continue
            cells = _blank_as_null(tokens.get_column(column))
            filled = pl.DataFrame([cells, tokens[_SENTENCE], tokens[_ROW]]).drop_nulls(column)
            changes = filled.filter(_changes([column]) & (pl.col(_SENTENCE) == pl.col(_SENTENCE).shift()))
            if not changes.height:
                continue
            if role:
                place = place_of_row(self._sources, column, changes[_ROW][0])
                problem = message("tokens.varies_in_sentence", place=place, column=quoted(column), flag=option(role))
                raise InputError(problem)
            self.varying.add(column)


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


def _blank_as_null(cells: pl.Series) -> pl.Series:
    if cells.dtype == pl.String:
        return cells.str.strip_chars().replace("", None)
    return cells.fill_nan(None) if cells.dtype.is_float() else cells


def _is_filled(cells: pl.Series) -> pl.Series:
    if cells.dtype == pl.String:
        return (cells != "").fill_null(False)
    return _blank_as_null(cells).is_not_null()


def _changes(columns: Sequence[str]) -> pl.Expr:
    """Mark the rows in which any of these columns differs from the row before."""
    return pl.any_horizontal(pl.lit(False), *(pl.col(column).ne_missing(pl.col(column).shift()) for column in columns))


def _count_in_run(is_counted: pl.Expr, first: int) -> pl.Expr:
    """Count the marked rows up to each row: from `first`, and from 0 again wherever a run starts."""
    total = is_counted.cast(pl.Int64).cum_sum()
    before_run = pl.when(pl.col(_STARTS_RUN)).then(total - is_counted.cast(pl.Int64)).forward_fill()
    return total - before_run.fill_null(-first)
