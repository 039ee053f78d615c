"""A metric's value on some rows, with what its interval needs."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from reportgen.catalogue import Reason, parse_name
from reportgen.core.intervals import Basis, Interval, Method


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


@dataclass(frozen=True)
class Measure:
    """A value, which is NaN when undefined for `reason`.

    The variance in `basis` is that of independent rows. It is NaN where only the second pass can tell.
    """

    basis: Basis
    method: Method | None
    reason: Reason = "no_variation"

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

    def interval(self, variance: float, dependence: Dependence) -> Interval:
        """Make the interval, once the variance is known."""
        assert self.method is not None
        trials, negatives = map(dependence.trials, (self.basis.trials, self.basis.negatives))
        return self.method(self.basis._replace(variance=variance, trials=trials, negatives=negatives))
