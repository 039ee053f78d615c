"""Finding the grouping columns of a table of examples, one role after another."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from reportgen.columns.groups.count_column import find_count_column
from reportgen.columns.groups.design import find_design
from reportgen.columns.groups.row_groups import RowGroups
from reportgen.columns.groups.splits import find_split, name_flagged_splits
from reportgen.columns.groups.stacking import find_stacking, is_named_like_sample
from reportgen.columns.groups.weights import find_weights
from reportgen.columns.model_columns import Field
from reportgen.columns.outputs import Outputs
from reportgen.columns.resemblance import MODEL_KAPPA, kappa_above_chance
from reportgen.columns.sample import ColumnSample
from reportgen.findings.of_columns import WeightIgnored
from reportgen.options.reading import ReadingOptions
from reportgen.read.limits import MOST_GROUPS, MOST_MODELS
from reportgen.words.messages import flag, message, quoted

# tidymodels' labels of resamples. Only its own spelling of `Slice` counts, since scans have slices too.
_RESAMPLE_LABELS = {
    "fold": re.compile(r"(?i:fold|bootstrap|resample)[\W_]?\d+(?:[\W_]?(?i:rep|repeat)\d+)?|Slice\d+"),
    "repeat": re.compile(r"(?i:repeat)[\W_]?\d+"),
}


@dataclass(frozen=True)
class _Candidates:
    """The free columns of a table, less those that were asked for as slices."""

    sample: ColumnSample
    truth: Field
    slices: Collection[str]

    def unfamiliar(self) -> list[str]:
        """List those whose names suggest nothing."""
        return [column for column in self.sample.unfamiliar() if column not in self.slices]

    def named(self, role: str) -> list[str]:
        """List those whose names suggest a role."""
        return [column for column in self.sample.named(role) if column not in self.slices]

    def groupings(self, *roles: str) -> Iterator[str]:
        """Yield those whose names suggest one of these roles, and whose values are groups."""
        for role in roles:
            for column in self.named(role):
                if self._is_grouping(column):
                    yield column

    def _is_grouping(self, column: str) -> bool:
        """Tell groups from a feature of the same name, and from leave-one-out folds, which are too small to report."""
        sample = self.sample
        group_count = len(sample.labels(column))
        limit = min(MOST_GROUPS, max(2, sample.rows // 2))
        if not 0 < group_count <= limit or sample.has_fractions(column):
            return False
        return not self._holds_predictions(column)

    def _holds_predictions(self, column: str) -> bool:
        """Tell whether a column that is called `model` or `run` holds the predictions instead."""
        sample = self.sample
        if self.truth.kind != "label" or sample.classes(column) != sample.classes(self.truth.column):
            return False
        return MODEL_KAPPA <= kappa_above_chance(sample, column, self.truth.column) < 1


def find_groups(
    groups: RowGroups,
    outputs: Outputs,
    slices: Collection[str],
    reading: ReadingOptions,
    *,
    has_siblings: bool,
) -> None:
    """Add to the groups those that no option names. `has_siblings` says that the model has other files too."""
    sample = groups.sample
    candidates = _Candidates(sample, outputs.truth, slices)

    find_split(groups, outputs.truth, slices, keep_constant=has_siblings)
    name_flagged_splits(groups, reading.report_on)
    _find_folds(groups, candidates)
    unexplained = candidates.unfamiliar()
    _find_model(groups, candidates, has_features=bool(unexplained))

    design_columns = list(candidates.groupings("split", "dataset", "run", "seed"))
    find_design(groups, design_columns, reading, keep_constant=has_siblings)

    has_id_column = bool(sample.named("id"))
    _find_id(groups, candidates)
    is_stacked = find_stacking(groups, outputs.truth, slices)

    rows_are_examples = has_id_column or is_stacked or "weight" in groups
    if groups.is_open("count") and not rows_are_examples:
        find_count_column(groups, unexplained, outputs)
    find_weights(groups, outputs.truth, slices)
    _warn_of_ignored_weights(groups, candidates)
    # No name suggests clusters. Only the documents of a table of sentences do.
    groups.take_first("cluster", sample.named("cluster"), "values")


def _find_folds(groups: RowGroups, candidates: _Candidates) -> None:
    """Claim the folds, and the repeats if there are folds."""
    for role, column in _tidymodels_resamples(groups.sample).items():
        groups.take_first(role, [column])
    groups.take_first("fold", candidates.groupings("fold"))
    if "fold" in groups:
        groups.take_first("repeat", candidates.groupings("repeat"))


def _tidymodels_resamples(sample: ColumnSample) -> dict[str, str]:
    """Find tidymodels' folds in `id`, or its repeats in `id` and folds in `id2`. Return the columns by role."""
    columns = {}
    for column in sample.free():
        if column not in ("id", "id2") or not sample.labels(column):
            continue
        for role, pattern in _RESAMPLE_LABELS.items():
            if all(map(pattern.fullmatch, sample.labels(column))):
                columns[role] = column
    return columns


def _find_model(groups: RowGroups, candidates: _Candidates, has_features: bool) -> None:
    """Claim the column that names each row's model.

    Among features, refuse a `model` column whose values differ in their number of rows: it may be a car's.
    """
    sample = groups.sample

    def could_name_models(column: str) -> bool:
        # Too many models are claimed too, so that reading refuses them and their rows are not pooled.
        return len(sample.labels(column)) <= MOST_MODELS or len(sample.group_sizes(column)) == 1

    groups.take_first("model", filter(could_name_models, candidates.groupings("model")))
    column = groups.inferred("model")
    if column is None or not has_features or len(sample.labels(column)) < 2:
        return
    if len(sample.group_sizes(column)) > 1:
        raise sample.table.error(message("columns.model_or_feature", column=quoted(column)))


def _find_id(groups: RowGroups, candidates: _Candidates) -> None:
    """Claim a column that numbers the examples, or else one that is named like an id."""
    sample = groups.sample
    named_id = [column for column in sample.named("id") if column not in sample.truth_file]
    if len(named_id) > 1 and is_named_like_sample(sample, named_id[0]):
        # Beside an id with more values, `sample_id` only numbers the answers to each item.
        named_id.sort(key=lambda column: -sample.series(column).n_unique())
    groups.take_first("id", candidates.named("row_number") + named_id)


def _warn_of_ignored_weights(groups: RowGroups, candidates: _Candidates) -> None:
    """Warn of a column of numbers that is named like counts or weights, where no option says what to do with it."""
    sample = groups.sample
    for role in ("count", "weight"):
        unused = candidates.named(role)
        if unused and getattr(groups.options, role) is None and sample.is_numeric(unused[0]):
            sample.notes.append(WeightIgnored(column=unused[0], option=flag(role)))
