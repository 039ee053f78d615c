"""What the passes over the rows found. The comparisons, the checks and the charts all work from it."""

from dataclasses import dataclass
from functools import cached_property

from reportgen.analysis.measure.measures import Key
from reportgen.analysis.measure.planning import Plan
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.sketches.sketcher import Sketched, Sketcher
from reportgen.analysis.uncertainty.covariances import Covariances
from reportgen.analysis.uncertainty.over_groups import GroupMeans, over_groups
from reportgen.analysis.uncertainty.pairing import Paired, pair_models
from reportgen.core.arrays import Array
from reportgen.dataset.batch import Scope, Setup
from reportgen.study import Grouping
from reportgen.tasks.task import PrimaryReason


@dataclass(frozen=True, kw_only=True)
class Analysis:
    """Every scope's metrics, and how those of paired models vary together."""

    plan: Plan
    confidence: float
    primary: Key  # the metric that the verdict rests on
    primary_reason: PrimaryReason
    scopes: dict[Scope, ScopeMetrics]  # They name no seed: where there are several, the metrics are their means.
    pairings: list[Paired]  # the scopes of single runs, grouped by the rows that they hold
    covariances: Covariances
    sketcher: Sketcher
    both_wrong: dict[Paired, Array]  # (runs, runs): the rows that each two paired runs both get wrong

    @property
    def setup(self) -> Setup:
        """Return the task, the classes, the models and the groups."""
        return self.plan.setup

    @cached_property
    def models(self) -> dict[str, ScopeMetrics]:
        """Return each model's metrics over all its rows."""
        return {model.name: self.scopes[Scope(model.name)] for model in self.setup.models}

    @cached_property
    def sketched(self) -> dict[str, Sketched]:
        """Return each model's sketches."""
        return {model: self.sketcher.of_model(metrics) for model, metrics in self.models.items()}

    @cached_property
    def paired_models(self) -> list[list[str]]:
        """Group the models that provably share rows."""
        return pair_models(list(self.models), self.pairings)

    def are_paired(self, a: str, b: str) -> bool:
        """Tell whether two models provably share rows."""
        return any(a in models and b in models for models in self.paired_models)

    def groups(self, model: str, grouping: Grouping) -> dict[int, ScopeMetrics]:
        """Return a model's metrics in each group that it has, by the group's index."""
        groups = {}
        for group in range(len(grouping.names)):
            scope = Scope(model, grouping.column, group)
            if scope in self.scopes:
                groups[group] = self.scopes[scope]
        return groups

    @cached_property
    def means(self) -> dict[str, dict[str, GroupMeans]]:
        """Return the means over the folds and over the data sets: by their column, and then by model."""
        return {grouping.column: self._means_over(grouping) for grouping in self.setup.study.test_sets}

    def _means_over(self, grouping: Grouping) -> dict[str, GroupMeans]:
        """Average the groups of each model that has any."""
        means = {}
        for model, pooled in self.models.items():
            if groups := self.groups(model, grouping):
                means[model] = over_groups(self.setup.study, pooled, grouping, groups, self.covariances)
        return means

    def label(self, key: Key) -> str | None:
        """Return the name of a key's class."""
        return None if key.label is None else self.setup.classes[key.label]
