"""The reliability diagram: how often each claimed probability comes true."""

from reportgen.render.charts.figure import Figure
from reportgen.render.view import Values, View
from reportgen.results.records import CalibrationBin
from reportgen.words import numbers

_STORED_DECIMALS = 5


def _row(view: View, model: str, point: CalibrationBin) -> Values:
    """Give a bin as a point of the chart."""
    return view.store.row(
        model,
        order=round(point.claimed, _STORED_DECIMALS),
        value=round(point.observed, _STORED_DECIMALS),
        low=round(point.low, _STORED_DECIMALS),
        high=round(point.high, _STORED_DECIMALS),
        count=point.count,
    )


def _caption(view: View, model: str, points: list[CalibrationBin]) -> str:
    """Name the bin that adds most to the ECE, of those that are off the diagonal by more than chance."""
    off_diagonal = [point for point in points if not point.low <= point.claimed <= point.high]
    if not off_diagonal:
        return view.say("calibration.on_line", model=view.short(model))
    worst = max(off_diagonal, key=lambda point: point.count * abs(point.claimed - point.observed))
    return view.say(
        "calibration.off_line",
        model=view.short(model),
        claimed=numbers.percent(worst.claimed),
        observed=numbers.percent(worst.observed),
    )


def figure(view: View) -> Figure | None:
    """Draw the diagram, if any model has probabilities. The caption is of the best such model."""
    say = view.say
    bins = {calibration.model: calibration.bins for calibration in view.results.calibrations if calibration.bins}
    if not bins:
        return None
    rows = [_row(view, model, point) for model, points in bins.items() for point in points]
    captions = {model: _caption(view, model, bins[model]) for model in view.best_first(bins)}
    return Figure(
        kind="reliability",
        data={"bins": view.store.add("reliability", rows)},
        words=view.store.words_of_best(view.pooled_title(say("calibration.reliability")), captions),
        guide=say.join(say("calibration.guide", level=view.level), say(f"calibration.{view.task.name}")),
        height=230 if view.printed else 290,
        has_legend=True,
    )
