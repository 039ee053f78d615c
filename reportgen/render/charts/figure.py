"""A chart as a section describes it, and the data that charts draw."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from reportgen.render.charts import palette

Rows = list[dict[str, Any]]


_ESTIMATE_FIELDS = ("value", "low", "high")


def _shortened(value: Any) -> Any:
    """Keep nine digits of a number, which is more than a chart shows. The rest would only lengthen the page."""
    return float(f"{value:.9g}") if isinstance(value, float) else value


class Words(NamedTuple):
    """What is said of a chart. A saved picture has all of it."""

    title: str
    caption: str
    entries: Mapping[int, str] = {}  # by model, what follows its name in the legend of a saved picture
    about: Sequence[int] = ()  # the models that the caption speaks of; the page drops it while one is hidden
    stand_ins: Sequence[tuple[int, str]] = ()  # other models' captions, best first, to take its place


@dataclass(frozen=True)
class Figure:
    """A chart: its kind, its words and where its data is."""

    kind: str
    data: dict[str, str]  # from the skeleton's data sets to keys of the store; a picker fills in "{}"
    words: Words
    guide: str = ""  # how to read it; the same for every variant
    names: list[str] = field(default_factory=list)  # labels of a numbered axis
    height: int = 300
    variant: str = ""
    follows: str = ""  # "class", "model" or "metric": the choice that picks its variant
    has_legend: bool = False
    subject: str = ""  # the column or the model that tells it from others of its kind
    width: int = 0  # where the data sets it


class Choice(NamedTuple):
    """An entry of a picker."""

    value: str  # a figure's variant
    title: str
    label: str | None = None  # its class


class Store:
    """What the page's scripts work from. Data is kept by key, so that charts can share it."""

    def __init__(self, names: Sequence[str], printed: bool, models: Mapping[str, int]) -> None:
        """`names` are the models as they are shown, and `models` gives each model's place among them."""
        self._models = models
        self.data: dict[str, Rows] = {}
        self.words: dict[str, Words] = {}  # by kind and variant
        self.facts: dict[str, Any] = {}
        self.hidden: list[int] = []  # the models that charts leave out at first
        self.styles: Rows = []  # by model; "m" is a model's index, here and in rows of data
        self.neutral = {"m": -1, "color": "#777777", "dash": [1, 0], "shape": palette.style(0).shape}  # of no model
        for index, name in enumerate(names):
            style = palette.style(index)
            color = style.light if printed else f"var(--m{index})"  # On a screen, it follows the theme.
            self.styles.append({"m": index, "name": name, "color": color, "dash": style.dash, "shape": style.shape})

    def row(self, model: str, **values: Any) -> dict[str, Any]:
        """Make a row of a model's data. Its style is added on drawing, which keeps the page small."""
        shortened = {name: _shortened(value) if name in _ESTIMATE_FIELDS else value for name, value in values.items()}
        return {"m": self._models[model], **shortened}

    def add(self, key: str, rows: Rows) -> str:
        """Store rows, and return their key."""
        self.data[key] = rows
        return key

    def words_of_best(self, title: str, captions: Mapping[str, str]) -> Words:
        """Caption a chart for the best model that it shows. `captions` has one for each model, best first."""
        (best, caption), *others = [(self._models[model], caption) for model, caption in captions.items()]
        return Words(title, caption, about=[best], stand_ins=others)

    def describe(self, kind: str, variant: str, words: Words) -> None:
        """Store what is said of one variant of a chart."""
        self.words[f"{kind}:{variant}"] = words
