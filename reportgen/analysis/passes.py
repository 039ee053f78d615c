"""Runs both passes over the rows, and gives every measure its interval."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial

from reportgen.analysis.compare.flips import count_flips, paired_rivals
from reportgen.analysis.compare.primary import check_present, choose_primary, compared_keys
from reportgen.analysis.measure.measures import Dependence, Key, Measure
from reportgen.analysis.measure.planning import keys_of, make_plan
from reportgen.analysis.measure.scope import KnownCounts, ScopeMetrics, measure_scope
from reportgen.analysis.measure.summary import Plan, Summary, merge_pieces, summarise_piece
from reportgen.analysis.sketches.buckets import Sampling, Scan, join, scan_piece
from reportgen.analysis.sketches.sketcher import Sketched, Sketcher, plan_samples
from reportgen.analysis.uncertainty.averaging import average_runs
from reportgen.analysis.uncertainty.covariances import Covariances, pair_up
from reportgen.analysis.uncertainty.influence import Influence, InfluenceSums, Paired, sum_influences
from reportgen.analysis.uncertainty.over_groups import GroupMeans, over_groups
from reportgen.analysis.uncertainty.score_influence import HAND_TILL
from reportgen.catalogue import Name
from reportgen.core.arrays import Array, add_by_key, in_parallel
from reportgen.core.intervals import Interval
from reportgen.dataset.batch import Dataset, Piece, Scope, Setup
from reportgen.errors import InputError
from reportgen.options.analysis import AnalysisOptions
from reportgen.rules import parse_metric
from reportgen.runners import Runner
from reportgen.study import Grouping
from reportgen.tasks.task import PrimaryReason

_MOST_CLUSTER_SUMS = 200_000_000  # 1.6 GB
_FEW_CLASSES = 30

_SecondPass = tuple[dict[Paired, InfluenceSums], dict[Scope, Scan], dict[Paired, Array]]


@dataclass(frozen=True)
class Analysis:
    """Every scope's metrics, and how those of paired models vary together."""

    plan: Plan
    confidence: float
    primary: Key
    why: PrimaryReason
    scopes: dict[Scope, ScopeMetrics]
    covariances: Covariances
    sketched: dict[str, Sketched]
    both_wrong: dict[Paired, Array]  # for each pair of paired runs that have predictions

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
        by_rows = defaultdict(list)
        for name, metrics in self.models.items():
            by_rows[frozenset(run.summary.identity.alignment for run in metrics.runs)].append(name)
        return list(by_rows.values())

    @cached_property
    def means(self) -> dict[str, dict[str, GroupMeans]]:
        """Return each model's means over its folds and over its data sets, by their column."""
        return {
            grouping.column: {
                name: over_groups(metrics, grouping, groups)
                for name, metrics in self.models.items()
                if (groups := self.groups(name, grouping))
            }
            for grouping in self.setup.study.test_sets
        }

    def groups(self, model: str, grouping: Grouping) -> dict[int, ScopeMetrics]:
        """Return a model's metrics in each group that it has."""
        scopes = (Scope(model, grouping.column, group) for group in range(len(grouping.names)))
        return {at: self.scopes[scope] for at, scope in enumerate(scopes) if scope in self.scopes}

    def are_paired(self, a: str, b: str) -> bool:
        """Tell whether two models provably share rows."""
        return any(a in models and b in models for models in self.paired_models)

    def label(self, key: Key) -> str | None:
        """Return the name of a key's class."""
        return None if key.label is None else self.setup.classes[key.label]


def _influences(plan: Plan, paired: Paired, scopes: dict[Scope, ScopeMetrics], compared: list[Key]) -> list[Influence]:
    """Prepare the second pass for some paired scopes. The list is empty if they need none."""
    has_seeds = any(scope.seed is not None for scope in paired)

    def is_needed(key: Key, measure: Measure) -> bool:
        # With many classes, their own values over seeds get an upper bound, which needs no second pass.
        is_averaged = has_seeds and (key.label is None or len(plan.setup.classes) <= _FEW_CLASSES)
        is_compared = len(paired) > 1 and (key in compared or is_averaged)
        return measure.has_interval and (
            plan.setup.study.clustered or math.isnan(measure.basis.variance) or is_compared
        )

    wanted = [[key for key, measure in scopes[scope].measures.items() if is_needed(key, measure)] for scope in paired]
    if plan.setup.study.clusters * sum(map(len, wanted)) > _MOST_CLUSTER_SUMS:
        raise InputError(
            f"{plan.setup.study.clusters:,} clusters are too many for this number of classes and models "
            f"(the limit is {_MOST_CLUSTER_SUMS:,} clusters x metrics). Use coarser clusters, or fewer models.",
        )
    if not any(wanted):
        return []
    size = int(scopes[paired[0]].rows)
    return in_parallel(lambda at: Influence(plan, scopes[paired[at]], wanted[at]), range(len(paired)), size)


def _with_hand_till(metrics: ScopeMetrics, pair_sum: float) -> ScopeMetrics:
    """Add the mean AUC over ordered pairs of the classes that are in the truth (Hand and Till, 2001)."""
    pairs = len(metrics.sweeps.defined(Name("roc_auc"))) * (int((metrics.summary.support.mass > 0).sum()) - 1)
    value = min(1.0, max(0.0, pair_sum / pairs)) if pairs else math.nan
    return replace(metrics, measures=metrics.measures | {HAND_TILL: Measure.without_interval(value)})


def _with_intervals(
    plan: Plan,
    metrics: ScopeMetrics,
    covariances: Covariances,
    interval_of: Callable[[Measure, float, Dependence], Interval],
) -> ScopeMetrics:
    sums, at = covariances.sums(metrics) or (None, 0)
    dependence = Dependence(plan.setup.study.copies, len(sums.clusters) if sums and sums.clusters is not None else None)
    if sums and metrics.scope.by is None and plan.setup.task.has_rival_scores and metrics.sweeps.by_class:
        metrics = _with_hand_till(metrics, float(sums.pair_sums[at]))

    def variance(key: Key, measure: Measure) -> float:
        if sums and key in sums.sums and (dependence.clusters or math.isnan(measure.basis.variance)):
            return float(sums.covariance(key, [at])[0, 0]) * dependence.copies
        return measure.basis.variance * dependence.copies

    intervals = {
        key: interval_of(measure, variance(key, measure), dependence)
        for key, measure in metrics.measures.items()
        if measure.has_interval and dependence.df >= 1
    }
    return replace(metrics, dependence=dependence, intervals=intervals)


def _measured(
    plan: Plan,
    summaries: dict[Scope, Summary],
    wanted: list[Scope],
    primary: Key | None,
) -> dict[Scope, ScopeMetrics]:
    known, size = KnownCounts(), int(min((summaries[scope].total.rows for scope in wanted), default=0))
    measured = in_parallel(lambda scope: measure_scope(plan, scope, summaries[scope], primary, known), wanted, size)
    return dict(zip(wanted, measured, strict=True))


def _second_pass(
    setup: Setup,
    wanted: dict[Paired, list[Influence]],
    samplings: dict[Scope, Sampling],
    rivals: list[Paired],
    numbered: tuple[int, Piece],
) -> _SecondPass:
    number, piece = numbered
    batches = piece()
    return sum_influences(wanted, batches), scan_piece(setup, samplings, number, batches), count_flips(rivals, batches)


def _add_passes(a: _SecondPass, b: _SecondPass) -> _SecondPass:
    return add_by_key(a[0], b[0]), add_by_key(a[1], b[1], join), add_by_key(a[2], b[2])


def run_passes(dataset: Dataset, options: AnalysisOptions, with_working: bool, runner: Runner) -> Analysis:
    """Summarise the rows, compute the metrics, and then sum the rows' influences and sketch them."""
    setup, plan = dataset.setup, make_plan(dataset, options, with_working)
    pieces = list(enumerate(dataset.pieces))
    summaries = runner.fold("counting", partial(summarise_piece, plan), pieces, partial(merge_pieces, plan))

    runner.progress("measuring", 0, 0)
    order = [model.name for model in setup.models]
    overall = sorted((scope for scope in summaries if scope.by is None), key=lambda scope: order.index(scope.model))
    scopes = _measured(plan, summaries, overall, None)
    primary, why = choose_primary(plan, options.primary_metric, list(scopes.values()))
    for text in options.metric:
        check_present(plan, "metric", parse_metric(text), list(scopes.values()))
    scopes |= _measured(plan, summaries, [scope for scope in summaries if scope.by], primary)

    compared = compared_keys(plan, primary)
    wanted = {
        paired: found for paired in pair_up(scopes.values()) if (found := _influences(plan, paired, scopes, compared))
    }
    asked = [primary, *plan.requested, *keys_of(setup, ((r.metric, r.label) for r in options.gates))]
    samplings = plan_samples(plan, map(scopes.__getitem__, overall), asked)
    rivals = paired_rivals([scopes[scope] for scope in overall])
    work = partial(_second_pass, setup, wanted, samplings, rivals)
    sums, scans, both_wrong = (
        runner.fold("estimating", work, pieces, _add_passes) if wanted or samplings or rivals else ({}, {}, {})
    )
    covariances = Covariances(sums, setup.study.copies)
    interval_of = cache(Measure.interval)  # Groups with the same matrix share their measures.
    runs = [_with_intervals(plan, metrics, covariances, interval_of) for metrics in scopes.values()]
    scopes, sketcher = (
        average_runs(plan, primary, runs, covariances),
        Sketcher(plan, asked, samplings, scans, covariances),
    )
    sketched = {model: sketcher.of_model(scopes[Scope(model)]) for model in order}
    return Analysis(plan, options.confidence, primary, why, scopes, covariances, sketched, both_wrong)
