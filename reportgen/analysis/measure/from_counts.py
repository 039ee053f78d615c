"""Measures that come from predicted labels."""

import math
from collections.abc import Callable, Collection, Iterator
from functools import cache, partial

import numpy as np

from reportgen.analysis.measure.measures import Jackknife, Key, Measure
from reportgen.analysis.measure.summary import Plan, Summary
from reportgen.catalogue import Name
from reportgen.core import averages, intervals, jackknife
from reportgen.core.arrays import Array, dot, ratio
from reportgen.core.counts import (
    Cells,
    ClassCounts,
    Confusion,
    average_influence,
    binary_draws,
    with_slopes,
    without_slopes,
)
from reportgen.core.declarations import CountMetric
from reportgen.core.dual import Dual
from reportgen.core.metrics import value_of

_PRECISION_AND_RECALL = Name("precision"), Name("recall")
_SMALL_CLASS = 100  # rows; above, the jackknife changes nothing that shows


@cache
def _averages_of(name: Name) -> tuple[Name, ...]:
    return tuple(name._replace(average=kind) for kind in name.metric.averages)


def count_values(
    plan: Plan,
    cells: Cells,
    is_wanted: Callable[[Name], bool],
) -> Iterator[tuple[Name, CountMetric, Dual]]:
    """Compute the count metrics that are wanted, and their averages over classes."""

    @cache
    def average(name: Name, kind: str) -> Dual:
        return averages.over_classes(partial(value_of, name), cells, kind, plan.skip_undefined)

    for name, declaration in plan.declared(CountMetric):
        if (name.metric.per_class or not plan.setup.task.has_label_sets) and is_wanted(name):
            yield name, declaration, value_of(name, cells)
        for averaged in filter(is_wanted, _averages_of(name)):
            if averaged.average in ("macro", "micro", "weighted"):
                yield averaged, declaration, average(name, averaged.average)
            elif averaged.average == "macro_harmonic":
                precision, recall = (average(part, "macro") for part in _PRECISION_AND_RECALL)
                yield averaged, declaration, averages.harmonic(precision, recall, name.parameter or 1)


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


def _draws(plan: Plan, counts: Array, names: Collection[Name]) -> dict[Name, Array]:
    """Draw these metrics from its posterior, where the counts are a plain 2x2 table."""
    setup = plan.setup
    if not setup.task.has_positive_class or not setup.study.is_simple_sample or setup.has_unanswered:
        return {}
    if not (counts[:3].sum(axis=0) > 0).all():
        return {}  # Averages leave out a class that is absent, but draws would bring it in.
    return {name: values.value for name, _, values in count_values(plan, binary_draws(counts), names.__contains__)}


def _left_out(plan: Plan, name: Name, counts: ClassCounts) -> Dual | None:
    """Recompute an average over classes, with the effects of leaving out a row as its slopes."""
    step = np.where(counts.mass > 0, ratio(counts.squares, counts.mass), 1.0)

    def average(name: Name, kind: str, skip_undefined: bool = plan.skip_undefined) -> Dual:
        return jackknife.over_classes(partial(value_of, name), counts.mass, step, kind, skip_undefined)

    if name.base == "balanced_accuracy":
        return average(Name("recall"), "macro", skip_undefined=True)
    if name.average == "macro_harmonic":
        precision, recall = (average(part, "macro") for part in _PRECISION_AND_RECALL)
        return averages.harmonic(precision, recall, name.parameter or 1)
    is_biased = name.average in ("macro", "weighted") and name != Name("recall", average="weighted")
    return average(name, name.average) if is_biased and name.average else None


def _jackknife(
    plan: Plan,
    name: Name,
    counts: ClassCounts,
    slope: Array,
    scatter: Callable[[Array], float],
) -> Jackknife | None:
    if (left_out := _left_out(plan, name, counts)) is None:
        return None
    falls, plain = np.nan_to_num(left_out.slope), scatter(slope)
    return Jackknife(
        -float((counts.mass * falls).sum()),
        1.0 if intervals.is_zero(plain) else max(1.0, scatter(falls) / plain),
    )


def _over_pairs(plan: Plan, confusion: Confusion) -> Iterator[tuple[str, float]]:
    precision, recall = (averages.over_pairs(partial(value_of, name), confusion) for name in _PRECISION_AND_RECALL)
    for name, _ in plan.declared(CountMetric):
        if "ovo" in name.metric.averages:
            yield name.averaged("ovo"), averages.over_pairs(partial(value_of, name), confusion)
        if "ovo_harmonic" in name.metric.averages:
            value, *_ = averages.harmonic_with_slopes(precision, recall, name.parameter or 1)
            yield name.averaged("ovo_harmonic"), value


def count_measures(
    plan: Plan,
    summary: Summary,
    labels: list[int],
    is_wanted: Callable[[Name], bool],
    precision: type = float,
) -> tuple[dict[Key, Measure], dict[str, Array]]:
    """Return the measures, per-class ones for `labels` only; and each metric's slopes, for the second pass.

    `precision` is that in which posterior draws are kept.
    """
    counts = summary.class_counts
    if counts is None:
        return {Key("support", at): Measure.without_interval(float(summary.support.mass[at])) for at in labels}, {}
    confusion = summary.counts if isinstance(summary.counts, Confusion) else None
    cell_influence = average_influence(confusion.truth, confusion.pred) if confusion else None
    cells, squares = with_slopes(counts.mass), without_slopes(counts.squares)
    results = list(count_values(plan, cells, is_wanted))
    draws = _draws(
        plan,
        counts.mass,
        {name for name, declared, _ in results if _method(name, declared) is intervals.posterior},
    )
    support = summary.support.effective[(cells.true + cells.fp).value > 0]
    has_small_class = not plan.setup.task.has_positive_class and bool(
        (support < _SMALL_CLASS * plan.setup.study.copies).any()
    )

    def scatter(slope: Array) -> float:
        """Sum the rows' squared influences. For sets of labels, this takes the labels to be independent."""
        if confusion and cell_influence:
            return dot(cell_influence(slope) ** 2, confusion.squares)
        return float((counts.squares * slope**2).sum())

    measures, slopes = {}, {}
    for name, declaration, result in results:
        text, low, high = str(name), name.metric.low, name.metric.high
        slope = slopes[text] = np.nan_to_num(result.slope)
        values, trials = np.clip(result.value, low, high).tolist(), _trials(name, declaration, summary, cells, squares)
        per_class, method = name.metric.per_class and not name.average, _method(name, declaration)
        variances = [math.nan]
        if per_class:
            variances = (counts.squares * slope**2).sum(axis=0).tolist()
        elif confusion:
            variances = [scatter(slope)]
        corrected = _jackknife(plan, name, counts, slope, scatter) if has_small_class else None
        is_capped = plan.setup.study.weighted and declaration.trials is not None and not name.average
        unseen = (slope**2).sum(axis=0) * (declaration.padding(cells) if declaration.padding else 0.0)
        for at in labels if per_class else [0]:
            drawn: Array | None = np.sort(draws[name][:, at].astype(precision)) if name in draws else None
            most = trials[at] if is_capped else math.inf
            basis = intervals.Basis(values[at], variances[at], trials[at], low, high, draws=drawn, most_trials=most)
            measures[Key(text, at if per_class else None)] = Measure(
                basis,
                method,
                declaration.undefined,
                corrected,
                float(unseen[at]),
            )
    # Pairs of classes have no place for a row without an answer, and would flatter the model by leaving it out.
    has_pairs = confusion and plan.setup.task.has_rival_scores and not confusion.unanswered.any()
    if confusion and has_pairs and is_wanted(Name("precision", average="ovo")):
        measures |= {Key(text): Measure.without_interval(value) for text, value in _over_pairs(plan, confusion)}
    return measures, slopes
