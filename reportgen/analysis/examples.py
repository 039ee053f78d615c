"""The wrong predictions that a model was surest of, for `--show`."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from reportgen.core.arrays import Array
from reportgen.dataset.batch import Batch, Model, Setup

MOST_MISTAKES = 20


class Wrong(NamedTuple):
    """A wrong prediction."""

    confidence: float
    truth: tuple[int, ...]
    predicted: tuple[int, ...]
    score: float | None
    shown: tuple[str, ...]


def most_confident(mistakes: Iterable[Wrong]) -> tuple[Wrong, ...]:
    """Keep the mistakes that the model was surest of."""
    return tuple(sorted(mistakes, key=lambda wrong: -wrong.confidence)[:MOST_MISTAKES])


def _confidence(setup: Setup, model: Model, wrong: Batch, pred: Array) -> tuple[Array, Array | None]:
    """Return how sure the model was of each wrong row, and the score to show for it."""
    if wrong.scores is None:
        if wrong.probability is not None:
            return wrong.probability, wrong.probability
        return (np.count_nonzero(pred != wrong.truth, axis=0) if pred.ndim == 2 else np.zeros(wrong.size)), None
    if setup.task == "multiclass":
        top = wrong.scores.max(axis=0)
        return top, top
    cut = model.threshold if model.threshold is not None else 0.5 * model.probabilities
    if setup.task == "binary":
        return np.where(pred == setup.positive, 1, -1) * (wrong.scores[0] - cut), wrong.scores[0]
    margin = np.where((pred != wrong.truth)[list(model.scored)], np.abs(wrong.scores - cut), -1.0)
    return margin.max(axis=0), wrong.scores[margin.argmax(axis=0), np.arange(wrong.size)]


def most_confident_mistakes(setup: Setup, model: Model, batch: Batch) -> tuple[Wrong, ...]:
    """Find a batch's most confident mistakes, if it has cells to show."""
    if batch.shown is None or batch.pred is None:
        return ()
    rows = np.flatnonzero(np.atleast_2d(batch.pred != batch.truth).any(axis=0))
    if not len(rows):
        return ()
    wrong, pred = batch.take(rows), batch.pred[..., rows]
    confidence, score = _confidence(setup, model, wrong, pred)
    chosen = np.argsort(-confidence, kind="stable")[:MOST_MISTAKES]

    def labels(array: Array, row: int) -> tuple[int, ...]:
        if array.ndim == 2:
            return tuple(np.flatnonzero(array[:, row]).tolist())
        return (int(array[row]),) if array[row] < len(setup.classes) else ()

    return tuple(
        Wrong(
            float(confidence[row]),
            labels(wrong.truth, row),
            labels(pred, row),
            None if score is None else float(score[row]),
            shown,
        )
        for row, shown in zip(chosen, batch.shown(rows[chosen]), strict=True)
    )
