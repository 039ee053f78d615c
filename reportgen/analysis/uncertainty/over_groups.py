"""Means over folds or data sets."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.measure.measures import Key, Measure
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.uncertainty.over_seeds import scatter
from reportgen.catalogue import parse_name
from reportgen.core.arrays import Array
from reportgen.core.differences import Variance, satterthwaite, variance_of_mean
from reportgen.core.intervals import Interval, is_zero
from reportgen.study import Grouping


@dataclass(frozen=True, kw_only=True)
class GroupMeans(ScopeMetrics):
    """A scope whose measures are means over its groups."""

    grouping: Grouping
    groups: Mapping[int, ScopeMetrics]
    pooled: ScopeMetrics

    @property
    def folds(self) -> float | None:
        """Return the k of k-fold cross-validation; None for data sets."""
        is_folds = self.grouping.kind == "fold"
        return len(self.groups) / len({self.grouping.repeats[at] for at in self.groups}) if is_folds else None

    def by_seed(self, key: Key, groups: Sequence[int]) -> Array:
        """Return the values of these folds as (seeds, folds). Those of data sets are averaged over seeds first."""
        means = np.array([[self.groups[at].value(key) for at in groups]])
        if self.folds is None or len(self.runs) == 1:
            return means
        found = [{run.scope.seed: run.value(key) for run in self.groups[at].runs} for at in groups]
        values = np.array([[fold.get(run.scope.seed, math.nan) for fold in found] for run in self.runs])
        return np.where(np.isnan(values), means, values)

    def variance(self, values: Array, *by_model: Array) -> Variance:
        """Return the variance of the mean of (seeds, groups) values, with each model's scatter over seeds."""
        of_groups = variance_of_mean(values, self.folds)
        if len(values) == 1 and all(len(of_model) == 1 for of_model in by_model):
            return of_groups
        parts = [of_groups, *(scatter(of_model.mean(axis=1)) for of_model in by_model)]
        return satterthwaite(sum(part.value for part in parts), parts)

    def interval_of(self, key: Key, mean: float, values: Array) -> Interval | None:
        """Make the t interval of a mean of (seeds, groups) values."""
        metric, pooled = parse_name(key.metric).metric, self.pooled.intervals.get(key)

        def round_mean(below: float, above: float) -> tuple[float, float]:
            return max(metric.low, mean - below), min(metric.high, mean + above)

        if values.shape[1] > 1 and not is_zero((variance := self.variance(values, values)).value):
            error, method = math.sqrt(variance.value), "t" if self.folds is None else "corrected_t"
            return Interval(mean, variance.value, method, lambda t: round_mean(t * error, t * error), variance.df)
        if pooled is None:
            return None

        def borrowed(z: float) -> tuple[float, float]:
            """Groups that agree exactly prove no certainty, so the pooled rows give the width."""
            low, high = pooled.bounds(z)
            return round_mean(pooled.value - low, high - pooled.value)

        return pooled._replace(value=mean, bounds=borrowed)


def over_groups(pooled: ScopeMetrics, grouping: Grouping, groups: Mapping[int, ScopeMetrics]) -> GroupMeans:
    """Average the groups' values. One that is undefined is left out."""
    means = GroupMeans(
        pooled.scope,
        pooled.summary,
        {},
        {},
        pooled.sweeps,
        pooled.dependence,
        seeds=pooled.seeds,
        grouping=grouping,
        groups=groups,
        pooled=pooled,
    )
    for key in next(iter(groups.values())).measures:
        defined = [at for at, group in groups.items() if not math.isnan(group.value(key))]
        if not defined:
            means.measures[key] = Measure.without_interval(math.nan, "no_groups")
            continue
        values = means.by_seed(key, defined)
        metric = parse_name(key.metric).metric
        mean = min(metric.high, max(metric.low, float(values.mean())))
        means.measures[key] = Measure.without_interval(mean)
        if interval := means.interval_of(key, mean, values):
            means.intervals[key] = interval
        if len(defined) > 1:
            means.spread[key] = float(values.mean(axis=0).std(ddof=1))
    return means
