"""Measures that come from predicted labels: formulas of each class's TP, FP, FN and TN.

A formula is run on dual numbers, so that it gives its *slopes* with its value: its derivatives in those four counts
of each of the K classes, as a (4, K) array. The variance follows from them by the delta method.
"""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from reportgen.analysis.measure.measures import Arms, Jackknife, Key, Measure
from reportgen.analysis.measure.planning import Plan
from reportgen.analysis.measure.selection import Selection
from reportgen.analysis.measure.summary import Summary
from reportgen.catalogue import Name
from reportgen.core import averages, intervals, jackknife, strata
from reportgen.core.arrays import Array, dot, ratio
from reportgen.core.counts import (
    TN,
    Cells,
    ClassCounts,
    Confusion,
    average_influence,
    with_slopes,
    without_slopes,
)
from reportgen.core.declarations import CountMetric
from reportgen.core.distributions import critical_value
from reportgen.core.dual import Dual
from reportgen.core.metrics import value_of
from reportgen.core.posterior_draws import binary_draws, drawn_counts

_PRECISION = Name("precision")
_RECALL = Name("recall")
_WEIGHTED_RECALL = Name("recall", average="weighted")  # It equals micro recall, and so is a plain proportion.
_SMALL_CLASS = 100  # rows; above, the jackknife changes nothing that shows
_CLASSES_AT_ONCE = 1 << 12  # of all the tables that go through the formulas together


class CountValue(NamedTuple):
    """A count metric as its formula gives it: a value for each class, or a single one."""

    name: Name
    declaration: CountMetric
    result: Dual


class _Evaluated(NamedTuple):
    """A count metric on one table. Each list has an entry for each class, or else its first entry is the one to use."""

    name: Name
    declaration: CountMetric
    unclipped: Array
    slope: Array
    values: list[float]
    class_variances: list[float]  # for independent rows
    trials: list[float] | None  # Kish's effective number of the rows that it rests on, where the formula names them
    padding_variances: list[float]


class CountMeasures(NamedTuple):
    """A scope's count metrics, and the slopes of each by its name, which the second pass needs."""

    measures: dict[Key, Measure]
    slopes: dict[str, Array]


def count_values(
    plan: Plan,
    cells: Cells,
    is_wanted: Callable[[Name], bool],
    row_mass: Iterable[Any] = (1, 1, 1, 1),
) -> Iterator[CountValue]:
    """Compute the count metrics that are wanted, and their averages over classes. `row_mass` is for `value_of`."""
    over_classes = averages.OverClasses(cells, plan.skip_undefined)

    @cache
    def plain(name: Name) -> Dual:
        result: Dual = value_of(name, cells, row_mass)
        return result

    @cache
    def average(name: Name, kind: str) -> Dual:
        if kind == "micro":
            return over_classes.micro(partial(value_of, name))
        return over_classes.macro(plain(name)) if kind == "macro" else over_classes.weighted(plain(name))

    for name, declaration in plan.declared(CountMetric):
        # A metric that is summed over the classes needs one label a row.
        has_formula = name.metric.per_class or not plan.setup.task.has_label_sets
        if has_formula and is_wanted(name):
            yield CountValue(name, declaration, plain(name))
        for averaged in filter(is_wanted, _averages_of(name)):
            if averaged.average in ("macro", "micro", "weighted"):
                yield CountValue(averaged, declaration, average(name, averaged.average))
            elif averaged.average == "macro_harmonic":
                precision = average(_PRECISION, "macro")
                recall = average(_RECALL, "macro")
                yield CountValue(averaged, declaration, averages.harmonic(precision, recall, name.parameter or 1))


@cache
def _averages_of(name: Name) -> tuple[Name, ...]:
    return tuple(name._replace(average=kind) for kind in name.metric.averages)


def count_measures(plan: Plan, summaries: Sequence[Summary], selection: Selection) -> list[CountMeasures]:
    """Compute the selected count metrics of each summary. Without predictions, there is only each class's support.

    Small groups often have the same matrix, and then share their measures.
    """
    keys = [_sharing_key(summary, position) for position, summary in enumerate(summaries)]
    distinct = dict(zip(keys, summaries, strict=True))

    measured = {}
    tables = {}
    for key, summary in distinct.items():
        counts = summary.class_counts
        if counts is None:
            measured[key] = CountMeasures(_support_measures(summary, selection.labels), slopes={})
        else:
            tables[key] = counts

    for some_keys in _in_batches(plan, tables):
        evaluated = _evaluate_tables(plan, [tables[key] for key in some_keys], selection)
        for key, metrics in zip(some_keys, evaluated, strict=True):
            measured[key] = _CountMeasurer(plan, distinct[key], tables[key], selection).measure_all(metrics)
    return [measured[key] for key in keys]


def _sharing_key(summary: Summary, position: int) -> Hashable:
    """Identify a summary by its confusion matrix, if its count metrics depend on nothing else; else by its position."""
    confusion = summary.confusion
    if confusion is None or summary.strata:
        return position
    return confusion.cell.tobytes(), confusion.mass.tobytes(), confusion.squares.tobytes()


def _in_batches(plan: Plan, tables: dict[Hashable, ClassCounts]) -> list[list[Hashable]]:
    """Part the tables' keys into the batches that go through the formulas together."""
    keys = list(tables)
    if plan.setup.task.has_positive_class:
        # Only the latest posterior draws are kept, so the tables that can share some must follow each other.
        keys.sort(key=lambda key: drawn_counts(tables[key].mass))
    size = max(1, _CLASSES_AT_ONCE // max(1, len(plan.setup.classes)))
    return [keys[start : start + size] for start in range(0, len(keys), size)]


def _evaluate_tables(plan: Plan, tables: list[ClassCounts], selection: Selection) -> list[list[_Evaluated]]:
    """Run each selected formula once, on all the tables together. Return each table's metrics."""
    squares = np.stack([table.squares for table in tables], axis=1)  # (4, tables, K)
    mass = np.stack([table.mass for table in tables], axis=1)
    row_mass = ClassCounts(mass, squares).row_mass
    cells = with_slopes(mass)
    squared_cells = without_slopes(squares)

    by_table: list[list[_Evaluated]] = [[] for _ in tables]
    for name, declaration, result in count_values(plan, cells, selection.wants_count_metric, row_mass):
        slope = result.slope
        if not np.isfinite(slope).all():  # Asking is several times quicker than replacing nothing.
            slope = np.nan_to_num(slope)
        entries = result.value.shape[-1]
        squared_slope = slope[..., :entries] ** 2
        values = result.value.clip(name.metric.low, name.metric.high).tolist()
        variances = (squares[..., :entries] * squared_slope).sum(axis=0).tolist()
        trials = _effective_trials(name, declaration, cells, squared_cells)
        padding_variances: Array = np.zeros(result.value.shape)
        if declaration.padding:
            padding_variances = (squared_slope * row_mass**2).sum(axis=0) * declaration.padding(cells)
        for table, of_padding in enumerate(padding_variances.tolist()):
            evaluated = _Evaluated(
                name,
                declaration,
                unclipped=result.value[table],
                slope=slope[:, table],
                values=values[table],
                class_variances=variances[table],
                trials=None if trials is None else trials[table],
                padding_variances=of_padding,
            )
            by_table[table].append(evaluated)
    return by_table


def _effective_trials(name: Name, declaration: CountMetric, mass: Cells, squares: Cells) -> list[list[float]] | None:
    """Return, for each table, Kish's effective number of the rows under a proportion or a micro average."""
    trials: list[list[float]] | None = None
    if name.average == "micro":
        sums = zip(mass.true.value.sum(axis=-1), squares.true.value.sum(axis=-1), strict=True)
        trials = [[float(ratio(of_mass**2, of_squares))] for of_mass, of_squares in sums]
    elif not name.average and declaration.trials is not None:
        trials = ratio(declaration.trials(mass).value ** 2, declaration.trials(squares).value).tolist()
    return trials


def _support_measures(summary: Summary, labels: list[int]) -> dict[Key, Measure]:
    support = summary.support.mass
    return {Key("support", label): Measure.without_interval(float(support[label])) for label in labels}


class _CountMeasurer:
    """Gives each count metric of one scope all that its interval needs."""

    def __init__(self, plan: Plan, summary: Summary, counts: ClassCounts, selection: Selection) -> None:
        self._plan = plan
        self._summary = summary
        self._counts = counts
        self._selection = selection
        self._needs_jackknife = not plan.setup.task.has_positive_class and self._has_small_class()

        self._confusion = summary.confusion
        self._influence_by_cell = None
        if self._confusion is not None:
            self._influence_by_cell = average_influence(self._confusion.truth, self._confusion.pred)

    def _has_small_class(self) -> bool:
        """Tell whether a class that is in the truth or the predictions has few examples."""
        is_present = self._counts.mass[:TN].sum(axis=0) > 0
        support = self._summary.support.effective[is_present]
        return bool((support < _SMALL_CLASS * self._plan.setup.study.copies).any())

    def measure_all(self, metrics: list[_Evaluated]) -> CountMeasures:
        """Make the measures of these metrics, and the averages over pairs of classes if they are selected."""
        draws = self._posterior_draws(metrics)
        arms = self._arms_of_strata(metrics)
        measures: dict[Key, Measure] = {}
        for metric in metrics:
            measures |= self._measures_of(metric, draws.get(metric.name), arms.get(metric.name))
        if self._selection.wants_count_metric(Name("precision", average="ovo")):
            measures |= _one_vs_one_measures(self._plan, self._confusion)
        return CountMeasures(measures, slopes={str(metric.name): metric.slope for metric in metrics})

    def _measures_of(self, evaluated: _Evaluated, draws: Array | None, arms: Array | None) -> dict[Key, Measure]:
        """Make the measures of one metric: one for each selected class, or a single one that names no class."""
        name = evaluated.name
        declaration = evaluated.declaration
        metric = name.metric
        is_per_class = metric.per_class and not name.average
        variances = evaluated.class_variances if is_per_class else [self._variance_of_sum(evaluated.slope)]
        trials = evaluated.trials or [self._summary.balanced_trials] * len(variances)

        method = _interval_method(name, declaration)
        correction = self._jackknife(name, evaluated.slope)
        # Under heavy weights, a sample's variance can imply more trials than a ratio has.
        caps_trials = self._plan.setup.study.weighted and declaration.trials is not None and not name.average

        def measure(entry: int) -> Measure:
            """Make the measure of one class, or else of the first entry."""
            basis = intervals.Basis(
                evaluated.values[entry],
                variance=variances[entry],
                trials=trials[entry],
                low=metric.low,
                high=metric.high,
                draws=None if draws is None else self._sorted_draws(draws[:, entry]),
                most_trials=trials[entry] if caps_trials else math.inf,
            )
            return Measure(
                basis,
                method=method,
                reason=declaration.undefined,
                jackknife=correction,
                padding_variance=evaluated.padding_variances[entry],
                least_arms=None if arms is None else Arms(*arms[:, entry].tolist()),
            )

        text = str(name)
        if is_per_class:
            return {Key(text, label): measure(label) for label in self._selection.labels}
        return {Key(text): measure(0)}

    def _variance_of_sum(self, slope: Array) -> float:
        """Return the variance, for independent rows, of a metric that draws on every class."""
        if self._plan.setup.has_label_counts_only:
            return self._largest_variance(slope)
        if self._confusion is None:
            return math.nan  # The counts do not show which labels share a row, so the second pass must tell.
        return self._sum_squared_influences(slope)

    def _largest_variance(self, slope: Array) -> float:
        """Bound an average's variance however the labels depend on each other: their standard errors are added."""
        counts = self._counts.mass
        mean_slopes = (counts * slope).sum(axis=0) / counts.sum(axis=0)
        errors = np.sqrt((counts * (slope - mean_slopes) ** 2).sum(axis=0))
        return float(errors.sum() ** 2)

    def _sum_squared_influences(self, slope: Array) -> float:
        """Sum the rows' squared influences. For sets of labels, this takes the labels to be independent."""
        if self._confusion is None or self._influence_by_cell is None:
            return float((self._counts.squares * slope**2).sum())
        return dot(self._influence_by_cell(slope) ** 2, self._confusion.squares)

    def _posterior_draws(self, metrics: list[_Evaluated]) -> dict[Name, Array]:
        """Draw the metrics that have a posterior interval, as (draws, classes), if the counts are a plain 2x2 table."""
        setup = self._plan.setup
        if not setup.task.has_positive_class or not setup.study.is_simple_sample or setup.has_unanswered:
            return {}
        counts = self._counts.mass
        is_present = counts[:TN].sum(axis=0) > 0
        if not is_present.all():
            return {}  # Averages leave out a class that is absent, but draws would bring it in.
        names = {each.name for each in metrics if _interval_method(each.name, each.declaration) is intervals.posterior}
        drawn = count_values(self._plan, binary_draws(counts), lambda name: name in names)
        return {value.name: value.result.value for value in drawn}

    def _arms_of_strata(self, metrics: list[_Evaluated]) -> dict[Name, Array]:
        """Find how far each metric moves with the strata's rates, as (below and above, classes) standard errors."""
        if not self._summary.is_stratified:
            return {}
        setup = self._plan.setup
        is_binary = setup.task.has_positive_class and not setup.has_unanswered
        z = critical_value(self._plan.confidence)
        moved = without_slopes(strata.moved_counts(self._counts.mass, self._summary.strata, z, is_binary))

        # Beyond two classes, a move is of one class against the rest, which a sum over classes cannot follow.
        results = {each.name: each.unclipped for each in metrics if is_binary or each.name.metric.per_class}
        arms = {}
        for name, _, at_bounds in count_values(self._plan, moved, lambda name: name in results, self._counts.row_mass):
            arms[name] = np.array(strata.arms(results[name], at_bounds.value)) / z
        return arms

    def _sorted_draws(self, draws: Array) -> Array:
        """Put draws in order. A group keeps them in single precision."""
        dtype = np.float64 if self._selection.is_overall else np.float32
        ordered = draws.astype(dtype)
        ordered.sort()
        return ordered

    def _jackknife(self, name: Name, slope: Array) -> Jackknife | None:
        """Estimate the bias of an average over small classes, and by how much its slopes understate its variance."""
        if not self._needs_jackknife:
            return None
        left_out = _leave_one_out(self._plan, name, self._counts)
        if left_out is None:
            return None
        falls = np.nan_to_num(left_out.slope)
        bias = -float((self._counts.mass * falls).sum())
        plain_variance = self._sum_squared_influences(slope)
        if intervals.is_zero(plain_variance):
            return Jackknife(bias)
        return Jackknife(bias, inflation=max(1.0, self._sum_squared_influences(falls) / plain_variance))


def _interval_method(name: Name, declaration: CountMetric) -> intervals.Method | None:
    """Choose the interval. An average of proportions is no proportion itself, unless it adds up the counts."""
    if name.average is None or declaration.interval not in (intervals.wilson, intervals.posterior):
        return declaration.interval
    adds_counts = name.average == "micro" or name == _WEIGHTED_RECALL
    return intervals.wilson if adds_counts else intervals.posterior


def _leave_one_out(plan: Plan, name: Name, counts: ClassCounts) -> Dual | None:
    """Recompute an average over classes, with how far it falls when a row is left out in the place of its slopes.

    Return None for a metric that needs no such correction.
    """
    row_mass = np.where(counts.mass > 0, ratio(counts.squares, counts.mass), 1.0)

    def average(name: Name, kind: str, skip_undefined: bool = plan.skip_undefined) -> Dual:
        return jackknife.over_classes(partial(value_of, name), counts.mass, row_mass, kind, skip_undefined)

    if name.base == "balanced_accuracy":
        return average(_RECALL, "macro", skip_undefined=True)
    if name.average == "macro_harmonic":
        return averages.harmonic(average(_PRECISION, "macro"), average(_RECALL, "macro"), name.parameter or 1)
    if name.average in ("macro", "weighted") and name != _WEIGHTED_RECALL:
        return average(name, name.average)
    return None


def _one_vs_one_measures(plan: Plan, confusion: Confusion | None) -> dict[Key, Measure]:
    """Average the count metrics over ordered pairs of classes. These averages have no interval."""
    if confusion is None or not plan.setup.task.has_rival_scores:
        return {}
    if confusion.unanswered.any():
        return {}  # Pairs have no place for a row without an answer, and would flatter the model by leaving it out.

    precision = averages.over_pairs(partial(value_of, _PRECISION), confusion)
    recall = averages.over_pairs(partial(value_of, _RECALL), confusion)
    measures = {}
    for name, _ in plan.declared(CountMetric):
        if "ovo" in name.metric.averages:
            value = averages.over_pairs(partial(value_of, name), confusion)
            measures[Key(name.averaged("ovo"))] = Measure.without_interval(value)
        if "ovo_harmonic" in name.metric.averages:
            value, *_slopes = averages.harmonic_with_slopes(precision, recall, name.parameter or 1)
            measures[Key(name.averaged("ovo_harmonic"))] = Measure.without_interval(value)
    return measures
