"""Reads a column of one chunk as labels or numbers, and refuses the cells that cannot be used."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from reportgen.columns.model_columns import ModelColumns, roles_of
from reportgen.core.arrays import Array
from reportgen.dataset.reading.binning import Bins
from reportgen.dataset.reading.remarks import Spellings
from reportgen.read.cells.labels import Labels, parse_labels
from reportgen.read.cells.numbers import read_numbers
from reportgen.read.cells.spelling import Spelling, canonical, natural_order
from reportgen.read.limits import LONGEST_NAME, MOST_CLASSES, MOST_GROUPS, MOST_MODELS
from reportgen.read.table import Chunk
from reportgen.words.messages import joined, message, option, quoted, repeated_option

MOST_CLASSES_SPELT_OUT = 30  # in a message that suggests --classes
_MERGED_CELLS_SHARE = 0.4  # With more of a sheet's column empty, the message mentions merged cells.

LabelsOf = Literal["classes", "groups", "slices", "models"]
# How many different values a column of each may have, and the message for one that has more.
_LIMITS: dict[LabelsOf, tuple[int, str]] = {
    "classes": (MOST_CLASSES, "dataset.column_of_too_many_classes"),
    "groups": (MOST_GROUPS, "dataset.column_of_too_many_groups"),
    "slices": (MOST_GROUPS, "dataset.column_of_too_many_slices"),
    "models": (MOST_MODELS, "dataset.column_of_too_many_models"),
}


@dataclass(frozen=True, kw_only=True)
class CellRules:
    """What holds for the cells of every table."""

    drop_missing: bool
    bins: Bins
    classes: tuple[str, ...]  # the valid answers, if they are listed
    true_classes: tuple[str, ...] = ()  # the valid answers without a list, where some model gives responses
    extract: str | None = None  # the pattern that finds the answer in a response
    missing_labels: frozenset[str] = frozenset()  # words such as NA, once they are known to be no classes
    allows_bare_types: bool = False  # `PER` may be a tag, since the task is known to be one of entities.
    has_ignore_index: bool = False  # Rows whose truth is -100 are left out.

    @property
    def valid_answers(self) -> tuple[str, ...]:
        """Return the classes that predictions are held against. Without any, every label is a class."""
        return self.classes or self.true_classes


class CellReader:
    """Reads the columns of one chunk. It keeps track of the rows with a missing cell, and of the spellings seen."""

    def __init__(self, model: ModelColumns, chunk: Chunk, rules: CellRules) -> None:
        self.model = model  # the table's first
        self.chunk = chunk
        self.rules = rules
        self.missing_words = model.spelling.missing
        self.is_incomplete: Array | None = None  # marks the rows to drop; None while there are none
        self.spellings: Spellings = {}

    def cells(self, column: str) -> pl.Series:
        """Return a column's cells, unchecked."""
        return self.chunk.frame.get_column(column)

    def optional_numbers(self, column: str) -> Array:
        """Read a column of numbers in which a cell may be missing. That gives NaN."""
        return read_numbers(self.chunk, column, self.missing_words, self.model.thousands.get(column, ""))

    def numbers(self, column: str) -> Array:
        """Read a column in which every row needs a number."""
        values = self.optional_numbers(column)
        self.check_missing(np.isnan(values), column)
        return values

    def labels(self, column: str, spelling: Spelling, of: LabelsOf) -> Labels:
        """Read a column in which every row needs a label."""
        labels = self.optional_labels(column, spelling, of)
        self.check_missing(labels.missing(), column)
        return labels

    def optional_labels(self, column: str, spelling: Spelling, of: LabelsOf) -> Labels:
        """Read a column of labels in which a cell may be missing."""
        most, too_many = _LIMITS[of]
        # Different cells can be one label, so the exact limit is checked later, on the profiles.
        labels = parse_labels(self.cells(column), spelling, 2 * most)
        if labels is None:
            raise self.model.table.error(message(too_many, column=quoted(column), most=most))
        for code, name in enumerate(labels.names):
            if name and len(name) > LONGEST_NAME:
                row = np.argmax(labels.codes == code)
                raise self.chunk.error(row, column, message("dataset.name_too_long", most=LONGEST_NAME))
        return labels

    def note_spellings(self, labels: Labels, column: str) -> None:
        """Remember how each label was written, so that the report can say which spellings were merged."""
        for cell, name in zip(labels.written, labels.names, strict=False):
            if cell and name:
                key = (self.model.table.name, column, canonical(cell))
                self.spellings.setdefault(key, set()).add(cell.strip())

    def check_missing(self, is_missing: Array | None, column: str) -> None:
        """Refuse a column's first missing cell; or, with --drop-missing, mark the rows of all to be dropped."""
        if is_missing is None or not is_missing.any():
            return
        if is_missing.all() and self.chunk.numbers[0] == 1 and not self.rules.drop_missing:
            raise self.chunk.error(0, column, self._empty_column_problem(column))
        if not self.rules.drop_missing:
            row = int(is_missing.argmax())
            problem = joined(
                _missing_value_problem(self.cells(column)[row]),
                self._way_to_keep_rows(column),
                self._merged_cells_hint(is_missing),
            )
            raise self.chunk.error(row, column, problem)
        self.is_incomplete = is_missing if self.is_incomplete is None else self.is_incomplete | is_missing

    def _empty_column_problem(self, column: str) -> str:
        """Say that a column is empty from the top, so that dropping its missing cells would leave nothing."""
        roles = [role for role, field in roles_of([self.model]) if column in field.columns]
        role = roles[0] if roles else "pred"  # A column that the first model lacks is another model's output.
        has_both_outputs = self.model.pred is not None and self.model.scores is not None
        is_needed = role == "truth" or (role in ("pred", "score", "class_scores") and not has_both_outputs)
        if is_needed:
            return message("dataset.empty_needed_column", flag=option(role))
        return message("dataset.empty_column", flag=option("score" if role == "class_scores" else role, ""))

    def _way_to_keep_rows(self, column: str) -> str:
        """Say how rows without a prediction, or without a score, can still be counted. Empty for other columns."""
        pred = self.model.pred
        if pred and pred.kind == "label" and column == pred.column:
            truth = parse_labels(self.cells(self.model.truth.column), self.model.spelling, MOST_CLASSES_SPELT_OUT)
            classes = natural_order(truth.used()) if truth else []
            if len(classes) < 2:
                return message("dataset.count_as_wrong_by_listing")
            return message("dataset.count_as_wrong", flags=repeated_option("classes", classes))
        scores = self.model.scores
        if pred and scores and column in scores.columns:
            return message("dataset.keep_rows_without_scores")
        return ""

    def _merged_cells_hint(self, is_missing: Array) -> str:
        is_sheet = self.model.table.details["format"] == "xlsx"
        return message("dataset.unmerge_cells") if is_sheet and is_missing.mean() > _MERGED_CELLS_SHARE else ""


def _missing_value_problem(cell: object) -> str:
    """Say that a value is missing, and what the cell holds in its place, if anything."""
    if cell is None or isinstance(cell, pl.Series) or not str(cell).strip():
        return message("dataset.blank_cell")
    return message("dataset.missing_cell", cell=quoted(cell))
