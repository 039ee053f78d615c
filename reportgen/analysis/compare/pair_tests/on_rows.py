"""Comparing two models on the rows of one test set."""

import math

from reportgen.analysis.compare.pair_tests.contrast import Contrast, Outcome, by_mover, move_in_step
from reportgen.analysis.measure.measures import Key
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.uncertainty.row_influence import has_heavy_tails
from reportgen.catalogue import parse_name
from reportgen.core.differences import Difference, agreeing, mcnemar, tango
from reportgen.core.intervals import SPARSE_CLASS, is_zero

_ACCURACY = Key("accuracy")
_FEW_ERRORS = 20  # With more, that bound on p is too small to matter.


def compare_on_rows(contrast: Contrast, a: ScopeMetrics, b: ScopeMetrics) -> Outcome:
    """Run the paired test that fits the metric; or an unpaired one, if the models do not provably share rows."""
    key = contrast.key
    matrix = contrast.analysis.covariances.of(key, (a, b))
    if matrix is None:
        return Outcome("unpaired", by_mover(contrast, a, b, correlation=0.0))

    (variance_a, covariance), (_, variance_b) = matrix.tolist()
    gap = a.value(key) - b.value(key)
    variance = variance_a + variance_b - 2 * covariance
    is_simple_sample = contrast.analysis.setup.study.is_simple_sample

    if key.metric == "accuracy" and is_simple_sample:
        return _on_discordant_rows(contrast, gap, variance, a.rows)
    if move_in_step(variance, variance_a + variance_b):
        # Models that move in step on this sample are not known to everywhere: claim no correlation.
        return Outcome("mover", _within_reach(contrast, by_mover(contrast, a, b, correlation=0.0), a, b))
    if _is_tested_by_mover(key, a):
        correlation = _correlation(covariance, variance_a, variance_b)
        return Outcome("mover", _within_reach(contrast, by_mover(contrast, a, b, correlation=correlation), a, b))

    difference = contrast.wald(gap, variance, _paired_df(contrast, a, b))
    is_delong = key.metric == "roc_auc" and is_simple_sample
    return Outcome("delong" if is_delong else "influence", difference)


def _within_reach(contrast: Contrast, test: Difference, a: ScopeMetrics, b: ScopeMetrics) -> Difference:
    """Hold a test of predicted labels to what its rows can show.

    Two models' labels differ only where one is wrong. If d rows differ, even the most lopsided outcome has p = 2/2^d.
    """
    errors = a.rows * (2 - a.value(_ACCURACY) - b.value(_ACCURACY))
    is_of_labels = parse_name(contrast.key.metric).metric.need == "predictions"
    if not is_of_labels or not contrast.analysis.setup.study.is_simple_sample or not errors <= _FEW_ERRORS:
        return test
    least_p = min(1.0, 2 * 0.5 ** round(errors))
    return agreeing(test._replace(p=max(test.p, least_p)), contrast.confidence)


def _on_discordant_rows(contrast: Contrast, gap: float, variance: float, rows: float) -> Outcome:
    """Test a gap in accuracy by the rows that only one model gets right: McNemar's test, or Tango's at a margin."""
    # For right-or-wrong rows, n²·variance = (rows where the models differ) - n·gap².
    discordant = round(rows**2 * variance + rows * gap * gap)
    lead = round(rows * gap)
    only_a = (discordant + lead) // 2
    only_b = (discordant - lead) // 2
    if contrast.at_margin:
        return Outcome("tango", tango(only_a, only_b, rows, contrast.confidence))
    return Outcome("mcnemar", mcnemar(only_a, only_b, rows, contrast.confidence))


def _is_tested_by_mover(key: Key, metrics: ScopeMetrics) -> bool:
    """Tell whether a metric is a fitted one, or a formula of the confusion counts other than accuracy.

    In a stratified sample every metric is, since only the models' own intervals allow for the rows that were not drawn.
    """
    if key.metric in metrics.fits or metrics.summary.is_stratified:
        return True
    if key.metric == "accuracy" or key.metric in metrics.summary.means:
        return False
    return parse_name(key.metric).metric.need == "predictions"


def _correlation(covariance: float, variance_a: float, variance_b: float) -> float:
    if is_zero(variance_a) or is_zero(variance_b):
        return 0.0
    return covariance / math.sqrt(variance_a * variance_b)


def _paired_df(contrast: Contrast, a: ScopeMetrics, b: ScopeMetrics) -> float:
    """Return the degrees of freedom of a paired difference, which are few where few rows make its variance."""
    analysis = contrast.analysis
    key = contrast.key
    df = min(a.dependence.df, b.dependence.df)
    if has_heavy_tails(analysis.plan, a, key) or has_heavy_tails(analysis.plan, b, key):
        return min(df, analysis.covariances.tail_df(key, a, b))
    positives = a.dependence.trials(a.measures[key].basis.trials)
    if key.metric == "average_precision" and positives < SPARSE_CLASS:
        return min(df, max(1, round(positives) - 1))
    return df
