"""Means over folds or data sets. Their uncertainty comes from the groups' scatter, and for folds also from the rows."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.analysis.measure.measures import Key, Measure, clamp
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.uncertainty.covariances import Covariances
from reportgen.analysis.uncertainty.over_seeds import seed_scatter
from reportgen.analysis.uncertainty.rows_of_folds import variance_of_rows
from reportgen.catalogue import parse_name
from reportgen.core.arrays import Array
from reportgen.core.differences import RowVariance, Variance, satterthwaite, variance_of_mean, variance_over_folds
from reportgen.core.intervals import Interval, hull, is_zero
from reportgen.study import Grouping, Study


@dataclass(frozen=True, kw_only=True)
class GroupMeans(ScopeMetrics):
    """A scope whose measures are means over its groups."""

    grouping: Grouping
    groups: Mapping[int, ScopeMetrics]  # by their index in the grouping
    pooled: ScopeMetrics  # the same scope, measured on all its rows together
    folds: float | None  # the k of k-fold cross-validation; None for data sets
    covariances: Covariances

    def defined_in(self, key: Key) -> list[int]:
        """List the groups in which a metric has a value."""
        return [group for group, metrics in self.groups.items() if not math.isnan(metrics.value(key))]

    def by_seed(self, key: Key, groups: Sequence[int]) -> Array:
        """Return the values of these groups as (seeds, groups).

        Data sets are averaged over the seeds first, which leaves one row. Where a seed has no value in a fold, the
        fold's mean stands in.
        """
        means = np.array([[self.groups[group].value(key) for group in groups]])
        if self.folds is None or len(self.runs) == 1:
            return means

        seeds = [run.scope.seed for run in self.runs]
        values = np.empty((len(seeds), len(groups)))
        for column, fold in enumerate(groups):
            of_fold = {run.scope.seed: run.value(key) for run in self.groups[fold].runs}
            values[:, column] = [of_fold.get(seed, math.nan) for seed in seeds]
        return np.where(np.isnan(values), means, values)

    def variance(self, values: Array, *by_model: Array, of_rows: RowVariance | None = None) -> Variance:
        """Return the variance of the mean of (seeds, groups) values, which are one model's or differences of two.

        `by_model` holds each model's own values, whose scatter over the seeds is added. `of_rows` is the part that the
        rows of folds give. Without it, only the groups' scatter is used, as Nadeau and Bengio do for folds.
        """
        of_groups = variance_of_mean(values, self.folds) if of_rows is None else variance_over_folds(values, of_rows)
        if len(values) == 1 and all(len(of_model) == 1 for of_model in by_model):
            return of_groups
        of_seeds = [seed_scatter(of_model.mean(axis=1)) for of_model in by_model]
        parts = [of_groups, *of_seeds]
        return satterthwaite(sum(part.value for part in parts), parts)

    def interval_of(self, key: Key, mean: float, values: Array) -> Interval | None:
        """Make the t interval of a mean of (seeds, groups) values."""
        if values.shape[1] <= 1:
            return self._with_pooled_width(key, mean)
        of_rows = self._variance_of_rows(key)
        variance = self.variance(values, values, of_rows=of_rows)
        error = math.sqrt(variance.value)

        def bounds(t: float) -> tuple[float, float]:
            return _ends_within_range(key, mean - t * error, mean + t * error)

        interval = Interval(mean, variance=variance.value, method="t", bounds=bounds, df=variance.df)
        if of_rows is not None:
            return hull(interval._replace(method="folds"), self._on_rows_alone(key, mean, of_rows))
        if is_zero(variance.value):
            return self._with_pooled_width(key, mean)
        return interval if self.folds is None else interval._replace(method="corrected_t")

    def _variance_of_rows(self, key: Key) -> RowVariance | None:
        """Return the variance that the rows give to a mean over folds; None for data sets, or if it is unknown."""
        if self.folds is None or key not in self.pooled.intervals:
            return None
        folds = self.defined_in(key)
        runs = [run for fold in folds for run in self.groups[fold].runs]
        defined = [(run,) for run in runs if not math.isnan(run.value(key))]
        return variance_of_rows(self.covariances, key, defined, self.grouping.per_repeat(folds))

    def _on_rows_alone(self, key: Key, mean: float, of_rows: RowVariance) -> Interval:
        """Make the metric's own kind of interval round the mean. Near a perfect score, t alone would be too short."""
        measure = self.pooled.measures[key]
        basis = measure.basis._replace(value=mean, draws=None)
        return replace(measure, basis=basis).uncorrected_interval(of_rows.total.value, self.pooled.runs[0].dependence)

    def _with_pooled_width(self, key: Key, mean: float) -> Interval | None:
        """Move the interval of the pooled rows to the mean. Groups that agree exactly prove no certainty."""
        pooled = self.pooled.intervals.get(key)
        if pooled is None:
            return None

        def bounds(z: float) -> tuple[float, float]:
            low, high = pooled.bounds(z)
            below = pooled.value - low
            above = high - pooled.value
            return _ends_within_range(key, mean - below, mean + above)

        return pooled._replace(value=mean, bounds=bounds)


def _ends_within_range(key: Key, low: float, high: float) -> tuple[float, float]:
    metric = parse_name(key.metric).metric
    return max(metric.low, low), min(metric.high, high)


def over_groups(
    study: Study,
    pooled: ScopeMetrics,
    grouping: Grouping,
    groups: Mapping[int, ScopeMetrics],
    covariances: Covariances,
) -> GroupMeans:
    """Average the values of a scope's folds or data sets. A group in which a value is undefined is left out."""
    means = GroupMeans(
        scope=pooled.scope,
        summary=pooled.summary,
        measures={},
        sweeps=pooled.sweeps,
        dependence=pooled.dependence,
        seeds=pooled.seeds,
        grouping=grouping,
        groups=groups,
        pooled=pooled,
        folds=grouping.per_repeat(groups) if grouping is study.folds else None,
        covariances=covariances,
    )
    first_group = next(iter(groups.values()))
    for key in first_group.measures:
        _add_mean(means, key)
    return means


def _add_mean(means: GroupMeans, key: Key) -> None:
    """Fill in one metric's mean, its interval, and its standard deviation over the groups."""
    defined = means.defined_in(key)
    if not defined:
        means.measures[key] = Measure.without_interval(math.nan, "no_groups")
        return
    values = means.by_seed(key, defined)
    metric = parse_name(key.metric).metric
    mean = clamp(float(values.mean()), metric.low, metric.high)
    means.measures[key] = Measure.without_interval(mean)
    if interval := means.interval_of(key, mean, values):
        means.intervals[key] = interval
    if len(defined) > 1:
        means.spread[key] = float(values.mean(axis=0).std(ddof=1))
