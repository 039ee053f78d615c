"""The confusion matrices."""

from collections.abc import Iterator

from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.measured import Analysis
from reportgen.core.arrays import amounts
from reportgen.results.records import Matrix


def matrices(analysis: Analysis) -> Iterator[Matrix]:
    """List the confusion matrix of each model that has one."""
    for metrics in analysis.models.values():
        if matrix := matrix_of(metrics):
            yield matrix


def matrix_of(metrics: ScopeMetrics) -> Matrix | None:
    """Make the record of a scope's confusion matrix, if it has one."""
    confusion = metrics.summary.confusion
    if confusion is None:
        return None
    answered = confusion.answered()
    counts = amounts(metrics.per_run(answered.mass))
    cells = list(zip(answered.truth.tolist(), answered.pred.tolist(), counts, strict=True))
    unanswered = amounts(metrics.per_run(confusion.unanswered))
    return Matrix(model=metrics.scope.model, cells=cells, unanswered=unanswered if any(unanswered) else [])
