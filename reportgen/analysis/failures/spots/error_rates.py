"""The errors to expect of some rows from their true classes alone. A spot must have more than these."""

from dataclasses import dataclass

import numpy as np

from reportgen.analysis.measure.summary import Summary
from reportgen.core.arrays import Array, ratio
from reportgen.core.counts import FN, FP, Confusion
from reportgen.dataset.batch import Batch

_HIGHEST_RATE = 1 - 1e-9  # so that the log of the chance of being right is finite


@dataclass(frozen=True, kw_only=True)
class ErrorRates:
    """How often a run is wrong."""

    by_class: Array  # by true class; multilabel: (2, labels), of false alarms and of misses
    overall: float  # the share of rows that are wrong

    @classmethod
    def of(cls, summary: Summary) -> "ErrorRates":
        """Read the rates off the summary of a run that has predictions."""
        counts = summary.class_counts
        assert counts is not None
        support = summary.support.mass
        miss_rates = np.nan_to_num(ratio(counts.mass[FN], support))
        if isinstance(summary.counts, Confusion):
            return cls(by_class=miss_rates, overall=float(counts.mass[FN].sum() / summary.total.mass))
        false_alarm_rates = np.nan_to_num(ratio(counts.mass[FP], summary.negatives.mass))
        return cls(by_class=np.stack([false_alarm_rates, miss_rates]), overall=1 - summary.means["accuracy"].mean)

    def chance_wrong(self, batch: Batch) -> Array:
        """Return the chance that each row is wrong, knowing only its truth. Labels are taken to fail independently."""
        if batch.truth.ndim == 1:
            return self.by_class.take(batch.truth)
        # The log of the chance that a label is right, in a row without it and in a row with it
        if_absent, if_present = np.log1p(-np.minimum(self.by_class, _HIGHEST_RATE))
        log_all_right = if_absent.sum() + np.einsum("k,kn->n", if_present - if_absent, batch.truth)
        if batch.is_known is not None:  # A label that is not known counts as absent above, but cannot be wrong.
            log_all_right -= np.einsum("k,kn->n", if_absent, ~batch.is_known)
        return np.asarray(-np.expm1(log_all_right))
