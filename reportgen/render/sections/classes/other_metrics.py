"""The metrics that have no place elsewhere in the report, so that a new one shows without more work."""

from collections.abc import Container
from dataclasses import replace

from reportgen.catalogue import METRICS, Name, parse_name
from reportgen.render.sections.classes.one_model import MAIN_METRICS
from reportgen.render.sections.side_by_side import AVERAGES
from reportgen.render.tables import Cell, Table
from reportgen.render.view import MetricKey, View
from reportgen.render.wording.pooling import describe_means

_MOST_MODEL_COLUMNS = 4


def _has_own_place(name: Name) -> bool:
    """Tell whether a metric is in the main table of classes, at a table's foot, or in the section on Fβ."""
    if str(name) in MAIN_METRICS or name.average in AVERAGES:
        return True
    return name.base == "f" and not name.average


def _other_metrics(view: View) -> list[Name]:
    """List the remaining metrics in the catalogue's order: those of a whole model, of a class, and then averages."""
    catalogue_order = list(METRICS)

    def position(name: Name) -> tuple[bool, bool, int]:
        return name.average is not None, name.metric.per_class, catalogue_order.index(name.base)

    metrics = dict.fromkeys(estimate.metric for estimate in view.results.estimates)
    others = [name for name in map(parse_name, metrics) if not _has_own_place(name)]
    return sorted(others, key=position)


def _is_of_every_class(view: View, name: Name) -> bool:
    """Tell whether a metric has a value for every class. In a binary task, only the positive one has scores."""
    if not name.metric.per_class or name.average:
        return False
    return name.metric.need == "predictions" or not view.task.has_positive_class


def other_class_metrics(view: View) -> list[str]:
    """List the remaining metrics that have a value for every class."""
    return [str(name) for name in _other_metrics(view) if _is_of_every_class(view, name)]


def _column_for_each_model(view: View, metrics: list[MetricKey]) -> Table:
    """Tabulate metrics by the best models. A value is bold only if it is the best of all models."""
    models = view.ranked[:_MOST_MODEL_COLUMNS]
    rows = []
    for metric in metrics:
        cells = view.best_cells(view.ranked, *metric)
        rows.append([Cell(view.heading(*metric)), *cells[: len(models)]])
    return Table(
        head=[view.say("table.metric"), *map(view.short, models)],
        rows=rows,
        remark=view.say.showing("table.best_columns", len(models), len(view.ranked)),
        is_transposed=True,
    )


def _row_for_each_model(view: View, metrics: list[MetricKey]) -> Table:
    """Tabulate each metric of each model, with the intervals in a column of their own."""
    rows = []
    for metric in metrics:
        name = Cell(view.heading(*metric))
        for model, cell in zip(view.ranked, view.best_cells(view.ranked, *metric), strict=True):
            rows.append([name, view.model_cell(model), cell._replace(note=""), Cell(cell.note)])
    head = view.say.each("table.metric", "table.model", "table.value", "table.interval", level=view.level)
    table = Table(head, rows, labels=2, sortable=view.has_rivals, is_transposed=True)
    return view.fit_model_column(table, 1)


def _is_over_pairs(name: Name) -> bool:
    return name.average in ("ovo", "ovo_harmonic")


def overall_table(view: View, elsewhere: Container[str] = (), with_pairs: bool = True) -> Table:
    """Tabulate the remaining metrics that have one value for a model, but for those that are shown `elsewhere`.

    `with_pairs` keeps the averages over pairs of classes.
    """
    of_model = [name for name in _other_metrics(view) if not _is_of_every_class(view, name)]
    names = [str(name) for name in of_model if with_pairs or not _is_over_pairs(name)]
    metrics = view.available(name for name in names if name not in elsewhere)
    if view.results.by_dataset:  # The pooled rows are of no one task.
        summaries = {metric: view.estimates.summary(view.ranked[0], *metric) for metric in metrics}
        metrics = [metric for metric, estimate in summaries.items() if estimate and estimate.by]
    if view.has_rivals and (view.printed or len(view.ranked) <= _MOST_MODEL_COLUMNS):
        table = _column_for_each_model(view, metrics)
    else:
        table = _row_for_each_model(view, metrics)
    return replace(table, caption=describe_means(view, metrics))
