"""The evidence for the verdict."""

from collections import Counter, defaultdict

from reportgen.render.charts.figure import Figure
from reportgen.render.language import capital
from reportgen.render.tables import Cell, Table
from reportgen.render.text import short
from reportgen.render.verdict import primary_comparisons, signed_difference
from reportgen.render.view import Values, View
from reportgen.results.records import Comparison, Enclosure, Lead

_FEW_MODELS = 3
_MOST_SHIFTS = 5
_SLIVER = 0.02  # of recall


def _pair(view: View, record: Comparison | Enclosure) -> list[str]:
    return sorted([record.a, record.b], key=view.ranked.index)


def _ranks(view: View, record: Comparison | Enclosure) -> list[int]:
    return sorted(map(view.ranked.index, (record.a, record.b)))


def _is_main_pair(view: View, record: Comparison | Enclosure) -> bool:
    return len(view.ranked) <= _FEW_MODELS or view.ranked[0] in (record.a, record.b)


def _sort(view: View, tests: list[Comparison]) -> list[Comparison]:
    """Sort by pair, with each metric's deciding test first."""
    metrics = list(dict.fromkeys((test.metric, test.label) for test in tests))

    def place(test: Comparison) -> tuple[list[int], int, bool]:
        return _ranks(view, test), metrics.index((test.metric, test.label)), test.test != "corrected_t"

    return sorted(tests, key=place)


def _deciding_tests(tests: list[Comparison]) -> list[Comparison]:
    chosen: dict[object, Comparison] = {}
    for test in tests:
        key = test.a, test.b, test.metric, test.label
        if key not in chosen or test.test == "corrected_t":
            chosen[key] = test
    return list(chosen.values())


def _forest(view: View, tests: list[Comparison]) -> Figure:
    """Chart the differences: a row for each metric with two models, and for each pair beyond that."""
    rows = []
    names = []
    by_pair = len(view.ranked) > 2
    for at, test in enumerate(tests):
        first, second = _pair(view, test)
        value, low, high = signed_difference(test, first)
        rows.append(view.store.row(first, row=at, value=value, low=low, high=high))
        pair = f"{short(first, 20)} − {short(second, 20)}"
        names.append(pair if by_pair else short(view.heading(test.metric, test.label), 36))
    a, b = map(short, view.ranked[:2])
    key = "comparison.forest_pairs" if by_pair else "comparison.forest"
    caption = view.say(key, metric=view.say.metric(*view.primary), a=a, b=b, level=view.level)
    data = {"rows": view.store.add("differences", rows)}
    return Figure("forest", data, caption, names=names, height=40 + 26 * len(rows))


def _test_table(view: View, tests: list[Comparison], caption: str) -> Table:
    say = view.say
    rows = []
    deciding = set(_deciding_tests(tests))
    for test in tests:
        first, second = _pair(view, test)
        value, low, high = map(view.difference, signed_difference(test, first))
        is_clear = test in deciding and test.p_adjusted < 1 - view.results.settings.confidence
        pair = f"{short(first, 40)} − {short(second, 40)}"
        row = [Cell(pair), Cell(view.heading(test.metric, test.label)), Cell(capital(say(f"test.{test.test}")))]
        row += [Cell(value, strong=is_clear), Cell(f"[{low}, {high}]")]
        rows.append([*row, Cell(view.p_value(test.p)), Cell(view.p_value(test.p_adjusted), strong=is_clear)])
    head = say.each("comparison.pair", "table.metric", "comparison.test", "comparison.difference")
    head += [say("table.interval", level=view.level), "p"]
    if len(view.ranked) > 2:
        return Table([*head, say("comparison.p_holm")], rows, caption, labels=3, grouped=True)
    # A lone pair needs no name, and only one p-value.
    rows = [[*cells, adjusted] for _pair_name, *cells, _unadjusted, adjusted in rows]
    return Table(head[1:], rows, caption, labels=2, grouped=True)


def _enclosure_sentence(view: View, enclosure: Enclosure) -> str:
    say = view.say
    a = short(enclosure.a)
    b = short(enclosure.b)
    if enclosure.verdict == "cross":
        leads = [_lead_sentence(view, model, enclosure.leads) for model in _pair(view, enclosure)]
        return say.join(say("comparison.cross", a=a, b=b, count=f"{enclosure.crossings:,}"), *leads)
    if enclosure.verdict == "b":
        a, b = b, a
    return say("comparison.identical" if enclosure.verdict == "identical" else "comparison.encloses", a=a, b=b)


def _lead_sentence(view: View, model: str, leads: list[Lead]) -> str:
    say = view.say
    ranges = [lead.recall for lead in leads if lead.model == model]
    wide = []
    for low, high in ranges:
        if high - low >= _SLIVER:
            wide.append(say("comparison.range", low=f"{low:.2f}", high=f"{high:.2f}"))
    if wide:
        return say("comparison.leads", model=short(model), ranges=say.series(wide))
    return say("comparison.leads_briefly", model=short(model), recall=f"{ranges[0][0]:.2f}") if ranges else ""


def _enclosures_by_pair(view: View) -> dict[tuple[str, ...], list[Enclosure]]:
    by_pair = defaultdict(list)
    for enclosure in sorted(view.results.enclosures, key=lambda enclosure: _ranks(view, enclosure)):
        if _is_main_pair(view, enclosure):
            by_pair[tuple(_pair(view, enclosure))].append(enclosure)
    return by_pair


def _enclosure_table(view: View) -> Table:
    rows = []
    for pair, enclosures in _enclosures_by_pair(view).items():
        verdicts = Counter(enclosure.verdict for enclosure in enclosures)
        outer = Counter(enclosure.a for enclosure in enclosures if enclosure.verdict == "a")
        outer.update(enclosure.b for enclosure in enclosures if enclosure.verdict == "b")
        counts = (*(outer[model] for model in pair), verdicts["cross"], verdicts["identical"])
        rows.append([*map(view.model_cell, pair), *(Cell(f"{count:,}") for count in counts)])
    head = ["A", "B", *(view.say(f"comparison.{key}") for key in ("a_encloses", "b_encloses", "crossing", "same"))]
    return Table(head, rows, view.say("comparison.by_class"), labels=2, grouped=True)


def _shifts(view: View) -> Table | None:
    """Tabulate the classes that the leader gains and loses most on, against its nearest rival."""
    leader = view.results.verdict.leader
    rival = view.results.verdict.rival
    if view.is_binary or leader is None or rival is None:
        return None
    metric = "f1" if {leader, rival} <= set(view.models_with("f1_macro")) else "average_precision"
    gaps = []
    for label in view.results.classes:
        a, b = (view.estimates.value(model, metric, label) for model in (leader, rival))
        if a is not None and b is not None:
            gaps.append((a - b, label))
    gains = sorted((gap for gap in gaps if gap[0] > 0), reverse=True)
    losses = sorted((gap for gap in gaps if gap[0] < 0), reverse=True)

    rows = []
    for gap, label in gains[:_MOST_SHIFTS] + losses[-_MOST_SHIFTS:]:
        cells = [view.cell(view.estimates.get(model, metric, label)) for model in (leader, rival)]
        rows.append([Cell(short(label)), *cells, Cell(view.difference(gap))])
    head = [view.say("table.class"), short(leader), short(rival), view.say("comparison.difference")]
    caption = view.say("comparison.shifts", metric=view.say.metric(metric), a=short(leader), b=short(rival))
    return Table(head, rows, caption) if rows else None


def _caption(view: View, tests: list[Comparison]) -> str:
    keys = ["comparison.tests_two" if len(view.ranked) == 2 else "comparison.tests"]
    if any(test.test == "corrected_t" for test in tests):
        keys.append("comparison.folds_decide")
    if not view.higher_is_better:
        keys.append("comparison.lower_is_better")
    return view.say.join(*view.say.each(*keys, a=short(view.ranked[0]), b=short(view.ranked[-1])))


def build(view: View) -> Values | None:
    """Build the section, if models were compared."""
    every = _sort(view, view.results.comparisons)
    if not every:
        return None
    say = view.say

    main = every if len(view.ranked) == 2 else _sort(view, primary_comparisons(view))
    main = [test for test in main if _is_main_pair(view, test)]
    rest = [test for test in every if test not in main and (_is_main_pair(view, test) or not view.printed)]
    rest = _deciding_tests(rest)[:25] if view.printed else rest[:2000]

    wins = view.results.verdict.wins
    win_rows = [[view.model_cell(model), Cell(str(wins[model]))] for model in view.best_first(wins)]
    pairs = _enclosures_by_pair(view).values()
    return {
        "forest": _forest(view, _deciding_tests(main)) if main else None,
        "tests": _test_table(view, main, _caption(view, main)),
        "other_tests": _test_table(view, rest, say("comparison.some") if len(main + rest) < len(every) else ""),
        "enclosures": [_enclosure_sentence(view, enclosures[0]) for enclosures in pairs if view.is_binary],
        "enclosure_table": _enclosure_table(view),
        "shifts": _shifts(view),
        "wins": Table(say.each("table.model", "comparison.wins"), win_rows),
    }
