"""What evaluation loops and libraries hand over, brought to a value or a vector for each example."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from reportgen.errors import InputError
from reportgen.findings import of_cells
from reportgen.findings.finding import Finding
from reportgen.read.cells.spelling import as_number, canonical, natural_order
from reportgen.read.vocabulary import are_opposites
from reportgen.words.messages import listed, quoted, tr

_ORDERED = (list, tuple, np.ndarray)
_Arguments = dict[str, Any]  # `evaluate`'s arrays for one model


class Reshaped(NamedTuple):
    """The arguments in plain shapes."""

    arguments: _Arguments
    notes: list[Finding]
    is_confidence: bool = False  # y_score is the probability of each prediction


def _sequences(values: Any) -> Any:
    """Return the rows, if each is a list or an array. A set is neither: it has no order."""
    if isinstance(values, pl.Series):
        values = values.to_list() if isinstance(values.dtype, pl.List | pl.Array) else None
    elif hasattr(values, "iloc") and values.ndim == 1 and values.dtype == object:
        values = list(values)
    if not isinstance(values, _ORDERED) or getattr(values, "ndim", 1) == 0 or not len(values):
        return None
    if getattr(values, "ndim", 1) > 1:
        return values
    return values if all(isinstance(row, _ORDERED) for row in values) else None


def _score_by_label(row: Any) -> dict[str, Any] | None:
    """Read one output of a Hugging Face pipeline, or a dict of scores by class."""
    if isinstance(row, list | tuple) and row and all(isinstance(item, Mapping) for item in row):
        parts = list(map(_score_by_label, row))
        return None if None in parts else {label: score for part in parts for label, score in (part or {}).items()}
    if not isinstance(row, Mapping) or not row:
        return None
    if {"label", "score"} <= row.keys():
        return {str(row["label"]): row["score"]}
    if {"labels", "scores"} <= row.keys():
        return dict(zip(map(str, row["labels"]), row["scores"], strict=False))
    are_scores = all(isinstance(score, float | int | np.number) for score in row.values())
    return {str(label): score for label, score in row.items()} if are_scores else None


def _is_record(row: Any) -> bool:
    return isinstance(row[0] if isinstance(row, list | tuple) and row else row, Mapping)


def _check_names_meet(labels: list[str], truth: Any, has_names: bool) -> None:
    """Refuse named scores beside a numbered truth. A dict has no order that the numbers could refer to."""
    first = np.ravel(np.asarray(list(truth)[:1], dtype=object))[:1].tolist()
    is_numbered = bool(first) and as_number(canonical(str(first[0]))) is not None
    are_words = all(as_number(label.removeprefix("LABEL_")) is None for label in labels)
    if is_numbered and are_words and not has_names and not are_opposites(labels):
        example = dict(enumerate(labels[:2]))
        raise InputError(
            tr(
                "y_true has numbers, and the scores are for {labels}. Give `names`, as in {example}.",
                labels=listed(labels),
                example=example,
            ),
        )


def _from_records(arguments: _Arguments, classes: Sequence[str], has_names: bool) -> Reshaped | None:
    """Make predictions and scores of a list of labels with their scores."""
    for key in ("y_pred", "y_score"):
        rows = arguments[key]
        rows = rows.to_list() if hasattr(rows, "to_list") and str(rows.dtype).startswith(("object", "Struct")) else rows
        if not (isinstance(rows, list | tuple) and rows and _is_record(rows[0])):
            continue
        scored = [found for row in rows if (found := _score_by_label(row))]
        if len(scored) < len(rows):
            odd = quoted(next(row for row in rows if not _score_by_label(row)))
            raise InputError(
                tr("{key}: cannot read {odd}. Give labels, or dicts with 'label' and 'score'.", key=key, odd=odd),
            )
        labels = natural_order({label for row in scored for label in row})
        labels = list(classes) if set(classes) == set(labels) else labels
        others = arguments | {key: None}
        if len(labels) > 1 and all(len(row) == len(labels) for row in scored):
            _check_names_meet(labels, arguments["y_true"], has_names or labels == list(classes))
            scores = pl.DataFrame({label: [float(row[label]) for row in scored] for label in labels})
            return Reshaped(others | {"y_score": scores if others["y_score"] is None else others["y_score"]}, [])
        if _sequences(arguments["y_true"]) is not None or isinstance(next(iter(arguments["y_true"])), set | frozenset):
            raise InputError(
                tr("{key}: sets of labels need a score for every label. Call the pipeline with top_k=None.", key=key),
            )
        best = [max(row, key=row.__getitem__) for row in scored]
        tops = {"y_pred": best, "y_score": [row[label] for row, label in zip(scored, best, strict=True)]}
        given = {name: others[name] for name in tops if others[name] is not None}
        return Reshaped(others | tops | given, [], "y_score" not in given)
    return None


def _sizes(rows: Any) -> list[int]:
    return [rows.shape[1]] * len(rows) if getattr(rows, "ndim", 1) > 1 else list(map(len, rows))


def _are_flags(rows: Any) -> bool:
    is_even = rows is not None and len(set(_sizes(rows))) == 1
    return is_even and all(set(np.ravel(row).tolist()) <= {0, 1} for row in rows[:200])


def _is_list_of_arrays(rows: Any) -> bool:
    return isinstance(rows, list) and isinstance(rows[0], np.ndarray)


def _by_label(arguments: _Arguments) -> _Arguments:
    """Join scikit-learn's multilabel `predict_proba`: an (examples, 2) array for each label."""
    scores, truth = arguments["y_score"], arguments["y_true"]
    if not isinstance(scores, list) or not all(getattr(each, "ndim", 0) == 2 for each in scores) or not scores:
        return arguments
    if getattr(truth, "shape", None) is None:
        truth = np.array(truth) if _are_flags(_sequences(truth)) else np.empty(0)
    if truth.shape != (len(scores[0]), len(scores)) or any(each.shape[1] > 2 for each in scores):
        return arguments
    if any(each.shape[1] == 1 for each in scores):
        raise InputError(
            tr("y_score: a label has one column, as it never varied in training. Give (examples, labels)."),
        )
    return arguments | {"y_score": np.stack([each[:, 1] for each in scores], axis=1)}


def _are_batches(truth: Any, arguments: _Arguments) -> bool:
    """Tell batches and tag sequences from rows of several labels. Doubtful cases stay rows, and are checked later."""
    if getattr(truth[0], "ndim", 1) > 1:
        return True
    outputs = [_sequences(arguments[key]) for key in ("y_pred", "y_score") if arguments[key] is not None]
    sizes = _sizes(truth)
    if max(sizes) < 2 or any(output is None or _sizes(output) != sizes for output in outputs):
        return False
    pred, scores = _sequences(arguments["y_pred"]), _sequences(arguments["y_score"])
    if scores is not None and np.ndim(scores[0]) > 1:
        return True
    if not _are_flags(truth):
        return pred is None or any(len(set(np.ravel(row).tolist())) < len(row) for row in chain(truth, pred))
    if _is_list_of_arrays(truth) and sizes[0] >= len(truth):
        raise InputError(
            tr(
                "y_true is {count} arrays of {sizes} zeros and ones. If they are batches, join them with "
                "numpy.concatenate. If each is one example's labels, give `task='multilabel'`.",
                count=len(truth),
                sizes=sizes[0],
            ),
        )
    return False


def _joined(values: Any, sizes: list[int]) -> Any:
    """Join an argument's batches. A value for each sequence, such as its id, goes to each of its items."""
    if isinstance(values, Mapping):
        return {name: _joined(each, sizes) for name, each in values.items()}
    if (rows := _sequences(values)) is not None and _sizes(rows) == sizes:
        are_arrays = all(isinstance(row, np.ndarray) for row in rows)
        return np.concatenate(rows) if are_arrays else [item for row in rows for item in row]
    is_per_sequence = values is not None and not hasattr(values, "columns") and len(values) == len(sizes)
    return np.repeat(np.asarray(values), sizes, axis=0) if is_per_sequence else values


def reshape(arguments: _Arguments, classes: Sequence[str], task: str | None, has_names: bool) -> Reshaped:
    """Join batches, and unpack what pipelines and multilabel estimators return."""
    arguments, notes = _by_label(arguments), list[Finding]()
    truth = _sequences(arguments["y_true"])
    are_tables = truth is not None and getattr(truth[0], "ndim", 1) > 1
    has_records = any(isinstance(v, list) and v and _is_record(v[0]) for v in map(arguments.get, ("y_pred", "y_score")))
    if (
        truth is not None
        and not has_records
        and (task != "multilabel" or are_tables)
        and _are_batches(truth, arguments)
    ):
        arguments = {key: _joined(values, _sizes(truth)) for key, values in arguments.items()}
        notes.append(of_cells.Batches(count=len(truth)))
    elif task is None and _is_list_of_arrays(truth) and _are_flags(truth) and len(truth[0]) > 1:
        notes.append(of_cells.ArraysAreRows())
    unpacked = _from_records(arguments, classes, has_names) or Reshaped(arguments, [])
    return unpacked._replace(notes=notes)
