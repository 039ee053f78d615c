"""The answer, in at most two plain sentences. Names of tests and p-values are left to `evidence.py`."""

from itertools import takewhile
from typing import NamedTuple

from reportgen.findings.of_models import ChangedOverTime
from reportgen.render.view import View
from reportgen.render.wording.evidence import finds_difference, primary_comparisons, scores_sentence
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
        if set(self._rivals) <= set(view.results.verdict.identical):
            return self._say("verdict.identical"), self._support()
        tests = self._deciding_tests()
        if any(test.sets for test in tests.values()):
            return self._say("verdict.not_on_every_set", over=averaged_over(view)), self._support()
        if len(tests) < len(self._rivals) or any(finds_difference(view, test) for test in tests.values()):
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
        bound = view.difference(widest_gap).removeprefix("+")  # as the end of its interval is shown
        if not near:
            return self._say("verdict.up_to", bound=bound), self._support()
        if not farther:
            return self._say("verdict.at_most", bound=bound), self._support()
        support = self._say("verdict.near", near=_series(view, near), bound=bound)
        return self._say("verdict.not_told_apart"), support

    def _support(self) -> str:
        """Name the models that are beaten. If none is, give the leader's value and its nearest rival's."""
        view = self._view
        others = [model for model in view.ranked[1:] if model not in self._rivals]
        beaten = [model for model in others if view.judged_value(model) is not None]
        if beaten:
            return self._say("verdict.beats_others", others=_series(view, beaten))
        return scores_sentence(view, self._leader, self._nearest_rival, view.metric(*view.primary))

    def _say(self, key: str, **values: object) -> str:
        """Fill in a sentence, which may also name the leader, its rivals, them all, and the metric."""
        view = self._view
        names = {
            "model": view.short(self._leader),
            "models": _series(view, [self._leader, *self._rivals]),
            "rivals": _series(view, self._rivals),
            "count": len(self._rivals),
            "metric": view.metric(*view.primary),
        }
        return view.say(key, **(names | values))


def _decision_key(view: View, challenge: Challenge) -> str:
    """Choose the sentence for a decision. It names the margin, unless the challenger is better outright."""
    if challenge.but_for_gates:
        return "champion.keep_gate"
    key = f"champion.{challenge.decision}"
    if challenge.lately:
        return f"{key}_lately"
    is_better = challenge.low > 0 if view.higher_is_better else challenge.high < 0
    wins_outright = challenge.decision == "promote" and is_better
    if view.results.settings.margin and not wins_outright:
        key += "_margin"
    challenges = view.results.challenges
    are_all_worse = all(each.decision == "keep" and not (each.but_for_gates or each.lately) for each in challenges)
    if are_all_worse and len(challenges) > 1:
        key += "_all"
    return key


def _failed_rule(view: View, model: str) -> str:
    """Quote the first rule that a model fails; "" if it fails none."""
    rules = [gate.rule for gate in view.results.gates if gate.model == model and not gate.passed]
    return view.quote(rules[0]) if rules else ""


def _since_the_break(view: View, challenge: Challenge) -> str:
    """Give the difference since a break in time, if that is why a challenger is not promoted."""
    lately = challenge.lately
    if lately is None or lately.difference is None or lately.low is None or lately.high is None:
        return ""
    return view.say(
        "champion.lately",
        period=view.short(lately.period),
        difference=view.difference(lately.difference),
        low=view.difference(lately.low),
        high=view.difference(lately.high),
    )


def _against_champion(view: View, challenge: Challenge, champion: str) -> tuple[str, str]:
    """Say whether to promote the challenger, and how far it is from the champion."""
    names = {
        "model": view.short(challenge.model),
        "champion": view.short(champion),
        "margin": numbers.exact(view.results.settings.margin or 0.0),
    }
    period = view.short(challenge.lately.period) if challenge.lately else ""
    headline = view.say(
        _decision_key(view, challenge), rule=_failed_rule(view, challenge.model), period=period, **names
    )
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
    return headline, view.say.join(support, _since_the_break(view, challenge))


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
    """Find the warning that a model has changed for good. Of several, it is the best model's.

    A change that has passed says nothing of today. A decision that rests on a break says so itself.
    """
    if any(challenge.lately for challenge in view.results.challenges[:1]):
        return None
    changes = ChangedOverTime.among(view.results.findings)
    lasting = [change for change in changes if change.kind == "since" and change.model in view.ranked]
    return min(lasting, key=lambda change: view.ranked.index(change.model), default=None)


def _unread_could_change(view: View, models: list[str]) -> str:
    """Say whose unread answers could change the verdict. One model is given with their share."""
    answer_rate = view.estimates.value(models[0], "answer_rate")
    if len(models) > 1 or answer_rate is None:
        return view.say("verdict.unread_of_several", models=_series(view, models))
    return view.say("verdict.unread", model=view.short(models[0]), share=numbers.whole_percent(1 - answer_rate))


def describe_verdict(view: View) -> VerdictText:
    """Put the verdict into words. A change over time, or answers that could not be read, matter more than a lead."""
    headline, support = _over_all_rows(view)
    if change := _change_over_time(view):
        support = headline if view.results.challenges else view.say("verdict.whole_time", text=headline)
        headline = view.say(
            "verdict.fell" if change.value < change.against else "verdict.rose",
            model=view.short(change.model),
            metric=view.metric(change.metric, change.label),
            period=view.short(change.period),
            before=view.number(change.against),
            value=view.number(change.value),
        )
    if view.results.verdict.unread:
        support = view.say("verdict.as_wrong", text=view.say.join(headline, support))
        headline = _unread_could_change(view, view.results.verdict.unread)
    why = view.say(f"why.{view.results.verdict.why}", metric=view.metric(*view.primary))
    return VerdictText(headline=headline, support=support, why=why)


def is_settled(view: View) -> bool:
    """Tell whether the headline gives an answer."""
    verdict = view.results.verdict
    if _change_over_time(view) or verdict.unread:
        return False
    is_lone_detector = view.task.has_positive_class and not view.has_rivals
    if is_lone_detector and view.estimates.value(view.ranked[0], "recall") == 0:
        return False  # It may rank well, but the headline says that it finds nothing.
    if verdict.decision:
        return verdict.decision != "unsure"
    return verdict.decided
