"""Metrics that have no value for some classes, or in some groups."""

import math
from collections.abc import Iterator

import numpy as np

from reportgen.analysis.checks.evidence import MOST_NAMES, Evidence
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.measured import Analysis
from reportgen.catalogue import Name
from reportgen.core.counts import FP, TP
from reportgen.findings.finding import Finding, Level, warning_if
from reportgen.findings.of_models import UndefinedInGroups, UndefinedMetric
from reportgen.study import Grouping


def for_classes(evidence: Evidence) -> Iterator[Finding]:
    """Report, model by model, the classes that have no precision, no recall or no ROC AUC."""
    for metrics in evidence.analysis.models.values():
        yield from _without_precision_or_recall(evidence, metrics)
        yield from _without_roc_auc(evidence, metrics)


def _without_precision_or_recall(evidence: Evidence, metrics: ScopeMetrics) -> Iterator[Finding]:
    """Report the classes that are true and never predicted, and those that are predicted and never true."""
    counts = metrics.summary.class_counts
    if counts is None:
        return
    is_true = metrics.summary.support.mass > 0
    is_predicted = counts.mass[TP] + counts.mass[FP] > 0
    lacking = {"precision": is_true & ~is_predicted, "recall": is_predicted & ~is_true}
    for metric, is_undefined in lacking.items():
        if labels := np.flatnonzero(is_undefined).tolist():
            yield UndefinedMetric(
                level=warning_if(metric == "precision"),
                kind="skipped" if evidence.analysis.plan.skip_undefined else "zero",
                model=metrics.scope.model,
                metric=metric,
                classes=evidence.first_class_names(labels),
                count=len(labels),
            )


def _without_roc_auc(evidence: Evidence, metrics: ScopeMetrics) -> Iterator[Finding]:
    """Report the classes that have scores, but only positives or only negatives."""
    if not evidence.analysis.setup.task.has_true_negatives:
        return
    scored = metrics.sweeps.by_class.keys()
    defined = metrics.sweeps.defined(Name("roc_auc")).keys()
    if labels := sorted(scored - defined):
        yield UndefinedMetric(
            level=Level.NOTE,
            kind="one_sided",
            model=metrics.scope.model,
            metric="roc_auc",
            classes=evidence.first_class_names(labels),
            count=len(labels),
        )


def in_groups(evidence: Evidence) -> Iterator[Finding]:
    """Report the folds, data sets or seeds in which some metric of some model has no value."""
    for grouping in evidence.analysis.setup.study.replicates:
        undefined = list(_undefined_values(evidence.analysis, grouping))
        if not undefined:
            continue
        metrics = list(dict.fromkeys(metric for metric, _ in undefined))
        groups = list(dict.fromkeys(group for _, group in undefined))
        yield UndefinedInGroups(metrics=metrics, count=len(groups), by=grouping.column, groups=groups[:MOST_NAMES])


def _undefined_values(analysis: Analysis, grouping: Grouping) -> Iterator[tuple[str, str]]:
    """Yield the metric and the group's name, for each value that is undefined."""
    for model in analysis.models:
        for group, metrics in analysis.groups(model, grouping).items():
            for key, measure in metrics.measures.items():
                if math.isnan(measure.value):
                    yield key.metric, grouping.names[group]
