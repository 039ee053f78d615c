"""Each row's influence on the score metrics, looked up by the row's slot in finished sweeps.

`measure.sweeps` says what a slot is. A sweep of m distinct scores has 3m + 1 of them, in this order: the m + 1 gaps
for negatives, the m ties for negatives, and the m places for positives.
"""

from collections import defaultdict
from collections.abc import Collection
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from reportgen.analysis.measure.measures import Key
from reportgen.analysis.measure.sweeps import Sweeps
from reportgen.catalogue import Name, parse_name
from reportgen.core.arrays import Array, at_once, dot, in_parallel
from reportgen.core.rank_influence import Slots, find_slots, outranked_by
from reportgen.dataset.batch import Batch

HAND_TILL = Key("roc_auc_ovo")


class AverageInfluences(NamedTuple):
    """Some rows' influences on the averages over classes."""

    by_metric: dict[Key, Array]
    pairwise_auc_sum: float  # their part of the sum of the AUCs of all ordered pairs of classes


class _Table(NamedTuple):
    """Some metrics' influences, as (slots, metrics). Side by side, a slot's values come with one miss of the cache."""

    keys: list[Key]
    values: Array


class _Share(NamedTuple):
    """How one class's influences on a metric enter an average over the classes."""

    name: Name  # of the metric that is averaged
    factor: float  # the class's weight in the average
    positive_offset: float  # A positive also moves the weights of a weighted average.


class ScoreInfluence:
    """Tables of influences by slot. They are made once, and serve every block of rows."""

    def __init__(self, sweeps: Sweeps, keys: Collection[Key], inverse_support: Array | None) -> None:
        """Make the tables for these metrics. `inverse_support`, by class, also asks for Hand and Till's sum."""
        self._sweeps = sweeps
        self._inverse_support = inverse_support
        self._score_columns = {label: column for column, label in enumerate(sweeps.by_class)}

        # A metric is either read off one sweep, or is a macro or weighted average of several.
        keys_by_sweep: defaultdict[int | None, list[Key]] = defaultdict(list)
        shares_by_average: dict[Key, dict[int, _Share]] = {}
        for key in keys:
            name = parse_name(key.metric)
            if name.average in (None, "micro"):
                keys_by_sweep[key.label].append(key)  # The micro average has no label.
            else:
                shares_by_average[key] = class_shares(sweeps, name)

        self._averages = list(shares_by_average)
        if inverse_support is not None:
            self._averages.append(HAND_TILL)

        self._sweep_tables, self._average_tables = at_once(
            lambda: {label: _sweep_table(sweeps, label, keys) for label, keys in keys_by_sweep.items()},
            lambda: self._make_average_tables(list(shares_by_average.values())),
            sum(len(swept.score) for swept in sweeps.by_class.values()),
        )

    def _make_average_tables(self, shares_by_average: list[dict[int, _Share]]) -> dict[int, Array]:
        """Make a table for each class that has a part in any average."""
        in_hand_till = set()
        if self._inverse_support is not None:
            in_hand_till = set(self._sweeps.defined(Name("roc_auc")))
        tables = {}
        for label in sorted(in_hand_till.union(*shares_by_average)):
            shares = [by_class.get(label) for by_class in shares_by_average]
            tables[label] = self._average_table(label, shares, label in in_hand_till)
        return tables

    def _average_table(self, label: int, shares: list[_Share | None], is_in_hand_till: bool) -> Array:
        """Make the (slots, averages) table of one class's part in each average.

        Hand and Till's column, which is the last, holds no influences but the negatives' placements: the share of the
        class's positives that outrank each.
        """
        swept = self._sweeps.of(label)
        scores = len(swept.score)
        class_influence = cache(partial(self._sweeps.influence, label=label))
        table = np.zeros((len(self._averages), 3 * scores + 1))
        for of_average, share in zip(table, shares, strict=False):
            if share is not None:
                np.concatenate(class_influence(share.name), out=of_average)
                of_average *= share.factor
                of_average[-scores:] += share.positive_offset
        if is_in_hand_till:
            in_gaps, in_ties, _ = outranked_by(swept)
            np.concatenate([in_gaps, in_ties], out=table[-1, :-scores])
        return np.ascontiguousarray(table.T)

    def on_class(self, batch: Batch, label: int) -> dict[Key, Array]:
        """Return the rows' influences on one class's metrics."""
        table = self._sweep_tables[label]
        influences = self._look_up(table.values, batch, label, sweep_label=label)
        return dict(zip(table.keys, influences.T, strict=True))

    def on_averages(self, batch: Batch) -> AverageInfluences:
        """Return the rows' influences on the macro, weighted and micro averages."""
        influences = self._on_class_averages(batch)
        pairwise_auc_sum = 0.0
        if self._average_tables and self._inverse_support is not None:
            # The AUC of a pair of classes is the mean placement of the rows of one among the positives of the other.
            placements = influences.pop(HAND_TILL)
            if batch.mass is not None:
                placements = placements * batch.mass
            pairwise_auc_sum = dot(placements, self._inverse_support[batch.truth])
        return AverageInfluences(influences | self._on_micro_averages(batch), pairwise_auc_sum)

    def _on_class_averages(self, batch: Batch) -> dict[Key, Array]:
        """Add up each row's parts in all classes, for every average. Two threads take alternate classes."""
        labels = list(self._average_tables)
        if not labels:
            return {}
        halves = [labels[0::2], labels[1::2]]
        first, second = in_parallel(partial(self._sum_over_classes, batch), halves, batch.size * len(labels))
        return dict(zip(self._averages, (first + second).T, strict=True))

    def _sum_over_classes(self, batch: Batch, labels: list[int]) -> Array:
        """Add up each row's parts in these classes, as (rows, averages).

        With many classes, most rows score below every positive of a class, and those all share its first slot. That
        slot's values are then added to all rows at the end, and only the other rows are looked up.
        """
        assert batch.scores is not None
        sums = np.zeros((batch.size, len(self._averages)))
        of_first_slots = np.zeros(len(self._averages))
        for label in labels:
            swept = self._sweeps.of(label)
            table = self._average_tables[label]
            scores = batch.scores[self._score_columns[label]]
            high_rows = np.flatnonzero(scores >= swept.score[0])
            if 3 * len(high_rows) > batch.size or batch.is_known is not None:
                sums += self._look_up(table, batch, label, sweep_label=label)
            else:
                slots = find_slots(swept, scores.take(high_rows), batch.is_class(label).take(high_rows))
                sums[high_rows] = sums.take(high_rows, axis=0) + (table.take(slots, axis=0) - table[0])
                of_first_slots += table[0]
        return np.asarray(sums + of_first_slots)

    def _on_micro_averages(self, batch: Batch) -> dict[Key, Array]:
        """Add up each row's influences in the pooled sweep, which it enters once with each class's score."""
        table = self._sweep_tables.get(None)
        if table is None:
            return {}
        sums = np.zeros((batch.size, len(table.keys)))
        for label in self._score_columns:
            sums += self._look_up(table.values, batch, label, sweep_label=None)
        return dict(zip(table.keys, sums.T, strict=True))

    def _look_up(self, table: Array, batch: Batch, label: int, sweep_label: int | None) -> Array:
        """Take each row's line of a table, by its score for a class: in that class's sweep, or in the pooled one."""
        assert batch.scores is not None
        scores = batch.scores[self._score_columns[label]]
        influences = table.take(find_slots(self._sweeps.of(sweep_label), scores, batch.is_class(label)), axis=0)
        if batch.is_known is not None:
            influences[~batch.is_known[label]] = 0
        return influences


def _sweep_table(sweeps: Sweeps, label: int | None, keys: list[Key]) -> _Table:
    """Make the table of the metrics that are read off one sweep."""
    by_metric: list[Slots] = [sweeps.influence(parse_name(key.metric), label) for key in keys]
    slots = sum(len(part) for part in by_metric[0])
    values = np.empty((slots, len(keys)))
    for column, influences in enumerate(by_metric):
        np.concatenate(influences, out=values[:, column])
    return _Table(keys, values)


def class_shares(sweeps: Sweeps, average: Name) -> dict[int, _Share]:
    """Return how each class that has a value enters a macro or a weighted average."""
    name = average._replace(average=None)
    values = sweeps.defined(average)
    if average.average == "macro":
        return {label: _Share(name, factor=1 / len(values), positive_offset=0.0) for label in values}

    over_classes = sweeps.averages(average)
    return {
        label: _Share(
            name,
            factor=sweeps.of(label).positives / over_classes.support,
            positive_offset=(value - over_classes.weighted) / over_classes.support,
        )
        for label, value in values.items()
    }
