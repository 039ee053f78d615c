"""The two halves of a run's rows, and the bounded sample that the search works on."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from reportgen.analysis.measure.summary import Summary
from reportgen.core.arrays import Array, ratio
from reportgen.core.counts import FN, FP, Confusion
from reportgen.core.hashing import mix
from reportgen.dataset.batch import Batch, Model, Piece, Scope, Setup

_MOST_ROWS = 50_000  # wrong ones in the sample, and as many right ones
_MOST_CELLS = 4_000_000
_CELLS_OF_TEXT = 200


def unit_hashes(batch: Batch) -> Array:
    """Hash each row's cluster, or else the row. The top bit picks its half."""
    return mix(batch.hashes() if batch.cluster is None else batch.cluster.astype(np.uint64))


def is_held_out(hashes: Array) -> Array:
    """Mark the half that tests what the other half has found."""
    return np.asarray(hashes >> np.uint64(63), bool)


def independent_rows(setup: Setup, batch: Batch) -> Array:
    """Mark the first repeat of a cross-validation whose examples cannot be told by their ids; else all rows."""
    folds = setup.study.folds
    if setup.study.copies == 1 or folds is None or folds.column not in batch.groups:
        return np.ones(batch.size, bool)
    return np.asarray(np.array(folds.repeats)[batch.groups[folds.column]] == 0)


@dataclass(frozen=True)
class Expectation:
    """How often a run is wrong on each class, and how its rows are sampled."""

    rates: Array  # by true class; multilabel: (2, labels), of false alarms and of misses
    shares: Array  # of the right rows and of the wrong ones
    overall: float

    @classmethod
    def of(cls, model: Model, summary: Summary) -> "Expectation":
        """Read the rates off a run's summary."""
        counts, support, mass = summary.class_counts, summary.support.mass, summary.total.mass
        assert counts is not None
        rates = np.nan_to_num(ratio(counts.mass[FN], support))
        overall = float(counts.mass[FN].sum() / mass)
        if not isinstance(summary.counts, Confusion):
            rates = np.stack([np.nan_to_num(ratio(counts.mass[FP], mass - support)), rates])
            overall = 1 - summary.means["accuracy"].mean
        cells = sum(_CELLS_OF_TEXT if feature.kind == "text" else 1 for feature in model.features)
        most, rows = min(_MOST_ROWS, _MOST_CELLS // cells), np.array([1 - overall, overall]) * summary.total.rows
        return cls(rates, most / np.maximum(rows, most), overall)

    def chance_wrong(self, batch: Batch) -> Array:
        """Return the chance that each row is wrong, knowing only its truth."""
        if batch.truth.ndim == 1:
            return self.rates.take(batch.truth)
        logs = np.log1p(-np.minimum(self.rates, 1 - 1e-9))
        return np.asarray(-np.expm1(logs[0].sum() + np.einsum("k,kn->n", logs[1] - logs[0], batch.truth)))


class Sample(NamedTuple):
    """Some rows. `outcomes` has wrong, held_out, expected, weight, truth, pred and score."""

    features: pl.DataFrame
    outcomes: pl.DataFrame


def _class_codes(labels: Array) -> Array:
    """Give each class, or each set of labels, a number."""
    if labels.ndim == 1:
        return labels.astype(np.uint64)
    return np.asarray(np.einsum("k,kn->n", mix(np.arange(len(labels), dtype=np.uint64)), labels))


def _sample(setup: Setup, expectation: Expectation, batch: Batch) -> Sample:
    shares = expectation.shares.take(batch.is_wrong)
    is_taken = (batch.lottery() < shares) & independent_rows(setup, batch)
    rows = np.flatnonzero(is_taken)
    part = batch.take(rows)
    assert batch.features is not None and part.pred is not None
    score = part.probability if part.probability is not None or part.scores is None else part.scores.max(axis=0)
    outcomes = {
        "wrong": part.is_wrong,
        "held_out": is_held_out(unit_hashes(batch)[rows]),
        "expected": expectation.chance_wrong(part),
        "weight": (1.0 if part.weight is None else part.weight) / shares[rows],
        "truth": _class_codes(part.truth),
        "pred": _class_codes(part.pred),
        "score": np.zeros(len(rows)) if score is None else score.astype(float),
    }
    return Sample(batch.features[rows], pl.DataFrame(outcomes))


def sample_piece(setup: Setup, expectations: Mapping[Scope, Expectation], piece: Piece) -> dict[Scope, list[Sample]]:
    """Sample one piece of the data."""
    return {run: [_sample(setup, expectations[run], batch)] for run, batch in piece().items() if run in expectations}
