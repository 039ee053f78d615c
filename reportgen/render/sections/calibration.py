"""Whether probabilities mean what they say, how the scores are spread, and gain and lift."""

from itertools import pairwise
from typing import Any

from reportgen.render.charts.figure import Figure, Store
from reportgen.render.sections import curves
from reportgen.render.tables import Grid
from reportgen.render.text import short
from reportgen.render.view import View
from reportgen.results.records import Histogram

_PRINTED_MODELS = 4


def _reliability(view: View, store: Store) -> Figure | None:
    rows = [
        store.row(
            own.model,
            order=round(b.claimed, 5),
            value=round(b.observed, 5),
            low=round(b.low, 5),
            high=round(b.high, 5),
            count=b.count,
        )
        for own in view.results.calibrations
        for b in own.bins
    ]
    caption = view.say.together(
        [view.say("calibration.caption", level=view.level), view.say(f"calibration.{view.results.task}")]
    )
    return (
        Figure("reliability", {"bins": store.add("reliability", rows)}, caption, view.say("calibration.reliability"))
        if rows
        else None
    )


def _store_bars(store: Store, key: str, histogram: Histogram) -> None:
    rows = []
    for sign, counts in ((1, histogram.positives), (-1, histogram.negatives)):
        for (left, right), count in zip(pairwise(histogram.edges), counts, strict=True):
            rows.append(
                {"left": left, "right": right, "share": round(sign * count / (sum(counts) or 1), 5), "count": count}
            )
    store.add(key, rows)


def _losses(view: View) -> Grid | None:
    metrics = view.available(["ece", "brier", "log_loss"])
    models = view.having("ece")
    columns = [view.best_cells([view.estimates.get(model, metric) for model in models]) for metric in metrics]
    rows = [[view.model_cell(model), *cells] for model, *cells in zip(models, *columns, strict=True)]
    return (
        Grid([view.say("table.model"), *map(view.heading, metrics)], rows, view.say("calibration.losses"))
        if rows
        else None
    )


def build(view: View, store: Store) -> dict[str, Any] | None:
    say, histograms = view.say, sorted(view.results.histograms, key=lambda own: view.ranked.index(own.model))
    offered = [own for own in curves.choices(view, store) if own.label is not None]
    if not (histograms or offered):
        return None
    for own in histograms:
        _store_bars(store, f"bars:{view.index[own.model]}", own)
    shares = [row["share"] for own in histograms for row in store.data[f"bars:{view.index[own.model]}"]]
    store.add("bar_range", [{"share": end(shares, default=0)} for end in (min, max)])
    caption = (
        say("calibration.spread_binary", label=say.quoted(view.results.positive or ""))
        if view.is_binary
        else say("calibration.spread_other")
    )
    spreads = [
        Figure(
            "histogram",
            {"bars": "bars:{}", "range": "bar_range"},
            caption * (at == 0),
            say("calibration.spread_of", model=short(own.model))
            if view.printed and view.has_rivals
            else say("calibration.spread"),
            variant=str(view.index[own.model]),
        )
        for at, own in enumerate(histograms[: _PRINTED_MODELS - 1 if view.printed else 1])
    ]
    gains = [
        Figure(
            kind,
            {"curves": "curves:{}"},
            say(f"calibration.{kind}_caption"),
            say(f"calibration.{kind}"),
            height=240,
            variant=own.value,
        )
        for own in offered[:1]
        for kind in ("gain", "lift")
    ]
    return {
        "models": [own.model for own in histograms] or curves.scored_models(view),
        "reliability": _reliability(view, store),
        "spreads": spreads,
        "spread_choices": [curves.Choice(str(view.index[own.model]), short(own.model), None) for own in histograms],
        "losses": _losses(view),
        "choices": offered,
        "gains": gains,
    }
