"""Tables of thresholds: the best for each criterion, and for print, those that reach some levels of recall."""

from collections.abc import Collection
from dataclasses import replace

from msgspec.structs import asdict

from reportgen.render.tables import Cell, Table
from reportgen.render.view import View
from reportgen.results.records import Curve, OperatingPoint, Rates, ThresholdGrid
from reportgen.words import numbers
from reportgen.words.numbers import rounded_down

_PRINTED_MODELS = 3
_RECALLS = (0.25, 0.5, 0.8, 0.9, 0.95, 0.99)


def _point_row(view: View, point: OperatingPoint) -> list[Cell]:
    say = view.say
    rule = point.rule.upper() if point.kind == "best_f" else point.rule
    start = [Cell(say(f"threshold.goal_{point.kind}", rule=rule)), view.model_cell(point.model)]
    if point.tuned is None:
        return [
            *start,
            Cell(numbers.DASH, reason=say("threshold.unsafe" if point.kind == "safe" else "threshold.unreachable")),
            *[Cell("")] * 4,
        ]
    cut = Cell(say("threshold.nothing"))
    if point.threshold is not None:
        threshold = rounded_down(point.threshold, point.places)
        cut = Cell(numbers.exact(threshold), threshold=threshold)
    rates = map(view.number, (point.tuned.precision, point.tuned.recall))
    values = point.tuned.value, point.cross_fitted.value if point.cross_fitted else None
    format_value = numbers.amount if point.kind == "cost" else view.number
    return [*start, cut, *map(Cell, (*rates, *map(format_value, values)))]


def _record(grid: ThresholdGrid, point: OperatingPoint) -> dict[str, object]:
    tuned = asdict(point.tuned or Rates(None, None, None))
    names = {"model": point.model, "class": grid.label, "criterion": point.kind, "rule": point.rule}
    return {
        **names,
        "threshold": point.threshold,
        **tuned,
        "cross_fitted": point.cross_fitted and point.cross_fitted.value,
    }


def point_table(view: View, grid: ThresholdGrid, kinds: Collection[str] = ()) -> Table:
    """Tabulate the operating points of some kinds, those that were asked for first. Print has only one F-score."""
    say, every = view.say, view.best_first({counts.model for counts in grid.counts})
    models = every[: _PRINTED_MODELS if view.printed else None]
    points = [point for point in grid.points if point.model in models and (not kinds or point.kind in kinds)]
    if view.printed:
        points = [point for point in points if point.kind != "best_f" or point.rule == "f1"]
    goals = list(dict.fromkeys((point.kind, point.rule) for point in points))
    points.sort(
        key=lambda p: (p.kind not in ("target", "safe", "cost"), goals.index((p.kind, p.rule)), models.index(p.model)),
    )
    head = say.each("threshold.goal", "table.model", "threshold.threshold")
    head += [view.heading("precision"), view.heading("recall"), say("threshold.tuned"), say("threshold.cross_fitted")]
    has_folds, costs = any(point.cross_fitted for point in grid.points), view.results.settings.costs
    caption = say.join(
        say("threshold.costs", fp=f"{costs[0]:g}", fn=f"{costs[1]:g}") if costs else "",
        say("threshold.optimistic"),
        say("threshold.safe") if any(point.kind == "safe" for point in points) else "",
        say("threshold.not_in_use") if view.results.settings.tune_on else "",
        say("threshold.cross_fitted_caption") if has_folds else "",
    )
    remark = say.showing("table.best_models", len(models), len(every))
    table = Table(head, [_point_row(view, point) for point in points], caption, labels=2, remark=remark)
    table = replace(table, records=[_record(grid, point) for point in points])
    return view.fit_model_column(table if has_folds else table.without_column(len(head) - 1), 1)


def recall_table(view: View, curve: Curve) -> Table:
    """Tabulate a curve where it first reaches each level of recall, which suits scores on any scale."""
    stops = {next(at for at, tp in enumerate(curve.tp) if tp >= level * curve.tp[-1]) for level in _RECALLS}
    rows = []
    for at in sorted(stops):
        tp, fp = curve.tp[at], curve.fp[at]
        threshold = numbers.threshold(curve.thresholds[at], curve.places[at] if curve.places else None)
        rates = map(view.number, (tp / curve.positives, tp / (tp + fp), fp / curve.negatives))
        counts = map(numbers.amount, (tp, fp, max(0, curve.positives - tp), max(0, curve.negatives - fp)))
        rows.append(list(map(Cell, (threshold, *rates, *counts))))
    head = [view.say("threshold.threshold"), *map(view.heading, ("recall", "precision", "fpr", "tp", "fp", "fn", "tn"))]
    return Table(head, rows, view.say("threshold.stops", model=view.short(curve.model)))
