"""Gives each scope's measures their intervals, once the second pass has found the variances."""

import math
from dataclasses import replace
from functools import cache

from reportgen.analysis.measure.measures import Dependence, Key, Measure, clamp
from reportgen.analysis.measure.planning import Plan
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.uncertainty.covariances import Covariances, ScopeSums
from reportgen.analysis.uncertainty.score_influence import HAND_TILL
from reportgen.catalogue import Name
from reportgen.core.intervals import Interval


def add_intervals(plan: Plan, scopes: list[ScopeMetrics], covariances: Covariances) -> list[ScopeMetrics]:
    """Complete the scopes with what the second pass found: their intervals, and Hand and Till's AUC."""
    # Groups that are alike share their measures, and so their intervals.
    interval_of = cache(_interval)
    completed = []
    for metrics in scopes:
        sums = covariances.sums(metrics)
        dependence = _dependence(plan, metrics, sums)
        intervals = {}
        for key, measure in metrics.measures.items():
            summed_variance = None if sums is None else _summed_variance(key, measure, sums, dependence)
            if interval := interval_of(measure, dependence, summed_variance):
                intervals[key] = interval
        measures = metrics.measures
        if sums is not None and _has_hand_till(plan, metrics):
            measures = measures | {HAND_TILL: _hand_till(metrics, sums.pairwise_auc_sum)}
        completed.append(replace(metrics, measures=measures, dependence=dependence, intervals=intervals))
    return completed


def _dependence(plan: Plan, metrics: ScopeMetrics, sums: ScopeSums | None) -> Dependence:
    """Say how a scope's rows depend on each other. Only the second pass knows how many clusters it has."""
    copies = plan.setup.study.copies_in(metrics.scope.by)
    if sums is None or sums.clusters is None:
        return Dependence(copies=copies)
    return Dependence(copies=copies, clusters=len(sums.clusters))


def _summed_variance(key: Key, measure: Measure, sums: ScopeSums, dependence: Dependence) -> float | None:
    """Return the second pass's variance of a value, if the summary has none or the rows come in clusters."""
    is_needed = (dependence.clusters or measure.lacks_variance) and dependence.df >= 1
    return sums.variance(key) if is_needed and sums.has(key) else None


def _interval(measure: Measure, dependence: Dependence, summed_variance: float | None) -> Interval | None:
    """Make a measure's interval, if it can have one. Without a summed variance, it takes the summary's."""
    if not measure.has_interval or dependence.df < 1:
        return None
    variance = measure.basis.variance if summed_variance is None else summed_variance
    return measure.interval(variance * dependence.copies, dependence)


def _has_hand_till(plan: Plan, metrics: ScopeMetrics) -> bool:
    return metrics.scope.by is None and plan.setup.task.has_rival_scores and bool(metrics.sweeps.by_class)


def _hand_till(metrics: ScopeMetrics, pairwise_auc_sum: float) -> Measure:
    """Compute the mean AUC over ordered pairs of the classes that are in the truth (Hand and Till, 2001)."""
    ranked_classes = len(metrics.sweeps.defined(Name("roc_auc")))
    true_classes = int((metrics.summary.support.mass > 0).sum())
    pairs = ranked_classes * (true_classes - 1)
    if not pairs:
        return Measure.without_interval(math.nan)
    return Measure.without_interval(clamp(pairwise_auc_sum / pairs, 0.0, 1.0))
