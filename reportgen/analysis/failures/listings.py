"""The lists of rows that a reader can ask for, and the most confident rows of each."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from reportgen.analysis.failures.confidence import confidence_of
from reportgen.core.arrays import Array, run_starts
from reportgen.dataset.batch import Batch, Model, Setup
from reportgen.read.cells.labels import as_text
from reportgen.results.records import ListingKind, Sentence

MOST_OF_LIST = 50
_MOST_RIGHT = 12  # of a class
LONGEST_SHOWN = 2000  # characters of a cell

PicturePath = tuple[str, str]  # a folder, and a path from it


class ListKey(NamedTuple):
    """Names one of a model's lists. `Listing` says what the kinds mean."""

    kind: ListingKind
    first: int = 0  # a class, a model or a spot; one past the last class for a list of entities that has no type
    second: int = 0  # a cell's predicted class; one past the last class for no valid answer

    @property
    def is_of_right_rows(self) -> bool:
        """Tell whether this is a cell on the matrix's diagonal. Every other list has only wrong rows."""
        return self.kind == "cell" and self.first == self.second


WRONG = ListKey("wrong")
SUSPECT = ListKey("suspect")


class Row(NamedTuple):
    """An example as one model answered it. Rows sort by their first two fields, the most confident first."""

    sort_key: float
    place: int  # among the run's rows
    number: int  # in its file
    truth: tuple[int, ...]
    predicted: tuple[int, ...]  # empty for no valid answer
    confidence: float | None
    score: float | None
    shown: tuple[str, ...]
    picture: PicturePath | None
    marks: frozenset[ListKey]  # the lists that it is in, besides those of its classes
    sentence: Sentence | None = None
    is_cut: bool = False  # One of its texts has been cut short.


def shortened(text: str, longest: int) -> str:
    """Cut a long text short, with an ellipsis."""
    return text if len(text) <= longest else text[:longest] + "…"


def was_shortened(texts: Iterable[str]) -> bool:
    """Tell whether `shown_texts` cut any of these short. Only its ellipsis takes a text past the limit."""
    return any(len(text) > LONGEST_SHOWN for text in texts)


def _class_lists(setup: Setup, row: Row) -> list[ListKey]:
    """Name the lists that a row is in by its true and its predicted classes."""
    if setup.task.has_label_sets:
        missed = set(row.truth) - set(row.predicted)
        added = set(row.predicted) - set(row.truth)
        keys = [ListKey("missed", label) for label in missed]
        keys += [ListKey("added", label) for label in added]
        keys += [ListKey("class", label) for label in missed | added]
        return keys

    no_answer = len(setup.classes)
    keys = [ListKey("cell", row.truth[0], row.predicted[0] if row.predicted else no_answer)]
    if row.truth != row.predicted:
        keys += [ListKey("class", label) for label in row.truth + row.predicted]
    return keys


@dataclass
class Collector:
    """Keeps the most confident rows of each of one model's lists, as the batches go by."""

    setup: Setup
    model: Model
    rows_per_cell: int  # fewer where there are very many cells
    totals: Counter[ListKey] = field(default_factory=Counter)  # how many rows each list has in all
    kept: dict[ListKey, list[Row]] = field(default_factory=dict)
    rows_seen: int = 0

    def add(self, batch: Batch, confidence: Array | None, marks: Mapping[ListKey, Array]) -> None:
        """Take in a batch. `marks` has the rows of the lists that are not by class."""
        sort_keys = self._sort_keys(batch, confidence)
        lists = self._lists(batch, np.argsort(sort_keys, kind="stable"), marks)
        self.totals.update({key: len(rows) for key, rows in lists.items()})

        entrants = {key: self._entrants(key, rows, sort_keys) for key, rows in lists.items()}
        no_rows = np.empty(0, np.intp)  # A multilabel batch without errors has no list.
        chosen = np.unique(np.concatenate([no_rows, *entrants.values()]))
        records = dict(zip(chosen.tolist(), self._records(batch, chosen, sort_keys, marks), strict=True))
        for key, rows in entrants.items():
            contenders = self.kept.get(key, []) + [records[row] for row in rows.tolist()]
            self.kept[key] = sorted(contenders)[: self._capacity(key)]
        self.rows_seen += batch.size

    def lists_of(self, row: Row) -> list[ListKey]:
        """Name all the lists that a row is in."""
        return [*row.marks, *_class_lists(self.setup, row)]

    def all_totals(self) -> Counter[ListKey]:
        """Count the rows of every list. A class's has the wrong rows that have the class, or were taken for it."""
        no_answer = len(self.setup.classes)
        totals = self.totals.copy()
        for key, rows in self.totals.items():
            if key.kind in ("missed", "added"):
                totals[ListKey("class", key.first)] += rows
            elif key.kind == "cell" and not key.is_of_right_rows:
                totals[ListKey("class", key.first)] += rows
                if key.second != no_answer:
                    totals[ListKey("class", key.second)] += rows
        return totals

    def entities_of(self, key: ListKey) -> int | None:
        """Count a list's entities, where rows have any."""
        return None

    def _sort_keys(self, batch: Batch, confidence: Array | None) -> Array:
        """Give the most confident rows the lowest keys. Without scores, those with more wrong labels come first."""
        if confidence is not None:
            return -confidence
        wrong_labels = np.atleast_2d(batch.truth != batch.pred).sum(axis=0)
        return np.asarray(-wrong_labels)

    def _rows_by_class(self, batch: Batch, order: Array) -> Iterator[tuple[ListKey, Array]]:
        """Yield the rows of the lists that go by their classes, in the given order."""
        if self.setup.task.has_label_sets:
            return _rows_by_label(batch, order)
        return _rows_by_cell(batch, order, len(self.setup.classes))

    def _capacity(self, key: ListKey) -> int:
        """Count the rows to keep of a list."""
        if key.is_of_right_rows:
            return min(self.rows_per_cell, _MOST_RIGHT)
        if key.kind in ("cell", "missed", "added"):
            return self.rows_per_cell
        return MOST_OF_LIST

    def _lists(self, batch: Batch, order: Array, marks: Mapping[ListKey, Array]) -> dict[ListKey, Array]:
        """Return the rows of each list that has any in this batch, in the given order."""
        lists = dict(self._rows_by_class(batch, order))
        for key, is_marked in marks.items():
            lists[key] = order[is_marked[order]]
        return {key: rows for key, rows in lists.items() if len(rows)}

    def _entrants(self, key: ListKey, rows: Array, sort_keys: Array) -> Array:
        """Pick those of a batch's rows that can get into a list. In a full one, they must beat its last row."""
        capacity = self._capacity(key)
        best = rows[:capacity]
        kept = self.kept.get(key, [])
        if len(kept) < capacity:
            return best
        return np.asarray(best[sort_keys[best] < kept[-1].sort_key])

    def _records(self, batch: Batch, chosen: Array, sort_keys: Array, marks: Mapping[ListKey, Array]) -> Iterator[Row]:
        """Make the records of the chosen rows of a batch."""
        part = batch.take(chosen)
        assert part.pred is not None
        classes = len(self.setup.classes)
        confidence, scores = confidence_of(self.setup, self.model, part)
        columns = shown_texts(batch, chosen)
        pictures = picture_paths(batch, chosen)
        for in_part, in_batch in enumerate(chosen.tolist()):
            shown = tuple(texts[in_part] for texts in columns)
            yield Row(
                sort_key=float(sort_keys[in_batch]),
                place=self.rows_seen + in_batch,
                number=int(batch.row_numbers[in_batch]),
                truth=_labels_of_row(part.truth, in_part, classes),
                predicted=_labels_of_row(part.pred, in_part, classes),
                confidence=None if confidence is None else confidence.item(in_part),
                score=None if scores is None else scores.item(in_part),
                shown=shown,
                is_cut=was_shortened(shown),
                picture=pictures[in_part],
                marks=frozenset(key for key, is_marked in marks.items() if is_marked[in_batch]),
            )


def _rows_by_label(batch: Batch, order: Array) -> Iterator[tuple[ListKey, Array]]:
    """Yield the multilabel rows that miss each label and those that add it, in the given order."""
    assert batch.pred is not None
    for label, (truth, pred) in enumerate(zip(batch.truth, batch.pred, strict=True)):
        is_missed = truth & ~pred
        is_added = pred & ~truth
        yield ListKey("missed", label), order[is_missed[order]]
        yield ListKey("added", label), order[is_added[order]]


def _rows_by_cell(batch: Batch, order: Array, classes: int) -> Iterator[tuple[ListKey, Array]]:
    """Yield the rows of each cell of the confusion matrix, in the given order."""
    assert batch.pred is not None
    width = classes + 1  # The last column is for no valid answer.
    cells = (batch.truth.astype(np.int32) * width + batch.pred)[order]
    by_cell = np.argsort(cells, kind="stable")
    starts = run_starts(cells[by_cell])
    for start, rows in zip(starts, np.split(order[by_cell], starts[1:]), strict=True):
        truth, predicted = divmod(int(cells[by_cell[start]]), width)
        yield ListKey("cell", truth, predicted), rows


def _labels_of_row(labels: Array, row: int, classes: int) -> tuple[int, ...]:
    """List one row's labels: its set of them, its one class, or none for no valid answer."""
    if labels.ndim == 2:
        return tuple(np.flatnonzero(labels[:, row]).tolist())
    return (int(labels[row]),) if labels[row] < classes else ()


def shown_texts(batch: Batch, rows: Array) -> list[list[str]]:
    """Return some rows' texts, for each column of --show."""
    if batch.shown is None:
        return []
    columns = [as_text(cells).fill_null("") for cells in batch.shown[rows]]
    return [[shortened(text, LONGEST_SHOWN) for text in texts] for texts in columns]


def picture_paths(batch: Batch, rows: Array) -> list[PicturePath | None]:
    """Return where some rows' pictures are; None for a row without one."""
    if batch.pictures is None:
        return [None] * len(rows)
    return [(folder, path) if path else None for folder, path in batch.pictures[rows].rows()]
