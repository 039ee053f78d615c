"""The verdict in words."""

import math
from typing import NamedTuple

from reportgen.render import numbers
from reportgen.render.headlines import averaged_over, baseline_of
from reportgen.render.text import short
from reportgen.render.view import View
from reportgen.results.lookup import deciding_comparison
from reportgen.results.records import Challenge, Comparison

_NEGLIGIBLE = 0.01
_TEST_SENTENCES = {"corrected_t": "verdict.by_folds", "wilcoxon": "verdict.by_sets"}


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


def verdict_p(view: View, comparison: Comparison) -> float:
    """Return the p-value that the verdict used. Reports without `best` were decided after Holm's correction."""
    return comparison.p if view.results.verdict.best else comparison.p_adjusted


def _lone_model(view: View, model: str, metric: str) -> tuple[str, str]:
    say = view.say
    estimate = view.judged(model, *view.primary)
    assert estimate is not None
    value, low, high = map(view.number, (estimate.value, estimate.low, estimate.high))
    over = averaged_over(view)
    key = "verdict.reaches_mean" if over else "verdict.reaches"
    reached = say(key, over=over, metric=metric, level=view.level, value=value, low=low, high=high)
    baseline = baseline_of(view, view.primary)
    if baseline is None or view.has_rivals:
        return say("verdict.plain", model=short(model), metric=metric, value=value), reached
    decided = view.results.verdict.decided
    sentences = [reached, say("verdict.baseline", baseline=view.number(baseline))]
    if decided and estimate.low is not None and estimate.high is not None and estimate.low <= baseline <= estimate.high:
        sentences.append(say("verdict.beats_in_each", over=over))
    return say("verdict.beats_baseline" if decided else "verdict.like_baseline", model=short(model)), say.join(
        *sentences
    )


def _p_phrase(view: View, comparison: Comparison) -> str:
    is_corrected = len(view.ranked) > 2 and not view.results.verdict.best
    return view.say("verdict.p_holm" if is_corrected else "verdict.p", p=view.p_relation(verdict_p(view, comparison)))


def _test_sentence(view: View, key: str, comparison: Comparison, leader: str, rival: str = "") -> str:
    difference, low, high = map(view.difference, signed_difference(comparison, leader))
    test, p = view.say(f"test.{comparison.test}"), _p_phrase(view, comparison)
    return view.say(key, difference=difference, low=low, high=high, level=view.level, test=test, p=p, rival=rival)


def _each_dataset(view: View, comparison: Comparison, leader: str, rival: str) -> str:
    sign = (1 if comparison.a == leader else -1) * (1 if view.higher_is_better else -1)
    wins = sum(sign * each.difference > 0 and each.p < 1 - view.results.settings.confidence for each in comparison.sets)
    key = "verdict.on_every_set" if wins == len(comparison.sets) else "verdict.on_some_sets"
    return view.say(
        key,
        model=short(leader),
        rival=short(rival),
        wins=wins,
        count=len(comparison.sets),
        p=_p_phrase(view, comparison),
    )


def _test_sentences(view: View, deciding: Comparison, leader: str, rival: str) -> list[str]:
    if deciding.test == "each_dataset":
        return [_each_dataset(view, deciding, leader, rival)]
    comparisons = primary_comparisons(view)
    sentences = [_test_sentence(view, _TEST_SENTENCES.get(deciding.test, "verdict.by_rows"), deciding, leader)]
    level = 1 - view.results.settings.confidence
    for test in comparisons if deciding.test == "corrected_t" else ():
        differs = (verdict_p(view, test) < level) != (verdict_p(view, deciding) < level)
        if {test.a, test.b} == {leader, rival} and test.test != "seeds" and differs:
            sentences.append(_test_sentence(view, "verdict.beside", test, leader))
    # A gap can be wide and still undecided, which the nearest rival's numbers would not explain.
    farthest = max(view.results.verdict.undecided, key=view.ranked.index, default=rival)
    far = deciding_comparison(comparisons, leader, farthest)
    if far and not far.sets and abs(far.difference) > abs(deciding.difference):
        sentences.append(_test_sentence(view, "verdict.farthest", far, leader, short(farthest)))
    return sentences


def _scores(view: View, model: str, rival: str, metric: str) -> str:
    value, against = (view.number(view.judged_value(name)) for name in (model, rival))
    key = "verdict.mean_scores" if (over := averaged_over(view)) else "verdict.scores"
    return view.say(key, over=over, metric=metric, model=short(model), rival=short(rival), value=value, against=against)


def _advice(view: View, deciding: Comparison, leader: str, is_tie: bool) -> str:
    """Say what to make of a lead that is not decided."""
    rivals, comparisons = view.results.verdict.undecided, primary_comparisons(view)
    tests = [deciding_comparison(comparisons, leader, rival) for rival in rivals]
    most = max((max(abs(test.low), abs(test.high)) if test else math.inf for test in tests), default=math.inf)
    if 0 < most <= _NEGLIGIBLE:
        places = max(view.digits, -math.floor(math.log10(most)))
        bound = numbers.decimal(math.ceil(most * 10**places) / 10**places, places)
        others = view.say.series(map(short, rivals[:3]), len(rivals))
        return view.say("verdict.at_most", count=len(rivals), model=short(leader), others=others, bound=bound)
    more = {"seeds": "_seeds", "wilcoxon": "_sets", "each_dataset": "_sets"}.get(deciding.test, "")
    return "" if is_tie else view.say(f"verdict.if_pressed{more}", model=short(leader))


def _leader_and_rival(view: View, leader: str, rival: str, metric: str) -> tuple[str, str]:
    say = view.say
    verdict = view.results.verdict
    name = short(leader)
    sentences = [_scores(view, leader, rival, metric)]
    deciding = deciding_comparison(primary_comparisons(view), leader, rival)
    ranks = view.mean_ranks
    if ranks and len(view.ranked) > 2:
        value, against = (f"{ranks.get(model, math.nan):.2f}" for model in (leader, rival))
        sentences.append(say("verdict.ranks", value=value, against=against))
    elif verdict.wins and (sets := view.groups("dataset")) and not (deciding and deciding.sets and verdict.decided):
        sentences.append(say("verdict.wins", model=name, wins=verdict.wins.get(leader, 0), count=len(sets.names)))
    if deciding:
        sentences += _test_sentences(view, deciding, leader, rival)

    is_tie = view.judged_value(leader) == view.judged_value(rival) and ranks.get(leader) == ranks.get(rival)
    kind = "tie" if is_tie else "close"
    if verdict.decided:
        kind = ("best" if len(view.ranked) > 2 else "better") + ("_here" if verdict.test == "each_dataset" else "")
    if len(view.ranked) > 2 and len(verdict.best) > 1:
        sentences.append(
            say("verdict.could_be_best", models=say.series(map(short, verdict.best[:6]), len(verdict.best)))
        )
    if deciding and not verdict.decided:
        sentences.append(_advice(view, deciding, leader, is_tie))
    others = say.series(map(short, verdict.undecided[:3]), len(verdict.undecided))
    return say(f"verdict.{kind}", model=name, others=others, over=averaged_over(view)), say.join(*sentences)


def _against_champion(view: View, challenge: Challenge, champion: str, metric: str) -> tuple[str, str]:
    say = view.say
    results = view.results
    margin = results.settings.margin or 0.0
    names = {"model": short(challenge.model), "champion": short(champion), "margin": numbers.exact(margin)}
    is_better = challenge.low > 0 if view.higher_is_better else challenge.high < 0
    kind: str = challenge.decision
    if margin and not (kind == "promote" and is_better):
        kind += "_margin"
    if challenge.decision == "keep" and results.challenges[1:]:
        kind += "_all"
    difference, low, high = map(view.difference, (challenge.difference, challenge.low, challenge.high))
    level = numbers.level(challenge.confidence)
    key = "champion.on_sets" if challenge.test == "each_dataset" else "champion.difference"
    sentences = [
        _scores(view, challenge.model, champion, metric),
        say(key, difference=difference, low=low, high=high, level=level, test=say(f"test.{challenge.test}")),
        say("champion.corrected", count=len(results.challenges)) if results.challenges[1:] else "",
    ]
    if challenge.rows_needed and challenge.gap:
        key = "champion.rows_needed" if challenge.rows_needed > results.rows else "champion.rows_enough"
        needed, rows = numbers.roughly(challenge.rows_needed), numbers.amount(results.rows)
        sentences.append(say(key, gap=numbers.exact(challenge.gap), needed=needed, rows=rows))
    return say(f"champion.{kind}", **names), say.join(*sentences)


def is_settled(view: View) -> bool:
    """Tell whether the headline gives an answer."""
    verdict = view.results.verdict
    return verdict.decision != "unsure" if verdict.decision else verdict.decided


def describe_verdict(view: View) -> VerdictText:
    """Put the verdict into words."""
    verdict = view.results.verdict
    metric = view.say.metric(*view.primary)
    why = view.say(f"why.{verdict.why}", metric=metric)
    if verdict.leader is None:
        return VerdictText(view.say("verdict.none", metric=metric), "", why)
    if view.results.challenges and (champion := view.results.settings.champion):
        return VerdictText(*_against_champion(view, view.results.challenges[0], champion, metric), why)
    if verdict.rival is None:
        return VerdictText(*_lone_model(view, verdict.leader, metric), why)
    return VerdictText(*_leader_and_rival(view, verdict.leader, verdict.rival, metric), why)
