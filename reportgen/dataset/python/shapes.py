"""What evaluation loops and libraries hand over, brought to a value or a vector for each example."""

from collections.abc import Mapping, Sized
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from reportgen.dataset.python.arguments import (
    OUTPUTS,
    Arguments,
    Reshaped,
    are_flags,
    as_sequences,
    distinct_items,
    is_multidimensional,
    lengths,
)
from reportgen.dataset.python.pipelines import is_list_of_records, unpack_records
from reportgen.errors import InputError
from reportgen.findings.finding import Finding
from reportgen.findings.of_cells import ArraysAreRows, Batches
from reportgen.options.reading import ReadingOptions
from reportgen.words.messages import message


def reshape(arguments: Arguments, reading: ReadingOptions) -> Reshaped:
    """Join batches, and unpack what pipelines and multilabel estimators return."""
    arguments = _with_label_scores_stacked(arguments)

    notes: list[Finding] = []
    truth = as_sequences(arguments["y_true"])
    if truth is not None and _are_batches(truth, arguments, is_multilabel=reading.task == "multilabel"):
        sizes = lengths(truth)
        arguments = {name: _join_batches(values, sizes) for name, values in arguments.items()}
        notes.append(Batches(count=len(truth)))
    elif reading.task is None and _is_list_of_arrays(truth) and are_flags(truth) and len(truth[0]) > 1:
        notes.append(ArraysAreRows())

    return replace(unpack_records(arguments, reading), notes=notes)


def _with_label_scores_stacked(arguments: Arguments) -> Arguments:
    """Join scikit-learn's multilabel `predict_proba`, which is an (examples, 2) array for each label."""
    by_label = arguments["y_score"]
    if not _is_list_of_matrices(by_label):
        return arguments
    widths = {scores.shape[1] for scores in by_label}
    if _shape_of_truth(arguments["y_true"]) != (len(by_label[0]), len(by_label)) or max(widths) > 2:
        return arguments
    if 1 in widths:
        raise InputError(message("dataset.label_never_varied"))
    return arguments | {"y_score": np.stack([scores[:, 1] for scores in by_label], axis=1)}


def _is_list_of_matrices(values: Any) -> bool:
    return isinstance(values, list) and bool(values) and all(getattr(item, "ndim", 0) == 2 for item in values)


def _is_list_of_arrays(sequences: Any) -> bool:
    return isinstance(sequences, list) and isinstance(sequences[0], np.ndarray)


def _shape_of_truth(truth: Any) -> Any:
    """Return the shape of an array, or of lists of zeros and ones; else None."""
    if getattr(truth, "shape", None) is not None:
        return truth.shape
    return np.array(truth).shape if are_flags(as_sequences(truth)) else None


def _are_batches(truth: Any, arguments: Arguments, is_multilabel: bool) -> bool:
    """Tell batches and tag sequences from rows of several labels. Doubtful cases stay rows, and are checked later."""
    outputs = [arguments[name] for name in OUTPUTS if arguments[name] is not None]
    if any(map(_is_pipeline_output, outputs)):
        return False
    if is_multidimensional(truth[0]):
        return True
    sizes = lengths(truth)
    if is_multilabel or max(sizes) < 2 or not all(_has_rows_of(sizes, output) for output in outputs):
        return False

    scores = as_sequences(arguments["y_score"])
    if scores is not None and np.ndim(scores[0]) > 1:
        return True
    if are_flags(truth):
        _refuse_ambiguous_flags(truth)
        return False
    pred = as_sequences(arguments["y_pred"])
    return pred is None or _some_row_repeats_a_label(truth, pred)


def _is_pipeline_output(values: Any) -> bool:
    return isinstance(values, list) and is_list_of_records(values)


def _has_rows_of(sizes: list[int], values: Any) -> bool:
    sequences = as_sequences(values)
    return sequences is not None and lengths(sequences) == sizes


def _some_row_repeats_a_label(truth: Any, pred: Any) -> bool:
    """Tell whether a row has one label twice, which a set of labels would not."""
    return any(len(distinct_items(row)) < len(row) for row in chain(truth, pred))


def _refuse_ambiguous_flags(truth: Any) -> None:
    """Refuse arrays of zeros and ones that are at least as long as they are many. They could well be batches."""
    if _is_list_of_arrays(truth) and len(truth[0]) >= len(truth):
        raise InputError(message("dataset.batches_or_rows", arrays=len(truth), length=len(truth[0])))


def _join_batches(values: Any, sizes: list[int]) -> Any:
    """Join an argument's batches. A value for each sequence, such as its id, goes to each of its items."""
    if isinstance(values, str) or not isinstance(values, Sized):  # It is a setting, or is refused later.
        return values
    if isinstance(values, Mapping):
        return {name: _join_batches(array, sizes) for name, array in values.items()}
    batches = as_sequences(values)
    if batches is not None and lengths(batches) == sizes:
        if all(isinstance(batch, np.ndarray) for batch in batches):
            return np.concatenate(batches)
        return [item for batch in batches for item in batch]
    if not hasattr(values, "columns") and len(values) == len(sizes):
        return np.repeat(np.asarray(values), sizes, axis=0)
    return values
