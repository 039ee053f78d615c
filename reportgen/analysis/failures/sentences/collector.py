"""Keeps the sentences of each list. A sentence is in a list if any of its entities is of that sort."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from reportgen.analysis.failures.listings import (
    LONGEST_SHOWN,
    Collector,
    ListKey,
    Row,
    picture_paths,
    shown_texts,
    was_shortened,
)
from reportgen.analysis.failures.sentences.fitting import ERROR_OF_KIND, Locator
from reportgen.core.arrays import Array, run_starts
from reportgen.core.matches import PREDICTED_WRONG_BOUNDARY, RIGHT, Matches
from reportgen.dataset.batch import Batch
from reportgen.results.excerpts import excerpt


def _sorts(matches: Matches) -> Iterator[tuple[int, int, int, Array]]:
    """Yield each true type, predicted type and kind that occur together, with the sentence of each such match."""
    shape = (matches.types + 1, matches.types + 1, max(ERROR_OF_KIND) + 1)
    sorts = np.ravel_multi_index((matches.truth, matches.pred, matches.kind), shape)
    order = np.argsort(sorts, kind="stable")
    if len(order):
        for items in np.split(order, run_starts(sorts[order])[1:]):
            first = items[0]
            yield int(matches.truth[first]), int(matches.pred[first]), int(matches.kind[first]), matches.row[items]


def _lists_of_sort(truth: int, pred: int, kind: int, none: int) -> list[ListKey]:
    """Name the lists that a match puts its sentence in."""
    keys = [ListKey("cell", truth, pred)]
    if kind != RIGHT:
        keys.append(ListKey(ERROR_OF_KIND[kind], none))
        keys += [ListKey("class", label) for label in (truth, pred) if label != none]
    return keys


@dataclass(kw_only=True)
class SentenceCollector(Collector):
    """Keeps the sentences with the most errors, of each of one model's lists."""

    locator: Locator
    entities: Counter[ListKey] = field(default_factory=Counter)  # of each cell and each kind of error

    def lists_of(self, row: Row) -> list[ListKey]:
        """Name the lists that a sentence is in."""
        return list(row.marks)

    def all_totals(self) -> Counter[ListKey]:
        """Count the sentences of every list."""
        return self.totals

    def entities_of(self, key: ListKey) -> int | None:
        """Count the entities that put sentences in a list, as the matrix and the table of errors count them."""
        return self.entities.get(key)

    def _sort_keys(self, batch: Batch, confidence: Array | None) -> Array:
        assert batch.matches is not None
        return -batch.matches.errors_by_row

    def _rows_by_class(self, batch: Batch, order: Array) -> Iterator[tuple[ListKey, Array]]:
        """Yield the sentences of each cell, type and kind of error, in the given order, and count their entities."""
        assert batch.matches is not None
        parts: dict[ListKey, list[Array]] = {}
        for truth, pred, kind, rows in _sorts(batch.matches):
            for key in _lists_of_sort(truth, pred, kind, batch.matches.types):
                parts.setdefault(key, []).append(rows)
                if key.kind == "cell" or (key.kind != "class" and kind != PREDICTED_WRONG_BOUNDARY):
                    self.entities[key] += len(rows)
        rank = np.argsort(order)
        for key, of_key in parts.items():
            yield key, order[np.unique(rank[np.concatenate(of_key)])]

    def _records(self, batch: Batch, chosen: Array, sort_keys: Array, marks: Mapping[ListKey, Array]) -> Iterator[Row]:
        """Make the records of the chosen sentences of a batch."""
        assert batch.matches is not None
        lists = [{key for key, is_marked in marks.items() if is_marked[row]} for row in chosen]
        for truth, pred, kind, rows in _sorts(batch.matches.take(chosen)):
            for row in rows:
                lists[row].update(_lists_of_sort(truth, pred, kind, batch.matches.types))
        assert batch.pred is not None
        columns = shown_texts(batch, chosen)
        pictures = picture_paths(batch, chosen)
        for in_part, located in enumerate(self.locator.locate(batch, chosen)):
            in_batch = int(chosen[in_part])
            shown = [texts[in_part] for texts in columns]
            if located.column is not None and located.text:
                shown[located.column] = located.text.plain
            is_cut = was_shortened(shown)
            sentence, shown = excerpt(located.sentence(), shown, LONGEST_SHOWN)
            yield Row(
                sort_key=float(sort_keys[in_batch]),
                place=self.rows_seen + in_batch,
                number=int(batch.row_numbers[in_batch]),
                truth=tuple(np.flatnonzero(batch.truth[:, in_batch]).tolist()),
                predicted=tuple(np.flatnonzero(batch.pred[:, in_batch]).tolist()),
                confidence=None,
                score=None,
                shown=tuple(shown),
                picture=pictures[in_part],
                marks=frozenset(lists[in_part]),
                sentence=sentence,
                is_cut=is_cut,
            )
