"""Has fitted classifiers predict their test rows, and lays the outcome out as the arguments of `evaluate`."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from reportgen.core.arrays import Array
from reportgen.dataset.from_arrays import ARRAY_OPTIONS, ScoresByModel, is_reordering
from reportgen.dataset.python.arguments import each_array
from reportgen.dataset.python.estimators.fits import Fits, fits_by_model, tags_of
from reportgen.dataset.python.estimators.outputs import Outputs, all_classes, predict_classes, predict_label_sets
from reportgen.dataset.python.estimators.rows import columns_of, count_rows, dense, take_rows, with_columns_looked_up
from reportgen.dataset.python.estimators.splits import Split, count_folds
from reportgen.errors import InputError
from reportgen.words.messages import message

_SET_BY_THE_ESTIMATOR = ("fold", "repeat", "model", "score_of")

_Predict = Callable[[Any, Any], Outputs]  # of a classifier and rows of X


def evaluation_keywords(estimator: Any, X: Any, y: Any, options: Mapping[str, Any]) -> dict[str, Any]:
    """Return the keywords with which `evaluate` measures the estimator."""
    for name in _SET_BY_THE_ESTIMATOR:
        if options.get(name) is not None:
            raise InputError(message("estimators.not_an_option", name=name))
    models = fits_by_model(estimator)
    given = {name: options[name] for name in ARRAY_OPTIONS if options.get(name) is not None}
    looked_up = {name: with_columns_looked_up(name, values, X) for name, values in given.items()}
    arrays = {name: values for name, values in looked_up.items() if not isinstance(values, bool)}
    _check_match_rows({"y": y, **arrays}, X)
    arrays["y_true"] = y

    splits = next(iter(models.values())).splits
    design: dict[str, Any] = {}
    order = None
    if splits:
        order, positions, design = _lay_out(splits, count_rows(X))
        arrays = {name: take_rows(values, positions) for name, values in arrays.items()}
    return {**options, **design, **arrays, **_outputs(models, X, y, order)}


def _check_match_rows(arrays: Mapping[str, Any], X: Any) -> None:
    """Refuse an array that is not as long as X, or that has its pandas index in another order."""
    rows = count_rows(X)
    for name, values in each_array(arrays):
        if not hasattr(values, "__len__") or isinstance(values, str):
            raise InputError(message("read.not_a_sequence", argument=name, type=type(values).__name__))
        if count_rows(values) != rows:
            raise InputError(message("estimators.other_length", name=name, length=count_rows(values), rows=rows))
        if is_reordering(getattr(values, "index", None), getattr(X, "index", None)):
            raise InputError(message("estimators.index_order", name=name))


def _lay_out(splits: Sequence[Split], rows: int) -> tuple[Array, Array, dict[str, Any]]:
    """Put the splits' test rows back into the order of X, one repeat after another.

    Return the order that does so, each row's position in X, and the keywords that state the design.
    """
    folds = count_folds(splits, rows)
    positions = np.concatenate([split.test for split in splits])
    split_numbers = np.repeat(np.arange(len(splits)), [len(split.test) for split in splits])
    repeat, fold = np.divmod(split_numbers, folds)
    order = np.lexsort([positions, repeat])

    design: dict[str, Any] = {}
    if folds > 1:
        design["fold"] = fold[order] + 1
        design["repeat"] = repeat[order] + 1 if len(splits) > folds else ""
    return order, positions[order], design


def _outputs(models: Mapping[str, Fits], X: Any, y: Any, order: Array | None) -> dict[str, Any]:
    """Return `y_pred` and `y_score` by model, and the task where it is multilabel."""
    truth = dense(y)
    is_multilabel = truth.ndim == 2 and truth.shape[1] > 1
    keywords: dict[str, Any] = {}
    predict: _Predict
    if is_multilabel:
        names = list(columns_of(y))
        predict = partial(predict_label_sets, label_count=truth.shape[1])
        keywords["task"] = "multilabel"
    else:
        classes = all_classes([each for fits in models.values() for each in fits.classifiers], truth.ravel())
        names = [str(label) for label in classes]
        predict = partial(predict_classes, classes=classes)

    y_pred = {}
    y_score = ScoresByModel()
    for name, fits in models.items():
        labels, scores, are_margins = _predict_test_rows(fits, X, predict, order)
        y_pred[name] = _named(labels, names) if is_multilabel else labels
        if scores is None:
            continue
        if are_margins and not is_multilabel and len(names) == 2:
            # Two scores count as their difference. A lone one would make its class the positive, however common.
            scores = scores / 2
        y_score[name] = _named(scores, names)
        if are_margins:
            y_score.with_margins.add(name)
    return keywords | {"y_pred": y_pred, "y_score": y_score or None}


def _named(columns: Array, names: list[str]) -> Any:
    return pl.DataFrame(columns, schema=names, orient="row") if names else columns


def _predict_test_rows(fits: Fits, X: Any, predict: _Predict, order: Array | None) -> Outputs:
    """Have each classifier predict its own test rows; or a single one, all rows."""
    if order is None:
        return predict(fits.classifiers[0], X)
    folds = [
        predict(classifier, _test_rows(classifier, X, split))
        for classifier, split in zip(fits.classifiers, fits.splits, strict=True)
    ]
    labels = np.concatenate([fold.labels for fold in folds])[order]
    scores = [fold.scores for fold in folds if fold.scores is not None]
    # A search may have chosen another kind of classifier in each fold. Their scores are then on no common scale.
    if len(scores) < len(folds) or len({fold.are_margins for fold in folds}) > 1:
        return Outputs(labels, None, are_margins=False)
    return Outputs(labels, np.concatenate(scores)[order], folds[0].are_margins)


def _test_rows(classifier: Any, X: Any, split: Split) -> Any:
    """Take the test rows. Of a precomputed kernel, take only their columns for the training rows."""
    rows = take_rows(X, split.test)
    tags = tags_of(classifier)
    return rows[:, split.train] if tags and tags.input_tags.pairwise else rows
