"""Outputs that are records of labels with their scores, as Hugging Face's pipelines return them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from reportgen.dataset.python.arguments import OUTPUTS, Arguments, Reshaped, as_sequences, starts_with_set
from reportgen.errors import InputError
from reportgen.options.reading import ReadingOptions
from reportgen.read.cells.spelling import as_number, canonical, natural_order
from reportgen.read.vocabulary import are_opposites
from reportgen.words.messages import listed, message, quoted

_ScoreByLabel = dict[str, Any]  # one example's


def is_list_of_records(values: Any) -> bool:
    """Tell whether the first row is a dict, or a list that starts with one."""
    if not isinstance(values, list | tuple) or not values:
        return False
    first = values[0]
    if isinstance(first, list | tuple) and first:
        first = first[0]
    return isinstance(first, Mapping)


def unpack_records(arguments: Arguments, reading: ReadingOptions) -> Reshaped:
    """Make predictions and scores of the first output that holds records, if one does."""
    for name in OUTPUTS:
        values = arguments[name]
        if hasattr(values, "to_list") and str(values.dtype).startswith(("object", "Struct")):
            values = values.to_list()
        if is_list_of_records(values):
            return _unpack(name, values, arguments | {name: None}, reading)
    return Reshaped(arguments)


def _unpack(name: str, records: Sequence[Any], others: Arguments, reading: ReadingOptions) -> Reshaped:
    """Fill in the outputs that the other arguments lack, from the records that were given as `name`."""
    rows = _read_records(name, records)
    labels = _ordered_labels(rows, reading.classes)
    truth = others["y_true"]
    has_every_score = len(labels) > 1 and all(len(row) == len(labels) for row in rows)
    if has_every_score:
        if not reading.names and labels != list(reading.classes):
            _refuse_names_beside_numbers(labels, truth)
        scores = pl.DataFrame({label: [float(row[label]) for row in rows] for label in labels})
        return Reshaped(_filled_in(others, y_score=scores))

    if as_sequences(truth) is not None or starts_with_set(truth):
        raise InputError(message("dataset.sets_need_every_score", argument=name))
    top_labels = [max(row, key=row.__getitem__) for row in rows]
    top_scores = [row[label] for row, label in zip(rows, top_labels, strict=True)]
    return Reshaped(_filled_in(others, y_pred=top_labels, y_score=top_scores), is_confidence=others["y_score"] is None)


def _ordered_labels(rows: list[_ScoreByLabel], classes: Sequence[str]) -> list[str]:
    """List the labels that have a score, in the order of `classes` if they are those."""
    labels = {label for row in rows for label in row}
    return list(classes) if labels == set(classes) else natural_order(labels)


def _filled_in(arguments: Arguments, **outputs: Any) -> Arguments:
    return arguments | {name: values for name, values in outputs.items() if arguments[name] is None}


def _read_records(name: str, records: Sequence[Any]) -> list[_ScoreByLabel]:
    """Read each example's record, and refuse the first that has no scores."""
    rows = []
    for record in records:
        row = _score_by_label(record)
        if not row:
            raise InputError(message("dataset.unreadable_record", argument=name, record=quoted(record)))
        rows.append(row)
    return rows


def _score_by_label(record: Any) -> _ScoreByLabel | None:
    """Read one example's output: a dict, or a list of dicts. Return None for anything else."""
    if isinstance(record, Mapping):
        return _read_dict(record)
    if not isinstance(record, list | tuple) or not all(isinstance(item, Mapping) for item in record):
        return None
    merged = {}
    for item in record:
        scores = _read_dict(item)
        if scores is None:
            return None
        merged.update(scores)
    return merged


def _read_dict(record: Mapping[Any, Any]) -> _ScoreByLabel | None:
    """Read a label with its score, a list of each, or scores by class. Return None for any other dict."""
    if "label" in record and "score" in record:
        return {str(record["label"]): record["score"]}
    if "labels" in record and "scores" in record:
        return dict(zip(map(str, record["labels"]), record["scores"], strict=False))
    if record and all(isinstance(score, float | int | np.number) for score in record.values()):
        return {str(label): score for label, score in record.items()}
    return None


def _refuse_names_beside_numbers(labels: list[str], truth: Any) -> None:
    """Refuse named scores beside a numbered truth. A dict has no order that the numbers could refer to."""
    first_row = np.ravel(np.asarray(list(truth)[:1], dtype=object))
    is_numbered = len(first_row) > 0 and as_number(canonical(str(first_row[0]))) is not None
    are_words = all(as_number(label.removeprefix("LABEL_")) is None for label in labels)
    if is_numbered and are_words and not are_opposites(labels):
        example = dict(enumerate(labels[:2]))
        raise InputError(message("dataset.named_scores_numbered_truth", labels=listed(labels), example=example))
