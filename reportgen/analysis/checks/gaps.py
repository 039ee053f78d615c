"""How far apart a model's rates lie between the groups of a slice column."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from reportgen.analysis.measure.measures import Key
from reportgen.analysis.passes import Analysis
from reportgen.core.arrays import Array
from reportgen.core.intervals import Interval
from reportgen.findings import of_models
from reportgen.findings.finding import Finding
from reportgen.results.records import Gap

_LEAST_GAP = 0.05  # With millions of rows, gaps too small to matter are significant.
_LEAST_GAP_IF_DOUBLE = 0.005  # in the rate of errors


class _Widest(NamedTuple):
    """The bounds of the largest gap, and the two groups that are most surely apart."""

    low: float
    high: float
    higher: int
    lower: int


class _Rates(NamedTuple):
    """One model's rate in each group of a column."""

    model: str
    by: str
    metric: str
    groups: list[str]
    intervals: list[Interval]

    @property
    def values(self) -> Array:
        return np.array([interval.value for interval in self.intervals])

    def widest(self, level: float) -> _Widest:
        """Bound each group less each other as Newcombe does, with Bonferroni's correction, and keep the extremes."""
        pairs = len(self.groups) * (len(self.groups) - 1) / 2
        values = self.values
        below, above = np.abs(np.array([each.ends(1 - level / pairs) for each in self.intervals]).T - values)
        differences, arms = values[:, None] - values, np.sqrt(below[:, None] ** 2 + above**2)
        np.fill_diagonal(differences, -np.inf)
        high = float((differences + arms.T).max())
        differences -= arms
        higher, lower = divmod(int(differences.argmax()), len(values))
        return _Widest(float(differences[higher, lower]), high, higher, lower)


def _rates(analysis: Analysis) -> Iterator[_Rates]:
    for grouping in analysis.setup.study.slices:
        for model in analysis.models:
            groups = analysis.groups(model, grouping)
            for key in map(Key, analysis.setup.task.gap_metrics):
                found = {
                    grouping.names[at]: part.intervals[key] for at, part in groups.items() if key in part.intervals
                }
                if len(found) > 1:
                    yield _Rates(model, grouping.column, key.metric, list(found), list(found.values()))


def gaps(analysis: Analysis) -> Iterator[Gap]:
    """Give the highest group's rate less the lowest's. The interval allows for the bare gap's upward bias."""
    for rates in _rates(analysis):
        widest, values = rates.widest(1 - analysis.confidence), rates.values
        ends = max(0.0, widest.low), min(1.0, widest.high)
        highest, lowest = rates.groups[values.argmax()], rates.groups[values.argmin()]
        yield Gap(rates.model, rates.by, rates.metric, float(np.ptp(values)), *ends, highest, lowest)


def unequal_errors(analysis: Analysis) -> Iterator[Finding]:
    """Report gaps in recall or FPR that matter, and are more than chance allowing for all that were looked at."""
    tests = [rates for rates in _rates(analysis) if rates.metric != "alert_rate"]
    for rates in tests:
        low, _, higher, lower = rates.widest((1 - analysis.confidence) / len(tests))
        worse, better = (higher, lower) if rates.metric == "fpr" else (lower, higher)
        errors = rates.values if rates.metric == "fpr" else 1 - rates.values
        least = _LEAST_GAP_IF_DOUBLE if errors[worse] >= 2 * errors[better] else _LEAST_GAP
        if low > 0 and errors[worse] - errors[better] >= least:
            yield of_models.UnequalErrors(
                model=rates.model,
                by=rates.by,
                metric=rates.metric,
                group=rates.groups[worse],
                other_group=rates.groups[better],
                value=float(rates.values[worse]),
                against=float(rates.values[better]),
            )
