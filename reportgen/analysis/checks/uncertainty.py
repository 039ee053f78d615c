"""Reasons to trust the intervals less, since they can fall short of their level.

`benchmarks/intervals.py` measures these cases.
"""

from collections.abc import Iterator

import numpy as np

from reportgen.analysis.checks.evidence import Evidence
from reportgen.analysis.measure.measures import Key
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.measure.summary import Summary
from reportgen.analysis.measured import Analysis
from reportgen.core.arrays import ratio
from reportgen.core.counts import FN, FP
from reportgen.findings.finding import Finding, warning_if
from reportgen.findings.of_uncertainty import (
    CertainProbabilities,
    FewClusters,
    FewErrors,
    FewSeeds,
    NearPerfect,
    ScoresBinned,
    SmallClasses,
    UnevenWeights,
)

_FEW_ROWS = 30  # of a class
_FEW_CLUSTERS = 30
_FEW_ERRORS = 5
_FEW_SEEDS = 3
_HIGH_AP = 0.9
_ENOUGH_WEIGHTED_ROWS = 1000


def _smallest_test_set(analysis: Analysis) -> Summary:
    """Return the summary of one run of the model that has the fewest rows."""
    summaries = [metrics.runs[0].summary for metrics in analysis.models.values()]
    return min(summaries, key=lambda summary: summary.total.rows)


def small_classes(evidence: Evidence) -> Iterator[Finding]:
    """Report the classes that have few examples, the smallest first."""
    support = _smallest_test_set(evidence.analysis).support
    examples = np.minimum(support.rows, support.effective) / evidence.analysis.setup.study.copies
    smallest_first = np.argsort(examples, kind="stable").tolist()
    labels = [label for label in smallest_first if 0 < examples[label] <= _FEW_ROWS]
    if labels:
        fewest = max(1, round(float(examples[labels[0]])))
        yield SmallClasses(rows=fewest, classes=evidence.first_class_names(labels), count=len(labels))


def few_clusters(evidence: Evidence) -> Iterator[Finding]:
    """Report rows that come in only a few clusters."""
    study = evidence.analysis.setup.study
    if study.clustered and study.clusters < _FEW_CLUSTERS:
        yield FewClusters(clusters=study.clusters)


def uneven_weights(evidence: Evidence) -> Iterator[Finding]:
    """Report weights that leave under half as many effective rows, unless those are still many."""
    summary = _smallest_test_set(evidence.analysis)
    if evidence.analysis.setup.study.prevalence:
        # Weights that only restate the prevalence leave each class all its rows.
        effective_rows = float(summary.support.effective.sum())
    else:
        effective_rows = float(summary.total.effective)
    if effective_rows < min(summary.total.rows / 2, _ENOUGH_WEIGHTED_ROWS):
        yield UnevenWeights(rows=round(effective_rows), count=round(summary.total.rows))


def few_errors(evidence: Evidence) -> Iterator[Finding]:
    """Report each model that makes hardly any errors. In a tiny test set, the small classes say it already."""
    for model, metrics in evidence.analysis.models.items():
        counts = metrics.summary.class_counts
        if counts is None:
            continue
        # With one label a row, each false alarm is another class's miss.
        kinds = [FN] if evidence.analysis.setup.task.has_one_label else [FN, FP]
        # Kish's effective number, class by class, is the plain count wherever the weights go by class.
        by_class = ratio(counts.mass[kinds] ** 2, counts.squares[kinds])
        errors = float(np.nansum(by_class)) / metrics.dependence.copies
        if errors < _FEW_ERRORS and metrics.rows > 2 * _FEW_ROWS:
            yield FewErrors(model=model, errors=round(errors))


def certain_probabilities(evidence: Evidence) -> Iterator[Finding]:
    """Report probabilities of exactly 0 or 1. One that is wrong costs so much that a sample cannot bound the loss."""
    analysis = evidence.analysis
    key = Key("log_loss")
    models = [
        model for model, metrics in analysis.models.items() if key in metrics.intervals and _is_ever_certain(metrics)
    ]
    if models:
        yield CertainProbabilities(level=warning_if(analysis.primary == key), models=models)


def _is_ever_certain(metrics: ScopeMetrics) -> bool:
    """Tell whether any of a model's probabilities is 0 or 1."""
    for ranking in metrics.summary.rankings.values():
        for ascending in (ranking.positives.scores, ranking.negatives.scores):
            if len(ascending) and (ascending[0] <= 0 or ascending[-1] >= 1):
                return True
    return False


def near_perfect(evidence: Evidence) -> Iterator[Finding]:
    """Report an AP so near 1 that a difference between models rests on a few rows."""
    if evidence.standings.by is not None:  # Tests over folds or data sets do not rest on single rows.
        return
    analysis = evidence.analysis
    key = Key("average_precision")
    compared = {model: metrics for model, metrics in analysis.models.items() if key in metrics.intervals}
    if len(compared) < 2:
        return
    models = []
    for model, metrics in compared.items():
        ap = metrics.measures[key].basis
        if ap.value > _HIGH_AP and ap.trials * (1 - ap.value) < _FEW_ERRORS:
            models.append(model)
    if models:
        yield NearPerfect(level=warning_if(analysis.primary == key), models=models)


def few_seeds(evidence: Evidence) -> Iterator[Finding]:
    """Report seeds so few that they can agree by chance, and hide how much training varies.

    This is for a verdict on the pooled rows, and not for one over folds or data sets.
    """
    if evidence.standings.by is not None:
        return
    counts = [len(metrics.seeds) for metrics in evidence.analysis.models.values() if metrics.seeds]
    if not counts:
        return
    fewest = min(counts)
    if fewest <= _FEW_SEEDS:
        yield FewSeeds(level=warning_if(fewest < _FEW_SEEDS), count=fewest)


def binned_scores(evidence: Evidence) -> Iterator[Finding]:
    """Report how far putting a stream's scores into bins can have moved ROC AUC, or else AP: overall, and in groups."""
    has_roc = evidence.analysis.setup.task.has_true_negatives
    overall: list[float] = []
    in_groups: list[float] = []
    for scope, metrics in evidence.analysis.scopes.items():
        sweeps = list(metrics.sweeps.by_class.values())
        if not has_roc and metrics.sweeps.micro is not None:
            sweeps.append(metrics.sweeps.micro)
        binned = [sweep for sweep in sweeps if sweep.ranking.level]
        bounds = [sweep.tie_bound if has_roc else sweep.average_precision_tie_bound for sweep in binned]
        if scope.by is None:
            overall += bounds
        else:
            in_groups += bounds
    if overall:
        yield ScoresBinned(kind="overall" if has_roc else "ap_overall", bound=max(overall))
    if in_groups:
        yield ScoresBinned(kind="groups" if has_roc else "ap_groups", bound=max(in_groups))
