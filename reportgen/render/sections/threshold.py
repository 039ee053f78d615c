"""The threshold slider, its printed equivalent, and the table of operating points."""

from reportgen.catalogue import f_name
from reportgen.render import numbers
from reportgen.render.sections import curves
from reportgen.render.tables import Cell, Table
from reportgen.render.view import Values, View
from reportgen.results.records import GridCounts, OperatingPoint, ThresholdGrid

_PRINTED_STOPS = 9
_PRINTED_CLASSES = 2
_PRINTED_MODELS = 3


def _metrics_at(view: View, counts: GridCounts, stop: int) -> dict[str, str]:
    """Format what the slider shows at a stop. `scripts/threshold.js` does the same as the slider moves."""
    tp = counts.tp[stop]
    fp = counts.fp[stop]
    fn = max(0, counts.positives - tp)
    tn = max(0, counts.negatives - fp)
    texts = {name: numbers.amount(count) for name, count in {"tp": tp, "fp": fp, "fn": fn, "tn": tn}.items()}
    ratios = {"precision": (tp, tp + fp), "recall": (tp, counts.positives)}
    for beta in view.results.settings.betas:
        ratios[f_name(beta)] = (1 + beta**2) * tp, tp + fp + beta**2 * counts.positives
    texts |= {name: view.number(top / bottom if bottom else None) for name, (top, bottom) in ratios.items()}
    fp_cost, fn_cost = view.results.settings.costs or (1.0, 1.0)
    return texts | {"cost": numbers.amount(fp_cost * fp + fn_cost * fn)}


def _headings(view: View) -> dict[str, str]:
    names = ["precision", "recall", *map(f_name, view.results.settings.betas)]
    return {name: view.heading(name) for name in names} | {"cost": view.say("threshold.cost")}


def _best_counts(view: View, grid: ThresholdGrid) -> list[GridCounts]:
    ranked = sorted(grid.counts, key=lambda counts: view.ranked.index(counts.model))
    return ranked[:_PRINTED_MODELS] if view.printed else ranked


def _is_tenth(value: float) -> bool:
    return 0 < value < 1 and abs(value * 10 - round(value * 10)) < 1e-4 and round(value * 10) not in (0, 10)


def _stop_table(view: View, grid: ThresholdGrid) -> Table:
    """Tabulate some of the slider's stops for print: the tenths for probabilities, else evenly spaced ones."""
    stops = [at for at, value in enumerate(grid.thresholds) if _is_tenth(value)]
    if len(stops) != _PRINTED_STOPS:
        stops = [(len(grid.thresholds) - 1) * step // (_PRINTED_STOPS + 1) for step in range(1, _PRINTED_STOPS + 1)]
    stops = sorted({grid.start, *stops})
    rows = []
    for counts in _best_counts(view, grid):
        for stop in stops[::2] if len(grid.counts) > 1 else stops:
            texts = numbers.exact(grid.thresholds[stop]), *_metrics_at(view, counts, stop).values()
            rows.append([view.model_cell(counts.model), *map(Cell, texts)])
    head = [*view.say.each("table.model", "threshold.threshold"), "TP", "FP", "FN", "TN", *_headings(view).values()]
    return view.fit_model_column(Table(head, rows, view.say("threshold.stops")), 0)


def _point_row(view: View, point: OperatingPoint) -> list[Cell]:
    say = view.say
    rule = point.rule.upper() if point.kind == "best_f" else point.rule
    start = [Cell(say(f"threshold.goal_{point.kind}", rule=rule)), view.model_cell(point.model)]
    if point.tuned is None:
        return [*start, Cell(numbers.DASH, reason=say("threshold.unreachable")), *[Cell("")] * 4]
    cut = say("threshold.nothing") if point.threshold is None else numbers.threshold(point.threshold)
    rates = map(view.number, (point.tuned.precision, point.tuned.recall))
    values = point.tuned.value, point.cross_fitted.value if point.cross_fitted else None
    format_value = numbers.amount if point.kind == "cost" else view.number
    return start + [Cell(text) for text in (cut, *rates, *map(format_value, values))]


def _point_table(view: View, grid: ThresholdGrid) -> Table:
    say = view.say
    has_folds = any(point.cross_fitted for point in grid.points)
    goals = list(dict.fromkeys((point.kind, point.rule) for point in grid.points))
    models = [counts.model for counts in _best_counts(view, grid)]
    points = [point for point in grid.points if point.model in models]
    points.sort(key=lambda point: (goals.index((point.kind, point.rule)), models.index(point.model)))
    head = say.each("threshold.goal", "table.model", "threshold.threshold")
    head += [view.heading("precision"), view.heading("recall"), say("threshold.tuned"), say("threshold.cross_fitted")]
    folds = say("threshold.cross_fitted_caption" if has_folds else "threshold.no_folds")
    rows = [_point_row(view, point) for point in points]
    table = Table(head, rows, say.join(say("threshold.optimistic"), folds), labels=2)
    return view.fit_model_column(table if has_folds else table.without_column(len(head) - 1), 1)


def _slider_data(view: View, grid: ThresholdGrid) -> Values:
    settings = view.results.settings
    rows = []
    for counts in grid.counts:
        rows.append(view.store.row(counts.model, P=counts.positives, N=counts.negatives, tp=counts.tp, fp=counts.fp))
    return {
        "thresholds": grid.thresholds,
        "start": grid.start,
        "counts": rows,
        "betas": {f_name(beta): beta for beta in settings.betas},
        "costs": settings.costs or (1, 1),
        "digits": view.digits,
    }


def build(view: View) -> Values | None:
    """Build the section, and store the counts that the slider moves through."""
    grids = {grid.label: grid for grid in view.results.threshold_grids if grid.counts}
    offered = [choice for choice in curves.choices(view) if choice.label in grids]
    if not offered:
        return None

    tables = []
    for choice in offered[: _PRINTED_CLASSES if view.printed else None]:
        grid = grids[choice.label or ""]
        view.store.add(f"grid:{choice.value}", [_slider_data(view, grid)])
        stops = _stop_table(view, grid) if view.printed else None
        tables.append((choice, stops, _point_table(view, grid)))

    models = curves.scored_models(view)
    remarks = [curves.classes_remark(view, len(tables))]
    if view.printed:
        remarks.append(view.say.showing("table.best_models", _PRINTED_MODELS, len(models)))

    first = grids[offered[0].label or ""]
    start = first.start
    cards = []
    for counts in _best_counts(view, first):
        cards.append((view.model_cell(counts.model), _metrics_at(view, counts, start)))
    fp_cost, fn_cost = view.results.settings.costs or (1, 1)
    return {
        "choices": offered,
        "models": models,
        "figures": curves.pr_and_roc(view, offered[0], 270, "threshold", marks="cursor"),
        "slider": {"last": len(first.thresholds) - 1, "start": start, "text": numbers.exact(first.thresholds[start])},
        "cards": cards,
        "headings": _headings(view),
        "costs": view.say("threshold.costs", fp=f"{fp_cost:g}", fn=f"{fn_cost:g}"),
        "tables": tables,
        "remark": view.say.join(*remarks),
    }
