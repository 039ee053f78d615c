"""Lists, numpy arrays and pandas or Polars columns, as tables. From there they go the way of files."""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from reportgen.errors import InputError
from reportgen.inputs.containers.columns import from_array, from_values, same_length
from reportgen.inputs.containers.scratch import Scratch
from reportgen.inputs.load import Loaded, load_tables
from reportgen.inputs.table import Table, held_table, numbered
from reportgen.options import Options
from reportgen.runners import Runner

COLUMN_OPTIONS = ("id", "model", "fold", "repeat", "dataset", "count", "weight", "cluster", "slice", "show")


def _series(values: Any, name: str) -> pl.Series:
    if isinstance(values, pl.Series):
        return values
    if hasattr(values, "toarray"):  # a SciPy sparse matrix
        values = values.toarray()
    if isinstance(values, np.ma.MaskedArray):
        values = values.tolist()
    if hasattr(values, "__array__"):
        return from_array(np.asarray(values), name)
    if isinstance(values, str | bytes | Mapping | set | frozenset) or not hasattr(values, "__iter__"):
        raise InputError(
            f"{name}: expected a value for each example, as a list or an array, not {type(values).__name__}."
        )
    return from_values(list(values))


def _columns(values: Any, name: str) -> dict[str, pl.Series]:
    """A data frame's columns keep their names, which are the classes'."""
    if len(getattr(values, "columns", ())) > 1:
        return {f"{name}[{column}]": _series(values[column], name) for column in values.columns}
    return {name: _series(values, name)}


def _option_for(columns: Mapping[str, pl.Series], name: str) -> str:
    return name if name in columns else f"{name}[{{class}}]"


def _extra_columns(extras: Mapping[str, Any]) -> tuple[dict[str, pl.Series], dict[str, Any]]:
    """The arrays that stand in for column names, and the options that name them."""
    columns, options = dict[str, pl.Series](), dict[str, Any]()
    for option, values in extras.items():
        is_repeatable = option in ("slice", "show")
        if is_repeatable and hasattr(values, "columns"):
            values = {column: values[column] for column in values.columns}
        named = (
            values
            if is_repeatable and isinstance(values, Mapping)
            else {(is_repeatable and getattr(values, "name", None)) or option: values}
        )
        columns |= {str(name): _series(own, option) for name, own in named.items()}
        options[option] = tuple(map(str, named)) if is_repeatable else option
    return columns, options


def _by_model(y_pred: Any, y_score: Any) -> dict[str, tuple[Any, Any]]:
    given = [own for own in (y_pred, y_score) if own is not None]
    if not given or any(isinstance(own, Mapping) and not own for own in given):
        raise InputError("Give y_pred, y_score or both.")
    if not any(isinstance(own, Mapping) for own in given):
        return {"model": (y_pred, y_score)}
    if not all(isinstance(own, Mapping) for own in given):
        raise InputError("For several models, give y_pred and y_score both as dicts, by the model's name.")
    return {str(name): ((y_pred or {}).get(name), (y_score or {}).get(name)) for own in given for name in own}


def load_arrays(
    y_true: Any, y_pred: Any, y_score: Any, classes: Any, extras: Mapping[str, Any], options: Options, runner: Runner
) -> tuple[Loaded, Options]:
    """Also returns the options, in which column names now stand for the arrays in `extras`."""
    shared, named = _extra_columns(extras)
    truth = _columns(y_true, "y_true")
    names = None if classes is None else tuple(str(name) for name in _series(classes, "classes"))
    roles: dict[str, Any] = dict.fromkeys(COLUMN_OPTIONS[:-2], "") | named
    options = replace(options, **roles, truth=_option_for(truth, "y_true"))
    tables: list[tuple[str, Table]] = []
    for model, (pred, score) in _by_model(y_pred, y_score).items():
        if names is not None and hasattr(score, "columns") and set(map(str, score.columns)) != set(names):
            score = np.asarray(score)
        preds, scores = (
            _columns(own, name) if own is not None else {} for own, name in ((pred, "y_pred"), (score, "y_score"))
        )
        columns = truth | preds | scores | shared
        place = "evaluate()" if model == "model" else f"evaluate(), model {model!r}"
        same_length(place, columns)
        table = replace(held_table(place, "arrays", columns, numbered(place, "index", 0)), classes=names)
        if not table.rows:
            raise InputError(f"{place}: y_true is empty.")
        own_options = {
            "pred": (_option_for(preds, "y_pred") if preds else "",),
            "score": ("y_score" if len(scores) == 1 else "",),
        }
        tables.append(
            (
                model,
                replace(table, options=own_options | {"class_scores": "y_score[{class}]" if len(scores) > 1 else None}),
            )
        )
    with closing(Scratch()) as scratch:
        return load_tables(tables, options, runner, scratch, from_python=True), options
