"""Rows become batches: class codes, the scores that count, and predictions."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from reportgen.columns.model_columns import Run
from reportgen.core.arrays import Array
from reportgen.dataset.batch import FOLDS_OF_SETS, Batch, Scope, Setup
from reportgen.dataset.rows import REPEAT_MARK, GroupKey, Rows
from reportgen.dataset.scores import Scoring
from reportgen.read.cells.labels import ByClass, Labels, code_type
from reportgen.study import Grouping


def _recode(labels: Labels, codes: list[int], size: int) -> Array:
    table = np.array(codes, code_type(size))
    if np.array_equal(table, np.arange(len(table))):
        return labels.codes.astype(table.dtype, copy=False)
    return table.take(labels.codes)


def _group_codes(labels: Labels, grouping: Grouping) -> Array:
    position = {name: at for at, name in enumerate(grouping.names)}
    codes = [position.get((name or "").replace(REPEAT_MARK, "/"), 0) for name in labels.names]
    return _recode(labels, codes, len(position))


def _complement(scores: Array) -> Array:
    """Return 1 - s. That rounds different scores near 0 to one number, so steps of one last digit keep them apart."""
    ordered = np.unique(scores)
    bits, steps = (1 - ordered).view(np.int64), np.arange(len(ordered))
    apart = np.maximum(np.minimum.accumulate(bits + steps) - steps, 0)
    if np.array_equal(apart, bits):
        return np.asarray(1 - scores)
    return np.asarray(apart.view(np.float64)[np.searchsorted(ordered, scores)])


def _argmax(scores: Array) -> Array:
    """Find each row's highest score, the first of equals. Going class by class is several times faster than numpy."""
    best, top = np.zeros(scores.shape[1], code_type(len(scores))), scores[0].copy()
    for at in range(1, len(scores)):
        np.maximum(best, (scores[at] > top) * best.dtype.type(at), out=best)
        np.maximum(top, scores[at], out=top)
    return best


def _probability_of(pred: Array, scores: Array, codes: Array, size: int) -> Array:
    position = np.full(size + 1, -1)
    position[codes] = np.arange(len(codes))
    return np.where(position[pred] >= 0, scores[position[pred], np.arange(len(pred))], 0.0)


@dataclass(frozen=True)
class Encoder:
    """Turns any part of the rows into a batch, the same way each time."""

    setup: Setup
    codes: Mapping[str, int]  # of every label as it was read
    scorings: Mapping[str, Scoring]
    score_columns: Mapping[str, tuple[str, ...]]  # in the order of each model's first table
    groupings: Mapping[GroupKey, Grouping]
    ids_are_clusters: bool
    pairs_by_id: bool
    cluster_buckets: int | None  # In a stream, too many clusters are joined at random into this many.

    def _classes(self, labels: Labels | ByClass) -> Array:
        size = len(self.setup.classes)
        if isinstance(labels, Labels):
            unknown = size if self.setup.has_unanswered else 0  # Otherwise no row has such a name.
            codes = _recode(labels, [self.codes.get(name or "", unknown) for name in labels.names], size + 1)
            return np.asarray(codes == np.arange(size)[:, None]) if self.setup.task.has_label_sets else codes
        flags = np.zeros((size, labels.values.shape[1]), dtype=bool)
        for name, has_label in zip(labels.names, labels.values, strict=True):
            if name in self.codes:
                flags[self.codes[name]] |= has_label
        return flags

    def _binary_score(self, scores: Array, scoring: Scoring, pred: Array | None, is_whole: bool) -> Array:
        if scoring.kind == "confidence":
            for_positive = np.where(pred == self.setup.positive, scores[0], 1 - scores[0])
            return np.where(pred == 2, 0.5, for_positive) if self.setup.has_unanswered else for_positive
        if scoring.kind == "complement" and scoring.probabilities:
            return _complement(scores[0]) if is_whole else np.asarray(1 - scores[0])
        if scoring.kind == "complement":
            return np.asarray(0.0 - scores[0])
        at = [self.codes[name] for name in scoring.classes].index(self.setup.positive or 0)
        return np.asarray(scores[at] - scores[1 - at] if scoring.kind == "margin" else scores[at])

    def _outputs(self, rows: Rows, is_whole: bool) -> tuple[Array | None, Array | None, Array | None]:
        """Return a batch's `pred`, `scores` and `probability`."""
        setup, scoring, size = self.setup, self.scorings[rows.model.name], len(self.setup.classes)
        pred = None if rows.pred is None else self._classes(rows.pred)
        if rows.scores is None or scoring.kind == "none":
            return pred, None, None
        scores = rows.scores.values if scoring.scale == 1 else rows.scores.values / scoring.scale
        if len(scores) > 1 and tuple(rows.scores.names) != (order := self.score_columns[rows.model.name]):
            scores = scores[[rows.scores.names.index(name) for name in order]]
        codes = np.array([self.codes[name] for name in scoring.classes], code_type(size))
        if scoring.predicts_by == "argmax":
            pred = codes.take(_argmax(scores))
        threshold = scoring.threshold if scoring.predicts_by == "threshold" else None
        if setup.positive is not None:
            score = self._binary_score(scores, scoring, pred, is_whole)
            if threshold is not None:
                pred = (score >= threshold if setup.positive else score < threshold).view(np.uint8)
            return pred, score[None], score if scoring.probabilities else None
        if scoring.kind == "confidence":
            return pred, None, scores[0]
        if threshold is not None:
            pred = np.zeros((size, len(rows)), dtype=bool)
            pred[codes] = scores >= threshold
        if setup.task.has_rival_scores and scoring.probabilities and pred is not None:
            return pred, scores, _probability_of(pred, scores, codes, size)
        return pred, scores, None

    def scope(self, run: Run) -> Scope:
        """Say where a run's rows are counted."""
        seeds, splits = self.setup.study.seeds, self.setup.study.splits
        seed = seeds.names.index(run.seed) if seeds and run.seed else None
        if splits and run.split and run.split != self.setup.study.report_on:
            return Scope(run.model, splits.column, splits.names.index(run.split), seed)
        return Scope(run.model, seed=seed)

    def _groups(self, rows: Rows) -> dict[str, Array]:
        if self.scope(rows.model.run).by is not None:
            return {}
        groups = {
            g.column: _group_codes(rows.groups[key], g) for key, g in self.groupings.items() if key in rows.groups
        }
        sets, folds = self.setup.study.datasets, self.setup.study.folds
        if sets and folds and {sets.column, folds.column} <= groups.keys():
            groups[FOLDS_OF_SETS] = groups[sets.column].astype(np.uint32) * len(folds.names) + groups[folds.column]
        return groups

    def encode(self, rows: Rows, is_whole: bool) -> Batch:
        """Encode some of a run's rows. `is_whole` says that there are no others."""
        cluster = rows.ids if self.ids_are_clusters else rows.cluster
        if cluster is not None and self.cluster_buckets:
            cluster = cluster % self.cluster_buckets
        return Batch(
            self._classes(rows.truth),
            *self._outputs(rows, is_whole),
            rows.count,
            rows.weight,
            cluster if self.setup.study.clustered else None,
            rows.ids if self.pairs_by_id else None,
            self._groups(rows),
            rows.shown,
            rows.numbers,
            rows.value,
            rows.pictures,
            rows.features,
        )
