"""What a sample of a table's rows says about each column, and which columns are still without a role."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

import numpy as np
import polars as pl

from reportgen.columns.patterns import PLACEHOLDER, Family, Pattern, patterns
from reportgen.core.arrays import Array
from reportgen.findings.finding import Finding
from reportgen.read.cells.labels import as_ids, as_text, is_list, parse_labels
from reportgen.read.cells.numbers import as_lists, parse_numbers
from reportgen.read.cells.spelling import BOOLEANS, Spelling, loose
from reportgen.read.limits import MOST_CLASSES
from reportgen.read.table import Request, Table
from reportgen.read.vocabulary import IGNORE_INDEX, MISSING_WORDS, plain, role_of, says_right_answer
from reportgen.words.messages import message, option, quoted, suggestion

NAMELESS_PREFIX = "column "  # as in `column 3`, which a column without a header is called
SUM_TOLERANCE = 0.02  # how far from 1 the sum of rounded probabilities may be

_NO_CLASSES = MISSING_WORDS | {IGNORE_INDEX}
_FLAGS = {*BOOLEANS, *BOOLEANS.values()}
_OTHER_FLAGS = {"-1", IGNORE_INDEX}  # for unknown; or -1 for no, in the coding of -1 and 1
_MADE_UP_PREFIXES = (NAMELESS_PREFIX, "Unnamed: ", "...", "__index")  # ours, pandas', readr's and Arrow's

_MOST_DIGITS_IN_POSITION = 6
_HUGE = 1e100  # A number this large counts as a gap.
_NUMBERS_PER_STRAY_WORD = 3  # A numeric column has more than so many.
_VECTORS_READ = 200
_LEAST_SHARE_OF_ONE_WIDTH = 0.8
_CONFIDENCE_TOLERANCE = 0.005
_SHARE_THAT_SUMS_TO_ONE = 0.95
_FEWEST_ROWS_OF_INDEX = 6


def locate(table: Table, wanted: str, role: str, names: Mapping[str, str] | None = None) -> str:
    """Find the column that an option means: by its name, by a name that is alike, or by its number.

    `names` maps the columns to choose from to their names in their file. By default they are all of the table's.
    """
    names = names or {column: column for column in table.columns}
    for column, name in names.items():
        if wanted.strip() in (name, column):
            return column

    plain_wanted = plain(wanted)
    alike = [column for column, name in names.items() if plain(name) == plain_wanted]
    if plain_wanted and len(alike) == 1:
        return alike[0]

    is_number = wanted.isdecimal() and len(wanted) <= _MOST_DIGITS_IN_POSITION
    if is_number and 1 <= int(wanted) <= len(names):
        return list(names)[int(wanted) - 1]

    choices = suggestion(wanted, names.values())
    raise table.error(message("columns.not_a_column", flag=option(role), wanted=quoted(wanted), choices=choices))


class ColumnSample:
    """The state of one table's detection: facts about its columns, those still free, and what was assumed.

    A column is free until a rule claims it for a role. The facts are of the sampled rows, unless they say otherwise.
    """

    def __init__(self, table: Table, spelling: Spelling, truth_file: Mapping[str, str] | None = None) -> None:
        """`truth_file` maps the columns that were joined from a truth file to their names there."""
        self.table = table
        self.spelling = spelling
        self.truth_file = truth_file or {}
        self.notes: list[Finding] = []
        self.target = ""  # the truth's name, once it is known
        self._free = dict.fromkeys(table.columns)

        # Many rules ask for these, so each is worked out once for a column.
        self.role = cache(self._role)
        self.labels = cache(self._labels)
        self.all_labels = cache(self._all_labels)
        self.numbers = cache(self._numbers)
        self.vectors = cache(self._vectors)

    # Which columns are free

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
        free = self.free(in_truth_file)
        return [column for column in free if self.role(column) is None and not self.is_index(column)]

    def named(self, role: str, in_truth_file: bool | None = None) -> list[str]:
        """List the free columns whose names suggest this role."""
        return [column for column in self.free(in_truth_file) if self.role(column) == role]

    # What a column holds

    @property
    def rows(self) -> int:
        """Count the sampled rows."""
        return self.table.sample.frame.height

    def series(self, column: str) -> pl.Series:
        """Return the column's sampled cells."""
        return self.table.sample.frame.get_column(column)

    def _labels(self, column: str) -> frozenset[str]:
        """Return the column's distinct labels. A column of lists has none."""
        cells = self.series(column)
        if is_list(cells):
            return frozenset()
        labels = parse_labels(cells, self.spelling)
        return frozenset(labels.used() if labels else ())

    def _all_labels(self, column: str) -> frozenset[str]:
        """Read the whole column, for when the sample may have missed a rare class."""
        sampled = self.labels(column)
        if self.table.sample_is_whole or not sampled:
            return sampled
        seen = set(sampled)
        for part in self.table.parts():
            labels = parse_labels(part.read(Request((column,))).frame.to_series(), self.spelling, MOST_CLASSES)
            if labels is None or len(seen) > MOST_CLASSES:
                break
            seen |= labels.used()
        return frozenset(seen)

    def varies(self, column: str) -> bool:
        """Tell whether the whole column has several labels. Its last rows may be the only ones that differ."""
        return len(self.labels(column)) > 1 or len(self.all_labels(column)) > 1

    def group_sizes(self, column: str) -> set[int]:
        """Return the numbers of rows that the column's values have, in the whole table."""
        values = as_ids(self.table.read(Request((column,))).frame.to_series())
        return set(values.unique_counts().unique())

    def classes(self, column: str) -> set[str]:
        """Return the column's labels, loosely spelt and without words such as NA."""
        return {loose(label) for label in self.labels(column) if label.casefold() not in _NO_CLASSES}

    def as_class(self, text: str) -> str:
        """Spell a text, such as a part of a column's name, as `classes` would."""
        return loose(self.spelling.name(text))

    def _numbers(self, column: str) -> Array | None:
        """Return the values, if most cells are numbers. A stray word is reported later, with its line."""
        cells = self.series(column)
        if is_list(cells):
            return None
        values, unread = parse_numbers(cells, self.spelling.missing)
        if np.count_nonzero(~np.isnan(values)) <= _NUMBERS_PER_STRAY_WORD * len(unread):
            return None
        return np.where(np.abs(values) < _HUGE, values, np.nan)

    def _vectors(self, column: str) -> Array | None:
        """Return (rows, width) values, if the cells are lists of numbers, mostly of one length."""
        cells = self.series(column)
        if not is_list(cells):
            return None
        lists = as_lists(cells.head(_VECTORS_READ)).drop_nulls()
        lengths = lists.list.len().to_numpy()
        width = int(np.bincount(lengths).argmax()) if len(lengths) else 0
        if not width or np.mean(lengths == width) < _LEAST_SHARE_OF_ONE_WIDTH:
            return None
        values, unread = parse_numbers(lists.filter(lengths == width).explode(), ())
        are_mostly_numbers = len(unread) * 2 < len(values)
        return values.reshape(-1, width) if are_mostly_numbers else None

    def is_numeric(self, column: str) -> bool:
        """Tell whether most cells are single numbers."""
        return self.numbers(column) is not None

    def is_vector(self, column: str) -> bool:
        """Tell whether the cells are lists of numbers."""
        return self.vectors(column) is not None

    def has_fractions(self, column: str) -> bool:
        """Tell whether the column holds numbers, of which some are not whole."""
        values = self.vectors(column) if self.is_vector(column) else self.numbers(column)
        if values is None:
            return False
        whole_parts = np.floor(np.nan_to_num(values, posinf=0, neginf=0))
        return bool((values - whole_parts > 0).any())

    def within_unit(self, column: str, low: float = 0.0) -> bool:
        """Tell whether the column holds numbers from `low` to 1."""
        values = self.numbers(column)
        if values is None:
            return False
        return not ((values < low) | (values > 1)).any()

    def could_be_confidence(self, column: str, classes: int) -> bool:
        """Tell whether this could be the probability of the likeliest of K classes, which is never under 1/K."""
        lowest = 1 / max(2, classes) - _CONFIDENCE_TOLERANCE
        return self.within_unit(column, low=max(0.0, lowest))

    def is_flags(self, column: str) -> bool:
        """Tell whether the cells are all 0 or 1, or vectors of them. A flag may also be -1, -100 or blank."""
        vectors = self.vectors(column)
        if vectors is not None:
            values = vectors[~np.isnan(vectors)]
            return vectors.shape[1] > 1 and bool(np.isin(values, (0, 1, *map(int, _OTHER_FLAGS))).all())
        labels = {label for label in self.labels(column) if label.casefold() not in MISSING_WORDS}
        renamed_flags = {self.spelling.name(label) for label in _FLAGS}
        return bool(labels) and labels <= _FLAGS | renamed_flags | _OTHER_FLAGS

    def is_unique(self, column: str) -> bool:
        """Tell whether no cell repeats."""
        cells = self.series(column)
        return not is_list(cells) and as_text(cells).n_unique() == len(cells)

    def is_index(self, column: str) -> bool:
        """Tell whether this is a nameless column that numbers the rows, as pandas and R write."""
        if not self.is_nameless(column) or self.has_fractions(column):
            return False
        if self.table.has_header and not self.truth_file:
            return True
        return self.is_unique(column) and self.rows >= _FEWEST_ROWS_OF_INDEX

    def complete_cases(self, columns: Iterable[str]) -> Array:
        """Return numeric columns as (columns, rows), without the rows that have a gap."""
        values = np.array([self.numbers(column) for column in columns], dtype=float)
        has_gap = np.isnan(values).any(axis=0)
        return values[:, ~has_gap]

    def sum_to_one(self, columns: Iterable[str]) -> bool:
        """Tell whether numeric columns are the probabilities of rival classes."""
        columns = list(columns)
        if len(columns) < 2:
            return False
        values = self.complete_cases(columns)
        if not values.size or values.min() < 0:
            return False
        row_sums_to_one = np.abs(values.sum(axis=0) - 1) <= SUM_TOLERANCE
        return bool(np.mean(row_sums_to_one) > _SHARE_THAT_SUMS_TO_ONE)

    # What the columns' names say

    def name(self, column: str) -> str:
        """Return the column's name in its file."""
        return self.truth_file.get(column, column)

    def is_nameless(self, column: str) -> bool:
        """Tell whether a column's name is one that some tool made up for want of any."""
        return self.name(column).startswith(_MADE_UP_PREFIXES)

    def by_name(self, columns: Iterable[str]) -> dict[str, str]:
        """Map the names that these columns have in their files to the columns."""
        return {self.name(column): column for column in columns}

    def _role(self, column: str) -> str | None:
        """Return the role that the column's name suggests, which need not be the one that it gets."""
        if column in self.table.roles:
            return self.table.roles[column]
        name = self.name(column)
        if says_right_answer(name) and not self.is_flags(column):
            return "truth"
        return role_of(name)

    def families(self, columns: Iterable[str], role: str) -> dict[Pattern, Family]:
        """Group columns whose names differ in one part, and are otherwise the role's words."""
        families: dict[Pattern, Family] = defaultdict(dict)
        for column in columns:
            for pattern, middle in patterns(self.name(column), role, self.target):
                families[pattern][middle] = column
        return families

    def worded_families(self, role: str, with_named: bool = False) -> list[Family]:
        """List families such as `pred_svm` and `pred_forest`: the largest first, then by the fullest pattern.

        `with_named` lets in the columns whose whole name is the role's. `score_logit` is all familiar words, and
        still belongs with `score_bayes`.
        """
        families = self.families(self.unfamiliar(in_truth_file=False), role)
        named = self.named(role, in_truth_file=False) if with_named else []
        for pattern, members in self.families(named, role).items():
            if pattern in families:
                families[pattern] = self._in_table_order(families[pattern] | members)
        ordered = sorted(families, key=lambda pattern: (-len(families[pattern]), -len(str(pattern))))
        return [families[pattern] for pattern in ordered if pattern.names_role(role)]

    def _in_table_order(self, family: Family) -> Family:
        ordered = sorted(family, key=lambda middle: self.table.columns.index(family[middle]))
        return {middle: family[middle] for middle in ordered}

    def matching(self, wanted: str, columns: Iterable[str], role: str) -> Family:
        """Find the columns that fit an option's pattern, such as `prob_{class}`."""
        before, after = wanted.split(PLACEHOLDER, 1)
        pattern = Pattern(before, after)
        family = {}
        for column in columns:
            if middle := pattern.middle(self.name(column)):
                family[middle] = column
        if not family:
            choices = suggestion(wanted, self.table.columns)
            problem = message("columns.no_column_fits", flag=option(role), wanted=quoted(wanted), choices=choices)
            raise self.table.error(problem)
        return family

    def class_names(self, middles: Sequence[str] | Family) -> tuple[str, ...]:
        """Name the classes of a family. Columns without a header are named by their position."""
        if all(middle.startswith(NAMELESS_PREFIX) for middle in middles):
            return self.positional_classes(len(middles))
        return tuple(map(self.spelling.name, middles))

    def positional_classes(self, width: int) -> tuple[str, ...]:
        """Name the places of a vector: by the table's list of classes, or else 0, 1, 2..."""
        given = self.table.classes
        if given is not None and len(given) != width:
            raise self.table.error(message("columns.classes_and_width_differ", count=len(given), width=width))
        names = given or [str(position) for position in range(width)]
        return tuple(map(self.spelling.name, names))
