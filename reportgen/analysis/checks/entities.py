"""Types that are spelt differently on the two sides, and a lead that rests on ill-formed tags."""

import math
from collections.abc import Iterator
from statistics import fmean

import numpy as np

from reportgen.analysis.checks.evidence import Evidence
from reportgen.analysis.measure.from_counts import count_values
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.measured import Analysis
from reportgen.analysis.uncertainty.over_groups import GroupMeans
from reportgen.core.counts import FP, TP, with_slopes
from reportgen.findings.finding import Finding
from reportgen.findings.of_entities import StrictChangesLeader, TypesOnOneSide

_TIE_TOLERANCE = 1e-12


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
    strict = {model: _strict_value(analysis, metrics) for model, metrics in evidence.standings.models.items()}
    ahead = [model for model, value in strict.items() if value > strict[leader] + _TIE_TOLERANCE]
    if not ahead:
        return
    best = max(ahead, key=lambda model: strict[model])
    if evidence.standings.models[best].value(key) <= evidence.standings.models[leader].value(key):
        yield StrictChangesLeader(
            model=leader,
            other=best,
            metric=key.metric,
            label=analysis.label(key),
            value=strict[best],
            against=strict[leader],
        )


def _strict_value(analysis: Analysis, metrics: ScopeMetrics) -> float:
    """Compute the primary metric as --strict would, with the same means over groups and seeds."""
    parts = list(metrics.groups.values()) if isinstance(metrics, GroupMeans) else metrics.seeds
    if parts:
        values = [_strict_value(analysis, part) for part in parts]
        return fmean([value for value in values if not math.isnan(value)] or [math.nan])

    assert metrics.summary.spans is not None
    key = analysis.primary
    cells = with_slopes(metrics.summary.spans.strict)
    for value in count_values(analysis.plan, cells, lambda name: str(name) == key.metric):
        return float(value.result.value[key.label or 0])
    return math.nan  # The metric is not one of counts.
