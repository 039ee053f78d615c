"""The tables of a grouping column: each group's values, their averages, and the gaps between groups."""

from reportgen.render.sections.groups.selection import groups_within
from reportgen.render.tables import Cell, Table
from reportgen.render.view import MetricKey, View
from reportgen.render.wording.headlines import headline_metrics
from reportgen.results.records import Estimate, Gap, Groups
from reportgen.words import numbers

_MOST_ROWS = 600
_MOST_PRINTED_ROWS = 40
_LEAST_GROUPS = 4
_MOST_HEADLINE_METRICS = 5
_MOST_SUBGROUP_METRICS = 6
_POSITIVES: MetricKey = ("support", None)


def _metrics(view: View, groups: Groups) -> list[MetricKey]:
    """Choose a table's metrics. Slices and periods of a binary task show the rates that groups are compared on."""
    usual = headline_metrics(view)[:_MOST_HEADLINE_METRICS]
    if not (view.task.has_positive_class and groups.are_subgroups):
        return usual
    compared_rates = [(metric, None) for metric in view.task.gap_metrics]
    wanted = dict.fromkeys([_POSITIVES, view.primary, *compared_rates, *usual])
    present = {(estimate.metric, estimate.label) for estimate in view.results.estimates if estimate.by == groups.by}
    return [metric for metric in wanted if metric in present][:_MOST_SUBGROUP_METRICS]


def _most_groups(view: View, groups: Groups, model_count: int) -> int:
    """Count the groups that a table has room for, at a row for each model."""
    if view.whole:
        return len(groups.names)
    most_rows = _MOST_PRINTED_ROWS if view.printed else _MOST_ROWS
    return max(_LEAST_GROUPS, most_rows // model_count)


def _metric_heading(view: View, metric: MetricKey) -> str:
    return view.say("groups.positives") if metric == _POSITIVES else view.heading(*metric)


def describe_sizes(view: View) -> str:
    """Say whose examples the groups' sizes count, where that could matter."""
    return view.say("groups.sizes") if view.differ_in_rows(view.ranked) else ""


def group_table(view: View, groups: Groups, models: list[str]) -> Table:
    """Tabulate the models' values in as many groups as there is room for."""
    say = view.say
    metrics = _metrics(view, groups)
    names, remark = groups_within(view, groups, _most_groups(view, groups, len(models)))
    sizes = dict(zip(groups.names, groups.rows, strict=True))
    remark = say.join(remark, describe_sizes(view))

    rows = []
    for name in names:
        size = Cell(numbers.amount(sizes[name]), fields=(("rows", sizes[name]),))
        for model in models:
            estimates = [view.estimates.in_group(model, *metric, groups.by, name) for metric in metrics]
            if any(estimates):
                rows.append([view.name_cell(name), view.model_cell(model), size, *map(view.cell, estimates)])
    head = [
        say("export.group") if view.whole else view.short(groups.by),
        say("table.model"),
        say("table.rows"),
        *(_metric_heading(view, metric) for metric in metrics),
    ]
    return view.fit_model_column(Table(head, rows, labels=2, sortable=True, remark=remark), 1)


def whole_table(view: View, groups: Groups) -> Table:
    """Tabulate every model in each group."""
    return group_table(view, groups, view.ranked)


def _sd_cell(view: View, mean: Estimate | None) -> Cell:
    return Cell(view.number(mean.sd) if mean and mean.sd is not None else "")


def _average_rows(view: View, groups: Groups, model: str, metrics: list[MetricKey]) -> list[list[Cell]]:
    """Give a row to each of a model's averages over the groups that the report has."""
    means = [view.estimates.across_groups(model, *metric, groups.by) for metric in metrics]
    harmonic = [view.estimates.across_groups(model, *metric, groups.by, "harmonic") for metric in metrics]
    cells_by_name = {
        "groups.mean": [view.cell(mean) for mean in means],
        "groups.sd": [_sd_cell(view, mean) for mean in means],
        "groups.harmonic": [view.cell(estimate) for estimate in harmonic],
    }
    if groups is not view.study.seeds:  # Seeds are never pooled: the value of all rows is their mean.
        cells_by_name["groups.pooled"] = [view.cell(view.estimates.pooled(model, *metric)) for metric in metrics]
    return [
        [view.model_cell(model), Cell(view.say(name)), *cells]
        for name, cells in cells_by_name.items()
        if any(cell.text for cell in cells)
    ]


def average_table(view: View, groups: Groups, models: list[str]) -> Table:
    """Tabulate the means over folds, data sets or seeds, beside the pooled values."""
    say = view.say
    metrics = _metrics(view, groups)
    table = Table(
        head=[say("table.model"), say("groups.average"), *view.headings(metrics)],
        rows=[row for model in models for row in _average_rows(view, groups, model, metrics)],
        caption="" if groups is view.study.seeds else say("groups.across"),
        labels=2,
    )
    return view.fit_model_column(table, 0)


def _gap_row(view: View, gap: Gap) -> list[Cell]:
    """Show one gap, in bold if its interval lies above 0."""
    return [
        view.model_cell(gap.model),
        Cell(view.heading(gap.metric)),
        view.name_cell(gap.highest),
        view.name_cell(gap.lowest),
        Cell(view.number(gap.difference), strong=gap.low > 0),
        Cell(numbers.interval(gap.low, gap.high, view.digits)),
    ]


def gap_table(view: View, groups: Groups, models: list[str]) -> Table | None:
    """Tabulate how far apart each rate lies between the groups, if they were compared."""
    say = view.say
    gaps = [gap for gap in view.results.gaps if gap.by == groups.by and gap.model in models]
    if not gaps:
        return None
    table = Table(
        head=[
            *say.each("table.model", "table.metric", "groups.highest", "groups.lowest", "groups.gap"),
            say("table.interval", level=view.level),
        ],
        rows=[_gap_row(view, gap) for gap in sorted(gaps, key=lambda gap: models.index(gap.model))],
        caption=say("groups.gap_key"),
        labels=4,
        records=gaps,
    )
    return view.fit_model_column(table, 0)
