"""The charts that are drawn from a curve's counts: PR, ROC, gain and lift."""

from typing import Any

import altair as alt

from reportgen.render.charts.parts import (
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

_TIPS = (
    ("t", "threshold.threshold", "exact"),
    ("precision", "chart.precision", "rate"),
    ("recall", "chart.recall", "rate"),
    ("fpr", "chart.fpr", "small"),
    ("tp", "metric.tp", "count"),
    ("fp", "metric.fp", "count"),
)


def _rates(chart: Any) -> Any:
    return chart.transform_calculate(
        recall="datum.tp / datum.P",
        fpr="datum.fp / datum.N",
        precision="datum.tp + datum.fp > 0 ? datum.tp / (datum.tp + datum.fp) : datum.first",
        flagged="(datum.tp + datum.fp) / (datum.P + datum.N)",
        order="datum.tp + datum.fp",
        shown_fpr="max(datum.fpr, least)",  # A log axis has no 0.
    )


def _points() -> Any:
    return _rates(shown_models("curves").transform_flatten(["t", "tp", "fp"]))


def _zoomed(context: Context, channel: Any, field: str, title: str, **scale: Any) -> Any:
    """Encode a rate on an axis whose range the page can set."""
    name = "x" if channel is alt.X else "y"
    encoding = context.unit_axis(channel, field, title, domainRaw=alt.ExprRef(f"{name}Range"), nice=False, **scale)
    if name == "y" and not context.printed:  # Room for a zoom's longer labels, so that the plot keeps its size.
        return encoding.axis(tickCount=5, minExtent=42, maxExtent=42)
    return encoding


def _curve(context: Context, x: Any, y: Any, guides: list[Any], **mark: Any) -> Kind:
    def marked(name: str) -> Any:
        return _rates(shown_models(name)).transform_filter(f"isValid(datum['{y.shorthand[:-2]}'])").encode(x=x, y=y)

    layers = [*guides, readable(lines(_points().encode(x=x, y=y), clip=True, **mark))]
    layers.append(dots(marked("marks"), 150, filled=False, strokeWidth=1.4, clip=True))
    return Kind(layers if context.printed else [*layers, dots(marked("cursor"), 70, clip=True)], _TIPS)


def pr(context: Context) -> Kind:
    """Draw precision against recall. With recall ascending, step-before encloses exactly the average precision."""
    levels = (0.2, 0.4, 0.6, 0.8)
    precisions = [(f, f / (2 - f) + (1 - f / (2 - f)) * (step / 24) ** 2) for f in levels for step in range(25)]
    iso = inline([{"f": f, "recall": round(f * p / (2 * p - f), 4), "precision": round(p, 4)} for f, p in precisions])
    labels = inline([{"recall": f, "precision": f, "text": f"F1 {f}"} for f in levels])
    iso, labels = (chart.encode(x="recall:Q", y="precision:Q") for chart in (iso, labels))
    chance = data("curves").transform_calculate(precision="datum.P / (datum.P + datum.N)")
    text = (
        {"color": "#777777", "fontSize": 10}
        if context.printed
        else {"color": context.ink, "opacity": 0.65, "fontSize": 12}
    )
    guides = [
        iso.mark_line(color=context.ink, opacity=0.16, strokeWidth=1, clip=True).encode(detail="f:N"),
        labels.mark_text(align="right", dy=8, dx=-3, clip=not context.printed, **text).encode(text="text:N"),
        dashed_rule(context, chance.transform_aggregate(precision="mean(precision)"), clip=True).encode(
            y="precision:Q",
        ),
    ]
    x, y = _zoomed(context, alt.X, "recall", "recall"), _zoomed(context, alt.Y, "precision", "precision")
    return _curve(context, x, y, guides, interpolate="step-before")


def _roc(context: Context, x: Any) -> Kind:
    y = _zoomed(context, alt.Y, "recall", "tpr")
    rates = [0, *(round(10 ** (step / 8), 12) for step in range(-72, 1))]
    chance = inline([{"recall": rate} for rate in rates]).transform_calculate(shown_fpr="max(datum.recall, least)")
    bands = shown_models("bands").transform_filter("showsBands").transform_flatten(["shown_fpr", "recall", "high"])
    band = bands.mark_area(opacity=0.16, clip=True).encode(x=x, y=y, y2="high:Q", color=COLOR, detail="m:N")
    chance = guide(context, chance, clip=True).encode(x=x, y=y, order="recall:Q")
    return _curve(context, x, y, [chance] if context.printed else [band.encode(y=y.stack(None)), chance])


def roc(context: Context) -> Kind:
    """Draw recall against the false positive rate."""
    return _roc(context, _zoomed(context, alt.X, "shown_fpr", "fpr"))


def roc_log(context: Context) -> Kind:
    """Draw the same, with the rate on a log axis."""
    x = _zoomed(context, alt.X, "shown_fpr", "log_fpr", type="log", domain=[0.001, 1])
    return _roc(context, x.axis(tickCount=5, labelOverlap="greedy", labelSeparation=6, format="~g"))


def gain(context: Context) -> Kind:
    """Draw the share of positives found against the share of examples taken."""
    points = _points().encode(
        x=context.unit_axis(alt.X, "flagged", "flagged"),
        y=context.unit_axis(alt.Y, "recall", "found"),
    )
    tips = ("flagged", "chart.flagged", "percent"), ("recall", "chart.found", "percent")
    return Kind([diagonal(context, "flagged", "recall"), readable(lines(points))], tips)


def lift(context: Context) -> Kind:
    """Draw lift. Gain runs straight between two points, so lift bends, and a long step gets points between."""
    order = [alt.SortField("order")]
    ends = _points().transform_window(x0="lag(flagged)", y0="lag(recall)", groupby=["m"], sort=order)
    steps = ends.transform_filter("datum.order > 0").transform_calculate(
        steps="ceil(100 * (datum.flagged - datum.x0))",
        step="sequence(1, datum.steps + 1)",
    )
    between = steps.transform_flatten(["step"]).transform_calculate(
        flagged="datum.x0 + (datum.flagged - datum.x0) * datum.step / datum.steps",
        order="datum.flagged",
        lift="(datum.y0 + (datum.recall - datum.y0) * datum.step / datum.steps) / datum.flagged",
    )
    x = context.unit_axis(alt.X, "flagged", "flagged")
    y = alt.Y("lift:Q", title=context.say("chart.lift"), axis=alt.Axis(tickCount=5))
    level = guide(context, inline([{"flagged": end, "lift": 1} for end in (0, 1)])).encode(x=x, y=y)
    tips = ("flagged", "chart.flagged", "percent"), ("lift", "chart.lift", "small")
    return Kind([level, readable(lines(between.encode(x=x, y=y)))], tips)
