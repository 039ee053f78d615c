"""The charts of what scores are worth: their histogram, their calibration, their net benefit, and abstaining."""

from typing import Any

import altair as alt

from reportgen.render.charts.palette import NEGATIVE, POSITIVE
from reportgen.render.charts.parts import (
    COLOR,
    COUNT_TIP,
    INTERVAL_TIPS,
    Context,
    Kind,
    Tip,
    data,
    diagonal,
    dots,
    guide,
    lines,
    readable,
    shown_models,
)

_FEW_CUTS = 20


def histogram(context: Context) -> Kind:
    """Draw positives above the axis and negatives below it, so that grey print tells them apart too."""
    x = alt.X(
        "left:Q",
        title=context.say("chart.score"),
        scale=alt.Scale(nice=False, zero=False),
        axis=alt.Axis(tickCount=5, grid=False),
    )
    unsigned_percents = alt.Axis(tickCount=5, labelExpr="format(abs(datum.value), '.0%')")
    y = alt.Y("share:Q", title=context.say("chart.share"), axis=unsigned_percents)
    color = alt.when("datum.share > 0").then(alt.value(POSITIVE)).otherwise(alt.value(NEGATIVE))
    bins = data("bars").transform_flatten(["left", "right", "share", "count"])
    bars = bins.mark_rect().encode(x=x, x2="right:Q", y=y, y2=alt.datum(0), color=color)
    shared_range = data("range").mark_rule(strokeWidth=0).encode(y="share:Q")  # unseen; it only stretches the axis
    tips = (Tip("left", "chart.from", "small"), Tip("right", "chart.to", "small"), COUNT_TIP)
    return Kind([readable(bars), shared_range], tips)


def reliability(context: Context) -> Kind:
    """Draw each bin's observed share, with its interval, against the probability that was claimed."""
    bins = shown_models("bins").encode(x=context.unit_axis(alt.X, "order", "claimed"))
    points = bins.encode(y=context.unit_axis(alt.Y, "value", "observed"))
    low = context.unit_axis(alt.Y, "low", "observed")
    intervals = bins.mark_rule(opacity=0.4).encode(y=low, y2="high:Q", color=COLOR)
    layers = [diagonal(context, "order", "value"), intervals, lines(points), readable(dots(points, size=36))]
    tips = (Tip("order", "chart.claimed", "rate"), Tip("value", "chart.observed", "rate"), COUNT_TIP)
    return Kind(layers, tips)


def decision(context: Context) -> Kind:
    """Draw net benefit. Far below treating none it is of no interest, and is cut off."""
    x = alt.X(
        "order:Q",
        title=context.say("chart.risk"),
        scale=alt.Scale(nice=False),
        axis=alt.Axis(format="~%", tickCount=6),
    )
    y = alt.Y(
        "value:Q",
        title=context.say("chart.benefit"),
        scale=alt.Scale(domainRaw=alt.ExprRef("[data('range')[0].low, data('range')[0].high]"), nice=False),
        axis=alt.Axis(tickCount=5),
    )
    points = shown_models("lines").transform_flatten(["order", "value", "margin"])
    points = points.transform_calculate(low="datum.value - datum.margin", high="datum.value + datum.margin")
    benefits = lines(points.encode(x=x, y=y), clip=True)
    treat_all = guide(context, data("all").transform_flatten(["order", "value"]), clip=True).encode(x=x, y=y)
    treat_none = data("range").mark_rule(color=context.ink, opacity=0.7).encode(y=alt.datum(0))
    tips = (Tip("order", "chart.risk", "percent"), Tip("value", "chart.benefit", "value"), *INTERVAL_TIPS)
    return Kind([treat_all, treat_none, readable(benefits)], tips)


def coverage(context: Context) -> Kind:
    """Draw accuracy against coverage, with the chosen cuts. The last cut has a dot; of few cuts, each has."""
    x = context.unit_axis(alt.X, "order", "coverage").axis(format="%", tickCount=5)
    title = context.say("chart.answered_accuracy")
    y = alt.Y("value:Q", title=title, scale=alt.Scale(zero=False), axis=alt.Axis(tickCount=5))

    def placed(cuts: Any) -> Any:
        rates = cuts.transform_calculate(order="datum.answered / datum.n", value="datum.right / datum.answered")
        return rates.encode(x=x, y=y)

    curves = shown_models("lines").transform_calculate(cuts="length(datum.t)", most="peek(datum.answered)")
    points = curves.transform_flatten(["t", "answered", "right"])
    dotted = points.transform_filter(f"datum.cuts <= {_FEW_CUTS} || datum.answered == datum.most")
    layers = [
        readable(lines(placed(points))),
        dots(placed(dotted), size=24),
        dots(placed(shown_models("cursor")), size=90),
    ]
    tips = (
        Tip("t", "abstaining.threshold", "exact"),
        Tip("order", "chart.coverage", "percent"),
        Tip("value", "chart.answered_accuracy", "rate"),
    )
    return Kind(layers, tips)
