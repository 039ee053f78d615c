"""Each row's influence on the score metrics, looked up in finished sweeps."""

from collections import defaultdict
from collections.abc import Collection
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from reportgen.analysis.measure.from_scores import Sweeps
from reportgen.analysis.measure.measures import Key
from reportgen.catalogue import Name, parse_name
from reportgen.core.arrays import Array, at_once, dot, in_parallel
from reportgen.core.rank_influence import Slots, find_slots, outranked_by
from reportgen.dataset.batch import Batch

HAND_TILL = Key("roc_auc_ovo")


class _Stacked(NamedTuple):
    """Some metrics' influences, as (slots, metrics). Side by side, a slot's values come with one miss of the cache."""

    keys: list[Key]
    values: Array


class _Share(NamedTuple):
    """How a class's influences on a metric enter an average."""

    name: Name
    factor: float
    of_positives: float  # A positive also moves the weights of a weighted average.


def _side_by_side(columns: list[Slots]) -> Array:
    table = np.empty((sum(map(len, columns[0])), len(columns)))
    for at, slots in enumerate(columns):
        np.concatenate(slots, out=table[:, at])
    return table


def _shares(sweeps: Sweeps, name: Name) -> dict[int, _Share]:
    defined, (_, weighted, support), plain = sweeps.defined(name), sweeps.averages(name), name._replace(average=None)
    if name.average == "macro":
        return {label: _Share(plain, 1 / len(defined), 0.0) for label in defined}
    return {
        label: _Share(plain, sweeps.of(label).positives / support, (value - weighted) / support)
        for label, value in defined.items()
    }


class ScoreInfluence:
    """Tables of influences by slot. They are made once, and serve every block of rows."""

    def __init__(self, sweeps: Sweeps, keys: Collection[Key], pair_weights: Array | None) -> None:
        """`pair_weights`, 1/support by class, asks for the sum that Hand and Till's AUC needs."""
        self._sweeps, self._pair_weights = sweeps, pair_weights
        self._columns = {label: at for at, label in enumerate(sweeps.by_class)}
        own, shares = defaultdict[int | None, list[Key]](list), dict[Key, dict[int, _Share]]()
        for key in keys:
            if (name := parse_name(key.metric)).average in (None, "micro"):
                own[key.label].append(key)  # The micro average has no label.
            else:
                shares[key] = _shares(sweeps, name)
        placed = {} if pair_weights is None else sweeps.defined(Name("roc_auc"))
        self._averages = [*shares, *([] if pair_weights is None else [HAND_TILL])]

        def own_table(label: int | None) -> _Stacked:
            names = [parse_name(key.metric) for key in own[label]]
            return _Stacked(own[label], _side_by_side([sweeps.influence(name, label) for name in names]))

        labels = sorted({*placed, *(label for each in shares.values() for label in each)})
        tables, averaged = at_once(
            lambda: list(map(own_table, own)),
            lambda: [self._shared(c, [each.get(c) for each in shares.values()], c in placed) for c in labels],
            sum(len(swept.score) for swept in sweeps.by_class.values()),
        )
        self._own, self._averaged = dict(zip(own, tables, strict=True)), dict(zip(labels, averaged, strict=True))

    def _shared(self, label: int, shares: list[_Share | None], is_placed: bool) -> Array:
        """Make the table of one class's part in each average."""
        swept, influence = self._sweeps.of(label), cache(partial(self._sweeps.influence, label=label))
        steps = len(swept.score)
        table = np.zeros((len(self._averages), 3 * steps + 1))
        for row, share in zip(table, shares, strict=False):
            if share:
                np.concatenate(influence(share.name), out=row)
                row *= share.factor
                row[-steps:] += share.of_positives
        if is_placed:
            np.concatenate(outranked_by(swept)[:2], out=table[-1, :-steps])
        return np.ascontiguousarray(table.T)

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
