"""Whether probabilities mean what they say, how the scores are distributed, and gain and lift."""

from itertools import pairwise

from reportgen.render.charts.figure import Choice, Figure, Rows
from reportgen.render.findings import describe_findings
from reportgen.render.sections import curves
from reportgen.render.text import short
from reportgen.render.view import Values, View
from reportgen.results.records import Histogram

_PRINTED_HISTOGRAMS = 3


def _reliability(view: View) -> Figure | None:
    say = view.say
    rows = []
    for calibration in view.results.calibrations:
        for bin in calibration.bins:
            order, value, low, high = (round(share, 5) for share in (bin.claimed, bin.observed, bin.low, bin.high))
            rows.append(
                view.store.row(calibration.model, order=order, value=value, low=low, high=high, count=bin.count)
            )
    if not rows:
        return None
    caption = say.join(say("calibration.caption", level=view.level), say(f"calibration.{view.results.task}"))
    return Figure("reliability", {"bins": view.store.add("reliability", rows)}, caption, say("calibration.reliability"))


def _bars(histogram: Histogram) -> Rows:
    return [
        {"left": left, "right": right, "share": round(sign * count / (sum(counts) or 1), 5), "count": count}
        for sign, counts in ((1, histogram.positives), (-1, histogram.negatives))
        for (left, right), count in zip(pairwise(histogram.edges), counts, strict=True)
    ]


def _histograms(view: View, models: list[Choice]) -> list[Figure]:
    say = view.say
    figures = list[Figure]()
    key = "calibration.spread_binary" if view.is_binary else "calibration.spread_other"
    caption = say(key, label=say.quote(view.results.positive or ""))
    title = "calibration.spread_of" if view.printed and view.has_rivals else "calibration.spread"
    data = {"bars": "bars:{}", "range": "bar_range"}
    for model in models[: _PRINTED_HISTOGRAMS if view.printed else 1]:
        figures.append(Figure("histogram", data, caption, say(title, model=model.title), variant=model.value))
        caption = ""  # Once is enough.
    return figures


def _gain_figure(view: View, kind: str, choice: Choice) -> Figure:
    caption, title = view.say.each(f"calibration.{kind}_caption", f"calibration.{kind}")
    return Figure(kind, {"curves": "curves:{}"}, caption, title, height=240, variant=choice.value)


def build(view: View) -> Values | None:
    """Build the section, if there are scores."""
    bars = {histogram.model: _bars(histogram) for histogram in view.results.histograms}
    classes = [choice for choice in curves.choices(view) if choice.label is not None]
    if not (bars or classes):
        return None
    models = view.best_first(bars)
    for model in models:
        view.store.add(f"bars:{view.index[model]}", bars[model])
    shares = [bar["share"] for model in models for bar in bars[model]]
    view.store.add("bar_range", [{"share": end(shares, default=0)} for end in (min, max)])
    model_choices = [Choice(str(view.index[model]), short(model)) for model in models]
    losses = view.available(["ece", "brier", "log_loss"])
    caption = view.say.join(view.say("calibration.losses"), *describe_findings(view, "certain_probabilities"))
    return {
        "models": models or curves.scored_models(view),
        "reliability": _reliability(view),
        "histograms": _histograms(view, model_choices),
        "model_choices": model_choices,
        "losses": view.metric_table(view.models_with("ece"), losses, caption),
        "choices": classes,
        "gains": [_gain_figure(view, kind, classes[0]) for kind in ("gain", "lift")] if classes else [],
    }
