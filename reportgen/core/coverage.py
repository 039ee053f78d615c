"""What a model achieves if it answers only the rows that it is most confident of.

The confidences come as a `Ranking` whose positives are the right rows. Equal confidences are one cut.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.core.arrays import ROUNDING, Array, run_starts, tally
from reportgen.core.distributions import binomial_tail
from reportgen.core.ranking import Ranking, Side

NO_ANSWER = -np.inf  # the confidence of a row without a valid answer

_STEPS = 1000
# The lower edges of the histogram's bins: thousandths, and finer ones where an overconfident model's rows crowd.
EDGES = np.array(
    [
        *(step / _STEPS for step in range(_STEPS)),
        *(round(1 - digit * 10.0**-places, places) for places in range(4, 8) for digit in range(9, 0, -1)),
        1.0,
    ]
)

_SAFE_LEVEL = 0.01  # One-sided. The best of many cuts is taken, so a level of 0.05 would miss far more often than that.
_LEAST_SAFE_Z = 2.0  # A cut with a lower normal score cannot pass the exact test.


def histogram(confidence: Array, is_right: Array, mass: Array | None, squares: Array | None, edges: Array) -> Ranking:
    """Rank probabilities without sorting them, by moving each down to an edge. Counts at the edges stay exact.

    `edges` are `EDGES`, in the precision of the probabilities.
    """
    lows = np.append(NO_ANSWER, edges)
    bins = (confidence * _STEPS + 1.5).clip(1, _STEPS).astype(np.intp)  # the nearest thousandth
    bins -= confidence < lows.take(bins)
    crowded = np.flatnonzero(confidence >= edges[_STEPS])
    bins[crowded] += np.searchsorted(edges[_STEPS:], confidence.take(crowded), "right")
    bins += is_right * len(lows)

    def by_outcome(amount: Array | None) -> Array:
        return tally(bins, amount, 2 * len(lows)).reshape(2, -1).astype(np.float64)

    masses = by_outcome(mass)
    squared = masses if squares is mass else by_outcome(squares)
    wrong, right = (Side(lows[own > 0], own[own > 0], sq[own > 0]) for own, sq in zip(masses, squared, strict=True))
    return Ranking(positives=right, negatives=wrong)


@dataclass(frozen=True)
class Cuts:
    """What is answered at each distinct confidence, from the highest down. The last cut takes every row."""

    threshold: Array
    answered: Array  # mass
    wrong: Array
    rows: Array  # Kish's effective number of those answered

    @cached_property
    def coverage(self) -> Array:
        """Return the share of all rows that each cut answers."""
        return np.asarray(self.answered / self.answered[-1])

    @cached_property
    def accuracy(self) -> Array:
        """Return the share of its answers that each cut gets right."""
        return np.asarray((self.answered - self.wrong) / self.answered)

    def take(self, places: Array) -> "Cuts":
        """Keep some of the cuts. The last must be among them."""
        return Cuts(self.threshold[places], self.answered[places], self.wrong[places], self.rows[places])

    def covering(self, share: Array | float) -> Array:
        """Find the highest cut that answers at least this share of the rows."""
        return np.asarray(np.searchsorted(self.coverage, share * (1 - ROUNDING)))

    def reaching(self, target: float, z: float = 0.0) -> int | None:
        """Find the lowest cut whose accuracy is at least the target; or with `z`, so many standard errors above it."""
        places = np.flatnonzero(self._reaches(target, z))
        return int(places[-1]) if len(places) else None

    def _reaches(self, target: float, z: float) -> Array:
        margin = z * np.sqrt(target * (1 - target) / self.rows) if z else 0.0
        return np.asarray(self.accuracy >= target * (1 - ROUNDING) + margin)

    def safely_reaching(self, target: float, design_effect: float = 1.0) -> int | None:
        """Find the lowest cut whose one-sided 99% Clopper-Pearson bound on the accuracy meets the target."""
        # The exact test is slow, so it is spared the hopeless cuts, and those to which the next adds only right rows.
        is_outdone = np.append((np.diff(self.wrong) == 0) & (np.diff(self.rows) >= 0), False)
        is_candidate = self._reaches(target, _LEAST_SAFE_Z * design_effect**0.5) & ~is_outdone
        for place in np.flatnonzero(is_candidate)[::-1].tolist():
            rows = float(self.rows[place]) / design_effect
            if binomial_tail(float(self.accuracy[place]) * rows, rows, target) <= _SAFE_LEVEL:
                return int(place)
        return None


def cuts_of(ranking: Ranking) -> Cuts | None:
    """Count the rows at every cut. None if no row has any mass."""
    right = ranking.positives
    wrong = ranking.negatives
    with_mass = [side.scores if side.mass is None else side.scores[side.mass > 0] for side in (right, wrong)]
    ascending = np.sort(np.concatenate(with_mass), kind="stable")  # The stable sort merges runs.
    if not len(ascending):
        return None
    thresholds = ascending[run_starts(ascending)]
    from_right = np.searchsorted(right.scores, thresholds)[::-1]
    from_wrong = np.searchsorted(wrong.scores, thresholds)[::-1]
    errors = wrong.mass_from(from_wrong)
    answered = right.mass_from(from_right) + errors
    squares = right.squares_from(from_right) + wrong.squares_from(from_wrong)
    return Cuts(threshold=thresholds[::-1], answered=answered, wrong=errors, rows=answered**2 / squares)
