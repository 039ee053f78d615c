"""Finds the shown column that the entities' offsets count in, and their unit. No mark is better than a wrong one."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from reportgen.analysis.failures.sentences.texts import UNITS, Text, Unit, read_text
from reportgen.core import matches
from reportgen.core.arrays import Array
from reportgen.dataset.batch import Batch, Setup
from reportgen.results.records import Entity, EntityErrorKind, Sentence

ERROR_OF_KIND: dict[int, EntityErrorKind] = {
    matches.WRONG_TYPE: "wrong_type",
    matches.TRUE_WRONG_BOUNDARY: "wrong_boundary",
    matches.PREDICTED_WRONG_BOUNDARY: "wrong_boundary",
    matches.MISSED: "missed",
    matches.SPURIOUS: "spurious",
}

_SAMPLE = 300  # sentences
_LEAST_FITTING = 0.8  # of the sample. A column can fit a few sentences by chance.
_LEAST_IN_RANGE = 0.98  # where nothing else speaks for a column
# In the right unit, some entity of so many sentences ends this far along its text.
_LEAST_REACH = 0.75
_SENTENCES_FOR_REACH = 20
_MOST_UNTOKENISED = 0.2
_TEXT_NAME = re.compile(r"token|word|text|sent|char|文本|句|词|字", re.IGNORECASE)
_ATTACHED_PUNCTUATION = re.compile(r"\w[,;!?](?: |$)|[a-z]{3}\.$")


class _Row(NamedTuple):
    """What a sentence's row says."""

    entities: list[Entity]
    cells: Sequence[object]
    tag_places: bytes | None  # None for lists of spans


class _Fit(NamedTuple):
    """A way to read the offsets."""

    column: int
    unit: Unit

    def text_of(self, row: _Row) -> Text | None:
        """Read a row's text, if its true entities fit it."""
        text = read_text(row.cells[self.column], self.unit)
        if text is None:
            return None
        if row.tag_places is not None:
            return text.spread(row.tag_places)
        true_spans = [(entity.start, entity.end) for entity in row.entities if entity.truth is not None]
        if not all(text.has(*span) for span in true_spans):
            return None
        if self.unit == "characters" and not all(_is_whole_words(text.plain, *span) for span in true_spans):
            return None
        return text


class Located(NamedTuple):
    """A sentence's entities as the input gave them, and the text that they fit, if any."""

    entities: list[Entity]
    column: int | None
    text: Text | None

    def sentence(self) -> Sentence:
        """Make the record, with the entities' places in the plain text."""
        if self.text is None:
            return Sentence(tuple(self.entities))
        placed = []
        for entity in self.entities:
            start, end = self.text.place(entity.start, entity.end)
            placed.append(replace(entity, start=start, end=end))
        return Sentence(tuple(placed), self.column)


def _is_cased(character: str) -> bool:
    """Tell whether a character is of a script, such as Latin or Cyrillic, in which entities end where words do."""
    return character.lower() != character.upper()


def _is_whole_words(text: str, start: int, end: int) -> bool:
    """Tell whether a stretch neither starts with a space nor cuts a word, as it would with shifted offsets."""
    inner_ends = [place for place in (start, end) if 0 < place < len(text)]
    cuts_word = any(_is_cased(text[place - 1]) and _is_cased(text[place]) for place in inner_ends)
    return not (cuts_word or text[start].isspace())


def _rows(batch: Batch, rows: Array, classes: Sequence[str]) -> Iterator[_Row]:
    """Yield some of a batch's rows."""
    assert batch.matches is not None
    part = batch.matches.take(rows)
    names = [*classes, None]
    scores = np.full(len(part.row), np.nan) if part.score is None else part.score
    arrays = (part.row, part.start, part.end, part.truth, part.pred, part.kind, scores)
    entities: list[list[Entity]] = [[] for _ in rows]
    for row, start, end, truth, pred, kind, score in zip(*(array.tolist() for array in arrays), strict=True):
        known_score = None if math.isnan(score) else score
        entities[row].append(Entity(start, end, names[truth], names[pred], ERROR_OF_KIND.get(kind), known_score))

    all_cells = [()] * len(rows) if batch.shown is None else batch.shown[rows].iter_rows()
    for row, of_row, cells in zip(rows, entities, all_cells, strict=True):
        yield _Row(of_row, cells, None if batch.tag_places is None else batch.tag_places[row])


def _reach(row: _Row, text: Text) -> float:
    """Say how far along its text a row's true entities go, from 0 to 1."""
    return max(entity.end for entity in row.entities if entity.truth is not None) / len(text.starts)


def _evidence_of_spans(fit: _Fit, fitting: list[tuple[_Row, Text]], sampled: int) -> float | None:
    """Weigh a fit for lists of spans, which do not say how long their sentence is. None rules it out."""
    texts = [text.plain for _, text in fitting]
    if fit.unit == "characters" and sum(any(map(_is_cased, text)) and " " in text for text in texts) > sampled / 2:
        return 2.0  # Offsets of any other kind would have cut words.
    if len(fitting) < sampled * _LEAST_IN_RANGE:
        return None  # Units that are cut another way fit most sentences, at the wrong places.
    if fit.unit == "words" and sum(map(bool, map(_ATTACHED_PUNCTUATION.search, texts))) > sampled * _MOST_UNTOKENISED:
        return None
    reach = max(_reach(row, text) for row, text in fitting)
    return None if sampled >= _SENTENCES_FOR_REACH and reach < _LEAST_REACH else reach


def _best_fit(sample: list[_Row], column_names: Sequence[str]) -> _Fit | None:
    """Choose among the columns and units that fit. Tokens and their parts of speech both do, but tokens vary more."""
    merits = {}
    for fit in (_Fit(column, unit) for column in range(len(column_names)) for unit in UNITS):
        fitting = [(row, text) for row in sample if (text := fit.text_of(row))]
        if len(fitting) < len(sample) * _LEAST_FITTING:
            continue
        evidence = 1.0 if sample[0].tag_places is not None else _evidence_of_spans(fit, fitting, len(sample))
        if evidence is not None:
            has_text_name = bool(_TEXT_NAME.search(column_names[fit.column]))
            words = {word for _, text in fitting for word in text.plain.split()}
            merits[fit] = (evidence, has_text_name, len(fitting), len(words))
    return max(merits, key=merits.__getitem__, default=None)


class Locator:
    """Finds one model's entities in their texts. The first sentences with true entities settle the column and unit."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._fit: _Fit | None = None
        self._sampled: list[_Row] = []

    def learn(self, batch: Batch) -> None:
        """Add a batch's first sentences to the sample, until that is full."""
        assert batch.matches is not None
        if room := _SAMPLE - len(self._sampled):
            rows = np.unique(batch.matches.row[batch.matches.is_true])[:room]
            if len(rows):
                self._sampled += _rows(batch, rows, self._setup.classes)
                self._fit = _best_fit(self._sampled, self._setup.shown_columns)

    def locate(self, batch: Batch, rows: Array) -> Iterator[Located]:
        """Yield the entities of some rows, each with its text if they all lie inside that."""
        for row in _rows(batch, rows, self._setup.classes):
            text = self._fit.text_of(row) if self._fit else None
            if self._fit and text and all(text.has(entity.start, entity.end) for entity in row.entities):
                yield Located(row.entities, self._fit.column, text)
            else:
                yield Located(row.entities, None, None)
