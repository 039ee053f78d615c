"""What a model scores without looking at its input."""

import math
from collections.abc import Container
from statistics import fmean

import numpy as np

from reportgen.analysis.measure.from_counts import count_values
from reportgen.analysis.measure.measures import Key
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.measure.summary import Plan
from reportgen.analysis.passes import Analysis
from reportgen.analysis.uncertainty.over_groups import GroupMeans
from reportgen.core.arrays import Array
from reportgen.core.counts import without_slopes
from reportgen.core.declarations import FittedMetric, ScoreMetric
from reportgen.core.metrics import call


def _guessing_rates(plan: Plan, shares: Array) -> Array:
    """Return how often each strategy names each class: in proportion, the most common answer, always positive."""
    if plan.setup.task.has_label_sets:
        return np.stack([shares, shares > 0.5, shares > 0])
    always = np.arange(len(shares))
    rates = [shares, always == np.argmax(shares)]
    return np.stack(rates if plan.setup.positive is None else [*rates, always == plan.setup.positive])


def _from_counts(plan: Plan, shares: Array, metrics: Container[str]) -> dict[Key, float]:
    """Take the best of the guessing strategies. With one label a row, none is perfect for all classes at once."""
    rate = _guessing_rates(plan, shares)
    expected = np.stack([shares * rate, (1 - shares) * rate, shares * (1 - rate), (1 - shares) * (1 - rate)])
    values: dict[Key, float] = {}
    for name, declaration, result in count_values(plan, without_slopes(expected), lambda name: str(name) in metrics):
        if not declaration.one_sided or (name.average and not plan.setup.task.has_label_sets):
            best = (
                (np.fmax if name.metric.higher_is_better else np.fmin).reduce(result.value, axis=0).round(14).tolist()
            )
            per_class = name.metric.per_class and not name.average
            values |= {Key(str(name), at if per_class else None): value for at, value in enumerate(best)}
    return values


def _from_scores(plan: Plan, shares: Array, rows: float) -> dict[Key, float]:
    """Give every row the class shares as its probabilities, and rank the rows at random."""
    means = plan.row_means.items()
    values = {Key(metric): mean.baseline(plan.setup.task, shares) for metric, mean in means if mean.baseline}
    for name, fitted in plan.declared(FittedMetric):
        if fitted.baseline:
            values[Key(str(name))] = float(call(fitted.baseline, name, float(shares[plan.setup.positive or 0])))
    for name, declaration in plan.declared(ScoreMetric):
        if declaration.baseline and shares.any():
            by_class = [call(declaration.baseline, name, share, rows) for share in shares.tolist()]
            values |= {Key(str(name), label): value for label, value in enumerate(by_class)}
            values[Key(name.averaged("macro"))] = float(np.average(by_class, weights=shares > 0))
            values[Key(name.averaged("weighted"))] = float(np.average(by_class, weights=shares))
    return values


def trivial_values(analysis: Analysis, metrics: ScopeMetrics, primary_only: bool = False) -> dict[Key, float]:
    """Return the trivial baseline of the primary metric, and of each overall metric. A mean has a mean of them."""
    if isinstance(metrics, GroupMeans):
        by_group = [trivial_values(analysis, group, primary_only) for group in metrics.groups.values()]
        keys = dict.fromkeys(key for values in by_group for key in values)
        return {key: fmean(values[key] for values in by_group if key in values) for key in keys}
    plan, total = analysis.plan, metrics.summary.total
    shares = np.minimum(metrics.summary.support.mass / total.mass, 1.0)
    names = {analysis.primary.metric} if primary_only else {key.metric for key in metrics.intervals}
    values = _from_counts(plan, shares, names) | _from_scores(
        plan,
        shares,
        float(total.effective) / metrics.dependence.copies,
    )
    if plan.setup.positive is not None:
        values |= {Key(key.metric): value for key, value in values.items() if key.label == plan.setup.positive}
    return {
        key: value + 0.0
        for key, value in values.items()
        if (key.label is None or key == analysis.primary) and key in metrics.intervals and not math.isnan(value)
    }


def beats_baseline(analysis: Analysis, metrics: ScopeMetrics) -> bool | None:
    """Tell whether the primary metric's whole interval is on the right side. None if that cannot be told.

    A mean of a few unlike groups has a wide interval, so it is also enough that every group beats its own baseline.
    """
    key = analysis.primary
    baseline = trivial_values(analysis, metrics, primary_only=True).get(key)
    if baseline is None or key not in metrics.intervals:
        return None
    if all(key.direction * (end - baseline) > 0 for end in metrics.intervals[key].ends(analysis.confidence)):
        return True
    groups = metrics.groups.values() if isinstance(metrics, GroupMeans) else ()
    return bool(groups) and all(beats_baseline(analysis, group) for group in groups)
