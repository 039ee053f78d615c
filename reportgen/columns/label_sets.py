"""Whether cells such as `a|b` are sets of labels, or labels that happen to hold a separator."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from reportgen.columns.model_columns import Field
from reportgen.columns.sample import Sample
from reportgen.errors import option, quoted
from reportgen.read.labels import parse_labels, parse_sets
from reportgen.read.spelling import Spelling, as_number, loose
from reportgen.results.records import assumed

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
    choices = f"{option('task', 'multiclass')} or {option('task', 'multilabel')}"
    return f"{example} could be one label or several. Give {choices}."


def _separator_of_sets(cells: Collection[str]) -> str:
    present = next((mark for mark in _SEPARATORS if any(mark in cell for cell in cells)), None)
    words = Counter(word for cell in cells for word in set(cell.split()))
    spaced = [words[word] > 1 for cell in cells if " " in cell for word in cell.split()]
    return likely_separator(cells)[0] or present or (" " if sum(spaced) * 2 > len(spaced) else "|")


def split_into_sets(sample: Sample, fields: list[Field], task: str | None) -> list[Field]:
    """Make plain labels into sets where the task, the other fields or the cells themselves call for it."""
    cells = {label for field in fields if field.kind == "label" for label in sample.labels(field.column)}
    if task == "multilabel" or any(field.kind == "set" for field in fields):
        separator: str | None = _separator_of_sets(cells)
    else:
        separator, is_proven = likely_separator(cells) if task is None else (None, False)
        if separator is None:
            return fields
        if not is_proven:
            raise sample.table.error(one_or_several(cells, separator))
        sample.notes.append(assumed("sets", ["--task", "multilabel"], separator=separator))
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
    sample.notes.append(assumed("one_hot", ["--task", "multiclass"]))
    return True
