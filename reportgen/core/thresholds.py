"""Choosing a threshold, and what such a choice is worth on rows that had no say in it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from reportgen.core.arrays import Array, ratio
from reportgen.core.bins import snap
from reportgen.core.ranking import Ranking


class Candidates(NamedTuple):
    """Counts at ascending thresholds. The last threshold is infinite and flags nothing."""

    threshold: Array
    tp: Array
    fp: Array
    positives: float
    negatives: float

    def rate(self, name: str) -> Array:
        if name == "precision":
            return ratio(self.tp, self.tp + self.fp)
        if name == "recall":
            return ratio(self.tp, self.positives)
        if name == "fpr":
            return ratio(self.fp, self.negatives)
        tn = self.negatives - self.fp
        return ratio(tn, self.negatives if name == "specificity" else tn + self.positives - self.tp)

    def f_score(self, beta: float) -> Array:
        return ratio((1 + beta**2) * self.tp, self.tp + self.fp + beta**2 * self.positives)

    def cost(self, of_fp: float, of_fn: float) -> Array:
        return np.asarray(of_fp * self.fp + of_fn * (self.positives - self.tp))


# The merit of each candidate; NaN rules it out.
Merit = Callable[[Candidates], Array]


def youden(candidates: Candidates) -> Array:
    return np.asarray(candidates.rate("recall") - candidates.rate("fpr"))


def nearest_break_even(candidates: Candidates) -> Array:
    return np.where(candidates.tp > 0, -np.abs(candidates.tp + candidates.fp - candidates.positives), np.nan)


def meeting_target(name: str, holds: Callable[[Array], Array]) -> Merit:
    """Among thresholds that meet the target, the best at what the target trades against."""
    traded = "specificity" if name in ("recall", "npv") else "recall"
    return lambda candidates: np.where(holds(candidates.rate(name)), candidates.rate(traded), np.nan)


def best(candidates: Candidates, merit: Merit, allowed: Array | None = None) -> int | None:
    """The index of the best candidate; of equals, the highest threshold."""
    merits = merit(candidates)
    merits[np.isnan(merits) if allowed is None else np.isnan(merits) | ~allowed] = -np.inf
    index = len(merits) - 1 - int(np.argmax(merits[::-1]))
    return None if merits[index] == -np.inf else index


def candidates_at(ranking: Ranking, thresholds: Array) -> Candidates:
    positives, negatives = ranking.positives, ranking.negatives
    return Candidates(
        thresholds, positives.at_least(thresholds), negatives.at_least(thresholds), positives.total, negatives.total
    )


def cross_fitted(repeats: Sequence[Sequence[Ranking]], merits: Sequence[Merit]) -> list[Candidates | None]:
    """For each merit, the counts when every fold is cut at the threshold chosen on the other folds.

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
            own = candidates_at(fold, thresholds)
            rest = Candidates(
                thresholds, tp - own.tp, fp - own.fp, positives - own.positives, negatives - own.negatives
            )
            seen_by_rest = np.append(-np.diff(rest.tp) > 1e-12 * positives, True)
            for row, merit in enumerate(merits):
                index = best(rest, merit, seen_by_rest)
                chosen = (np.nan, np.nan) if index is None else (own.tp[index], own.fp[index])
                totals[row] += (*chosen, own.positives, own.negatives)
    return [
        None if np.isnan(row[0]) else Candidates(np.array([np.nan]), row[:1], row[1:2], row[2], row[3])
        for row in totals
    ]
