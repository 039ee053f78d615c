"""Makes a row of each sentence's tokens, and keeps the rows."""

from pathlib import Path

import polars as pl

from reportgen.columns.tokens.splitting import (
    DOCUMENT_NUMBER,
    LONGEST_SENTENCE,
    ROW,
    STARTS,
    Splitter,
    blank_as_null,
    changes,
)
from reportgen.columns.tokens.storage import FIRST_ROW, Sentences, place_of_row
from reportgen.errors import InputError
from reportgen.read.cells.labels import as_ids
from reportgen.read.table import Segment
from reportgen.words.messages import message, option, quoted

FEWEST_UNITS = 30  # from which intervals hold

# The working columns. No file's column has such a name.
SENTENCE_ID = "\0id"
_SENTENCE = "\0sentence"


def list_name(column: str) -> str:
    """Return the stored name of a column's cells as a list for each sentence."""
    return f"\0list {column}"


class Gathering:
    """The sentences that a splitter finds, and what was learnt of them."""

    def __init__(self, splitter: Splitter) -> None:
        self.splitter = splitter
        self.table = splitter.table
        self.layout = splitter.layout

        self.segments: list[Sentences] = []
        self.stored_bytes = 0.0
        self.tokens = 0
        self.sentences = 0
        self.has_overlong_sentence = False
        self.has_marked_documents = False
        self.documents: set[object] = set()  # enough of them to tell whether there are FEWEST_UNITS
        self.varying: set[str] = set()  # the columns that differ inside some sentence

    def run(self, scratch: Path | None) -> None:
        """Gather the sentences, into files beside `scratch` if there is one. Without cuts, stop at an overlong one."""
        for tokens, sources in self.splitter.sentences():
            tokens = tokens.with_columns(pl.col(STARTS).cum_sum().set_sorted().alias(_SENTENCE))
            self._find_varying(tokens, sources)
            sentences = self._row_for_each_sentence(tokens)
            self._count(sentences, tokens.height)
            self._store(sentences, sources, scratch)
            if self.has_overlong_sentence and self.splitter.cuts is None:
                return
        self.has_overlong_sentence |= self.splitter.gave_up

    def _find_varying(self, tokens: pl.DataFrame, sources: tuple[Segment, ...]) -> None:
        """Note the columns that differ inside a sentence. Refuse one that has a role."""
        layout = self.layout
        for column in self.table.columns:
            role = layout.single_valued.get(column)
            is_settled = column in self.varying or column in layout.keys
            if is_settled or (column in layout.token_and_tags and role is None):
                continue
            row = _first_change_in_sentence(tokens, column)
            if row is None:
                continue
            if role:
                place = place_of_row(sources, column, row)
                problem = message("tokens.varies_in_sentence", place=place, column=quoted(column), flag=option(role))
                raise InputError(problem)
            self.varying.add(column)

    def _row_for_each_sentence(self, tokens: pl.DataFrame) -> pl.DataFrame:
        """Make lists of the tokens, the tags and what is shown. Take the one value of each column that has one."""
        layout = self.layout
        lists = dict.fromkeys([*layout.token_and_tags, *layout.shown])
        not_single = {*layout.token_and_tags, *self.varying}
        singles = [column for column in self.table.columns if column not in not_single]
        sentences = tokens.group_by(_SENTENCE, maintain_order=True).agg(
            pl.col(ROW).first().alias(FIRST_ROW),
            pl.col(DOCUMENT_NUMBER).first(),
            *(pl.col(column).drop_nulls().first() for column in singles),
            *(pl.col(column).alias(list_name(column)) for column in lists),
        )
        if layout.sentence is None:
            return sentences
        # Sentences may be numbered from the start of each document.
        documents = as_ids(sentences[layout.document or DOCUMENT_NUMBER]).fill_null("")
        ids = documents + "/" + as_ids(sentences[layout.sentence])
        return sentences.with_columns(ids.alias(SENTENCE_ID))

    def _count(self, sentences: pl.DataFrame, tokens: int) -> None:
        lengths = sentences[list_name(self.layout.tags[0])].list.len()
        self.tokens += tokens
        self.sentences += sentences.height
        self.has_overlong_sentence |= (lengths > LONGEST_SENTENCE).any()
        self.has_marked_documents |= (sentences[DOCUMENT_NUMBER] > 0).any()
        if len(self.documents) < FEWEST_UNITS:
            documents = sentences[self.layout.document or DOCUMENT_NUMBER]
            self.documents.update(documents.drop_nulls().unique().head(FEWEST_UNITS))

    def _store(self, sentences: pl.DataFrame, sources: tuple[Segment, ...], scratch: Path | None) -> None:
        stored: pl.DataFrame | Path = sentences
        if scratch:
            stored = scratch.with_name(str(len(self.segments)))
            sentences.write_ipc(stored)
        segment = Sentences(
            stored=stored,
            rows=range(sentences.height),
            sources=sources,
            any_column=self.table.columns[0],
            stored_as={},
        )
        self.segments.append(segment)
        self.stored_bytes += sentences.estimated_size()


def _first_change_in_sentence(tokens: pl.DataFrame, column: str) -> int | None:
    """Return the number of the first row at which a column changes inside a sentence, blank cells aside."""
    filled = pl.DataFrame([blank_as_null(tokens[column]), tokens[_SENTENCE], tokens[ROW]]).drop_nulls(column)
    rows = filled.filter(changes([column]) & ~changes([_SENTENCE]))[ROW]
    return int(rows[0]) if len(rows) else None
