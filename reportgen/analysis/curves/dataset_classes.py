"""Data sets that have different classes. Each is a task of its own, with its own matrices and per-class rates."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from reportgen.analysis.curves.matrices import matrix_of
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.measured import Analysis
from reportgen.catalogue import Reason, parse_name
from reportgen.core.arrays import amount
from reportgen.core.counts import without_slopes
from reportgen.core.metrics import value_of
from reportgen.results.records import DatasetClasses, Estimate, Matrix

# A rare class can be absent by chance. These tell that from another set of classes.
_LEAST_EXPECTED_ROWS = 5  # of one absent class
_LEAST_ABSENT_SHARE = 0.25  # of all rows, in the absent classes together

_RATES: dict[str, Reason] = {"precision": "never_predicted", "recall": "no_positives", "f1": "no_positives"}


def have_different_classes(analysis: Analysis) -> bool:
    """Tell whether some data set lacks classes of the others, and not by chance."""
    datasets = analysis.setup.study.datasets
    if datasets is None or not analysis.setup.task.has_rival_scores:
        return False
    for model, metrics in analysis.models.items():
        shares = metrics.summary.support.rows / metrics.summary.total.rows
        for dataset in analysis.groups(model, datasets).values():
            absent_shares = shares[dataset.summary.support.rows == 0]
            is_any_missed = (absent_shares * dataset.rows >= _LEAST_EXPECTED_ROWS).any()
            if is_any_missed or absent_shares.sum() >= _LEAST_ABSENT_SHARE:
                return True
    return False


def classes_by_dataset(analysis: Analysis) -> Iterator[DatasetClasses]:
    """Describe each data set by its own classes: those that it has, and those that are predicted in it."""
    datasets = analysis.setup.study.datasets
    assert datasets is not None
    by_model = [analysis.groups(model, datasets) for model in analysis.models]
    for place, name in enumerate(datasets.names):
        scopes = [groups[place] for groups in by_model if place in groups]
        present: set[int] = set()
        for metrics in scopes:
            present.update(np.flatnonzero(metrics.summary.support.rows).tolist(), metrics.summary.only_predicted)
        labels = sorted(present)
        matrices = [matrix_of(metrics) for metrics in scopes]
        yield DatasetClasses(
            group=name,
            classes=[analysis.setup.classes[label] for label in labels],
            matrices=[_renumbered(matrix, labels) for matrix in matrices if matrix is not None],
            estimates=[estimate for metrics in scopes for estimate in _estimates(analysis, metrics, labels)],
        )


def _renumbered(matrix: Matrix, labels: list[int]) -> Matrix:
    """Number a matrix's classes by their places among these."""
    place = {label: at for at, label in enumerate(labels)}
    cells = [(place[truth], place[predicted], count) for truth, predicted, count in matrix.cells]
    unanswered = [matrix.unanswered[label] for label in labels] if matrix.unanswered else []
    return replace(matrix, cells=cells, unanswered=unanswered)


def _estimates(analysis: Analysis, metrics: ScopeMetrics, labels: list[int]) -> Iterator[Estimate]:
    """List the support, the precision, the recall and the F1 of each of these classes in one data set."""
    model = metrics.scope.model
    names = analysis.setup.classes
    support = metrics.per_run(metrics.summary.support.mass)
    for label in labels:
        yield Estimate(model=model, metric="support", value=amount(support[label]), label=names[label])

    counts = metrics.summary.class_counts
    if counts is None:
        return
    for metric, reason in _RATES.items():
        values = value_of(parse_name(metric), without_slopes(counts.mass)).value
        for label in labels:
            blank = Estimate(model=model, metric=metric, value=None, label=names[label])
            is_defined = not np.isnan(values[label])
            yield replace(blank, value=float(values[label])) if is_defined else replace(blank, reason=reason)
