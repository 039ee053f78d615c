"""Which scopes and metrics need the rows' influences summed, since a summary cannot give their variances.

They are those of models that share rows, of clusters, and of averages over classes that one row enters several times.
"""

from reportgen.analysis.measure.measures import Key, Measure
from reportgen.analysis.measure.planning import Plan
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.uncertainty.pairing import Paired
from reportgen.analysis.uncertainty.row_influence import Influence
from reportgen.core.arrays import in_parallel
from reportgen.errors import InputError
from reportgen.words.messages import message

_MOST_CLUSTER_SUMS = 200_000_000  # 1.6 GB
# With more classes, their own values over seeds get an upper bound, which needs no second pass.
_FEW_CLASSES = 30


def plan_influences(
    plan: Plan,
    scopes: list[ScopeMetrics],
    pairings: list[Paired],
    compared: list[Key],
) -> dict[Paired, list[Influence]]:
    """Prepare an `Influence` for each scope of the pairings that need the second pass.

    `compared` holds the metrics on which models are tested against each other.
    """
    by_scope = {metrics.scope: metrics for metrics in scopes}
    influences = {}
    for paired in pairings:
        if of_paired := _influences_of(plan, [by_scope[scope] for scope in paired], compared):
            influences[paired] = of_paired
    return influences


def _influences_of(plan: Plan, paired: list[ScopeMetrics], compared: list[Key]) -> list[Influence]:
    """Prepare the second pass for some scopes that hold the same rows. The list is empty if they need none."""
    keys_by_scope = _needed_keys(plan, paired, compared)
    key_count = sum(len(keys) for keys in keys_by_scope)
    if key_count == 0:
        return []
    clusters = plan.setup.study.clusters
    if clusters * key_count > _MOST_CLUSTER_SUMS:
        raise InputError(message("measure.too_many_clusters", clusters=clusters, limit=_MOST_CLUSTER_SUMS))

    def prepare(position: int) -> Influence:
        return Influence(plan, paired[position], keys_by_scope[position])

    return in_parallel(prepare, range(len(paired)), int(paired[0].rows))


def _needed_keys(plan: Plan, paired: list[ScopeMetrics], compared: list[Key]) -> list[list[Key]]:
    """List, for each of some paired scopes, the metrics on which the rows' influences must be summed."""
    has_seeds = any(metrics.scope.seed is not None for metrics in paired)
    has_few_classes = len(plan.setup.classes) <= _FEW_CLASSES
    is_clustered = plan.setup.study.clustered

    def is_needed(key: Key, measure: Measure) -> bool:
        """Tell whether the measure's own variance is unknown, or its covariance with another scope's is wanted."""
        if is_clustered or measure.lacks_variance:
            return measure.has_interval
        is_averaged_over_seeds = has_seeds and (key.label is None or has_few_classes)
        return len(paired) > 1 and (key in compared or is_averaged_over_seeds) and measure.has_interval

    def of_scope(metrics: ScopeMetrics) -> list[Key]:
        return [key for key, measure in metrics.measures.items() if is_needed(key, measure)]

    return [of_scope(metrics) for metrics in paired]
