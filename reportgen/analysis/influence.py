"""The second pass: each row's influence on the metrics, for the variances that a summary cannot give.

It runs for models that share rows, for clusters, and for averages over classes that one row enters
several times.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache, reduce

import numpy as np

from reportgen.analysis.measure import Key
from reportgen.analysis.scope import ScopeMetrics
from reportgen.analysis.score_influence import ScoreInfluence
from reportgen.analysis.summary import BLOCK_ROWS, Plan, block_slices, group_batches, row_data, row_values
from reportgen.catalogue import parse_name
from reportgen.core.arrays import Array, add_by_key, in_parallel, ratio, tally, total
from reportgen.core.counts import average_influence, class_influence
from reportgen.core.intervals import SPARSE_CLASS
from reportgen.dataset.batch import Batch, Scope

_FEW_MISRANKED = 5

Paired = tuple[Scope, ...]  # scopes that hold the same rows in the same order


@dataclass(frozen=True)
class InfluenceSums:
    """For each metric, a (scopes, scopes) sum of products of influences; or their (scopes, clusters) sums."""

    sums: dict[Key, Array]
    clusters: Array | None
    pair_sums: Array  # by scope, for Hand and Till's AUC
    fourths: dict[Key, Array]  # (scopes, scopes) sums of the fourth powers of differences, where they are asked for

    def __add__(self, other: "InfluenceSums") -> "InfluenceSums":
        pair_sums = self.pair_sums + other.pair_sums
        if self.clusters is None or other.clusters is None:
            return InfluenceSums(
                add_by_key(self.sums, other.sums), None, pair_sums, add_by_key(self.fourths, other.fourths)
            )
        clusters = np.union1d(self.clusters, other.clusters)
        ours, theirs = np.searchsorted(clusters, self.clusters), np.searchsorted(clusters, other.clusters)
        sums = {key: np.zeros((len(pair_sums), len(clusters))) for key in self.sums}
        for key, by_cluster in sums.items():
            by_cluster[:, ours] = self.sums[key]
            by_cluster[:, theirs] += other.sums[key]
        return InfluenceSums(sums, clusters, pair_sums, {})

    def covariance(self, key: Key, scopes: list[int]) -> Array:
        """Return the covariance matrix of some of the scopes' values."""
        sums = self.sums[key][scopes]
        if self.clusters is None:
            return sums[:, scopes]
        count = len(self.clusters)
        return np.asarray(np.einsum("an,bn->ab", sums, sums) * count / max(1, count - 1))

    def effective_terms(self, key: Key, i: int, j: int) -> float:
        """Return (Σφ²)²/Σφ⁴, for the differences φ between two scopes' influences."""
        sums = self.sums[key]
        if self.clusters is None:
            return float((sums[i, i] + sums[j, j] - 2 * sums[i, j]) ** 2 / self.fourths[key][i, j])
        squares = (sums[i] - sums[j]) ** 2
        return float(squares.sum() ** 2 / (squares**2).sum())


def has_heavy_tails(plan: Plan, metrics: ScopeMetrics, key: Key) -> bool:
    """Tell whether a few rows make most of a ROC AUC's variance: a class is sparse, or the ranking nearly perfect."""
    if (
        key.metric != "roc_auc"
        or metrics.scope.seed is not None
        or (key.label is not None and plan.setup.task == "binary")
    ):
        return False
    basis = metrics.measures[key].basis
    rows = min(basis.trials, basis.negatives)
    return rows < SPARSE_CLASS or rows * (1 - basis.value) < _FEW_MISRANKED


class Influence:
    """Finds a row's influence on some of one scope's metrics."""

    def __init__(self, plan: Plan, metrics: ScopeMetrics, keys: list[Key], with_pairs: bool = True) -> None:
        self.keys, scope = dict.fromkeys(keys), metrics.scope
        self.heavy_tailed = {key for key in keys if has_heavy_tails(plan, metrics, key)}
        self._plan, self._model = plan, plan.setup.model(scope.model)
        self._slopes, self._means, self._fits = metrics.slopes, metrics.summary.means, metrics.fits
        with_pairs = with_pairs and plan.setup.task == "multiclass" and scope.by is None
        pair_weights = np.nan_to_num(ratio(1, metrics.summary.support.mass), posinf=0.0) if with_pairs else None
        of_scores = [
            key for key in keys if not any(key.metric in each for each in (self._slopes, self._means, self._fits))
        ]
        self._scores = ScoreInfluence(metrics.sweeps, dict.fromkeys(map(self._with_label, of_scores)), pair_weights)

    def _with_label(self, key: Key) -> Key:
        """Name the positive class, which a binary task leaves unsaid."""
        name = parse_name(key.metric)
        is_unsaid = key.label is None and name.metric.per_class and name.average is None
        return Key(key.metric, self._plan.setup.positive) if is_unsaid else key

    def on(self, batch: Batch) -> tuple[Callable[[Key], Array], float]:
        """Return a function from a metric to these rows' influences, and their part of the pairwise sum."""
        averages, pair_sum = self._scores.averages(batch)
        values = cache(lambda: row_values(self._plan, self._model, batch))
        over_classes = cache(lambda pred=batch.pred: average_influence(batch.truth, pred))
        of_class = lru_cache(1)(lambda label: self._scores.per_class(batch, label))

        def influence(key: Key) -> Array:
            if key not in self.keys:
                return np.zeros(batch.size)
            key = self._with_label(key)
            if (fit := self._fits.get(key.metric)) and fit.influence:
                return fit.influence(row_data(self._plan, self._model, batch))
            if key.metric in self._means:
                return self._means[key.metric].influence(values()[key.metric])
            if key.metric not in self._slopes:
                return averages[key] if key.label is None else of_class(key.label)[key]
            assert batch.pred is not None
            if key.label is None:
                return over_classes()(self._slopes[key.metric])
            return class_influence(self._slopes[key.metric], key.label, batch.truth, batch.pred)

        return influence, pair_sum


def _sum_block(scopes: list[Influence], batches: list[Batch]) -> InfluenceSums:
    rows = batches[0]
    functions, pair_sums = zip(*map(Influence.on, scopes, batches), strict=True)
    clusters, cluster_of = (None, None) if rows.cluster is None else np.unique(rows.cluster, return_inverse=True)
    sums, fourths = {}, {}
    for key in dict.fromkeys(key for scope in scopes for key in scope.keys):
        influences = np.stack([influence(key) for influence in functions])
        if clusters is None or cluster_of is None:
            weighted = influences if rows.squares is None else influences * rows.squares
            sums[key] = np.einsum("an,bn->ab", weighted, influences)
            if len(scopes) > 1 and any(key in scope.heavy_tailed for scope in scopes):
                scaled = influences if rows.weight is None else influences * rows.weight
                fourths[key] = np.array([[total(((a - b) ** 2) ** 2, rows.count) for b in scaled] for a in scaled])
        else:
            weighted = influences if rows.mass is None else influences * rows.mass
            sums[key] = np.stack([tally(cluster_of, of_scope, len(clusters)) for of_scope in weighted])
    return InfluenceSums(sums, clusters, np.array(pair_sums), fourths)


def _sum_rows(scopes: list[Influence], batches: list[Batch]) -> InfluenceSums:
    size = batches[0].size
    # Sums by cluster are costly to merge, so clustered rows go in one block.
    blocks = block_slices(size, BLOCK_ROWS if batches[0].cluster is None else size)
    sums = in_parallel(lambda rows: _sum_block(scopes, [batch.take(rows) for batch in batches]), blocks, size)
    return reduce(InfluenceSums.__add__, sums)


def sum_influences(
    wanted: Mapping[Paired, list[Influence]], runs: Mapping[Scope, Batch]
) -> dict[Paired, InfluenceSums]:
    """Run the second pass over one piece of the data."""
    batches, sums = dict(runs), dict[Paired, InfluenceSums]()
    paired_groups = {scope for paired in wanted if len(paired) > 1 for scope in paired}
    if any(paired[0].by is not None for paired in wanted):
        for run, batch in list(batches.items()):
            for scope, part in group_batches(run, batch):
                if scope in paired_groups:
                    batches[scope] = part
                elif (scope,) in wanted:
                    sums[scope,] = _sum_rows(wanted[scope,], [part])
    return sums | {
        paired: _sum_rows(scopes, [batches[scope] for scope in paired])
        for paired, scopes in wanted.items()
        if paired[0] in batches
    }
