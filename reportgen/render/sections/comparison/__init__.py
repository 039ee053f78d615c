"""The Comparison section: the evidence for the verdict. The tests that the verdict used come first, and alone."""

from reportgen.render.sections.comparison import differences, enclosures, forest, ranking
from reportgen.render.sections.comparison.class_shifts import class_shift_table
from reportgen.render.sections.flips import flip_table
from reportgen.render.tables import Cell, Table
from reportgen.render.view import MANY_CLASSES, Values, View
from reportgen.render.wording.evidence import describe_evidence
from reportgen.render.wording.pooling import describe_reversal
from reportgen.render.wording.verdict import describe_verdict
from reportgen.results.records import Comparison

_MOST_OTHER_TESTS = 2000
_MOST_PRINTED_TESTS = 60


def _verdict_tests(view: View) -> list[Comparison]:
    """List the tests to lead with: the leader's on the primary metric.

    A chart of two models that is taken alone has those on every metric.
    """
    deciding = differences.deciding_tests(view)
    if view.whole and len(view.ranked) == 2 and not any(test.sets for test in deciding):
        return deciding
    of_primary = [test for test in deciding if (test.metric, test.label) == view.primary]
    return [test for test in of_primary if view.ranked[0] in (test.a, test.b)]


def _other_tests_table(view: View, shown: list[Comparison]) -> Table:
    """Tabulate the tests besides those that are shown first."""
    deciding_ids = {id(test) for test in differences.deciding_tests(view)}

    def is_listed(test: Comparison) -> bool:
        """Beside the test that decides, the corrected t is there to be cited, which one does for the primary metric."""
        return test.test != "corrected_t" or id(test) in deciding_ids or (test.metric, test.label) == view.primary

    others = list(filter(is_listed, differences.sorted_tests(view)))
    # With three models or more, the leader's tests come again among all pairs, there with Holm's correction.
    if len(view.ranked) == 2:
        shown_ids = {id(test) for test in shown}
        others = [test for test in others if id(test) not in shown_ids]
    listed = others[: _MOST_PRINTED_TESTS if view.printed else _MOST_OTHER_TESTS]
    return differences.table_of_tests(view, listed, is_complete=len(listed) == len(others))


def _tests_part(view: View) -> Values:
    """Build the chart and the table of the tests that decided, and the table of the others."""
    champion = view.results.settings.champion
    evidence: forest.Forest | None
    if view.results.challenges and champion:
        shown = []
        evidence = forest.of_challenges(view, champion)
    else:
        shown = _verdict_tests(view)
        evidence = forest.of_tests(view, shown) if shown else None
    return {
        "forest": evidence.figure if evidence else None,
        "tests": evidence.table if evidence else None,
        "other_tests": _other_tests_table(view, shown),
    }


def _wins_table(view: View) -> Table | None:
    """Tabulate how many data sets each model won, if there are data sets."""
    wins = view.results.verdict.wins
    rows = [[view.model_cell(model), Cell(str(wins[model]))] for model in view.best_first(wins)]
    return Table(view.say.each("table.model", "comparison.wins"), rows) if rows else None


def build(view: View) -> Values | None:
    """Build the section, if models were compared."""
    if not view.results.comparisons:
        return None
    over_datasets = ranking.build(view)
    flips_are_under_mistakes = bool(view.results.listings) and view.shows("mistakes")
    return {
        **_tests_part(view),
        "evidence": view.say.join(describe_evidence(view), describe_verdict(view).why),
        "ranking": over_datasets,
        "wins": None if over_datasets else _wins_table(view),
        "flips": None if flips_are_under_mistakes else flip_table(view),
        "enclosures": enclosures.describe_enclosures(view),
        "reversal": describe_reversal(view, (view.task.headline("roc_auc"), None)),
        "enclosure_table": enclosures.enclosure_table(view),
        "shifts": None if over_datasets else class_shift_table(view),
        "prints_details": view.shows_details("comparison"),
        "prints_shifts": len(view.results.classes) > MANY_CLASSES,
    }
