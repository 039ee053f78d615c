"""PR and ROC curves. The threshold and calibration sections draw the same data."""

from collections import defaultdict

from reportgen.render import numbers
from reportgen.render.charts.figure import Choice, Figure, Rows
from reportgen.render.text import short
from reportgen.render.view import MANY_CLASSES, Values, View
from reportgen.results.records import Curve

_MOST_POINTS = 70_000  # about a megabyte of page
_MOST_PRINTED = 6


def _round_counts(counts: list[float]) -> list[float]:
    return [count if isinstance(count, int) else float(f"{count:.7g}") for count in counts]


def _curve_row(view: View, curve: Curve) -> Values:
    """Give a curve's data from the origin, where precision is that of the first real point."""
    first = round(curve.tp[0] / ((curve.tp[0] + curve.fp[0]) or 1), 5)
    thresholds = [float(f"{value:.5g}") if abs(value - 1) > 1e-4 else value for value in curve.thresholds]
    points = {"t": [None, *thresholds], "tp": _round_counts([0, *curve.tp]), "fp": _round_counts([0, *curve.fp])}
    return view.store.row(curve.model, P=curve.positives, N=curve.negatives, first=first, **points)


def _marks(view: View, curves: list[Curve]) -> Rows:
    """Locate the predictions themselves on the curves' axes."""
    rows = []
    for curve in curves:
        labels = view.results.classes if curve.label is None else [curve.label]  # The micro average adds the counts.
        counts = [[view.estimates.value(curve.model, metric, label) for label in labels] for metric in ("tp", "fp")]
        if None not in counts[0]:
            tp, fp = (sum(filter(None, each)) for each in counts)
            rows.append(view.store.row(curve.model, P=curve.positives, N=curve.negatives, tp=tp, fp=fp))
    return rows


def choices(view: View) -> list[Choice]:
    """Store the curves that the page has room for, the weakest classes first, and name them."""
    by_label = defaultdict(list)
    for curve in view.results.curves:
        by_label[curve.label].append(curve)
    explored = {grid.label for grid in view.results.threshold_grids}
    number = {label: str(at) for at, label in enumerate(view.results.classes)}
    weakest = view.weakest_first(view.ranked[0], ("average_precision",))
    result = list[Choice]()
    points = 0
    for label in (None, *weakest):
        curves = by_label[label]
        points += sum(len(curve.tp) + 6 for curve in curves)
        if curves and (points <= _MOST_POINTS or label in explored or not result):
            value = "micro" if label is None else number[label]
            if f"curves:{value}" not in view.store.data:
                view.store.add(f"curves:{value}", [_curve_row(view, curve) for curve in curves])
                view.store.add(f"marks:{value}", _marks(view, curves))
            result.append(Choice(value, view.say("classes.micro") if label is None else short(label), label))
    return result


def pr_and_roc(view: View, choice: Choice, height: int, captions: str = "", marks: str = "marks:{}") -> list[Figure]:
    """Describe a class's two charts. `captions` names the section whose captions they get."""
    data = {"curves": "curves:{}", "marks": marks}
    figures = []
    for kind in ("pr", "roc"):
        caption = view.say(f"{captions}.{kind}_caption") if captions else ""
        figures.append(Figure(kind, data, caption, view.say(f"curves.{kind}"), height=height, variant=choice.value))
    return figures


def scored_models(view: View) -> list[str]:
    """List the models that have curves, best first."""
    return view.best_first({curve.model for curve in view.results.curves})


def classes_remark(view: View, shown: int) -> str:
    """Say so if only some of the classes with curves are shown."""
    return view.say.showing("table.weakest", shown, len({curve.label for curve in view.results.curves} - {None}))


def _advice(view: View) -> str:
    curve = next((curve for curve in view.results.curves if curve.label is not None), None)
    if not view.is_binary or curve is None:
        return view.say("curves.one_against_rest")
    share = curve.positives / ((curve.positives + curve.negatives) or 1)
    return view.say("curves.read_pr" if share < 0.2 else "curves.read_roc", share=numbers.percent(share))


def build(view: View) -> Values | None:
    """Build the section, if there are scores."""
    offered = choices(view)
    if not offered:
        return None
    shown = offered[: _MOST_PRINTED + 1] if view.printed else offered
    if len(offered) <= MANY_CLASSES:
        offered = sorted(offered, key=lambda choice: -1 if choice.label is None else int(choice.value))
    suffixes = [""] if view.is_binary else ["_macro", "_micro"]
    areas = [base + suffix for base in ("average_precision", "roc_auc") for suffix in suffixes]
    return {
        "advice": _advice(view),
        "models": scored_models(view),
        "choices": offered,
        "first": shown[0],
        "figures": pr_and_roc(view, shown[0], 310, "curves"),
        "others": [(choice, pr_and_roc(view, choice, 225)) for choice in shown[1:] if view.printed],
        "remark": classes_remark(view, sum(choice.label is not None for choice in shown)),
        "areas": view.metric_table(scored_models(view), view.available([*areas, "break_even", "ks"])),
    }
