"""Runs both passes over the rows, and gives every measure its interval."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import partial

from reportgen.analysis.measure import Design, Key, Measure
from reportgen.analysis.primary import Primary, choose_primary, compared_keys
from reportgen.analysis.reading import Reading, read
from reportgen.analysis.spread import Cohort, Spread, Tracer, merge_spreads, trace_piece
from reportgen.analysis.summary import Plan, Scope, merge_pieces, summarise_piece
from reportgen.core.arrays import Array
from reportgen.core.intervals import Interval
from reportgen.dataset.batch import Dataset
from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.runners import Runner

MOST_CLUSTER_SUMS = 200_000_000  # 1.6 GB


@dataclass(frozen=True)
class Assessed:
    reading: Reading
    design: Design
    intervals: dict[Key, Interval]

    def value(self, key: Key) -> float:
        """NaN when the metric is undefined or absent."""
        measure = self.reading.measures.get(key)
        return math.nan if measure is None else measure.value


@dataclass(frozen=True)
class Assessment:
    plan: Plan
    confidence: float
    primary: Primary
    scopes: dict[Scope, Assessed]
    cohorts: list[list[str]]  # models that provably share rows
    covariances: list[dict[Key, Array]]  # for each cohort

    @property
    def models(self) -> dict[str, Assessed]:
        return {model.name: self.scopes[Scope(model.name)] for model in self.plan.setup.models}

    def groups(self, model: str, by: str) -> dict[int, Assessed]:
        size = next(len(g.names) for g in self.plan.setup.groupings if g.column == by)
        scopes = (Scope(model, by, group) for group in range(size))
        return {at: self.scopes[scope] for at, scope in enumerate(scopes) if scope in self.scopes}

    def are_paired(self, a: str, b: str) -> bool:
        return any(a in cohort and b in cohort for cohort in self.cohorts)

    def covariance(self, key: Key, a: str, b: str) -> tuple[float, float, float]:
        """Of two paired models: the variance of a, that of b, and their covariance."""
        at = next(at for at, cohort in enumerate(self.cohorts) if a in cohort)
        matrix, i, j = self.covariances[at][key], self.cohorts[at].index(a), self.cohorts[at].index(b)
        return float(matrix[i, i]), float(matrix[j, j]), float(matrix[i, j])

    def label(self, key: Key) -> str | None:
        return None if key.label is None else self.plan.setup.classes[key.label]


def _tracers(plan: Plan, cohort: Cohort, readings: dict[Scope, Reading], compared: list[Key]) -> list[Tracer] | None:
    def keys(reading: Reading) -> list[Key]:
        return [
            key
            for key, measure in reading.measures.items()
            if measure.has_interval
            and (plan.setup.clustered or measure.variance is None or (len(cohort) > 1 and key in compared))
        ]

    wanted = [keys(readings[scope]) for scope in cohort]
    if plan.setup.clusters * sum(map(len, wanted)) > MOST_CLUSTER_SUMS:
        raise InputError(
            f"{plan.setup.clusters:,} clusters are too many for this number of classes and models "
            f"(the limit is {MOST_CLUSTER_SUMS:,} clusters x metrics). Use coarser clusters, or fewer models."
        )
    if not any(wanted):
        return None
    return [Tracer(plan, scope, readings[scope], own) for scope, own in zip(cohort, wanted, strict=True)]


def _with_hand_till(reading: Reading, pair_sum: float) -> Reading:
    """The mean AUC over ordered pairs of the classes that are in the truth (Hand and Till, 2001)."""
    pairs = len(reading.sweeps.defined("roc_auc")) * (int((reading.summary.support.mass > 0).sum()) - 1)
    value = min(1.0, max(0.0, pair_sum / pairs)) if pairs else math.nan
    return replace(reading, measures=reading.measures | {Key("roc_auc_ovo"): Measure(value, reason="no_variation")})


def _assessed(reading: Reading, design: Design, traced: dict[Key, float]) -> Assessed:
    intervals = {}
    for key, measure in reading.measures.items():
        if measure.interval is not None and measure.has_interval and design.df >= 1:
            variance = traced[key] if key in traced else (measure.variance or 0.0) * design.copies
            intervals[key] = measure.interval(variance, design)
    return Assessed(reading, design, intervals)


def assess(dataset: Dataset, options: Options, runner: Runner) -> Assessment:
    setup = dataset.setup
    plan = Plan(setup, options.betas, options.zero_division == "skip", dataset.streamed)
    summaries = runner.fold("Counting", partial(summarise_piece, plan), dataset.pieces, partial(merge_pieces, plan))

    runner.progress("Computing metrics", 0, 0)
    overall = {m.name: read(plan, Scope(m.name), summaries[Scope(m.name)]) for m in setup.models}
    primary = choose_primary(plan, options.primary, overall)
    groups = {scope: read(plan, scope, own, primary.key) for scope, own in summaries.items() if scope.by is not None}
    readings = {Scope(name): reading for name, reading in overall.items()} | groups

    by_rows = defaultdict(list)
    for name, reading in overall.items():
        by_rows[reading.summary.fingerprint].append(name)
    cohorts: list[Cohort] = [tuple(map(Scope, names)) for names in by_rows.values()] + [(scope,) for scope in groups]
    compared = compared_keys(plan, primary.key)
    tracers = {cohort: own for cohort in cohorts if (own := _tracers(plan, cohort, readings, compared))}
    spreads: dict[Cohort, Spread] = {}
    if tracers:
        spreads = runner.fold("Estimating uncertainty", partial(trace_piece, tracers), dataset.pieces, merge_spreads)

    scopes, covariances = {}, []
    for cohort in cohorts:
        spread = spreads.get(cohort)
        covariance = {key: spread.covariance(key) * setup.copies for key in spread.sums} if spread else {}
        covariances.append(covariance)
        design = Design(setup.copies, len(spread.clusters) if spread and spread.clusters is not None else None)
        for at, scope in enumerate(cohort):
            reading = readings[scope]
            if spread and scope.by is None and setup.task == "multiclass" and reading.sweeps.by_class:
                reading = _with_hand_till(reading, float(spread.pair_sums[at]))
            scopes[scope] = _assessed(reading, design, {key: float(own[at, at]) for key, own in covariance.items()})
    return Assessment(plan, options.confidence, primary, scopes, list(by_rows.values()), covariances)
