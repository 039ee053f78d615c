"""The `estimates` of a report: overall, for each group, and averaged over seeds, folds or data sets."""

import math
from collections.abc import Iterator
from typing import Literal

import numpy as np
from msgspec.structs import replace

from reportgen.analysis.measure.measures import Key, Measure
from reportgen.analysis.measure.scope import ScopeMetrics, as_group
from reportgen.analysis.passes import Analysis
from reportgen.analysis.uncertainty.over_groups import GroupMeans
from reportgen.catalogue import Name, parse_name
from reportgen.core.arrays import Array, amount
from reportgen.core.averages import harmonic_with_slopes
from reportgen.core.intervals import Interval, is_zero
from reportgen.results.records import Estimate, Groups


def _estimate(
    analysis: Analysis,
    blank: Estimate,
    measure: Measure,
    interval: Interval | None,
    sd: float | None,
) -> Estimate:
    """Fill in the numbers of an estimate."""
    if math.isnan(measure.value):
        return replace(blank, reason=measure.reason)
    if interval is None:
        return replace(
            blank,
            value=amount(measure.value) if parse_name(blank.metric).metric.is_count else measure.value,
        )
    low, high = interval.ends(analysis.confidence)
    error = 0.0 if is_zero(interval.variance) else math.sqrt(interval.variance)
    return replace(blank, value=measure.value, se=error, low=low, high=high, sd=sd, method=interval.method)


def _of_scope(
    analysis: Analysis,
    metrics: ScopeMetrics,
    by: str | None = None,
    group: str | None = None,
    across: Literal["mean"] | None = None,
) -> Iterator[Estimate]:
    for key, measure in metrics.measures.items():
        blank = Estimate(metrics.scope.model, key.metric, None, analysis.label(key), by, group, across)
        yield _estimate(analysis, blank, measure, metrics.intervals.get(key), metrics.spread.get(key))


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


def _harmonic_means(analysis: Analysis, means: ScopeMetrics, by: str, groups: list[ScopeMetrics]) -> Iterator[Estimate]:
    """Compute each F-score from the mean precision and the mean recall. Over seeds, it has no interval."""
    for key in means.measures:
        name = parse_name(key.metric)
        if name.base == "f" and key.label is None and name.average in (None, "macro"):
            keys = (Key(str(Name(base, None, name.average))) for base in ("precision", "recall"))
            precision, recall = (np.array([group.value(each) for group in groups]) for each in keys)
            terms = _harmonic_terms(precision, recall, name.parameter or 1)
            mean = min(1.0, max(0.0, float(terms.mean()))) if len(terms) else math.nan
            interval = means.interval_of(key, mean, terms[None]) if isinstance(means, GroupMeans) else None
            blank = Estimate(means.scope.model, key.metric, None, by=by, across="harmonic")
            yield _estimate(analysis, blank, Measure.without_interval(mean, "no_groups"), interval, None)


def all_estimates(analysis: Analysis) -> list[Estimate]:
    """List every estimate of every model."""
    estimates = [e for metrics in analysis.models.values() for e in _of_scope(analysis, metrics)]
    for grouping in analysis.setup.study.groupings:
        for model, overall in analysis.models.items():
            groups, by = analysis.groups(model, grouping), grouping.column
            for at, group in groups.items():
                estimates += _of_scope(analysis, group, by, grouping.names[at])
            if groups and grouping.are_replicates:
                is_seeds = grouping is analysis.setup.study.seeds
                means = as_group(analysis.plan, overall, analysis.primary) if is_seeds else analysis.means[by][model]
                estimates += _of_scope(analysis, means, by, across="mean")
                estimates += _harmonic_means(analysis, means, by, list(groups.values()))
    return estimates


def group_sizes(analysis: Analysis) -> list[Groups]:
    """List the groups, with their numbers of rows."""
    records = []
    for grouping in analysis.setup.study.groupings:
        rows: dict[int, int | float] = {}
        for model in analysis.models:
            for at, group in analysis.groups(model, grouping).items():
                rows.setdefault(at, amount(group.rows))
        names, sizes = [grouping.names[at] for at in sorted(rows)], [rows[at] for at in sorted(rows)]
        records.append(Groups(grouping.column, grouping.kind, names, sizes))
    return records
