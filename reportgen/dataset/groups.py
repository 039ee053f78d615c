"""Folds, data sets, slices and clusters, over all models."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from reportgen.dataset.bands import Bands
from reportgen.dataset.batch import Grouping
from reportgen.dataset.profile import Profile
from reportgen.dataset.rows import REPEAT_MARK, GroupKey
from reportgen.errors import InputError, option
from reportgen.read.spelling import natural_order

_CARET_REPEAT = re.compile(r"Fold\d+\.(Rep\d+)")


def _repeat_numbers(folds: list[str]) -> tuple[int, ...]:
    repeats = [match[1] if (match := _CARET_REPEAT.fullmatch(f)) else f.rpartition(REPEAT_MARK)[0] for f in folds]
    return tuple(map(list(dict.fromkeys(repeats)).index, repeats))


def find_groupings(profiles: Sequence[Profile], bands: Mapping[str, Bands]) -> dict[GroupKey, Grouping]:
    """List the groups of each grouping. It is named after its column in the first table that has one."""
    groupings: dict[GroupKey, Grouping] = {}
    for key in dict.fromkeys(key for profile in profiles for key in profile.groups):
        names = natural_order(set().union(*(profile.groups.get(key, ()) for profile in profiles)))
        if key.name in bands:
            names = [name for name in bands[key.name].names if name in names]
        columns = (profile.model.slices.get(key.name) or profile.model.column(key.kind) for profile in profiles)
        column = next(filter(None, columns), key.kind)
        if key.kind == "slice" and profiles[0].model.is_from_python:
            column = key.name
        if any(column == other.column for other in groupings.values()):
            column = f"{column} ({key.kind})"
        if key.kind == "slice" or len(names) > 1:
            repeats = _repeat_numbers(names) if key.kind == "fold" else ()
            groupings[key] = Grouping(column, key.kind, tuple(n.replace(REPEAT_MARK, "/") for n in names), repeats)
    return groupings


def count_clusters(profiles: Sequence[Profile]) -> tuple[int, bool]:
    """Return the number of clusters, and whether it is ids that make them, by repeating."""
    for profile in profiles:
        if profile.ids_in_folds is not None and len(profile.ids_in_folds) < profile.rows:
            raise profile.error(
                "a fold has the same example more than once, as when several tuning settings are saved together. "
                f"Name the column that tells them apart with {option('model')}, or keep the best setting's rows."
            )
    ids_repeat = any(profile.ids is not None and len(profile.ids) < profile.rows for profile in profiles)
    by_id = profiles[0].clusters is None and ids_repeat
    hashes = [profile.ids if by_id else profile.clusters for profile in profiles]
    known = [distinct for distinct in hashes if distinct is not None]
    if len(known) < len(hashes):
        return 0, False
    if min(map(len, known)) < 2:
        problem = "All rows are in one cluster, so nothing can be said of their uncertainty."
        raise InputError(f"{problem} Check {option('cluster')} and {option('id')}.")
    return len(np.unique(np.concatenate(known))), by_id
