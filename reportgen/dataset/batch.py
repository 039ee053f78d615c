"""Validated data: what `dataset` hands to `analysis`. Nothing after this point validates again."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from reportgen.columns.model_columns import Feature
from reportgen.core.arrays import Array
from reportgen.core.hashing import mix
from reportgen.dataset.notes import Notes
from reportgen.read.table import as_array
from reportgen.results.records import Source
from reportgen.study import Study
from reportgen.tasks import Task

FOLDS_OF_SETS = "\x1f"  # Stands for a column whose code is data set x number of folds + fold.


class Scope(NamedTuple):
    """One model's rows: all of them, or one group's. With `seed`, those of one training run."""

    model: str
    by: str | None = None
    group: int | None = None
    seed: int | None = None


@dataclass(frozen=True)
class Batch:
    """Some of one run's rows. Rows are the last axis of every array."""

    truth: Array  # (n,) class codes; multilabel (K, n) booleans
    pred: Array | None = None  # shaped like truth; the code K stands for no valid answer
    scores: Array | None = None  # (S, n), for each class of Model.scored
    probability: Array | None = None  # (n,): binary, of the positive class; multiclass, of the prediction
    count: Array | None = None
    weight: Array | None = None
    cluster: Array | None = None
    ids: Array | None = None  # hashes
    groups: Mapping[str, Array] = field(default_factory=dict)  # codes into Grouping.names
    shown: pl.DataFrame | None = None  # the --show columns
    row_numbers: range | Array = range(0)  # each row's position in its table, from 1 below the header
    value: Array | None = None  # what each row is worth
    pictures: pl.DataFrame | None = None  # folder and path
    features: pl.DataFrame | None = None  # the columns to search, by name

    @property
    def size(self) -> int:
        """Count the rows."""
        return int(self.truth.shape[-1])

    @cached_property
    def mass(self) -> Array | None:
        """Return what each row adds to a count, or None when that is 1 throughout."""
        if self.weight is None or self.count is None:
            return self.count if self.weight is None else self.weight
        return np.multiply(self.count, self.weight)

    @cached_property
    def squares(self) -> Array | None:
        """Return what each row adds to a variance: a count multiplies its term, and a weight is squared in it."""
        if self.weight is None or self.mass is None:
            return self.count
        return np.multiply(self.mass, self.weight)

    @cached_property
    def is_wrong(self) -> Array:
        """Mark the rows whose prediction is not the truth. In a multilabel row, any wrong label counts."""
        differs = self.truth != self.pred
        return np.asarray(differs.any(axis=0) if differs.ndim == 2 else differs)

    def hashes(self) -> Array:
        """Hash each row's id, or else its number, so that a stream samples the same rows."""
        return mix(as_array(self.row_numbers).astype(np.uint64) if self.ids is None else self.ids)

    def lottery(self) -> Array:
        """Give each row a number from 0 to 1 that is as good as random."""
        return np.asarray(self.hashes() / 2.0**64)

    def is_class(self, label: int) -> Array:
        """Mark the rows that truly have this class."""
        return np.asarray(self.truth[label] if self.truth.ndim == 2 else self.truth == label)

    def take(self, rows: Array | slice) -> "Batch":
        """Select rows, for counting only: groups, other cells and row numbers stay behind."""

        def taken(array: Array | None) -> Any:
            if array is None or isinstance(rows, slice):
                return None if array is None else array[..., rows]
            return array.take(rows, axis=-1)

        scores = taken(self.scores)
        # In a binary task the probability is the score itself, and need not be gathered twice.
        is_score = (
            scores is not None and self.probability is not None and np.may_share_memory(self.probability, self.scores)
        )
        probability = scores[0] if is_score else taken(self.probability)
        count, weight, cluster, ids, value = map(taken, (self.count, self.weight, self.cluster, self.ids, self.value))
        return Batch(taken(self.truth), taken(self.pred), scores, probability, count, weight, cluster, ids, value=value)


@dataclass(frozen=True)
class Model:
    """What holds for all of a model's batches."""

    name: str
    scored: tuple[int, ...] = ()  # the classes of Batch.scores, in the file's order
    probabilities: bool = False
    threshold: float | None = None  # set when the predictions were cut from scores
    threshold_given: bool = False  # by an option, and not by default
    has_own_predictions: bool = False  # The input has predicted labels, whether or not a threshold replaces them.
    # Counted rows have lost their identity, so they can be paired only with models of the same count table.
    count_table: str = ""
    features: tuple[Feature, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Setup:
    """All that is known before counting starts."""

    task: Task
    study: Study
    classes: tuple[str, ...]
    positive: int | None
    models: tuple[Model, ...]
    positive_guessed: bool = False  # as the rarer class, for want of any better clue
    checks_answers: bool = False  # the predictions were held against a list of classes
    has_unanswered: bool = False
    is_ordered: bool = False  # The classes are grades.
    thresholds_chosen: bool = False  # An option gave or tuned the threshold of some model.
    shown_columns: tuple[str, ...] = ()  # of --show
    has_pictures: bool = False

    def model(self, name: str) -> Model:
        """Find a model by its name."""
        return next(model for model in self.models if model.name == name)


# Loads the same stretch of every run's rows. The splits that are not reported on come as groups.
Piece = Callable[[], Mapping[Scope, Batch]]


@dataclass(frozen=True)
class Dataset:
    """Rows that are ready to be counted. Data in memory is one piece, and a stream is many."""

    setup: Setup
    pieces: Sequence[Piece]
    streamed: bool
    sources: list[Source]
    notes: Notes
