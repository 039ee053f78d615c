"""The groups of each grouping (folds, data sets, periods, slices, seeds and splits), over all models."""

import re
from collections import defaultdict
from collections.abc import Sequence

from reportgen.columns.model_columns import ModelColumns
from reportgen.dataset.design.splits import is_reported, split_names
from reportgen.dataset.profile import Profile
from reportgen.dataset.reading.binning import Bins
from reportgen.dataset.reading.rows import FOLDS, REPEAT_MARK, SEEDS, SPLITS, GroupKey
from reportgen.read.cells.spelling import in_order, natural_order
from reportgen.read.vocabulary import split_of
from reportgen.study import Grouping

_CARET_FOLD = re.compile(r"Fold\d+\.(Rep\d+)")  # as R's caret names the folds of repeated cross-validation
_SPLIT_ORDER = ("train", "valid", "test", None)


def display_name(group: str) -> str:
    """Return a group's name in the report, where a slash parts a repeat from its fold."""
    return group.replace(REPEAT_MARK, "/")


def find_groupings(runs: Sequence[Profile], bins: Bins, report_on: str | None) -> dict[GroupKey, Grouping]:
    """List the groups of each grouping. One that has a single group is left out, unless it is a slice column."""
    groupings: dict[GroupKey, Grouping] = {}
    for key, groups in _groups_by_key(runs, report_on).items():
        names = _in_report_order(groups, key, runs[0].model, bins)
        if key.kind != "slice" and len(names) < 2:
            continue
        column = _column_name(key, runs)
        if any(column == earlier.column for earlier in groupings.values()):
            column = f"{column} ({key.kind})"
        groupings[key] = Grouping(
            column=column,
            kind=key.kind,
            names=tuple(map(display_name, names)),
            repeats=_repeat_numbers(names) if key == FOLDS else (),
            ordered=key.kind == "slice" and (key.name in bins or bool(_category_order(key, runs[0].model))),
        )
    return groupings


def _groups_by_key(runs: Sequence[Profile], report_on: str | None) -> dict[GroupKey, set[str]]:
    """Collect each grouping's groups. The splits that are not reported on are not divided further."""
    groups: dict[GroupKey, set[str]] = defaultdict(set)
    for run in runs:
        if is_reported(run, report_on):
            for key, names in run.groups.items():
                groups[key] |= names
    groups[SEEDS] = _seed_names(runs)
    groups[SPLITS] = split_names(runs)
    return groups


def _seed_names(runs: Sequence[Profile]) -> set[str]:
    """Return the seeds of all models; or none, if no model has more than one."""
    by_model: dict[str, set[str]] = defaultdict(set)
    for run in runs:
        if run.model.origin.seed:
            by_model[run.model.name].add(run.model.origin.seed)
    if any(len(seeds) > 1 for seeds in by_model.values()):
        return set().union(*by_model.values())
    return set()


def _category_order(key: GroupKey, first_table: ModelColumns) -> tuple[str, ...]:
    """List the categories of a slice column that is an ordered categorical. Any other grouping has none."""
    return first_table.orders.get(first_table.slices.get(key.name, ""), ())


def _in_report_order(groups: set[str], key: GroupKey, first_table: ModelColumns, bins: Bins) -> list[str]:
    """Sort groups: bins by their edges, an ordered categorical by its order, splits from train to test."""
    if key.name in bins:
        return [name for name in bins[key.name].names if name in groups]
    if order := _category_order(key, first_table):
        return in_order(groups, order)
    names = natural_order(groups)
    if key == SPLITS:
        names.sort(key=lambda name: _SPLIT_ORDER.index(split_of(name)))
    return names


def _column_name(key: GroupKey, runs: Sequence[Profile]) -> str:
    """Name a grouping after its column in the first table that has one. Files that are folds or seeds have none."""
    if key.kind == "slice" and runs[0].model.is_from_python:
        return key.name
    for run in runs:
        if column := run.model.slices.get(key.name) or run.model.column(key.kind):
            return column
    return key.kind


def _repeat_numbers(folds: list[str]) -> tuple[int, ...]:
    """Give each fold the number of its repeat, from 0 in the order in which the repeats come."""
    repeats = [_repeat_of(fold) for fold in folds]
    distinct = list(dict.fromkeys(repeats))
    return tuple(distinct.index(repeat) for repeat in repeats)


def _repeat_of(fold: str) -> str:
    """Read the repeat from a fold's name. It is empty where the cross-validation is not repeated."""
    if match := _CARET_FOLD.fullmatch(fold):
        return match[1]
    repeat, _, _ = fold.rpartition(REPEAT_MARK)
    return repeat
