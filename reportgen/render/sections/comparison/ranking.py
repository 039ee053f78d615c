"""The models on each data set, and their mean ranks."""

from reportgen.render.charts.figure import Figure, Words
from reportgen.render.sections.common import LINE_HEIGHT, cut_for_print
from reportgen.render.tables import Cell, Table
from reportgen.render.view import Values, View
from reportgen.results.records import Estimate, Groups
from reportgen.study import LEAST_DATASETS_TO_RANK
from reportgen.words import numbers

_MOST_PRINTED_MODELS = 6
_MOST_PRINTED_DATASETS = 40
_NAME_WIDTH = 24
_RANK_DECIMALS = 2

# The diagram's sizes, in pixels.
_AXIS_HEIGHT = 56
_MOST_PRINTED_HEIGHT = 640  # of all its lines together
_THIN_BAR = 1.5
_THICK_BAR = 4


def _value_cells(view: View, estimates: list[Estimate | None], *, with_sd: bool) -> list[Cell]:
    """Show the models' values of the primary metric, with the best in bold and without their intervals."""
    metric, _ = view.primary
    cells = []
    for cell, estimate in zip(view.best_in_bold(estimates, metric), estimates, strict=True):
        note = ""
        if with_sd and estimate and estimate.sd is not None:
            note = f"± {numbers.fixed(estimate.sd, view.digits)}"
        cells.append(cell._replace(note=note))
    return cells


def _rank_cells(view: View, models: list[str]) -> list[Cell]:
    """Show the models' mean ranks, with the leader's in bold."""
    ranks = [view.mean_ranks.get(model) for model in models]
    return [
        Cell("" if rank is None else numbers.fixed(rank, _RANK_DECIMALS), strong=rank == ranks[0]) for rank in ranks
    ]


def _foot(view: View, models: list[str]) -> list[list[Cell]]:
    """Sum up each model over the data sets: its mean, its mean rank, its wins and its pooled value."""
    say = view.say
    means = [view.estimates.summary(model, *view.primary) for model in models]
    wins = [Cell(str(view.results.verdict.wins.get(model, 0))) for model in models]
    pooled = [view.cell(view.estimates.pooled(model, *view.primary), interval=False) for model in models]
    return [
        [Cell(say("groups.mean")), *_value_cells(view, means, with_sd=False)],
        [Cell(say("ranking.mean_rank")), *_rank_cells(view, models)],
        [Cell(say("comparison.wins")), *wins],
        [Cell(say("groups.pooled")), *pooled],
    ]


def _describe_spread(view: View) -> str:
    """Say what the standard deviations within a data set are over; nothing if there are none."""
    if view.study.folds:
        return view.say("ranking.over_fold")
    if view.study.seeds:
        return view.say("ranking.over_seed")
    return ""


def _table(view: View, datasets: Groups) -> Table:
    """Tabulate the primary metric, with a row for each data set and a column for each model."""
    say = view.say
    models = cut_for_print(view, view.ranked, _MOST_PRINTED_MODELS)
    names = cut_for_print(view, datasets.names, _MOST_PRINTED_DATASETS)
    rows = []
    for name in names:
        estimates = [view.estimates.in_group(model, *view.primary, datasets.by, name) for model in models]
        rows.append([view.name_cell(name), *_value_cells(view, estimates, with_sd=True)])
    subject = say("ranking.table", metric=view.heading(*view.primary))
    return Table(
        head=[say("role.dataset"), *(view.short(model, _NAME_WIDTH) for model in models)],
        rows=rows,
        caption=say.join(subject, _describe_spread(view), say("summary.bold")),
        foot=_foot(view, models),
        remark=say.join(
            say.showing("table.best_models", len(models), len(view.ranked)),
            say.showing("ranking.first_sets", len(names), len(datasets.names)),
        ),
    )


def _cliques(ranks: list[float], critical_difference: float) -> list[tuple[float, float]]:
    """Find the longest stretches of ascending ranks that lie within the critical difference, each as its two ends."""
    lowest_by_highest: dict[float, float] = {}
    for position, lowest in enumerate(ranks):
        within = [rank for rank in ranks[position + 1 :] if rank - lowest < critical_difference]
        if within:
            lowest_by_highest.setdefault(within[-1], lowest)
    return [(lowest, highest) for highest, lowest in lowest_by_highest.items()]


def _diagram_guide(view: View, datasets: Groups) -> str:
    """Say how to read the diagram, and what Friedman's test gives."""
    guide = view.say("ranking.diagram", level=view.level)
    omnibus = view.results.omnibus
    # With few data sets, Friedman's chi-square approximation is poor.
    if omnibus is None or len(datasets.names) < LEAST_DATASETS_TO_RANK:
        return guide
    return view.say.join(guide, view.say("ranking.friedman", p=view.p_relation(omnibus.p)))


def _diagram(view: View, datasets: Groups, critical_difference: float) -> Figure:
    """Draw a critical-difference diagram. Its lines are the critical difference, each clique, and each model."""
    say = view.say
    store = view.store
    models = view.best_first(view.mean_ranks)
    ranks = [view.mean_ranks[model] for model in models]

    names = [say("ranking.critical", value=numbers.fixed(critical_difference, _RANK_DECIMALS))]
    bars = [{"row": 0, "low": 1.0, "high": 1 + critical_difference, "width": _THIN_BAR}]
    for low, high in _cliques(ranks, critical_difference):
        bars.append({"row": len(names), "low": low, "high": high, "width": _THICK_BAR})
        names.append(say("ranking.alike"))
    points = []
    for model, rank in zip(models, ranks, strict=True):
        points.append(store.row(model, row=len(names), value=rank))
        names.append(view.short(model, _NAME_WIDTH))

    line_height = LINE_HEIGHT
    if view.printed:
        line_height = min(LINE_HEIGHT, _MOST_PRINTED_HEIGHT // len(names))
    best = "ranking.best_shared" if ranks.count(ranks[0]) > 1 else "ranking.best"
    caption = say(best, model=view.short(models[0]), value=numbers.fixed(ranks[0], _RANK_DECIMALS))
    return Figure(
        kind="ranks",
        data={
            "rows": store.add("ranks:rows", points),
            "bars": store.add("ranks:bars", bars),
            "range": store.add("ranks:range", [{"value": 1}, {"value": len(models)}]),
        },
        words=Words(say("ranking.mean_rank"), caption),
        guide=_diagram_guide(view, datasets),
        names=names,
        height=_AXIS_HEIGHT + line_height * len(names),
    )


def build(view: View) -> Values | None:
    """Build the table and the critical-difference diagram, if the models were ranked over data sets."""
    datasets = view.study.judged_over
    critical_difference = view.results.critical_difference
    if datasets is None or critical_difference is None or not view.mean_ranks:
        return None
    # With very few data sets, no ranks can be far enough apart.
    can_tell_apart = critical_difference <= len(view.mean_ranks) - 1
    return {
        "table": _table(view, datasets),
        "diagram": _diagram(view, datasets, critical_difference) if can_tell_apart else None,
    }
