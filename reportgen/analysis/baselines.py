"""What a model scores without looking at its input."""

import math

import numpy as np

from reportgen.analysis.count_measures import count_values
from reportgen.analysis.measure import Key
from reportgen.analysis.passes import Analysis
from reportgen.analysis.summary import Plan
from reportgen.core.arrays import Array
from reportgen.core.counts import without_slopes
from reportgen.core.declarations import ScoreMetric
from reportgen.core.metrics import call


def _guessing_rates(plan: Plan, shares: Array) -> Array:
    """Return how often each strategy names each class: in proportion, the most common answer, always positive."""
    if plan.setup.task == "multilabel":
        return np.stack([shares, shares > 0.5, shares > 0])
    always = np.arange(len(shares))
    rates = [shares, always == np.argmax(shares)]
    return np.stack(rates if plan.setup.positive is None else [*rates, always == plan.setup.positive])


def _from_counts(plan: Plan, shares: Array) -> dict[Key, float]:
    """Take the best of the guessing strategies. With one label a row, none is perfect for all classes at once."""
    rate = _guessing_rates(plan, shares)
    expected = np.stack([shares * rate, (1 - shares) * rate, shares * (1 - rate), (1 - shares) * (1 - rate)])
    values: dict[Key, float] = {}
    for name, declaration, result in count_values(plan, without_slopes(expected)):
        if not declaration.one_sided or (name.average and plan.setup.task != "multilabel"):
            best = (
                (np.fmax if name.metric.higher_is_better else np.fmin).reduce(result.value, axis=0).round(14).tolist()
            )
            per_class = name.metric.per_class and not name.average
            values |= {Key(str(name), at if per_class else None): value for at, value in enumerate(best)}
    return values


def _from_scores(plan: Plan, shares: Array) -> dict[Key, float]:
    """Give every row the class shares as its scores."""
    means = plan.row_means.items()
    values = {Key(metric): mean.baseline(plan.setup.task, shares) for metric, mean in means if mean.baseline}
    for name, declaration in plan.declared(ScoreMetric):
        if declaration.baseline and shares.any():
            by_class = [call(declaration.baseline, name, share) for share in shares.tolist()]
            values |= {Key(str(name), label): value for label, value in enumerate(by_class)}
            values[Key(name.averaged("macro"))] = float(np.average(by_class, weights=shares > 0))
            values[Key(name.averaged("weighted"))] = float(np.average(by_class, weights=shares))
    return values


def trivial_values(analysis: Analysis, model: str) -> dict[Key, float]:
    """Return the trivial baseline of the primary metric, and of each overall metric that the model has."""
    plan, metrics = analysis.plan, analysis.models[model]
    shares = np.minimum(metrics.summary.support.mass / metrics.summary.total.mass, 1.0)
    values = _from_counts(plan, shares) | _from_scores(plan, shares)
    if plan.setup.positive is not None:
        values |= {Key(key.metric): value for key, value in values.items() if key.label == plan.setup.positive}
    return {
        key: value + 0.0
        for key, value in values.items()
        if (key.label is None or key == analysis.primary) and key in metrics.intervals and not math.isnan(value)
    }
