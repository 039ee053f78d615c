"""Whether a challenger should replace the model in use."""

import math
from statistics import NormalDist

from msgspec.structs import replace

from reportgen.analysis.compare.breaks import PREVALENCE, Break
from reportgen.analysis.compare.pair_tests.choice import deciding_test
from reportgen.analysis.compare.pair_tests.contrast import Contrast
from reportgen.analysis.compare.pair_tests.on_periods import compare_since
from reportgen.analysis.compare.standings import Standings
from reportgen.analysis.measured import Analysis
from reportgen.core.differences import Difference
from reportgen.core.distributions import critical_value
from reportgen.dataset.batch import Setup
from reportgen.errors import InputError
from reportgen.results.lookup import deciding_first
from reportgen.results.records import Challenge, Decision, Lately
from reportgen.words.messages import message, quoted, suggestion

_USUAL_GAP = 0.01  # that more rows are to detect, where no margin is given
_POWER = 0.8


def check_champion(setup: Setup, champion: str | None) -> None:
    """Refuse a champion that is no model, or that has no challenger."""
    if not champion:
        return
    models = [model.name for model in setup.models]
    if champion not in models:
        choices = suggestion(champion, models)
        raise InputError(message("analysis.no_such_champion", champion=quoted(champion), choices=choices))
    if len(models) == 1:
        raise InputError(message("analysis.no_challenger"))


def challenge_champion(
    analysis: Analysis,
    standings: Standings,
    breaks: list[Break],
    champion: str | None,
    margin: float | None,
) -> list[Challenge]:
    """Hold each other model against the champion, if there is one. The challenge that decides comes first."""
    if not champion:
        return []
    key = analysis.primary
    challengers = [model for model in standings.best_first(key) if model != champion]
    bonferroni_confidence = 1 - (1 - analysis.confidence) / max(1, len(challengers))
    contrast = Contrast(analysis=analysis, key=key, confidence=bonferroni_confidence, at_margin=True)

    challenges = []
    for challenger in challengers:
        if challenge := _challenge(contrast, standings, challenger, champion, margin or 0.0):
            challenges.append(_held_to_breaks(contrast, challenge, champion, breaks, margin or 0.0))
    if not challenges:
        raise InputError(message("analysis.champion_untestable", champion=quoted(champion), metric=key.metric))
    return deciding_first(challenges)


def _challenge(
    contrast: Contrast,
    standings: Standings,
    challenger: str,
    champion: str,
    margin: float,
) -> Challenge | None:
    """Test one challenger against the champion; None if no test applies."""
    outcome = deciding_test(contrast, standings.models[challenger], standings.models[champion])
    if outcome is None:
        return None
    result = outcome.difference
    decision = _decision(result, contrast.key.direction, margin)

    # More rows do not remove the scatter over seeds, folds or data sets.
    more_rows_would_help = standings.by is None and outcome.test != "seeds"
    gap = None
    rows_needed = None
    if decision == "unsure" and more_rows_would_help:
        gap = margin or _USUAL_GAP
        rows_needed = _rows_needed(standings.models[challenger].rows, result, contrast.confidence, gap)

    return Challenge(
        model=challenger,
        decision=decision,
        test=outcome.test,
        difference=result.difference,
        low=result.low,
        high=result.high,
        confidence=contrast.confidence,
        rows_needed=rows_needed,
        gap=gap,
    )


def _held_to_breaks(
    contrast: Contrast,
    challenge: Challenge,
    champion: str,
    breaks: list[Break],
    margin: float,
) -> Challenge:
    """Withdraw a promotion that does not also hold since each break in either model, or in the data."""
    periods = contrast.analysis.setup.study.periods
    if challenge.decision != "promote" or periods is None:
        return challenge
    relevant = [each for each in breaks if each.model in (challenge.model, champion) or each.key == PREVALENCE]
    withdrawn = []
    for first in sorted({each.stretch.present_since for each in relevant}):
        result = compare_since(contrast, challenge.model, champion, first)
        lately = Lately(period=periods.names[first])
        decision: Decision = "unsure"
        if result is not None:
            lately = replace(lately, difference=result.difference, low=result.low, high=result.high)
            decision = _decision(result, contrast.key.direction, margin)
        if decision != "promote":
            withdrawn.append(replace(challenge, decision=decision, lately=lately))
    return deciding_first(withdrawn)[-1] if withdrawn else challenge


def _decision(result: Difference, direction: int, margin: float) -> Decision:
    """Decide by the side of the margin on which the whole interval of the challenger's gain lies."""
    least_gain, most_gain = sorted((direction * result.low, direction * result.high))
    if least_gain > -margin:
        return "promote"
    if most_gain < -margin:
        return "keep"
    return "unsure"


def _rows_needed(rows: float, result: Difference, confidence: float, gap: float) -> int:
    """Count the rows that would detect a true gap of δ four times in five. At the 95% level, n·(2.80·se/δ)²."""
    critical = critical_value(confidence)
    standard_error = (result.high - result.low) / (2 * critical)
    detectable_gap = (critical + NormalDist().inv_cdf(_POWER)) * standard_error
    return math.ceil(rows * (detectable_gap / gap) ** 2)
