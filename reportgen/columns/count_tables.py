"""Tables of counts, which become a long table of counted rows. `matrix.py` reads those that are matrices."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from reportgen.columns.design import find_design
from reportgen.columns.groups import given_groups
from reportgen.columns.model_columns import Field
from reportgen.columns.sample import Sample
from reportgen.core.arrays import Array
from reportgen.errors import InputError
from reportgen.findings import of_columns
from reportgen.options.inputs import InputOptions
from reportgen.read.cells.labels import as_text
from reportgen.read.cells.numbers import parse_numbers, thousands_marks
from reportgen.read.limits import LARGEST_AMOUNT
from reportgen.read.matrices.as_tables import OUTCOMES
from reportgen.read.table import Chunk, Request
from reportgen.read.vocabulary import SUMMARIES, plain
from reportgen.words.messages import quoted, tr

_GROUPS = ("model", "fold", "repeat", "dataset", "seed", "split")


class Counts(NamedTuple):
    """The cells of confusion matrices, one to a row."""

    rows: Chunk  # the row of the table that each cell is in
    truth: list[str]
    pred: list[str]
    counts: Array
    groups: dict[str, Field]
    roles: dict[str, list[str]]  # of the table's other columns


def read_counts(chunk: Chunk, columns: Sequence[str], gaps_are_zero: bool) -> Array:
    """Read whole counts as (rows, columns). They are parsed in one run, so that all agree on what a dot means."""
    cells = pl.concat([as_text(chunk.frame.get_column(column)).alias("cell") for column in columns])

    def error(at: int, problem: str) -> InputError:
        column, row = divmod(at, chunk.frame.height)
        return chunk.error(row, columns[column], problem)

    values, unread = parse_numbers(cells, (), thousands_marks(cells, error, whole=True, delimiter=""))
    if gaps_are_zero:  # as a pivot table leaves them
        values = np.where((cells.str.strip_chars().fill_null("") == "").to_numpy(), 0.0, values)
    is_percentage = cells.str.contains("%").fill_null(False).to_numpy()
    is_count = (values >= 0) & (values <= LARGEST_AMOUNT) & (values == np.floor(values)) & ~is_percentage
    if not is_count.all():
        at = int(unread[0] if len(unread) else is_count.argmin())
        problem = tr("{cells} is not a count.", cells=quoted(cells[at] or ""))
        if np.isfinite(values[at]):
            problem += tr(" Shares and percentages have lost the number of examples, which intervals need.")
        raise error(at, tr("{problem} Give whole counts, 0 or more.", problem=problem))
    return values.reshape(len(columns), -1).T


def _row_groups(sample: Sample, chunk: Chunk, options: InputOptions) -> dict[str, Field]:
    """Find the columns that say which model, fold or data set each row's matrix is of."""
    groups = given_groups(sample, options, _GROUPS)
    for role in ("model", "fold", "repeat"):
        if (
            getattr(options.columns, role) is None
            and (named := sample.named(role))
            and (role != "repeat" or "fold" in groups)
        ):
            groups[role] = Field("label", (named[0],), "name")
            sample.claim(named[:1])
    groups |= find_design(sample, options, groups, sample.free(), keep_constant=True)
    keys = [as_text(chunk.frame.get_column(field.column)) for field in groups.values()]
    is_told_apart = chunk.frame.height == (pl.DataFrame(keys).n_unique() if keys else 1)
    texts = [column for column in sample.free() if not sample.is_numeric(column)]
    rest = texts or [c for c in sample.free() if sample.is_unique(c) and not sample.is_index(c)] or sample.unfamiliar()
    if rest and not is_told_apart:
        raise sample.table.error(
            tr(
                "each row is a confusion matrix, but of what? Say what column {rest} names, with {option:model}, "
                "{option:fold} or {option:dataset}.",
                rest=quoted(rest[0]),
            ),
        )
    return groups


def _without_summaries(sample: Sample, chunk: Chunk) -> Chunk:
    """Leave out rows called Total or Mean, which would count the others twice."""
    names = [as_text(chunk.frame.get_column(column)) for column in sample.free()]
    is_summary = np.array([[plain(cell or "") in SUMMARIES for cell in cells] for cells in names]).any(axis=0)
    if not is_summary.any() or is_summary.all():
        return chunk
    sample.notes.append(of_columns.SummaryRows(files=[sample.table.name]))
    return chunk.take(np.flatnonzero(~is_summary))


def read_outcome_rows(sample: Sample, options: InputOptions) -> Counts:
    """Read rows of TP, FP, FN and TN: a 2x2 matrix for each model, fold or run."""
    columns = [sample.named(outcome)[0] for outcome in OUTCOMES]
    sample.claim(columns)
    if (by_class := sample.named("weak_truth")) and len(sample.labels(by_class[0])) > 1:
        raise sample.table.error(
            tr(
                "these counts are for each class against the rest, which does not say what was confused with what. "
                "Give the confusion matrix, or the rows.",
            ),
        )
    chunk = _without_summaries(sample, sample.table.read(Request(sample.table.columns)))
    groups, size = _row_groups(sample, chunk, options), chunk.frame.height
    if size > 1 and not groups:
        chunk = Chunk(chunk.frame.with_columns(pl.int_range(1, size + 1).alias("row")), chunk.place, chunk.numbers)
        groups["dataset"] = Field("label", ("row",), "position", pattern="")
    yes = options.reading.positive or "positive"
    no = {"1": "0", "0": "1", "negative": "positive"}.get(yes, "negative")
    counts = read_counts(chunk, columns, gaps_are_zero=False).ravel()
    rows = chunk.take(np.repeat(np.arange(size), 4))
    return Counts(rows, [yes, no, yes, no] * size, [yes, yes, no, no] * size, counts, groups, {"count": columns})
