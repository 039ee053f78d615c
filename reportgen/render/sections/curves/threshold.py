"""The controls for a threshold, which sit under the curves; in print, tables instead."""

from itertools import pairwise
from typing import NamedTuple

from reportgen.render.sections.curves.operating_points import point_table, readings, recall_table
from reportgen.render.sections.curves.stored import variant_of
from reportgen.render.tables import Table
from reportgen.render.view import Values, View
from reportgen.results.records import ThresholdGrid
from reportgen.rules import parse_rule
from reportgen.words import numbers

_MOST_PRINTED_CLASSES = 3


def _grids_by_label(view: View) -> dict[str | None, ThresholdGrid]:
    return {grid.label: grid for grid in view.results.threshold_grids if grid.counts}


class _Points(NamedTuple):
    """One class's table of operating points."""

    name: str
    is_pooled: bool  # It is of all classes together.
    variant: str
    table: Table


def _point_tables(view: View, grids: list[ThresholdGrid]) -> list[_Points]:
    """Tabulate each grid's operating points."""
    return [
        _Points(
            name=view.class_cell(grid.label).text,
            is_pooled=grid.label is None,
            variant=variant_of(view, grid.label),
            table=point_table(view, grid),
        )
        for grid in grids
    ]


def _reading_headings(view: View) -> dict[str, str]:
    """Name the columns of readings, in their order."""
    metrics = ("tp", "fp", "fn", "tn", "precision", "recall", "fpr")
    headings = {name: view.heading(name) for name in view.task.metrics_among(metrics)}
    return headings | {"f": "F1", "cost": view.say("threshold.cost")}


def _packed(counts: list[float]) -> Values:
    """Give whole counts as the steps between them, which take half the room."""
    if all(isinstance(count, int) for count in counts):
        return {"steps": [count - following for count, following in pairwise([*counts, 0])]}
    return {"counts": counts}


def _store_grid(view: View, grid: ThresholdGrid) -> None:
    """Give the page's script one class's counts at each threshold."""
    store = view.store
    counts = [store.row(of_model.model, tp=_packed(of_model.tp), fp=_packed(of_model.fp)) for of_model in grid.counts]
    # Reports of format version 1 may lack their operating points among the grid's thresholds.
    points = [
        store.row(point.model, t=point.threshold, tp=point.tp, fp=point.fp)
        for point in grid.points
        if point.threshold and not point.places
    ]
    stored = {
        "thresholds": grid.thresholds,
        "start": grid.start,
        "complete": grid.complete,
        "counts": counts,
        "points": points,
    }
    store.add(f"grid:{variant_of(view, grid.label)}", [stored])


def build_controls(view: View, label: str | None, models: list[str]) -> Values:
    """Build the controls as they start, on the class `label`, and store what they need for any other."""
    grids = _grids_by_label(view)
    for grid in grids.values():
        _store_grid(view, grid)
    view.store.facts["costs"] = view.results.settings.costs or (1, 1)
    if None in grids:
        view.store.facts["startsPooled"] = True

    start = ""
    first_readings = {}
    if first_grid := grids.get(label):
        start = numbers.exact(first_grid.thresholds[first_grid.start])
        first_readings = {counts.model: readings(view, counts, first_grid.start) for counts in first_grid.counts}
    return {
        "start": start,
        "headings": _reading_headings(view),
        "rows": [(view.model_cell(model), first_readings.get(model, {})) for model in models],
        "points": _point_tables(view, list(grids.values())),
        "is_asked_for": any(point.is_asked_for for grid in grids.values() for point in grid.points),
    }


def _has_own_target(grid: ThresholdGrid) -> bool:
    """Tell whether a rule names this class, as `recall[cat]>=0.9` does."""
    targets = [parse_rule(point.rule) for point in grid.points if point.kind == "target"]
    return any(target.label is not None for target in targets)


def build_for_print(view: View, label: str | None, models: list[str]) -> Values:
    """Build the tables of the class `label`, and of those that a target names."""
    grids = _grids_by_label(view)
    with_targets = [grid.label for grid in grids.values() if _has_own_target(grid)]
    wanted = dict.fromkeys([label, *with_targets])
    shown = [grids[name] for name in wanted if name in grids][:_MOST_PRINTED_CLASSES]
    of_leader = [curve for curve in view.results.curves if curve.label == label and curve.model == models[0]]
    return {
        "points": _point_tables(view, shown),
        "stops": recall_table(view, of_leader[0]) if of_leader else None,
    }
