"""Tables of thresholds: the best for each criterion, and for print, those that reach some levels of recall."""

from msgspec.structs import asdict

from reportgen.render.sections.common import cut_for_print, ratio
from reportgen.render.tables import Cell, Table
from reportgen.render.view import View
from reportgen.render.wording.headlines import averaged_over
from reportgen.results.records import Curve, GridCounts, OperatingPoint, Rates, ThresholdGrid
from reportgen.words import numbers

_MOST_PRINTED_MODELS = 3
_RECALL_LEVELS = (0.25, 0.5, 0.8, 0.9, 0.95, 0.99)
_OF_RECALL_TABLE = ("recall", "precision", "fpr", "tp", "fp", "fn", "tn")
_NO_RATES = Rates(precision=None, recall=None, value=None)


def _threshold_cell(view: View, point: OperatingPoint) -> Cell:
    """Show a point's threshold, which sets the controls when it is pressed."""
    if point.threshold is None:
        return Cell(view.say("threshold.nothing"))
    threshold = numbers.rounded_down(point.threshold, point.places)
    return Cell(numbers.exact(threshold), threshold=threshold)


def _in_use_row(view: View, model: str) -> list[Cell]:
    """Show what a model costs as it is run, in the columns of a point."""
    threshold = view.results.model_facts[view.index[model]].threshold
    threshold_cell = Cell(view.say("threshold.as_predicted"))
    if threshold is not None:
        threshold_cell = Cell(numbers.exact(threshold), threshold=threshold)
    values = [view.estimates.value(model, metric) for metric in ("precision", "recall", "cost")]
    names = [Cell(view.say("threshold.goal_in_use")), view.model_cell(model)]
    return [*names, threshold_cell, *(Cell(view.number(value)) for value in values), Cell("")]


def _shown_value(view: View, grid: ThresholdGrid, point: OperatingPoint, rates: Rates | None) -> float | None:
    """Return a point's value. A cost is saved as a total, and is shown for each example, if those can be counted."""
    if rates is None or rates.value is None:
        return None
    if point.kind != "cost" or not view.task.has_true_negatives:
        return rates.value
    counts = next(counts for counts in grid.counts if counts.model == point.model)
    return rates.value / (counts.positives + counts.negatives)


def _value_cell(view: View, grid: ThresholdGrid, point: OperatingPoint, rates: Rates | None) -> Cell:
    value = _shown_value(view, grid, point, rates)
    if value is not None and point.kind == "cost" and not view.task.has_true_negatives:
        return Cell(numbers.amount(value))
    return Cell(view.number(value))


def _point_row(view: View, grid: ThresholdGrid, point: OperatingPoint) -> list[Cell]:
    """Show a point: its criterion, its model, its threshold and what that achieves."""
    say = view.say
    rule = point.rule.upper() if point.kind == "best_f" else point.rule
    names = [Cell(say(f"threshold.goal_{point.kind}", rule=rule)), view.model_cell(point.model)]
    if point.tuned is None:
        reason = say("threshold.unsafe" if point.kind == "safe" else "threshold.unreachable")
        return [*names, Cell(numbers.DASH, reason=reason), Cell(""), Cell(""), Cell(""), Cell("")]

    return [
        *names,
        _threshold_cell(view, point),
        Cell(view.number(point.tuned.precision)),
        Cell(view.number(point.tuned.recall)),
        _value_cell(view, grid, point, point.tuned),
        _value_cell(view, grid, point, point.cross_fitted),
    ]


def _record(view: View, grid: ThresholdGrid, point: OperatingPoint) -> dict[str, object]:
    """Give a point as a tidy record."""
    return {
        "model": point.model,
        "class": grid.label,
        "criterion": point.kind,
        "rule": point.rule,
        "threshold": point.threshold,
        **asdict(point.tuned or _NO_RATES),
        "value": _shown_value(view, grid, point, point.tuned),
        "cross_fitted": _shown_value(view, grid, point, point.cross_fitted),
    }


def _shown_points(view: View, grid: ThresholdGrid, models: list[str], only_asked_for: bool) -> list[OperatingPoint]:
    """Pick and sort the points: by criterion, those that were asked for first, and then by model."""
    points = [point for point in grid.points if point.model in models]
    if only_asked_for:
        points = [point for point in points if point.is_asked_for]
    if view.printed:  # Print has only one F-score.
        points = [point for point in points if point.kind != "best_f" or point.rule == "f1"]
    criteria = list(dict.fromkeys((point.kind, point.rule) for point in points))

    def position(point: OperatingPoint) -> tuple[bool, int, int]:
        return not point.is_asked_for, criteria.index((point.kind, point.rule)), models.index(point.model)

    return sorted(points, key=position)


def _caption(view: View, points: list[OperatingPoint], *, is_cross_fitted: bool) -> str:
    """Say how the points were found, and how far to trust them."""
    say = view.say
    settings = view.results.settings
    sentences = []
    if settings.costs:
        fp_cost, fn_cost = settings.costs
        sentences.append(say("threshold.costs", fp=numbers.significant(fp_cost, 6), fn=numbers.significant(fn_cost, 6)))
    if view.study.judged_over and view.available(["cost"]):
        sentences.append(say("threshold.in_use_is_mean", over=averaged_over(view)))
    sentences.append(say("threshold.optimistic"))
    if any(point.kind == "safe" for point in points):
        sentences.append(say("threshold.safe"))
    if settings.tune_on:
        sentences.append(say("threshold.not_in_use"))
    if is_cross_fitted:
        sentences.append(say("threshold.cross_fitted_caption"))
    return say.join(*sentences)


def point_table(view: View, grid: ThresholdGrid, *, only_asked_for: bool = False) -> Table:
    """Tabulate one class's operating points: all, or only those that options ask for."""
    say = view.say
    models = view.best_first({counts.model for counts in grid.counts})
    shown_models = cut_for_print(view, models, _MOST_PRINTED_MODELS)
    points = _shown_points(view, grid, shown_models, only_asked_for)
    rows = [_point_row(view, grid, point) for point in points]
    if with_cost := [model for model in shown_models if view.estimates.summary(model, "cost")]:
        first_cost = next((at for at, point in enumerate(points) if point.kind == "cost"), 0)
        rows[first_cost:first_cost] = [_in_use_row(view, model) for model in with_cost]
    # The tables of all classes have the same columns, since the terminal and the exports join them.
    is_cross_fitted = any(point.cross_fitted for each in view.results.threshold_grids for point in each.points)
    table = Table(
        head=[
            say("threshold.goal"),
            say("table.model"),
            say("threshold.threshold"),
            view.heading("precision"),
            view.heading("recall"),
            say("threshold.tuned"),
            say("threshold.cross_fitted"),
        ],
        rows=rows,
        caption=_caption(view, points, is_cross_fitted=is_cross_fitted),
        labels=2,
        remark=say.showing("table.best_models", len(shown_models), len(models)),
        records=[_record(view, grid, point) for point in points],
    )
    if not is_cross_fitted:
        table = table.without_column(len(table.head) - 1)
    return view.fit_model_column(table, 1)


def _first_to_reach(curve: Curve, recall: float) -> int:
    """Return the index of the first point of a curve that has this recall."""
    needed = recall * curve.tp[-1]
    return next(index for index, tp in enumerate(curve.tp) if tp >= needed)


def readings(view: View, counts: Curve | GridCounts, index: int) -> dict[str, str]:
    """Format the counts and the rates at one threshold of a curve or a grid. `scripts/threshold.js` does the same."""
    tp = counts.tp[index]
    fp = counts.fp[index]
    fn = max(0, counts.positives - tp)
    tn = max(0, counts.negatives - fp)
    fp_cost, fn_cost = view.results.settings.costs or (1.0, 1.0)
    return {
        "tp": numbers.amount(tp),
        "fp": numbers.amount(fp),
        "fn": numbers.amount(fn),
        "tn": numbers.amount(tn),
        "precision": view.number(ratio(tp, tp + fp)),
        "recall": view.number(ratio(tp, tp + fn)),
        "fpr": view.number(ratio(fp, fp + tn)),
        "f": view.number(ratio(2 * tp, 2 * tp + fp + fn)),
        "cost": numbers.amount(fp_cost * fp + fn_cost * fn),
    }


def _recall_row(view: View, curve: Curve, index: int, metrics: list[str]) -> list[Cell]:
    """Show one point of a curve: its threshold, its rates and its counts."""
    places = curve.places[index] if curve.places else None
    texts = readings(view, curve, index)
    return [Cell(numbers.threshold(curve.thresholds[index], places)), *(Cell(texts[name]) for name in metrics)]


def recall_table(view: View, curve: Curve) -> Table:
    """Tabulate a curve where it first reaches each level of recall, which suits scores on any scale."""
    indices = {_first_to_reach(curve, recall) for recall in _RECALL_LEVELS}
    metrics = view.task.metrics_among(_OF_RECALL_TABLE)
    return Table(
        head=[view.say("threshold.threshold"), *map(view.heading, metrics)],
        rows=[_recall_row(view, curve, index, metrics) for index in sorted(indices)],
        caption=view.say("threshold.stops", model=view.short(curve.model)),
    )
