"""Tables in which the models stand side by side under each metric, with a row for each class."""

from collections.abc import Sequence
from dataclasses import replace

from reportgen.render.tables import Cell, Table
from reportgen.render.view import View

AVERAGES = ("macro", "macro_harmonic", "micro", "weighted", "samples")
MOST_MODELS = 4
_WIDTH_OF_ALL_NAMES = 33  # The models under one metric share it.


def _cells_of_metric(view: View, models: Sequence[str], metric: str, label: str | None) -> list[Cell]:
    """Show the models' values with a bar each. The intervals of rivals have no room, and show on pointing."""
    estimates = [view.estimates.pooled(model, metric, label) for model in models]
    if not any(estimates):
        return [Cell("")] * len(models)
    cells = []
    for cell, estimate in zip(view.best_in_bold(estimates, metric), estimates, strict=True):
        bar = None
        if estimate and estimate.value is not None:
            bar = (round(estimate.value, 2), view.index[estimate.model])
        if len(models) > 1:
            cells.append(cell._replace(bar=bar, note="", hint=cell.note))
        else:
            cells.append(cell._replace(bar=bar))
    return cells


def _cells(view: View, models: Sequence[str], metrics: Sequence[str], label: str | None) -> list[Cell]:
    return [cell for metric in metrics for cell in _cells_of_metric(view, models, metric, label)]


def _average_rows(
    view: View, models: Sequence[str], metrics: Sequence[str], averages: Sequence[str]
) -> list[list[Cell]]:
    """Give a row to each of these averages over classes that the report has."""
    rows = []
    for average in averages:
        averaged_metrics = [f"{metric}_{average}" for metric in metrics]
        cells = _cells(view, models, averaged_metrics, label=None)
        if any(cell.text for cell in cells):
            rows.append([Cell(view.say(f"classes.{average}")), Cell(""), *cells])
    return rows


def describe_columns(view: View, shown: Sequence[str], candidates: Sequence[str]) -> str:
    """Say whose columns a table has, if not all models'. The models that are no candidates make no predictions."""
    say = view.say
    sentences = []
    if len(shown) == 1 and view.has_rivals:  # No heading names it.
        sentences.append(say("table.of_model", model=view.short(shown[0])))
    else:
        sentences.append(say.showing("table.best_columns", len(shown), len(candidates)))
    if lacking := [view.short(model) for model in view.ranked if model not in candidates]:
        names = say.series(lacking[:MOST_MODELS], len(lacking))
        sentences.append(say("table.no_predictions", models=names, count=len(lacking)))
    return say.join(*sentences)


def side_by_side(
    view: View, models: Sequence[str], metrics: Sequence[str], labels: Sequence[str], averages: Sequence[str] = AVERAGES
) -> Table:
    """Build the table. A row has a class, its support and the values; the averages over classes are at the foot."""
    say = view.say
    rows = []
    for label in labels:
        support = view.cell(view.estimates.pooled(models[0], "support", label))
        rows.append([view.class_cell(label), support, *_cells(view, models, metrics, label)])

    first_headings = say.each("table.class", "table.support")
    metric_headings = [view.heading(metric) for metric in metrics]
    table = Table(
        head=[*first_headings, *metric_headings],
        rows=rows,
        foot=_average_rows(view, models, metrics, averages),
        sortable=len(rows) > 2,
        remark=say.showing("table.weakest", len(labels), len(view.results.classes)) if labels else "",
    )
    if len(models) == 1:
        return table

    # Each metric's heading spans a column for each model.
    column_models = list(models) * len(metrics)
    name_width = _WIDTH_OF_ALL_NAMES // len(models)
    return replace(
        table,
        head=[*first_headings, *(view.short(model, name_width) for model in column_models)],
        spans=[("", 1), ("", 1), *((heading, len(models)) for heading in metric_headings)],
        head_models=[None, None, *(view.index[model] for model in column_models)],
    )
