"""A metric's value on some rows, with what its interval needs."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from reportgen.catalogue import Reason, parse_name
from reportgen.core.intervals import Basis, Interval, Method, hull


class Key(NamedTuple):
    """A metric's name, and its class if it is of one."""

    metric: str
    label: int | None = None

    @property
    def direction(self) -> int:
        """Return 1 if higher is better, else -1."""
        return 1 if parse_name(self.metric).metric.higher_is_better else -1


@dataclass(frozen=True)
class Dependence:
    """How the rows depend on each other."""

    copies: int = 1
    clusters: int | None = None

    @property
    def df(self) -> float:
        """Return the degrees of freedom of a variance."""
        return math.inf if self.clusters is None else self.clusters - 1

    def trials(self, effective_rows: float) -> float:
        """Return how many independent observations these rows are worth, where no variance can tell."""
        return max(1.0, min(effective_rows / self.copies, self.clusters or math.inf))


class Jackknife(NamedTuple):
    """What leaving out each row in turn shows: the value's bias, and how many times larger its variance is."""

    bias: float
    inflation: float = 1.0


@dataclass(frozen=True, eq=False, slots=True)
class Measure:
    """A value, which is NaN when undefined for `reason`.

    The variance in `basis` is that of independent rows. It is NaN where only the second pass can tell.
    """

    basis: Basis
    method: Method | None
    reason: Reason = "no_variation"
    jackknife: Jackknife | None = None
    unseen: float = 0.0  # variance that no row shows: that of a table's padding

    @classmethod
    def without_interval(cls, value: float, reason: Reason = "no_variation") -> "Measure":
        """Make a measure that is only a value."""
        return cls(Basis(value, math.nan, math.nan), None, reason)

    @property
    def value(self) -> float:
        """Return the value."""
        return self.basis.value

    @property
    def has_interval(self) -> bool:
        """Tell whether it is defined, and of a metric that has intervals."""
        return self.method is not None and not math.isnan(self.value)

    @property
    def inflation(self) -> float:
        """Return the factor by which a test must enlarge the variance."""
        return self.jackknife.inflation if self.jackknife else 1.0

    def centred(self, variance: float, dependence: Dependence, shift: float = 0.0) -> Interval:
        """Make the method's own interval round the value, once the variance is known."""
        assert self.method is not None
        basis = self.basis
        value = min(basis.high, max(basis.low, basis.value + shift)) if shift else basis.value
        trials, negatives = map(dependence.trials, (basis.trials, basis.negatives))
        interval = self.method(
            basis._replace(value=value, variance=variance + self.unseen, trials=trials, negatives=negatives),
        )
        return interval._replace(df=dependence.df)

    def interval(self, variance: float, dependence: Dependence) -> Interval:
        """Make the interval to report. It also holds the one that the jackknife corrects."""
        plain = self.centred(variance, dependence)
        if self.jackknife is None:
            return plain
        return hull(plain, self.centred(variance * self.inflation, dependence, -self.jackknife.bias))
