"""Chooses the metrics that a model gets sketches of, and packs their sums by bucket for saving."""

import hashlib
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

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
# Classes x models, up to which each class gets a sketch of these metrics.
_ROOM_FOR_CLASSES = {"f1": 3000, "recall": 3000, "precision": 1000}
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
    of_undecided: Mapping[tuple[Scope, Key], Array]  # by bucket, the influences of rows that no scan sees
    covariances: Covariances
    measured: Sequence[ScopeMetrics]  # single runs, and their groups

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

        model = metrics.scope.model
        sketches = self._pack_all(model, [self._sum_run(run) for run in metrics.runs], starts)
        if averaged := self.plan.setup.study.averaged:
            of_means = self._pack_all(model, [self._sum_mean(run, averaged.column) for run in metrics.runs], starts)
            sketches += [replace(sketch, by=averaged.column) for sketch in of_means]
        buckets = hashlib.sha256(bucket_sizes.astype("<u8").tobytes()).hexdigest()[:16]
        return Sketched(examples=examples, buckets=buckets, sketches=tuple(sketches))

    def _sum_run(self, run: ScopeMetrics) -> dict[Key, BucketSums]:
        """Sum a run's influences on the metrics that were asked for, the headline ones, and those of its classes.

        Where the headline numbers are means, `_sum_mean` has them.
        """
        pooled_keys = self.asked if self.plan.setup.study.averaged else self._main_keys()
        return self._sum_scope(run, [*pooled_keys, *self._class_keys()])

    def _sum_mean(self, run: ScopeMetrics, column: str) -> dict[Key, BucketSums]:
        """Sum a run's influences on its means over the groups of a column. A row moves only its own group's value."""
        groups = [each for each in self.measured if each.scope.by == column and each.scope.run == run.scope]
        sums_by_group = [self._sum_scope(group, self._main_keys()) for group in groups]
        means = {}
        for key in self._main_keys():
            sums = [of_group[key] for of_group in sums_by_group if key in of_group]
            defined_groups = sum(not math.isnan(group.value(key)) for group in groups)
            if sums and len(sums) == defined_groups:
                by_bucket = np.mean([each.by_bucket for each in sums], axis=0)
                means[key] = BucketSums(by_bucket, step=max(each.step for each in sums) / len(sums))
        return means

    def _sum_scope(self, metrics: ScopeMetrics, wanted: list[Key]) -> dict[Key, BucketSums]:
        """Sum the influences of a run's rows, or of one group's, on those of the metrics that have an interval."""
        keys = [key for key in dict.fromkeys(wanted) if key in metrics.intervals]
        if self.plan.setup.study.clustered:
            return sum_clusters(self.plan, metrics, keys, self.covariances.sums(metrics))
        sums = sum_sample(self.plan, metrics, keys, self.samplings[metrics.scope], self.scans[metrics.scope])
        return {
            key: each._replace(by_bucket=each.by_bucket + self.of_undecided.get((metrics.scope, key), 0.0))
            for key, each in sums.items()
        }

    def _main_keys(self) -> list[Key]:
        return [*self.asked, *map(Key, self.plan.setup.task.headline_metrics)]

    def _class_keys(self) -> list[Key]:
        """List each class's metrics, as far as there is room for their sketches."""
        setup = self.plan.setup
        classes = len(setup.classes)
        if classes > MOST_CLASSES:
            return []
        metrics = [metric for metric, room in _ROOM_FOR_CLASSES.items() if classes * len(setup.models) <= room]
        labels = [label for label in range(classes) if label != setup.positive]  # Its rates are the headline ones.
        return [Key(metric, label) for metric in metrics for label in labels]

    def _pack_all(self, model: str, sums_by_run: list[dict[Key, BucketSums]], starts: Array) -> list[Sketch]:
        """Make a sketch of each metric that every run has sums of."""
        keys = [key for key in sums_by_run[0] if all(key in sums for sums in sums_by_run)]
        return [self._pack(model, key, [sums[key] for sums in sums_by_run], starts) for key in keys]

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
