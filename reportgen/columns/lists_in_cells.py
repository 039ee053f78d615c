"""Lists that are no sets of labels: all of a model's answers in one cell, and answers in lists of one."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from reportgen.columns.entity_cells import entity_cells
from reportgen.columns.label_sets import likely_separator
from reportgen.columns.model_columns import DESIGN_ROLES, ROW_OPTIONS
from reportgen.columns.sample import ColumnSample, locate
from reportgen.findings.of_columns import WholeVectors
from reportgen.options.columns import ColumnOptions
from reportgen.options.inputs import InputOptions
from reportgen.read.cells.labels import as_text, is_list, list_items
from reportgen.read.cells.numbers import as_lists
from reportgen.read.cells.spelling import Spelling, canonical
from reportgen.read.limits import MOST_RUNS
from reportgen.read.table import Chunk, Request, Segment, Table, join_chunks
from reportgen.words.messages import message

_ELLIPSIS = r"[\s,\[]\.\.\.[\s,\]]"  # that numpy and PyTorch print for the middle of a long array
_QUOTED = r"""'[^']*'|"[^"]*\""""
_BARE_POINT = re.compile(r"(?<=\d)\.$")  # numpy prints 1.0 as `1.`


def with_plain_cells(table: Table, spelling: Spelling, options: InputOptions) -> Table:
    """Return the table with a row for each example and a plain label in each cell, unless its lists are sets."""
    if options.reading.task in ("multilabel", "entities"):
        return table
    sample = ColumnSample(table, spelling)
    shown = _columns_named(table, options.columns.show, "show")
    lists = [column for column in table.columns if column not in shown and is_list(sample.series(column))]
    truth = _truth_column(sample, options.columns)
    if not lists or truth is None:
        return table

    if truth in lists and table.rows <= MOST_RUNS:
        whole = _with_every_row(sample)
        runs = _run_columns(whole, options.columns)
        if _has_whole_vectors(whole, truth, runs):
            return _a_row_for_each_item(whole, truth, lists, runs, options.columns)
    return _without_lists_of_one(sample, truth, lists)


def _columns_named(table: Table, wanted: Collection[str], role: str) -> list[str]:
    """Find the columns that an option names. A pattern, or a column of the truth file, is left to detection."""
    return [locate(table, name, role) for name in wanted if name in table.columns]


def _truth_column(sample: ColumnSample, given: ColumnOptions) -> str | None:
    if given.truth:
        return next(iter(_columns_named(sample.table, [given.truth], "truth")), None)
    return next(iter(sample.named("truth") or sample.named("weak_truth")), None)


# Whole vectors


def _with_every_row(sample: ColumnSample) -> ColumnSample:
    """Make a short table's sample whole. It is not, if the rows are spread over many part files."""
    table = sample.table
    if table.sample_is_whole:
        return sample
    return ColumnSample(table.with_rows(table.read(Request(table.columns))), sample.spelling)


def _run_columns(sample: ColumnSample, given: ColumnOptions) -> list[str]:
    """List the columns that say which model, fold or seed a row is of."""
    columns = []
    for role in DESIGN_ROLES:
        wanted = getattr(given, role)
        columns += sample.named(role) if wanted is None else _columns_named(sample.table, [wanted], role)
    return [column for column in dict.fromkeys(columns) if not is_list(sample.series(column))]


def _has_whole_vectors(sample: ColumnSample, truth: str, runs: list[str]) -> bool:
    """Tell whether each row is a whole run: the rows differ in their model or fold, or all have one long truth."""
    vectors = [tuple(map(str, items)) for items in list_items(sample.series(truth))]
    could_be_sets = all(len(set(items)) == len(items) and "..." not in map(str.strip, items) for items in vectors)
    if could_be_sets or entity_cells(sample, truth):
        return False
    if runs and pl.DataFrame([as_text(sample.series(column)) for column in runs]).n_unique() == sample.rows:
        return True
    return len(set(vectors)) == 1 and len(vectors[0]) > sample.rows


def _a_row_for_each_item(
    sample: ColumnSample, truth: str, lists: list[str], runs: list[str], given: ColumnOptions
) -> Table:
    """Give each item of the vectors a row. Other cells are of a whole run, and stay only if they may name it."""
    table = sample.table
    chunk = table.sample
    _refuse_abbreviated(chunk, truth)
    lengths = [len(items) for items in list_items(sample.series(truth))]
    source_rows = np.repeat(np.arange(sample.rows), lengths)

    named = [getattr(given, role) for role in ROW_OPTIONS]
    kept = {*runs, *named, *given.slice, *given.show}
    columns = {}
    for column in table.columns:
        if column in lists:
            is_needed = sample.role(column) in ("pred", "score") or column in (*given.pred, *given.score)
            items = _items_end_to_end(sample, column, lengths, is_needed)
            if items is not None:
                columns[column] = items
        elif column in kept:
            columns[column] = sample.series(column).gather(source_rows)

    if not runs and sample.rows > 1:
        name_column = next((column for column in table.columns if _could_name_models(sample, column)), None)
        names = sample.series(name_column) if name_column else pl.int_range(1, sample.rows + 1, eager=True)
        columns["model"] = names.gather(source_rows)
        kept.add(name_column)

    rows = Chunk(
        frame=pl.DataFrame(columns),
        place=lambda row: chunk.place(int(source_rows[row])),
        numbers=range(1, len(source_rows) + 1),
    )
    unread = [column for column in table.columns if column not in columns and column not in kept]
    unpacked = replace(table.with_rows(rows), unread=(*table.unread, *unread), row_bytes=0.0)
    return unpacked.with_notes(WholeVectors(files=[table.name]))


def _could_name_models(sample: ColumnSample, column: str) -> bool:
    return sample.is_unique(column) and not sample.is_numeric(column)


def _refuse_abbreviated(chunk: Chunk, column: str) -> None:
    """Refuse a vector that was printed without its middle."""
    cells = chunk.frame.get_column(column)
    if cells.dtype != pl.String:
        return
    abbreviated = cells.str.replace_all(_QUOTED, "").str.contains(_ELLIPSIS).arg_true()
    if len(abbreviated):
        raise chunk.error(abbreviated[0], column, message("read.abbreviated_vector"))


def _items_end_to_end(sample: ColumnSample, column: str, lengths: list[int], is_needed: bool) -> pl.Series | None:
    """Join the vectors of a column. If they are not as long as the truth's, refuse them, or else return None."""
    chunk = sample.table.sample
    _refuse_abbreviated(chunk, column)
    vectors = _cell_items(sample.series(column))
    for row, (items, length) in enumerate(zip(vectors, lengths, strict=True)):
        if len(items) == length:
            continue
        if not is_needed:
            return None
        problem = message("read.vector_of_other_length", size=len(items), length=length)
        raise chunk.error(row, column, problem)
    return pl.Series([item for items in vectors for item in items], dtype=pl.String)


def _cell_items(cells: pl.Series) -> list[list[str | None]]:
    """Return each cell's items as text. Those of a matrix, such as scores for each class, are its rows."""
    vectors: list[list[str | None]] = []
    for cell, items in zip(cells, list_items(cells), strict=True):
        if isinstance(cell, str) and re.match(r"[^\[]*\[\s*\[", cell):
            items = list(re.findall(r"\[[^\[\]]*\]", cell))
        vectors.append([None if item is None else _BARE_POINT.sub("", canonical(str(item))) for item in items])
    return vectors


# Lists of one


@dataclass(frozen=True)
class _OnlyItems(Segment):
    """Rows in which some columns hold lists of one, read as their items."""

    inner: Segment
    columns: frozenset[str]

    def __len__(self) -> int:
        return len(self.inner)

    @property
    def needs_parsing(self) -> bool:
        return self.inner.needs_parsing

    def cut(self, start: int, stop: int) -> "_OnlyItems":
        return replace(self, inner=self.inner.cut(start, stop))

    def read(self, request: Request) -> Chunk:
        chunk = self.inner.read(replace(request, numeric=request.numeric - self.columns))
        unwrapped = [_only_items(cells) for cells in chunk.frame if cells.name in self.columns]
        return replace(chunk, frame=chunk.frame.with_columns(unwrapped))


def _without_lists_of_one(sample: ColumnSample, truth: str, lists: list[str]) -> Table:
    """Read lists that never have a second item as that item, unless the truth holds sets."""
    table = sample.table
    if truth in lists or likely_separator(sample.labels(truth)).separator or sample.series(truth).has_nulls():
        return table
    singles = frozenset(column for column in lists if _never_has_second_item(table, column))
    if not singles:
        return table
    if table.is_in_memory:
        whole = [_OnlyItems(segment, singles).read(Request(table.columns)) for segment in table.segments]
        return table.with_rows(join_chunks(whole))
    return replace(table, segments=tuple(_OnlyItems(segment, singles) for segment in table.segments))


def _never_has_second_item(table: Table, column: str) -> bool:
    """Check the sample, and then all rows, since a set of several labels can be rare."""

    def longest(chunk: Chunk) -> int:
        cells = chunk.frame.get_column(column)
        if cells.dtype != pl.String:
            return int(as_lists(cells).list.len().fill_null(0).to_numpy().max(initial=0))
        return max(map(len, list_items(cells.unique())), default=0)

    dtype = table.sample.frame.get_column(column).dtype
    if isinstance(dtype, pl.List) and isinstance(dtype.inner, pl.Struct):
        return False  # Its fields are columns already.
    if longest(table.sample) != 1:
        return False
    return table.sample_is_whole or all(longest(part.read(Request((column,)))) <= 1 for part in table.parts())


def _only_items(cells: pl.Series) -> pl.Series:
    """Take the item out of each list. An empty list is a missing cell."""
    if isinstance(cells.dtype, pl.List | pl.Array):
        items = as_lists(cells).list.first()
        is_wrapped_twice = items.dtype.is_nested() and as_lists(items).list.len().fill_null(0).le(1).all()
        return _only_items(items) if is_wrapped_twice else items
    texts = as_text(cells)
    distinct = texts.drop_nulls().unique()
    only_items = [str(items[0]) if items else None for items in list_items(distinct)]
    return texts.replace(distinct, pl.Series(only_items, dtype=pl.String))
