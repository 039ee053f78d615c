"""One run's rows as arrays, with classes still named as the file names them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from reportgen.columns.model_columns import ModelColumns, Run
from reportgen.core.arrays import Array
from reportgen.read.cells.labels import ByClass, Labels, code_type
from reportgen.read.table import RowNumbers, as_array, join_numbers
from reportgen.study import GroupKind

REPEAT_MARK = "\x1f"  # between the repeat and the fold, in a fold's name


class GroupKey(NamedTuple):
    """Names a grouping across files, whatever each file calls its column."""

    kind: GroupKind
    name: str = ""  # slices only: the name that was asked for


@dataclass(frozen=True)
class Rows:
    """Checked cells. All fields after `numbers` have a value for each row, or are None."""

    model: ModelColumns
    numbers: RowNumbers
    truth: Labels | ByClass
    pred: Labels | ByClass | None
    scores: ByClass | None
    count: Array | None
    weight: Array | None
    cluster: Array | None  # hashes
    ids: Array | None  # hashes
    shown: pl.DataFrame | None
    groups: Mapping[GroupKey, Labels]
    value: Array | None = None
    pictures: pl.DataFrame | None = None
    features: pl.DataFrame | None = None

    def __len__(self) -> int:
        return len(self.numbers)

    def take(self, rows: Array) -> "Rows":
        """Select rows by position."""
        return Rows(self.model, as_array(self.numbers)[rows], *(_take(getattr(self, name), rows) for name in _CELLS))


_CELLS = [field.name for field in fields(Rows)[2:]]


def _take(cells: Any, rows: Array) -> Any:
    if isinstance(cells, Labels):
        return Labels(cells.codes[rows], cells.names)
    if isinstance(cells, ByClass):
        return ByClass(cells.values.take(rows, axis=1), cells.names)
    if isinstance(cells, Mapping):
        return {key: _take(labels, rows) for key, labels in cells.items()}
    return None if cells is None else cells[rows]


def _positions(parts: Iterable[Labels | ByClass]) -> dict[Any, int]:
    return {name: at for at, name in enumerate(dict.fromkeys(name for part in parts for name in part.names))}


def _join(parts: Sequence[Any]) -> Any:
    first = parts[0]
    if any(part is None for part in parts):
        return None
    if isinstance(first, Mapping):
        return {key: _join([part[key] for part in parts]) for key in first}
    if isinstance(first, Labels):
        position = _positions(parts)
        kind = code_type(len(position))
        codes = [np.array([position[name] for name in part.names], kind)[part.codes] for part in parts]
        return Labels(np.concatenate(codes), list(position))
    if isinstance(first, ByClass):
        position, start = _positions(parts), 0
        values = np.zeros((len(position), sum(part.values.shape[1] for part in parts)), first.values.dtype)
        for part in parts:
            values[[position[name] for name in part.names], start : start + part.values.shape[1]] = part.values
            start += part.values.shape[1]
        return ByClass(values, list(position))
    return pl.concat(parts, how="vertical_relaxed") if isinstance(first, pl.DataFrame) else np.concatenate(parts)


def concatenate(parts: Sequence[Rows]) -> Rows:
    """Join parts of one run's rows end to end."""
    if len(parts) == 1:
        return parts[0]
    cells = (_join([getattr(part, name) for part in parts]) for name in _CELLS)
    return Rows(parts[0].model, join_numbers([part.numbers for part in parts]), *cells)


def _by_id(rows: Rows, ids: Array) -> Array:
    """Return the order that sorts the rows by id, and rows of one id by their fold and data set."""
    groups = [labels for key, labels in rows.groups.items() if key.kind not in ("slice", "time")]
    ranks = [np.argsort(np.argsort([name or "" for name in labels.names]))[labels.codes] for labels in groups]
    return np.lexsort([*ranks, ids])


def in_one_order(runs: Mapping[Run, Rows]) -> dict[Run, Rows]:
    """Put runs that have the same ids in the same order, so that their rows can be paired."""
    result: dict[Run, Rows] = {}
    for name, rows in runs.items():
        for earlier in result.values():
            if earlier.ids is None or rows.ids is None or len(earlier) != len(rows):
                continue
            if np.array_equal(earlier.ids, rows.ids):
                break
            theirs, ours = _by_id(earlier, earlier.ids), _by_id(rows, rows.ids)
            if np.array_equal(earlier.ids[theirs], rows.ids[ours]):
                rows = rows.take(ours[np.argsort(theirs)])
                break
        result[name] = rows
    return result
