"""Precision and recall averaged over ordered pairs of classes."""

import numpy as np

from reportgen.core.arrays import Array, ratio, tally
from reportgen.core.counts import Confusion


def pairwise_precision_recall(confusion: Confusion) -> tuple[float, float]:
    """The pair (i, j) is the 2x2 table of cells ii, ij, ji and jj. Undefined pairs are left out."""
    truth, pred = confusion.truth, confusion.pred
    right = truth == pred
    diagonal = tally(truth[right], confusion.mass[right], confusion.size)
    others = len(np.union1d(truth, pred)) - 1

    def mean_over_pairs(own_class: Array) -> float:
        hits = diagonal[own_class[~right]]
        confused = hits / (hits + confusion.mass[~right])
        # A pair with an empty error cell scores 1, if its class was ever right.
        clean = (others - tally(own_class[~right], None, confusion.size))[diagonal > 0].sum()
        return float(ratio(confused.sum() + clean, len(confused) + clean))

    return mean_over_pairs(pred), mean_over_pairs(truth)
