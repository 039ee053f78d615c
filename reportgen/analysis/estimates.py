"""The `estimates` of a report: overall, for each group, and averaged over seeds, folds or data sets."""

import math
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Literal, NamedTuple

import numpy as np

from reportgen.analysis.measure.measures import Key, Measure, clamp
from reportgen.analysis.measure.scope import ScopeMetrics, as_group
from reportgen.analysis.measured import Analysis
from reportgen.analysis.uncertainty.over_groups import GroupMeans
from reportgen.catalogue import Name, Reason, parse_name
from reportgen.core.arrays import Array, amount, amounts
from reportgen.core.averages import harmonic_with_slopes
from reportgen.core.counts import FN, FP, TP
from reportgen.core.intervals import Interval, is_zero
from reportgen.results.records import Estimate, GroupCounts, Groups
from reportgen.study import Grouping


class _Numbers(NamedTuple):
    """The numbers of an estimate, or the reason why it has none."""

    value: float | None = None
    se: float | None = None
    low: float | None = None
    high: float | None = None
    method: str | None = None
    reason: Reason | None = None


_NumbersOf = Callable[[str, Measure, Interval | None], _Numbers]


def all_estimates(analysis: Analysis) -> list[Estimate]:
    """List every estimate of every model: first those on all rows, and then those of each grouping."""
    numbers_of = cache(partial(_numbers, analysis.confidence))  # Groups that are alike share measures and intervals.
    estimates: list[Estimate] = []
    for metrics in analysis.models.values():
        estimates += _of_scope(analysis, numbers_of, metrics)
    for grouping in analysis.setup.study.groupings:
        for model in analysis.models:
            estimates += _of_grouping(analysis, numbers_of, model, grouping)
    return estimates


def _of_grouping(analysis: Analysis, numbers_of: _NumbersOf, model: str, grouping: Grouping) -> Iterator[Estimate]:
    """List a model's estimates in each group of one column; and their means, if the groups repeat the experiment."""
    groups = analysis.groups(model, grouping)
    for group, metrics in groups.items():
        yield from _of_scope(analysis, numbers_of, metrics, by=grouping.column, group=grouping.names[group])
    if not groups or not grouping.are_replicates:
        return

    if grouping is analysis.setup.study.seeds:
        # A model's overall metrics are its means over the seeds already.
        means = as_group(analysis.plan, analysis.models[model], analysis.primary)
    else:
        means = analysis.means[grouping.column][model]
    yield from _of_scope(analysis, numbers_of, means, by=grouping.column, across="mean")
    yield from _harmonic_means(analysis, means, grouping.column, list(groups.values()))


def _of_scope(
    analysis: Analysis,
    numbers_of: _NumbersOf,
    metrics: ScopeMetrics,
    by: str | None = None,
    group: str | None = None,
    across: Literal["mean"] | None = None,
) -> Iterator[Estimate]:
    """Make an estimate of each of a scope's measures."""
    for key, measure in metrics.measures.items():
        value, se, low, high, method, reason = numbers_of(key.metric, measure, metrics.intervals.get(key))
        yield Estimate(
            model=metrics.scope.model,
            metric=key.metric,
            value=value,
            label=analysis.label(key),
            by=by,
            group=group,
            across=across,
            se=se,
            low=low,
            high=high,
            sd=None if method is None else metrics.spread.get(key),
            method=method,
            reason=reason,
        )


def _numbers(confidence: float, metric: str, measure: Measure, interval: Interval | None) -> _Numbers:
    """Read an estimate's numbers off a measure and its interval."""
    value = measure.value
    if math.isnan(value):
        return _Numbers(reason=measure.reason)
    if interval is None:
        return _Numbers(amount(value) if parse_name(metric).metric.is_count else value)
    low, high = interval.ends(confidence)
    error = 0.0 if is_zero(interval.variance) else math.sqrt(interval.variance)
    return _Numbers(value, se=error, low=low, high=high, method=interval.method)


def _harmonic_means(analysis: Analysis, means: ScopeMetrics, by: str, groups: list[ScopeMetrics]) -> Iterator[Estimate]:
    """Compute each F-score from the groups' mean precision and mean recall. Over seeds, it has no interval."""

    def values_of(name: Name) -> Array:
        key = Key(str(name))
        return np.array([group.value(key) for group in groups])

    for key in means.measures:
        name = parse_name(key.metric)
        if name.base != "f" or key.label is not None or name.average not in (None, "macro"):
            continue
        precision = values_of(Name("precision", average=name.average))
        recall = values_of(Name("recall", average=name.average))
        terms = _linearised_f(precision, recall, beta=name.parameter or 1)
        value = clamp(float(terms.mean()), 0.0, 1.0) if len(terms) else math.nan

        interval = None
        if isinstance(means, GroupMeans):
            interval = means.interval_of(key, value, terms[np.newaxis])
        numbers = _numbers(analysis.confidence, key.metric, Measure.without_interval(value, "no_groups"), interval)
        yield Estimate(model=means.scope.model, metric=key.metric, by=by, across="harmonic", **numbers._asdict())


def _linearised_f(precision: Array, recall: Array, beta: float) -> Array:
    """Linearise the F of mean precision and mean recall, by the delta method. Return a term for each group.

    The terms' mean is that F, and their scatter gives its error. There are none if either mean is undefined.
    """
    if np.isnan(precision).all() or np.isnan(recall).all():
        return np.empty(0)
    mean_precision = float(np.nanmean(precision))
    mean_recall = float(np.nanmean(recall))
    value, precision_slope, recall_slope = harmonic_with_slopes(mean_precision, mean_recall, beta)

    def effects(values: Array, mean: float, slope: float) -> Array:
        # A group without a value moves nothing, and each of the others counts for more.
        defined_share = np.mean(~np.isnan(values))
        return np.asarray(slope * np.nan_to_num(values - mean) / defined_share)

    terms = np.full(len(precision), value)
    terms += effects(precision, mean_precision, precision_slope)
    terms += effects(recall, mean_recall, recall_slope)
    return terms


def group_sizes(analysis: Analysis) -> list[Groups]:
    """List the groups of each column, with their numbers of rows."""
    return [_sizes_of(analysis, grouping) for grouping in analysis.setup.study.groupings]


def group_counts(analysis: Analysis) -> Iterator[GroupCounts]:
    """Give each model's TP, FP and FN in the folds, the data sets and the seeds of a binary task."""
    positive = analysis.setup.positive
    if positive is None:
        return
    for grouping in analysis.setup.study.replicates:
        for model in analysis.models:
            counts = {}
            for group, metrics in analysis.groups(model, grouping).items():
                if of_classes := metrics.summary.class_counts:
                    tp, fp, fn = amounts(metrics.per_run(of_classes.mass[[TP, FP, FN], positive]))
                    counts[grouping.names[group]] = (tp, fp, fn)
            if counts:
                yield GroupCounts(model=model, by=grouping.column, counts=counts)


def _sizes_of(analysis: Analysis, grouping: Grouping) -> Groups:
    """List the groups of one column that any model has. Each has the rows of the first such model."""
    rows_by_group: dict[int, int | float] = {}
    for model in analysis.models:
        for group, metrics in analysis.groups(model, grouping).items():
            rows_by_group.setdefault(group, amount(metrics.rows))
    groups = sorted(rows_by_group)
    return Groups(
        by=grouping.column,
        kind=grouping.kind,
        names=[grouping.names[group] for group in groups],
        rows=[rows_by_group[group] for group in groups],
        repeats=grouping.repeat_count,
        ordered=grouping.ordered,
    )
