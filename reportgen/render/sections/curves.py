"""PR and ROC curves. The threshold and calibration sections draw the same data."""

from collections import defaultdict
from typing import Any, NamedTuple

from reportgen.render import numbers
from reportgen.render.charts.figure import Figure, Rows, Store
from reportgen.render.tables import Cell, Grid
from reportgen.render.text import short
from reportgen.render.view import MANY_CLASSES, View
from reportgen.results.records import Curve

_MOST_POINTS = 70_000  # about a megabyte of page
_MOST_PRINTED = 6
_MICRO = "micro"


class Choice(NamedTuple):
    value: str
    title: str
    label: str | None


def _curve_row(store: Store, curve: Curve) -> dict[str, Any]:
    """It starts at the origin, where precision is that of the first real point."""
    first = curve.tp[0] / ((curve.tp[0] + curve.fp[0]) or 1)
    thresholds = [float(f"{value:.5g}") if abs(value - 1) > 1e-4 else value for value in curve.thresholds]
    tp, fp = (
        [0, *(value if isinstance(value, int) else float(f"{value:.7g}") for value in own)]
        for own in (curve.tp, curve.fp)
    )
    return store.row(
        curve.model, P=curve.positives, N=curve.negatives, first=round(first, 5), t=[None, *thresholds], tp=tp, fp=fp
    )


def _marks(view: View, store: Store, curves: list[Curve]) -> Rows:
    """Where the predictions themselves lie."""
    rows = []
    for own in curves:
        labels = view.results.classes if own.label is None else [own.label]  # The micro average adds the counts.
        counts = [[view.estimates.value(own.model, metric, label) for label in labels] for metric in ("tp", "fp")]
        if None not in counts[0]:
            tp, fp = (sum(filter(None, each)) for each in counts)
            rows.append(store.row(own.model, P=own.positives, N=own.negatives, tp=tp, fp=fp))
    return rows


def choices(view: View, store: Store) -> list[Choice]:
    """Stores the curves that the page has room for, the weakest classes first, and names them."""
    by_label = defaultdict(list)
    for curve in view.results.curves:
        by_label[curve.label].append(curve)
    explored = {grid.label for grid in view.results.threshold_grids}
    number = {label: str(at) for at, label in enumerate(view.results.classes)}
    weakest = view.weakest_first(view.ranked[0], ("average_precision",))
    result, points = list[Choice](), 0
    for label in (own for own in (None, *weakest) if own in by_label):
        points += sum(len(curve.tp) + 6 for curve in by_label[label])
        if points <= _MOST_POINTS or label in explored or not result:
            value = _MICRO if label is None else number[label]
            if f"curves:{value}" not in store.data:
                store.add(f"curves:{value}", [_curve_row(store, curve) for curve in by_label[label]])
                store.add(f"marks:{value}", _marks(view, store, by_label[label]))
            result.append(Choice(value, view.say("classes.micro") if label is None else short(label), label))
    return result


def pair(view: View, variant: str, marks: str = "marks:{}", small: bool = False) -> list[Figure]:
    data = {"curves": "curves:{}", "marks": marks}
    return [
        Figure(
            kind,
            data,
            "" if small else view.say(f"curves.{kind}_caption"),
            view.say(f"curves.{kind}"),
            height=225 if small else 310,
            variant=variant,
        )
        for kind in ("pr", "roc")
    ]


def scored_models(view: View) -> list[str]:
    drawn = {curve.model for curve in view.results.curves}
    return [model for model in view.ranked if model in drawn]


def _areas(view: View) -> Grid:
    suffixes = [""] if view.is_binary else ["_macro", "_micro"]
    metrics = view.available(
        [base + suffix for base in ("average_precision", "roc_auc") for suffix in suffixes] + ["break_even", "ks"]
    )
    models = scored_models(view)
    columns = [view.best_cells([view.estimates.get(model, metric) for model in models]) for metric in metrics]
    rows: list[list[Cell]] = [[view.model_cell(model), *cells] for model, *cells in zip(models, *columns, strict=True)]
    return Grid([view.say("table.model"), *map(view.heading, metrics)], rows)


def _advice(view: View) -> str:
    curve = next((own for own in view.results.curves if own.label is not None), None)
    if not view.is_binary or curve is None:
        return view.say("curves.one_against_rest")
    share = curve.positives / ((curve.positives + curve.negatives) or 1)
    return view.say("curves.read_pr" if share < 0.2 else "curves.read_roc", share=numbers.percent(share))


def build(view: View, store: Store) -> dict[str, Any] | None:
    offered = choices(view, store)
    if not offered:
        return None
    count = len({curve.label for curve in view.results.curves} - {None})
    first, others = offered[0], offered[1 : _MOST_PRINTED + 1]
    shown = sum(own.label is not None for own in ([first, *others] if view.printed else offered))
    if len(offered) <= MANY_CLASSES:
        offered = sorted(offered, key=lambda own: -1 if own.label is None else int(own.value))
    return {
        "advice": _advice(view),
        "models": scored_models(view),
        "choices": offered,
        "first": first,
        "figures": pair(view, first.value),
        "others": [(own, pair(view, own.value, small=True)) for own in others] if view.printed else [],
        "remark": view.say("table.weakest", shown=shown, count=f"{count:,}") if shown < count else "",
        "areas": _areas(view),
    }
