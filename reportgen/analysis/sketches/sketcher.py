"""Chooses the metrics that a model gets sketches of, and packs their sums by bucket for saving."""

import hashlib
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reportgen.analysis.measure.measures import Key
from reportgen.analysis.measure.planning import Plan
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.sketches.bucket_sums import BucketSums, sum_clusters, sum_sample
from reportgen.analysis.sketches.buckets import HASH_RANGE, MOST_CLASSES, Scan
from reportgen.analysis.sketches.sampling import Sampling
from reportgen.analysis.uncertainty.covariances import Covariances
from reportgen.core.arrays import Array
from reportgen.dataset.batch import Scope
from reportgen.results.records import Sketch

_LEAST_ROWS = 10  # in a saved bucket, so that no row shows
_MOST_CLASS_BUCKETS = 64  # in the sketch of one class's metric
_FEW_CLASSES = 30  # Up to here, the classes get sketches of precision and recall besides F1.
_MOST_CLASS_SKETCHES = 3000  # classes x models
_LARGEST_UNITS = 32000  # The largest sum is about this many units, which fits a 16-bit integer.


class Sketched(NamedTuple):
    """One model's sketches, and the hashes that say which others they can be paired with. See `RowIdentity`."""

    examples: str | None = None
    buckets: str | None = None
    sketches: tuple[Sketch, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Sketcher:
    """Makes the sketches from what the passes found."""

    plan: Plan
    asked: list[Key]  # the metrics that get a sketch besides the usual ones
    samplings: Mapping[Scope, Sampling]
    scans: Mapping[Scope, Scan]
    covariances: Covariances

    def of_model(self, metrics: ScopeMetrics) -> Sketched:
        """Sketch a model. It gets no sketches if its seeds have different examples, or if it has too few rows."""
        if any(run.scope not in self.scans for run in metrics.runs):
            return Sketched()
        scans = [self.scans[run.scope] for run in metrics.runs]
        test_sets = {scan.examples for scan in scans}
        examples = f"{sum(test_sets) % HASH_RANGE:016x}"
        bucket_sizes = scans[0].bucket_sizes
        starts = _merged_bucket_starts(bucket_sizes)
        if len(test_sets) > 1 or len(starts) < 2:
            return Sketched(examples=examples)

        sums_by_run = [self._sum_run(run) for run in metrics.runs]
        sketches = []
        for key in sums_by_run[0]:
            if all(key in sums for sums in sums_by_run):
                of_runs = [sums[key] for sums in sums_by_run]
                sketches.append(self._pack(metrics.scope.model, key, of_runs, starts))
        buckets = hashlib.sha256(bucket_sizes.astype("<u8").tobytes()).hexdigest()[:16]
        return Sketched(examples=examples, buckets=buckets, sketches=tuple(sketches))

    def _sum_run(self, run: ScopeMetrics) -> dict[Key, BucketSums]:
        """Sum a run's influences on the metrics that were asked for, the headline ones, and those of its classes."""
        headline = map(Key, self.plan.setup.task.headline_metrics)
        candidates = dict.fromkeys([*self.asked, *headline, *self._class_keys()])
        keys = [key for key in candidates if key in run.intervals]
        if self.plan.setup.study.clustered:
            return sum_clusters(self.plan, run, keys, self.covariances.sums(run))
        return sum_sample(self.plan, run, keys, self.samplings[run.scope], self.scans[run.scope])

    def _class_keys(self) -> list[Key]:
        """List each class's metrics, as far as there is room for their sketches."""
        setup = self.plan.setup
        classes = len(setup.classes)
        if classes > MOST_CLASSES or classes * len(setup.models) > _MOST_CLASS_SKETCHES:
            return []
        metrics = ["f1"]
        if classes <= _FEW_CLASSES and not setup.task.has_positive_class:
            metrics += ["precision", "recall"]
        return [Key(metric, label) for metric in metrics for label in range(classes)]

    def _pack(self, model: str, key: Key, of_runs: list[BucketSums], starts: Array) -> Sketch:
        """Average the runs, merge the buckets from each of `starts` to the next, and keep 16 bits of each sum."""
        setup = self.plan.setup
        # The sums are squared to give a variance, which copies of an example multiply.
        sums = np.mean([run.by_bucket for run in of_runs], axis=0) * np.sqrt(setup.study.copies)
        if key.label is not None:
            stride = math.ceil(len(starts) / _MOST_CLASS_BUCKETS)
            starts = starts[::stride]
        merged = np.add.reduceat(sums - sums.mean(), starts)

        unit = _three_digits(np.abs(merged).max() / _LARGEST_UNITS)
        in_units = np.rint(merged / (unit or 1))
        return Sketch(
            model=model,
            metric=key.metric,
            unit=unit,
            sums=in_units.astype("<i2").tobytes(),
            label=None if key.label is None else setup.classes[key.label],
            step=_three_digits(float(np.mean([run.step for run in of_runs]))),
            seeds=len(of_runs),
        )


def _three_digits(value: float) -> float:
    return float(f"{value:.3g}")


def _merged_bucket_starts(bucket_sizes: Array) -> Array:
    """Cut the buckets into stretches that have enough rows, and return where each starts.

    The buckets that are left over at the end belong to the last stretch.
    """
    starts = []
    start = 0
    rows = 0
    for bucket, size in enumerate(bucket_sizes.tolist()):
        rows += size
        if rows >= _LEAST_ROWS:
            starts.append(start)
            start = bucket + 1
            rows = 0
    return np.array(starts, np.intp)
