"""How far apart a model's rates lie between the groups of a slice column."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from reportgen.analysis.measure.measures import Key
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.measured import Analysis
from reportgen.core.arrays import Array
from reportgen.core.distributions import fisher_tail
from reportgen.core.intervals import SPARSE_CLASS, Interval
from reportgen.results.records import Gap


class WidestGap(NamedTuple):
    """The bounds of the largest gap, and the places of the two groups that are most clearly apart."""

    low: float
    high: float
    higher: int
    lower: int


class _Counts(NamedTuple):
    """A rate as a fraction."""

    successes: int
    trials: int


@dataclass(frozen=True, kw_only=True)
class SliceRates:
    """One model's rate in each group of a column."""

    model: str
    by: str
    metric: str
    groups: list[str]
    parts: list[ScopeMetrics]  # of those groups

    @cached_property
    def intervals(self) -> list[Interval]:
        """Return each group's interval."""
        return [part.intervals[Key(self.metric)] for part in self.parts]

    @property
    def pairs(self) -> int:
        """Count the pairs of groups."""
        return math.comb(len(self.groups), 2)

    @property
    def values(self) -> Array:
        """Return each group's rate."""
        return np.array([interval.value for interval in self.intervals])

    def widest_gap(self, alpha: float) -> WidestGap:
        """Bound each group less each other as Newcombe does, with Bonferroni's correction, and keep the extremes."""
        places = self._distinct_places()
        values = self.values[places]
        ends = np.array([self.intervals[place].ends(1 - alpha / self.pairs) for place in places])
        below, above = np.abs(ends.T - values)

        # Both are (groups, groups), for the row's group less the column's.
        gaps = values[:, None] - values
        lower_arms = np.sqrt(below[:, None] ** 2 + above**2)
        np.fill_diagonal(gaps, -np.inf)

        high = float((gaps + lower_arms.T).max())
        lower_bounds = np.subtract(gaps, lower_arms, out=gaps)
        self._drop_chance_gaps(lower_bounds, places, alpha / self.pairs)
        higher, lower = divmod(int(lower_bounds.argmax()), len(places))
        low = float(lower_bounds[higher, lower])
        return WidestGap(low=low, high=high, higher=places[higher], lower=places[lower])

    def _drop_chance_gaps(self, lower_bounds: Array, places: list[int], alpha: float) -> None:
        """Set the highest bounds to 0, down to that of a pair which is large or passes Fisher's exact test.

        Far in its tail, Wilson's interval would take one miss of one positive for a low recall.
        """
        pairs = np.argwhere(lower_bounds > 0)
        if not len(pairs):
            return
        counts = [self._counts(place) for place in places]
        clearest_first = np.argsort(-lower_bounds[*pairs.T], kind="stable")
        for higher, lower in pairs[clearest_first].tolist():
            are_large = min(counts[higher].trials, counts[lower].trials) >= SPARSE_CLASS
            if are_large or 2 * fisher_tail(*counts[higher], *counts[lower]) < alpha:
                return
            lower_bounds[higher, lower] = 0

    def _counts(self, place: int) -> _Counts:
        """Restate a group's rate as a count of independent examples."""
        part = self.parts[place]
        basis = part.measures[Key(self.metric)].basis
        trials = round(part.dependence.trials(basis.trials))
        return _Counts(successes=round(basis.value * trials), trials=trials)

    def _distinct_places(self) -> list[int]:
        """List the groups that can make a pair of their own: the first two of those that share an interval."""
        seen = Counter[Interval]()
        places = []
        for place, interval in enumerate(self.intervals):
            seen[interval] += 1
            if seen[interval] <= 2:
                places.append(place)
        return places


def slice_rates(analysis: Analysis) -> Iterator[SliceRates]:
    """Yield the rates of each slice column, model and metric, where two groups or more have an interval."""
    for grouping in analysis.setup.study.slices:
        for model in analysis.models:
            by_group = analysis.groups(model, grouping)
            for metric in analysis.setup.task.gap_metrics:
                key = Key(metric)
                measured = [group for group, metrics in by_group.items() if key in metrics.intervals]
                if len(measured) > 1:
                    yield SliceRates(
                        model=model,
                        by=grouping.column,
                        metric=metric,
                        groups=[grouping.names[group] for group in measured],
                        parts=[by_group[group] for group in measured],
                    )


def gaps(analysis: Analysis) -> Iterator[Gap]:
    """Give the highest group's rate less the lowest's. The interval allows for the bare gap's upward bias."""
    for rates in slice_rates(analysis):
        widest = rates.widest_gap(1 - analysis.confidence)
        values = rates.values
        yield Gap(
            model=rates.model,
            by=rates.by,
            metric=rates.metric,
            difference=float(np.ptp(values)),
            low=max(0.0, widest.low),
            high=min(1.0, widest.high),
            highest=rates.groups[values.argmax()],
            lowest=rates.groups[values.argmin()],
        )
