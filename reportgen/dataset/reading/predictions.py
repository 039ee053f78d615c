"""Reads a chunk's predictions, which may be held against the valid answers, and found in responses."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from reportgen.columns.model_columns import Field
from reportgen.dataset.reading.cells import CellReader
from reportgen.dataset.reading.outputs import read_classes
from reportgen.dataset.reading.rows import Answers
from reportgen.read.cells.labels import ByClass, Labels, as_text
from reportgen.read.cells.spelling import BOOLEANS, Spelling, loose
from reportgen.read.limits import MOST_CLASSES

OTHER_ANSWER = "no\x1fanswer"  # for a blank, and for text that is not kept
UNREAD = "unread"  # in place of a rule's name

_KEPT_INVALID_ANSWERS = 10
_LONGEST_KEPT_ANSWER = 40
_BYTES_AROUND_A_LABEL = 40  # as in `tensor(1, device='cuda:0')`
_MOST_PLAIN_CELLS = 2 * MOST_CLASSES


class Predictions(NamedTuple):
    """One model's predictions, and where they were held against the valid answers, the rule that read each."""

    answers: Answers | None
    read_by: Labels | None = None


def read_predictions(reader: CellReader, field: Field | None, truth: Answers) -> Predictions:
    """Read the predictions. Held against valid answers, a blank is a wrong answer, and no missing cell."""
    if field is None:
        return Predictions(None)
    if not reader.rules.valid_answers or field.kind != "label":
        return Predictions(read_classes(reader, field))

    cells = as_text(reader.cells(field.column))
    spelling = replace(reader.model.spelling, missing=frozenset())
    valid = _valid_labels(reader.rules.valid_answers, truth)
    extract = reader.rules.extract

    plain = _plain_labels(cells, spelling, valid) if extract is None else {}
    reader.note_spellings(Labels(np.arange(len(plain)), list(plain.values()), list(plain)), field.column)
    labels = cells.clear(len(cells))
    if plain:
        labels = cells.replace_strict(plain, default=None, return_dtype=pl.String)
    rules = cells.clear(len(cells)).scatter(labels.is_not_null().arg_true(), "whole")

    others = (labels.is_null() & cells.is_not_null()).arg_true()
    if len(others):
        from reportgen.read.responses.reader import read_responses

        found = read_responses(cells.gather(others), _spellings(valid, spelling), extract)
        labels.scatter(others, found["label"])
        rules.scatter(others, found["rule"])

    unread = labels.is_null().arg_true()
    labels.scatter(unread, _examples(cells.gather(unread), valid))
    return Predictions(_coded(labels), _coded(rules.fill_null(UNREAD)))


def with_pipeline_labels(labels: set[str]) -> set[str]:
    """Add Hugging Face's spelling of each numbered class, such as `label_0` for `0`, to labels in lower case."""
    return labels | {f"label_{label}" for label in labels if label.isdecimal()}


def _valid_labels(classes: Collection[str], truth: Answers) -> list[str]:
    """List the classes; and their numbers, if the classes are only names for the truth's numbers."""
    true_labels = [name for name in truth.names if name] if isinstance(truth, Labels | ByClass) else []
    are_names = set(map(loose, classes)).isdisjoint(map(loose, true_labels))
    return [*classes, *map(str, range(len(classes)))] if are_names else list(classes)


def _loose_spellings(valid: Collection[str]) -> set[str]:
    return with_pipeline_labels(set(map(loose, valid)))


def _plain_labels(cells: pl.Series, spelling: Spelling, valid: Collection[str]) -> dict[str, str]:
    """Map the distinct cells that are valid as they stand to their labels, as in any column of labels."""
    known = _loose_spellings(valid)
    longest = max(len(text.encode()) for text in [*valid, *spelling.renames]) + _BYTES_AROUND_A_LABEL
    short = cells.filter(cells.str.len_bytes() <= longest)
    labels = {cell: spelling.label(cell) for cell in _commonest(short, _MOST_PLAIN_CELLS)}
    return {cell: label for cell, label in labels.items() if label and loose(label) in known}


def _spellings(valid: Collection[str], spelling: Spelling) -> dict[str, str]:
    """Map the texts that a response may give for a class to its label: also those of --names, and `true` for 1."""
    spellings = {text: label for text, label in spelling.renames.items() if text and label in valid}
    if set(valid) == set(BOOLEANS.values()):
        spellings |= BOOLEANS
    return spellings | {label: label for label in valid}


def _examples(unread: pl.Series, valid: Collection[str]) -> pl.Series:
    """Keep the start of the commonest unread texts, for the terminal to quote. The others become `OTHER_ANSWER`."""
    text = pl.col("text")
    start = text.str.strip_chars_start().str.head(_LONGEST_KEPT_ANSWER).str.strip_chars_end()
    is_cut = text.str.slice(_LONGEST_KEPT_ANSWER, 1) != ""
    starts = pl.DataFrame({"text": unread}).select(pl.when(is_cut).then(start + "…").otherwise(start)).to_series()

    known = _loose_spellings(valid)  # A class that --extract did not match must not come back as an example.
    kept = [text for text in _commonest(starts, _KEPT_INVALID_ANSWERS) if text and loose(text) not in known]
    return starts.zip_with(starts.is_in(kept).fill_null(False), pl.Series([OTHER_ANSWER]))


def _commonest(cells: pl.Series, most: int) -> list[str]:
    counts = cells.drop_nulls().alias("cell").value_counts()
    return counts.sort(["count", "cell"], descending=[True, False])["cell"].head(most).to_list()


def _coded(labels: pl.Series) -> Labels:
    """Code labels that are already spelt as they should be."""
    names = labels.unique().sort()
    return Labels(labels.cast(pl.Enum(names)).to_physical().to_numpy(), names.to_list())
