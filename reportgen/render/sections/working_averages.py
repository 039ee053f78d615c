"""Macro and micro averages written out, over classes and over several matrices: a part of the working."""

from collections.abc import Sequence
from statistics import fmean
from typing import Literal

from reportgen.render.tables import Cell, Table
from reportgen.render.view import Values, View
from reportgen.render.wording.formulas import Fraction, Step, count, decimal, mean, share, total
from reportgen.results.records import Groups

_RATES = {"precision": "P", "recall": "R", "f1": "F1"}
_MOST_ROWS = 30


def harmonic(symbol: str, precision: float | None, recall: float | None, value: float | None, remark: str = "") -> Step:
    """Write out F1 = 2PR / (P + R)."""
    if not (precision and recall):
        return Step(symbol, [], value, remark)
    p, r = decimal(precision), decimal(recall)
    return Step(symbol, [Fraction("2 × P × R", "P + R"), Fraction(f"2 × {p} × {r}", f"{p} + {r}")], value, remark)


def _macro(
    view: View,
    terms: dict[str, list[float]],
    means: dict[str, float | None],
    textbook: float | None,
) -> list[Step]:
    precision, recall, f1 = (
        Step(f"macro-{symbol}", [mean(terms[metric])] if terms[metric] else [], means[metric])
        for metric, symbol in _RATES.items()
    )
    of_means = harmonic("macro-F1", means["precision"], means["recall"], textbook, view.say("working.textbook"))
    return [precision, recall, of_means, f1._replace(remark=view.say("working.sklearn"))]


def _micro(counts: Sequence[Sequence[float]], values: Sequence[float | None], averaged: bool) -> list[Step]:
    """Write out the counts' sums, or their means as textbooks do, and the rates that these give."""
    tp, fp, fn = sums = [(fmean if averaged else sum)(each) for each in counts]
    terms = (total(map(count, each)) for each in counts)
    steps = [
        Step(name, [Fraction(added, str(len(counts[0]))) if averaged else added], value)
        for name, added, value in zip(("TP", "FP", "FN"), terms, sums, strict=True)
    ]
    steps += [Step("micro-P", [share(tp, fp)], values[0]), Step("micro-R", [share(tp, fn)], values[1])]
    return [*steps, harmonic("micro-F1", *values[:3])]  # type: ignore[arg-type]


def over_classes(view: View, model: str, labels: list[str]) -> Values:
    """Build the steps from the classes' values to their averages."""
    value, counts_as_0 = view.estimates.pooled_value, view.results.settings.zero_division == "0"
    every = {metric: [value(model, metric, label) for label in labels] for metric in _RATES}
    terms = {metric: [x or 0.0 for x in found if x is not None or counts_as_0] for metric, found in every.items()}
    means = {metric: value(model, f"{metric}_macro") for metric in _RATES}
    counts = [[value(model, name, label) or 0 for label in labels] for name in ("tp", "fp", "fn")]
    has_gaps = any(None in found for found in every.values())
    return {
        "macro": _macro(view, terms, means, value(model, "f1_macro_harmonic")),
        "micro": _micro(counts, [value(model, f"{metric}_micro") for metric in _RATES], averaged=False),
        "remark": view.say("working.zero" if counts_as_0 else "working.skip") if has_gaps else "",
    }


def over_matrices(view: View, model: str, groups: Groups) -> Values | None:
    """Build the steps from the folds', the data sets' or the seeds' values to their averages."""

    def value(metric: str, group: str | None, across: Literal["mean", "harmonic"] = "mean") -> float | None:
        if group is None:
            estimate = view.estimates.across_groups(model, metric, None, groups.by, across)
        else:
            estimate = view.estimates.in_group(model, metric, None, groups.by, group)
        return estimate.value if estimate else None

    keys = {metric: view.task.headline(metric) for metric in _RATES}
    names = [name for name in groups.names if view.estimates.in_group(model, keys["f1"], None, groups.by, name)]
    if not names:
        return None
    counted = [key for key in ("tp", "fp", "fn") if all(value(key, name) is not None for name in names)]
    shown = [*counted, *keys.values()]
    rows = [
        [view.name_cell(name), *(Cell("–" if (x := value(key, name)) is None else decimal(x)) for key in shown)]
        for name in names[:_MOST_ROWS]
    ]
    terms = {metric: [x for name in names if (x := value(key, name)) is not None] for metric, key in keys.items()}
    means = {metric: value(key, None, "mean") for metric, key in keys.items()}
    # A mean over data sets of their means over folds, or over seeds, does not come from the pooled counts.
    is_plain = len(counted) == 3 and len(view.study.replicates) == 1
    counts = [[value(key, name) or 0 for name in names] for key in counted]
    tp, fp, fn = map(sum, counts) if is_plain else (0, 0, 0)
    pooled = [
        top / bottom if bottom else None for top, bottom in ((tp, tp + fp), (tp, tp + fn), (2 * tp, 2 * tp + fp + fn))
    ]
    remark = view.say.showing("table.first_rows", _MOST_ROWS, len(names))
    return {
        "intro": view.say("working.matrices", over=view.say(f"page.{groups.kind}", count=len(names))),
        "table": Table([view.short(groups.by), *map(view.heading, shown)], rows, remark=remark),
        "macro": _macro(view, terms, means, value(keys["f1"], None, "harmonic")),
        "micro": _micro(counts, pooled, averaged=True) if is_plain else [],
    }
