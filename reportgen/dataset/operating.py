"""The data as the model will meet it: at another prevalence, and at a threshold that was chosen on other rows."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from operator import methodcaller

import numpy as np

from reportgen.core import ranking, thresholds
from reportgen.core.arrays import Array, add_by_key, tally
from reportgen.core.sweep import sweep
from reportgen.dataset.batch import Batch, Dataset, Piece, Scope
from reportgen.errors import InputError, option, quoted, suggestion, tr
from reportgen.options import Options
from reportgen.read.cells.spelling import loose
from reportgen.results.records import Argument, Finding, assumed
from reportgen.rules import parse_target
from reportgen.runners import Runner

_STREAM_ENTRIES = 1 << 17


def _check_binary(dataset: Dataset, name: str) -> int:
    if dataset.setup.positive is None:
        remedy = tr("To judge one class against the rest, give {option:task=binary} and {option:positive}.")
        raise InputError(
            tr(
                "{flag} is for a binary task, and this one is {task}. {remedy}",
                flag=option(name),
                task=dataset.setup.task.name,
                remedy=remedy,
            ),
        )
    return dataset.setup.positive


def _class_masses(piece: Piece) -> dict[Scope, Array]:
    return {run: tally(batch.truth, batch.mass, 2) for run, batch in piece().items()}


def _reweighted(piece: Piece, factors: Mapping[Scope, Array]) -> dict[Scope, Batch]:
    return {
        run: replace(batch, weight=factors[run].take(batch.truth) * (1.0 if batch.weight is None else batch.weight))
        for run, batch in piece().items()
    }


def at_prevalence(dataset: Dataset, prevalence: float, runner: Runner) -> Dataset:
    """Weigh each run's classes so that this share is positive. The total stays."""
    shares = np.array(
        [1 - prevalence, prevalence] if _check_binary(dataset, "prevalence") else [prevalence, 1 - prevalence],
    )
    masses = runner.fold("Counting", _class_masses, dataset.pieces, add_by_key)
    if lacking := next((run for run, mass in masses.items() if not mass.all()), None):
        problem = tr(
            "needs examples of both classes, and {lacking} has a split or a run with one only.",
            lacking=quoted(lacking.model),
        )
        raise InputError(tr("{option:prevalence} {problem} Leave it out, or add examples.", problem=problem))
    factors = {run: shares * mass.sum() / mass for run, mass in masses.items()}
    pieces = [partial(_reweighted, piece, factors) for piece in dataset.pieces]
    study = replace(dataset.setup.study, weighted=True, prevalence=prevalence)
    return replace(dataset, setup=replace(dataset.setup, study=study), pieces=pieces)


def _joined(streamed: bool, *both: ranking.Ranking) -> ranking.Ranking:
    return ranking.bounded(ranking.merge(both), _STREAM_ENTRIES) if streamed else ranking.merge(both)


def _rank_split(split: tuple[str, int], positive: int, streamed: bool, piece: Piece) -> dict[Scope, ranking.Ranking]:
    found = {}
    for run, batch in piece().items():
        if (run.by, run.group) == split and batch.scores is not None:
            found[run] = _joined(
                streamed,
                ranking.rank(batch.scores[0], batch.truth == positive, batch.mass, batch.squares),
            )
    return found


def _split(dataset: Dataset, wanted: str) -> tuple[str, tuple[str, int]]:
    """Find a split, and return its name, and its column and number."""
    splits = dataset.setup.study.splits
    if splits is None:
        raise InputError(tr("{option:tune_on} picks a split, and there is no second one. Give {option:split}."))
    found = [name for name in splits.names if name == wanted] or [n for n in splits.names if loose(n) == loose(wanted)]
    if len(found) != 1:
        raise InputError(
            tr(
                "{option:tune_on} {wanted} is not a split. {choices}",
                wanted=quoted(wanted),
                choices=suggestion(wanted, splits.names),
            ),
        )
    if found[0] == dataset.setup.study.report_on:
        problem = tr(
            "{option:tune_on} {wanted} is the split that is reported on, which would flatter the model.",
            wanted=quoted(wanted),
        )
        raise InputError(tr("{problem} Tune on another, or give {option:report_on}.", problem=problem))
    return found[0], (splits.column, splits.names.index(found[0]))


def _merit(options: Options) -> tuple[str, thresholds.Merit]:
    """Return what thresholds are chosen by. Of several targets, all must be met."""
    if merits := [thresholds.meeting_target(rule.metric, rule.holds) for rule in map(parse_target, options.target)]:
        return "target", lambda at: np.where(np.isnan(sum(merit(at) for merit in merits)), np.nan, merits[0](at))
    if costs := options.costs:
        return "cost", lambda at: -at.cost(*costs)
    return "f1", methodcaller("metric", "f1")


def _safe_threshold(ranked: ranking.Ranking, runs: int, options: Options) -> float | None:
    rule, at = parse_target(options.target[0]), thresholds.candidates_of(sweep(ranked))
    index = thresholds.best(at, thresholds.safely_meeting(rule.metric, rule.holds, ranked, runs))
    return None if index is None or math.isinf(at.threshold[index]) else float(at.threshold[index])


def tuned_thresholds(dataset: Dataset, options: Options, runner: Runner) -> tuple[dict[str, float], list[Finding]]:
    """Choose on one split a threshold for each model that has scores, and none given. A model's seeds share one."""
    positive = _check_binary(dataset, "tune_on")
    group, split = _split(dataset, options.tune_on or "")
    models = [model.name for model in dataset.setup.models if model.scored and options.threshold_of(model.name) is None]
    if not models:
        raise InputError(tr("{option:tune_on} needs a model that has scores, and no {option:threshold}."))
    if named := [
        text for text in options.target if parse_target(text).label not in (None, dataset.setup.classes[positive])
    ]:
        raise InputError(
            tr("{option:target} {named} is not of the positive class. Leave out the class.", named=quoted(named[0])),
        )
    work, join = partial(_rank_split, split, positive, dataset.streamed), partial(_joined, dataset.streamed)
    rankings = runner.fold("Tuning", work, dataset.pieces, partial(add_by_key, add=join))
    kind, merit = _merit(options)
    chosen, notes = {}, []
    for model in models:
        runs = [ranked for run, ranked in rankings.items() if run.model == model]
        place = tr("{option:tune_on} {group}: for {model},", group=quoted(group), model=quoted(model))
        if not runs or not ((ranked := ranking.merge(runs)).positives.total and ranked.negatives.total):
            raise InputError(
                tr("{place} this split does not have both classes. Add rows, or give {option:threshold}.", place=place),
            )
        at = thresholds.candidates_of(sweep(ranked))
        if (index := thresholds.best(at, merit)) is None or math.isinf(at.threshold[index]):
            problem = tr("no threshold meets the target") if kind == "target" else tr("it is cheapest to flag nothing")
            raise InputError(
                tr("{place} {problem}. Ask for less, or give {option:threshold}.", place=place, problem=problem),
            )
        chosen[model] = float(at.threshold[index])
        about: dict[str, Argument] = {"model": model, "group": group, "threshold": chosen[model]}
        notes.append(assumed(f"tuned_{kind}", rule=" & ".join(options.target), **about))  # type: ignore[arg-type]
        if len(options.target) == 1 and not dataset.setup.study.clustered:
            if (safe := _safe_threshold(ranked, len(runs), options)) is None:
                notes.append(assumed("no_safe", model=model, group=group))
            else:
                notes.append(assumed("safe", model=model, group=group, threshold=safe))
    return chosen, notes
