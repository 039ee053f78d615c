"""A metric's value on one scope, with what its interval needs."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reportgen.analysis.summary import Summary
from reportgen.core.intervals import Interval
from reportgen.results.records import Reason


class Key(NamedTuple):
    metric: str
    label: int | None = None


@dataclass(frozen=True)
class Design:
    """How the rows depend on each other."""

    copies: int = 1
    clusters: int | None = None

    @property
    def df(self) -> float:
        return math.inf if self.clusters is None else self.clusters - 1

    def trials(self, effective_rows: float) -> float:
        """How many independent observations these rows are worth, where no variance can tell."""
        return max(1.0, min(effective_rows / self.copies, self.clusters or math.inf))


@dataclass(frozen=True)
class Measure:
    value: float  # NaN when undefined
    interval: Callable[[float, Design], Interval] | None = None  # given the variance
    variance: float | None = None  # for independent rows; None where only a second pass can tell
    reason: Reason | None = None

    @property
    def has_interval(self) -> bool:
        return self.interval is not None and not math.isnan(self.value)


def balanced_trials(summary: Summary) -> float:
    """K²/Σ(1/support): the rows that an average over classes is worth."""
    support = summary.support.effective[summary.support.mass > 0]
    return float(len(support) ** 2 / np.sum(1 / support)) if len(support) else 1.0
