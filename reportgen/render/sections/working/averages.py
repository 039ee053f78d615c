"""Macro and micro averages written out, over classes and over several matrices."""

import math
from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Literal, NamedTuple

from reportgen.render.sections.common import ratio
from reportgen.render.sections.working.outcomes import Outcomes, outcomes_of_class
from reportgen.render.tables import Cell, Table
from reportgen.render.view import Values, View
from reportgen.render.wording.formulas import Fraction, Step, count, decimal, mean, share, total
from reportgen.render.wording.headlines import headline_metrics
from reportgen.results.records import Groups
from reportgen.words import numbers

_RATES = ("precision", "recall", "f1")
_MOST_ROWS = 30


class _Mean(NamedTuple):
    """The terms of a macro average, and its value in the report."""

    terms: list[float]
    value: float | None


class _Rates(NamedTuple):
    """The values that the micro average's steps lead to."""

    precision: float | None
    recall: float | None
    f1: float | None


def _harmonic_step(symbol: str, precision: float | None, recall: float | None, value: float | None) -> Step:
    """Write out F1 = 2PR / (P + R), unless P or R is 0 or undefined."""
    if not (precision and recall):
        return Step(symbol, [], value)
    p = decimal(precision)
    r = decimal(recall)
    return Step(symbol, [Fraction("2 × P × R", "P + R"), Fraction(f"2 × {p} × {r}", f"{p} + {r}")], value)


def _mean_step(symbol: str, average: _Mean) -> Step:
    return Step(symbol, [mean(average.terms)] if average.terms else [], average.value)


def _macro_steps(view: View, means: dict[str, _Mean], f1_of_means: float | None) -> list[Step]:
    """Write out macro P and R, and macro F1 by both its definitions. `means` has one for each of the rates."""
    textbook_f1 = _harmonic_step("macro-F1", means["precision"].value, means["recall"].value, f1_of_means)
    mean_f1 = _mean_step("macro-F1", means["f1"])
    return [
        _mean_step("macro-P", means["precision"]),
        _mean_step("macro-R", means["recall"]),
        textbook_f1._replace(remark=view.say("working.textbook")),
        mean_f1._replace(remark=view.say("working.sklearn")),
    ]


def _count_step(symbol: str, terms: list[float], *, averaged: bool) -> Step:
    """Write out the sum of some counts, or their mean."""
    added = total(map(count, terms))
    if averaged:
        return Step(symbol, [Fraction(added, str(len(terms)))], fmean(terms))
    return Step(symbol, [added], sum(terms))


def _micro_steps(parts: list[Outcomes], rates: _Rates, *, averaged: bool) -> list[Step]:
    """Write out the counts' sums, or their means as textbooks do, and the rates that these give."""
    count_steps = [
        _count_step("TP", [part.tp for part in parts], averaged=averaged),
        _count_step("FP", [part.fp for part in parts], averaged=averaged),
        _count_step("FN", [part.fn for part in parts], averaged=averaged),
    ]
    tp, fp, fn = (step.value or 0 for step in count_steps)
    return [
        *count_steps,
        Step("micro-P", [share(tp, fp)], rates.precision),
        Step("micro-R", [share(tp, fn)], rates.recall),
        _harmonic_step("micro-F1", rates.precision, rates.recall, rates.f1),
    ]


def over_classes(view: View, model: str, labels: list[str]) -> Values:
    """Build the steps from the classes' values to their averages."""
    value_of = view.estimates.pooled_value
    undefined_is_zero = view.results.settings.zero_division == "0"
    means = {}
    remark = ""
    for metric in _RATES:
        values = [value_of(model, metric, label) for label in labels]
        terms = [value or 0.0 for value in values if value is not None or undefined_is_zero]
        means[metric] = _Mean(terms, value_of(model, f"{metric}_macro"))
        if None in values:
            remark = view.say("working.zero" if undefined_is_zero else "working.skip")

    outcomes = [outcomes_of_class(view, model, label) for label in labels]
    micro_rates = _Rates(
        precision=value_of(model, "precision_micro"),
        recall=value_of(model, "recall_micro"),
        f1=value_of(model, "f1_micro"),
    )
    return {
        "macro": _macro_steps(view, means, value_of(model, "f1_macro_harmonic")),
        "micro": _micro_steps(outcomes, micro_rates, averaged=False),
        "remark": remark,
    }


@dataclass(frozen=True)
class _Matrices:
    """One model's values in the folds, the data sets or the seeds that it has."""

    view: View
    model: str
    column: str
    names: list[str]

    def value(self, metric: str, name: str) -> float | None:
        """Return the value in one group."""
        estimate = self.view.estimates.in_group(self.model, metric, None, self.column, name)
        return estimate.value if estimate else None

    def defined_values(self, metric: str) -> list[float]:
        """List the values of the groups that have one."""
        values = [self.value(metric, name) for name in self.names]
        return [value for value in values if value is not None]

    def average(self, metric: str, kind: Literal["mean", "harmonic"]) -> float | None:
        """Return the report's average over the groups."""
        estimate = self.view.estimates.across_groups(self.model, metric, None, self.column, kind)
        return estimate.value if estimate else None

    @cached_property
    def counts(self) -> list[Outcomes]:
        """List the groups' counts; nothing unless every group has them."""
        for saved in self.view.results.group_counts:
            if (saved.model, saved.by) == (self.model, self.column) and saved.counts.keys() >= set(self.names):
                return [Outcomes(*saved.counts[name]) for name in self.names]
        # A report of an earlier release has them among its estimates, if it was built with --explain.
        columns = [self.defined_values(outcome) for outcome in Outcomes._fields]
        is_complete = all(len(column) == len(self.names) for column in columns)
        return list(map(Outcomes, *columns)) if is_complete else []


def _table_of_matrices(view: View, matrices: _Matrices) -> Table:
    """Tabulate each group's counts and rates."""
    outcomes = Outcomes._fields if matrices.counts else ()
    rates = list(map(view.task.headline, _RATES))
    rows = []
    for place, name in enumerate(matrices.names[:_MOST_ROWS]):
        counts = map(count, matrices.counts[place]) if outcomes else ()
        values = [matrices.value(rate, name) for rate in rates]
        texts = [*counts, *(numbers.DASH if value is None else decimal(value) for value in values)]
        rows.append([view.name_cell(name), *map(Cell, texts)])
    return Table(
        head=[view.short(matrices.column), *map(view.heading, [*outcomes, *rates])],
        rows=rows,
        remark=view.say.showing("table.first_rows", _MOST_ROWS, len(matrices.names)),
    )


def _macro_over_matrices(view: View, matrices: _Matrices) -> list[Step]:
    """Write out the means of the groups' rates."""
    means = {}
    for rate in _RATES:
        metric = view.task.headline(rate)
        means[rate] = _Mean(matrices.defined_values(metric), matrices.average(metric, "mean"))
    return _macro_steps(view, means, matrices.average(view.task.headline("f1"), "harmonic"))


def _micro_over_matrices(view: View, matrices: _Matrices) -> list[Step]:
    """Write out the rates of the groups' mean counts; nothing if the report's numbers do not come from those."""
    # A mean over data sets of their means over folds, or over seeds, does not come from the pooled counts.
    if not matrices.counts or len(view.study.replicates) != 1:
        return []
    tp, fp, fn = map(sum, zip(*matrices.counts, strict=True))
    rates = _Rates(precision=ratio(tp, tp + fp), recall=ratio(tp, tp + fn), f1=ratio(2 * tp, 2 * tp + fp + fn))
    return _micro_steps(matrices.counts, rates, averaged=True)


def _other_means(view: View, model: str, groups: Groups, written: Container[str]) -> list[Step]:
    """Write out those of the summary's means whose metrics are not `written` already."""
    steps = []
    for metric, label in headline_metrics(view):
        average = view.estimates.mean(model, metric, label, groups.by)
        if average is None or average.value is None or (metric in written and average.label is None):
            continue
        estimates = [view.estimates.in_group(model, metric, average.label, groups.by, name) for name in groups.names]
        terms = [estimate.value for estimate in estimates if estimate and estimate.value is not None]
        if terms and math.isclose(fmean(terms), average.value):  # The F of two means, for one, is not itself a mean.
            steps.append(_mean_step(view.heading(metric, label), _Mean(terms, average.value)))
    return steps


def over_matrices(view: View, model: str, groups: Groups) -> Values | None:
    """Build the steps from the folds', the data sets' or the seeds' values to their averages."""
    f1 = view.task.headline("f1")
    names = [name for name in groups.names if view.estimates.in_group(model, f1, None, groups.by, name)]
    if not names:  # The model has scores alone.
        means = _other_means(view, model, groups, written=())
        return {"table": None, "others": means} if means else None
    matrices = _Matrices(view=view, model=model, column=groups.by, names=names)
    return {
        "intro": view.say("working.matrices", over=view.say(f"page.{groups.kind}", count=len(names))),
        "table": _table_of_matrices(view, matrices),
        "macro": _macro_over_matrices(view, matrices),
        "micro": _micro_over_matrices(view, matrices),
        "others": _other_means(view, model, groups, written=list(map(view.task.headline, _RATES))),
    }
