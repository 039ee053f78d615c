"""Whether a challenger should replace the model in use."""

import math
from statistics import NormalDist

from reportgen.analysis.compare.pair_tests import PairTests
from reportgen.analysis.compare.standings import Design
from reportgen.analysis.passes import Analysis
from reportgen.core.differences import Difference
from reportgen.core.distributions import critical_value
from reportgen.dataset.batch import Setup
from reportgen.errors import InputError
from reportgen.results.records import Challenge, Decision
from reportgen.words.messages import option, quoted, suggestion, tr

_USUAL_GAP = 0.01
_POWER = 0.8
_BY_PREFERENCE: tuple[Decision, ...] = ("promote", "unsure", "keep")


def check_champion(setup: Setup, champion: str | None) -> None:
    """Refuse a champion that is no model, or that has no challenger."""
    models = [model.name for model in setup.models]
    if champion and champion not in models:
        raise InputError(
            tr(
                "{option:champion} {champion} is not a model. {choices}",
                champion=quoted(champion),
                choices=suggestion(champion, models),
            ),
        )
    if champion and len(models) == 1:
        raise InputError(tr("{option:champion} needs a challenger. Give a second model, or leave it out."))


def _rows_needed(rows: float, test: Difference, confidence: float, gap: float) -> int:
    """Return n·(2.80·se/δ)², at the 95% level: the rows that detect a true gap of δ four times in five."""
    critical = critical_value(confidence)
    error = (test.high - test.low) / (2 * critical)
    return math.ceil(rows * ((critical + NormalDist().inv_cdf(_POWER)) * error / gap) ** 2)


def challenges(analysis: Analysis, design: Design, champion: str, margin: float) -> list[Challenge]:
    """Hold each other model against the champion, with Bonferroni's correction. The one that decides comes first."""
    key, ranked, records = analysis.primary, design.best_first(analysis.primary), []
    challengers = [model for model in ranked if model != champion]
    confidence = 1 - (1 - analysis.confidence) / max(1, len(challengers))
    for model in challengers:
        metrics = design.judged[model]
        if not (
            outcome := PairTests(analysis, key, confidence, at_margin=True).deciding(metrics, design.judged[champion])
        ):
            continue
        test = outcome.difference
        worst, best = sorted(key.direction * end for end in (test.low, test.high))
        decision: Decision = "promote" if worst > -margin else "keep" if best < -margin else "unsure"
        needed = gap = None
        # More rows do not remove the scatter over seeds, folds or data sets.
        if decision == "unsure" and design.by is None and outcome.test != "seeds":
            gap = margin or _USUAL_GAP
            needed = _rows_needed(metrics.rows, test, confidence, gap)
        records.append(Challenge(model, decision, outcome.test, *test[:3], confidence, needed, gap))
    if not records:
        problem = tr(
            "no other model can be tested against it on {metric}. Choose another {option:primary}.",
            metric=key.metric,
        )
        raise InputError(f"{option('champion')} {quoted(champion)}: {problem}")
    return sorted(records, key=lambda record: _BY_PREFERENCE.index(record.decision))
