"""A first look at all rows, for what must be known before they can be encoded. Profiles add."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from reportgen.columns.model_columns import ModelColumns, Run
from reportgen.core import arrays
from reportgen.core.arrays import Array, add_by_key, run_starts
from reportgen.dataset.rows import GroupKey, Rows
from reportgen.dataset.same_examples import Traces, traces_of
from reportgen.errors import InputError
from reportgen.identity import followed_by
from reportgen.read.cells.labels import ByClass, Labels
from reportgen.read.cells.spelling import loose
from reportgen.read.limits import MOST_CLASSES, MOST_GROUPS, MOST_MODELS, MOST_RUNS
from reportgen.read.vocabulary import NEGATIVE_WORDS
from reportgen.words.messages import listed, option, quoted, tr

MOST_KEPT_HASHES = 200_000
_SUM_TOLERANCE = 0.02  # Files often round their probabilities.
_ENOUGH_SCORES = 1 << 21  # to tell which column goes with which prediction


@dataclass(frozen=True)
class ScoreStats:
    """Some rows' scores: how many rows, each column's sum, and the range of them all."""

    rows: int
    sums: Array
    low: float
    high: float

    def __add__(self, other: "ScoreStats") -> "ScoreStats":
        low, high = min(self.low, other.low), max(self.high, other.high)
        return ScoreStats(self.rows + other.rows, self.sums + other.sums, low, high)

    @property
    def within_unit(self) -> bool:
        """Tell whether all lie from 0 to 1."""
        return self.low >= 0 and self.high <= 1


@dataclass(frozen=True)
class Distinct:
    """The distinct hashes of ids or clusters. A sum keeps the smallest only: the same sample of every part."""

    hashes: Array
    repeats: bool

    @classmethod
    def of(cls, hashes: Array) -> "Distinct":
        """Find the distinct ones."""
        ordered = np.sort(hashes)
        starts = run_starts(ordered)
        return cls(ordered[starts], len(starts) < len(hashes))

    def __add__(self, other: "Distinct") -> "Distinct":
        both = Distinct.of(np.concatenate([self.hashes, other.hashes]))
        return Distinct(both.hashes[:MOST_KEPT_HASHES], self.repeats or other.repeats or both.repeats)


@dataclass(frozen=True)
class Profile:
    """What the rows of one run, or of one model, hold."""

    model: ModelColumns
    rows: int
    truth: Counter[str]
    pred: Counter[str] | None
    scores: ScoreStats | None
    sums_to_one: bool
    by_pred: dict[str, ScoreStats]  # the scores of the rows predicted as each label
    groups: dict[GroupKey, set[str]]
    clusters: Distinct | None
    ids: Distinct | None
    ids_in_folds: Distinct | None  # (id, fold) pairs
    traces: Traces

    def __add__(self, other: "Profile") -> "Profile":
        return Profile(
            self.model,
            self.rows + other.rows,
            _add_tallies(self.truth, other.truth),
            None if self.pred is None or other.pred is None else _add_tallies(self.pred, other.pred),
            self.scores and other.scores and self.scores + other.scores,
            self.sums_to_one and other.sums_to_one,
            add_by_key(self.by_pred, other.by_pred),
            add_by_key(self.groups, other.groups, set.union),
            self.clusters and other.clusters and self.clusters + other.clusters,
            self.ids and other.ids and self.ids + other.ids,
            self.ids_in_folds and other.ids_in_folds and self.ids_in_folds + other.ids_in_folds,
            add_by_key(self.traces, other.traces, followed_by),
        )

    @property
    def labels(self) -> set[str]:
        """Return the labels of the truth and the predictions."""
        return self.truth.keys() | (self.pred or {})

    @property
    def named_by_scores(self) -> tuple[str, ...]:
        """Return the classes that the score columns name, if they use the same words as the labels."""
        names, labels = self.model.score_classes, set(map(loose, self.labels))
        if len(names) == 1:
            return () if names[0].casefold() in NEGATIVE_WORDS and loose(names[0]) not in labels else names
        return names if labels <= set(map(loose, names)) else ()

    def error(self, problem: str) -> InputError:
        """Make an error that names the model's table."""
        return self.model.table.error(problem)


def _add_tallies(a: Counter[str], b: Counter[str]) -> Counter[str]:
    total = a.copy()
    total.update(b)  # Unlike `+`, this keeps a label that has a column and no rows.
    return total


def _tally(labels: Labels | ByClass, count: Array | None = None) -> Counter[str]:
    if isinstance(labels, ByClass):
        amounts = np.count_nonzero(labels.values, axis=1).tolist()
    elif count is None:
        amounts = arrays.tally(labels.codes, None, len(labels.names)).astype(int).tolist()
    else:
        amounts = np.bincount(labels.codes, count, len(labels.names)).tolist()
    tally: Counter[str] = Counter()
    for name, amount in zip(labels.names, amounts, strict=True):
        if name is not None and (amount or isinstance(labels, ByClass)):
            tally[name] += amount
    return tally


def _scores_by_pred(pred: Labels, values: Array) -> dict[str, ScoreStats]:
    step = 1 if len(values) == 1 else (values.size // _ENOUGH_SCORES) | 1
    size, codes, values = len(pred.names), pred.codes[::step].astype(np.intp), values[:, ::step]
    rows, sums = np.bincount(codes, minlength=size), np.array([np.bincount(codes, column, size) for column in values])
    low, high = np.full(size, np.inf), np.full(size, -np.inf)
    if len(values) == 1:
        np.minimum.at(low, codes, values[0])
        np.maximum.at(high, codes, values[0])
    result: dict[str, ScoreStats] = {}
    for at in np.flatnonzero(rows).tolist():
        label, stats = pred.names[at] or "", ScoreStats(int(rows[at]), sums[:, at], float(low[at]), float(high[at]))
        result[label] = result[label] + stats if label in result else stats
    return result


def profile_of(rows: Rows) -> Profile:
    """Take stock of some of a run's rows."""
    model, scores, sums_to_one, by_pred = rows.model, None, False, {}
    if rows.scores is not None:
        values = rows.scores.values
        scores = ScoreStats(len(rows), np.empty(0), float(values.min()), float(values.max()))
        tolerance = max(_SUM_TOLERANCE, min(0.1, 0.005 * len(values)))
        sums_to_one = len(values) > 1 and scores.within_unit and bool(np.abs(values.sum(axis=0) - 1).max() <= tolerance)
        if isinstance(rows.pred, Labels) and len(model.score_classes) != 1:
            by_pred = _scores_by_pred(rows.pred, values)
    ids_in_folds = None
    if rows.ids is not None and model.ids_number_examples and (folds := rows.groups.get(GroupKey("fold"))):
        fold_hashes = pl.Series(folds.names, dtype=pl.String).hash().to_numpy()
        ids_in_folds = Distinct.of(rows.ids * np.uint64(31) + fold_hashes[folds.codes])
    truth, pred = _tally(rows.truth, rows.count), _tally(rows.pred) if rows.pred else None
    groups = {key: labels.used() for key, labels in rows.groups.items()}
    clusters, ids = (None if hashes is None else Distinct.of(hashes) for hashes in (rows.cluster, rows.ids))
    return Profile(
        model,
        len(rows),
        truth,
        pred,
        scores,
        sums_to_one,
        by_pred,
        groups,
        clusters,
        ids,
        ids_in_folds,
        traces_of(rows),
    )


def check_limit(what: str, names: Collection[str], most: int, remedy: str) -> None:
    """Refuse more than `most` models, classes or groups."""
    if len(names) > most:
        examples = listed(sorted(names)[:4])
        raise InputError(
            tr(
                "There are more than {most:,} {what}, which is the limit: {examples} and so on. {remedy}",
                most=most,
                what=what,
                examples=examples,
                remedy=remedy,
            ),
        )


def check_limits(profiles: Mapping[Run, Profile]) -> None:
    """Refuse too many models, classes or groups. A stream does so as it goes, before they fill the memory."""
    models, runs = {run.model for run in profiles}, ["/".join(filter(None, run)) for run in profiles]
    check_limit(
        tr("models"),
        models,
        MOST_MODELS,
        tr("Compare fewer at a time; or is {option:model} the right column?"),
    )
    check_limit(tr("runs (models x seeds x splits)"), runs, MOST_RUNS, tr("Check {option:seed} and {option:split}."))
    labels = set[str]().union(*(profile.labels for profile in profiles.values()))
    check_limit(tr("classes"), labels, MOST_CLASSES, tr("These look like ids: check {option:truth} and {option:pred}."))
    for key in {key for profile in profiles.values() for key in profile.groups}:
        names = set[str]().union(*(profile.groups.get(key, ()) for profile in profiles.values()))
        what = tr("values of {key}", key=quoted(key.name)) if key.name else tr(f"{key.kind}s")
        check_limit(what, names, MOST_GROUPS, tr("Give a coarser {flag} column.", flag=option(key.kind)))
