"""The verdict in words, and the numbers at the top of every form of the report."""

from typing import NamedTuple

from reportgen.catalogue import headline
from reportgen.render import numbers
from reportgen.render.tables import Cell, Table
from reportgen.render.text import short
from reportgen.render.view import MetricKey, View
from reportgen.results.lookup import deciding_comparison
from reportgen.results.records import Comparison

_MOST_HEADLINES = 6


class VerdictText(NamedTuple):
    """The verdict's sentences."""

    headline: str
    evidence: str
    why: str  # the primary metric was chosen


def signed_difference(comparison: Comparison, first: str) -> tuple[float, float, float]:
    """Return the difference and its interval, as `first` minus the other."""
    if comparison.a == first:
        return comparison.difference, comparison.low, comparison.high
    return -comparison.difference, -comparison.high, -comparison.low


def primary_comparisons(view: View) -> list[Comparison]:
    """List the tests of the primary metric."""
    return [test for test in view.results.comparisons if (test.metric, test.label) == view.primary]


def _baseline(view: View, metric: MetricKey) -> float | None:
    return next((row.value for row in view.results.baselines if (row.metric, row.label) == metric), None)


def _lone_model(view: View, model: str, metric: str) -> tuple[str, str]:
    say = view.say
    estimate = view.estimates.get(model, *view.primary)
    assert estimate is not None
    value, low, high = map(view.number, (estimate.value, estimate.low, estimate.high))
    reached = say("verdict.reaches", metric=metric, level=view.level, value=value, low=low, high=high)
    baseline = _baseline(view, view.primary)
    if baseline is None or view.has_rivals:
        return say("verdict.plain", model=short(model), metric=metric, value=value), reached
    key = "verdict.beats_baseline" if view.results.verdict.decided else "verdict.like_baseline"
    return say(key, model=short(model)), say.join(reached, say("verdict.baseline", baseline=view.number(baseline)))


def _test_sentence(view: View, key: str, comparison: Comparison, leader: str, rival: str = "") -> str:
    difference, low, high = map(view.difference, signed_difference(comparison, leader))
    p = view.p_value(comparison.p_adjusted)
    relation = f"< {p[1:]}" if p[0] == "<" else f"= {p}"
    p = view.say("verdict.p_holm" if len(view.ranked) > 2 else "verdict.p", p=relation)
    test = view.say(f"test.{comparison.test}")
    return view.say(key, difference=difference, low=low, high=high, level=view.level, test=test, p=p, rival=rival)


def _test_sentences(view: View, leader: str, rival: str) -> list[str]:
    comparisons = primary_comparisons(view)
    sentences = []
    if deciding := deciding_comparison(comparisons, leader, rival):
        key = "verdict.by_folds" if deciding.test == "corrected_t" else "verdict.by_rows"
        sentences.append(_test_sentence(view, key, deciding, leader))
    for test in comparisons:
        if {test.a, test.b} == {leader, rival} and test is not deciding:
            sentences.append(_test_sentence(view, "verdict.beside", test, leader))
    # A gap can be wide and still undecided, which the nearest rival's numbers would not explain.
    farthest = max(view.results.verdict.undecided, key=view.ranked.index, default=rival)
    if farthest != rival and (far := deciding_comparison(comparisons, leader, farthest)):
        sentences.append(_test_sentence(view, "verdict.farthest", far, leader, short(farthest)))
    return sentences


def _leader_and_rival(view: View, leader: str, rival: str, metric: str) -> tuple[str, str]:
    say = view.say
    verdict = view.results.verdict
    name = short(leader)
    value, against = (view.estimates.value(model, *view.primary) for model in (leader, rival))
    scores = {"value": view.number(value), "against": view.number(against)}
    sentences = [say("verdict.scores", metric=metric, model=name, rival=short(rival), **scores)]
    sentences += _test_sentences(view, leader, rival)
    if verdict.decided:
        kind = "best" if len(view.ranked) > 2 else "better"
    elif value == against:
        kind = "tie"
    else:
        kind = "close"
        sentences.append(say("verdict.if_pressed", model=name))
    if verdict.wins:
        sets = next((len(groups.names) for groups in view.results.groups if groups.kind == "dataset"), 0)
        sentences.append(say("verdict.wins", model=name, wins=verdict.wins.get(leader, 0), count=sets))
    others = say.series(map(short, verdict.undecided[:3]), len(verdict.undecided))
    return say(f"verdict.{kind}", model=name, others=others), say.join(*sentences)


def describe_verdict(view: View) -> VerdictText:
    """Put the verdict into words."""
    verdict = view.results.verdict
    metric = view.say.metric(*view.primary)
    why = view.say(f"why.{verdict.why}", metric=metric)
    if verdict.leader is None:
        return VerdictText(view.say("verdict.none", metric=metric), "", why)
    if verdict.rival is None:
        return VerdictText(*_lone_model(view, verdict.leader, metric), why)
    return VerdictText(*_leader_and_rival(view, verdict.leader, verdict.rival, metric), why)


def headline_metrics(view: View) -> list[MetricKey]:
    """List the summary's metrics, the primary one first."""
    of_labels = [headline(view.results.task, base) for base in ("f1", "precision", "recall")]
    of_scores = [headline(view.results.task, base) for base in ("roc_auc", "average_precision")]
    metrics = view.available([*of_labels, "accuracy", *of_scores, "hamming_loss", "mcc", "kappa"])
    return list(dict.fromkeys([view.primary, *metrics]))[:_MOST_HEADLINES]


def headline_table(view: View) -> Table:
    """Build the summary's table, with baselines at its foot."""
    say = view.say
    metrics = headline_metrics(view)
    has_folds = any(groups.kind == "fold" for groups in view.results.groups)
    intervals = say("summary.pooled" if has_folds else "summary.intervals", level=view.level)
    caption = say.join(intervals, say("summary.bold") if view.has_rivals else "", say("summary.caption"))
    table = view.metric_table(view.ranked, metrics, caption)
    baselines = [_baseline(view, metric) for metric in metrics]
    if any(value is not None for value in baselines):
        table.foot.append([Cell(say("summary.baseline")), *(Cell(view.number(value)) for value in baselines)])
    return table


def facts_line(view: View) -> str:
    """Describe the task and the data in one line."""
    results = view.results
    say = view.say
    parts = [say(f"task.{results.task}", count=f"{len(results.classes):,}")]
    parts.append(say("page.rows", count=numbers.amount(results.rows)))
    if results.positive is not None:
        parts.append(say("page.positive", label=say.quote(results.positive)))
    parts += [
        say(f"page.{groups.kind}", count=len(groups.names)) for groups in results.groups if groups.kind != "slice"
    ]
    if view.has_rivals:
        parts.append(say("page.models", count=len(results.models)))
    return " · ".join(parts)
