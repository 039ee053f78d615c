"""Whether the truth and the predictions mark entities, a sentence a row."""

from dataclasses import replace

import polars as pl

from reportgen.columns.model_columns import Field
from reportgen.columns.sample import ColumnSample
from reportgen.options.inputs import InputOptions
from reportgen.read.cells.labels import parse_labels
from reportgen.read.cells.tags import are_tags
from reportgen.words.messages import message, quoted


def as_entities(sample: ColumnSample, fields: list[Field], options: InputOptions) -> list[Field] | None:
    """Make fields of tags, if the task or the cells call for it. The truth is the first of the fields."""
    task = options.reading.task
    if task not in (None, "entities"):
        return None
    if task is None and not _hold_tags(sample, fields):
        return None
    for field in fields:
        if len(field.columns) > 1 or not isinstance(sample.series(field.column).dtype, pl.List):
            raise sample.table.error(message("entities.no_sequences", column=quoted(field.column)))
    return [replace(field, kind="tags", classes=(), separator=None) for field in fields]


def _hold_tags(sample: ColumnSample, fields: list[Field]) -> bool:
    """Tell whether the sampled cells are lists, and the truth's labels are tags."""
    cells = sample.series(fields[0].column)
    if not isinstance(cells.dtype, pl.List) or cells.dtype.inner.is_nested():
        return False
    labels = parse_labels(cells.explode(), sample.spelling)
    return labels is not None and are_tags(labels.used())
