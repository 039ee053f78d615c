"""What leaving out one row does to a metric, in closed form.

With few rows to a class, slopes understate a variance and miss the bias of a ratio. These differences have the shape
of slopes, and stand in for them.
"""

import numpy as np

from reportgen.core.arrays import Array, ratio
from reportgen.core.averages import Formula
from reportgen.core.counts import Cells
from reportgen.core.dual import Dual
from reportgen.core.rank_influence import Slots
from reportgen.core.sweep import Sweep


def over_classes(formula: Formula, counts: Array, step: Array, average: str, skip_undefined: bool) -> Dual:
    """Take the macro or the weighted average of (4, K) counts, with the fall when each loses a row of mass `step`."""
    # Table 0 is whole, and each of the next four lacks one row of one kind: (4 cells, 5 tables, K).
    removed = np.eye(4, 5, 1)[:, :, None] * np.minimum(step, counts)[:, None]
    tables = counts[:, None] - removed
    cells = Cells(*np.where(tables > 1e-9 * step[:, None], tables, 0.0))
    values = formula(cells)
    included = (cells.true + cells.fp > 0) & ~(np.isnan(values) & skip_undefined)
    weights = included * (1.0 if average == "macro" else cells.true)

    def summed_with_falls(by_table: Array) -> Dual:
        return Dual(by_table[0], (by_table[0] - by_table[1:]) / step).sum()

    return summed_with_falls(np.nan_to_num(values) * weights) / summed_with_falls(weights)


def average_precision(sweep: Sweep) -> Slots:
    """Return how far AP falls when a row of each slot is left out. It needs unweighted rows and two positives."""
    # The precision at each score, with one of the rows that it flags left out.
    others = sweep.tp + sweep.fp - 1
    without_negative = np.nan_to_num(ratio(sweep.tp, others), posinf=0.0)
    without_positive = np.nan_to_num(ratio(sweep.tp - 1, others), posinf=0.0)
    # A row is flagged at the scores up to its own, so only those precisions change.
    as_negative = np.cumsum(sweep.hits * (sweep.precision - without_negative)) / sweep.positives
    lost = np.cumsum(sweep.hits * (sweep.precision - without_positive)) + without_positive
    as_positive = (lost - sweep.average_precision) / (sweep.positives - 1)
    return Slots(gap=np.concatenate([[0.0], as_negative]), tied=as_negative, positive=as_positive)
