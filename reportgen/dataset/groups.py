"""Folds, data sets, seeds, splits, slices and clusters, over all models."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from reportgen.dataset.bands import Bands
from reportgen.dataset.periods import Periods
from reportgen.dataset.profile import Distinct, Profile
from reportgen.dataset.rows import REPEAT_MARK, GroupKey
from reportgen.errors import InputError
from reportgen.read.cells.spelling import in_order, loose, natural_order
from reportgen.read.vocabulary import split_of
from reportgen.study import Grouping
from reportgen.words.messages import listed, quoted, suggestion, tr

_CARET_REPEAT = re.compile(r"Fold\d+\.(Rep\d+)")


def _repeat_numbers(folds: list[str]) -> tuple[int, ...]:
    repeats = [match[1] if (match := _CARET_REPEAT.fullmatch(f)) else f.rpartition(REPEAT_MARK)[0] for f in folds]
    return tuple(map(list(dict.fromkeys(repeats)).index, repeats))


def choose_split(profiles: Sequence[Profile], wanted: str | None) -> str | None:
    """Return the split to report on: the one that is asked for, or else the test part."""
    names = natural_order({name for profile in profiles if (name := profile.model.split_value)})
    if wanted is not None and not names:
        raise InputError(tr("{option:report_on} picks a split, and there is none. Give {option:split}."))
    if wanted is not None:
        chosen = [wanted] if wanted in names else [name for name in names if loose(name) == loose(wanted)]
        problem = tr(
            "{option:report_on} {wanted} is not a split. {choices}",
            wanted=quoted(wanted),
            choices=suggestion(wanted, names),
        )
    else:
        tests = [name for name in names if split_of(name) == "test"]
        chosen = tests or [name for name in names if len(names) == 1 or name.casefold().startswith("test")]
        problem = tr(
            "Which of the splits {names} is the test part? Give {option:report_on} and its name.",
            names=listed(names),
        )
    if names and len(chosen) != 1:
        raise InputError(problem)
    with_rows = {profile.model.name for profile in profiles if profile.model.split_value in (None, *chosen)}
    if lacking := next((profile for profile in profiles if profile.model.name not in with_rows), None):
        remedy = tr("Add them, or choose another split with {option:report_on}.")
        raise lacking.error(
            tr(
                "{lacking} has no rows of {chosen}. {remedy}",
                lacking=quoted(lacking.model.name),
                chosen=quoted(chosen[0]),
                remedy=remedy,
            ),
        )
    return chosen[0] if names else None


def _values(profiles: Sequence[Profile], report_on: str | None) -> dict[GroupKey, set[str]]:
    """Collect each grouping's values. The other splits are not divided further, and one seed a model is none."""
    values, seeds = defaultdict[GroupKey, set[str]](set), defaultdict[str, set[str]](set)
    for profile in profiles:
        model, seed, split = profile.model.run
        for key, names in profile.groups.items() if split in (None, report_on) else ():
            values[key] |= names
        seeds[model] |= {seed} if seed else set()
    values[GroupKey("seed")] = set().union(*seeds.values()) if max(map(len, seeds.values())) > 1 else set()
    values[GroupKey("split")] = {name for profile in profiles if (name := profile.model.split_value)}
    return values


def find_groupings(
    profiles: Sequence[Profile],
    bands: Mapping[str, Bands | Periods],
    report_on: str | None,
) -> dict[GroupKey, Grouping]:
    """List the groups of each grouping. It is named after its column in the first table that has one."""
    groupings: dict[GroupKey, Grouping] = {}
    for key, found in _values(profiles, report_on).items():
        names = natural_order(found)
        if key.kind == "split":
            names.sort(key=lambda name: ["train", "valid", "test", None].index(split_of(name)))
        if order := profiles[0].model.orders.get(profiles[0].model.slices.get(key.name, "")):
            names = in_order(found, order)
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
    """Return the number of clusters, and whether it is ids that make them, by repeating within a run."""
    for profile in profiles:
        if profile.ids_in_folds and profile.ids_in_folds.repeats:
            raise profile.error(
                tr(
                    "a fold has the same example more than once, as when several tuning settings are saved together. "
                    "Name the column that tells them apart with {option:model}, or keep the best setting's rows.",
                ),
            )
    ids_repeat = any(profile.ids and profile.ids.repeats for profile in profiles)
    by_id = profiles[0].clusters is None and ids_repeat
    hashes = [profile.ids if by_id else profile.clusters for profile in profiles]
    known = [distinct.hashes for distinct in hashes if distinct is not None]
    if len(known) < len(hashes):
        return 0, False
    if min(map(len, known)) < 2:
        problem = tr("All rows are in one cluster, so nothing can be said of their uncertainty.")
        raise InputError(tr("{problem} Check {option:cluster} and {option:id}.", problem=problem))
    return len(Distinct.of(np.concatenate(known)).hashes), by_id
