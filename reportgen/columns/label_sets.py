"""Whether cells such as `a|b` are sets of labels, or labels that happen to hold a separator."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from reportgen.columns.model_columns import Field
from reportgen.columns.sample import Sample
from reportgen.findings import of_columns
from reportgen.options.inputs import InputOptions
from reportgen.read.cells.labels import list_items, parse_labels, parse_sets
from reportgen.read.cells.spelling import Spelling, as_number, loose, natural_order
from reportgen.words.messages import quoted, repeated_option, tr

_ENOUGH_SETS = 20
_MOST_FLAGS = 30
_SEPARATORS = "|;,，、；"


def likely_separator(cells: Collection[str]) -> tuple[str | None, bool]:
    """Return the separator that the cells suggest, if any, and whether they prove it.

    Parts of a set turn up in other cells. Parts of a name, as in `tench, Tinca tinca`, do not. The proof is a part
    that also stands alone, or the same parts in two orders.
    """
    for separator in _SEPARATORS:
        if separator == "," and all(as_number(cell) is not None for cell in cells):
            continue
        split = [[part.strip() for part in cell.split(separator)] for cell in cells]
        several = [parts for parts in split if len(parts) > 1]
        seen = Counter(part for parts in split for part in set(parts))
        recurring = [seen[part] > 1 for parts in several for part in parts]
        if several and sum(recurring) * 2 > len(recurring):
            alone = {parts[0] for parts in split if len(parts) == 1}
            is_reordered = len(set(map(frozenset, several))) < len(set(map(tuple, several)))
            return separator, is_reordered or any(alone.intersection(parts) for parts in several)
    spaced = [cell.split() for cell in cells if " " in cell]
    are_sets = len(spaced) > 1 and all(word in cells for words in spaced for word in words)
    return " " if are_sets else None, False


def one_or_several(cells: Collection[str], separator: str) -> str:
    """Word the refusal of cells that may be sets."""
    example = quoted(min(cell for cell in cells if separator in cell))
    choices = tr("{option:task=multiclass} or {option:task=multilabel}")
    return tr("{example} could be one label or several. Give {choices}.", example=example, choices=choices)


def _separator_of_sets(cells: Collection[str]) -> str:
    present = next((mark for mark in _SEPARATORS if any(mark in cell for cell in cells)), None)
    words = Counter(word for cell in cells for word in set(cell.split()))
    spaced = [words[word] > 1 for cell in cells if " " in cell for word in cell.split()]
    return likely_separator(cells)[0] or present or (" " if sum(spaced) * 2 > len(spaced) else "|")


def _check_for_sequences(sample: Sample, fields: list[Field]) -> None:
    """Refuse lists that pair up item by item, as tags of a sentence and batches do. Sets would seldom."""
    if len(fields) < 2 or any(field.kind != "set" for field in fields[:2]):
        return
    truth, pred = (list_items(sample.series(field.column)) for field in fields[:2])
    if truth == pred or max(map(len, truth)) < 2 or list(map(len, truth)) != list(map(len, pred)):
        return
    if len(truth) >= _ENOUGH_SETS and all(len(set(items)) == len(items) for items in truth + pred):
        sample.notes.append(of_columns.ListsAreSets())
        return
    raise sample.table.error(
        tr(
            "each list of predictions is as long as its truth, as batches and tag sequences are. Join them end "
            "to end, with one label a row. If each list is one example's set of labels, give "
            "{option:task=multilabel}.",
        ),
    )


def split_into_sets(sample: Sample, fields: list[Field], options: InputOptions) -> list[Field]:
    """Make plain labels into sets where the task, the other fields or the cells themselves call for it.

    The truth is the first of the fields.
    """
    task, truth = options.reading.task, sample.labels(fields[0].column)
    if task != "multilabel" and all(field.separator is None for field in fields):
        _check_for_sequences(sample, fields)
    cells = {label for field in fields if field.kind == "label" for label in sample.labels(field.column)}
    if task is None and options.reading.classes and fields[0].kind == "label":
        cells = set(truth).difference(options.reading.classes)  # An answer in prose is no set, whatever commas it has.
    if task == "multilabel" or any(field.kind == "set" for field in fields):
        separator: str | None = _separator_of_sets(cells)
    else:
        separator, is_proven = likely_separator(cells) if task is None else (None, False)
        if separator is None:
            return fields
        could_be_prose = 1 < len(truth) <= _MOST_FLAGS and not any(separator in label for label in truth)
        flags = repeated_option("classes", natural_order(truth)) if could_be_prose else ""
        if not is_proven:
            answers = tr(" If it is no valid answer, give {flags}.", flags=flags)
            raise sample.table.error(one_or_several(cells, separator) + (answers if could_be_prose else ""))
        if could_be_prose:
            sample.notes.append(of_columns.SetsPredicted(separator=separator, options=flags))
        sample.notes.append(of_columns.SplitIntoSets(separator=separator))
    return [replace(field, kind="set", separator=separator) if field.kind == "label" else field for field in fields]


def _labels_per_row(sample: Sample, field: Field) -> object:
    if field.kind == "set":
        return parse_sets(sample.table.sample, field.column, field.separator, sample.spelling).values.sum(axis=0)
    if (vectors := sample.vectors(field.column)) is not None:
        return vectors.sum(axis=1)
    columns = filter(None, (parse_labels(sample.series(column), Spelling()) for column in field.columns))
    return sum(
        np.array([loose(name or "") == "1" for name in flags.names])[flags.codes].astype(int) for flags in columns
    )


def is_one_hot(sample: Sample, fields: list[Field], task: str | None) -> bool:
    """Tell whether sets or flags are only a way to write one label a row."""
    sets = [field for field in fields if field.holds_sets]
    if not sets or task is not None:
        return bool(sets) and task != "multilabel"
    if any(np.any(_labels_per_row(sample, field) != 1) for field in sets):
        return False
    sample.notes.append(of_columns.OneHot())
    return True
