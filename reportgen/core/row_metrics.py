"""Metrics that are means of a value for each row."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.catalogue import f_name
from reportgen.core.arrays import Array, dot, ratio, total

_EPSILON = float(np.finfo(np.float64).eps)
WORST_LOG_LOSS = -math.log(_EPSILON)


@dataclass(frozen=True)
class Sums:
    """What a weighted mean and its variance need. `sq_` sums are weighted by squared weights."""

    mass: float
    values: float
    squares: float
    sq_values: float
    sq_values2: float

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(*(a + b for a, b in zip(vars(self).values(), vars(other).values(), strict=True)))

    @property
    def mean(self) -> float:
        return self.values / self.mass if self.mass else math.nan

    @property
    def variance(self) -> float:
        if not self.mass:
            return math.nan
        scatter = self.sq_values2 - 2 * self.mean * self.sq_values + self.mean**2 * self.squares
        # Equal values leave rounding dust, which would pass for a tiny variance.
        return scatter / self.mass**2 if scatter > 1e-11 * self.sq_values2 else 0.0

    def influence(self, values: Array) -> Array:
        return np.nan_to_num((values - self.mean) / self.mass)


def sums(values: Array, mass: Array | None, squares: Array | None) -> Sums:
    """Rows whose value is NaN are left out."""
    values = values.astype(np.float64, copy=False)
    summed = total(values, mass)
    if math.isnan(summed):
        kept = ~np.isnan(values)
        return sums(values[kept], *(None if amount is None else amount[kept] for amount in (mass, squares)))
    if mass is None or squares is None:
        return Sums(len(values), summed, len(values), summed, dot(values, values))
    return Sums(float(mass.sum()), summed, float(squares.sum()), dot(values, squares), dot(values * values, squares))


def _log_loss(of_truth: Array) -> Array:
    return np.asarray(-np.log(np.clip(of_truth, _EPSILON, 1 - _EPSILON)))


def binary_losses(probability: Array, is_positive: Array) -> dict[str, Array]:
    """For (K, n) arrays, the means over labels."""
    of_truth = np.abs(~is_positive - probability)
    losses = {"log_loss": _log_loss(of_truth), "brier": np.square(is_positive - probability)}
    return losses if probability.ndim == 1 else {name: loss.mean(axis=0) for name, loss in losses.items()}


def class_score_values(scores: Array, true_line: Array, probabilities: bool) -> dict[str, Array]:
    """Top-k hits and losses for (S, n) scores. `true_line` is -1 where the true class has no score."""
    lines, rows = scores.shape
    scored = true_line >= 0
    of_truth = np.where(scored, scores[true_line, np.arange(rows)], 0.0)
    values = {}
    if lines > 3:
        ahead = np.zeros(rows, dtype=np.int32)
        for line, column in enumerate(scores):
            # Of equal scores the later column ranks higher, as in scikit-learn.
            ahead += (column > of_truth) | ((column == of_truth) & (true_line < line))
        values = {f"top{k}_accuracy": scored & (ahead < k) for k in (3, 5) if lines > k}
    if probabilities:
        values["log_loss"] = _log_loss(of_truth)
        values["brier"] = np.maximum(np.einsum("ij,ij->j", scores, scores) - 2 * of_truth + 1, 0.0)
    return values


def label_set_values(truth: Array, pred: Array, betas: Sequence[float], skip_undefined: bool) -> dict[str, Array]:
    """Exact match, Hamming loss and the `_samples` ratios, for (K, n) booleans."""
    hits, true, predicted = (np.count_nonzero(sets, axis=0) for sets in (truth & pred, truth, pred))
    wrong = true + predicted - 2 * hits
    ratios = {"precision_samples": ratio(hits, predicted), "recall_samples": ratio(hits, true)}
    for beta in betas:
        ratios[f"{f_name(beta)}_samples"] = ratio((1 + beta**2) * hits, beta**2 * true + predicted)
    if not skip_undefined:
        ratios = {name: np.nan_to_num(values) for name, values in ratios.items()}
    return {"accuracy": wrong == 0, "hamming_loss": wrong / len(truth), **ratios}
