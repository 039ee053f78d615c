"""--prevalence: weights that restate a binary task for another share of positives."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from reportgen.core.arrays import Array, add_by_key, tally
from reportgen.dataset.batch import Batch, Dataset, Piece, Scope
from reportgen.errors import InputError
from reportgen.runners import Runner
from reportgen.words.messages import message, quoted


def _class_weights(piece: Piece) -> dict[Scope, Array]:
    """Sum the weights of each class's rows in one piece."""
    return {run: tally(batch.truth, batch.mass, 2) for run, batch in piece().items()}


def _reweighted(piece: Piece, factors: Mapping[Scope, Array]) -> dict[Scope, Batch]:
    """Load a piece, with each row's weight multiplied by its run's factor for its class."""
    batches = {}
    for run, batch in piece().items():
        weight = factors[run].take(batch.truth)
        if batch.weight is not None:
            weight = weight * batch.weight
        batches[run] = replace(batch, weight=weight)
    return batches


def at_prevalence(dataset: Dataset, prevalence: float, runner: Runner) -> Dataset:
    """Weight each run's classes so that this share is positive. The total weight stays."""
    setup = dataset.setup
    shares = np.full(2, 1 - prevalence)
    shares[setup.positive] = prevalence

    factors = {}
    for run, weights in runner.fold("counting", _class_weights, dataset.pieces, add_by_key).items():
        if not weights.all():
            raise InputError(message("operating.prevalence_of_one_class", model=quoted(run.model)))
        factors[run] = shares * weights.sum() / weights

    study = replace(setup.study, weighted=True, prevalence=prevalence)
    pieces = [partial(_reweighted, piece, factors) for piece in dataset.pieces]
    return replace(dataset, setup=replace(setup, study=study), pieces=pieces)
