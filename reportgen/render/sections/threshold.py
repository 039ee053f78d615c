"""The threshold slider, its printed equivalent, and the table of operating points."""

from dataclasses import replace
from typing import Any

from reportgen.catalogue import f_name
from reportgen.render import numbers
from reportgen.render.charts.figure import Store
from reportgen.render.sections import curves
from reportgen.render.tables import Cell, Grid
from reportgen.render.text import short
from reportgen.render.view import View
from reportgen.results.records import GridCounts, OperatingPoint, ThresholdGrid

_PRINTED_STOPS = 9
_PRINTED_CLASSES = 2
_PRINTED_MODELS = 3


def _readings(view: View, counts: GridCounts, at: int) -> dict[str, str]:
    """What the slider shows at a stop. `scripts/threshold.js` does the same as the slider moves."""
    tp, fp = counts.tp[at], counts.fp[at]
    fn, tn = max(0, counts.positives - tp), max(0, counts.negatives - fp)
    ratios = {"precision": (tp, tp + fp), "recall": (tp, counts.positives)}
    ratios |= {
        f_name(beta): ((1 + beta**2) * tp, tp + fp + beta**2 * counts.positives) for beta in view.results.settings.betas
    }
    readings = {
        name: numbers.amount(value) for name, value in zip(("tp", "fp", "fn", "tn"), (tp, fp, fn, tn), strict=True)
    }
    readings |= {name: view.number(top / bottom if bottom else None) for name, (top, bottom) in ratios.items()}
    of_fp, of_fn = view.results.settings.costs or (1.0, 1.0)
    return readings | {"cost": numbers.amount(of_fp * fp + of_fn * fn)}


def _headings(view: View) -> dict[str, str]:
    names = ["precision", "recall", *map(f_name, view.results.settings.betas)]
    return {name: view.heading(name) for name in names} | {"cost": view.say("threshold.cost")}


def _ranked(view: View, grid: ThresholdGrid) -> list[GridCounts]:
    return sorted(grid.counts, key=lambda own: view.ranked.index(own.model))[
        : _PRINTED_MODELS if view.printed else None
    ]


def _stops(view: View, grid: ThresholdGrid) -> Grid:
    """In print, some of the slider's stops: the tenths for probabilities, else evenly among them all."""
    last = len(grid.thresholds) - 1
    tenths = [
        at
        for at, value in enumerate(grid.thresholds)
        if 0 < value < 1 and abs(value * 10 - round(value * 10)) < 1e-4 and round(value * 10) not in (0, 10)
    ]
    spread = [last * step // (_PRINTED_STOPS + 1) for step in range(1, _PRINTED_STOPS + 1)]
    stops = sorted({grid.start, *(tenths if len(tenths) == _PRINTED_STOPS else spread)})
    rows = [
        [
            *[view.model_cell(own.model)] * view.has_rivals,
            Cell(numbers.exact(grid.thresholds[at])),
            *map(Cell, _readings(view, own, at).values()),
        ]
        for own in _ranked(view, grid)
        for at in (stops[::2] if len(grid.counts) > 1 else stops)
    ]
    head = [
        *[view.say("table.model")] * view.has_rivals,
        view.say("threshold.threshold"),
        "TP",
        "FP",
        "FN",
        "TN",
        *_headings(view).values(),
    ]
    return Grid(head, rows, view.say("threshold.stops"), labels=int(view.has_rivals), grouped=view.has_rivals)


def _point_row(view: View, point: OperatingPoint, has_folds: bool) -> list[Cell]:
    say, rule = view.say, point.rule.upper() if point.kind == "best_f" else point.rule
    start = [Cell(say(f"threshold.goal_{point.kind}", rule=rule)), *[view.model_cell(point.model)] * view.has_rivals]
    if point.tuned is None:
        return [*start, Cell(numbers.DASH, reason=say("threshold.unreachable")), *[Cell("")] * (3 + has_folds)]
    value = numbers.amount if point.kind == "cost" else view.number
    cut = say("threshold.nothing") if point.threshold is None else numbers.threshold(point.threshold)
    cells = [
        Cell(cut),
        Cell(view.number(point.tuned.precision)),
        Cell(view.number(point.tuned.recall)),
        Cell(value(point.tuned.value)),
    ]
    return [*start, *cells, *[Cell(value(point.cross_fitted.value if point.cross_fitted else None))] * has_folds]


def _points(view: View, grid: ThresholdGrid) -> Grid:
    say, has_folds = view.say, any(point.cross_fitted for point in grid.points)
    goals = list(dict.fromkeys((point.kind, point.rule) for point in grid.points))
    models = [own.model for own in _ranked(view, grid)]
    points = sorted(
        (own for own in grid.points if own.model in models),
        key=lambda own: (goals.index((own.kind, own.rule)), models.index(own.model)),
    )
    head = [
        say("threshold.goal"),
        *[say("table.model")] * view.has_rivals,
        say("threshold.threshold"),
        view.heading("precision"),
        view.heading("recall"),
        say("threshold.tuned"),
    ]
    caption = say.together(
        [say("threshold.optimistic"), say("threshold.cross_fitted_caption" if has_folds else "threshold.no_folds")]
    )
    return Grid(
        [*head, *[say("threshold.cross_fitted")] * has_folds],
        [_point_row(view, own, has_folds) for own in points],
        caption,
        labels=1 + view.has_rivals,
        grouped=view.has_rivals,
    )


def build(view: View, store: Store) -> dict[str, Any] | None:
    grids = {grid.label: grid for grid in view.results.threshold_grids if grid.counts}
    offered = [own for own in curves.choices(view, store) if own.label in grids]
    if not offered:
        return None
    shown = [(own, grids[own.label or ""]) for own in offered[: _PRINTED_CLASSES if view.printed else None]]
    settings, first = view.results.settings, shown[0][1]
    for choice, grid in shown:
        counts = [store.row(own.model, P=own.positives, N=own.negatives, tp=own.tp, fp=own.fp) for own in grid.counts]
        setup = {
            "betas": {f_name(beta): beta for beta in settings.betas},
            "costs": settings.costs or (1, 1),
            "digits": view.digits,
        }
        store.add(
            f"grid:{choice.value}", [{"thresholds": grid.thresholds, "start": grid.start, "counts": counts, **setup}]
        )
    of_fp, of_fn = settings.costs or (1.0, 1.0)
    models, count = curves.scored_models(view), len({curve.label for curve in view.results.curves} - {None})
    remarks = [view.say("table.weakest", shown=len(shown), count=f"{count:,}")] * (len(shown) < count)
    remarks += [view.say("table.best_models", shown=_PRINTED_MODELS, count=len(models))] * (
        view.printed and len(models) > _PRINTED_MODELS
    )
    return {
        "choices": offered,
        "first": offered[0],
        "models": models,
        "figures": [
            replace(own, caption=view.say(f"threshold.{own.kind}_caption"), height=270)
            for own in curves.pair(view, offered[0].value, "cursor")
        ],
        "slider": {
            "last": len(first.thresholds) - 1,
            "start": first.start,
            "text": numbers.exact(first.thresholds[first.start]),
        },
        "cards": [
            (short(own.model), view.index[own.model], _readings(view, own, first.start)) for own in _ranked(view, first)
        ],
        "headings": _headings(view),
        "costs": view.say("threshold.costs", fp=f"{of_fp:g}", fn=f"{of_fn:g}"),
        "tables": [
            (choice, _stops(view, grid) if view.printed else None, _points(view, grid)) for choice, grid in shown
        ],
        "remark": view.say.together(remarks),
    }
