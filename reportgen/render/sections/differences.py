"""The tests in the Comparison section. Those that the verdict used come first, and alone."""

from typing import NamedTuple, TypeVar

from reportgen.render.charts.figure import Figure, Words
from reportgen.render.tables import Cell, Table
from reportgen.render.view import Values, View
from reportgen.render.wording.evidence import signed_difference, verdict_p
from reportgen.render.wording.language import capital
from reportgen.results.lookup import precedence
from reportgen.results.records import Comparison, Enclosure
from reportgen.words import numbers

_FEW_MODELS = 3
_MOST_OTHERS = 2000
_MOST_LINES = 14  # so that the chart and its table share a page
_Kept = TypeVar("_Kept")


class _Line(NamedTuple):
    """A difference to show: the better ranked model less the other."""

    first: str
    name: str
    test: str
    ends: tuple[float, float, float]  # the difference, and its interval
    p: float


def pair_of(view: View, record: Comparison | Enclosure) -> list[str]:
    """List a record's two models, the better ranked first."""
    return sorted([record.a, record.b], key=view.ranked.index)


def pair_order(view: View, record: Comparison | Enclosure) -> list[int]:
    """Return a key that sorts pairs by their ranks."""
    return sorted(map(view.ranked.index, (record.a, record.b)))


def is_main_pair(view: View, record: Comparison | Enclosure) -> bool:
    """Tell whether a pair has the leader in it, or all pairs are few."""
    return len(view.ranked) <= _FEW_MODELS or view.ranked[0] in (record.a, record.b)


def _pair_name(view: View, test: Comparison) -> str:
    return " − ".join(view.short(model, 20) for model in pair_of(view, test))


def _deciding(tests: list[Comparison]) -> list[Comparison]:
    """Keep the first test of each pair and metric."""
    chosen: dict[object, Comparison] = {}
    for test in tests:
        chosen.setdefault((test.a, test.b, test.metric, test.label), test)
    return list(chosen.values())


def _lines(view: View, test: Comparison) -> list[_Line]:
    """Give a test a line; or one for each data set, where each must be won."""
    first = pair_of(view, test)[0]
    name = _pair_name(view, test) if len(view.ranked) > 2 else view.short(view.heading(test.metric, test.label), 36)
    if not test.sets:
        return [_Line(first, name, test.test, signed_difference(test, first), verdict_p(view, test))]
    lines = []
    for each in test.sets:
        ends = (each.difference, each.low, each.high) if first == test.a else (-each.difference, -each.high, -each.low)
        lines.append(_Line(first, f"{name} · {view.short(each.group, 20)}", each.test, ends, each.p))
    return lines


def _forest(view: View, lines: list[_Line], words: Words, guide: str, margin: float = 0.0) -> Figure:
    rows = [
        view.store.row(line.first, row=at, **dict(zip(("value", "low", "high"), line.ends, strict=True)))
        for at, line in enumerate(lines)
    ]
    data = {"rows": view.store.add("differences", rows), "margin": view.store.add("margin", [{"value": margin}])}
    height = 36 + (19 if view.printed else 24) * len(rows)
    return Figure("forest", data, words, guide, [line.name for line in lines], height)


def _fitting(view: View, lines: list[_Kept]) -> tuple[list[_Kept], str]:
    """Keep the first lines, as many as a page has room for, and remark on the rest."""
    return lines[:_MOST_LINES], view.say.showing("comparison.nearest", _MOST_LINES, len(lines))


def _significant(view: View, lines: list[_Line]) -> str:
    """Say which of the differences are significant."""
    level = 1 - view.results.settings.confidence
    clear = [line.name for line in lines if line.p < level]
    if len(clear) in (0, len(lines)):
        return view.say("comparison.all_significant" if clear else "comparison.none_significant", count=len(lines))
    return view.say("comparison.some_significant", names=view.say.series(clear[:4], len(clear)))


def _numbers(view: View, test: str, ends: tuple[float, float, float], is_clear: bool) -> list[Cell]:
    value, low, high = map(view.difference, ends)
    return [Cell(capital(view.say(f"test.{test}"))), Cell(value, strong=is_clear), Cell(f"[{low}, {high}]")]


def _number_heads(view: View, level: str) -> list[str]:
    return [*view.say.each("comparison.test", "comparison.difference"), view.say("table.interval", level=level)]


def _verdict_tests(view: View, tests: list[Comparison]) -> tuple[Figure, Table]:
    """Show the leader against each rival; with two models, on each metric."""
    say = view.say
    by_pair = len(view.ranked) > 2
    every = [line for test in tests for line in _lines(view, test)]
    lines, remark = _fitting(view, every)
    rows = []
    for line in lines:
        is_clear = line.p < 1 - view.results.settings.confidence
        rows.append(
            [
                Cell(line.name),
                *_numbers(view, line.test, line.ends, is_clear),
                Cell(view.p_value(line.p), strong=is_clear),
            ],
        )
    is_corrected = by_pair and not view.results.verdict.best
    head = [say("comparison.pair" if by_pair else "table.metric"), *_number_heads(view, view.level)]
    head.append(say("comparison.p_holm") if is_corrected else "p")
    keys = ["comparison.tests" if is_corrected else "comparison.against_leader" if by_pair else "comparison.tests_two"]
    if not view.higher_is_better:
        keys.append("comparison.lower_is_better")
    names = {"a": view.short(view.ranked[0]), "b": view.short(view.ranked[-1]), "metric": view.metric(*view.primary)}
    title = say("comparison.forest_pairs" if by_pair else "comparison.forest", level=view.level, **names)
    forest = _forest(view, lines, Words(title, _significant(view, every)), say("comparison.zero"))
    return forest, Table(head, rows, say.join(*say.each(*keys, **names)), labels=2, remark=remark)


def _challenges(view: View, champion: str) -> tuple[Figure, Table]:
    """Show each challenger against the champion."""
    say = view.say
    challenges, remark = _fitting(view, view.results.challenges) if view.printed else (view.results.challenges, "")
    lines, rows = [], []
    for each in challenges:
        name, ends = (
            f"{view.short(each.model, 20)} − {view.short(champion, 20)}",
            (each.difference, each.low, each.high),
        )
        lines.append(_Line(each.model, name, each.test, ends, 1.0))
        rows.append([Cell(name), *_numbers(view, each.test, ends, False), Cell(say(f"champion.is_{each.decision}"))])
    level = numbers.level(challenges[0].confidence)
    margin = (view.results.settings.margin or 0.0) * (-1 if view.higher_is_better else 1)
    key = "champion.rule" if view.higher_is_better else "champion.rule_lower"
    head = [say("comparison.pair"), *_number_heads(view, level), say("champion.decision")]
    promoted = sum(each.decision == "promote" for each in view.results.challenges)
    title = say("champion.forest", metric=view.metric(*view.primary), level=level)
    words = Words(title, say("champion.outcome", promoted=promoted, count=len(view.results.challenges)))
    table = Table(head, rows, say(key, bound=numbers.exact(margin + 0.0)), labels=2, remark=remark)
    return _forest(view, lines, words, say("champion.line") if margin else "", margin), table


def _all_pairs(view: View, tests: list[Comparison], is_complete: bool) -> Table:
    """List tests with Holm's correction. Only a pair's deciding test can be bold."""
    say = view.say
    deciding = set(map(id, _deciding(_sorted(view))))
    rows = []
    for test in tests:
        is_clear = id(test) in deciding and test.p_adjusted < 1 - view.results.settings.confidence
        ends = signed_difference(test, pair_of(view, test)[0])
        row = [
            Cell(_pair_name(view, test)),
            Cell(view.heading(test.metric, test.label)),
            *_numbers(view, test.test, ends, is_clear),
        ]
        rows.append([*row, Cell(view.p_value(test.p)), Cell(view.p_value(test.p_adjusted), strong=is_clear)])
    head = [
        *say.each("comparison.pair", "table.metric"),
        *_number_heads(view, view.level),
        "p",
        say("comparison.p_holm"),
    ]
    is_pooled = any(id(test) not in deciding for test in tests)
    remarks = [say("comparison.pooled_beside") if is_pooled else "", "" if is_complete else say("comparison.some")]
    if len(view.ranked) > 2:
        return Table(head, rows, say.join(say("comparison.tests"), *remarks), labels=3, grouped=True, records=tests)
    # A lone pair needs no name, and only one p-value.
    caption = say.join(
        say("comparison.tests_two", a=view.short(view.ranked[0]), b=view.short(view.ranked[1])),
        *remarks,
    )
    return Table(head[1:-1], [row[1:-1] for row in rows], caption, labels=2, grouped=True, records=tests)


def _sorted(view: View) -> list[Comparison]:
    """Sort the tests by pair, with each metric's deciding test first."""
    tests = view.results.comparisons
    metrics = list(dict.fromkeys((test.metric, test.label) for test in tests))
    return sorted(tests, key=lambda t: (pair_order(view, t), metrics.index((t.metric, t.label)), -precedence(t)))


def every_test(view: View) -> Table | None:
    """Tabulate all tests of all pairs."""
    return _all_pairs(view, _sorted(view), True) if view.results.comparisons else None


def build(view: View) -> Values:
    """Build the chart and the table of the verdict's tests, and the table of the others."""
    every = _sorted(view)
    deciding = _deciding(every)
    main = [
        test for test in deciding if (test.metric, test.label) == view.primary and view.ranked[0] in (test.a, test.b)
    ]
    if len(view.ranked) == 2 and not any(test.sets for test in deciding):
        main = deciding
    forest = table = None
    if view.results.challenges and (champion := view.results.settings.champion):
        forest, table = _challenges(view, champion)
        main = []
    elif main:
        forest, table = _verdict_tests(view, main)

    # With three models or more, the leader's tests come again among all pairs, there with Holm's correction.
    shown = set(map(id, main)) if len(view.ranked) == 2 else set()
    rest = [test for test in every if id(test) not in shown]
    fitting = [] if view.printed else rest[:_MOST_OTHERS]
    return {"forest": forest, "tests": table, "other_tests": _all_pairs(view, fitting, len(fitting) == len(rest))}
