"""What must be known of all rows before they can be encoded. The profiles of different rows add."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from reportgen.columns.model_columns import ModelColumns
from reportgen.core.arrays import Array, add_by_key, run_starts
from reportgen.dataset.design.seeds import GroupIdentities
from reportgen.dataset.reading.rows import GroupKey
from reportgen.dataset.spans.schemes import SchemeCounts
from reportgen.dataset.spans.scores import SpanScores
from reportgen.errors import InputError
from reportgen.identity import followed_by
from reportgen.read.cells.spelling import loose
from reportgen.read.vocabulary import NEGATIVE_WORDS

MOST_KEPT_HASHES = 200_000
MOST_STRATA = 16  # So few distinct weights are those of the strata that the rows were drawn from.


@dataclass(frozen=True, kw_only=True)
class ScoreStats:
    """Some rows' scores: how many rows, each column's sum, and the range of them all."""

    rows: int
    sums: Array
    low: float
    high: float

    def __add__(self, other: "ScoreStats") -> "ScoreStats":
        return ScoreStats(
            rows=self.rows + other.rows,
            sums=self.sums + other.sums,
            low=min(self.low, other.low),
            high=max(self.high, other.high),
        )

    @property
    def within_unit(self) -> bool:
        """Tell whether all lie from 0 to 1."""
        return self.low >= 0 and self.high <= 1


@dataclass(frozen=True, kw_only=True)
class ScoreScale:
    """What the scores' values show of how they were made."""

    count: int
    outside_unit: int  # how many of them are below 0 or above 1
    are_single_precision: bool  # They were float32, whatever type they have been given since.

    def __add__(self, other: "ScoreScale") -> "ScoreScale":
        return ScoreScale(
            count=self.count + other.count,
            outside_unit=self.outside_unit + other.outside_unit,
            are_single_precision=self.are_single_precision and other.are_single_precision,
        )


@dataclass(frozen=True, kw_only=True)
class DistinctHashes:
    """The distinct hashes of ids or clusters. A sum keeps the smallest only: the same sample of every part."""

    hashes: Array  # sorted
    has_repeats: bool

    @classmethod
    def of(cls, hashes: Array) -> "DistinctHashes":
        """Find the distinct ones."""
        ordered = np.sort(hashes)
        starts = run_starts(ordered)
        return cls(hashes=ordered[starts], has_repeats=len(starts) < len(hashes))

    def __add__(self, other: "DistinctHashes") -> "DistinctHashes":
        both = DistinctHashes.of(np.concatenate([self.hashes, other.hashes]))
        return DistinctHashes(
            hashes=both.hashes[:MOST_KEPT_HASHES],
            has_repeats=self.has_repeats or other.has_repeats or both.has_repeats,
        )


@dataclass(frozen=True, kw_only=True)
class IdSequence:
    """Two sums of some rows' hashed ids, which tell whether other rows have the same ids, and in the same order."""

    rows: int
    total: int
    total_by_position: int  # of each id times its position

    @classmethod
    def of(cls, ids: Array) -> "IdSequence":
        """Sum the ids. Only the low 64 bits count."""
        positions = np.arange(len(ids), dtype=np.uint64)
        return cls(rows=len(ids), total=int(ids.sum()), total_by_position=int(np.einsum("n,n->", ids, positions)))

    def __add__(self, later: "IdSequence") -> "IdSequence":
        moved_down = later.total_by_position + self.rows * later.total
        return IdSequence(
            rows=self.rows + later.rows,
            total=(self.total + later.total) % 2**64,
            total_by_position=(self.total_by_position + moved_down) % 2**64,
        )


@dataclass(frozen=True, kw_only=True)
class Profile:
    """What the rows of one run, or of one model, hold. A field is None where they lack its column."""

    model: ModelColumns
    rows: int
    truth: Counter[str]  # the examples of each label
    unknown_flags: int  # cells of the truth that are -1 or -100
    zero_flags: int  # and those that are 0
    pred: Counter[str] | None  # the rows of each label
    ratings: dict[str, Counter[str]]  # by rater, the rows of each label
    read_by: Counter[str]  # the responses that each rule read
    true_schemes: SchemeCounts | None  # of entities
    predicted_schemes: SchemeCounts | None
    span_scores: SpanScores | None
    scores: ScoreStats | None  # without sums
    score_scale: ScoreScale | None
    sums_to_one: bool  # There are several scores, and in every row they are a distribution.
    scores_by_pred: dict[str, ScoreStats]  # of the rows predicted as each label
    groups: dict[GroupKey, set[str]]
    weights: frozenset[float] | None  # the distinct ones, where they are few; None where they are many
    clusters: DistinctHashes | None
    ids: DistinctHashes | None
    id_sequence: IdSequence | None
    ids_in_folds: DistinctHashes | None  # of (id, fold) pairs, where no fold may have an id twice
    ids_by_sample: dict[str, int]  # the sum of the ids that have an answer of each number
    group_identities: GroupIdentities

    def __add__(self, other: "Profile") -> "Profile":
        pred = None
        if self.pred is not None and other.pred is not None:
            pred = _add_tallies(self.pred, other.pred)
        return Profile(
            model=self.model,
            rows=self.rows + other.rows,
            truth=_add_tallies(self.truth, other.truth),
            unknown_flags=self.unknown_flags + other.unknown_flags,
            zero_flags=self.zero_flags + other.zero_flags,
            pred=pred,
            ratings=add_by_key(self.ratings, other.ratings),
            read_by=self.read_by + other.read_by,
            true_schemes=_add_if_both(self.true_schemes, other.true_schemes),
            predicted_schemes=_add_if_both(self.predicted_schemes, other.predicted_schemes),
            span_scores=_add_if_both(self.span_scores, other.span_scores),
            scores=_add_if_both(self.scores, other.scores),
            score_scale=_add_if_both(self.score_scale, other.score_scale),
            sums_to_one=self.sums_to_one and other.sums_to_one,
            scores_by_pred=add_by_key(self.scores_by_pred, other.scores_by_pred),
            groups=add_by_key(self.groups, other.groups, set.union),
            weights=_join_weights(self.weights, other.weights),
            clusters=_add_if_both(self.clusters, other.clusters),
            ids=_add_if_both(self.ids, other.ids),
            id_sequence=_add_if_both(self.id_sequence, other.id_sequence),
            ids_in_folds=_add_if_both(self.ids_in_folds, other.ids_in_folds),
            ids_by_sample=add_by_key(self.ids_by_sample, other.ids_by_sample, lambda a, b: (a + b) % 2**64),
            group_identities=add_by_key(self.group_identities, other.group_identities, followed_by),
        )

    @property
    def labels(self) -> set[str]:
        """Return the labels of the truth and the predictions."""
        return self.truth.keys() | (self.pred or {})

    @property
    def has_single_precision(self) -> bool:
        """Tell whether the scores were float32."""
        scale = self.score_scale or self.span_scores
        return scale is not None and scale.are_single_precision

    @property
    def has_repeated_ids(self) -> bool:
        """Tell whether some id is on more than one row."""
        return self.ids is not None and self.ids.has_repeats

    @property
    def named_by_scores(self) -> tuple[str, ...]:
        """Return the classes that the score columns name, if they use the same words as the labels."""
        names = self.model.score_classes
        labels = set(map(loose, self.labels))
        if len(names) == 1:
            is_unused_negative = names[0].casefold() in NEGATIVE_WORDS and loose(names[0]) not in labels
            return () if is_unused_negative else names
        return names if labels <= set(map(loose, names)) else ()

    def error(self, problem: str) -> InputError:
        """Make an error that names the model's table."""
        return self.model.table.error(problem)


_Addable = TypeVar("_Addable", ScoreStats, ScoreScale, DistinctHashes, IdSequence, SchemeCounts, SpanScores)


def _add_if_both(first: _Addable | None, second: _Addable | None) -> _Addable | None:
    if first is None or second is None:
        return None
    return first + second


def _add_tallies(first: Counter[str], second: Counter[str]) -> Counter[str]:
    total = first.copy()
    total.update(second)  # Unlike `+`, this keeps a label that has a column and no rows.
    return total


def _join_weights(first: frozenset[float] | None, second: frozenset[float] | None) -> frozenset[float] | None:
    if first is None or second is None or len(first | second) > MOST_STRATA:
        return None
    return first | second


def merge_by_model(runs: Sequence[Profile]) -> list[Profile]:
    """Add up the profiles of each model's runs."""
    merged: dict[str, Profile] = {}
    for run in runs:
        name = run.model.name
        merged[name] = merged[name] + run if name in merged else run
    return list(merged.values())
