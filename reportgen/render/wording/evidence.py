"""The tests behind the verdict, in words. They open the Comparison section."""

import math

from reportgen.render.view import View
from reportgen.render.wording.headlines import averaged_over
from reportgen.results.lookup import deciding_comparison
from reportgen.results.records import Challenge, Comparison
from reportgen.words import numbers

_TEST_SENTENCES = {"corrected_t": "verdict.by_folds", "wilcoxon": "verdict.by_sets"}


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


def _p_phrase(view: View, comparison: Comparison) -> str:
    is_corrected = len(view.ranked) > 2 and not view.results.verdict.best
    return view.say("verdict.p_holm" if is_corrected else "verdict.p", p=view.p_relation(verdict_p(view, comparison)))


def _test_sentence(view: View, key: str, comparison: Comparison, leader: str) -> str:
    difference, low, high = map(view.difference, signed_difference(comparison, leader))
    test, p = view.say(f"test.{comparison.test}"), _p_phrase(view, comparison)
    rival = comparison.b if comparison.a == leader else comparison.a
    names = {"model": view.short(leader), "rival": view.short(rival), "metric": view.metric(*view.primary)}
    return view.say(key, difference=difference, low=low, high=high, level=view.level, test=test, p=p, **names)


def _each_dataset(view: View, comparison: Comparison, leader: str, rival: str) -> str:
    sign = (1 if comparison.a == leader else -1) * (1 if view.higher_is_better else -1)
    wins = sum(sign * each.difference > 0 and each.p < 1 - view.results.settings.confidence for each in comparison.sets)
    key = "verdict.on_every_set" if wins == len(comparison.sets) else "verdict.on_some_sets"
    return view.say(
        key,
        model=view.short(leader),
        rival=view.short(rival),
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
        sentences.append(_test_sentence(view, "verdict.farthest", far, leader))
    return sentences


def scores_sentence(view: View, model: str, rival: str, metric: str) -> str:
    """Give two models' values of the primary metric."""
    value, against = (view.number(view.judged_value(name)) for name in (model, rival))
    key = "verdict.mean_scores" if (over := averaged_over(view)) else "verdict.scores"
    return view.say(
        key,
        over=over,
        metric=metric,
        model=view.short(model),
        rival=view.short(rival),
        value=value,
        against=against,
    )


def _leader_and_rival(view: View, leader: str, rival: str) -> str:
    say, verdict, ranks = view.say, view.results.verdict, view.mean_ranks
    sentences = []
    deciding = deciding_comparison(primary_comparisons(view), leader, rival)
    if ranks and len(view.ranked) > 2:
        value, against = (numbers.fixed(ranks.get(model, math.nan), 2) for model in (leader, rival))
        sentences.append(
            say("verdict.ranks", value=value, against=against, model=view.short(leader), rival=view.short(rival)),
        )
    elif verdict.wins and (sets := view.study.datasets) and not (deciding and deciding.sets and verdict.decided):
        wins = verdict.wins.get(leader, 0)
        sentences.append(say("verdict.wins", model=view.short(leader), wins=wins, count=len(sets.names)))
    if deciding:
        sentences += _test_sentences(view, deciding, leader, rival)
    if len(view.ranked) > 2 and len(verdict.best) > 1:
        models = say.series(map(view.short, verdict.best[:6]), len(verdict.best))
        sentences.append(say("verdict.could_be_best", models=models))
    return say.join(*sentences)


def _against_champion(view: View, challenge: Challenge) -> str:
    say, results = view.say, view.results
    sentences = [
        say("champion.test", test=say(f"test.{challenge.test}")),
        say("champion.corrected", count=len(results.challenges)) if results.challenges[1:] else "",
    ]
    if challenge.rows_needed and challenge.gap:
        key = "champion.rows_needed" if challenge.rows_needed > results.rows else "champion.rows_enough"
        needed, rows = numbers.roughly(challenge.rows_needed), numbers.amount(results.rows)
        sentences.append(say(key, gap=numbers.exact(challenge.gap), needed=needed, rows=rows))
    return say.join(*sentences)


def describe_evidence(view: View) -> str:
    """Say which test the verdict rests on, and how it came out. There is none for a lone model."""
    verdict = view.results.verdict
    if view.results.challenges:
        return _against_champion(view, view.results.challenges[0])
    if verdict.leader is None or verdict.rival is None:
        return ""
    return _leader_and_rival(view, verdict.leader, verdict.rival)
