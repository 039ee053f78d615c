"""Measures that come from ranking the scores, such as ROC AUC and average precision."""

import math
from collections.abc import Hashable

import numpy as np

from reportgen.analysis.measure.measures import Jackknife, Key, Measure
from reportgen.analysis.measure.planning import Plan
from reportgen.analysis.measure.selection import Selection
from reportgen.analysis.measure.summary import Summary
from reportgen.analysis.measure.sweeps import Sweeps, score_declaration
from reportgen.catalogue import Name, Reason
from reportgen.core import intervals, rank_influence
from reportgen.core.arrays import in_parallel, ratio
from reportgen.core.declarations import ScoreMetric

_FEW_ROWS = 100  # More are hardly ever ranked alike.


def order_of_rows(plan: Plan, summary: Summary, sweeps: Sweeps) -> Hashable | None:
    """Identify the order of a few positives and negatives, where the score metrics depend on nothing else."""
    setup = plan.setup
    if summary.total.rows > _FEW_ROWS or setup.study.weighted or not setup.task.has_positive_class:
        return None
    return tuple(
        (label, swept.positives, swept.negatives, swept.tp.tobytes(), swept.fp.tobytes(), swept.fp_above.tobytes())
        for label, swept in sweeps.by_class.items()
    )


def score_measures(plan: Plan, summary: Summary, sweeps: Sweeps, selection: Selection) -> dict[Key, Measure]:
    """Compute the score metrics of the selected classes, and their averages over all classes.

    Groups skip the metrics that have no interval.
    """
    names = [name for name, declaration in plan.declared(ScoreMetric) if selection.is_overall or declaration.interval]
    measures: dict[Key, Measure] = {}
    for label in selection.labels:
        if label in sweeps.by_class:
            measures |= _class_measures(names, summary, sweeps, label)
    if plan.setup.task.has_positive_class or not sweeps.by_class:
        return measures
    for name in names:
        if name.metric.averages:
            measures |= _average_measures(name, summary, sweeps)
    return measures


def _class_measures(names: list[Name], summary: Summary, sweeps: Sweeps, label: int) -> dict[Key, Measure]:
    """Compute one class's metrics. The variance of each is the sum of the rows' squared slopes."""
    effective_positives = summary.effective_rows_of(label)
    effective_negatives = float(ratio(summary.negatives.mass[label] ** 2, summary.negatives.squares[label]))

    swept = sweeps.of(label)
    squares_by_slot = rank_influence.slot_squares(swept)
    reason: Reason = "no_negatives" if swept.positives else "no_positives"

    def measure(name: Name) -> Measure:
        """Compute one metric, with its variance if it has an interval."""
        value = sweeps.value(name, label)
        method = score_declaration(name).interval
        if method is None or math.isnan(value):
            return Measure.without_interval(value, reason)
        variance = math.nan  # Positives without a score are in no slot, so it is left to the second pass.
        if not swept.ranking.unscored:
            variance = rank_influence.variance(sweeps.slopes(name, label), squares_by_slot)
        basis = intervals.Basis(
            value,
            variance=variance,
            trials=effective_positives,
            low=name.metric.low,
            high=name.metric.high,
            negatives=effective_negatives,
        )
        if summary.is_stratified:
            # The heavy rows are the ones that rank worst, so the value is no surer than a proportion of the positives.
            return Measure(basis._replace(most_trials=effective_positives), method=intervals.wilson)
        return Measure(basis, method=method)

    keys = [Key(str(name), label) for name in names]
    measures = in_parallel(measure, names, len(swept.score))
    return dict(zip(keys, measures, strict=True))


def _average_measures(name: Name, summary: Summary, sweeps: Sweeps) -> dict[Key, Measure]:
    """Average one metric over the classes. A row enters every class, so the variances are left to the second pass."""
    over_classes = sweeps.averages(name)
    values = {"macro": over_classes.macro, "weighted": over_classes.weighted}
    if sweeps.micro is not None:
        values["micro"] = sweeps.value(name, None)

    method = score_declaration(name).interval
    if method in (intervals.delong, intervals.logit_by_positives):
        method = intervals.logit  # What these add holds for one class only.
    biases = _average_biases(name, sweeps) if method else {}

    measures = {}
    for average, value in values.items():
        if average not in name.metric.averages:
            continue
        basis = intervals.Basis(
            value,
            variance=math.nan,
            trials=summary.balanced_trials,
            low=name.metric.low,
            high=name.metric.high,
        )
        measures[Key(name.averaged(average))] = Measure(basis, method=method, jackknife=biases.get(average))
    return measures


def _average_biases(name: Name, sweeps: Sweeps) -> dict[str, Jackknife]:
    """Average the classes' biases. They all point one way, so they outlast the noise that an average cancels."""
    labels = list(sweeps.defined(name))
    biases = [sweeps.bias(name, label) for label in labels]
    if not any(biases):
        return {}
    support = [sweeps.of(label).positives for label in labels]
    return {
        "macro": Jackknife(bias=float(np.mean(biases))),
        "weighted": Jackknife(bias=float(np.average(biases, weights=support))),
    }
