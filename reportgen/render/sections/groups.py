"""Folds, data sets and slices."""

from typing import Any

from reportgen.catalogue import parse_name
from reportgen.render import numbers
from reportgen.render.charts.figure import Figure, Store
from reportgen.render.tables import Cell, Grid
from reportgen.render.text import short
from reportgen.render.verdict import headline_metrics
from reportgen.render.view import View
from reportgen.results.records import Groups

_MOST_MARKS = 60
_MOST_ROWS = 600
_MOST_PRINTED = 40
_Metric = tuple[str, str | None]


def _ordered(view: View, groups: Groups, most: int) -> list[str]:
    """Folds keep their order while all fit. Otherwise the leader's weakest come first."""
    verdict = view.results.verdict
    sign = 1 if parse_name(verdict.metric).metric.higher_is_better else -1

    def strength(group: str) -> tuple[bool, float]:
        own = view.estimates.get(view.ranked[0], verdict.metric, verdict.label, groups.by, group)
        return own is None or own.value is None, sign * ((own and own.value) or 0.0)

    return (
        groups.names
        if groups.kind != "slice" and len(groups.names) <= most
        else sorted(groups.names, key=strength)[:most]
    )


def _figure(view: View, store: Store, groups: Groups, models: list[str], key: str) -> Figure | None:
    verdict, names = view.results.verdict, _ordered(view, groups, min(30, max(4, _MOST_MARKS // len(models))))
    rows = [
        store.row(model, row=row, place=place, value=own.value, low=own.low, high=own.high)
        for row, name in enumerate(names)
        for place, model in enumerate(models)
        if (own := view.estimates.get(model, verdict.metric, verdict.label, groups.by, name)) and own.low is not None
    ]
    overall = [
        store.row(model, value=own.value) for model in models if (own := view.primary(model)) and own.value is not None
    ]
    sentences = [view.say("groups.caption", metric=view.heading(verdict.metric, verdict.label), level=view.level)]
    sentences += [view.say("groups.weakest", shown=len(names), count=len(groups.names))] * (
        len(names) < len(groups.names)
    )
    data = {"rows": store.add(key, rows), "overall": store.add(f"{key}:overall", overall)}
    height = 40 + len(names) * (12 + 8 * len(models))
    return (
        Figure("groups", data, view.say.together(sentences), names=[short(name, 24) for name in names], height=height)
        if rows
        else None
    )


def _each(view: View, groups: Groups, models: list[str], metrics: list[_Metric]) -> Grid:
    names = _ordered(view, groups, max(4, (_MOST_PRINTED if view.printed else _MOST_ROWS) // len(models)))
    sizes = dict(zip(groups.names, groups.rows, strict=True))
    rows = [
        [
            Cell(short(name)),
            *[view.model_cell(model)] * view.has_rivals,
            Cell(numbers.amount(sizes[name])),
            *map(view.cell, estimates),
        ]
        for name in names
        for model in models
        if any(estimates := [view.estimates.get(model, *metric, groups.by, name) for metric in metrics])
    ]
    head = [
        short(groups.by),
        *[view.say("table.model")] * view.has_rivals,
        view.say("table.rows"),
        *(view.heading(*metric) for metric in metrics),
    ]
    remark = view.say("groups.weakest", shown=len(names), count=len(groups.names)) * (len(names) < len(groups.names))
    return Grid(head, rows, labels=1 + view.has_rivals, sortable=True, remark=remark, grouped=view.has_rivals)


def _across(view: View, groups: Groups, models: list[str], metrics: list[_Metric]) -> Grid:
    rows = []
    for model in models:
        means = [view.estimates.get(model, *metric, groups.by, None, "mean") for metric in metrics]
        lines = {
            "mean": list(map(view.cell, means)),
            "sd": [Cell(view.number(own.sd) if own and own.sd is not None else "") for own in means],
            "harmonic": [
                view.cell(view.estimates.get(model, *metric, groups.by, None, "harmonic")) for metric in metrics
            ],
            "pooled": [view.cell(view.estimates.get(model, *metric)) for metric in metrics],
        }
        rows += [
            [*[view.model_cell(model)] * view.has_rivals, Cell(view.say(f"groups.{key}")), *cells]
            for key, cells in lines.items()
            if any(cell.text for cell in cells)
        ]
    head = [
        *[view.say("table.model")] * view.has_rivals,
        view.say("groups.average"),
        *(view.heading(*metric) for metric in metrics),
    ]
    return Grid(head, rows, view.say("groups.across"), labels=1 + view.has_rivals, grouped=view.has_rivals)


def build(view: View, store: Store) -> dict[str, Any] | None:
    blocks, metrics = [], headline_metrics(view)[:5]
    for at, groups in enumerate(view.results.groups):
        present = {own.model for own in view.results.estimates if own.by == groups.by}
        every = [model for model in view.ranked if model in present]
        if models := every[: 4 if view.printed else None]:
            blocks.append(
                {
                    "title": view.say(f"groups.{groups.kind}", column=view.say.quoted(groups.by)),
                    "models": models[:6],
                    "figure": _figure(view, store, groups, models[:6], f"groups{at}"),
                    "across": None if groups.kind == "slice" else _across(view, groups, models, metrics),
                    "each": _each(view, groups, models, metrics),
                    "remark": view.say("groups.best_models", shown=len(models[:6]), count=len(every))
                    * (len(models[:6]) < len(every)),
                }
            )
    return {"blocks": blocks} if blocks else None
