"""The interval and the p of the tests on two models' rows, against the calculations of `reference_intervals.py`."""

from functools import partial

import numpy as np
import pytest
from helpers import binary, comparison, multiclass, scores_for
from reference_intervals import (
    DESIGNS,
    MEASURES,
    ROWS,
    close,
    correlation_of,
    delong,
    dirichlet,
    distribution,
    ends,
    implied_wilson,
    left_out,
    linearised,
    mover,
    on_logit_scale,
    outcome,
    predicted,
    results,
    rivals,
    tail_df,
    trials,
    wald,
    wilson,
)
from scipy import special, stats
from sklearn import metrics as sk


@pytest.mark.parametrize(
    ("only_a", "only_b", "confidence"),
    [(21, 8, 0.95), (2, 9, 0.9), (6, 0, 0.95), (5, 0, 0.95), (5, 5, 0.95), (0, 0, 0.95)],
)
def test_mcnemar_with_agresti_min(only_a, only_b, confidence):
    """The interval is Wald's, after half a row is added to each cell of the table of who was right."""
    table = [60, only_a, only_b, 15]
    right_a = np.repeat([1, 1, 0, 0], table)
    right_b = np.repeat([1, 0, 1, 0], table)
    truth = np.arange(sum(table)) % 2
    pred = {"a": np.where(right_a, truth, 1 - truth), "b": np.where(right_b, truth, 1 - truth)}
    n = sum(table) + 2
    share_a = (only_a + 0.5) / n
    share_b = (only_b + 0.5) / n
    error = np.sqrt((share_a + share_b - (share_a - share_b) ** 2) / n)
    low, high = stats.norm.interval(confidence, share_a - share_b, error)
    p = stats.binomtest(only_a, only_a + only_b).pvalue if only_a + only_b else 1
    if p >= 1 - confidence:  # The interval must not contradict the exact test.
        low = min(low, 0)
        high = max(high, 0)
    found = comparison(results(truth, y_pred=pred, confidence=confidence), "accuracy", "mcnemar")
    assert outcome(found) == close([(only_a - only_b) / sum(table), low, high, p])


def check_paired_mover(metric, truth, a, b, design):
    """Hold a paired MOVER test against the two models' Wilson intervals and the correlation of their terms."""
    value_a, terms_a = linearised(metric, truth, a, **DESIGNS[design])
    value_b, terms_b = linearised(metric, truth, b, **DESIGNS[design])
    correlation = correlation_of(terms_a, terms_b)
    assert correlation > 0.4
    if metric == "f1":
        interval_a = partial(implied_wilson, value_a, terms_a, most=trials(metric, truth, a))
        interval_b = partial(implied_wilson, value_b, terms_b, most=trials(metric, truth, b))
    else:
        interval_a = partial(implied_wilson, value_a, left_out(MEASURES[metric], truth, a))
        interval_b = partial(implied_wilson, value_b, left_out(MEASURES[metric], truth, b))
    found = comparison(results(truth, {"a": a, "b": b}, **DESIGNS[design]), metric, "mover")
    assert outcome(found) == close(mover(value_a, value_b, interval_a, interval_b, correlation, distribution(design)))


@pytest.mark.parametrize("design", ["weighted", "clustered"])
def test_paired_mover_for_f1(design):
    check_paired_mover("f1", *rivals(12), design)


@pytest.mark.parametrize("skill", [-1.0, 3.0])
def test_paired_mover_for_macro_f1(skill):
    """The first model leads clearly at one skill, and trails at the other."""
    truth, a = multiclass(13, ROWS)
    other = special.softmax(np.random.default_rng(0).normal(skill * np.eye(4)[truth]), axis=1)
    check_paired_mover("f1_macro", truth, a, 0.75 * a + 0.25 * other, "plain")


def test_paired_mover_from_dirichlet_intervals():
    truth, a, b = rivals(14, rows=80)
    value_a, terms_a = linearised("f1", truth, a)
    value_b, terms_b = linearised("f1", truth, b)
    correlation = correlation_of(terms_a, terms_b)
    assert correlation > 0.4
    tables = (sk.confusion_matrix(truth, predicted(each)).ravel()[[3, 1, 2, 0]] for each in (a, b))
    _, low, high, p = mover(value_a, value_b, *(dirichlet("f1", table) for table in tables), correlation, stats.norm)
    found = comparison(results(truth, {"a": a, "b": b}), "f1", "mover")
    assert ends(found) == pytest.approx((low, high), abs=0.035 * (high - low))
    assert stats.norm.isf(found["p"] / 2) == pytest.approx(stats.norm.isf(p / 2), rel=0.07)


def test_models_that_move_in_step_are_given_no_correlation():
    truth, scores = binary(15, 120)
    auc, terms = delong(truth, scores)
    low, high = on_logit_scale(auc, terms)
    half = np.hypot(auc - low, high - auc)
    found = comparison(results(truth, {"a": scores, "b": scores**2}), "roc_auc", "mover")
    assert outcome(found) == close([0, -half, half, 1])


@pytest.mark.parametrize(
    ("a", "b", "published"), [((56, 70), (48, 80), (0.0524, 0.3339)), ((9, 10), (3, 10), (0.1705, 0.8090))]
)
def test_unpaired_mover_for_accuracy(a, b, published):
    """Newcombe's (1998) worked examples of a difference between independent proportions."""
    right = np.concatenate([np.arange(rows) < hits for hits, rows in (a, b)])
    truth = np.random.default_rng(0).integers(0, 2, len(right))
    content = results(truth, y_pred=np.where(right, truth, 1 - truth), model=np.repeat(["a", "b"], [a[1], b[1]]))
    found = comparison(content, "accuracy", "unpaired")
    intervals = (partial(wilson, hits / rows, rows) for hits, rows in (a, b))
    assert ends(found) == pytest.approx(published, abs=5e-5)
    assert outcome(found) == close(mover(a[0] / a[1], b[0] / b[1], *intervals, 0, stats.norm))


def test_unpaired_mover_for_auc():
    truth_a, a = binary(16, 150)
    truth_b, b = binary(17, 200, skill=1.8)
    content = results(np.append(truth_a, truth_b), np.append(a, b), model=np.repeat(["a", "b"], [150, 200]))
    first = delong(truth_a, a)
    second = delong(truth_b, b)
    intervals = partial(on_logit_scale, *first), partial(on_logit_scale, *second)
    expected = mover(first[0], second[0], *intervals, 0, stats.norm)
    assert outcome(comparison(content, "roc_auc", "unpaired")) == close(expected)


def test_paired_delong():
    truth, a, b = rivals(18, rows=200)
    auc_a, terms_a = delong(truth, a)
    auc_b, terms_b = delong(truth, b)
    expected = wald(auc_a - auc_b, np.linalg.norm(terms_a - terms_b), stats.norm)
    assert outcome(comparison(results(truth, {"a": a, "b": b}), "roc_auc", "delong")) == close(expected)


@pytest.mark.parametrize(
    ("metric", "design"), [("log_loss", "plain"), ("accuracy", "weighted"), ("accuracy", "clustered")]
)
def test_difference_of_influences(metric, design):
    truth, a, b = rivals(19)
    value_a, terms_a = linearised(metric, truth, a, **DESIGNS[design])
    value_b, terms_b = linearised(metric, truth, b, **DESIGNS[design])
    expected = wald(value_a - value_b, np.linalg.norm(terms_a - terms_b), distribution(design))
    content = results(truth, {"a": a, "b": b}, primary=metric, **DESIGNS[design])
    assert outcome(comparison(content, metric, "influence")) == close(expected)


@pytest.mark.parametrize(("sizes", "skill"), [((12, 90), 1.3), ((60, 90), 3.5)], ids=["sparse", "near perfect"])
def test_an_auc_difference_that_few_rows_make_has_few_degrees_of_freedom(sizes, skill):
    truth = np.repeat([1, 0], sizes)
    a = scores_for(truth, 1, skill)
    b = scores_for(truth, 2, skill)
    auc_a, terms_a = delong(truth, a)
    auc_b, terms_b = delong(truth, b)
    expected = wald(auc_a - auc_b, np.linalg.norm(terms_a - terms_b), stats.t(tail_df(terms_a - terms_b)))
    assert outcome(comparison(results(truth, {"a": a, "b": b}), "roc_auc", "delong")) == close(expected)


def test_an_auc_difference_in_few_clusters():
    truth, a, b = rivals(19)
    auc_a, terms_a = linearised("roc_auc", truth, a, **DESIGNS["clustered"])
    auc_b, terms_b = linearised("roc_auc", truth, b, **DESIGNS["clustered"])
    reference = stats.t(tail_df(terms_a - terms_b))
    expected = wald(auc_a - auc_b, np.linalg.norm(terms_a - terms_b), reference)
    content = results(truth, {"a": a, "b": b}, **DESIGNS["clustered"])
    assert outcome(comparison(content, "roc_auc", "influence")) == close(expected)


def test_a_sparse_ap_difference_uses_the_jackknife():
    truth, a, b = rivals(19)
    measure = MEASURES["average_precision"]
    falls = left_out(measure, truth, a) - left_out(measure, truth, b)
    expected = wald(measure(truth, a, None) - measure(truth, b, None), np.linalg.norm(falls), stats.t(truth.sum() - 1))
    assert outcome(comparison(results(truth, {"a": a, "b": b}), "average_precision", "influence")) == close(expected)
