"""What a sample of a table's rows says about each column, and which columns are still without a role."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

import numpy as np
import polars as pl

from reportgen.columns.patterns import Family, Pattern, patterns
from reportgen.core.arrays import Array
from reportgen.findings.finding import Finding
from reportgen.read.cells.labels import as_text, is_list, parse_labels
from reportgen.read.cells.numbers import as_lists, parse_numbers
from reportgen.read.cells.spelling import BOOLEANS, Spelling, loose
from reportgen.read.limits import MOST_CLASSES
from reportgen.read.table import Request, Table
from reportgen.read.vocabulary import IGNORE_INDEX, MISSING_WORDS, plain, role_of
from reportgen.words.messages import option, quoted, suggestion, tr

_NO_CLASSES = MISSING_WORDS | {IGNORE_INDEX}
_FLAGS = {*BOOLEANS, *BOOLEANS.values()}


def locate(table: Table, wanted: str, role: str, names: Mapping[str, str] | None = None) -> str:
    """Find the column that an option means: by its name, by a name that is alike, or by its number."""
    names = names or {column: column for column in table.columns}
    exact = [column for column, name in names.items() if wanted.strip() in (name, column)]
    alike = [column for column, name in names.items() if plain(name) == plain(wanted) != ""]
    if exact or len(alike) == 1:
        return (exact or alike)[0]
    if wanted.isdecimal() and len(wanted) < 7 and 1 <= int(wanted) <= len(names):
        return list(names)[int(wanted) - 1]
    raise table.error(
        tr(
            "{flag} {wanted} is not a column. {choices}",
            flag=option(role),
            wanted=quoted(wanted),
            choices=suggestion(wanted, names.values()),
        ),
    )


class Sample:
    """The state of one table's detection: facts about its columns, those still free, and what was assumed."""

    def __init__(self, table: Table, spelling: Spelling, truth_file: Mapping[str, str] | None = None) -> None:
        """`truth_file` maps the columns that were joined from a truth file to their names there."""
        self.table, self.spelling, self.truth_file = table, spelling, truth_file or {}
        self.notes: list[Finding] = []
        self.target = ""  # the truth's name, once it is known
        self._free = dict.fromkeys(table.columns)
        self.role = cache(lambda column: role_of(self.name(column)))
        self.labels, self.all_labels = cache(self._labels), cache(self._all_labels)
        self.numbers, self.vectors = cache(self._numbers), cache(self._vectors)

    def name(self, column: str) -> str:
        """Return the column's name in its file."""
        return self.truth_file.get(column, column)

    def series(self, column: str) -> pl.Series:
        """Return the column's sampled cells."""
        return self.table.sample.frame.get_column(column)

    def claim(self, columns: Iterable[str]) -> None:
        """Mark columns as having a role."""
        for column in columns:
            self._free.pop(column, None)

    def release(self, column: str) -> None:
        """Mark a column as having no role after all."""
        self._free[column] = None

    def free(self, in_truth_file: bool | None = None) -> list[str]:
        """List the columns without a role. If there is a truth file, `in_truth_file` picks its columns or the rest."""
        if in_truth_file is None or not self.truth_file:
            return list(self._free)
        return [column for column in self._free if (column in self.truth_file) == in_truth_file]

    def unfamiliar(self, in_truth_file: bool | None = None) -> list[str]:
        """List the free columns whose names suggest nothing, less those that number the rows."""
        return [c for c in self.free(in_truth_file) if self.role(c) is None and not self.is_index(c)]

    def named(self, role: str, in_truth_file: bool | None = None) -> list[str]:
        """List the free columns whose names suggest this role."""
        return [column for column in self.free(in_truth_file) if self.role(column) == role]

    def _labels(self, column: str) -> frozenset[str]:
        found = None if is_list(self.series(column)) else parse_labels(self.series(column), self.spelling)
        return frozenset(found.used() if found else ())

    def _all_labels(self, column: str) -> frozenset[str]:
        """Read the whole column, for when the sample may have missed a rare class."""
        found = set(self.labels(column))
        for part in [] if self.table.sample_is_whole or not found else self.table.parts():
            labels = parse_labels(part.read(Request((column,))).frame.to_series(), self.spelling, MOST_CLASSES)
            if labels is None or len(found) > MOST_CLASSES:
                break
            found |= labels.used()
        return frozenset(found)

    def classes(self, column: str) -> set[str]:
        """Return the column's labels, loosely spelt and without words such as NA."""
        return {loose(label) for label in self.labels(column) if label.casefold() not in _NO_CLASSES}

    def _numbers(self, column: str) -> Array | None:
        """Return the values, if most cells are numbers. A stray word is reported later, with its line."""
        if is_list(self.series(column)):
            return None
        values, unread = parse_numbers(self.series(column), self.spelling.missing)
        finite = np.where(np.abs(values) < 1e100, values, np.nan)
        return finite if np.count_nonzero(~np.isnan(values)) > 3 * len(unread) else None

    def _vectors(self, column: str) -> Array | None:
        """Return (rows, width) values, if the cells are lists of numbers, mostly of one length."""
        if not is_list(self.series(column)):
            return None
        lists = as_lists(self.series(column).head(200)).drop_nulls()
        sizes = lists.list.len().to_numpy()
        width = int(np.bincount(sizes).argmax()) if len(sizes) else 0
        if not width or np.mean(sizes == width) < 0.8:
            return None
        values, unread = parse_numbers(lists.filter(sizes == width).explode(), ())
        return values.reshape(-1, width) if len(unread) * 2 < len(values) else None

    def is_numeric(self, column: str) -> bool:
        """Tell whether most cells are single numbers."""
        return self.numbers(column) is not None

    def is_vector(self, column: str) -> bool:
        """Tell whether the cells are lists of numbers."""
        return self.vectors(column) is not None

    def has_fractions(self, column: str) -> bool:
        """Tell whether the column holds numbers, of which some are not whole."""
        values = self.vectors(column) if self.is_vector(column) else self.numbers(column)
        return values is not None and bool((values - np.floor(np.nan_to_num(values, posinf=0, neginf=0)) > 0).any())

    def within_unit(self, column: str, low: float = 0.0) -> bool:
        """Tell whether the column holds numbers from `low` to 1."""
        return (values := self.numbers(column)) is not None and not ((values < low) | (values > 1)).any()

    def could_be_confidence(self, column: str, classes: int) -> bool:
        """Tell whether this could be the probability of the likeliest of K classes, which is never under 1/K."""
        return self.within_unit(column, max(0.0, 1 / max(2, classes) - 0.005))

    def is_flags(self, column: str) -> bool:
        """Tell whether the cells are all 0 or 1, or vectors of them."""
        if (vectors := self.vectors(column)) is not None:
            return vectors.shape[1] > 1 and bool(np.isin(vectors[~np.isnan(vectors)], (0, 1)).all())
        found = {label for label in self.labels(column) if label.casefold() not in MISSING_WORDS}
        return bool(found) and found <= _FLAGS | {self.spelling.name(label) for label in _FLAGS}

    def is_unique(self, column: str) -> bool:
        """Tell whether no cell repeats."""
        series = self.series(column)
        return not is_list(series) and as_text(series).n_unique() == len(series)

    def is_index(self, column: str) -> bool:
        """Tell whether this is a nameless column that numbers the rows, as pandas and R write."""
        is_unnamed = self.name(column).startswith(("column ", "Unnamed: ", "...", "__index"))
        if not is_unnamed or self.has_fractions(column):
            return False
        if self.table.has_header and not self.truth_file:
            return True
        return self.is_unique(column) and len(self.series(column)) > 5

    def stacked(self, columns: Iterable[str]) -> Array:
        """Return numeric columns as (columns, rows), without the rows that have a gap."""
        values = np.array([self.numbers(column) for column in columns], dtype=float)
        return values[:, ~np.isnan(values).any(axis=0)]

    def sum_to_one(self, columns: Iterable[str]) -> bool:
        """Tell whether numeric columns are the probabilities of rival classes."""
        columns = list(columns)
        values = self.stacked(columns) if len(columns) > 1 else np.empty(0)
        return bool(values.size) and values.min() >= 0 and bool(np.mean(np.abs(values.sum(axis=0) - 1) <= 0.02) > 0.95)

    def families(self, columns: Iterable[str], role: str) -> dict[Pattern, Family]:
        """Group columns whose names differ in one part, and are otherwise the role's words."""
        found: dict[Pattern, Family] = defaultdict(dict)
        for column in columns:
            for pattern, middle in patterns(self.name(column), role, self.target):
                found[pattern][middle] = column
        return found

    def worded_families(self, role: str, widely: bool = False) -> list[Family]:
        """List families such as `pred_svm` and `pred_forest`: the largest first, then by the fullest pattern.

        `widely` lets in the columns whose whole name is the role's.
        """
        families = self.families(self.unfamiliar(in_truth_file=False), role)
        for pattern, named in self.families(self.named(role, in_truth_file=False) if widely else (), role).items():
            if pattern in families:  # `score_logit` is all familiar words, and still a fellow of `score_bayes`.
                families[pattern] = dict(sorted((families[pattern] | named).items(), key=self._position))
        ordered = sorted(families, key=lambda pattern: (-len(families[pattern]), -len(str(pattern))))
        return [families[pattern] for pattern in ordered if pattern.names_role(role)]

    def _position(self, member: tuple[str, str]) -> int:
        return self.table.columns.index(member[1])

    def matching(self, wanted: str, columns: Iterable[str], role: str) -> Family:
        """Find the columns that fit an option's pattern, such as `prob_{class}`."""
        pattern = Pattern(*wanted.split("{class}", 1))
        found = {middle: column for column in columns if (middle := pattern.middle(self.name(column)))}
        if not found:
            choices = suggestion(wanted, self.table.columns)
            raise self.table.error(
                tr(
                    "no column fits {flag} {wanted}. {choices}",
                    flag=option(role),
                    wanted=quoted(wanted),
                    choices=choices,
                ),
            )
        return found

    def class_names(self, middles: Sequence[str] | Family) -> tuple[str, ...]:
        """Name the classes of a family. Columns without a header are named by their position."""
        if all(middle.startswith("column ") for middle in middles):
            return self.positions(len(middles))
        return tuple(map(self.spelling.name, middles))

    def positions(self, width: int) -> tuple[str, ...]:
        """Name the places of a vector: by the table's list of classes, or else 0, 1, 2..."""
        given = self.table.classes
        if given is not None and len(given) != width:
            raise self.table.error(
                tr("{count} classes are named, but each row has {width} values.", count=len(given), width=width),
            )
        return tuple(map(self.spelling.name, given or map(str, range(width))))
