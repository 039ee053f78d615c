"""Lays one model's arrays out as a table, and describes its columns as detection would a file's."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import polars as pl

from reportgen.columns.detect import Detection
from reportgen.columns.entity_fields import as_entities
from reportgen.columns.features import find_features
from reportgen.columns.label_sets import is_one_hot, split_into_sets
from reportgen.columns.labels import flags_field, given_spelling, label_field, spelling_for
from reportgen.columns.model_columns import ROW_OPTIONS, Field, ModelColumns, Origin
from reportgen.columns.raters import check_raters, stand_in_for_majority
from reportgen.columns.responses import with_responses_marked
from reportgen.columns.roles import account_for, check_roles
from reportgen.columns.sample import ColumnSample
from reportgen.columns.scales import with_scales
from reportgen.columns.scores import class_scores_field, score_field
from reportgen.columns.truth import check_is_not_regression
from reportgen.dataset.python.arguments import Arguments, Reshaped, named_arrays, starts_with_set
from reportgen.dataset.python.sentences import refuse_flat_tags
from reportgen.options.inputs import InputOptions
from reportgen.read.formats.values import as_series
from reportgen.read.table import Table, counted_place, table_of
from reportgen.words.messages import message

SOLE_MODEL = "model"  # the name of a model that was given none

_ClassColumns = str | dict[str, str]  # one column, or the column of each class


class _ArgumentColumns:
    """The arguments as columns. Each is called after its argument, as in `slice[age]`, so that none collide."""

    def __init__(self, arguments: Arguments) -> None:
        self.series: dict[str, pl.Series] = {}
        self.raters = self._add_each("rater", arguments.get("rater"))
        self.truth_is_majority = bool(arguments.get("truth_is_majority"))
        self.truth = (
            next(iter(self.raters.values()))
            if self.truth_is_majority
            else self._add_by_class("y_true", arguments["y_true"])
        )
        self.pred = self._add_by_class("y_pred", arguments["y_pred"])
        self.scores = self._add_by_class("y_score", arguments["y_score"])
        self.roles = [self._add(role, arguments[role]) for role in ROW_OPTIONS if arguments.get(role) is not None]
        self.slices = self._add_each("slice", arguments.get("slice"))
        self.shown = self._add_each("show", arguments.get("show"))
        images = arguments.get("images")
        self.images = None if images is None else self._add("images", images)
        searched = arguments.get("discover")
        self.searched = {} if isinstance(searched, bool) else self._add_each("discover", searched)

    def _add(self, column: str, values: Any) -> str:
        self.series[column] = as_series(values, column)
        return column

    def _add_each(self, argument: str, values: Any) -> dict[str, str]:
        """Add the arrays of a dict or a data frame, and return the column of each name."""
        arrays = named_arrays(values, argument)
        return {name: self._add(f"{argument}[{name}]", array) for name, array in arrays.items()}

    def _add_by_class(self, argument: str, values: Any) -> _ClassColumns | None:
        """Add an array, or a data frame whose columns are named for classes."""
        if values is None:
            return None
        if len(getattr(values, "columns", ())) > 1:
            return self._add_each(argument, values)
        return self._add(argument, values)


def as_detection(name: str, reshaped: Reshaped, options: InputOptions, has_rivals: bool) -> Detection:
    """Describe one model's arrays. `has_rivals` says that other models were given too."""
    columns = _ArgumentColumns(reshaped.arguments)
    table = _table(name, columns, options.reading.classes)
    label_columns = [column for column in (columns.truth, columns.pred) if isinstance(column, str)]
    spelling = spelling_for(table, label_columns, given_spelling(options))
    sample = ColumnSample(table, spelling)
    if columns.truth_is_majority:
        columns.truth = stand_in_for_majority(sample, columns.raters).column

    label_fields = _label_fields(sample, columns, reshaped.arguments["y_true"], options)
    model = ModelColumns(
        origin=Origin(name, has_rival_inputs=has_rivals),
        table=table,
        spelling=spelling,
        truth=label_fields[0],
        pred=label_fields[1] if columns.pred else None,
        scores=_score_field(sample, columns.scores),
        others={role: Field(kind="label", columns=(role,), found_by="given") for role in columns.roles},
        slices=columns.slices,
        shown=tuple(columns.shown.values()),
        raters=columns.raters,
        truth_is_majority=columns.truth_is_majority,
        one_hot=is_one_hot(sample, label_fields, options.reading.task),
        images=columns.images,
    )
    if options.keeps_features:
        model = replace(model, features=find_features(sample, columns.slices | columns.shown | columns.searched))
    check_raters(sample, [model])
    check_roles([model])
    [scaled] = with_scales(sample, [model], options)
    source = account_for(sample, [model], {})

    model = replace(scaled, is_from_python=True)
    if categories := _pandas_categories(reshaped.arguments["y_true"]):
        model = replace(model, categories=tuple(map(spelling.name, categories)))
    if reshaped.is_confidence and model.scores:
        model = replace(model, scores=replace(model.scores, is_confidence=True))
    if options.reading.classes:
        order = tuple(map(model.spelling.name, options.reading.classes))
        model = replace(model, orders={**model.orders, model.truth.column: order})
    return Detection(models=[model], source=source, notes=sample.notes)


def _pandas_categories(y_true: Any) -> list[str]:
    """List the categories of a pandas categorical. An unordered one has lost them on its way into the table."""
    categories = getattr(getattr(y_true, "dtype", None), "categories", ())
    return [str(category) for category in categories] if hasattr(categories, "tolist") else []


def _table(model: str, columns: _ArgumentColumns, classes: tuple[str, ...]) -> Table:
    """Make the table, whose errors name the call and a row's index. It needs a truth and an output."""
    place = "evaluate()" if model == SOLE_MODEL else f"evaluate(), model {model!r}"
    table = table_of(place, "arrays", columns.series.values(), counted_place(place, "index", 0), header=columns.series)
    if not table.rows or columns.truth is None:
        raise table.error(message("dataset.empty_truth"))
    if columns.pred is None and columns.scores is None:
        raise table.error(message("dataset.model_without_outputs"))
    return replace(table, classes=classes or None)


def _label_fields(sample: ColumnSample, columns: _ArgumentColumns, y_true: Any, options: InputOptions) -> list[Field]:
    """Describe the truth, and then the predictions if there are any. Python's sets make the task multilabel."""
    fields = [_label_field(sample, added) for added in (columns.truth, columns.pred) if added]
    if fields[0].kind == "label":
        refuse_flat_tags(sample, fields[0].column, options)
    if entities := as_entities(sample, fields, options):
        return entities
    check_is_not_regression(sample, fields[0])
    if fields[0].kind == "set" and starts_with_set(y_true):
        options = replace(options, reading=replace(options.reading, task="multilabel"))
    truth, *preds = fields
    preds = [with_responses_marked(sample, truth, pred, options.reading) for pred in preds]
    return split_into_sets(sample, [truth, *preds], options)


def _label_field(sample: ColumnSample, columns: _ClassColumns) -> Field:
    if isinstance(columns, Mapping):
        return flags_field(sample, columns, "", "given")
    return label_field(sample, columns, "given")


def _score_field(sample: ColumnSample, columns: _ClassColumns | None) -> Field | None:
    """Describe the scores, if there are any."""
    if not columns:
        return None
    if isinstance(columns, Mapping):
        return class_scores_field(sample, columns, "", "given")
    return score_field(sample, columns, "given")
