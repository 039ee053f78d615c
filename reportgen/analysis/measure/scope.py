"""Every metric of one scope.

A *scope* is a set of rows that gets numbers of its own: all of one model's, or those of one of its groups, such as a
fold or a slice. Where a model was trained with several seeds, each of those *runs* is measured apart, and the scope
that names no seed then holds their means.
"""

import math
from dataclasses import dataclass, field, replace
from typing import Any

from reportgen.analysis.measure.measures import Dependence, Key, Measure
from reportgen.analysis.measure.planning import Plan
from reportgen.analysis.measure.selection import is_kept_in_groups
from reportgen.analysis.measure.summary import Summary
from reportgen.analysis.measure.sweeps import Sweeps
from reportgen.core.arrays import Array
from reportgen.core.counts import FN, FP, TP
from reportgen.core.fitted import Fit
from reportgen.core.intervals import Interval
from reportgen.dataset.batch import Scope


@dataclass(frozen=True, kw_only=True)
class ScopeMetrics:
    """One model's metrics on all its rows, or on one group's."""

    scope: Scope
    summary: Summary
    measures: dict[Key, Measure]
    sweeps: Sweeps

    # What the second pass finds the rows' influences from, besides the summary and the sweeps.
    slopes: dict[str, Array] = field(default_factory=dict)  # of the count metrics, in each class's TP, FP, FN and TN
    fits: dict[str, Fit] = field(default_factory=dict)

    # Known after the second pass.
    dependence: Dependence = field(default_factory=Dependence)
    intervals: dict[Key, Interval] = field(default_factory=dict)

    # Where the measures are means.
    seeds: tuple["ScopeMetrics", ...] = ()  # the runs that they are means of; the summary is then their sum
    spread: dict[Key, float] = field(default_factory=dict)  # the standard deviation behind each mean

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
        key = Key("roc_auc", label)
        of_copies = float(self.dependence.copies)
        if not self.dependence.clusters or key not in self.intervals:
            return of_copies
        independent_variance = self.measures[key].basis.variance
        if not independent_variance > 0:
            return of_copies
        return max(of_copies, len(self.runs) * self.intervals[key].variance / independent_variance)

    def design_effect_on_rate(self, metric: str, label: int | None) -> float:
        """Return the same, judging by a class's precision or recall. No class means the micro average."""
        key = Key(f"{metric}_micro") if label is None else Key(metric, label)
        counts = self.summary.class_counts
        of_copies = float(self.dependence.copies)
        rate = self.value(key)
        if counts is None or key not in self.intervals or not 0 < rate < 1:
            return of_copies
        trials = ([TP, FP if metric == "precision" else FN], slice(None) if label is None else label)
        effective_trials = counts.mass[trials].sum() ** 2 / counts.squares[trials].sum()
        return max(of_copies, float(self.intervals[key].variance * effective_trials / (rate * (1 - rate))))

    def design_effect_on_accuracy(self) -> float:
        """Return the same, judging by the accuracy."""
        key = Key("accuracy")
        of_copies = float(self.dependence.copies)
        accuracy = self.value(key)
        if not (self.dependence.clusters or self.seeds) or key not in self.intervals or not 0 < accuracy < 1:
            return of_copies
        independent_variance = accuracy * (1 - accuracy) / self.summary.total.effective
        return max(of_copies, float(self.intervals[key].variance / independent_variance))

    def per_run(self, counts: Any) -> Any:
        """Turn counts of the summary into those of one run, on average."""
        return counts / len(self.seeds) if self.seeds else counts


def as_group(plan: Plan, metrics: ScopeMetrics, primary: Key) -> ScopeMetrics:
    """Keep the measures that a group gets."""
    kept = {key: measure for key, measure in metrics.measures.items() if is_kept_in_groups(plan, primary, key)}
    return replace(metrics, measures=kept)
