"""What the chosen columns of entities hold: tags, or spans with their kind of end and perhaps scores."""

from collections.abc import Sequence
from dataclasses import replace

from reportgen.columns.entity_cells import EntityCells, as_spans, could_be_sentences, entity_cells, holds_records
from reportgen.columns.model_columns import Field
from reportgen.columns.sample import ColumnSample
from reportgen.options.inputs import InputOptions
from reportgen.words.messages import message, quoted

# Ends differ by convention, and not by mistake, only where more than a few do, and so many times more than agree.
_FEW_SPANS = 10
_CLEARLY_MORE = 10


def as_entities(sample: ColumnSample, fields: list[Field], options: InputOptions) -> list[Field] | None:
    """Make fields of tags or spans, if the task or the cells call for it. The truth is the first of the fields."""
    task = options.reading.task
    if task not in (None, "entities"):
        return None
    if sample.table.has_tags and not sample.truth_file:
        return _tag_fields(fields)
    if task is None and not could_be_sentences(sample.series(fields[0].column), sample.spelling):
        return None
    cells = [_cells_of(sample, field, is_forced=task is not None) for field in fields]
    column_of_kind = {found.kind: field.column for field, found in zip(fields, cells, strict=True) if found}
    if task is None and (cells[0] is None or column_of_kind.keys() == {"unmarked"}):
        return None

    if {"tags", "spans"} <= column_of_kind.keys():
        tags, spans = (quoted(sample.name(column_of_kind[kind])) for kind in ("tags", "spans"))
        raise sample.table.error(message("entities.tags_beside_spans", tags=tags, spans=spans))
    for field in fields:
        if len(field.columns) > 1 or sample.series(field.column).dtype.is_numeric():
            raise sample.table.error(message("entities.no_sequences", column=quoted(field.column)))

    if "spans" in column_of_kind:
        return _span_fields(sample, fields, [found or EntityCells("unmarked") for found in cells])
    return _tag_fields(fields)


def _cells_of(sample: ColumnSample, field: Field, is_forced: bool) -> EntityCells | None:
    """Say what a field holds. With --task, any records are taken for spans, so that reading says what they lack."""
    if len(field.columns) > 1:
        return None
    found = entity_cells(sample, field.column)
    if found is None and is_forced and holds_records(sample.series(field.column)):
        return as_spans(sample.series(field.column), sample.spelling)
    return found


def _tag_fields(fields: list[Field]) -> list[Field]:
    """Say of each column that it holds a sentence's tags."""
    return [replace(field, kind="tags", classes=(), separator=None) for field in fields]


def _span_fields(sample: ColumnSample, fields: list[Field], cells: list[EntityCells]) -> list[Field]:
    """Say of each column of spans whether its ends are inclusive, and whether it has scores."""
    described = []
    for position, (field, is_inclusive) in enumerate(zip(fields, _inclusive_ends(cells), strict=True)):
        has_scores = position > 0 and any(span.score is not None for _, span in cells[position].spans)
        spans = replace(field, kind="spans", classes=(), separator=None)
        described.append(replace(spans, has_inclusive_ends=is_inclusive, has_span_scores=has_scores))
    sample.claim([column for column in sample.free() if any(field.includes(column) for field in described)])
    return described


def _inclusive_ends(columns: Sequence[EntityCells]) -> list[bool]:
    """Tell of each column whether its ends are inclusive.

    A column that does not prove it is read as one that does, unless its own ends mostly lie one further.
    """
    proof = next(filter(_proves_inclusive_ends, columns), None)
    if proof is None:
        return [False] * len(columns)
    inclusive = {(row, span.start, span.end) for row, span in proof.spans}

    def agreement(column: EntityCells, shift: int) -> int:
        return sum((row, span.start, span.end - shift) in inclusive for row, span in column.spans)

    return [
        _proves_inclusive_ends(column) or agreement(column, 1) <= max(_FEW_SPANS, _CLEARLY_MORE * agreement(column, 0))
        for column in columns
    ]


def _proves_inclusive_ends(column: EntityCells) -> bool:
    """Tell whether some span ends where it starts, and the spans' texts do not show it to be a mistake."""
    spans = [span for _, span in column.spans]
    as_long_as_text = sum(isinstance(span.text, str) and len(span.text) == span.end - span.start for span in spans)
    return any(span.start == span.end for span in spans) and as_long_as_text * 2 < len(spans)
