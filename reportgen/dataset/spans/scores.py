"""Whether a model's spans carry scores."""

from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import to_single_precision
from reportgen.read.cells.spans import Spans


@dataclass(frozen=True, kw_only=True)
class SpanScores:
    """How many of some predicted spans have a score, and how many have none. The counts of different rows add."""

    scored: int
    unscored: int
    are_single_precision: bool  # The scores were float32, whatever type they have been given since.

    @classmethod
    def of(cls, spans: Spans) -> "SpanScores":
        """Take stock of the scores."""
        scores = np.empty(0) if spans.scores is None else spans.scores[~np.isnan(spans.scores)]
        return cls(
            scored=len(scores),
            unscored=len(spans.row) - len(scores),
            are_single_precision=bool((to_single_precision(scores) == scores).all()),
        )

    def __add__(self, other: "SpanScores") -> "SpanScores":
        return SpanScores(
            scored=self.scored + other.scored,
            unscored=self.unscored + other.unscored,
            are_single_precision=self.are_single_precision and other.are_single_precision,
        )
