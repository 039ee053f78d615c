"""Sums of the rows' influences by bucket, which pair a later report with this one though no row is kept."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from reportgen.analysis.measure.from_scores import make_sweeps
from reportgen.analysis.measure.measures import Key
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.measure.summary import Plan, summarise
from reportgen.analysis.sketches.buckets import BUCKETS, MOST_CLASSES, Sampling, Scan, bucket_of
from reportgen.analysis.uncertainty.covariances import Covariances
from reportgen.analysis.uncertainty.influence import Influence
from reportgen.catalogue import parse_name
from reportgen.core.arrays import Array, tally
from reportgen.core.counts import FN, FP, TN, TP
from reportgen.dataset.batch import Batch, Scope
from reportgen.results.records import Sketch

_LEAST_ROWS = 10  # in a bucket, so that no row shows
_CLASS_BUCKETS = 64
_FEW_CLASSES = 30
_MOST_OF_CLASSES = 3000  # classes x models
_MOST_SCORES, _MOST_SCORES_IF_ASKED = 2_000_000, 64_000_000  # of a sample: rows x classes


class Sums(NamedTuple):
    """One metric's influences by bucket, and about what one row can add to a change without having been seen to."""

    by_bucket: Array
    step: float


class Sketched(NamedTuple):
    """One model's sketches, and the hashes that say which others they can be paired with."""

    examples: str | None = None
    buckets: str | None = None
    sketches: tuple[Sketch, ...] = ()


def _needs_scores(key: Key) -> bool:
    return parse_name(key.metric).metric.need in ("scores", "probabilities")


def plan_samples(plan: Plan, runs: Iterable[ScopeMetrics], asked: list[Key]) -> dict[Scope, Sampling]:
    """Plan each run's sample. Counted rows have lost their identity, and get none."""
    most, samplings = _MOST_SCORES_IF_ASKED if any(map(_needs_scores, asked)) else _MOST_SCORES, {}
    for run in runs:
        if run.summary.pieces:
            sampling = Sampling.of(plan.setup, run.summary)
            rows = run.summary.total.rows if plan.setup.task.has_label_sets else run.summary.support.rows
            scores = float(np.sum(sampling.shares * rows)) * len(run.sweeps.by_class)
            samplings[run.scope] = replace(sampling, with_scores=scores <= most)
    return samplings


def _keys(plan: Plan, run: ScopeMetrics, asked: list[Key]) -> list[Key]:
    """List the metrics that were asked for, the headline ones, and each class's as far as there is room."""
    size = len(plan.setup.classes)
    of_classes = ["f1", "precision", "recall"][
        : 3 if size <= _FEW_CLASSES and not plan.setup.task.has_positive_class else 1
    ]
    has_room = size <= MOST_CLASSES and size * len(plan.setup.models) <= _MOST_OF_CLASSES
    keys = [*asked, *map(Key, plan.setup.task.headline_metrics)]
    keys += [Key(metric, label) for metric in of_classes for label in range(size) if has_room]
    return [key for key in dict.fromkeys(keys) if key in run.intervals]


def _slope(plan: Plan, run: ScopeMetrics, key: Key) -> tuple[Array, slice]:
    """Return a count metric's slopes in the classes that it rests on, and which those are."""
    name = parse_name(key.metric)
    label = plan.setup.positive if key.label is None and name.metric.per_class and not name.average else key.label
    classes = slice(None) if label is None else slice(label, label + 1)
    return run.slopes[key.metric][:, classes], classes


def _one_error(plan: Plan, run: ScopeMetrics, key: Key) -> float:
    """Return the most that one more error would move a count metric."""
    if key.metric not in run.slopes:
        return 0.0
    (slope, classes), summary = _slope(plan, run, key), run.summary
    moves = np.abs([slope[FN] - slope[TP], slope[FP] - slope[TN]])[:, summary.support.rows[classes] > 0]
    return float(moves.max(initial=0.0) * np.sqrt(summary.total.squares / summary.total.rows))


def _joined(parts: list[Batch]) -> Batch:
    def joined(name: str) -> Array | None:
        arrays = [getattr(part, name) for part in parts]
        return None if arrays[0] is None else np.concatenate(arrays, axis=-1)

    truth = np.concatenate([part.truth for part in parts], axis=-1)
    return Batch(
        truth,
        joined("pred"),
        joined("scores"),
        joined("probability"),
        weight=joined("weight"),
        value=joined("value"),
    )


@dataclass(frozen=True)
class _Sample:
    """A run's sample. A row of it stands for 1/share rows in a variance, so it counts 1/√share in a sum."""

    plan: Plan
    run: ScopeMetrics
    rows: Batch
    buckets: Array
    shares: Array

    @property
    def mass(self) -> Array:
        """Return what each row's influence is multiplied by."""
        return np.asarray((1.0 if self.rows.weight is None else self.rows.weight) / np.sqrt(self.shares))

    def of_counts(self, keys: list[Key], errors: Array) -> Iterator[tuple[Key, Sums]]:
        """Sum the influences on count metrics, from each bucket's TP, FP, FN and TN."""
        truth, mass, size = self.rows.truth, self.mass, len(self.plan.setup.classes)
        labels, rows = np.nonzero(truth) if truth.ndim == 2 else (truth.astype(np.intp), np.arange(len(truth)))
        support = tally(labels * BUCKETS + self.buckets[rows], mass[rows], size * BUCKETS).reshape(size, BUCKETS)
        cells = np.empty((4, size, BUCKETS))
        cells[FN], cells[FP] = errors
        cells[TP], cells[TN] = support - cells[FN], tally(self.buckets, mass, BUCKETS) - support - cells[FP]
        for key in keys:
            slope, classes = _slope(self.plan, self.run, key)
            yield key, Sums(np.einsum("ck,ckb->b", slope, cells[:, classes]), _one_error(self.plan, self.run, key))

    def of_rows(self, keys: list[Key]) -> Iterator[tuple[Key, Sums]]:
        """Sum the influences on other metrics, row by row."""
        plan, run = self.plan, self.run
        if self.shares.min() < 1 and any(map(_needs_scores, keys)):
            # The sample's own sweeps are as good, and their tables are small.
            plan = replace(
                plan, setup=replace(plan.setup, study=replace(plan.setup.study, weighted=True)), streamed=False
            )
            rows = replace(self.rows, weight=self.mass / np.sqrt(self.shares))
            run = replace(run, sweeps=make_sweeps(plan, summarise(plan, run.scope, rows), with_micro=True))
        influence, _ = Influence(plan, run, keys, with_pairs=False).on(self.rows)
        for key in keys:
            terms = influence(key) * self.mass
            unseen = terms * np.sqrt(1 - self.shares) if _needs_scores(key) else terms
            yield key, Sums(tally(self.buckets, terms, BUCKETS), float(np.abs(unseen).max()))


@dataclass(frozen=True)
class Sketcher:
    """Makes the sketches from what the passes found."""

    plan: Plan
    asked: list[Key]
    samplings: Mapping[Scope, Sampling]
    scans: Mapping[Scope, Scan]
    covariances: Covariances

    def _of_clusters(self, run: ScopeMetrics, keys: list[Key]) -> dict[Key, Sums]:
        sums, at = self.covariances.sums(run) or (None, 0)
        if sums is None or sums.clusters is None:
            return {}
        buckets = bucket_of(sums.clusters)
        return {k: Sums(tally(buckets, sums.sums[k][at], BUCKETS), _one_error(self.plan, run, k)) for k in keys}

    def _of_run(self, run: ScopeMetrics) -> dict[Key, Sums]:
        keys, scan, sampling = _keys(self.plan, run, self.asked), self.scans[run.scope], self.samplings[run.scope]
        if self.plan.setup.study.clustered:
            return self._of_clusters(run, keys)
        parts, buckets = zip(*scan.sample, strict=True)
        rows = _joined(list(parts))
        sample = _Sample(self.plan, run, rows, np.concatenate(buckets), sampling.share_of(rows.truth))
        counted = [key for key in keys if key.metric in run.slopes and scan.errors.size]
        others = [key for key in keys if key not in counted and (sampling.with_scores or not _needs_scores(key))]
        sums = dict(sample.of_counts(counted, scan.errors)) if counted else {}
        return sums | dict(sample.of_rows(others)) if others else sums

    def _sketch(self, model: str, key: Key, of_runs: list[Sums], starts: Array) -> Sketch:
        """Average the runs, join small buckets, and keep the sums as 16-bit numbers."""
        sums = np.mean([each.by_bucket for each in of_runs], axis=0) * np.sqrt(self.plan.setup.study.copies)
        every = 1 if key.label is None else -(-len(starts) // _CLASS_BUCKETS)
        sums = np.add.reduceat(sums - sums.mean(), starts[::every])
        unit = float(f"{np.abs(sums).max() / 32000:.3g}")
        packed = np.rint(sums / (unit or 1)).astype("<i2").tobytes()
        step = float(f"{np.mean([each.step for each in of_runs]):.3g}")
        label = None if key.label is None else self.plan.setup.classes[key.label]
        return Sketch(model, key.metric, unit, packed, label, step, len(of_runs))

    def of_model(self, metrics: ScopeMetrics) -> Sketched:
        """Sketch a model. Its seeds must all have the same examples."""
        if any(run.scope not in self.scans for run in metrics.runs):
            return Sketched()
        scans = [self.scans[run.scope] for run in metrics.runs]
        examples = {scan.examples for scan in scans}
        name, starts = f"{sum(examples) % 2**64:016x}", _first_buckets(scans[0].rows)
        if len(examples) > 1 or len(starts) < 2:
            return Sketched(name)
        runs = list(map(self._of_run, metrics.runs))
        keys = [key for key in runs[0] if all(key in run for run in runs)]
        sketches = (self._sketch(metrics.scope.model, key, [run[key] for run in runs], starts) for key in keys)
        return Sketched(name, hashlib.sha256(scans[0].rows.astype("<u8").tobytes()).hexdigest()[:16], tuple(sketches))


def _first_buckets(rows: Array) -> Array:
    """Cut the buckets into stretches that have enough rows, and return where each starts."""
    starts, held = [0], 0
    for at, count in enumerate(rows.tolist(), 1):
        if (held := held + count) >= _LEAST_ROWS:
            starts, held = [*starts, at], 0
    return np.array(starts[:-1], np.intp)
