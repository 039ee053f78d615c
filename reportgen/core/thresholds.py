"""Choosing a threshold, and what such a choice is worth on rows that had no say in it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.catalogue import parse_name
from reportgen.core.arrays import Array, ratio
from reportgen.core.bins import snap
from reportgen.core.counts import Cells
from reportgen.core.distributions import binomial_tail, first_true
from reportgen.core.metrics import value_of
from reportgen.core.ranking import Ranking
from reportgen.core.sweep import Sweep

_SAFE_LEVEL, _SAFE_Z = 0.05, 1.6449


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

    def metric(self, name: str) -> Array:
        """Compute a per-class count metric at each threshold."""
        return np.asarray(value_of(parse_name(name), self._cells))

    def cost(self, of_fp: float, of_fn: float) -> Array:
        """Total the cost of the errors at each threshold."""
        return np.asarray(of_fp * self.fp + of_fn * self._cells.fn)


# The merit of each candidate; NaN rules it out.
Merit = Callable[[Candidates], Array]


def youden(candidates: Candidates) -> Array:
    """Rate thresholds by Youden's J."""
    return np.asarray(candidates.metric("recall") - candidates.metric("fpr"))


def nearest_break_even(candidates: Candidates) -> Array:
    """Rate thresholds by how nearly they flag as many rows as there are positives."""
    return np.where(candidates.tp > 0, -np.abs(candidates.tp + candidates.fp - candidates.positives), np.nan)


def meeting_target(name: str, holds: Callable[[Array], Array]) -> Merit:
    """Rate the thresholds that meet a target by what the target trades against."""
    traded = "specificity" if name in ("recall", "npv") else "recall"
    return lambda candidates: np.where(holds(candidates.metric(name)), candidates.metric(traded), np.nan)


def safely_meeting(name: str, holds: Callable[[Array], Array], ranking: Ranking, effect: float = 1.0) -> Merit:
    """Rate the thresholds whose one-sided 95% bound meets a target. `effect` is how much dependence inflates variances.

    The bound is Clopper and Pearson's for a rate within one class, and Wilson's for precision and NPV.
    """
    ratios = (
        side.total / float(side.squares_from(np.array(0))) / effect for side in (ranking.positives, ranking.negatives)
    )
    of_positive, of_negative = ratios  # effective rows to a unit of mass
    traded, is_floor = "specificity" if name in ("recall", "npv") else "recall", bool(holds(np.array(np.inf)))

    def by_wilson(at: Candidates) -> Array:
        counts = (at.tp, at.fp) if name == "precision" else (at.positives - at.tp, at.negatives - at.fp)
        share, pull = at.metric(name), ratio(_SAFE_Z**2, counts[0] * of_positive + counts[1] * of_negative)
        with np.errstate(invalid="ignore"):
            half = np.sqrt((share * (1 - share)).clip(0) * pull + pull**2 / 4)
            return holds((share + pull / 2 + (-half if is_floor else half)) / (1 + pull))

    def exactly(at: Candidates) -> Array:
        rows = at.positives * of_positive if name == "recall" else at.negatives * of_negative
        rate = at.metric(name) if is_floor else 1 - at.metric(name)  # so that more is better
        bound = first_true(lambda share: share >= 1 or bool(holds(np.array(share if is_floor else 1 - share))))
        needed = first_true(lambda share: share >= 1 or binomial_tail(share * rows, rows, bound) <= _SAFE_LEVEL)
        return np.asarray((rate >= needed - 1e-12) & (binomial_tail(rows, rows, bound) <= _SAFE_LEVEL))

    is_safe = by_wilson if name in ("precision", "npv") else exactly
    return lambda at: np.where(is_safe(at), at.metric(traded), np.nan)


def candidates_of(sweep: Sweep) -> Candidates:
    """List the thresholds that can be best: each positive's score, and flagging nothing."""
    tp, fp = np.append(sweep.tp, 0.0), np.append(sweep.fp, 0.0)
    return Candidates(np.append(sweep.score, np.inf), tp, fp, sweep.positives, sweep.negatives)


def best(candidates: Candidates, merit: Merit, allowed: Array | None = None) -> int | None:
    """Return the index of the best candidate; of equals, the highest threshold."""
    merits = merit(candidates)
    merits[np.isnan(merits) if allowed is None else np.isnan(merits) | ~allowed] = -np.inf
    index = len(merits) - 1 - int(np.argmax(merits[::-1]))
    return None if merits[index] == -np.inf else index


def candidates_at(ranking: Ranking, thresholds: Array) -> Candidates:
    """Count the rows that these thresholds flag."""
    positives, negatives = ranking.positives, ranking.negatives
    return Candidates(
        thresholds,
        positives.at_least(thresholds),
        negatives.at_least(thresholds),
        positives.total,
        negatives.total,
    )


def cross_fitted(repeats: Sequence[Sequence[Ranking]], merits: Sequence[Merit]) -> list[Candidates | None]:
    """Count, for each merit, what is flagged when every fold is cut at the threshold chosen on the others.

    Folds are compared within their repeat only, since another repeat holds the same rows again.
    """
    totals = np.zeros((len(merits), 4))
    for folds in repeats:
        level = max(fold.level for fold in folds)
        scores = np.concatenate([fold.positives.scores for fold in folds])
        thresholds = np.append(np.unique(snap(scores, level)), np.inf)
        tp, fp = np.zeros((2, len(thresholds)))
        for fold in folds:
            tp += fold.positives.at_least(thresholds)
            fp += fold.negatives.at_least(thresholds)
        positives, negatives = sum(f.positives.total for f in folds), sum(f.negatives.total for f in folds)
        for fold in folds:
            held = candidates_at(fold, thresholds)
            rest = Candidates(
                thresholds,
                tp - held.tp,
                fp - held.fp,
                positives - held.positives,
                negatives - held.negatives,
            )
            seen_by_rest = np.append(-np.diff(rest.tp) > 1e-12 * positives, True)
            for row, merit in enumerate(merits):
                index = best(rest, merit, seen_by_rest)
                chosen = (np.nan, np.nan) if index is None else (held.tp[index], held.fp[index])
                totals[row] += (*chosen, held.positives, held.negatives)
    return [
        None if np.isnan(row[0]) else Candidates(np.array([np.nan]), row[:1], row[1:2], row[2], row[3])
        for row in totals
    ]
