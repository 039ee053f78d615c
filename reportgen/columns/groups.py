"""Finding the columns that say whose a row is: models, folds, counts and weights."""

from collections.abc import Collection, Iterable, Mapping

import polars as pl

from reportgen.columns.design import find_design
from reportgen.columns.model_columns import ROW_OPTIONS, Field
from reportgen.columns.resemblance import LIKE_A_MODEL, agreement
from reportgen.columns.sample import Sample, locate
from reportgen.columns.stacking import with_stacking
from reportgen.findings import of_columns
from reportgen.options.inputs import InputOptions
from reportgen.read.cells.labels import as_ids, as_text
from reportgen.read.limits import MOST_GROUPS, MOST_MODELS
from reportgen.read.table import Request
from reportgen.words.messages import flag, quoted, tr


def given_groups(sample: Sample, options: InputOptions, roles: Iterable[str] = ROW_OPTIONS) -> dict[str, Field]:
    """Claim the columns that these options name."""
    wanted = {role: getattr(options.columns, role) for role in roles if getattr(options.columns, role)}
    found = {role: Field("label", (locate(sample.table, name, role),), "given") for role, name in wanted.items()}
    sample.claim(field.column for field in found.values())
    return found


def _is_grouping(sample: Sample, column: str, most: int, truth: Field) -> bool:
    """Tell groups from a feature of the same name, and from leave-one-out folds, which are too small to report."""
    groups, rows = len(sample.labels(column)), len(sample.series(column))
    if not 0 < groups <= min(most, max(2, rows // 2)) or sample.has_fractions(column):
        return False
    # A column that is called `model` or `run` may hold the predictions.
    has_classes = truth.kind == "label" and sample.classes(column) == sample.classes(truth.column)
    return not (has_classes and LIKE_A_MODEL <= agreement(sample, column, truth.column) < 1)


def _resamples(sample: Sample) -> dict[str, str]:
    """Find tidymodels' folds in `id`, or its repeats in `id` and folds in `id2`."""
    words = {"fold": ("fold", "bootstrap", "resample", "slice"), "repeat": ("repeat",)}
    return {
        role: column
        for column in sample.free()
        if column in ("id", "id2") and sample.labels(column)
        for role, starts in words.items()
        if all(label.casefold().startswith(starts) for label in sample.labels(column))
    }


def _check_is_model(sample: Sample, column: str) -> None:
    """Refuse a `model` column among features if its values differ in their number of rows: it may be a car's."""
    if len(sample.labels(column)) < 2:
        return
    if as_ids(sample.table.read(Request((column,))).frame.to_series()).unique_counts().n_unique() > 1:
        raise sample.table.error(
            tr(
                "column {column} could name the classifiers, or be a feature. Give {option:model} {column}; or "
                "{option:model=} to leave it aside.",
                column=quoted(column),
            ),
        )


def _never_repeat(sample: Sample, columns: list[str]) -> bool:
    def are_distinct(frame: pl.DataFrame) -> bool:
        return frame.select(as_text(frame.get_column(column)) for column in columns).n_unique() == frame.height

    return are_distinct(sample.table.sample.frame) and are_distinct(sample.table.read(Request(tuple(columns))).frame)


def _count_column(sample: Sample, unexplained: list[str], has_scores: bool) -> str | None:
    """Find the counts of a table whose rows never repeat. If other columns are unexplained too, ask."""
    numeric = list(filter(sample.is_numeric, unexplained))
    named = list(filter(sample.is_numeric, sample.named("count")))
    candidates = named or [column for column in numeric if not sample.has_fractions(column) and not has_scores]
    if not candidates or (numeric and has_scores):
        return None
    amounts = {*numeric, *named}
    keys = [column for column in sample.table.columns if column not in amounts and not sample.is_index(column)]
    if (unexplained and any(map(sample.is_unique, keys))) or not _never_repeat(sample, keys):
        return None
    if unexplained:
        raise sample.table.error(
            tr(
                "column {candidates} could say how many examples each row stands for. Give {option:count} "
                "{candidates}; or {option:count=} to take each row once.",
                candidates=quoted(candidates[0]),
            ),
        )
    return candidates[0]


def find_groups(
    sample: Sample,
    options: InputOptions,
    truth: Field,
    given: Mapping[str, Field],
    slices: Collection[str],
    has_scores: bool,
    has_siblings: bool,
) -> dict[str, Field]:
    """Add to the `given` groups those that no option names. One that is given as '' is not inferred either."""
    found = dict(given)

    def take(role: str, column: str | None) -> None:
        if column is not None and getattr(options.columns, role) is None and role not in found:
            found[role] = Field("label", (column,), "name")
            sample.claim([column])

    def first(role: str, most: int | None = None) -> str | None:
        named = (column for column in sample.named(role) if column not in slices)
        return next((column for column in named if most is None or _is_grouping(sample, column, most, truth)), None)

    for role, resamples in _resamples(sample).items():
        take(role, resamples)
    take("fold", first("fold", MOST_GROUPS))
    if "fold" in found or options.columns.fold:
        take("repeat", first("repeat", MOST_GROUPS))
    unexplained = [column for column in sample.unfamiliar() if column not in slices]
    take("model", first("model", MOST_MODELS))
    if "model" in found and "model" not in given and unexplained:
        _check_is_model(sample, found["model"].column)
    named = [column for role in ("split", "dataset", "run", "seed") for column in sample.named(role)]
    groupings = [
        column for column in named if column not in slices and _is_grouping(sample, column, MOST_GROUPS, truth)
    ]
    found |= find_design(sample, options, found, groupings, keep_constant=has_siblings)
    has_ids = bool(sample.named("id"))
    take("id", first("row_number") or next((c for c in sample.named("id") if c not in sample.truth_file), None))
    if (stacked := with_stacking(sample, options, truth, found, slices)) != found:
        found, has_ids = stacked, True
    if options.columns.count is None and not options.columns.weight and not has_ids:
        take("count", _count_column(sample, unexplained, has_scores))
    for role in ("count", "weight"):
        if (unused := first(role)) and getattr(options.columns, role) is None and sample.is_numeric(unused):
            sample.notes.append(of_columns.WeightIgnored(column=unused, option=flag(role)))
    return found
