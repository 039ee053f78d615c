"""The Changes section: what moved since an earlier report, overall and by class."""

from dataclasses import replace

from reportgen.changes.outcome import classes_that_moved, is_pooled, overall_changes, what_moved
from reportgen.changes.regressions import regressed_classes
from reportgen.render.charts.figure import Figure, Words
from reportgen.render.sections.common import AXIS_HEIGHT, LINE_HEIGHT, cut_for_print
from reportgen.render.tables import Cell, Table
from reportgen.render.view import Values, View
from reportgen.results.records import Change, Earlier

_MOST_PRINTED_MODELS = 4
_MOST_PRINTED_CLASSES = 12
_MOST_DRAWN_MODELS = 12
_MOST_ROWS = 1000
_MOST_NAMED = 4  # in a sentence
_NAME_WIDTH = 20
_SOUND_DECIMALS = 12  # Beyond these, a sum holds only rounding error.


def _before(view: View, change: Change) -> str:
    return view.number(round(change.before, _SOUND_DECIMALS))


def _after(view: View, change: Change) -> str:
    return view.number(round(change.before + change.difference, _SOUND_DECIMALS))


def _marked(view: View, change: Change, name: str) -> str:
    """Mark the name of a change's metric, if it is pooled."""
    return view.say("scope.title", title=name) if is_pooled(view.results, change) else name


def _describe_moved_classes(view: View) -> str:
    """Name the classes whose F1 moved, each with its change; nothing if none did."""
    moved = classes_that_moved(view.results)
    if not moved:
        return ""
    items = []
    for change in moved[:_MOST_NAMED]:
        amount = view.difference(change.difference)
        if is_pooled(view.results, change):
            amount = view.say("changes.pooled_amount", amount=amount)
        if view.has_rivals:
            amount = f"{view.short(change.model, _NAME_WIDTH)} {amount}"
        items.append(view.say("script.counted", name=view.quote(change.label or ""), count=amount))
    return view.say("changes.classes", classes=view.say.series(items, len(moved)))


def describe_change(view: View) -> tuple[str, str]:
    """Say whether the numbers really moved, and by how much: a headline, and the sentences that support it.

    Both are empty if there is no earlier report.
    """
    earlier = view.results.since
    moved = what_moved(view.results)
    if earlier is None or moved is None:
        return "", ""
    name = view.quote(earlier.name)
    if moved.change is moved.overall:
        headline = view.say(f"changes.{moved.outcome}", name=name)
    else:
        fall = moved.change
        metric = _marked(view, fall, view.metric(fall.metric))
        label = view.quote(fall.label or "")
        key = "changes.class_fell_of" if view.has_rivals else "changes.class_fell"
        headline = view.say(key, name=name, metric=metric, label=label, **_values_of(view, fall))
    support = "" if moved.overall is None else _describe_overall(view, moved.overall)
    return headline, view.say.join(support, _describe_moved_classes(view))


def _values_of(view: View, change: Change) -> dict[str, str]:
    """Format what a sentence can say of a change."""
    return {
        "model": view.short(change.model),
        "before": _before(view, change),
        "after": _after(view, change),
        "difference": view.difference(change.difference),
        "level": view.level,
        "low": view.difference(change.low),
        "high": view.difference(change.high),
    }


def _describe_overall(view: View, change: Change) -> str:
    key = "changes.went_of" if view.has_rivals else "changes.went"
    metric = _marked(view, change, view.metric(change.metric, change.label))
    return view.say(key, metric=metric, **_values_of(view, change))


def _row(view: View, change: Change, subject: Cell, is_bold: bool) -> list[Cell]:
    """Show one change. `subject` names its metric or its class."""
    return [
        view.model_cell(change.model),
        subject._replace(text=_marked(view, change, subject.text)),
        Cell(_before(view, change)),
        Cell(_after(view, change)),
        Cell(view.difference(change.difference), strong=is_bold),
        Cell(view.difference_interval(change.low, change.high)),
        Cell(view.p_value(change.p), note="" if change.paired else view.say("changes.not_paired")),
    ]


def _table(view: View, changes: list[Change], bold: list[Change], *, by_class: bool) -> Table:
    """Tabulate changes, either of several metrics or of the classes' F1."""
    say = view.say
    shown = changes
    if not view.whole:
        shown = changes[: _MOST_PRINTED_CLASSES if view.printed and by_class else _MOST_ROWS]

    rows = []
    for change in shown:
        subject = view.class_cell(change.label or "") if by_class else Cell(view.heading(change.metric, change.label))
        rows.append(_row(view, change, subject, is_bold=change in bold))
    head = [
        say("table.model"),
        say("table.class" if by_class else "table.metric"),
        say("changes.before"),
        say("changes.now"),
        say("changes.change"),
        say("table.interval", level=view.level),
        "p",
    ]
    remark = say.showing("table.first_rows", len(shown), len(changes))
    return view.fit_model_column(Table(head, rows, labels=2, remark=remark, records=changes), 0)


def every_change(view: View) -> Table:
    """Tabulate all changes, overall and by class."""
    return _table(view, view.results.changes, bold=[], by_class=False)


def overall_table(view: View) -> Table:
    """Tabulate the overall changes, model by model. The significant ones are bold."""
    changes = _overall_changes_shown(view)
    significant = [change for change in changes if view.is_significant(change.p)]
    table = _table(view, changes, bold=significant, by_class=False)
    fewer_models = view.say.showing("changes.some_models", len(_shown_models(view)), len(view.ranked))
    return replace(table, caption=view.say.join(view.say("changes.bold"), fewer_models))


def moved_classes_table(view: View) -> Table:
    """Tabulate the recall or precision of the classes that fell, and then the F1 of those that moved."""
    moved = [*regressed_classes(view.results), *classes_that_moved(view.results)]
    return _table(view, moved, bold=moved, by_class=False)


def _line_name(view: View, change: Change) -> str:
    metric = _marked(view, change, view.heading(change.metric, change.label))
    return f"{view.short(change.model, _NAME_WIDTH)} · {metric}" if view.has_rivals else metric


def _figure(view: View, changes: list[Change]) -> Figure:
    """Draw each change with its interval, as a forest plot."""
    say = view.say
    rows = [
        view.store.row(change.model, row=row, value=change.difference, low=change.low, high=change.high)
        for row, change in enumerate(changes)
    ]
    significant = [_line_name(view, change) for change in changes if view.is_significant(change.p)]
    if significant:
        caption = say("comparison.some_significant", names=say.series(significant[:_MOST_NAMED], len(significant)))
    else:
        caption = say("comparison.none_significant", count=len(changes))
    return Figure(
        kind="forest",
        data={"rows": view.store.add("changes", rows), "margin": view.store.add("no_margin", [{"value": 0}])},
        words=Words(say("changes.picture", level=view.level), caption),
        guide=say("changes.zero"),
        names=[_line_name(view, change) for change in changes],
        height=AXIS_HEIGHT + LINE_HEIGHT * len(rows),
    )


def _describe_pairing(view: View, earlier: Earlier, changes: list[Change]) -> str:
    """Say whether the tests are paired, and if they are not, why."""
    if all(change.paired for change in changes):
        return view.say("changes.paired")
    if any(change.paired for change in changes):
        return view.say("changes.partly")
    return view.say("changes.unpaired" if earlier.same_examples else "changes.other")


def _intro(view: View, earlier: Earlier) -> str:
    """Say which report the changes are since, and how they were tested."""
    say = view.say
    date = view.short(earlier.created[: len("YYYY-MM-DD")])
    since = say("changes.since", name=view.quote(earlier.name), date=date)
    changes = overall_changes(view.results)
    if not changes:
        return say.join(since, say("changes.nothing"))
    # Release 1.1 saved changes of the pooled rows.
    are_pooled = all(is_pooled(view.results, change) for change in changes)
    pooled = say("changes.pooled") if are_pooled else ""
    return say.join(since, _describe_pairing(view, earlier, changes), pooled)


def _shown_models(view: View) -> list[str]:
    """List the models to show: first the one whose change the summary names, and then the best."""
    models = view.ranked
    if moved := what_moved(view.results):
        models = list(dict.fromkeys([moved.change.model, *models]))
    return cut_for_print(view, models, _MOST_PRINTED_MODELS)


def _overall_changes_shown(view: View) -> list[Change]:
    """List the overall changes of the models that are shown, in their order."""
    of_all_models = overall_changes(view.results)
    return [change for model in _shown_models(view) for change in of_all_models if change.model == model]


def _overall_part(view: View) -> Values:
    """Build the chart and the table of the overall changes. Of three models or more, the chart has one metric."""
    drawn = _overall_changes_shown(view)
    if len(_shown_models(view)) > 2:
        of_primary = [change for change in drawn if (change.metric, change.label) == view.primary]
        drawn = of_primary[:_MOST_DRAWN_MODELS]
    return {"figure": _figure(view, drawn) if drawn else None, "overall": overall_table(view)}


def _classes_part(view: View) -> Values | None:
    """Build the tables of the classes whose F1 moved and of the others, if any class was tested."""
    tested = [change for change in view.results.changes if change.label is not None and change.metric == "f1"]
    if not tested:
        return None
    moved = classes_that_moved(view.results)
    others = [change for change in tested if change not in moved]
    others.sort(key=lambda change: change.difference)
    return {
        "intro": view.say("changes.holm" if moved else "changes.no_class"),
        "moved": _table(view, moved, bold=moved, by_class=True),
        "others": _table(view, others, bold=[], by_class=True),
    }


def build(view: View) -> Values | None:
    """Build the section, if there is an earlier report."""
    earlier = view.results.since
    if earlier is None:
        return None
    falls = cut_for_print(view, regressed_classes(view.results), _MOST_PRINTED_CLASSES)
    return {
        "intro": _intro(view, earlier),
        **_overall_part(view),
        "falls": replace(_table(view, falls, bold=falls, by_class=False), caption=view.say("changes.falls_key")),
        "classes": _classes_part(view),
    }
