"""The `comparisons` of a report: every pair of models, on each compared metric."""

from collections.abc import Iterator, Mapping
from itertools import combinations

from reportgen.analysis.compare.pair_tests import Outcome, PairTests
from reportgen.analysis.compare.primary import compared_keys
from reportgen.analysis.compare.standings import Design
from reportgen.analysis.measure.measures import Key
from reportgen.analysis.passes import Analysis
from reportgen.core.corrections import holm
from reportgen.results.records import Comparison


def _records(analysis: Analysis, key: Key, family: Mapping[tuple[str, str], Outcome | None]) -> Iterator[Comparison]:
    tested = {pair: outcome for pair, outcome in family.items() if outcome}
    adjusted = holm([outcome.difference.p for outcome in tested.values()])
    for ((a, b), (test, difference, sets)), p_adjusted in zip(tested.items(), adjusted, strict=True):
        yield Comparison(a, b, key.metric, test, *difference, p_adjusted, analysis.label(key), list(sets))


def compare(analysis: Analysis, design: Design) -> list[Comparison]:
    """Test every pair. Holm's correction runs over one metric's tests of one kind: on rows, folds or data sets."""
    records, models = list[Comparison](), analysis.models
    columns = [g.column for g in analysis.setup.study.groupings if g.kind == "fold" or g.column == design.by]
    for key in compared_keys(analysis.plan, analysis.primary):
        tests = PairTests(analysis, key, analysis.confidence)
        pairs = list(combinations([name for name, metrics in models.items() if key in metrics.intervals], 2))
        records += _records(analysis, key, {(a, b): tests.on_examples(models[a], models[b]) for a, b in pairs})
        for means in map(analysis.means.__getitem__, columns):
            family = {(a, b): tests.on_groups(means[a], means[b]) for a, b in pairs if a in means and b in means}
            records += _records(analysis, key, family)
    return records
