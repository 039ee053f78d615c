"""What moved since an earlier report, overall and by class."""

from dataclasses import replace

from reportgen.changes.outcome import classes_that_moved, overall_changes, what_moved
from reportgen.render.charts.figure import Figure, Words
from reportgen.render.tables import Cell, Table
from reportgen.render.view import Values, View
from reportgen.results.records import Change

_MOST_MODELS = 4
_MOST_PRINTED, _MOST_ROWS = 12, 1000
_MOST_NAMED = 4


def _name(view: View, change: Change) -> str:
    name = view.heading(change.metric, change.label)
    return f"{view.short(change.model, 20)} · {name}" if view.has_rivals else name


def _moved_classes(view: View, moved: list[Change]) -> str:
    def named(change: Change) -> str:
        model = f"{view.short(change.model, 20)} " if view.has_rivals else ""
        by = model + view.difference(change.difference)
        return view.say("script.counted", name=view.quote(change.label or ""), count=by)

    return view.say("changes.classes", classes=view.say.series(map(named, moved[:_MOST_NAMED]), len(moved)))


def describe_change(view: View) -> tuple[str, str]:
    """Say whether the numbers really moved, and by how much; nothing if there is no earlier report."""
    say, since, moved = view.say, view.results.since, what_moved(view.results)
    if since is None or moved is None:
        return "", ""
    change, classes = moved.change, classes_that_moved(view.results)
    before, after = (view.number(round(change.before + by, 12)) for by in (0, change.difference))
    low, high = map(view.difference, (change.low, change.high))
    values = {
        "before": before,
        "after": after,
        "low": low,
        "high": high,
        "difference": view.difference(change.difference),
    }
    names = {"model": view.short(change.model), "metric": view.metric(change.metric, change.label), "level": view.level}
    support = say("changes.went_of" if view.has_rivals else "changes.went", **names, **values)
    headline = say(f"changes.{moved.outcome}", name=view.quote(since.name))
    return headline, say.join(support, _moved_classes(view, classes) if classes else "")


def _table(view: View, changes: list[Change], real: list[Change], by_class: bool) -> Table:
    say, rows, most = view.say, [], _MOST_PRINTED if view.printed and by_class else _MOST_ROWS
    most = len(changes) if view.whole else most
    for change in changes[:most]:
        name = view.class_cell(change.label or "") if by_class else Cell(view.heading(change.metric, change.label))
        ends = (Cell(view.number(round(change.before + by, 12))) for by in (0, change.difference))
        difference, low, high = map(view.difference, (change.difference, change.low, change.high))
        test = Cell(view.p_value(change.p), "" if change.paired else say("changes.not_paired"))
        rows.append([view.model_cell(change.model), name, *ends, Cell(difference, strong=change in real)])
        rows[-1] += [Cell(f"[{low}, {high}]"), test]
    head = say.each("table.model", "table.class" if by_class else "table.metric", "changes.before", "changes.now")
    head += [say("changes.change"), say("table.interval", level=view.level), "p"]
    table = Table(head, rows, labels=2, remark=say.showing("table.first_rows", most, len(changes)), records=changes)
    return view.fit_model_column(table, 0)


def every_change(view: View) -> Table:
    """Tabulate all changes, overall and by class."""
    return _table(view, view.results.changes, [], False)


def _figure(view: View, changes: list[Change], real: list[Change]) -> Figure:
    say = view.say
    rows = [view.store.row(c.model, row=at, value=c.difference, low=c.low, high=c.high) for at, c in enumerate(changes)]
    data = {"rows": view.store.add("changes", rows), "margin": view.store.add("no_margin", [{"value": 0}])}
    clear = [_name(view, change) for change in changes if change in real]
    caption = say("comparison.none_significant", count=len(changes))
    if clear:
        caption = say("comparison.some_significant", names=say.series(clear[:_MOST_NAMED], len(clear)))
    names, words = [_name(view, change) for change in changes], Words(say("changes.picture", level=view.level), caption)
    return Figure("forest", data, words, say("changes.zero"), names, 36 + 24 * len(rows))


def _intro(view: View, overall: list[Change]) -> str:
    say, since = view.say, view.results.since
    assert since is not None
    paired = {change.paired for change in overall}
    how = (
        "paired" if paired == {True} else "partly" if True in paired else "unpaired" if since.same_examples else "other"
    )
    return say.join(
        say("changes.since", name=view.quote(since.name), date=view.short(since.created[:10])),
        say(f"changes.{how}" if overall else "changes.nothing"),
        say("changes.pooled") if view.study.judged_over and overall else "",
    )


def build(view: View) -> Values | None:
    """Build the section, if there is an earlier report."""
    results = view.results
    if results.since is None:
        return None
    every, level = overall_changes(results), 1 - results.settings.confidence
    moved, real = what_moved(results), [change for change in every if change.p < level]
    models = list(dict.fromkeys([*([moved.change.model] if moved else []), *view.ranked]))
    models = models[: _MOST_MODELS if view.printed else None]
    overall = [change for model in models for change in every if change.model == model]
    drawn = [c for c in overall if (c.metric, c.label) == view.primary][:_MOST_PRINTED] if models[2:] else overall
    classes = classes_that_moved(results)
    of_classes = [change for change in results.changes if change.label is not None and change.metric == "f1"]
    others = sorted((change for change in of_classes if change not in classes), key=lambda change: change.difference)
    fewer = view.say.showing("changes.some_models", len(models), len(view.ranked))
    return {
        "intro": _intro(view, every),
        "figure": _figure(view, drawn, real) if drawn else None,
        "overall": replace(_table(view, overall, real, False), caption=view.say.join(view.say("changes.bold"), fewer)),
        "of_classes": of_classes and view.say("changes.holm" if classes else "changes.no_class"),
        "moved": _table(view, classes, classes, True),
        "others": _table(view, others, [], True),
    }
