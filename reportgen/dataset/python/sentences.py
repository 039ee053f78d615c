"""Tag sequences, lists of spans and a trainer's arrays, brought to a list of tags or spans for each sentence."""

from typing import Any

import numpy as np
import polars as pl

from reportgen.columns.entity_cells import in_cells
from reportgen.columns.labels import given_spelling
from reportgen.columns.sample import ColumnSample
from reportgen.core.arrays import Array
from reportgen.dataset.python.arguments import Arguments, as_sequences
from reportgen.errors import InputError
from reportgen.options.inputs import InputOptions
from reportgen.read.cells.span_lists import is_span
from reportgen.read.cells.spelling import Spelling
from reportgen.read.cells.tags import are_tags
from reportgen.read.cells.token_tags import are_token_tags
from reportgen.read.formats.values import as_series
from reportgen.words.messages import message

_ROWS_LOOKED_AT = 500


def as_sentences(arguments: Arguments, options: InputOptions) -> Arguments | None:
    """Return the arguments with a cell for each sentence, if the truth marks entities. Logits become tags."""
    if options.reading.task not in (None, "entities"):
        return None
    truth = _without_batches(arguments["y_true"], dimensions=2)
    if not _marks_entities(truth, arguments["y_pred"], options):
        return None

    pred, scores = arguments["y_pred"], arguments["y_score"]
    if scores is not None and (pred is not None or not _are_logits(scores)):
        raise InputError(message("entities.scores_of_tokens"))
    output = scores if pred is None else pred
    pred = _best_tags(output) if _are_logits(output) else _without_batches(output, dimensions=2)
    return arguments | {"y_true": _as_cells(truth), "y_pred": _as_cells(pred), "y_score": None}


def refuse_flat_tags(sample: ColumnSample, truth: str, options: InputOptions) -> None:
    """Refuse a truth with one tag in each row, whose entities would run on from one sentence into the next."""
    if options.reading.task not in (None, "entities"):
        return
    labels = sample.labels(truth)
    if labels == {"O"}:
        labels = sample.all_labels(truth)
    is_flat = not any(" " in label or "," in label for label in labels)
    if is_flat and are_token_tags(labels):
        raise InputError(message("entities.one_flat_list"))


def _marks_entities(truth: Any, pred: Any, options: InputOptions) -> bool:
    """Tell whether each row of the truth lists tags or spans. Where it marks nothing, the predictions decide."""
    if isinstance(truth, list | tuple) and truth and is_span(truth[0]):
        raise InputError(message("entities.one_flat_list"))
    rows = truth if _is_series_of_lists(truth) else as_sequences(truth)
    if rows is None:
        return False
    if options.reading.task == "entities":
        return True
    spelling = given_spelling(options)
    if _is_array_of_numbers(rows[0]):
        return np.ndim(rows[0]) == 1 and are_tags(set(spelling.renames.values()))
    kind = _kind_of_rows(rows, spelling)
    if kind == "unmarked" and (predicted_rows := as_sequences(pred)) is not None:
        kind = _kind_of_rows(predicted_rows, spelling)
    return kind in ("tags", "spans")


def _kind_of_rows(rows: Any, spelling: Spelling) -> str | None:
    """Say what rows from all along hold; or all rows, if those mark nothing."""
    for looked_at in (rows[:: max(1, len(rows) // _ROWS_LOOKED_AT)], rows):
        found = in_cells(as_series(_as_cells(looked_at), "y_true"), spelling)
        if found is None or found.kind != "unmarked":
            break
    return found.kind if found else None


def _is_series_of_lists(values: Any) -> bool:
    return isinstance(values, pl.Series) and isinstance(values.dtype, pl.List | pl.Array) and len(values) > 0


def _is_array_of_numbers(values: Any) -> bool:
    return isinstance(values, np.ndarray) and values.dtype.kind in "biuf"


def _without_batches(values: Any, dimensions: int) -> Any:
    """List the sentences of batches, which are arrays of so many dimensions. Each may be padded to its own length."""
    if isinstance(values, list | tuple) and values and all(getattr(item, "ndim", 0) == dimensions for item in values):
        return [sentence for batch in values for sentence in batch]
    return values


def _are_logits(output: Any) -> bool:
    """Tell whether each token has a vector of scores, in arrays or in lists."""
    depth = 0
    while isinstance(output, list | tuple) and output:
        if is_span(output):
            return False
        output = next((item for item in output if not isinstance(item, list) or item), None)
        depth += 1
    scores = np.asarray(output) if isinstance(output, np.ndarray | np.floating | float) else None
    return scores is not None and scores.dtype.kind == "f" and depth + scores.ndim >= 3


def _best_tags(logits: Any) -> Any:
    """Return the number of each token's likeliest tag."""
    if isinstance(logits, np.ndarray):
        return _highest(logits)
    sentences = _without_batches(logits, dimensions=3)
    return [_highest(np.asarray(sentence, float)).tolist() if len(sentence) else [] for sentence in sentences]


def _highest(scores: Array) -> Array:
    """Find the highest score along the last axis. A token with a NaN gets NaN, and is refused unless it is padding."""
    best = scores.argmax(axis=-1)
    has_nan = np.isnan(np.take_along_axis(scores, best[..., None], axis=-1)[..., 0])
    return np.where(has_nan, np.nan, best) if has_nan.any() else np.asarray(best)


def _as_cells(values: Any) -> Any:
    """Keep an array's rows as lists, even where each has one tag, and so would pass for a column of labels."""
    if isinstance(values, np.ndarray) and values.shape[1:] == (1,):
        return values.tolist()
    return values
