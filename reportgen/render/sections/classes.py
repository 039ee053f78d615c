"""Each class's numbers, their averages, and the remaining overall metrics."""

from collections.abc import Container, Sequence
from dataclasses import replace

from reportgen.catalogue import METRICS, Name, parse_name
from reportgen.render.sections.side_by_side import AVERAGES, MOST_MODELS, side_by_side
from reportgen.render.tables import Cell, Pane, Table
from reportgen.render.view import MANY_CLASSES, Values, View

_MAIN = ("support", "precision", "recall", "f1", "roc_auc", "average_precision")
_OF_PROBABILITIES = ("ece", "brier", "log_loss")
_MOST_COLUMNS = 4
_PAGE_ROWS = 3000
_PRINT_WEAKEST = 15  # where the classes do not all fit


def _most_rows(view: View, model: str) -> int:
    """Count the classes that a model's table has room for. The leader's is whole."""
    classes = len(view.results.classes)
    models = len(view.ranked)
    rank = view.ranked.index(model)
    if rank == 0 or (rank + 1) * classes <= _PAGE_ROWS:
        return classes
    return max(10, min(100, _PAGE_ROWS // models // 3))


def class_table(view: View, model: str, wanted: Sequence[str] = _MAIN, intervals: bool = True) -> Table:
    """Build one model's table of classes by metrics, with averages at its foot."""
    labels = view.classes_within(model, _most_rows(view, model))
    probe = [*labels[:50], view.results.positive]
    metrics = [metric for metric in wanted if any(view.estimates.pooled(model, metric, label) for label in probe)]

    def cells(suffix: str, label: str | None) -> list[Cell]:
        found = [
            view.cell(view.estimates.pooled(model, metric + suffix, label), interval=intervals) for metric in metrics
        ]
        if not (view.whole and view.has_rivals):
            return found
        at, names = view.ranked.index(model), (metric + suffix for metric in metrics)
        best = (
            bool(cell.text) and view.best_cells(view.ranked, name, label)[at].strong
            for name, cell in zip(names, found, strict=True)
        )
        return [cell._replace(strong=is_best) for cell, is_best in zip(found, best, strict=True)]

    rows = [[view.class_cell(label), *cells("", label)] for label in labels]
    averages = [[Cell(view.say(f"classes.{average}")), *cells(f"_{average}", None)] for average in AVERAGES]
    foot = [row for row in averages if any(cell.text for cell in row[1:])]
    head = [view.say("table.class"), *map(view.heading, metrics)]
    remark = view.say.showing("table.weakest", len(labels), len(view.results.classes))
    return Table(head, rows, foot=foot, sortable=len(rows) > 2, remark=remark)


def _other_metrics(view: View) -> list[Name]:
    """List the report's metrics that have no place elsewhere, so that a new one shows without more work."""
    names = map(parse_name, dict.fromkeys(estimate.metric for estimate in view.results.estimates))
    others = [name for name in names if str(name) not in _MAIN and name.average not in AVERAGES]
    others = [name for name in others if name.base != "f" or name.average]
    return sorted(
        others,
        key=lambda name: (name.average is not None, name.metric.per_class, list(METRICS).index(name.base)),
    )


def _is_detail(view: View, name: Name) -> bool:
    """Tell whether a metric has a value for every class. In a binary task, only the positive one has scores."""
    return (
        name.metric.per_class
        and not name.average
        and (name.metric.need == "predictions" or not view.task.has_positive_class)
    )


def overall_table(view: View, elsewhere: Container[str] = ()) -> Table:
    """Tabulate the other metrics that have one value for a model."""
    say = view.say
    names = [str(name) for name in _other_metrics(view) if not _is_detail(view, name) and str(name) not in elsewhere]
    rows = [[Cell(view.heading(*key)), *view.best_cells(view.ranked, *key)] for key in view.available(names)]
    if view.has_rivals and (view.printed or len(view.ranked) <= _MOST_COLUMNS):
        models = view.ranked[:_MOST_COLUMNS]
        remark = say.showing("table.best_columns", len(models), len(view.ranked))
        rows = [row[: 1 + len(models)] for row in rows]
        return Table([say("table.metric"), *map(view.short, models)], rows, remark=remark, is_transposed=True)
    rows = [
        [name, view.model_cell(model), cell._replace(note=""), Cell(cell.note)]
        for name, *cells in rows
        for model, cell in zip(view.ranked, cells, strict=True)
    ]
    head = say.each("table.metric", "table.model", "table.value", "table.interval", level=view.level)
    return view.fit_model_column(Table(head, rows, labels=2, sortable=view.has_rivals, is_transposed=True), 1)


def _main_table(view: View) -> Table:
    """Set the best models side by side. One model alone has room for its areas too."""
    scored = ["roc_auc", "average_precision"]
    probe = view.weakest_class
    with_counts = view.models_with("tp", probe)
    models = (with_counts or view.ranked)[:MOST_MODELS]
    metrics = ["precision", "recall", "f1"] if with_counts else scored
    if with_counts and len(models) == 1 and any(curve.model == models[0] for curve in view.results.curves):
        metrics += scored
    count = len(view.results.classes)
    labels = view.classes_within(models[0], _PRINT_WEAKEST if view.printed and count > MANY_CLASSES else count)
    table = side_by_side(view, models, metrics, labels)
    caption = view.say("classes.side_by_side") if len(models) > 1 else view.say("summary.intervals", level=view.level)
    fewer = view.say.showing("table.best_columns", len(models), len(view.ranked))
    return replace(table, caption=view.say.join(caption, fewer))


def _panes(view: View) -> list[Pane]:
    """Give each model its classes with intervals, if the main table has none, and with their other rates."""
    with_counts = view.models_with("tp", view.results.classes[0])
    is_few = len(view.results.classes) * len(view.ranked) <= 10 * MANY_CLASSES
    panes, details = [], [str(name) for name in _other_metrics(view) if _is_detail(view, name)]
    for model in view.ranked:
        tables = [class_table(view, model)] if view.has_rivals else []
        if model in with_counts:
            tables.append(class_table(view, model, details, intervals=is_few))
        panes.append(Pane(view.model_cell(model), tables))
    return [pane for pane in panes if pane.content]


def build(view: View) -> Values:
    """Build the section. A binary report folds the averages over its two classes."""
    table = _main_table(view)
    micro = "classes.micro_samples" if view.task.has_label_sets else "classes.micro_accuracy"
    of_averages = view.say.join(*view.say.each("classes.two_macros", micro)) if view.available(["f1_macro"]) else ""
    folds_averages = view.task.has_positive_class and bool(table.foot)
    elsewhere = _OF_PROBABILITIES if view.results.calibrations and view.shows("calibration") else ()
    return {
        "table": replace(table, foot=[]) if folds_averages else table,
        "averages": replace(table, rows=table.foot, foot=[], caption="").without_column(1) if folds_averages else None,
        "of_averages": of_averages,
        "panes": [] if view.printed else _panes(view),
        "overall": overall_table(view, elsewhere),
        "has_pairs": bool(view.available(["precision_ovo", "roc_auc_ovo"])),
    }
