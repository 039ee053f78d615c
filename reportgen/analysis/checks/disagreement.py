"""Another headline metric that would pick another model."""

from collections.abc import Iterator
from typing import NamedTuple

from reportgen.analysis.checks.evidence import Evidence
from reportgen.analysis.checks.performance import default_threshold_flags_too_little
from reportgen.analysis.compare.comparisons import comparisons_on
from reportgen.analysis.compare.standings import leaders
from reportgen.analysis.compare.verdict import is_clear_win
from reportgen.analysis.measure.measures import Key
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.measured import Analysis
from reportgen.findings.finding import Finding, warning_if
from reportgen.findings.of_models import MetricsDisagree
from reportgen.results.lookup import deciding_comparison

_LEAD_THAT_MATTERS = 0.005
_LEAST_LEAD = 0.001  # that matters even near a perfect score


class _Disagreement(NamedTuple):
    """A metric on which a rival beats the leader. They sort by the strength of the evidence, the strongest first."""

    p: float
    key: Key
    rival: str
    is_significant: bool


def metrics_disagree(evidence: Evidence) -> Iterator[Finding]:
    """Report the strongest case of another headline metric picking another model."""
    analysis = evidence.analysis
    leader = evidence.verdict.leader
    if leader is None:
        return
    cases = [_disagreement_on(evidence, key, leader) for key in _headline_keys(analysis)]
    strongest = min((case for case in cases if case is not None), default=None)
    if strongest is None:
        return

    primary = analysis.primary
    of_leader = evidence.standings.models[leader]
    of_rival = evidence.standings.models[strongest.rival]
    yield MetricsDisagree(
        level=warning_if(strongest.is_significant),
        kind="cross" if _curves_cross(evidence, leader, strongest.rival) else "plain",
        model=leader,
        metric=primary.metric,
        label=analysis.label(primary),
        value=of_leader.value(primary),
        against=of_rival.value(primary),
        other=strongest.rival,
        other_metric=strongest.key.metric,
        other_value=of_rival.value(strongest.key),
        other_against=of_leader.value(strongest.key),
    )


def _headline_keys(analysis: Analysis) -> list[Key]:
    """List the metrics to hold against the primary one. F1 is left out where a threshold makes it say little."""
    setup = analysis.setup
    metrics = ["f1", "roc_auc", "average_precision"]
    if any(default_threshold_flags_too_little(analysis, model) for model in setup.models):
        metrics.remove("f1")
    return [Key(setup.task.headline(metric)) for metric in metrics]


def _disagreement_on(evidence: Evidence, key: Key, leader: str) -> _Disagreement | None:
    """Set the best model on this metric against the leader. Each must lead by enough on its own metric."""
    models = evidence.standings.models
    best = leaders(models, key)
    if not best:
        return None
    rival = best[0]
    if not _leads_by_enough(models[leader], models[rival], evidence.analysis.primary):
        return None
    if not _leads_by_enough(models[rival], models[leader], key):
        return None

    of_metric = comparisons_on(evidence.analysis, key, evidence.comparisons)
    test = deciding_comparison(of_metric, leader, rival)
    if test is None:
        return None
    return _Disagreement(p=test.p, key=key, rival=rival, is_significant=is_clear_win(test, rival, evidence.alpha))


def _leads_by_enough(a: ScopeMetrics, b: ScopeMetrics, key: Key) -> bool:
    """Tell whether a's lead over b matters. Near a perfect score, a tenth of what b lacks does."""
    lead = key.direction * (a.value(key) - b.value(key))
    shortfall = 1 - b.value(key) if key.direction > 0 else b.value(key)
    needed = min(_LEAD_THAT_MATTERS, max(_LEAST_LEAD, shortfall / 10))
    return lead >= needed


def _curves_cross(evidence: Evidence, one: str, other: str) -> bool:
    """Tell whether two binary models that are judged on their pooled rows have curves that cross."""
    if not evidence.analysis.setup.task.has_positive_class or evidence.standings.by is not None:
        return False
    crossing_pairs = [{pair.a, pair.b} for pair in evidence.enclosures if pair.verdict == "cross"]
    return {one, other} in crossing_pairs
