"""The distribution of a model's scores: the positives above the axis, and the negatives below it."""

from typing import NamedTuple

from reportgen.render.charts.figure import Figure, Rows, Words
from reportgen.render.view import Values, View
from reportgen.results.records import Histogram
from reportgen.words import numbers

_STORED_DECIMALS = 5


class _Cut(NamedTuple):
    """An edge between two bins, and the share of each side that lies above it."""

    edge: float
    of_positives: float
    of_negatives: float


def _side(name: str, edges: list[float], counts: list[float], sign: int) -> Values:
    """Give the filled bins of one side. Their shares are negative below the axis."""
    filled = [index for index, count in enumerate(counts) if count]
    total = sum(counts)
    return {
        "name": name,
        "left": [edges[index] for index in filled],
        "right": [edges[index + 1] for index in filled],
        "share": [round(sign * counts[index] / total, _STORED_DECIMALS) for index in filled],
        "count": [counts[index] for index in filled],
    }


def _sides(view: View, histogram: Histogram) -> Rows:
    """Give the bars above the axis, and those below it."""
    if view.task.has_positive_class:
        above, below = view.say.each("threshold.positive", "threshold.negative")
    else:
        above, below = view.say.each("calibration.came_true", "calibration.did_not")
    return [
        _side(above, histogram.edges, histogram.positives, sign=1),
        _side(below, histogram.edges, histogram.negatives, sign=-1),
    ]


def _share_from(counts: list[float], first_bin: int) -> float:
    return sum(counts[first_bin:]) / sum(counts)


def _best_cut(histogram: Histogram) -> _Cut:
    """Find the edge that parts the two sides best."""
    cuts = [
        _Cut(
            edge=histogram.edges[index],
            of_positives=_share_from(histogram.positives, index),
            of_negatives=_share_from(histogram.negatives, index),
        )
        for index in range(1, len(histogram.positives))
    ]
    return max(cuts, key=lambda cut: abs(cut.of_positives - cut.of_negatives))


def _caption(view: View, histogram: Histogram) -> str:
    """Say how much of each side lies above the edge that parts them best; nothing if a side is empty."""
    if not (any(histogram.positives) and any(histogram.negatives)):
        return ""
    cut = _best_cut(histogram)
    return view.say(
        "calibration.parted_binary" if view.task.has_positive_class else "calibration.parted_other",
        above=numbers.percent(cut.of_positives, 0),
        below=numbers.percent(cut.of_negatives, 0),
        edge=numbers.significant(cut.edge, 4).replace("-", "−"),
        label=view.quote(view.weakest_class),
    )


def _words(view: View, histogram: Histogram) -> Words:
    key = "calibration.spread_of" if view.has_rivals else "calibration.spread"
    title = view.say(key, model=view.short(histogram.model))
    return Words(view.pooled_title(title), _caption(view, histogram))


def figure(view: View, histograms: list[Histogram]) -> Figure:
    """Draw the first model's histogram, and store all of them for the picker. They share one scale."""
    store = view.store
    shares = []
    for histogram in histograms:
        variant = str(view.index[histogram.model])
        sides = _sides(view, histogram)
        store.add(f"bars:{variant}", sides)
        store.describe("histogram", variant, _words(view, histogram))
        for side in sides:
            shares += side["share"]
    shared_range = store.add("bar_range", [{"share": min(shares)}, {"share": max(shares)}])

    first_variant = str(view.index[histograms[0].model])
    guide = "calibration.spread_binary" if view.task.has_positive_class else "calibration.spread_other"
    return Figure(
        kind="histogram",
        data={"bars": "bars:{}", "range": shared_range},
        words=store.words[f"histogram:{first_variant}"],
        guide=view.say(guide, label=view.quote(view.weakest_class)),
        height=230 if view.printed else 290,
        variant=first_variant,
        follows="model",
    )
