"""Whether one model's curve lies wholly above another's."""

from collections import Counter, defaultdict

from reportgen.render.sections.common import cut_for_print
from reportgen.render.sections.comparison.differences import Pair, ranked_pair, ranks_of_pair
from reportgen.render.tables import Cell, Table
from reportgen.render.view import View
from reportgen.results.records import Enclosure, Lead
from reportgen.words import numbers

_FEW_MODELS = 3  # Of so few, every pair is shown. Of more, only the leader's.
_MOST_PRINTED_PAIRS = 3
_NARROWEST_RANGE = 0.02  # of recall. A lead over less than this is called brief.


def _enclosures_by_pair(view: View) -> dict[Pair, list[Enclosure]]:
    """Group the enclosures of the pairs to show, the best pair first. A pair has one for each class."""
    if view.mean_ranks:  # Curves that pool data sets say little.
        return {}
    by_pair = defaultdict(list)
    for enclosure in sorted(view.results.enclosures, key=lambda enclosure: ranks_of_pair(view, enclosure)):
        pair = ranked_pair(view, enclosure)
        if len(view.ranked) <= _FEW_MODELS or pair.better == view.ranked[0]:
            by_pair[pair].append(enclosure)
    return by_pair


def _describe_leads(view: View, model: str, leads: list[Lead]) -> str:
    """Say over which ranges of recall a model's curve is ahead; nothing if it never is."""
    say = view.say
    ranges = [lead.recall for lead in leads if lead.model == model]
    if not ranges:
        return ""
    wide_ranges = [
        say("comparison.range", low=numbers.fixed(low, 2), high=numbers.fixed(high, 2))
        for low, high in ranges
        if high - low >= _NARROWEST_RANGE
    ]
    if wide_ranges:
        return say("comparison.leads", model=view.short(model), ranges=say.series(wide_ranges))
    first_recall, _ = ranges[0]
    return say("comparison.leads_briefly", model=view.short(model), recall=numbers.fixed(first_recall, 2))


def _describe(view: View, enclosure: Enclosure) -> str:
    """Say which curve encloses the other, or where each is ahead if they cross."""
    say = view.say
    a = view.short(enclosure.a)
    b = view.short(enclosure.b)
    if enclosure.verdict == "identical":
        return say("comparison.identical", a=a, b=b)
    if enclosure.verdict == "a":
        return say("comparison.encloses", a=a, b=b)
    if enclosure.verdict == "b":
        return say("comparison.encloses", a=b, b=a)
    crossing = say("comparison.cross", a=a, b=b, count=numbers.whole(enclosure.crossings))
    leads = [_describe_leads(view, model, enclosure.leads) for model in ranked_pair(view, enclosure)]
    return say.join(crossing, *leads)


def describe_enclosures(view: View) -> list[str]:
    """Describe each pair's curves, where there is one class to speak of."""
    if not view.task.has_positive_class:
        return []
    sentences = [_describe(view, enclosures[0]) for enclosures in _enclosures_by_pair(view).values()]
    return cut_for_print(view, sentences, _MOST_PRINTED_PAIRS)


def enclosure_table(view: View) -> Table:
    """Count for each pair the classes in which either curve encloses the other, they cross, or they are the same."""
    rows = []
    for pair, enclosures in _enclosures_by_pair(view).items():
        verdicts = Counter(enclosure.verdict for enclosure in enclosures)
        enclosing = Counter(enclosure.a for enclosure in enclosures if enclosure.verdict == "a")
        enclosing.update(enclosure.b for enclosure in enclosures if enclosure.verdict == "b")
        counts = [enclosing[pair.better], enclosing[pair.worse], verdicts["cross"], verdicts["identical"]]
        count_cells = [Cell(numbers.whole(count)) for count in counts]
        rows.append([view.model_cell(pair.better), view.model_cell(pair.worse), *count_cells])
    outcomes = view.say.each("comparison.a_encloses", "comparison.b_encloses", "comparison.crossing", "comparison.same")
    return Table(["A", "B", *outcomes], rows, caption=view.say("comparison.by_class"), labels=2, grouped=True)
