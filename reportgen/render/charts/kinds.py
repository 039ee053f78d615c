"""The skeleton of each kind of chart. Rows carry their model's `name`, `color`, `dash` and `shape`.

As a field name, a title or a sort order, text such as `a.b[0]` breaks a chart. So categories are numbers here,
and the `names` parameter labels them.
"""

from typing import Any, NamedTuple

import altair as alt

from reportgen.render.language import Language
from reportgen.render.palette import NEGATIVE, POSITIVE


class Context(NamedTuple):
    """The language and the medium of a chart."""

    say: Language
    printed: bool

    @property
    def ink(self) -> str:
        """Return the colour of axes and guides."""
        return "#333333" if self.printed else "currentColor"

    def tips(self, *fields: tuple[str, str, str]) -> dict[str, Any]:
        """Encode tooltips. Each is a field, the key of its title, and a number format or "" for text."""
        tips = [
            alt.Tooltip(f"{field}:{'Q' if form else 'N'}", title=self.say(key), format=form or alt.Undefined)
            for field, key, form in fields
        ]
        return {} if self.printed else {"tooltip": tips}

    def unit_axis(self, channel: Any, field: str, title: str) -> Any:
        """Encode a field on an axis from 0 to 1."""
        axis = alt.Axis(tickCount=5, format=".1f")
        return channel(f"{field}:Q", title=self.say(f"chart.{title}"), scale=alt.Scale(domain=[0, 1]), axis=axis)


_COLOR = alt.Color("color:N", scale=None)
_DASH = alt.StrokeDash("dash:N", scale=None)
_SHAPE = alt.Shape("shape:N", scale=None)
_NAME = ("name", "table.model", "")
_COUNT = ("count", "table.rows", ",.8~r")
_INTERVAL_TIPS = (("value", "table.value", ".4f"), ("low", "chart.from", ".4f"), ("high", "chart.to", ".4f"))
_BY_NAME = "names[datum.value]"


def _data(name: str) -> Any:
    return alt.Chart(alt.NamedData(name))


def _models(name: str) -> Any:
    return _data(name).transform_filter("indexof(hidden, datum.m) < 0")


def _inline(rows: list[dict[str, Any]]) -> Any:
    return alt.Chart(alt.InlineData(rows))


def _dashed_rule(context: Context, chart: Any) -> Any:
    return chart.mark_rule(color=context.ink, opacity=0.45, strokeDash=[3, 3], aria=False)


def _guide(context: Context, chart: Any) -> Any:
    return chart.mark_line(color=context.ink, opacity=0.45, strokeWidth=1, strokeDash=[3, 3], aria=False)


def _diagonal(context: Context, x: str, y: str) -> Any:
    return _guide(context, _inline([{x: 0, y: 0}, {x: 1, y: 1}])).encode(x=f"{x}:Q", y=f"{y}:Q")


def _lines(points: Any, **mark: Any) -> Any:
    lines = points.mark_line(strokeWidth=1.8, aria=False, clip=False, **mark)
    return lines.encode(color=_COLOR, strokeDash=_DASH, detail="m:N", order="order:Q")


def _dots(points: Any, size: int = 60) -> Any:
    return points.mark_point(filled=True, opacity=1, size=size, aria=False).encode(color=_COLOR, shape=_SHAPE)


def _hover(context: Context, points: Any, *tips: tuple[str, str, str]) -> list[Any]:
    """Add tooltips to points. Print goes without: invisible points make WeasyPrint many times slower."""
    if context.printed:
        return []
    near = alt.selection_point(name="near", nearest=True, on="pointermove", clear="pointerout", empty=False)
    shown = alt.when(near).then(alt.value(1)).otherwise(alt.value(0))
    circles = points.mark_circle(size=70, aria=False)
    return [circles.encode(color=_COLOR, opacity=shown, **context.tips(_NAME, *tips)).add_params(near)]


def _rates(chart: Any) -> Any:
    return chart.transform_calculate(
        recall="datum.tp / datum.P",
        fpr="datum.fp / datum.N",
        precision="datum.tp + datum.fp > 0 ? datum.tp / (datum.tp + datum.fp) : datum.first",
        flagged="(datum.tp + datum.fp) / (datum.P + datum.N)",
        order="datum.tp + datum.fp",
    )


def _curve_points() -> Any:
    return _rates(_models("curves").transform_flatten(["t", "tp", "fp"]))


_CURVE_TIPS = (
    ("t", "threshold.threshold", ".5~g"),
    ("precision", "chart.precision", ".3f"),
    ("recall", "chart.recall", ".3f"),
    ("fpr", "chart.fpr", ".3f"),
    ("tp", "metric.tp", ",.8~r"),
    ("fp", "metric.fp", ",.8~r"),
)


def _curve(context: Context, x: Any, y: Any, guides: list[Any], **mark: Any) -> Any:
    points = _curve_points().encode(x=x, y=y)
    hover = _hover(context, points.transform_filter("datum.order > 0"), *_CURVE_TIPS)
    marks = _rates(_models("marks")).transform_filter("isValid(datum.precision)" if mark else "true").encode(x=x, y=y)
    return alt.layer(*guides, _lines(points, **mark), _dots(marks, 80), *hover)


def _pr(context: Context) -> Any:
    """Draw precision against recall. With recall ascending, step-before encloses exactly the average precision."""
    levels = (0.2, 0.4, 0.6, 0.8)
    precisions = [(f, f / (2 - f) + (1 - f / (2 - f)) * (step / 24) ** 2) for f in levels for step in range(25)]
    iso = _inline([{"f": f, "recall": round(f * p / (2 * p - f), 4), "precision": round(p, 4)} for f, p in precisions])
    labels = _inline([{"recall": f, "precision": f, "text": f"F1 {f}"} for f in levels])
    iso, labels = (chart.encode(x="recall:Q", y="precision:Q") for chart in (iso, labels))
    chance = _data("curves").transform_calculate(precision="datum.P / (datum.P + datum.N)")
    guides = [
        iso.mark_line(color=context.ink, opacity=0.16, strokeWidth=1, aria=False).encode(detail="f:N"),
        labels.mark_text(color="#868d95", align="right", dy=6, dx=-3, fontSize=9, aria=False).encode(text="text:N"),
        _dashed_rule(context, chance.transform_aggregate(precision="mean(precision)")).encode(y="precision:Q"),
    ]
    x = context.unit_axis(alt.X, "recall", "recall")
    y = context.unit_axis(alt.Y, "precision", "precision")
    return _curve(context, x, y, guides, interpolate="step-before")


def _roc(context: Context) -> Any:
    x = context.unit_axis(alt.X, "fpr", "fpr")
    y = context.unit_axis(alt.Y, "recall", "tpr")
    return _curve(context, x, y, [_diagonal(context, "fpr", "recall")])


def _gain(context: Context) -> Any:
    x = context.unit_axis(alt.X, "flagged", "flagged")
    y = context.unit_axis(alt.Y, "recall", "found")
    points = _curve_points().encode(x=x, y=y)
    tips = ("flagged", "chart.flagged", ".1%"), ("recall", "chart.found", ".1%")
    return alt.layer(_diagonal(context, "flagged", "recall"), _lines(points), *_hover(context, points, *tips))


def _lift(context: Context) -> Any:
    """Draw lift. Gain runs straight between two points, so lift bends, and a long step gets points between."""
    order = [alt.SortField("order")]
    ends = _curve_points().transform_window(x0="lag(flagged)", y0="lag(recall)", groupby=["m"], sort=order)
    ends = ends.transform_filter("datum.order > 0").transform_calculate(lift="datum.recall / datum.flagged")
    steps = ends.transform_calculate(
        steps="ceil(100 * (datum.flagged - datum.x0))", step="sequence(1, datum.steps + 1)"
    )
    between = steps.transform_flatten(["step"]).transform_calculate(
        flagged="datum.x0 + (datum.flagged - datum.x0) * datum.step / datum.steps",
        order="datum.flagged",
        lift="(datum.y0 + (datum.recall - datum.y0) * datum.step / datum.steps) / datum.flagged",
    )
    x = context.unit_axis(alt.X, "flagged", "flagged")
    y = alt.Y("lift:Q", title=context.say("chart.lift"), axis=alt.Axis(tickCount=5))
    level = _guide(context, _inline([{"flagged": end, "lift": 1} for end in (0, 1)])).encode(x=x, y=y)
    tips = ("flagged", "chart.flagged", ".1%"), ("lift", "chart.lift", ".2f")
    return alt.layer(level, _lines(between.encode(x=x, y=y)), *_hover(context, ends.encode(x=x, y=y), *tips))


def _f_beta(context: Context) -> Any:
    ticks = alt.Axis(values=[0.001, 0.01, 0.1, 0.25, 0.5, 1, 2, 4, 10, 100, 1000], format="~g")
    x = alt.X("order:Q", title=context.say("chart.beta"), scale=alt.Scale(type="log", nice=False), axis=ticks)
    y = alt.Y("value:Q", title="Fβ", scale=alt.Scale(zero=False), axis=alt.Axis(tickCount=5))
    points = _models("lines").transform_flatten(["order", "value"]).encode(x=x, y=y)
    hover = _hover(context, points, ("order", "chart.beta_short", ".3~g"), ("value", "table.value", ".3f"))
    return alt.layer(_dashed_rule(context, _data("changes")).encode(x=x), _lines(points), *hover)


def _reliability(context: Context) -> Any:
    bins = _models("bins").encode(x=context.unit_axis(alt.X, "order", "claimed"))
    points = bins.encode(y=context.unit_axis(alt.Y, "value", "observed"))
    low = context.unit_axis(alt.Y, "low", "observed")
    bars = bins.mark_rule(opacity=0.4, aria=False).encode(y=low, y2="high:Q", color=_COLOR)
    tips = ("order", "chart.claimed", ".3f"), ("value", "chart.observed", ".3f"), _COUNT
    diagonal = _diagonal(context, "order", "value")
    return alt.layer(diagonal, bars, _lines(points), _dots(points, 36), *_hover(context, points, *tips))


def _histogram(context: Context) -> Any:
    """Draw positives above the axis and negatives below it, so that grey print tells them apart too."""
    scale = alt.Scale(nice=False, zero=False)
    ticks = alt.Axis(tickCount=5, grid=False)
    x = alt.X("left:Q", title=context.say("chart.score"), scale=scale, axis=ticks)
    percents = alt.Axis(tickCount=5, labelExpr="format(abs(datum.value), '.0%')")
    y = alt.Y("share:Q", title=context.say("chart.share"), axis=percents)
    color = alt.when("datum.share > 0").then(alt.value(POSITIVE)).otherwise(alt.value(NEGATIVE))
    tips = context.tips(("left", "chart.from", ".4~g"), ("right", "chart.to", ".4~g"), _COUNT)
    bars = _data("bars").mark_rect(aria=False).encode(x=x, x2="right:Q", y=y, y2=alt.datum(0), color=color, **tips)
    shared_range = _data("range").mark_rule(strokeWidth=0, aria=False).encode(y="share:Q")
    return alt.layer(bars, shared_range)


def _rows_of_intervals(context: Context, scale: Any, **more: Any) -> list[Any]:
    names = alt.Axis(labelExpr=_BY_NAME, labelLimit=0, ticks=False, domain=False, labelPadding=8)
    y = alt.Y("row:O", title=None, axis=names)
    rows = _models("rows").encode(y=y, **more, **context.tips(_NAME, *_INTERVAL_TIPS))
    axis = alt.Axis(tickCount=6, orient="bottom")
    low, value = (alt.X(field, title=None, scale=scale, axis=axis) for field in ("low:Q", "value:Q"))
    bars = rows.mark_rule(strokeWidth=1.6, aria=False).encode(x=low, x2="high:Q", color=_COLOR)
    return [bars, _dots(rows, 50).encode(x=value)]


def _forest(context: Context) -> Any:
    zero = _inline([{}]).mark_rule(color=context.ink, opacity=0.7, aria=False).encode(x=alt.datum(0))
    unless_zero = alt.when("datum.value != 0").then(alt.value(0.45)).otherwise(alt.value(0))
    margin = _dashed_rule(context, _data("margin")).encode(x="value:Q", opacity=unless_zero)
    return alt.layer(*_rows_of_intervals(context, alt.Scale(zero=True)), zero, margin)


def _groups(context: Context) -> Any:
    offset = alt.YOffset("place:O", scale=alt.Scale(paddingOuter=0.6))
    overall = _models("overall").mark_rule(opacity=0.6, strokeDash=[3, 3], aria=False).encode(x="value:Q", color=_COLOR)
    return alt.layer(*_rows_of_intervals(context, alt.Scale(zero=False), yOffset=offset), overall)


def _ranks(context: Context) -> Any:
    """Draw a critical-difference diagram. A stem rises from each model to the bars that join it to others."""
    names = alt.Axis(labelExpr=_BY_NAME, labelLimit=0, ticks=False, domain=False, labelPadding=8)
    y = alt.Y("row:O", title=None, axis=names)
    scale, axis = alt.Scale(zero=False, nice=False, padding=12), alt.Axis(tickCount=6, orient="top", grid=False)
    low, value = (
        alt.X(field, title=context.say("ranking.axis"), scale=scale, axis=axis) for field in ("low:Q", "value:Q")
    )
    models = _models("rows").encode(x=value, y=y)
    stems = models.mark_rule(opacity=0.6, aria=False).encode(y2=alt.value(0), color=_COLOR)
    bars = _data("bars").mark_rule(color=context.ink, strokeCap="round", aria=False)
    bars = bars.encode(x=low, x2="high:Q", y=y, strokeWidth=alt.StrokeWidth("width:Q", scale=None))
    whole_range = _data("range").mark_rule(strokeWidth=0, aria=False).encode(x=value)
    dots = _dots(models, 70).encode(**context.tips(_NAME, ("value", "ranking.mean_rank", ".2f")))
    return alt.layer(whole_range, stems, bars, dots)


def _history(context: Context) -> Any:
    ticks = alt.Axis(
        labelExpr=f"{_BY_NAME} || ''",
        tickMinStep=1,
        tickCount=6,
        labelOverlap=True,
        labelLimit=0,
        grid=False,
        labelSeparation=8,
    )
    x = alt.X("order:Q", title=None, axis=ticks, scale=alt.Scale(nice=False, zero=False, padding=24))
    y = alt.Y("value:Q", title=None, scale=alt.Scale(zero=False), axis=alt.Axis(tickCount=5))
    points = _models("runs").encode(x=x, y=y)
    bars = _models("runs").mark_rule(opacity=0.45, strokeWidth=1.5, aria=False)
    bars = bars.encode(x=x, y=alt.Y("low:Q", title=None), y2="high:Q", color=_COLOR)
    hover = _hover(context, points, ("run", "site.run", ""), *_INTERVAL_TIPS)
    return alt.layer(bars, _lines(points), _dots(points, 40), *hover)


_KINDS = {
    "pr": _pr,
    "roc": _roc,
    "gain": _gain,
    "lift": _lift,
    "f_beta": _f_beta,
    "reliability": _reliability,
    "histogram": _histogram,
    "forest": _forest,
    "groups": _groups,
    "ranks": _ranks,
    "history": _history,
}


def skeleton(kind: str, context: Context) -> dict[str, Any]:
    """Build the Vega-Lite specification of a kind of chart."""
    ink = context.ink
    chart = (
        _KINDS[kind](context)
        .add_params(alt.param(name="hidden", value=[]), alt.param(name="names", value=[]))
        .properties(background="transparent", padding=6, autosize=alt.AutoSizeParams(type="fit", contains="padding"))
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
            labelFontSize=11,
            titleFontSize=12,
            titleFontWeight="normal",
            titlePadding=8,
            aria=False,
        )
    )
    spec: dict[str, Any] = chart.to_dict()
    del spec["$schema"]
    return spec
