"""The kinds of metric. A declaration holds all that is particular to one; `metrics.py` has one for each.

A function here takes the metric's parameter, if it has one, as its last argument. An `interval` of None means
that the metric has none, so that no verdict can rest on it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from reportgen.catalogue import Reason
from reportgen.core.arrays import Array
from reportgen.core.counts import Cells
from reportgen.core.fitted import Aggregates, Cut, Fit
from reportgen.core.intervals import Method
from reportgen.core.rank_influence import Slots
from reportgen.tasks import Task


@dataclass(frozen=True)
class RowMean:
    """The mean of a value for each row."""

    values: Callable[..., Array | None]  # from `RowData`; None where the data cannot give them
    interval: Method
    baseline: Callable[[Task, Array], float] | None  # from the classes' shares
    worst: Callable[[Task], float] = lambda task: 1.0
    undefined: Reason = "no_positives"


@dataclass(frozen=True)
class CountMetric:
    """A formula of TP, FP, FN and TN: for each class, or summed over them.

    It is run on plain arrays, and on `Dual` numbers, which gives its standard error. Its averages and its trivial
    baseline follow from it too.
    """

    formula: Callable[..., Any]  # from `Cells`
    interval: Method | None
    undefined: Reason = "no_variation"  # why it can be 0/0
    trials: Callable[[Cells], Any] | None = None  # what a ratio is over; stands in for n when the variance is 0
    one_sided: bool = False  # Always answering yes, or always no, is perfect at it, which makes no useful baseline.
    multilabel: RowMean | None = None  # for one that is summed over classes, which needs one label a row
    padding: Callable[[Cells], Array] | None = None  # rows to add to each cell of a table, to keep a ratio finite


@dataclass(frozen=True)
class ScoreMetric:
    """A function of how one class's scores rank the rows.

    It may read a sweep's counts, but not the scores themselves: small groups with the same counts share one result.
    """

    value: Callable[..., float]  # from a `Sweep`; NaN when undefined
    influence: Callable[..., Slots] | None  # from a `Sweep`: the value's slope in the weight of a row
    interval: Method | None
    baseline: Callable[..., float] | None  # from the share of positives, and the number of rows
    left_out: Callable[..., Slots] | None = None  # from a `Sweep`: the jackknife, where the value is biased

    def __post_init__(self) -> None:
        if self.interval and not (self.influence and self.baseline):
            raise TypeError("A score metric with an interval needs an influence and a baseline.")


@dataclass(frozen=True)
class FittedMetric:
    """Any other function of the confusion matrix, a binary task's scores, or the confidences.

    The second pass finds its variance.
    """

    fit: Callable[..., Fit | None]  # from `Aggregates`; None where the data cannot give it
    interval: Method
    baseline: Callable[..., float] | None = None  # from the share of positives; for abstaining, of the commonest class
    in_slice: Callable[[Aggregates, Cut], Fit] | None = None  # for one that chooses a cut: a slice's value at that
    undefined: Reason = "no_variation"


@dataclass(frozen=True)
class CalibrationMetric:
    """A function of the reliability bins. It has no interval."""

    value: Callable[..., float]  # from a `Reliability`
    interval: None = None


Declaration = RowMean | CountMetric | ScoreMetric | FittedMetric | CalibrationMetric
