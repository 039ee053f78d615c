"""Sets the true spans of some sentences against the predicted ones."""

import numpy as np
import polars as pl

from reportgen.core import matches
from reportgen.core.arrays import Array
from reportgen.core.matches import Matches

_PLACE = ["row", "start", "end"]
_ROW_STEP = 1 << 32  # more than any offset, so that all sentences can be laid end to end


def match(truth: pl.DataFrame, pred: pl.DataFrame, rows: int, types: int) -> Matches:
    """Pair the spans that have the same ends, and say of what kind each error is.

    Each frame has a span a line: its `row`, `start`, `end`, `type` and `is_ill_formed`. `pred` may have a `score`.
    """
    truth = truth.with_columns(truth=pl.col("type")).rename({"is_ill_formed": "is_truth_ill_formed"})
    pred = pred.with_columns(pred=pl.col("type")).rename({"is_ill_formed": "is_pred_ill_formed"})

    with_type = [*_PLACE, "type"]
    right = truth.join(pred, on=with_type).drop("type")
    other_truth = _numbered_in_place(truth.join(pred, on=with_type, how="anti"))
    other_pred = _numbered_in_place(pred.join(truth, on=with_type, how="anti"))
    wrong = other_truth.join(other_pred, on=[*_PLACE, "number"], how="full", coalesce=True).drop("number")

    paired = pl.concat([right, wrong], how="diagonal").with_columns(
        pl.col("truth", "pred").fill_null(types),
        pl.col("is_truth_ill_formed", "is_pred_ill_formed").fill_null(False),
    )
    ordered = paired.sort(*_PLACE, "truth", "pred")
    arrays = {column.name: column.to_numpy() for column in ordered}
    return Matches(rows=rows, types=types, kind=_kinds(arrays, none=types), **arrays)


def _numbered_in_place(spans: pl.DataFrame) -> pl.DataFrame:
    """Number the spans that have the same ends, as nested ones can, so that each is paired at most once."""
    ordered = spans.sort(*_PLACE, "type")
    is_first = pl.any_horizontal(pl.col(_PLACE).diff() != 0).fill_null(True)
    position = pl.int_range(pl.len())
    return ordered.with_columns(number=position - (position * is_first).cum_max()).drop("type")


def _kinds(arrays: dict[str, Array], none: int) -> Array:
    """Say of what kind each match is. They come sorted by row and start."""
    truth = arrays["truth"]
    pred = arrays["pred"]
    start = arrays["row"] * _ROW_STEP + arrays["start"]
    end = arrays["row"] * _ROW_STEP + arrays["end"]
    only_true = np.flatnonzero(pred == none)
    only_predicted = np.flatnonzero(truth == none)

    kinds = np.where(truth == pred, matches.RIGHT, matches.WRONG_TYPE).astype(np.uint8)
    is_partly_found = _overlaps(start, end, only_true, only_predicted)
    kinds[only_true] = np.where(is_partly_found, matches.TRUE_WRONG_BOUNDARY, matches.MISSED)
    is_partly_true = _overlaps(start, end, only_predicted, only_true)
    kinds[only_predicted] = np.where(is_partly_true, matches.PREDICTED_WRONG_BOUNDARY, matches.SPURIOUS)
    return kinds


def _overlaps(start: Array, end: Array, these: Array, others: Array) -> Array:
    """Mark those of some spans that overlap any of the others. Both are positions in spans sorted by their start."""
    started_before_end = np.searchsorted(start[others], end[these])
    furthest_end = np.concatenate([[0], np.maximum.accumulate(end[others])])
    return np.asarray(furthest_end[started_before_end] > start[these])
