"""--prevalence: weights that restate a binary task for another share of positives."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from reportgen.core.arrays import Array, add_by_key, ratio, tally
from reportgen.dataset.batch import Batch, Dataset, Piece, Scope
from reportgen.errors import InputError
from reportgen.runners import Runner
from reportgen.study import Grouping
from reportgen.words.messages import message, quoted


def _cells(datasets: Grouping | None, batch: Batch) -> Array:
    """Place each row in a flat (data sets, classes) array. Rows that are not divided are of the first data set."""
    if datasets is None or datasets.column not in batch.groups:
        return batch.truth
    return np.asarray(batch.groups[datasets.column].astype(np.intp) * 2 + batch.truth)


def _class_weights(datasets: Grouping | None, piece: Piece) -> dict[Scope, Array]:
    """Sum the weights of one piece's rows, as (data sets, classes)."""
    size = 2 * len(datasets.names) if datasets else 2
    return {run: tally(_cells(datasets, batch), batch.mass, size).reshape(-1, 2) for run, batch in piece().items()}


def _reweighted(piece: Piece, datasets: Grouping | None, factors: Mapping[Scope, Array]) -> dict[Scope, Batch]:
    """Load a piece, with each row's weight multiplied by its run's factor for its data set and class."""
    batches = {}
    for run, batch in piece().items():
        weight = factors[run].take(_cells(datasets, batch))
        if batch.weight is not None:
            weight = weight * batch.weight
        batches[run] = replace(batch, weight=weight)
    return batches


def at_prevalence(dataset: Dataset, prevalence: float, runner: Runner) -> Dataset:
    """Weight each run's classes so that this share of every data set is positive. The total weights stay."""
    setup = dataset.setup
    datasets = setup.study.datasets
    shares = np.full(2, 1 - prevalence)
    shares[setup.positive] = prevalence

    factors = {}
    for run, weights in runner.fold("counting", partial(_class_weights, datasets), dataset.pieces, add_by_key).items():
        if (np.count_nonzero(weights, axis=1) == 1).any():
            raise InputError(message("operating.prevalence_of_one_class", model=quoted(run.model)))
        factors[run] = np.nan_to_num(ratio(shares * weights.sum(axis=1, keepdims=True), weights))

    study = replace(setup.study, weighted=True, prevalence=prevalence)
    pieces = [partial(_reweighted, piece, datasets, factors) for piece in dataset.pieces]
    return replace(dataset, setup=replace(setup, study=study), pieces=pieces)
