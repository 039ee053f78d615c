"""The decision curve: net benefit, against treating all and treating none."""

from reportgen.render.charts.figure import Figure
from reportgen.render.sections.common import best_model_first
from reportgen.render.view import View
from reportgen.results.records import DecisionCurve
from reportgen.words import numbers

_LEAST_LEAD = 1e-4  # relative to the better of treating all and treating none
_LOWEST_SHOWN = -0.15  # net benefit, as a share of the prevalence, which is the highest there can be


def _benefit_of_treating_all(curve: DecisionCurve) -> list[float]:
    return [curve.prevalence - (1 - curve.prevalence) * risk / (1 - risk) for risk in curve.thresholds]


def _longest_lead(curve: DecisionCurve) -> list[float]:
    """Find the longest stretch of risk thresholds at which the model beats treating all and treating none."""
    stretches: list[list[float]] = [[]]
    for risk, benefit, of_all in zip(curve.thresholds, curve.benefit, _benefit_of_treating_all(curve), strict=True):
        if benefit > max(0.0, of_all) * (1 + _LEAST_LEAD):
            stretches[-1].append(risk)
        else:
            stretches.append([])
    return max(stretches, key=len)


def _caption(view: View, curve: DecisionCurve) -> str:
    """Say at which risks it is worth acting on the model."""
    model = view.short(curve.model)
    risks = _longest_lead(curve)
    if not risks:
        return view.say("decision.never", model=model)
    low = numbers.level(risks[0])
    high = numbers.level(risks[-1])
    if low == high:
        return view.say("decision.only", model=model, low=low)
    return view.say("decision.ahead", model=model, low=low, high=high)


def figure(view: View) -> Figure | None:
    """Draw the curves, if there are probabilities of a binary task."""
    store = view.store
    curves = best_model_first(view, view.results.decision_curves)
    if not curves:
        return None
    best = curves[0]
    lines = [
        store.row(curve.model, order=curve.thresholds, value=curve.benefit, margin=curve.margin) for curve in curves
    ]
    of_all = [float(f"{benefit:.4g}") for benefit in _benefit_of_treating_all(best)]  # Short numbers keep a page small.
    treating_all = {"order": [0, *best.thresholds], "value": [best.prevalence, *of_all]}
    shown_range = {"low": _LOWEST_SHOWN * best.prevalence, "high": best.prevalence}
    captions = {curve.model: _caption(view, curve) for curve in curves}
    return Figure(
        kind="decision",
        data={
            "lines": store.add("net_benefit", lines),
            "all": store.add("treat_all", [treating_all]),
            "range": store.add("benefit_range", [shown_range]),
        },
        words=store.words_of_best(view.pooled_title(view.say("decision.title")), captions),
        guide=view.say("decision.guide"),
        height=240,
        has_legend=True,
    )
