"""Comparing two models of which at least one was trained several times."""

from statistics import fmean

from reportgen.analysis.compare.pair_tests.contrast import Contrast, Outcome, by_mover, move_in_step
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.uncertainty.over_seeds import seed_variance


def compare_on_seeds(contrast: Contrast, a: ScopeMetrics, b: ScopeMetrics) -> Outcome:
    """Test the gap between the means over seeds, with a variance that allows for both the rows and the seeds."""
    key = contrast.key
    variance, df = seed_variance(contrast.analysis.covariances, key, a, b)
    if move_in_step(variance, a.intervals[key].variance):
        return Outcome("seeds", by_mover(contrast, a, b, correlation=0.0))

    gap = a.value(key) - b.value(key)
    inflation = fmean([a.measures[key].inflation, b.measures[key].inflation])
    return Outcome("seeds", contrast.wald(gap, variance * inflation, df))
