"""A confusion matrix for use outside the page: as a table of counts, and as a chart."""

from reportgen.errors import InputError
from reportgen.render.charts.figure import Figure, Words
from reportgen.render.charts.palette import shade
from reportgen.render.sections.common import best_model_first
from reportgen.render.sections.matrix.counts import Counts
from reportgen.render.sections.matrix.heat_map import NAME_WIDTH, SHADES, heat_map
from reportgen.render.tables import Cell, Table
from reportgen.render.view import View
from reportgen.results.records import Matrix
from reportgen.words import numbers
from reportgen.words.messages import message

_MOST_TABULATED_CLASSES = 2000

# A chart's sizes, in pixels.
_LEAST_HEIGHT = 200
_DIGIT_WIDTH = 7
_SQUARE_PADDING = 12


def _dense_rows(counts: Counts) -> list[list[float | None]]:
    """Give every cell of a matrix. The one that is none on both sides has no count."""
    classes = list(range(counts.none))
    rows: list[list[float | None]] = [[0] * len(counts.columns(classes)) for _ in counts.rows(classes)]
    for (truth, predicted), amount in counts.amounts.items():
        rows[truth][predicted] = amount or 0
    if counts.only_predicted:
        rows[counts.none][counts.none] = None
    return rows


def count_table(view: View, model: str) -> Table | None:
    """Tabulate a model's whole matrix, if it has one."""
    classes = view.results.classes
    matrix = next((matrix for matrix in view.results.matrices if matrix.model == model), None)
    if matrix is None:
        return None
    if len(classes) > _MOST_TABULATED_CLASSES:
        raise InputError(message("sections.matrix_too_large", count=_MOST_TABULATED_CLASSES))

    counts = Counts(matrix, len(classes))
    with_none = [*classes, view.say("matrix.unanswered")]
    columns = with_none if counts.only_true else classes
    labels = with_none if counts.only_predicted else classes
    naming_fields = ("group", "model", "truth") if view.results.by_dataset else ("model", "truth")
    fields = [f"{name} (predicted)" if name in naming_fields else name for name in columns]
    rows = []
    records = []
    for label, amounts in zip(labels, _dense_rows(counts), strict=True):
        cells = [Cell("" if amount is None else numbers.amount(amount)) for amount in amounts]
        rows.append([view.name_cell(label), *cells])
        records.append({"model": model, "truth": label} | dict(zip(fields, amounts, strict=True)))
    return Table([view.say("matrix.truth"), *columns], rows, records=records)


def _title(view: View, model: str, *, is_excerpt: bool) -> str:
    """Give a chart's title, which names its model if there are several, and says if it leaves out classes."""
    if view.has_rivals:
        key = "matrix.excerpt_title_of" if is_excerpt else "matrix.title_of"
    else:
        key = "matrix.excerpt_title" if is_excerpt else "matrix.title"
    return view.pooled_title(view.say(key, model=view.short(model), count=len(view.results.classes)))


def _figure(view: View, matrix: Matrix, key_prefix: str) -> Figure:
    """Draw a model's heat map, with squares that are large enough for their numbers."""
    counts = Counts(matrix, len(view.results.classes))
    laid_out = heat_map(view, counts)
    lines = laid_out.lines
    rows = [line.squares for line in lines]
    if laid_out.none_row:
        rows.append(laid_out.none_row[:-1])  # Its last square is void.
    squares = [
        {"row": row, "column": column, "text": square.text, "count": square.amount, **shade(square.shade, SHADES)}
        for row, of_row in enumerate(rows)
        for column, square in enumerate(of_row)
    ]
    columns = [view.short(line.name.text, NAME_WIDTH) for line in lines]
    if counts.only_true:
        columns.append(view.say("matrix.unanswered"))

    most_digits = max(len(square.text) for of_row in rows for square in of_row)
    side = max(_LEAST_HEIGHT // len(rows), _SQUARE_PADDING + _DIGIT_WIDTH * most_digits)
    title = _title(view, matrix.model, is_excerpt=len(lines) < len(view.results.classes))
    return Figure(
        kind="matrix",
        data={"squares": view.store.add(f"squares:{key_prefix}:{matrix.model}", squares)},
        words=Words(title, caption=""),
        names=columns,
        subject=matrix.model,
        height=side * len(rows),
        width=side * len(columns),
    )


def figures(view: View, key_prefix: str = "") -> list[Figure]:
    """Draw each model's heat map as a chart, the best model's first. `key_prefix` keeps several views' data apart."""
    return [_figure(view, matrix, key_prefix) for matrix in best_model_first(view, view.results.matrices)]
