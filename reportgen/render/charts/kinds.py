"""The skeleton of each kind of chart: its Vega-Lite specification, without data."""

from typing import Any

import altair as alt

from reportgen.render.charts import curves, intervals, scores
from reportgen.render.charts.parts import (
    BY_NAME,
    COUNT_TIP,
    Context,
    Kind,
    Tip,
    dashed_rule,
    data,
    lines,
    readable,
    shown_models,
)

_WHOLE_RANGE = [-0.015, 1.015]  # so that a line along an edge is not cut in half
# What the page sets as it is used.
_PARAMETERS = {
    "hidden": [],  # the models that the legend hides
    "names": [],  # the labels of a numbered axis
    "xRange": _WHOLE_RANGE,
    "yRange": _WHOLE_RANGE,
    "least": 0,  # where a log axis shows a rate of 0
    "showsBands": False,
}


def _f_beta(context: Context) -> Kind:
    """Draw Fβ against β on a log axis, with a dashed line wherever the lead changes."""
    ticks = alt.Axis(values=[0.001, 0.01, 0.1, 0.25, 0.5, 1, 2, 4, 10, 100, 1000], format="~g")
    x = alt.X("order:Q", title=context.say("chart.beta"), scale=alt.Scale(type="log", nice=False), axis=ticks)
    y = alt.Y("value:Q", title="Fβ", scale=alt.Scale(zero=False), axis=alt.Axis(tickCount=5))
    points = shown_models("lines").transform_flatten(["order", "value"]).encode(x=x, y=y)
    # A change that involves a hidden model is made unseen, since Vega warns of a layer without rows.
    are_both_shown = "indexof(hidden, datum.leader) < 0 && indexof(hidden, datum.overtaken) < 0"
    opacity = alt.when(are_both_shown).then(alt.value(0.45)).otherwise(alt.value(0))
    lead_changes = dashed_rule(context, data("changes")).encode(x=x, opacity=opacity)
    tips = (Tip("order", "chart.beta_short", "small"), Tip("value", "f_beta.title", "rate"))
    return Kind([lead_changes, readable(lines(points))], tips)


def _matrix(context: Context) -> Kind:
    """Draw a heat map. The page and the PDF set it as a table instead."""
    names: dict[str, Any] = {"labelExpr": BY_NAME, "labelLimit": 0, "ticks": False, "domain": False, "labelPadding": 6}
    is_crowded = "length(join(names, '')) > max(28, 4 * length(names))"
    top_axis = alt.Axis(
        orient="top",
        labelAngle=alt.ExprRef(f"{is_crowded} ? -45 : 0"),
        labelAlign=alt.ExprRef(f"{is_crowded} ? 'left' : 'center'"),
        **names,
    )
    squares = data("squares").encode(
        x=alt.X("column:O", title=context.say("matrix.predicted"), axis=top_axis),
        y=alt.Y("row:O", title=context.say("matrix.truth"), axis=names),
    )
    shades = squares.mark_rect(stroke="white", strokeWidth=2).encode(
        fill=alt.Fill("fill:N", scale=None),
        fillOpacity=alt.FillOpacity("opacity:Q", scale=None),
    )
    counts = squares.mark_text(fontSize=11, color=context.ink).encode(text="text:N")
    return Kind([shades, counts], (COUNT_TIP,))


_KINDS = {
    "matrix": _matrix,
    "pr": curves.pr,
    "roc": curves.roc,
    "roc_log": curves.roc_log,
    "gain": curves.gain,
    "lift": curves.lift,
    "f_beta": _f_beta,
    "reliability": scores.reliability,
    "histogram": scores.histogram,
    "leaders": intervals.leaders,
    "forest": intervals.forest,
    "groups": intervals.groups,
    "ranks": intervals.ranks,
    "history": intervals.history,
    "over_time": intervals.over_time,
    "decision": scores.decision,
    "coverage": scores.coverage,
}


def skeleton(kind: str, context: Context) -> dict[str, Any]:
    """Build the Vega-Lite specification of a kind of chart."""
    layers, tips = _KINDS[kind](context)
    ink = context.ink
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
    spec["usermeta"] = {"tips": [(tip.field, context.say(tip.title), tip.format) for tip in tips]}
    return spec
