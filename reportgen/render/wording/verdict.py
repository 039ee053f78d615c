"""The answer, in at most two plain sentences. Names of tests and p-values are left to `evidence.py`."""

import math
from itertools import takewhile
from typing import NamedTuple

from reportgen.findings.finding import Level
from reportgen.findings.of_models import ChangedOverTime
from reportgen.render.view import View
from reportgen.render.wording.evidence import is_significant, primary_comparisons, scores_sentence
from reportgen.render.wording.headlines import averaged_over
from reportgen.render.wording.lone_model import describe_lone_model
from reportgen.results.lookup import deciding_comparison
from reportgen.results.records import Challenge, Comparison
from reportgen.words import numbers

_SMALL_GAP = 0.05
_MOST_NAMED_MODELS = 4
_CHALLENGE_SENTENCES = {"each_dataset": "champion.on_sets", "wilcoxon": "champion.typical"}


class VerdictText(NamedTuple):
    """The verdict's sentences."""

    headline: str
    support: str
    why: str  # the primary metric was chosen


def _series(view: View, models: list[str]) -> str:
    return view.say.series(map(view.short, models[:_MOST_NAMED_MODELS]), len(models))


def _clear_lead(view: View, leader: str, rival: str) -> tuple[str, str]:
    """Name the winner, and give its value and its nearest rival's."""
    over = averaged_over(view)
    names = {"model": view.short(leader), "rival": view.short(rival)}
    key = "verdict.best" if len(view.ranked) > 2 else "verdict.better"
    if view.results.verdict.test == "each_dataset":
        key += "_here"
    headline = view.say(key, over=over, **names)
    support = view.say(
        "verdict.lead_mean" if over else "verdict.lead",
        over=over,
        metric=view.metric(*view.primary),
        value=view.number(view.judged_value(leader)),
        against=view.number(view.judged_value(rival)),
        **names,
    )
    return headline, support


def _upper_bound(view: View, gap: float) -> str:
    """Format a gap rounded up, with enough decimals to show its first digit."""
    places = max(view.digits, -math.floor(math.log10(gap)))
    rounded_up = math.ceil(gap * 10**places) / 10**places
    return numbers.decimal(rounded_up, places)


class _NoClearLead:
    """The words for a leader that cannot be told from some of its rivals."""

    def __init__(self, view: View, leader: str, nearest_rival: str) -> None:
        self._view = view
        self._leader = leader
        self._nearest_rival = nearest_rival
        self._rivals = view.best_first(view.results.verdict.undecided) or [nearest_rival]

    def describe(self) -> tuple[str, str]:
        """Name the models, with how far apart they can be if the tests tell that."""
        view = self._view
        tests = self._deciding_tests()
        if any(test.sets for test in tests.values()):
            return self._say("verdict.not_on_every_set", over=averaged_over(view)), self._support()
        if len(tests) < len(self._rivals) or any(is_significant(view, test) for test in tests.values()):
            return self._say("verdict.no_clear_best"), self._support()
        gaps = {rival: max(abs(test.low), abs(test.high)) for rival, test in tests.items()}
        return self._with_bound(gaps)

    def _deciding_tests(self) -> dict[str, Comparison]:
        """Find the leader's test against each rival that has one."""
        comparisons = primary_comparisons(self._view)
        tests = {}
        for rival in self._rivals:
            if test := deciding_comparison(comparisons, self._leader, rival):
                tests[rival] = test
        return tests

    def _with_bound(self, gaps: dict[str, float]) -> tuple[str, str]:
        """Bound the distance to the near rivals, or to all if none is near. `gaps` are the most that tests allow."""
        view = self._view
        near = list(takewhile(lambda rival: gaps[rival] <= _SMALL_GAP, self._rivals))
        farther = self._rivals[len(near) :]
        widest_gap = max(gaps[rival] for rival in near or self._rivals)
        if not 0 < widest_gap < 1:
            return self._say("verdict.not_told_apart"), self._support()
        bound = _upper_bound(view, widest_gap)
        if not near:
            return self._say("verdict.up_to", bound=bound), self._support()
        near_models = _series(view, [self._leader, *near])
        headline = self._say("verdict.at_most", models=near_models, count=len(near), bound=bound)
        if farther:
            return headline, self._say("verdict.not_ruled_out", others=_series(view, farther), count=len(farther))
        return headline, self._support()

    def _support(self) -> str:
        """Name the models that are beaten. If none is, give the leader's value and its nearest rival's."""
        view = self._view
        contenders = {*self._rivals, *view.results.verdict.best}
        others = [model for model in view.ranked[1:] if model not in contenders]
        beaten = [model for model in others if view.judged_value(model) is not None]
        if beaten:
            return self._say("verdict.beats_others", others=_series(view, beaten))
        return scores_sentence(view, self._leader, self._nearest_rival, view.metric(*view.primary))

    def _say(self, key: str, **values: object) -> str:
        """Fill in a sentence, which may also name the leader, the leader with its rivals, and the metric."""
        view = self._view
        names = {
            "model": view.short(self._leader),
            "models": _series(view, [self._leader, *self._rivals]),
            "metric": view.metric(*view.primary),
        }
        return view.say(key, **(names | values))


def _decision_key(view: View, challenge: Challenge) -> str:
    """Choose the sentence for a decision. It names the margin, unless the challenger is better outright."""
    key = f"champion.{challenge.decision}"
    is_better = challenge.low > 0 if view.higher_is_better else challenge.high < 0
    wins_outright = challenge.decision == "promote" and is_better
    if view.results.settings.margin and not wins_outright:
        key += "_margin"
    if challenge.decision == "keep" and len(view.results.challenges) > 1:
        key += "_all"
    return key


def _against_champion(view: View, challenge: Challenge, champion: str) -> tuple[str, str]:
    """Say whether to promote the challenger, and how far it is from the champion."""
    names = {
        "model": view.short(challenge.model),
        "champion": view.short(champion),
        "margin": numbers.exact(view.results.settings.margin or 0.0),
    }
    headline = view.say(_decision_key(view, challenge), **names)
    support = view.say(
        _CHALLENGE_SENTENCES.get(challenge.test, "champion.difference"),
        metric=view.metric(*view.primary),
        value=view.number(view.judged_value(challenge.model)),
        against=view.number(view.judged_value(champion)),
        difference=view.difference(challenge.difference),
        low=view.difference(challenge.low),
        high=view.difference(challenge.high),
        level=numbers.level(challenge.confidence),
        **names,
    )
    return headline, support


def _over_all_rows(view: View) -> tuple[str, str]:
    """Give the headline and its support, without regard to time."""
    results = view.results
    verdict = results.verdict
    if verdict.leader is None:
        return view.say("verdict.none", metric=view.metric(*view.primary)), ""
    if results.challenges and results.settings.champion:
        return _against_champion(view, results.challenges[0], results.settings.champion)
    if verdict.rival is None:
        return describe_lone_model(view, verdict.leader)
    if verdict.decided:
        return _clear_lead(view, verdict.leader, verdict.rival)
    return _NoClearLead(view, verdict.leader, verdict.rival).describe()


def _change_over_time(view: View) -> ChangedOverTime | None:
    """Find the warning that a model changed over time. Of several, it is the best model's."""
    changes = ChangedOverTime.among(view.results.findings)
    of_models = [change for change in changes if change.level is Level.WARNING and change.model in view.ranked]
    return min(of_models, key=lambda change: view.ranked.index(change.model), default=None)


def describe_verdict(view: View) -> VerdictText:
    """Put the verdict into words. If a model changed over time, that matters more than the size of a lead."""
    headline, support = _over_all_rows(view)
    if change := _change_over_time(view):
        support = view.say("verdict.whole_time", text=headline)
        headline = view.say("verdict.changed", model=view.short(change.model), period=view.short(change.period))
    why = view.say(f"why.{view.results.verdict.why}", metric=view.metric(*view.primary))
    return VerdictText(headline=headline, support=support, why=why)


def is_settled(view: View) -> bool:
    """Tell whether the headline gives an answer."""
    verdict = view.results.verdict
    if _change_over_time(view):
        return False
    is_lone_detector = view.task.has_positive_class and not view.has_rivals
    if is_lone_detector and view.estimates.value(view.ranked[0], "recall") == 0:
        return False  # It may rank well, but the headline says that it finds nothing.
    if verdict.decision:
        return verdict.decision != "unsure"
    return verdict.decided
