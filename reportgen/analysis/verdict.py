"""Which model leads on the primary metric, and whether the lead is real."""

import math
from collections import Counter
from collections.abc import Mapping

from reportgen.analysis.assessment import Assessed, Assessment
from reportgen.analysis.measure import Key
from reportgen.catalogue import parse_name
from reportgen.core.distributions import critical_value
from reportgen.results.lookup import deciding_comparison
from reportgen.results.records import Comparison, Verdict


def direction(metric: str) -> int:
    return 1 if parse_name(metric).metric.higher_is_better else -1


def leaders(models: Mapping[str, Assessed], key: Key) -> list[str]:
    """The models that share the best value."""
    merits = {name: direction(key.metric) * own.value(key) for name, own in models.items()}
    merits = {name: merit for name, merit in merits.items() if not math.isnan(merit)}
    return [name for name, merit in merits.items() if merit >= max(merits.values()) - 1e-12]


def beats_baseline(assessment: Assessment, model: str, baseline: float | None) -> bool | None:
    """Whether the primary metric's whole interval is on the right side. None if that cannot be told."""
    key, own = assessment.primary.key, assessment.models[model]
    if baseline is None or key not in own.intervals:
        return None
    ends = own.intervals[key].bounds(critical_value(assessment.confidence, own.design.df))
    return all(direction(key.metric) * (end - baseline) > 0 for end in ends)


def is_clear_win(comparison: Comparison, model: str, confidence: float) -> bool:
    lead = direction(comparison.metric) * comparison.difference * (1 if comparison.a == model else -1)
    return lead > 0 and comparison.p_adjusted < 1 - confidence


def _wins_by_dataset(assessment: Assessment) -> dict[str, int]:
    grouping = next((g for g in assessment.plan.setup.groupings if g.kind == "dataset"), None)
    if grouping is None:
        return {}
    groups = {model: assessment.groups(model, grouping.column) for model in assessment.models}
    wins: Counter[str] = Counter()
    for at in range(len(grouping.names)):
        entrants = {model: own[at] for model, own in groups.items() if at in own}
        best = leaders(entrants, assessment.primary.key)
        if len(best) == 1 and len(entrants) > 1:
            wins[best[0]] += 1
    return {model: wins[model] for model in groups}


def decide(assessment: Assessment, comparisons: list[Comparison], baselines: Mapping[str, float | None]) -> Verdict:
    key, why = assessment.primary
    models, label = assessment.models, assessment.label(key)
    leader = next(iter(leaders(models, key)), None)
    if leader is None:
        return Verdict(key.metric, why, None, False, label=label)
    if len(models) == 1:
        return Verdict(
            key.metric, why, leader, bool(beats_baseline(assessment, leader, baselines[leader])), label=label
        )
    own = [c for c in comparisons if (c.metric, c.label) == (key.metric, label)]
    tests = {other: deciding_comparison(own, leader, other) for other in models if other != leader}
    undecided = [
        other for other, test in tests.items() if not (test and is_clear_win(test, leader, assessment.confidence))
    ]
    tested = {other: test for other, test in tests.items() if test}
    # Where the lead is decided, the runner-up; else the nearest of those that are not beaten.
    rival = min(tested, key=lambda other: (other not in undecided, abs(tested[other].difference)), default=None)
    test = None if rival is None else tested[rival].test
    return Verdict(key.metric, why, leader, not undecided, test, label, rival, undecided, _wins_by_dataset(assessment))
