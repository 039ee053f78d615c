"""The charts that are drawn from a curve's counts: PR, ROC, gain and lift."""

from typing import Any

import altair as alt

from reportgen.render.charts.parts import (
    COLOR,
    Context,
    Kind,
    Tip,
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
from reportgen.words import numbers

_CURVE_TIPS = (
    Tip("t", "threshold.threshold", "exact"),
    Tip("precision", "chart.precision", "rate"),
    Tip("recall", "chart.recall", "rate"),
    Tip("fpr", "chart.fpr", "small"),
    Tip("tp", "metric.tp", "count"),
    Tip("fp", "metric.fp", "count"),
)
_FLAGGED_TIP = Tip("flagged", "chart.flagged", "percent")
_F1_LEVELS = (0.2, 0.4, 0.6, 0.8)
_STEPS_OF_F1_LINE = 24


def _with_rates(chart: Any) -> Any:
    """Work out each point's rates from its counts. P and N are the numbers of positives and of negatives."""
    return chart.transform_calculate(
        recall="datum.tp / datum.P",
        fpr="datum.fp / datum.N",
        precision="datum.tp + datum.fp > 0 ? datum.tp / (datum.tp + datum.fp) : datum.first",
        flagged="(datum.tp + datum.fp) / (datum.P + datum.N)",
        order="datum.tp + datum.fp",
        shown_fpr="max(datum.fpr, least)",  # A log axis has no 0.
    )


def _points() -> Any:
    return _with_rates(shown_models("curves").transform_flatten(["t", "tp", "fp"]))


def _zoomable_x(context: Context, field: str, title: str, **scale: Any) -> Any:
    """Encode a rate on an x axis whose range the page can set."""
    return context.unit_axis(alt.X, field, title, domainRaw=alt.ExprRef("xRange"), nice=False, **scale)


def _zoomable_y(context: Context, field: str, title: str) -> Any:
    """Encode a rate on a y axis whose range the page can set."""
    y = context.unit_axis(alt.Y, field, title, domainRaw=alt.ExprRef("yRange"), nice=False)
    if context.printed:
        return y
    # Leave room for a zoom's longer labels, so that the plot keeps its size.
    return y.axis(tickCount=5, minExtent=42, maxExtent=42)


def _curve(context: Context, x: Any, y: Any, guides: list[Any], **mark: Any) -> Kind:
    """Draw each model's curve over the guides, with its marked points, and on a screen the chosen threshold."""
    y_field = y.shorthand.removesuffix(":Q")

    def single_points(name: str) -> Any:
        points = _with_rates(shown_models(name))
        return points.transform_filter(f"isValid(datum['{y_field}'])").encode(x=x, y=y)

    curves = lines(_points().encode(x=x, y=y), clip=True, **mark)
    rings = dots(single_points("marks"), size=150, filled=False, strokeWidth=1.4, clip=True)
    layers = [*guides, readable(curves), rings]
    if not context.printed:
        layers.append(dots(single_points("cursor"), size=70, clip=True))
    return Kind(layers, _CURVE_TIPS)


def _equal_f1_points(f1: float) -> list[dict[str, float]]:
    """List points that have the same F1, from a recall of 1 to a precision of 1."""
    least_precision = f1 / (2 - f1)
    points = []
    for step in range(_STEPS_OF_F1_LINE + 1):
        precision = least_precision + (1 - least_precision) * (step / _STEPS_OF_F1_LINE) ** 2
        recall = f1 * precision / (2 * precision - f1)
        points.append({"f": f1, "recall": round(recall, 4), "precision": round(precision, 4)})
    return points


def _equal_f1_guides(context: Context) -> list[Any]:
    """Draw faint lines of equal F1, each with its label where it crosses the diagonal."""
    points = inline([point for f1 in _F1_LEVELS for point in _equal_f1_points(f1)])
    contours = points.mark_line(color=context.ink, opacity=0.16, strokeWidth=1, clip=True)

    text_style: dict[str, Any]
    if context.printed:
        text_style = {"color": "#777777", "fontSize": 10}
    else:
        text_style = {"color": context.ink, "opacity": 0.65, "fontSize": 12}
    places = inline([{"recall": f1, "precision": f1, "text": f"F1 {numbers.exact(f1)}"} for f1 in _F1_LEVELS])
    labels = places.mark_text(align="right", dy=8, dx=-3, clip=not context.printed, **text_style)
    return [
        contours.encode(x="recall:Q", y="precision:Q", detail="f:N"),
        labels.encode(x="recall:Q", y="precision:Q", text="text:N"),
    ]


def pr(context: Context) -> Kind:
    """Draw precision against recall. With recall ascending, step-before encloses exactly the average precision."""
    x = _zoomable_x(context, "recall", "recall")
    y = _zoomable_y(context, "precision", "precision")
    prevalences = data("curves").transform_calculate(precision="datum.P / (datum.P + datum.N)")
    mean_prevalence = prevalences.transform_aggregate(precision="mean(precision)")
    chance = dashed_rule(context, mean_prevalence, clip=True).encode(y="precision:Q")
    return _curve(context, x, y, [*_equal_f1_guides(context), chance], interpolate="step-before")


def _roc(context: Context, x: Any) -> Kind:
    """Draw recall against `x`, over the line of chance, and on a screen over the bands that can be switched on."""
    y = _zoomable_y(context, "recall", "tpr")
    # The diagonal bends on a log axis, so it has eight points for each power of ten.
    rates = [0, *(round(10 ** (step / 8), 12) for step in range(-72, 1))]
    on_diagonal = inline([{"recall": rate} for rate in rates]).transform_calculate(shown_fpr="max(datum.recall, least)")
    chance = guide(context, on_diagonal, clip=True).encode(x=x, y=y, order="recall:Q")
    if context.printed:
        return _curve(context, x, y, [chance])

    intervals = shown_models("bands").transform_filter("showsBands").transform_flatten(["shown_fpr", "recall", "high"])
    areas = intervals.mark_area(opacity=0.16, clip=True)
    bands = areas.encode(x=x, y=y.stack(None), y2="high:Q", color=COLOR, detail="m:N")
    return _curve(context, x, y, [bands, chance])


def roc(context: Context) -> Kind:
    """Draw recall against the false positive rate."""
    return _roc(context, _zoomable_x(context, "shown_fpr", "fpr"))


def roc_log(context: Context) -> Kind:
    """Draw recall against the false positive rate on a log axis."""
    x = _zoomable_x(context, "shown_fpr", "log_fpr", type="log", domain=[0.001, 1])
    return _roc(context, x.axis(tickCount=5, labelOverlap="greedy", labelSeparation=6, format="~g"))


def gain(context: Context) -> Kind:
    """Draw the share of positives found against the share of examples taken."""
    points = _points().encode(
        x=context.unit_axis(alt.X, "flagged", "flagged"),
        y=context.unit_axis(alt.Y, "recall", "found"),
    )
    layers = [diagonal(context, "flagged", "recall"), readable(lines(points))]
    return Kind(layers, (_FLAGGED_TIP, Tip("recall", "chart.found", "percent")))


def lift(context: Context) -> Kind:
    """Draw lift. Gain runs straight between two points, so lift bends, and a long step gets points between."""
    order = [alt.SortField("order")]
    segments = _points().transform_window(x0="lag(flagged)", y0="lag(recall)", groupby=["m"], sort=order)
    steps = segments.transform_filter("datum.order > 0").transform_calculate(
        steps="ceil(100 * (datum.flagged - datum.x0))",
        step="sequence(1, datum.steps + 1)",
    )
    points = steps.transform_flatten(["step"]).transform_calculate(
        flagged="datum.x0 + (datum.flagged - datum.x0) * datum.step / datum.steps",
        order="datum.flagged",
        lift="(datum.y0 + (datum.recall - datum.y0) * datum.step / datum.steps) / datum.flagged",
    )
    x = context.unit_axis(alt.X, "flagged", "flagged")
    y = alt.Y("lift:Q", title=context.say("chart.lift"), axis=alt.Axis(tickCount=5))
    no_lift = inline([{"flagged": 0, "lift": 1}, {"flagged": 1, "lift": 1}])
    layers = [guide(context, no_lift).encode(x=x, y=y), readable(lines(points.encode(x=x, y=y)))]
    return Kind(layers, (_FLAGGED_TIP, Tip("lift", "chart.lift", "small")))
