"""Reads the columns that all of a table's models share: amounts, ids, groups, and the cells that are shown."""

from functools import partial, reduce
from typing import Literal

import numpy as np
import polars as pl

from reportgen.core.arrays import Array
from reportgen.core.hashing import hash_texts
from reportgen.dataset.reading.bands import BLANK, Bands
from reportgen.dataset.reading.cells import CellReader, LabelsOf
from reportgen.dataset.reading.rows import DATASETS, FOLDS, PERIODS, REPEAT_MARK, GroupKey
from reportgen.read.cells.labels import Labels, as_ids, as_text
from reportgen.read.cells.spelling import Spelling
from reportgen.read.limits import LARGEST_AMOUNT, LEAST_WEIGHT
from reportgen.words.messages import message

_LARGEST_WHOLE_ID = 2**62  # that is safe to reckon with as a 64-bit integer


def read_amounts(reader: CellReader, role: Literal["count", "weight", "value"]) -> Array | None:
    """Read the counts, the weights or the values. None may be negative or huge."""
    column = reader.model.column(role)
    if column is None:
        return None
    values = reader.numbers(column)
    if role == "count":
        is_invalid = values > np.floor(values)
        sentence = "dataset.bad_count"
    else:
        is_invalid = (values > 0) & (values < LEAST_WEIGHT)
        sentence = "dataset.bad_amount"
    is_invalid |= (values < 0) | (values > LARGEST_AMOUNT)
    if is_invalid.any():
        row = is_invalid.argmax()
        raise reader.chunk.error(row, column, message(sentence, value=values[row], role=role))
    return values


def read_hashes(reader: CellReader, role: Literal["id", "cluster"]) -> Array | None:
    """Read the ids or the clusters, as a hash for each row. Only a column that was named must have no missing cell."""
    column = reader.model.column(role)
    if column is None:
        return None
    cells = reader.cells(column)
    if cells.dtype.is_integer() and not cells.has_nulls() and not reader.missing_words:
        hashes = _hash_narrow_range(cells)
        if hashes is not None:
            return hashes

    ids = as_ids(cells)
    if reader.model.others[role].found_by == "given":
        is_missing = ids.is_null() | ids.is_in(list(reader.missing_words))
        reader.check_missing(is_missing.fill_null(True).to_numpy(), column)
    return _hash_ids(ids.fill_null(""))


def _hash_narrow_range(integers: pl.Series) -> Array | None:
    """Hash each number in the range of the integers once, and look the rows up. None if the range is too wide."""
    low = int(integers.min())  # type: ignore[arg-type]
    high = int(integers.max())  # type: ignore[arg-type]
    if high - low >= len(integers) // 2 or abs(high) >= _LARGEST_WHOLE_ID:
        return None
    hashes = _hash_ids(pl.int_range(low, high + 1, eager=True).cast(pl.String))
    return np.asarray(hashes.take(integers.cast(pl.Int64).to_numpy() - low))


def _hash_ids(ids: pl.Series) -> Array:
    end_to_end = ids.str.join("").cast(pl.Binary).item()
    return hash_texts(end_to_end, ids.str.len_bytes().to_numpy())


def read_names(reader: CellReader, role: str, of: LabelsOf = "groups") -> Labels | None:
    """Read the name of each row's model, fold, repeat, data set, seed or split. Several columns give `a/b`."""
    if role not in reader.model.others:
        return None
    field = reader.model.others[role]
    spelling = Spelling(renames=dict(field.renames), missing=reader.missing_words)
    levels = []
    for column in field.columns:
        labels = reader.labels(column, spelling, of)
        reader.note_spellings(labels, column)
        levels.append(labels)
    return reduce(partial(_nested, mark="/"), levels)


def _nested(outer: Labels, inner: Labels, mark: str) -> Labels:
    """Label each row with its pair of labels, joined by `mark`."""
    pairs, codes = np.unique(outer.codes.astype(np.int64) * len(inner.names) + inner.codes, return_inverse=True)
    names = []
    for pair in pairs.tolist():
        outer_code, inner_code = divmod(pair, len(inner.names))
        names.append(f"{outer.names[outer_code]}{mark}{inner.names[inner_code]}")
    return Labels(codes, names)


def read_groups(reader: CellReader) -> dict[GroupKey, Labels]:
    """Read the folds, the data sets, the periods and the slices."""
    groups = {}
    if folds := _read_folds(reader):
        groups[FOLDS] = folds
    if datasets := read_names(reader, "dataset"):
        groups[DATASETS] = datasets
    if periods := _read_periods(reader):
        groups[PERIODS] = periods
    for name, column in reader.model.slices.items():
        groups[GroupKey("slice", name)] = _read_slices(reader, name, column)
    return groups


def _read_folds(reader: CellReader) -> Labels | None:
    """Name each row's fold by its file, its repeat and its fold column, as far as there are any."""
    levels = []
    if reader.model.origin.fold:
        levels.append(Labels(np.zeros(reader.chunk.frame.height, np.uint8), [reader.model.origin.fold]))
    for role in ("repeat", "fold"):
        if labels := read_names(reader, role):
            levels.append(labels)
    if not levels:
        return None
    return reduce(partial(_nested, mark=REPEAT_MARK), levels)


def _read_periods(reader: CellReader) -> Labels | None:
    """Put each row in its period, by its date or its number."""
    column = reader.model.column("time")
    if column is None:
        return None
    bins = reader.rules.bins[PERIODS.name]
    if isinstance(bins, Bands):
        return bins.labels(reader.numbers(column))
    labels = bins.labels(reader.cells(column))
    reader.check_missing(labels.missing(), column)
    return labels


def _read_slices(reader: CellReader, name: str, column: str) -> Labels:
    """Read one slice column. The rows with a missing cell are one more slice."""
    bins = reader.rules.bins.get(name)
    if isinstance(bins, Bands):
        return bins.labels(reader.optional_numbers(column))
    spelling = Spelling(renames=dict.fromkeys(["", *reader.missing_words], BLANK))
    labels = reader.labels(column, spelling, of="slices")
    reader.note_spellings(labels, column)
    return labels


def read_shown(reader: CellReader) -> pl.DataFrame | None:
    """Take the columns of --show as they are, named by their positions."""
    if not reader.model.shown:
        return None
    return pl.DataFrame({str(position): reader.cells(column) for position, column in enumerate(reader.model.shown)})


def read_pictures(reader: CellReader) -> pl.DataFrame | None:
    """Read the pictures' paths, with the folder that they start from."""
    if reader.model.images is None:
        return None
    paths = pl.DataFrame({"path": as_text(reader.cells(reader.model.images))})
    folder = pl.lit(str(reader.model.table.folder)).alias("folder")
    return paths.select(folder, "path")
