"""A threshold swept through each class's ranking, and what the score metrics read off those sweeps.

A *slot* is a place that a row can have in a sweep: a positive at one of the positives' distinct scores, a negative
tied with one of those scores, or a negative in a gap between or beyond them. All the rows of a slot move a score
metric alike, so a table with one entry a slot stands for every row.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reportgen.analysis.measure.planning import Plan
from reportgen.analysis.measure.summary import Summary
from reportgen.catalogue import Name
from reportgen.core import intervals, rank_influence, ranking
from reportgen.core.arrays import at_once, dot, ratio
from reportgen.core.declarations import ScoreMetric
from reportgen.core.metrics import DECLARATIONS, call
from reportgen.core.rank_influence import Slots
from reportgen.core.sweep import Sweep, sweep

# The micro average sorts every score of every class together, which would then be most of a run.
_MOST_CLASSES_FOR_MICRO = 100
_MOST_POSITIVES_FOR_BIAS = 1000  # The bias falls as their inverse.


class ClassRows(NamedTuple):
    """How many rows have a class, and how many do not."""

    positives: float
    negatives: float


class ClassAverages(NamedTuple):
    """A score metric's averages over the classes for which it is defined."""

    macro: float
    weighted: float
    support: float  # of those classes together


def score_declaration(name: Name) -> ScoreMetric:
    """Return the declaration of a metric that is known to be one of scores."""
    declaration = DECLARATIONS[name.base]
    assert isinstance(declaration, ScoreMetric)
    return declaration


@dataclass(frozen=True, kw_only=True)
class Sweeps:
    """One scope's sweeps. A label of None stands for the micro average, which pools the scores of all classes."""

    by_class: dict[int, Sweep]  # in the order of the score columns
    micro: Sweep | None
    class_rows: dict[int, ClassRows]  # for DeLong's factors n/(n-1); empty under clusters
    weighted: bool
    sparse_below: int  # positives

    def of(self, label: int | None) -> Sweep:
        """Return one sweep."""
        swept = self.micro if label is None else self.by_class[label]
        assert swept is not None
        return swept

    def value(self, name: Name, label: int | None) -> float:
        """Compute a metric on one sweep."""
        return float(call(score_declaration(name).value, name, self.of(label)))

    def defined(self, name: Name) -> dict[int, float]:
        """Return a metric's value for each class that has one."""
        values = {label: self.value(name, label) for label in self.by_class}
        return {label: value for label, value in values.items() if not math.isnan(value)}

    def averages(self, name: Name) -> ClassAverages:
        """Average a metric over the classes that have a value."""
        defined = self.defined(name)
        values = np.array(list(defined.values()))
        support = np.array([self.by_class[label].positives for label in defined])
        weighted = math.nan
        if defined:
            weighted = min(name.metric.high, dot(values, support) / support.sum())
        return ClassAverages(
            macro=float(ratio(values.sum(), len(values))),
            weighted=float(weighted),
            support=float(support.sum()),
        )

    def slopes(self, name: Name, label: int | None) -> Slots:
        """Compute the value's derivative in the weight of a row, for each slot of one sweep."""
        declaration = score_declaration(name)
        assert declaration.influence is not None
        slopes: Slots = call(declaration.influence, name, self.of(label))
        if declaration.interval is intervals.delong and label is not None and self.class_rows:
            rows = self.class_rows[label]
            return rank_influence.with_delong_factors(slopes, rows.positives, rows.negatives)
        return slopes

    def influence(self, name: Name, label: int | None) -> Slots:
        """Compute the influence of a row in each slot, for averages and tests.

        It is the slope, except in a sparse class, where the jackknife stands in if the metric has one.
        """
        falls = self._leave_one_out(name, label, self.sparse_below)
        return self.slopes(name, label) if falls is None else falls

    def unscored_influence(self, name: Name, label: int | None) -> float:
        """Compute the influence of a positive without a score. It only adds to the positives that AP is divided by."""
        is_left_out = self._leaves_one_out(name, label, self.sparse_below)
        return -self.value(name, label) / (self.of(label).positives - is_left_out)

    def bias(self, name: Name, label: int) -> float:
        """Estimate the bias of one class's value by the jackknife. It is 0 where that does not apply."""
        falls = self._leave_one_out(name, label, _MOST_POSITIVES_FOR_BIAS)
        if falls is None:
            return 0.0
        # The rows have no weights here, so a slot's squares are its number of rows.
        swept = self.of(label)
        rows = rank_influence.slot_squares(swept)
        of_unscored = swept.ranking.unscored * self.value(name, label) / (swept.positives - 1)
        return of_unscored - sum(map(dot, falls, rows))

    def _leaves_one_out(self, name: Name, label: int | None, most_positives: int) -> bool:
        """Tell whether the metric needs the jackknife, and the positives are few."""
        has_formula = score_declaration(name).left_out is not None
        return has_formula and not self.weighted and 2 <= self.of(label).positives < most_positives

    def _leave_one_out(self, name: Name, label: int | None, most_positives: int) -> Slots | None:
        """Compute how far the value falls without a row of each slot, if the metric needs it and positives are few."""
        formula = score_declaration(name).left_out
        if formula is None or not self._leaves_one_out(name, label, most_positives):
            return None
        falls: Slots = call(formula, name, self.of(label))
        return falls


def make_sweeps(plan: Plan, summary: Summary, with_micro: bool) -> Sweeps:
    """Sweep the threshold through each class's ranking; and with `with_micro` through all of them pooled."""
    rankings = summary.rankings
    task = plan.setup.task
    if task.pools_thresholds:
        can_pool = bool(rankings)
    else:
        can_pool = not task.has_positive_class and 1 < len(rankings) <= _MOST_CLASSES_FOR_MICRO

    def sweep_classes() -> dict[int, Sweep]:
        return {label: sweep(ranked) for label, ranked in rankings.items()}

    def sweep_pooled() -> Sweep | None:
        if with_micro and can_pool:
            return sweep(ranking.merge(list(rankings.values())))
        return None

    entries = sum(len(ranked.negatives.scores) for ranked in rankings.values())
    by_class, micro = at_once(sweep_classes, sweep_pooled, entries)
    return Sweeps(
        by_class=by_class,
        micro=micro,
        class_rows={} if plan.setup.study.clustered else _class_rows(summary),
        weighted=plan.setup.study.weighted,
        # With slopes, a few dozen sentences give a false winner too often.
        sparse_below=_MOST_POSITIVES_FOR_BIAS if task.has_spans else intervals.SPARSE_CLASS,
    )


def _class_rows(summary: Summary) -> dict[int, ClassRows]:
    rows = summary.support.rows.tolist()
    negatives = summary.negatives.rows.tolist()
    return {label: ClassRows(rows[label], negatives[label]) for label in summary.rankings}
