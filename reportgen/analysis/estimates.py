"""The `estimates` of a report: overall, for each group, and averaged over folds or data sets."""

import math
from collections.abc import Iterator
from typing import Literal

import numpy as np

from reportgen.analysis.measure import Key
from reportgen.analysis.passes import Analysis
from reportgen.analysis.scope import ScopeMetrics
from reportgen.analysis.summary import Scope
from reportgen.catalogue import Name, parse_name
from reportgen.core.arrays import Array
from reportgen.core.averages import harmonic_with_slopes
from reportgen.core.differences import variance_of_mean
from reportgen.core.distributions import critical_value
from reportgen.core.intervals import is_zero
from reportgen.dataset.batch import Grouping
from reportgen.results.records import Estimate, Groups


def amount(value: float) -> int | float:
    """Return a count as an integer, unless weights have made it fractional."""
    return int(value) if value == int(value) and value < 2**53 else float(value)


def amounts(values: Array) -> list[int | float]:
    """Do the same for an array of counts."""
    is_whole = bool((values == np.floor(values)).all() and (values < 2**53).all())
    return (values.astype(np.int64) if is_whole else np.maximum(values, 0.0)).tolist()  # type: ignore[no-any-return]


def folds_per_repeat(grouping: Grouping) -> float | None:
    """Return the k of k-fold cross-validation; None for other groupings."""
    return len(grouping.names) / len(set(grouping.repeats)) if grouping.kind == "fold" else None


def _of_scope(analysis: Analysis, scope: Scope, group: str | None) -> Iterator[Estimate]:
    metrics = analysis.scopes[scope]
    for key, measure in metrics.measures.items():
        label, interval = analysis.label(key), metrics.intervals.get(key)
        if math.isnan(measure.value):
            yield Estimate(scope.model, key.metric, None, label, scope.by, group, reason=measure.reason)
        elif interval is None:
            value = amount(measure.value) if parse_name(key.metric).metric.is_count else measure.value
            yield Estimate(scope.model, key.metric, value, label, scope.by, group)
        else:
            low, high = metrics.bounds(key, analysis.confidence)
            error = 0.0 if is_zero(interval.variance) else math.sqrt(interval.variance)
            yield Estimate(
                scope.model, key.metric, measure.value, label, scope.by, group,
                se=error, low=low, high=high, method=interval.method,
            )  # fmt: skip


def _mean_estimate(
    analysis: Analysis, model: str, grouping: Grouping, key: Key, across: Literal["mean", "harmonic"], values: Array
) -> Estimate:
    """Average the groups' values, with a t interval."""
    label, by = analysis.label(key), grouping.column
    if not len(values):
        return Estimate(model, key.metric, None, label, by, across=across, reason="no_groups")
    metric = parse_name(key.metric).metric
    mean = min(metric.high, max(metric.low, float(values.mean())))
    variance = variance_of_mean(values, folds_per_repeat(grouping)) if len(values) > 1 else 0.0
    pooled = analysis.scopes[Scope(model)]
    if not is_zero(variance):
        below = above = critical_value(analysis.confidence, len(values) - 1) * math.sqrt(variance)
        method = "corrected_t" if grouping.kind == "fold" else "t"
    elif interval := pooled.intervals.get(key):
        # Groups that agree exactly prove no certainty: borrow the width from the pooled rows.
        low, high = pooled.bounds(key, analysis.confidence)
        below, above = interval.value - low, high - interval.value
        method, variance = interval.method, interval.variance
    else:
        return Estimate(model, key.metric, mean, label, by, across=across)
    return Estimate(
        model, key.metric, mean, label, by, across=across,
        se=math.sqrt(variance), low=max(metric.low, mean - below), high=min(metric.high, mean + above),
        sd=float(values.std(ddof=1)) if across == "mean" and len(values) > 1 else None, method=method,
    )  # fmt: skip


def _harmonic_terms(precision: Array, recall: Array, beta: float) -> Array:
    """Return a term for each group. Their mean is the F of mean P and mean R, and their scatter its error."""
    if np.isnan(precision).all() or np.isnan(recall).all():
        return np.empty(0)
    means = float(np.nanmean(precision)), float(np.nanmean(recall))
    value, *slopes = harmonic_with_slopes(*means, beta)
    terms = np.full(len(precision), value)
    for values, mean, slope in zip((precision, recall), means, slopes, strict=True):
        terms += slope * np.nan_to_num(values - mean) / np.mean(~np.isnan(values))
    return terms


def _across(analysis: Analysis, model: str, grouping: Grouping, groups: list[ScopeMetrics]) -> Iterator[Estimate]:
    def values(key: Key) -> Array:
        return np.array([group.value(key) for group in groups])

    for key in groups[0].measures:
        by_group, name = values(key), parse_name(key.metric)
        yield _mean_estimate(analysis, model, grouping, key, "mean", by_group[~np.isnan(by_group)])
        if name.base == "f" and key.label is None and name.average in (None, "macro"):
            precision, recall = (values(Key(str(Name(base, None, name.average)))) for base in ("precision", "recall"))
            terms = _harmonic_terms(precision, recall, name.parameter or 1)
            yield _mean_estimate(analysis, model, grouping, key, "harmonic", terms)


def all_estimates(analysis: Analysis) -> list[Estimate]:
    """List every estimate of every model."""
    estimates = [e for model in analysis.models for e in _of_scope(analysis, Scope(model), None)]
    for grouping in analysis.setup.groupings:
        for model in analysis.models:
            groups = analysis.groups(model, grouping)
            for at in groups:
                estimates += _of_scope(analysis, Scope(model, grouping.column, at), grouping.names[at])
            if groups and grouping.kind != "slice":
                estimates += _across(analysis, model, grouping, list(groups.values()))
    return estimates


def group_sizes(analysis: Analysis) -> list[Groups]:
    """List the groups, with their numbers of rows."""
    records = []
    for grouping in analysis.setup.groupings:
        rows: dict[int, int | float] = {}
        for model in analysis.models:
            for at, group in analysis.groups(model, grouping).items():
                rows.setdefault(at, amount(group.summary.total.rows))
        names, sizes = [grouping.names[at] for at in sorted(rows)], [rows[at] for at in sorted(rows)]
        records.append(Groups(grouping.column, grouping.kind, names, sizes))
    return records
