"""The bounded sample of a run's rows that the search works on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from reportgen.analysis.failures.spots.error_rates import ErrorRates
from reportgen.analysis.failures.spots.halves import independent_rows, is_held_out, unit_hashes
from reportgen.columns.model_columns import Feature
from reportgen.core.arrays import Array
from reportgen.core.hashing import mix
from reportgen.dataset.batch import Batch, Piece, Scope, Setup

_MOST_ROWS = 50_000  # wrong ones in the sample, and as many right ones
_MOST_CELLS = 4_000_000
_CELLS_OF_TEXT = 200  # that one text counts as


@dataclass(frozen=True, kw_only=True)
class SearchSample:
    """Some of a run's rows: the columns to search, and how the model did on each row.

    The columns of `outcomes` are:

        wrong        whether the model is wrong
        held_out     whether the row is in the half that is not searched
        expected     its chance of being wrong, given its truth
        weight       its own weight, over its chance of being sampled
        truth, pred  a number for the class, or for the set of labels
        score        its probability, else its highest score, else 0
    """

    features: pl.DataFrame
    outcomes: pl.DataFrame

    @classmethod
    def joined(cls, parts: Sequence["SearchSample"]) -> "SearchSample":
        """Join the samples of several pieces."""
        return cls(
            features=pl.concat([part.features for part in parts]),
            outcomes=pl.concat([part.outcomes for part in parts]),
        )


@dataclass(frozen=True, kw_only=True)
class Sampler:
    """Samples one run's right rows and wrong rows, each at their own rate."""

    error_rates: ErrorRates
    shares: Array  # of the right rows and of the wrong ones

    @classmethod
    def within_limits(cls, features: Sequence[Feature], error_rates: ErrorRates, rows: float) -> "Sampler":
        """Choose the rates at which a run of so many rows gives a sample that is not too large."""
        cells_per_row = sum(_CELLS_OF_TEXT if feature.kind == "text" else 1 for feature in features)
        most = min(_MOST_ROWS, _MOST_CELLS // cells_per_row)
        right_and_wrong = np.array([1 - error_rates.overall, error_rates.overall]) * rows
        return cls(error_rates=error_rates, shares=most / np.maximum(right_and_wrong, most))

    def sample(self, setup: Setup, batch: Batch) -> SearchSample:
        """Sample one batch."""
        chances = self.shares.take(batch.is_wrong)
        is_sampled = (batch.uniform_numbers() < chances) & independent_rows(setup, batch)
        rows = np.flatnonzero(is_sampled)
        part = batch.take(rows)
        assert batch.features is not None and part.pred is not None
        own_weights = 1.0 if part.weight is None else part.weight
        outcomes = {
            "wrong": part.is_wrong,
            "held_out": is_held_out(unit_hashes(batch)[rows]),
            "expected": self.error_rates.chance_wrong(part),
            "weight": own_weights / chances[rows],
            "truth": _class_codes(part.truth),
            "pred": _class_codes(part.pred),
            "score": _one_score_a_row(part),
        }
        return SearchSample(features=batch.features[rows], outcomes=pl.DataFrame(outcomes))


def sample_piece(setup: Setup, samplers: Mapping[Scope, Sampler], piece: Piece) -> dict[Scope, list[SearchSample]]:
    """Sample one piece of the data. Each run's sample is in a list, so that those of the pieces add."""
    return {run: [samplers[run].sample(setup, batch)] for run, batch in piece().items() if run in samplers}


def _class_codes(labels: Array) -> Array:
    """Give each class, or each set of labels, a number."""
    if labels.ndim == 1:
        return labels.astype(np.uint64)
    hash_of_label = mix(np.arange(len(labels), dtype=np.uint64))
    return np.asarray(np.einsum("k,kn->n", hash_of_label, labels))


def _one_score_a_row(batch: Batch) -> Array:
    """Return each row's probability, else its highest score, else 0."""
    if batch.probability is not None:
        return batch.probability.astype(float)
    if batch.scores is not None:
        return np.asarray(batch.scores.max(axis=0), float)
    return np.zeros(batch.size)
