"""Whether a column behaves like a model's output, whatever it is called."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from reportgen.columns.model_columns import Field
from reportgen.columns.sample import Sample
from reportgen.core.arrays import Array
from reportgen.read.cells.labels import is_list, parse_labels
from reportgen.read.cells.spelling import as_number, loose

LIKE_A_MODEL = 0.4  # kappa; a 0/1 feature seldom agrees with the truth so well
_CLEARLY = 3.5  # standard errors


def row_labels(sample: Sample, column: str) -> Array:
    """Return each sampled row's label, loosely spelt; "" where it has none."""
    labels = parse_labels(sample.series(column), sample.spelling)
    assert labels is not None
    return np.array([loose(name or "")[:100] for name in labels.names])[labels.codes]


def are_words(classes: set[str]) -> bool:
    """Tell whether the classes are names that no feature would hold by chance, as it would 0 and 1 or yes and no."""
    return any(as_number(name) is None for name in classes - {"yes", "no", "y", "n", "是", "否"})


def mostly_classes(sample: Sample, column: str, classes: set[str]) -> bool:
    """Tell whether half the rows or more hold one of the classes. A model's other answers can be many and varied."""
    if is_list(sample.series(column)) or not sample.classes(column) & classes:
        return False
    return bool(np.isin(row_labels(sample, column), list(classes)).mean() >= 0.5)


def agreement(sample: Sample, column: str, truth: str) -> float:
    """Return Cohen's kappa of a column with the truth; 0 unless it is clearly above chance."""
    ours, theirs = row_labels(sample, column), row_labels(sample, truth)
    names, codes = np.unique(np.concatenate([ours, theirs]), return_inverse=True)
    shares = [np.bincount(half, minlength=len(names)) / len(ours) for half in np.split(codes, 2)]
    chance = float(shares[0] @ shares[1])
    gain = float(np.mean(ours == theirs)) - chance
    return gain / (1 - chance) if gain > _CLEARLY * np.sqrt(chance * (1 - chance) / len(ours)) + 1e-9 else 0.0


def _rank_correlation(one: Array, other: Array) -> float:
    known = ~(np.isnan(one) | np.isnan(other))
    ranks = [pl.Series(values[known]).rank().to_numpy() for values in (one, other)]
    return float(np.corrcoef(np.array(ranks))[0, 1]) if known.sum() > 2 and all(map(np.ptp, ranks)) else 0.0


def ranks_the_truth(sample: Sample, column: str, truth: Field) -> bool:
    """Tell whether a column holds numbers from 0 to 1 that clearly rise or fall with a truth of two classes."""
    if truth.kind != "label" or len(sample.classes(truth.column)) != 2:
        return False
    if (values := sample.numbers(column)) is None or not (sample.has_fractions(column) and sample.within_unit(column)):
        return False
    is_first = row_labels(sample, truth.column) == min(sample.classes(truth.column))
    return abs(_rank_correlation(values, is_first.astype(float))) >= max(0.25, _CLEARLY / len(values) ** 0.5)


def follows(sample: Sample, column: str, scores: str) -> bool:
    """Tell whether a column rises with some scores, as another model's would."""
    values, others = sample.numbers(column), sample.numbers(scores)
    return values is not None and others is not None and _rank_correlation(values, others) > 0.5


def restates_scores(sample: Sample, column: str, scores: Sequence[Field]) -> bool:
    """Tell whether a column follows from scores that are in use: as their logit, their complement or their highest."""
    if (values := sample.numbers(column)) is None:
        return bool(scores)  # a vector, with the same scores again
    for field in scores:
        known = [numbers for name in field.columns if (numbers := sample.numbers(name)) is not None]
        if not known:
            return True  # vectors, beside which one number is a summary
        forms = [*known[:50], np.max(known, axis=0), np.abs(known[0] - 0.5)]
        if any(abs(_rank_correlation(values, form)) > 0.999 for form in forms):
            return True
    return False
