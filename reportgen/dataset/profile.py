"""A first look at all rows, for what must be known before they can be encoded. Profiles add."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from reportgen.columns.model_columns import ModelColumns
from reportgen.core.arrays import Array, add_by_key
from reportgen.dataset.rows import GroupKey, Rows
from reportgen.errors import InputError, listed, option, quoted
from reportgen.read.labels import ByClass, Labels
from reportgen.read.limits import MOST_CLASSES, MOST_GROUPS, MOST_MODELS, MOST_STREAMED_IDS
from reportgen.read.spelling import loose
from reportgen.read.vocabulary import NEGATIVE_WORDS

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
class Profile:
    """What one model's rows hold."""

    model: ModelColumns
    rows: int
    truth: Counter[str]
    pred: Counter[str] | None
    scores: ScoreStats | None
    sums_to_one: bool
    by_pred: dict[str, ScoreStats]  # the scores of the rows predicted as each label
    groups: dict[GroupKey, set[str]]
    clusters: Array | None  # distinct hashes
    ids: Array | None
    ids_in_folds: Array | None  # distinct (id, fold) pairs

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
            _union(self.clusters, other.clusters),
            _union(self.ids, other.ids),
            _union(self.ids_in_folds, other.ids_in_folds),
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


def _union(a: Array | None, b: Array | None) -> Array | None:
    both = None if a is None or b is None else np.union1d(a, b)
    if both is not None and len(both) > MOST_STREAMED_IDS:
        raise InputError(
            f"A stream can keep track of {MOST_STREAMED_IDS:,} clusters or ids at most. Leave out {option('id')} "
            "(rows are then paired by their order), use coarser clusters, or read the data into memory."
        )
    return both


def _tally(labels: Labels | ByClass, count: Array | None = None) -> Counter[str]:
    if isinstance(labels, ByClass):
        amounts = np.count_nonzero(labels.values, axis=1).tolist()
    elif len(labels.names) == 2 and count is None:
        amounts = [len(labels.codes) - (ones := int(np.count_nonzero(labels.codes))), ones]  # faster than bincount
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
    """Take stock of some of a model's rows."""
    model, scores, sums_to_one, by_pred = rows.model, None, False, {}
    if rows.scores is not None:
        values = rows.scores.values
        scores = ScoreStats(len(rows), np.empty(0), float(values.min()), float(values.max()))
        tolerance = max(_SUM_TOLERANCE, min(0.1, 0.005 * len(values)))
        sums_to_one = len(values) > 1 and scores.within_unit and bool(np.abs(values.sum(axis=0) - 1).max() <= tolerance)
        if isinstance(rows.pred, Labels) and len(model.score_classes) != 1:
            by_pred = _scores_by_pred(rows.pred, values)
    ids = ids_in_folds = None
    if rows.ids is not None and model.ids_are_examples:
        ids, folds = np.unique(rows.ids), rows.groups.get(GroupKey("fold"))
        if folds and model.others["id"].found_by != "given":
            fold_hashes = pl.Series(folds.names, dtype=pl.String).hash().to_numpy()
            ids_in_folds = np.unique(rows.ids * np.uint64(31) + fold_hashes[folds.codes])
    truth, pred = _tally(rows.truth, rows.count), _tally(rows.pred) if rows.pred else None
    groups = {key: labels.used() for key, labels in rows.groups.items()}
    clusters = None if rows.cluster is None else np.unique(rows.cluster)
    return Profile(model, len(rows), truth, pred, scores, sums_to_one, by_pred, groups, clusters, ids, ids_in_folds)


def check_limit(what: str, names: Collection[str], most: int, remedy: str) -> None:
    """Refuse more than `most` models, classes or groups."""
    if len(names) > most:
        examples = listed(sorted(names)[:4])
        raise InputError(f"There are more than {most:,} {what}, which is the limit: {examples} and so on. {remedy}")


def check_limits(profiles: Mapping[str, Profile]) -> None:
    """Refuse too many models, classes or groups. A stream does so as it goes, before they fill the memory."""
    check_limit("models", profiles, MOST_MODELS, f"Compare fewer at a time; or is {option('model')} the right column?")
    labels = set[str]().union(*(profile.labels for profile in profiles.values()))
    check_limit("classes", labels, MOST_CLASSES, f"These look like ids: check {option('truth')} and {option('pred')}.")
    for key in {key for profile in profiles.values() for key in profile.groups}:
        names = set[str]().union(*(profile.groups.get(key, ()) for profile in profiles.values()))
        what = f"values of {quoted(key.name)}" if key.name else f"{key.kind}s"
        check_limit(what, names, MOST_GROUPS, f"Give a coarser {option(key.kind)} column.")
