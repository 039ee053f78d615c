"""The reliability diagrams: how often the probabilities in each bin came true."""

import math
from collections.abc import Iterator

import numpy as np

from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.measured import Analysis
from reportgen.core.arrays import amount
from reportgen.core.calibration import Reliability
from reportgen.core.distributions import critical_value
from reportgen.core.intervals import wilson_bounds
from reportgen.results.records import Calibration, CalibrationBin


def calibrations(analysis: Analysis) -> Iterator[Calibration]:
    """List the diagram of each model that has probabilities."""
    for model, metrics in analysis.models.items():
        sums = metrics.summary.reliability
        if sums is not None:
            design_effect = design_effect_on_outcomes(metrics, analysis.setup.positive)
            yield Calibration(
                model=model,
                bins=list(_bins(metrics, sums, design_effect, analysis.confidence)),
                ece_by_chance=ece_by_chance(sums, design_effect),
            )


def design_effect_on_outcomes(metrics: ScopeMetrics, positive: int | None) -> float:
    """Return how much clusters, repeats and seeds enlarge the variance of how often probabilities come true.

    A cluster's rows may be right or wrong together, which the accuracy shows, or share their class, as precision does.
    """
    if metrics.dependence.clusters is None:
        return metrics.dependence.copies
    on_precision = metrics.design_effect_on_rate("precision", positive)
    return max(metrics.design_effect_on_accuracy(), on_precision)


def ece_by_chance(sums: Reliability, design_effect: float) -> float:
    """Return the ECE that perfectly calibrated probabilities would show, on rows as dependent as these."""
    return sums.ece_by_chance * math.sqrt(design_effect)


def _bins(
    metrics: ScopeMetrics, sums: Reliability, design_effect: float, confidence: float
) -> Iterator[CalibrationBin]:
    """Yield the bins that have rows, each with Wilson's interval."""
    critical = critical_value(confidence, max(1, metrics.dependence.df))
    for place in np.flatnonzero(sums.mass):
        mass = float(sums.mass[place])
        observed = float(sums.hits[place] / sums.mass[place])
        rows = float(sums.effective_rows[place])
        trials = min(metrics.dependence.trials(rows), max(1.0, rows / design_effect))
        low, high = wilson_bounds(observed, trials, critical)
        yield CalibrationBin(
            count=amount(metrics.per_run(mass)),
            claimed=float(sums.claimed[place]) / mass,
            observed=observed,
            low=low,
            high=high,
        )
