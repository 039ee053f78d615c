"""Each row's influence on the metrics of one scope.

A row's *influence* on a metric is the derivative of the metric in that row's weight: about how far the value would
fall if a row of weight 1 were left out. To first order, a metric's sampling error is the sum of the rows' weighted
influences. So the sum of their squares estimates its variance, and the sum of their products under two models
estimates the covariance. This is the infinitesimal jackknife, and it needs no resampling.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, lru_cache
from typing import NamedTuple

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
from reportgen.dataset.batch import Batch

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


class BatchInfluence(NamedTuple):
    """The influences of the rows of one batch."""

    on_metric: Callable[[Key], Array]  # (rows,), computed when asked for
    pairwise_auc_sum: float  # these rows' part of the sum that Hand and Till's AUC needs


class Influence:
    """Finds any row's influence on some of one scope's metrics. On the other metrics, every influence is 0."""

    def __init__(self, plan: Plan, metrics: ScopeMetrics, keys: list[Key], with_hand_till: bool = True) -> None:
        self.keys = dict.fromkeys(keys)  # an ordered set
        self.heavy_tailed = {key for key in keys if has_heavy_tails(plan, metrics, key)}
        self.cluster_count = plan.setup.study.clusters
        self._plan = plan
        self._model = plan.setup.model(metrics.scope.model)
        self._slopes = metrics.slopes
        self._means = metrics.summary.means
        self._fits = metrics.fits

        inverse_support = None
        if with_hand_till and plan.setup.task.has_rival_scores and metrics.scope.by is None:
            inverse_support = np.nan_to_num(ratio(1, metrics.summary.support.mass), posinf=0.0)
        score_keys = dict.fromkeys(plan.with_implied_label(key) for key in keys if self._is_of_sweeps(key))
        has_spans = plan.setup.task.has_spans
        self._scores = ScoreInfluence(metrics.sweeps, () if has_spans else score_keys, inverse_support)
        self._span_scores = SpanScoreInfluence(metrics.sweeps, score_keys if has_spans else ())

    def _is_of_sweeps(self, key: Key) -> bool:
        return key.metric not in self._slopes and key.metric not in self._means and key.metric not in self._fits

    def is_of_counts(self, key: Key) -> bool:
        """Tell whether a row's influence follows from its truth and its prediction alone."""
        return key.metric in self._slopes and key.metric not in self._means

    def signature(self, key: Key) -> object:
        """Return a value that is equal for two keys if the second pass would sum the same for both."""
        if key not in self.keys:
            return False, key
        return True, self._plan.with_implied_label(key), key in self.heavy_tailed

    def of_cells(self, key: Key, truth: Array, pred: Array | None) -> Array:
        """Return the influence on a count metric of a row in each of these cells of the confusion matrix."""
        if key not in self.keys or pred is None:
            return np.zeros(truth.shape[-1])
        slopes = self._slopes[key.metric]
        label = self._plan.with_implied_label(key).label
        if label is None:
            return average_influence(truth, pred)(slopes)
        return class_influence(slopes, label, truth, pred)

    def of_batch(self, batch: Batch) -> BatchInfluence:
        """Prepare the influences of some rows. Work that several metrics share is done once."""
        on_averages = self._scores.on_averages(batch)

        @cache
        def values_by_metric() -> dict[str, Array]:
            return row_values(self._plan, self._model, batch)

        @cache
        def rows_for_fits() -> RowData:
            rows = row_data(self._plan, self._model, batch)
            if not self._plan.sorts_confidences:
                return rows
            return replace(rows, confidence=answer_confidence(self._plan.setup, self._model, batch))

        @cache
        def from_slopes() -> Callable[[Array], Array]:
            assert batch.pred is not None
            return average_influence(batch.truth, batch.pred)

        on_entities = None if batch.matches is None else sentence_influence(batch.matches)
        on_span_scores = None if batch.scored_matches is None else self._span_scores.of_matches(batch.scored_matches)

        def on_counts(key: Key) -> Array:
            """Multiply a count metric's slopes by what each row adds to the counts."""
            assert batch.pred is not None
            slopes = self._slopes[key.metric]
            if on_entities is not None:
                return on_entities(slopes, key.label)
            if key.label is None:
                influences = from_slopes()(slopes)
            else:
                influences = class_influence(slopes, key.label, batch.truth, batch.pred)
            if batch.is_known is None:
                return influences
            return np.asarray(influences - unknown_influence(slopes, key.label, batch.is_known))

        @lru_cache(1)
        def on_class_scores(label: int) -> dict[Key, Array]:
            return self._scores.on_class(batch, label)

        def on_metric(key: Key) -> Array:
            """Ask the metric's kind: a fit, a mean over rows, a formula of counts, or else one of scores."""
            if key not in self.keys:
                return np.zeros(batch.size)
            key = self._plan.with_implied_label(key)
            fit = self._fits.get(key.metric)
            if fit is not None and fit.influence is not None:
                return fit.influence(rows_for_fits())
            if key.metric in self._means:
                return self._means[key.metric].influence(values_by_metric()[key.metric])
            if key.metric in self._slopes:
                return on_counts(key)
            if on_span_scores is not None:
                return on_span_scores(key)
            if key.label is None:
                return on_averages.by_metric[key]
            return on_class_scores(key.label)[key]

        return BatchInfluence(on_metric, on_averages.pairwise_auc_sum)
