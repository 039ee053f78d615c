"""The trivial baseline: what a model scores without looking at its input."""

import math
from collections import defaultdict
from collections.abc import Container
from statistics import fmean

import numpy as np

from reportgen.analysis.compare.standings import Standings
from reportgen.analysis.measure.from_counts import count_values
from reportgen.analysis.measure.measures import Key
from reportgen.analysis.measure.planning import Plan
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.measured import Analysis
from reportgen.analysis.uncertainty.over_groups import GroupMeans
from reportgen.catalogue import parse_name
from reportgen.core.arrays import Array
from reportgen.core.counts import Cells, without_slopes
from reportgen.core.declarations import FittedMetric, ScoreMetric
from reportgen.core.metrics import call
from reportgen.dataset.batch import Setup
from reportgen.results.records import Baseline

_DECIMALS = 14


def baselines(analysis: Analysis, standings: Standings, model: str) -> list[Baseline]:
    """List the baselines on one model's rows. A metric that is judged by its mean over groups has a mean baseline."""
    values = _trivial_values(analysis, analysis.models[model])
    if standings.by:
        values |= _trivial_values(analysis, standings.models[model])
    beatable = {key: value for key, value in values.items() if _can_be_beaten(analysis.models[model], key, value)}
    return [Baseline(metric=key.metric, label=analysis.label(key), value=value) for key, value in beatable.items()]


def _can_be_beaten(metrics: ScopeMetrics, key: Key, baseline: float) -> bool:
    """Tell whether a baseline is a fair bar. Where the truth never varies, guessing is perfect, and is none."""
    summary = metrics.summary
    is_constant = ((summary.support.rows == 0) | (summary.negatives.rows == 0)).all()
    metric = parse_name(key.metric).metric
    perfect = metric.high if metric.higher_is_better else metric.low
    return not is_constant and baseline != perfect


def primary_baseline(analysis: Analysis, metrics: ScopeMetrics) -> float | None:
    """Return the baseline of the primary metric, if it has one."""
    key = analysis.primary
    baseline = _trivial_values(analysis, metrics, primary_only=True).get(key)
    return baseline if baseline is not None and _can_be_beaten(metrics, key, baseline) else None


def beats_baseline(analysis: Analysis, metrics: ScopeMetrics) -> bool | None:
    """Tell whether the primary metric's whole interval is better than the baseline. None if that cannot be told.

    A mean of a few unlike groups has a wide interval, so it is also enough that every group beats its own baseline.
    On few rows, a value that is ahead is also enough if the accuracy rules out guessing.
    """
    key = analysis.primary
    baseline = primary_baseline(analysis, metrics)
    if baseline is None or key not in metrics.intervals:
        return None
    ends = metrics.intervals[key].ends(analysis.confidence)
    if all(key.direction * (end - baseline) > 0 for end in ends):
        return True
    if isinstance(metrics, GroupMeans):
        return all(beats_baseline(analysis, group) for group in metrics.groups.values())
    is_ahead = key.direction * (metrics.value(key) - baseline) > 0
    return is_ahead and _is_right_too_often_for_guessing(analysis, metrics)


def _is_right_too_often_for_guessing(analysis: Analysis, metrics: ScopeMetrics) -> bool:
    """Tell whether the accuracy's whole interval is above the commonest class's share, which no guess can expect."""
    accuracy = metrics.intervals.get(Key("accuracy"))
    if accuracy is None or analysis.setup.task.has_label_sets:
        return False
    low, _ = accuracy.ends(analysis.confidence)
    return bool(low > metrics.summary.support.mass.max() / metrics.summary.total.mass)


def _trivial_values(analysis: Analysis, metrics: ScopeMetrics, *, primary_only: bool = False) -> dict[Key, float]:
    """Return the baseline of the primary metric, and of each overall metric. A mean over groups has a mean of them."""
    if not isinstance(metrics, GroupMeans):
        return _on_rows(analysis, metrics, primary_only)
    in_groups = defaultdict(list)
    for group in metrics.groups.values():
        for key, value in _trivial_values(analysis, group, primary_only=primary_only).items():
            in_groups[key].append(value)
    return {key: fmean(values) for key, values in in_groups.items()}


def _on_rows(analysis: Analysis, metrics: ScopeMetrics, primary_only: bool) -> dict[Key, float]:
    """Work out the baselines from the classes' shares of some rows."""
    plan = analysis.plan
    if plan.setup.task.has_spans:  # No guess finds the ends of an entity.
        return {}
    total = metrics.summary.total
    shares = metrics.summary.shares
    rows = float(total.effective) / metrics.dependence.copies
    wanted = {analysis.primary.metric} if primary_only else {key.metric for key in metrics.intervals}

    values = _of_count_metrics(plan, shares, wanted)
    values |= _of_probability_metrics(plan, shares)
    values |= _of_ranking_metrics(plan, shares, rows)
    if plan.setup.positive is not None:
        # A metric that names no class is of the positive one.
        values |= {Key(key.metric): value for key, value in values.items() if key.label == plan.setup.positive}

    kept = {}
    for key, value in values.items():
        is_reported = key.label is None or key == analysis.primary
        if is_reported and key in metrics.intervals and not math.isnan(value):
            kept[key] = value + 0.0  # This turns -0.0 into 0.0.
    return kept


def _guessing_rates(setup: Setup, shares: Array) -> Array:
    """Return how often each guessing strategy names each class, as (strategies, classes).

    The strategies are: in proportion to the shares, always the most common answer, and always positive.
    """
    if setup.task.has_label_sets:
        return np.stack([shares, shares > 0.5, shares > 0])
    labels = np.arange(len(shares))
    rates = [shares, labels == np.argmax(shares)]
    if setup.positive is not None:
        rates.append(labels == setup.positive)
    return np.stack(rates)


def _expected_counts(setup: Setup, shares: Array) -> Cells:
    """Return the confusion counts that each guessing strategy can expect, as shares of the rows."""
    rates = _guessing_rates(setup, shares)
    tp = shares * rates
    fp = (1 - shares) * rates
    fn = shares * (1 - rates)
    tn = (1 - shares) * (1 - rates)
    return without_slopes(np.stack([tp, fp, fn, tn]))


def _of_count_metrics(plan: Plan, shares: Array, wanted: Container[str]) -> dict[Key, float]:
    """Take the best of the guessing strategies, for each metric of the confusion counts."""
    counts = _expected_counts(plan.setup, shares)
    values = {}
    for name, declaration, by_strategy in count_values(plan, counts, lambda name: str(name) in wanted):
        # A guess can make a one-sided metric perfect; but with one label a row, not for all classes at once.
        if declaration.one_sided and (plan.setup.task.has_label_sets or not name.average):
            continue
        better_of = np.fmax if name.metric.higher_is_better else np.fmin
        best = better_of.reduce(by_strategy.value, axis=0).round(_DECIMALS)
        is_per_class = name.metric.per_class and not name.average
        for label, value in enumerate(best.tolist()):
            values[Key(str(name), label if is_per_class else None)] = value
    return values


def _of_probability_metrics(plan: Plan, shares: Array) -> dict[Key, float]:
    """Give every row the classes' shares as its probabilities, for the means over rows and the fitted metrics."""
    values = {}
    for metric, row_mean in plan.row_means.items():
        if row_mean.baseline:
            values[Key(metric)] = row_mean.baseline(plan.setup.task, shares)
    for name, fitted in plan.declared(FittedMetric):
        if fitted.baseline:
            share = shares.max() if name.metric.is_of_abstaining else shares[plan.setup.positive or 0]
            values[Key(str(name))] = float(call(fitted.baseline, name, float(share)))
    return values


def _of_ranking_metrics(plan: Plan, shares: Array, rows: float) -> dict[Key, float]:
    """Rank the rows at random, for each class's metrics of the scores and their averages."""
    if not shares.any():
        return {}
    values = {}
    for name, declaration in plan.declared(ScoreMetric):
        if not declaration.baseline:
            continue
        by_class = [call(declaration.baseline, name, share, rows) for share in shares.tolist()]
        for label, value in enumerate(by_class):
            values[Key(str(name), label)] = value
        values[Key(name.averaged("macro"))] = float(np.average(by_class, weights=shares > 0))
        values[Key(name.averaged("weighted"))] = float(np.average(by_class, weights=shares))
    return values
