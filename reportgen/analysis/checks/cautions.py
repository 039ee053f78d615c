"""Findings for the reports whose intervals can fall short of their level. `benchmarks/intervals.py` measures them."""

from collections.abc import Iterator

import numpy as np

from reportgen.analysis.compare.standings import Design
from reportgen.analysis.measure.measures import Key
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.passes import Analysis
from reportgen.core.counts import FN, FP
from reportgen.findings import of_uncertainty
from reportgen.findings.finding import Finding, warning_if

MOST_NAMES = 10
_FEW_ROWS = 30
_FEW_ERRORS = 5
_FEW_SEEDS = 3
_HIGH_AP = 0.9
_ENOUGH_WEIGHTED_ROWS = 1000


def first_names(analysis: Analysis, labels: list[int]) -> list[str]:
    """Name as many of these classes as a finding holds."""
    return [analysis.setup.classes[label] for label in labels[:MOST_NAMES]]


def _few_rows(analysis: Analysis) -> Iterator[Finding]:
    setup = analysis.setup
    summary = min((metrics.runs[0].summary for metrics in analysis.models.values()), key=lambda each: each.total.rows)
    support = np.minimum(summary.support.rows, summary.support.effective) / setup.study.copies
    if few := [int(label) for label in np.argsort(support, kind="stable") if 0 < support[label] <= _FEW_ROWS]:
        rows = max(1, round(float(support[few[0]])))
        yield of_uncertainty.SmallClasses(rows=rows, classes=first_names(analysis, few), count=len(few))
    if setup.study.clustered and setup.study.clusters < _FEW_ROWS:
        yield of_uncertainty.FewClusters(clusters=setup.study.clusters)
    # Weights that only restate the prevalence leave each class all its rows.
    effective = float(summary.support.effective.sum() if setup.study.prevalence else summary.total.effective)
    if effective < min(summary.total.rows / 2, _ENOUGH_WEIGHTED_ROWS):
        yield of_uncertainty.UnevenWeights(rows=round(effective), count=round(summary.total.rows))


def _few_errors(analysis: Analysis) -> Iterator[Finding]:
    for model, metrics in analysis.models.items():
        if (counts := metrics.summary.class_counts) is not None:
            errors = counts.mass[FN].sum() + (counts.mass[FP].sum() if analysis.setup.task.has_label_sets else 0)
            errors *= metrics.summary.total.rows / metrics.summary.total.mass / metrics.dependence.copies
            if errors < _FEW_ERRORS:
                yield of_uncertainty.FewErrors(model=model, errors=round(errors))


def _near_perfect(analysis: Analysis) -> Iterator[Finding]:
    """Report that a difference in AP rests on a few rows."""
    key = Key("average_precision")
    bases = {model: each.measures[key].basis for model, each in analysis.models.items() if key in each.intervals}
    models = [model for model, ap in bases.items() if ap.value > _HIGH_AP and ap.trials * (1 - ap.value) < _FEW_ERRORS]
    if len(bases) > 1 and models:
        yield of_uncertainty.NearPerfect(level=warning_if(analysis.primary == key), models=models)


def _certain_probabilities(analysis: Analysis) -> Iterator[Finding]:
    """Report probabilities of exactly 0 or 1. One that is wrong costs so much that a sample cannot bound the loss."""
    key = Key("log_loss")

    def is_ever_certain(metrics: ScopeMetrics) -> bool:
        sides = (side.scores for each in metrics.summary.rankings.values() for side in (each.positives, each.negatives))
        return any(len(scores) and (scores[0] <= 0 or scores[-1] >= 1) for scores in sides)

    if models := [model for model, each in analysis.models.items() if key in each.intervals and is_ever_certain(each)]:
        yield of_uncertainty.CertainProbabilities(level=warning_if(analysis.primary == key), models=models)


def _few_seeds(analysis: Analysis) -> Iterator[Finding]:
    """Report seeds that are so few that they can agree by chance, and hide how much training varies."""
    counts = [len(metrics.seeds) for metrics in analysis.models.values() if metrics.seeds]
    if counts and min(counts) <= _FEW_SEEDS:
        yield of_uncertainty.FewSeeds(level=warning_if(min(counts) < _FEW_SEEDS), count=min(counts))


def cautions(analysis: Analysis, design: Design) -> Iterator[Finding]:
    """List the reasons to trust the intervals less. Tests over folds or data sets do not rest on single rows."""
    yield from _few_rows(analysis)
    yield from _few_errors(analysis)
    yield from _certain_probabilities(analysis)
    if design.by is None:
        yield from _near_perfect(analysis)
        yield from _few_seeds(analysis)
