"""Validated data: what `dataset` hands to `analysis`. Nothing after this point validates again."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from reportgen.columns.model_columns import Feature
from reportgen.core.arrays import Array, to_single_precision
from reportgen.core.hashing import mix
from reportgen.core.matches import Matches
from reportgen.dataset.notes import Notes
from reportgen.read.table import as_array
from reportgen.results.records import AnswersRead, Source
from reportgen.study import Study
from reportgen.tasks import Task


class Scope(NamedTuple):
    """One model's rows: all of them, or one group's. With `seed`, those of one training run."""

    model: str
    by: str | None = None  # the column of a grouping
    group: int | None = None  # a place in that grouping's names
    seed: int | None = None  # a place in the names of the study's seeds

    @property
    def run(self) -> "Scope":
        """Return the scope of all the rows that this one is a group of."""
        return Scope(self.model, seed=self.seed)


class ClassScores(NamedTuple):
    """Some rows' scores for one class. `Batch` says what the mass and the squares are."""

    scores: Array
    has_class: Array
    mass: Array | None
    squares: Array | None


@dataclass(frozen=True)
class Batch:
    """Some of one run's rows. A field is None where the input has nothing for it.

    Rows are the last axis of every array. Below, n counts the rows, K the classes, and S the classes with a score.
    """

    truth: Array  # (n,) class codes; multilabel (K, n) booleans
    pred: Array | None = None  # shaped like truth; the code K stands for no valid answer
    matches: Matches | None = None  # of entities. Truth and pred then only mark the types that each sentence has.
    scored_matches: Matches | None = None  # where spans have scores: those of all spans, also under the threshold
    is_known: Array | None = None  # (K, n), if some labels' truth is not. There, truth and pred are False.
    scores: Array | None = None  # (S, n), for each class of Model.scored
    score_is_probability: bool = False  # The task is binary, and its one score is the positive class's probability.
    probability_of_prediction: Array | None = None  # (n,), in a multiclass task
    majority: Array | None = None  # (n,): how right the vote of each row's item is, from 0 to 1
    count: Array | None = None  # how many examples each row stands for
    weight: Array | None = None  # sampling weights
    cluster: Array | None = None  # a number that the rows of one cluster share
    ids: Array | None = None  # hashes, where rows can be paired by id
    groups: Mapping[str, Array] = field(default_factory=dict)  # by column, codes into Grouping.names
    shown: pl.DataFrame | None = None  # the --show columns
    tag_places: Array | None = None  # with those, for each sentence: a byte a true tag, which is 0 for padding
    row_numbers: range | Array = range(0)  # each row's position in its table, from 1 below the header
    positions: range | Array = range(0)  # and in its run, from 0. They rise within a batch.
    value: Array | None = None  # what each row is worth
    pictures: pl.DataFrame | None = None  # folder and path
    features: pl.DataFrame | None = None  # the columns to search, by name
    ratings: Array | None = None  # (raters, n). A label that is no class has a code above K.
    is_undecided: Array | None = None  # The raters have no majority, so `truth` means nothing. See `Dataset.rated`.

    @property
    def size(self) -> int:
        """Count the rows."""
        return int(self.truth.shape[-1])

    @property
    def probability(self) -> Array | None:
        """Return each row's probability: in a binary task of the positive class, and otherwise of the prediction."""
        if self.score_is_probability and self.scores is not None:
            return np.asarray(self.scores[0])
        return self.probability_of_prediction

    @cached_property
    def mass(self) -> Array | None:
        """Return what each row adds to a count, or None when that is 1 throughout."""
        if self.weight is None:
            return self.count
        if self.count is None:
            return self.weight
        return np.multiply(self.count, self.weight)

    @cached_property
    def squares(self) -> Array | None:
        """Return what each row adds to a variance: a count multiplies its term, and a weight is squared in it."""
        if self.weight is None or self.mass is None:
            return self.count
        return np.multiply(self.mass, self.weight)

    @cached_property
    def is_wrong(self) -> Array:
        """Mark the rows whose prediction is not the truth. Of a row's labels or entities, any wrong one counts."""
        if self.matches is not None:
            return np.asarray(self.matches.errors_by_row > 0)
        differs = self.truth != self.pred
        return np.asarray(differs.any(axis=0) if differs.ndim == 2 else differs)

    def hashes(self) -> Array:
        """Hash each row's id, or else its number, so that a stream samples the same rows."""
        if self.ids is not None:
            return mix(self.ids)
        return mix(as_array(self.row_numbers).astype(np.uint64))

    def uniform_numbers(self) -> Array:
        """Give each row a number from 0 to 1 that is as good as random, and the same on every pass."""
        return np.asarray(self.hashes() / 2.0**64)

    def is_class(self, label: int) -> Array:
        """Mark the rows that truly have this class."""
        return np.asarray(self.truth[label] if self.truth.ndim == 2 else self.truth == label)

    def known_rows(self, label: int) -> Array | slice:
        """Select the rows for which it is known whether they have this class."""
        return slice(None) if self.is_known is None else np.flatnonzero(self.is_known[label])

    def class_scores(self, column: int, label: int, with_squares: bool = True) -> "ClassScores":
        """Return one column of the scores, and what goes with it, for the rows whose truth is known."""
        assert self.scores is not None
        rows = self.known_rows(label)
        mass = None if self.mass is None else self.mass[rows]
        squares = None
        if with_squares:
            squares = mass if self.squares is self.mass or self.squares is None else self.squares[rows]
        return ClassScores(self.scores[column][rows], self.is_class(label)[rows], mass, squares)

    def take(self, rows: Array | slice) -> "Batch":
        """Select rows, for counting only: groups, other cells and row numbers stay behind."""

        def taken(array: Array | None) -> Any:
            if array is None:
                return None
            return array[..., rows] if isinstance(rows, slice) else array.take(rows, axis=-1)

        matches = scored_matches = None if self.matches is None else self.matches.take(rows)
        if self.scored_matches is not self.matches:
            scored_matches = None if self.scored_matches is None else self.scored_matches.take(rows)
        return Batch(
            truth=taken(self.truth),
            pred=taken(self.pred),
            matches=matches,
            scored_matches=scored_matches,
            is_known=taken(self.is_known),
            scores=taken(self.scores),
            score_is_probability=self.score_is_probability,
            probability_of_prediction=taken(self.probability_of_prediction),
            majority=taken(self.majority),
            count=taken(self.count),
            weight=taken(self.weight),
            cluster=taken(self.cluster),
            ids=taken(self.ids),
            value=taken(self.value),
            ratings=taken(self.ratings),
        )

    def select(self, rows: Array) -> "Batch":
        """Select rows with all that is known of them."""
        return replace(
            self.take(rows),
            groups={column: codes[rows] for column, codes in self.groups.items()},
            shown=None if self.shown is None else self.shown[rows],
            row_numbers=as_array(self.row_numbers)[rows],
            positions=as_array(self.positions)[rows],
            pictures=None if self.pictures is None else self.pictures[rows],
            features=None if self.features is None else self.features[rows],
        )


@dataclass(frozen=True)
class Model:
    """What holds for all of a model's batches."""

    name: str
    scored: tuple[int, ...] = ()  # the classes of Batch.scores, in the file's order; all types, if spans have scores
    probabilities: bool = False  # The scores are probabilities.
    threshold: float | None = None  # set when the predictions were cut from scores
    threshold_chosen: bool = False  # An option gave it or tuned it, so it is not the default.
    has_own_predictions: bool = False  # The input has predicted labels, whether or not a threshold replaces them.
    # Counted rows have lost their identity, so they can be paired only with models of the same count table.
    count_table: str = ""
    features: tuple[Feature, ...] = ()  # the columns to search for weak spots
    items: int | None = None  # where the rows are several answers to each
    has_single_precision: bool = False  # The scores were float32.
    answers: AnswersRead | None = None  # how its responses were read, if it has any

    def as_scores(self, thresholds: Array | float) -> Array:
        """Bring thresholds to the precision of the scores. The float32 0.7 is under 0.7, yet it means the same."""
        return to_single_precision(thresholds) if self.has_single_precision else np.asarray(thresholds)


class Panel(NamedTuple):
    """The raters."""

    names: tuple[str, ...]
    codes: int  # Every rating's code is below this.
    decides_truth: bool  # The truth is their majority.


@dataclass(frozen=True, kw_only=True)
class Setup:
    """All that is known before counting starts."""

    task: Task
    study: Study
    classes: tuple[str, ...]  # A class's code is its place here.
    positive: int | None  # the positive class's code, if the task has one
    models: tuple[Model, ...]
    positive_guessed: bool = False  # as the rarer class, for want of any better clue
    checks_answers: bool = False  # The predictions were held against a list of classes.
    has_unanswered: bool = False  # Some of them were none of the classes.
    has_unknown_labels: bool = False  # Some rows' truth is not known for some labels.
    is_strict: bool = False  # Ill-formed tags make no entity.
    is_ordered: bool = False  # The classes are grades.
    axes_guessed: bool = False  # A confusion matrix did not say which of its axes is the truth.
    has_label_counts_only: bool = False  # Some model does not say which labels share an example.
    shown_columns: tuple[str, ...] = ()  # of --show
    raters: Panel | None = None
    has_pictures: bool = False
    pictures_in: str | None = None  # a folder that they may come from, besides their data file's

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
    streamed: bool  # The pieces read their files again whenever they are loaded.
    sources: list[Source]  # the files, and the roles of their columns
    notes: Notes
    # With raters: the same pieces, but with the rows that have no majority, which `pieces` leaves out.
    rated: Sequence[Piece] = ()
