"""Measures that come from predicted labels."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from reportgen.analysis.measure import Key, Measure
from reportgen.analysis.summary import Plan, Summary
from reportgen.catalogue import Name
from reportgen.core import averages, intervals
from reportgen.core.arrays import Array, dot, ratio
from reportgen.core.counts import Cells, Confusion, average_influence, binary_draws, with_slopes, without_slopes
from reportgen.core.declarations import CountMetric
from reportgen.core.dual import Dual
from reportgen.core.metrics import value_of

_PRECISION_AND_RECALL = Name("precision"), Name("recall")


def count_values(plan: Plan, cells: Cells) -> Iterator[tuple[Name, CountMetric, Dual]]:
    """Compute every count metric and its averages over classes."""

    def average(name: Name, kind: str) -> Dual:
        return averages.over_classes(partial(value_of, name), cells, kind, plan.skip_undefined)

    for name, declaration in plan.declared(CountMetric):
        if name.metric.per_class or plan.setup.task != "multilabel":
            yield name, declaration, value_of(name, cells)
        for kind in name.metric.averages:
            if kind in ("macro", "micro", "weighted"):
                yield name._replace(average=kind), declaration, average(name, kind)
            elif kind == "macro_harmonic":
                precision, recall = (average(part, "macro") for part in _PRECISION_AND_RECALL)
                of_macros = averages.harmonic(precision, recall, name.parameter or 1)
                yield name._replace(average=kind), declaration, of_macros


def _method(name: Name, declaration: CountMetric) -> intervals.Method | None:
    """Choose the interval. An average of proportions is none itself, unless it adds up the counts."""
    if name.average is None or declaration.interval not in (intervals.wilson, intervals.posterior):
        return declaration.interval
    adds_counts = name.average == "micro" or name == Name("recall", average="weighted")
    return intervals.wilson if adds_counts else intervals.posterior


def _trials(name: Name, declaration: CountMetric, summary: Summary, mass: Cells, squares: Cells) -> list[float]:
    """Return Kish's effective number of the rows that a value rests on, for each class or once."""
    if name.average == "micro":
        return [float(ratio(mass.true.value.sum() ** 2, squares.true.value.sum()))]
    if name.average or declaration.trials is None:
        return [summary.balanced_trials] * len(mass.tp.value)
    return list(ratio(declaration.trials(mass).value ** 2, declaration.trials(squares).value).tolist())


def _draws(plan: Plan, counts: Array) -> dict[Name, Array]:
    """Draw each metric from its posterior, where the counts are a plain 2x2 table."""
    setup = plan.setup
    if setup.task != "binary" or setup.weighted or setup.clustered or setup.copies > 1:
        return {}
    if not (counts[:3].sum(axis=0) > 0).all():
        return {}  # Averages leave out a class that is absent, but draws would bring it in.
    return {name: values.value for name, _, values in count_values(plan, binary_draws(counts))}


def _over_pairs(plan: Plan, confusion: Confusion) -> Iterator[tuple[str, float]]:
    precision, recall = (averages.over_pairs(partial(value_of, name), confusion) for name in _PRECISION_AND_RECALL)
    for name, _ in plan.declared(CountMetric):
        if "ovo" in name.metric.averages:
            yield name.averaged("ovo"), averages.over_pairs(partial(value_of, name), confusion)
        if "ovo_harmonic" in name.metric.averages:
            value, *_ = averages.harmonic_with_slopes(precision, recall, name.parameter or 1)
            yield name.averaged("ovo_harmonic"), value


def count_measures(
    plan: Plan, summary: Summary, labels: list[int], overall: bool
) -> tuple[dict[Key, Measure], dict[str, Array]]:
    """Return the measures, per-class ones for `labels` only; and each metric's slopes, for the second pass."""
    counts = summary.class_counts
    if counts is None:
        return {Key("support", at): Measure.without_interval(float(summary.support.mass[at])) for at in labels}, {}
    confusion = summary.counts if isinstance(summary.counts, Confusion) else None
    cell_influence = average_influence(confusion.truth, confusion.pred) if confusion else None
    cells, squares, draws = with_slopes(counts.mass), without_slopes(counts.squares), _draws(plan, counts.mass)
    measures, slopes = {}, {}
    for name, declaration, result in count_values(plan, cells):
        text, low, high = str(name), name.metric.low, name.metric.high
        slope = slopes[text] = np.nan_to_num(result.slope)
        values, trials = np.clip(result.value, low, high).tolist(), _trials(name, declaration, summary, cells, squares)
        per_class, method = name.metric.per_class and not name.average, _method(name, declaration)
        variances = [math.nan]
        if per_class:
            variances = (counts.squares * slope**2).sum(axis=0).tolist()
        elif confusion and cell_influence:
            variances = [dot(cell_influence(slope) ** 2, confusion.squares)]
        for at in labels if per_class else [0]:
            drawn = draws[name][:, at] if draws else None
            basis = intervals.Basis(values[at], variances[at], trials[at], low, high, draws=drawn)
            measures[Key(text, at if per_class else None)] = Measure(basis, method, declaration.undefined)
    if overall and confusion and plan.setup.task == "multiclass":
        measures |= {Key(text): Measure.without_interval(value) for text, value in _over_pairs(plan, confusion)}
    return measures, slopes
