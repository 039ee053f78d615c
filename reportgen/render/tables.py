"""Tables as plain data. One template lays them out on the page and in print; Markdown and the terminal share them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self, TypeVar

from reportgen.results.records import Estimate

_Item = TypeVar("_Item")


def _without(items: list[_Item], index: int) -> list[_Item]:
    return items[:index] + items[index + 1 :]


class Cell(NamedTuple):
    """One cell of a table."""

    text: str
    note: str = ""  # set small, below: usually the interval
    strong: bool = False
    model: int | None = None  # shows that model's mark
    reason: str = ""  # why there is no number
    hint: str = ""  # shown on pointing: a whole name, or an interval that has no room
    bar: tuple[float, int] | None = None  # a share from 0 to 1, and whose it is
    label: int | None = None  # the class that the cell chooses
    threshold: float | None = None  # the threshold that it sets
    rows: str = ""  # the list of examples that it opens
    estimate: Estimate | None = None  # behind the text
    fields: tuple[tuple[str, object], ...] = ()  # what it adds to its row's tidy record, such as the class

    @property
    def has_sd(self) -> bool:
        """Tell whether the note is a standard deviation."""
        return self.note.startswith("±")

    @property
    def has_interval(self) -> bool:
        """Tell whether the note is an interval."""
        return self.note.startswith("[")


@dataclass(frozen=True)
class Table:
    """Headings, rows and hints for their layout."""

    head: list[str]
    rows: list[list[Cell]]
    caption: str = ""
    foot: list[list[Cell]] = field(default_factory=list)
    labels: int = 1  # how many columns at the left are text
    sortable: bool = False
    remark: str = ""  # such as how many rows were left out
    grouped: bool = False  # runs of rows share their first cell, which is shown once
    spans: list[tuple[str, int]] = field(default_factory=list)  # headings over several columns each
    head_models: list[int | None] = field(default_factory=list)  # the model of each column, if any
    records: Sequence[object] = ()  # the tidy rows, where the cells hold no estimates
    is_transposed: bool = False  # It has a row for each metric.

    @property
    def reasons(self) -> list[str]:
        """List the distinct reasons why cells have no number."""
        reasons = [cell.reason for row in self.rows + self.foot for cell in row if cell.reason]
        return list(dict.fromkeys(reasons))

    def without_column(self, at: int) -> Self:
        """Return a copy that lacks one column."""
        return replace(
            self,
            head=_without(self.head, at),
            rows=[_without(row, at) for row in self.rows],
            foot=[_without(row, at) for row in self.foot],
            labels=self.labels - 1 if at < self.labels else self.labels,
            spans=_without(self.spans, at),  # Only a column under a span of its own is ever left out.
            head_models=_without(self.head_models, at),
        )


class Pane(NamedTuple):
    """One model's block, which a picker chooses. Without scripts, and in print, all are shown."""

    model: Cell
    content: object
