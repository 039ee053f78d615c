"""What is said where a view pools the folds or the data sets, whose mean the summary gives."""

from itertools import combinations

from reportgen.catalogue import parse_name
from reportgen.render.view import MetricKey, View
from reportgen.render.wording.headlines import averaged_over
from reportgen.words import numbers


def _lead(view: View, metric: str, first: float | None, second: float | None) -> int:
    """Return 1 if the first value is better as it is shown, -1 if the second is, and else 0."""
    if first is None or second is None:
        return 0
    gap = numbers.rounded(first, view.digits) - numbers.rounded(second, view.digits)
    if not parse_name(metric).metric.higher_is_better:
        gap = -gap
    return (gap > 0) - (gap < 0)


def describe_reversal(view: View, metric: MetricKey) -> str:
    """Name the best two models whose order pooling reverses; "" if it reverses none."""
    name, _ = metric
    estimates = view.estimates
    if not view.study.judged_over:
        return ""
    for pair in combinations(view.ranked, 2):
        by_mean = _lead(view, name, *(estimates.value(model, *metric) for model in pair))
        when_pooled = _lead(view, name, *(estimates.pooled_value(model, *metric) for model in pair))
        if by_mean * when_pooled < 0:
            ahead, behind = pair if by_mean > 0 else pair[::-1]
            names = {"model": view.short(ahead), "rival": view.short(behind)}
            return view.say("scope.reversed", metric=view.metric(*metric), over=averaged_over(view), **names)
    return ""


def describe_means(view: View, metrics: list[MetricKey]) -> str:
    """Say which of a table's metrics are means, as in the summary, and which are pooled; "" if it has no mean."""
    estimates = {metric: view.estimates.summary(view.ranked[0], *metric) for metric in metrics}
    pooled = [view.metric(*metric) for metric, estimate in estimates.items() if estimate and estimate.by is None]
    if not view.study.judged_over or len(pooled) == len(metrics):
        return ""
    if not pooled:
        return view.say("scope.means", over=averaged_over(view))
    return view.say("scope.some_means", over=averaged_over(view), metrics=view.say.series(pooled))
