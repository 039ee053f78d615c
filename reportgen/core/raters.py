"""How well raters agree with one another, and with a model.

Ratings are (raters, items) codes, with SKIPPED where a rater gave none. An item with fewer than two ratings has no
pair of raters, and counts in nothing that needs one.
"""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.core import row_means
from reportgen.core.arrays import Array, dot, ratio, total
from reportgen.core.distributions import critical_value
from reportgen.core.intervals import Basis, Interval, hull, is_zero, normal, wilson, wilson_bounds

SKIPPED = -1

_LARGEST_Z = 7.0  # Beyond this, the normal distribution's tail is lost in rounding.


def rating_counts(ratings: Array) -> Array:
    """Count each item's ratings."""
    return np.asarray(np.count_nonzero(ratings != SKIPPED, axis=0))


def votes(ratings: Array) -> Array:
    """Count, for each rating, the item's ratings that are the same, itself included. A skip has none."""
    alike = np.zeros(ratings.shape, np.int32)
    for of_rater in ratings:
        alike += ratings == of_rater
    return np.asarray(alike * (ratings != SKIPPED))


def agreement_of_raters(ratings: Array) -> Array:
    """Return the share of each item's pairs of raters who agree; NaN if it has no pair."""
    count = rating_counts(ratings)
    return ratio(votes(ratings).sum(axis=0) - count, count * (count - 1))


def agreement_with(pred: Array, ratings: Array) -> Array:
    """Return the share of each item's raters who agree with the prediction; NaN if it has no rating."""
    return ratio(np.count_nonzero(ratings == pred, axis=0), rating_counts(ratings))


def model_agreement(rows: row_means.RowData) -> Array | None:
    """Give each row's value of `rater_agreement`."""
    if rows.pred is None or rows.ratings is None:
        return None
    return agreement_with(rows.pred, rows.ratings)


def model_gap(rows: row_means.RowData) -> Array | None:
    """Give each row's value of `rater_gap`: how much more often a rater agrees with the model than with another."""
    if rows.pred is None or rows.ratings is None:
        return None
    return np.asarray(agreement_with(rows.pred, rows.ratings) - agreement_of_raters(rows.ratings))


def gap_interval(basis: Basis) -> Interval:
    """Make Student's interval for a mean of the items' gaps.

    Where few items differ from the rest, their variance says little. So the interval also reaches as far as the share
    of items that could go wholly the other way, and not have been seen.
    """
    items = max(2.0, basis.trials)
    plain = normal(basis._replace(variance=basis.variance * items / (items - 1)))

    def bounds(z: float) -> tuple[float, float]:
        level = math.erf(min(z, _LARGEST_Z) / math.sqrt(2))
        low, high = plain.bounds(critical_value(level, items - 1) if level > 0 else 0.0)
        _, unseen = wilson_bounds(0.0, basis.trials, z)
        return max(basis.low, min(low, basis.value - unseen)), min(basis.high, max(high, basis.value + unseen))

    return Interval(basis.value, basis.variance, "student", bounds)


def _disagreement(ratings: Array) -> Array:
    """Return what each item adds to Krippendorff's observed disagreement: its unlike pairs, over ratings less 1."""
    return np.asarray(np.nan_to_num(rating_counts(ratings) * (1 - agreement_of_raters(ratings))))


def _paired(ratings: Array) -> Array:
    """Blank the rating of an item that has only one."""
    return np.where(rating_counts(ratings) > 1, ratings, SKIPPED)


@dataclass(frozen=True)
class RaterSums:
    """What the items with two ratings or more add up to, by their mass. Those of different items add."""

    agreement: row_means.Sums
    disagreement: float
    by_label: Array  # the ratings of each label

    @classmethod
    def of(cls, ratings: Array, labels: int, mass: Array | None, squares: Array | None) -> "RaterSums":
        """Add up some items, whose codes are all below `labels`."""
        by_label = np.zeros(labels)
        for of_rater in _paired(ratings):
            by_label += np.bincount(of_rater - SKIPPED, mass, labels + 1)[1:]
        return cls(
            agreement=row_means.sums(agreement_of_raters(ratings), mass, squares),
            disagreement=total(_disagreement(ratings), mass),
            by_label=by_label,
        )

    def __add__(self, other: "RaterSums") -> "RaterSums":
        return RaterSums(
            agreement=self.agreement + other.agreement,
            disagreement=self.disagreement + other.disagreement,
            by_label=self.by_label + other.by_label,
        )

    @property
    def effective_items(self) -> float:
        """Return Kish's effective number of items."""
        return self.agreement.effective_rows


class Alpha:
    """Krippendorff's alpha for labels without an order: 1 less the observed disagreement over that by chance."""

    def __init__(self, sums: RaterSums, copies: float = 1) -> None:
        """`copies` says how many times each item is among the rows."""
        self._mass = float(sums.by_label.sum())
        self._shares = sums.by_label / self._mass
        self._alike_by_chance = dot(self._shares, self._shares)
        # Chance draws two ratings without replacement. Their number must not depend on the scale of the weights.
        ratings = max(2.0, self._mass / sums.agreement.mass * sums.effective_items / copies)
        self._correction = ratings / (ratings - 1)
        self._observed = sums.disagreement / self._mass
        self._expected = (1 - self._alike_by_chance) * self._correction
        has_choice = np.count_nonzero(sums.by_label) > 1
        self.value = 1 - self._observed / self._expected if has_choice else math.nan

    def influence(self, ratings: Array) -> Array:
        """Return each item's influence: the slope of alpha in its weight."""
        if math.isnan(self.value):
            return np.zeros(ratings.shape[1])
        paired = _paired(ratings)
        count = rating_counts(paired)
        shares = np.where(paired == SKIPPED, 0.0, self._shares[paired]).sum(axis=0)
        on_observed = _disagreement(ratings) - self._observed * count
        on_expected = -2 * self._correction * (shares - count * self._alike_by_chance)
        return np.asarray((self._observed * on_expected / self._expected - on_observed) / self._expected / self._mass)

    def interval(self, variance: float, items: float) -> Interval:
        """Make a normal interval on Fisher's z. It also allows for disagreement that so few items could have missed."""
        value = self.value

        def by_fisher(z: float) -> tuple[float, float]:
            if is_zero(variance) or abs(value) >= 1:
                return value, value
            reach = z * math.sqrt(variance) / (1 - value**2)
            return math.tanh(math.atanh(value) - reach), math.tanh(math.atanh(value) + reach)

        def by_unseen(z: float) -> tuple[float, float]:
            _, unseen = wilson_bounds(0.0, items, z)
            return max(-1.0, value - unseen / self._expected), value

        fisher = Interval(value, variance, "fisher_z", by_fisher)
        if is_zero(variance) and value < 1:
            return wilson(Basis(value, variance, items, low=-1.0))
        return hull(fisher, fisher._replace(bounds=by_unseen))
