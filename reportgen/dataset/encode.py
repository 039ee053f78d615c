"""Rows become batches: class codes, the scores that count, and predictions."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from reportgen.columns.model_columns import Run
from reportgen.core.arrays import Array
from reportgen.dataset.batch import Batch, Model, Scope, Setup
from reportgen.dataset.design.groupings import display_name
from reportgen.dataset.design.settle import StudyDesign
from reportgen.dataset.raters import RatingEncoder
from reportgen.dataset.reading.rows import Answers, Rows
from reportgen.dataset.scoring.records import Scoring
from reportgen.dataset.spans.encoding import SpanEncoder
from reportgen.read.cells.labels import ByClass, Labels, code_type
from reportgen.read.cells.spans import Spans
from reportgen.study import FOLDS_OF_SETS, Grouping

_SCORE_WITHOUT_ANSWER = 0.5  # A confidence in no valid answer speaks for neither class.


@dataclass(frozen=True, kw_only=True)
class _Outputs:
    """What a model says about some rows, as the fields of a `Batch`."""

    pred: Array | None
    scores: Array | None = None
    score_is_probability: bool = False
    probability_of_prediction: Array | None = None


@dataclass(frozen=True, kw_only=True)
class Encoder:
    """Turns any part of the rows into a batch, the same way each time."""

    setup: Setup
    design: StudyDesign
    codes: Mapping[str, int]  # of every label as it was read
    scorings: Mapping[str, Scoring]  # by model
    spans: SpanEncoder | None  # for entities
    ratings: RatingEncoder | None
    score_columns: Mapping[str, tuple[str, ...]]  # by model, in the order of its first table

    def scope(self, run: Run) -> Scope:
        """Say where a run's rows are counted. A split that is not reported on is a group of the split column."""
        study = self.setup.study
        seed = study.seeds.names.index(run.seed) if study.seeds and run.seed else None
        if study.splits and run.split and run.split != study.report_on:
            return Scope(run.model, by=study.splits.column, group=study.splits.names.index(run.split), seed=seed)
        return Scope(run.model, seed=seed)

    def encode(self, rows: Rows, is_whole: bool, position: int = 0) -> Batch:
        """Encode some of a run's rows. `is_whole` says that there are no others, and `position` how many came first."""
        answers = self._labels(rows, is_whole) if self.spans is None else self._entities(rows, self.spans)
        if self.ratings is not None:
            answers = self.ratings.with_ratings(answers, rows, self.setup)
        ids = rows.ids if self.design.pairs_by_id else None
        batch = replace(
            answers,
            count=rows.count,
            weight=rows.weight if self.setup.study.weighted else None,
            cluster=self.design.clusters.of(rows, ids, position),
            ids=ids,
            groups=self._groups(rows),
            shown=rows.shown,
            tag_places=rows.tag_places,
            row_numbers=rows.numbers,
            positions=range(position, position + len(rows)) if rows.positions is None else rows.positions,
            value=rows.value,
            pictures=rows.pictures,
            features=rows.features,
        )
        samples = self.design.samples
        return batch if samples is None else samples.gathered(batch, self.setup.study, self._class_count)

    def _labels(self, rows: Rows, is_whole: bool) -> Batch:
        """Encode the truth and the model's outputs, where a row has a label or a set of them."""
        outputs = self._outputs(rows, is_whole)
        pred = outputs.pred
        is_known = self._known_labels(rows.truth)
        if is_known is not None and pred is not None:
            pred = pred & is_known
        return Batch(
            truth=self._class_codes(rows.truth),
            pred=pred,
            is_known=is_known,
            scores=outputs.scores,
            score_is_probability=outputs.score_is_probability,
            probability_of_prediction=outputs.probability_of_prediction,
        )

    def _entities(self, rows: Rows, encoder: SpanEncoder) -> Batch:
        """Encode the true and the predicted entities."""
        assert isinstance(rows.truth, Spans) and isinstance(rows.pred, Spans)
        model = self.setup.model(rows.model.name)
        pred = rows.pred
        if model.scored and pred.scores is None:  # These sentences have no predicted span.
            pred = replace(pred, scores=np.empty(0))
        matches = of_all_spans = encoder.encode(model.name, rows.truth, pred)
        if model.threshold is not None:
            assert pred.scores is not None
            matches = encoder.encode(model.name, rows.truth, pred.only(pred.scores >= model.as_scores(model.threshold)))
        return Batch(
            truth=matches.types_by_row(matches.truth),
            pred=matches.types_by_row(matches.pred),
            matches=matches,
            scored_matches=of_all_spans if model.scored else None,
        )

    @property
    def _class_count(self) -> int:
        """Count the classes. This is also the code for no valid answer."""
        return len(self.setup.classes)

    def _class_codes(self, labels: Answers) -> Array:
        """Encode the truth or the predictions: (rows,) codes, or (classes, rows) flags for sets of labels."""
        assert not isinstance(labels, Spans)
        if isinstance(labels, ByClass):
            return self._class_flags(labels)
        # Without invalid answers, no row has a name that is no class, and any code will do for it.
        unknown = self._class_count if self.setup.has_unanswered else 0
        new_codes = [self.codes.get(name or "", unknown) for name in labels.names]
        codes = _recode(labels, new_codes, self._class_count + 1)
        if self.setup.task.has_label_sets:
            return np.asarray(codes == np.arange(self._class_count)[:, None])
        return codes

    def _class_flags(self, labels: ByClass) -> Array:
        """Put sets of labels in the order of the classes, joining the spellings of each."""
        flags = np.zeros((self._class_count, labels.values.shape[1]), dtype=bool)
        for name, has_label in zip(labels.names, labels.values, strict=True):
            if name in self.codes:
                flags[self.codes[name]] |= has_label
        return flags

    def _known_labels(self, truth: Answers) -> Array | None:
        """Mark the labels whose truth is known, as (classes, rows). None if that is so for all of the data."""
        if not self.setup.has_unknown_labels or not isinstance(truth, ByClass):
            return None
        is_unknown = np.zeros_like(truth.values) if truth.is_unknown is None else truth.is_unknown
        return ~self._class_flags(ByClass(is_unknown, truth.names))

    def _outputs(self, rows: Rows, is_whole: bool) -> _Outputs:
        """Encode the model's predictions and scores, as its `Scoring` says."""
        scoring = self.scorings[rows.model.name]
        pred = None if rows.pred is None else self._class_codes(rows.pred)
        if rows.scores is None or not scoring.has_scores:
            return _Outputs(pred=pred)

        scores = self._score_matrix(rows.scores, rows.model.name)
        if scoring.predicts_by == "argmax":
            pred = self._scored_codes(scoring).take(_argmax(scores))
        model = self.setup.model(rows.model.name)
        if self.setup.task.has_positive_class:
            return self._binary_outputs(model, pred, scores, is_whole)
        if scoring.kind == "confidence":
            return _Outputs(pred=pred, probability_of_prediction=scores[0])
        return self._per_class_outputs(model, pred, scores)

    def _score_matrix(self, given: ByClass, model: str) -> Array:
        """Return the (columns, rows) scores, with percentages scaled down and the columns in the model's order."""
        scale = self.scorings[model].scale
        scores = given.values if scale == 1 else given.values / scale
        order = self.score_columns[model]
        if len(scores) > 1 and tuple(given.names) != order:
            scores = scores[[given.names.index(name) for name in order]]
        return scores

    def _scored_codes(self, scoring: Scoring) -> Array:
        """Return the class code of each score column."""
        return np.array([self.codes[name] for name in scoring.classes], code_type(self._class_count))

    def _binary_outputs(self, model: Model, pred: Array | None, scores: Array, is_whole: bool) -> _Outputs:
        """Reduce the scores to the positive class's, and cut the predictions from it if a threshold is to."""
        scoring = self.scorings[model.name]
        score = self._positive_score(pred, scores, scoring, is_whole)
        if scoring.predicts_by == "threshold":
            assert scoring.threshold is not None
            cut = model.as_scores(scoring.threshold)
            is_second_class = score >= cut if self.setup.positive == 1 else score < cut
            pred = is_second_class.view(np.uint8)
        return _Outputs(pred=pred, scores=score[None], score_is_probability=scoring.are_probabilities)

    def _positive_score(self, pred: Array | None, scores: Array, scoring: Scoring, is_whole: bool) -> Array:
        """Return one score a row, which is high for the positive class."""
        if scoring.kind == "confidence":
            score: Array = np.where(pred == self.setup.positive, scores[0], 1 - scores[0])
            if self.setup.has_unanswered:
                return np.where(pred == self._class_count, _SCORE_WITHOUT_ANSWER, score)
            return score

        if scoring.kind == "complement":
            if not scoring.are_probabilities:
                return np.asarray(scoring.reversed_from - scores[0])
            return _complement(scores[0]) if is_whole else np.asarray(1 - scores[0])

        column = self._scored_codes(scoring).tolist().index(self.setup.positive)
        if scoring.kind == "margin":
            return np.asarray(scores[column] - scores[1 - column])
        return np.asarray(scores[column])

    def _per_class_outputs(self, model: Model, pred: Array | None, scores: Array) -> _Outputs:
        """Keep a score for each class. Sets of labels may be cut from them; a single label gets its probability."""
        scoring = self.scorings[model.name]
        scored = self._scored_codes(scoring)
        if scoring.predicts_by == "threshold":
            assert scoring.threshold is not None
            pred = np.zeros((self._class_count, scores.shape[1]), dtype=bool)
            pred[scored] = scores >= model.as_scores(scoring.threshold)
        probability = None
        if self.setup.task.has_rival_scores and scoring.are_probabilities and pred is not None:
            probability = _probability_of(pred, scores, scored, self._class_count)
        return _Outputs(pred=pred, scores=scores, probability_of_prediction=probability)

    def _groups(self, rows: Rows) -> dict[str, Array]:
        """Give each row's group in each grouping, by column. A split that is not reported on is not divided."""
        if self.scope(rows.model.run).by is not None:
            return {}
        groups = {}
        for key, grouping in self.design.groupings.items():
            if key in rows.groups:
                groups[grouping.column] = _group_codes(rows.groups[key], grouping)

        datasets = self.setup.study.datasets
        folds = self.setup.study.folds
        if datasets and folds and datasets.column in groups and folds.column in groups:
            groups[FOLDS_OF_SETS] = groups[datasets.column].astype(np.uint32) * len(folds.names) + groups[folds.column]
        return groups


def _recode(labels: Labels, new_codes: list[int], code_count: int) -> Array:
    """Give each row the new code of its name, in the smallest type that has `code_count` codes."""
    table = np.array(new_codes, code_type(code_count))
    if np.array_equal(table, np.arange(len(table))):
        return labels.codes.astype(table.dtype, copy=False)
    return table.take(labels.codes)


def _group_codes(labels: Labels, grouping: Grouping) -> Array:
    """Give each row its group's place in the grouping's names."""
    position = {name: code for code, name in enumerate(grouping.names)}
    new_codes = [position.get(display_name(name or ""), 0) for name in labels.names]
    return _recode(labels, new_codes, len(position))


def _complement(scores: Array) -> Array:
    """Return 1 - s. That rounds different scores near 0 to one number, so steps of one last digit keep them apart."""
    distinct = np.unique(scores)
    # Floats that are not negative have the order of their bits, and neighbours differ there by 1.
    bits = (1 - distinct).view(np.int64)
    steps = np.arange(len(distinct))
    strictly_falling = np.maximum(np.minimum.accumulate(bits + steps) - steps, 0)
    if np.array_equal(strictly_falling, bits):
        return np.asarray(1 - scores)
    return np.asarray(strictly_falling.view(np.float64)[np.searchsorted(distinct, scores)])


def _argmax(scores: Array) -> Array:
    """Find each row's highest score, the first of equals. Going class by class is several times faster than numpy."""
    best_column = np.zeros(scores.shape[1], code_type(len(scores)))
    best_score = scores[0].copy()
    for column in range(1, len(scores)):
        # Columns only rise, so the maximum takes this one wherever it beats the best so far.
        np.maximum(best_column, (scores[column] > best_score) * best_column.dtype.type(column), out=best_column)
        np.maximum(best_score, scores[column], out=best_score)
    return best_column


def _probability_of(pred: Array, scores: Array, scored: Array, class_count: int) -> Array:
    """Return each row's score for its predicted class, or 0 if that has none. `scored` has each column's class."""
    column_of = np.full(class_count + 1, -1)
    column_of[scored] = np.arange(len(scored))
    return np.where(column_of[pred] >= 0, scores[column_of[pred], np.arange(len(pred))], 0.0)
