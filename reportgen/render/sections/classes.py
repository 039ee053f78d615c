"""Each class's numbers, their averages, and the remaining overall metrics."""

from collections.abc import Sequence

from reportgen.catalogue import METRICS, Name, parse_name
from reportgen.render.tables import Cell, Pane, Table
from reportgen.render.text import short
from reportgen.render.view import MANY_CLASSES, Values, View

_MAIN = ("support", "precision", "recall", "f1", "roc_auc", "average_precision")
_AVERAGES = ("macro", "macro_harmonic", "micro", "weighted", "samples")
_MOST_COLUMNS = 4
_PRINTED_MODELS = 4
_PAGE_ROWS = 3000
_PRINT_ROWS = 90


def _most_rows(view: View, model: str) -> int:
    """Count the classes that a model's table has room for. The leader's table on the page is whole."""
    classes = len(view.results.classes)
    models = len(view.ranked)
    rank = view.ranked.index(model)
    if view.printed:
        return min(40, max(15, _PRINT_ROWS // models))
    if rank == 0 or (rank + 1) * classes <= _PAGE_ROWS:
        return classes
    return max(10, min(100, _PAGE_ROWS // models // 3))


def class_table(view: View, model: str, wanted: Sequence[str] = _MAIN, intervals: bool = True) -> Table:
    """Build one model's table of classes by metrics, with averages at its foot."""
    labels = view.classes_within(model, _most_rows(view, model))
    probe = [*labels[:50], view.results.positive]
    metrics = [metric for metric in wanted if any(view.estimates.get(model, metric, label) for label in probe)]

    def cells(suffix: str, label: str | None) -> list[Cell]:
        return [view.cell(view.estimates.get(model, metric + suffix, label), interval=intervals) for metric in metrics]

    rows = [[Cell(short(label)), *cells("", label)] for label in labels]
    averages = [[Cell(view.say(f"classes.{average}")), *cells(f"_{average}", None)] for average in _AVERAGES]
    foot = [row for row in averages if any(cell.text for cell in row[1:])]
    head = [view.say("table.class"), *map(view.heading, metrics)]
    remark = view.say.showing("table.weakest", len(labels), len(view.results.classes))
    return Table(head, rows, foot=foot, sortable=len(rows) > 2, remark=remark)


def _other_metrics(view: View) -> list[Name]:
    """List the report's metrics that have no place elsewhere, so that a new one shows without more work."""
    names = map(parse_name, dict.fromkeys(estimate.metric for estimate in view.results.estimates))
    others = [name for name in names if str(name) not in _MAIN and name.average not in _AVERAGES]
    others = [name for name in others if name.base != "f" or name.average]
    return sorted(
        others, key=lambda name: (name.average is not None, name.metric.per_class, list(METRICS).index(name.base))
    )


def _is_detail(view: View, name: Name) -> bool:
    """Tell whether a metric has a value for every class. In a binary task, only the positive one has scores."""
    return name.metric.per_class and not name.average and (name.metric.need == "predictions" or not view.is_binary)


def overall_table(view: View) -> Table:
    """Tabulate the other metrics that have one value for a model."""
    say = view.say
    names = [str(name) for name in _other_metrics(view) if not _is_detail(view, name)]
    rows = [[Cell(view.heading(*key)), *view.best_cells(view.ranked, *key)] for key in view.available(names)]
    if 1 < len(view.ranked) <= _MOST_COLUMNS:
        return Table([say("table.metric"), *map(short, view.ranked)], rows)
    models = view.ranked[: _PRINTED_MODELS if view.printed else None]
    rows = [
        [name, view.model_cell(model), cell._replace(note=""), Cell(cell.note)]
        for name, *cells in rows
        for model, cell in zip(models, cells, strict=False)
    ]
    head = say.each("table.metric", "table.model", "table.value", "table.interval", level=view.level)
    remark = say.showing("table.best_models", len(models), len(view.ranked))
    return view.fit_model_column(Table(head, rows, labels=2, sortable=view.has_rivals, remark=remark), 1)


def build(view: View) -> Values:
    """Build the section, with a pane for each model."""
    with_counts = view.models_with("tp", view.results.classes[0])
    models = view.ranked[: _PRINTED_MODELS if view.printed else None]
    is_few = len(view.results.classes) * len(models) <= 10 * MANY_CLASSES
    panes, details = [], [str(name) for name in _other_metrics(view) if _is_detail(view, name)]
    for model in models:
        detail = class_table(view, model, details, intervals=is_few) if model in with_counts else None
        panes.append(Pane(view.model_cell(model), (class_table(view, model), detail)))
    micro = "classes.micro_samples" if view.results.task == "multilabel" else "classes.micro_accuracy"
    return {
        "panes": panes,
        "remark": view.say.showing("table.best_models", len(models), len(view.ranked)),
        "intro": view.say.each("classes.rates", "classes.two_macros", micro) if with_counts else [],
        "overall": overall_table(view),
        "has_pairs": bool(view.available(["precision_ovo", "roc_auc_ovo"])),
    }
