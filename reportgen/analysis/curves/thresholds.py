"""What the threshold slider and the table of operating points show."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from operator import methodcaller
from typing import Literal, NamedTuple

import numpy as np

from reportgen.analysis.curves.chart_data import score_range
from reportgen.analysis.curves.stops import choose_stops
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.passes import Analysis
from reportgen.catalogue import Name
from reportgen.core import thresholds
from reportgen.core.arrays import amount, amounts, in_parallel
from reportgen.core.bins import snap
from reportgen.core.curves import safe_places
from reportgen.core.ranking import Ranking
from reportgen.core.sweep import Sweep
from reportgen.core.thresholds import Candidates, Merit
from reportgen.errors import InputError
from reportgen.options.analysis import AnalysisOptions
from reportgen.results.records import Curve, GridCounts, OperatingPoint, Rates, ThresholdGrid
from reportgen.rules import parse_target
from reportgen.words.messages import option, quoted, suggestion
from reportgen.words.numbers import rounded_down

MOST_EXPLORED = 90  # classes x models
_LEAST_CLASSES = 5


class _Goal(NamedTuple):
    kind: Literal["best_f", "youden", "break_even", "target", "safe", "cost"]
    rule: str
    merit: Merit
    value: Merit  # what is shown of it


def _goals(options: AnalysisOptions, label: str, ranking: Ranking, effect: float) -> Iterator[_Goal]:
    for name in (str(name) for name in options.metrics if name.base == "f"):
        yield _Goal("best_f", name, methodcaller("metric", name), methodcaller("metric", name))
    yield _Goal("youden", "", thresholds.youden, thresholds.youden)
    yield _Goal("break_even", "", thresholds.nearest_break_even, methodcaller("metric", "f1"))
    for rule in options.targets:
        if rule.label in (None, label):
            merit = thresholds.meeting_target(rule.metric, rule.holds)
            yield _Goal("target", rule.text, merit, methodcaller("metric", rule.metric))
            merit = thresholds.safely_meeting(rule.metric, rule.holds, ranking, effect)
            yield _Goal("safe", rule.text, merit, methodcaller("metric", rule.metric))
    if costs := options.costs:
        yield _Goal("cost", "", lambda at: -at.cost(*costs), methodcaller("cost", *costs))


def _rates(goal: _Goal, point: Candidates) -> Rates:
    values = (float(rate[0]) for rate in (point.metric("precision"), point.metric("recall"), goal.value(point)))
    return Rates(*(None if math.isnan(value) else value for value in values))


def _folds_by_repeat(analysis: Analysis, model: str, label: int) -> list[list[Ranking]]:
    grouping = analysis.setup.study.folds
    if grouping is None:
        return []
    repeats = defaultdict(list)
    for at, fold in analysis.groups(model, grouping).items():
        repeats[grouping.repeats[at]].append(fold.summary.rankings[label])
    return list(repeats.values()) if all(len(folds) > 1 for folds in repeats.values()) else []


def _per_run(metrics: ScopeMetrics, at: Candidates) -> Candidates:
    return Candidates(at.threshold, *map(metrics.per_run, (at.tp, at.fp, at.positives, at.negatives)))


def _operating_points(
    metrics: ScopeMetrics,
    sweep: Sweep,
    goals: list[_Goal],
    repeats: list[list[Ranking]],
) -> Iterator[OperatingPoint]:
    model = metrics.scope.model
    pooled = thresholds.candidates_of(sweep)
    fitted = thresholds.cross_fitted(repeats, [goal.merit for goal in goals]) if repeats else [None] * len(goals)
    chosen = in_parallel(lambda goal: thresholds.best(pooled, goal.merit), goals, len(pooled.tp))
    for goal, at, held_out in zip(goals, chosen, fitted, strict=True):
        if at is None:
            yield OperatingPoint(model, goal.kind, goal.rule)
            continue
        point = _per_run(
            metrics,
            replace(
                pooled,
                threshold=pooled.threshold[at : at + 1],
                tp=pooled.tp[at : at + 1],
                fp=pooled.fp[at : at + 1],
            ),
        )
        cut = None if math.isinf(point.threshold[0]) else float(point.threshold[0])
        expected = _rates(goal, _per_run(metrics, held_out)) if held_out else None
        places = None if cut is None else int(safe_places(sweep.ranking, point.threshold)[0])
        tp, fp = amount(point.tp[0]), amount(point.fp[0])
        yield OperatingPoint(model, goal.kind, goal.rule, cut, tp, fp, _rates(goal, point), expected, places)


def explored_labels(analysis: Analysis, options: AnalysisOptions) -> list[int]:
    """Choose the classes named in a target, and then those with the lowest AP."""
    classes = analysis.setup.classes
    scored = [metrics.sweeps for metrics in analysis.models.values() if metrics.sweeps.by_class]
    if not scored and (options.target or options.costs):
        raise InputError(f"A target or a cost chooses a threshold, so it needs scores. Give {option('score')}.")
    weakness: dict[int, float] = {}
    for sweeps in scored:
        for label in sweeps.defined(Name("roc_auc")):
            weakness[label] = min(weakness.get(label, 1.0), sweeps.by_class[label].average_precision)
    named = {name for text in options.target if (name := parse_target(text).label) is not None}
    if unknown := sorted(named - {classes[label] for label in weakness}):
        choices = suggestion(unknown[0], (classes[label] for label in weakness))
        raise InputError(f"{option('target')}: no class {quoted(unknown[0])} has scores and both outcomes. {choices}")
    ordered = sorted(weakness, key=lambda label: (classes[label] not in named, weakness[label]))
    return sorted(ordered[: max(_LEAST_CLASSES, len(named), MOST_EXPLORED // max(1, len(scored)))])


def threshold_grids(
    analysis: Analysis,
    options: AnalysisOptions,
    explored: list[int],
    curves: list[Curve],
) -> Iterator[ThresholdGrid]:
    """Count what the slider's stops flag, and find the operating points, for each explored class."""
    setup = analysis.setup
    drawn = {(curve.model, curve.label): curve for curve in curves}
    for label in explored:
        every = {model: metrics.sweeps.by_class.get(label) for model, metrics in analysis.models.items()}
        sweeps = {model: swept for model, swept in every.items() if swept and swept.positives and swept.negatives}
        in_use = [model.threshold for model in setup.models if model.threshold is not None]
        points = list[OperatingPoint]()
        for model, swept in sweeps.items():
            effect = analysis.models[model].design_effect(label)
            goals = list(_goals(options, setup.classes[label], swept.ranking, effect))
            points += _operating_points(analysis.models[model], swept, goals, _folds_by_repeat(analysis, model, label))
        own = [drawn[model, setup.classes[label]] for model in sweeps]
        stops, is_complete = choose_stops([swept.ranking for swept in sweeps.values()], own, len(explored))
        stops += [rounded_down(point.threshold, point.places) for point in points if point.threshold is not None]
        low, high = score_range(next(iter(sweeps.values())).ranking)
        middle = next(iter(in_use), 0.0 if low < 0 < high else (low + high) / 2)
        # On binned scores, only a bin's edge has exact counts.
        grid = np.unique(snap(np.array([*stops, *in_use]), max(swept.ranking.level for swept in sweeps.values()))) + 0.0
        counts = []
        for model, swept in sweeps.items():
            at = _per_run(analysis.models[model], thresholds.candidates_at(swept.ranking, grid))
            counts.append(GridCounts(model, amount(at.positives), amount(at.negatives), amounts(at.tp), amounts(at.fp)))
        start = int(np.abs(grid - middle).argmin())
        yield ThresholdGrid(setup.classes[label], grid.tolist(), start, counts, points, is_complete)
