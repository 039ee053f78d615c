"""Comparing two models on the latest periods alone."""

from statistics import fmean

from reportgen.analysis.compare.pair_tests.choice import compare_pooled
from reportgen.analysis.compare.pair_tests.contrast import Contrast
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.uncertainty.over_seeds import seed_scatter
from reportgen.analysis.uncertainty.rows_of_folds import variance_within
from reportgen.core.differences import Difference
from reportgen.core.intervals import is_zero

_Period = tuple[ScopeMetrics, ScopeMetrics]  # the two models' metrics in one period


def compare_since(contrast: Contrast, a: str, b: str, first_period: int) -> Difference | None:
    """Test the mean of the differences in the periods from this one on, each weighted by its rows.

    It is None if the metric has no interval in any of them.
    """
    periods = _periods_since(contrast, a, b, first_period)
    if not periods:
        return None
    key = contrast.key
    masses = [of_a.summary.total.mass for of_a, _ in periods]
    shares = [float(mass / sum(masses)) for mass in masses]
    gap = sum(share * (of_a.value(key) - of_b.value(key)) for share, (of_a, of_b) in zip(shares, periods, strict=True))

    variance = _variance_of_mean(contrast, periods, shares)
    if len(periods) == 1 or is_zero(variance):
        # The test on rows knows what to do with few of them, or with none that differ.
        outcome = compare_pooled(contrast, *max(periods, key=lambda period: period[0].rows))
        return None if outcome is None else outcome.difference
    df = max(of_a.dependence.df for of_a, _ in periods)
    return contrast.wald(gap, variance, df)


def _periods_since(contrast: Contrast, a: str, b: str, first_period: int) -> list[_Period]:
    """List the periods from this one on in which both models' values have an interval."""
    analysis = contrast.analysis
    column = analysis.setup.study.periods
    assert column is not None
    of_a = analysis.groups(a, column)
    of_b = analysis.groups(b, column)
    pairs = [(of_a[period], of_b[period]) for period in of_a if period >= first_period and period in of_b]
    return [pair for pair in pairs if all(contrast.key in metrics.intervals for metrics in pair)]


def _variance_of_mean(contrast: Contrast, periods: list[_Period], shares: list[float]) -> float:
    """Add up what the rows of each period give, what clusters share across periods, and the scatter of seeds."""
    key = contrast.key
    covariances = contrast.analysis.covariances
    within_periods = 0.0
    terms = []
    for share, (of_a, of_b) in zip(shares, periods, strict=True):
        within_periods += share**2 * _variance_in_period(contrast, of_a, of_b)
        terms += [(share / len(of_a.runs), run) for run in of_a.runs]
        terms += [(-share / len(of_b.runs), run) for run in of_b.runs]
    across_periods = covariances.of_sum_by_cluster(key, terms) or 0.0

    models = [contrast.analysis.models[metrics.scope.model] for metrics in periods[0]]
    of_seeds = sum(seed_scatter([run.value(key) for run in model.runs]).value for model in models)
    return max(within_periods, across_periods) + of_seeds


def _variance_in_period(contrast: Contrast, a: ScopeMetrics, b: ScopeMetrics) -> float:
    """Return the variance of the difference in one period: paired if the rows are the same, and else unpaired."""
    key = contrast.key
    of_runs = [variance_within(contrast.analysis.covariances, key, runs) for runs in zip(a.runs, b.runs, strict=False)]
    paired = [variance for variance in of_runs if variance is not None]
    return fmean(paired) if paired else a.intervals[key].variance + b.intervals[key].variance
