"""The confidence by which a model would choose which rows to answer."""

import numpy as np

from reportgen.core import coverage, ranking
from reportgen.core.arrays import Array
from reportgen.dataset.batch import Batch, Model, Setup

_DECIMALS = 15  # 1 - 0.17 must tie with 0.83, from which it can differ in the last bit.


def answer_confidence(setup: Setup, model: Model, batch: Batch) -> Array | None:
    """Return the probability of each predicted class, or else the highest class score. None if there is neither."""
    if batch.pred is None or not setup.task.has_one_label:
        return None
    confidence = batch.probability
    if confidence is None:
        if batch.scores is None or setup.task.has_positive_class:
            return None
        confidence = batch.scores.max(axis=0)
    elif setup.task.has_positive_class:
        of_prediction = np.where(batch.pred == setup.positive, confidence, 1 - confidence)
        confidence = model.as_scores(of_prediction.round(_DECIMALS))
    if setup.has_unanswered:
        return np.where(batch.pred == len(setup.classes), coverage.NO_ANSWER, confidence)
    return confidence


def sorted_confidences(setup: Setup, model: Model, batch: Batch) -> ranking.Ranking | None:
    """Rank the confidences of the right rows and of the wrong ones."""
    confidence = answer_confidence(setup, model, batch)
    if confidence is None:
        return None
    return ranking.rank(confidence, ~batch.is_wrong, batch.mass, batch.squares)


def binned_confidences(setup: Setup, model: Model, batch: Batch) -> ranking.Ranking | None:
    """Do the same cheaply, in fixed bins. Only probabilities fit those."""
    confidence = None if batch.probability is None else answer_confidence(setup, model, batch)
    if confidence is None:
        return None
    edges = model.as_scores(coverage.EDGES)
    return coverage.histogram(confidence, ~batch.is_wrong, batch.mass, batch.squares, edges)
