"""Lists, numpy arrays and pandas or Polars columns become a `Dataset`. Their roles are known, so none is detected."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from reportgen.columns.detect import Detection, account_for, check_roles
from reportgen.columns.features import find_features
from reportgen.columns.label_sets import is_one_hot, split_into_sets
from reportgen.columns.labels import flags_field, given_spelling, label_field, spelling_for
from reportgen.columns.model_columns import ROW_OPTIONS, Field, ModelColumns
from reportgen.columns.sample import Sample
from reportgen.columns.scales import with_scales
from reportgen.columns.scores import class_scores_field, score_field
from reportgen.columns.truth import check_is_not_regression
from reportgen.dataset.batch import Dataset
from reportgen.dataset.build import build_dataset
from reportgen.dataset.python_shapes import reshape
from reportgen.errors import InputError
from reportgen.findings import of_cells
from reportgen.findings.finding import Finding
from reportgen.options.inputs import InputOptions
from reportgen.read.formats.tensors import without_tensors
from reportgen.read.formats.values import as_series
from reportgen.read.table import counted_place, table_of
from reportgen.runners import Runner
from reportgen.words.messages import tr

ARRAY_OPTIONS = (*ROW_OPTIONS, "slice", "show", "images", "discover")


def named_arrays(values: Any, argument: str) -> dict[str, Any]:
    """Split `slice`, `show` or `discover` into its arrays, by name."""
    if hasattr(values, "columns"):
        return {str(column): values[column] for column in values.columns}
    if isinstance(values, Mapping):
        return {str(name): array for name, array in values.items()}
    return {} if values is None else {str(getattr(values, "name", None) or argument): values}


def _by_model(y_pred: Any, y_score: Any) -> dict[str, tuple[Any, Any]]:
    given = [output for output in (y_pred, y_score) if output is not None]
    dicts = [output for output in given if isinstance(output, Mapping)]
    if not given or not all(dicts):
        raise InputError(tr("Give y_pred, y_score or both."))
    if not dicts:
        return {"model": (y_pred, y_score)}
    if len(dicts) < len(given):
        raise InputError(tr("For several models, give y_pred and y_score both as dicts, by the model's name."))
    return {str(name): ((y_pred or {}).get(name), (y_score or {}).get(name)) for output in dicts for name in output}


class _Columns:
    """Collects arguments as columns. Each is called after its argument, as in `slice[age]`, so that none collide."""

    def __init__(self) -> None:
        self.series: dict[str, pl.Series] = {}

    def add(self, argument: str, values: Any) -> str:
        self.series[argument] = as_series(values, argument)
        return argument

    def add_each(self, argument: str, arrays: Mapping[str, Any]) -> dict[str, str]:
        return {name: self.add(f"{argument}[{name}]", values) for name, values in arrays.items()}

    def add_by_class(self, argument: str, values: Any) -> str | dict[str, str] | None:
        """Add an array, or a data frame whose columns are named for classes."""
        if len(getattr(values, "columns", ())) > 1:
            return self.add_each(argument, named_arrays(values, argument))
        return None if values is None else self.add(argument, values)


def _model_columns(
    name: str,
    arguments: Mapping[str, Any],
    classes: tuple[str, ...] | None,
    options: InputOptions,
) -> Detection:
    """Lay one model's arguments out as a table."""
    columns = _Columns()
    truth, pred, scores = (columns.add_by_class(key, arguments[key]) for key in ("y_true", "y_pred", "y_score"))
    given = [role for role in ROW_OPTIONS if arguments.get(role) is not None]
    others = {role: Field("label", (columns.add(role, arguments[role]),), "given") for role in given}
    slices, shown = (columns.add_each(key, named_arrays(arguments.get(key), key)) for key in ("slice", "show"))
    images = None if arguments.get("images") is None else columns.add("images", arguments["images"])
    searched = arguments.get("discover")
    searched = columns.add_each("discover", {} if isinstance(searched, bool) else named_arrays(searched, "discover"))
    place = "evaluate()" if name == "model" else f"evaluate(), model {name!r}"
    table = replace(table_of(place, "arrays", columns.series, counted_place(place, "index", 0)), classes=classes)
    if not table.rows or truth is None:
        raise table.error(tr("y_true is empty."))
    if pred is None and scores is None:
        raise table.error(tr("give y_pred, y_score or both."))

    spelling = spelling_for(table, [c for c in (truth, pred) if isinstance(c, str)], given_spelling(options))
    sample, labels, score = Sample(table, spelling), [], None
    for added in (truth, pred):
        if isinstance(added, str):
            labels.append(label_field(sample, added, "given"))
        elif added:
            labels.append(flags_field(sample, added, "", "given"))
    check_is_not_regression(sample, labels[0])
    are_sets = labels[0].kind == "set" and isinstance(next(iter(arguments["y_true"])), set | frozenset)
    labels = split_into_sets(
        sample, labels, replace(options, reading=replace(options.reading, task="multilabel")) if are_sets else options
    )
    if isinstance(scores, str):
        score = score_field(sample, scores, "given")
    elif scores:
        score = class_scores_field(sample, scores, "", "given")
    model = ModelColumns(name, table, spelling, labels[0], labels[1] if pred else None, score, others, slices)
    one_hot = is_one_hot(sample, labels, options.reading.task)
    model = replace(model, shown=tuple(shown.values()), one_hot=one_hot, images=images)
    if options.keeps_features:
        model = replace(model, features=find_features(sample, slices | shown | searched))
    check_roles([model])
    return Detection(with_scales(sample, [model], options), account_for(sample, [model], {}), sample.notes)


def _reordered_series(arguments: Mapping[str, Any]) -> list[Finding]:
    """Warn of pandas columns that have the truth's index in another order. They are matched by position."""
    index: Any = getattr(arguments["y_true"], "index", None)
    notes: list[Finding] = []
    for argument, values in arguments.items():
        other: Any = getattr(values, "index", None)
        if not (hasattr(index, "equals") and hasattr(other, "equals")) or other.equals(index):
            continue
        if len(other) == len(index) and other.isin(index).all() and index.isin(other).all():
            remedy = tr(
                "They are matched by position; to match them by index, give {argument}.loc[y_true.index].",
                argument=argument,
            )
            warnings.warn(
                tr(
                    "y_true and {argument} have the same index in different orders. {remedy}",
                    argument=argument,
                    remedy=remedy,
                ),
                stacklevel=5,
            )
            notes.append(of_cells.IndexOrder(argument=argument))
    return notes


def _plain(values: Any) -> Any:
    if isinstance(values, Iterator):
        values = list(values)
    return (
        {key: _plain(each) for key, each in values.items()} if isinstance(values, Mapping) else without_tensors(values)
    )


def class_names(classes: Any) -> list[str] | None:
    """Read the `classes` argument."""
    return None if classes is None else list(map(str, as_series(_plain(classes), "classes")))


def from_arrays(arguments: Mapping[str, Any], options: InputOptions, runner: Runner) -> Dataset:
    """Read the arguments of `evaluate`: y_true, y_pred, y_score, and the arrays of ARRAY_OPTIONS."""
    arguments, classes = _plain(arguments), options.reading.classes or None
    models, detections = _by_model(arguments["y_pred"], arguments["y_score"]), []
    for name, (pred, scores) in models.items():
        if classes is not None and hasattr(scores, "columns") and set(map(str, scores.columns)) != set(classes):
            scores = np.asarray(scores)
        given = {**arguments, "y_pred": pred, "y_score": scores}
        shaped = reshape(given, options.reading.classes, options.reading.task, bool(options.reading.names))
        found = _model_columns(name, shaped.arguments, classes, options)
        model = replace(found.models[0], has_rival_inputs=len(models) > 1, is_from_python=True)
        if shaped.is_confidence and model.scores:
            model = replace(model, scores=replace(model.scores, is_confidence=True))
        if classes:
            model = replace(
                model,
                orders={**model.orders, model.truth.column: tuple(map(model.spelling.name, classes))},
            )
        detections.append(Detection([model], found.source, found.notes + shaped.notes + _reordered_series(given)))
    return build_dataset(detections, options, runner, streamed=False)
