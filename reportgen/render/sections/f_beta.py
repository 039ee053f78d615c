"""Fβ against β, and by class and model."""

from dataclasses import replace

from reportgen.catalogue import f_name
from reportgen.render.charts.figure import Figure, Words
from reportgen.render.sections.side_by_side import MOST_MODELS, side_by_side
from reportgen.render.tables import Table
from reportgen.render.view import Values, View
from reportgen.results.records import FCurves

_MOST_CELLS = 3600
_MOST_PRINTED = 12
_MOST_COUNTS = 30_000  # classes x models, for a β that the reader types


def _tables(view: View, models: list[str]) -> tuple[Table, Table]:
    """Return the table of the positive class or of the macro averages, and that of everything else."""
    names = list(map(f_name, view.results.settings.betas))
    models = models[: max(1, min(MOST_MODELS, 12 // len(names)))]
    labels = view.classes_within(models[0], _MOST_PRINTED if view.printed else _MOST_CELLS // len(names) // len(models))
    whole = side_by_side(view, models, names, labels).without_column(1)
    fewer = view.say.showing("table.best_columns", len(models), len(view.ranked))
    if view.results.positive is None:
        return replace(whole, rows=whole.foot[:2], foot=[], sortable=False, remark=fewer), replace(
            whole,
            foot=whole.foot[2:],
        )
    at = labels.index(view.results.positive)
    others = whole.rows[:at] + whole.rows[at + 1 :]
    return replace(whole, rows=[whole.rows[at]], foot=[], remark=fewer), replace(whole, rows=others)


def _caption(view: View, curves: FCurves, models: list[str]) -> str:
    """Say who leads where; or how a lone model's line runs."""
    if not curves.leaders or len(set(map(tuple, curves.values.values()))) < 2:
        first, *_, last = curves.values[models[0]]
        ends = {
            "first": view.number(first),
            "last": view.number(last),
            "low": curves.betas[0],
            "high": curves.betas[-1],
        }
        ends |= {key: f"{ends[key]:g}" for key in ("low", "high")}
        return view.say("f_beta.runs", **ends)
    (_, leader), *changes = curves.leaders
    later = [view.say("f_beta.takes_over", model=view.short(model), beta=f"{beta:.2g}") for beta, model in changes]
    return view.say.join(view.say("f_beta.first" if changes else "f_beta.always", model=view.short(leader)), *later[:4])


def _store_counts(view: View, models: list[str]) -> bool:
    """Give the page each class's counts. With seeds, Fβ is a mean over runs, which their mean counts would miss."""
    if view.study.seeds or len(view.results.classes) * len(models) > _MOST_COUNTS:
        return False
    labels = view.results.classes if view.results.positive is None else [view.results.positive]
    view.store.facts["counts"] = [
        view.store.row(
            model,
            **{n: [view.estimates.pooled_value(model, n, label) for label in labels] for n in ("tp", "fp", "fn")},
        )
        for model in models
    ]
    return True


def build(view: View) -> Values | None:
    """Build the section, if there are predictions."""
    curves, store = view.results.f_curves, view.store
    if curves is None or not curves.values:
        return None
    models = view.best_first(curves.values)
    lines = [store.row(m, order=curves.betas, value=[round(f, 5) for f in curves.values[m]]) for m in models]
    changes = [{"order": beta} for beta, _ in curves.leaders]
    data = {"lines": store.add("f_lines", lines), "changes": store.add("f_changes", changes)}
    title = view.say(
        "f_beta.binary" if view.task.has_positive_class else "f_beta.macro", label=view.quote(view.weakest_class)
    )
    words = Words(title, _caption(view, curves, models))
    main, rest = _tables(view, models)
    return {
        "figure": Figure(
            "f_beta",
            data,
            words,
            view.say("f_beta.guide"),
            height=175 if view.printed else 240,
            has_legend=True,
        ),
        "models": models,
        "table": main,
        "rest": rest,
        "takes_beta": _store_counts(view, models),
    }
