"""The decision curve: net benefit, against treating all and treating none."""

from itertools import groupby

from reportgen.render.charts.figure import Figure, Words
from reportgen.render.view import View
from reportgen.results.records import DecisionCurve
from reportgen.words import numbers


def _treating_all(curve: DecisionCurve) -> list[float]:
    return [curve.prevalence - (1 - curve.prevalence) * risk / (1 - risk) for risk in curve.thresholds]


def _caption(view: View, curve: DecisionCurve) -> str:
    """Name the longest stretch of risks at which the model beats both."""
    points = zip(curve.thresholds, curve.benefit, _treating_all(curve), strict=True)
    runs = [list(run) for is_ahead, run in groupby(points, lambda p: p[1] > max(0.0, p[2]) * (1 + 1e-4)) if is_ahead]
    if not runs:
        return view.say("decision.never", model=view.short(curve.model))
    low, high = (numbers.level(max(runs, key=len)[at][0]) for at in (0, -1))
    return view.say(
        "decision.ahead" if low != high else "decision.only",
        model=view.short(curve.model),
        low=low,
        high=high,
    )


def figure(view: View) -> Figure | None:
    """Draw the curves, if there are probabilities of a binary task."""
    curves = sorted(view.results.decision_curves, key=lambda curve: view.ranked.index(curve.model))
    if not curves:
        return None
    store, best = view.store, curves[0]
    lines = [store.row(c.model, order=c.thresholds, value=c.benefit, margin=c.margin) for c in curves]
    of_all = [float(f"{value:.4g}") for value in _treating_all(best)]
    treat_all = [{"order": [0, *best.thresholds], "value": [best.prevalence, *of_all]}]
    data = {"lines": store.add("net_benefit", lines), "all": store.add("treat_all", treat_all)}
    data["range"] = store.add("benefit_range", [{"low": -0.15 * best.prevalence, "high": best.prevalence}])
    words = Words(view.say("decision.title"), _caption(view, best))
    return Figure("decision", data, words, view.say("decision.guide"), height=240, has_legend=True)
