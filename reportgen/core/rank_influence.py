"""How much each row moves ROC AUC (DeLong et al., 1988) and average precision.

A row's influence depends only on its slot in a sweep of m scores: a negative in one of the m + 1 gaps,
a negative tied with one of the scores, or a positive at one of them.
"""

import math
from typing import NamedTuple

import numpy as np

from reportgen.core.arrays import Array, dot
from reportgen.core.bins import snap
from reportgen.core.sweep import Sweep


class Slots(NamedTuple):
    """A value for each slot."""

    gap: Array  # (m + 1,): for a negative below, between or above the scores
    tied: Array  # (m,): for a negative at each score
    positive: Array  # (m,): for a positive at each score


def outranked_by(sweep: Sweep) -> Slots:
    """Return the placements: the share of positives above a negative, and of negatives below a positive."""
    return Slots(
        gap=np.append(sweep.tp, 0.0) / sweep.positives,
        tied=(sweep.tp - sweep.hits / 2) / sweep.positives,
        positive=1 - (sweep.fp + sweep.fp_above) / (2 * sweep.negatives),
    )


def roc_auc_influence(sweep: Sweep) -> Slots:
    """Return each slot's placement less the AUC, over the size of its side."""
    influence = outranked_by(sweep)
    for part, size in zip(influence, (sweep.negatives, sweep.negatives, sweep.positives), strict=True):
        part -= sweep.roc_auc
        part /= size
    return influence


def with_delong_factors(influence: Slots, positives: float, negatives: float) -> Slots:
    """Scale influences in place, so that their squares sum to DeLong's variance, which has n/(n-1) for each side."""
    for part, rows in zip(influence, (negatives, negatives, positives), strict=True):
        part *= math.sqrt(rows / (rows - 1)) if rows > 1 else 1.0
    return influence


def average_precision_influence(sweep: Sweep) -> Slots:
    """Return [y(prec - AP) + Σ (y - prec_i)/k_i] / P, over positives i that score no higher and flag k_i rows."""
    share = sweep.hits / (sweep.tp + sweep.fp) / sweep.positives
    as_negative = -np.cumsum(share * sweep.precision)
    as_positive = (sweep.precision - sweep.average_precision) / sweep.positives + np.cumsum(share) + as_negative
    return Slots(gap=np.concatenate([[0.0], as_negative]), tied=as_negative, positive=as_positive)


def slot_squares(sweep: Sweep) -> Slots:
    """Sum the squared weights in each slot."""
    positives = sweep.ranking.positives
    negatives = sweep.ranking.negatives
    if positives.squares is positives.mass and negatives.squares is negatives.mass:
        # Without weights the squares are counts, which the sweep has.
        from_tied = sweep.fp
        from_above = sweep.fp_above
        of_positives = sweep.hits
    else:
        from_tied = negatives.squares_from(sweep.first_tied)
        from_above = negatives.squares_from(sweep.first_above)
        from_positive = positives.squares_from(sweep.first_positive)
        of_positives = from_positive - np.append(from_positive[1:], 0.0)
    in_gaps = np.append(negatives.squares_from(np.array(0)), from_above)
    in_gaps[:-1] -= from_tied
    return Slots(gap=in_gaps, tied=from_tied - from_above, positive=of_positives)


def variance(influence: Slots, squares: Slots) -> float:
    """Sum the squared influences of all rows."""
    return max(0.0, sum(dot(part * part, amount) for part, amount in zip(influence, squares, strict=True)))


def find_slots(sweep: Sweep, scores: Array, is_positive: Array) -> Array:
    """Find each row's slot, as an index into the three parts of `Slots` joined."""
    slot, is_tied = sweep.index.find(snap(scores, sweep.ranking.level))
    steps = len(sweep.score)
    on_a_step = np.flatnonzero(is_tied)
    slot[on_a_step] += steps + 1 + steps * is_positive[on_a_step]
    return slot
