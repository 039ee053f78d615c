"""A file of counts as a long table: a row for each cell of each confusion matrix."""

import re
from dataclasses import replace
from typing import Final, Literal

import numpy as np
import polars as pl

from reportgen.columns.count_tables import Counts, read_outcome_rows
from reportgen.columns.matrix import read_matrix
from reportgen.columns.model_columns import ROW_OPTIONS, Field, ModelColumns
from reportgen.columns.sample import Sample
from reportgen.findings import of_columns
from reportgen.findings.finding import warning_if
from reportgen.options.inputs import InputOptions
from reportgen.read.matrices.as_tables import OUTCOMES
from reportgen.read.table import join_chunks
from reportgen.read.vocabulary import split_of
from reportgen.words.messages import listed, option, tr

_KINDS: Final[dict[str, Literal["matrices_model", "matrices_split", "matrices_fold"]]] = {
    "model": "matrices_model",
    "split": "matrices_split",
    "fold": "matrices_fold",
}


def _is_matrix(sample: Sample) -> bool:
    return bool(sample.named("truth")) or not all(map(sample.named, OUTCOMES))


def _counts(sample: Sample, options: InputOptions) -> Counts | None:
    return read_matrix(sample, options.reading.truth_in) if _is_matrix(sample) else read_outcome_rows(sample, options)


def _several(sample: Sample, options: InputOptions) -> Counts:
    """Join a file's matrices. They are models, unless their names are those of splits or folds."""
    table, parts = sample.table, dict[str, Counts]()
    for title, matrix in table.matrices:
        own = Sample(matrix, sample.spelling)
        if counts := _counts(own, options):
            parts[title] = counts
            sample.notes += own.notes
    classes = [{*part.truth, *part.pred} for part in parts.values()]
    if len(parts) < len(table.matrices) or any(
        len(each & classes[0]) * 2 <= len(each | classes[0]) for each in classes
    ):
        names = listed(title for title, _ in table.matrices)
        raise table.error(
            tr("the matrices {names} are of different classes. Choose one with {option:sheet}.", names=names),
        )
    role = "split" if all(map(split_of, parts)) else "model"
    role = "fold" if all(re.fullmatch(r"(?i)folds?\W*_?\d+", title) for title in parts) else role
    are_nameless = any(re.fullmatch(r"(?:matrix )?\d+", title) for title in parts)  # They may be one for each label.
    sample.notes.append(
        of_columns.Matrices(
            level=warning_if(are_nameless),
            kind=_KINDS[role],
            files=[table.name],
            entries=list(parts),
            count=len(parts),
        ),
    )
    chunks = [replace(p.rows, frame=pl.DataFrame({role: [title] * len(p.truth)})) for title, p in parts.items()]
    return Counts(
        join_chunks(chunks),
        [label for part in parts.values() for label in part.truth],
        [label for part in parts.values() for label in part.pred],
        np.concatenate([part.counts for part in parts.values()]),
        {role: Field("label", (role,), "position", pattern="")},
        next(iter(parts.values())).roles,
    )


def count_table(name: str, sample: Sample, options: InputOptions) -> tuple[ModelColumns, dict[str, list[str]]] | None:
    """Read confusion matrices, or rows of TP, FP, FN and TN, with their columns' roles. None for other tables."""
    table, is_matrix = sample.table, _is_matrix(sample)
    if options.columns.name_labels_or_scores:
        return None
    counts = _several(sample, options) if table.matrices else _counts(sample, options)
    if counts is None and options.reading.truth_in:
        problem = tr("is for a confusion matrix, and this is none: its rows and columns name other things.")
        raise table.error(f"{option('truth_in')} {problem}")
    if counts is None:
        return None
    for role in ("slice", "show", *ROW_OPTIONS):
        if getattr(options.columns, role) and role not in counts.groups:
            raise table.error(
                tr("{flag} needs a row for each example, and this is a table of counts.", flag=option(role)),
            )
    cells = pl.DataFrame({"true class": counts.truth, "predicted class": counts.pred, "count of cell": counts.counts})
    truth, pred, count = (Field("label", (column,), "position", pattern="") for column in cells.columns)
    frame = cells.hstack([counts.rows.frame.get_column(field.column) for field in counts.groups.values()])
    table = replace(table, details=table.details | {"shape": "matrix" if is_matrix else "binary counts"}, matrices=())
    table = table.with_rows(replace(counts.rows, frame=frame))
    return ModelColumns(name, table, sample.spelling, truth, pred, None, counts.groups | {"count": count}), counts.roles
