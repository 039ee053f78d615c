"""The charts of a time column: the primary metric, the alert rate, the share of positives and the scores' level."""

from reportgen.render.charts.figure import Figure, Words
from reportgen.render.view import MetricKey, View
from reportgen.results.records import Groups


def _figure(view: View, groups: Groups, models: list[str], metric: MetricKey) -> Figure | None:
    is_of_data = metric[0] == "prevalence"
    found = [
        (order, each)
        for model in models[: 1 if is_of_data else None]
        for order, name in enumerate(groups.names)
        if (each := view.estimates.in_group(model, *metric, groups.by, name)) and each.low is not None
    ]
    if not found:
        return None
    rows = [view.store.row(e.model, order=at, period=e.group, value=e.value, low=e.low, high=e.high) for at, e in found]
    if is_of_data:
        rows = [{key: value for key, value in row.items() if key != "m"} | view.store.neutral for row in rows]
    first = [each for _, each in found if each.model == found[0][1].model]
    low, high = (end(first, key=lambda each: each.value or 0.0) for end in (min, max))
    ends = {"low": view.number(low.value), "lowest": view.quote(low.group or "")}
    ends |= {"high": view.number(high.value), "highest": view.quote(high.group or "")}
    key = "groups.spread_of_data" if is_of_data else "groups.spread" if low.value != high.value else "groups.even"
    title = view.say("groups.metric_by", metric=view.heading(*metric), column=view.quote(groups.by))
    words = Words(title, view.say(key, model=view.short(low.model), **ends))
    data, names = {"runs": view.store.add(f"time:{metric[0]}", rows)}, [view.short(name, 24) for name in groups.names]
    return Figure(
        "over_time",
        data,
        words,
        view.say("groups.bars", level=view.level),
        names,
        200,
        has_legend=not is_of_data,
        subject=metric[0],
    )


def figures(view: View, groups: Groups, models: list[str]) -> list[Figure]:
    """Draw each measure that there is, in date order."""
    metrics = [view.primary, *((name, None) for name in ("alert_rate", "prevalence", "mean_score"))]
    return list(filter(None, (_figure(view, groups, models, metric) for metric in metrics)))
