"""Finding the column that says how many examples each row stands for."""

import polars as pl

from reportgen.columns.groups.row_groups import RowGroups
from reportgen.columns.outputs import Outputs
from reportgen.columns.sample import ColumnSample
from reportgen.read.cells.labels import as_text
from reportgen.read.table import Request
from reportgen.words.messages import message, quoted


def find_count_column(groups: RowGroups, unexplained: list[str], outputs: Outputs) -> None:
    """Claim the counts of a table whose rows never repeat, as in `y_true,y_pred,n`.

    `unexplained` are the columns whose names suggest nothing. If there are any, ask instead of guessing.
    """
    if outputs.truth.holds_entities:  # Sentences never repeat, and a number beside them counts their tokens.
        return
    sample = groups.sample
    unexplained_numbers = list(filter(sample.is_numeric, unexplained))
    # Scores and sets of labels seldom repeat anyway, so rows that never do are no sign of counts.
    if unexplained_numbers and outputs.scores:
        return
    named = list(filter(sample.is_numeric, sample.named("count")))
    if outputs.truth.holds_sets and not named:
        return
    candidates = named or [column for column in unexplained_numbers if not sample.has_fractions(column)]
    if not candidates:
        return

    amounts = {*unexplained_numbers, *named}
    keys = [column for column in sample.table.columns if column not in amounts and not sample.is_index(column)]
    if unexplained and any(map(sample.is_unique, keys)):
        return
    if not _rows_never_repeat(sample, keys):
        return
    if unexplained:
        raise sample.table.error(message("columns.could_be_counts", column=quoted(candidates[0])))
    groups.take_first("count", candidates)


def _rows_never_repeat(sample: ColumnSample, columns: list[str]) -> bool:
    """Tell whether these columns tell all rows apart. The whole table is read only if the sample does not say no."""
    table = sample.table
    if not _are_distinct(table.sample.frame, columns):
        return False
    return _are_distinct(table.read(Request(tuple(columns))).frame, columns)


def _are_distinct(frame: pl.DataFrame, columns: list[str]) -> bool:
    texts = frame.select(as_text(frame.get_column(column)) for column in columns)
    return texts.n_unique() == frame.height
