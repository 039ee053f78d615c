"""Every metric of one scope, read off its summary."""

import math
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import numpy as np

from reportgen.analysis.measure.from_counts import count_measures
from reportgen.analysis.measure.from_scores import Sweeps, make_sweeps, score_measures
from reportgen.analysis.measure.measures import Dependence, Key, Measure
from reportgen.analysis.measure.summary import Plan, Summary
from reportgen.catalogue import Name, parse_name
from reportgen.core.arrays import Array
from reportgen.core.counts import Confusion
from reportgen.core.declarations import CalibrationMetric, FittedMetric
from reportgen.core.fitted import Fit, Sample
from reportgen.core.intervals import Basis, Interval
from reportgen.core.metrics import call
from reportgen.dataset.batch import Scope
from reportgen.tasks import Task

KnownCounts = dict[object, tuple[dict[Key, Measure], dict[str, Array]]]


@dataclass(frozen=True)
class ScopeMetrics:
    """One model's metrics on all its rows, or on one group's. The second pass adds the intervals."""

    scope: Scope
    summary: Summary
    measures: dict[Key, Measure]
    slopes: dict[str, Array]  # of the count metrics, in each class's TP, FP, FN and TN
    sweeps: Sweeps
    dependence: Dependence = field(default_factory=Dependence)
    intervals: dict[Key, Interval] = field(default_factory=dict)
    seeds: tuple["ScopeMetrics", ...] = ()  # where the measures are means over seeds; the summary is then their sum
    spread: dict[Key, float] = field(default_factory=dict)  # the standard deviation behind a mean
    fits: dict[str, Fit] = field(default_factory=dict)

    @property
    def runs(self) -> tuple["ScopeMetrics", ...]:
        """List the metrics of each training run."""
        return self.seeds or (self,)

    @property
    def rows(self) -> float:
        """Count the examples, once each however many seeds there are."""
        return float(max(run.summary.total.rows for run in self.runs))

    def value(self, key: Key) -> float:
        """Return a metric's value; NaN when it is undefined or absent."""
        return self.measures[key].value if key in self.measures else math.nan

    def design_effect(self, label: int | None) -> float:
        """Return how much clusters, repeats and seeds enlarge a variance that the summary gives, judging by ROC AUC."""
        key, least = Key("roc_auc", label), float(self.dependence.copies)
        if not self.dependence.clusters or key not in self.intervals or not self.measures[key].basis.variance > 0:
            return least
        return max(least, len(self.runs) * self.intervals[key].variance / self.measures[key].basis.variance)

    def per_run(self, counts: Any) -> Any:
        """Turn counts of the summary into those of one run, on average."""
        return counts / len(self.seeds) if self.seeds else counts


def _mean_measures(plan: Plan, summary: Summary) -> dict[Key, Measure]:
    measures = {}
    for metric, sums in summary.means.items():
        declaration = plan.row_means[metric]
        rows = sums.mass**2 / sums.squares if sums.squares else math.nan
        low = parse_name(metric).metric.low
        basis = Basis(sums.mean, sums.variance, rows, low, math.inf if low < 0 else declaration.worst(plan.setup.task))
        measures[Key(metric)] = Measure(basis, declaration.interval, declaration.undefined)
    for name, calibration in plan.declared(CalibrationMetric) if summary.reliability else ():
        measures[Key(str(name))] = Measure.without_interval(call(calibration.value, name, summary.reliability))
    return measures


def _fits(plan: Plan, scope: Scope, summary: Summary, sweeps: Sweeps) -> dict[str, Fit]:
    if not (declared := plan.declared(FittedMetric)):
        return {}
    label, rows = plan.setup.positive or 0, summary.support.effective
    sample = Sample(
        summary.counts if isinstance(summary.counts, Confusion) else None,
        sweeps.by_class.get(label) if plan.setup.task.has_positive_class else None,
        plan.setup.model(scope.model).probabilities,
        summary.worth,
        float(rows[label]),
        float(rows.sum() - rows[label]),
        float(summary.total.effective),
    )
    return {str(name): fit for name, each in declared if (fit := call(each.fit, name, sample))}


def _fitted_measures(plan: Plan, fits: dict[str, Fit]) -> dict[Key, Measure]:
    measures = {}
    for name, declaration in plan.declared(FittedMetric):
        if fit := fits.get(str(name)):
            basis = Basis(fit.value, math.nan, fit.trials, name.metric.low, name.metric.high)
            measures[Key(str(name))] = Measure(basis, fit.interval or declaration.interval)
    return measures


def _is_for_groups(plan: Plan, key: Key) -> bool:
    return key in plan.for_groups or _sums_up_a_model(key, plan.setup.task)


@lru_cache(1 << 10)
def _sums_up_a_model(key: Key, task: Task) -> bool:
    """Tell whether groups get a metric unasked. Giving them all would make the report many times larger."""
    name = parse_name(key.metric)
    if key.label is not None or not name.metric.per_group:
        return False
    if name.average is None:
        return True
    return name.base != "specificity" and (name.average == "macro" or not task.has_positive_class)


def as_group(plan: Plan, metrics: ScopeMetrics, primary: Key) -> ScopeMetrics:
    """Keep the measures that a group gets: the primary one and the usual few."""
    kept = {key: measure for key, measure in metrics.measures.items() if key == primary or _is_for_groups(plan, key)}
    return replace(metrics, measures=kept)


def measure_scope(
    plan: Plan,
    scope: Scope,
    summary: Summary,
    primary: Key | None = None,
    known: KnownCounts | None = None,
) -> ScopeMetrics:
    """Compute every metric. With `primary`, the rows are a group's, and `known` has the matrices met so far."""
    overall, positive = primary is None, plan.setup.positive
    labels, asked = list(range(len(plan.setup.classes))), [*filter(None, [primary]), *plan.for_groups]
    if primary is not None:
        labels = sorted({label for label in (positive, *(key.label for key in asked)) if label is not None})
    sweeps = make_sweeps(plan, summary, overall or any(parse_name(key.metric).average == "micro" for key in asked))

    def is_wanted(name: Name) -> bool:
        return overall or any(str(name) == key.metric for key in asked) or _is_for_groups(plan, Key(str(name)))

    # Small groups often have the same matrix, and its measures take most of the time and the memory.
    counts, known = summary.counts, {} if known is None else known
    key = (
        (counts.cell.tobytes(), counts.mass.tobytes(), counts.squares.tobytes())
        if isinstance(counts, Confusion)
        else scope
    )
    if key not in known:
        known[key] = count_measures(plan, summary, labels, is_wanted, float if overall else np.float32)
    measures, slopes = known[key]
    measures = measures | score_measures(plan, summary, sweeps, labels, overall) | _mean_measures(plan, summary)
    fits = _fits(plan, scope, summary, sweeps)
    measures |= _fitted_measures(plan, fits)
    if positive is not None:
        measures = {Key(key.metric): measure for key, measure in measures.items() if key.label == positive} | measures
    metrics = ScopeMetrics(scope, summary, measures, slopes, sweeps, fits=fits)
    return metrics if primary is None else as_group(plan, metrics, primary)
