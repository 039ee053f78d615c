"""PR and ROC curves. The calibration section draws gain and lift from the same data."""

from collections import defaultdict
from itertools import zip_longest

from reportgen.render.charts.figure import Choice, Figure, Rows, Words
from reportgen.render.sections import threshold
from reportgen.render.view import Values, View
from reportgen.results.records import Curve
from reportgen.words import numbers
from reportgen.words.numbers import rounded_down

_MOST_POINTS = 60_000  # about a megabyte of page
_AREAS = {"pr": "average_precision", "roc": "roc_auc"}
MICRO = "micro"


def _round_counts(counts: list[float]) -> list[float]:
    return [count if isinstance(count, int) else float(f"{count:.7g}") for count in counts]


def _curve_row(view: View, curve: Curve) -> Values:
    """Give a curve's data from the origin, where precision is that of the first real point."""
    first = round(curve.tp[0] / ((curve.tp[0] + curve.fp[0]) or 1), 5)
    thresholds = [rounded_down(*pair) for pair in zip_longest(curve.thresholds, curve.places)]
    points = {"t": [None, *thresholds], "tp": _round_counts([0, *curve.tp]), "fp": _round_counts([0, *curve.fp])}
    return view.store.row(curve.model, P=curve.positives, N=curve.negatives, first=first, **points)


def _marks(view: View, curves: list[Curve]) -> Rows:
    """Locate the predictions themselves on the curves' axes."""
    rows = []
    for curve in curves:
        labels = view.results.classes if curve.label is None else [curve.label]  # The micro average adds the counts.
        counts = [
            [view.estimates.pooled_value(curve.model, metric, label) for label in labels] for metric in ("tp", "fp")
        ]
        if None not in counts[0]:
            tp, fp = (sum(filter(None, each)) for each in counts)
            rows.append(view.store.row(curve.model, P=curve.positives, N=curve.negatives, tp=tp, fp=fp))
    return rows


def titled(view: View, key: str, label: str | None) -> str:
    """Give a chart's title with the class that it is of."""
    subject = view.say("classes.micro") if label is None else view.quote(label)
    return view.say("curves.titled", title=view.say(key), subject=subject)


def _words(view: View, kind: str, curves: list[Curve]) -> Words:
    """Give the areas under a class's curves, the largest first."""
    label, metric = curves[0].label, _AREAS[kind]
    key = (f"{metric}_micro", None) if label is None else (metric, label)
    found = [(area, c.model) for c in curves if (area := view.estimates.pooled_value(c.model, *key)) is not None]
    areas = {model: view.number(area) for area, model in sorted(found, key=lambda pair: -pair[0])}
    name = view.say.metric(metric)
    named = [view.say("curves.area_of", model=view.short(model, 24), value=text) for model, text in areas.items()]
    caption = view.say("curves.areas", metric=name, areas=view.say.series(named[:4], len(named))) if named else ""
    if len(areas) == 1 and not view.has_rivals:
        caption = view.say("curves.area", metric=name, value=next(iter(areas.values())))
    entries = {view.index[model]: f"{name} {text}" for model, text in areas.items()}
    return Words(titled(view, f"curves.{kind}", label), caption, entries)


def _store(view: View, variant: str, curves: list[Curve]) -> None:
    store = view.store
    store.add(f"curves:{variant}", [_curve_row(view, curve) for curve in curves])
    store.add(f"marks:{variant}", _marks(view, curves))
    bands = [store.row(c.model, shown_fpr=c.band.fpr, recall=c.band.low, high=c.band.high) for c in curves if c.band]
    if bands and not view.printed:
        store.add(f"bands:{variant}", bands)
    for kind in _AREAS:
        store.describe(kind, variant, _words(view, kind, curves))


def by_label(view: View) -> dict[str | None, list[Curve]]:
    """Group the curves by class, each class's best model first."""
    found, rank = defaultdict(list), {model: at for at, model in enumerate(view.ranked)}
    for curve in sorted(view.results.curves, key=lambda curve: rank[curve.model]):
        found[curve.label].append(curve)
    return dict(found)


def choices(view: View) -> list[Choice]:
    """Store the curves that there is room for: the report's own class, the micro average, and then the weakest."""
    curves, explored = by_label(view), {grid.label for grid in view.results.threshold_grids}
    ordered = dict.fromkeys([view.weakest_class, None, *view.weakest_first(view.ranked[0], ("average_precision",))])
    result, points = list[Choice](), 0
    for label in filter(curves.__contains__, ordered):
        points += sum(len(curve.tp) + 16 for curve in curves[label])
        if len(result) < 2 or (not view.printed and (points <= _MOST_POINTS or label in explored or view.whole)):
            variant = MICRO if label is None else str(view.class_index[label])
            if f"curves:{variant}" not in view.store.data:
                _store(view, variant, curves[label])
            result.append(Choice(variant, view.say("classes.micro") if label is None else view.short(label), label))
    return result


def _figures(view: View, choice: Choice, with_guides: bool = True) -> list[Figure]:
    data = {"curves": "curves:{}", "marks": "marks:{}"}
    data |= {} if view.printed else {"cursor": "cursor"}
    return [
        Figure(
            kind,
            data | {"bands": "bands:{}"} if kind == "roc" and not view.printed else data,
            view.store.words[f"{kind}:{choice.value}"],
            view.say(f"curves.{kind}_guide") if with_guides else "",
            height=280 if view.printed else 320,
            variant=choice.value,
            follows="class",
            has_legend=True,
        )
        for kind in _AREAS
    ]


def scored_models(view: View) -> list[str]:
    """List the models that have curves, best first."""
    return view.best_first({curve.model for curve in view.results.curves})


def _advice(view: View) -> str:
    curve = next((curve for curve in view.results.curves if curve.label is not None), None)
    if not view.task.has_positive_class or curve is None:
        return view.say("curves.one_against_rest")
    share = curve.positives / ((curve.positives + curve.negatives) or 1)
    return view.say("curves.read_pr" if share < 0.2 else "curves.read_roc", share=numbers.percent(share))


def build(view: View) -> Values | None:
    """Build the section, if there are scores."""
    offered, models = choices(view), scored_models(view)
    if not offered:
        return None
    areas = view.available(base + suffix for base in _AREAS.values() for suffix in ("_macro", "_micro"))
    is_elsewhere = view.task.has_positive_class or not view.has_rivals  # in the captions, or in the table of classes
    return {
        "advice": _advice(view),
        "models": models,
        "pairs": [_figures(view, each, each is offered[0]) for each in offered[: 2 if view.printed else 1]],
        "has_micro": any(choice.label is None for choice in offered),
        "has_bands": any(curve.band for curve in view.results.curves),
        "areas": None if is_elsewhere else view.metric_table(models[: 6 if view.printed else None], areas),
        "threshold": threshold.build(view, offered[0].label, models),
    }
