"""The errors that each model was surest of."""

from typing import Any

from reportgen.render import numbers
from reportgen.render.charts.figure import Store
from reportgen.render.tables import Cell, Grid, Pane
from reportgen.render.text import short
from reportgen.render.view import View


def _grid(view: View, model: str) -> Grid:
    say, shown = view.say, view.results.settings.show
    mistakes = [own for own in view.results.mistakes if own.model == model]
    has_scores = any(own.score is not None for own in mistakes)

    def labels(names: list[str]) -> Cell:
        return Cell(short(say("join.comma").join(names), 120) or say("mistakes.no_label"))

    rows = [
        [
            *(Cell(short(text, 200 if view.printed else 500)) for text in own.shown),
            labels(own.truth),
            labels(own.predicted),
            *[Cell(numbers.decimal(own.score, 4))] * has_scores,
        ]
        for own in mistakes
    ]
    head = [*map(short, shown), say("matrix.truth"), say("matrix.predicted"), *[say("chart.score")] * has_scores]
    return Grid(head, rows, say("mistakes.caption" if has_scores else "mistakes.unranked"), labels=len(shown) + 2)


def build(view: View, store: Store) -> dict[str, Any] | None:
    wrong = {own.model for own in view.results.mistakes}
    models = [model for model in view.ranked if model in wrong][: 3 if view.printed else None]
    return (
        {"panes": [Pane(short(model), _grid(view, model), view.index[model]) for model in models]} if models else None
    )
