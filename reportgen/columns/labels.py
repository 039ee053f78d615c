"""What finding the truth and finding the predictions have in common."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from reportgen.columns.model_columns import Field, FoundBy
from reportgen.columns.patterns import PLACEHOLDER, Family
from reportgen.columns.sample import ColumnSample, locate
from reportgen.options.inputs import InputOptions
from reportgen.read.cells.labels import as_text, is_list
from reportgen.read.cells.spelling import Spelling, are_numbered, as_number, canonical
from reportgen.read.names_file import read_names
from reportgen.read.table import Table
from reportgen.words.messages import listed, message

LabelRole = Literal["truth", "pred"]

_LEAST_SHARE_OF_FLAGS = 0.9


def given_spelling(options: InputOptions) -> Spelling:
    """Return the spelling that --names and --missing ask for."""
    reading = options.reading
    renames = read_names(reading.names) if reading.names else {}
    missing = frozenset(map(canonical, reading.missing))
    return Spelling(renames=renames, missing=missing)


def spelling_for(table: Table, columns: Iterable[str], spelling: Spelling) -> Spelling:
    """Adapt a spelling to these label columns, which may hold Weka's numbered labels."""
    as_written = ColumnSample(table, Spelling())
    labels = (label for column in columns for label in as_written.labels(column))
    return replace(spelling, numbered=are_numbered(labels))


def label_field(sample: ColumnSample, column: str, found_by: FoundBy) -> Field:
    """Claim one column of labels, lists of labels, or vectors of flags."""
    sample.claim([column])
    vectors = sample.vectors(column)
    if vectors is not None and sample.is_flags(column):
        classes = sample.positional_classes(vectors.shape[1])
        return Field(kind="flags", columns=(column,), found_by=found_by, classes=classes)
    if is_list(sample.series(column)):
        return Field(kind="set", columns=(column,), found_by=found_by)
    return Field.of_labels(column, found_by)


def flags_field(sample: ColumnSample, family: Family, pattern: str, found_by: FoundBy) -> Field:
    """Claim a 0/1 column for each class."""
    columns = tuple(family.values())
    sample.claim(columns)
    return Field(kind="flags", columns=columns, found_by=found_by, classes=sample.class_names(family), pattern=pattern)


def given_labels(sample: ColumnSample, wanted: str, role: LabelRole) -> Field:
    """Claim the columns that --truth or --pred names."""
    is_truth = role == "truth"
    if PLACEHOLDER in wanted:
        flags = [column for column in sample.free(in_truth_file=is_truth) if could_flag_a_class(sample, column)]
        family = sample.matching(wanted, flags, role)
        return flags_field(sample, family, wanted, "given")

    columns = list(sample.table.columns)
    if sample.truth_file:
        columns = [column for column in columns if (column in sample.truth_file) == is_truth]
    names = {column: sample.name(column) for column in columns}
    return label_field(sample, locate(sample.table, wanted, role, names), "given")


def only_candidate(sample: ColumnSample, columns: Sequence[str], role: LabelRole, found_by: FoundBy) -> Field:
    """Claim the only candidate for the truth or the predictions; of equivalent ones, that with names.

    Candidates that differ are refused.
    """
    if len(columns) > 1 and not are_equivalent(sample, columns):
        key = "columns.several_truths" if role == "truth" else "columns.several_predictions"
        raise sample.table.error(message(key, columns=listed(map(sample.name, columns))))
    column = max(columns, key=lambda column: is_text(sample, column))
    return label_field(sample, column, found_by)


def unfamiliar_flags(sample: ColumnSample, in_truth_file: bool) -> list[str]:
    """List the free columns of unfamiliar names that could each flag one class."""
    return [column for column in sample.unfamiliar(in_truth_file) if could_flag_a_class(sample, column)]


def could_flag_a_class(sample: ColumnSample, column: str) -> bool:
    """Tell whether nearly all cells are a single 0 or 1. Reading refuses the others, so that no class is lost."""
    if is_list(sample.series(column)):
        return False
    if sample.is_flags(column):
        return True
    if not sample.is_numeric(column) or sample.has_fractions(column):
        return False
    return bool(np.isin(sample.complete_cases([column]), (0, 1)).sum() >= _LEAST_SHARE_OF_FLAGS * sample.rows)


def overlap(one: set[str], other: set[str]) -> bool:
    """Tell whether two sets of labels are mostly the same, or the first is within the second."""
    shared = len(one & other)
    if not shared:
        return False
    return one <= other or shared * 2 >= max(len(one), len(other))


def holds_scores(sample: ColumnSample, column: str, classes: set[str]) -> bool:
    """Tell whether a column holds fractions that are not classes, as one named like a prediction can."""
    if not sample.has_fractions(column):
        return False
    values = sample.classes(column)
    return len(values - classes) * 2 >= len(values)


def is_text(sample: ColumnSample, column: str) -> bool:
    """Tell whether some label is no number."""
    return any(as_number(label) is None for label in sample.classes(column))


def are_equivalent(sample: ColumnSample, columns: Sequence[str]) -> bool:
    """Tell whether the columns say the same in other words, as a class's id and its name do."""
    texts = sample.table.sample.frame.select(as_text(sample.series(column)) for column in columns)
    combinations = texts.n_unique()
    return all(series.n_unique() == combinations for series in texts)


def first_row_is_data(sample: ColumnSample) -> bool:
    """Tell whether what was taken for the header is an example: some heading comes again and again in its column."""
    table = sample.table
    if not table.has_header or table.details["format"] not in ("text", "xlsx"):
        return False
    return any((as_text(sample.series(column)) == column).sum() > 1 for column in table.columns)
