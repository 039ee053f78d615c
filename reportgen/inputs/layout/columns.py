"""What a table's sample says about each column, and which columns are still without a role."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

import numpy as np
import polars as pl

from reportgen.batch import Array
from reportgen.errors import InputError, quoted, suggestion
from reportgen.inputs import cells, numeric_cells
from reportgen.inputs.limits import MOST_CLASSES
from reportgen.inputs.spelling import Spelling
from reportgen.inputs.table import Request, Table
from reportgen.inputs.vocabulary import MISSING_WORDS, Template, plain, role_of, templates
from reportgen.options import flag

_FLAGS = frozenset(["0", "1", "True", "False"])


def loose(label: str) -> str:
    """For telling whether two columns speak of the same classes."""
    return {"True": "1", "False": "0"}.get(label, label.casefold())


def locate(table: Table, wanted: str, option: str, names: Mapping[str, str] | None = None) -> str:
    """The column that an option means: by its name, by a name that is alike, or by its number."""
    names = names or {column: column for column in table.columns}
    exact = [column for column, name in names.items() if wanted.strip() in (name, column)]
    alike = [column for column, name in names.items() if plain(name) == plain(wanted) != ""]
    if exact or len(alike) == 1:
        return (exact or alike)[0]
    if wanted.isdecimal() and len(wanted) < 7 and 1 <= int(wanted) <= len(names):
        return list(names)[int(wanted) - 1]
    raise InputError(
        f"{table.name}: {flag(option)} {quoted(wanted)} is not a column. {suggestion(wanted, names.values())}"
    )


class Columns:
    def __init__(self, table: Table, spelling: Spelling, borrowed: Mapping[str, str]) -> None:
        """`borrowed` maps the columns that came from a truth file to their names there."""
        self.table, self.spelling, self.borrowed = table, spelling, borrowed
        self.target = ""  # the truth's name, once it is known
        self._free = dict.fromkeys(table.columns)
        self.role = cache(lambda column: role_of(borrowed.get(column, column)))
        self.labels, self.all_labels = cache(self._labels), cache(self._all_labels)
        self.numbers, self.vectors = cache(self._numbers), cache(self._vectors)

    def series(self, column: str) -> pl.Series:
        return self.table.sample.frame.get_column(column)

    def claim(self, columns: Iterable[str]) -> None:
        for column in columns:
            self._free.pop(column, None)

    def free(self, borrowed: bool | None = None) -> list[str]:
        """`borrowed` chooses the truth file's columns or the others, if there is a truth file."""
        if borrowed is None or not self.borrowed:
            return list(self._free)
        return [column for column in self._free if (column in self.borrowed) == borrowed]

    def plain_free(self, borrowed: bool | None = None) -> list[str]:
        """Free columns whose names suggest nothing, less those that number the rows."""
        return [c for c in self.free(borrowed) if self.role(c) is None and not self.is_index(c)]

    def named(self, role: str, borrowed: bool | None = None) -> list[str]:
        return [column for column in self.free(borrowed) if self.role(column) == role]

    def name(self, column: str) -> str:
        return self.borrowed.get(column, column)

    def _labels(self, column: str) -> frozenset[str]:
        series = self.series(column)
        found = None if cells.is_list(series) else cells.labels(series, self.spelling)
        return frozenset(found.used() if found else ())

    def _all_labels(self, column: str) -> frozenset[str]:
        """A pass over the whole table, for when the sample may have missed a rare class."""
        found = set(self.labels(column))
        for part in [] if self.table.sample_is_whole or not found else self.table.memory_parts():
            own = cells.labels(part.read(Request((column,))).frame.to_series(), self.spelling, MOST_CLASSES)
            if own is None or len(found) > MOST_CLASSES:
                break
            found |= own.used()
        return frozenset(found)

    def classes(self, column: str) -> set[str]:
        return {loose(label) for label in self.labels(column) if label.casefold() not in MISSING_WORDS}

    def _numbers(self, column: str) -> Array | None:
        """The values, if most cells are numbers; a stray word is reported later, with its line."""
        if cells.is_list(self.series(column)):
            return None
        values, unread = numeric_cells.parse_numbers(self.series(column), self.spelling.missing)
        finite = np.where(np.abs(values) < 1e100, values, np.nan)
        return finite if np.count_nonzero(~np.isnan(values)) > 3 * len(unread) else None

    def _vectors(self, column: str) -> Array | None:
        """(rows, width), if the cells are lists of numbers, mostly of one length."""
        if not cells.is_list(self.series(column)):
            return None
        lists = numeric_cells.as_lists(self.series(column).head(200)).drop_nulls()
        sizes = lists.list.len().to_numpy()
        width = int(np.bincount(sizes).argmax()) if len(sizes) else 0
        if not width or np.mean(sizes == width) < 0.8:
            return None
        values, unread = numeric_cells.parse_numbers(lists.filter(sizes == width).explode(), ())
        return values.reshape(-1, width) if len(unread) * 2 < len(values) else None

    def has_fractions(self, column: str) -> bool:
        values = self.numbers(column) if self.vectors(column) is None else self.vectors(column)
        return values is not None and bool((values - np.floor(np.nan_to_num(values, posinf=0, neginf=0)) > 0).any())

    def within_unit(self, column: str) -> bool:
        return (values := self.numbers(column)) is not None and not ((values < 0) | (values > 1)).any()

    def could_be_confidence(self, column: str, classes: int) -> bool:
        """The likeliest of K classes never has less than 1/K."""
        values = self.numbers(column)
        return values is not None and self.within_unit(column) and not (values < 1 / max(2, classes) - 0.005).any()

    def is_flags(self, column: str) -> bool:
        if (vectors := self.vectors(column)) is not None:
            return vectors.shape[1] > 1 and bool(np.isin(vectors[~np.isnan(vectors)], (0, 1)).all())
        found = {label for label in self.labels(column) if label.casefold() not in MISSING_WORDS}
        return bool(found) and found <= _FLAGS | {self.spelling.name(label) for label in _FLAGS}

    def is_unique(self, column: str) -> bool:
        series = self.series(column)
        return not cells.is_list(series) and cells.text(series).n_unique() == len(series)

    def is_index(self, column: str) -> bool:
        is_unnamed = self.name(column).startswith(("column ", "Unnamed: ", "...", "__index"))
        if not is_unnamed or self.has_fractions(column):
            return False
        if self.table.has_header and not self.borrowed:
            return True
        return self.is_unique(column) and len(self.series(column)) > 5

    def stacked(self, columns: Sequence[str]) -> Array:
        """(columns, rows) for numeric columns, without the rows that have a gap."""
        values = np.array([self.numbers(column) for column in columns], dtype=float)
        return values[:, ~np.isnan(values).any(axis=0)]

    def sum_to_one(self, columns: Sequence[str]) -> bool:
        values = self.stacked(columns) if len(columns) > 1 else np.empty(0)
        return bool(values.size) and values.min() >= 0 and bool(np.mean(np.abs(values.sum(axis=0) - 1) <= 0.02) > 0.95)

    def families(self, columns: Iterable[str], role: str) -> dict[Template, dict[str, str]]:
        """Columns whose names differ in one part, by that part."""
        found: dict[Template, dict[str, str]] = defaultdict(dict)
        for column in columns:
            for template, middle in templates(self.name(column), role, self.target):
                found[template][middle] = column
        return found

    def matching(self, pattern: str, columns: Iterable[str], option: str) -> dict[str, str]:
        template = Template(*pattern.split("{class}", 1))
        found = {middle: column for column in columns if (middle := template.middle(self.name(column)))}
        if not found:
            choices = suggestion(pattern, self.table.columns)
            raise InputError(f"{self.table.name}: no column fits {flag(option)} {quoted(pattern)}. {choices}")
        return found

    def class_names(self, middles: Iterable[str]) -> tuple[str, ...]:
        """Columns without a header are named by their position."""
        middles = list(middles)
        if all(middle.startswith("column ") for middle in middles):
            return self.positions(len(middles))
        return tuple(map(self.spelling.name, middles))

    def positions(self, width: int) -> tuple[str, ...]:
        given = self.table.classes
        if given is not None and len(given) != width:
            raise InputError(f"{self.table.name}: {len(given)} classes are named, but each row has {width} values.")
        return tuple(map(self.spelling.name, given or map(str, range(width))))

    def refusal(self, problem: str) -> InputError:
        return InputError(f"{self.table.name}: {problem}")
