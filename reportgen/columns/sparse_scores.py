"""Scores by class of which each row lists only some, as the top few of a classifier are."""

from dataclasses import replace

import numpy as np
import polars as pl

from reportgen.columns.model_columns import Field, ModelColumns
from reportgen.columns.patterns import PLACEHOLDER, Pattern
from reportgen.columns.sample import ColumnSample
from reportgen.core.arrays import Array
from reportgen.findings.of_columns import SparseScores
from reportgen.read.cells.numbers import read_numbers
from reportgen.read.table import Chunk, Request

_NEGLIGIBLE = 0.005  # So much probability may be missing from a row, through rounding.
_BEST_CLASS = "(highest class)"
_BEST_SCORE = "(highest score)"


def with_sparse_scores(sample: ColumnSample, model: ModelColumns) -> ModelColumns:
    """Take absent scores as 0 where the others add up to 1. Where they do not, keep only each row's best class.

    Gaps that are neither are left as they are, to be refused as missing cells.
    """
    scores = model.scores
    if scores is None or len(scores.columns) < 2 or model.is_multilabel or not _has_partial_rows(sample, scores):
        return model

    scores = _with_unsampled_classes(sample, scores)
    chunk = model.table.read(Request(model.table.columns))
    values = np.array([read_numbers(chunk, column, model.spelling.missing, "") for column in scores.columns])
    files = [model.table.name]
    if scores.to_probability is None and _absent_are_zero(values):
        sample.notes.append(SparseScores(kind="absent_scores_zero", files=files))
        return replace(_with_columns(model, chunk, _filled(scores, values)), scores=scores)
    if _lists_the_best(values):
        sample.notes.append(SparseScores(kind="top_scores_only", files=files))
        return _with_best_class(model, chunk, scores, values)
    return model


def _has_partial_rows(sample: ColumnSample, scores: Field) -> bool:
    """Tell whether some sampled row has some of the scores, and not all."""
    if not all(map(sample.is_numeric, scores.columns)):
        return False
    values = np.array([sample.numbers(column) for column in scores.columns], dtype=float)
    return bool(_is_partial(values).any())


def _is_partial(values: Array) -> Array:
    is_absent = np.isnan(values)
    return np.asarray(is_absent.any(axis=0) & ~is_absent.all(axis=0))


def _with_unsampled_classes(sample: ColumnSample, scores: Field) -> Field:
    """Add the columns of the same pattern that are empty in every sampled row, as a rare class's can be."""
    if not scores.pattern or scores.pattern == PLACEHOLDER:
        return scores
    before, _, after = scores.pattern.partition(PLACEHOLDER)
    for column in sample.free(in_truth_file=False):
        middle = Pattern(before, after).middle(column)
        if middle and not sample.labels(column):
            classes = (*scores.classes, sample.spelling.name(middle))
            scores = replace(scores, columns=(*scores.columns, column), classes=classes)
    return scores


def _are_probabilities(values: Array) -> bool:
    return bool(np.nanmin(values) >= 0 and np.nanmax(values) <= 1)


def _absent_are_zero(values: Array) -> bool:
    """Tell whether the scores that each row lists leave no probability for the other classes."""
    sums = np.nansum(values[:, _is_partial(values)], axis=0)
    return _are_probabilities(values) and bool((np.abs(sums - 1) <= _NEGLIGIBLE).all())


def _lists_the_best(values: Array) -> bool:
    """Tell whether most rows are cut short, and all list their best class: as a top k, or as beating all the rest."""
    listed = np.count_nonzero(~np.isnan(values), axis=0)
    if not listed.all() or _is_partial(values).mean() < 0.5:
        return False
    if listed.min() == listed.max():
        return True
    unlisted = 1 - np.nansum(values, axis=0)
    return _are_probabilities(values) and bool((np.nanmax(values, axis=0) >= unlisted).all())


def _filled(scores: Field, values: Array) -> list[pl.Series]:
    """Make the score columns with 0 in their gaps. A row without any score stays missing."""
    filled = np.where(np.isnan(values) & _is_partial(values), 0.0, values)
    return [pl.Series(column, cells, nan_to_null=True) for column, cells in zip(scores.columns, filled, strict=True)]


def _with_best_class(model: ModelColumns, chunk: Chunk, scores: Field, values: Array) -> ModelColumns:
    """Put each row's best class, and the confidence in it, in the place of the scores. Given predictions stay."""
    if model.pred is not None:
        return replace(model, scores=None)
    best_class = pl.Series(_BEST_CLASS, scores.classes).gather(np.nanargmax(values, axis=0))
    best_score = pl.Series(_BEST_SCORE, np.nanmax(values, axis=0))
    confidence = replace(Field.made_up(_BEST_SCORE), kind="score", is_confidence=True)
    return replace(
        _with_columns(model, chunk, [best_class, best_score]),
        pred=Field.made_up(_BEST_CLASS),
        scores=confidence if scores.to_probability is None and _are_probabilities(values) else None,
    )


def _with_columns(model: ModelColumns, chunk: Chunk, columns: list[pl.Series]) -> ModelColumns:
    rows = replace(chunk, frame=chunk.frame.with_columns(columns))
    return replace(model, table=model.table.with_rows(rows))
