"""Each row's influence on the score metrics, looked up in finished sweeps."""

from collections.abc import Callable, Collection
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from reportgen.analysis.measure import Key
from reportgen.analysis.score_measures import Sweeps
from reportgen.catalogue import Name, parse_name
from reportgen.core.arrays import Array, dot, in_parallel
from reportgen.core.rank_influence import find_slots, outranked_by
from reportgen.dataset.batch import Batch

HAND_TILL = Key("roc_auc_ovo")


class _Stacked(NamedTuple):
    """Some metrics' influences, as (slots, metrics)."""

    keys: list[Key]
    values: Array

    @classmethod
    def of(cls, tables: dict[Key, Array]) -> "_Stacked":
        return cls(list(tables), np.stack(list(tables.values()), axis=1))


class ScoreInfluence:
    """Tables of influences by slot. They are made once, and serve every block of rows."""

    def __init__(self, sweeps: Sweeps, keys: Collection[Key], pair_weights: Array | None) -> None:
        """`pair_weights`, 1/support by class, asks for the sum that Hand and Till's AUC needs."""
        self._sweeps, self._pair_weights = sweeps, pair_weights
        self._columns = {label: at for at, label in enumerate(sweeps.by_class)}
        self._tables: dict[int | None, dict[Key, Array]] = {}  # by class, and None for the micro average
        self._shares: dict[int, dict[Key, Array]] = {}  # each class's share of the other averages
        self._averages = [] if pair_weights is None else [HAND_TILL]
        table = cache(lambda name, label: sweeps.influence(name, label).table())
        for key in keys:
            name = parse_name(key.metric)
            if name.average in (None, "micro"):
                self._tables.setdefault(key.label, {})[key] = table(name, key.label)
            else:
                self._add_average(key, name, partial(table, name._replace(average=None)))
        for label in [] if pair_weights is None else sweeps.defined(Name("roc_auc")):
            placements = outranked_by(sweeps.of(label))
            self._shares.setdefault(label, {})[HAND_TILL] = placements._replace(
                positive=0 * placements.positive
            ).table()

        # Side by side, all of a slot's values come with one miss of the cache.
        self._own = {label: _Stacked.of(tables) for label, tables in self._tables.items()}
        self._averaged = {
            label: np.stack([tables.get(key, 0 * next(iter(tables.values()))) for key in self._averages], axis=1)
            for label, tables in self._shares.items()
        }
        del self._tables, self._shares

    def _add_average(self, key: Key, name: Name, table_of: Callable[[int], Array]) -> None:
        sweeps = self._sweeps
        defined, (_, weighted, support) = sweeps.defined(name), sweeps.averages(name)
        self._averages.append(key)
        for label, value in defined.items():
            swept = sweeps.of(label)
            table = table_of(label) * (1 / len(defined) if name.average == "macro" else swept.positives / support)
            if name.average == "weighted":
                table[-len(swept.score) :] += (value - weighted) / support  # A positive also moves the weights.
            self._shares.setdefault(label, {})[key] = table

    def _slots(self, batch: Batch, label: int, sweep_of: int | None) -> Array:
        assert batch.scores is not None
        return find_slots(self._sweeps.of(sweep_of), batch.scores[self._columns[label]], batch.is_class(label))

    def per_class(self, batch: Batch, label: int) -> dict[Key, Array]:
        """Return the rows' influences on one class's metrics."""
        keys, table = self._own[label]
        return dict(zip(keys, table.take(self._slots(batch, label, label), axis=0).T, strict=True))

    def _sum_shares(self, batch: Batch, labels: list[int]) -> Array:
        assert batch.scores is not None
        sums, at_bottom = np.zeros((batch.size, len(self._averages))), np.zeros(len(self._averages))
        for label in labels:
            swept, scores, table = self._sweeps.of(label), batch.scores[self._columns[label]], self._averaged[label]
            # With many classes most rows score below every positive, and those all share the first slot.
            rows = np.flatnonzero(scores >= swept.score[0])
            if 3 * len(rows) > batch.size:
                sums += table.take(self._slots(batch, label, label), axis=0)
                continue
            slots = find_slots(swept, scores.take(rows), batch.is_class(label).take(rows))
            sums[rows] = sums.take(rows, axis=0) + (table.take(slots, axis=0) - table[0])
            at_bottom += table[0]
        return np.asarray(sums + at_bottom)

    def averages(self, batch: Batch) -> tuple[dict[Key, Array], float]:
        """Return the rows' influences on the averages, and their part of the sum of pairwise AUCs."""
        influences, pair_sum, labels = {}, 0.0, list(self._averaged)
        if labels:
            halves = labels[0::2], labels[1::2]
            first, second = in_parallel(partial(self._sum_shares, batch), halves, batch.size * len(labels))
            influences = dict(zip(self._averages, (first + second).T, strict=True))
            if self._pair_weights is not None:
                placed = influences.pop(HAND_TILL)
                pair_sum = dot(placed if batch.mass is None else placed * batch.mass, self._pair_weights[batch.truth])
        if micro := self._own.get(None):
            sums = np.zeros((batch.size, len(micro.keys)))
            for label in self._columns:
                sums += micro.values.take(self._slots(batch, label, None), axis=0)
            influences |= dict(zip(micro.keys, sums.T, strict=True))
        return influences, pair_sum
