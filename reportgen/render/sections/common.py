"""Small steps that several sections share."""

from collections.abc import Iterable
from typing import Protocol, TypeVar

from reportgen.render.view import View

# The size of a chart that has a line for each thing, in pixels.
AXIS_HEIGHT = 36
LINE_HEIGHT = 24


class _OfModel(Protocol):
    @property
    def model(self) -> str: ...


_Item = TypeVar("_Item")
_Record = TypeVar("_Record", bound=_OfModel)


def cut_for_print(view: View, items: list[_Item], most: int) -> list[_Item]:
    """Keep the first `most` items in print, and all of them on screen."""
    return items[:most] if view.printed else items


def best_model_first(view: View, records: Iterable[_Record]) -> list[_Record]:
    """Sort records by the rank of their models. One model's records keep their order."""
    ranks = {model: rank for rank, model in enumerate(view.ranked)}
    return sorted(records, key=lambda record: ranks[record.model])


def ratio(numerator: float, denominator: float) -> float | None:
    """Divide two counts; None where that is 0/0."""
    return numerator / denominator if denominator else None
