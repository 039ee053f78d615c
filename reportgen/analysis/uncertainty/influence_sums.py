"""What the rows' influences add up to, for some scopes that hold the same rows."""

from dataclasses import dataclass

import numpy as np

from reportgen.analysis.measure.measures import Key
from reportgen.core.arrays import Array, add_by_key


@dataclass(frozen=True, kw_only=True)
class InfluenceSums:
    """Sums from which the covariances of paired scopes' values follow. Those of different rows add.

    For independent rows, a metric has a (scopes, scopes) sum of the products of the rows' influences, which is the
    covariance matrix itself. A cluster's influence is the sum of its rows', and those may lie in several pieces of the
    data. So with clusters a metric has (scopes, clusters) sums, and the products are taken only at the end.
    """

    by_metric: dict[Key, Array]
    clusters: Array | None  # their hashes, ascending; None for independent rows
    pairwise_auc_sums: Array  # by scope: the sum of the AUCs of all ordered pairs of classes, for Hand and Till's AUC
    # For metrics with heavy tails, and without clusters: (scopes, scopes) sums of differences to the fourth power.
    fourth_powers: dict[Key, Array]

    @property
    def _scopes(self) -> int:
        return len(self.pairwise_auc_sums)

    def __add__(self, other: "InfluenceSums") -> "InfluenceSums":
        if self.clusters is None or other.clusters is None or self.clusters is other.clusters:
            clusters = self.clusters
            by_metric = add_by_key(self.by_metric, other.by_metric)
        else:
            clusters = np.union1d(self.clusters, other.clusters)
            our_columns = np.searchsorted(clusters, self.clusters)
            their_columns = np.searchsorted(clusters, other.clusters)
            by_metric = {key: np.zeros((self._scopes, len(clusters))) for key in self.by_metric}
            for key, by_cluster in by_metric.items():
                by_cluster[:, our_columns] = self.by_metric[key]
                by_cluster[:, their_columns] += other.by_metric.get(key, 0.0)
        return InfluenceSums(
            by_metric=by_metric,
            clusters=clusters,
            pairwise_auc_sums=self.pairwise_auc_sums + other.pairwise_auc_sums,
            fourth_powers=add_by_key(self.fourth_powers, other.fourth_powers),
        )

    def covariance(self, key: Key, positions: list[int]) -> Array:
        """Return the covariance matrix of the values of the scopes at these positions.

        With G clusters it has the small-sample factor G/(G-1).
        """
        sums = self.by_metric[key]
        if self.clusters is None:
            return sums[np.ix_(positions, positions)]
        if positions != list(range(self._scopes)):  # Selecting them all would only copy a large array.
            sums = sums[positions]
        clusters = len(self.clusters)
        return np.asarray(np.einsum("an,bn->ab", sums, sums) * clusters / max(1, clusters - 1))

    def effective_terms(self, key: Key, a: int, b: int) -> float:
        """Return about how many rows, or clusters, make up the variance of the difference between two scopes.

        It is (Σφ²)²/Σφ⁴, for the differences φ between their influences.
        """
        sums = self.by_metric[key]
        if self.clusters is None:
            variance = sums[a, a] + sums[b, b] - 2 * sums[a, b]
            return float(variance**2 / self.fourth_powers[key][a, b])
        squared_differences = (sums[a] - sums[b]) ** 2
        return float(squared_differences.sum() ** 2 / (squared_differences**2).sum())
