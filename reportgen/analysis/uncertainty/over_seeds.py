"""Means over seeds. Both the test set and the training vary, as in Obuchowski and Rockette's method."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from statistics import fmean

import numpy as np

from reportgen.analysis.measure.from_scores import make_sweeps
from reportgen.analysis.measure.measures import Dependence, Jackknife, Key, Measure
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.measure.summary import Plan, merge
from reportgen.analysis.uncertainty.covariances import Covariances
from reportgen.core.arrays import Array
from reportgen.core.differences import Variance, satterthwaite

Runs = Sequence[ScopeMetrics]


def scatter(values: Sequence[float] | Array) -> Variance:
    """Return the variance of a mean over seeds that its values show. One seed shows none."""
    return (
        Variance(float(np.var(values, ddof=1)) / len(values), len(values) - 1)
        if len(values) > 1
        else Variance(0.0, math.inf)
    )


def _on_one_test_set(key: Key, models: Sequence[Runs], matrix: Array) -> Variance:
    """Add to the test set's variance what each model's seeds scatter by beyond the noise of the rows."""
    weights = np.concatenate(
        [np.full(len(runs), sign / len(runs)) for runs, sign in zip(models, (1, -1), strict=False)],
    )
    of_rows = max(0.0, float(np.einsum("a,ab,b->", weights, matrix, weights)))
    parts, total, start = [Variance(of_rows, models[0][0].dependence.df)], of_rows, 0
    for runs in models:
        own, seeds = matrix[start : start + len(runs), start : start + len(runs)], len(runs)
        noise = (np.trace(own) / seeds - own.mean()) / max(1, seeds - 1)
        parts.append(scatter([run.value(key) for run in runs]))
        total += max(0.0, parts[-1].value - float(noise))
        start += seeds
    return satterthwaite(total, parts)


def _upper_bound(values: Sequence[float], variances: Sequence[float], df: float) -> list[Variance]:
    """Take one run's variance and the seeds' scatter in full, which holds however much the test sets overlap."""
    return [Variance(fmean(variances), df), scatter(values)]


def seed_variance(covariances: Covariances, key: Key, *scopes: ScopeMetrics) -> Variance:
    """Return the variance of one scope's mean over seeds, or of the difference between two."""
    models = [[run for run in metrics.runs if key in run.intervals] for metrics in scopes]
    if (matrix := covariances.of(key, [run for runs in models for run in runs])) is not None:
        return _on_one_test_set(key, models, matrix)
    df, parts = min(run.dependence.df for runs in models for run in runs), []
    pairs = list(zip(*models, strict=True)) if len(models) == 2 and len(models[0]) == len(models[1]) else []
    matrices = [matrix for pair in pairs if (matrix := covariances.of(key, pair)) is not None]
    if pairs and len(matrices) == len(pairs):  # Each seed has its own test set, which the two models share.
        gaps = [a.value(key) - b.value(key) for a, b in pairs]
        parts = _upper_bound(gaps, [max(0.0, float(np.trace(m) - 2 * m[0, 1])) for m in matrices], df)
    else:
        for runs in models:
            parts += _upper_bound([run.value(key) for run in runs], [run.intervals[key].variance for run in runs], df)
    return satterthwaite(sum(part.value for part in parts), parts)


def _mean_measure(measures: Sequence[Measure]) -> Measure:
    first, values = measures[0], [measure.value for measure in measures]
    basis = first.basis._replace(
        value=min(max(values), max(min(values), fmean(values))),
        draws=None,
        most_trials=math.inf,
    )
    corrections = [measure.jackknife or Jackknife(0.0) for measure in measures]
    jackknife = Jackknife(*map(fmean, zip(*corrections, strict=True))) if any(m.jackknife for m in measures) else None
    return replace(first, basis=basis, jackknife=jackknife)


def over_seeds(plan: Plan, covariances: Covariances, runs: Runs) -> ScopeMetrics:
    """Average one scope's runs. A value that is undefined in a run is left out."""
    first, summary = runs[0], reduce(merge, (run.summary for run in runs))
    summary = replace(summary, first_truths=first.summary.first_truths)
    sweeps = make_sweeps(plan, summary, with_micro=True) if first.scope.by is None else first.sweeps
    dependence = Dependence(first.dependence.copies * len(runs), first.dependence.clusters)
    mean = ScopeMetrics(first.scope._replace(seed=None), summary, {}, {}, sweeps, dependence, seeds=tuple(runs))
    for key, undefined in first.measures.items():
        defined = [run.measures[key] for run in runs if not math.isnan(run.value(key))]
        measure = mean.measures[key] = _mean_measure(defined) if defined else undefined
        if len(defined) > 1:
            mean.spread[key] = float(np.std([each.value for each in defined], ddof=1))
        if any(key in run.intervals for run in runs):
            variance = seed_variance(covariances, key, mean)
            mean.intervals[key] = measure.interval(variance.value, first.dependence)._replace(df=variance.df)
    return mean
