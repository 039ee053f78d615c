"""The threshold swept through a ranking, and the metrics that this gives.

Only scores that a positive has are visited: between two of them the curves run straight, so nothing
is lost, and rare positives make the table short.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.core.arrays import Array, block_slices, dot, in_parallel, ratio, run_starts
from reportgen.core.ranking import Ranking
from reportgen.core.searching import SortedIndex

_QUERIES_AT_ONCE = 1 << 13


def _positions(ordered: Array, ascending: Array) -> Array:
    """Run searchsorted for ascending queries. Each block searches only its stretch, which stays in cache."""
    if len(ascending) <= _QUERIES_AT_ONCE:
        return np.searchsorted(ordered, ascending)
    result = np.empty(len(ascending), dtype=np.intp)

    def search(block: slice) -> None:
        queries = ascending[block]
        low, high = np.searchsorted(ordered, queries[[0, -1]])
        result[block] = np.searchsorted(ordered[low:high], queries) + low

    in_parallel(search, block_slices(len(ascending), _QUERIES_AT_ONCE), len(ascending))
    return result


@dataclass(frozen=True)
class Sweep:
    """Arrays over the distinct scores of the positives, ascending. Flagged means score >= threshold."""

    ranking: Ranking
    score: Array
    first_positive: Array  # the place of the first positive that has the score
    first_tied: Array  # of the first negative that scores at least as high
    first_above: Array  # of the first negative that scores higher
    tp: Array
    fp: Array
    fp_above: Array  # negatives that score strictly higher

    @property
    def positives(self) -> float:
        """Count the positives."""
        return self.ranking.all_positives

    @property
    def negatives(self) -> float:
        """Count the negatives."""
        return self.ranking.negatives.total

    @property
    def has_both_classes(self) -> bool:
        """Tell whether there are positives and negatives, as a ROC curve needs."""
        return bool(self.positives and self.negatives)

    @cached_property
    def index(self) -> SortedIndex:
        """Return what finds a score's place."""
        return SortedIndex(self.score)

    @cached_property
    def hits(self) -> Array:
        """Count the positives at each score."""
        hits = self.tp.copy()
        hits[:-1] -= self.tp[1:]
        return hits

    @cached_property
    def precision(self) -> Array:
        """Return the precision at each score."""
        flagged = self.tp + self.fp
        return np.asarray(np.divide(self.tp, flagged, out=flagged))

    @cached_property
    def roc_auc(self) -> float:
        """Return the trapezoid area: the chance that a positive outscores a negative, ties counting half."""
        if not self.has_both_classes:
            return math.nan
        beaten = (dot(self.hits, self.fp) + dot(self.hits, self.fp_above)) / 2
        return max(0.0, 1 - beaten / (self.positives * self.negatives))

    @cached_property
    def average_precision(self) -> float:
        """Return Σ (recall step) · precision."""
        if not self.positives:
            return math.nan
        return min(1.0, dot(self.hits, self.precision) / self.positives)

    @property
    def ks(self) -> float:
        """Return the Kolmogorov-Smirnov distance between the two score distributions."""
        if not self.has_both_classes:
            return math.nan
        ahead = self.tp / self.positives - self.fp / self.negatives
        behind = self.fp_above / self.negatives - (self.tp - self.hits) / self.positives
        return float(max(ahead.max(), behind.max(), 0.0))

    @property
    def break_even(self) -> float:
        """Return the precision (= recall) when as many rows are flagged as there are positives."""
        if not self.positives:
            return math.nan
        step = int(np.count_nonzero(self.tp + self.fp >= self.positives)) - 1
        found = self.tp[step] - self.hits[step]
        before = found + self.fp_above[step]  # the rows flagged before this score's tie, and after it
        after = self.tp[step] + self.fp[step]
        into_tie = max(0.0, self.positives - before) / (after - before) if after > before else 0.0
        return float((found + into_tie * self.hits[step]) / self.positives)

    @property
    def tie_bound(self) -> float:
        """Return the most that the AUC could move if every tie were broken, which bounds the error of binning."""
        if not self.has_both_classes:
            return 0.0
        return dot(self.hits, self.fp - self.fp_above) / (2 * self.positives * self.negatives)

    @property
    def average_precision_tie_bound(self) -> float:
        """Return the most that the average precision could move if every tie were broken."""
        if not self.positives:
            return 0.0
        tp_above = self.tp - self.hits
        highest = self.tp / (self.tp + self.fp_above)
        lowest = np.nan_to_num(ratio(tp_above, tp_above + self.fp), nan=1.0)
        return dot(self.hits, highest - lowest) / self.positives


def sweep(ranking: Ranking) -> Sweep:
    """Count the rows that are flagged at each score of a positive."""
    positives = ranking.positives
    negatives = ranking.negatives
    first_positive = run_starts(positives.scores)
    all_distinct = len(first_positive) == len(positives.scores)
    score = positives.scores if all_distinct else positives.scores[first_positive]
    # Where no negative ties with a positive, these pairs share their arrays.
    first_tied = first_above = _positions(negatives.scores, score)
    fp = fp_above = negatives.mass_from(first_tied)
    if len(negatives.scores):
        tied = np.flatnonzero(negatives.scores.take(first_tied, mode="clip") == score)
        if len(tied):
            first_above = first_tied.copy()
            first_above[tied] = np.searchsorted(negatives.scores, score[tied], side="right")
            fp_above = negatives.mass_from(first_above)
    return Sweep(
        ranking=ranking,
        score=score,
        first_positive=first_positive,
        first_tied=first_tied,
        first_above=first_above,
        tp=positives.mass_from(first_positive),
        fp=fp,
        fp_above=fp_above,
    )
