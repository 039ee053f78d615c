"""A chart as a section describes it, and the data that charts draw."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from reportgen.render import palette
from reportgen.render.text import short

Rows = list[dict[str, Any]]


@dataclass(frozen=True)
class Figure:
    """A chart: its kind, its words and where its data is."""

    kind: str
    data: dict[str, str]  # from the skeleton's data sets to keys of the store; a picker fills in "{}"
    caption: str = ""
    title: str = ""
    names: list[str] = field(default_factory=list)  # labels of a numbered axis
    height: int = 300
    variant: str = ""


class Choice(NamedTuple):
    """An entry of a picker."""

    value: str  # a figure's variant
    title: str
    label: str | None = None  # its class


class Store:
    """Data by key, so that charts can share it."""

    def __init__(self, models: Mapping[str, int], printed: bool) -> None:
        self._models = models
        self.data: dict[str, Rows] = {}
        self.styles: Rows = []
        for model, at in models.items():
            light, _, dash, shape = palette.style(at)
            color = light if printed else f"var(--m{at})"
            self.styles.append({"m": at, "name": short(model, 40), "color": color, "dash": dash, "shape": shape})

    def row(self, model: str, **values: Any) -> dict[str, Any]:
        """Make a row of a model's data. Its style is added on drawing, which keeps the page small."""
        return {"m": self._models[model], **values}

    def add(self, key: str, rows: Rows) -> str:
        """Store rows, and return their key."""
        self.data[key] = rows
        return key
