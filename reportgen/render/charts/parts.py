"""What the kinds of chart are made of. Rows carry their model's `name`, `color`, `dash` and `shape`.

As a field name, a title or a sort order, text such as `a.b[0]` breaks a chart. So categories are numbers here,
and the `names` parameter labels them.
"""

from typing import Any, NamedTuple

import altair as alt

from reportgen.render.wording.language import Language

COLOR = alt.Color("color:N", scale=None)
BY_NAME = "names[datum.value]"


class Tip(NamedTuple):
    """One line of a chart's tooltip."""

    field: str
    title: str  # its key in the locales
    format: str  # one of the `formats` in `scripts/format.js`


COUNT_TIP = Tip("count", "table.rows", "count")
VALUE_TIP = Tip("value", "table.value", "value")
INTERVAL_TIPS = (Tip("low", "chart.from", "value"), Tip("high", "chart.to", "value"))


class Context(NamedTuple):
    """The language and the medium of a chart."""

    say: Language
    printed: bool

    @property
    def ink(self) -> str:
        """Return the colour of axes and guides."""
        return "#333333" if self.printed else "currentColor"

    def unit_axis(self, channel: Any, field: str, title: str, **scale: Any) -> Any:
        """Encode a field on an axis from 0 to 1."""
        axis = alt.Axis(tickCount=5, labelOverlap=True, labelSeparation=4)
        scale = {"domain": [0, 1]} | scale
        return channel(f"{field}:Q", title=self.say(f"chart.{title}"), scale=alt.Scale(**scale), axis=axis)


class Kind(NamedTuple):
    """A chart's layers, and what is shown of the point that a reader picks."""

    layers: list[Any]
    tips: tuple[Tip, ...]


def data(name: str) -> Any:
    """Start a layer over one of the figure's data sets."""
    return alt.Chart(alt.NamedData(name))


def shown_models(name: str) -> Any:
    """Start a layer over one of the figure's data sets, without the models that the legend hides."""
    return data(name).transform_filter("indexof(hidden, datum.m) < 0")


def inline(rows: list[dict[str, Any]]) -> Any:
    """Start a layer over rows that never change."""
    return alt.Chart(alt.InlineData(rows))


def readable(layer: Any) -> Any:
    """Mark the layer whose points the pointer and the keys read. `scripts/reading.js` finds it by this name."""
    return layer.properties(name="readable")


def dashed_rule(context: Context, chart: Any, **mark: Any) -> Any:
    """Draw a line of reference across the chart."""
    return chart.mark_rule(color=context.ink, opacity=0.45, strokeDash=[3, 3], **mark)


def guide(context: Context, chart: Any, **mark: Any) -> Any:
    """Draw a line of reference through points."""
    return chart.mark_line(color=context.ink, opacity=0.45, strokeWidth=1, strokeDash=[3, 3], **mark)


def diagonal(context: Context, x: str, y: str, **mark: Any) -> Any:
    """Draw the line from (0, 0) to (1, 1)."""
    return guide(context, inline([{x: 0, y: 0}, {x: 1, y: 1}]), **mark).encode(x=f"{x}:Q", y=f"{y}:Q")


def lines(points: Any, **mark: Any) -> Any:
    """Draw a line for each model."""
    dash = alt.StrokeDash("dash:N", scale=None)
    marks = points.mark_line(strokeWidth=1.8, **mark)
    return marks.encode(color=COLOR, strokeDash=dash, detail="m:N", order="order:Q")


def dots(points: Any, size: int = 60, **mark: Any) -> Any:
    """Draw each point in its model's shape."""
    properties = {"filled": True, "opacity": 1, "size": size} | mark
    marks = points.mark_point(**properties)
    return marks.encode(color=COLOR, shape=alt.Shape("shape:N", scale=None))
