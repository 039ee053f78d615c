"""A first look at all rows, for what must be known before they can be encoded. Profiles add."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from reportgen.columns.model_columns import ModelColumns
from reportgen.core.arrays import Array, add_by_key, run_starts, tally, to_single_precision
from reportgen.dataset.design.seeds import GroupIdentities, identify_groups
from reportgen.dataset.reading.rows import FOLDS, HASH_MULTIPLIER, Answers, GroupKey, Rows, hash_names
from reportgen.dataset.spans.schemes import SchemeCounts
from reportgen.dataset.spans.scores import SpanScores
from reportgen.errors import InputError
from reportgen.identity import followed_by
from reportgen.read.cells.labels import ByClass, Labels
from reportgen.read.cells.spans import Spans
from reportgen.read.cells.spelling import loose
from reportgen.read.vocabulary import NEGATIVE_WORDS

MOST_KEPT_HASHES = 200_000
_MOST_STRATA = 16  # So few distinct weights are those of the strata that the rows were drawn from.
_ROWS_TO_PROBE = 4096
_ENOUGH_SCORES = 1 << 21  # to tell which column goes with which prediction

# Files often round their probabilities, so a row's sum may miss 1 by this much for each class, within these bounds.
_ROUNDING_PER_CLASS = 0.005
_LEAST_SUM_TOLERANCE = 0.02
_MOST_SUM_TOLERANCE = 0.1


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


def merge_by_model(runs: Sequence[Profile]) -> list[Profile]:
    """Add up the profiles of each model's runs."""
    merged: dict[str, Profile] = {}
    for run in runs:
        name = run.model.name
        merged[name] = merged[name] + run if name in merged else run
    return list(merged.values())


def profile_of(rows: Rows) -> Profile:
    """Take stock of some of a run's rows."""
    scores = _score_range(rows)
    unknown_flags, zero_flags = _count_flags(rows.truth)
    # What is predicted for a row without a truth makes no class.
    is_undecided = rows.is_undecided
    decided = rows if is_undecided is None else rows.take(np.flatnonzero(~is_undecided))
    return Profile(
        model=rows.model,
        rows=len(rows),
        truth=_count_labels(rows.truth, rows.count),
        unknown_flags=unknown_flags,
        zero_flags=zero_flags,
        pred=None if decided.pred is None else _count_labels(decided.pred),
        ratings={rater: _count_labels(labels) for rater, labels in (rows.ratings or {}).items()},
        read_by=Counter() if decided.read_by is None else _count_labels(decided.read_by, decided.count),
        true_schemes=SchemeCounts.of(rows.truth) if isinstance(rows.truth, Spans) else None,
        predicted_schemes=SchemeCounts.of(rows.pred) if isinstance(rows.pred, Spans) else None,
        span_scores=SpanScores.of(rows.pred) if isinstance(rows.pred, Spans) else None,
        scores=scores,
        score_scale=_score_scale(rows, scores),
        sums_to_one=scores is not None and scores.within_unit and _sums_to_one(rows),
        scores_by_pred=_scores_by_pred(decided),
        groups={key: labels.used() for key, labels in rows.groups.items()},
        weights=_few_weights(rows.weight),
        clusters=None if rows.cluster is None else DistinctHashes.of(rows.cluster),
        ids=None if rows.ids is None else DistinctHashes.of(rows.ids),
        id_sequence=None if rows.ids is None else IdSequence.of(rows.ids),
        ids_in_folds=_ids_in_folds(rows),
        ids_by_sample=_ids_by_sample(rows),
        group_identities=identify_groups(rows),
    )


def _count_labels(labels: Answers, count: Array | None = None) -> Counter[str]:
    """Count the rows of each label, each as `count` examples. A label that has a column is kept even with none."""
    if isinstance(labels, Spans):
        return _count_labels(labels.types)
    has_column_each = isinstance(labels, ByClass)
    if isinstance(labels, ByClass):
        amounts = np.count_nonzero(labels.values, axis=1).tolist()
    elif count is None:
        amounts = tally(labels.codes, None, len(labels.names)).astype(int).tolist()
    else:
        amounts = np.bincount(labels.codes, count, len(labels.names)).tolist()
    counts: Counter[str] = Counter()
    for name, amount in zip(labels.names, amounts, strict=True):
        if name is not None and (amount or has_column_each):
            counts[name] += amount
    return counts


def _count_flags(truth: Answers) -> tuple[int, int]:
    """Count the flags of a multilabel truth that are unknown, and those that are 0."""
    if not isinstance(truth, ByClass):
        return 0, 0
    unknown = 0 if truth.is_unknown is None else int(np.count_nonzero(truth.is_unknown))
    return unknown, truth.values.size - int(np.count_nonzero(truth.values)) - unknown


def _few_weights(weights: Array | None) -> frozenset[float] | None:
    """Collect the distinct weights, unless they are many. A row without a weight has 1."""
    if weights is None:
        return frozenset([1.0])
    if len(np.unique(weights[:_ROWS_TO_PROBE])) > _MOST_STRATA:  # This spares sorting them all.
        return None
    distinct = np.unique(weights)
    return frozenset(distinct.tolist()) if len(distinct) <= _MOST_STRATA else None


def _join_weights(first: frozenset[float] | None, second: frozenset[float] | None) -> frozenset[float] | None:
    if first is None or second is None or len(first | second) > _MOST_STRATA:
        return None
    return first | second


def _score_range(rows: Rows) -> ScoreStats | None:
    """Find the lowest and the highest of all scores."""
    if rows.scores is None:
        return None
    values = rows.scores.values
    return ScoreStats(rows=len(rows), sums=np.empty(0), low=float(values.min()), high=float(values.max()))


def _score_scale(rows: Rows, stats: ScoreStats | None) -> ScoreScale | None:
    """Count the scores that lie outside 0 to 1, and probe their precision."""
    if rows.scores is None or stats is None:
        return None
    values = rows.scores.values
    outside = 0 if stats.within_unit else np.count_nonzero(values < 0) + np.count_nonzero(values > 1)
    probed = values[:, :: len(rows) // _ROWS_TO_PROBE + 1]
    return ScoreScale(
        count=values.size,
        outside_unit=int(outside),
        are_single_precision=bool((to_single_precision(probed) == probed).all()),
    )


def _sums_to_one(rows: Rows) -> bool:
    """Tell whether there are several scores, which add up to 1 in every row but for rounding."""
    if rows.scores is None or len(rows.scores.values) < 2:
        return False
    values = rows.scores.values
    tolerance = max(_LEAST_SUM_TOLERANCE, min(_MOST_SUM_TOLERANCE, _ROUNDING_PER_CLASS * len(values)))
    largest_miss = np.abs(values.sum(axis=0) - 1).max()
    return bool(largest_miss <= tolerance)


def _scores_by_pred(rows: Rows) -> dict[str, ScoreStats]:
    """Sum up the scores of the rows predicted as each label. That shows which class a score is for.

    A lone score gets its range too, and is skipped if its column names its class. Of many scores, a sample is taken.
    """
    if rows.scores is None or not isinstance(rows.pred, Labels) or len(rows.model.score_classes) == 1:
        return {}
    names = rows.pred.names
    is_lone = len(rows.scores.values) == 1
    step = 1 if is_lone else (rows.scores.values.size // _ENOUGH_SCORES) | 1
    codes = rows.pred.codes[::step].astype(np.intp)
    values = rows.scores.values[:, ::step]

    sizes = np.bincount(codes, minlength=len(names))
    sums = np.array([np.bincount(codes, column, len(names)) for column in values])
    low = np.full(len(names), np.inf)
    high = np.full(len(names), -np.inf)
    if is_lone:
        np.minimum.at(low, codes, values[0])
        np.maximum.at(high, codes, values[0])

    by_label: dict[str, ScoreStats] = {}
    for code in np.flatnonzero(sizes).tolist():
        label = names[code] or ""
        stats = ScoreStats(rows=int(sizes[code]), sums=sums[:, code], low=float(low[code]), high=float(high[code]))
        by_label[label] = by_label[label] + stats if label in by_label else stats
    return by_label


def _ids_in_folds(rows: Rows) -> DistinctHashes | None:
    """Hash each row's id together with its fold, where the ids number the examples."""
    folds = rows.groups.get(FOLDS)
    if folds is None or rows.ids is None or not rows.model.ids_number_examples:
        return None
    return DistinctHashes.of(rows.ids * np.uint64(HASH_MULTIPLIER) + hash_names(folds.names)[folds.codes])


def _ids_by_sample(rows: Rows) -> dict[str, int]:
    """Sum the hashed ids for each number of a sample. The sums are equal if every item has every answer."""
    if rows.sample is None or rows.ids is None:
        return {}
    names = sorted(rows.sample.used())
    places = np.array([names.index(name) if name in names else 0 for name in rows.sample.names])
    sums = np.zeros(len(names), np.uint64)
    np.add.at(sums, places[rows.sample.codes], rows.ids)
    return dict(zip(names, sums.tolist(), strict=True))
