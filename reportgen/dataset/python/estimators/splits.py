"""Which design a list of (train, test) is.

The tests over folds assume that a repeat tests each example once, on a model that was trained on the other folds.
Overlapping test sets would count examples twice, and the models of a time series are not replicates of each other.
Both would get intervals that mean nothing, so both are refused.
"""

from collections.abc import Iterable, Iterator, Sequence
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from reportgen.core.arrays import Array
from reportgen.dataset.python.estimators.rows import count_rows, dense
from reportgen.errors import InputError
from reportgen.words.messages import message


class Split(NamedTuple):
    """The positions of the rows that a model was trained on, and of those that test it."""

    train: Array
    test: Array


def as_splits(pairs: Iterable[Any]) -> list[Split]:
    """Read pairs of positions, or of masks."""
    return [Split(_positions(train), _positions(test)) for train, test in pairs]


def _positions(rows: Any) -> Array:
    array = np.asarray(rows)
    return np.flatnonzero(array) if array.dtype == bool else array.astype(np.intp)


def are_same(first: Sequence[Split], second: Sequence[Split]) -> bool:
    """Tell whether two lists of splits test the same rows in each fold."""
    return len(first) == len(second) and all(
        np.array_equal(np.sort(ours.test), np.sort(theirs.test)) for ours, theirs in zip(first, second, strict=True)
    )


def count_folds(splits: Sequence[Split], rows: int) -> int:
    """Count the folds of one repeat; 1 for a single split. Refuse whatever is not k-fold, repeated or not."""
    last_row = max(int(part.max(initial=0)) for split in splits for part in split)
    other_rows = InputError(message("estimators.other_rows", split_rows=last_row + 1, rows=rows))
    if last_row >= rows:
        raise other_rows
    if any(np.isin(split.test, split.train).any() for split in splits):
        raise InputError(message("estimators.tested_on_training_rows"))
    if len(splits) == 1:
        return 1
    if all(split.train.max(initial=-1) < split.test.min(initial=rows) for split in splits):
        raise InputError(message("estimators.time_series"))

    repeats = _cut_into_repeats(splits, rows)
    if not all(_is_k_fold(repeat, rows) and _is_like(repeat, repeats[0]) for repeat in repeats):
        raise InputError(message("estimators.not_k_fold"))
    if last_row + 1 < rows:
        raise other_rows
    if all(len(split.test) == 1 for split in splits):
        raise InputError(message("estimators.leave_one_out"))
    return len(repeats[0])


def _cut_into_repeats(splits: Sequence[Split], rows: int) -> list[list[Split]]:
    """Start a new repeat wherever a row is tested again."""
    repeats: list[list[Split]] = [[]]
    is_tested = np.zeros(rows, bool)
    for split in splits:
        if is_tested[split.test].any():
            repeats.append([])
            is_tested[:] = False
        repeats[-1].append(split)
        is_tested[split.test] = True
    return repeats


def _tested_rows(splits: Sequence[Split]) -> Array:
    return np.sort(np.concatenate([split.test for split in splits]))


def _is_k_fold(repeat: Sequence[Split], rows: int) -> bool:
    """Tell whether the test sets divide all rows. Some may be for training only, if each fold trains on all others."""
    tested = _tested_rows(repeat)
    if len(repeat) < 2 or (np.diff(tested) == 0).any():
        return False
    return len(tested) == rows or all(np.isin(tested, np.concatenate(split)).all() for split in repeat)


def _is_like(repeat: Sequence[Split], first: Sequence[Split]) -> bool:
    return len(repeat) == len(first) and np.array_equal(_tested_rows(repeat), _tested_rows(first))


def with_splits_numbered(arguments: dict[str, Any]) -> dict[str, Any]:
    """Give each row the number of its fold, if `evaluate`'s `fold` is a splitter or its splits."""
    fold, y_true = arguments["fold"], arguments["y_true"]
    if isinstance(fold, Iterator):
        fold = list(fold)
    is_splitter = hasattr(fold, "get_n_splits")
    if not is_splitter and not _is_list_of_splits(fold):
        return arguments | {"fold": fold}
    if y_true is None or isinstance(y_true, Iterator):
        raise InputError(message("estimators.splits_need_truth"))
    splits = _replay(fold, y_true, arguments["cluster"]) if is_splitter else as_splits(fold)

    rows = count_rows(y_true)
    count_folds(splits, rows)
    if not np.array_equal(_tested_rows(splits), np.arange(rows)):
        raise InputError(message("estimators.not_once_each"))
    numbers = np.zeros(rows, np.int64)
    for number, split in enumerate(splits, 1):
        numbers[split.test] = number
    # The splits prove that these folds are no repeats, however many they are.
    return arguments | {"fold": numbers, "repeat": "" if arguments["repeat"] is None else arguments["repeat"]}


def _is_list_of_splits(fold: Any) -> bool:
    """Tell pairs of arrays from a fold for each row, and from batches of those."""
    if not isinstance(fold, list | tuple) or not fold:
        return False
    return all(isinstance(pair, list | tuple) and [np.ndim(part) for part in pair] == [1, 1] for pair in fold)


def _replay(splitter: Any, y_true: Any, cluster: Any) -> list[Split]:
    """Have a splitter make the splits that it made before, if it can."""
    not_repeatable = InputError(message("estimators.unseeded", splitter=type(splitter).__name__))
    # A generator as `random_state` has moved on since, and is as good as none.
    is_seeded = isinstance(getattr(splitter, "random_state", 0), Integral)
    if getattr(splitter, "shuffle", True) and not is_seeded:
        raise not_repeatable
    splits = _split(splitter, y_true, cluster)
    if not are_same(splits, _split(splitter, y_true, cluster)):
        raise not_repeatable
    return splits


def _split(splitter: Any, y_true: Any, cluster: Any) -> list[Split]:
    """Split the rows. The clusters are the groups, if it needs any: other splitters warn when they get some."""
    placeholder = np.zeros((count_rows(y_true), 1))
    for groups in [None] if cluster is None else [None, np.asarray(cluster)]:
        try:
            return as_splits(splitter.split(placeholder, dense(y_true), groups))
        except (TypeError, ValueError) as error:
            reason = str(error)
    raise InputError(message("estimators.cannot_split", splitter=type(splitter).__name__, reason=reason))
