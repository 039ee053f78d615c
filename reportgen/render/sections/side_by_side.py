"""Tables in which the models stand side by side under each metric, with a row for each class."""

from collections.abc import Sequence

from reportgen.render.tables import Cell, Table
from reportgen.render.view import View

AVERAGES = ("macro", "macro_harmonic", "micro", "weighted", "samples")
MOST_MODELS = 4


def _cells(view: View, models: Sequence[str], metric: str, label: str | None) -> list[Cell]:
    """Show rivals with a bar each. Their intervals have no room, and show on pointing."""
    estimates = [view.estimates.pooled(model, metric, label) for model in models]
    if not any(estimates):
        return [Cell("")] * len(models)
    cells = view.best_in_bold(estimates, metric)
    for at, (model, estimate) in enumerate(zip(models, estimates, strict=True)):
        if estimate and estimate.value is not None:
            cells[at] = cells[at]._replace(bar=(round(estimate.value, 2), view.index[model]))
        if len(models) > 1:
            cells[at] = cells[at]._replace(note="", hint=cells[at].note)
    return cells


def side_by_side(view: View, models: Sequence[str], metrics: Sequence[str], labels: Sequence[str]) -> Table:
    """Build the table, with the averages over classes at its foot."""
    say, rows, foot = view.say, [], []
    for label in labels:
        support = view.cell(view.estimates.pooled(models[0], "support", label))
        cells = [cell for metric in metrics for cell in _cells(view, models, metric, label)]
        rows.append([view.class_cell(label), support, *cells])
    for average in AVERAGES:
        cells = [cell for metric in metrics for cell in _cells(view, models, f"{metric}_{average}", None)]
        if any(cell.text for cell in cells):
            foot.append([Cell(say(f"classes.{average}")), Cell(""), *cells])
    start, headings = say.each("table.class", "table.rows"), list(map(view.heading, metrics))
    remark = say.showing("table.weakest", len(labels), len(view.results.classes)) if labels else ""
    if len(models) == 1:
        return Table([*start, *headings], rows, foot=foot, sortable=len(rows) > 2, remark=remark)
    head = [*start, *(view.short(model, 33 // len(models)) for _ in metrics for model in models)]
    spans = [("", 1), ("", 1), *((heading, len(models)) for heading in headings)]
    marks = [None, None, *(view.index[model] for _ in metrics for model in models)]
    return Table(head, rows, foot=foot, sortable=len(rows) > 2, remark=remark, spans=spans, head_models=marks)
