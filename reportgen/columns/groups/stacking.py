"""Models that are stacked in one table, under a column of any name. The same examples come once for each value.

The rules differ in how they know that examples are the same. `_RULES` has their order.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import polars as pl

from reportgen.columns.groups.row_groups import RowGroups
from reportgen.columns.model_columns import DESIGN_ROLES, NO_PATTERN, SAMPLE, Field
from reportgen.columns.sample import ColumnSample
from reportgen.findings.of_columns import StackedRows
from reportgen.identity import FIRST_TRUTHS, is_irregular
from reportgen.read.cells.labels import as_ids
from reportgen.read.limits import MOST_MODELS
from reportgen.read.table import Request
from reportgen.read.vocabulary import SAMPLE_WORDS, SEED_WORDS, words_of

_MOST_CANDIDATES = 12
_MOST_SHORTLISTED = 60
_FEWEST_EXAMPLES = 4
_FEWEST_TEXT_IDS = 10
_MOST_TEXT_ID_COLUMNS = 2
_LEAST_SHARE_PRESENT = 0.9  # A model may have failed on a few examples.
_MOST_BREAKS_PER_VALUE = 16
_ROWS_READ = 100_000
_MOST_ROWS_WITHOUT_IDS = 2_000_000


class _Stacking(NamedTuple):
    """How a table repeats its examples."""

    columns: tuple[str, ...]  # Each example comes once for each combination of their values.
    ids: str | None  # the column that names the examples; None if their order does


@dataclass(frozen=True, kw_only=True)
class _Search:
    """What the rules choose from."""

    sample: ColumnSample
    truth: str
    ids: str | None  # the id column, if one is known
    design: list[str]  # the columns that are known to repeat the examples
    value_counts: dict[str, int]  # of each free column, how many distinct values the sample has
    candidates: list[str]  # the columns that could stack the rows


def _same_ids(search: _Search) -> _Stacking | None:
    """`setup`, where each `id` comes once for each setup."""
    if search.ids is None:
        return None
    return _stacking_by_ids(search, search.ids)


def _same_texts(search: _Search) -> _Stacking | None:
    """`setup`, where each `question` comes once for each setup."""
    sample = search.sample

    def could_repeat_examples(value_count: int) -> bool:
        may_repeat = value_count < sample.rows or not sample.table.sample_is_whole
        return value_count >= _FEWEST_TEXT_IDS and may_repeat

    varied = [column for column, count in search.value_counts.items() if could_repeat_examples(count)]
    texts = [column for column in varied[:_MOST_CANDIDATES] if not sample.is_numeric(column)]
    for ids in texts[:_MOST_TEXT_ID_COLUMNS]:
        if stacking := _stacking_by_ids(search, ids):
            return stacking
    return None


def _same_order_of_truths(search: _Search) -> _Stacking | None:
    """`setup` without any ids, where each setup has the same truths in the same irregular order."""
    sample = search.sample
    if sample.table.rows > _MOST_ROWS_WITHOUT_IDS:
        return None
    candidates = [column for column in search.candidates if _is_laid_out(sample, column)]
    if not candidates:
        return None
    frame = _read(sample, [search.truth, *candidates], ids=None)
    for column in candidates:
        if _repeats_truths(frame, column, search.truth):
            return _Stacking(columns=(column,), ids=None)
    return None


# A rule returns the stacking that it can prove, or None to leave it to the next.
_RULES: tuple[Callable[[_Search], _Stacking | None], ...] = (
    _same_ids,
    _same_texts,
    _same_order_of_truths,
)


def find_stacking(groups: RowGroups, truth: Field, slices: Collection[str]) -> bool:
    """Add the columns that stack the rows to the groups, and tell whether there are any."""
    if "count" in groups or truth.kind != "label":
        return False
    only_samples = groups.options.model == "" or "cluster" in groups
    search = _start_search(groups, truth.column, slices, only_samples)
    if not search.candidates:
        return False
    for rule in _RULES:
        if stacking := rule(search):
            _claim(groups, stacking)
            return True
    return False


def _start_search(groups: RowGroups, truth: str, slices: Collection[str], only_samples: bool) -> _Search:
    """Gather what the rules need to know of the free columns. With `only_samples`, no column may name models."""
    sample = groups.sample
    free = [column for column in sample.free(in_truth_file=False) if column not in slices]
    flat = [column for column in free if not sample.series(column).dtype.is_nested()]
    of_samples = [column for column in flat if is_named_like_sample(sample, column)]
    value_counts = {column: sample.series(column).n_unique() for column in flat if of_samples or not only_samples}
    ids = groups.fields["id"].column if "id" in groups else None
    candidates = [column for column in of_samples if value_counts[column] > 1 and not sample.is_unique(column)]
    if not only_samples:
        candidates += _candidates(sample, value_counts, ids)
    return _Search(
        sample=sample,
        truth=truth,
        ids=ids,
        design=groups.columns(*DESIGN_ROLES),
        value_counts=value_counts,
        candidates=list(dict.fromkeys(candidates)),
    )


def _candidates(sample: ColumnSample, value_counts: dict[str, int], ids: str | None) -> list[str]:
    """List the columns that have a few values and no gap, those of text first."""
    most_values = min(MOST_MODELS, sample.rows // _FEWEST_EXAMPLES)
    columns = [column for column, count in value_counts.items() if 1 < count <= most_values]
    columns = [column for column in columns if not sample.series(column).has_nulls() and sample.role(column) != "other"]
    if not _can_try_every_column(sample, ids):
        columns = [column for column in columns if _is_laid_out(sample, column)]
    texts_first = sorted(columns[:_MOST_SHORTLISTED], key=sample.is_numeric)
    return texts_first[:_MOST_CANDIDATES]


def _can_try_every_column(sample: ColumnSample, ids: str | None) -> bool:
    """Tell whether the table is cheap to read, or has ids that are seen to repeat."""
    if sample.table.sample_is_whole:
        return True
    if ids is None:
        return False
    return sample.table.rows <= _ROWS_READ or not sample.is_unique(ids)


def _is_laid_out(sample: ColumnSample, column: str) -> bool:
    """Tell whether a column's values come in long runs, or in turn, as a feature's do not."""
    cells = sample.series(column)
    value_count = cells.n_unique()
    breaks_in_runs = (cells != cells.shift()).sum()
    breaks_in_turns = (cells != cells.shift(value_count)).sum()
    return min(breaks_in_runs, breaks_in_turns) <= _MOST_BREAKS_PER_VALUE * value_count


def _stacking_by_ids(search: _Search, ids: str) -> _Stacking | None:
    """Find the one or two columns for whose every value each example comes once, with one truth."""
    truth = search.truth
    candidates = [column for column in search.candidates if column != ids]
    frame = _read(search.sample, [ids, truth, *search.design, *candidates], ids)

    key = [ids, *search.design]
    examples = _count_distinct(frame, *key)
    if examples == frame.height:
        return None
    if _count_distinct(frame, ids) < _FEWEST_EXAMPLES or _count_distinct(frame, truth) < 2:
        return None
    has_one_truth_each = _count_distinct(frame, *key, truth) == examples
    if not has_one_truth_each:
        return None

    for columns in (*combinations(candidates, 1), *combinations(candidates, 2)):
        # Sampling may stop early for some items, but a model answers nearly all of them.
        complete = [column for column in columns if not is_named_like_sample(search.sample, column)]
        combinations_due = _count_distinct(frame, *complete) if complete else 1
        present = frame.height if len(complete) == len(columns) else _count_distinct(frame, *key, *complete)
        is_nearly_complete = present >= _LEAST_SHARE_PRESENT * examples * combinations_due
        if is_nearly_complete and _count_distinct(frame, *key, *columns) == frame.height:
            return _Stacking(columns=columns, ids=ids)
    return None


def _repeats_truths(frame: pl.DataFrame, column: str, truth: str) -> bool:
    """Tell whether every value of a column has the same truths, in the same irregular order."""
    rows_per_value = frame.get_column(column).unique_counts()
    if rows_per_value.n_unique() != 1:
        return False
    first, *others = (part.get_column(truth) for part in frame.partition_by(column))
    if not others or not all(map(first.equals, others)):
        return False
    return is_irregular(first.head(FIRST_TRUTHS).hash())


def _read(sample: ColumnSample, columns: Sequence[str], ids: str | None) -> pl.DataFrame:
    """Read some columns. Of a large table with ids, keep all the rows of some examples."""
    table = sample.table
    distinct_columns = tuple(dict.fromkeys(columns))
    if table.sample_is_whole:
        return _as_ids(table.sample.frame, distinct_columns)
    keep_one_in = 1 + table.rows // _ROWS_READ
    frames = []
    for part in table.parts():
        frame = _as_ids(part.read(Request(distinct_columns)).frame, distinct_columns)
        if ids is not None:
            frame = frame.filter(frame.get_column(ids).hash() % keep_one_in == 0)
        frames.append(frame)
    return pl.concat(frames)


def _as_ids(frame: pl.DataFrame, columns: Sequence[str]) -> pl.DataFrame:
    return pl.DataFrame([as_ids(frame.get_column(column)) for column in columns])


def _count_distinct(frame: pl.DataFrame, *columns: str) -> int:
    """Count the combinations of values in these columns."""
    positions = [frame.get_column_index(column) for column in dict.fromkeys(columns)]
    return frame.select(map(pl.nth, positions)).n_unique()


def _claim(groups: RowGroups, stacking: _Stacking) -> None:
    """Take the stacking columns as the model, or as their names say, and the ids that proved it as the ids.

    Without ids, an item's samples cannot be gathered. They are then runs of the model, as seeds are.
    """
    sample = groups.sample
    for column in stacking.columns:
        sample.claim([column])
        is_sample = is_named_like_sample(sample, column)
        if is_sample and stacking.ids is not None and groups.options.id != "":
            groups.fields[SAMPLE] = Field(kind="label", columns=(column,), found_by="name", pattern=NO_PATTERN)
        elif (is_sample or _is_named_like_seed(sample, column)) and groups.is_open("seed"):
            groups.fields["seed"] = Field.of_labels(column, "values")
            sample.notes.append(StackedRows(kind="stacked_seed", column=column))
        else:
            groups.fields["model"] = _with_model_column(groups.fields.get("model"), column)
            sample.notes.append(StackedRows(kind="stacked_model", column=column))

    if stacking.ids is None or groups.options.id is not None:
        return
    if stacking.ids not in groups.columns("id"):
        groups.fields["id"] = Field.of_labels(stacking.ids, "values")


def _is_named_like_seed(sample: ColumnSample, column: str) -> bool:
    words = {word.casefold() for word in words_of(column)}
    return sample.is_numeric(column) and bool(words & SEED_WORDS)


def is_named_like_sample(sample: ColumnSample, column: str) -> bool:
    """Tell whether a column could number a model's answers to one item, as `sample` or `sample_idx` does."""
    words = {word.casefold() for word in words_of(column)}
    return bool(words & SAMPLE_WORDS) and sample.is_numeric(column) and not sample.has_fractions(column)


def _with_model_column(model: Field | None, column: str) -> Field:
    """Add a column to those that name the model. With several, each combination is one, which no option can say."""
    if model is None:
        return Field.of_labels(column, "values")
    return Field(kind="label", columns=(*model.columns, column), found_by="values", pattern=NO_PATTERN)
