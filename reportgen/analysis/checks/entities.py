"""Types that are spelt differently on the two sides, and a lead that rests on ill-formed tags."""

from collections.abc import Iterator

import numpy as np

from reportgen.analysis.checks.evidence import Evidence
from reportgen.analysis.compare.standings import TIE_TOLERANCE
from reportgen.analysis.compare.what_if import primary_with
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.measure.summary import Summary
from reportgen.core.arrays import Array
from reportgen.core.counts import FP, TP
from reportgen.findings.finding import Finding
from reportgen.findings.of_entities import StrictChangesLeader, TypesOnOneSide


def types_on_one_side(evidence: Evidence) -> Iterator[Finding]:
    """Report each model that never predicts some true types, and predicts others that are never true."""
    for model, metrics in evidence.analysis.models.items():
        if has_types_on_each_side(metrics):
            yield TypesOnOneSide(
                model=model,
                classes=evidence.first_class_names(_only_true(metrics)),
                predicted=evidence.first_class_names(metrics.summary.only_predicted),
            )


def has_types_on_each_side(metrics: ScopeMetrics) -> bool:
    """Tell whether a model of entities has both a type that is only true, and one that is only predicted."""
    return metrics.summary.spans is not None and bool(_only_true(metrics) and metrics.summary.only_predicted)


def _only_true(metrics: ScopeMetrics) -> list[int]:
    """List the types that some entity has, and that are never predicted."""
    counts = metrics.summary.class_counts
    assert counts is not None
    is_predicted = counts.mass[TP] + counts.mass[FP] > 0
    return np.flatnonzero((metrics.summary.support.mass > 0) & ~is_predicted).tolist()


def strict_changes_leader(evidence: Evidence) -> Iterator[Finding]:
    """Report a model that trails the leader, but would be ahead of it if ill-formed tags made no entity."""
    analysis = evidence.analysis
    leader = evidence.verdict.leader
    if leader is None or not analysis.setup.task.has_spans:
        return
    key = analysis.primary
    models = evidence.standings.models
    strict = {model: primary_with(analysis, metrics, _strict_counts) for model, metrics in models.items()}
    ahead = [model for model, value in strict.items() if value > strict[leader] + TIE_TOLERANCE]
    if not ahead:
        return
    best = max(ahead, key=lambda model: strict[model])
    if models[best].value(key) <= models[leader].value(key):
        yield StrictChangesLeader(
            model=leader,
            other=best,
            metric=key.metric,
            label=analysis.label(key),
            value=strict[best],
            against=strict[leader],
        )


def _strict_counts(summary: Summary) -> Array:
    assert summary.spans is not None
    return summary.spans.strict
