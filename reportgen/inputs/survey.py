"""A first look at all rows, for what must be settled before counting. Surveys add."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from reportgen.batch import Array
from reportgen.errors import InputError, quoted
from reportgen.inputs.cells import Labels, Lines
from reportgen.inputs.limits import MOST_CLASSES, MOST_GROUPS, MOST_MODELS, MOST_STREAMED_IDS
from reportgen.inputs.rows import GroupKey, Rows, too_many

_SUM_TOLERANCE = 0.02  # Files often round their probabilities.


@dataclass(frozen=True)
class Scores:
    """Some rows' scores: how many, each line's sum, and the range of them all."""

    rows: int
    sums: Array
    low: float
    high: float

    def __add__(self, other: "Scores") -> "Scores":
        sums = self.sums + other.sums if len(self.sums) == len(other.sums) else self.sums
        return Scores(self.rows + other.rows, sums, min(self.low, other.low), max(self.high, other.high))

    @property
    def within_unit(self) -> bool:
        return self.low >= 0 and self.high <= 1


@dataclass(frozen=True)
class Facts:
    """About one model."""

    origin: int  # the index of its first table
    rows: int
    truth: Counter[str]
    pred: Counter[str] | None
    scores: Scores | None
    sums_to_one: bool
    by_pred: dict[str, Scores]
    groups: dict[GroupKey, set[str]]
    clusters: Array | None  # distinct hashes
    ids: Array | None
    placed_ids: Array | None  # distinct (id, fold) pairs


@dataclass(frozen=True)
class Survey:
    models: dict[str, Facts] = field(default_factory=dict)
    dropped: Counter[str] = field(default_factory=Counter)  # by table


@dataclass(frozen=True)
class Wants:
    """The costlier facts are gathered only where a decision needs them."""

    by_pred: bool
    ids: bool
    placed_ids: bool


def _tally(labels: Labels | Lines, count: Array | None = None) -> Counter[str]:
    tally: Counter[str] = Counter()
    if isinstance(labels, Lines):
        for label, amount in zip(labels.names, np.count_nonzero(labels.values, axis=1).tolist(), strict=True):
            tally[label] += amount
        return tally
    if len(labels.names) == 2 and count is None:
        amounts = [len(labels.codes) - (ones := int(np.count_nonzero(labels.codes))), ones]
    else:
        amounts = np.bincount(labels.codes, count, len(labels.names)).tolist()
    for name, amount in zip(labels.names, amounts, strict=True):
        if amount and name is not None:
            tally[name] += amount
    return tally


def _by_pred(pred: Labels, values: Array) -> dict[str, Scores]:
    size, codes = len(pred.names), pred.codes.astype(np.intp)
    rows, sums = (np.bincount(codes, minlength=size), np.array([np.bincount(codes, line, size) for line in values]))
    low, high = np.full(size, np.inf), np.full(size, -np.inf)
    if len(values) == 1:
        np.minimum.at(low, codes, values[0])
        np.maximum.at(high, codes, values[0])
    result: dict[str, Scores] = {}
    for at in np.flatnonzero(rows).tolist():
        name, own = pred.names[at] or "", Scores(int(rows[at]), sums[:, at], float(low[at]), float(high[at]))
        result[name] = result[name] + own if name in result else own
    return result


def _placed(rows: Rows) -> Array | None:
    folds = rows.groups.get(GroupKey("fold"))
    if rows.identity is None or folds is None:
        return None
    return np.unique(
        rows.identity * np.uint64(31) + pl.Series(folds.names, dtype=pl.String).hash().to_numpy()[folds.codes]
    )


def facts_of(rows: Rows, origin: int, wants: Wants) -> Facts:
    scores, sums_to_one, by_pred = None, False, {}
    if rows.scores is not None:
        values = rows.scores.values
        scores = Scores(rows.size, np.empty(0), float(values.min()), float(values.max()))
        tolerance = max(_SUM_TOLERANCE, min(0.1, 0.005 * len(values)))
        sums_to_one = len(values) > 1 and scores.within_unit and bool(np.abs(values.sum(axis=0) - 1).max() <= tolerance)
        if wants.by_pred and isinstance(rows.pred, Labels):
            by_pred = _by_pred(rows.pred, values)
    return Facts(
        origin,
        rows.size,
        _tally(rows.truth, rows.count),
        None if rows.pred is None else _tally(rows.pred),
        scores,
        sums_to_one,
        by_pred,
        {key: labels.used() for key, labels in rows.groups.items()},
        None if rows.cluster is None else np.unique(rows.cluster),
        np.unique(rows.identity) if wants.ids and rows.identity is not None else None,
        _placed(rows) if wants.placed_ids else None,
    )


def _summed(a: Counter[str], b: Counter[str]) -> Counter[str]:
    """Unlike `+`, keeps a label that has a column and no rows."""
    total = a.copy()
    total.update(b)
    return total


def _distinct(a: Array | None, b: Array | None) -> Array | None:
    both = None if a is None or b is None else np.union1d(a, b)
    if both is not None and len(both) > MOST_STREAMED_IDS:
        raise InputError(
            f"A stream can keep track of {MOST_STREAMED_IDS:,} clusters or ids at most. Leave out --id "
            "(rows are then paired by their order), use coarser clusters, or read the data into memory."
        )
    return both


def _merged_facts(a: Facts, b: Facts) -> Facts:
    shared = {name: a.by_pred[name] + b.by_pred[name] for name in a.by_pred.keys() & b.by_pred.keys()}
    return Facts(
        a.origin,
        a.rows + b.rows,
        _summed(a.truth, b.truth),
        None if a.pred is None or b.pred is None else _summed(a.pred, b.pred),
        a.scores and b.scores and a.scores + b.scores,
        a.sums_to_one and b.sums_to_one,
        a.by_pred | b.by_pred | shared,
        {key: names | b.groups[key] for key, names in a.groups.items()},
        _distinct(a.clusters, b.clusters),
        _distinct(a.ids, b.ids),
        _distinct(a.placed_ids, b.placed_ids),
    )


def check_limits(models: Mapping[str, Facts]) -> None:
    if len(models) > MOST_MODELS:
        raise too_many("models", list(models), MOST_MODELS, "Compare fewer at a time; or is --model the right column?")
    for facts in models.values():
        if len(labels := facts.truth.keys() | (facts.pred or {})) > MOST_CLASSES:
            raise too_many("classes", sorted(labels), MOST_CLASSES, "These look like ids: check --truth and --pred.")
        for key, names in facts.groups.items():
            if len(names) > MOST_GROUPS:
                what = f"values of {quoted(key.column)}" if key.column else f"{key.kind}s"
                raise too_many(what, sorted(names), MOST_GROUPS, f"Give a coarser --{key.kind} column.")


def merge_surveys(a: Survey, b: Survey) -> Survey:
    shared = {name: _merged_facts(facts, b.models[name]) for name, facts in a.models.items() if name in b.models}
    merged = Survey(a.models | b.models | shared, a.dropped + b.dropped)
    check_limits(merged.models)
    return merged
