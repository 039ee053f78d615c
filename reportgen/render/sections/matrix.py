"""Confusion matrices, and the commonest confusions."""

import math
from collections import defaultdict
from typing import NamedTuple

from rich.cells import cell_len

from reportgen.errors import InputError
from reportgen.findings.of_models import WeakClass
from reportgen.render.charts.figure import Figure, Words
from reportgen.render.charts.palette import shade
from reportgen.render.tables import Cell, Pane, Table
from reportgen.render.view import MANY_CLASSES, Values, View
from reportgen.results.records import Matrix
from reportgen.words import numbers

_SHADES = 8
_EXCERPT = 16
_SMALL = 6
_NEIGHBOURS = 6
_MOST_CELLS = 40_000  # that the page keeps, to show any class's confusions
_TOP_CONFUSIONS = 5
_MOST_TABULATED = 2000


class Square(NamedTuple):
    """One cell of a matrix."""

    amount: float
    text: str
    shade: str
    share: str  # of its row
    kind: str  # TP, FN, FP or TN


class ClassLine(NamedTuple):
    """One class's row of a matrix, and the margins of its column."""

    name: Cell
    number: str  # stands for the class over its column, where names would not fit
    squares: list[Square]
    row_total: float
    column_total: float
    recall: str
    precision: str


def _shown_classes(view: View, matrix: Matrix) -> list[int]:
    classes = view.results.classes
    if view.results.positive is not None:
        return sorted(range(len(classes)), key=lambda at: classes[at] != view.results.positive)
    if len(classes) <= MANY_CLASSES:
        return list(range(len(classes)))
    confused = sorted(matrix.cells, key=lambda cell: (cell[0] == cell[1], -cell[2]))
    named = [finding.label for finding in WeakClass.among(view.results.findings)]
    shown = []
    for at in (view.class_index[label] for label in (view.weakest_class, *named)):
        shown += [at, *(truth + pred - at for truth, pred, _ in confused if at in (truth, pred))][:_NEIGHBOURS]
    return list(dict.fromkeys([*shown, *(at for cell in confused for at in cell[:2])]))[:_EXCERPT]


def _heat_map(view: View, matrix: Matrix) -> Values:
    """Shade hits by their share of the row, and errors on a separate scale, or they would not show."""
    classes = view.results.classes
    shown = _shown_classes(view, matrix)
    counts = {(truth, pred): count for truth, pred, count in matrix.cells}
    counts |= {(truth, len(classes)): count for truth, count in enumerate(matrix.unanswered)}
    columns = [*shown, len(classes)] if matrix.unanswered else shown
    across = defaultdict[int, float](int)
    down = defaultdict[int, float](int)
    for (truth, pred), count in counts.items():
        across[truth] += count
        down[pred] += count
    errors = [count / across[truth] for (truth, pred), count in counts.items() if truth != pred and count]
    worst = max([0.25, *errors])
    room = 90 // len(shown) if len(shown) <= 10 else 3
    is_numbered = any(cell_len(name) > room for name in classes) and len(shown) > 4

    def square(truth: int, pred: int) -> Square:
        count = counts.get((truth, pred), 0)
        kind = ""
        if view.task.has_positive_class and len(columns) == 2 == len(shown):
            kind = ("TP", "FN", "FP", "TN")[2 * shown.index(truth) + shown.index(pred)]
        if not count:
            return Square(count, numbers.amount(count) if len(shown) <= _SMALL else "", "none", "", kind)
        share = count / across[truth]
        hue, depth = ("hit", share) if truth == pred else ("miss", math.sqrt(share / worst))
        shade = f"{hue}{max(1, math.ceil(depth * _SHADES))}"
        return Square(count, numbers.amount(count), shade, numbers.percent(share), kind)

    def rate(metric: str, at: int) -> str:
        return numbers.decimal(
            view.estimates.pooled_value(matrix.model, metric, classes[at]), 2 if len(shown) > 10 else 3
        )

    lines = []
    for place, at in enumerate(shown, 1):
        name = view.name_cell(classes[at], 24)._replace(label=at)
        number = str(place) if is_numbered else ""
        squares = [square(at, pred) for pred in columns]
        lines.append(ClassLine(name, number, squares, across[at], down[at], rate("recall", at), rate("precision", at)))
    size = "medium" if len(shown) <= _EXCERPT else "large"
    return {
        "lines": lines,
        "unanswered": down[len(classes)],
        "cell": round(min(5.6, max(1.9, 0.58 * max(cell_len(line.number or line.name.text) for line in lines))), 1),
        "names": round(2 + 0.55 * max(cell_len(line.name.text) for line in lines), 1),
        "size": "small" if len(shown) <= _SMALL else size,
        "remark": view.say.showing("matrix.excerpt", len(shown), len(classes)),
        "caption": _caption(view, matrix),
        "of_class": "" if view.task.has_positive_class else _class_confusions(view, matrix),
        "confusions": _confusions(view, matrix, across),
    }


def _caption(view: View, matrix: Matrix) -> str:
    """Say how many examples are wrong; in a binary task, of which kind."""
    errors = {(truth, pred): count for truth, pred, count in matrix.cells if truth != pred}
    wrong, total = (sum(counts) + sum(matrix.unanswered) for counts in (errors.values(), (n for *_, n in matrix.cells)))
    if view.task.has_positive_class and not matrix.unanswered:
        at = view.class_index[view.weakest_class]
        missed, false = (numbers.amount(errors.get(cell, 0)) for cell in ((at, 1 - at), (1 - at, at)))
        return view.say("matrix.binary_errors", missed=missed, false=false)
    return view.say("matrix.errors", wrong=numbers.amount(round(wrong, 6)), total=numbers.amount(round(total, 6)))


def _class_confusions(view: View, matrix: Matrix) -> str:
    """Say what the weakest class is confused with, in both directions. `scripts/matrix.js` does so for any other."""
    at, sentences = view.class_index[view.weakest_class], []
    for side, key in enumerate(("taken_for", "taken_as")):
        cells = sorted((c for c in matrix.cells if c[side] == at != c[1 - side]), key=lambda cell: -cell[2])
        names = [view.quote(view.results.classes[truth + pred - at]) for truth, pred, _ in cells[:_TOP_CONFUSIONS]]
        counted = [
            view.say("script.counted", name=n, count=numbers.amount(c[2])) for n, c in zip(names, cells, strict=False)
        ]
        words = {"label": view.quote(view.weakest_class), "others": view.say.series(counted, len(cells))}
        sentences.append(view.say(f"script.{key}" if cells else f"script.not_{key}", **words))
    return view.say.join(*sentences)


def _store_cells(view: View, matrices: list[Matrix]) -> None:
    """Give the page the cells of the best models' matrices, as far as it has room."""
    kept, room, size = {}, _MOST_CELLS, len(view.results.classes)
    for matrix in matrices:
        if (room := room - len(matrix.cells)) >= 0:
            unanswered = [(truth, size, count) for truth, count in enumerate(matrix.unanswered) if count]
            kept[view.index[matrix.model]] = [*matrix.cells, *unanswered]
    view.store.facts["matrices"] = kept
    view.store.facts["tiny"] = {
        at: text for at, n in enumerate(view.results.classes) if (text := view.short(n, 24)) != n
    }


def _confusions(view: View, matrix: Matrix, across: dict[int, float]) -> Table | None:
    classes = view.results.classes
    rows = []
    errors = sorted((cell for cell in matrix.cells if cell[0] != cell[1] and cell[2]), key=lambda cell: -cell[2])
    for truth, pred, count in errors[:_TOP_CONFUSIONS]:
        names = view.class_cell(classes[truth]), view.class_cell(classes[pred])
        rows.append([*names, Cell(numbers.amount(count)), Cell(numbers.percent(count / across[truth]))])
    head = view.say.each("matrix.truth", "matrix.predicted", "table.rows", "matrix.of_class")
    return Table(head, rows, view.say("matrix.confusions"), labels=2) if rows and len(classes) > 3 else None


def count_table(view: View, model: str) -> Table | None:
    """Tabulate a model's whole matrix."""
    matrix, classes = next((m for m in view.results.matrices if m.model == model), None), view.results.classes
    if matrix is None:
        return None
    if len(classes) > _MOST_TABULATED:
        remedy = "metrics.json has its filled cells, under `matrices`."
        raise InputError(f"A matrix of over {_MOST_TABULATED:,} classes is too large for a table. {remedy}")
    counts = [[0.0] * len(classes) for _ in classes]
    for truth, pred, count in matrix.cells:
        counts[truth][pred] = count
    names = [*classes, view.say("matrix.unanswered")] if matrix.unanswered else classes
    keys = [f"{name} (predicted)" if name in ("model", "truth") else name for name in names]
    rows, records = [], []
    for at, label in enumerate(classes):
        row = [count or 0 for count in (*counts[at], *matrix.unanswered[at : at + 1])]
        rows.append([view.name_cell(label), *(Cell(numbers.amount(count)) for count in row)])
        records.append({"model": model, "truth": label} | dict(zip(keys, row, strict=True)))
    return Table([view.say("matrix.truth"), *names], rows, records=records)


def figures(view: View) -> list[Figure]:
    """Draw each model's heat map as a chart, for use outside the page."""
    result = []
    for matrix in sorted(view.results.matrices, key=lambda each: view.ranked.index(each.model)):
        heat_map = _heat_map(view, matrix)
        lines = heat_map["lines"]
        squares = [
            {"row": row, "column": column, "text": square.text, "count": square.amount, **shade(square.shade, _SHADES)}
            for row, line in enumerate(lines)
            for column, square in enumerate(line.squares)
        ]
        names = [view.short(line.name.text, 24) for line in lines]
        names += [view.say("matrix.unanswered")] if matrix.unanswered else []
        title = view.say("matrix.title")
        title = view.say("join.titled", title=title, text=view.short(matrix.model)) if view.has_rivals else title
        side = max(200 // len(lines), 12 + 7 * max(len(square["text"]) for square in squares))
        data = {"squares": view.store.add(f"squares:{matrix.model}", squares)}
        words = Words(
            view.say.join(title, heat_map["remark"] and view.say("export.excerpt", count=len(view.results.classes))),
            "",
        )
        size = {"height": side * len(lines), "width": side * len(names)}
        result.append(Figure("matrix", data, words, names=names, subject=matrix.model, **size))  # type: ignore[arg-type]
    return result


def build(view: View) -> Values | None:
    """Build the section, with a pane for each model that has a matrix."""
    matrices = [matrix for matrix in view.results.matrices if matrix.cells or matrix.unanswered]
    matrices.sort(key=lambda matrix: view.ranked.index(matrix.model))
    is_tiny = len(view.results.classes) <= 3 and (view.printed or len(matrices) <= _SMALL)
    shown = matrices[: 3 if is_tiny else 1] if view.printed else matrices
    if not (view.printed or view.task.has_positive_class):
        _store_cells(view, matrices)
    panes = [Pane(view.model_cell(matrix.model), _heat_map(view, matrix)) for matrix in shown]
    remark = view.say.showing("table.best_models", len(shown), len(matrices))
    return {"panes": panes, "side_by_side": is_tiny and view.has_rivals, "remark": remark} if panes else None
