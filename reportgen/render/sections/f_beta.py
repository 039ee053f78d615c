"""Fβ by class and model, and against β."""

from typing import Any

from reportgen.catalogue import f_name
from reportgen.render.charts.figure import Figure, Store
from reportgen.render.tables import Cell, Grid
from reportgen.render.text import short
from reportgen.render.view import MANY_CLASSES, View
from reportgen.results.records import FCurves

_MOST_ROWS = 1200
_MOST_PRINTED = 60


def _rows(view: View, models: list[str], title: str, suffix: str, label: str | None) -> list[list[Cell]]:
    names = [f_name(beta) + suffix for beta in view.results.settings.betas]
    columns = [view.best_cells([view.estimates.get(model, name, label) for model in models]) for name in names]
    return [
        [Cell(title), *[view.model_cell(model)] * view.has_rivals, *cells]
        for model, *cells in zip(models, *columns, strict=True)
    ]


def _grid(view: View, models: list[str]) -> Grid:
    say, results = view.say, view.results
    most = max(2, (_MOST_PRINTED if view.printed else _MOST_ROWS) // len(models))
    labels = (
        results.classes if len(results.classes) <= min(most, MANY_CLASSES) else view.weakest_first(models[0])[:most]
    )
    labels = labels if results.positive is None else [results.positive]
    rows = [row for label in labels for row in _rows(view, models, short(label), "", label)]
    averages = () if view.is_binary else ("macro", "macro_harmonic")
    foot = [row for average in averages for row in _rows(view, models, say(f"classes.{average}"), f"_{average}", None)]
    head = [
        say("table.class"),
        *[say("table.model")] * view.has_rivals,
        *(view.heading(f_name(beta)) for beta in results.settings.betas),
    ]
    is_cut = not view.is_binary and len(labels) < len(results.classes)
    remark = say("table.weakest", shown=len(labels), count=f"{len(results.classes):,}") if is_cut else ""
    return Grid(
        head,
        rows,
        foot=foot,
        labels=1 + view.has_rivals,
        sortable=len(labels) > 2,
        remark=remark,
        grouped=view.has_rivals,
    )


def _leaders(view: View, curves: FCurves) -> str:
    if len(curves.values) < 2 or not curves.leaders or len({tuple(own) for own in curves.values.values()}) == 1:
        return ""
    (_, first), *changes = curves.leaders
    if not changes:
        return view.say("f_beta.always", model=short(first))
    later = [view.say("f_beta.takes_over", model=short(model), beta=f"{beta:.2g}") for beta, model in changes]
    return view.say.together([view.say("f_beta.first", model=short(first)), *later])


def build(view: View, store: Store) -> dict[str, Any] | None:
    curves = view.results.f_curves
    if curves is None or not curves.values:
        return None
    models = [model for model in view.ranked if model in curves.values]
    lines = [
        store.row(model, order=curves.betas, value=[round(value, 6) for value in curves.values[model]])
        for model in models
    ]
    data = {
        "lines": store.add("f_lines", lines),
        "changes": store.add("f_changes", [{"order": beta} for beta, _ in curves.leaders]),
    }
    caption = view.say.together(
        [view.say("f_beta.binary" if view.is_binary else "f_beta.macro"), _leaders(view, curves)]
    )
    return {"figure": Figure("f_beta", data, caption, height=250), "models": models, "grid": _grid(view, models)}
