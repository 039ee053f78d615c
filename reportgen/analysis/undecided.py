"""Adds the rows on which the raters have no majority to the metrics that need no truth.

The passes see only rows that have a truth. These others are the hard ones, and without them every model would seem to
agree with the raters more than it does. So each pass has a small twin here, whose sums are added to its own.
"""

import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from reportgen.analysis.measure.measures import Key
from reportgen.analysis.measure.planning import Plan
from reportgen.analysis.measure.rows import group_rows, row_values
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.measure.summary import Summary
from reportgen.analysis.sketches.buckets import BUCKETS, bucket_of
from reportgen.analysis.uncertainty.influence import sum_influences
from reportgen.analysis.uncertainty.influence_sums import InfluenceSums
from reportgen.analysis.uncertainty.pairing import Paired
from reportgen.analysis.uncertainty.row_influence import Influence
from reportgen.catalogue import parse_name
from reportgen.core import row_means
from reportgen.core.arrays import Array, add_by_key, tally
from reportgen.core.hashing import hash_positions
from reportgen.dataset.batch import Batch, Dataset, Piece, Scope
from reportgen.dataset.raters import rows_of_kind
from reportgen.runners import Runner

ByBucket = dict[tuple[Scope, Key], Array]  # the rows' influences on a scope's metric, summed for its sketch


def _needs_no_truth(metric: str) -> bool:
    return parse_name(metric).metric.need == "raters"


def _scopes_of(run: Scope, batch: Batch) -> Iterator[tuple[Scope, Array]]:
    """Yield a run and each of its groups, with their rows."""
    yield run, np.arange(batch.size)
    for rows_by_group in group_rows(run, batch):
        yield from rows_by_group.items()


def _values(plan: Plan, run: Scope, batch: Batch) -> dict[str, Array]:
    """Return each row's value of the metrics that need no truth."""
    by_metric = row_values(plan, plan.setup.model(run.model), batch)
    return {metric: values for metric, values in by_metric.items() if _needs_no_truth(metric)}


@dataclass(frozen=True)
class _Counted:
    """What one scope's undecided rows add up to."""

    means: dict[str, row_means.Sums]
    digests: tuple[bytes, ...]  # Scopes are paired only if these rows are the same too.
    sizes: dict[int, int]  # the rows in each piece

    def __add__(self, other: "_Counted") -> "_Counted":
        return _Counted(add_by_key(self.means, other.means), self.digests + other.digests, self.sizes | other.sizes)


def _count_piece(plan: Plan, numbered_piece: tuple[int, Piece]) -> dict[Scope, _Counted]:
    """Add up one piece's undecided rows, for each run and each group."""
    number, load_batches = numbered_piece
    counted = {}
    for run, batch in rows_of_kind(load_batches(), undecided=True).items():
        for scope, positions in _scopes_of(run, batch):
            rows = batch.take(positions)
            by_metric = _values(plan, run, rows)
            means = {metric: row_means.sums(values, rows.mass, rows.squares) for metric, values in by_metric.items()}
            digest = hashlib.sha256(ascii([number, rows.size]).encode())
            for array in (rows.ids, rows.count, rows.weight, rows.cluster):
                digest.update(b"-" if array is None else array.tobytes())
            counted[scope] = _Counted(means, (digest.digest(),), {number: rows.size})
    return counted


class UndecidedSums(NamedTuple):
    """What the undecided rows add to the second pass."""

    influence_sums: dict[Paired, InfluenceSums]
    by_bucket: ByBucket


def _add_sums(a: UndecidedSums, b: UndecidedSums) -> UndecidedSums:
    return UndecidedSums(add_by_key(a.influence_sums, b.influence_sums), add_by_key(a.by_bucket, b.by_bucket))


class UndecidedRows:
    """The rows of a data set that have no majority. Without any, this does nothing."""

    def __init__(self, dataset: Dataset, plan: Plan, runner: Runner) -> None:
        self._plan = plan
        self._runner = runner
        self._pieces = list(enumerate(dataset.rated))
        self._counted: dict[Scope, _Counted] = {}
        if dataset.setup.raters and dataset.setup.raters.decides_truth:
            self._counted = runner.fold("counting", partial(_count_piece, plan), self._pieces, add_by_key)

    def added_to(self, summaries: dict[Scope, Summary]) -> dict[Scope, Summary]:
        """Add the rows to the summaries of the first pass. A group that has no other rows is not reported."""
        completed = dict(summaries)
        for scope in self._counted.keys() & summaries.keys():
            summary = summaries[scope]
            counted = self._counted[scope]
            digests = summary.digests + counted.digests if summary.digests else ()
            completed[scope] = replace(summary, means=add_by_key(summary.means, counted.means), digests=digests)
        return completed

    def second_pass(self, measured: list[ScopeMetrics], influences: Mapping[Paired, list[Influence]]) -> UndecidedSums:
        """Sum the rows' influences: for the variances that the second pass finds, and for the sketches."""
        if not self._counted:
            return UndecidedSums({}, {})
        by_scope = {metrics.scope: metrics for metrics in measured}

        def narrowed(scope: Scope, influence: Influence) -> Influence:
            keys = [key for key in influence.keys if _needs_no_truth(key.metric)]
            return Influence(self._plan, by_scope[scope], keys, with_hand_till=False)

        job = _SecondPass(
            plan=self._plan,
            influences={paired: list(map(narrowed, paired, of_paired)) for paired, of_paired in influences.items()},
            means={scope: metrics.summary.means for scope, metrics in by_scope.items()},
            sizes={scope: Counter(counted.sizes) for scope, counted in self._counted.items()},
        )
        return self._runner.fold("estimating", job.sum_piece, self._pieces, _add_sums)


@dataclass(frozen=True, kw_only=True)
class _SecondPass:
    """The job of the second pass over the undecided rows. On a cluster, this is sent to the workers."""

    plan: Plan
    influences: dict[Paired, list[Influence]]
    means: dict[Scope, dict[str, row_means.Sums]]  # of all rows
    sizes: dict[Scope, Counter[int]]

    def sum_piece(self, numbered_piece: tuple[int, Piece]) -> UndecidedSums:
        """Load one piece, and sum the influences of its undecided rows."""
        number, load_batches = numbered_piece
        batches = rows_of_kind(load_batches(), undecided=True)
        by_bucket: ByBucket = {}
        if not self.plan.setup.study.clustered:  # The sums by cluster have all that a sketch needs.
            for run, batch in batches.items():
                by_bucket |= self._by_bucket(run, batch, number)
        return UndecidedSums(sum_influences(self.influences, batches), by_bucket)

    def _by_bucket(self, run: Scope, batch: Batch, piece: int) -> ByBucket:
        """Sum by bucket. A row's bucket comes from its id, or else from its position among the undecided rows."""
        start = sum(rows for number, rows in self.sizes[run].items() if number < piece)
        buckets = bucket_of(hash_positions(start, batch.size) if batch.ids is None else batch.ids)
        by_metric = _values(self.plan, run, batch)
        sums = {}
        for scope, rows in _scopes_of(run, batch):
            weights = 1.0 if batch.weight is None else batch.weight[rows]
            for metric, mean in self.means.get(scope, {}).items():
                if metric in by_metric and mean.mass:
                    influences = mean.influence(by_metric[metric][rows])
                    sums[scope, Key(metric)] = tally(buckets[rows], influences * weights, BUCKETS)
        return sums
