"""The logistic regression of the outcome on the logit of its probability (Cox, 1958)."""

from collections.abc import Callable

import numpy as np

from reportgen.core.arrays import Array, tally
from reportgen.core.fitted import UNDEFINED, Fit, Sample
from reportgen.core.ranking import Side
from reportgen.core.row_means import RowData

_NEAREST = 1e-9  # to 0 or 1 that a probability is taken to be
_BINS = 64  # to a unit of logit
_STEPS = 200


def _logit(probabilities: Array) -> Array:
    clipped = probabilities.astype(np.float64).clip(_NEAREST, 1 - _NEAREST)
    return np.asarray(np.log(clipped / (1 - clipped)))


def _binned(side: Side) -> tuple[Array, Array]:
    """Return the mean logit of each narrow bin, and its mass."""
    logits = _logit(side.scores)
    bins = ((logits - logits[0]) * _BINS).astype(np.intp)
    mass, sums = tally(bins, side.mass, 0), tally(bins, logits if side.mass is None else logits * side.mass, 0)
    return sums[mass > 0] / mass[mass > 0], mass[mass > 0]


def _line(sample: Sample, with_slope: bool) -> Fit | None:
    """Fit the last coefficient by Newton's method. It has no value if the probabilities part the classes wholly."""
    if (swept := sample.sweep) is None or not sample.probabilities:
        return None
    positives, negatives = swept.ranking.positives, swept.ranking.negatives
    if not (swept.positives and swept.negatives):
        return UNDEFINED
    (high, of_high), (low, of_low) = _binned(positives), _binned(negatives)
    if with_slope and not (high[0] < low[-1] and low[0] < high[-1]):
        return UNDEFINED
    logits, mass = np.concatenate([high, low]), np.concatenate([of_high, of_low])
    outcomes, shift = np.arange(len(logits)) < len(high), np.zeros(1 + with_slope)

    def terms(x: Array) -> Array:
        return np.stack([np.ones(len(x)), x][: 1 + with_slope])

    def linear(x: Array, by: Array) -> Array:
        return np.asarray(x + np.einsum("c,cn->n", by, terms(x)))

    def risk(x: Array) -> Array:
        return np.asarray(np.exp(-np.logaddexp(0, -linear(x, shift))))

    def loss(by: Array) -> float:
        return float((mass * np.logaddexp(0, np.where(outcomes, -1, 1) * linear(logits, by))).sum())

    for _ in range(_STEPS):
        fitted = risk(logits)
        inverse = np.linalg.pinv(np.einsum("an,bn,n->ab", terms(logits), terms(logits), mass * fitted * (1 - fitted)))
        step = np.einsum("ab,bn,n->a", inverse, terms(logits), mass * (outcomes - fitted))
        if np.abs(step).max() < 1e-9:
            break
        while loss(shift + step) > loss(shift) * (1 + 1e-12):  # Far from the optimum, a full step can overshoot.
            step /= 2
        shift += step
    else:
        return UNDEFINED

    def influence(rows: RowData) -> Array:
        assert rows.scores is not None
        x = _logit(rows.scores[0])
        return np.asarray(np.einsum("c,cn->n", inverse[-1], terms(x)) * (rows.has_scored_class[0] - risk(x)))

    return Fit(float(shift[-1] + with_slope), influence, sample.rows)


def slope(sample: Sample) -> Fit | None:
    """Fit the slope. Under 1, the probabilities are too extreme."""
    return _line(sample, True)


def intercept(sample: Sample) -> Fit | None:
    """Fit the intercept with the slope held at 1. Under 0, the probabilities are too high."""
    return _line(sample, False)


def distance(fit: Callable[[Sample], Fit | None], ideal: float) -> Callable[[Sample], Fit | None]:
    """Make the fit of how far a coefficient is from its ideal."""

    def of(sample: Sample) -> Fit | None:
        if (found := fit(sample)) is None or (influence := found.influence) is None:
            return found
        sign = 1 if found.value >= ideal else -1
        return found._replace(value=abs(found.value - ideal), influence=lambda rows: sign * influence(rows))

    return of
