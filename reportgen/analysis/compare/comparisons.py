"""The `comparisons` of a report: every pair of models, on each compared metric."""

from collections.abc import Callable, Iterator, Mapping
from itertools import combinations

from reportgen.analysis.compare.pair_tests.choice import compare_means, compare_pooled
from reportgen.analysis.compare.pair_tests.contrast import Contrast, Outcome
from reportgen.analysis.compare.pair_tests.on_folds import compare_by_corrected_t, compare_on_folds
from reportgen.analysis.compare.primary import compared_keys
from reportgen.analysis.compare.standings import Standings
from reportgen.analysis.measure.measures import Key
from reportgen.analysis.measured import Analysis
from reportgen.analysis.uncertainty.over_groups import GroupMeans
from reportgen.core.corrections import holm
from reportgen.results.records import Comparison

# One metric's tests of one kind (on rows, on folds or on data sets), by the pair of models.
_Family = Mapping[tuple[str, str], Outcome | None]
_TestOfMeans = Callable[[Contrast, GroupMeans, GroupMeans], Outcome | None]


def compare(analysis: Analysis, standings: Standings) -> list[Comparison]:
    """Test every pair of models on each compared metric, with Holm's correction within each family of tests."""
    comparisons: list[Comparison] = []
    for key in compared_keys(analysis.plan, analysis.primary):
        contrast = Contrast(analysis=analysis, key=key, confidence=analysis.confidence)
        for family in _families(contrast, standings):
            comparisons += _corrected(contrast, family)
    return comparisons


def comparisons_on(analysis: Analysis, key: Key, comparisons: list[Comparison]) -> list[Comparison]:
    """Pick the comparisons on one metric, and of its class if it has one."""
    return [test for test in comparisons if (test.metric, test.label) == (key.metric, analysis.label(key))]


def _families(contrast: Contrast, standings: Standings) -> Iterator[_Family]:
    """Run the tests on the pooled rows; then those on the folds, and on the data sets if the standings use them."""
    analysis = contrast.analysis
    models = analysis.models
    with_interval = [model for model, metrics in models.items() if contrast.key in metrics.intervals]
    pairs = list(combinations(with_interval, 2))
    yield {(a, b): compare_pooled(contrast, models[a], models[b]) for a, b in pairs}

    def over_groups(test: _TestOfMeans, column: str) -> _Family:
        means = analysis.means[column]
        return {(a, b): test(contrast, means[a], means[b]) for a, b in pairs if a in means and b in means}

    study = analysis.setup.study
    for grouping in study.groupings:
        if grouping is study.folds:
            yield over_groups(compare_on_folds, grouping.column)
            yield over_groups(compare_by_corrected_t, grouping.column)
        elif grouping.column == standings.by:
            yield over_groups(compare_means, grouping.column)


def _corrected(contrast: Contrast, family: _Family) -> Iterator[Comparison]:
    """Make the records of the tests that could be run, with their p-values adjusted for each other."""
    outcomes = {pair: outcome for pair, outcome in family.items() if outcome is not None}
    adjusted = holm([outcome.difference.p for outcome in outcomes.values()])
    for (a, b), p_adjusted in zip(outcomes, adjusted, strict=True):
        outcome = outcomes[a, b]
        result = outcome.difference
        yield Comparison(
            a=a,
            b=b,
            metric=contrast.key.metric,
            label=contrast.analysis.label(contrast.key),
            test=outcome.test,
            difference=result.difference,
            low=result.low,
            high=result.high,
            p=result.p,
            p_adjusted=p_adjusted,
            sets=list(outcome.sets),
        )
