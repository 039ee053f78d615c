"""Probabilities that do not come true as often as they claim."""

import math
from collections.abc import Iterator

from reportgen.analysis.checks.evidence import Evidence
from reportgen.analysis.curves.reliability import design_effect_on_outcomes, ece_by_chance
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.core.calibration import Reliability
from reportgen.findings.finding import Finding
from reportgen.findings.of_models import Miscalibrated, WrongRiskLevel

_POOR_ECE = 0.05
_POOR_RATIO = 1.5  # between the risk that is claimed and that which is seen
_STANDARD_ERRORS = 3  # that must lie between those two


def miscalibrated(evidence: Evidence) -> Iterator[Finding]:
    """Report a large calibration error; or else, in a binary task, a mean risk that is far from the true one."""
    positive = evidence.analysis.setup.positive
    for model, metrics in evidence.analysis.models.items():
        bins = metrics.summary.reliability
        if bins is None:
            continue
        design_effect = design_effect_on_outcomes(metrics, positive)
        if bins.ece > max(_POOR_ECE, 2 * ece_by_chance(bins, design_effect)):
            yield Miscalibrated(model=model, value=bins.ece)
        elif positive is not None:
            yield from _wrong_risk_level(metrics, bins, design_effect)


def _wrong_risk_level(metrics: ScopeMetrics, bins: Reliability, design_effect: float) -> Iterator[Finding]:
    """Hold the mean probability against the share of positives.

    Rare risks can be several times too high, and ECE still small.
    """
    mass = bins.mass.sum()
    claimed = float(bins.claimed.sum() / mass)
    observed = float(bins.hits.sum() / mass)
    low, high = sorted((claimed, observed))
    variance = high * design_effect / metrics.summary.total.effective
    if high >= _POOR_RATIO * low and high - low > _STANDARD_ERRORS * math.sqrt(variance):
        yield WrongRiskLevel(model=metrics.scope.model, claimed=claimed, observed=observed)
