"""Answering only when sure: accuracy against coverage, its control, and the cuts for the targets."""

from bisect import bisect_left

from reportgen.catalogue import parse_name
from reportgen.render.charts.figure import Figure, Words
from reportgen.render.sections.common import best_model_first, cut_for_print, ratio
from reportgen.render.tables import Cell, Table
from reportgen.render.view import Values, View
from reportgen.results.records import ConfidenceCut, CoverageCurve
from reportgen.words import numbers

_MOST_PRINTED_MODELS = 6
_ROUNDING = 1e-9  # as in `scripts/abstaining.js`
_USUAL_COVERAGE = 0.5


def is_asked_for(view: View) -> bool:
    """Tell whether an option names a metric of abstaining."""
    return any(parse_name(metric).metric.is_of_abstaining for metric, _ in view.results.settings.metrics)


def home(view: View) -> str:
    """Name the section that holds this part. A lone confidence gives no curves to put it under."""
    return "curves" if view.results.curves and "curves" in view.sections else "calibration"


def _short_percent(share: float) -> str:
    return numbers.percent(share).replace(".0%", "%")


def _sentence(view: View, curve: CoverageCurve, place: int) -> str:
    """Say what a model does at one of its cuts. `scripts/abstaining.js` does the same."""
    return view.say(
        "script.answers",
        threshold=numbers.exact(curve.thresholds[place]),
        coverage=_short_percent(curve.answered[place] / curve.rows),
        right=_short_percent(curve.right[place] / curve.answered[place]).removesuffix("%"),
    )


def _first_coverage(view: View, curve: CoverageCurve) -> float:
    """Choose where the control starts: at the cut of the primary metric, or else of the first that was asked for."""
    kinds = {"coverage@accuracy": "accuracy", "accuracy@coverage": "coverage"}
    names = [parse_name(metric) for metric, _ in (view.primary, *view.results.settings.metrics)]
    goals = [(kinds[name.base], name.parameter) for name in names if name.base in kinds]
    met: dict[tuple[str, float | None], ConfidenceCut]
    met = {(cut.kind, cut.target): cut for cut in curve.cuts if cut.answered}
    for kind, target in (*goals, *met):
        if cut := met.get((kind, target)):
            return cut.target if cut.kind == "coverage" else cut.answered / curve.rows
    return _USUAL_COVERAGE


def _place_covering(curve: CoverageCurve, share: float) -> int:
    """Find the highest stored cut that answers at least this share of the rows; or else the lowest."""
    return min(bisect_left(curve.answered, (share - _ROUNDING) * curve.rows), len(curve.answered) - 1)


def _cut_cells(view: View, curve: CoverageCurve, cut: ConfidenceCut) -> list[Cell]:
    """Show a target, its cut, and what that achieves."""
    goal = Cell(view.say(f"abstaining.goal_{cut.kind}", target=numbers.significant_percent(cut.target)))
    if not cut.answered:
        reason = view.say("abstaining.none_safe" if cut.kind == "safe" else "abstaining.none_reaches")
        return [goal, Cell(numbers.DASH, reason=reason), Cell(""), Cell("")]
    threshold = view.say("abstaining.every_row") if cut.threshold is None else numbers.exact(cut.threshold)
    return [
        goal,
        Cell(threshold),
        Cell(numbers.percent(cut.answered / curve.rows), note=f"({numbers.amount(cut.answered)})"),
        Cell(view.number(cut.right / cut.answered), note=numbers.interval(cut.low, cut.high, view.digits)),
    ]


def _cut_record(curve: CoverageCurve, cut: ConfidenceCut) -> Values:
    return {
        "model": curve.model,
        "kind": cut.kind,
        "target": cut.target,
        "threshold": cut.threshold,
        "answered": cut.answered,
        "right": cut.right,
        "coverage": cut.answered / curve.rows,
        "accuracy": ratio(cut.right, cut.answered),
        "accuracy_low": cut.low,
        "accuracy_high": cut.high,
    }


def cut_table(view: View) -> Table | None:
    """Tabulate each model's cuts for the targets, the safe ones among them."""
    curves = best_model_first(view, view.results.coverage_curves)
    if not curves:
        return None
    shown = cut_for_print(view, curves, _MOST_PRINTED_MODELS)
    cuts = [(curve, cut) for curve in shown for cut in curve.cuts]
    columns = ("abstaining.goal", "abstaining.threshold", "abstaining.answered", "chart.answered_accuracy")
    table = Table(
        head=[view.say("table.model"), *map(view.say, columns)],
        rows=[[view.model_cell(curve.model), *_cut_cells(view, curve, cut)] for curve, cut in cuts],
        caption=view.say("abstaining.safe"),
        labels=2,
        remark=view.say.showing("table.best_models", len(shown), len(curves)),
        records=[_cut_record(curve, cut) for curve, cut in cuts],
    )
    return view.fit_model_column(table, 0)


def build(view: View) -> Values | None:
    """Build the part, if a model has confidences. Print has it only on request."""
    curves = best_model_first(view, view.results.coverage_curves)
    if not curves or (view.printed and not view.whole and not is_asked_for(view)):
        return None
    store = view.store
    start = _first_coverage(view, curves[0])
    store.facts["coverage"] = start

    lines = []
    points = []
    sentences = []
    for curve in curves:
        place = _place_covering(curve, start)
        lines.append(
            store.row(curve.model, n=curve.rows, t=curve.thresholds, answered=curve.answered, right=curve.right)
        )
        points.append(store.row(curve.model, n=curve.rows, answered=curve.answered[place], right=curve.right[place]))
        sentences.append((view.model_cell(curve.model), _sentence(view, curve, place)))

    figure = Figure(
        kind="coverage",
        data={"lines": store.add("coverage", lines), "cursor": store.add("coverage_cursor", points)},
        words=Words(view.pooled_title(view.say("abstaining.chart")), caption=""),  # Each model's sentence is below.
        guide=view.say("abstaining.caption"),
        height=260,
        has_legend=True,
    )
    return {
        "models": [curve.model for curve in curves],
        "figure": figure,
        "sentences": cut_for_print(view, sentences, _MOST_PRINTED_MODELS),
        "table": cut_table(view),
        "is_asked_for": is_asked_for(view),
    }


def build_within(view: View, section: str) -> Values | None:
    """Build the part, if this section is its home."""
    return build(view) if home(view) == section else None
