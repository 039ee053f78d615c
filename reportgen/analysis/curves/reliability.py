"""The reliability diagrams: how often the probabilities in each bin came true."""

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
            yield Calibration(
                model=model,
                bins=list(_bins(metrics, sums, analysis.confidence)),
                ece_by_chance=sums.ece_by_chance * metrics.dependence.copies**0.5,
            )


def _bins(metrics: ScopeMetrics, sums: Reliability, confidence: float) -> Iterator[CalibrationBin]:
    """Yield the bins that have rows, each with Wilson's interval."""
    critical = critical_value(confidence, max(1, metrics.dependence.df))
    for place in np.flatnonzero(sums.mass):
        mass = float(sums.mass[place])
        observed = float(sums.hits[place] / sums.mass[place])
        trials = metrics.dependence.trials(float(sums.effective_rows[place]))
        low, high = wilson_bounds(observed, trials, critical)
        yield CalibrationBin(
            count=amount(metrics.per_run(mass)),
            claimed=float(sums.claimed[place]) / mass,
            observed=observed,
            low=low,
            high=high,
        )
