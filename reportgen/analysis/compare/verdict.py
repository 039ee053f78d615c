"""Which model leads on the primary metric, and whether the lead is real."""

import math
from collections import Counter
from collections.abc import Mapping

from reportgen.analysis.compare.baselines import beats_baseline
from reportgen.analysis.compare.standings import Design
from reportgen.analysis.measure.measures import Key
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.passes import Analysis
from reportgen.results.lookup import deciding_comparison
from reportgen.results.records import Comparison, Verdict


def leaders(models: Mapping[str, ScopeMetrics], key: Key) -> list[str]:
    """List the models that share the best value."""
    merits = {name: key.direction * metrics.value(key) for name, metrics in models.items()}
    merits = {name: merit for name, merit in merits.items() if not math.isnan(merit)}
    return [name for name, merit in merits.items() if merit >= max(merits.values()) - 1e-12]


def is_clear_win(comparison: Comparison | None, model: str, level: float) -> bool:
    """Tell whether a comparison favours this model, with its unadjusted p under the level."""
    if comparison is None:
        return False
    lead = Key(comparison.metric).direction * comparison.difference * (1 if comparison.a == model else -1)
    return lead > 0 and comparison.p < level


def _wins_by_dataset(analysis: Analysis) -> dict[str, int]:
    grouping = analysis.setup.study.datasets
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


def _not_ruled_out(ranked: list[str], comparisons: list[Comparison], level: float) -> list[str]:
    """Keep a model unless a rival beats it one-sided at level/(K-1), and at least as clearly as a verdict needs."""
    two_sided = min(level, 2 * level / (len(ranked) - 1))
    by_model = {model: [c for c in comparisons if model in (c.a, c.b)] for model in ranked}

    def is_beaten(model: str) -> bool:
        rivals = (other for other in ranked if other != model)
        return any(
            is_clear_win(deciding_comparison(by_model[model], model, other), other, two_sided) for other in rivals
        )

    return [ranked[0], *(model for model in ranked[1:] if not is_beaten(model))]


def decide(analysis: Analysis, design: Design, comparisons: list[Comparison]) -> Verdict:
    """Name the leader, and say whether it beats every rival.

    It must win each of these tests, so they need no correction.
    """
    key, why, label, level = analysis.primary, analysis.why, analysis.label(analysis.primary), 1 - analysis.confidence
    ranked = design.best_first(key)
    if not ranked:
        return Verdict(key.metric, why, None, False, label=label)
    leader = ranked[0]
    if len(design.judged) == 1:
        return Verdict(
            key.metric,
            why,
            leader,
            bool(beats_baseline(analysis, design.judged[leader])),
            label=label,
            by=design.by,
        )
    of_primary = [c for c in comparisons if (c.metric, c.label) == (key.metric, label)]
    tests = {other: deciding_comparison(of_primary, leader, other) for other in design.judged if other != leader}
    undecided = [other for other, test in tests.items() if not is_clear_win(test, leader, level)]
    # Where the lead is decided, the runner-up; else the best of those that are not beaten.
    rival = min((other for other in ranked[1:] if tests[other]), key=lambda other: other not in undecided, default=None)
    test = tests[rival] if rival else None
    best = _not_ruled_out(ranked, of_primary, level) if undecided and ranked[1:] else [leader]
    best += [model for model in undecided if model not in ranked]
    wins = _wins_by_dataset(analysis)
    return Verdict(
        key.metric,
        why,
        leader,
        not undecided,
        test.test if test else None,
        label,
        rival,
        undecided,
        wins,
        design.by,
        best,
    )
