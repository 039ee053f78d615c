"""The models on each data set, and their mean ranks: a part of the Comparison section."""

from reportgen.render.charts.figure import Figure, Words
from reportgen.render.tables import Cell, Table
from reportgen.render.view import Values, View
from reportgen.results.records import Estimate, Groups
from reportgen.study import LEAST_DATASETS_TO_RANK

_MOST_PRINTED_MODELS = 6
_MOST_PRINTED_SETS = 40


def _cells(view: View, estimates: list[Estimate | None], with_sd: bool) -> list[Cell]:
    cells = view.best_in_bold(estimates, view.primary[0])
    spreads = [estimate.sd if estimate and with_sd else None for estimate in estimates]
    return [
        cell._replace(note="" if sd is None else f"± {sd:.{view.digits}f}")
        for cell, sd in zip(cells, spreads, strict=True)
    ]


def _table(view: View, sets: Groups) -> Table:
    say = view.say
    models = view.ranked[: _MOST_PRINTED_MODELS if view.printed else None]
    names = sets.names[: _MOST_PRINTED_SETS if view.printed else None]
    rows = []
    for name in names:
        estimates = [view.estimates.in_group(model, *view.primary, sets.by, name) for model in models]
        rows.append([view.name_cell(name), *_cells(view, estimates, with_sd=True)])
    pooled = [view.estimates.pooled(model, *view.primary) for model in models]
    ranks = [view.mean_ranks.get(model) for model in models]
    foot = [
        [
            Cell(say("groups.mean")),
            *_cells(view, [view.estimates.summary(model, *view.primary) for model in models], False),
        ],
        [Cell(say("ranking.mean_rank")), *(Cell("" if r is None else f"{r:.2f}", strong=r == ranks[0]) for r in ranks)],
        [Cell(say("comparison.wins")), *(Cell(str(view.results.verdict.wins.get(model, 0))) for model in models)],
        [Cell(say("groups.pooled")), *(view.cell(estimate, interval=False) for estimate in pooled)],
    ]
    inner = view.study.folds or view.study.seeds
    spread = say(f"ranking.over_{inner.kind}") if inner else ""
    caption = say.join(say("ranking.table", metric=view.heading(*view.primary)), spread, say("summary.bold"))
    remark = say.join(
        say.showing("table.best_models", len(models), len(view.ranked)),
        say.showing("ranking.first_sets", len(names), len(sets.names)),
    )
    return Table(
        [say("role.dataset"), *(view.short(model, 24) for model in models)],
        rows,
        caption,
        foot,
        remark=remark,
    )


def _alike(ranks: list[float], critical: float) -> list[tuple[float, float]]:
    """Find the longest stretches of ascending ranks that lie within the critical difference."""
    ends: dict[float, float] = {}
    for at, low in enumerate(ranks):
        if within := [rank for rank in ranks[at + 1 :] if rank - low < critical]:
            ends.setdefault(within[-1], low)
    return [(low, high) for high, low in ends.items()]


def _diagram(view: View, sets: Groups, critical: float) -> Figure:
    say = view.say
    models = view.best_first(view.mean_ranks)
    bars = [(1.0, 1 + critical), *_alike([view.mean_ranks[model] for model in models], critical)]
    names = [say("ranking.critical", value=f"{critical:.2f}"), *[say("ranking.alike")] * (len(bars) - 1)]
    spans = [{"row": at, "low": low, "high": high, "width": 4 if at else 1.5} for at, (low, high) in enumerate(bars)]
    rows = [view.store.row(model, row=at, value=view.mean_ranks[model]) for at, model in enumerate(models, len(bars))]
    names += [view.short(model, 24) for model in models]
    ends = [{"value": end} for end in (1, len(models))]
    data = {
        name: view.store.add(f"ranks:{name}", each) for name, each in (("rows", rows), ("bars", spans), ("range", ends))
    }
    sentences = [say("ranking.diagram", level=view.level)]
    # With few data sets, Friedman's chi-square approximation is poor.
    if (omnibus := view.results.omnibus) and len(sets.names) >= LEAST_DATASETS_TO_RANK:
        sentences.append(say("ranking.friedman", p=view.p_relation(omnibus.p)))
    caption = say("ranking.best", model=view.short(models[0]), value=f"{view.mean_ranks[models[0]]:.2f}")
    height = 56 + min(24, 640 // len(names) if view.printed else 24) * len(names)
    return Figure("ranks", data, Words(say("ranking.mean_rank"), caption), say.join(*sentences), names, height)


def build(view: View) -> Values | None:
    """Build the table and the critical-difference diagram, if the models were ranked over data sets."""
    sets, critical = view.study.judged_over, view.results.critical_difference
    if sets is None or critical is None or not view.mean_ranks:
        return None
    can_tell = critical <= len(view.mean_ranks) - 1  # With very few data sets, no ranks are far enough apart.
    return {"table": _table(view, sets), "diagram": _diagram(view, sets, critical) if can_tell else None}
