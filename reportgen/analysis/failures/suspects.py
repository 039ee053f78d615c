"""Marks the wrong rows whose label, and not the model, is probably at fault."""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

import numpy as np

from reportgen.core.arrays import Array, add_by_key, block_slices
from reportgen.core.label_noise import SUSPECT_ABOVE, LabelNoise, fit_label_noise
from reportgen.dataset.batch import Batch, Dataset, Model, Piece, Scope, Setup
from reportgen.runners import Runner

_SAMPLE_CELLS = 200_000  # rows x classes
_LEAST_SAMPLE = 2000  # rows
_BLOCK_CELLS = 1 << 20
_NOT_SCORED = -1


class _Choices(NamedTuple):
    """Rows as choices among rival answers. Each label of a multilabel row is a choice of its own."""

    probabilities: Array  # (answers, choices)
    labels: Array  # the place among the answers of each choice's label, or _NOT_SCORED


def fit_noise(dataset: Dataset, rows: Mapping[Scope, float], runner: Runner) -> dict[Scope, LabelNoise]:
    """Fit the label noise of each run that has probabilities, on a sample. `rows` counts the runs' rows."""
    shares = _sampling_shares(dataset.setup, rows)
    if not shares:
        return {}
    sample_piece = partial(_sample_piece, dataset.setup, shares)
    samples = runner.fold("checking_labels", sample_piece, dataset.pieces, add_by_key)

    fitted = {}
    for run, parts in samples.items():
        probabilities = np.concatenate([part.probabilities for part in parts], axis=-1)
        labels = np.concatenate([part.labels for part in parts])
        is_scored = labels != _NOT_SCORED
        if len(probabilities) > 1 and is_scored.any():
            fitted[run] = fit_label_noise(probabilities[:, is_scored], labels[is_scored])
    return fitted


def _sampling_shares(setup: Setup, rows: Mapping[Scope, float]) -> dict[Scope, float]:
    """Return the share of its rows to sample, for each run that has probabilities. Over 1 means all."""
    shares = {}
    for run, count in rows.items():
        model = setup.model(run.model)
        if model.probabilities and not setup.task.has_spans:
            answers = max(2, len(model.scored))
            shares[run] = max(_LEAST_SAMPLE, _SAMPLE_CELLS // answers) / count
    return shares


def _sample_piece(setup: Setup, shares: Mapping[Scope, float], piece: Piece) -> dict[Scope, list[_Choices]]:
    """Sample one piece of the data. Each run's sample is in a list, so that those of the pieces add."""
    samples = {}
    for run, batch in piece().items():
        if run in shares:
            sampled = batch.take(np.flatnonzero(batch.uniform_numbers() < shares[run]))
            samples[run] = [_as_choices(setup, setup.model(run.model), sampled)]
    return samples


def _as_choices(setup: Setup, model: Model, batch: Batch) -> _Choices:
    """Put a batch of any task as choices among rival answers."""
    if batch.scores is None:
        # Only the confidence is known, so the rivals are the prediction and all the rest.
        assert batch.probability is not None
        return _yes_or_no(batch.probability, batch.truth == batch.pred)
    if setup.task.has_rival_scores:
        places = np.full(len(setup.classes), _NOT_SCORED)
        places[list(model.scored)] = np.arange(len(model.scored))
        return _Choices(probabilities=batch.scores, labels=places[batch.truth])
    has_label = np.concatenate([batch.is_class(label) for label in model.scored])
    choices = _yes_or_no(batch.scores.ravel(), has_label)
    if batch.is_known is not None:
        choices.labels[~batch.is_known[list(model.scored)].ravel()] = _NOT_SCORED
    return choices


def _yes_or_no(probability_of_yes: Array, is_yes: Array) -> _Choices:
    probabilities = np.stack([1 - probability_of_yes, probability_of_yes])
    return _Choices(probabilities=probabilities, labels=is_yes.astype(np.intp))


def suspects(setup: Setup, model: Model, batch: Batch, noise: LabelNoise | None) -> Array:
    """Mark the rows whose label is worth checking. Only a wrong row can be one."""
    is_suspect = np.zeros(batch.size, bool)
    if noise is None:
        return is_suspect
    wrong_rows = np.flatnonzero(batch.is_wrong)
    block_rows = max(1, _BLOCK_CELLS // max(1, len(model.scored)))
    for block in block_slices(len(wrong_rows), block_rows):
        rows = wrong_rows[block]
        is_suspect[rows] = _are_suspect(setup, model, batch.take(rows), noise)
    return is_suspect


def _are_suspect(setup: Setup, model: Model, wrong: Batch, noise: LabelNoise) -> Array:
    """Mark those of some wrong rows that have a label which is likely wrong, and which the model disagrees with."""
    probabilities, labels = _as_choices(setup, model, wrong)
    is_likely_wrong = (noise.chance_wrong(probabilities, labels) > SUSPECT_ABOVE) & (labels != _NOT_SCORED)
    if setup.task.has_label_sets:
        disagrees = (wrong.truth != wrong.pred)[list(model.scored)]
        by_label = is_likely_wrong.reshape(disagrees.shape) & disagrees
        return np.asarray(by_label.any(axis=0))
    disagrees = probabilities.argmax(axis=0) != labels
    return np.asarray(is_likely_wrong & disagrees)
