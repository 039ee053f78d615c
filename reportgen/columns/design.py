"""Finding the columns that lay out a study: its splits, data sets and seeds, and the ids of its examples."""

from collections.abc import Iterable, Mapping

import polars as pl

from reportgen.columns.model_columns import Field
from reportgen.columns.sample import Sample
from reportgen.options.inputs import InputOptions
from reportgen.read.cells.labels import as_ids
from reportgen.read.vocabulary import split_of

_MOST_SEEDS = 100
_FEWEST_CLUSTERS = 10
_SLOW_TO_HASH = 250_000  # rows


def _distinct(sample: Sample, columns: Iterable[str]) -> int:
    """Count the combinations of values that the sampled rows have in these columns."""
    series = [as_ids(sample.series(column)) for column in dict.fromkeys(columns)]
    return pl.DataFrame(series).n_unique() if series else 1


def _columns(groups: Mapping[str, Field], *roles: str) -> list[str]:
    return [groups[role].column for role in roles if role in groups]


def find_design(
    sample: Sample,
    options: InputOptions,
    known: Mapping[str, Field],
    candidates: list[str],
    keep_constant: bool,
) -> dict[str, Field]:
    """Claim the split, the data set and the seed among `candidates`, beside the `known` groups.

    A column with one value is of use only where other files can have other values: `keep_constant`.
    """
    found: dict[str, Field] = {}

    def named(*roles: str) -> list[str]:
        columns = (column for role in roles for column in sample.named(role) if column in candidates)
        return [column for column in columns if keep_constant or len(sample.labels(column)) > 1]

    def take(role: str, columns: Iterable[str]) -> None:
        if getattr(options.columns, role) is None and (column := next(iter(columns), None)):
            found[role] = Field("label", (column,), "name")
            sample.claim([column])

    def is_split(column: str) -> bool:
        parts = set(map(split_of, sample.labels(column)))
        is_asked_for = options.reading.report_on is not None and sample.role(column) == "split"
        return is_asked_for or bool(parts & {"train", "valid"}) or parts == {"test"}

    def is_seed(column: str) -> bool:
        others = _columns({**known, **found}, "model", "dataset", "fold", "repeat")
        seeds = len(sample.labels(column))
        # A column that only restates the model, the data set or the fold says nothing of training.
        restates = sample.table.sample_is_whole and _distinct(sample, [column, *others]) == _distinct(sample, others)
        return seeds == 1 or (seeds <= _MOST_SEEDS and not restates)

    take("split", filter(is_split, named("split", "dataset", "run")))
    varying = [column for column in named("run", "split") if len(sample.labels(column)) > 1]
    # Beside a seed column, a run is usually one model with one seed.
    has_seeds = "seed" in known or bool(named("seed"))
    take("dataset", named("dataset") + [c for c in varying if sample.role(c) == "split" or not has_seeds])
    has_datasets = "dataset" in known or "dataset" in found
    take("seed", filter(is_seed, named("seed", "run") if has_datasets else named("seed")))
    return found


def is_example_id(sample: Sample, column: str, truth: Field, groups: Mapping[str, Field], has_rivals: bool) -> bool:
    """Tell whether a column that is named like an id should be used as one: to pair rows, and to cluster them."""
    rows, ids = len(sample.series(column)), _distinct(sample, [column])
    pairs_rows = has_rivals or "model" in groups or "seed" in groups
    if ids == rows:
        return pairs_rows or sample.table.rows <= _SLOW_TO_HASH
    others = _columns(groups, "model", "seed", "split", "dataset", "fold", "repeat")
    if _distinct(sample, [column, *others]) < rows:
        # With few values it is a category, such as `store_id`.
        return sample.role(column) == "row_number" or (
            ids >= _FEWEST_CLUSTERS and not sample.series(column).has_nulls()
        )
    # A counter that starts again in each fold gives one id to examples of different classes.
    return pairs_rows or truth.kind != "label" or _distinct(sample, [column, truth.column]) == ids
