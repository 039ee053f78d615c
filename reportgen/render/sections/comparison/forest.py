"""The differences that decided, as a forest plot and as a table with the same lines."""

from typing import NamedTuple

from reportgen.render.charts.figure import Figure, Words
from reportgen.render.sections.common import AXIS_HEIGHT, LINE_HEIGHT, cut_for_print
from reportgen.render.sections.comparison.differences import (
    NAME_WIDTH,
    difference_cells,
    difference_headings,
    pair_name,
    ranked_pair,
)
from reportgen.render.tables import Cell, Table
from reportgen.render.view import View
from reportgen.render.wording.evidence import is_verdict_corrected, verdict_p
from reportgen.results.difference import Difference
from reportgen.results.records import Comparison
from reportgen.words import numbers

_MOST_LINES = 14  # so that the chart and its table share a page
_MOST_NAMED = 4  # in a sentence
_METRIC_WIDTH = 36
_PRINTED_LINE_HEIGHT = 19
_TEST_COLUMN = 1


class Forest(NamedTuple):
    """A forest plot, and the table of its numbers."""

    figure: Figure
    table: Table


class _Line(NamedTuple):
    """A line of the plot: one model less another."""

    model: str  # the first of the two, whose colour it has
    name: str
    difference: Difference
    p: float | None = None  # A challenge has a decision instead.


def _figure(view: View, lines: list[_Line], words: Words, guide: str, margin: float = 0.0) -> Figure:
    """Draw the lines. A margin other than 0 is drawn dashed."""
    rows = []
    for row, line in enumerate(lines):
        difference = line.difference
        rows.append(
            view.store.row(line.model, row=row, value=difference.value, low=difference.low, high=difference.high)
        )
    line_height = _PRINTED_LINE_HEIGHT if view.printed else LINE_HEIGHT
    return Figure(
        kind="forest",
        data={"rows": view.store.add("differences", rows), "margin": view.store.add("margin", [{"value": margin}])},
        words=words,
        guide=guide,
        names=[line.name for line in lines],
        height=AXIS_HEIGHT + line_height * len(rows),
    )


def _lines_of_test(view: View, test: Comparison) -> list[_Line]:
    """Give a test a line; or one for each data set, where each must be won. The better ranked model comes first."""
    pair = ranked_pair(view, test)
    if len(view.ranked) > 2:
        name = pair_name(view, pair.better, pair.worse)
    else:
        name = view.short(view.heading(test.metric, test.label), _METRIC_WIDTH)
    is_reversed = pair.better != test.a

    if not test.sets:
        difference = Difference.of(test, reverse=is_reversed)
        return [_Line(model=pair.better, name=name, difference=difference, p=verdict_p(view, test))]
    return [
        _Line(
            model=pair.better,
            name=f"{name} · {view.short(in_dataset.group, NAME_WIDTH)}",
            difference=Difference.of(in_dataset, reverse=is_reversed),
            p=in_dataset.p,
        )
        for in_dataset in test.sets
    ]


def _describe_significance(view: View, lines: list[_Line]) -> str:
    """Say which of the differences are significant."""
    say = view.say
    names = [line.name for line in lines if line.p is not None and view.is_significant(line.p)]
    if not names:
        return say("comparison.none_significant", count=len(lines))
    if len(names) == len(lines):
        return say("comparison.all_significant", count=len(lines))
    return say("comparison.some_significant", names=say.series(names[:_MOST_NAMED], len(names)))


def _how_to_read_tests(view: View) -> str:
    """Say what a bold difference means, and which sign is a lead."""
    say = view.say
    leader = view.short(view.ranked[0])
    if is_verdict_corrected(view):
        meaning = say("comparison.tests")
    elif len(view.ranked) > 2:
        meaning = say("comparison.against_leader", a=leader)
    else:
        meaning = say("comparison.tests_two", a=leader, b=view.short(view.ranked[-1]))
    return say.join(meaning, "" if view.higher_is_better else say("comparison.lower_is_better"))


def _table_of_tests(view: View, lines: list[_Line], remark: str) -> Table:
    """Tabulate the lines with their p-values."""
    rows = []
    for line in lines:
        assert line.p is not None
        is_bold = view.is_significant(line.p)
        p_cell = Cell(view.p_value(line.p), strong=is_bold)
        rows.append([Cell(line.name), *difference_cells(view, line.difference, is_bold=is_bold), p_cell])
    head = [
        view.say("comparison.pair" if len(view.ranked) > 2 else "table.metric"),
        *difference_headings(view, view.level),
        view.say("comparison.p_holm") if is_verdict_corrected(view) else "p",
    ]
    return Table(head, rows, caption=_how_to_read_tests(view), labels=2, remark=remark)


def of_tests(view: View, tests: list[Comparison]) -> Forest:
    """Show the leader against each rival; of two models, each line is named by its metric."""
    say = view.say
    lines = [line for test in tests for line in _lines_of_test(view, test)]
    shown = lines[:_MOST_LINES]
    if len(view.ranked) > 2:
        title = say("comparison.forest_pairs", metric=view.metric(*view.primary), level=view.level)
    else:
        title = say("comparison.forest", a=view.short(view.ranked[0]), b=view.short(view.ranked[-1]), level=view.level)
    words = Words(title, _describe_significance(view, lines))
    return Forest(
        figure=_figure(view, shown, words, guide=say("comparison.zero")),
        table=_table_of_tests(view, shown, remark=say.showing("comparison.nearest", len(shown), len(lines))),
    )


def _describe_challenges(view: View, bound: float) -> str:
    """Count the challengers that qualify. Of a lone one, say where its interval lies."""
    challenges = view.results.challenges
    if len(challenges) > 1:
        promoted = sum(challenge.decision == "promote" for challenge in challenges)
        return view.say("champion.outcome", promoted=promoted, count=len(challenges))
    key = "champion.spans"
    if challenges[0].low > bound:
        key = "champion.above"
    elif challenges[0].high < bound:
        key = "champion.below"
    return view.say(key, bound=numbers.exact(bound + 0.0))


def of_challenges(view: View, champion: str) -> Forest:
    """Show each challenger against the champion, with the decision on it."""
    say = view.say
    challenges = view.results.challenges
    shown = cut_for_print(view, challenges, _MOST_LINES)
    level = numbers.level(challenges[0].confidence)
    margin = view.results.settings.margin or 0.0
    bound = -margin if view.higher_is_better else margin  # The margin is a loss that is tolerated.

    lines = []
    rows = []
    for challenge in shown:
        name = pair_name(view, challenge.model, champion)
        difference = Difference.of(challenge)
        decision = Cell(say(f"champion.is_{challenge.decision}"))
        lines.append(_Line(model=challenge.model, name=name, difference=difference))
        rows.append([Cell(name), *difference_cells(view, difference, is_bold=False), decision])

    words = Words(
        title=say("champion.forest", metric=view.metric(*view.primary), level=level),
        caption=_describe_challenges(view, bound),
    )
    rule = "champion.rule" if view.higher_is_better else "champion.rule_lower"
    more_rules = say("champion.also") if view.results.gates or view.study.periods else ""
    table = Table(
        head=[say("comparison.pair"), *difference_headings(view, level), say("champion.decision")],
        rows=rows,
        caption=say.join(say(rule, bound=numbers.exact(bound + 0.0)), more_rules),  # Adding 0.0 drops the sign of -0.0.
        labels=2,
        remark=say.showing("comparison.nearest", len(shown), len(challenges)),
    )
    table = table.without_column(_TEST_COLUMN)  # Those who sign need no name of a test.
    guide = say("champion.line") if margin else ""
    return Forest(figure=_figure(view, lines, words, guide, margin=bound), table=table)
