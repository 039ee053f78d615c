"""Tables as plain data. One template lays them out on the page and in print; Markdown and the terminal share them."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Cell(NamedTuple):
    text: str
    note: str = ""  # set small, below: usually the interval
    strong: bool = False
    model: int | None = None  # shows that model's mark
    reason: str = ""  # why there is no number


@dataclass(frozen=True)
class Grid:
    head: list[str]
    rows: list[list[Cell]]
    caption: str = ""
    foot: list[list[Cell]] = field(default_factory=list)
    labels: int = 1  # how many columns at the left are text
    sortable: bool = False
    remark: str = ""  # such as how many rows were left out
    grouped: bool = False  # runs of rows share their first cell, which is shown once

    @property
    def reasons(self) -> list[str]:
        return list(dict.fromkeys(cell.reason for row in (*self.rows, *self.foot) for cell in row if cell.reason))

    def is_text(self, column: int) -> bool:
        return column < self.labels


class Pane(NamedTuple):
    """One of several blocks that a picker chooses between. Without scripts, and in print, all are shown."""

    title: str
    content: object
    model: int | None = None
