"""Reads a chunk's truth, predictions and scores."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from reportgen.columns.model_columns import Field
from reportgen.core.arrays import Array
from reportgen.core.probabilities import TO_PROBABILITY
from reportgen.dataset.reading.cells import CellReader
from reportgen.read.cells.labels import ByClass, Labels, parse_sets
from reportgen.read.cells.numbers import read_vectors
from reportgen.read.cells.spelling import Spelling, loose
from reportgen.read.vocabulary import IGNORE_INDEX
from reportgen.words.messages import message

_UNKNOWN_FLAGS = (-1, int(IGNORE_INDEX))
_FLAG_VALUES = {str(flag): flag for flag in (0, 1, *_UNKNOWN_FLAGS)}
_NOT_A_FLAG = 2


def read_classes(reader: CellReader, field: Field) -> Labels | ByClass:
    """Read the truth or the predictions: a label for each row, or a set of labels."""
    spelling = replace(reader.model.spelling, missing=reader.missing_words | reader.rules.missing_labels)
    if field.kind == "label":
        labels = reader.labels(field.column, spelling, of="classes")
        _check_for_second_header(reader, labels, field.column)
        reader.note_spellings(labels, field.column)
        return labels

    if field.kind == "set":
        sets = parse_sets(reader.chunk, field.column, field.separator, spelling)
    else:
        sets = _read_flags(reader, field)
    return _one_label_each(reader, sets, field.column) if reader.model.one_hot else sets


def read_scores(reader: CellReader, field: Field) -> ByClass:
    """Read a lone score, or one for each class."""
    values = _read_matrix(reader, field, reader.numbers)
    if field.to_probability:
        values = TO_PROBABILITY[field.to_probability](values)
    return ByClass(values, field.classes or ("",))


def _read_matrix(reader: CellReader, field: Field, read_column: Callable[[str], Array]) -> Array:
    """Read (classes, rows) values: from one column of vectors, or else column by column with `read_column`."""
    if len(field.columns) == 1 and (field.is_vector or field.kind == "scores"):
        values = read_vectors(reader.chunk, field.column, len(field.classes), reader.missing_words)
        reader.check_missing(np.isnan(values.sum(axis=0)), field.column)
        return values
    columns = [read_column(column) for column in field.columns]
    return columns[0][None] if len(columns) == 1 else np.stack(columns)


def _read_flags(reader: CellReader, field: Field) -> ByClass:
    """Read a 0 or a 1 for each class. A -1 or a -100 says that it is not known."""
    values = _read_matrix(reader, field, lambda column: _read_flag_column(reader, column))
    is_unknown = values < 0
    is_invalid = (values != 0) & (values != 1) & ~np.isnan(values)
    is_invalid[is_unknown] = ~np.isin(values[is_unknown], _UNKNOWN_FLAGS)
    invalid = np.argwhere(is_invalid)
    if len(invalid):
        class_position, row = invalid[0]
        column = field.columns[class_position % len(field.columns)]  # Vectors have one column for all classes.
        raise reader.chunk.error(row, column, message("dataset.not_a_flag"))
    return ByClass(values == 1, field.classes, is_unknown=is_unknown if is_unknown.any() else None)


def _read_flag_column(reader: CellReader, column: str) -> Array:
    """Read one class's flags as numbers, with NaN for a missing cell, or `_NOT_A_FLAG`."""
    spelling = Spelling(missing=reader.missing_words | reader.rules.missing_labels)
    labels = reader.labels(column, spelling, of="classes")
    values = [np.nan if name is None else _FLAG_VALUES.get(loose(name), _NOT_A_FLAG) for name in labels.names]
    return np.array(values, np.float16)[labels.codes]


def _one_label_each(reader: CellReader, sets: ByClass, column: str) -> Labels:
    """Turn one-hot rows into labels. A row that is to be dropped may have any number."""
    is_invalid = sets.values.sum(axis=0) != 1
    if reader.is_incomplete is not None:
        is_invalid &= ~reader.is_incomplete
    if is_invalid.any():
        raise reader.chunk.error(is_invalid.argmax(), column, message("dataset.not_one_hot"))
    return Labels(sets.values.argmax(axis=0), sets.names)


def _check_for_second_header(reader: CellReader, labels: Labels, column: str) -> None:
    """Refuse the header of a file that was joined on, which would pass for an example of a new class."""
    if column not in labels.names:
        return
    rows = np.flatnonzero(labels.codes == labels.names.index(column))
    if not len(rows):
        return
    row = int(rows[0])
    cells = reader.chunk.frame.row(row, named=True)
    if all(str(cell).strip() == name for name, cell in cells.items()):
        raise reader.chunk.error(row, column, message("dataset.second_header"))
