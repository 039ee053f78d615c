"""One model's rows as arrays, with classes still named as the file names them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from reportgen.batch import Array
from reportgen.errors import InputError, listed
from reportgen.inputs.cells import Labels, Lines, code_type, union

REPEAT_MARK = "\x1f"  # between the repeat and the fold, in a fold's name


class GroupKey(NamedTuple):
    kind: str
    column: str = ""  # slices only: folds and data sets are one grouping whatever each file calls them


@dataclass(frozen=True)
class Rows:
    truth: Labels | Lines
    pred: Labels | Lines | None = None
    scores: Lines | None = None
    count: Array | None = None
    weight: Array | None = None
    cluster: Array | None = None  # hashes
    identity: Array | None = None  # hashes
    shown: pl.DataFrame | None = None
    groups: Mapping[GroupKey, Labels] = field(default_factory=dict)

    @property
    def size(self) -> int:
        return len(self.truth.codes) if isinstance(self.truth, Labels) else int(self.truth.values.shape[1])

    def take(self, rows: Array) -> "Rows":
        def part(value: Any) -> Any:
            if isinstance(value, Labels):
                return Labels(value.codes[rows], value.names)
            if isinstance(value, Lines):
                return Lines(value.values.take(rows, axis=1), value.names)
            if isinstance(value, Mapping):
                return {key: part(own) for key, own in value.items()}
            return None if value is None else value[rows]

        return Rows(*map(part, vars(self).values()))


def _joined_labels(parts: Sequence[Labels]) -> Labels:
    position = union(part.names for part in parts)
    tables = (np.array([position[name] for name in part.names], code_type(len(position))) for part in parts)
    return Labels(
        np.concatenate([table[part.codes] for table, part in zip(tables, parts, strict=True)]), list(position)
    )


def _joined_lines(parts: Sequence[Lines]) -> Lines:
    position = union(part.names for part in parts)
    values = np.zeros((len(position), sum(part.values.shape[1] for part in parts)), parts[0].values.dtype)
    start = 0
    for part in parts:
        stop = start + part.values.shape[1]
        values[[position[name] for name in part.names], start:stop], start = part.values, stop
    return Lines(values, [name for name in position if name is not None])


def _joined(parts: Sequence[Any]) -> Any:
    first = parts[0]
    if first is None or any(part is None for part in parts):
        return None
    if isinstance(first, Mapping):
        return {key: _joined([part[key] for part in parts]) for key in first}
    if isinstance(first, Labels | Lines):
        return _joined_labels(parts) if isinstance(first, Labels) else _joined_lines(parts)
    return pl.concat(parts, how="vertical_relaxed") if isinstance(first, pl.DataFrame) else np.concatenate(parts)


def concatenated(parts: Sequence[Rows]) -> Rows:
    if len(parts) == 1:
        return parts[0]
    return Rows(*(_joined(own) for own in zip(*(vars(part).values() for part in parts), strict=True)))


def in_one_order(models: dict[str, Rows]) -> dict[str, Rows]:
    """Models that have the same ids get them in the same order, so that their rows can be paired."""

    def order(rows: Rows) -> Array:
        groups = [own for key, own in rows.groups.items() if key.kind != "slice"]
        ranks = [np.argsort(np.argsort([name or "" for name in own.names]))[own.codes] for own in groups]
        return np.lexsort([*ranks, rows.identity])  # type: ignore[arg-type]

    result: dict[str, Rows] = {}
    for name, rows in models.items():
        for leader in result.values():
            if leader.identity is None or rows.identity is None or leader.size != rows.size:
                continue
            if np.array_equal(leader.identity, rows.identity):
                break
            theirs, mine = order(leader), order(rows)
            if np.array_equal(leader.identity[theirs], rows.identity[mine]):
                rows = rows.take(mine[np.argsort(theirs)])
                break
        result[name] = rows
    return result


def too_many(what: str, names: Sequence[object], most: int, remedy: str) -> InputError:
    return InputError(
        f"There are more than {most:,} {what}, which is the limit: {listed(names[:4])} and so on. {remedy}"
    )
