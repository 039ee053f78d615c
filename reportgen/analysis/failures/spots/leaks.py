"""Columns that were made from the truth or the prediction. They would be the best weak spots, and say nothing."""

import polars as pl

from reportgen.analysis.failures.spots.halves import Sample
from reportgen.columns.model_columns import Feature

_GIVES_AWAY = 0.98  # the ROC AUC with which a column tells wrong rows from right ones
_FOLLOWS = 0.99  # a rank correlation
_LEAST_WRONG = 10


def _restates_classes(rows: pl.DataFrame) -> bool:
    """Tell whether the truth and the prediction fix the value, as for `is_false_alarm` or a class's name."""
    cells = rows.select(pl.struct("truth", "pred").n_unique()).item()
    return bool(2 * cells < rows.height and rows.select(pl.struct("truth", "pred", "value").n_unique()).item() == cells)


def _gives_errors_away(rows: pl.DataFrame) -> bool:
    """Tell whether the wrong rows have nearly all the highest values, or the lowest, as with a loss."""
    wrong = int(rows.get_column("wrong").sum())
    if min(wrong, rows.height - wrong) < _LEAST_WRONG:
        return False
    ranks = rows.select(pl.col("value").rank().filter("wrong").sum()).item()
    area = (ranks - wrong * (wrong + 1) / 2) / (wrong * (rows.height - wrong))
    return bool(max(area, 1 - area) >= _GIVES_AWAY)


def _follows_the_score(rows: pl.DataFrame) -> bool:
    """Tell whether the values are a logit, a margin or an entropy."""
    measures = {"score": pl.col("score"), "margin": (pl.col("score") - 0.5).abs()}
    found = rows.select(**{name: pl.corr("value", each, method="spearman") for name, each in measures.items()}).row(0)
    return any(abs(correlation or 0) >= _FOLLOWS for correlation in found)


def is_leak(feature: Feature, sample: Sample) -> bool:
    """Tell by its values whether a column was made from the outcome."""
    if feature.kind == "text":
        return False
    rows = sample.outcomes.with_columns(value=sample.features.get_column(feature.name))
    rows = rows.gather_every(1 + rows.height // 10_000)
    if rows.get_column("value").n_unique() < 2:
        return False
    if _restates_classes(rows):
        return True
    rows = rows.drop_nulls()
    # A flag that marks just the errors restates the classes. One that nearly does is a real spot.
    is_measure = feature.kind == "number" and rows.get_column("value").n_unique() > 2
    return is_measure and (_gives_errors_away(rows) or _follows_the_score(rows))
