"""The charts of values with their intervals: in named rows, or in order along an axis."""

from typing import Any

import altair as alt

from reportgen.render.charts.parts import (
    BY_NAME,
    COLOR,
    INTERVAL_TIPS,
    VALUE_TIP,
    Context,
    Kind,
    Tip,
    dashed_rule,
    data,
    dots,
    inline,
    lines,
    readable,
    shown_models,
)


def _named_rows() -> Any:
    names = alt.Axis(labelExpr=BY_NAME, labelLimit=0, ticks=False, domain=False, labelPadding=8)
    return alt.Y("row:O", title=None, axis=names)


def _in_rows(rows: Any, scale: Any, **encodings: Any) -> list[Any]:
    """Draw each value as a dot on its interval, in a named row."""
    rows = rows.encode(y=_named_rows(), **encodings)
    axis = alt.Axis(tickCount=6, orient="bottom", labelOverlap=True, labelSeparation=6)
    low = alt.X("low:Q", title=None, scale=scale, axis=axis)
    value = alt.X("value:Q", title=None, scale=scale, axis=axis)
    intervals = rows.mark_rule(strokeWidth=1.8).encode(x=low, x2="high:Q", color=COLOR)
    return [intervals, readable(dots(rows).encode(x=value))]


def leaders(context: Context) -> Kind:
    """Draw each model's value of the primary metric, beside what guessing gets."""
    models = _in_rows(data("rows"), alt.Scale(zero=False, padding=10, nice=False))
    opacity = alt.Opacity("opacity:Q", scale=None)
    guessing = dashed_rule(context, data("guessing")).encode(x="value:Q", opacity=opacity)
    return Kind([*models, guessing], (VALUE_TIP, *INTERVAL_TIPS))


def forest(context: Context) -> Kind:
    """Draw differences, with a line at zero and a dashed one at the margin."""
    differences = _in_rows(data("rows"), alt.Scale(zero=True))
    zero = inline([{}]).mark_rule(color=context.ink, opacity=0.7).encode(x=alt.datum(0))
    unless_zero = alt.when("datum.value != 0").then(alt.value(0.45)).otherwise(alt.value(0))
    margin = dashed_rule(context, data("margin")).encode(x="value:Q", opacity=unless_zero)
    tips = (Tip("value", "comparison.difference", "value"), *INTERVAL_TIPS)
    return Kind([*differences, zero, margin], tips)


def groups(context: Context) -> Kind:
    """Draw the models' values in each group, with a dashed line at each model's overall value."""
    offset = alt.YOffset("place:O", scale=alt.Scale(paddingOuter=1))
    values = _in_rows(shown_models("rows"), alt.Scale(zero=False), yOffset=offset)
    overall = shown_models("overall").mark_rule(opacity=0.6, strokeDash=[3, 3]).encode(x="value:Q", color=COLOR)
    return Kind([*values, overall], (VALUE_TIP, *INTERVAL_TIPS))


def ranks(context: Context) -> Kind:
    """Draw a critical-difference diagram. A stem rises from each model to the bars that join it to others."""
    title = context.say("ranking.axis")
    scale = alt.Scale(zero=False, nice=False, padding=12)
    axis = alt.Axis(tickCount=6, orient="top", grid=False)
    low = alt.X("low:Q", title=title, scale=scale, axis=axis)
    value = alt.X("value:Q", title=title, scale=scale, axis=axis)

    models = data("rows").encode(x=value, y=_named_rows())
    stems = models.mark_rule(opacity=0.6).encode(y2=alt.value(0), color=COLOR)
    bars = data("bars").mark_rule(color=context.ink, strokeCap="round")
    bars = bars.encode(x=low, x2="high:Q", y=_named_rows(), strokeWidth=alt.StrokeWidth("width:Q", scale=None))
    whole_range = data("range").mark_rule(strokeWidth=0).encode(x=value)  # unseen; it only stretches the axis
    layers = [whole_range, stems, bars, readable(dots(models, size=70))]
    return Kind(layers, (Tip("value", "ranking.mean_rank", "small"),))


def _points_in_order() -> Any:
    """Start a layer of values along a numbered axis, whose ticks have names."""
    axis = alt.Axis(
        tickMinStep=1,
        tickCount=6,
        grid=False,
        labelExpr=f"{BY_NAME} || ''",
        labelOverlap=True,
        labelLimit=0,
        labelSeparation=8,
    )
    x = alt.X("order:Q", title=None, axis=axis, scale=alt.Scale(nice=False, zero=False, padding=24))
    y = alt.Y("value:Q", title=None, scale=alt.Scale(zero=False), axis=alt.Axis(tickCount=5))
    return shown_models("runs").encode(x=x, y=y)


def _joined_with_intervals(points: Any) -> list[Any]:
    """Draw the points on their intervals, with a line through each model's."""
    intervals = shown_models("runs").mark_rule(opacity=0.45, strokeWidth=1.5)
    intervals = intervals.encode(x=points.encoding.x, y=alt.Y("low:Q", title=None), y2="high:Q", color=COLOR)
    return [intervals, lines(points), readable(dots(points, size=40))]


def history(context: Context) -> Kind:
    """Draw a site's runs in order, with a ring round each that is in trouble."""
    points = _points_in_order()
    if_in_trouble = alt.when("datum.trouble").then(alt.value(1)).otherwise(alt.value(0))
    rings = points.mark_point(filled=False, size=260, strokeWidth=2.2, color="var(--bad)").encode(opacity=if_in_trouble)
    tips = (
        Tip("run", "site.run", "text"),
        Tip("since", "site.since", "text"),
        Tip("gates", "gates.title", "text"),
        VALUE_TIP,
        *INTERVAL_TIPS,
    )
    return Kind([*_joined_with_intervals(points), rings], tips)


def over_time(context: Context) -> Kind:
    """Draw the models' values period by period."""
    tips = (Tip("period", "chart.period", "text"), VALUE_TIP, *INTERVAL_TIPS)
    return Kind(_joined_with_intervals(_points_in_order()), tips)
