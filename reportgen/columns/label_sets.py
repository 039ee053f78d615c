"""Whether cells such as `a|b` are sets of labels, or labels that happen to hold a separator."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from reportgen.columns.model_columns import Field
from reportgen.columns.sample import ColumnSample
from reportgen.core.arrays import Array
from reportgen.findings.of_columns import ListsAreSets, OneHot, SetsPredicted, SplitIntoSets
from reportgen.options.inputs import InputOptions
from reportgen.options.reading import ReadingOptions
from reportgen.read.cells.labels import list_items, parse_labels, parse_sets
from reportgen.read.cells.spelling import Spelling, as_number, loose, natural_order
from reportgen.words.messages import joined, message, quoted, repeated_option

SEPARATORS = "|;,，、；"
_DEFAULT_SEPARATOR = "|"
_ENOUGH_SETS = 20  # So many lists without a repeated item are taken as sets.
_MOST_CLASSES_SUGGESTED = 30


class SeparatorGuess(NamedTuple):
    """The separator that some cells suggest, if any, and whether they prove it."""

    separator: str | None
    is_proven: bool


def likely_separator(cells: Collection[str]) -> SeparatorGuess:
    """Guess what separates the labels in these distinct cells."""
    for separator in SEPARATORS:
        if separator == "," and all(as_number(cell) is not None for cell in cells):
            continue
        split_cells = [[part.strip() for part in cell.split(separator)] for cell in cells]
        if _parts_recur(split_cells):
            return SeparatorGuess(separator, is_proven=_are_surely_sets(split_cells))

    spaced = [cell.split() for cell in cells if " " in cell]
    words_stand_alone = all(word in cells for words in spaced for word in words)
    if len(spaced) > 1 and words_stand_alone:
        return SeparatorGuess(" ", is_proven=False)
    return SeparatorGuess(None, is_proven=False)


def _parts_recur(split_cells: list[list[str]]) -> bool:
    """Tell whether most parts of the cells that have several turn up in other cells too.

    Parts of a set do. Parts of a name, as in `tench, Tinca tinca`, do not.
    """
    cells_with_part = Counter(part for parts in split_cells for part in set(parts))
    several = [parts for parts in split_cells if len(parts) > 1]
    recurs = [cells_with_part[part] > 1 for parts in several for part in parts]
    return sum(recurs) * 2 > len(recurs)


def _are_surely_sets(split_cells: list[list[str]]) -> bool:
    """Tell whether the same parts come in two orders, or a part also stands alone."""
    several = [parts for parts in split_cells if len(parts) > 1]
    alone = {parts[0] for parts in split_cells if len(parts) == 1}
    is_reordered = len(set(map(frozenset, several))) < len(set(map(tuple, several)))
    return is_reordered or any(alone.intersection(parts) for parts in several)


def one_or_several(cells: Collection[str], separator: str) -> str:
    """Word the refusal of cells that may be sets."""
    example = min(cell for cell in cells if separator in cell)
    return message("columns.one_label_or_several", example=quoted(example))


def split_into_sets(sample: ColumnSample, fields: list[Field], options: InputOptions) -> list[Field]:
    """Make plain labels into sets where the task, the other fields or the cells themselves call for it.

    The truth is the first of the fields.
    """
    task = options.reading.task
    if task != "multilabel" and all(field.separator is None for field in fields):
        _check_for_sequences(sample, fields)

    cells = _cells_that_may_be_sets(sample, fields, options.reading)
    separator = None
    if task == "multilabel" or any(field.kind == "set" for field in fields):
        separator = _separator_of_known_sets(cells)
    elif task is None:
        separator = _proven_separator(sample, cells, fields[0])
    if separator is None:
        return fields
    return [replace(field, kind="set", separator=separator) if field.kind == "label" else field for field in fields]


def _check_for_sequences(sample: ColumnSample, fields: list[Field]) -> None:
    """Refuse lists that pair up item by item, as tags of a sentence and batches do. Sets would seldom."""
    if len(fields) < 2 or fields[0].kind != "set" or fields[1].kind != "set":
        return
    truths = list_items(sample.series(fields[0].column))
    preds = list_items(sample.series(fields[1].column))
    truth_lengths = [len(items) for items in truths]
    pred_lengths = [len(items) for items in preds]
    if truth_lengths != pred_lengths:
        _refuse_sequence_cut_short(sample, fields[1].column, truths, preds)
        return
    if truths == preds or max(truth_lengths) < 2:
        return
    no_item_repeats = all(len(set(items)) == len(items) for items in truths + preds)
    if len(truths) < _ENOUGH_SETS or not no_item_repeats:
        raise sample.table.error(message("columns.sequences"))
    sample.notes.append(ListsAreSets())


def _refuse_sequence_cut_short(
    sample: ColumnSample, column: str, truths: list[list[object]], preds: list[list[object]]
) -> None:
    """Refuse a list of another length than its truth, where most lists on both sides repeat an item, as no set does."""
    pairs = [(truth, pred) for truth, pred in zip(truths, preds, strict=True) if len(truth) > 1]
    repeat = [all(len(set(map(str, items))) < len(items) for items in pair) for pair in pairs]
    differs = np.array([len(truth) != len(pred) for truth, pred in zip(truths, preds, strict=True)])
    if sum(repeat) * 2 > len(repeat):
        row = int(differs.argmax())
        problem = message("columns.sequence_cut_short", length=len(preds[row]), truth=len(truths[row]))
        raise sample.table.sample.error(row, column, problem)


def _cells_that_may_be_sets(sample: ColumnSample, fields: list[Field], reading: ReadingOptions) -> set[str]:
    """Return the distinct cells in which to look for a separator."""
    truth = fields[0]
    if reading.task is None and reading.classes and truth.kind == "label":
        # An answer in prose is no set, whatever commas it has.
        return set(sample.labels(truth.column)).difference(reading.classes)
    columns = [field.column for field in fields if field.kind == "label" and not field.holds_responses]
    return {label for column in columns for label in sample.labels(column)}


def _separator_of_known_sets(cells: Collection[str]) -> str:
    """Choose the separator of cells that are known to be sets: the likely one, or else any that they hold."""
    if likely := likely_separator(cells).separator:
        return likely
    for separator in SEPARATORS:
        if any(separator in cell for cell in cells):
            return separator
    cells_with_word = Counter(word for cell in cells for word in set(cell.split()))
    spaced = [cell for cell in cells if " " in cell]
    recurs = [cells_with_word[word] > 1 for cell in spaced for word in cell.split()]
    return " " if sum(recurs) * 2 > len(recurs) else _DEFAULT_SEPARATOR


def _proven_separator(sample: ColumnSample, cells: Collection[str], truth: Field) -> str | None:
    """Return the separator if the cells prove one, and note it. Refuse cells that only suggest one."""
    separator, is_proven = likely_separator(cells)
    if separator is None:
        return None

    # Where only the predictions hold the separator, they may be prose, and --classes would say so.
    true_labels = sample.labels(truth.column)
    truth_is_split = any(separator in label for label in true_labels)
    could_be_prose = not truth_is_split and 1 < len(true_labels) <= _MOST_CLASSES_SUGGESTED
    class_options = repeated_option("classes", natural_order(true_labels)) if could_be_prose else ""

    if not is_proven:
        problem = one_or_several(cells, separator)
        if could_be_prose:
            problem = joined(problem, message("columns.may_be_no_valid_answer", options=class_options))
        raise sample.table.error(problem)
    if could_be_prose:
        sample.notes.append(SetsPredicted(separator=separator, options=class_options))
    sample.notes.append(SplitIntoSets(separator=separator))
    return separator


def is_one_hot(sample: ColumnSample, fields: list[Field], task: str | None) -> bool:
    """Tell whether sets or flags are only a way to write one label a row."""
    set_fields = [field for field in fields if field.holds_sets]
    if not set_fields:
        return False
    if task is not None:
        return task != "multilabel"
    if any(np.any(_labels_per_row(sample, field) != 1) for field in set_fields):
        return False
    sample.notes.append(OneHot())
    return True


def _labels_per_row(sample: ColumnSample, field: Field) -> Array:
    """Count the labels of each sampled row, in a field of sets or flags."""
    vectors = sample.vectors(field.column)
    counts: Array
    if field.kind == "set":
        sets = parse_sets(sample.table.sample, field.column, field.separator, sample.spelling)
        counts = sets.values.sum(axis=0)
    elif vectors is not None:
        counts = vectors.sum(axis=1)
    else:
        counts = _flags_per_row(sample, field.columns)
    return counts


def _flags_per_row(sample: ColumnSample, columns: Collection[str]) -> Array:
    """Count, for each sampled row, the 0/1 columns in which it has a 1."""
    counts = np.zeros(sample.rows, dtype=int)
    for column in columns:
        if flags := parse_labels(sample.series(column), Spelling()):
            means_yes = np.array([loose(name or "") == "1" for name in flags.names])
            counts += means_yes[flags.codes]
    return counts
