"""The tests behind the verdict, in words. They open the Comparison section."""

import math

from reportgen.render.view import View
from reportgen.render.wording.headlines import averaged_over
from reportgen.results.difference import Difference
from reportgen.results.lookup import deciding_comparison
from reportgen.results.records import Challenge, Comparison
from reportgen.words import numbers

_TEST_SENTENCES = {"folds": "verdict.by_folds", "corrected_t": "verdict.by_folds", "wilcoxon": "verdict.by_sets"}
_OVER_FOLDS = ("folds", "corrected_t")


def primary_comparisons(view: View) -> list[Comparison]:
    """List the tests of the primary metric."""
    return [test for test in view.results.comparisons if (test.metric, test.label) == view.primary]


def verdict_p(view: View, comparison: Comparison) -> float:
    """Return the p-value that the verdict used."""
    return comparison.p_adjusted if view.results.verdict.rests_on_holm else comparison.p


def is_verdict_corrected(view: View) -> bool:
    """Tell whether Holm's correction has changed the p-values that the verdict used. It leaves a lone pair's alone."""
    return view.results.verdict.rests_on_holm and len(view.ranked) > 2


def finds_difference(view: View, comparison: Comparison) -> bool:
    """Tell whether a test finds a difference, by the p-value that the verdict used."""
    return view.is_significant(verdict_p(view, comparison))


def _p_phrase(view: View, comparison: Comparison) -> str:
    relation = view.p_relation(verdict_p(view, comparison))
    return view.say("verdict.p_holm" if is_verdict_corrected(view) else "verdict.p", p=relation)


def _test_sentence(view: View, key: str, comparison: Comparison, leader: str) -> str:
    """Fill in a sentence on how far a test puts the leader ahead of the other model."""
    lead = Difference.of(comparison, reverse=comparison.a != leader)
    rival = comparison.b if comparison.a == leader else comparison.a
    return view.say(
        key,
        model=view.short(leader),
        rival=view.short(rival),
        metric=view.metric(*view.primary),
        difference=view.difference(lead.value),
        low=view.difference(lead.low),
        high=view.difference(lead.high),
        level=view.level,
        test=view.say(f"test.{comparison.test}"),
        p=_p_phrase(view, comparison),
    )


def _each_dataset_sentence(view: View, comparison: Comparison, leader: str, rival: str) -> str:
    """Say on how many data sets the leader is significantly better."""
    lead_is_positive = (comparison.a == leader) == view.higher_is_better
    sign = 1 if lead_is_positive else -1
    wins = sum(sign * dataset.difference > 0 and view.is_significant(dataset.p) for dataset in comparison.sets)
    return view.say(
        "verdict.on_every_set" if wins == len(comparison.sets) else "verdict.on_some_sets",
        model=view.short(leader),
        rival=view.short(rival),
        wins=wins,
        count=len(comparison.sets),
        p=_p_phrase(view, comparison),
    )


def _dissenting_tests(view: View, deciding: Comparison) -> list[Comparison]:
    """List the same pair's tests over rows that come out otherwise than the deciding test over folds."""
    if deciding.test not in _OVER_FOLDS:
        return []
    pair = {deciding.a, deciding.b}
    of_pair = [test for test in primary_comparisons(view) if {test.a, test.b} == pair]
    over_rows = [test for test in of_pair if test.test not in ("seeds", *_OVER_FOLDS)]
    return [test for test in over_rows if finds_difference(view, test) != finds_difference(view, deciding)]


def _test_sentences(view: View, deciding: Comparison, leader: str, rival: str) -> list[str]:
    """Describe the deciding test, then any that disagrees with it, and then a wider gap that is undecided."""
    if deciding.test == "each_dataset":
        return [_each_dataset_sentence(view, deciding, leader, rival)]
    key = _TEST_SENTENCES.get(deciding.test, "verdict.by_rows")
    sentences = [_test_sentence(view, key, deciding, leader)]
    for test in _dissenting_tests(view, deciding):
        sentences.append(_test_sentence(view, "verdict.beside", test, leader))

    # A gap can be wide and still undecided, which the nearest rival's numbers would not explain.
    farthest_rival = max(view.results.verdict.undecided, key=view.ranked.index, default=rival)
    farthest = deciding_comparison(primary_comparisons(view), leader, farthest_rival)
    if farthest and not farthest.sets and abs(farthest.difference) > abs(deciding.difference):
        sentences.append(_test_sentence(view, "verdict.farthest", farthest, leader))
    return sentences


def scores_sentence(view: View, model: str, rival: str, metric: str) -> str:
    """Give two models' values of the primary metric."""
    over = averaged_over(view)
    return view.say(
        "verdict.mean_scores" if over else "verdict.scores",
        over=over,
        metric=metric,
        model=view.short(model),
        rival=view.short(rival),
        value=view.number(view.judged_value(model)),
        against=view.number(view.judged_value(rival)),
    )


def _standing_over_datasets(view: View, leader: str, rival: str, deciding: Comparison | None) -> str:
    """Give the two mean ranks, or else how many data sets the leader wins; "" if that would add nothing."""
    if view.mean_ranks and len(view.ranked) > 2:
        return view.say(
            "verdict.ranks",
            model=view.short(leader),
            rival=view.short(rival),
            value=numbers.fixed(view.mean_ranks.get(leader, math.nan), 2),
            against=numbers.fixed(view.mean_ranks.get(rival, math.nan), 2),
        )
    verdict = view.results.verdict
    datasets = view.study.datasets
    if not verdict.wins or not datasets:
        return ""
    if verdict.decided and deciding and deciding.sets:  # The test's own sentence counts the data sets.
        return ""
    wins = verdict.wins.get(leader, 0)
    return view.say("verdict.wins", model=view.short(leader), wins=wins, count=len(datasets.names))


def _leader_and_rival(view: View, leader: str, rival: str) -> str:
    """Give the evidence on the leader against its nearest rival."""
    deciding = deciding_comparison(primary_comparisons(view), leader, rival)
    sentences = [_standing_over_datasets(view, leader, rival, deciding)]
    if deciding and rival not in view.results.verdict.identical:
        sentences += _test_sentences(view, deciding, leader, rival)
    return view.say.join(*sentences)


def _against_champion(view: View, challenge: Challenge) -> str:
    """Say how many rows it takes to detect the gap to the champion. The section on the method names the test."""
    say = view.say
    results = view.results
    sentences = []
    if len(results.challenges) > 1:
        sentences.append(say("champion.corrected", count=len(results.challenges)))
    if challenge.rows_needed and challenge.gap:
        sample_size = say(
            "champion.rows_needed" if challenge.rows_needed > results.rows else "champion.rows_enough",
            gap=numbers.exact(challenge.gap),
            needed=numbers.roughly(challenge.rows_needed),
            rows=numbers.amount(results.rows),
        )
        sentences.append(sample_size)
    return say.join(*sentences)


def describe_evidence(view: View) -> str:
    """Say which test the verdict rests on, and how it came out. There is none for a lone model."""
    verdict = view.results.verdict
    if view.results.challenges:
        return _against_champion(view, view.results.challenges[0])
    if verdict.leader is None or verdict.rival is None:
        return ""
    return _leader_and_rival(view, verdict.leader, verdict.rival)
