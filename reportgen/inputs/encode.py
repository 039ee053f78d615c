"""Rows become batches: class codes, the scores that count, and predictions."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import polars as pl

from reportgen.batch import Array, Batch
from reportgen.inputs import cells
from reportgen.inputs.cells import Labels, Lines, code_type
from reportgen.inputs.rows import Rows
from reportgen.inputs.scoring import Scoring
from reportgen.inputs.settle import Codebook

_LONGEST_SHOWN = 500


def _coded(labels: Labels, codes: Mapping[str, int], size: int) -> Array:
    table = np.array([codes.get(name or "", 0) for name in labels.names], code_type(size))
    if np.array_equal(table, np.arange(len(table))):
        return labels.codes.astype(table.dtype, copy=False)
    return table.take(labels.codes)


def _classes(labels: Labels | Lines, book: Codebook) -> Array:
    size = len(book.setup.classes)
    if book.setup.task != "multilabel" and isinstance(labels, Labels):
        return _coded(labels, book.codes, size)
    if isinstance(labels, Labels):
        return np.asarray(_coded(labels, book.codes, size) == np.arange(size)[:, None])
    flags = np.zeros((size, labels.values.shape[1]), dtype=bool)
    for name, line in zip(labels.names, labels.values, strict=True):
        if name in book.codes:
            flags[book.codes[name]] |= line
    return flags


def _complement(scores: Array, keep_order: bool) -> Array:
    """1 - s rounds different scores near 0 to the same number. Steps of one last digit keep them apart."""
    if not keep_order:
        return np.asarray(1 - scores)
    ordered = np.unique(scores)
    bits, steps = (1 - ordered).view(np.int64), np.arange(len(ordered))
    apart = np.maximum(np.minimum.accumulate(bits + steps) - steps, 0)
    return np.asarray(
        1 - scores if np.array_equal(apart, bits) else apart.view(np.float64)[np.searchsorted(ordered, scores)]
    )


def _binary_score(lines: Array, scoring: Scoring, book: Codebook, pred: Array | None, whole: bool) -> Array:
    positive = book.setup.positive
    if scoring.form == "confidence":
        return np.asarray(np.where(pred == positive, lines[0], 1 - lines[0]))
    if scoring.form == "turned":
        return _complement(lines[0], whole) if scoring.probabilities else np.asarray(0.0 - lines[0])
    at = [book.codes[name] for name in scoring.classes].index(positive or 0)
    return np.asarray(lines[at] - lines[1 - at] if scoring.form == "margin" else lines[at])


def _argmax(lines: Array) -> Array:
    """Line by line, which is several times faster than numpy's walk across them. The first wins a tie."""
    best, top = np.zeros(lines.shape[1], code_type(len(lines))), lines[0].copy()
    for at in range(1, len(lines)):
        best[lines[at] > top] = at
        np.maximum(top, lines[at], out=top)
    return best


def _shown(frame: pl.DataFrame, rows: Array) -> list[tuple[str, ...]]:
    columns = [[(cell or "")[:_LONGEST_SHOWN] for cell in cells.text(series)] for series in frame[rows]]
    return list(zip(*columns, strict=True))


def encode(model: str, rows: Rows, book: Codebook, whole: bool) -> Batch:
    """`whole` says that these are all of the model's rows."""
    setup, scoring = book.setup, book.scorings[model]
    truth = _classes(rows.truth, book)
    pred = None if rows.pred is None else _classes(rows.pred, book)
    scores = probability = None
    if rows.scores is not None and scoring.form != "none":
        lines = rows.scores.values if scoring.scale == 1 else rows.scores.values / scoring.scale
        if tuple(rows.scores.names) != scoring.read and len(lines) > 1:
            lines = lines[[list(rows.scores.names).index(name) for name in scoring.read]]
        codes = np.array([book.codes[name] for name in scoring.classes], truth.dtype if truth.ndim == 1 else np.intp)
        if scoring.predicts_by == "argmax":
            pred = codes.take(_argmax(lines))
        if setup.positive is not None:
            scores = _binary_score(lines, scoring, book, pred, whole)[None]
            probability = scores[0] if scoring.probabilities else None
        elif scoring.form == "confidence":
            probability = lines[0]
        else:
            scores = lines
        if scoring.predicts_by == "threshold" and scores is not None and scoring.threshold is not None:
            if setup.positive is None:
                pred = np.zeros_like(truth)
                pred[codes] = scores >= scoring.threshold
            else:
                pred = (scores[0] >= scoring.threshold if setup.positive else scores[0] < scoring.threshold).view(
                    np.uint8
                )
        if setup.task == "multiclass" and scores is not None and scoring.probabilities and pred is not None:
            probability = _claimed(scores, codes, pred, len(setup.classes))
    return Batch(
        truth,
        pred,
        scores,
        probability,
        rows.count,
        rows.weight,
        (rows.identity if book.ids_are_clusters else rows.cluster) if setup.clustered else None,
        rows.identity if book.pairs_by_id else None,
        {
            column: _coded(rows.groups[key], codes_of, len(codes_of))
            for key, (column, codes_of) in book.groups.items()
            if key in rows.groups
        },
        None if rows.shown is None else partial(_shown, rows.shown),
    )


def _claimed(scores: Array, codes: Array, pred: Array, size: int) -> Array:
    """The probability of the class that was predicted."""
    line = np.full(size, -1)
    line[codes] = np.arange(len(codes))
    return np.where(line[pred] >= 0, scores[line[pred], np.arange(len(pred))], 0.0)
