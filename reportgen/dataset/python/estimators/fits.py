"""Finds the fitted classifiers in the first argument of `evaluate_estimator`."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from reportgen.dataset.python.as_table import SOLE_MODEL
from reportgen.dataset.python.estimators.splits import Split, are_same, as_splits
from reportgen.errors import InputError
from reportgen.words.messages import message, quoted


class Fits(NamedTuple):
    """One model: a classifier for each split, or a single one and no splits."""

    classifiers: list[Any]
    splits: list[Split]


def fits_by_model(given: Any) -> dict[str, Fits]:
    """Read a classifier, a result of `cross_validate`, or a dict of either. All have the same splits."""
    is_several = isinstance(given, Mapping) and given and not _is_cross_validation(given)
    named = given if is_several else {SOLE_MODEL: given}
    models = {str(name): _fits(model, str(name)) for name, model in named.items()}

    first, *others = models
    for other in others:
        if not are_same(models[first].splits, models[other].splits):
            are_both_split = models[first].splits and models[other].splits
            sentence = "estimators.splits_differ" if are_both_split else "estimators.fitted_and_cross_validated"
            raise InputError(message(sentence, first=quoted(first), other=quoted(other)))
    return models


def tags_of(estimator: Any) -> Any:
    """Return what an estimator says of itself, as it does since scikit-learn 1.6; else None."""
    try:
        return estimator.__sklearn_tags__()
    except AttributeError:
        return None


def _is_cross_validation(given: Any) -> bool:
    return isinstance(given, Mapping) and "fit_time" in given and "score_time" in given


def _fits(given: Any, name: str) -> Fits:
    if not _is_cross_validation(given):
        _check_is_fitted_classifier(given, name)
        return Fits([given], [])

    if "estimator" not in given or "indices" not in given:
        raise InputError(message("estimators.incomplete_result"))
    for fold, classifier in enumerate(given["estimator"]):
        if _has_failed(given, fold):
            raise InputError(message("estimators.failed_fold", fold=fold + 1, model=_described(classifier, name)))
        _check_is_fitted_classifier(classifier, name)
    pairs = zip(given["indices"]["train"], given["indices"]["test"], strict=True)
    return Fits(list(given["estimator"]), as_splits(pairs))


def _has_failed(result: Mapping[str, Any], fold: int) -> bool:
    """Tell whether a fit failed. Its estimator can look fitted, but it was never scored, and has `error_score`."""
    scores = [values[fold] for key, values in result.items() if key.startswith("test_")]
    return bool(result["score_time"][fold] == 0 and not (np.nan_to_num(scores) > 0).any())


def _described(estimator: Any, name: str) -> str:
    """Name an estimator in a message: by its key in the dict, or else by its class."""
    return type(estimator).__name__ if name == SOLE_MODEL else quoted(name)


def _check_is_fitted_classifier(estimator: Any, name: str) -> None:
    model = _described(estimator, name)
    if isinstance(estimator, type):
        raise InputError(message("estimators.unfitted", model=estimator.__name__))
    kind = getattr(tags_of(estimator), "estimator_type", None) or getattr(estimator, "_estimator_type", None)
    if kind == "regressor":
        raise InputError(message("estimators.regressor", model=model))
    if getattr(estimator, "refit", True) is False and not hasattr(estimator, "predict"):
        raise InputError(message("estimators.not_refitted", model=model))

    predicts_classes = kind in ("classifier", None) and hasattr(estimator, "predict")
    if predicts_classes and hasattr(estimator, "classes_"):
        return
    if kind == "classifier" or (predicts_classes and hasattr(estimator, "fit")):
        raise InputError(message("estimators.unfitted", model=model))
    raise InputError(message("estimators.not_a_classifier", model=model))
