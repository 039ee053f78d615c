"""Rows of TP, FP, FN and TN: a 2x2 matrix for each model, fold or run."""

from dataclasses import replace

import numpy as np
import polars as pl

from reportgen.columns.counts.cells import Counts, read_counts
from reportgen.columns.groups.design import find_design
from reportgen.columns.groups.row_groups import RowGroups
from reportgen.columns.model_columns import DESIGN_ROLES, Field
from reportgen.columns.sample import ColumnSample
from reportgen.core.arrays import Array
from reportgen.findings.of_columns import SummaryRows
from reportgen.options.inputs import InputOptions
from reportgen.read.cells.labels import as_text
from reportgen.read.cells.numbers import parse_numbers
from reportgen.read.matrices.as_tables import OUTCOMES
from reportgen.read.table import Chunk, Request
from reportgen.read.vocabulary import SUMMARIES, plain
from reportgen.words.messages import message, quoted

_NEGATIVE_OF = {"1": "0", "0": "1", "negative": "positive"}


def has_outcome_rows(sample: ColumnSample) -> bool:
    """Tell whether a table has columns for TP, FP, FN and TN, and none for the truth."""
    return not sample.named("truth") and all(map(sample.named, OUTCOMES))


def claim_outcomes(sample: ColumnSample) -> list[str]:
    """Claim a column for each of OUTCOMES. Refuse one that the header has twice, as for training and test rows."""
    columns = [sample.named(outcome)[0] for outcome in OUTCOMES]
    for column in columns:
        if column in sample.table.repeated:
            raise sample.table.error(message("columns.repeated_header", column=quoted(column)))
    sample.claim(columns)
    return columns


def read_outcome_rows(sample: ColumnSample, options: InputOptions) -> Counts:
    """Read each row as the four cells of a confusion matrix."""
    table = sample.table
    columns = claim_outcomes(sample)
    chunk = table.read(Request(table.columns))
    chunk = without_summaries(sample, chunk, _find_summaries(sample, chunk, columns))
    groups = _find_groups(sample, options)
    _check_rows_are_told_apart(sample, chunk, groups)
    matrix_count = chunk.frame.height
    if matrix_count > 1 and not groups:
        row_numbers = pl.int_range(1, matrix_count + 1).alias("row")
        chunk = replace(chunk, frame=chunk.frame.with_columns(row_numbers))
        groups["dataset"] = Field.made_up("row")

    positive = options.reading.positive or "positive"
    negative = _NEGATIVE_OF.get(positive.casefold(), "negative")
    # The cells are in the order of OUTCOMES.
    return Counts(
        rows=chunk.take(np.repeat(np.arange(matrix_count), len(OUTCOMES))),
        truth=[positive, negative, positive, negative] * matrix_count,
        pred=[positive, positive, negative, negative] * matrix_count,
        counts=read_counts(chunk, columns, gaps_are_zero=False).ravel(),
        groups=groups,
        roles={"count": columns},
    )


def _find_summaries(sample: ColumnSample, chunk: Chunk, columns: list[str]) -> Array:
    """Mark rows called Total or Mean, which would count the others twice.

    A model can have such a word too, as one that averages others does. Its counts tell it apart.
    """
    names = {column: np.array([plain(cell or "") for cell in as_text(chunk.frame[column])]) for column in sample.free()}
    is_summary = np.zeros(chunk.frame.height, dtype=bool)
    for cells in names.values():
        is_summary |= np.isin(cells, list(SUMMARIES))
    is_ordinary = ~is_summary

    keys = [cells for column, cells in names.items() if sample.role(column) or not sample.is_numeric(column)]
    counts = np.array([parse_numbers(chunk.frame[column], ())[0] for column in columns]).T
    for row in np.flatnonzero(is_summary):
        # A mean of one model's folds is of the rows with that model's name.
        is_peer = is_ordinary.copy()
        for cells in keys:
            if cells[row] in cells[is_ordinary]:
                is_peer &= cells == cells[row]
        is_summary[row] = not _counts_its_own(counts[row], counts[is_peer])
    return is_summary


def _counts_its_own(counts: Array, peers: Array) -> bool:
    """Tell whether four counts are whole, are of as many examples as a peer's, and are not the peers' rounded mean."""
    if (counts != np.floor(counts)).any() or counts.sum() not in peers.sum(axis=1):
        return False
    return bool((np.abs(counts - peers.mean(axis=0)) >= 1).any())


def without_summaries(sample: ColumnSample, chunk: Chunk, is_summary: Array) -> Chunk:
    """Leave out the marked rows, with a note, unless there are no others."""
    if not is_summary.any() or is_summary.all():
        return chunk
    sample.notes.append(SummaryRows(files=[sample.table.name]))
    return chunk.take(np.flatnonzero(~is_summary))


def _find_groups(sample: ColumnSample, options: InputOptions) -> dict[str, Field]:
    """Claim the columns that say which model, fold or data set each row's matrix is of."""
    groups = RowGroups(sample, options.columns, DESIGN_ROLES)
    groups.take_first("model", sample.named("model"))
    groups.take_first("fold", sample.named("fold"))
    if "fold" in groups:
        groups.take_first("repeat", sample.named("repeat"))
    find_design(groups, sample.free(), options.reading, keep_constant=True)
    return groups.fields


def _check_rows_are_told_apart(sample: ColumnSample, chunk: Chunk, groups: dict[str, Field]) -> None:
    """Refuse rows that the groups do not tell apart, if a column without a role may."""
    keys = [as_text(chunk.frame.get_column(field.column)) for field in groups.values()]
    distinct_rows = pl.DataFrame(keys).n_unique() if keys else 1
    if distinct_rows == chunk.frame.height:
        return
    texts = [column for column in sample.free() if not sample.is_numeric(column)]
    unique = [column for column in sample.free() if sample.is_unique(column) and not sample.is_index(column)]
    if candidates := texts or unique or sample.unfamiliar():
        raise sample.table.error(message("columns.matrices_of_what", column=quoted(candidates[0])))
