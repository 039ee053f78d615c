"""The scale of a column: separators for thousands, logits, logarithms, or ordered categories."""

import re
from dataclasses import replace

import numpy as np
import polars as pl

from reportgen.columns.model_columns import Field, ModelColumns
from reportgen.columns.sample import Sample
from reportgen.core.arrays import Array
from reportgen.findings import of_columns
from reportgen.options.inputs import InputOptions
from reportgen.read.cells.numbers import thousands_marks
from reportgen.read.vocabulary import plain
from reportgen.words.messages import tr

_ROUNDING = 0.02


def _thousands(sample: Sample, model: ModelColumns) -> dict[str, str]:
    """Decide once for each column of amounts, so that all parts of a table are read alike."""
    lone_score = model.scores.column if model.scores and model.scores.kind == "score" else None
    columns = (lone_score, model.column("weight"), model.column("count"), model.column("value"), *model.slices.values())
    return {
        column: thousands_marks(
            sample.series(column),
            lambda row, problem, column=column: sample.table.sample.error(row, column, problem),  # type: ignore[misc]
            whole=column == model.column("count"),
            delimiter=sample.table.details.get("delimiter", ""),
        )
        for column in columns
        if column is not None
    }


def _sampled_scores(sample: Sample, field: Field) -> Array:
    """Return (columns, rows), or no rows if some column is not of numbers."""
    if (vectors := sample.vectors(field.column)) is not None:
        return vectors[~np.isnan(vectors).any(axis=1)].T
    return sample.stacked(field.columns) if all(map(sample.is_numeric, field.columns)) else np.empty((0, 0))


def _add_up_to_one(values: Array) -> bool:
    return len(values) > 1 and values.min() >= 0 and bool((np.abs(values.sum(axis=0) - 1) <= _ROUNDING).all())


def _as_probabilities(sample: Sample, model: ModelColumns, options: InputOptions) -> Field | None:
    """Mark scores that are logits, by --softmax, or logarithms of probabilities, by their values."""
    field = model.scores
    if field is None or not (values := _sampled_scores(sample, field)).size:
        return field
    are_rivals = len(values) > 1 and (model.one_hot or not model.truth.holds_sets)
    if options.reading.softmax:
        if _add_up_to_one(values):
            raise sample.table.error(tr("the scores are probabilities already. Leave out {option:softmax}."))
        if not are_rivals:
            sample.notes.append(of_columns.Rescaled(kind="sigmoid", files=[sample.table.name]))
        return replace(field, to_probability="softmax" if are_rivals else "sigmoid")
    # A threshold that was given is in the file's own units.
    if options.reading.threshold or not values.min() < 0 or values.max() > 0:
        return field
    if _add_up_to_one(np.exp(values)) if are_rivals else re.search("logp", plain(field.column)):
        sample.notes.append(of_columns.Rescaled(kind="log_probabilities", files=[sample.table.name]))
        return replace(field, to_probability="exp")
    return field


def with_scales(sample: Sample, models: list[ModelColumns], options: InputOptions) -> list[ModelColumns]:
    """Say how to read the numbers of one table's models, and which of its columns have an order of their own."""
    kinds = {column: sample.series(column).dtype for column in (models[0].truth.column, *models[0].slices.values())}
    orders = {
        c: tuple(map(sample.spelling.name, kind.categories)) for c, kind in kinds.items() if isinstance(kind, pl.Enum)
    }
    thousands = {column: marks for model in models for column, marks in _thousands(sample, model).items()}
    return [
        replace(m, thousands=thousands, orders=orders, scores=_as_probabilities(sample, m, options)) for m in models
    ]
