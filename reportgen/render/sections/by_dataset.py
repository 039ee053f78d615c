"""The matrices and the per-class tables of data sets that have different classes, one data set at a time."""

from msgspec.structs import replace

from reportgen.render.sections.classes.other_metrics import overall_table
from reportgen.render.sections.common import best_model_first, cut_for_print
from reportgen.render.sections.matrix import confusions
from reportgen.render.sections.matrix.counts import Counts
from reportgen.render.sections.matrix.heat_map import heat_map
from reportgen.render.sections.side_by_side import MOST_MODELS, side_by_side
from reportgen.render.tables import Pane
from reportgen.render.view import MANY_CLASSES, Values, View
from reportgen.results.records import DatasetClasses

_RATES = ("precision", "recall", "f1")
_MOST_MATRICES = 3  # of one data set, on the page
_MOST_PRINTED_DATASETS = 4
_MOST_PRINTED_CLASSES = 15


def views(view: View) -> dict[str, View]:
    """Return a view of each data set as a task of its own, by its name. There are none if they are one task."""
    return {dataset.group: _view_of(view, dataset) for dataset in view.results.by_dataset}


def _view_of(view: View, dataset: DatasetClasses) -> View:
    """Narrow a report to one data set's classes, matrices and rates. The models keep their order and their marks."""
    narrowed = replace(
        view.results,
        classes=dataset.classes,
        matrices=dataset.matrices,
        estimates=dataset.estimates,
        by_dataset=[dataset],
        verdict=replace(view.results.verdict, by=None),
        findings=[],
    )
    part = View(narrowed, printed=view.printed, whole=view.whole)
    present = {estimate.model for estimate in dataset.estimates}
    part.ranked = view.best_first(present)
    part.store = view.store
    return part


def scope(view: View) -> str:
    """Say why the data sets are shown apart, and what their numbers are of."""
    sentences = [view.say("scope.by_dataset")]
    if view.study.folds:
        sentences.append(view.say("scope.own_folds"))
    if view.study.seeds:
        sentences.append(view.say("scope.own_seeds"))
    return view.say.join(*sentences)


def _shown(view: View) -> tuple[list[tuple[str, View]], str]:
    """List the data sets that there is room for, and say if that is not all."""
    parts = list(views(view).items())
    shown = cut_for_print(view, parts, _MOST_PRINTED_DATASETS)
    return shown, view.say.showing("ranking.first_sets", len(shown), len(parts))


def _heat_maps(part: View) -> list[Pane]:
    """Lay out the best models' matrices on one data set."""
    panes = []
    for matrix in best_model_first(part, part.results.matrices)[: 1 if part.printed else _MOST_MATRICES]:
        counts = Counts(matrix, len(part.results.classes))
        content = {"heat_map": heat_map(part, counts), "errors": confusions.describe_errors(part, counts)}
        panes.append(Pane(part.model_cell(matrix.model), content))
    return panes


def matrices(view: View) -> Values | None:
    """Build the Confusion matrix section, if there are predictions."""
    shown, remark = _shown(view)
    datasets = [{"name": view.short(name), "heat_maps": _heat_maps(part)} for name, part in shown]
    if not any(dataset["heat_maps"] for dataset in datasets):
        return None
    return {"datasets": datasets, "remark": remark, "overall": None}


def classes(view: View) -> Values:
    """Build the Per class section."""
    shown, remark = _shown(view)
    datasets = []
    for name, part in shown:
        count = len(part.results.classes)
        most = _MOST_PRINTED_CLASSES if part.printed and count > MANY_CLASSES else count
        table = side_by_side(part, part.ranked[:MOST_MODELS], _RATES, part.classes_within(part.ranked[0], most))
        datasets.append({"name": view.short(name), "table": table})
    return {"datasets": datasets, "remark": remark, "overall": overall_table(view)}
