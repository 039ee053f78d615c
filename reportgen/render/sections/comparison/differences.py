"""The tests between pairs of models: their order, and their table."""

from typing import NamedTuple

from reportgen.render.tables import Cell, Table
from reportgen.render.view import View
from reportgen.render.wording.language import capital
from reportgen.results.difference import Difference
from reportgen.results.lookup import precedence
from reportgen.results.records import Comparison, Enclosure

NAME_WIDTH = 20


class Pair(NamedTuple):
    """Two models, in the order of their ranks."""

    better: str
    worse: str


def ranked_pair(view: View, record: Comparison | Enclosure) -> Pair:
    """Return a record's two models, the better ranked first."""
    return Pair(*sorted([record.a, record.b], key=view.ranked.index))


def ranks_of_pair(view: View, record: Comparison | Enclosure) -> list[int]:
    """Return the ranks of a record's two models, as a key that sorts the best pair first."""
    return sorted([view.ranked.index(record.a), view.ranked.index(record.b)])


def pair_name(view: View, first: str, second: str) -> str:
    """Name a difference by its models."""
    return f"{view.short(first, NAME_WIDTH)} − {view.short(second, NAME_WIDTH)}"


def sorted_tests(view: View) -> list[Comparison]:
    """Sort the tests by pair and then by metric, with each metric's deciding test first."""
    tests = view.results.comparisons
    metrics = list(dict.fromkeys((test.metric, test.label) for test in tests))

    def position(test: Comparison) -> tuple[list[int], int, int]:
        return ranks_of_pair(view, test), metrics.index((test.metric, test.label)), -precedence(test)

    return sorted(tests, key=position)


def deciding_tests(view: View) -> list[Comparison]:
    """List the test that decides for each pair and metric."""
    deciding: dict[tuple[str, str, str, str | None], Comparison] = {}
    for test in sorted_tests(view):
        deciding.setdefault((test.a, test.b, test.metric, test.label), test)
    return list(deciding.values())


def difference_cells(view: View, difference: Difference, *, is_bold: bool) -> list[Cell]:
    """Show a difference: its test, its value and its interval."""
    return [
        Cell(capital(view.say(f"test.{difference.test}"))),
        Cell(view.difference(difference.value), strong=is_bold),
        Cell(view.difference_interval(difference.low, difference.high)),
    ]


def difference_headings(view: View, level: str) -> list[str]:
    """Name the columns of `difference_cells`."""
    return [view.say("comparison.test"), view.say("comparison.difference"), view.say("table.interval", level=level)]


def _row(view: View, test: Comparison, is_bold: bool) -> list[Cell]:
    """Show one test. A lone pair needs no name, and no corrected p-value."""
    pair = ranked_pair(view, test)
    difference = Difference.of(test, reverse=pair.better != test.a)
    cells = [
        Cell(view.heading(test.metric, test.label)),
        *difference_cells(view, difference, is_bold=is_bold),
        Cell(view.p_value(test.p)),
    ]
    if len(view.ranked) <= 2:
        return cells
    corrected_p = Cell(view.p_value(test.p_adjusted), strong=is_bold)
    return [Cell(pair_name(view, pair.better, pair.worse)), *cells, corrected_p]


def table_of_tests(view: View, tests: list[Comparison], *, is_complete: bool) -> Table:
    """Tabulate tests with Holm's correction. Only a pair's deciding test can be bold."""
    say = view.say
    deciding_ids = {id(test) for test in deciding_tests(view)}
    rows = []
    for test in tests:
        is_bold = id(test) in deciding_ids and view.is_significant(test.p_adjusted)
        rows.append(_row(view, test, is_bold))

    remarks = []
    if any(id(test) not in deciding_ids for test in tests):
        remarks.append(say("comparison.pooled_beside"))
    if not is_complete:
        remarks.append(say("comparison.some"))

    head = [say("table.metric"), *difference_headings(view, view.level), "p"]
    if len(view.ranked) > 2:
        head = [say("comparison.pair"), *head, say("comparison.p_holm")]
        meaning = say("comparison.tests")
        text_columns = 3
    else:
        meaning = say("comparison.tests_two", a=view.short(view.ranked[0]), b=view.short(view.ranked[1]))
        text_columns = 2
    return Table(head, rows, caption=say.join(meaning, *remarks), labels=text_columns, grouped=True, records=tests)


def every_test(view: View) -> Table | None:
    """Tabulate all tests of all pairs, if models were compared."""
    if not view.results.comparisons:
        return None
    return table_of_tests(view, sorted_tests(view), is_complete=True)
