"""The chart of a grouping column: each model's primary metric in each group, with its interval."""

from reportgen.render.charts.figure import Figure, Rows
from reportgen.render.sections.common import AXIS_HEIGHT
from reportgen.render.sections.groups.selection import groups_within
from reportgen.render.view import View
from reportgen.results.records import Groups

_MOST_MARKS = 60  # groups x models
_LEAST_GROUPS = 4
_MOST_GROUPS = 30
_NAME_WIDTH = 24

# In pixels.
_GAP_BETWEEN_GROUPS = 12
_MARK_HEIGHT = 8


def _marks(view: View, groups: Groups, names: list[str], models: list[str]) -> Rows:
    """Give the estimates that have an interval, each with its group's row and its model's place in that."""
    marks = []
    for row, name in enumerate(names):
        for place, model in enumerate(models):
            estimate = view.estimates.in_group(model, *view.primary, groups.by, name)
            if estimate and estimate.low is not None:
                interval = {"value": estimate.value, "low": estimate.low, "high": estimate.high}
                marks.append(view.store.row(model, row=row, place=place, **interval))
    return marks


def _dashed_lines(view: View, groups: Groups, models: list[str]) -> Rows:
    """Give each model's overall value: the mean that it is judged by, or else that of all rows."""
    lines = []
    for model in models:
        if groups is view.study.judged_over:
            value = view.judged_value(model)
        else:
            value = view.estimates.pooled_value(model, *view.primary)
        if value is not None:
            lines.append(view.store.row(model, value=value))
    return lines


def _explain_dashed_lines(view: View, groups: Groups) -> str:
    """Say which overall value the dashed lines stand for."""
    if groups is view.study.judged_over or groups is view.study.seeds:
        return view.say("groups.line_mean")
    if groups is view.study.splits:
        return view.say("groups.line_reported")
    return view.say("groups.line_all")


def _describe_spread(view: View, groups: Groups, model: str) -> str:
    """Say between which groups a model's value runs."""
    values_and_names = []
    for name in groups.names:
        estimate = view.estimates.in_group(model, *view.primary, groups.by, name)
        if estimate and estimate.value is not None:
            values_and_names.append((estimate.value, name))
    if not values_and_names:
        return ""
    low, lowest = min(values_and_names)
    high, highest = max(values_and_names)
    return view.say(
        "groups.spread" if low < high else "groups.even",
        model=view.short(model),
        low=view.number(low),
        lowest=view.quote(lowest),
        high=view.number(high),
        highest=view.quote(highest),
    )


def figure(view: View, groups: Groups, models: list[str], store_key: str) -> Figure | None:
    """Draw the chart, if any group has an interval."""
    say = view.say
    most_groups = min(_MOST_GROUPS, max(_LEAST_GROUPS, _MOST_MARKS // len(models)))
    names, remark = groups_within(view, groups, most_groups)
    marks = _marks(view, groups, names, models)
    data = {
        "rows": view.store.add(store_key, marks),
        "overall": view.store.add(f"{store_key}:overall", _dashed_lines(view, groups, models)),
    }
    if not marks:
        return None

    title = say("groups.metric_by", metric=view.heading(*view.primary), column=view.quote(groups.by))
    return Figure(
        kind="groups",
        data=data,
        words=view.store.words_of_best(title, {model: _describe_spread(view, groups, model) for model in models}),
        guide=say.join(say("groups.bars", level=view.level), _explain_dashed_lines(view, groups), remark),
        names=[view.short(name, _NAME_WIDTH) for name in names],
        height=AXIS_HEIGHT + len(names) * (_GAP_BETWEEN_GROUPS + _MARK_HEIGHT * len(models)),
        has_legend=True,
        subject=groups.by,
    )
