"""The logistic regression of the outcome on the logit of its probability (Cox, 1958)."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from reportgen.core.arrays import Array, tally
from reportgen.core.fitted import UNDEFINED, Aggregates, Fit
from reportgen.core.ranking import Side
from reportgen.core.row_means import RowData

_NEAREST = 1e-9  # to 0 or 1 that a probability is taken to be
_BINS = 64  # to a unit of logit
_LEAST_OVERLAP = 1e-6  # of logits. Where the classes meet in one tie, their means there differ by rounding.
_MOST_STEPS = 200
_CONVERGED = 1e-9  # the size of a step


def _logit(probabilities: Array) -> Array:
    clipped = probabilities.astype(np.float64).clip(_NEAREST, 1 - _NEAREST)
    return np.asarray(np.log(clipped / (1 - clipped)))


class _Bins(NamedTuple):
    """One side's logits in narrow bins, ascending, which makes the fit's cost independent of the rows."""

    logits: Array  # each bin's mean
    mass: Array

    @classmethod
    def of(cls, side: Side) -> "_Bins":
        """Bin a side's probabilities."""
        logits = _logit(side.scores)
        bins = ((logits - logits[0]) * _BINS).astype(np.intp)
        mass = tally(bins, side.mass, 0)
        sums = tally(bins, logits if side.mass is None else logits * side.mass, 0)
        is_used = mass > 0
        return cls(sums[is_used] / mass[is_used], mass[is_used])


class _Regression:
    """The model logit(risk) = x + a, or x + a + b·x, where x is the logit of the claimed probability.

    Its coefficients are offsets from perfect calibration, so they start at 0.
    """

    def __init__(self, positives: _Bins, negatives: _Bins, with_slope: bool) -> None:
        self._logits = np.concatenate([positives.logits, negatives.logits])
        self._mass = np.concatenate([positives.mass, negatives.mass])
        self._outcomes = np.arange(len(self._logits)) < len(positives.logits)
        self._with_slope = with_slope
        self.coefficients = np.zeros(2 if with_slope else 1)
        self._inverse_information = np.zeros((0, 0))

    def _design(self, logits: Array) -> Array:
        """Return the design matrix, as (coefficients, rows)."""
        ones = np.ones(len(logits))
        return np.stack([ones, logits] if self._with_slope else [ones])

    def _linear(self, logits: Array, coefficients: Array) -> Array:
        return np.asarray(logits + np.einsum("c,cn->n", coefficients, self._design(logits)))

    def _risk(self, logits: Array) -> Array:
        return np.asarray(np.exp(-np.logaddexp(0, -self._linear(logits, self.coefficients))))

    def _loss(self, coefficients: Array) -> float:
        against_outcome = np.where(self._outcomes, -1, 1) * self._linear(self._logits, coefficients)
        return float((self._mass * np.logaddexp(0, against_outcome)).sum())

    def fit(self) -> bool:
        """Run Newton's method, and tell whether it converged."""
        design = self._design(self._logits)
        for _ in range(_MOST_STEPS):
            risk = self._risk(self._logits)
            information = np.einsum("an,bn,n->ab", design, design, self._mass * risk * (1 - risk))
            self._inverse_information = np.linalg.pinv(information)
            residuals = self._mass * (self._outcomes - risk)
            step = np.einsum("ab,bn,n->a", self._inverse_information, design, residuals)
            if np.abs(step).max() < _CONVERGED:
                return True
            # Far from the optimum, a full step can overshoot.
            while self._loss(self.coefficients + step) > self._loss(self.coefficients) * (1 + 1e-12):
                step /= 2
            self.coefficients += step
        return False

    def influence(self, rows: RowData) -> Array:
        """Return each row's influence on the last coefficient."""
        assert rows.scores is not None
        logits = _logit(rows.scores[0])
        leverage = np.einsum("c,cn->n", self._inverse_information[-1], self._design(logits))
        return np.asarray(leverage * (rows.has_scored_class[0] - self._risk(logits)))


def _fit_line(aggregates: Aggregates, with_slope: bool) -> Fit | None:
    """Fit the slope, or else the intercept. A slope has no value if the probabilities part the classes wholly."""
    swept = aggregates.sweep
    if swept is None or not aggregates.probabilities:
        return None
    if not swept.has_both_classes:
        return UNDEFINED
    positives = _Bins.of(swept.ranking.positives)
    negatives = _Bins.of(swept.ranking.negatives)
    overlap = min(negatives.logits[-1] - positives.logits[0], positives.logits[-1] - negatives.logits[0])
    if with_slope and overlap < _LEAST_OVERLAP:
        return UNDEFINED
    regression = _Regression(positives, negatives, with_slope)
    if not regression.fit():
        return UNDEFINED
    ideal = 1 if with_slope else 0
    return Fit(float(regression.coefficients[-1] + ideal), regression.influence, aggregates.rows)


def slope(aggregates: Aggregates) -> Fit | None:
    """Fit the slope. Under 1, the probabilities are too extreme."""
    return _fit_line(aggregates, with_slope=True)


def intercept(aggregates: Aggregates) -> Fit | None:
    """Fit the intercept with the slope held at 1. Under 0, the probabilities are too high."""
    return _fit_line(aggregates, with_slope=False)


def distance(fit: Callable[[Aggregates], Fit | None], ideal: float) -> Callable[[Aggregates], Fit | None]:
    """Make the fit of how far a coefficient is from its ideal."""

    def fit_distance(aggregates: Aggregates) -> Fit | None:
        """Fit the coefficient, and turn it and its influences so that they count away from the ideal."""
        coefficient = fit(aggregates)
        if coefficient is None or coefficient.influence is None:
            return coefficient
        influence = coefficient.influence
        sign = 1 if coefficient.value >= ideal else -1
        return coefficient._replace(value=abs(coefficient.value - ideal), influence=lambda rows: sign * influence(rows))

    return fit_distance
