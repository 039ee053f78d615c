"""Means over seeds. Both the test set and the training vary, as in Obuchowski and Rockette's method."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from statistics import fmean

import numpy as np

from reportgen.analysis.measure.measures import Dependence, Jackknife, Key, Measure, clamp
from reportgen.analysis.measure.planning import Plan
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.measure.summary import merge
from reportgen.analysis.measure.sweeps import make_sweeps
from reportgen.analysis.uncertainty.covariances import Covariances
from reportgen.core.arrays import Array
from reportgen.core.differences import Variance, satterthwaite

Runs = Sequence[ScopeMetrics]  # one model's metrics under each of its seeds


def over_seeds(plan: Plan, covariances: Covariances, runs: Runs) -> ScopeMetrics:
    """Average one scope's runs. A value that is undefined in a run is left out."""
    first = runs[0]
    measures = {}
    spread = {}
    intervals = {}
    for key in first.measures:
        defined = [run.measures[key] for run in runs if not math.isnan(run.value(key))]
        measures[key] = _mean_measure(defined) if defined else first.measures[key]
        if len(defined) > 1:
            spread[key] = float(np.std([measure.value for measure in defined], ddof=1))
        if with_interval := _runs_with_interval(key, runs):
            variance = _variance_of_means(covariances, key, [with_interval])
            interval = measures[key].interval(variance.value, first.dependence)
            intervals[key] = interval._replace(df=variance.df)

    summary = reduce(merge, (run.summary for run in runs))
    summary = replace(summary, first_truths=first.summary.first_truths)
    is_overall = first.scope.by is None
    return ScopeMetrics(
        scope=first.scope._replace(seed=None),
        summary=summary,
        measures=measures,
        sweeps=make_sweeps(plan, summary, with_micro=True) if is_overall else first.sweeps,
        dependence=Dependence(copies=first.dependence.copies * len(runs), clusters=first.dependence.clusters),
        intervals=intervals,
        seeds=tuple(runs),
        spread=spread,
    )


def _mean_measure(measures: Sequence[Measure]) -> Measure:
    """Average the runs' values and their jackknife corrections. All else is the first run's."""
    first = measures[0]
    values = [measure.value for measure in measures]
    mean = clamp(fmean(values), min(values), max(values))
    basis = first.basis._replace(value=mean, draws=None, most_trials=math.inf)

    jackknife = None
    if any(measure.jackknife is not None for measure in measures):
        corrections = [measure.jackknife or Jackknife(bias=0.0) for measure in measures]
        jackknife = Jackknife(
            bias=fmean(correction.bias for correction in corrections),
            inflation=fmean(correction.inflation for correction in corrections),
        )
    return replace(first, basis=basis, jackknife=jackknife)


def seed_scatter(values: Sequence[float] | Array) -> Variance:
    """Return s²/S, the variance of a mean over S seeds that their values show. One seed shows none."""
    seeds = len(values)
    if seeds <= 1:
        return Variance(0.0, df=math.inf)
    return Variance(float(np.var(values, ddof=1)) / seeds, df=seeds - 1)


def seed_variance(covariances: Covariances, key: Key, *scopes: ScopeMetrics) -> Variance:
    """Return the variance of one scope's mean over seeds, or of the difference between two such means."""
    return _variance_of_means(covariances, key, [_runs_with_interval(key, metrics.runs) for metrics in scopes])


def _runs_with_interval(key: Key, runs: Runs) -> Runs:
    return [run for run in runs if key in run.intervals]


def _variance_of_means(covariances: Covariances, key: Key, models: Sequence[Runs]) -> Variance:
    """Return the variance of one model's mean, or of two models' difference, using whatever rows the runs share."""
    all_runs = [run for runs in models for run in runs]
    covariance = covariances.of(key, all_runs)
    if covariance is not None:
        return _on_one_test_set(key, models, covariance)

    df = min(run.dependence.df for run in all_runs)
    parts = _paired_seed_by_seed(covariances, key, models, df)
    if parts is None:
        parts = []
        for runs in models:
            values = [run.value(key) for run in runs]
            variances = [run.intervals[key].variance for run in runs]
            parts += _upper_bound(values, variances, df)
    return satterthwaite(sum(part.value for part in parts), parts)


def _on_one_test_set(key: Key, models: Sequence[Runs], covariance: Array) -> Variance:
    """Add to the test set's variance what each model's seeds scatter by beyond the noise of the rows.

    `covariance` is the (runs, runs) matrix that sampling the rows gives, with the first model's runs first.
    """
    # The mean of the first model's runs, less that of the second's if there is one.
    signed_models = zip(models, (1, -1), strict=False)
    contrast = np.concatenate([np.full(len(runs), sign / len(runs)) for runs, sign in signed_models])
    of_test_set = max(0.0, float(np.einsum("a,ab,b->", contrast, covariance, contrast)))

    total = of_test_set
    parts = [Variance(of_test_set, df=models[0][0].dependence.df)]
    start = 0
    for runs in models:
        seeds = len(runs)
        own = covariance[start : start + seeds, start : start + seeds]
        start += seeds
        # Runs would differ on a finite test set even if they were equally good. That much is counted already.
        row_noise = (np.trace(own) / seeds - own.mean()) / max(1, seeds - 1)
        scatter = seed_scatter([run.value(key) for run in runs])
        total += max(0.0, scatter.value - float(row_noise))
        parts.append(scatter)
    return satterthwaite(total, parts)


def _paired_seed_by_seed(
    covariances: Covariances,
    key: Key,
    models: Sequence[Runs],
    df: float,
) -> list[Variance] | None:
    """Bound the variance of a difference where each seed has its own test set, which the two models share.

    Return None if the runs do not pair in that way.
    """
    if len(models) != 2 or len(models[0]) != len(models[1]):
        return None
    differences = []
    variances = []
    for a, b in zip(*models, strict=True):
        variance = covariances.of_difference(key, a, b)
        if variance is None:
            return None
        differences.append(a.value(key) - b.value(key))
        variances.append(variance)
    return _upper_bound(differences, variances, df)


def _upper_bound(values: Sequence[float], variances: Sequence[float], df: float) -> list[Variance]:
    """Take one run's variance and the seeds' scatter in full, which holds however much the test sets overlap."""
    return [Variance(fmean(variances), df=df), seed_scatter(values)]
