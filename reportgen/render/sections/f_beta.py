"""The Fβ section: Fβ against β, and by class and model."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from reportgen.catalogue import f_name
from reportgen.render.charts.figure import Figure, Words
from reportgen.render.sections.side_by_side import AVERAGES, MOST_MODELS, describe_columns, side_by_side
from reportgen.render.tables import Table
from reportgen.render.view import Values, View
from reportgen.results.records import FCurves
from reportgen.words import numbers

_MOST_COLUMNS = 12  # of values: one for each β and model
_MOST_CELLS = 3600
_MOST_PRINTED_CLASSES = 12
_MOST_STORED_COUNTS = 30_000  # classes x models, for a β that the reader types
_LEAST_SLOPE = 0.01  # from the lowest β to the highest. A line that moves less is called level.
_MOST_NAMED_TAKEOVERS = 4
_STORED_DECIMALS = 5
_SUPPORT_COLUMN = 1


class _Tables(NamedTuple):
    """The table of Fβ, in two parts."""

    main: Table  # of the positive class, or of the task's headline average
    rest: Table


def _tables(view: View, models: list[str]) -> _Tables:
    """Tabulate Fβ at each β that was asked for, for as many of the best models as there is room for."""
    metrics = [f_name(beta) for beta in view.results.settings.betas]
    most_models = max(1, min(MOST_MODELS, _MOST_COLUMNS // len(metrics)))
    shown = models[:most_models]
    most_classes = _MOST_PRINTED_CLASSES if view.printed else _MOST_CELLS // len(metrics) // len(shown)
    labels = view.classes_within(shown[0], most_classes)
    fewer_models = describe_columns(view, shown, models)

    def table_of(labels: Sequence[str], averages: Sequence[str]) -> Table:
        return side_by_side(view, shown, metrics, labels, averages).without_column(_SUPPORT_COLUMN)

    if view.results.positive is None:
        # Macro Fβ has two definitions, and both are shown.
        headline_averages = [name for name in AVERAGES if name.startswith(view.task.headline_average)]
        other_averages = [name for name in AVERAGES if name not in headline_averages]
        headline = table_of([], headline_averages)
        return _Tables(
            main=replace(headline, rows=headline.foot, foot=[], remark=fewer_models),
            rest=table_of(labels, other_averages),
        )
    table = table_of(labels, AVERAGES)
    other_rows = list(table.rows)
    positive_row = other_rows.pop(labels.index(view.results.positive))
    return _Tables(
        main=replace(table, rows=[positive_row], foot=[], remark=fewer_models),
        rest=replace(table, rows=other_rows),
    )


def _describe_line(view: View, curves: FCurves, model: str) -> str:
    """Say whether a model's line shows it to be better at recall or at precision."""
    values = curves.values[model]
    if not any(values):  # Precision may have no value at all.
        return view.say("f_beta.zero")
    rise = values[-1] - values[0]
    if abs(rise) < _LEAST_SLOPE:
        return view.say("f_beta.level")
    return view.say("f_beta.rises" if rise > 0 else "f_beta.falls")


def _describe_leaders(view: View, curves: FCurves) -> str:
    """Say which model leads at low β, and which take over from it."""
    say = view.say
    _, first_leader = curves.leaders[0]
    takeovers = [
        say("f_beta.takes_over", model=view.short(model), beta=numbers.significant(beta, 2))
        for beta, model in curves.leaders[1:]
    ]
    if not takeovers:
        best_line = curves.values[first_leader]
        tied = [model for model in view.ranked if curves.values.get(model) == best_line]
        names = say.series(map(view.short, tied[:MOST_MODELS]), len(tied))
        return say("f_beta.always_shared" if len(tied) > 1 else "f_beta.always", model=names)
    if len(takeovers) > _MOST_NAMED_TAKEOVERS:
        takeovers[_MOST_NAMED_TAKEOVERS:] = [say("f_beta.changes_again")]
    return say.join(say("f_beta.first", model=view.short(first_leader)), *takeovers)


def _figure(view: View, curves: FCurves, models: list[str]) -> Figure:
    """Draw each model's Fβ against β, and mark where the lead changes."""
    say = view.say
    store = view.store
    lines = []
    for model in models:
        values = [round(value, _STORED_DECIMALS) for value in curves.values[model]]
        lines.append(store.row(model, order=curves.betas, value=values))
    leaders = [view.index[model] for _, model in curves.leaders]
    lead_changes = [
        {"order": beta, "leader": leaders[place], "overtaken": leaders[max(0, place - 1)]}
        for place, (beta, _) in enumerate(curves.leaders)
    ]

    subject = "binary" if view.task.has_positive_class else view.task.headline_average
    title = say(f"f_beta.{subject}", label=view.quote(view.weakest_class))
    distinct_lines = {tuple(values) for values in curves.values.values()}
    if curves.leaders and len(distinct_lines) > 1:
        caption = _describe_leaders(view, curves)
        guide = say("f_beta.guide")
    else:
        caption = _describe_line(view, curves, models[0])
        guide = ""
    return Figure(
        kind="f_beta",
        data={"lines": store.add("f_lines", lines), "changes": store.add("f_changes", lead_changes)},
        words=Words(view.pooled_title(title), caption, about=leaders or [view.index[models[0]]]),
        guide=guide,
        height=175 if view.printed else 240,
        has_legend=True,
    )


def _store_counts(view: View, models: list[str]) -> None:
    """Give the page's script each class's counts, from which it works out Fβ for any β."""
    labels = view.results.classes if view.results.positive is None else [view.results.positive]
    rows = []
    for model in models:
        counts = {}
        for outcome in ("tp", "fp", "fn"):
            counts[outcome] = [view.estimates.pooled_value(model, outcome, label) for label in labels]
        rows.append(view.store.row(model, **counts))
    view.store.facts["counts"] = rows
    view.store.facts["average"] = view.task.headline_average


def build(view: View) -> Values | None:
    """Build the section, if there are predictions."""
    curves = view.results.f_curves
    if curves is None or not curves.values:
        return None
    models = view.best_first(curves.values)
    tables = _tables(view, models)

    # With seeds, Fβ is a mean over runs, which their mean counts would miss.
    takes_beta = not view.study.seeds and len(view.results.classes) * len(models) <= _MOST_STORED_COUNTS
    if takes_beta:
        _store_counts(view, models)
    return {
        "figure": _figure(view, curves, models),
        "models": models,
        "table": tables.main,
        "rest": tables.rest,
        "takes_beta": takes_beta,
    }
