"""Whether probabilities mean what they say, how the scores are distributed, and gain and lift."""

from bisect import bisect_left

from reportgen.findings.of_uncertainty import CertainProbabilities
from reportgen.render.charts.figure import Choice, Figure, Rows, Words
from reportgen.render.sections import curves, decision_curve
from reportgen.render.view import Values, View
from reportgen.render.wording.findings import describe_findings
from reportgen.results.records import Curve, Histogram
from reportgen.words import numbers

_TOP_SHARE = 0.1
_PRINTED_MODELS = 6


def _reliability(view: View) -> Figure | None:
    say, rows = view.say, []
    bins = {calibration.model: calibration.bins for calibration in view.results.calibrations if calibration.bins}
    if not bins:
        return None
    for model, of_model in bins.items():
        for bin in of_model:
            order, value, low, high = (round(share, 5) for share in (bin.claimed, bin.observed, bin.low, bin.high))
            rows.append(view.store.row(model, order=order, value=value, low=low, high=high, count=bin.count))
    model = view.best_first(bins)[0]
    off = [bin for bin in bins[model] if not bin.low <= bin.claimed <= bin.high]
    caption = say("calibration.on_line", model=view.short(model))
    if worst := max(off, key=lambda bin: bin.count * abs(bin.claimed - bin.observed), default=None):
        claimed, observed = map(numbers.percent, (worst.claimed, worst.observed))
        caption = say("calibration.off_line", model=view.short(model), claimed=claimed, observed=observed)
    guide = say.join(say("calibration.guide", level=view.level), say(f"calibration.{view.results.task}"))
    data, words = {"bins": view.store.add("reliability", rows)}, Words(say("calibration.reliability"), caption)
    return Figure("reliability", data, words, guide, height=230 if view.printed else 290, has_legend=True)


def _bars(view: View, histogram: Histogram) -> Rows:
    sides = view.say.each("threshold.positive", "threshold.negative")
    sides = sides if view.task.has_positive_class else view.say.each("calibration.came_true", "calibration.did_not")
    rows = []
    for sign, side, counts in zip((1, -1), sides, (histogram.positives, histogram.negatives), strict=True):
        filled = [at for at, count in enumerate(counts) if count]
        left, right = ([histogram.edges[at + end] for at in filled] for end in (0, 1))
        shares = [round(sign * counts[at] / sum(counts), 5) for at in filled]
        rows.append(
            {"name": side, "left": left, "right": right, "share": shares, "count": [counts[at] for at in filled]},
        )
    return rows


def _spread_words(view: View, histogram: Histogram) -> Words:
    """Say how much of each side lies above the edge that parts them best."""
    sides = (histogram.positives, histogram.negatives)
    shares = [[sum(side[at:]) / (sum(side) or 1) for side in sides] for at in range(1, len(histogram.positives))]
    at = max(range(len(shares)), key=lambda at: abs(shares[at][0] - shares[at][1]))
    above, below = (numbers.percent(share, 0) for share in shares[at])
    edge = f"{histogram.edges[at + 1]:.4g}".replace("-", "−")
    key = "calibration.parted_binary" if view.task.has_positive_class else "calibration.parted_other"
    caption = view.say(key, above=above, below=below, edge=edge, label=view.quote(view.weakest_class))
    title = view.say(
        "calibration.spread_of" if view.has_rivals else "calibration.spread",
        model=view.short(histogram.model),
    )
    return Words(title, caption)


def _histogram(view: View, histograms: list[Histogram]) -> Figure:
    store, shares = view.store, []
    for histogram in histograms:
        variant, bars = str(view.index[histogram.model]), _bars(view, histogram)
        store.add(f"bars:{variant}", bars)
        store.describe("histogram", variant, _spread_words(view, histogram))
        shares += [share for side in bars for share in side["share"]]
    data = {"bars": "bars:{}", "range": store.add("bar_range", [{"share": end(shares)} for end in (min, max)])}
    key = "calibration.spread_binary" if view.task.has_positive_class else "calibration.spread_other"
    variant, guide = str(view.index[histograms[0].model]), view.say(key, label=view.quote(view.weakest_class))
    words, height = store.words[f"histogram:{variant}"], 230 if view.printed else 290
    return Figure("histogram", data, words, guide, height=height, variant=variant, follows="model")


def _found_in_top(curve: Curve) -> float:
    """Read off the gain chart the share of positives among the highest-scoring examples."""
    taken, found = [0, *(tp + fp for tp, fp in zip(curve.tp, curve.fp, strict=True))], [0, *curve.tp]
    at = bisect_left(taken, wanted := _TOP_SHARE * taken[-1])
    step = (wanted - taken[at - 1]) / (taken[at] - taken[at - 1])
    return (found[at - 1] + step * (found[at] - found[at - 1])) / curve.positives


def _gains(view: View, classes: list[Choice]) -> list[Figure]:
    by_label = curves.by_label(view)
    for choice in classes:
        curve = by_label[choice.label][0]
        found = _found_in_top(curve)
        values = {
            "model": view.short(curve.model),
            "share": numbers.percent(found, 0),
            "lift": f"{found / _TOP_SHARE:.1f}",
        }
        for kind in ("gain", "lift"):
            title = curves.titled(view, f"calibration.{kind}", choice.label)
            view.store.describe(kind, choice.value, Words(title, view.say(f"calibration.{kind}_caption", **values)))
    variant, shape = classes[0].value, {"height": 240, "follows": "class", "has_legend": True}
    return [
        Figure(kind, {"curves": "curves:{}"}, view.store.words[f"{kind}:{variant}"], variant=variant, **shape)  # type: ignore[arg-type]
        for kind in ("gain", "lift")
    ]


def build(view: View) -> Values | None:
    """Build the section, if there are scores. Gain and lift are for the page only."""
    histograms = sorted(view.results.histograms, key=lambda histogram: view.ranked.index(histogram.model))
    classes = [] if view.printed else [choice for choice in curves.choices(view) if choice.label is not None]
    if not (histograms or classes):
        return None
    models, every = [histogram.model for histogram in histograms], view.models_with("ece")
    losses = view.available(["ece", "brier", "log_loss"])
    shown = every[: _PRINTED_MODELS if view.printed else None]
    fewer = view.say.showing("table.best_models", len(shown), len(every))
    chance = next((each.ece_by_chance for each in view.results.calibrations if each.model in shown[:1]), None)
    by_chance = (
        view.say("calibration.by_chance", model=view.short(shown[0]), value=view.number(chance)) if chance else ""
    )
    settings = view.results.settings
    is_asked_for = bool(settings.prevalence or any(name.startswith("calibration") for name, _ in settings.metrics))
    caption = view.say.join(
        view.say("calibration.losses"),
        by_chance,
        *describe_findings(view, CertainProbabilities),
        fewer,
    )
    return {
        "models": models or curves.scored_models(view),
        "figures": list(filter(None, [_reliability(view), _histogram(view, histograms) if histograms else None])),
        "model_choices": list(map(view.model_cell, models)),
        "losses": view.metric_table(shown, losses, caption),
        "decision": decision_curve.figure(view) if is_asked_for or not view.printed else None,
        "is_asked_for": is_asked_for,
        "gains": _gains(view, classes) if classes else [],
    }
