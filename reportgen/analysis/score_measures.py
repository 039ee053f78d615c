"""Measures that come from ranking the scores, and each row's influence on them."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from reportgen.analysis.measure import Design, Key, Measure, balanced_trials
from reportgen.analysis.summary import Plan, Summary, is_class
from reportgen.core import intervals, rank_influence, ranking
from reportgen.core.arrays import Array, dot, in_parallel, ratio
from reportgen.core.rank_influence import Slots
from reportgen.core.sweep import Sweep, sweep
from reportgen.dataset.batch import Batch
from reportgen.results.records import Reason

AREAS = ("roc_auc", "average_precision")
# The micro average sorts every score of every class together, which would then be most of a run.
MOST_CLASSES_FOR_MICRO = 100
_AVERAGES = [Key(f"{area}_{average}") for area in AREAS for average in ("macro", "weighted")]


@dataclass(frozen=True)
class Sweeps:
    """One scope's sweeps, by class in the order of the score lines."""

    by_class: dict[int, Sweep]
    micro: Sweep | None
    class_rows: dict[int, tuple[float, float]]  # positive and negative rows; empty under clusters

    def influence(self, area: str, label: int | None) -> Slots:
        own = self.micro if label is None else self.by_class[label]
        assert own is not None
        if area == "roc_auc":
            return rank_influence.roc_auc_influence(own, None if label is None else self.class_rows.get(label))
        return rank_influence.average_precision_influence(own)

    def defined(self, area: str) -> dict[int, float]:
        values = {label: getattr(own, area) for label, own in self.by_class.items()}
        return {label: value for label, value in values.items() if not math.isnan(value)}

    def averages(self, area: str) -> tuple[float, float, float]:
        """The macro and weighted averages over classes that have the area, and their total support."""
        defined = self.defined(area)
        values = np.array(list(defined.values()))
        support = np.array([self.by_class[label].positives for label in defined])
        weighted = min(1.0, dot(values, support) / support.sum()) if defined else math.nan
        return float(ratio(values.sum(), len(values))), float(weighted), float(support.sum())


def make_sweeps(plan: Plan, summary: Summary, with_micro: bool) -> Sweeps:
    rankings, rows = summary.rankings, summary.support.rows.tolist()
    micro = None
    if with_micro and plan.setup.task != "binary" and 1 < len(rankings) <= MOST_CLASSES_FOR_MICRO:
        micro = sweep(ranking.merge(list(rankings.values())))
    class_rows = {} if plan.setup.clustered else {c: (rows[c], summary.total.rows - rows[c]) for c in rankings}
    return Sweeps({label: sweep(own) for label, own in rankings.items()}, micro, class_rows)


def _auc_interval(
    value: float, positives: float, negatives: float, variance: float, design: Design
) -> intervals.Interval:
    return intervals.roc_auc(value, variance, design.trials(positives), design.trials(negatives))


def _logit_interval(value: float, trials: float, variance: float, design: Design) -> intervals.Interval:
    return intervals.logit(value, variance, design.trials(trials))


def _class_measures(summary: Summary, sweeps: Sweeps, label: int, overall: bool) -> dict[Key, Measure]:
    own, support, total = sweeps.by_class[label], summary.support, summary.total
    positives = float(ratio(support.mass[label] ** 2, support.squares[label]))
    negatives = float(ratio((total.mass - support.mass[label]) ** 2, total.squares - support.squares[label]))
    reason: Reason = "no_negatives" if own.positives else "no_positives"
    squares = rank_influence.slot_squares(own)

    def variance(area: str) -> float:
        if math.isnan(getattr(own, area)):
            return math.nan
        return rank_influence.variance(sweeps.influence(area, label), squares)

    auc, ap = own.roc_auc, own.average_precision
    auc_variance, ap_variance = in_parallel(variance, AREAS, len(own.score))
    measures = {
        Key("roc_auc", label): Measure(auc, partial(_auc_interval, auc, positives, negatives), auc_variance, reason),
        Key("average_precision", label): Measure(ap, partial(_logit_interval, ap, positives), ap_variance, reason),
    }
    if overall:
        measures[Key("ks", label)] = Measure(own.ks, reason=reason)
        measures[Key("break_even", label)] = Measure(own.break_even, reason=reason)
    return measures


def score_measures(
    plan: Plan, summary: Summary, sweeps: Sweeps, labels: list[int], overall: bool
) -> dict[Key, Measure]:
    measures: dict[Key, Measure] = {}
    for label in labels:
        if label in sweeps.by_class:
            measures |= _class_measures(summary, sweeps, label, overall)
    if plan.setup.task == "binary" or not sweeps.by_class:
        return measures
    trials = balanced_trials(summary)
    for area in AREAS:
        macro, weighted, _ = sweeps.averages(area)
        values = {"macro": macro, "weighted": weighted}
        if sweeps.micro is not None:
            values["micro"] = getattr(sweeps.micro, area)
        for average, value in values.items():
            interval = partial(_logit_interval, value, trials)
            measures[Key(f"{area}_{average}")] = Measure(value, interval, reason="no_variation")
    return measures


class ScoreTracer:
    """Looks rows up in finished sweeps. The tables are made once, and serve every block of rows."""

    def __init__(self, sweeps: Sweeps, keys: set[Key], pair_weights: Array | None) -> None:
        """`pair_weights`, 1/support by class, asks for the sum that Hand and Till's AUC needs."""
        self._sweeps, self._pair_weights = sweeps, pair_weights
        self._lines = {label: line for line, label in enumerate(sweeps.by_class)}
        self._own = {
            key: sweeps.influence(key.metric, key.label).table()
            for key in keys
            if key.metric in AREAS and key.label is not None
        }
        self._micro = {area: sweeps.influence(area, None).table() for area in AREAS if Key(f"{area}_micro") in keys}
        self._shares = self._share_tables() if keys.intersection(_AVERAGES) else {}

    def _share_tables(self) -> dict[int, Array]:
        """For each class, a (5, slots) table: its share of the four averages, then the placements."""
        sweeps = self._sweeps
        scored = sweeps.defined("average_precision")
        tables = {label: np.zeros((5, 3 * len(sweeps.by_class[label].score) + 1)) for label in scored}
        for at, area in enumerate(AREAS):
            defined, (_, weighted, support) = sweeps.defined(area), sweeps.averages(area)
            for label, value in defined.items():
                own, table = sweeps.by_class[label], tables[label]
                influence, steps = sweeps.influence(area, label).table(), len(own.score)
                table[2 * at] = influence / len(defined)
                table[2 * at + 1] = influence * (own.positives / support)
                table[2 * at + 1, -steps:] += (value - weighted) / support  # A positive also moves the weights.
                if area == "roc_auc":
                    table[4, :-steps] = rank_influence.outranked_by(own).table()[:-steps]
        return tables

    def _slots(self, own: Sweep, batch: Batch, label: int) -> Array:
        assert batch.scores is not None
        return rank_influence.find_slots(own, batch.scores[self._lines[label]], is_class(batch, label))

    def per_class(self, batch: Batch, label: int) -> dict[Key, Array]:
        slots = self._slots(self._sweeps.by_class[label], batch, label)
        keys = (Key(area, label) for area in AREAS)
        return {key: self._own[key].take(slots) for key in keys if key in self._own}

    def _add_shares(self, batch: Batch, labels: list[int]) -> Array:
        assert batch.scores is not None
        shares, at_bottom = np.zeros((5, batch.size)), np.zeros((5, 1))
        for label in labels:
            own, table, scores = (self._sweeps.by_class[label], self._shares[label], batch.scores[self._lines[label]])
            # With many classes most rows score below every positive, and those all share the first slot.
            rows = np.flatnonzero(scores >= own.score[0])
            slots = rank_influence.find_slots(own, scores.take(rows), is_class(batch, label).take(rows))
            at_bottom += table[:, :1]
            for share, above_bottom in zip(shares, table - table[:, :1], strict=True):
                np.add.at(share, rows, above_bottom.take(slots))
        return shares + at_bottom

    def averages(self, batch: Batch) -> tuple[dict[Key, Array], float]:
        """Influences on the averaged areas, and this block's part of the sum of pairwise AUCs."""
        influences, pair_sum = {}, 0.0
        if self._shares:
            labels = list(self._shares)
            halves = in_parallel(
                partial(self._add_shares, batch), (labels[0::2], labels[1::2]), batch.size * len(labels)
            )
            shares = halves[0] + halves[1]
            influences = dict(zip(_AVERAGES, shares, strict=False))
            if self._pair_weights is not None:
                placed = shares[4] if batch.mass is None else shares[4] * batch.mass
                pair_sum = dot(placed, self._pair_weights[batch.truth])
        if self._micro and self._sweeps.micro is not None:
            micro = {area: np.zeros(batch.size) for area in self._micro}
            for label in self._lines:
                slots = self._slots(self._sweeps.micro, batch, label)
                for area, table in self._micro.items():
                    micro[area] += table.take(slots)
            influences |= {Key(f"{area}_micro"): influence for area, influence in micro.items()}
        return influences, pair_sum
