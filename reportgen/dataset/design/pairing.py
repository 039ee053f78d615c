"""Pairs the rows of different runs by their ids."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from reportgen.columns.model_columns import Run
from reportgen.core.arrays import Array
from reportgen.dataset.profile import Profile
from reportgen.dataset.reading.rows import DATASETS, FOLDS, Rows
from reportgen.study import Study


def can_pair_by_id(models: Sequence[Profile], study: Study) -> bool:
    """Tell whether every model has ids that stand for examples."""
    if study.seeds:
        # Ids that no two seeds share only number the file's rows.
        return all(profile.has_repeated_ids for profile in models)
    return all(profile.ids is not None for profile in models)


def differ_in_order(runs: Sequence[Profile]) -> bool:
    """Tell whether some runs have the same ids in different orders."""
    sequences = {run.id_sequence for run in runs if run.id_sequence is not None}
    sets_of_ids = {(sequence.rows, sequence.total) for sequence in sequences}
    return len(sets_of_ids) < len(sequences)


def in_one_order(runs: Mapping[Run, Rows]) -> dict[Run, Rows]:
    """Put runs that have the same ids in the same order, so that their rows can be paired."""
    ordered: dict[Run, Rows] = {}
    for run, rows in runs.items():
        ordered[run] = _ordered_like(ordered.values(), rows)
    return ordered


def _ordered_like(earlier_runs: Iterable[Rows], rows: Rows) -> Rows:
    """Put rows in the order of the first earlier run that has the same ids, if one has."""
    if rows.ids is None:
        return rows
    for earlier in earlier_runs:
        if earlier.ids is None or len(earlier) != len(rows):
            continue
        if np.array_equal(earlier.ids, rows.ids):
            return replace(rows, positions=earlier.positions)
        their_order = _order_by_id(earlier, earlier.ids)
        our_order = _order_by_id(rows, rows.ids)
        if np.array_equal(earlier.ids[their_order], rows.ids[our_order]):
            reordered = rows.take(our_order[np.argsort(their_order)])
            return replace(reordered, positions=earlier.positions)
    return rows


def _order_by_id(rows: Rows, ids: Array) -> Array:
    """Return the order that sorts the rows by id, and rows of one id by their data set and fold."""
    tie_breakers = []
    for key, labels in rows.groups.items():
        if key in (FOLDS, DATASETS):
            rank_of_name = np.argsort(np.argsort([name or "" for name in labels.names]))
            tie_breakers.append(rank_of_name[labels.codes])
    return np.lexsort([*tie_breakers, ids])
