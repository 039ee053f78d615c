"""The gain and lift charts, which are drawn from the stored PR and ROC curves."""

from bisect import bisect_left

from reportgen.render.charts.figure import Choice, Figure
from reportgen.render.sections.curves.stored import curves_by_label, title_of_class
from reportgen.render.view import View
from reportgen.results.records import Curve
from reportgen.words import numbers

_KINDS = ("gain", "lift")
_TOP_SHARE = 0.1  # The captions speak of "the tenth".


def _gain_in_top(curve: Curve) -> float:
    """Read off the gain chart what share of all positives is among the highest-scoring examples."""
    flagged = [0, *(tp + fp for tp, fp in zip(curve.tp, curve.fp, strict=True))]
    found = [0, *curve.tp]
    wanted = _TOP_SHARE * flagged[-1]

    # Gain runs straight between two points of the curve.
    after = bisect_left(flagged, wanted)
    before = after - 1
    part_of_step = (wanted - flagged[before]) / (flagged[after] - flagged[before])
    return (found[before] + part_of_step * (found[after] - found[before])) / curve.positives


def _caption(view: View, kind: str, curve: Curve) -> str:
    """Say what a model finds among its highest-scoring examples."""
    gain = _gain_in_top(curve)
    return view.say(
        f"calibration.{kind}_caption",
        model=view.short(curve.model),
        share=numbers.percent(gain, 0),
        lift=numbers.fixed(gain / _TOP_SHARE, 1),
    )


def _store_words(view: View, choice: Choice, curves: list[Curve]) -> None:
    """Store the titles and the captions of one class's charts. The best model's curve comes first."""
    for kind in _KINDS:
        title = title_of_class(view, f"calibration.{kind}", choice.label)
        captions = {curve.model: _caption(view, kind, curve) for curve in curves}
        view.store.describe(kind, choice.value, view.store.words_of_best(title, captions))


def figures(view: View, class_choices: list[Choice]) -> list[Figure]:
    """Draw gain and lift for the first class, and store the words of all for the picker."""
    by_label = curves_by_label(view)
    for choice in class_choices:
        _store_words(view, choice, by_label[choice.label])
    variant = class_choices[0].value
    return [
        Figure(
            kind=kind,
            data={"curves": "curves:{}"},
            words=view.store.words[f"{kind}:{variant}"],
            height=240,
            variant=variant,
            follows="class",
            has_legend=True,
        )
        for kind in _KINDS
    ]
