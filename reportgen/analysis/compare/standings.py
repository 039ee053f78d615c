"""The values that the models are judged by. The leader and the tests come from the same ones."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from reportgen.analysis.compare.shared_groups import have_same_folds, shared_groups
from reportgen.analysis.measure.measures import Key
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.measured import Analysis
from reportgen.analysis.uncertainty.over_groups import GroupMeans
from reportgen.core.arrays import Array
from reportgen.core.ranks import critical_difference, friedman, midranks
from reportgen.results.records import Omnibus
from reportgen.study import Grouping

TIE_DECIMALS = 12  # Values that agree to so many decimals are tied.
TIE_TOLERANCE = 1e-12


@dataclass(frozen=True, kw_only=True)
class Standings:
    """Each model's means over the data sets, else over the folds, else its values on all rows.

    Seeds are averaged in each case.
    """

    models: Mapping[str, ScopeMetrics]
    by: str | None = None  # the column of the folds or the data sets
    ranks: dict[str, Array] = field(default_factory=dict)  # each model's, on each data set that all models have

    @property
    def mean_ranks(self) -> dict[str, float]:
        """Return each model's mean rank over the data sets."""
        return {model: float(ranks.mean()) for model, ranks in self.ranks.items()}

    @property
    def omnibus(self) -> Omnibus | None:
        """Run Friedman's test, which is for three models or more."""
        if len(self.ranks) < 3:
            return None
        by_dataset = np.array(list(self.ranks.values())).T
        return Omnibus(test="friedman", p=friedman(by_dataset))

    def critical_difference(self, confidence: float) -> float | None:
        """Return the gap in mean rank that Nemenyi's test needs; None if the models are not ranked."""
        if not self.ranks:
            return None
        datasets = len(next(iter(self.ranks.values())))
        return critical_difference(len(self.ranks), datasets, confidence)

    def best_first(self, key: Key) -> list[str]:
        """Sort the models that have a value: by mean rank if there are ranks, and then by the value."""
        merits = _merits(self.models, key)
        mean_ranks = self.mean_ranks
        return sorted(merits, key=lambda model: (mean_ranks.get(model, 0), -round(merits[model], TIE_DECIMALS)))


def _merits(models: Mapping[str, ScopeMetrics], key: Key) -> dict[str, float]:
    """Return the values of the models that have one, with the sign that makes higher better."""
    merits = {model: key.direction * metrics.value(key) for model, metrics in models.items()}
    return {model: merit for model, merit in merits.items() if not math.isnan(merit)}


def leaders(models: Mapping[str, ScopeMetrics], key: Key) -> list[str]:
    """List the models that share the best value of a metric."""
    merits = _merits(models, key)
    if not merits:
        return []
    best = max(merits.values())
    return [model for model, merit in merits.items() if merit >= best - TIE_TOLERANCE]


def find_standings(analysis: Analysis) -> Standings:
    """Take the data sets, else the folds, if the models share two or more on which the primary metric is defined."""
    for grouping in analysis.setup.study.test_sets:
        if standings := _standings_over(analysis, grouping):
            return standings
    return Standings(models=analysis.models)


def _standings_over(analysis: Analysis, grouping: Grouping) -> Standings | None:
    """Judge the models by their means over these folds or data sets; None if they do not share enough of them."""
    key = analysis.primary
    means = analysis.means[grouping.column]
    if means.keys() != analysis.models.keys():
        return None
    competing = {model: means[model] for model in _merits(analysis.models, key)}
    if not competing:
        return None
    shared = shared_groups(key, *competing.values())
    if len(shared) < 2:
        return None

    first, *others = competing.values()
    if grouping is analysis.setup.study.datasets:
        ranks = _ranks_on_datasets(key, competing, shared) if others else {}
        return Standings(models=means, by=grouping.column, ranks=ranks)
    if all(have_same_folds(first, other) for other in others):
        return Standings(models=means, by=grouping.column)
    return None


def _ranks_on_datasets(key: Key, models: Mapping[str, GroupMeans], datasets: list[int]) -> dict[str, Array]:
    """Return each model's rank on each data set. The best has rank 1, and tied models share the mean of theirs."""
    by_dataset = []
    for dataset in datasets:
        values = np.array([means.groups[dataset].value(key) for means in models.values()])
        by_dataset.append(midranks(-key.direction * values))
    by_model = np.array(by_dataset).T
    return dict(zip(models, by_model, strict=True))
