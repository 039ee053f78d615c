"""Choosing a threshold, and how such a choice fares on rows that had no say in it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from reportgen.catalogue import parse_name
from reportgen.core.arrays import Array, block_slices, ratio
from reportgen.core.bins import snap
from reportgen.core.counts import Cells
from reportgen.core.distributions import binomial_tail, first_true
from reportgen.core.metrics import value_of
from reportgen.core.ranking import Ranking, Side
from reportgen.core.sweep import Sweep

_SAFE_LEVEL = 0.05  # one-sided
_SAFE_Z = 1.6449
_CANDIDATES_AT_ONCE = 1 << 15  # so that the temporaries stay in cache


@dataclass(frozen=True)
class Candidates:
    """Counts at ascending thresholds. The last threshold is infinite and flags nothing."""

    threshold: Array
    tp: Array
    fp: Array
    positives: float
    negatives: float

    @cached_property
    def _cells(self) -> Cells:
        return Cells(self.tp, self.fp, self.positives - self.tp, self.negatives - self.fp)

    def part(self, places: slice) -> "Candidates":
        """Keep some of the thresholds."""
        return replace(self, threshold=self.threshold[places], tp=self.tp[places], fp=self.fp[places])

    def metric(self, name: str) -> Array:
        """Compute a per-class count metric at each threshold."""
        return np.asarray(value_of(parse_name(name), self._cells))

    def cost(self, of_fp: float, of_fn: float) -> Array:
        """Total the cost of the errors at each threshold."""
        return np.asarray(of_fp * self.fp + of_fn * self._cells.fn)


# The merit of each candidate, whatever the others are; NaN rules it out.
Merit = Callable[[Candidates], Array]


def youden(candidates: Candidates) -> Array:
    """Rate thresholds by Youden's J."""
    return np.asarray(candidates.metric("recall") - candidates.metric("fpr"))


def nearest_break_even(candidates: Candidates) -> Array:
    """Rate thresholds by how nearly they flag as many rows as there are positives."""
    return np.where(candidates.tp > 0, -np.abs(candidates.tp + candidates.fp - candidates.positives), np.nan)


def _traded_against(name: str, candidates: Candidates) -> Array:
    """Rate thresholds by what gets worse as they move to improve this metric: the false alarms, or else the recall."""
    return -candidates.fp if name in ("recall", "npv") else candidates.metric("recall")


def meeting_target(name: str, holds: Callable[[Array], Array]) -> Merit:
    """Rate the thresholds that meet a target by what the target trades against."""
    return lambda candidates: np.where(holds(candidates.metric(name)), _traded_against(name, candidates), np.nan)


@dataclass(frozen=True, kw_only=True)
class _SafeTarget:
    """A target that a threshold's one-sided 95% bound is to meet."""

    name: str
    holds: Callable[[Array], Array]
    rows_per_positive: float  # effective rows to a unit of mass
    rows_per_negative: float
    _least_by_rows: dict[float, float] = field(default_factory=dict)  # Every block of candidates asks the same.

    @property
    def _is_floor(self) -> bool:
        return bool(self.holds(np.array(np.inf)))

    def _by_wilson(self, candidates: Candidates) -> Array:
        """Mark the safe thresholds for precision or NPV, whose rows are of both classes."""
        if self.name == "precision":
            positives = candidates.tp
            negatives = candidates.fp
        else:
            positives = candidates.positives - candidates.tp
            negatives = candidates.negatives - candidates.fp
        share = candidates.metric(self.name)
        pull = ratio(_SAFE_Z**2, positives * self.rows_per_positive + negatives * self.rows_per_negative)
        with np.errstate(invalid="ignore"):
            half = np.sqrt((share * (1 - share)).clip(0) * pull + pull**2 / 4)
            towards_target = -half if self._is_floor else half
            return self.holds((share + pull / 2 + towards_target) / (1 + pull))

    def _as_success(self, rate: Any) -> Any:
        """Turn a rate so that more is better. Doing so twice gives it back."""
        return rate if self._is_floor else 1 - rate

    def _least_safe_success(self, rows: float) -> float:
        """Find the least share of successes among so many rows that is safe. It is infinite if none is."""
        if rows not in self._least_by_rows:
            target = first_true(lambda share: share >= 1 or bool(self.holds(np.array(self._as_success(share)))))
            needed = first_true(lambda share: share >= 1 or binomial_tail(share * rows, rows, target) <= _SAFE_LEVEL)
            is_within_reach = binomial_tail(rows, rows, target) <= _SAFE_LEVEL
            self._least_by_rows[rows] = needed if is_within_reach else np.inf
        return self._least_by_rows[rows]

    def _by_clopper_pearson(self, candidates: Candidates) -> Array:
        """Mark the safe thresholds for a rate within one class, whose rows are the same at every threshold."""
        if self.name == "recall":
            rows = candidates.positives * self.rows_per_positive
        else:
            rows = candidates.negatives * self.rows_per_negative
        needed = self._least_safe_success(rows)
        return np.asarray(self._as_success(candidates.metric(self.name)) >= needed - 1e-12)

    def merit(self, candidates: Candidates) -> Array:
        """Rate the safe thresholds by what the target trades against."""
        has_both_classes = self.name in ("precision", "npv")
        is_safe = self._by_wilson(candidates) if has_both_classes else self._by_clopper_pearson(candidates)
        return np.where(is_safe, _traded_against(self.name, candidates), np.nan)


def safely_meeting(name: str, holds: Callable[[Array], Array], ranking: Ranking, effect: float = 1.0) -> Merit:
    """Rate the thresholds whose one-sided 95% bound meets a target. `effect` is how much dependence inflates variances.

    The bound is Clopper and Pearson's for a rate within one class, and Wilson's for precision and NPV.
    """

    def rows_per_mass(side: Side) -> float:
        squares = float(side.squares_from(np.array(0)))
        return (side.total / squares if squares else 1.0) / effect

    target = _SafeTarget(
        name=name,
        holds=holds,
        rows_per_positive=rows_per_mass(ranking.positives),
        rows_per_negative=rows_per_mass(ranking.negatives),
    )
    return target.merit


def candidates_of(sweep: Sweep) -> Candidates:
    """List the thresholds that can be best: each positive's score, and flagging nothing."""
    return Candidates(
        threshold=np.append(sweep.score, np.inf),
        tp=np.append(sweep.tp, 0.0),
        fp=np.append(sweep.fp, 0.0),
        positives=sweep.positives,
        negatives=sweep.negatives,
    )


def candidates_at(ranking: Ranking, thresholds: Array) -> Candidates:
    """Count the rows that these thresholds flag."""
    return Candidates(
        threshold=thresholds,
        tp=ranking.positives.at_least(thresholds),
        fp=ranking.negatives.at_least(thresholds),
        positives=ranking.all_positives,
        negatives=ranking.negatives.total,
    )


def best(candidates: Candidates, merit: Merit, allowed: Array | None = None) -> int | None:
    """Return the index of the best candidate; of equals, the highest threshold. None if all are ruled out."""
    best_merit = -np.inf
    best_index = None
    for block in reversed(block_slices(len(candidates.tp), _CANDIDATES_AT_ONCE)):
        merits = merit(candidates.part(block))
        merits[np.isnan(merits)] = -np.inf
        if allowed is not None:
            merits[~allowed[block]] = -np.inf
        highest = merits.max()
        if highest > best_merit:
            best_merit = highest
            best_index = block.start + int(np.flatnonzero(merits == highest)[-1])
    return best_index


def _of_all_folds(folds: Sequence[Ranking]) -> Candidates:
    """Count all folds together, at every score that a positive has in any of them."""
    level = max(fold.level for fold in folds)
    scores = np.concatenate([fold.positives.scores for fold in folds])
    thresholds = np.append(np.unique(snap(scores, level)), np.inf)
    tp, fp = np.zeros((2, len(thresholds)))
    for fold in folds:
        tp += fold.positives.at_least(thresholds)
        fp += fold.negatives.at_least(thresholds)
    return Candidates(
        threshold=thresholds,
        tp=tp,
        fp=fp,
        positives=sum(fold.all_positives for fold in folds),
        negatives=sum(fold.negatives.total for fold in folds),
    )


def _held_out_counts(together: Candidates, fold: Ranking, merits: Sequence[Merit]) -> Array:
    """Cut one fold where each merit is best on the others. Return (merits, 4): TP, FP, positives and negatives."""
    held_out = candidates_at(fold, together.threshold)
    others = Candidates(
        threshold=together.threshold,
        tp=together.tp - held_out.tp,
        fp=together.fp - held_out.fp,
        positives=together.positives - held_out.positives,
        negatives=together.negatives - held_out.negatives,
    )
    # A score that only the held-out fold has must have no say.
    is_score_of_others = np.append(-np.diff(others.tp) > 1e-12 * together.positives, True)
    counts = np.full((len(merits), 4), np.nan)
    for row, merit in enumerate(merits):
        index = best(others, merit, is_score_of_others)
        if index is not None:
            counts[row] = held_out.tp[index], held_out.fp[index], held_out.positives, held_out.negatives
    return counts


def cross_fitted(repeats: Sequence[Sequence[Ranking]], merits: Sequence[Merit]) -> list[Candidates | None]:
    """Count, for each merit, what is flagged when every fold is cut at the threshold chosen on the others.

    Folds are compared within their repeat only, since another repeat holds the same rows again.
    A merit that rules out every threshold for some fold gets None.
    """
    totals = np.zeros((len(merits), 4))
    for folds in repeats:
        together = _of_all_folds(folds)
        for fold in folds:
            totals += _held_out_counts(together, fold, merits)

    results: list[Candidates | None] = []
    for tp, fp, positives, negatives in totals:
        counts = Candidates(
            threshold=np.array([np.nan]),  # Each fold had its own.
            tp=np.array([tp]),
            fp=np.array([fp]),
            positives=positives,
            negatives=negatives,
        )
        results.append(None if np.isnan(tp) else counts)
    return results
