"""Each row's influence on the metrics of one scope.

A row's *influence* on a metric is the derivative of the metric in that row's weight: about how far the value would
fall if a row of weight 1 were left out. To first order, a metric's sampling error is the sum of the rows' weighted
influences. So the sum of their squares estimates its variance, and the sum of their products under two models
estimates the covariance. This is the infinitesimal jackknife, and it needs no resampling.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, lru_cache, partial

import numpy as np

from reportgen.analysis.measure.confidences import answer_confidence
from reportgen.analysis.measure.measures import Key
from reportgen.analysis.measure.planning import Plan
from reportgen.analysis.measure.rows import row_data, row_values
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.uncertainty.score_influence import ScoreInfluence
from reportgen.analysis.uncertainty.span_influence import SpanScoreInfluence
from reportgen.core.arrays import Array, ratio
from reportgen.core.counts import average_influence, class_influence, unknown_influence
from reportgen.core.intervals import SPARSE_CLASS
from reportgen.core.matches import sentence_influence
from reportgen.core.row_means import RowData
from reportgen.dataset.batch import Batch, Model

_FEW_MISRANKED = 5  # rows of the smaller class


def has_heavy_tails(plan: Plan, metrics: ScopeMetrics, key: Key) -> bool:
    """Tell whether a few rows make most of a ROC AUC's variance: a class is sparse, or the ranking nearly perfect."""
    if key.metric != "roc_auc" or metrics.scope.seed is not None:
        return False
    if key.label is not None and plan.setup.task.has_positive_class:
        return False
    basis = metrics.measures[key].basis
    smaller_class = min(basis.trials, basis.negatives)
    misranked = smaller_class * (1 - basis.value)
    return smaller_class < SPARSE_CLASS or misranked < _FEW_MISRANKED


class Influence:
    """What any row's influence on some of one scope's metrics follows from. On the others, every influence is 0."""

    def __init__(self, plan: Plan, metrics: ScopeMetrics, keys: list[Key], with_hand_till: bool = True) -> None:
        self.keys = dict.fromkeys(keys)  # an ordered set
        self.heavy_tailed = {key for key in keys if has_heavy_tails(plan, metrics, key)}
        self.plan = plan
        self.model = plan.setup.model(metrics.scope.model)
        self.slopes = metrics.slopes
        self.means = metrics.summary.means
        self.fits = metrics.fits

        inverse_support = None
        if with_hand_till and plan.setup.task.has_rival_scores and metrics.scope.by is None:
            inverse_support = np.nan_to_num(ratio(1, metrics.summary.support.mass), posinf=0.0)
        score_keys = dict.fromkeys(plan.with_implied_label(key) for key in keys if self._is_of_sweeps(key))
        has_spans = plan.setup.task.has_spans
        self.scores = ScoreInfluence(metrics.sweeps, () if has_spans else score_keys, inverse_support)
        self.span_scores = SpanScoreInfluence(metrics.sweeps, score_keys if has_spans else ())

    def _is_of_sweeps(self, key: Key) -> bool:
        return key.metric not in self.slopes and key.metric not in self.means and key.metric not in self.fits

    def is_of_counts(self, key: Key) -> bool:
        """Tell whether a row's influence follows from its truth and its prediction alone."""
        return key.metric in self.slopes and key.metric not in self.means

    def signature(self, key: Key) -> object:
        """Return a value that is equal for two keys if the second pass would sum the same for both."""
        if key not in self.keys:
            return False, key
        return True, self.plan.with_implied_label(key), key in self.heavy_tailed

    def of_cells(self, key: Key, truth: Array, pred: Array | None) -> Array:
        """Return the influence on a count metric of a row in each of these cells of the confusion matrix."""
        if key not in self.keys or pred is None:
            return np.zeros(truth.shape[-1])
        slopes = self.slopes[key.metric]
        label = self.plan.with_implied_label(key).label
        if label is None:
            return average_influence(truth, pred)(slopes)
        return class_influence(slopes, label, truth, pred)


class BatchInfluence:
    """The influences of the rows of one batch. Work that several metrics share is done once, when first needed."""

    def __init__(self, influence: Influence, batch: Batch) -> None:
        self._influence = influence
        self._batch = batch
        plan = influence.plan

        # No `cached_property`: in Python 3.11 its lock would make the threads of all blocks wait for each other.
        self._values_by_metric = cache(partial(row_values, plan, influence.model, batch))
        self._rows_for_fits = cache(partial(_rows_for_fits, plan, influence.model, batch))
        self._average_influence = cache(partial(_average_influence, batch))
        self._on_class_scores = lru_cache(1)(partial(influence.scores.on_class, batch))

        self._on_score_averages = influence.scores.on_averages(batch)
        self._on_entities = None if batch.matches is None else sentence_influence(batch.matches)
        scored_matches = batch.scored_matches
        self._on_span_scores = None if scored_matches is None else influence.span_scores.of_matches(scored_matches)

    @property
    def pairwise_auc_sum(self) -> float:
        """Return these rows' part of the sum that Hand and Till's AUC needs."""
        return self._on_score_averages.pairwise_auc_sum

    def on_metric(self, key: Key) -> Array:
        """Return each row's influence on a metric: a fit, a mean over rows, a formula of counts, or one of scores."""
        influence = self._influence
        if key not in influence.keys:
            return np.zeros(self._batch.size)
        key = influence.plan.with_implied_label(key)
        fit = influence.fits.get(key.metric)
        if fit is not None and fit.influence is not None:
            return fit.influence(self._rows_for_fits())
        if key.metric in influence.means:
            return influence.means[key.metric].influence(self._values_by_metric()[key.metric])
        if key.metric in influence.slopes:
            return self._on_counts(influence.slopes[key.metric], key.label)
        return self._on_scores(key)

    def _on_counts(self, slopes: Array, label: int | None) -> Array:
        """Multiply a count metric's slopes by what each row adds to the counts."""
        if self._on_entities is not None:
            return self._on_entities(slopes, label)
        batch = self._batch
        assert batch.pred is not None
        if label is None:
            influences = self._average_influence()(slopes)
        else:
            influences = class_influence(slopes, label, batch.truth, batch.pred)
        if batch.is_known is None:
            return influences
        return np.asarray(influences - unknown_influence(slopes, label, batch.is_known))

    def _on_scores(self, key: Key) -> Array:
        """Look the rows up in the tables of a score metric."""
        if self._on_span_scores is not None:
            return self._on_span_scores(key)
        if key.label is None:
            return self._on_score_averages.by_metric[key]
        return self._on_class_scores(key.label)[key]


def _rows_for_fits(plan: Plan, model: Model, batch: Batch) -> RowData:
    """Show a batch as the fitted metrics see it. Those of abstaining also need the confidences."""
    rows = row_data(plan, model, batch)
    if not plan.sorts_confidences:
        return rows
    return replace(rows, confidence=answer_confidence(plan.setup, model, batch))


def _average_influence(batch: Batch) -> Callable[[Array], Array]:
    assert batch.pred is not None
    return average_influence(batch.truth, batch.pred)
