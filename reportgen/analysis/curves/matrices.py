"""The confusion matrices."""

from collections.abc import Iterator

from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.measured import Analysis
from reportgen.core import matches
from reportgen.core.arrays import amounts, tally
from reportgen.core.matches import SpanCounts
from reportgen.results.records import EntityErrors, Matrix


def matrices(analysis: Analysis) -> Iterator[Matrix]:
    """List the confusion matrix of each model that has one."""
    for metrics in analysis.models.values():
        if matrix := matrix_of(metrics):
            yield matrix


def matrix_of(metrics: ScopeMetrics) -> Matrix | None:
    """Make the record of a scope's confusion matrix, if it has one."""
    if metrics.summary.spans is not None:
        return _matrix_of_entities(metrics, metrics.summary.spans)
    confusion = metrics.summary.confusion
    if confusion is None:
        return None
    answered = confusion.answered()
    counts = amounts(metrics.per_run(answered.mass))
    cells = list(zip(answered.truth.tolist(), answered.pred.tolist(), counts, strict=True))
    unanswered = amounts(metrics.per_run(confusion.unanswered))
    return Matrix(model=metrics.scope.model, cells=cells, unanswered=unanswered if any(unanswered) else [])


def _matrix_of_entities(metrics: ScopeMetrics, spans: SpanCounts) -> Matrix:
    """Make the record of the matrix of types, with its row and column for "none", and the errors by kind."""
    confusion = spans.confusion
    none = confusion.size - 1
    mass = metrics.per_run(confusion.mass)
    is_only_true = confusion.pred == none
    is_only_predicted = confusion.truth == none
    has_both = ~is_only_true & ~is_only_predicted
    cells = zip(
        confusion.truth[has_both].tolist(), confusion.pred[has_both].tolist(), amounts(mass[has_both]), strict=True
    )
    kinds = amounts(metrics.per_run(spans.kinds))
    return Matrix(
        model=metrics.scope.model,
        cells=list(cells),
        entities=EntityErrors(
            only_true=amounts(tally(confusion.truth[is_only_true], mass[is_only_true], none)),
            only_predicted=amounts(tally(confusion.pred[is_only_predicted], mass[is_only_predicted], none)),
            right=kinds[matches.RIGHT],
            wrong_type=kinds[matches.WRONG_TYPE],
            wrong_boundary=kinds[matches.TRUE_WRONG_BOUNDARY],
            predicted_wrong_boundary=kinds[matches.PREDICTED_WRONG_BOUNDARY],
            missed=kinds[matches.MISSED],
            spurious=kinds[matches.SPURIOUS],
        ),
    )
