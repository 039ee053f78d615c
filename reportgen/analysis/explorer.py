"""What the threshold slider and the table of operating points show."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.analysis.assessment import Assessment
from reportgen.analysis.estimates import amount, amounts
from reportgen.analysis.figures import score_range
from reportgen.catalogue import f_name
from reportgen.core import thresholds
from reportgen.core.arrays import Array
from reportgen.core.bins import snap
from reportgen.core.ranking import Ranking
from reportgen.core.sweep import Sweep
from reportgen.core.thresholds import Candidates, Merit
from reportgen.errors import InputError, quoted, suggestion
from reportgen.options import Options
from reportgen.results.records import GridCounts, OperatingPoint, Rates, ThresholdGrid
from reportgen.rules import parse_target

MOST_EXPLORED = 90  # classes x models
_LEAST_CLASSES = 5


@dataclass(frozen=True)
class _Goal:
    kind: Literal["best_f", "youden", "break_even", "target", "cost"]
    rule: str
    merit: Merit
    value: Callable[[Candidates], Array]


def _goals(options: Options, label: str) -> Iterator[_Goal]:
    def best_f(beta: float) -> _Goal:
        return _Goal("best_f", f_name(beta), lambda c: c.f_score(beta), lambda c: c.f_score(beta))

    def target(text: str) -> _Goal:
        rule = parse_target(text)
        return _Goal(
            "target", rule.text, thresholds.meeting_target(rule.metric, rule.holds), lambda c: c.rate(rule.metric)
        )

    yield from map(best_f, options.betas)
    yield _Goal("youden", "", thresholds.youden, thresholds.youden)
    yield _Goal("break_even", "", thresholds.nearest_break_even, lambda c: c.f_score(1))
    yield from (target(text) for text in options.target if parse_target(text).label in (None, label))
    if costs := options.costs:
        yield _Goal("cost", "", lambda c: -c.cost(*costs), lambda c: c.cost(*costs))


def _rates(goal: _Goal, point: Candidates) -> Rates:
    values = (float(own[0]) for own in (point.rate("precision"), point.rate("recall"), goal.value(point)))
    return Rates(*(None if math.isnan(value) else value for value in values))


def _folds_by_repeat(assessment: Assessment, model: str, label: int) -> list[list[Ranking]]:
    grouping = assessment.plan.setup.grouping("fold")
    if grouping is None:
        return []
    repeats = defaultdict(list)
    for at, fold in assessment.groups(model, grouping.column).items():
        repeats[grouping.repeats[at]].append(fold.reading.summary.rankings[label])
    return list(repeats.values()) if all(len(folds) > 1 for folds in repeats.values()) else []


def _operating_points(
    model: str, sweep: Sweep, goals: list[_Goal], repeats: list[list[Ranking]]
) -> Iterator[OperatingPoint]:
    lines = np.append(sweep.score, np.inf), np.append(sweep.tp, 0.0), np.append(sweep.fp, 0.0)
    candidates = Candidates(*lines, sweep.positives, sweep.negatives)
    fitted = thresholds.cross_fitted(repeats, [goal.merit for goal in goals]) if repeats else [None] * len(goals)
    for goal, held_out in zip(goals, fitted, strict=True):
        at = thresholds.best(candidates, goal.merit)
        if at is None:
            yield OperatingPoint(model, goal.kind, goal.rule)
            continue
        threshold, tp, fp = (line[at : at + 1] for line in lines)
        yield OperatingPoint(
            model,
            goal.kind,
            goal.rule,
            None if math.isinf(threshold[0]) else float(threshold[0]),
            amount(tp[0]),
            amount(fp[0]),
            _rates(goal, Candidates(threshold, tp, fp, sweep.positives, sweep.negatives)),
            _rates(goal, held_out) if held_out else None,
        )


def _stops(ranking: Ranking, steps: int) -> list[float]:
    """Round thresholds: evenly spaced for probabilities, and following the scores where those crowd."""
    low, high = score_range(ranking)
    sides = (ranking.positives.scores, ranking.negatives.scores)
    if (low, high) != (0, 1):
        typical = [float(s) for side in sides for s in side[np.linspace(0, len(side) - 1, steps // 2).astype(int)]]
        digits = 3 + max(0, math.ceil(math.log10(max(abs(low), abs(high)) / (high - low)))) if high > low else 3
        return [float(f"{score:.{digits}g}") for score in typical]
    typical = [float(s) for side in sides for s in side[np.linspace(0, len(side) - 1, 12).astype(int)]]
    near_zero = [float(f"{score:.1g}") for score in typical if score < 1 / steps]
    near_one = [round(1 - float(f"{1 - score:.1g}"), 15) for score in typical if score > 1 - 1 / steps]
    return [*(step / steps for step in range(steps + 1)), *near_zero, *near_one]


def _explored_labels(assessment: Assessment, options: Options) -> list[int]:
    """Classes named in a target, then those with the lowest AP."""
    classes = assessment.plan.setup.classes
    scored = [own.reading.sweeps for own in assessment.models.values() if own.reading.sweeps.by_class]
    if not scored and (options.target or options.costs):
        raise InputError("--target, --cost-fp and --cost-fn choose a threshold, so they need scores. Give --score.")
    weakness: dict[int, float] = {}
    for sweeps in scored:
        for label in sweeps.defined("roc_auc"):
            weakness[label] = min(weakness.get(label, 1.0), sweeps.by_class[label].average_precision)
    named = {name for text in options.target if (name := parse_target(text).label) is not None}
    for name in named - {classes[label] for label in weakness}:
        choices = suggestion(name, (classes[label] for label in weakness))
        raise InputError(f"--target: no class {quoted(name)} has scores and both outcomes. {choices}")
    ordered = sorted(weakness, key=lambda label: (classes[label] not in named, weakness[label]))
    return sorted(ordered[: max(_LEAST_CLASSES, len(named), MOST_EXPLORED // max(1, len(scored)))])


def threshold_grids(assessment: Assessment, options: Options) -> Iterator[ThresholdGrid]:
    setup = assessment.plan.setup
    for label in _explored_labels(assessment, options):
        every = {model: own.reading.sweeps.by_class.get(label) for model, own in assessment.models.items()}
        sweeps = {model: own for model, own in every.items() if own and own.positives and own.negatives}
        in_use = [model.threshold for model in setup.models if model.threshold is not None]
        stops = [stop for own in sweeps.values() for stop in _stops(own.ranking, 100 if setup.task == "binary" else 50)]
        low, high = score_range(next(iter(sweeps.values())).ranking)
        middle = in_use[0] if in_use else 0.0 if low < 0 < high else (low + high) / 2
        # On binned scores, only a bin's edge has exact counts.
        grid = np.unique(snap(np.array([*stops, *in_use]), max(own.ranking.level for own in sweeps.values()))) + 0.0
        counts, points, goals = [], list[OperatingPoint](), list(_goals(options, setup.classes[label]))
        for model, own in sweeps.items():
            at = thresholds.candidates_at(own.ranking, grid)
            counts.append(
                GridCounts(model, amount(own.positives), amount(own.negatives), amounts(at.tp), amounts(at.fp))
            )
            points += _operating_points(model, own, goals, _folds_by_repeat(assessment, model, label))
        yield ThresholdGrid(setup.classes[label], grid.tolist(), int(np.abs(grid - middle).argmin()), counts, points)
