"""A chart as a section describes it, and the data that charts draw."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from reportgen.render import palette
from reportgen.render.cache import cached
from reportgen.render.language import language
from reportgen.render.text import short

Rows = list[dict[str, Any]]


@dataclass(frozen=True)
class Figure:
    kind: str
    data: dict[str, str]  # from the skeleton's data sets to keys of the store; a picker fills in "{}"
    caption: str = ""
    title: str = ""
    names: list[str] = field(default_factory=list)  # labels of a numbered axis
    height: int = 300
    variant: str = ""

    def keys(self) -> dict[str, str]:
        return {name: key.replace("{}", self.variant) for name, key in self.data.items()}


class Store:
    """Data by key, so that charts can share it."""

    def __init__(self, models: Mapping[str, int], printed: bool) -> None:
        self._models, self._printed = models, printed
        self.data: dict[str, Rows] = {}

    def style(self, model: str) -> dict[str, Any]:
        at = self._models[model]
        own = palette.style(at)
        color = own.light if self._printed else f"var(--m{at})"
        return {"m": at, "name": short(model, 40), "color": color, "dash": own.dash, "shape": own.shape}

    def row(self, model: str, **values: Any) -> dict[str, Any]:
        """The model's style is added on drawing, which keeps the page small."""
        return {"m": self._models[model], **values}

    def add(self, key: str, rows: Rows) -> str:
        self.data[key] = rows
        return key

    @property
    def styles(self) -> list[dict[str, Any]]:
        return [self.style(model) for model in self._models]


@cache
def _recipe() -> str:
    sources = (Path(__file__).with_name("kinds.py"), Path(palette.__file__))
    return version("altair") + "".join(path.read_text(encoding="utf-8") for path in sources)


def skeleton(kind: str, lang: str, printed: bool) -> dict[str, Any]:
    """Importing Altair and building the charts takes over a second, so the result is kept."""

    def make() -> bytes:
        from reportgen.render.charts import kinds

        return json.dumps(kinds.skeleton(kind, kinds.Context(language(lang), printed))).encode()

    spec: dict[str, Any] = json.loads(cached(kind, f"{_recipe()}{language(lang).sentences}{printed}", make))
    return spec
