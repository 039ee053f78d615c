"""Finding the columns that lay out a study: its splits, data sets and seeds, and the ids of its examples."""

from collections.abc import Iterable

import polars as pl

from reportgen.columns.groups.row_groups import RowGroups
from reportgen.columns.model_columns import DESIGN_ROLES, SAMPLE, Field
from reportgen.columns.sample import ColumnSample
from reportgen.options.reading import ReadingOptions
from reportgen.read.cells.labels import as_ids
from reportgen.read.vocabulary import split_of

_USUAL_SEEDS = 100
_FEWEST_ROWS_OF_A_RUN = 30  # where there are more seeds than usual
_FEWEST_CLUSTERS = 10


def find_design(groups: RowGroups, candidates: list[str], reading: ReadingOptions, *, keep_constant: bool) -> None:
    """Claim the split, the data set and the seed among `candidates`.

    A column with one value is of use only where other files can have other values: `keep_constant`.
    """
    sample = groups.sample
    if not keep_constant:
        candidates = [column for column in candidates if sample.varies(column)]
    _find_split(groups, candidates, is_asked_for=reading.report_on is not None)
    _find_dataset(groups, candidates)
    _find_seed(groups, candidates)


def _named(sample: ColumnSample, candidates: list[str], *roles: str) -> list[str]:
    """List the candidates that are still free and whose names suggest these roles, in the order of the roles."""
    return [column for role in roles for column in sample.named(role) if column in candidates]


def _count_distinct(sample: ColumnSample, columns: Iterable[str]) -> int:
    """Count the combinations of values that the sampled rows have in these columns."""
    series = [as_ids(sample.series(column)) for column in dict.fromkeys(columns)]
    return pl.DataFrame(series).n_unique() if series else 1


def _find_split(groups: RowGroups, candidates: list[str], is_asked_for: bool) -> None:
    """Claim `split`, `dataset` or `run` if it parts the rows for training and testing."""
    sample = groups.sample
    named = _named(sample, candidates, "split", "dataset", "run")
    groups.take_first("split", (column for column in named if _is_split(sample, column, is_asked_for)))


def _is_split(sample: ColumnSample, column: str, is_asked_for: bool) -> bool:
    """Tell whether a column holds words such as train. With --report-on, one that is called `split` needs none."""
    if is_asked_for and sample.role(column) == "split":
        return True
    parts = set(map(split_of, sample.labels(column)))
    return "train" in parts or "valid" in parts or parts == {"test"}


def _find_dataset(groups: RowGroups, candidates: list[str]) -> None:
    """Claim `dataset`; or else a `run` or a `split` that varies."""
    sample = groups.sample
    # Beside a seed column, a run is usually one model with one seed.
    has_seeds = "seed" in groups or bool(_named(sample, candidates, "seed"))
    other_names = ("split",) if has_seeds else ("run", "split")
    stand_ins = [column for column in _named(sample, candidates, *other_names) if sample.varies(column)]
    groups.take_first("dataset", _named(sample, candidates, "dataset") + stand_ins)


def _find_seed(groups: RowGroups, candidates: list[str]) -> None:
    """Claim `seed`; or `run`, if the data sets have another column."""
    names = ("seed", "run") if "dataset" in groups else ("seed",)
    named = _named(groups.sample, candidates, *names)
    groups.take_first("seed", (column for column in named if _is_seed(groups, column)))


def _is_seed(groups: RowGroups, column: str) -> bool:
    """Tell whether a column that is named like a seed tells training runs apart."""
    sample = groups.sample
    seeds = len(sample.labels(column))
    if seeds == 1:
        return True
    if seeds > _USUAL_SEEDS:
        # Each example may have a seed of its own. But a whole test set for each seed must not be pooled.
        sizes = sample.group_sizes(column)
        return len(sizes) == 1 and min(sizes) >= _FEWEST_ROWS_OF_A_RUN
    if not sample.table.sample_is_whole:
        return True
    # A column that only restates the model, the data set or the fold says nothing of training.
    others = groups.columns("model", "dataset", "fold", "repeat")
    return _count_distinct(sample, [column, *others]) != _count_distinct(sample, others)


def is_example_id(groups: RowGroups, column: str, truth: Field, has_other_inputs: bool) -> bool:
    """Tell whether a column that is named like an id should be used as one: to pair rows, and to cluster them."""
    sample = groups.sample
    id_count = _count_distinct(sample, [column])
    if id_count == sample.rows or SAMPLE in groups:
        return True

    repeats_within_group = _count_distinct(sample, [column, *groups.columns(*DESIGN_ROLES)]) < sample.rows
    if repeats_within_group:
        if sample.role(column) == "row_number":
            return True
        # With few values it is a category, such as `store_id`.
        return id_count >= _FEWEST_CLUSTERS and not sample.series(column).has_nulls()

    pairs_rows = has_other_inputs or "model" in groups or "seed" in groups
    if pairs_rows or truth.kind != "label":
        return True
    # A counter that starts again in each fold gives one id to examples of different classes.
    return _count_distinct(sample, [column, truth.column]) == id_count
