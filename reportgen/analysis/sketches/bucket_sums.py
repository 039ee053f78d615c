"""Sums one run's influences by bucket: from its clusters, or else from its errors and its sample."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from reportgen.analysis.measure.first_pass import summarise
from reportgen.analysis.measure.measures import Key
from reportgen.analysis.measure.planning import Plan
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.measure.sweeps import make_sweeps
from reportgen.analysis.sketches.buckets import BUCKETS, Scan, bucket_of
from reportgen.analysis.sketches.sampling import Sampling, needs_scores
from reportgen.analysis.uncertainty.covariances import ScopeSums
from reportgen.analysis.uncertainty.row_influence import BatchInfluence, Influence
from reportgen.core.arrays import Array, tally
from reportgen.core.counts import FN, FP, TN, TP
from reportgen.dataset.batch import Batch


class BucketSums(NamedTuple):
    """One run's influences on one metric."""

    by_bucket: Array
    step: float  # about what one row can add to a change without having been seen to


def sum_clusters(plan: Plan, run: ScopeMetrics, keys: list[Key], sums: ScopeSums | None) -> dict[Key, BucketSums]:
    """Sum the influences of a run's clusters, which the second pass has found, by bucket."""
    if sums is None or sums.clusters is None:
        return {}
    buckets = bucket_of(sums.clusters)
    return {
        key: BucketSums(tally(buckets, sums.by_cluster(key), BUCKETS), step=_effect_of_one_error(plan, run, key))
        for key in keys
    }


def sum_sample(plan: Plan, run: ScopeMetrics, keys: list[Key], sampling: Sampling, scan: Scan) -> dict[Key, BucketSums]:
    """Sum the influences of a run's independent rows by bucket. A sample without scores gives no score metric."""
    rows = _concatenate([part.rows for part in scan.sample])
    sample = _RunSample(
        plan=plan,
        run=run,
        rows=rows,
        buckets=np.concatenate([part.buckets for part in scan.sample]),
        shares=sampling.share_of(rows.truth),
    )
    count_keys = []
    other_keys = []
    for key in keys:
        if key.metric in run.slopes and scan.errors.size:
            count_keys.append(key)
        elif sampling.with_scores or not needs_scores(key):
            other_keys.append(key)

    sums: dict[Key, BucketSums] = {}
    if count_keys:
        sums |= sample.sum_by_counts(count_keys, scan.errors)
    if other_keys:
        sums |= sample.sum_by_row(other_keys)
    return sums


def _concatenate(parts: list[Batch]) -> Batch:
    """Join batches, with only the arrays that influences are computed from."""

    def joined(arrays: list[Array | None]) -> Array | None:
        present = [array for array in arrays if array is not None]
        return np.concatenate(present, axis=-1) if present else None

    return Batch(
        truth=np.concatenate([part.truth for part in parts], axis=-1),
        pred=joined([part.pred for part in parts]),
        is_known=joined([part.is_known for part in parts]),
        scores=joined([part.scores for part in parts]),
        score_is_probability=parts[0].score_is_probability,
        probability_of_prediction=joined([part.probability_of_prediction for part in parts]),
        majority=joined([part.majority for part in parts]),
        weight=joined([part.weight for part in parts]),
        value=joined([part.value for part in parts]),
        ratings=joined([part.ratings for part in parts]),
    )


@dataclass(frozen=True, kw_only=True)
class _RunSample:
    """The sampled rows of one run."""

    plan: Plan
    run: ScopeMetrics
    rows: Batch
    buckets: Array  # of each row
    shares: Array  # each row's chance of being in the sample

    def _multipliers(self) -> Array:
        """Return what each row's influence is multiplied by.

        A row stands for 1/share rows in a variance. The sums are squared to give that, so it counts 1/√share in them.
        """
        weights = 1.0 if self.rows.weight is None else self.rows.weight
        return np.asarray(weights / np.sqrt(self.shares))

    def sum_by_counts(self, keys: list[Key], errors: Array) -> dict[Key, BucketSums]:
        """Sum the influences on count metrics, as their slopes times each bucket's TP, FP, FN and TN."""
        counts = self._counts_by_bucket(errors)
        sums = {}
        for key in keys:
            classes = _classes_of(self.plan, key)
            slopes = self.run.slopes[key.metric][:, classes]
            by_bucket = np.einsum("ck,ckb->b", slopes, counts[:, classes])
            sums[key] = BucketSums(by_bucket, step=_effect_of_one_error(self.plan, self.run, key))
        return sums

    def _counts_by_bucket(self, errors: Array) -> Array:
        """Return (4, classes, buckets) counts. FP and FN are exact; TP and TN are what they leave of the sample."""
        truth = self.rows.truth
        classes = len(self.plan.setup.classes)
        multipliers = self._multipliers()
        if truth.ndim == 2:
            labels, rows = np.nonzero(truth)
        else:
            labels = truth.astype(np.intp)
            rows = np.arange(len(truth))
        support = tally(labels * BUCKETS + self.buckets[rows], multipliers[rows], classes * BUCKETS)
        support = support.reshape(classes, BUCKETS)
        if self.rows.is_known is None:
            all_rows = tally(self.buckets, multipliers, BUCKETS)
        else:
            all_rows = np.array([tally(self.buckets, multipliers * known, BUCKETS) for known in self.rows.is_known])

        misses, false_alarms = errors
        counts = np.empty((4, classes, BUCKETS))
        counts[FN] = misses
        counts[FP] = false_alarms
        counts[TP] = support - misses
        counts[TN] = all_rows - support - false_alarms
        return counts

    def sum_by_row(self, keys: list[Key]) -> dict[Key, BucketSums]:
        """Sum the influences on any metrics, row by row."""
        influences = BatchInfluence(self._influence(keys), self.rows)
        multipliers = self._multipliers()
        sums = {}
        for key in keys:
            terms = influences.on_metric(key) * multipliers
            # For a score metric, only the rows outside the sample can change unseen.
            unseen = terms * np.sqrt(1 - self.shares) if needs_scores(key) else terms
            sums[key] = BucketSums(tally(self.buckets, terms, BUCKETS), step=float(np.abs(unseen).max()))
        return sums

    def _influence(self, keys: list[Key]) -> Influence:
        """Prepare the rows' influences.

        A partial sample is swept anew: its own sweeps are as good as the run's, and their tables are small.
        """
        plan = self.plan
        run = self.run
        if self.shares.min() < 1 and any(map(needs_scores, keys)):
            study = replace(plan.setup.study, weighted=True)
            plan = replace(plan, setup=replace(plan.setup, study=study), streamed=False)
            # Weighted by 1/share, the sample stands for all rows.
            rows = replace(self.rows, weight=self._multipliers() / np.sqrt(self.shares))
            summary = summarise(plan, run.scope, rows)
            run = replace(run, sweeps=make_sweeps(plan, summary, with_micro=True))
        return Influence(plan, run, keys, with_hand_till=False)


def _classes_of(plan: Plan, key: Key) -> slice:
    """Select the classes that a count metric rests on: its own, or all of them."""
    label = plan.with_implied_label(key).label
    return slice(None) if label is None else slice(label, label + 1)


def _effect_of_one_error(plan: Plan, run: ScopeMetrics, key: Key) -> float:
    """Return the most that one more error of a typical weight would move a count metric; 0 for any other metric."""
    if key.metric not in run.slopes:
        return 0.0
    classes = _classes_of(plan, key)
    slopes = run.slopes[key.metric][:, classes]
    of_miss = slopes[FN] - slopes[TP]
    of_false_alarm = slopes[FP] - slopes[TN]
    has_rows = run.summary.support.rows[classes] > 0
    largest = np.abs([of_miss, of_false_alarm])[:, has_rows].max(initial=0.0)
    typical_weight = np.sqrt(run.summary.total.squares / run.summary.total.rows)
    return float(largest * typical_weight)
