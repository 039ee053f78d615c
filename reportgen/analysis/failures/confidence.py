"""How confident a model was of each of its answers."""

from typing import NamedTuple

import numpy as np

from reportgen.core.arrays import Array
from reportgen.dataset.batch import Batch, Model, Setup


class Confidence(NamedTuple):
    """Each row's confidence, and the score behind it. Both are None for a model that gave only labels."""

    values: Array | None
    scores: Array | None


def confidence_of(setup: Setup, model: Model, batch: Batch) -> Confidence:
    """Take each answer's probability; or else its score, counted from the threshold where there is one."""
    if batch.scores is None:
        return Confidence(values=batch.probability, scores=batch.probability)
    if setup.task.has_rival_scores:
        top = batch.scores.max(axis=0) if batch.probability is None else batch.probability
        return Confidence(values=top, scores=top)

    assert batch.pred is not None
    if setup.task.has_positive_class:
        scores = batch.scores[0]
        return Confidence(values=_of_yes_or_no(model, scores, batch.pred == setup.positive), scores=scores)

    scored = list(model.scored)
    by_label = _of_yes_or_no(model, batch.scores, batch.pred[scored])
    labels = _telling_labels(by_label, is_wrong=(batch.pred != batch.truth)[scored])
    rows = np.arange(batch.size)
    return Confidence(values=by_label[labels, rows], scores=batch.scores[labels, rows])


def _of_yes_or_no(model: Model, scores: Array, said_yes: Array) -> Array:
    """Return the confidence of each yes-or-no answer."""
    if model.probabilities:
        return np.where(said_yes, scores, 1 - scores)
    threshold = model.threshold or 0.0
    return np.where(said_yes, scores - threshold, threshold - scores)


def _telling_labels(confidence: Array, is_wrong: Array) -> Array:
    """Pick each multilabel row's most confident wrong label; in a right row, its least confident label.

    Both arrays are (labels, rows).
    """
    most_confident_wrong = np.where(is_wrong, confidence, -np.inf).argmax(axis=0)
    least_confident = confidence.argmin(axis=0)
    return np.asarray(np.where(is_wrong.any(axis=0), most_confident_wrong, least_confident))
