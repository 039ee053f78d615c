"""The threshold controls, which sit with the curves."""

from itertools import pairwise

from reportgen.render.sections.operating_points import point_table, recall_table
from reportgen.render.view import Values, View
from reportgen.results.records import GridCounts, ThresholdGrid
from reportgen.words import numbers

READINGS = ("tp", "fp", "fn", "tn", "precision", "recall", "fpr", "f", "cost")


def _readings(view: View, counts: GridCounts, stop: int) -> dict[str, str]:
    """Format what the controls show at first. `scripts/threshold.js` does the same as they are used."""
    tp, fp = counts.tp[stop], counts.fp[stop]
    fn, tn = max(0, counts.positives - tp), max(0, counts.negatives - fp)
    fp_cost, fn_cost = view.results.settings.costs or (1.0, 1.0)
    amounts = {"tp": tp, "fp": fp, "fn": fn, "tn": tn, "cost": fp_cost * fp + fn_cost * fn}
    ratios = {
        "precision": (tp, tp + fp),
        "recall": (tp, tp + fn),
        "fpr": (fp, fp + tn),
        "f": (2 * tp, 2 * tp + fp + fn),
    }
    texts = {name: view.number(top / bottom if bottom else None) for name, (top, bottom) in ratios.items()}
    return texts | {name: numbers.amount(amount) for name, amount in amounts.items()}


def _packed(counts: list[float]) -> Values:
    """Give whole counts as the steps between them, which take half the room."""
    if all(isinstance(count, int) for count in counts):
        return {"steps": [a - b for a, b in pairwise([*counts, 0])]}
    return {"counts": counts}


def _store_grid(view: View, grid: ThresholdGrid) -> None:
    counts = [view.store.row(each.model, tp=_packed(each.tp), fp=_packed(each.fp)) for each in grid.counts]
    stops = {"thresholds": grid.thresholds, "start": grid.start, "complete": grid.complete, "counts": counts}
    # Reports of format version 1 may lack their operating points among the stops.
    points = [
        view.store.row(p.model, t=p.threshold, tp=p.tp, fp=p.fp) for p in grid.points if p.threshold and not p.places
    ]
    view.store.add(f"grid:{view.class_index[grid.label]}", [stops | {"points": points}])


def build(view: View, label: str | None, models: list[str]) -> Values:
    """Build the controls as they start, on one class; for print, that class's tables."""
    grids = {grid.label: grid for grid in view.results.threshold_grids if grid.counts}
    is_asked_for = any(point.kind in ("target", "cost") for grid in grids.values() for point in grid.points)
    if view.printed:
        named = [name for name, grid in grids.items() if any("[" in point.rule for point in grid.points)]
        chosen = [grids[name] for name in dict.fromkeys([label, *named]) if name in grids][:3]
        curves = [curve for curve in view.results.curves if curve.label == label and curve.model == models[0]]
        points = [(view.class_cell(grid.label), point_table(view, grid)) for grid in chosen]
        return {"points": points, "stops": recall_table(view, curves[0]) if curves else None}
    for grid in grids.values():
        _store_grid(view, grid)
    view.store.facts["costs"] = view.results.settings.costs or (1, 1)
    first = grids.get(label or "")
    readings = {counts.model: _readings(view, counts, first.start) for counts in first.counts} if first else {}
    headings = {"f": "F1", "cost": view.say("threshold.cost")}
    return {
        "start": numbers.exact(first.thresholds[first.start]) if first else "",
        "headings": {name: headings.get(name) or view.heading(name) for name in READINGS},
        "rows": [(view.model_cell(model), readings.get(model, {})) for model in models],
        "points": [(view.class_cell(grid.label), point_table(view, grid)) for grid in grids.values()],
        "is_asked_for": is_asked_for,
    }
