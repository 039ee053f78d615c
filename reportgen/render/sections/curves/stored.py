"""The curves' data and words, as the page keeps them. Gain and lift are drawn from the same data."""

from collections import defaultdict
from itertools import zip_longest

from reportgen.catalogue import METRICS
from reportgen.render.charts.figure import Choice, Rows, Words
from reportgen.render.sections.common import best_model_first, cut_for_print
from reportgen.render.view import MetricKey, Values, View
from reportgen.render.wording.headlines import averaged_over
from reportgen.render.wording.pooling import describe_reversal
from reportgen.results.records import Curve
from reportgen.words import numbers

# Each kind of chart, and the metric that is the area under it.
_AREA_METRICS = {"pr": "average_precision", "roc": "roc_auc"}

_MICRO = "micro"  # the variant of the curves that pool all classes
_MOST_POINTS = 60_000  # about a megabyte of page
_POINTS_OF_OVERHEAD = 16  # that each curve counts for, besides its own
_ALWAYS_STORED = 2  # classes, however many points they have
_MOST_NAMED = 4  # in a caption
_NAME_WIDTH = 24


def area_metrics(view: View) -> dict[str, str]:
    """Give the kinds of chart that the task has, each with the metric that is the area under it."""
    return {kind: metric for kind, metric in _AREA_METRICS.items() if view.task.has_metric(METRICS[metric])}


def variant_of(view: View, label: str | None) -> str:
    """Name a class's data in the page. None stands for all classes together."""
    return _MICRO if label is None else str(view.class_index[label])


def _sizes(view: View, curve: Curve) -> Values:
    """Give a curve's numbers of positives and of negatives. Without the latter, a chart has no line of chance."""
    if view.task.has_true_negatives:
        return {"P": curve.positives, "N": curve.negatives}
    return {"P": curve.positives}


def scored_models(view: View) -> list[str]:
    """List the models that have curves, best first."""
    return view.best_first({curve.model for curve in view.results.curves})


def curves_by_label(view: View) -> dict[str | None, list[Curve]]:
    """Group the curves by class, each class's best model first. Those of the micro average are under None."""
    by_label = defaultdict(list)
    for curve in best_model_first(view, view.results.curves):
        by_label[curve.label].append(curve)
    return dict(by_label)


def title_of_class(view: View, key: str, label: str | None) -> str:
    """Give a chart's title with the class that it is of."""
    subject = view.pooled_name if label is None else view.quote(label)
    title = view.say("curves.titled", title=view.say(key), subject=subject)
    return view.say("scope.title", title=title) if view.study.judged_over else title  # It has little room.


def _shortened(counts: list[float]) -> list[float]:
    """Keep seven digits of weighted counts, so that they take less of the page."""
    return [count if isinstance(count, int) else float(f"{count:.7g}") for count in counts]


def _curve_row(view: View, curve: Curve) -> Values:
    """Give a curve's data from the origin, where precision is that of the first real point."""
    first_precision = curve.tp[0] / ((curve.tp[0] + curve.fp[0]) or 1)
    thresholds = [
        numbers.rounded_down(threshold, places) for threshold, places in zip_longest(curve.thresholds, curve.places)
    ]
    return view.store.row(
        curve.model,
        **_sizes(view, curve),
        first=round(first_precision, 5),
        t=[None, *thresholds],
        tp=_shortened([0, *curve.tp]),
        fp=_shortened([0, *curve.fp]),
    )


def _prediction_marks(view: View, curves: list[Curve]) -> Rows:
    """Locate the predictions themselves on the curves' axes, for the models that have any."""
    rows = []
    for curve in curves:
        labels = view.results.classes if curve.label is None else [curve.label]  # The micro average adds the counts.
        true_positives = [view.estimates.pooled_value(curve.model, "tp", label) for label in labels]
        false_positives = [view.estimates.pooled_value(curve.model, "fp", label) for label in labels]
        if None in true_positives:
            continue
        tp = sum(count for count in true_positives if count)
        fp = sum(count for count in false_positives if count)
        rows.append(view.store.row(curve.model, **_sizes(view, curve), tp=tp, fp=fp))
    return rows


def _bands(view: View, curves: list[Curve]) -> Rows:
    """Give the confidence bands of the ROC curves that have them."""
    return [
        view.store.row(curve.model, shown_fpr=curve.band.fpr, recall=curve.band.low, high=curve.band.high)
        for curve in curves
        if curve.band
    ]


def _area_key(metric: str, curve: Curve) -> MetricKey:
    """Name the area under a curve."""
    return (f"{metric}_micro", None) if curve.label is None else (metric, curve.label)


def _areas(view: View, metric: str, curves: list[Curve]) -> dict[str, str]:
    """Format the areas under one class's curves, by model, the largest first. Undefined ones are left out."""
    areas = {}
    for curve in curves:
        area = view.estimates.value(curve.model, *_area_key(metric, curve))
        if area is not None:
            areas[curve.model] = area
    largest_first = sorted(areas, key=lambda model: -areas[model])
    return {model: view.number(areas[model]) for model in largest_first}


def _describe_areas(view: View, metric_name: str, areas: dict[str, str]) -> str:
    """Give the largest areas, with their models if there are several."""
    say = view.say
    if not areas:
        return ""
    if not view.has_rivals:
        (area,) = areas.values()
        return say("curves.area", metric=metric_name, value=area)
    items = [say("curves.area_of", model=view.short(model, _NAME_WIDTH), value=area) for model, area in areas.items()]
    return say("curves.areas", metric=metric_name, areas=say.series(items[:_MOST_NAMED], len(items)))


def _words(view: View, kind: str, curves: list[Curve]) -> Words:
    """Give the title, the caption and the legend's entries of one class's chart."""
    metric = _AREA_METRICS[kind]
    metric_name = view.say.metric(metric)
    area = _area_key(metric, curves[0])
    estimate = view.estimates.summary(curves[0].model, *area)
    if estimate is not None and estimate.by is not None:
        metric_name = view.say("curves.mean_area", metric=metric_name, over=averaged_over(view))
    areas = _areas(view, metric, curves)
    reversal = describe_reversal(view, area)
    named = list(areas) if reversal else list(areas)[:_MOST_NAMED]
    return Words(
        title=title_of_class(view, f"curves.{kind}", curves[0].label),
        caption=view.say.join(_describe_areas(view, metric_name, areas), reversal),
        entries={view.index[model]: f"{metric_name} {area}" for model, area in areas.items()},
        about=[view.index[model] for model in named],
    )


def _store_class(view: View, variant: str, curves: list[Curve]) -> None:
    """Store one class's curves and their words, unless another section has done so."""
    store = view.store
    if f"curves:{variant}" in store.data:
        return
    store.add(f"curves:{variant}", [_curve_row(view, curve) for curve in curves])
    store.add(f"marks:{variant}", _prediction_marks(view, curves))
    bands = _bands(view, curves)
    if bands and not view.printed:
        store.add(f"bands:{variant}", bands)
    for kind in area_metrics(view):
        store.describe(kind, variant, _words(view, kind, curves))


def _choice(view: View, label: str | None) -> Choice:
    title = view.pooled_name if label is None else view.short(label)
    return Choice(value=variant_of(view, label), title=title, label=label)


def store_curves(view: View) -> list[Choice]:
    """Store the curves that there is room for, and list what a reader can choose among.

    The report's own class comes first, then the micro average, and then the weakest classes. Where the task
    has thresholds for all classes together, the micro average leads.
    """
    by_label = curves_by_label(view)
    with_thresholds = {grid.label for grid in view.results.threshold_grids}
    weakest_first = view.weakest_first(view.ranked[0], ("average_precision",))
    leading = [None, view.weakest_class] if view.task.pools_thresholds else [view.weakest_class, None]
    labels = [label for label in dict.fromkeys([*leading, *weakest_first]) if label in by_label]

    choices: list[Choice] = []
    points = 0
    for label in cut_for_print(view, labels, _ALWAYS_STORED):
        curves = by_label[label]
        points += sum(len(curve.tp) + _POINTS_OF_OVERHEAD for curve in curves)
        has_room = view.whole or points <= _MOST_POINTS
        if has_room or len(choices) < _ALWAYS_STORED or label in with_thresholds:
            choice = _choice(view, label)
            _store_class(view, choice.value, curves)
            choices.append(choice)
    return choices
