"""What options or the task call for beyond the summary, as tables for the terminal and for Markdown."""

from collections.abc import Iterator
from dataclasses import replace

from reportgen.render.sections import abstaining
from reportgen.render.sections.curves.operating_points import point_table
from reportgen.render.sections.groups import describe_sizes, gap_table, groups_within
from reportgen.render.sections.matrix import kind_table
from reportgen.render.tables import Cell, Table
from reportgen.render.view import View
from reportgen.render.wording.raters import rater_table
from reportgen.results.records import Groups
from reportgen.words import numbers

_MOST_ROWS = 20
_MOST_MODELS = 4


def _operating_points(view: View) -> Table | None:
    """Tabulate the thresholds for the targets and the costs. With several classes, each row names its own."""
    grids = [grid for grid in view.results.threshold_grids if any(point.is_asked_for for point in grid.points)]
    if not grids:
        return None
    names_classes = not view.task.has_positive_class
    rows = []
    for grid in grids:
        table = point_table(view, grid, only_asked_for=True)
        first_cells = [view.class_cell(grid.label)] if names_classes else []
        rows += [first_cells + row for row in table.rows]
    if names_classes:
        table = replace(table, head=[view.say("table.class"), *table.head], labels=table.labels + 1)
    remark = view.say.showing("table.first_rows", _MOST_ROWS, len(rows))
    return replace(table, rows=rows[:_MOST_ROWS], remark=remark)


def _by_group(view: View, groups: Groups) -> Table:
    """Tabulate the primary metric, with a row for each group and a column for each of the best models."""
    models = view.ranked[:_MOST_MODELS]
    names, groups_remark = groups_within(view, groups, _MOST_ROWS)
    sizes = dict(zip(groups.names, groups.rows, strict=True))
    rows = []
    for name in names:
        estimates = [view.estimates.in_group(model, *view.primary, groups.by, name) for model in models]
        rows.append([view.name_cell(name), Cell(numbers.amount(sizes[name])), *map(view.cell, estimates)])
    head = [view.short(groups.by), view.say("table.rows"), *map(view.short, models)]
    models_remark = view.say.showing("table.best_models", len(models), len(view.ranked))
    return Table(head, rows, remark=view.say.join(groups_remark, models_remark, describe_sizes(view)))


def requested_tables(view: View) -> Iterator[tuple[str, Table]]:
    """Yield, with its title, a table for the raters, the kinds of error, the targets and costs, and the groups."""
    if beside_raters := rater_table(view):
        yield view.say("raters.title"), beside_raters
    if kinds := kind_table(view):
        yield view.pooled_title(view.say("kinds.title")), kinds
    if table := _operating_points(view):
        yield view.pooled_title(view.say("threshold.points")), table
    if abstaining.is_asked_for(view) and (cuts := abstaining.cut_table(view)):
        yield view.pooled_title(view.say("abstaining.title")), cuts
    for groups in view.study.groupings:
        if not (groups.are_subgroups or groups is view.study.datasets):
            continue
        title = view.say("groups.metric_by", metric=view.heading(*view.primary), column=view.quote(groups.by))
        yield title, _by_group(view, groups)
        if gaps := gap_table(view, groups, view.ranked[:_MOST_MODELS]):
            yield view.say("groups.gaps"), gaps


def remarks_on(view: View, table: Table) -> str:
    """Join what is said under a table: its caption, what was left out, and why cells have no number."""
    reasons = [f"{numbers.DASH} {reason}" for reason in table.reasons]
    return view.say.join(table.caption, table.remark, *reasons)
