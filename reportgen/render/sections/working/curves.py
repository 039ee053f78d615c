"""PR and ROC built row by row, and their areas summed."""

from typing import NamedTuple

from reportgen.render.tables import Cell, Table
from reportgen.render.view import Values, View
from reportgen.render.wording.formulas import Expression, Fraction, Step, as_written, count, decimal, relation, total
from reportgen.results.lookup import MOST_WORKED_ROWS
from reportgen.results.records import Curve
from reportgen.words import numbers

_SOUND_DECIMALS = 9  # of a difference between sums of weights
_ROC_COLUMNS = slice(-3, -1)  # FPR, and the area under ROC


class _Segment(NamedTuple):
    """The stretch of a curve that comes of lowering the threshold to the next score."""

    threshold: float
    tp_before: float
    fp_before: float
    tp: float
    fp: float

    @property
    def new_positives(self) -> float:
        """Count the positives that have this score."""
        return self.tp - self.tp_before

    @property
    def new_negatives(self) -> float:
        """Count the negatives that have this score."""
        return self.fp - self.fp_before


def _segments(curve: Curve) -> list[_Segment]:
    """Cut a curve into its segments, from the origin on."""
    segments = []
    tp_before: float = 0
    fp_before: float = 0
    for threshold, tp, fp in zip(curve.thresholds, curve.tp, curve.fp, strict=True):
        segments.append(_Segment(threshold=threshold, tp_before=tp_before, fp_before=fp_before, tp=tp, fp=fp))
        tp_before = tp
        fp_before = fp
    return segments


def _truths(segment: _Segment) -> str:
    """Mark the examples at one score: + for a positive, and − for a negative."""
    marks = []
    for sign, exact_amount in (("+", segment.new_positives), ("−", segment.new_negatives)):
        amount = round(exact_amount, _SOUND_DECIMALS)
        if amount:
            marks.append(sign if amount == 1 else f"{sign}×{count(amount)}")
    return " ".join(marks)


def _row(curve: Curve, segment: _Segment) -> list[Cell]:
    """Show the point at a segment's end, and the area that the segment adds under each curve."""
    precision = segment.tp / (segment.tp + segment.fp)
    recall = segment.tp / curve.positives
    negatives = curve.negatives or 1  # Every span may be right.
    fpr = segment.fp / negatives
    recall_before = segment.tp_before / curve.positives
    fpr_before = segment.fp_before / negatives
    under_roc = (fpr - fpr_before) * (recall + recall_before) / 2
    under_pr = (recall - recall_before) * precision
    score = float(numbers.significant(segment.threshold, 6))
    return [
        Cell(numbers.exact(score)),
        Cell(_truths(segment)),
        Cell(count(segment.tp)),
        Cell(count(segment.fp)),
        Cell(decimal(precision)),
        Cell(decimal(recall)),
        Cell(decimal(fpr)),
        Cell(decimal(under_roc) if under_roc else ""),
        Cell(decimal(under_pr) if under_pr else ""),
    ]


def _value(view: View, curve: Curve, metric: str) -> float | None:
    return view.estimates.pooled_value(curve.model, metric, curve.label)


def _sum_cell(cells: list[Cell], value: float | None) -> Cell:
    """Show a column's sum, after "≈" if its rounded terms do not add up to it."""
    text = decimal(value or 0)
    terms = total([cell.text or "0" for cell in cells])
    adds_up = relation(as_written(terms), as_written(text)) == "="
    return Cell(text if adds_up else f"≈ {text}", strong=True)


def _table(view: View, curve: Curve) -> Table:
    """Tabulate the segments, with the whole areas at the foot."""
    say = view.say
    of_point = ["TP", "FP", "P", "R = TPR", "FPR"]
    head = [say("working.score"), say("working.truth"), *of_point, say("working.under_roc"), say("working.under_pr")]
    rows = [_row(curve, segment) for segment in _segments(curve)]
    areas = [
        _sum_cell([row[-2] for row in rows], _value(view, curve, "roc_auc")),
        _sum_cell([row[-1] for row in rows], _value(view, curve, "average_precision")),
    ]
    blanks = [Cell("")] * (len(head) - 1 - len(areas))
    foot = [Cell(say("working.sum")), *blanks, *areas]
    if not view.task.has_true_negatives:
        del head[_ROC_COLUMNS]
        head[head.index("R = TPR")] = "R"
        for row in (*rows, foot):
            del row[_ROC_COLUMNS]
    return Table(head, rows, foot=[foot], labels=2)


def _area_under_roc(curve: Curve) -> Expression:
    """Write out the sum of the trapezoids: each one's width in FPR, times its mean TPR."""
    trapezoids: list[Expression] = []
    for segment in _segments(curve):
        if segment.new_negatives > 0 and segment.tp:
            width = Fraction(count(segment.new_negatives), count(curve.negatives))
            height = Fraction(total([count(segment.tp_before), count(segment.tp)]), f"2 × {count(curve.positives)}")
            trapezoids.append([width, " × ", height])
    return total(trapezoids, None) or "0"


def _area_under_pr(curve: Curve) -> Expression:
    """Write out the sum of the bars: each one's step in recall, times its precision."""
    bars: list[Expression] = []
    for segment in _segments(curve):
        if segment.new_positives > 0:
            width = Fraction(count(segment.new_positives), count(curve.positives))
            height = Fraction(count(segment.tp), count(segment.tp + segment.fp))
            bars.append([width, " × ", height])
    return total(bars, None) or "0"


def _step_of_average_precision(view: View, curve: Curve) -> Step:
    return Step("AP", [_area_under_pr(curve)], _value(view, curve, "average_precision"), view.say("working.pr"))


def _found_at_break_even(curve: Curve) -> Expression:
    """Write out the positives among the top m, where m is the number of all positives. A tie there is shared out."""
    for segment in _segments(curve):
        places_left = round(curve.positives - segment.tp_before - segment.fp_before, _SOUND_DECIMALS)
        tied = round(segment.new_positives + segment.new_negatives, _SOUND_DECIMALS)
        if places_left < tied and segment.new_positives:
            share_of_tie = Fraction(count(segment.new_positives), count(tied))
            return [count(segment.tp_before), " + ", count(places_left), " × ", share_of_tie]
        if places_left <= tied:
            break
    return count(segment.tp)


def _break_even_steps(view: View, curve: Curve, *, has_every_score: bool) -> list[Step]:
    """Write out the break-even point. A thinned curve may lack the cut, and its TP then comes from the value."""
    value = _value(view, curve, "break_even")
    if value is None:
        return []
    positives = count(curve.positives)
    found = _found_at_break_even(curve) if has_every_score else count(round(value * curve.positives, _SOUND_DECIMALS))
    key = "working.break_even_weighted" if view.study.weighted else "working.break_even"
    remark = view.say(key, count=positives, label=view.quote(curve.label or ""))
    return [Step("BEP", [Fraction("TP", "TP + FN"), Fraction(found, positives)], value, remark)]


def _of_spans(view: View, curve: Curve, label: str) -> Values:
    """Build the table and the sum of one type's PR curve, unless it has too many spans."""
    right = curve.tp[-1]
    wrong = curve.fp[-1]
    if right + wrong > MOST_WORKED_ROWS:
        return {"intro": view.say("working.too_many", count=MOST_WORKED_ROWS), "table": None, "steps": []}
    counts = {"positives": count(curve.positives), "right": count(right), "wrong": count(wrong)}
    return {
        "intro": view.say("working.span_sweep", label=view.quote(label), **counts),
        "table": _table(view, curve),
        "steps": [_step_of_average_precision(view, curve)],
    }


def build(view: View, model: str, label: str) -> Values | None:
    """Build the table and the sums, if the class has a curve. Many rows get only the break-even point."""
    say = view.say
    curve = next((curve for curve in view.results.curves if curve.model == model and curve.label == label), None)
    if curve is None:
        return None
    if view.task.has_spans:
        return _of_spans(view, curve, label)
    if view.results.model_facts[view.index[model]].rows > MOST_WORKED_ROWS:
        return {
            "intro": say("working.too_many", count=MOST_WORKED_ROWS),
            "table": None,
            "steps": _break_even_steps(view, curve, has_every_score=False),
        }

    positives = count(curve.positives)
    return {
        "intro": say("working.sweep", label=view.quote(label), positives=positives, negatives=count(curve.negatives)),
        "table": _table(view, curve),
        "steps": [
            Step("AUC", [_area_under_roc(curve)], _value(view, curve, "roc_auc"), say("working.roc")),
            _step_of_average_precision(view, curve),
            *_break_even_steps(view, curve, has_every_score=True),
        ],
    }
