"""Folds, data sets, seeds, splits, slices and periods."""

from dataclasses import replace

from reportgen.render.charts.figure import Figure, Words
from reportgen.render.sections import over_time
from reportgen.render.tables import Cell, Table
from reportgen.render.view import MetricKey, Values, View
from reportgen.render.wording.headlines import headline_metrics
from reportgen.results.records import Groups
from reportgen.words import numbers

_MOST_MARKS = 60
_MOST_ROWS = 600
_MOST_PRINTED = 40


def groups_within(view: View, groups: Groups, most: int) -> tuple[list[str], str]:
    """Pick the groups to show, and remark on the rest: in order if they have one and fit, else the weakest."""
    has_order = groups.kind != "slice" or any(name.startswith("≤ ") for name in groups.names[:1])  # bands of a number
    if has_order and len(groups.names) <= most:
        return groups.names, ""
    if groups.kind == "time":
        return groups.names[-most:], view.say("groups.latest", shown=most, count=len(groups.names))
    sign = 1 if view.higher_is_better else -1

    def strength(group: str) -> tuple[bool, float]:
        estimate = view.estimates.in_group(view.ranked[0], *view.primary, groups.by, group)
        value = estimate.value if estimate else None
        return value is None, sign * (value or 0.0)

    remark = view.say("groups.weakest", shown=most, count=len(groups.names)) if most < len(groups.names) else ""
    return sorted(groups.names, key=strength)[:most], remark


def _spread(view: View, groups: Groups, model: str) -> str:
    """Say between which groups a model's value runs."""
    found = (view.estimates.in_group(model, *view.primary, groups.by, name) for name in groups.names)
    values = sorted((each.value, each.group or "") for each in found if each and each.value is not None)
    if not values:
        return ""
    (low, lowest), (high, highest) = values[0], values[-1]
    ends = {
        "low": view.number(low),
        "lowest": view.quote(lowest),
        "high": view.number(high),
        "highest": view.quote(highest),
    }
    return view.say("groups.spread" if low < high else "groups.even", model=view.short(model), **ends)


def _figure(view: View, groups: Groups, models: list[str], key: str) -> Figure | None:
    names, remark = groups_within(view, groups, min(30, max(4, _MOST_MARKS // len(models))))
    store = view.store
    rows = []
    for row, name in enumerate(names):
        for place, model in enumerate(models):
            found = view.estimates.in_group(model, *view.primary, groups.by, name)
            if found and found.low is not None:
                rows.append(store.row(model, row=row, place=place, value=found.value, low=found.low, high=found.high))
    is_judged = groups is view.study.judged_over
    values = {
        model: view.judged_value(model) if is_judged else view.estimates.pooled_value(model, *view.primary)
        for model in models
    }
    overall = [store.row(model, value=value) for model, value in values.items() if value is not None]
    data = {"rows": store.add(key, rows), "overall": store.add(f"{key}:overall", overall)}
    line = "mean" if is_judged or groups.kind == "seed" else "reported" if groups.kind == "split" else "all"
    if not rows:
        return None
    title = view.say("groups.metric_by", metric=view.heading(*view.primary), column=view.quote(groups.by))
    guide = view.say.join(view.say("groups.bars", level=view.level), view.say(f"groups.line_{line}"), remark)
    height = 36 + len(names) * (12 + 8 * len(models))
    words, labels = Words(title, _spread(view, groups, models[0])), [view.short(name, 24) for name in names]
    return Figure("groups", data, words, guide, labels, height, has_legend=True, subject=groups.by)


def _group_table(view: View, groups: Groups, models: list[str], metrics: list[MetricKey]) -> Table:
    most = len(groups.names) if view.whole else max(4, (_MOST_PRINTED if view.printed else _MOST_ROWS) // len(models))
    names, remark = groups_within(view, groups, most)
    sizes = {
        name: Cell(numbers.amount(rows), fields=(("rows", rows),))
        for name, rows in zip(groups.names, groups.rows, strict=True)
    }
    rows = [
        [view.name_cell(name), view.model_cell(model), sizes[name], *map(view.cell, estimates)]
        for name in names
        for model in models
        if any(estimates := [view.estimates.in_group(model, *metric, groups.by, name) for metric in metrics])
    ]
    headings = (view.say("groups.positives") if m == ("support", None) else view.heading(*m) for m in metrics)
    head = [
        view.say("export.group") if view.whole else view.short(groups.by),
        *view.say.each("table.model", "table.rows"),
        *headings,
    ]
    return view.fit_model_column(Table(head, rows, labels=2, sortable=True, remark=remark), 1)


def gap_table(view: View, groups: Groups, models: list[str]) -> Table | None:
    """Tabulate how far apart each rate lies between the groups."""
    rows = [
        [
            view.model_cell(model),
            Cell(view.heading(gap.metric)),
            view.name_cell(gap.highest),
            view.name_cell(gap.lowest),
            Cell(view.number(gap.difference), strong=gap.low > 0),
            Cell(numbers.interval(gap.low, gap.high, view.digits)),
        ]
        for model in models
        for gap in view.results.gaps
        if (gap.model, gap.by) == (model, groups.by)
    ]
    keys = "table.model", "table.metric", "groups.highest", "groups.lowest", "groups.gap", "table.interval"
    table = Table(view.say.each(*keys, level=view.level), rows, view.say("groups.gap_key"), labels=4)
    table = replace(table, records=[gap for gap in view.results.gaps if gap.by == groups.by and gap.model in models])
    return view.fit_model_column(table, 0) if rows else None


def _metrics(view: View, groups: Groups) -> list[MetricKey]:
    """Choose a table's metrics. Slices and periods of a binary task show the rates that groups are compared on."""
    usual = headline_metrics(view)[:5]
    if not view.task.has_positive_class or not groups.are_subgroups:
        return usual
    present = {(each.metric, each.label) for each in view.results.estimates if each.by == groups.by}
    wanted = [("support", None), view.primary, *((name, None) for name in ("alert_rate", "recall", "fpr")), *usual]
    return [metric for metric in dict.fromkeys(wanted) if metric in present][:6]


def whole_table(view: View, groups: Groups) -> Table:
    """Tabulate every model in each group."""
    return _group_table(view, groups, view.ranked, _metrics(view, groups))


def _average_table(view: View, groups: Groups, models: list[str], metrics: list[MetricKey]) -> Table:
    across = view.estimates.across_groups
    rows = []
    for model in models:
        means = [across(model, *metric, groups.by) for metric in metrics]
        lines = {
            "mean": list(map(view.cell, means)),
            "sd": [Cell(view.number(mean.sd) if mean and mean.sd is not None else "") for mean in means],
            "harmonic": [view.cell(across(model, *metric, groups.by, "harmonic")) for metric in metrics],
            "pooled": [view.cell(view.estimates.pooled(model, *metric)) for metric in metrics],
        }
        for key, cells in lines.items():
            if any(cell.text for cell in cells) and not (key == "pooled" and groups.kind == "seed"):
                rows.append([view.model_cell(model), Cell(view.say(f"groups.{key}")), *cells])
    head = [*view.say.each("table.model", "groups.average"), *view.headings(metrics)]
    return view.fit_model_column(
        Table(head, rows, "" if groups.kind == "seed" else view.say("groups.across"), labels=2),
        0,
    )


def build(view: View) -> Values | None:
    """Build the section, with a block for each grouping column."""
    blocks = []
    for at, groups in enumerate(view.results.groups):
        every = view.best_first({estimate.model for estimate in view.results.estimates if estimate.by == groups.by})
        if models := every[: 3 if view.printed else None]:
            charted, metrics, is_time = models[:6], _metrics(view, groups), groups.kind == "time"
            block = {
                "title": view.say(f"groups.{groups.kind}", column=view.quote(groups.by)),
                "models": charted,
                "figure": None if is_time else _figure(view, groups, charted, f"groups{at}"),
                "over_time": over_time.figures(view, groups, charted) if is_time else [],
                "gaps": gap_table(view, groups, charted),
                "across": None if not groups.are_replicates else _average_table(view, groups, models, metrics),
                "each": _group_table(view, groups, models, metrics),
                "remark": view.say.showing("groups.best_models", len(charted), len(every)),
                "is_asked_for": groups.kind in ("slice", "split"),
            }
            blocks.append(block)
    return {"blocks": blocks} if blocks else None
