"""The lists of rows that a reader can ask for, and the most confident rows of each."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from reportgen.core.arrays import Array, run_starts
from reportgen.dataset.batch import Batch, Model, Setup
from reportgen.read.cells.labels import as_text
from reportgen.results.records import ListingKind

MOST_OF_LIST = 50
_MOST_RIGHT = 12  # of a class
_LONGEST_SHOWN = 2000


class ListKey(NamedTuple):
    """Names one of a model's lists. `Listing` says what the kinds mean."""

    kind: ListingKind
    first: int = 0  # a class, a model or a spot
    second: int = 0  # a cell's predicted class


class Row(NamedTuple):
    """An example. They sort most confident first."""

    doubt: float
    place: int  # among the run's rows
    number: int
    truth: tuple[int, ...]
    predicted: tuple[int, ...]
    confidence: float | None
    score: float | None
    shown: tuple[str, ...]
    picture: tuple[str, str] | None  # a folder, and a path from it
    marks: frozenset[ListKey]  # the lists that it is in, besides those of its classes


def confidence(setup: Setup, model: Model, batch: Batch) -> tuple[Array | None, Array | None]:
    """Return how sure the model was of each answer, and the score behind that.

    It is the answer's probability; or else its score, counted from the threshold. A multilabel row goes by its surest
    wrong label.
    """
    if batch.scores is None or (setup.task.has_rival_scores and batch.probability is not None):
        return batch.probability, batch.probability
    if setup.task.has_rival_scores:
        return (top := batch.scores.max(axis=0)), top
    assert batch.pred is not None
    scored, cut = list(model.scored), model.threshold or 0.0
    is_given = batch.pred[scored] if batch.pred.ndim == 2 else (batch.pred == setup.positive)[None]
    yes, no = (batch.scores, 1 - batch.scores) if model.probabilities else (batch.scores - cut, cut - batch.scores)
    sure = np.where(is_given, yes, no)
    if setup.task.has_positive_class:
        return sure[0], batch.scores[0]
    is_wrong = (batch.pred != batch.truth)[scored]
    at = np.where(is_wrong.any(axis=0), np.where(is_wrong, sure, -np.inf).argmax(axis=0), sure.argmin(axis=0))
    return sure[at, np.arange(batch.size)], batch.scores[at, np.arange(batch.size)]


def class_lists(row: Row, size: int, is_multilabel: bool) -> list[ListKey]:
    """List the lists that a row is in by its classes."""
    if is_multilabel:
        missed, added = set(row.truth) - set(row.predicted), set(row.predicted) - set(row.truth)
        keys = [*(ListKey("missed", at) for at in missed), *(ListKey("added", at) for at in added)]
        return keys + [ListKey("class", at) for at in missed | added]
    classes = [] if row.truth == row.predicted else [ListKey("class", at) for at in row.truth + row.predicted]
    return [ListKey("cell", row.truth[0], row.predicted[0] if row.predicted else size), *classes]


def _by_class(batch: Batch, order: Array, size: int) -> Iterator[tuple[ListKey, Array]]:
    """Yield each cell's rows, or those that miss or add each label, most confident first."""
    assert batch.pred is not None
    if batch.truth.ndim == 2:
        for label, (truth, pred) in enumerate(zip(batch.truth, batch.pred, strict=True)):
            yield ListKey("missed", label), order[(truth & ~pred)[order]]
            yield ListKey("added", label), order[(pred & ~truth)[order]]
        return
    cells = (batch.truth.astype(np.int32) * (size + 1) + batch.pred)[order]
    by_cell = np.argsort(cells, kind="stable")
    starts = run_starts(cells[by_cell])
    for start, rows in zip(starts, np.split(order[by_cell], starts[1:]), strict=True):
        yield ListKey("cell", *divmod(int(cells[by_cell[start]]), size + 1)), rows


def _codes(labels: Array, row: int, size: int) -> tuple[int, ...]:
    if labels.ndim == 2:
        return tuple(np.flatnonzero(labels[:, row]).tolist())
    return (int(labels[row]),) if labels[row] < size else ()


@dataclass
class Collector:
    """Keeps the most confident rows of each of one model's lists, as the batches go by."""

    setup: Setup
    model: Model
    depth: int  # rows of a cell; fewer where there are very many cells
    totals: Counter[ListKey] = field(default_factory=Counter)
    kept: dict[ListKey, list[Row]] = field(default_factory=dict)
    seen: int = 0

    def _most(self, key: ListKey) -> int:
        if key.kind == "cell" and key.first == key.second:
            return min(self.depth, _MOST_RIGHT)
        return self.depth if key.kind in ("cell", "missed", "added") else MOST_OF_LIST

    def _rows(self, batch: Batch, chosen: Array, doubt: Array, marks: Mapping[ListKey, Array]) -> Iterator[Row]:
        part, size = batch.take(chosen), len(self.setup.classes)
        assert part.pred is not None
        sure, score = (None if each is None else each.tolist() for each in confidence(self.setup, self.model, part))
        shown = [as_text(cells).fill_null("") for cells in batch.shown[chosen]] if batch.shown is not None else []
        texts = [[t if len(t) <= _LONGEST_SHOWN else t[:_LONGEST_SHOWN] + "…" for t in cells] for cells in shown]
        pictures = None if batch.pictures is None else batch.pictures[chosen].rows()
        for at, row in enumerate(chosen.tolist()):
            yield Row(
                float(doubt[row]),
                self.seen + row,
                int(batch.row_numbers[row]),
                _codes(part.truth, at, size),
                _codes(part.pred, at, size),
                sure and sure[at],
                score and score[at],
                tuple(cells[at] for cells in texts),
                pictures[at] if pictures and pictures[at][1] else None,
                frozenset(key for key, is_in in marks.items() if is_in[row]),
            )

    def add(self, batch: Batch, sure: Array | None, marks: Mapping[ListKey, Array]) -> None:
        """Take in a batch. `marks` has the rows of the lists that are not by class."""
        # Without scores, more wrong labels come first.
        doubt = -np.atleast_2d(batch.truth != batch.pred).sum(axis=0) if sure is None else -sure
        order = np.argsort(doubt, kind="stable")
        lists = dict(_by_class(batch, order, len(self.setup.classes)))
        lists |= {key: order[is_in[order]] for key, is_in in marks.items()}
        self.totals.update({key: len(rows) for key, rows in lists.items() if len(rows)})
        best = {key: rows[: self._most(key)] for key, rows in lists.items() if len(rows)}
        for key, rows in best.items():
            if len(earlier := self.kept.get(key, [])) == self._most(key):
                best[key] = rows[doubt[rows] < earlier[-1].doubt]
        chosen = np.unique(np.concatenate([order[:0], *best.values()]))
        made = dict(zip(chosen.tolist(), self._rows(batch, chosen, doubt, marks), strict=True))
        for key, rows in best.items():
            self.kept[key] = sorted([*self.kept.get(key, []), *map(made.__getitem__, rows.tolist())])[: self._most(key)]
        self.seen += batch.size
