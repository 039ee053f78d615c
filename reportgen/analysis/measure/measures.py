"""A metric's value on some rows, with what its interval needs."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from reportgen.catalogue import Reason, parse_name
from reportgen.core.intervals import Basis, Interval, Method, hull


class Key(NamedTuple):
    """A metric's name, and the index of its class if it is of one class.

    In a binary task, a per-class metric with no label stands for the positive class's value.
    """

    metric: str
    label: int | None = None

    @property
    def direction(self) -> int:
        """Return 1 if higher is better, else -1."""
        return 1 if parse_name(self.metric).metric.higher_is_better else -1


class Dependence(NamedTuple):
    """How a scope's rows depend on each other, so that they tell less than as many independent ones would."""

    copies: int = 1  # times that each example appears: once for each repeat of a cross-validation, and each seed
    clusters: int | None = None  # how many the rows fall into; None if every row stands alone

    @property
    def df(self) -> float:
        """Return the degrees of freedom of a variance."""
        return math.inf if self.clusters is None else self.clusters - 1

    def trials(self, effective_rows: float) -> float:
        """Return how many independent observations these rows amount to, where no variance can tell."""
        examples = effective_rows / self.copies
        most = self.clusters or math.inf
        return max(1.0, min(examples, most))


class Jackknife(NamedTuple):
    """What leaving out each row in turn shows: the value's bias, and how many times larger its variance is."""

    bias: float
    inflation: float = 1.0


class Arms(NamedTuple):
    """How far an interval reaches below and above its value, for each unit of the critical value."""

    below: float
    above: float


@dataclass(frozen=True, eq=False, slots=True)
class Measure:
    """A metric's value, and all that is needed to put an interval round it once its variance is known.

    The variance in `basis` is that of independent rows. It is NaN where only the second pass can tell.
    """

    basis: Basis
    method: Method | None  # None for a metric that has no interval
    reason: Reason = "no_variation"  # why the value is undefined, should it be NaN
    jackknife: Jackknife | None = None
    padding_variance: float = 0.0  # of the counts that a table is padded with, which no row shows
    least_arms: Arms | None = None  # what the strata of a sample leave open, though their rows may not show it

    @classmethod
    def without_interval(cls, value: float, reason: Reason = "no_variation") -> "Measure":
        """Make a measure that is only a value."""
        return cls(Basis(value, variance=math.nan, trials=math.nan), method=None, reason=reason)

    @property
    def value(self) -> float:
        """Return the value, which is NaN when undefined."""
        return self.basis.value

    @property
    def has_interval(self) -> bool:
        """Tell whether it is defined, and of a metric that has intervals."""
        return self.method is not None and not math.isnan(self.value)

    @property
    def lacks_variance(self) -> bool:
        """Tell whether the summary could not give the variance, so that the second pass must."""
        return math.isnan(self.basis.variance)

    @property
    def inflation(self) -> float:
        """Return the factor by which a test must enlarge the variance."""
        return self.jackknife.inflation if self.jackknife else 1.0

    def uncorrected_interval(self, variance: float, dependence: Dependence, shift: float = 0.0) -> Interval:
        """Make the method's own interval round the value, or round the value plus `shift`."""
        assert self.method is not None
        centre = self.basis.value
        if shift:
            centre = clamp(centre + shift, self.basis.low, self.basis.high)
        basis = self.basis._replace(
            value=centre,
            variance=variance + self.padding_variance,
            trials=dependence.trials(self.basis.trials),
            negatives=dependence.trials(self.basis.negatives),
        )
        interval = self.method(basis)
        if dependence.clusters is not None:
            interval = interval._replace(df=dependence.df)
        arms = self.least_arms
        if arms is None:
            return interval

        def bounds(z: float) -> tuple[float, float]:
            return max(basis.low, centre - z * arms.below), min(basis.high, centre + z * arms.above)

        return hull(interval, interval._replace(bounds=bounds))

    def interval(self, variance: float, dependence: Dependence) -> Interval:
        """Make the interval to report: the method's own, widened to hold the one that the jackknife corrects."""
        plain = self.uncorrected_interval(variance, dependence)
        if self.jackknife is None:
            return plain
        corrected = self.uncorrected_interval(variance * self.inflation, dependence, shift=-self.jackknife.bias)
        return hull(plain, corrected)


def clamp(value: float, low: float, high: float) -> float:
    """Move a value into a range."""
    return min(high, max(low, value))
