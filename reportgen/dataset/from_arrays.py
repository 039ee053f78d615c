"""Lists, numpy arrays and pandas or Polars columns become a `Dataset`. Their roles are known, so none is detected."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.columns.model_columns import ROW_OPTIONS
from reportgen.dataset.batch import Dataset
from reportgen.dataset.build import build_dataset
from reportgen.dataset.python.arguments import Arguments, Reshaped, each_array
from reportgen.dataset.python.as_table import SOLE_MODEL, as_detection
from reportgen.dataset.python.raters import with_raters_named
from reportgen.dataset.python.sentences import as_sentences
from reportgen.dataset.python.shapes import reshape
from reportgen.errors import InputError
from reportgen.options.inputs import InputOptions
from reportgen.read.formats.headings import places_of_classes
from reportgen.read.formats.tensors import without_tensors
from reportgen.read.formats.values import as_series
from reportgen.runners import Runner
from reportgen.words.messages import message

# The options that name a column of a file, and take an array in `evaluate`.
ARRAY_OPTIONS = (*ROW_OPTIONS, "rater", "slice", "show", "images", "discover")


class ScoresByModel(dict[str, Any]):
    """A `y_score` that was taken from estimators, and so knows which models' scores are margins."""

    def __init__(self) -> None:
        super().__init__()
        self.with_margins: set[str] = set()


def from_arrays(arguments: Mapping[str, Any], options: InputOptions, runner: Runner) -> Dataset:
    """Read the arguments of `evaluate`: y_true, y_pred, y_score, and the arrays of ARRAY_OPTIONS."""
    y_score = arguments["y_score"]
    with_margins = y_score.with_margins if isinstance(y_score, ScoresByModel) else set()
    arguments = with_raters_named(_materialised(arguments))
    outputs_by_model = _outputs_by_model(arguments["y_pred"], arguments["y_score"])
    detections = []
    for name, (pred, scores) in outputs_by_model.items():
        given = {**arguments, "y_pred": pred, "y_score": scores}
        _refuse_reordered_series(given)
        given["y_score"] = _to_be_named_by(options.reading.classes, scores)
        sentences = as_sentences(given, options)
        reshaped = Reshaped(sentences) if sentences else reshape(given, options.reading)
        detection = as_detection(name, reshaped, options, has_rivals=len(outputs_by_model) > 1)
        notes = detection.notes + reshaped.notes
        [model] = detection.models
        if model.scores and name in with_margins:
            model = replace(model, scores=replace(model.scores, are_margins=True))
        detections.append(detection._replace(models=[model], notes=notes))
    return build_dataset(detections, options, runner)


def class_names(classes: Any) -> list[str] | None:
    """Read the `classes` argument."""
    if classes is None:
        return None
    return [str(name) for name in as_series(_materialised(classes), "classes")]


def _materialised(values: Any) -> Any:
    """Turn iterators into lists and tensors into arrays, also inside dicts."""
    if isinstance(values, Iterator):
        values = list(values)
    if isinstance(values, Mapping):
        return {key: _materialised(item) for key, item in values.items()}
    return without_tensors(values)


def _outputs_by_model(y_pred: Any, y_score: Any) -> dict[str, tuple[Any, Any]]:
    """Return each model's predictions and scores. Several models are given as dicts, by name."""
    given = [output for output in (y_pred, y_score) if output is not None]
    dicts = [output for output in given if isinstance(output, Mapping)]
    if not given or any(len(output) == 0 for output in dicts):
        raise InputError(message("dataset.no_outputs"))
    if not dicts:
        return {SOLE_MODEL: (y_pred, y_score)}
    if len(dicts) < len(given):
        raise InputError(message("dataset.outputs_not_both_dicts"))
    preds = y_pred or {}
    scores = y_score or {}
    return {str(name): (preds.get(name), scores.get(name)) for name in [*preds, *scores]}


def _to_be_named_by(classes: tuple[str, ...], scores: Any) -> Any:
    """Bring a data frame whose columns are not called just as the classes to an array, in the classes' order."""
    headings = [str(column) for column in getattr(scores, "columns", ())]
    if not classes or not headings or set(headings) == set(classes):
        return scores
    if len(headings) != len(classes):
        return np.asarray(scores)
    return np.asarray(scores)[:, places_of_classes(classes, headings)]


def _refuse_reordered_series(arguments: Arguments) -> None:
    """Refuse pandas columns that have the truth's index in another order. Either the index or the order is wrong."""
    truth_index = getattr(arguments["y_true"], "index", None)
    for argument, values in each_array(arguments):
        if is_reordering(getattr(values, "index", None), truth_index):
            raise InputError(message("dataset.index_order", argument=argument))


def is_reordering(index: Any, truth_index: Any) -> bool:
    """Tell whether both are pandas indexes, with the same entries in different orders."""
    if not hasattr(index, "equals") or not hasattr(truth_index, "equals"):
        return False
    if index.equals(truth_index) or len(index) != len(truth_index):
        return False
    return bool(index.isin(truth_index).all() and truth_index.isin(index).all())
