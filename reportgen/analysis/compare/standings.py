"""The study's design: which numbers the models are judged by. The leader and the tests come from the same ones."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from reportgen.analysis.measure.measures import Key
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.passes import Analysis
from reportgen.analysis.uncertainty.over_groups import GroupMeans
from reportgen.core import ranks
from reportgen.core.arrays import Array
from reportgen.results.records import Omnibus


@dataclass(frozen=True)
class Design:
    """The means over data sets, else over folds, else the values on all rows. Seeds are averaged in each."""

    judged: Mapping[str, ScopeMetrics]
    by: str | None = None  # the column of the folds or the data sets
    ranks: dict[str, Array] = field(default_factory=dict)  # on each data set that all models have

    @property
    def mean_ranks(self) -> dict[str, float]:
        """Return each model's mean rank over the data sets."""
        return {model: float(by_set.mean()) for model, by_set in self.ranks.items()}

    @property
    def omnibus(self) -> Omnibus | None:
        """Run Friedman's test, which is for three models or more."""
        return (
            Omnibus("friedman", ranks.friedman(np.array(list(self.ranks.values())).T)) if len(self.ranks) > 2 else None
        )

    def critical_difference(self, confidence: float) -> float | None:
        """Return the gap in mean rank that Nemenyi's test needs."""
        sets = max(map(len, self.ranks.values()), default=0)
        return ranks.critical_difference(len(self.ranks), sets, confidence) if sets else None

    def best_first(self, key: Key) -> list[str]:
        """Sort the models that have a value: by mean rank if there are ranks, and then by the value."""
        merits = {model: key.direction * metrics.value(key) for model, metrics in self.judged.items()}
        defined, mean_ranks = [model for model, merit in merits.items() if not math.isnan(merit)], self.mean_ranks
        return sorted(defined, key=lambda model: (mean_ranks.get(model, 0), -round(merits[model], 12)))


def shared_groups(key: Key, *models: GroupMeans) -> list[int]:
    """List the groups in which every model has a value."""
    return [
        at for at in models[0].groups if all(at in m.groups and not math.isnan(m.groups[at].value(key)) for m in models)
    ]


def have_same_folds(a: GroupMeans, b: GroupMeans) -> bool:
    """Tell whether two models' folds have the same names and the same counts of each class."""
    return a.groups.keys() == b.groups.keys() and all(
        fold.runs[0].summary.identity.has_class_counts_of(b.groups[at].runs[0].summary.identity)
        for at, fold in a.groups.items()
    )


def _ranks(key: Key, models: Mapping[str, GroupMeans], sets: list[int]) -> dict[str, Array]:
    values = np.array([[means.groups[at].value(key) for means in models.values()] for at in sets])
    return dict(zip(models, np.array([ranks.midranks(-key.direction * row) for row in values]).T, strict=True))


def find_design(analysis: Analysis) -> Design:
    """Take the data sets, else the folds, if the models share two or more on which the primary metric is defined."""
    key = analysis.primary
    competing = [model for model, metrics in analysis.models.items() if not math.isnan(metrics.value(key))]
    for grouping in analysis.setup.study.test_sets:
        means = analysis.means[grouping.column]
        if not competing or means.keys() != analysis.models.keys():
            continue
        first, *others = rivals = [means[model] for model in competing]
        shared = shared_groups(key, *rivals)
        if len(shared) > 1 and grouping is analysis.setup.study.datasets:
            return Design(
                means,
                grouping.column,
                _ranks(key, {m: means[m] for m in competing}, shared) if others else {},
            )
        if len(shared) > 1 and all(have_same_folds(first, other) for other in others):
            return Design(means, grouping.column)
    return Design(analysis.models)
