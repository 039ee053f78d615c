"""The charts of a time column: the primary metric, the alert rate, the share of positives and the scores' level."""

from reportgen.render.charts.figure import Figure
from reportgen.render.view import MetricKey, Values, View
from reportgen.results.records import Estimate, Groups

_OF_DATA = "prevalence"  # This metric is the same for every model, so it has one line, in no model's colour.
_NAME_WIDTH = 24


def _estimates(view: View, periods: Groups, models: list[str], metric: MetricKey) -> list[Estimate]:
    """List the estimates that have an interval, by model and then in date order."""
    estimates = []
    for model in models:
        for name in periods.names:
            estimate = view.estimates.in_group(model, *metric, periods.by, name)
            if estimate and estimate.low is not None:
                estimates.append(estimate)
    return estimates


def _point(view: View, estimate: Estimate, order: int) -> Values:
    """Give an estimate as a point of the chart. `order` is its period's place in time."""
    point = {"order": order, "period": estimate.group, "value": estimate.value}
    point |= {"low": estimate.low, "high": estimate.high}
    if estimate.metric == _OF_DATA:
        return point | view.store.neutral
    return view.store.row(estimate.model, **point)


def _describe_course(view: View, estimates: list[Estimate], model: str) -> str:
    """Tell a model's value in the order of time: at the start, at its extremes, and at the end."""
    course = [estimate for estimate in estimates if estimate.model == model]
    lowest = min(course, key=lambda estimate: estimate.value or 0.0)
    highest = max(course, key=lambda estimate: estimate.value or 0.0)
    if lowest.value == highest.value:
        steps = view.say("groups.steady", value=view.number(lowest.value))
    else:
        named = [estimate for estimate in course if estimate in (course[0], lowest, highest, course[-1])]
        values = [
            view.say("groups.in_period", value=view.number(estimate.value), period=view.quote(estimate.group or ""))
            for estimate in named
        ]
        steps = view.say("groups.then").join(values)
    key = "groups.course_of_data" if course[0].metric == _OF_DATA else "groups.course"
    return view.say(key, model=view.short(model), steps=steps)


def _figure(view: View, periods: Groups, models: list[str], metric: MetricKey) -> Figure | None:
    """Draw one metric over time, if the report has it."""
    metric_name, _ = metric
    is_of_data = metric_name == _OF_DATA
    estimates = _estimates(view, periods, models[:1] if is_of_data else models, metric)
    if not estimates:
        return None
    order_of = {name: order for order, name in enumerate(periods.names)}
    points = [_point(view, estimate, order_of[estimate.group or ""]) for estimate in estimates]
    title = view.say("groups.metric_by", metric=view.heading(*metric), column=view.quote(periods.by))
    drawn_models = dict.fromkeys(estimate.model for estimate in estimates)
    captions = {model: _describe_course(view, estimates, model) for model in drawn_models}
    return Figure(
        kind="over_time",
        data={"runs": view.store.add(f"time:{metric_name}", points)},
        words=view.store.words_of_best(title, captions),
        guide=view.say("groups.bars", level=view.level),
        names=[view.short(name, _NAME_WIDTH) for name in periods.names],
        height=200,
        has_legend=not is_of_data,
        subject=metric_name,
    )


def figures(view: View, periods: Groups, models: list[str]) -> list[Figure]:
    """Draw each of the metrics that the report has, in date order."""
    metrics = [view.primary, ("alert_rate", None), (_OF_DATA, None), ("mean_score", None)]
    drawn = [_figure(view, periods, models, metric) for metric in metrics]
    return [figure for figure in drawn if figure]
