"""Stretches of time in which a model, or its data, is unlike the rest."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reportgen.analysis.measure.measures import Key, clamp
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.measured import Analysis
from reportgen.catalogue import parse_name
from reportgen.core.arrays import Array
from reportgen.core.distributions import two_sided_p
from reportgen.study import Grouping

PREVALENCE = Key("prevalence")
_ALERT_RATE = Key("alert_rate")
_MEAN_SCORE = Key("mean_score")

# With millions of rows, changes too small to matter are significant.
_LEAST_CHANGE = 0.02
_LEAST_RATIO = 1.25  # of a rate
_LEAST_SHIFT = 0.1  # of the scores' standard deviation

_PASSING_DISCOUNT = 0.9  # on the z of a change that passes, since a lasting change is the simpler account


class Stretch(NamedTuple):
    """Some consecutive periods, set against all the others."""

    first: int
    last: int | None  # None if it lasts to the end
    inside: float  # the metric's mean over these periods
    outside: float
    z: float

    @property
    def strength(self) -> float:
        """Return what stretches are ranked by."""
        return self.z if self.last is None else _PASSING_DISCOUNT * self.z

    @property
    def present_since(self) -> int:
        """Return the first period of the state that holds at the end: this stretch, or what followed it."""
        return self.first if self.last is None else self.last + 1


@dataclass(frozen=True, kw_only=True)
class Break:
    """The stretch in which one model's metric differs most from the rest."""

    model: str
    key: Key
    stretch: Stretch
    p: float  # allowing for the number of stretches


class _Mean(NamedTuple):
    """A metric's mean over some periods."""

    value: float
    variance: float
    bias: float  # that periods of these sizes have, though nothing changes


class _Timeline:
    """One model's value of a metric in each period."""

    def __init__(self, key: Key, whole: ScopeMetrics, periods: Mapping[int, ScopeMetrics]) -> None:
        self._periods = list(periods)
        self._values = np.array([metrics.value(key) for metrics in periods.values()])
        self._mass = np.array([metrics.summary.total.mass for metrics in periods.values()])
        self._own_variances = np.array([metrics.intervals[key].variance for metrics in periods.values()])
        self._variances_if_steady = whole.intervals[key].variance * whole.summary.total.mass / self._mass

        # On few rows, AP reads high and macro F1 low, by about b/rows.
        # So the periods' mean, less the value on all rows, gives b.
        deviations = self._values - whole.value(key)
        b = (self._mass * deviations).sum() / (len(periods) - 1)
        self._biases = b / self._mass

    def stretches(self) -> Iterator[Stretch]:
        """Set every stretch that starts after the first period against the rest."""
        count = len(self._periods)
        for start in range(1, count):
            for stop in range(start + 1, count + 1):
                yield self._stretch(start, stop)

    def _stretch(self, start: int, stop: int) -> Stretch:
        """Set the periods from `start`, up to but without `stop`, against the rest."""
        is_inside = np.zeros(len(self._periods), bool)
        is_inside[start:stop] = True
        inside = self._mean(is_inside)
        outside = self._mean(~is_inside)
        variance = inside.variance + outside.variance

        # Only the part of the gap that the periods' sizes cannot explain is tested.
        gap = inside.value - outside.value
        least_bias, most_bias = sorted((0.0, inside.bias - outside.bias))
        unexplained = gap - clamp(gap, least_bias, most_bias)
        return Stretch(
            first=self._periods[start],
            last=None if stop == len(self._periods) else self._periods[stop - 1],
            inside=inside.value,
            outside=outside.value,
            z=abs(unexplained) / math.sqrt(variance) if variance > 0 else 0.0,
        )

    def _mean(self, is_taken: Array) -> _Mean:
        """Average some periods, each weighted by its rows."""
        shares = np.where(is_taken, self._mass, 0) / self._mass[is_taken].sum()
        # A small period can show no variance by luck, so each has at least its share of the whole's.
        if_steady = (shares**2 * self._variances_if_steady).sum()
        own = (shares**2 * self._own_variances).sum()
        return _Mean(
            value=float((shares * self._values).sum()),
            variance=max(if_steady, own),
            bias=float((shares * self._biases).sum()),
        )


def find_breaks(analysis: Analysis) -> list[Break]:
    """List the breaks that are more than chance, with Bonferroni's correction, and large enough to matter."""
    periods = analysis.setup.study.periods
    if periods is None:
        return []
    alpha = 1 - analysis.confidence
    candidates = list(_strongest_breaks(analysis, periods))
    significant = [candidate for candidate in candidates if candidate.p * len(candidates) < alpha]
    return [each for each in significant if _matters(each, analysis.models[each.model])]


def _strongest_breaks(analysis: Analysis, periods: Grouping) -> Iterator[Break]:
    """Find the strongest break in each watched metric. The share of positives is watched on the first model's rows."""
    watched = [(model, key) for model in analysis.models for key in (analysis.primary, _ALERT_RATE, _MEAN_SCORE)]
    watched.append((analysis.setup.models[0].name, PREVALENCE))
    for model, key in watched:
        whole = analysis.models[model]
        by_period = analysis.groups(model, periods)
        measured = {period: metrics for period, metrics in by_period.items() if key in metrics.intervals}
        if key not in whole.intervals or len(measured) < 2:
            continue
        stretches = list(_Timeline(key, whole, measured).stretches())
        strongest = max(stretches, key=lambda stretch: stretch.strength)
        p = two_sided_p(strongest.z, whole.intervals[key].df) * len(stretches)
        yield Break(model=model, key=key, stretch=strongest, p=p)


def _matters(candidate: Break, whole: ScopeMetrics) -> bool:
    """Tell whether a change is large enough to report."""
    key = candidate.key
    low, high = sorted((candidate.stretch.inside, candidate.stretch.outside))
    if key == _MEAN_SCORE:
        standard_deviation = math.sqrt(whole.measures[key].basis.variance * whole.summary.total.effective)
        return high - low >= _LEAST_SHIFT * standard_deviation
    if parse_name(key.metric).metric.has_direction:
        return high - low >= _LEAST_CHANGE
    return high >= _LEAST_RATIO * low
