"""One class's scores, split into positives and negatives and sorted.

Two plain sorts are several times faster than one argsort, because numpy vectorises them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.core.arrays import Array, in_parallel, run_starts, selected
from reportgen.core.bins import COARSEST, snap_ascending
from reportgen.core.searching import sorted_with_order

_LEAST_ROWS_TO_SHARE = 1 << 21  # of one sort, among threads
_BANDS = 16


def _from_here_on(amount: Array) -> Array:
    """Sum each entry with those after it. One more entry at the end is 0."""
    sums = np.zeros(len(amount) + 1)
    np.cumsum(amount[::-1], out=sums[-2::-1])
    return sums


@dataclass(frozen=True)
class Side:
    """Ascending scores. Without `mass`, each stands for one row."""

    scores: Array
    mass: Array | None = None
    squares: Array | None = None

    @cached_property
    def _mass_from(self) -> Array | None:
        return None if self.mass is None else _from_here_on(self.mass)

    @cached_property
    def _squares_from(self) -> Array:
        assert self.squares is not None
        return _from_here_on(self.squares)

    def mass_from(self, index: Array) -> Array:
        """Sum the mass at each index and after it."""
        if self._mass_from is None:
            return np.subtract(len(self.scores), index, dtype=np.float64)
        return self._mass_from[index]

    def squares_from(self, index: Array) -> Array:
        """Sum the squared weights at each index and after it."""
        if self.squares is None or self.squares is self.mass:
            return self.mass_from(index)
        return self._squares_from[index]

    def at_least(self, thresholds: Array) -> Array:
        """Sum the mass that scores at least each threshold."""
        return self.mass_from(np.searchsorted(self.scores, thresholds))

    @property
    def total(self) -> float:
        """Sum all the mass."""
        return float(len(self.scores) if self._mass_from is None else self._mass_from[0])

    def binned(self, level: int) -> "Side":
        """Keep one entry for each distinct score, after snapping to the level's bins."""
        scores = snap_ascending(self.scores, level)
        starts = run_starts(scores)
        if self.mass is None or self.squares is None:
            mass = np.diff(starts, append=len(scores)).astype(np.float64)
            return Side(scores[starts], mass, mass)
        mass = np.add.reduceat(self.mass, starts)
        squares = mass if self.squares is self.mass else np.add.reduceat(self.squares, starts)
        return Side(scores[starts], mass, squares)


@dataclass(frozen=True)
class Ranking:
    """The scores of one class's positives, and of its negatives."""

    positives: Side
    negatives: Side
    level: int = 0  # how coarse the bins are; 0 is exact
    unscored: float = 0.0  # the mass of further positives that no threshold flags: entities that no span matches

    @property
    def all_positives(self) -> float:
        """Sum the mass of the positives, with a score or without."""
        return self.positives.total + self.unscored

    def binned(self, level: int) -> "Ranking":
        """Bin both sides."""
        return Ranking(self.positives.binned(level), self.negatives.binned(level), level, self.unscored)


def _sorted_side(scores: Array, mass: Array | None, squares: Array | None, in_runs: bool = False) -> Side:
    """Sort `scores`, which must be a fresh array."""
    if mass is None or squares is None:
        scores.sort()
        return Side(scores)
    if in_runs:
        order = np.argsort(scores, kind="stable")  # The stable sort merges runs.
        scores = scores.take(order)
    else:
        scores, order = sorted_with_order(scores)
    ordered_mass = mass.take(order)
    return Side(scores, ordered_mass, ordered_mass if squares is mass else squares.take(order))


def _or_ones(amounts: Array | None, side: Side) -> Array:
    return np.ones(len(side.scores)) if amounts is None else amounts


def _in_a_row(sides: Sequence[Side]) -> Side:
    """Put sides' entries one after another."""
    scores = np.concatenate([side.scores for side in sides])
    if all(side.mass is None for side in sides):
        return Side(scores)
    mass = np.concatenate([_or_ones(side.mass, side) for side in sides])
    if all(side.squares is side.mass for side in sides):
        return Side(scores, mass, mass)
    return Side(scores, mass, np.concatenate([_or_ones(side.squares, side) for side in sides]))


def _weighted_side(scores: Array, chosen: Array, mass: Array, squares: Array | None) -> Side:
    """Sort the chosen rows. `squares` is None where they are those of the mass, which saves sorting them.

    Very many rows are first parted at about their median, so that two threads can share them.
    """

    def part(marks: Array) -> Side:
        """Sort the rows that are marked."""
        rows = np.flatnonzero(marks)
        own_mass = mass.take(rows)
        own_squares = own_mass if squares is None or squares is mass else squares.take(rows)
        return _sorted_side(scores.take(rows), own_mass, own_squares)

    if np.count_nonzero(chosen) < _LEAST_ROWS_TO_SHARE:
        side = part(chosen)
    else:
        is_low = scores <= np.median(scores[::1000])
        side = _in_a_row(in_parallel(part, (chosen & is_low, chosen & ~is_low), len(scores)))
    assert side.mass is not None
    return replace(side, squares=np.square(side.mass)) if squares is None else side


def rank(scores: Array, is_positive: Array, mass: Array | None = None, squares: Array | None = None) -> Ranking:
    """Split and sort the scores of one class. `squares` are by default those of the mass."""

    def side(chosen: Array) -> Side:
        """Sort the scores of the rows that are marked."""
        if mass is None:
            return _sorted_side(selected(scores, chosen), None, None)
        return _weighted_side(scores, chosen, mass, squares)

    positives, negatives = in_parallel(side, (is_positive, ~is_positive), len(scores))
    return Ranking(positives, negatives)


def _merged_in_bands(runs: list[Array]) -> Array:
    """Merge long ascending arrays. They are cut at the same scores, and the bands between are sorted side by side."""
    longest = max(runs, key=len)
    edges = longest[np.arange(1, _BANDS) * len(longest) // _BANDS]
    stretches_by_run = [np.split(run, np.searchsorted(run, edges)) for run in runs]
    bands = list(zip(*stretches_by_run, strict=True))
    merged = np.empty(sum(map(len, runs)), np.result_type(*runs))
    places = np.split(merged, np.cumsum([sum(map(len, stretches)) for stretches in bands[:-1]]))

    def sort_band(band: int) -> None:
        np.concatenate(bands[band], out=places[band])
        places[band].sort()

    in_parallel(sort_band, range(_BANDS), len(merged))
    return merged


def _merged_side(sides: Sequence[Side]) -> Side:
    runs = [side.scores for side in sides]
    if all(side.mass is None for side in sides) and sum(map(len, runs)) >= _LEAST_ROWS_TO_SHARE:
        return Side(_merged_in_bands(runs))
    joined = _in_a_row(sides)
    return _sorted_side(joined.scores, joined.mass, joined.squares, in_runs=True)


def merge(rankings: Sequence[Ranking]) -> Ranking:
    """Join rankings of different rows, in the coarsest of their bins."""
    level = max(ranking.level for ranking in rankings)
    alike = [ranking if ranking.level == level else ranking.binned(level) for ranking in rankings]
    positives = _merged_side([ranking.positives for ranking in alike])
    negatives = _merged_side([ranking.negatives for ranking in alike])
    return Ranking(positives, negatives, level, unscored=sum(ranking.unscored for ranking in rankings))


def _count_distinct(ascending: Array) -> int:
    return int(np.count_nonzero(ascending[1:] != ascending[:-1])) + min(1, len(ascending))


def bounded(ranking: Ranking, entries: int) -> Ranking:
    """Put a ranking in the finest bins that need at most `entries`.

    Bins nest, and a part never needs more of them than the whole. So the result does not depend on
    how the rows were split, nor on the order of merging.
    """
    ranking = ranking.binned(ranking.level)
    sides = (ranking.positives.scores, ranking.negatives.scores)
    if sum(map(len, sides)) <= entries:
        return ranking

    def fits(level: int) -> bool:
        return sum(_count_distinct(snap_ascending(scores, level)) for scores in sides) <= entries

    too_fine = ranking.level
    enough = COARSEST
    # A merge of two bounded rankings nearly always needs just the next level.
    if too_fine and too_fine < COARSEST and fits(too_fine + 1):
        enough = too_fine + 1
    while enough - too_fine > 1:
        middle = (too_fine + enough) // 2
        if fits(middle):
            enough = middle
        else:
            too_fine = middle
    return ranking.binned(enough)
