"""The answer, in at most two plain sentences. Names of tests and p-values are left to `evidence.py`."""

import math
from itertools import takewhile
from typing import NamedTuple

from reportgen.findings.finding import Level
from reportgen.findings.of_models import ChangedOverTime
from reportgen.render.view import View
from reportgen.render.wording.evidence import primary_comparisons, scores_sentence, verdict_p
from reportgen.render.wording.headlines import averaged_over
from reportgen.render.wording.lone_model import describe_lone_model
from reportgen.results.lookup import deciding_comparison
from reportgen.results.records import Challenge
from reportgen.words import numbers

_SMALL_GAP = 0.05


class VerdictText(NamedTuple):
    """The verdict's sentences."""

    headline: str
    support: str
    why: str  # the primary metric was chosen


def _series(view: View, models: list[str]) -> str:
    return view.say.series(map(view.short, models[:4]), len(models))


def _clear_lead(view: View, leader: str, rival: str, metric: str) -> tuple[str, str]:
    kind = "best" if len(view.ranked) > 2 else "better"
    kind += "_here" if view.results.verdict.test == "each_dataset" else ""
    value, against = (view.number(view.judged_value(name)) for name in (leader, rival))
    over, names = averaged_over(view), {"model": view.short(leader), "rival": view.short(rival)}
    key = "verdict.lead_mean" if over else "verdict.lead"
    support = view.say(key, over=over, metric=metric, value=value, against=against, **names)
    return view.say(f"verdict.{kind}", over=over, **names), support


def _bound(view: View, most: float) -> str:
    places = max(view.digits, -math.floor(math.log10(most)))
    return numbers.decimal(math.ceil(most * 10**places) / 10**places, places)


def _no_clear_lead(view: View, leader: str, rival: str, metric: str) -> tuple[str, str]:
    """Name the models that cannot be told from the leader, with how far apart they can be. The nearest come first."""
    say, rivals = view.say, view.best_first(view.results.verdict.undecided) or [rival]
    found = {other: deciding_comparison(primary_comparisons(view), leader, other) for other in rivals}
    tests = {other: test for other, test in found.items() if test}
    contenders = {*rivals, *view.results.verdict.best}
    beaten = [model for model in view.ranked[1:] if model not in contenders and view.judged_value(model) is not None]
    names = {"models": _series(view, [leader, *rivals]), "model": view.short(leader), "metric": metric}
    support = say("verdict.beats_others", others=_series(view, beaten), **names) if beaten else ""
    support = support or scores_sentence(view, leader, rival, metric)
    if any(test.sets for test in tests.values()):
        return say("verdict.not_on_every_set", over=averaged_over(view), **names), support
    level = 1 - view.results.settings.confidence
    if len(tests) < len(rivals) or any(verdict_p(view, test) < level for test in tests.values()):
        return say("verdict.no_clear_best", **names), support
    gaps = {other: max(abs(test.low), abs(test.high)) for other, test in tests.items()}
    near = list(takewhile(lambda other: gaps[other] <= _SMALL_GAP, rivals))
    most = max(gaps[other] for other in near or rivals)
    if not 0 < most < 1:
        return say("verdict.not_told_apart", **names), support
    if not near:
        return say("verdict.up_to", bound=_bound(view, most), **names), support
    if farther := rivals[len(near) :]:
        support = say("verdict.not_ruled_out", others=_series(view, farther), count=len(farther), **names)
    names["models"] = _series(view, [leader, *near])
    return say("verdict.at_most", count=len(near), bound=_bound(view, most), **names), support


def _against_champion(view: View, challenge: Challenge, champion: str, metric: str) -> tuple[str, str]:
    margin = view.results.settings.margin or 0.0
    names = {"model": view.short(challenge.model), "champion": view.short(champion), "margin": numbers.exact(margin)}
    is_better = challenge.low > 0 if view.higher_is_better else challenge.high < 0
    kind: str = challenge.decision
    if margin and not (kind == "promote" and is_better):
        kind += "_margin"
    if challenge.decision == "keep" and view.results.challenges[1:]:
        kind += "_all"
    difference, low, high = map(view.difference, (challenge.difference, challenge.low, challenge.high))
    value, against = (view.number(view.judged_value(name)) for name in (challenge.model, champion))
    figures = {"value": value, "against": against, "difference": difference, "low": low, "high": high}
    key = {"each_dataset": "champion.on_sets", "wilcoxon": "champion.typical"}.get(
        challenge.test,
        "champion.difference",
    )
    support = view.say(key, metric=metric, level=numbers.level(challenge.confidence), **names, **figures)
    return view.say(f"champion.{kind}", **names), support


def is_settled(view: View) -> bool:
    """Tell whether the headline gives an answer."""
    verdict = view.results.verdict
    if _changes_over_time(view):
        return False
    if (
        not view.has_rivals
        and view.task.has_positive_class
        and view.estimates.pooled_value(view.ranked[0], "recall") == 0
    ):
        return False  # It may rank well, but the headline says that it finds nothing.
    return verdict.decision != "unsure" if verdict.decision else verdict.decided


def _changes_over_time(view: View) -> list[ChangedOverTime]:
    """List the models' breaks in time, the best model's first."""
    breaks = ChangedOverTime.among(view.results.findings)
    of_models = [each for each in breaks if each.level is Level.WARNING and each.model in view.ranked]
    return sorted(of_models, key=lambda each: view.ranked.index(each.model))


def describe_verdict(view: View) -> VerdictText:
    """Put the verdict into words. If a model changed over time, that matters more than the size of a lead."""
    text = _over_all_rows(view)
    if not (changes := _changes_over_time(view)):
        return text
    names = {"model": view.short(changes[0].model), "period": view.short(changes[0].period)}
    overall = view.say("verdict.whole_time", text=text.headline)
    return VerdictText(view.say("verdict.changed", **names), overall, text.why)


def _over_all_rows(view: View) -> VerdictText:
    verdict, metric = view.results.verdict, view.metric(*view.primary)
    why = view.say(f"why.{verdict.why}", metric=metric)
    if verdict.leader is None:
        return VerdictText(view.say("verdict.none", metric=metric), "", why)
    if view.results.challenges and (champion := view.results.settings.champion):
        return VerdictText(*_against_champion(view, view.results.challenges[0], champion, metric), why)
    if verdict.rival is None:
        return VerdictText(*describe_lone_model(view, verdict.leader), why)
    describe = _clear_lead if verdict.decided else _no_clear_lead
    return VerdictText(*describe(view, verdict.leader, verdict.rival, metric), why)
