"""Metrics from counts. Each is written once, on `Dual` numbers, which gives its variance too."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reportgen.catalogue import f_name
from reportgen.core.arrays import Array
from reportgen.core.dual import Dual


class Cells(NamedTuple):
    tp: Dual
    fp: Dual
    fn: Dual
    tn: Dual


@dataclass(frozen=True)
class Formula:
    name: str
    result: Dual
    per_class: bool = False
    trials: Array | None = None  # what the ratio is over; stands in for n when the variance is 0
    is_proportion: bool = False


def with_slopes(counts: Array) -> Cells:
    """Counts of shape (4, K), ready to be differentiated."""
    unit = np.eye(4)[:, :, None] * np.ones(counts.shape[1])
    return Cells(*(Dual(counts[kind], unit[kind]) for kind in range(4)))


def without_slopes(counts: Array) -> Cells:
    """Many tables at once, (4, tables, K). The slopes are empty, so they cost nothing."""
    return Cells(*(Dual(count, np.empty((0, *count.shape))) for count in counts))


def f_terms(cells: Cells, beta: float) -> tuple[Dual, Dual]:
    """Fβ = (1+β²)TP / ((1+β²)TP + β²FN + FP)."""
    hits = cells.tp * (1 + beta**2)
    return hits, hits + cells.fn * beta**2 + cells.fp


def f_of(precision: Dual, recall: Dual, beta: float) -> Dual:
    """Fβ = (1+β²)PR / (β²P + R), which tends to 0 as both do."""
    bottom = precision * beta**2 + recall
    return (precision * recall * (1 + beta**2) / bottom).only(bottom.value != 0)


def _proportions(cells: Cells) -> dict[str, tuple[Dual, Dual]]:
    tp, fp, fn, tn = cells
    return {
        "precision": (tp, tp + fp),
        "recall": (tp, tp + fn),
        "specificity": (tn, tn + fp),
        "fpr": (fp, fp + tn),
        "npv": (tn, tn + fn),
    }


def average(values: Dual, weights: Dual, include: Array, skip_undefined: bool) -> Dual:
    """A weighted mean over classes, in which an undefined value counts as 0 or is left out."""
    defined = ~np.isnan(values.value)
    weights = weights.only(include & defined if skip_undefined else include)
    return (values.only(defined) * weights).sum() / weights.sum()


def present_classes(cells: Cells) -> Array:
    """Classes in the truth or the predictions; no other takes part in an average."""
    return np.asarray((cells.tp + cells.fp + cells.fn).value > 0)


def class_formulas(cells: Cells, betas: Sequence[float], skip_undefined: bool) -> Iterator[Formula]:
    """The per-class ratios, each with its macro, micro and weighted averages."""
    support = cells.tp + cells.fn
    present = present_classes(cells)
    proportions = _proportions(cells)
    macro = {}
    for name, (top, bottom) in (proportions | {f_name(beta): f_terms(cells, beta) for beta in betas}).items():
        values = top / bottom
        is_proportion = name in proportions
        trials = bottom.value if is_proportion else (support + cells.fp).value
        macro[name] = average(values, values.ones(), present, skip_undefined)
        micro = top.only(present).sum() / bottom.only(present).sum()
        yield Formula(name, values, True, trials, is_proportion)
        yield Formula(f"{name}_macro", macro[name])
        yield Formula(f"{name}_micro", micro, False, support.sum().value, True)
        weighted = average(values, support, present, skip_undefined)
        # Recall weighted by support is the share of true labels that were found.
        yield Formula(f"{name}_weighted", weighted, is_proportion=name == "recall")
    for beta in betas:
        yield Formula(f"{f_name(beta)}_macro_harmonic", f_of(macro["precision"], macro["recall"], beta))


def single_label_formulas(cells: Cells) -> Iterator[Formula]:
    """Accuracy, balanced accuracy, MCC (Gorodkin, 2004) and Cohen's kappa."""
    true, predicted = cells.tp + cells.fn, cells.tp + cells.fp
    rows, right = true.sum(), cells.tp.sum()
    recall = cells.tp / true
    chance = (true * predicted).sum()

    def spread(margin: Dual) -> Dual:
        return margin.sum() * margin.sum() - (margin * margin).sum()

    yield Formula("accuracy", right / rows, trials=rows.value, is_proportion=True)
    yield Formula("balanced_accuracy", average(recall, recall.ones(), true.value > 0, True))
    yield Formula("mcc", (right * rows - chance) / (spread(true).sqrt() * spread(predicted).sqrt()))
    yield Formula("kappa", (right * rows - chance) / (rows * predicted.sum() - chance))


def f_by_beta(counts: Array, betas: Sequence[float], label: int | None) -> list[float]:
    """Fβ of one class, or its macro average, for each β."""
    cells = without_slopes(counts)
    result = []
    for beta in betas:
        top, bottom = f_terms(cells, beta)
        values = top / bottom
        chosen = present_classes(cells) if label is None else np.arange(counts.shape[1]) == label
        result.append(float(average(values, values.ones(), chosen, False).value[0]))
    return result


def harmonic_f(precision: float, recall: float, beta: float) -> tuple[float, float, float]:
    """Fβ of a given precision and recall, then its slope in each."""
    result = f_of(
        Dual(np.array([precision]), np.array([[1.0], [0.0]])), Dual(np.array([recall]), np.array([[0.0], [1.0]])), beta
    )
    return float(result.value[0]), float(result.slope[0, 0]), float(result.slope[1, 0])


def binary_draws(counts: Array, draws: int = 4000) -> Cells:
    """Seeded Dirichlet draws of a 2x2 table's cells + 0.5, for counts of shape (4, 2).

    The cells are drawn in an order fixed by their sizes, so renaming the classes changes nothing.
    RandomState is used because numpy promises that its stream never changes.
    """
    first = min((0, 1), key=lambda label: tuple(counts[:, label]))
    table = np.random.RandomState(0).standard_gamma(counts[:, first, None] + 0.5, (4, draws))
    sides = [table, table[::-1]] if first == 0 else [table[::-1], table]
    return without_slopes(np.stack(sides, axis=-1))
