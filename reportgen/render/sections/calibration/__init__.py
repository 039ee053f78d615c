"""The Calibration section: whether probabilities mean what they say, how scores are spread, and gain and lift."""

from reportgen.findings.of_uncertainty import CertainProbabilities
from reportgen.render.sections import abstaining
from reportgen.render.sections.calibration import decision_curve, gain, histogram, reliability
from reportgen.render.sections.common import best_model_first, cut_for_print
from reportgen.render.sections.curves.stored import scored_models, store_curves
from reportgen.render.tables import Table
from reportgen.render.view import Values, View
from reportgen.render.wording.findings import describe_findings
from reportgen.render.wording.pooling import describe_means

_MOST_PRINTED_MODELS = 6


def _describe_ece_by_chance(view: View, model: str) -> str:
    """Say what ECE perfectly calibrated probabilities would get on as many rows, if the report knows."""
    for calibration in view.results.calibrations:
        if calibration.model == model and calibration.ece_by_chance:
            value = view.number(calibration.ece_by_chance)
            return view.say("calibration.by_chance", model=view.short(model), value=value)
    return ""


def _loss_table(view: View) -> Table | None:
    """Tabulate ECE, the Brier score and log loss, if any model has probabilities."""
    models = view.models_with("ece")
    if not models:
        return None
    shown = cut_for_print(view, models, _MOST_PRINTED_MODELS)
    metrics = view.available(["ece", "brier", "log_loss"])
    caption = view.say.join(
        view.say("calibration.losses"),
        describe_means(view, metrics),
        _describe_ece_by_chance(view, shown[0]),
        *describe_findings(view, CertainProbabilities),
        view.say.showing("table.best_models", len(shown), len(models)),
    )
    return view.metric_table(shown, metrics, caption)


def _wants_decision_curve(view: View) -> bool:
    """Tell whether the options give a prevalence or ask for the calibration line, which opens the decision curve."""
    settings = view.results.settings
    return bool(settings.prevalence) or any(metric.startswith("calibration") for metric, _ in settings.metrics)


def build(view: View) -> Values | None:
    """Build the section, if there are scores. Gain and lift are for the page only."""
    histograms = best_model_first(view, view.results.histograms)
    has_gains = "curves" in view.sections and not view.printed
    class_choices = [choice for choice in store_curves(view) if choice.label is not None] if has_gains else []
    when_sure = abstaining.build_within(view, "calibration")
    if not (histograms or class_choices or when_sure):
        return None

    figures = []
    if diagram := reliability.figure(view):
        figures.append(diagram)
    if histograms:
        figures.append(histogram.figure(view, histograms))
    models = [scores.model for scores in histograms]
    is_asked_for = _wants_decision_curve(view)
    return {
        "models": models or scored_models(view),
        "figures": figures,
        "model_choices": [view.model_cell(model) for model in models],
        "losses": _loss_table(view),
        "decision": decision_curve.figure(view) if is_asked_for or not view.printed else None,
        "abstaining": when_sure,
        "is_asked_for": is_asked_for,
        "gains": gain.figures(view, class_choices) if class_choices else [],
    }
