"""Whether a column behaves like a model's output, whatever it is called."""

import math
from collections.abc import Sequence

import numpy as np
import polars as pl

from reportgen.columns.labels import is_text, overlap
from reportgen.columns.model_columns import Field
from reportgen.columns.sample import ColumnSample
from reportgen.core.arrays import Array
from reportgen.read.cells.labels import is_list, parse_labels
from reportgen.read.cells.spelling import as_number, loose

MODEL_KAPPA = 0.4  # A 0/1 feature seldom agrees with the truth so well.
_CLEAR_Z = 3.5  # standard errors above chance
_EPSILON = 1e-9
_CUT_BY_CHANCE = 0.01  # the highest chance that a feature may have of passing for the score behind a prediction

# Rank correlations
_RANKS_TRUTH = 0.25
_FOLLOWS_SCORES = 0.5
_RESTATES_SCORES = 0.999

_LONGEST_LABEL = 100  # characters that are compared
_MOST_SCORES_COMPARED = 50
_YES_AND_NO = frozenset(["yes", "no", "y", "n", "是", "否"])


def _row_labels(sample: ColumnSample, column: str) -> Array:
    """Return each sampled row's label, loosely spelt; "" where it has none."""
    labels = parse_labels(sample.series(column), sample.spelling)
    assert labels is not None
    names = np.array([loose(name or "")[:_LONGEST_LABEL] for name in labels.names])
    return names[labels.codes]


def are_distinctive(classes: set[str]) -> bool:
    """Tell whether the classes are names that no feature would hold by chance, as it would 0 and 1 or yes and no."""
    return any(as_number(name) is None for name in classes - _YES_AND_NO)


def mostly_classes(sample: ColumnSample, column: str, classes: set[str]) -> bool:
    """Tell whether half the rows or more hold one of the classes. A model's other answers can be many and varied."""
    if is_list(sample.series(column)) or not sample.classes(column) & classes:
        return False
    holds_class = np.isin(_row_labels(sample, column), list(classes))
    return bool(holds_class.mean() >= 0.5)


def fits_classes(sample: ColumnSample, column: str, classes: set[str]) -> bool:
    """Tell whether a column has much the same classes, or is text that names one of them in most rows."""
    if overlap(sample.classes(column), classes):
        return True
    return is_text(sample, column) and mostly_classes(sample, column, classes)


def kappa_above_chance(sample: ColumnSample, column: str, truth: str) -> float:
    """Return Cohen's kappa of a column with the truth; 0 unless it is clearly above chance."""
    labels = _row_labels(sample, column)
    true_labels = _row_labels(sample, truth)
    rows = len(labels)

    names, codes = np.unique(np.concatenate([labels, true_labels]), return_inverse=True)
    shares = np.bincount(codes[:rows], minlength=len(names)) / rows
    true_shares = np.bincount(codes[rows:], minlength=len(names)) / rows
    chance = float(shares @ true_shares)

    above_chance = float(np.mean(labels == true_labels)) - chance
    standard_error = np.sqrt(chance * (1 - chance) / rows)
    if above_chance > _CLEAR_Z * standard_error + _EPSILON:
        return above_chance / (1 - chance)
    return 0.0


def _rank_correlation(one: Array, other: Array) -> float:
    """Return Spearman's correlation over the rows that have both values; 0 if those are too few, or constant."""
    is_complete = ~(np.isnan(one) | np.isnan(other))
    if is_complete.sum() < 3:
        return 0.0
    ranks = np.array([pl.Series(values[is_complete]).rank().to_numpy() for values in (one, other)])
    if not np.ptp(ranks, axis=1).all():
        return 0.0
    return float(np.corrcoef(ranks)[0, 1])


def ranks_the_truth(sample: ColumnSample, column: str, truth: Field) -> bool:
    """Tell whether a column holds numbers from 0 to 1 that clearly rise or fall with a truth of two classes."""
    if truth.kind != "label":
        return False
    classes = sample.classes(truth.column)
    if len(classes) != 2:
        return False
    values = sample.numbers(column)
    if values is None or not sample.has_fractions(column) or not sample.within_unit(column):
        return False

    is_first_class = _row_labels(sample, truth.column) == min(classes)
    correlation = _rank_correlation(values, is_first_class.astype(float))
    clearly_above_chance: float = _CLEAR_Z / len(values) ** 0.5
    return abs(correlation) >= max(_RANKS_TRUTH, clearly_above_chance)


def parts_the_classes(sample: ColumnSample, scores: str, column: str) -> bool:
    """Tell whether some cut of the scores gives exactly a column's two classes, as it gives a prediction."""
    values = sample.numbers(scores)
    assert values is not None
    labels = _row_labels(sample, column)
    one, other = (values[(labels == name) & ~np.isnan(values)] for name in sample.classes(column))
    if not len(one) or not len(other):
        return True
    return bool(one.max() <= other.min() or other.max() <= one.min())


def is_cut_into(sample: ColumnSample, scores: str, column: str) -> bool:
    """Tell whether a column's two classes were made by a cut of the scores: they are parted, and not by chance."""
    values = sample.numbers(scores)
    assert values is not None
    has_score = ~np.isnan(values)
    labels = _row_labels(sample, column)[has_score]
    one, other = (int(np.sum(labels == name)) for name in sample.classes(column))
    chance = 2 / math.comb(one + other, one)  # Of all orders of the labels, two have each class at one end.
    return chance <= _CUT_BY_CHANCE and parts_the_classes(sample, scores, column)


def follows(sample: ColumnSample, column: str, scores: str) -> bool:
    """Tell whether a column rises with some scores, as another model's would."""
    values = sample.numbers(column)
    score_values = sample.numbers(scores)
    if values is None or score_values is None:
        return False
    return _rank_correlation(values, score_values) > _FOLLOWS_SCORES


def move_together(sample: ColumnSample, columns: Sequence[str]) -> bool:
    """Tell whether each column is correlated with the first, as models' scores are and rival classes' are not."""
    values = sample.complete_cases(columns)
    if not values.size:
        return False
    centred = values - values.mean(axis=1, keepdims=True)
    covariances = centred @ centred[0]
    return bool((covariances > 0).all())


def rank_alike(sample: ColumnSample, columns: Sequence[str]) -> bool:
    """Tell whether the columns order the rows alike, as a logit and its probability do."""
    values = sample.complete_cases(columns)
    in_order = values[:, np.lexsort(values)]
    return bool((np.diff(in_order) >= 0).all())


def restates_scores(sample: ColumnSample, column: str, scores: Sequence[Field]) -> bool:
    """Tell whether a column follows from scores that are in use: as their logit, their complement or their highest."""
    values = sample.numbers(column)
    if values is None:
        return bool(scores)  # a vector, with the same scores again
    for field in scores:
        in_use = [numbers for numbers in map(sample.numbers, field.columns) if numbers is not None]
        if not in_use:
            return True  # vectors, beside which one number is a summary
        highest = np.max(in_use, axis=0)
        margin = np.abs(in_use[0] - 0.5)
        forms = [*in_use[:_MOST_SCORES_COMPARED], highest, margin]
        if any(abs(_rank_correlation(values, form)) > _RESTATES_SCORES for form in forms):
            return True
    return False
