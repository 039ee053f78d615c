"""Which tagging scheme a column is in. That says which of its spans are ill-formed."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from reportgen.read.cells.spans import Spans
from reportgen.read.cells.tags import Scheme

_WITHOUT_CLOSING_TAGS = (Scheme.IOB2, Scheme.IOB1)
_WITH_CLOSING_TAGS = (Scheme.BIOES, Scheme.IOE)
# A model is taken to write another scheme than the truth's only if this many times more of its spans fit that.
_CLEARLY_MORE = 4


@dataclass(frozen=True, kw_only=True)
class SchemeCounts:
    """How well some rows of a column of tags fit each scheme. The counts of different rows add."""

    fitting_spans: Counter[Scheme]
    ill_formed_rows: Counter[Scheme]

    @classmethod
    def of(cls, spans: Spans) -> "SchemeCounts":
        """Count for each scheme. Spans that no tags made count for none."""
        counts = cls(fitting_spans=Counter(), ill_formed_rows=Counter())
        if spans.schemes is not None:
            for scheme in Scheme:
                fits = (spans.schemes & np.uint8(scheme)) > 0
                counts.fitting_spans[scheme] = int(np.count_nonzero(fits))
                counts.ill_formed_rows[scheme] = int(np.count_nonzero(np.bincount(spans.row[~fits])))
        return counts

    def __add__(self, other: "SchemeCounts") -> "SchemeCounts":
        return SchemeCounts(
            fitting_spans=self.fitting_spans + other.fitting_spans,
            ill_formed_rows=self.ill_formed_rows + other.ill_formed_rows,
        )

    def scheme(self, of_truth: Scheme | None = None) -> Scheme:
        """Choose the scheme that the most spans fit. A poor model's tags fit none well, and then get the truth's."""
        fitting = self.fitting_spans
        possible = _WITH_CLOSING_TAGS if fitting[Scheme.USES_CLOSING_TAGS] else _WITHOUT_CLOSING_TAGS
        best = max(possible, key=lambda scheme: fitting[scheme])
        if of_truth is not None and of_truth in possible and fitting[best] <= _CLEARLY_MORE * fitting[of_truth]:
            return of_truth
        return best
