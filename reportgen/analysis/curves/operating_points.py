"""The table of operating points: for each goal, the best threshold and what it achieves."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from operator import methodcaller
from typing import Literal

from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.measured import Analysis
from reportgen.core import thresholds
from reportgen.core.arrays import Array, amount, in_parallel
from reportgen.core.curves import safe_places
from reportgen.core.ranking import Ranking, merge
from reportgen.core.thresholds import Candidates, Merit
from reportgen.dataset.batch import Setup
from reportgen.options.analysis import AnalysisOptions
from reportgen.results.records import OperatingPoint, Rates


@dataclass(frozen=True, kw_only=True)
class _Goal:
    """One way to choose a threshold."""

    kind: Literal["best_f", "youden", "break_even", "target", "safe", "cost"]
    rule: str = ""  # the F-score's name, or the target
    merit: Merit  # what is maximised
    shown: Merit  # the value that the table shows


def operating_points(
    analysis: Analysis, options: AnalysisOptions, model: str, label: int | None
) -> Iterator[OperatingPoint]:
    """Find one model's best threshold for each goal, on one class; for None, on all together."""
    metrics = analysis.models[model]
    sweep = metrics.sweeps.of(label)
    goals = list(_goals(analysis.setup, options, metrics, label))

    candidates = thresholds.candidates_of(sweep)
    cross_fitted = _cross_fitted(_folds_by_repeat(analysis, model, label), goals)
    best = in_parallel(lambda goal: thresholds.best(candidates, goal.merit), goals, len(candidates.tp))

    for goal, place, held_out in zip(goals, best, cross_fitted, strict=True):
        if place is None:  # No threshold meets the target.
            yield OperatingPoint(model=model, kind=goal.kind, rule=goal.rule)
            continue
        tuned = per_run(metrics, candidates.part(slice(place, place + 1)))
        threshold = float(tuned.threshold[0])
        flags_nothing = math.isinf(threshold)
        yield OperatingPoint(
            model=model,
            kind=goal.kind,
            rule=goal.rule,
            threshold=None if flags_nothing else threshold,
            places=None if flags_nothing else int(safe_places(sweep.ranking, tuned.threshold)[0]),
            tp=amount(tuned.tp[0]),
            fp=amount(tuned.fp[0]),
            tuned=_rates(goal, tuned),
            cross_fitted=None if held_out is None else _rates(goal, per_run(metrics, held_out)),
        )


def per_run(metrics: ScopeMetrics, counts: Candidates) -> Candidates:
    """Turn counts over all of a model's seeds into those of one run, on average."""
    return Candidates(
        threshold=counts.threshold,
        tp=metrics.per_run(counts.tp),
        fp=metrics.per_run(counts.fp),
        positives=metrics.per_run(counts.positives),
        negatives=metrics.per_run(counts.negatives),
    )


def _goals(setup: Setup, options: AnalysisOptions, metrics: ScopeMetrics, label: int | None) -> Iterator[_Goal]:
    """Yield the usual goals, and then those of the options' targets and costs."""
    f_scores = [str(name) for name in options.metrics if name.base == "f"]
    for f_score in f_scores:
        yield _Goal(kind="best_f", rule=f_score, merit=_metric(f_score), shown=_metric(f_score))
    if setup.task.has_true_negatives:
        yield _Goal(kind="youden", merit=thresholds.youden, shown=thresholds.youden)
    yield _Goal(kind="break_even", merit=thresholds.nearest_break_even, shown=_metric("f1"))

    class_name = None if label is None else setup.classes[label]
    ranking = metrics.sweeps.of(label).ranking
    for target in options.targets:
        if target.label in (None, class_name):
            if setup.task.has_spans:
                design_effect = metrics.design_effect_on_rate(target.metric, label)
            else:
                design_effect = metrics.design_effect(label)
            just_meeting = thresholds.meeting_target(target.metric, target.holds)
            safely_meeting = thresholds.safely_meeting(target.metric, target.holds, ranking, design_effect)
            yield _Goal(kind="target", rule=target.text, merit=just_meeting, shown=_metric(target.metric))
            yield _Goal(kind="safe", rule=target.text, merit=safely_meeting, shown=_metric(target.metric))

    if options.costs:
        cost: Merit = methodcaller("cost", *options.costs)
        yield _Goal(kind="cost", merit=lambda candidates: -cost(candidates), shown=cost)


def _metric(name: str) -> Merit:
    return lambda candidates: candidates.metric(name)


def _folds_by_repeat(analysis: Analysis, model: str, label: int | None) -> list[list[Ranking]]:
    """List each repeat's folds of scores. The list is empty unless every repeat has two folds or more."""
    folds = analysis.setup.study.folds
    if folds is None:
        return []
    by_repeat = defaultdict(list)
    for fold, metrics in analysis.groups(model, folds).items():
        by_class = metrics.summary.rankings
        by_repeat[folds.repeats[fold]].append(merge(list(by_class.values())) if label is None else by_class[label])
    if any(len(rankings) < 2 for rankings in by_repeat.values()):
        return []
    return list(by_repeat.values())


def _cross_fitted(repeats: list[list[Ranking]], goals: list[_Goal]) -> list[Candidates | None]:
    """Count what each goal flags when every fold is cut at the threshold chosen on the others, if there are folds."""
    if not repeats:
        return [None] * len(goals)
    return thresholds.cross_fitted(repeats, [goal.merit for goal in goals])


def _rates(goal: _Goal, point: Candidates) -> Rates:
    """Say what a single threshold achieves."""
    return Rates(
        precision=_if_defined(point.metric("precision")),
        recall=_if_defined(point.metric("recall")),
        value=_if_defined(goal.shown(point)),
    )


def _if_defined(single: Array) -> float | None:
    value = float(single[0])
    return None if math.isnan(value) else value
