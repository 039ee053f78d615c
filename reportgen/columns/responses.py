"""Whether a column holds a language model's responses, in which the classes still have to be found."""

import re
from collections.abc import Collection
from dataclasses import replace

import polars as pl

from reportgen.columns.label_sets import SEPARATORS, likely_separator
from reportgen.columns.model_columns import Field, FieldsByModel
from reportgen.columns.sample import ColumnSample
from reportgen.options.reading import ReadingOptions
from reportgen.read.cells.spelling import as_number, canonical, loose
from reportgen.read.vocabulary import is_bare_response_name, says_response, says_task_text

MOST_TRUE_CLASSES = 200  # With more, the truth is not what a prompt would list.

_LEAST_SHARE_READ = 0.5  # of a column that only its cells show to be a model's
_LEAST_SHARE_READ_IF_NAMED = 0.1
_WORDS_BEYOND_A_NAME = 6  # A text with so many more than the longest class is no class's name.
_LONGEST_LOOKED_AT = 2_000  # characters

_WORD = re.compile(r"[\u4e00-\u9fff]{1,2}|[^\s\u4e00-\u9fff]+")
_SENTENCE = re.compile(r"\S\s+\S+\s+\S*[.!?]$|[\u4e00-\u9fff][。！？]|\n|</?think")
_MARKED_UP = re.compile(r"[:：{(（\[*`\"<]|[.。!)]|\sis\s|答案|故选")
_JSON_OR_CHOICE = r"""^\s*(?:\{\s*["'][^"']+["']\s*:|\([^,()]+\)(?:\s|$)|\[\[\w+\]\])"""


def are_free_text(cells: Collection[str], classes: Collection[str]) -> bool:
    """Tell whether some cell is no label: a sentence, or a class with more around it, as in `Answer: B` or `B.`."""
    known = set(map(loose, classes))
    strays = [cell[:_LONGEST_LOOKED_AT] for cell in cells if loose(cell) not in known and as_number(cell) is None]
    if not strays:
        return False
    most_words = max(len(_WORD.findall(name)) for name in classes) + _WORDS_BEYOND_A_NAME
    if any(len(_WORD.findall(cell)) >= most_words and not _lists_classes(cell, known) for cell in strays):
        return True
    if any(map(_SENTENCE.search, strays)) and not any(map(_SENTENCE.search, classes)):
        return True
    marked_up = list(filter(_MARKED_UP.search, strays))
    return bool(marked_up) and _share_read(pl.Series(marked_up), classes) > 0


def _lists_classes(cell: str, known: set[str]) -> bool:
    """Tell whether a long cell is only a set of classes."""
    return all(loose(part.strip()) in known for part in re.split(f"[{SEPARATORS}]", cell))


def _share_read(cells: pl.Series, classes: Collection[str], extract: str | None = None) -> float:
    """Return the share of the cells in which an answer is found."""
    from reportgen.read.responses.reader import read_responses

    labels = read_responses(cells, {name: name for name in classes}, extract)["label"]
    return labels.count() / len(labels)


def _few_classes(sample: ColumnSample, truth: Field, reading: ReadingOptions) -> Collection[str]:
    """Return the classes that a response may name. There are none unless the truth is one of a few labels."""
    if truth.kind != "label" or reading.task in ("multilabel", "entities"):
        return ()
    labels = sample.labels(truth.column)
    if reading.classes:
        return labels | set(reading.classes)
    if len(labels) > MOST_TRUE_CLASSES and reading.extract is None:
        return ()
    may_be_sets = reading.task is None and likely_separator(labels).separator
    return () if may_be_sets else labels


def with_responses_marked(sample: ColumnSample, truth: Field, pred: Field, reading: ReadingOptions) -> Field:
    """Mark predictions as responses if --extract is given, if they are free text, or if they are named as such."""
    cells = sample.series(pred.column)
    # JSON and `(B)` look like Python's sets and tuples.
    only_looks_like_sets = pred.kind == "set" and cells.dtype == pl.String and cells.str.contains(_JSON_OR_CHOICE).any()
    if pred.kind != "label" and not only_looks_like_sets and not (reading.extract and cells.dtype == pl.String):
        return pred
    labels = sample.labels(pred.column)
    is_named = says_response(sample.name(pred.column))
    is_settled = only_looks_like_sets or reading.extract is not None
    if not is_settled and not is_named and truth.kind == "label" and labels <= sample.labels(truth.column):
        return pred

    classes = _few_classes(sample, truth, reading)
    if not classes:
        return pred
    is_named = is_named and len(classes) > 1 and not _is_another_coding(labels, classes)
    if is_settled or is_named or are_free_text(labels, classes):
        return replace(pred, kind="label", classes=(), separator=None, holds_responses=True)
    return pred


def _is_another_coding(labels: Collection[str], classes: Collection[str]) -> bool:
    """Tell whether the labels are numbers in place of some classes, as 1 and 2 for 0 and 1. A later check says so."""
    if any(as_number(label) is None for label in labels):
        return False
    given = set(map(loose, labels))
    known = set(map(loose, classes))
    return bool(known - given) and bool(given - known - {"-1"})


def mostly_answers(sample: ColumnSample, column: str, truth: Field, reading: ReadingOptions) -> bool:
    """Tell whether half of a column's cells or more commit to one of the truth's classes."""
    return _share_with_answers(sample, column, truth, reading) >= _LEAST_SHARE_READ


def _share_with_answers(sample: ColumnSample, column: str, truth: Field, reading: ReadingOptions) -> float:
    """Return the share of a column's sampled cells that commit to one of the truth's classes."""
    cells = sample.series(column)
    classes = _few_classes(sample, truth, reading)
    if cells.dtype != pl.String or not classes or sample.is_numeric(column):
        return 0.0
    as_written = [text for text, label in sample.spelling.renames.items() if label in classes]
    return _share_read(cells, {*map(canonical, as_written), *classes}, reading.extract)


def preds_in_prose(
    sample: ColumnSample, truth: Field, reading: ReadingOptions, *, has_scores: bool, has_labels: bool
) -> FieldsByModel:
    """Claim the columns of text that answer with the truth's classes, such as `response`, or `gpt` and `llama`.

    Such a name may also be that of the text which was judged, so the cells must bear it out. `has_labels` says that
    columns of plain labels were found, beside which a bare `response` is only what they were taken from.
    """
    free = sample.unfamiliar(in_truth_file=False) + sample.named("weak_truth", in_truth_file=False)
    texts = [column for column in free if sample.series(column).dtype == pl.String and not sample.is_numeric(column)]
    texts = [column for column in texts if not says_task_text(column)]
    if has_labels:
        texts = [column for column in texts if not is_bare_response_name(column)]
    if not texts or not _few_classes(sample, truth, reading):
        return {}

    def are_read(columns: list[str], least_share: float) -> list[str]:
        return [column for column in columns if _share_with_answers(sample, column, truth, reading) >= least_share]

    named = list(filter(says_response, texts))
    if has_scores:
        columns = are_read(_in_prose(sample, named, truth), _LEAST_SHARE_READ)
    else:
        columns = are_read(named, _LEAST_SHARE_READ_IF_NAMED)
        columns = columns or are_read(_in_prose(sample, texts, truth, reading.extract), _LEAST_SHARE_READ)
        if not columns and not has_labels and len(named) == 1:
            columns = named  # If none of it can be read, the error says that.
    sample.claim(columns)
    return {column: Field.of_labels(column, "name" if column in named else "values") for column in columns}


def _in_prose(sample: ColumnSample, columns: list[str], truth: Field, extract: str | None = None) -> list[str]:
    """Keep the columns that are not plain labels, on which other rules have decided. Lists have no labels."""
    if extract is not None:
        return columns
    classes = sample.labels(truth.column)
    return [column for column in columns if not sample.labels(column) or are_free_text(sample.labels(column), classes)]
