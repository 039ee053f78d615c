"""A classifier's labels and scores. Both are taken, since a tuned threshold parts the label from the highest score."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from reportgen.core.arrays import Array
from reportgen.dataset.python.estimators.rows import dense
from reportgen.errors import InputError
from reportgen.words.messages import message


class Outputs(NamedTuple):
    """What a classifier says of some rows."""

    labels: Array
    scores: Array | None  # a column for each class, or for each label of a multilabel task
    are_margins: bool  # The scores are those of `decision_function`.


def all_classes(classifiers: Sequence[Any], truth: Array) -> list[Any]:
    """List the classes that any classifier knows, and those of the truth that none has seen."""
    known = dict.fromkeys(label for classifier in classifiers for label in _classes_of(classifier))
    # What is of another type is a missing cell or a mistake, which the reading of the truth reports in its place.
    types = {type(label) for label in known}
    is_label = [type(label) in types and label == label for label in truth.tolist()]  # NaN differs from itself.
    return list(known | dict.fromkeys(truth[is_label].tolist()))


def _classes_of(classifier: Any) -> list[Any]:
    classes = classifier.classes_
    if np.ndim(classes[0]):
        raise InputError(message("estimators.outputs_differ"))
    return list(np.asarray(classes).tolist())


def predict_classes(classifier: Any, X: Any, classes: list[Any]) -> Outputs:
    """Predict one class a row. The scores get a column for each of `classes`, also for those that it never saw."""
    labels = dense(classifier.predict(X))
    if labels.ndim > 1 and labels.shape[1] > 1:
        raise InputError(message("estimators.outputs_differ"))
    labels = labels.ravel()
    own_classes = _classes_of(classifier)
    scores, are_margins = _scores(classifier, X)
    if scores is None or (are_margins and len(own_classes) > 2 and _scores_pairs_of_classes(classifier)):
        return Outputs(labels, None, are_margins)

    scores = dense(scores).reshape(len(labels), -1)
    if scores.shape[1] == 1 and len(own_classes) == 2:  # A lone score is the second class's.
        scores = np.hstack([-scores if are_margins else 1 - scores, scores])
    if scores.shape[1] != len(own_classes):
        raise InputError(message("estimators.scores_differ", columns=scores.shape[1], classes=len(own_classes)))
    # A class that it never saw ranks below all others.
    lowest = scores.min() - 1 if are_margins else 0
    lined_up = np.full((len(labels), len(classes)), lowest, scores.dtype)
    lined_up[:, [classes.index(label) for label in own_classes]] = scores
    return Outputs(labels, lined_up, are_margins)


def predict_label_sets(classifier: Any, X: Any, label_count: int) -> Outputs:
    """Predict a 0 or a 1 for each label."""
    labels = dense(classifier.predict(X))
    if labels.shape[1:] != (label_count,):
        raise InputError(message("estimators.outputs_differ"))
    if not np.isin(labels, (0, 1)).all():
        raise InputError(message("estimators.several_targets"))
    scores, are_margins = _scores(classifier, X)
    if isinstance(scores, list):
        # Each label has a column for each value that it had in training, which may be just one.
        of_labels = zip(scores, classifier.classes_, strict=True)
        scores = np.column_stack([by_value[:, np.asarray(values) == 1].sum(axis=1) for by_value, values in of_labels])
    return Outputs(labels.astype(np.int8), None if scores is None else dense(scores), are_margins)


def _scores(classifier: Any, X: Any) -> tuple[Any, bool]:
    """Return the probabilities, or else the margins, or else None; and whether they are margins."""
    if hasattr(classifier, "predict_proba"):
        return classifier.predict_proba(X), False
    if hasattr(classifier, "decision_function"):
        return classifier.decision_function(X), True
    return None, False


def _scores_pairs_of_classes(classifier: Any) -> bool:
    """Tell whether the margins are one against one. With three classes, their shape does not show it."""
    if hasattr(classifier, "best_estimator_"):
        return _scores_pairs_of_classes(classifier.best_estimator_)
    if hasattr(classifier, "steps"):
        _, last_step = classifier.steps[-1]
        return _scores_pairs_of_classes(last_step)
    return getattr(classifier, "decision_function_shape", None) == "ovo"
