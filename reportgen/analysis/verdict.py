"""Which model leads on the primary metric, and whether the lead is real."""

import math
from collections import Counter
from collections.abc import Mapping

from reportgen.analysis.measure import Key
from reportgen.analysis.passes import Analysis
from reportgen.analysis.scope import ScopeMetrics
from reportgen.results.lookup import deciding_comparison
from reportgen.results.records import Comparison, Verdict


def leaders(models: Mapping[str, ScopeMetrics], key: Key) -> list[str]:
    """List the models that share the best value."""
    merits = {name: key.direction * metrics.value(key) for name, metrics in models.items()}
    merits = {name: merit for name, merit in merits.items() if not math.isnan(merit)}
    return [name for name, merit in merits.items() if merit >= max(merits.values()) - 1e-12]


def beats_baseline(analysis: Analysis, model: str, baseline: float | None) -> bool | None:
    """Tell whether the primary metric's whole interval is on the right side. None if that cannot be told."""
    key, metrics = analysis.primary, analysis.models[model]
    if baseline is None or key not in metrics.intervals:
        return None
    ends = metrics.bounds(key, analysis.confidence)
    return all(key.direction * (end - baseline) > 0 for end in ends)


def is_clear_win(comparison: Comparison, model: str, confidence: float) -> bool:
    """Tell whether a comparison is significant, and in favour of this model."""
    lead = Key(comparison.metric).direction * comparison.difference * (1 if comparison.a == model else -1)
    return lead > 0 and comparison.p_adjusted < 1 - confidence


def _wins_by_dataset(analysis: Analysis) -> dict[str, int]:
    grouping = analysis.setup.grouping("dataset")
    if grouping is None:
        return {}
    groups = {model: analysis.groups(model, grouping) for model in analysis.models}
    wins: Counter[str] = Counter()
    for at in range(len(grouping.names)):
        present = {model: by_set[at] for model, by_set in groups.items() if at in by_set}
        best = leaders(present, analysis.primary)
        if len(best) == 1 and len(present) > 1:
            wins[best[0]] += 1
    return {model: wins[model] for model in groups}


def decide(analysis: Analysis, comparisons: list[Comparison], baselines: Mapping[str, float | None]) -> Verdict:
    """Name the leader, and say whether it beats every rival."""
    key, why = analysis.primary, analysis.why
    models, label = analysis.models, analysis.label(key)
    leader = next(iter(leaders(models, key)), None)
    if leader is None:
        return Verdict(key.metric, why, None, False, label=label)
    if len(models) == 1:
        return Verdict(key.metric, why, leader, bool(beats_baseline(analysis, leader, baselines[leader])), label=label)
    of_primary = [c for c in comparisons if (c.metric, c.label) == (key.metric, label)]
    tests = {other: deciding_comparison(of_primary, leader, other) for other in models if other != leader}
    undecided = [
        other for other, test in tests.items() if not (test and is_clear_win(test, leader, analysis.confidence))
    ]
    tested = {other: test for other, test in tests.items() if test}
    # Where the lead is decided, the runner-up; else the nearest of those that are not beaten.
    rival = min(tested, key=lambda other: (other not in undecided, abs(tested[other].difference)), default=None)
    test = None if rival is None else tested[rival].test
    return Verdict(key.metric, why, leader, not undecided, test, label, rival, undecided, _wins_by_dataset(analysis))
