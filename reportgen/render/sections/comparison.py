"""The evidence for the verdict."""

from collections import Counter, defaultdict
from typing import Any

from reportgen.catalogue import parse_name
from reportgen.render.charts.figure import Figure, Store
from reportgen.render.language import capital
from reportgen.render.tables import Cell, Grid
from reportgen.render.text import short
from reportgen.render.verdict import oriented, primary_comparisons
from reportgen.render.view import View
from reportgen.results.records import Comparison, Enclosure, Lead

_FEW_MODELS = 3
_MOST_SHIFTS = 5
_SLIVER = 0.02  # of recall


def _pair(view: View, comparison: Comparison | Enclosure) -> list[str]:
    return sorted([comparison.a, comparison.b], key=view.ranked.index)


def _ordered(view: View, comparisons: list[Comparison]) -> list[Comparison]:
    """By pair, with each metric's deciding test first."""
    metrics = list(dict.fromkeys((own.metric, own.label) for own in comparisons))

    def place(own: Comparison) -> tuple[list[int], int, bool]:
        ranks = [view.ranked.index(model) for model in _pair(view, own)]
        return ranks, metrics.index((own.metric, own.label)), own.test != "corrected_t"

    return sorted(comparisons, key=place)


def _deciding(comparisons: list[Comparison]) -> list[Comparison]:
    chosen: dict[object, Comparison] = {}
    for own in comparisons:
        if (key := (own.a, own.b, own.metric, own.label)) not in chosen or own.test == "corrected_t":
            chosen[key] = own
    return list(chosen.values())


def _forest(view: View, store: Store, comparisons: list[Comparison]) -> Figure:
    """Rows are metrics for two models, and pairs beyond that."""
    rows, names = [], list[str]()
    for own in comparisons:
        first, second = _pair(view, own)
        value, low, high = oriented(own, first)
        rows.append(store.row(first, row=len(names), value=value, low=low, high=high))
        names.append(
            f"{short(first, 20)} − {short(second, 20)}"
            if len(view.ranked) > 2
            else short(view.heading(own.metric, own.label), 36)
        )
    verdict = view.results.verdict
    if len(view.ranked) > 2:
        caption = view.say(
            "comparison.forest_pairs", metric=view.say.metric(verdict.metric, verdict.label), level=view.level
        )
    else:
        caption = view.say("comparison.forest", a=short(view.ranked[0]), b=short(view.ranked[1]), level=view.level)
    return Figure("forest", {"rows": store.add("differences", rows)}, caption, names=names, height=40 + 26 * len(rows))


def _tests(view: View, comparisons: list[Comparison], caption: str) -> Grid:
    say, rows, several = view.say, [], len(view.ranked) > 2
    deciding = set(_deciding(comparisons))
    for own in comparisons:
        first, second = _pair(view, own)
        value, low, high = map(view.difference, oriented(own, first))
        is_clear = own in deciding and own.p_adjusted < 1 - view.results.settings.confidence
        rows.append([
            *[Cell(f"{short(first, 40)} − {short(second, 40)}")] * several, Cell(view.heading(own.metric, own.label)),
            Cell(capital(say(f"test.{own.test}"))), Cell(value, strong=is_clear), Cell(f"[{low}, {high}]"),
            *[Cell(view.p_value(own.p))] * several, Cell(view.p_value(own.p_adjusted), strong=is_clear),
        ])  # fmt: skip
    head = [
        *[say("comparison.pair")] * several,
        say("table.metric"),
        say("comparison.test"),
        say("comparison.difference"),
        say("table.interval", level=view.level),
        "p",
    ]
    return Grid([*head, *[say("comparison.p_holm")] * several], rows, caption, labels=2 + several, grouped=True)


def _enclosure_sentence(view: View, own: Enclosure) -> str:
    say, (a, b) = view.say, map(short, (own.b, own.a) if own.verdict == "b" else (own.a, own.b))
    if own.verdict != "cross":
        return say("comparison.identical" if own.verdict == "identical" else "comparison.encloses", a=a, b=b)
    leads = [_lead_sentence(view, model, own.leads) for model in _pair(view, own)]
    return say.together([say("comparison.cross", a=a, b=b, count=f"{own.crossings:,}"), *leads])


def _lead_sentence(view: View, model: str, leads: list[Lead]) -> str:
    ranges = [lead.recall for lead in leads if lead.model == model]
    wide = [
        view.say("comparison.range", low=f"{low:.2f}", high=f"{high:.2f}")
        for low, high in ranges
        if high - low >= _SLIVER
    ]
    if wide:
        return view.say("comparison.leads", model=short(model), ranges=view.say.series(wide))
    return view.say("comparison.leads_briefly", model=short(model), recall=f"{ranges[0][0]:.2f}") if ranges else ""


def _enclosures(view: View) -> dict[tuple[str, ...], list[Enclosure]]:
    by_pair = defaultdict(list)
    for own in view.results.enclosures:
        if len(view.ranked) <= _FEW_MODELS or view.ranked[0] in (own.a, own.b):
            by_pair[tuple(_pair(view, own))].append(own)
    return dict(sorted(by_pair.items(), key=lambda item: [view.ranked.index(model) for model in item[0]]))


def _enclosures_by_class(view: View) -> Grid | None:
    rows = []
    for pair, enclosures in _enclosures(view).items():
        outer = Counter({"a": own.a, "b": own.b}.get(own.verdict) for own in enclosures)
        others = Counter(own.verdict for own in enclosures)
        counts = (*(outer[model] for model in pair), others["cross"], others["identical"])
        rows.append([*map(view.model_cell, pair), *(Cell(f"{count:,}") for count in counts)])
    head = ["A", "B", *(view.say(f"comparison.{key}") for key in ("a_encloses", "b_encloses", "crossing", "same"))]
    return Grid(head, rows, view.say("comparison.by_class"), labels=2, grouped=True) if rows else None


def _shifts(view: View) -> Grid | None:
    """The classes that the leader gains and loses most on, against its nearest rival."""
    leader, rival = view.results.verdict.leader, view.results.verdict.rival
    if view.is_binary or leader is None or rival is None:
        return None
    metric = "f1" if {leader, rival} <= set(view.having("f1_macro")) else "average_precision"
    values = {
        label: [view.estimates.value(model, metric, label) for model in (leader, rival)]
        for label in view.results.classes
    }
    gaps = sorted(
        ((a - b, label) for label, (a, b) in values.items() if a is not None and b is not None and a != b), reverse=True
    )
    shown = [own for own in gaps if own[0] > 0][:_MOST_SHIFTS] + [own for own in gaps if own[0] < 0][-_MOST_SHIFTS:]
    rows = [
        [
            Cell(short(label)),
            *(view.cell(view.estimates.get(model, metric, label)) for model in (leader, rival)),
            Cell(view.difference(gap)),
        ]
        for gap, label in shown
    ]
    head = [view.say("table.class"), short(leader), short(rival), view.say("comparison.difference")]
    caption = view.say("comparison.shifts", metric=view.say.metric(metric), a=short(leader), b=short(rival))
    return Grid(head, rows, caption) if rows else None


def _wins(view: View) -> Grid | None:
    wins = view.results.verdict.wins
    rows = [[view.model_cell(model), Cell(str(wins[model]))] for model in view.ranked if model in wins]
    return Grid([view.say("table.model"), view.say("comparison.wins")], rows) if rows else None


def build(view: View, store: Store) -> dict[str, Any] | None:
    every = _ordered(view, view.results.comparisons)
    if not every:
        return None
    say, is_few = view.say, len(view.ranked) <= _FEW_MODELS
    main = every if len(view.ranked) == 2 else _ordered(view, primary_comparisons(view))
    main = [own for own in main if is_few or view.ranked[0] in (own.a, own.b)]
    rest = [
        own for own in every if own not in main and (is_few or view.ranked[0] in (own.a, own.b) or not view.printed)
    ]
    rest = _deciding(rest)[:25] if view.printed else rest[:2000]
    caption = (
        say("comparison.tests_two", a=short(view.ranked[0]), b=short(view.ranked[1]))
        if len(view.ranked) == 2
        else say("comparison.tests")
    )
    has_folds = any(own.test == "corrected_t" for own in main)
    is_loss = not parse_name(view.results.verdict.metric).metric.higher_is_better
    return {
        "forest": _forest(view, store, _deciding(main)) if main else None,
        "tests": _tests(
            view,
            main,
            say.together(
                [caption, say("comparison.folds_decide") * has_folds, say("comparison.lower_is_better") * is_loss]
            ),
        ),
        "other_tests": _tests(view, rest, say("comparison.some") * (len(main + rest) < len(every))) if rest else None,
        "enclosures": [_enclosure_sentence(view, own[0]) for own in _enclosures(view).values() if view.is_binary],
        "enclosures_by_class": None if view.is_binary else _enclosures_by_class(view),
        "shifts": _shifts(view),
        "wins": _wins(view),
    }
