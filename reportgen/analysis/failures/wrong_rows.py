"""The wrong rows as they are handed out of the analysis, batch by batch, for `errors.csv`."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import polars as pl

from reportgen.core.arrays import Array
from reportgen.dataset.batch import Batch
from reportgen.read.table import as_array


class WrongRows(NamedTuple):
    """Some of a model's wrong rows."""

    model: str
    facts: dict[str, pl.Series]  # the file's own columns, by name
    cells: list[pl.Series]  # of --show, and then of --images


WrongRowSink = Callable[[WrongRows], None]


def wrong_rows(
    classes: tuple[str, ...],
    model: str,
    batch: Batch,
    confidence: Array | None,
    is_suspect: Array,
) -> WrongRows:
    """Pick out a batch's wrong rows. `confidence` and `is_suspect` are of all its rows."""
    assert batch.pred is not None
    rows = np.flatnonzero(batch.is_wrong)
    confidences = [None] * len(rows) if confidence is None else confidence[rows]
    facts = {
        "row": pl.Series(as_array(batch.row_numbers)[rows]),
        "truth": _class_names(classes, batch.truth[..., rows]),
        "predicted": _class_names(classes, batch.pred[..., rows]),
        "confidence": pl.Series(confidences, dtype=pl.Float64 if confidence is None else None),
        "suspect_label": pl.Series(is_suspect[rows]),
    }
    return WrongRows(model=model, facts=facts, cells=copied_cells(batch, rows))


def copied_cells(batch: Batch, rows: Array) -> list[pl.Series]:
    """Return some rows' cells of --show, and then of --images."""
    cells = []
    if batch.shown is not None:
        cells += batch.shown[rows].get_columns()
    if batch.pictures is not None:
        cells.append(batch.pictures.get_column("path").gather(rows))
    return cells


def _class_names(classes: tuple[str, ...], labels: Array) -> pl.Series:
    """Name each row's class, with null for no valid answer; or its labels, joined by bars."""
    if labels.ndim == 1:
        return pl.Series([*classes, None], dtype=pl.String).gather(labels)
    joined = ["|".join(classes[label] for label in np.flatnonzero(row)) for row in labels.T]
    return pl.Series(joined, dtype=pl.String)
