"""The section of PR and ROC curves, with the controls for a threshold."""

from reportgen.render.charts.figure import Choice, Figure
from reportgen.render.sections import abstaining
from reportgen.render.sections.common import cut_for_print
from reportgen.render.sections.curves import threshold
from reportgen.render.sections.curves.stored import area_metrics, scored_models, store_curves
from reportgen.render.tables import Table
from reportgen.render.view import Values, View
from reportgen.render.wording.pooling import describe_means
from reportgen.tasks.task import RARE_SHARE
from reportgen.words import numbers

_MOST_PRINTED_MODELS = 6
_PRINTED_CHOICES = 2  # The page shows one at a time, with a picker.


def _figure(view: View, kind: str, choice: Choice, *, with_guide: bool) -> Figure:
    """Draw the PR or the ROC curves of one class. Only the page has a cursor and bands."""
    data = {"curves": "curves:{}", "marks": "marks:{}"}
    if not view.printed:
        data["cursor"] = "cursor"
        if kind == "roc":
            data["bands"] = "bands:{}"
    return Figure(
        kind=kind,
        data=data,
        words=view.store.words[f"{kind}:{choice.value}"],
        guide=view.say(f"curves.{kind}_guide") if with_guide else "",
        height=280 if view.printed else 320,
        variant=choice.value,
        follows="class",
        has_legend=True,
    )


def _figure_pairs(view: View, choices: list[Choice]) -> list[list[Figure]]:
    """Draw PR beside ROC for the first choices, or else PR alone. Only the first says how to read them."""
    is_one_class = len(view.results.classes) == 1  # The micro average is then the same curve.
    shown = choices[: _PRINTED_CHOICES if view.printed and not is_one_class else 1]
    kinds = area_metrics(view)
    figures = [_figure(view, kind, choice, with_guide=choice is shown[0]) for choice in shown for kind in kinds]
    return [figures[first : first + 2] for first in range(0, len(figures), 2)]


def _without_scores(view: View) -> str:
    """Name the models whose spans have no scores."""
    if not view.task.has_spans:
        return ""
    unscored = [model for model in view.ranked if view.estimates.pooled(model, "average_precision_micro") is None]
    if not unscored:
        return ""
    names = [view.short(model) for model in unscored[:_MOST_PRINTED_MODELS]]
    return view.say("curves.unscored", models=view.say.series(names, len(unscored)))


def _advice(view: View) -> str:
    """Say which of the two curves to read first."""
    of_classes = [curve for curve in view.results.curves if curve.label is not None]
    if not (view.task.has_positive_class and of_classes):
        return view.say("curves.one_against_rest")
    curve = of_classes[0]
    positive_share = curve.positives / ((curve.positives + curve.negatives) or 1)
    key = "curves.read_pr" if positive_share < RARE_SHARE else "curves.read_roc"
    return view.say(key, share=numbers.percent(positive_share))


def _mean_areas_table(view: View, models: list[str]) -> Table | None:
    """Tabulate the areas averaged over classes, unless the captions or the table of classes hold them."""
    if view.task.has_positive_class or not view.has_rivals:
        return None
    metrics = view.available(
        f"{area}_{average}" for area in area_metrics(view).values() for average in ("macro", "micro")
    )
    if not metrics:
        return None
    shown = cut_for_print(view, models, _MOST_PRINTED_MODELS)
    fewer_models = view.say.showing("table.best_models", len(shown), len(models))
    return view.metric_table(shown, metrics, view.say.join(describe_means(view, metrics), fewer_models))


def build(view: View) -> Values | None:
    """Build the section, if there are scores."""
    choices = store_curves(view)
    if not choices:
        return None
    models = scored_models(view)
    first_label = choices[0].label
    build_thresholds = threshold.build_for_print if view.printed else threshold.build_controls
    return {
        "advice": view.say.join(_advice(view), _without_scores(view)),
        "models": models,
        "pairs": _figure_pairs(view, choices),
        "has_micro": any(choice.label is None for choice in choices),
        "has_bands": any(curve.band for curve in view.results.curves),
        "areas": _mean_areas_table(view, models),
        "threshold": build_thresholds(view, first_label, models),
        "abstaining": abstaining.build_within(view, "curves"),
    }
