"""What the forms of counts share: reading counts, and making a long table of them."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from reportgen.batch import Array
from reportgen.errors import quoted
from reportgen.inputs import cells, numeric_cells
from reportgen.inputs.layout.records import Field, Layout, Output
from reportgen.inputs.limits import LARGEST_AMOUNT
from reportgen.inputs.table import Chunk, Table

_TRUTH, _PRED, _COUNT = "true class", "predicted class", "count of cell"


def read_counts(chunk: Chunk, columns: Sequence[str], gaps_are_zero: bool) -> Array:
    """(rows, columns). Parsed as one run of cells, so that all agree on what a dot or a comma means."""
    run = pl.concat([cells.text(chunk.frame.get_column(column)).alias("cell") for column in columns])
    values, unread = numeric_cells.parse_numbers(run, (), whole=True)
    if gaps_are_zero:  # as a pivot table leaves them
        values = np.where((run.str.strip_chars().fill_null("") == "").to_numpy(), 0.0, values)
    is_count = (
        (values >= 0)
        & (values <= LARGEST_AMOUNT)
        & (values == np.floor(values))
        & ~run.str.contains("%").fill_null(False).to_numpy()
    )
    for at in [*unread[:1], *np.flatnonzero(~is_count)[:1]]:
        column, row = divmod(int(at), chunk.frame.height)
        why = (
            ""
            if len(unread) or not np.isfinite(values[at])
            else " Shares and percentages have lost the number of examples, which intervals need."
        )
        problem = f"{quoted(run[int(at)] or '')} is not a count.{why} Give whole counts, 0 or more."
        raise chunk.fault(row, columns[column], problem)
    return values.reshape(len(columns), -1).T


def counted_table(
    table: Table, chunk: Chunk, rows: Array, truth: list[str], pred: list[str], counts: Array, others: dict[str, Field]
) -> tuple[Table, Layout]:
    kept = chunk.take(rows)
    series = [pl.Series(_TRUTH, truth, pl.String), pl.Series(_PRED, pred, pl.String), pl.Series(_COUNT, counts)]
    frame = pl.DataFrame([*series, *(kept.frame.get_column(field.columns[0]) for field in others.values())])
    truth_field, pred_field, count = (Field("label", (column,), "position") for column in (_TRUTH, _PRED, _COUNT))
    layout = Layout(truth_field, (Output(None, pred_field, None),), others | {"count": count})
    return table.holding(Chunk(frame, kept.place)), layout
