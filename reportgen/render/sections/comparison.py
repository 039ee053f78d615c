"""The evidence for the verdict."""

from collections import Counter, defaultdict

from reportgen.render.sections import differences, ranking
from reportgen.render.sections.differences import is_main_pair, pair_of, pair_order
from reportgen.render.sections.flips import flip_table
from reportgen.render.tables import Cell, Table
from reportgen.render.view import Values, View
from reportgen.render.wording.evidence import describe_evidence
from reportgen.render.wording.verdict import describe_verdict
from reportgen.results.records import Enclosure, Lead

_MOST_SHIFTS = 5
_SLIVER = 0.02  # of recall


def _enclosure_sentence(view: View, enclosure: Enclosure) -> str:
    say = view.say
    a = view.short(enclosure.a)
    b = view.short(enclosure.b)
    if enclosure.verdict == "cross":
        leads = [_lead_sentence(view, model, enclosure.leads) for model in pair_of(view, enclosure)]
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
        return say("comparison.leads", model=view.short(model), ranges=say.series(wide))
    return say("comparison.leads_briefly", model=view.short(model), recall=f"{ranges[0][0]:.2f}") if ranges else ""


def _enclosures_by_pair(view: View) -> dict[tuple[str, ...], list[Enclosure]]:
    by_pair = defaultdict(list)
    for enclosure in sorted(view.results.enclosures, key=lambda enclosure: pair_order(view, enclosure)):
        if is_main_pair(view, enclosure) and not view.mean_ranks:  # Curves that pool data sets say little.
            by_pair[tuple(pair_of(view, enclosure))].append(enclosure)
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
    if view.task.has_positive_class or leader is None or rival is None:
        return None
    metric = "f1" if {leader, rival} <= set(view.models_with("f1_macro")) else "average_precision"
    gaps = []
    for label in view.results.classes:
        a, b = (view.estimates.pooled_value(model, metric, label) for model in (leader, rival))
        if a is not None and b is not None:
            gaps.append((a - b, label))
    gains = sorted((gap for gap in gaps if gap[0] > 0), reverse=True)
    losses = sorted((gap for gap in gaps if gap[0] < 0), reverse=True)

    rows = []
    for gap, label in gains[:_MOST_SHIFTS] + losses[-_MOST_SHIFTS:]:
        cells = [view.cell(view.estimates.pooled(model, metric, label)) for model in (leader, rival)]
        rows.append([view.class_cell(label), *cells, Cell(view.difference(gap))])
    head = [view.say("table.class"), view.short(leader), view.short(rival), view.say("comparison.difference")]
    caption = view.say("comparison.shifts", metric=view.say.metric(metric), a=view.short(leader), b=view.short(rival))
    return Table(head, rows, caption) if rows else None


def build(view: View) -> Values | None:
    """Build the section, if models were compared."""
    if not view.results.comparisons:
        return None
    by_set = ranking.build(view)
    wins = {} if by_set else view.results.verdict.wins
    win_rows = [[view.model_cell(model), Cell(str(wins[model]))] for model in view.best_first(wins)]
    pairs = _enclosures_by_pair(view).values()
    return differences.build(view) | {
        "evidence": view.say.join(describe_evidence(view), describe_verdict(view).why),
        "ranking": by_set,
        "flips": None if view.results.listings and view.shows("mistakes") else flip_table(view),
        "enclosures": [
            _enclosure_sentence(view, enclosures[0]) for enclosures in pairs if view.task.has_positive_class
        ][: 3 if view.printed else None],
        "enclosure_table": _enclosure_table(view),
        "shifts": None if by_set else _shifts(view),
        "wins": Table(view.say.each("table.model", "comparison.wins"), win_rows),
    }
