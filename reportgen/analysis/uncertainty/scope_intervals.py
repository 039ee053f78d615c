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


def add_intervals(plan: Plan, scopes: list[ScopeMetrics], covariances: Covariances) -> list[ScopeMetrics]:
    """Complete the scopes with what the second pass found: their intervals, and Hand and Till's AUC."""
    interval_of = cache(Measure.interval)  # Groups with the same matrix share their measures.
    completed = []
    for metrics in scopes:
        sums = covariances.sums(metrics)
        dependence = _dependence(plan, metrics, sums)
        intervals = {
            key: interval_of(measure, _variance(key, measure, sums, dependence), dependence)
            for key, measure in metrics.measures.items()
            if measure.has_interval and dependence.df >= 1
        }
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


def _variance(key: Key, measure: Measure, sums: ScopeSums | None, dependence: Dependence) -> float:
    """Return a value's variance: the summary's, unless that has none or the rows come in clusters."""
    if sums is not None and sums.has(key) and (dependence.clusters or measure.lacks_variance):
        return sums.variance(key) * dependence.copies
    return measure.basis.variance * dependence.copies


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
