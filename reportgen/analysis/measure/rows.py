"""Cuts a batch into groups, and shows its rows to the metrics. Every pass over the rows uses these."""

from collections.abc import Iterator

from reportgen.analysis.measure.planning import Plan
from reportgen.core.arrays import Array
from reportgen.core.grouping import rows_by_code
from reportgen.core.row_means import RowData
from reportgen.dataset.batch import Batch, Model, Scope


def group_rows(run: Scope, batch: Batch) -> Iterator[dict[Scope, Array]]:
    """Yield, for each column that groups a run's rows, the indices of the rows of each group that has any."""
    for column, codes in batch.groups.items():
        yield {
            run._replace(by=column, group=group): rows for group, rows in enumerate(rows_by_code(codes)) if len(rows)
        }


def row_data(plan: Plan, model: Model, batch: Batch) -> RowData:
    """Show a batch as the metrics see it."""
    return RowData(
        task=plan.setup.task,
        truth=batch.truth,
        pred=batch.pred,
        is_known=batch.is_known,
        scores=batch.scores,
        scored=model.scored,
        probabilities=model.probabilities,
        majority=batch.majority,
        value=batch.value,
        ratings=batch.ratings,
        positive=plan.setup.positive,
    )


def row_values(plan: Plan, model: Model, batch: Batch) -> dict[str, Array]:
    """Return each row's value for the metrics that are means over rows, as far as the data can give them."""
    rows = row_data(plan, model, batch)
    by_metric = {}
    for metric, mean in plan.row_means.items():
        values = mean.values(rows)
        if values is not None:
            by_metric[metric] = values
    return by_metric
