"""Runs both passes over the rows, and gives every measure its interval."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property, partial

from reportgen.analysis.influence import Influence, InfluenceSums, Paired, sum_influences
from reportgen.analysis.measure import Dependence, Key, Measure
from reportgen.analysis.primary import choose_primary, compared_keys
from reportgen.analysis.scope import ScopeMetrics, measure_scope
from reportgen.analysis.score_influence import HAND_TILL
from reportgen.analysis.summary import Plan, Scope, merge_pieces, summarise_piece
from reportgen.catalogue import Name
from reportgen.core.arrays import Array, add_by_key
from reportgen.dataset.batch import Dataset, Grouping, Setup
from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.results.records import Why
from reportgen.runners import Runner

_MOST_CLUSTER_SUMS = 200_000_000  # 1.6 GB


@dataclass(frozen=True)
class Analysis:
    """Every scope's metrics, and how those of paired models vary together."""

    plan: Plan
    confidence: float
    primary: Key
    why: Why
    scopes: dict[Scope, ScopeMetrics]
    covariances: dict[Paired, dict[Key, Array]]

    @property
    def setup(self) -> Setup:
        """Return the task, the classes, the models and the groups."""
        return self.plan.setup

    @cached_property
    def models(self) -> dict[str, ScopeMetrics]:
        """Return each model's metrics over all its rows."""
        return {model.name: self.scopes[Scope(model.name)] for model in self.setup.models}

    @cached_property
    def paired_models(self) -> list[list[str]]:
        """Group the models that provably share rows."""
        return [[scope.model for scope in paired] for paired in self.covariances if paired[0].by is None]

    def groups(self, model: str, grouping: Grouping) -> dict[int, ScopeMetrics]:
        """Return a model's metrics in each group that it has."""
        scopes = (Scope(model, grouping.column, group) for group in range(len(grouping.names)))
        return {at: self.scopes[scope] for at, scope in enumerate(scopes) if scope in self.scopes}

    def are_paired(self, a: str, b: str) -> bool:
        """Tell whether two models provably share rows."""
        return any(a in models and b in models for models in self.paired_models)

    def covariance(self, key: Key, a: str, b: str) -> tuple[float, float, float]:
        """Return the variances of two paired models' values, and their covariance."""
        paired = next(paired for paired in self.covariances if Scope(a) in paired)
        matrix, i, j = self.covariances[paired][key], paired.index(Scope(a)), paired.index(Scope(b))
        return float(matrix[i, i]), float(matrix[j, j]), float(matrix[i, j])

    def label(self, key: Key) -> str | None:
        """Return the name of a key's class."""
        return None if key.label is None else self.setup.classes[key.label]


def _influences(plan: Plan, paired: Paired, scopes: dict[Scope, ScopeMetrics], compared: list[Key]) -> list[Influence]:
    """Prepare the second pass for some paired scopes. The list is empty if they need none."""

    def is_needed(key: Key, measure: Measure) -> bool:
        is_compared = len(paired) > 1 and key in compared
        return measure.has_interval and (plan.setup.clustered or math.isnan(measure.basis.variance) or is_compared)

    wanted = [[key for key, measure in scopes[scope].measures.items() if is_needed(key, measure)] for scope in paired]
    if plan.setup.clusters * sum(map(len, wanted)) > _MOST_CLUSTER_SUMS:
        raise InputError(
            f"{plan.setup.clusters:,} clusters are too many for this number of classes and models "
            f"(the limit is {_MOST_CLUSTER_SUMS:,} clusters x metrics). Use coarser clusters, or fewer models."
        )
    if not any(wanted):
        return []
    return [Influence(plan, scope, scopes[scope], keys) for scope, keys in zip(paired, wanted, strict=True)]


def _with_hand_till(metrics: ScopeMetrics, pair_sum: float) -> ScopeMetrics:
    """Add the mean AUC over ordered pairs of the classes that are in the truth (Hand and Till, 2001)."""
    pairs = len(metrics.sweeps.defined(Name("roc_auc"))) * (int((metrics.summary.support.mass > 0).sum()) - 1)
    value = min(1.0, max(0.0, pair_sum / pairs)) if pairs else math.nan
    return replace(metrics, measures=metrics.measures | {HAND_TILL: Measure.without_interval(value)})


def _with_intervals(metrics: ScopeMetrics, dependence: Dependence, variances: dict[Key, float]) -> ScopeMetrics:
    intervals = {
        key: measure.interval(variances.get(key, measure.basis.variance * dependence.copies), dependence)
        for key, measure in metrics.measures.items()
        if measure.has_interval and dependence.df >= 1
    }
    return replace(metrics, dependence=dependence, intervals=intervals)


def run_passes(dataset: Dataset, options: Options, runner: Runner) -> Analysis:
    """Summarise the rows, compute the metrics, and then sum the rows' influences where that is needed."""
    setup = dataset.setup
    plan = Plan(setup, options.metrics, options.zero_division == "skip", dataset.streamed)
    summaries = runner.fold("Counting", partial(summarise_piece, plan), dataset.pieces, partial(merge_pieces, plan))

    runner.progress("Computing metrics", 0, 0)
    scopes = {Scope(model.name): measure_scope(plan, summaries[Scope(model.name)]) for model in setup.models}
    primary, why = choose_primary(plan, options.primary, list(scopes.values()))
    scopes |= {scope: measure_scope(plan, summary, primary) for scope, summary in summaries.items() if scope.by}

    by_rows = defaultdict(list)
    for scope, metrics in scopes.items():
        by_rows[scope if scope.by else metrics.summary.fingerprint].append(scope)
    pairings, compared = list(map(tuple, by_rows.values())), compared_keys(plan, primary)
    wanted = {paired: found for paired in pairings if (found := _influences(plan, paired, scopes, compared))}
    all_sums: dict[Paired, InfluenceSums] = {}
    if wanted:
        all_sums = runner.fold("Estimating uncertainty", partial(sum_influences, wanted), dataset.pieces, add_by_key)

    covariances = {}
    for paired in pairings:
        sums = all_sums.get(paired)
        covariances[paired] = {key: sums.covariance(key) * setup.copies for key in sums.sums} if sums else {}
        dependence = Dependence(setup.copies, len(sums.clusters) if sums and sums.clusters is not None else None)
        for at, scope in enumerate(paired):
            if sums and scope.by is None and setup.task == "multiclass" and scopes[scope].sweeps.by_class:
                scopes[scope] = _with_hand_till(scopes[scope], float(sums.pair_sums[at]))
            variances = {key: float(matrix[at, at]) for key, matrix in covariances[paired].items()}
            scopes[scope] = _with_intervals(scopes[scope], dependence, variances)
    return Analysis(plan, options.confidence, primary, why, scopes, covariances)
