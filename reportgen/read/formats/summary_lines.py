"""Lines that stand among a table's rows and are plainly no examples: a summary below them, or units above them.

A word such as `Total` is never enough, since it can be a class. The line must also not fit the columns.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from reportgen.findings.of_files import SummaryLines, UnitsRow
from reportgen.read.cells.spelling import as_number, canonical
from reportgen.read.formats.header import Row
from reportgen.read.table import Table
from reportgen.read.vocabulary import MARGIN_RATES, MISSING_WORDS, SUMMARIES, plain

_SUMMARY_WORDS = (
    SUMMARIES
    | MARGIN_RATES
    | {"summary", "count", "median", "min", "max", "micro", "macro", "correct", "acc", "f1", "f1score", "auc"}
    | {"准确率", "正确率", "精确率", "汇总"}
)
_END_OF_NAME = re.compile(r"[:=：]|\s[-+]?\.?\d")  # in `Accuracy: 0.92` or `Accuracy 0.92`
_DECORATION = re.compile(r"[-=_*#~\s]{3,}")
_BRACKETED = re.compile(r"\([^,']+\)|（.+）")  # and no tuple of labels
_UNIT = re.compile(r"\(.*\)|\[.*\]|<.*>|\W*|label|class|category|categorical|string|str|text|name", re.IGNORECASE)

_MOST_SUMMARY_LINES = 30
_MOST_WORDS_IN_NAME = 4
_ROWS_PER_LABEL = 2  # In a column of labels, each is there at least so often on average.
_LEAST_ROWS_BELOW_UNITS = 3


class _Column(NamedTuple):
    """What a column holds in the rows that are examples."""

    values: frozenset[str]
    is_numeric: bool
    has_labels: bool  # Its values repeat.

    @classmethod
    def of(cls, rows: Sequence[Row], position: int) -> "_Column":
        cells = [row[position] if position < len(row) else "" for row in rows]
        values = frozenset(map(canonical, set(cells)))
        filled = [value for value in values if value and value.casefold() not in MISSING_WORDS]
        return cls(
            values=values,
            is_numeric=bool(filled) and all(map(_is_number, filled)),
            has_labels=bool(filled) and len(filled) * _ROWS_PER_LABEL <= len(cells),
        )

    def has_label(self, cell: str) -> bool:
        return self.has_labels and bool(cell) and canonical(cell) in self.values


def _is_number(cell: str) -> bool:
    return as_number(cell.removesuffix("%")) is not None


def _has_digit(cell: str) -> bool:
    return any(character.isdigit() for character in cell)


def names_summary(cell: str) -> bool:
    """Tell whether a cell is, or starts with, a name such as `Total`, `macro avg` or `Test accuracy:`."""
    words = _END_OF_NAME.split(cell, maxsplit=1)[0].split()
    return len(words) <= _MOST_WORDS_IN_NAME and any(plain(word) in _SUMMARY_WORDS for word in words)


def could_be_summary(row: Row, width: int) -> bool:
    """Tell, from a row alone, whether it is worth holding against the others."""
    lead = next(filter(None, row), "")
    if not lead or _is_number(lead):
        return False
    return len(row) < width or names_summary(lead) or bool(_DECORATION.fullmatch(lead))


def start_of_summary(rows: Sequence[Row], width: int) -> int | None:
    """Find where the summary under these rows starts, with any blank rows above it. None if they end in an example."""
    filled = [index for index, row in enumerate(rows) if any(row)]
    suspects = 0
    while suspects < min(len(filled), _MOST_SUMMARY_LINES) and could_be_summary(rows[filled[-1 - suspects]], width):
        suspects += 1
    examples = [rows[index] for index in filled[: len(filled) - suspects]]
    if not suspects or not examples:
        return None

    columns = [_Column.of(examples, position) for position in range(width)]
    may_be_matrix = len(examples) <= width  # whose totals are checked later
    start = None
    for place in reversed(range(len(examples), len(filled))):
        row = rows[filled[place]]
        if _is_summary(row, columns, may_be_matrix):
            start = filled[place - 1] + 1
        elif not (columns[0].is_numeric and names_summary(row[0])):  # `min,0,0` goes with a summary above it.
            break
    return start


def _is_summary(row: Row, columns: list[_Column], may_be_matrix: bool) -> bool:
    """Tell whether a row can be neither an example nor the start of one that was cut short."""
    if any(column.has_label(cell) for cell, column in zip(row, columns, strict=False)):
        return False
    if all(_DECORATION.fullmatch(cell) for cell in row if cell):
        return True
    position, lead = next((position, cell) for position, cell in enumerate(row) if cell)
    if position >= len(columns):
        return True
    if len(row) < len(columns):
        return _is_remark(row, lead, columns[position])
    if may_be_matrix and len(row) == len(columns):
        return False
    return columns[position].is_numeric or _has_figures_for_labels(row, position, columns)


def _is_remark(row: Row, lead: str, column: _Column) -> bool:
    """Tell a short line of words from a row that was cut short, by the first cell and the column that it is in."""
    if any(value.startswith(lead) for value in column.values):
        return False
    is_phrase = " " in lead or bool(_END_OF_NAME.search(lead))
    has_figure = any(map(_has_digit, row))
    if column.is_numeric:
        return is_phrase or names_summary(lead)
    if column.has_labels and is_phrase and not any(" " in value for value in column.values):
        return True
    return names_summary(lead) and (has_figure or lead.endswith((":", "：")))


def _has_figures_for_labels(row: Row, position: int, columns: list[_Column]) -> bool:
    """Tell whether a full row, which starts with a summary's name at `position`, has figures and lacks its labels."""
    others = [cell for cell in row[position + 1 :] if cell]
    if not all(_is_number(cell) or names_summary(cell) for cell in others):
        return False
    if not any(map(_has_digit, row)):
        return row[position].endswith((":", "："))
    if any(row[len(columns) :]):
        return True

    could_be_class = columns[position].has_labels
    if could_be_class and _END_OF_NAME.search(row[position]):
        return True
    for other, (cell, column) in enumerate(zip(row, columns, strict=False)):
        # Beside a rare class, a new number may be just another score.
        may_be_score = could_be_class and column.is_numeric and bool(cell)
        if other != position and column.has_labels and cell not in column.values and not may_be_score:
            return True
    return False


def starts_with_units(rows: Sequence[Row]) -> bool:
    """Tell whether the first row under a header gives units or types: words over the numbers, and no label."""
    below = [row for row in rows[1:] if any(row)]
    if len(below) < _LEAST_ROWS_BELOW_UNITS or any(map(_is_number, rows[0])):
        return False
    if len(rows[0]) == 1 and not _UNIT.fullmatch(rows[0][0]):
        return False  # A lone word may be a model's answer.
    # A summary may end the rows.
    examples = [row for row in below if not could_be_summary(row, len(rows[0]))]
    if all(map(_BRACKETED.fullmatch, rows[0])):
        return not any(_BRACKETED.fullmatch(cell) for row in below for cell in row)
    has_word_over_numbers = False
    for position, cell in enumerate(rows[0]):
        column = _Column.of(examples, position)
        if cell and canonical(cell) in column.values:
            return False
        if column.is_numeric:
            has_word_over_numbers |= bool(cell) and cell.casefold() not in MISSING_WORDS
        elif not _UNIT.fullmatch(cell):
            return False
    return has_word_over_numbers


def with_left_out_noted(table: Table, has_units: bool, summary: Sequence[Row]) -> Table:
    """Note the row of units and the lines of a summary. Their text stays out of the report."""
    if has_units:
        table = table.with_notes(UnitsRow(files=[table.name]))
    if count := sum(map(any, summary)):
        table = table.with_notes(SummaryLines(files=[table.name], count=count))
    return table
