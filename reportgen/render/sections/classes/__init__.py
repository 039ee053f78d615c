"""The Per class section: each class's numbers, their averages, and the remaining overall metrics."""

from dataclasses import replace

from reportgen.render.sections.classes.one_model import class_table
from reportgen.render.sections.classes.other_metrics import other_class_metrics, overall_table
from reportgen.render.sections.side_by_side import MOST_MODELS, describe_columns, side_by_side
from reportgen.render.tables import Pane, Table
from reportgen.render.view import MANY_CLASSES, Values, View

__all__ = ["build", "class_table", "overall_table"]

_RATES = ("precision", "recall", "f1")
_AREAS = ("roc_auc", "average_precision")
_UNDER_CALIBRATION = ("ece", "brier", "log_loss")
_MOST_PRINTED_OF_MANY = 15  # the weakest classes, where they do not all fit
_MOST_ROWS_WITH_INTERVALS = 10 * MANY_CLASSES  # in all models' tables of other rates together


def _main_labels(view: View, model: str) -> list[str]:
    """List the classes of the main table: all of them, or in print the model's weakest of many."""
    class_count = len(view.results.classes)
    if view.printed and class_count > MANY_CLASSES:
        return view.classes_within(model, _MOST_PRINTED_OF_MANY)
    return view.classes_within(model, class_count)


def _main_table(view: View) -> Table:
    """Set the best models side by side. One model alone has room for its areas too."""
    say = view.say
    with_predictions = view.models_with("tp", view.weakest_class)
    candidates = with_predictions or view.ranked
    models = candidates[:MOST_MODELS]
    leader_has_curves = any(curve.model == models[0] for curve in view.results.curves)
    metrics: tuple[str, ...]
    if not with_predictions:
        metrics = _AREAS
    elif len(models) == 1 and leader_has_curves:
        metrics = (*_RATES, *view.task.metrics_among(_AREAS))
    else:
        metrics = _RATES

    table = side_by_side(view, models, metrics, _main_labels(view, models[0]))
    how_to_read = say("classes.side_by_side") if len(models) > 1 else say("summary.intervals", level=view.level)
    whose_sizes = say("classes.sizes", model=view.short(models[0])) if view.differ_in_rows(models) else ""
    return replace(table, caption=say.join(how_to_read, describe_columns(view, models, candidates), whose_sizes))


def _panes(view: View) -> list[Pane]:
    """Give each model its classes with intervals, if the main table has none, and with their other rates."""
    classes = view.results.classes
    with_predictions = view.models_with("tp", classes[0])
    other_metrics = other_class_metrics(view)
    has_room_for_intervals = len(classes) * len(view.ranked) <= _MOST_ROWS_WITH_INTERVALS
    panes = []
    for model in view.ranked:
        tables = []
        if view.has_rivals:
            tables.append(class_table(view, model))
        if model in with_predictions:
            tables.append(class_table(view, model, other_metrics, intervals=has_room_for_intervals))
        if tables:
            panes.append(Pane(view.model_cell(model), tables))
    return panes


def _explain_averages(view: View) -> str:
    """Say how the macro and the micro averages are defined, if the report has them."""
    if not view.available(["f1_macro"]):
        return ""
    if view.task.has_one_label and not view.has_invalid_answers:  # An invalid answer is a miss, and no false alarm.
        micro = "classes.micro_accuracy"
    elif view.available(["f1_samples"]):
        micro = "classes.micro_samples"
    else:
        micro = "classes.micro_counts"
    return view.say.join(view.say("classes.two_macros"), view.say(micro))


def build(view: View) -> Values:
    """Build the section. A binary report folds away the averages over its two classes."""
    table = _main_table(view)
    folded_averages = None
    if view.task.has_positive_class and table.foot:
        support_column = 1
        folded_averages = replace(table, rows=table.foot, foot=[], caption="").without_column(support_column)
        table = replace(table, foot=[])

    has_calibration_section = bool(view.results.calibrations) and view.shows("calibration")
    with_pairs = view.shows_details("classes")
    return {
        "table": table,
        "averages": folded_averages,
        "of_averages": _explain_averages(view),
        "panes": [] if view.printed else _panes(view),
        "overall": overall_table(
            view, elsewhere=_UNDER_CALIBRATION if has_calibration_section else (), with_pairs=with_pairs
        ),
        "has_pairs": with_pairs and bool(view.available(["precision_ovo", "roc_auc_ovo"])),
    }
