"""A file of counts as a long table: a row for each cell of each confusion matrix."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Final, Literal, NamedTuple

import numpy as np
import polars as pl

from reportgen.columns.counts.cells import Counts
from reportgen.columns.counts.label_counts import find_label_column, read_label_counts
from reportgen.columns.counts.matrix import read_matrix
from reportgen.columns.counts.outcome_rows import has_outcome_rows, read_outcome_rows
from reportgen.columns.model_columns import ROW_OPTIONS, Field, FromCounts, ModelColumns, Origin, OtherInputs
from reportgen.columns.sample import ColumnSample
from reportgen.findings.finding import warning_if
from reportgen.findings.of_columns import SeveralMatrices
from reportgen.options.inputs import InputOptions
from reportgen.read.table import Table, join_chunks
from reportgen.read.vocabulary import split_of
from reportgen.words.messages import listed, message, option

_FINDING_KINDS: Final[dict[str, Literal["matrices_model", "matrices_split", "matrices_fold"]]] = {
    "model": "matrices_model",
    "split": "matrices_split",
    "fold": "matrices_fold",
}
_FOLD_TITLE = re.compile(r"folds?\W*_?\d+", re.IGNORECASE)
_NUMBER_AS_TITLE = re.compile(r"(?:matrix )?\d+")

# The long table's columns
_TRUTH = "true class"
_PRED = "predicted class"
_COUNT = "count of cell"


class CountTable(NamedTuple):
    """A file of counts, ready to be read like a table of examples."""

    model: ModelColumns  # of the long table
    roles: dict[str, list[str]]  # of the file's own columns


def read_count_table(
    origin: Origin, sample: ColumnSample, options: InputOptions, other_inputs: OtherInputs
) -> CountTable | None:
    """Read confusion matrices, or rows of TP, FP, FN and TN. Return None for any other table."""
    if options.columns.name_labels_or_scores:
        return None
    table = sample.table
    if label_column := find_label_column(sample, options):
        if other_inputs.has_siblings:
            raise table.error(message("columns.label_counts_of_runs"))
        _refuse_options_for_examples(table, options, has_columns=["model"])
        return CountTable(*read_label_counts(origin, sample, label_column, options))

    shape = "binary counts" if has_outcome_rows(sample) else "matrix"
    counts = _read_several(sample, options) if table.matrices else _read_one(sample, options)
    if counts is None:
        if options.reading.truth_in:
            raise table.error(message("columns.truth_in_without_matrix"))
        return None

    _refuse_options_for_examples(table, options, has_columns=counts.groups)
    class_order = tuple(map(sample.spelling.name, counts.order))
    model = ModelColumns(
        origin=origin,
        table=_as_long_table(table, counts, shape),
        spelling=sample.spelling,
        truth=Field.made_up(_TRUTH),
        pred=Field.made_up(_PRED),
        scores=None,
        others=counts.groups | {"count": Field.made_up(_COUNT)},
        from_counts=FromCounts(class_order=class_order, axes_guessed=counts.axes_guessed),
    )
    return CountTable(model=model, roles=counts.roles)


def _refuse_options_for_examples(table: Table, options: InputOptions, has_columns: Collection[str]) -> None:
    """Refuse an option that names a column, unless counts have columns of that role."""
    for role in ("slice", "show", "images", *ROW_OPTIONS):
        if getattr(options.columns, role) and role not in has_columns:
            raise table.error(message("columns.needs_examples", flag=option(role)))


def _as_long_table(table: Table, counts: Counts, shape: str) -> Table:
    """Replace a table's rows by one for each cell. `shape` is what the report says that the file held."""
    cells = pl.DataFrame({_TRUTH: counts.truth, _PRED: counts.pred, _COUNT: counts.counts})
    group_columns = [counts.rows.frame.get_column(field.column) for field in counts.groups.values()]
    rows = replace(counts.rows, frame=cells.hstack(group_columns))
    described = replace(table, details=table.details | {"shape": shape}, matrices=())
    return described.with_rows(rows)


def _read_one(sample: ColumnSample, options: InputOptions) -> Counts | None:
    if has_outcome_rows(sample):
        return read_outcome_rows(sample, options)
    return read_matrix(sample, options.reading.truth_in)


def _read_several(sample: ColumnSample, options: InputOptions) -> Counts:
    """Read and join the several matrices of one file."""
    table = sample.table
    matrices: dict[str, Counts] = {}
    for title, matrix_table in table.matrices:
        matrix_sample = ColumnSample(matrix_table, sample.spelling)
        if counts := _read_one(matrix_sample, options):
            matrices[title] = counts
            sample.notes += matrix_sample.notes
    if len(matrices) < len(table.matrices) or not _share_classes(matrices.values()):
        titles = listed(title for title, _ in table.matrices)
        raise table.error(message("columns.matrices_of_different_classes", titles=titles))

    role = _role_of_titles(matrices)
    may_be_one_for_each_label = any(map(_NUMBER_AS_TITLE.fullmatch, matrices))
    sample.notes.append(
        SeveralMatrices(
            level=warning_if(may_be_one_for_each_label),
            kind=_FINDING_KINDS[role],
            files=[table.name],
            entries=list(matrices),
            count=len(matrices),
        )
    )
    return _join(matrices, role)


def _share_classes(matrices: Iterable[Counts]) -> bool:
    """Tell whether each matrix and the first share more than half of the classes that either has."""
    class_sets = [{*matrix.truth, *matrix.pred} for matrix in matrices]
    first = class_sets[0]
    return all(len(classes & first) * 2 > len(classes | first) for classes in class_sets)


def _role_of_titles(titles: Collection[str]) -> str:
    """Say what a file's matrices are of: models, unless their titles are those of folds or splits."""
    if all(map(_FOLD_TITLE.fullmatch, titles)):
        return "fold"
    if all(map(split_of, titles)):
        return "split"
    return "model"


def _join(matrices: dict[str, Counts], role: str) -> Counts:
    """Join matrices end to end, with their titles in a column that has this role."""
    chunks = []
    for title, matrix in matrices.items():
        titles = pl.DataFrame({role: [title] * len(matrix.truth)})
        chunks.append(replace(matrix.rows, frame=titles))
    parts = list(matrices.values())
    return Counts(
        rows=join_chunks(chunks),
        truth=[label for part in parts for label in part.truth],
        pred=[label for part in parts for label in part.pred],
        counts=np.concatenate([part.counts for part in parts]),
        groups={role: Field.made_up(role)},
        roles=parts[0].roles,
        axes_guessed=any(part.axes_guessed for part in parts),
        order=tuple(name for part in parts for name in part.order),
    )
