"""Fβ by class and model, and against β."""

from reportgen.catalogue import f_name
from reportgen.render.charts.figure import Figure
from reportgen.render.tables import Cell, Table
from reportgen.render.text import short
from reportgen.render.view import Values, View
from reportgen.results.records import FCurves

_MOST_ROWS = 1200
_MOST_PRINTED = 60


def _table(view: View, models: list[str]) -> Table:
    say = view.say
    results = view.results
    names = [f_name(beta) for beta in results.settings.betas]

    def block(title: str, suffix: str, label: str | None) -> list[list[Cell]]:
        table = view.metric_table(models, [(name + suffix, label) for name in names])
        return [[Cell(title), *row] for row in table.rows]

    if results.positive is None:
        labels = view.classes_within(models[0], max(2, (_MOST_PRINTED if view.printed else _MOST_ROWS) // len(models)))
        foot = block(say("classes.macro"), "_macro", None)
        foot += block(say("classes.macro_harmonic"), "_macro_harmonic", None)
        remark = say.showing("table.weakest", len(labels), len(results.classes))
    else:
        labels = [results.positive]
        foot = []
        remark = ""
    rows = [row for label in labels for row in block(short(label), "", label)]
    head = [*say.each("table.class", "table.model"), *map(view.heading, names)]
    return view.fit_model_column(Table(head, rows, foot=foot, labels=2, sortable=len(labels) > 2, remark=remark), 1)


def _leaders(view: View, curves: FCurves) -> str:
    if not curves.leaders or len(set(map(tuple, curves.values.values()))) < 2:
        return ""
    (_, first), *changes = curves.leaders
    later = [view.say("f_beta.takes_over", model=short(model), beta=f"{beta:.2g}") for beta, model in changes]
    return view.say.join(view.say("f_beta.first" if changes else "f_beta.always", model=short(first)), *later)


def build(view: View) -> Values | None:
    """Build the section, if there are predictions."""
    curves = view.results.f_curves
    store = view.store
    if curves is None or not curves.values:
        return None
    models = view.best_first(curves.values)
    lines = [
        store.row(model, order=curves.betas, value=[round(f, 6) for f in curves.values[model]]) for model in models
    ]
    changes = [{"order": beta} for beta, _ in curves.leaders]
    data = {"lines": store.add("f_lines", lines), "changes": store.add("f_changes", changes)}
    caption = view.say.join(view.say("f_beta.binary" if view.is_binary else "f_beta.macro"), _leaders(view, curves))
    return {"figure": Figure("f_beta", data, caption, height=250), "models": models, "table": _table(view, models)}
