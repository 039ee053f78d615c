"""The verdict in words, and the numbers at the top of every form of the report."""

from typing import NamedTuple

from reportgen.render import numbers
from reportgen.render.tables import Cell, Grid
from reportgen.render.text import short
from reportgen.render.view import View
from reportgen.results.lookup import deciding_comparison
from reportgen.results.records import Comparison

_MOST_HEADLINES = 6


class Spoken(NamedTuple):
    headline: str
    evidence: str
    why: str


def oriented(comparison: Comparison, first: str) -> tuple[float, float, float]:
    """The difference and its interval, as `first` minus the other."""
    if comparison.a == first:
        return comparison.difference, comparison.low, comparison.high
    return -comparison.difference, -comparison.high, -comparison.low


def primary_comparisons(view: View) -> list[Comparison]:
    verdict = view.results.verdict
    return [own for own in view.results.comparisons if (own.metric, own.label) == (verdict.metric, verdict.label)]


def _baseline(view: View, metric: str, label: str | None) -> float | None:
    return next((own.value for own in view.results.baselines if (own.metric, own.label) == (metric, label)), None)


def _alone(view: View, model: str, metric: str) -> tuple[str, str]:
    say, verdict, own = view.say, view.results.verdict, view.primary(model)
    assert own is not None
    values = {name: view.number(getattr(own, name)) for name in ("value", "low", "high")}
    reached = say("verdict.reaches", metric=metric, level=view.level, **values)
    baseline = _baseline(view, verdict.metric, verdict.label)
    if baseline is None or view.has_rivals:
        return say("verdict.plain", model=short(model), metric=metric, value=values["value"]), reached
    headline = say("verdict.beats_baseline" if verdict.decided else "verdict.like_baseline", model=short(model))
    return headline, say.together([reached, say("verdict.baseline", baseline=view.number(baseline))])


def _test_sentence(view: View, key: str, comparison: Comparison, leader: str, rival: str = "") -> str:
    difference, low, high = map(view.difference, oriented(comparison, leader))
    p = view.p_value(comparison.p_adjusted)
    p = view.say(
        "verdict.p_holm" if len(view.results.models) > 2 else "verdict.p", p=f"< {p[1:]}" if p[0] == "<" else f"= {p}"
    )
    return view.say(
        key,
        difference=difference,
        low=low,
        high=high,
        level=view.level,
        test=view.say(f"test.{comparison.test}"),
        p=p,
        rival=rival,
    )


def _against(view: View, leader: str, rival: str, metric: str) -> tuple[str, str]:
    say, verdict = view.say, view.results.verdict
    value, against = (view.estimates.value(model, verdict.metric, verdict.label) for model in (leader, rival))
    others = say.series(map(short, verdict.undecided[:3]), len(verdict.undecided))
    kind = (
        ("best" if len(view.results.models) > 2 else "better")
        if verdict.decided
        else "tie"
        if value == against
        else "close"
    )
    sentences = [
        say(
            "verdict.scores",
            metric=metric,
            model=short(leader),
            value=view.number(value),
            rival=short(rival),
            against=view.number(against),
        )
    ]
    tests = [own for own in primary_comparisons(view) if {own.a, own.b} == {leader, rival}]
    if deciding := deciding_comparison(tests, leader, rival):
        sentences.append(
            _test_sentence(
                view, "verdict.by_folds" if deciding.test == "corrected_t" else "verdict.by_rows", deciding, leader
            )
        )
    sentences += [_test_sentence(view, "verdict.beside", own, leader) for own in tests if own is not deciding]
    # A gap can be wide and still undecided, which the nearest rival's numbers would not explain.
    farthest = max(verdict.undecided, key=view.ranked.index, default=rival)
    if farthest != rival and (far := deciding_comparison(primary_comparisons(view), leader, farthest)):
        sentences.append(_test_sentence(view, "verdict.farthest", far, leader, rival=short(farthest)))
    if not verdict.decided and value != against:
        sentences.append(say("verdict.if_pressed", model=short(leader)))
    if verdict.wins:
        sets = next((len(own.names) for own in view.results.groups if own.kind == "dataset"), 0)
        sentences.append(say("verdict.wins", model=short(leader), wins=verdict.wins.get(leader, 0), count=sets))
    return say(f"verdict.{kind}", model=short(leader), others=others), say.together(sentences)


def spoken(view: View) -> Spoken:
    verdict = view.results.verdict
    metric = view.say.metric(verdict.metric, verdict.label)
    why = view.say(f"why.{verdict.why}", metric=metric)
    if verdict.leader is None:
        return Spoken(view.say("verdict.none", metric=metric), "", why)
    if verdict.rival is None:
        return Spoken(*_alone(view, verdict.leader, metric), why)
    return Spoken(*_against(view, verdict.leader, verdict.rival, metric), why)


def headline_metrics(view: View) -> list[tuple[str, str | None]]:
    """The primary metric first."""
    verdict = view.results.verdict
    own = [view.summing_up(base) for base in ("f1", "precision", "recall", "roc_auc", "average_precision")]
    names = view.available([*own[:3], "accuracy", *own[3:], "hamming_loss", "mcc", "kappa"])
    return list(dict.fromkeys([(verdict.metric, verdict.label), *((name, None) for name in names)]))[:_MOST_HEADLINES]


def headline_grid(view: View) -> Grid:
    metrics = headline_metrics(view)
    columns = [view.best_cells([view.estimates.get(model, *metric) for model in view.ranked]) for metric in metrics]
    rows = [[view.model_cell(model), *cells] for model, *cells in zip(view.ranked, *columns, strict=True)]
    baselines = [_baseline(view, *metric) for metric in metrics]
    foot = [Cell(view.say("summary.baseline")), *(Cell(view.number(own)) for own in baselines)]
    has_folds = any(own.kind == "fold" for own in view.results.groups)
    caption = [view.say("summary.pooled" if has_folds else "summary.intervals", level=view.level)]
    caption += [view.say("summary.bold")] * view.has_rivals + [view.say("summary.caption")]
    head = [view.say("table.model"), *(view.heading(*metric) for metric in metrics)]
    return Grid(head, rows, view.say.together(caption), [foot] if any(own is not None for own in baselines) else [])


def facts_line(view: View) -> str:
    results, say = view.results, view.say
    parts = [
        say(f"task.{results.task}", count=f"{len(results.classes):,}"),
        say("page.rows", count=numbers.amount(results.rows)),
    ]
    parts += [say("page.positive", label=say.quoted(results.positive))] if results.positive is not None else []
    parts += [say(f"page.{own.kind}", count=len(own.names)) for own in results.groups if own.kind != "slice"]
    return " · ".join(parts + [say("page.models", count=len(results.models))] * view.has_rivals)
