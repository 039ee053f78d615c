"""Each class's numbers, their averages, and the remaining overall metrics."""

from collections.abc import Sequence
from typing import Any

from reportgen.catalogue import METRICS, f_name
from reportgen.render.charts.figure import Store
from reportgen.render.tables import Cell, Grid, Pane
from reportgen.render.text import short
from reportgen.render.view import MANY_CLASSES, View

_MAIN = ("support", "precision", "recall", "f1", "roc_auc", "average_precision")
_DETAIL = ("tp", "fp", "fn", "tn", "specificity", "fpr", "npv")
_AVERAGES = ("macro", "macro_harmonic", "micro", "weighted", "samples")
_MOST_COLUMNS = 4


def _grid(view: View, model: str, wanted: Sequence[str], intervals: bool) -> Grid:
    labels, remark = view.listed_classes(model, len(view.ranked))
    probe = [*labels[:50], view.results.positive]
    metrics = [metric for metric in wanted if any(view.estimates.get(model, metric, label) for label in probe)]
    rows = [
        [Cell(short(label)), *(view.cell(view.estimates.get(model, m, label), interval=intervals) for m in metrics)]
        for label in labels
    ]
    foot = [
        [Cell(view.say(f"classes.{average}")), *(view.cell(own, interval=intervals) for own in estimates)]
        for average in _AVERAGES
        if any(estimates := [view.estimates.get(model, f"{metric}_{average}") for metric in metrics])
    ]
    return Grid(
        [view.say("table.class"), *map(view.heading, metrics)], rows, foot=foot, sortable=len(rows) > 2, remark=remark
    )


def main_grid(view: View, model: str, intervals: bool = True) -> Grid:
    return _grid(view, model, _MAIN, intervals)


def overall_grid(view: View) -> Grid:
    """Every metric that belongs to no one class, so a new entry in the catalogue shows here."""
    names = [name for name, metric in METRICS.items() if not metric.per_class] + ["ks", "break_even"]
    names += [
        "roc_auc_ovo",
        "precision_ovo",
        "recall_ovo",
        *(f"{f_name(beta)}_ovo_harmonic" for beta in view.results.settings.betas),
    ]
    names = view.available(names)
    cells = [view.best_cells([view.estimates.get(model, name) for model in view.ranked]) for name in names]
    if len(view.ranked) > _MOST_COLUMNS:
        rows = [
            [
                Cell(view.heading(name)),
                view.model_cell(model),
                Cell(cell.text, strong=cell.strong, reason=cell.reason),
                Cell(cell.note),
            ]
            for name, own in zip(names, cells, strict=True)
            for model, cell in zip(view.ranked[: 4 if view.printed else None], own, strict=False)
        ]
        head = [
            view.say("table.metric"),
            view.say("table.model"),
            view.say("table.value"),
            view.say("table.interval", level=view.level),
        ]
        remark = view.say("table.best_models", shown=4, count=len(view.ranked)) * view.printed
        return Grid(head, rows, labels=2, sortable=True, remark=remark, grouped=True)
    if not view.has_rivals:
        rows = [
            [Cell(view.heading(name)), own._replace(note=""), Cell(own.note)]
            for name, (own,) in zip(names, cells, strict=True)
        ]
        return Grid(
            [view.say("table.metric"), view.say("table.value"), view.say("table.interval", level=view.level)], rows
        )
    rows = [[Cell(view.heading(name)), *own] for name, own in zip(names, cells, strict=True)]
    return Grid([view.say("table.metric"), *map(short, view.ranked)], rows)


def build(view: View, store: Store) -> dict[str, Any]:
    has_counts = view.having("tp", view.results.classes[0])
    models = view.ranked[:4] if view.printed else view.ranked
    is_few = len(view.results.classes) * len(models) <= 10 * MANY_CLASSES
    panes = [
        Pane(
            short(model),
            (main_grid(view, model), _grid(view, model, _DETAIL, is_few) if model in has_counts else None),
            view.index[model],
        )
        for model in models
    ]
    explained = ["classes.rates", "classes.two_macros"] * bool(has_counts)
    explained += ["classes.micro_samples" if view.results.task == "multilabel" else "classes.micro_accuracy"] * bool(
        has_counts
    )
    return {
        "panes": panes,
        "remark": view.say("table.best_models", shown=len(models), count=len(view.ranked))
        if len(models) < len(view.ranked)
        else "",
        "explained": view.say.together(map(view.say, explained)),
        "overall": overall_grid(view),
        "has_pairs": bool(view.available(["precision_ovo", "roc_auc_ovo"])),
    }
