"""Which model leads on the primary metric, and whether the lead is real."""

from reportgen.analysis.compare.baselines import beats_baseline
from reportgen.analysis.compare.comparisons import comparisons_on
from reportgen.analysis.compare.identical import identical_models
from reportgen.analysis.compare.standings import Standings, leaders
from reportgen.analysis.measure.measures import Key
from reportgen.analysis.measured import Analysis
from reportgen.results.lookup import deciding_comparison
from reportgen.results.records import Challenge, Comparison, Verdict


def decide(
    analysis: Analysis,
    standings: Standings,
    comparisons: list[Comparison],
    challenges: list[Challenge],
) -> Verdict:
    """Name the leader, and say whether it beats every rival. A lone model has the trivial baseline to beat.

    The leader must win each of its tests, so they need no correction for their number.
    """
    metric = analysis.primary.metric
    label = analysis.label(analysis.primary)
    ranked = standings.best_first(analysis.primary)
    if not ranked:
        return Verdict(metric=metric, label=label, why=analysis.primary_reason, leader=None, decided=False)

    leader = ranked[0]
    if len(standings.models) == 1:
        decided = bool(beats_baseline(analysis, standings.models[leader]))
        return Verdict(
            metric=metric, label=label, why=analysis.primary_reason, leader=leader, decided=decided, by=standings.by
        )

    alpha = 1 - analysis.confidence
    of_primary = comparisons_on(analysis, analysis.primary, comparisons)
    tests = {other: deciding_comparison(of_primary, leader, other) for other in standings.models if other != leader}
    undecided = [other for other, test in tests.items() if not is_clear_win(test, leader, alpha)]
    rival = _closest_rival([other for other in ranked[1:] if tests[other] is not None], undecided)
    against_rival = None if rival is None else tests[rival]
    return Verdict(
        metric=metric,
        label=label,
        why=analysis.primary_reason,
        by=standings.by,
        leader=leader,
        decided=not undecided,
        undecided=undecided,
        rival=rival,
        test=None if against_rival is None else against_rival.test,
        best=_possibly_best(ranked, undecided, of_primary, alpha),
        wins=_wins_by_dataset(analysis),
        identical=_identical_to(analysis, leader),
        decision=challenges[0].decision if challenges else None,
    )


def _identical_to(analysis: Analysis, leader: str) -> list[str]:
    """List the other models that have the leader's result on every example."""
    for group in identical_models(analysis):
        if leader in group:
            return [model for model in group if model != leader]
    return []


def is_clear_win(comparison: Comparison | None, model: str, alpha: float) -> bool:
    """Tell whether a comparison favours this model, with its unadjusted p under `alpha`."""
    if comparison is None:
        return False
    lead_of_a = Key(comparison.metric).direction * comparison.difference
    lead = lead_of_a if comparison.a == model else -lead_of_a
    return lead > 0 and comparison.p < alpha


def _closest_rival(tested: list[str], undecided: list[str]) -> str | None:
    """Pick the best model that the leader does not clearly beat, or else the runner-up. `tested` is best first."""
    for model in tested:
        if model in undecided:
            return model
    return tested[0] if tested else None


def _possibly_best(ranked: list[str], undecided: list[str], comparisons: list[Comparison], alpha: float) -> list[str]:
    """List the models that cannot be ruled out as the best, the leader first. Those without a value come last."""
    leader, *others = ranked
    if not undecided:
        return [leader]
    unbeaten = [model for model in others if not _is_ruled_out(model, ranked, comparisons, alpha)]
    without_value = [model for model in undecided if model not in ranked]
    return [leader, *unbeaten, *without_value]


def _is_ruled_out(model: str, ranked: list[str], comparisons: list[Comparison], alpha: float) -> bool:
    """Tell whether one of K-1 rivals beats a model one-sided at alpha/(K-1), and as clearly as a verdict needs."""
    rivals = [other for other in ranked if other != model]
    two_sided_alpha = min(alpha, 2 * alpha / len(rivals))
    own_tests = [test for test in comparisons if model in (test.a, test.b)]
    return any(is_clear_win(deciding_comparison(own_tests, model, rival), rival, two_sided_alpha) for rival in rivals)


def _wins_by_dataset(analysis: Analysis) -> dict[str, int]:
    """Count the data sets on which each model alone is the best, of two or more."""
    datasets = analysis.setup.study.datasets
    if datasets is None:
        return {}
    by_model = {model: analysis.groups(model, datasets) for model in analysis.models}
    wins = dict.fromkeys(by_model, 0)
    for dataset in range(len(datasets.names)):
        present = {model: groups[dataset] for model, groups in by_model.items() if dataset in groups}
        best = leaders(present, analysis.primary)
        if len(best) == 1 and len(present) > 1:
            wins[best[0]] += 1
    return wins
