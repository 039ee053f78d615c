"""The skeleton of each kind of chart."""

from typing import Any

import altair as alt

from reportgen.render.charts import curves
from reportgen.render.charts.palette import NEGATIVE, POSITIVE
from reportgen.render.charts.parts import (
    BY_NAME,
    COLOR,
    Context,
    Kind,
    dashed_rule,
    data,
    diagonal,
    dots,
    guide,
    inline,
    lines,
    readable,
    shown_models,
)

_COUNT = ("count", "table.rows", "count")
_INTERVAL = (("value", "table.value", "value"), ("low", "chart.from", "value"), ("high", "chart.to", "value"))
_WHOLE_RANGE = [-0.015, 1.015]  # so that a line along an edge is not cut in half
# What the page sets as it is used.
_PARAMETERS = {
    "hidden": [],
    "names": [],
    "xRange": _WHOLE_RANGE,
    "yRange": _WHOLE_RANGE,
    "least": 0,
    "showsBands": False,
}


def _f_beta(context: Context) -> Kind:
    ticks = alt.Axis(values=[0.001, 0.01, 0.1, 0.25, 0.5, 1, 2, 4, 10, 100, 1000], format="~g")
    x = alt.X("order:Q", title=context.say("chart.beta"), scale=alt.Scale(type="log", nice=False), axis=ticks)
    y = alt.Y("value:Q", title="Fβ", scale=alt.Scale(zero=False), axis=alt.Axis(tickCount=5))
    points = shown_models("lines").transform_flatten(["order", "value"]).encode(x=x, y=y)
    layers = [dashed_rule(context, data("changes")).encode(x=x), readable(lines(points))]
    return Kind(layers, (("order", "chart.beta_short", "small"), ("value", "f_beta.title", "rate")))


def _reliability(context: Context) -> Kind:
    bins = shown_models("bins").encode(x=context.unit_axis(alt.X, "order", "claimed"))
    points = bins.encode(y=context.unit_axis(alt.Y, "value", "observed"))
    bars = bins.mark_rule(opacity=0.4).encode(y=context.unit_axis(alt.Y, "low", "observed"), y2="high:Q", color=COLOR)
    tips = ("order", "chart.claimed", "rate"), ("value", "chart.observed", "rate"), _COUNT
    return Kind([diagonal(context, "order", "value"), bars, lines(points), readable(dots(points, 36))], tips)


def _histogram(context: Context) -> Kind:
    """Draw positives above the axis and negatives below it, so that grey print tells them apart too."""
    scale = alt.Scale(nice=False, zero=False)
    x = alt.X("left:Q", title=context.say("chart.score"), scale=scale, axis=alt.Axis(tickCount=5, grid=False))
    percents = alt.Axis(tickCount=5, labelExpr="format(abs(datum.value), '.0%')")
    y = alt.Y("share:Q", title=context.say("chart.share"), axis=percents)
    color = alt.when("datum.share > 0").then(alt.value(POSITIVE)).otherwise(alt.value(NEGATIVE))
    bars = data("bars").transform_flatten(["left", "right", "share", "count"])
    bars = bars.mark_rect().encode(x=x, x2="right:Q", y=y, y2=alt.datum(0), color=color)
    shared_range = data("range").mark_rule(strokeWidth=0).encode(y="share:Q")
    return Kind(
        [readable(bars), shared_range],
        (("left", "chart.from", "small"), ("right", "chart.to", "small"), _COUNT),
    )


def _named_rows() -> Any:
    names = alt.Axis(labelExpr=BY_NAME, labelLimit=0, ticks=False, domain=False, labelPadding=8)
    return alt.Y("row:O", title=None, axis=names)


def _intervals(rows: Any, scale: Any, **more: Any) -> list[Any]:
    rows = rows.encode(y=_named_rows(), **more)
    axis = alt.Axis(tickCount=6, orient="bottom", labelOverlap=True, labelSeparation=6)
    low, value = (alt.X(field, title=None, scale=scale, axis=axis) for field in ("low:Q", "value:Q"))
    bars = rows.mark_rule(strokeWidth=1.8).encode(x=low, x2="high:Q", color=COLOR)
    return [bars, readable(dots(rows, 60).encode(x=value))]


def _leaders(context: Context) -> Kind:
    guessing = dashed_rule(context, data("guessing")).encode(x="value:Q", opacity=alt.Opacity("opacity:Q", scale=None))
    return Kind([*_intervals(data("rows"), alt.Scale(zero=False, padding=10, nice=False)), guessing], _INTERVAL)


def _forest(context: Context) -> Kind:
    zero = inline([{}]).mark_rule(color=context.ink, opacity=0.7).encode(x=alt.datum(0))
    unless_zero = alt.when("datum.value != 0").then(alt.value(0.45)).otherwise(alt.value(0))
    margin = dashed_rule(context, data("margin")).encode(x="value:Q", opacity=unless_zero)
    tips = (("value", "comparison.difference", "value"), *_INTERVAL[1:])
    return Kind([*_intervals(data("rows"), alt.Scale(zero=True)), zero, margin], tips)


def _groups(context: Context) -> Kind:
    offset = alt.YOffset("place:O", scale=alt.Scale(paddingOuter=1))
    overall = shown_models("overall").mark_rule(opacity=0.6, strokeDash=[3, 3]).encode(x="value:Q", color=COLOR)
    return Kind([*_intervals(shown_models("rows"), alt.Scale(zero=False), yOffset=offset), overall], _INTERVAL)


def _ranks(context: Context) -> Kind:
    """Draw a critical-difference diagram. A stem rises from each model to the bars that join it to others."""
    scale, axis = alt.Scale(zero=False, nice=False, padding=12), alt.Axis(tickCount=6, orient="top", grid=False)
    title = context.say("ranking.axis")
    low, value = (alt.X(field, title=title, scale=scale, axis=axis) for field in ("low:Q", "value:Q"))
    models = data("rows").encode(x=value, y=_named_rows())
    stems = models.mark_rule(opacity=0.6).encode(y2=alt.value(0), color=COLOR)
    bars = data("bars").mark_rule(color=context.ink, strokeCap="round")
    bars = bars.encode(x=low, x2="high:Q", y=_named_rows(), strokeWidth=alt.StrokeWidth("width:Q", scale=None))
    whole_range = data("range").mark_rule(strokeWidth=0).encode(x=value)
    return Kind([whole_range, stems, bars, readable(dots(models, 70))], (("value", "ranking.mean_rank", "small"),))


def _in_order() -> tuple[Any, list[Any]]:
    """Draw values with their intervals along a numbered axis. Return the points, and the layers."""
    labels = {"labelExpr": f"{BY_NAME} || ''", "labelOverlap": True, "labelLimit": 0, "labelSeparation": 8}
    ticks = alt.Axis(tickMinStep=1, tickCount=6, grid=False, **labels)  # type: ignore[arg-type]
    x = alt.X("order:Q", title=None, axis=ticks, scale=alt.Scale(nice=False, zero=False, padding=24))
    y = alt.Y("value:Q", title=None, scale=alt.Scale(zero=False), axis=alt.Axis(tickCount=5))
    points = shown_models("runs").encode(x=x, y=y)
    bars = shown_models("runs").mark_rule(opacity=0.45, strokeWidth=1.5)
    bars = bars.encode(x=x, y=alt.Y("low:Q", title=None), y2="high:Q", color=COLOR)
    return points, [bars, lines(points), readable(dots(points, 40))]


def _history(context: Context) -> Kind:
    points, layers = _in_order()
    in_trouble = alt.when("datum.trouble").then(alt.value(1)).otherwise(alt.value(0))
    rings = points.mark_point(filled=False, size=260, strokeWidth=2.2, color="var(--bad)").encode(opacity=in_trouble)
    tips = ("run", "site.run", "text"), ("since", "site.since", "text"), ("gates", "gates.title", "text"), *_INTERVAL
    return Kind([*layers, rings], tips)


def _over_time(context: Context) -> Kind:
    return Kind(_in_order()[1], (("period", "chart.period", "text"), *_INTERVAL))


def _decision(context: Context) -> Kind:
    """Draw net benefit. Far below treating none it is of no interest, and is cut off."""
    x = alt.X(
        "order:Q",
        title=context.say("chart.risk"),
        scale=alt.Scale(nice=False),
        axis=alt.Axis(format="~%", tickCount=6),
    )
    scale = alt.Scale(domainRaw=alt.ExprRef("[data('range')[0].low, data('range')[0].high]"), nice=False)
    y = alt.Y("value:Q", title=context.say("chart.benefit"), scale=scale, axis=alt.Axis(tickCount=5))
    points = shown_models("lines").transform_flatten(["order", "value", "margin"])
    points = points.transform_calculate(low="datum.value - datum.margin", high="datum.value + datum.margin")
    treat_all = guide(context, data("all").transform_flatten(["order", "value"]), clip=True).encode(x=x, y=y)
    treat_none = data("range").mark_rule(color=context.ink, opacity=0.7).encode(y=alt.datum(0))
    tips = ("order", "chart.risk", "percent"), ("value", "chart.benefit", "value"), *_INTERVAL[1:]
    return Kind([treat_all, treat_none, readable(lines(points.encode(x=x, y=y), clip=True))], tips)


def _matrix(context: Context) -> Kind:
    """Draw a heat map. The page and the PDF set it as a table instead."""
    names = {"labelExpr": BY_NAME, "labelLimit": 0, "ticks": False, "domain": False, "labelPadding": 6}
    is_crowded = "length(join(names, '')) > max(28, 4 * length(names))"
    slant = {"labelAngle": f"{is_crowded} ? -45 : 0", "labelAlign": f"{is_crowded} ? 'left' : 'center'"}
    across = alt.Axis(orient="top", **{key: alt.ExprRef(value) for key, value in slant.items()}, **names)  # type: ignore[arg-type]
    x = alt.X("column:O", title=context.say("matrix.predicted"), axis=across)
    squares = data("squares").encode(x=x, y=alt.Y("row:O", title=context.say("matrix.truth"), axis=names))
    fill, opacity = alt.Fill("fill:N", scale=None), alt.FillOpacity("opacity:Q", scale=None)
    shades = squares.mark_rect(stroke="white", strokeWidth=2).encode(fill=fill, fillOpacity=opacity)
    return Kind([shades, squares.mark_text(fontSize=11, color=context.ink).encode(text="text:N")], (_COUNT,))


_KINDS = {
    "matrix": _matrix,
    "pr": curves.pr,
    "roc": curves.roc,
    "roc_log": curves.roc_log,
    "gain": curves.gain,
    "lift": curves.lift,
    "f_beta": _f_beta,
    "reliability": _reliability,
    "histogram": _histogram,
    "leaders": _leaders,
    "forest": _forest,
    "groups": _groups,
    "ranks": _ranks,
    "history": _history,
    "over_time": _over_time,
    "decision": _decision,
}


def skeleton(kind: str, context: Context) -> dict[str, Any]:
    """Build the Vega-Lite specification of a kind of chart."""
    ink, (layers, tips) = context.ink, _KINDS[kind](context)
    chart = (
        alt.layer(*layers)
        .add_params(*(alt.param(name=name, value=value) for name, value in _PARAMETERS.items()))
        .properties(background="transparent", padding=6, autosize=alt.AutoSizeParams(type="fit", contains="padding"))
        .configure(aria=False)  # The page names each chart itself, in the report's language.
        .configure_view(stroke=None)
        .configure_axis(
            labelColor=ink,
            titleColor=ink,
            domainColor=ink,
            tickColor=ink,
            gridColor=ink,
            gridOpacity=0.08,
            domainOpacity=0.5,
            tickOpacity=0.5,
            labelFontSize=11 if context.printed else 12,
            titleFontSize=12,
            titleFontWeight="normal",
            titlePadding=8,
        )
    )
    spec: dict[str, Any] = chart.to_dict()
    del spec["$schema"]
    return spec | {"usermeta": {"tips": [(field, context.say(key), form) for field, key, form in tips]}}
