"""Each model's accuracy against its coverage, and the cuts of confidence that meet the targets."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.analysis.measure.measures import Key
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.measured import Analysis
from reportgen.core.arrays import amount, amounts
from reportgen.core.coverage import NO_ANSWER, Cuts, cuts_of
from reportgen.core.distributions import critical_value
from reportgen.core.intervals import wilson_bounds
from reportgen.dataset.batch import Model
from reportgen.results.records import ConfidenceCut, CoverageCurve
from reportgen.words.numbers import rounded_down

_STEPS_ON_REQUEST = 200  # of coverage, at which a cut is stored
_STEPS_UNASKED = 50
_USUAL_TARGETS = (0.95, 0.99, 0.999)
_PLACES = range(2, 16)


@dataclass(frozen=True, kw_only=True)
class _Recorder:
    """Turns one model's cuts into records."""

    model: Model
    metrics: ScopeMetrics
    cuts: Cuts
    is_snapped: bool  # A stream's confidences were binned, so that only a bin's very edge has exact counts.
    confidence: float

    def _threshold(self, place: int) -> float:
        """Give a cut the fewest decimals at which it answers the same rows."""
        exact = float(self.cuts.threshold[place])
        if self.is_snapped:
            return exact
        below = self.cuts.threshold[place + 1] if place + 1 < len(self.cuts.threshold) else NO_ANSWER
        for places in _PLACES:
            for shortened in (round(exact, places), rounded_down(exact, places)):
                if below < self.model.as_scores(shortened) <= exact:
                    return shortened
        return exact

    def _cut(self, kind: Literal["coverage", "accuracy", "safe"], target: float, place: int | None) -> ConfidenceCut:
        if place is None:
            return ConfidenceCut(kind=kind, target=target)
        cuts = self.cuts
        rows = float(cuts.rows[place]) / self.metrics.design_effect_on_accuracy()
        z = critical_value(self.confidence, self.metrics.dependence.df)
        low, high = wilson_bounds(float(cuts.accuracy[place]), rows, z)
        return ConfidenceCut(
            kind=kind,
            target=target,
            threshold=None if cuts.threshold[place] == NO_ANSWER else self._threshold(place),
            answered=amount(self.metrics.per_run(cuts.answered[place])),
            right=amount(self.metrics.per_run(cuts.answered[place] - cuts.wrong[place])),
            low=low,
            high=high,
        )

    def curve(self, accuracies: list[float], coverages: list[float], steps: int) -> CoverageCurve | None:
        """Record the cuts for these targets, and others at even steps. None if no row has a valid answer."""
        cuts = self.cuts
        valid = int(np.count_nonzero(cuts.threshold > NO_ANSWER))
        if not valid:
            return None
        design_effect = self.metrics.design_effect_on_accuracy()
        goals: list[tuple[Literal["coverage", "accuracy", "safe"], float, int | None]] = []
        for target in accuracies:
            goals.append(("accuracy", target, cuts.reaching(target)))
            goals.append(("safe", target, cuts.safely_reaching(target, design_effect)))
        goals += [("coverage", share, int(cuts.covering(share))) for share in coverages]

        even = np.arange(valid) if valid <= steps else cuts.covering(np.arange(1, steps + 1) / steps)
        wanted = [*even.tolist(), *(place for _, _, place in goals if place is not None)]
        places = np.unique(np.minimum(wanted, valid - 1))
        return CoverageCurve(
            model=self.model.name,
            rows=amount(self.metrics.per_run(cuts.answered[-1])),
            thresholds=[self._threshold(place) for place in places.tolist()],
            answered=amounts(self.metrics.per_run(cuts.answered[places])),
            right=amounts(self.metrics.per_run(cuts.answered[places] - cuts.wrong[places])),
            cuts=[self._cut(*goal) for goal in goals],
        )


def _parameters(analysis: Analysis, base: str) -> list[float]:
    return [name.parameter for name in analysis.plan.metrics if name.base == base and name.parameter]


def _usual_target(analysis: Analysis) -> float:
    """Choose the first round accuracy that no model reaches without abstaining."""
    accuracies = [metrics.value(Key("accuracy")) for metrics in analysis.models.values()]
    unreached = (target for target in _USUAL_TARGETS if not any(accuracy >= target for accuracy in accuracies))
    return next(unreached, _USUAL_TARGETS[-1])


def coverage_curves(analysis: Analysis) -> Iterator[CoverageCurve]:
    """Make the curve of each model that has confidences."""
    accuracies = _parameters(analysis, "coverage@accuracy") or [_usual_target(analysis)]
    coverages = _parameters(analysis, "accuracy@coverage")
    steps = _STEPS_ON_REQUEST if analysis.plan.sorts_confidences else _STEPS_UNASKED
    for name, metrics in analysis.models.items():
        confidences = metrics.summary.confidences
        if confidences is None or (cuts := cuts_of(confidences)) is None:
            continue
        recorder = _Recorder(
            model=analysis.setup.model(name),
            metrics=metrics,
            cuts=cuts,
            is_snapped=confidences.level > 0,
            confidence=analysis.confidence,
        )
        if curve := recorder.curve(accuracies, coverages, steps):
            yield curve
