"""Columns that were made from the truth or the prediction. They would be the best weak spots, and say nothing."""

import polars as pl

from reportgen.analysis.failures.spots.sampling import SearchSample
from reportgen.columns.model_columns import Feature

_MOST_ROWS = 10_000  # to look at
_GIVES_AWAY = 0.98  # the ROC AUC with which a column tells wrong rows from right ones
_FOLLOWS = 0.99  # a rank correlation
_LEAST_OF_EACH = 10  # wrong rows and right ones, for that ROC AUC


def is_leak(feature: Feature, sample: SearchSample) -> bool:
    """Tell by its values whether a column was made from the outcome."""
    if feature.kind == "text":
        return False
    rows = sample.outcomes.with_columns(value=sample.features.get_column(feature.name))
    rows = rows.gather_every(1 + rows.height // _MOST_ROWS)
    if rows.get_column("value").n_unique() < 2:
        return False
    if _restates_classes(rows):
        return True

    rows = rows.drop_nulls()
    # A flag that marks just the errors restates the classes. One that nearly does is a real spot.
    is_measurement = feature.kind == "number" and rows.get_column("value").n_unique() > 2
    return is_measurement and (_gives_errors_away(rows) or _follows_the_score(rows))


def _restates_classes(rows: pl.DataFrame) -> bool:
    """Tell whether the truth and the prediction fix the value, as for `is_false_alarm` or a class's name."""
    cells = _count_distinct(rows, "truth", "pred")
    if 2 * cells >= rows.height:  # So few rows share a cell that any column could pass.
        return False
    return _count_distinct(rows, "truth", "pred", "value") == cells


def _count_distinct(rows: pl.DataFrame, *columns: str) -> int:
    return int(rows.select(pl.struct(*columns).n_unique()).item())


def _gives_errors_away(rows: pl.DataFrame) -> bool:
    """Tell whether the wrong rows have nearly all the highest values, or the lowest, as with a loss."""
    wrong = int(rows.get_column("wrong").sum())
    right = rows.height - wrong
    if min(wrong, right) < _LEAST_OF_EACH:
        return False
    rank_sum = rows.select(pl.col("value").rank().filter("wrong").sum()).item()
    roc_auc = (rank_sum - wrong * (wrong + 1) / 2) / (wrong * right)
    return bool(max(roc_auc, 1 - roc_auc) >= _GIVES_AWAY)


def _follows_the_score(rows: pl.DataFrame) -> bool:
    """Tell whether the values are a logit, a margin or an entropy."""
    margin = (pl.col("score") - 0.5).abs()
    correlations = rows.select(
        with_score=pl.corr("value", "score", method="spearman"),
        with_margin=pl.corr("value", margin, method="spearman"),
    )
    return any(abs(correlation or 0) >= _FOLLOWS for correlation in correlations.row(0))
