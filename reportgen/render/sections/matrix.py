"""Confusion matrices, and the commonest confusions."""

import math
from collections import Counter
from typing import Any, NamedTuple

from reportgen.render import numbers
from reportgen.render.charts.figure import Store
from reportgen.render.tables import Cell, Grid, Pane
from reportgen.render.text import short, width
from reportgen.render.view import MANY_CLASSES, View
from reportgen.results.records import Matrix

_SHADES = 8
_EXCERPT = 16
_SMALL = 6
_TOP_CONFUSIONS = 10


class Square(NamedTuple):
    amount: float
    text: str
    shade: str
    share: str  # of its row
    kind: str  # TP, FN, FP or TN


class Line(NamedTuple):
    name: str
    number: str  # stands for the class over its column, where names would not fit
    squares: list[Square]
    total: float
    recall: str


def _shown_classes(view: View, matrix: Matrix) -> list[int]:
    classes = view.results.classes
    if view.results.positive is not None:
        return sorted(range(len(classes)), key=lambda at: classes[at] != view.results.positive)
    if len(classes) <= MANY_CLASSES:
        return list(range(len(classes)))
    confused = sorted(matrix.cells, key=lambda cell: (cell[0] == cell[1], -cell[2]))
    return list(dict.fromkeys(at for cell in confused for at in cell[:2]))[:_EXCERPT]


def _heat(view: View, matrix: Matrix) -> dict[str, Any]:
    """Hits are shaded by their share of the row. Errors have a scale of their own, or they would not show."""
    classes, shown = view.results.classes, _shown_classes(view, matrix)
    counts = {(truth, pred): count for truth, pred, count in matrix.cells}
    across, down = Counter[int](), Counter[int]()
    for (truth, pred), count in counts.items():
        across[truth] += count  # type: ignore[assignment]
        down[pred] += count  # type: ignore[assignment]
    worst = max(
        (count / across[truth] for (truth, pred), count in counts.items() if truth != pred and count), default=1.0
    )
    room = 90 // len(shown) if len(shown) <= 10 else 3
    is_numbered = any(width(classes[at]) > room for at in shown) and len(shown) > 4

    def square(truth: int, pred: int) -> Square:
        count = counts.get((truth, pred), 0)
        share = count / across[truth] if count else 0.0
        depth = share if truth == pred else math.sqrt(share / max(worst, 0.25))
        shade = f"{'hit' if truth == pred else 'miss'}{max(1, math.ceil(depth * _SHADES))}" if count else "none"
        kind = (
            ("TP", "FN", "FP", "TN")[2 * shown.index(truth) + shown.index(pred)]
            if view.is_binary and len(shown) == 2
            else ""
        )
        text = numbers.amount(count) if count or len(shown) <= _SMALL else ""
        return Square(count, text, shade, numbers.percent(share) if count else "", kind)

    def rate(metric: str, at: int) -> str:
        return numbers.decimal(view.estimates.value(matrix.model, metric, classes[at]), 2 if len(shown) > 10 else 3)

    lines = [
        Line(
            short(classes[at], 24),
            str(place) * is_numbered,
            [square(at, pred) for pred in shown],
            across[at],
            rate("recall", at),
        )
        for place, at in enumerate(shown, 1)
    ]
    return {
        "lines": lines,
        "columns": [
            (line.number or line.name, down[at], rate("precision", at)) for line, at in zip(lines, shown, strict=True)
        ],
        "cell": round(min(5.6, max(1.9, 0.58 * max(width(line.number or line.name) for line in lines))), 1),
        "size": "small" if len(shown) <= _SMALL else "medium" if len(shown) <= _EXCERPT else "large",
        "remark": view.say("matrix.excerpt", shown=len(shown), count=f"{len(classes):,}")
        if len(shown) < len(classes)
        else "",
        "confusions": _confusions(view, matrix, across),
    }


def _confusions(view: View, matrix: Matrix, across: Counter[int]) -> Grid | None:
    classes = view.results.classes
    errors = sorted((cell for cell in matrix.cells if cell[0] != cell[1] and cell[2]), key=lambda cell: -cell[2])
    rows = [
        [
            Cell(short(classes[truth])),
            Cell(short(classes[pred])),
            Cell(numbers.amount(count)),
            Cell(numbers.percent(count / across[truth])),
        ]
        for truth, pred, count in errors[: _TOP_CONFUSIONS if len(classes) > _SMALL else 5]
    ]
    head = [view.say(key) for key in ("matrix.truth", "matrix.predicted", "table.rows", "matrix.of_class")]
    return Grid(head, rows, view.say("matrix.confusions"), labels=2) if rows and len(classes) > 3 else None


def build(view: View, store: Store) -> dict[str, Any] | None:
    matrices = sorted((own for own in view.results.matrices if own.cells), key=lambda own: view.ranked.index(own.model))
    is_tiny = len(view.results.classes) <= 3
    shown = matrices[:3] if view.printed and not is_tiny else matrices
    panes = [Pane(short(own.model), _heat(view, own), view.index[own.model]) for own in shown]
    remark = view.say("table.best_models", shown=len(shown), count=len(matrices)) if len(shown) < len(matrices) else ""
    return {"panes": panes, "side_by_side": is_tiny, "remark": remark} if panes else None
