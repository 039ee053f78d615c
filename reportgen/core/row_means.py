"""What the metrics that are means over rows work from, and what they add up to."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.core.arrays import Array, dot, ratio, total
from reportgen.core.counts import Cells
from reportgen.tasks import Task


@dataclass(frozen=True)
class Sums:
    """What a weighted mean and its variance need."""

    mass: float
    values: float  # weighted by the mass
    squares: float
    values_by_squares: float
    squared_values_by_squares: float

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(
            mass=self.mass + other.mass,
            values=self.values + other.values,
            squares=self.squares + other.squares,
            values_by_squares=self.values_by_squares + other.values_by_squares,
            squared_values_by_squares=self.squared_values_by_squares + other.squared_values_by_squares,
        )

    @property
    def mean(self) -> float:
        """Return the mean, or NaN if there are no rows."""
        return self.values / self.mass if self.mass else math.nan

    @property
    def effective_rows(self) -> float:
        """Return Kish's effective number of rows, or NaN if there are none."""
        return self.mass**2 / self.squares if self.squares else math.nan

    @property
    def variance(self) -> float:
        """Return the variance of the mean, for independent rows."""
        if not self.mass:
            return math.nan
        scatter = self.squared_values_by_squares - 2 * self.mean * self.values_by_squares + self.mean**2 * self.squares
        # Equal values leave rounding dust, which would pass for a tiny variance.
        return scatter / self.mass**2 if scatter > 1e-11 * self.squared_values_by_squares else 0.0

    def influence(self, values: Array) -> Array:
        """Return the influence on the mean of rows with these values."""
        influences = (values - self.mean) / self.mass
        return influences if math.isfinite(influences.sum()) else np.nan_to_num(influences)


def sums(values: Array, mass: Array | None, squares: Array | None) -> Sums:
    """Add up the rows' values. Those that are NaN are left out."""
    values = values.astype(np.float64, copy=False)
    summed = total(values, mass)
    if math.isnan(summed):
        kept = ~np.isnan(values)
        kept_mass = None if mass is None else mass[kept]
        kept_squares = None if squares is None else squares[kept]
        return sums(values[kept], kept_mass, kept_squares)
    if mass is None or squares is None:
        rows = len(values)
        return Sums(
            mass=rows,
            values=summed,
            squares=rows,
            values_by_squares=summed,
            squared_values_by_squares=dot(values, values),
        )
    return Sums(
        mass=float(mass.sum()),
        values=summed,
        squares=float(squares.sum()),
        values_by_squares=dot(values, squares),
        squared_values_by_squares=dot(values * values, squares),
    )


@dataclass(frozen=True)
class RowData:
    """Some rows, as the metrics that are means see them. Rows are the last axis."""

    task: Task
    truth: Array  # class codes; multilabel (K, n) booleans
    pred: Array | None
    scores: Array | None  # (S, n)
    scored: tuple[int, ...]  # the class of each of those
    probabilities: bool
    majority: Array | None = None  # how right the vote of each row's item is
    value: Array | None = None  # each row's value, such as an amount
    positive: int | None = None
    is_known: Array | None = None  # (K, n), if some labels' truth is not
    ratings: Array | None = None  # (raters, n), as `core.raters` has them
    confidence: Array | None = None  # in each prediction; only for the influences on the metrics of abstaining

    @cached_property
    def known_labels(self) -> Array | int:
        """Count each multilabel row's known labels. It is NaN for a row without any, which then counts in no mean."""
        if self.is_known is None:
            return len(self.truth)
        counts = np.count_nonzero(self.is_known, axis=0)
        return np.where(counts > 0, counts, np.nan)

    def if_any_known(self, values: Array) -> Array:
        """Replace the values of the rows that have no known label by NaN."""
        return values if self.is_known is None else np.where(np.isnan(self.known_labels), np.nan, values)

    def mean_over_scored(self, values: Array) -> Array:
        """Average (S, n) values over each row's scored classes, as far as their truth is known."""
        if self.is_known is None:
            return np.asarray(values[0] if len(values) == 1 else values.mean(axis=0))
        is_known = self.is_known[list(self.scored)]
        return ratio((values * is_known).sum(axis=0), np.count_nonzero(is_known, axis=0))

    @cached_property
    def has_scored_class(self) -> Array:
        """Mark, like `scores`, the rows that truly have each scored class."""
        if self.task.has_label_sets:
            return np.asarray(self.truth[list(self.scored)])
        return np.asarray(self.truth == np.array(self.scored, self.truth.dtype)[:, None])

    @cached_property
    def _true_column(self) -> Array:
        """Find each row's true class among the scores; -1 if it has no score."""
        column_of_class = np.full(max(*self.scored, int(self.truth.max())) + 1, -1)
        column_of_class[list(self.scored)] = np.arange(len(self.scored))
        return np.asarray(column_of_class[self.truth])

    @cached_property
    def score_of_truth(self) -> Array:
        """Return the score of the true class, 0 if it has none; for yes-or-no labels, that of each true answer."""
        assert self.scores is not None
        if not self.task.has_rival_scores:
            scores = ~self.has_scored_class - self.scores
            return np.asarray(np.abs(scores, out=scores))
        return np.where(self._true_column >= 0, self.scores[self._true_column, np.arange(len(self.truth))], 0.0)

    @cached_property
    def classes_ahead(self) -> Array:
        """Count the classes that outscore the true one.

        Of equal scores the predicted class is first, so that a right row is always among the top k. Of the others
        the later is ahead, as in scikit-learn.
        """
        assert self.scores is not None
        pred = np.full(len(self.truth), -1) if self.pred is None else self.pred
        is_wrong = pred != self.truth
        ahead = np.where(self._true_column >= 0, 0, len(self.scores)).astype(np.int32)
        for at, scores in enumerate(self.scores):
            ahead += scores > self.score_of_truth
            tied = np.flatnonzero((scores == self.score_of_truth) & is_wrong)
            ahead[tied] += (self._true_column[tied] < at) | (pred[tied] == self.scored[at])
        return ahead

    @cached_property
    def label_counts(self) -> Cells | None:
        """Count each multilabel row's TP, FP, FN and TN over its labels."""
        if not self.task.has_label_sets or self.pred is None:
            return None
        tp = np.count_nonzero(self.truth & self.pred, axis=0)
        true = np.count_nonzero(self.truth, axis=0)
        predicted = np.count_nonzero(self.pred, axis=0)
        return Cells(tp=tp, fp=predicted - tp, fn=true - tp, tn=self.known_labels - true - predicted + tp)
