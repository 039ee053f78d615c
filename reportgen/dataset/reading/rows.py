"""One run's rows as arrays, with classes still named as the file names them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from reportgen.columns.model_columns import ModelColumns
from reportgen.core.arrays import Array
from reportgen.read.cells.labels import ByClass, Labels, code_type
from reportgen.read.cells.spans import Spans, join_spans
from reportgen.read.table import RowNumbers, as_array, join_numbers
from reportgen.study import GroupKind

REPEAT_MARK = "\x1f"  # between the repeat and the fold, in a fold's name
HASH_MULTIPLIER = 31  # for one of two hashes that are added, so that their order counts


Answers = Labels | ByClass | Spans  # the truth or the predictions: a label, a set of labels or some spans for each row


class GroupKey(NamedTuple):
    """Names a grouping across files, whatever each file calls its column."""

    kind: GroupKind
    name: str = ""  # for a slice, the name that was asked for


FOLDS = GroupKey("fold")
DATASETS = GroupKey("dataset")
SEEDS = GroupKey("seed")
SPLITS = GroupKey("split")
PERIODS = GroupKey("time", "\x1ftime")  # Its bins are kept by name among those of the slices.


@dataclass(frozen=True, kw_only=True)
class Rows:
    """Checked cells. All fields after `numbers` have a value for each row, or are None."""

    model: ModelColumns
    numbers: RowNumbers
    truth: Answers
    pred: Answers | None = None
    read_by: Labels | None = None  # the rule that found each prediction in its response
    scores: ByClass | None = None
    ratings: Mapping[str, Labels] | None = None  # by rater
    count: Array | None
    weight: Array | None
    cluster: Array | None  # hashes
    ids: Array | None  # hashes
    sample: Labels | None  # which of the answers to its item a row is
    shown: pl.DataFrame | None
    tag_places: Array | None = None  # as in `Batch`
    groups: Mapping[GroupKey, Labels]
    value: Array | None
    pictures: pl.DataFrame | None
    features: pl.DataFrame | None
    positions: Array | None = None  # in their run, where a stream has dealt the rows out by id

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def is_undecided(self) -> Array | None:
        """Mark the rows that have no truth, since their raters have no majority. None unless the truth is that."""
        if self.model.truth_is_majority and isinstance(self.truth, Labels):
            return self.truth.missing()
        return None

    def take(self, positions: Array) -> "Rows":
        """Select rows by position."""
        numbers = as_array(self.numbers)[positions]
        cells = {name: _take(getattr(self, name), positions) for name in _CELL_FIELDS}
        return Rows(model=self.model, numbers=numbers, **cells)

    def without_model(self) -> dict[str, Any]:
        """Return the fields that go into a temporary file. The model is the same for all of a run's rows."""
        return {name: getattr(self, name) for name in ("numbers", *_CELL_FIELDS)}


_CELL_FIELDS = [field.name for field in fields(Rows) if field.name not in ("model", "numbers")]


def hash_names(names: Sequence[str | None]) -> Array:
    """Hash the names of labels or groups, so that parts which code them differently can be compared."""
    return pl.Series(names, dtype=pl.String).hash().to_numpy()


def _take(cells: Any, positions: Array) -> Any:
    """Select rows of one field of `Rows`, whatever its type."""
    if cells is None:
        return None
    if isinstance(cells, Labels):
        return Labels(cells.codes[positions], cells.names)
    if isinstance(cells, ByClass):
        is_unknown = None if cells.is_unknown is None else cells.is_unknown.take(positions, axis=1)
        return ByClass(cells.values.take(positions, axis=1), cells.names, is_unknown)
    if isinstance(cells, Spans):
        return cells.take(positions)
    if isinstance(cells, Mapping):
        return {key: _take(labels, positions) for key, labels in cells.items()}
    return cells[positions]


def concatenate(parts: Sequence[Rows]) -> Rows:
    """Join parts of one run's rows end to end."""
    if len(parts) == 1:
        return parts[0]
    numbers = join_numbers([part.numbers for part in parts])
    cells = {name: _join([getattr(part, name) for part in parts]) for name in _CELL_FIELDS}
    return Rows(model=parts[0].model, numbers=numbers, **cells)


def _join(parts: Sequence[Any]) -> Any:
    """Join the parts of one field of `Rows`, whatever its type. It is None if any part lacks it."""
    if any(part is None for part in parts):
        return None
    first = parts[0]
    if isinstance(first, Labels):
        return _join_labels(parts)
    if isinstance(first, ByClass):
        return _join_by_class(parts)
    if isinstance(first, Spans):
        return join_spans(parts)
    if isinstance(first, Mapping):
        return {key: _join_labels([part[key] for part in parts]) for key in first}
    if isinstance(first, pl.DataFrame):
        return pl.concat(parts, how="vertical_relaxed")
    return np.concatenate(parts)


def _shared_codes(parts: Iterable[Labels | ByClass]) -> dict[Any, int]:
    """Number the names of all parts, in the order in which they first come."""
    names = dict.fromkeys(name for part in parts for name in part.names)
    return {name: code for code, name in enumerate(names)}


def _join_labels(parts: Sequence[Labels]) -> Labels:
    """Join labels, each part of which has codes of its own."""
    code_of = _shared_codes(parts)
    codes = []
    for part in parts:
        new_codes = np.array([code_of[name] for name in part.names], code_type(len(code_of)))
        codes.append(new_codes[part.codes])
    return Labels(np.concatenate(codes), list(code_of))


def _join_by_class(parts: Sequence[ByClass]) -> ByClass:
    """Join flags or scores. A class that a part lacks is 0 in its rows."""
    code_of = _shared_codes(parts)
    row_count = sum(part.values.shape[1] for part in parts)
    values = np.zeros((len(code_of), row_count), parts[0].values.dtype)
    has_unknown = any(part.is_unknown is not None for part in parts)
    is_unknown = np.zeros(values.shape, bool) if has_unknown else None
    start = 0
    for part in parts:
        stop = start + part.values.shape[1]
        classes = [code_of[name] for name in part.names]
        values[classes, start:stop] = part.values
        if is_unknown is not None and part.is_unknown is not None:
            is_unknown[classes, start:stop] = part.is_unknown
        start = stop
    return ByClass(values, list(code_of), is_unknown)
