"""Finding confusion matrices under the keys of a JSON file."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from reportgen.read.matrices.as_tables import OUTCOMES, FoundMatrix, numbered_classes
from reportgen.read.matrices.captions import row_axis_in_prose
from reportgen.read.table import counted_place
from reportgen.read.vocabulary import CLASS_LISTS, plain, role_of, without_axis
from reportgen.words.messages import message

_LONGEST_LIST_SEARCHED = 1000
# Words in a key that say only that it holds a matrix.
_GENERIC_WORDS = re.compile(r"(?i)confusion[ _-]?matri(?:x|ces)|(?<![a-z])(?:cm|matrix)(?![a-z])|混淆矩阵")


class _KeyedMatrix(NamedTuple):
    """A matrix, and the keys that lead to it."""

    path: tuple[str, ...]
    matrix: FoundMatrix


@dataclass(frozen=True)
class _Scope:
    """Where a value is in the file, and what the objects round it say about any matrix in it."""

    file: str
    path: tuple[str, ...] = ()
    class_lists: tuple[list[Any], ...] = ()  # the nearest first
    rows_are: str | None = None

    @property
    def place(self) -> str:
        if not self.path:
            return self.file
        return message("read.at_key", name=self.file, key=".".join(self.path))

    def under(self, key: str) -> "_Scope":
        return _Scope(self.file, (*self.path, key), self.class_lists, self.rows_are)

    def informed_by(self, record: dict[str, Any]) -> "_Scope":
        """Add an object's lists of classes, and what keys such as "rows": "actual" say."""
        class_lists = [value for key, value in record.items() if isinstance(value, list) and plain(key) in CLASS_LISTS]
        remarks = [f"{key}: {value}".replace("_", " ") for key, value in record.items() if isinstance(value, str)]
        rows_are = row_axis_in_prose(remarks) or self.rows_are
        return _Scope(self.file, self.path, (*class_lists, *self.class_lists), rows_are)

    def classes(self, size: int) -> list[str]:
        """Name a matrix's classes. Without a list of them they are numbered, if its orientation has to be kept."""
        for names in self.class_lists:
            if len(names) == size:
                return [str(name) for name in names]
        return numbered_classes(size) if self.rows_are else []


def json_matrices(name: str, content: Any) -> list[FoundMatrix]:
    """List the matrices in parsed JSON, each titled by the keys that tell it from the others."""
    found = list(_search(content, _Scope(name)))
    found = [keyed for keyed in found if keyed.matrix.holds_counts] or found
    titles = _titles([keyed.path for keyed in found])
    matrices = [replace(keyed.matrix, title=title) for keyed, title in zip(found, titles, strict=True)]
    # A summary at the top often repeats one model's matrix.
    titled_cells = [matrix.cells for matrix in matrices if matrix.title]
    return [matrix for matrix in matrices if matrix.title or matrix.cells not in titled_cells]


def count_shared_keys(paths: list[list[str]]) -> int:
    """Count the keys that all paths begin with."""
    shared = 0
    for keys in zip(*paths, strict=False):
        if len(set(keys)) > 1:
            break
        shared += 1
    return shared


def _titles(paths: list[tuple[str, ...]]) -> list[str]:
    """Make a title of each path, without the words for a matrix and the keys that all begin with."""
    specific = [[_GENERIC_WORDS.sub("", key).strip(" _-.") for key in path] for path in paths]
    shared = count_shared_keys(specific) if len(specific) > 1 else 0
    return ["/".join(key for key in path[shared:] if key) for path in specific]


def _search(value: Any, scope: _Scope) -> Iterator[_KeyedMatrix]:
    """Yield the matrix that a value is, or else those inside it."""
    if isinstance(value, list):
        if matrix := _from_list_of_rows(value, scope):
            yield _KeyedMatrix(scope.path, matrix)
        elif len(value) <= _LONGEST_LIST_SEARCHED:
            for number, item in enumerate(value, 1):
                yield from _search(item, scope.under(_item_name(item, number)))
    elif isinstance(value, dict):
        if matrix := _from_object_of_rows(value, scope):
            yield _KeyedMatrix(scope.path, matrix)
        else:
            yield from _search_object(value, scope)


def _search_object(record: dict[str, Any], scope: _Scope) -> Iterator[_KeyedMatrix]:
    """Yield an object's own TP, FP, FN and TN, and the matrices under its keys.

    One record often has the same counts in two forms. The later is skipped, if its key says no more than "matrix".
    """
    seen_counts = []
    if outcomes := _from_outcomes(record, scope):
        seen_counts.append(_sorted_counts(outcomes))
        yield _KeyedMatrix(scope.path, outcomes)

    scope = scope.informed_by(record)
    for key, value in record.items():
        inner_scope = scope.under(key)
        for keyed in _search(value, inner_scope):
            is_directly_under_key = keyed.path == inner_scope.path
            if is_directly_under_key:
                counts = _sorted_counts(keyed.matrix)
                if counts in seen_counts and _GENERIC_WORDS.search(key):
                    continue
                seen_counts.append(counts)
            yield keyed


def _sorted_counts(matrix: FoundMatrix) -> list[str]:
    return sorted(cell for row in matrix.cells for cell in row)


def _item_name(item: Any, number: int) -> str:
    """Call a list's item by the model, split or data set that it names, or else by its number."""
    if isinstance(item, dict):
        for key, value in item.items():
            if isinstance(value, str) and (plain(key) == "name" or role_of(key) in ("model", "split", "dataset")):
                return value
    return str(number)


def _could_be_counts(values: Iterable[Any]) -> bool:
    return all(type(value) in (int, float) and value >= 0 for value in values)


def _as_texts(numbers: Iterable[float]) -> list[str]:
    return [repr(number).removesuffix(".0") for number in numbers]


def _from_list_of_rows(rows: list[Any], scope: _Scope) -> FoundMatrix | None:
    """Read a square such as [[45, 5], [10, 40]]."""
    size = len(rows)
    if size < 2 or not all(isinstance(row, list) and len(row) == size and _could_be_counts(row) for row in rows):
        return None
    classes = scope.classes(size)
    return FoundMatrix(
        cells=[_as_texts(row) for row in rows],
        place=counted_place(scope.place, "row"),
        column_classes=classes,
        row_classes=classes,
        rows_are=scope.rows_are,
    )


def _from_object_of_rows(rows: dict[str, Any], scope: _Scope) -> FoundMatrix | None:
    """Read a matrix such as {"cat": {"cat": 45, "dog": 5}, "dog": {"dog": 40}}. A count that is left out is 0."""
    if len(rows) < 2 or not all(isinstance(row, dict) and _could_be_counts(row.values()) for row in rows.values()):
        return None
    column_keys = list(dict.fromkeys(key for row in rows.values() for key in row))
    classes_of_rows = {without_axis(key)[0] for key in rows}
    classes_of_columns = {without_axis(key)[0] for key in column_keys}
    if len(classes_of_rows & classes_of_columns) < 2:
        return None
    return FoundMatrix(
        cells=[_as_texts(row.get(key, 0) for key in column_keys) for row in rows.values()],
        place=counted_place(scope.place, "row"),
        column_classes=column_keys,
        row_classes=list(rows),
        rows_are=scope.rows_are,
    )


def _from_outcomes(record: dict[str, Any], scope: _Scope) -> FoundMatrix | None:
    """Read the four counts of an object such as {"tp": 40, "fp": 5, "fn": 10, "tn": 45}."""
    counts = {}
    for key, value in record.items():
        role = role_of(key)
        if role in OUTCOMES:
            counts[role.upper()] = value
    if len(counts) < len(OUTCOMES) or not _could_be_counts(counts.values()):
        return None
    place = scope.place
    return FoundMatrix(cells=[_as_texts(counts.values())], place=lambda _: place, column_classes=list(counts))
