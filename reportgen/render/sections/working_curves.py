"""PR and ROC built row by row, and their areas summed: a part of the working."""

from reportgen.render.tables import Cell, Table
from reportgen.render.view import Values, View
from reportgen.render.wording.formulas import Expression, Fraction, Step, count, decimal, total
from reportgen.results.lookup import MOST_WORKED_ROWS
from reportgen.results.records import Curve
from reportgen.words import numbers

_Point = tuple[float, float]  # TP and FP


def _truths(before: _Point, after: _Point) -> str:
    """Mark the examples at one score: + for a positive, and − for a negative."""
    amounts = ((sign, round(b - a, 9)) for sign, a, b in zip("+−", before, after, strict=True))
    return " ".join(sign if amount == 1 else f"{sign}×{count(amount)}" for sign, amount in amounts if amount)


def _table(view: View, curve: Curve, steps: list[tuple[_Point, _Point]]) -> Table:
    rows = []
    for threshold, (before, (tp, fp)) in zip(curve.thresholds, steps, strict=True):
        recall, fpr, precision = tp / curve.positives, fp / curve.negatives, tp / (tp + fp)
        under_roc = (fpr - before[1] / curve.negatives) * (recall + before[0] / curve.positives) / 2
        under_pr = (recall - before[0] / curve.positives) * precision
        score = numbers.exact(float(f"{threshold:.6g}"))
        texts = [score, _truths(before, (tp, fp)), count(tp), count(fp), *map(decimal, (precision, recall, fpr))]
        rows.append(list(map(Cell, [*texts, *(decimal(area) if area else "" for area in (under_roc, under_pr))])))
    areas = (
        view.estimates.pooled_value(curve.model, metric, curve.label) for metric in ("roc_auc", "average_precision")
    )
    foot = [Cell(view.say("working.sum")), *[Cell("")] * 6, *(Cell(decimal(area or 0), strong=True) for area in areas)]
    head = [*view.say.each("working.score", "working.truth"), "TP", "FP", "P", "R = TPR", "FPR"]
    return Table([*head, *view.say.each("working.under_roc", "working.under_pr")], rows, foot=[foot], labels=2)


def build(view: View, model: str, label: str) -> Values | None:
    """Build the table and the sums, if the class has a curve and few rows."""
    curve = next((each for each in view.results.curves if (each.model, each.label) == (model, label)), None)
    if curve is None:
        return None
    if view.results.model_facts[view.index[model]].rows > MOST_WORKED_ROWS:
        return {"table": None, "steps": [], "intro": view.say("working.too_many", count=MOST_WORKED_ROWS)}
    points = list(zip(curve.tp, curve.fp, strict=True))
    steps = list(zip([(0, 0), *points], points, strict=False))
    positives, negatives = count(curve.positives), count(curve.negatives)
    strips: list[Expression] = [
        [Fraction(count(b[1] - a[1]), negatives), " × ", Fraction(total(map(count, (a[0], b[0]))), f"2 × {positives}")]
        for a, b in steps
        if b[1] > a[1] and b[0]
    ]
    bars: list[Expression] = [
        [Fraction(count(b[0] - a[0]), positives), " × ", Fraction(count(b[0]), count(b[0] + b[1]))]
        for a, b in steps
        if b[0] > a[0]
    ]
    roc, pr, even = (
        view.estimates.pooled_value(model, m, label) for m in ("roc_auc", "average_precision", "break_even")
    )
    return {
        "intro": view.say("working.sweep", label=view.quote(label), positives=positives, negatives=negatives),
        "table": _table(view, curve, steps),
        "steps": [
            Step("AUC", [total(strips, None) or "0"], roc, view.say("working.roc")),
            Step("AP", [total(bars, None)], pr, view.say("working.pr")),
            Step("BEP", [], even, view.say("working.break_even", count=positives)),
        ],
    }
