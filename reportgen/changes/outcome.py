"""What a report's changes add up to, allowing for how many were tested."""

from typing import Literal, NamedTuple

from reportgen.catalogue import parse_name
from reportgen.changes.regressions import regressed_classes
from reportgen.core.corrections import holm
from reportgen.results.records import Change, Results
from reportgen.results.saved_study import SavedStudy

Outcome = Literal["better", "worse", "chance"]

_LEVEL_FOR_OTHER_METRICS = 0.1  # as a share of the level, on top of the primary metric's


class Moved(NamedTuple):
    """What the changes add up to, and the change that says so."""

    outcome: Outcome
    change: Change
    overall: Change | None  # the change that sums up the averages; `change` itself, unless a class fell


def is_gain(change: Change) -> bool:
    """Tell whether a change is for the better."""
    return (change.difference > 0) == parse_name(change.metric).metric.higher_is_better


def is_pooled(results: Results, change: Change) -> bool:
    """Tell whether a change is of the pooled rows, where the summary gives means."""
    return SavedStudy.of(results).judged_over is not None and change.by is None


def is_overall(results: Results, metric: str, label: str | None) -> bool:
    """Tell whether a metric was asked for, or is of no single class."""
    asked_for = [(results.verdict.metric, results.verdict.label), *results.settings.metrics]
    return label is None or (metric, label) in asked_for


def overall_changes(results: Results) -> list[Change]:
    """List the changes in the metrics that were asked for, and in those of no single class."""
    return [change for change in results.changes if is_overall(results, change.metric, change.label)]


def _significant(changes: list[Change], level: float) -> list[Change]:
    """Keep the changes that stand after Bonferroni's correction, the clearest first."""
    significant = [change for change in changes if change.p < level / len(changes)]
    return sorted(significant, key=lambda change: change.p)


def what_moved(results: Results) -> Moved | None:
    """Judge the changes as a whole. A class that has really fallen makes the run worse, however the averages moved."""
    of_averages = _how_averages_moved(results)
    falls = regressed_classes(results)
    if not falls:
        return of_averages
    fall = falls[0]
    overall = None if of_averages is None else of_averages.change
    if overall and (overall.model, overall.metric, results.positive) == (fall.model, fall.metric, fall.label):
        overall = None  # A binary task's overall recall or precision is that very number.
    return Moved("worse", fall, overall)


def _how_averages_moved(results: Results) -> Moved | None:
    """Judge the overall changes. A drop outweighs a gain.

    The primary metric has the level, shared among the models. The others share a tenth of it, so that a broken
    threshold shows though ROC AUC stays, and false alarms are hardly more common.
    """
    verdict = results.verdict
    of_primary = []
    of_others = []
    for change in overall_changes(results):
        if (change.metric, change.label) == (verdict.metric, verdict.label):
            of_primary.append(change)
        elif parse_name(change.metric).metric.has_direction:
            of_others.append(change)

    level = results.settings.alpha
    significant = _significant(of_primary, level) + _significant(of_others, _LEVEL_FOR_OTHER_METRICS * level)
    drops = [change for change in significant if not is_gain(change)]
    if drops:
        return Moved("worse", drops[0], overall=drops[0])
    if significant:
        return Moved("better", significant[0], overall=significant[0])

    tested = of_primary or of_others
    of_leader = [change for change in tested if change.model == verdict.leader]
    if not tested:
        return None
    change = (of_leader or tested)[0]
    return Moved("chance", change, overall=change)


def classes_that_moved(results: Results) -> list[Change]:
    """List the changes in a class's F1 that stand after Holm's correction, the largest drop first."""
    tested = [change for change in results.changes if change.label is not None and change.metric == "f1"]
    adjusted = holm([change.p for change in tested])
    level = results.settings.alpha
    moved = [change for change, p in zip(tested, adjusted, strict=True) if p < level]
    return sorted(moved, key=lambda change: (change.difference, change.p))
