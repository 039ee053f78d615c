"""Reads a chunk's entities from cells that list their spans."""

from typing import NamedTuple

import numpy as np

from reportgen.columns.model_columns import Field
from reportgen.core.arrays import Array
from reportgen.dataset.reading.cells import CellReader
from reportgen.read.cells.span_lists import Span, SpanError, listed_items, parse_span, score_of
from reportgen.read.cells.spans import Spans
from reportgen.read.limits import LONGEST_NAME
from reportgen.words.messages import message, quoted


class _SpanColumn(NamedTuple):
    """A column's spans, and which of its cells are empty."""

    name: str
    spans: Spans
    is_blank: Array


class SpanListReader:
    """Reads the lists of spans of one chunk."""

    def __init__(self, reader: CellReader) -> None:
        self._reader = reader
        self._truth = self._read(reader.model.truth, is_truth=True)

    def truth(self) -> Spans:
        """Read the true entities."""
        return self._truth.spans

    def predictions(self, field: Field) -> Spans:
        """Read one model's entities."""
        pred = self._read(field, is_truth=False)
        self._check_blanks(self._truth, pred.spans)
        self._check_blanks(pred, self._truth.spans)
        return pred.spans

    def _check_blanks(self, column: _SpanColumn, others: Spans) -> None:
        """Take an empty cell beside spans for a missing one, since nothing says that it stands for no entity."""
        is_missing = column.is_blank & (np.bincount(others.row, minlength=others.rows) > 0)
        if is_missing.any() and not self._reader.rules.drop_missing:
            raise self._reader.chunk.error(is_missing.argmax(), column.name, message("entities.blank_spans"))
        self._reader.check_missing(is_missing, column.name)

    def _read(self, field: Field, is_truth: bool) -> _SpanColumn:
        """Read a list of spans from each cell. Those of the type O, which mark no entity, are left out."""
        cells = self._reader.cells(field.column)
        is_blank = np.zeros(len(cells), bool)
        name_of_type: dict[str, str] = {}
        code_of: dict[str, int] = {}
        entries = []
        scores = []
        for row, items in enumerate(listed_items(cells)):
            is_blank[row] = items is None
            try:
                for span in map(parse_span, items or ()):
                    if span.type not in name_of_type:
                        name_of_type[span.type] = self._type_of(span)
                    name = name_of_type[span.type]
                    if name == "O":
                        continue
                    code = code_of.setdefault(name, len(code_of))
                    entries.append((row, span.start, _end_of(span, field), code))
                    if not is_truth and _has_score(span, field):
                        scores.append(score_of(span))
            except SpanError as error:
                raise self._reader.chunk.error(row, field.column, str(error)) from None

        rows, start, end, codes = np.array(entries, np.int64).reshape(-1, 4).T.copy()
        spans = Spans(
            rows=len(cells),
            names=list(code_of),
            row=rows,
            start=start,
            end=end,
            codes=codes,
            scores=np.array(scores, float) if field.has_span_scores else None,
        )
        return _SpanColumn(field.column, spans, is_blank)

    def _type_of(self, span: Span) -> str:
        """Spell a span's type as the report does."""
        name = self._reader.model.spelling.label(span.type)
        if name is None:
            raise SpanError(message("entities.span_without_type", span=quoted(list(span[:3]))))
        if len(name) > LONGEST_NAME:
            raise SpanError(message("dataset.name_too_long", most=LONGEST_NAME))
        return name


def _end_of(span: Span, field: Field) -> int:
    """Return the place just after a span."""
    if field.has_inclusive_ends:
        return span.end + 1
    if span.end == span.start:
        raise SpanError(message("entities.empty_span", start=str(span.start)))
    return span.end


def _has_score(span: Span, field: Field) -> bool:
    """Tell whether a predicted span has a score. All of a column's must agree."""
    if (span.score is not None) != field.has_span_scores:
        raise SpanError(message("entities.some_spans_scored"))
    return field.has_span_scores
