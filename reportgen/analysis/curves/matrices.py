"""The confusion matrices."""

from collections.abc import Iterator

from reportgen.analysis.measured import Analysis
from reportgen.core.arrays import amounts
from reportgen.core.counts import Confusion
from reportgen.results.records import Matrix


def matrices(analysis: Analysis) -> Iterator[Matrix]:
    """List the confusion matrix of each model that has one."""
    for model, metrics in analysis.models.items():
        confusion = metrics.summary.counts
        if not isinstance(confusion, Confusion):
            continue
        answered = confusion.answered()
        counts = amounts(metrics.per_run(answered.mass))
        cells = list(zip(answered.truth.tolist(), answered.pred.tolist(), counts, strict=True))
        unanswered = amounts(metrics.per_run(confusion.unanswered))
        yield Matrix(model=model, cells=cells, unanswered=unanswered if any(unanswered) else [])
