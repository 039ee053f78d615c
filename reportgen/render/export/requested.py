"""What options asked for beyond the summary, as tables for the terminal and for Markdown."""

from collections.abc import Iterator
from dataclasses import replace

from reportgen.render.sections.groups import gap_table, groups_within
from reportgen.render.sections.operating_points import point_table
from reportgen.render.tables import Cell, Table
from reportgen.render.view import View
from reportgen.results.records import Groups
from reportgen.words import numbers

_MOST_ROWS = 20
_MOST_MODELS = 4


def _operating_points(view: View) -> Table | None:
    kinds, rows = ("target", "safe", "cost"), list[list[Cell]]()
    grids = [grid for grid in view.results.threshold_grids if any(point.kind in kinds for point in grid.points)]
    if not grids:
        return None
    for grid in grids:
        table = point_table(view, grid, kinds)
        rows += (
            table.rows if view.task.has_positive_class else [[view.class_cell(grid.label), *row] for row in table.rows]
        )
    if not view.task.has_positive_class:
        table = replace(table, head=[view.say("table.class"), *table.head], labels=table.labels + 1)
    return replace(table, rows=rows[:_MOST_ROWS], remark=view.say.showing("table.first_rows", _MOST_ROWS, len(rows)))


def _by_group(view: View, groups: Groups) -> Table:
    models, (names, remark) = view.ranked[:_MOST_MODELS], groups_within(view, groups, _MOST_ROWS)
    sizes, rows = dict(zip(groups.names, groups.rows, strict=True)), []
    for name in names:
        estimates = [view.estimates.in_group(model, *view.primary, groups.by, name) for model in models]
        rows.append([view.name_cell(name), Cell(numbers.amount(sizes[name])), *map(view.cell, estimates)])
    head = [view.short(groups.by), view.say("table.rows"), *map(view.short, models)]
    remark = view.say.join(remark, view.say.showing("table.best_models", len(models), len(view.ranked)))
    return Table(head, rows, remark=remark)


def requested_tables(view: View) -> Iterator[tuple[str, Table]]:
    """Yield, with its title, a table for the targets and the costs, and for each column of slices or data sets."""
    if table := _operating_points(view):
        yield view.say("threshold.points"), table
    for groups in view.results.groups:
        if groups.kind in ("slice", "dataset", "time"):
            title = view.say("groups.metric_by", metric=view.heading(*view.primary), column=view.quote(groups.by))
            yield title, _by_group(view, groups)
            if gaps := gap_table(view, groups, view.ranked[:_MOST_MODELS]):
                yield view.say("groups.gaps"), gaps
