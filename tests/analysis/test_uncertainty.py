"""Intervals and tests, against SciPy, finite differences and textbook formulas."""

import numpy as np
import pytest
from helpers import binary, comparison, estimate, multiclass, multilabel, scores_for
from scipy import stats
from sklearn import metrics as sk

from reportgen import evaluate
from reportgen.core.corrections import holm
from reportgen.core.distributions import binomial_half_tail, critical_value, two_sided_p


@pytest.mark.parametrize("df", [1, 2, 4, 9, 49, 1000, 10**6])
def test_t_tails(df):
    statistics = [0, 0.01, 0.7, 2, 5, 12, 30]
    assert [two_sided_p(t, df) for t in statistics] == pytest.approx(2 * stats.t.sf(statistics, df), rel=1e-7, abs=0)
    assert critical_value(0.99, df) == pytest.approx(stats.t.ppf(0.995, df), rel=1e-7)


@pytest.mark.parametrize(
    ("successes", "trials"), [(0, 1), (0, 900), (3, 10), (5, 10), (100, 1000), (498_000, 10**6), (485_000, 10**6)]
)
def test_binomial_tails(successes, trials):
    assert binomial_half_tail(successes, trials) == pytest.approx(
        stats.binom.cdf(successes, trials, 0.5), rel=1e-7, abs=0
    )


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])


@pytest.mark.parametrize("confidence", [0.8, 0.95, 0.99])
def test_wilson(confidence):
    truth, score = binary(0)
    found = estimate(evaluate(truth, y_score=score, confidence=confidence).to_dict(), "recall")
    hits = int((score[truth == 1] >= 0.5).sum())
    expected = stats.binomtest(hits, int(truth.sum())).proportion_ci(confidence, "wilson")
    assert (found["low"], found["high"]) == pytest.approx(tuple(expected))


def placements(truth, score):
    """The share of pairs that are ranked rightly: for each positive, and for each negative."""
    wins = np.sign(score[truth == 1, None] - score[None, truth == 0]) / 2 + 0.5
    return wins.mean(axis=1), wins.mean(axis=0)


@pytest.mark.parametrize("ties", [False, True])
def test_delong(ties):
    truth, a = binary(1, ties=ties)
    b = (a + scores_for(truth, 5, 0.6, ties)) / 2
    content = evaluate(truth, y_score={"a": a, "b": b}).to_dict()
    of_a = placements(truth, a)
    of_b = placements(truth, b)

    variance_of_a = sum(side.var(ddof=1) / len(side) for side in of_a)
    assert estimate(content, "roc_auc", model="a")["se"] ** 2 == pytest.approx(variance_of_a)

    difference = of_a[0].mean() - of_b[0].mean()
    variance = sum((x - y).var(ddof=1) / len(x) for x, y in zip(of_a, of_b, strict=True))
    expected_p = 2 * stats.norm.sf(abs(difference) / variance**0.5)
    assert comparison(content, "roc_auc", "delong")["p"] == pytest.approx(expected_p)


def test_mcnemar():
    truth, a = binary(2)
    b = scores_for(truth, 7, 0.8)
    right_a = (a >= 0.5) == truth
    right_b = (b >= 0.5) == truth
    expected = stats.binomtest(int((right_a & ~right_b).sum()), int((right_a != right_b).sum())).pvalue
    content = evaluate(truth, y_score={"a": a, "b": b}).to_dict()
    assert comparison(content, "accuracy", "mcnemar")["p"] == pytest.approx(expected)


@pytest.mark.parametrize("repeats", [1, 2])
def test_corrected_t(repeats):
    truth, a = binary(3, rows=600)
    b = scores_for(truth, 8, 0.9)
    resample = np.arange(600) % (5 * repeats)
    content = evaluate(truth, y_score={"a": a, "b": b}, fold=resample % 5, repeat=resample // 5).to_dict()

    def auc_by_fold(scores):
        return np.array([sk.roc_auc_score(truth[resample == k], scores[resample == k]) for k in range(5 * repeats)])

    gaps = auc_by_fold(a) - auc_by_fold(b)
    statistic = gaps.mean() / np.sqrt(gaps.var(ddof=1) * (1 / len(gaps) + 1 / 4))
    assert comparison(content, "roc_auc", "corrected_t")["p"] == pytest.approx(
        2 * stats.t.sf(abs(statistic), len(gaps) - 1)
    )
    assert content["verdict"]["test"] == "folds"


def influences(measure, weight):
    """Each row's weight times the metric's slope in it, by central differences."""
    steps = 1e-5 * np.diag(weight)
    return np.array([measure(weight + step) - measure(weight - step) for step in steps]) / 2e-5


def flags(truth, scores):
    """The truth as a column of 0 and 1 for each class."""
    return truth if truth.ndim == 2 else np.eye(scores.shape[1])[truth]


MEASURES = [
    (binary, "average_precision", lambda y, s, w: sk.average_precision_score(y, s, sample_weight=w)),
    (binary, "roc_auc", lambda y, s, w: sk.roc_auc_score(y, s, sample_weight=w)),
    (binary, "f2", lambda y, s, w: sk.fbeta_score(y, s >= 0.5, beta=2, sample_weight=w)),
    (multiclass, "f1_macro", lambda y, s, w: sk.f1_score(y, s.argmax(1), average="macro", sample_weight=w)),
    (
        multiclass,
        "precision_weighted",
        lambda y, s, w: sk.precision_score(y, s.argmax(1), average="weighted", sample_weight=w),
    ),
    (multiclass, "mcc", lambda y, s, w: sk.matthews_corrcoef(y, s.argmax(1), sample_weight=w)),
    (multiclass, "kappa", lambda y, s, w: sk.cohen_kappa_score(y, s.argmax(1), sample_weight=w)),
    (multiclass, "roc_auc_macro", lambda y, s, w: sk.roc_auc_score(flags(y, s), s, sample_weight=w)),
    (
        multiclass,
        "average_precision_weighted",
        lambda y, s, w: sk.average_precision_score(flags(y, s), s, average="weighted", sample_weight=w),
    ),
    (
        multilabel,
        "average_precision_micro",
        lambda y, s, w: sk.average_precision_score(y, s, average="micro", sample_weight=w),
    ),
    (multilabel, "f1_macro", lambda y, s, w: sk.f1_score(y, s >= 0.5, average="macro", sample_weight=w)),
]


@pytest.mark.parametrize(
    ("make", "metric", "measure"), MEASURES, ids=[f"{make.__name__}-{metric}" for make, metric, _ in MEASURES]
)
def test_influences_match_finite_differences(make, metric, measure):
    truth, scores = make(4, rows=40)
    scores = scores.round(1)
    weight = np.random.default_rng(0).uniform(0.3, 3, 40)
    cluster = np.arange(40) // 4
    terms = influences(lambda weight: measure(truth, scores, weight), weight)
    by_cluster = estimate(evaluate(truth, y_score=scores, weight=weight, cluster=cluster).to_dict(), metric)["se"]
    assert by_cluster**2 == pytest.approx((np.bincount(cluster, terms) ** 2).sum() * 10 / 9, rel=1e-5)
    if not metric.startswith("roc_auc"):  # DeLong adds n/(n-1) for each class, which test_delong covers.
        by_row = estimate(evaluate(truth, y_score=scores, weight=weight).to_dict(), metric)["se"]
        assert by_row**2 == pytest.approx((terms**2).sum(), rel=1e-5)


def test_paired_average_precision_uses_the_difference_of_influences():
    truth, a = binary(5, rows=90, ties=True, share=0.5)
    b = (a + scores_for(truth, 9, ties=True)) / 2

    def difference(weight):
        of_a = sk.average_precision_score(truth, a, sample_weight=weight)
        of_b = sk.average_precision_score(truth, b, sample_weight=weight)
        return of_a - of_b

    terms = influences(difference, np.ones(90))
    found = comparison(evaluate(truth, y_score={"a": a, "b": b}).to_dict(), "average_precision", "influence")
    assert found["high"] - found["difference"] == pytest.approx(
        stats.norm.ppf(0.975) * np.sqrt((terms**2).sum()), rel=1e-5
    )


def test_copies_of_an_example_add_no_certainty():
    truth, score = binary(6)
    rows = np.tile(np.arange(len(truth)), 3)
    tripled = {"y_true": np.tile(truth, 3), "y_score": np.tile(score, 3)}
    once = estimate(evaluate(truth, y_score=score).to_dict(), "accuracy")["se"]
    by_id = evaluate(**tripled, id=rows)
    by_repeat = evaluate(**tripled, fold=rows % 5, repeat=np.arange(len(rows)) // len(truth))
    for report in (by_id, by_repeat):
        assert estimate(report.to_dict(), "accuracy")["se"] == pytest.approx(once, rel=0.01)
