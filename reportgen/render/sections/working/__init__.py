"""The working, for --explain: each formula with the user's own counts."""

from reportgen.render.sections.working import averages, curves, rates
from reportgen.render.tables import Pane
from reportgen.render.view import Values, View

_MOST_MODELS = 6
_MOST_PRINTED_MODELS = 1


def _of_model(view: View, model: str) -> Values:
    """Work out one model's numbers: from its counts, over its folds or data sets, and along its curves."""
    study = view.study
    label = view.weakest_class
    groups = study.averaged or study.seeds
    has_counts = view.estimates.pooled(model, "tp", label) is not None
    is_one_run = not study.seeds  # With seeds, the report's numbers are means over runs, which no one matrix gives.
    return {
        "counts": rates.build(view, model, label) if has_counts and is_one_run else None,
        "matrices": averages.over_matrices(view, model, groups) if groups else None,
        "curves": curves.build(view, model, label) if is_one_run else None,
    }


def _caveat(view: View) -> str:
    """Say why the steps do not lead to the summary's numbers, where those are means."""
    if view.study.seeds:
        return view.say("working.seeds")
    if view.study.judged_over:
        return view.say("working.pooled")
    return ""


def build(view: View) -> Values | None:
    """Build the section, if it was asked for."""
    presentation = view.results.presentation
    if not (presentation.explain or "working" in presentation.sections):
        return None
    models = view.ranked[: _MOST_PRINTED_MODELS if view.printed else _MOST_MODELS]
    fewer_models = view.say.showing("table.best_models", len(models), len(view.ranked))
    return {
        "panes": [Pane(view.model_cell(model), _of_model(view, model)) for model in models],
        "remark": view.say.join(_caveat(view), fewer_models),
    }
