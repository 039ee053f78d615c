"""What a fitted metric works from, and what it gives."""

import math
from collections.abc import Callable
from typing import NamedTuple

from reportgen.core.arrays import Array
from reportgen.core.bins import snap
from reportgen.core.counts import Confusion
from reportgen.core.coverage import Cuts
from reportgen.core.intervals import Method
from reportgen.core.ranking import Ranking
from reportgen.core.row_means import RowData
from reportgen.core.sweep import Sweep

SLOPE_REACH = 2.0  # the critical value across which a fit measures the slope of a curve that has steps


class Aggregates(NamedTuple):
    """What one model's rows add up to. Only a binary task has a sweep."""

    confusion: Confusion | None
    sweep: Sweep | None
    probabilities: bool
    ranking_by_value: Ranking | None  # the same scores, with each row weighed by its value
    positives: float  # Kish's effective numbers of rows
    negatives: float
    rows: float
    confidences: Ranking | None = None  # of the right rows and the wrong ones, where a metric of abstaining needs them
    cuts: Cuts | None = None  # of those


class Cut(NamedTuple):
    """Where a metric parts the flagged rows from the others."""

    threshold: float
    level: int  # of the bins that the scores were in; 0 for none
    share_of_tie: float = 1.0  # how much of a row right at the threshold is flagged


class Fit(NamedTuple):
    """A value, and how a row moves it."""

    value: float
    influence: Callable[[RowData], Array] | None = None
    trials: float = math.nan  # the rows that it rests on
    interval: Method | None = None  # where the declaration's needs more than the variance
    cut: Cut | None = None  # where the metric chose one, which its slices then share


UNDEFINED = Fit(math.nan)


def scores_as_ranked(rows: RowData, ranking: Ranking) -> tuple[Array, Array]:
    """Return a binary task's scores as the ranking holds them, which may be binned; and which rows are positive."""
    assert rows.scores is not None
    return snap(rows.scores[0], ranking.level), rows.has_scored_class[0]
