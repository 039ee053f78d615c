"""The metrics of a model that answers only when it is sure."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from reportgen.core.arrays import Array, dot
from reportgen.core.bins import snap
from reportgen.core.coverage import Cuts, cuts_of
from reportgen.core.fitted import SLOPE_REACH, UNDEFINED, Aggregates, Cut, Fit
from reportgen.core.intervals import Basis, Interval, wilson_bounds
from reportgen.core.ranking import Ranking
from reportgen.core.row_means import RowData

_CUTS_OF_INTERVAL = 2000  # A test asks for the bounds many times, so they are read off no more cuts than this.


@dataclass(frozen=True)
class _AtCut:
    """The rows that one cut answers."""

    cut: Cut
    mass: float
    all_mass: float
    accuracy: float
    rows: float  # Kish's effective number

    @property
    def coverage(self) -> float:
        return self.mass / self.all_mass

    def influence(self, of_accuracy: float, of_coverage: float, rows: RowData) -> Array:
        """Mix the rows' influences on the accuracy and on the coverage, both with the cut held still."""
        assert rows.confidence is not None
        is_answered = snap(rows.confidence, self.cut.level) >= self.cut.threshold
        on_accuracy = is_answered * ((rows.truth == rows.pred) - self.accuracy) / self.mass
        on_coverage = (is_answered - self.coverage) / self.all_mass
        return np.asarray(of_accuracy * on_accuracy + of_coverage * on_coverage)


def _at(cuts: Cuts, place: int, level: int) -> _AtCut:
    return _AtCut(
        cut=Cut(float(cuts.threshold[place]), level),
        mass=float(cuts.answered[place]),
        all_mass=float(cuts.answered[-1]),
        accuracy=float(cuts.accuracy[place]),
        rows=float(cuts.rows[place]),
    )


def _no_influence(rows: RowData) -> Array:
    return np.zeros(len(rows.truth))


def accuracy_at_coverage(aggregates: Aggregates, share: float) -> Fit | None:
    """Fit the accuracy at the highest cut that answers at least a share of the rows."""
    if aggregates.confidences is None:
        return None
    cuts = aggregates.cuts
    if cuts is None:
        return UNDEFINED
    at = _at(cuts, int(cuts.covering(share)), aggregates.confidences.level)
    # An answered row pushes another out. The slope says what that does; well inside a tie, it is 0.
    low, high = wilson_bounds(share, aggregates.rows, SLOPE_REACH)
    at_low, at_high = cuts.accuracy[cuts.covering(np.array([low, high]))].tolist()
    slope = (at_high - at_low) / (high - low)
    return Fit(at.accuracy, partial(at.influence, 1.0, -slope), at.rows, cut=at.cut)


def _coverage_reaching(cuts: Cuts, target: float, z: float) -> float:
    place = cuts.reaching(target, z)
    return 0.0 if place is None else float(cuts.coverage[place])


@dataclass(frozen=True)
class _CoverageInterval:
    """Joins Wilson's arm for the coverage with the coverages at which the accuracy's own bounds meet the target."""

    cuts: Cuts
    target: float
    independent_variance: float

    def __call__(self, basis: Basis) -> Interval:
        """Make the interval. Where the true variance is larger than that of independent rows, they count for less."""
        design_effect = basis.variance / self.independent_variance if self.independent_variance > 0 else 1.0
        return Interval(basis.value, basis.variance, "two_arms", partial(self._bounds, basis, max(1.0, design_effect)))

    def _bounds(self, basis: Basis, design_effect: float, z: float) -> tuple[float, float]:
        """Find the two arms on each side, and join them."""
        value = basis.value
        own_low, own_high = wilson_bounds(value, basis.trials / design_effect, z)
        reach = z * math.sqrt(design_effect)
        least, reached, most = (_coverage_reaching(self.cuts, self.target, each) for each in (reach, 0.0, -reach))
        below = self._joined(value - own_low, reached - least)
        above = self._joined(own_high - value, most - reached)
        return max(0.0, value - below), min(1.0, value + above)

    def _joined(self, own: float, moved: float) -> float:
        """Add two arms in quadrature. A jump across a large tie is all or nothing, so it is added in full."""
        largest_tie = float(np.diff(self.cuts.coverage, prepend=0.0).max())
        jump = min(moved, largest_tie) if largest_tie > own else 0.0
        return max(math.hypot(own, moved), own + jump)


def coverage_at_accuracy(aggregates: Aggregates, target: float) -> Fit | None:
    """Fit the largest share of the rows that a cut answers with at least some accuracy."""
    if aggregates.confidences is None:
        return None
    cuts = aggregates.cuts
    if cuts is None:
        return UNDEFINED
    level = aggregates.confidences.level
    place = cuts.reaching(target)
    spread = _coverage_reaching(cuts, target, -SLOPE_REACH) - _coverage_reaching(cuts, target, SLOPE_REACH)

    # Where no cut reaches the target, the rows that could change that are those of the cuts which nearly do.
    at = _at(cuts, int(cuts.covering(spread / 2)) if place is None else place, level)
    error_of_accuracy = math.sqrt(target * (1 - target) / at.rows)
    slope = spread / (2 * SLOPE_REACH * error_of_accuracy) if spread else 0.0
    value = 0.0 if place is None else at.coverage
    variance = value * (1 - value) / aggregates.rows + slope**2 * at.accuracy * (1 - at.accuracy) / at.rows

    kept = np.union1d(cuts.covering(np.linspace(0, 1, _CUTS_OF_INTERVAL + 1)), [place or 0, len(cuts.rows) - 1])
    return Fit(
        value=value,
        influence=partial(at.influence, slope, float(place is not None)),
        trials=aggregates.rows,
        interval=_CoverageInterval(cuts.take(kept), target, variance),
        cut=Cut(math.inf, level) if place is None else at.cut,
    )


@dataclass(frozen=True)
class _AreaInfluence:
    """A row's influence on the area, by its confidence."""

    ascending: Array  # the cuts
    level: int
    if_right: Array
    more_if_wrong: Array

    def __call__(self, rows: RowData) -> Array:
        assert rows.confidence is not None
        places = np.searchsorted(self.ascending[:-1], snap(rows.confidence, self.level))
        return np.asarray(self.if_right[places] + (rows.truth != rows.pred) * self.more_if_wrong[places])


def area_under_risk(aggregates: Aggregates) -> Fit | None:
    """Fit the mean, over the rows, of the error rate at the cut that just answers each."""
    if aggregates.confidences is None:
        return None
    cuts = aggregates.cuts
    if cuts is None:
        return UNDEFINED
    all_mass = float(cuts.answered[-1])
    # From here on, the cuts ascend. A row is then answered at its own cut, and at all before it.
    answered = cuts.answered[::-1]
    risk = cuts.wrong[::-1] / answered
    shares = -np.diff(answered, append=0.0) / all_mass
    area = min(1.0, dot(shares, risk))
    influence = _AreaInfluence(
        ascending=cuts.threshold[::-1].copy(),
        level=aggregates.confidences.level,
        if_right=(risk - area) / all_mass - np.cumsum(shares * risk / answered),
        more_if_wrong=np.cumsum(shares / answered),
    )
    return Fit(area, influence, aggregates.rows)


def _at_shared_cut(ranking: Ranking | None, cut: Cut) -> _AtCut | None:
    """Count a slice's rows at a cut that was chosen on all rows. None if it answers none of them."""
    assert ranking is not None
    level = max(cut.level, ranking.level)
    cuts = cuts_of(ranking if level == ranking.level else ranking.binned(level))
    if cuts is None or cuts.threshold[0] < cut.threshold:
        return None
    return _at(cuts, int(np.count_nonzero(cuts.threshold >= cut.threshold)) - 1, level)


def accuracy_in_slice(aggregates: Aggregates, cut: Cut) -> Fit:
    """Fit the accuracy on the rows that the cut answers."""
    at = _at_shared_cut(aggregates.confidences, cut)
    return UNDEFINED if at is None else Fit(at.accuracy, partial(at.influence, 1.0, 0.0), at.rows)


def coverage_in_slice(aggregates: Aggregates, cut: Cut) -> Fit:
    """Fit the share of the rows that the cut answers."""
    at = _at_shared_cut(aggregates.confidences, cut)
    if at is None:
        return Fit(0.0, _no_influence, aggregates.rows)
    return Fit(at.coverage, partial(at.influence, 0.0, 1.0), aggregates.rows)
