"""Marks the wrong rows whose label, and not the model, is probably at fault."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from reportgen.analysis.measure.summary import block_slices
from reportgen.core.arrays import Array, add_by_key
from reportgen.core.label_noise import WORTH_CHECKING, LabelNoise, fit_label_noise
from reportgen.dataset.batch import Batch, Dataset, Model, Piece, Scope, Setup
from reportgen.runners import Runner

_SAMPLE_CELLS = 200_000
_LEAST_SAMPLE = 2000  # rows
_BLOCK_CELLS = 1 << 20


def _choices(setup: Setup, model: Model, batch: Batch) -> tuple[Array, Array]:
    """Put a batch as choices among rival answers: their (K, n) probabilities, and the labels' places, or -1.

    Each label of a multilabel row is a choice of its own.
    """
    if batch.scores is None:  # Only the confidence is known, so the rivals are the prediction and all the rest.
        assert batch.probability is not None
        yes, labels = batch.probability, batch.truth == batch.pred
    elif setup.task.has_rival_scores:
        places = np.full(len(setup.classes), -1)
        places[list(model.scored)] = np.arange(len(model.scored))
        return batch.scores, places[batch.truth]
    else:
        yes, labels = batch.scores.ravel(), np.concatenate([batch.is_class(label) for label in model.scored])
    return np.stack([1 - yes, yes]), labels.astype(np.intp)


def _sample(setup: Setup, shares: Mapping[Scope, float], piece: Piece) -> dict[Scope, list[tuple[Array, Array]]]:
    return {
        run: [_choices(setup, setup.model(run.model), batch.take(np.flatnonzero(batch.lottery() < shares[run])))]
        for run, batch in piece().items()
        if run in shares
    }


def fit_noise(dataset: Dataset, rows: Mapping[Scope, float], runner: Runner) -> dict[Scope, LabelNoise]:
    """Fit the label noise of each run that has probabilities, on a sample. `rows` counts the runs' rows."""
    setup, shares = dataset.setup, {}
    for run, count in rows.items():
        if (model := setup.model(run.model)).probabilities:
            shares[run] = max(_LEAST_SAMPLE, _SAMPLE_CELLS // max(2, len(model.scored))) / count
    if not shares:
        return {}
    fitted = {}
    for run, parts in runner.fold(
        "checking_labels",
        partial(_sample, setup, shares),
        dataset.pieces,
        add_by_key,
    ).items():
        probabilities, labels = (np.concatenate(each, axis=-1) for each in zip(*parts, strict=True))
        if len(probabilities) > 1 and (labels >= 0).any():
            fitted[run] = fit_label_noise(probabilities[:, labels >= 0], labels[labels >= 0])
    return fitted


def _are_suspect(setup: Setup, model: Model, wrong: Batch, noise: LabelNoise) -> Array:
    probabilities, labels = _choices(setup, model, wrong)
    is_doubted = (noise.chance_wrong(probabilities, labels) > WORTH_CHECKING) & (labels >= 0)
    if setup.task.has_label_sets:
        is_mistaken = (wrong.truth != wrong.pred)[list(model.scored)]
        return np.asarray((is_doubted.reshape(is_mistaken.shape) & is_mistaken).any(axis=0))
    return np.asarray(is_doubted & (probabilities.argmax(axis=0) != labels))


def suspects(setup: Setup, model: Model, batch: Batch, noise: LabelNoise | None) -> Array:
    """Mark the rows whose label is worth checking. Only a wrong row can be one."""
    marks, rows = np.zeros(batch.size, bool), np.flatnonzero(batch.is_wrong)
    if noise is not None:
        for block in block_slices(len(rows), max(1, _BLOCK_CELLS // max(1, len(model.scored)))):
            marks[rows[block]] = _are_suspect(setup, model, batch.take(rows[block]), noise)
    return marks
