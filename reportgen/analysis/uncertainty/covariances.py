"""How the values of paired scopes vary together."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from reportgen.analysis.measure.measures import Key
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.uncertainty.influence_sums import InfluenceSums
from reportgen.analysis.uncertainty.pairing import Paired
from reportgen.core.arrays import Array, dot
from reportgen.dataset.batch import Scope
from reportgen.study import Study


class ScopeSums(NamedTuple):
    """One scope's part of the sums that it shares with those that it is paired with."""

    shared: InfluenceSums
    position: int

    @property
    def clusters(self) -> Array | None:
        """Return the hashes of the scope's clusters; None for independent rows."""
        return self.shared.clusters

    @property
    def pairwise_auc_sum(self) -> float:
        """Return the sum of the AUCs of all ordered pairs of classes."""
        return float(self.shared.pairwise_auc_sums[self.position])

    def has(self, key: Key) -> bool:
        """Tell whether the influences on a metric were summed."""
        return key in self.shared.by_metric

    def variance(self, key: Key) -> float:
        """Return the variance of the scope's value, without regard to copies of an example."""
        return float(self.shared.covariance(key, [self.position])[0, 0])

    def by_cluster(self, key: Key) -> Array:
        """Return each cluster's influence on a metric. The rows must come in clusters."""
        influences: Array = self.shared.by_metric[key][self.position]
        return influences


class Covariances:
    """The sums of the second pass, looked up by scope."""

    def __init__(self, sums: Mapping[Paired, InfluenceSums], study: Study) -> None:
        self._study = study
        self._cluster_numbers: dict[tuple[int, ...], Array] = {}
        self._by_scope: dict[Scope, ScopeSums] = {}
        for paired, shared in sums.items():
            for position, scope in enumerate(paired):
                self._by_scope[scope] = ScopeSums(shared, position)

    def sums(self, metrics: ScopeMetrics) -> ScopeSums | None:
        """Return a scope's sums; None if it needed no second pass."""
        return self._by_scope.get(metrics.scope)

    def of(self, key: Key, scopes: Sequence[ScopeMetrics]) -> Array | None:
        """Return the covariance matrix of the scopes' values; None unless they are all paired with each other."""
        first = self.sums(scopes[0])
        if first is None or not first.has(key):
            return None
        positions = []
        for metrics in scopes:
            sums = self.sums(metrics)
            if sums is None or sums.shared is not first.shared:
                return None
            positions.append(sums.position)
        # Where each example is among the rows several times, the variances are those of one copy.
        return first.shared.covariance(key, positions) * self._study.copies_in(scopes[0].scope.by)

    def of_difference(self, key: Key, a: ScopeMetrics, b: ScopeMetrics) -> float | None:
        """Return the variance of the difference between two scopes' values; None unless they are paired."""
        matrix = self.of(key, (a, b))
        if matrix is None:
            return None
        (variance_a, covariance), (_, variance_b) = matrix.tolist()
        return max(0.0, float(variance_a + variance_b - 2 * covariance))

    def of_sum_by_cluster(self, key: Key, terms: Sequence[tuple[float, ScopeMetrics]]) -> float | None:
        """Return the variance of a weighted sum of some scopes' values, where a cluster can have rows in several.

        It is None if the rows are independent.
        """
        parts = []
        influences = []
        for weight, metrics in terms:
            sums = self.sums(metrics)
            if sums is None or sums.clusters is None or not sums.has(key):
                return None
            parts.append(sums.clusters)
            influences.append(weight * sums.by_cluster(key))
        by_cluster = np.bincount(self._numbered(parts), np.concatenate(influences))
        clusters = len(by_cluster)
        return dot(by_cluster, by_cluster) * clusters / max(1, clusters - 1)

    def _numbered(self, parts: list[Array]) -> Array:
        """Number the clusters of several scopes, end to end. Every metric needs the same numbers, so they are kept."""
        identities = tuple(map(id, parts))
        if identities not in self._cluster_numbers:
            _, self._cluster_numbers[identities] = np.unique(np.concatenate(parts), return_inverse=True)
        return self._cluster_numbers[identities]

    def tail_df(self, key: Key, a: ScopeMetrics, b: ScopeMetrics) -> float:
        """Return about how many rows the variance of a paired difference comes from, as its degrees of freedom."""
        of_a = self._by_scope[a.scope]
        of_b = self._by_scope[b.scope]
        terms = of_a.shared.effective_terms(key, of_a.position, of_b.position)
        return max(1.0, round(terms, 2))
