"""TP, FP, FN and TN for each label, as counted rows of flags that have exactly those counts.

The file does not say which labels shared an example, so the rows are only a carrier. `has_label_counts_only` keeps
the analysis from every number that would depend on how they were laid out.
"""

from dataclasses import replace

import numpy as np
import polars as pl

from reportgen.columns.counts.cells import read_counts
from reportgen.columns.counts.outcome_rows import claim_outcomes, has_outcome_rows, without_summaries
from reportgen.columns.groups.row_groups import RowGroups
from reportgen.columns.model_columns import NO_PATTERN, Field, FromCounts, ModelColumns, Origin
from reportgen.columns.sample import ColumnSample, locate
from reportgen.core.arrays import Array
from reportgen.findings.of_columns import LabelCounts
from reportgen.options.inputs import InputOptions
from reportgen.read.cells.labels import as_text
from reportgen.read.cells.numbers import parse_numbers
from reportgen.read.formats.summary_lines import names_summary
from reportgen.read.table import Chunk, Request, join_chunks
from reportgen.words.messages import message, quoted

# The long table's columns
_TRUTH = "true labels"
_PRED = "predicted labels"
_COUNT = "count of examples"


def find_label_column(sample: ColumnSample, options: InputOptions) -> str | None:
    """Return the column that names the labels, if the table has the four counts for each of several."""
    if not has_outcome_rows(sample):
        return None
    given = options.columns
    taken = [locate(sample.table, wanted, role) for role in ("model", "dataset") if (wanted := getattr(given, role))]
    columns = [column for column in sample.named("weak_truth") if column not in taken]
    return columns[0] if columns and len(sample.labels(columns[0])) > 1 else None


def read_label_counts(
    origin: Origin, sample: ColumnSample, label_column: str, options: InputOptions
) -> tuple[ModelColumns, dict[str, list[str]]]:
    """Return the model of the long table, and the roles of the file's own columns."""
    table = sample.table
    if options.reading.task not in (None, "multilabel"):
        raise table.error(message("columns.one_against_rest"))
    columns = claim_outcomes(sample)
    sample.claim([label_column])
    groups = RowGroups(sample, options.columns, ["model"])
    groups.take_first("model", sample.named("model"))
    model_columns = groups.columns("model")

    chunk = table.read(Request(table.columns))
    chunk = without_summaries(sample, chunk, _find_summaries(chunk, label_column, columns))
    labels = _labels(sample, chunk, label_column)
    classes = tuple(dict.fromkeys(labels))
    counts = read_counts(chunk, columns, gaps_are_zero=False)

    parts = []
    for rows in _rows_of_each_model(chunk, model_columns):
        rows = _in_order_of(classes, labels, rows, chunk, label_column)
        _check_totals(chunk.take(rows), counts[rows], columns[-1])
        flags = _rows_of_flags(counts[rows])
        source = chunk.take(np.full(flags.height, rows[0]))
        parts.append(replace(source, frame=flags.hstack([source.frame[column] for column in model_columns])))
    sample.notes.append(LabelCounts(files=[table.name]))

    def flags_field(column: str) -> Field:
        return Field(kind="flags", columns=(column,), found_by="position", classes=classes, pattern=NO_PATTERN)

    model = ModelColumns(
        origin=origin,
        table=table.with_details(shape="binary counts").with_rows(join_chunks(parts)),
        spelling=sample.spelling,
        truth=flags_field(_TRUTH),
        pred=flags_field(_PRED),
        scores=None,
        others=groups.fields | {"count": Field.made_up(_COUNT)},
        from_counts=FromCounts(class_order=classes, has_label_counts_only=True),
    )
    return model, {"truth": [label_column], "count": columns}


def _find_summaries(chunk: Chunk, label_column: str, columns: list[str]) -> Array:
    """Mark rows such as `Total` or `macro avg`. One that counts the same examples as the labels do is a label."""
    has_name = np.array([names_summary(cell or "") for cell in as_text(chunk.frame[label_column])])
    counts = np.array([parse_numbers(chunk.frame[column], ())[0] for column in columns])
    totals = counts.sum(axis=0)
    counts_examples = np.isin(totals, totals[~has_name]) & (counts == np.floor(counts)).all(axis=0)
    return np.asarray(has_name & ~counts_examples)


def _labels(sample: ColumnSample, chunk: Chunk, column: str) -> list[str]:
    """Read each row's label, and refuse a row that has none."""
    labels = []
    for row, cell in enumerate(as_text(chunk.frame[column])):
        label = sample.spelling.label(cell)
        if label is None:
            raise chunk.error(row, column, message("columns.counts_without_label"))
        labels.append(label)
    return labels


def _rows_of_each_model(chunk: Chunk, model_columns: list[str]) -> list[Array]:
    if not model_columns:
        return [np.arange(chunk.frame.height)]
    models = as_text(chunk.frame[model_columns[0]]).fill_null("")
    return [(models == model).arg_true().to_numpy() for model in models.unique(maintain_order=True)]


def _in_order_of(classes: tuple[str, ...], labels: list[str], rows: Array, chunk: Chunk, column: str) -> Array:
    """Sort one model's rows by their labels. Refuse them unless each label has exactly one."""
    row_of_label: dict[str, int] = {}
    for row in rows.tolist():
        if row_of_label.setdefault(labels[row], row) != row:
            raise chunk.error(row, column, message("columns.label_counted_twice", label=quoted(labels[row])))
    for label in classes:
        if label not in row_of_label:
            raise chunk.error(rows[0], column, message("columns.label_not_counted", label=quoted(label)))
    return np.array([row_of_label[label] for label in classes])


def _check_totals(chunk: Chunk, counts: Array, column: str) -> None:
    """Refuse labels that were not all counted on the same number of examples."""
    totals = counts.sum(axis=1)
    if not totals.any():
        raise chunk.error(0, column, message("columns.all_counts_zero"))
    if (totals != totals[0]).any():
        row = np.argmax(totals != totals[0])
        raise chunk.error(
            row, column, message("columns.label_totals_differ", total=int(totals[row]), first=int(totals[0]))
        )


def _rows_of_flags(counts: Array) -> pl.DataFrame:
    """Lay out the examples so that each label has its counts, which are (labels, OUTCOMES).

    Every label's errors come first. They then coincide as far as they can, which gives the Hamming loss the largest
    variance that these counts allow.
    """
    tp, fp, fn, tn = counts.T
    ends = np.cumsum([fp, fn, tp, tn], axis=0)
    end_of_fp, end_of_fn, end_of_tp, _ = ends
    bounds = np.unique(np.append(ends, 0))
    starts = bounds[:-1, np.newaxis]
    truth = (starts >= end_of_fp) & (starts < end_of_tp)
    is_wrong = starts < end_of_fn
    pred = truth != is_wrong
    return pl.DataFrame({_TRUTH: truth.astype(np.uint8), _PRED: pred.astype(np.uint8), _COUNT: np.diff(bounds)})
