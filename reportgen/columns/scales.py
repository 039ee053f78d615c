"""The scale of a column: separators for thousands, logits, logarithms, or ordered categories."""

from dataclasses import replace

import numpy as np
import polars as pl

from reportgen.columns.model_columns import Field, ModelColumns
from reportgen.columns.sample import SUM_TOLERANCE, ColumnSample
from reportgen.core.arrays import Array
from reportgen.errors import InputError
from reportgen.findings.of_columns import Rescaled
from reportgen.options.inputs import InputOptions
from reportgen.options.reading import ReadingOptions
from reportgen.read.cells.numbers import thousands_marks
from reportgen.read.vocabulary import plain
from reportgen.words.messages import message


def with_scales(sample: ColumnSample, models: list[ModelColumns], options: InputOptions) -> list[ModelColumns]:
    """Say how to read the numbers of one table's models, and which of its columns have an order of their own."""
    orders = _category_orders(sample, models[0])

    # This is decided once for each column, so that all parts of a table are read alike.
    thousands = {}
    for model in models:
        for column in _amount_columns(model):
            thousands[column] = _thousands_marks(sample, column, are_counts=column == model.column("count"))

    categories = orders.get(models[0].truth.column, ())
    return [
        replace(
            model,
            thousands=thousands,
            orders=orders,
            categories=categories,
            scores=_as_probabilities(sample, model, options.reading),
        )
        for model in models
    ]


def _category_orders(sample: ColumnSample, model: ModelColumns) -> dict[str, tuple[str, ...]]:
    """Return the categories in their order, by column, where the truth or a slice is an ordered categorical."""
    orders = {}
    for column in (model.truth.column, *model.slices.values()):
        dtype = sample.series(column).dtype
        if isinstance(dtype, pl.Enum):
            orders[column] = tuple(map(sample.spelling.name, dtype.categories))
    return orders


def _amount_columns(model: ModelColumns) -> list[str]:
    """List the columns whose numbers may be large enough to have separators for thousands."""
    columns = []
    if model.scores and model.scores.kind == "score":
        columns.append(model.scores.column)
    columns += [model.others[role].column for role in ("weight", "count", "value") if role in model.others]
    columns += model.slices.values()
    return columns


def _thousands_marks(sample: ColumnSample, column: str, are_counts: bool) -> str:
    """Return the marks that separate a column's thousands."""

    def error_at(row: int, problem: str) -> InputError:
        return sample.table.sample.error(row, column, problem)

    delimiter = sample.table.details.get("delimiter", "")
    return thousands_marks(sample.series(column), error_at, whole=are_counts, delimiter=delimiter)


def _as_probabilities(sample: ColumnSample, model: ModelColumns, reading: ReadingOptions) -> Field | None:
    """Mark scores that are logits, by --softmax, or logarithms of probabilities, by their values."""
    scores = model.scores
    if scores is None:
        return None
    values = _sampled_scores(sample, scores)
    if not values.size:
        return scores
    are_rivals = len(values) > 1 and not model.is_multilabel
    files = [sample.table.name]

    if reading.softmax:
        if _add_up_to_one(values):
            raise sample.table.error(message("columns.already_probabilities"))
        if are_rivals:
            return replace(scores, to_probability="softmax")
        sample.notes.append(Rescaled(kind="sigmoid", files=files))
        return replace(scores, to_probability="sigmoid")

    # A threshold that was given is in the file's own units.
    if not reading.threshold and _are_log_probabilities(values, scores.column, are_rivals):
        sample.notes.append(Rescaled(kind="log_probabilities", files=files))
        return replace(scores, to_probability="exp")
    return scores


def _sampled_scores(sample: ColumnSample, scores: Field) -> Array:
    """Return (columns, rows) without the rows that have a gap; or no rows if some column is not of numbers."""
    vectors = sample.vectors(scores.column)
    if vectors is not None:
        has_gap = np.isnan(vectors).any(axis=1)
        return vectors[~has_gap].T
    if all(map(sample.is_numeric, scores.columns)):
        return sample.complete_cases(scores.columns)
    return np.empty((0, 0))


def _are_log_probabilities(values: Array, column: str, are_rivals: bool) -> bool:
    """Tell whether scores are logarithms. Those of rival classes show it by their sum, and others by their name."""
    are_negative = values.min() < 0 and values.max() <= 0
    if not are_negative:
        return False
    if are_rivals:
        return _add_up_to_one(np.exp(values))
    return "logp" in plain(column)


def _add_up_to_one(values: Array) -> bool:
    """Tell whether (columns, rows) scores are probabilities of rival classes in every row."""
    if len(values) < 2 or values.min() < 0:
        return False
    return bool((np.abs(values.sum(axis=0) - 1) <= SUM_TOLERANCE).all())
