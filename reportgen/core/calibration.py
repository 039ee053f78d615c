"""Whether probabilities come true as often as they claim, in ten equal-width bins."""

import math
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np

from reportgen.core.arrays import Array, ratio, tally, total
from reportgen.core.ranking import Ranking, Side

BINS = 10


@dataclass(frozen=True)
class Reliability:
    """Sums for the bins [0, 0.1], (0.1, 0.2], ... (0.9, 1]."""

    mass: Array
    squares: Array
    claimed: Array  # the sum of the probabilities
    hits: Array  # the mass of the rows that came true

    def __add__(self, other: "Reliability") -> "Reliability":
        return Reliability(
            mass=self.mass + other.mass,
            squares=self.squares + other.squares,
            claimed=self.claimed + other.claimed,
            hits=self.hits + other.hits,
        )

    @property
    def effective_rows(self) -> Array:
        """Return Kish's effective number of rows in each bin."""
        return ratio(self.mass**2, self.squares)

    @property
    def ece(self) -> float:
        """Return the expected calibration error: the mean gap between claimed and observed, weighted by bin size."""
        return float(np.abs(self.hits - self.claimed).sum() / self.mass.sum())

    @property
    def ece_by_chance(self) -> float:
        """Return the ECE that sampling noise alone would give to perfectly calibrated probabilities."""
        claimed = ratio(self.claimed, self.mass)
        noise = np.sqrt(np.clip(claimed * (1 - claimed), 0, None) * self.squares)
        return float(math.sqrt(2 / math.pi) * np.nansum(noise) / self.mass.sum())


def reliability(probability: Array, came_true: Array, mass: Array | None, squares: Array | None) -> Reliability:
    """Sum probabilities and outcomes by bin."""
    scaled = probability * BINS
    bins = np.clip(np.ceil(scaled, out=scaled).astype(np.int8) - np.int8(1), 0, BINS - 1)
    cells = (bins + np.int8(BINS) * came_true.astype(np.int8)).astype(np.intp)

    def by_outcome_and_bin(amount: Array | None) -> Array:
        return tally(cells, amount, 2 * BINS).reshape(2, BINS)

    did_not, hits = by_outcome_and_bin(mass)
    in_bin = did_not + hits
    claimed = by_outcome_and_bin(probability if mass is None else probability * mass).sum(axis=0)
    squares_in_bin = in_bin if squares is mass else by_outcome_and_bin(squares).sum(axis=0)
    return Reliability(mass=in_bin, squares=squares_in_bin, claimed=claimed, hits=hits)


@cache
def _highest_in_bins() -> Array:
    """Return the highest float64 that `reliability` puts in each bin but the last. Rounding can add one to a tenth."""
    tenths = np.arange(1, BINS)
    just_above = np.nextafter(tenths / BINS, 1)
    return np.where(just_above * BINS <= tenths, just_above, tenths / BINS)


def _sum_stretches(side: Side) -> Array:
    """Sum the mass, the squares and the probabilities in each bin's stretch of a side, as (3, bins)."""
    ends = np.searchsorted(side.scores, _highest_in_bins(), side="right")
    sums = np.empty((3, BINS))
    for at, (start, end) in enumerate(pairwise([0, *ends, len(side.scores)])):
        if side.mass is None or side.squares is None:
            sums[:, at] = end - start, end - start, side.scores[start:end].sum()
        else:
            mass = side.mass[start:end]
            sums[:, at] = mass.sum(), side.squares[start:end].sum(), total(side.scores[start:end], mass)
    return sums


def reliability_of_ranking(ranking: Ranking) -> Reliability:
    """Do what `reliability` does, for float64 probabilities that are sorted already, in a tenth of the time."""
    of_positives = _sum_stretches(ranking.positives)
    mass, squares, claimed = of_positives + _sum_stretches(ranking.negatives)
    return Reliability(mass=mass, squares=squares, claimed=claimed, hits=of_positives[0])
