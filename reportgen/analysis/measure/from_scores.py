"""Measures that come from ranking the scores."""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.measure.measures import Jackknife, Key, Measure
from reportgen.analysis.measure.summary import Plan, Summary
from reportgen.catalogue import Name, Reason
from reportgen.core import intervals, rank_influence, ranking
from reportgen.core.arrays import at_once, dot, in_parallel, ratio
from reportgen.core.declarations import ScoreMetric
from reportgen.core.metrics import DECLARATIONS, call
from reportgen.core.rank_influence import Slots
from reportgen.core.sweep import Sweep, sweep

# The micro average sorts every score of every class together, which would then be most of a run.
_MOST_CLASSES_FOR_MICRO = 100
_MOST_FOR_BIAS = 1000  # positives; the bias falls as their inverse


def _declaration(name: Name) -> ScoreMetric:
    declaration = DECLARATIONS[name.base]
    assert isinstance(declaration, ScoreMetric)
    return declaration


@dataclass(frozen=True)
class Sweeps:
    """One scope's sweeps. A label of None stands for the micro average."""

    by_class: dict[int, Sweep]  # in the order of the score columns
    micro: Sweep | None
    class_rows: dict[int, tuple[float, float]]  # positive and negative rows; empty under clusters
    weighted: bool

    def of(self, label: int | None) -> Sweep:
        """Return one sweep."""
        found = self.micro if label is None else self.by_class[label]
        assert found is not None
        return found

    def value(self, name: Name, label: int | None) -> float:
        """Compute a metric on one sweep."""
        return float(call(_declaration(name).value, name, self.of(label)))

    def left_out(self, name: Name, label: int | None, most_positives: int) -> Slots | None:
        """Compute the jackknife, if the metric needs one and the positives are few."""
        function, swept = _declaration(name).left_out, self.of(label)
        if function is None or self.weighted or not 2 <= swept.positives < most_positives:
            return None
        falls: Slots = call(function, name, swept)
        return falls

    def bias(self, name: Name, label: int) -> float:
        """Estimate the bias of one class's value."""
        falls = self.left_out(name, label, _MOST_FOR_BIAS)
        return -sum(map(dot, falls, rank_influence.slot_squares(self.of(label)))) if falls else 0.0

    def influence(self, name: Name, label: int | None) -> Slots:
        """Compute the influence of a row in each slot, for averages and tests: the jackknife's in a sparse class."""
        return self.left_out(name, label, intervals.SPARSE_CLASS) or self.slopes(name, label)

    def slopes(self, name: Name, label: int | None) -> Slots:
        """Compute the value's slope in the weight of a row in each slot of one sweep."""
        declaration = _declaration(name)
        assert declaration.influence is not None
        influence: Slots = call(declaration.influence, name, self.of(label))
        if declaration.interval is intervals.delong and label is not None and self.class_rows:
            return rank_influence.with_delong_factors(influence, *self.class_rows[label])
        return influence

    def defined(self, name: Name) -> dict[int, float]:
        """Return a metric's value for each class that has one."""
        return {label: value for label in self.by_class if not math.isnan(value := self.value(name, label))}

    def averages(self, name: Name) -> tuple[float, float, float]:
        """Return the macro and weighted averages over the classes that have a value, and their total support."""
        defined = self.defined(name)
        values = np.array(list(defined.values()))
        support = np.array([self.by_class[label].positives for label in defined])
        weighted = min(name.metric.high, dot(values, support) / support.sum()) if defined else math.nan
        return float(ratio(values.sum(), len(values))), float(weighted), float(support.sum())


def make_sweeps(plan: Plan, summary: Summary, with_micro: bool) -> Sweeps:
    """Sweep the threshold through each class's ranking."""
    rankings, rows = summary.rankings, summary.support.rows.tolist()
    has_micro = with_micro and not plan.setup.task.has_positive_class and 1 < len(rankings) <= _MOST_CLASSES_FOR_MICRO
    by_class, micro = at_once(
        lambda: {label: sweep(ranked) for label, ranked in rankings.items()},
        lambda: sweep(ranking.merge(list(rankings.values()))) if has_micro else None,
        sum(len(ranked.negatives.scores) for ranked in rankings.values()),
    )
    class_rows = {} if plan.setup.study.clustered else {c: (rows[c], summary.total.rows - rows[c]) for c in rankings}
    return Sweeps(by_class, micro, class_rows, plan.setup.study.weighted)


def _class_measures(names: list[Name], summary: Summary, sweeps: Sweeps, label: int) -> dict[Key, Measure]:
    support, total, swept = summary.support, summary.total, sweeps.of(label)
    positives = float(ratio(support.mass[label] ** 2, support.squares[label]))
    negatives = float(ratio((total.mass - support.mass[label]) ** 2, total.squares - support.squares[label]))
    reason: Reason = "no_negatives" if swept.positives else "no_positives"
    squares = rank_influence.slot_squares(swept)

    def measure(name: Name) -> Measure:
        value, method = sweeps.value(name, label), _declaration(name).interval
        if method is None or math.isnan(value):
            return Measure.without_interval(value, reason)
        variance = rank_influence.variance(sweeps.slopes(name, label), squares)
        basis = intervals.Basis(value, variance, positives, name.metric.low, name.metric.high, negatives)
        return Measure(basis, method)

    measures = in_parallel(measure, names, len(swept.score))
    return {Key(str(name), label): found for name, found in zip(names, measures, strict=True)}


def _biases(name: Name, sweeps: Sweeps) -> dict[str, Jackknife]:
    """Average the classes' biases. They all point one way, so they outlast the noise that an average cancels."""
    labels = list(sweeps.defined(name))
    biases, support = [sweeps.bias(name, label) for label in labels], [sweeps.of(label).positives for label in labels]
    if not any(biases):
        return {}
    return {
        "macro": Jackknife(float(np.mean(biases))),
        "weighted": Jackknife(float(np.average(biases, weights=support))),
    }


def score_measures(
    plan: Plan,
    summary: Summary,
    sweeps: Sweeps,
    labels: list[int],
    overall: bool,
) -> dict[Key, Measure]:
    """Return the measures of `labels`, and the averages over all classes. Groups skip those without an interval."""
    names = [name for name, declaration in plan.declared(ScoreMetric) if overall or declaration.interval]
    measures: dict[Key, Measure] = {}
    for label in filter(sweeps.by_class.__contains__, labels):
        measures |= _class_measures(names, summary, sweeps, label)
    if plan.setup.task.has_positive_class or not sweeps.by_class:
        return measures
    for name in (name for name in names if name.metric.averages):
        macro, weighted, _ = sweeps.averages(name)
        values = {"macro": macro, "weighted": weighted}
        if sweeps.micro is not None:
            values["micro"] = sweeps.value(name, None)
        method, low, high = _declaration(name).interval, name.metric.low, name.metric.high
        if method in (intervals.delong, intervals.logit_by_positives):
            method = intervals.logit  # What these add holds for one class only.
        biases = _biases(name, sweeps) if method else {}
        for average in filter(name.metric.averages.__contains__, values):
            basis = intervals.Basis(values[average], math.nan, summary.balanced_trials, low, high)
            measures[Key(name.averaged(average))] = Measure(basis, method, jackknife=biases.get(average))
    return measures
