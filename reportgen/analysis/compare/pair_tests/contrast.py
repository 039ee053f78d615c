"""What a test between two models is asked, what it answers, and the method that several of them share."""

from dataclasses import dataclass
from typing import NamedTuple

from reportgen.analysis.measure.measures import Key
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.measured import Analysis
from reportgen.catalogue import parse_name
from reportgen.core.differences import Difference, mover, wald
from reportgen.core.intervals import Interval, is_zero
from reportgen.results.records import SetDifference, Test

_NEGLIGIBLE_SHARE = 1e-12  # of a variance


@dataclass(frozen=True, kw_only=True)
class Contrast:
    """The metric on which two models are to be tested, and the level of the test."""

    analysis: Analysis
    key: Key
    confidence: float
    at_margin: bool = False  # The interval will be held against a margin, and not against 0.

    def wald(self, gap: float, variance: float, df: float) -> Difference:
        """Test a gap whose variance is known. Its interval stays within what two values of the metric can differ by."""
        metric = parse_name(self.key.metric).metric
        widest = metric.high - metric.low
        test = wald(gap, variance, self.confidence, df)
        return test._replace(low=max(-widest, test.low), high=min(widest, test.high))


class Outcome(NamedTuple):
    """A test's name and result; and for `each_dataset`, those of the tests behind it."""

    test: Test
    difference: Difference
    sets: tuple[SetDifference, ...] = ()


def move_in_step(variance_of_difference: float, own_variance: float) -> bool:
    """Tell whether two models' difference has no variance to speak of, beside that of their own values."""
    return variance_of_difference <= _NEGLIGIBLE_SHARE * own_variance or is_zero(variance_of_difference)


def by_mover(contrast: Contrast, a: ScopeMetrics, b: ScopeMetrics, *, correlation: float) -> Difference:
    """Build the difference's interval from the two models' own intervals, by MOVER."""
    interval_a = _uncorrected_interval(a, contrast.key)
    interval_b = _uncorrected_interval(b, contrast.key)
    df = min(interval_a.df, interval_b.df)
    return mover(interval_a, interval_b, correlation, contrast.confidence, df)


def _uncorrected_interval(metrics: ScopeMetrics, key: Key) -> Interval:
    """Return the interval that MOVER builds on. It has no correction for bias, which two models mostly share."""
    measure = metrics.measures[key]
    interval = metrics.intervals[key]
    if measure.jackknife is None:
        return interval
    return measure.uncorrected_interval(interval.variance * measure.inflation, metrics.dependence)
