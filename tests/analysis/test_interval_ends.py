"""Both ends of every kind of interval, and the p of every test, against calculations that share no code with them."""

from functools import partial
from itertools import combinations

import numpy as np
import pytest
from helpers import binary, comparison, estimate, multiclass, multilabel, scores_for
from scipy import optimize, special, stats
from sklearn import metrics as sk

from reportgen import evaluate

Z = stats.norm.ppf(0.975)
ROWS, CLUSTERS = 48, 12
WEIGHT, CLUSTER = np.random.default_rng(0).uniform(0.3, 3, ROWS), np.arange(ROWS) % CLUSTERS
DESIGNS = {"plain": {}, "weighted": {"weight": WEIGHT}, "clustered": {"weight": WEIGHT, "cluster": CLUSTER}}


def results(truth, scores=None, **options):
    return evaluate(truth, y_score=scores, **options).to_dict()


def ends(record):
    return record["low"], record["high"]


def outcome(record):
    return record["difference"], record["low"], record["high"], record["p"]


def close(expected):
    return pytest.approx(tuple(expected), rel=2e-5, abs=1e-10)


def labels_of(tp, fp, fn, tn):
    """The truth and the predictions that make this table."""
    return np.repeat([1, 0, 1, 0], [tp, fp, fn, tn]), np.repeat([1, 1, 0, 0], [tp, fp, fn, tn])


def rivals(seed, rows=ROWS):
    """Two binary models that make many of the same mistakes."""
    truth, a = binary(seed, rows, share=0.45)
    return truth, a, 0.6 * a + 0.4 * scores_for(truth, seed + 1, skill=-0.5)


# Metrics, as functions of the truth, the scores and the rows' weights.


def predicted(scores):
    return scores.argmax(axis=1) if scores.ndim == 2 else (scores >= 0.5).astype(int)


def of_labels(function, **settings):
    return lambda truth, scores, weight: function(truth, predicted(scores), sample_weight=weight, **settings)


def of_scores(function, **settings):
    return lambda truth, scores, weight: function(truth, scores, sample_weight=weight, **settings)


def of_columns(function, average):
    def measure(truth, scores, weight):
        flags = truth if truth.ndim == 2 else np.eye(scores.shape[1])[truth]
        return function(flags, scores, average=average, sample_weight=weight)

    return measure


MEASURES = {
    "accuracy": of_labels(sk.accuracy_score),
    "recall": of_labels(sk.recall_score),
    "f1": of_labels(sk.f1_score),
    "f1_macro": of_labels(sk.f1_score, average="macro"),
    "f1_weighted": of_labels(sk.f1_score, average="weighted"),
    "precision_macro": of_labels(sk.precision_score, average="macro"),
    "balanced_accuracy": of_labels(sk.balanced_accuracy_score),
    "mcc": of_labels(sk.matthews_corrcoef),
    "kappa": of_labels(sk.cohen_kappa_score),
    "roc_auc": of_scores(sk.roc_auc_score),
    "roc_auc_macro": of_columns(sk.roc_auc_score, "macro"),
    "roc_auc_micro": of_columns(sk.roc_auc_score, "micro"),
    "average_precision": of_scores(sk.average_precision_score),
    "average_precision_macro": of_columns(sk.average_precision_score, "macro"),
    "average_precision_weighted": of_columns(sk.average_precision_score, "weighted"),
    "log_loss": of_scores(sk.log_loss),
    "brier": of_scores(sk.brier_score_loss),
}


# Variances.


def linearised(metric, truth, scores, weight=None, cluster=None):
    """The metric, and terms whose squares sum to its variance: one for each row, or for each cluster.

    A term is the metric's slope as the weights of those rows grow in proportion, by finite differences.
    """
    measure = partial(MEASURES[metric], truth, scores)
    weight = np.ones(len(truth)) if weight is None else weight
    units = np.arange(len(truth)) if cluster is None else cluster
    value = measure(weight)
    moved = np.array([measure(np.where(units == unit, weight * (1 + 1e-7), weight)) for unit in np.unique(units)])
    terms = (moved - value) / 1e-7
    return value, terms if cluster is None else terms * np.sqrt(len(terms) / (len(terms) - 1))


def left_out(measure, truth, scores, weight=None):
    """How far the metric falls when each row is deleted."""
    whole = measure(truth, scores, weight)
    rest = (np.delete(np.arange(len(truth)), row) for row in range(len(truth)))
    return np.array([whole - measure(truth[rows], scores[rows], None) for rows in rest])


def hull(*intervals):
    return np.min(intervals, axis=0)[0], np.max(intervals, axis=0)[1]


def tail_df(terms):
    return round((terms @ terms) ** 2 / (terms**4).sum(), 2)


def delong(truth, scores):
    """ROC AUC, and terms whose squares sum to DeLong's variance."""
    wins = (np.sign(scores[truth == 1, None] - scores[truth == 0]) + 1) / 2
    terms = np.empty(len(truth))
    for label, placements in ((1, wins.mean(axis=1)), (0, wins.mean(axis=0))):
        terms[truth == label] = (placements - wins.mean()) / np.sqrt(len(placements) * (len(placements) - 1))
    return wins.mean(), terms


def distribution(design):
    return stats.t(CLUSTERS - 1) if design == "clustered" else stats.norm()


def critical(design):
    return distribution(design).ppf(0.975)


def kish(weight):
    return weight.sum() ** 2 / (weight**2).sum()


# Intervals.


def score_interval(value, variance_at, z):
    """Every share that is within z of its own standard errors from the value, by root-finding."""

    def excess(share):
        return abs(value - share) - z * np.sqrt(variance_at(share))

    low = optimize.brentq(excess, 0, value - 1e-12) if value > 0 else 0
    high = optimize.brentq(excess, value + 1e-12, 1) if value < 1 else 1
    return np.array([low, high])


def wilson(value, n, z=Z):
    return score_interval(value, lambda share: share * (1 - share) / n, z)


def implied_wilson(value, terms, z=Z, most=np.inf):
    return wilson(value, min(most, value * (1 - value) / (terms @ terms)), z)


def trials(metric, truth, scores):
    """Kish's number of the rows that a binary ratio is over."""
    return kish(WEIGHT[{"accuracy": truth >= 0, "recall": truth == 1, "f1": truth + predicted(scores) > 0}[metric]])


def newcombe(auc, positives, negatives, z=Z):
    """With Hanley and McNeil's variance, and the mean of the two classes' sizes in its numerator."""

    def variance_at(area):
        q1, q2, others = area / (2 - area), 2 * area**2 / (1 + area), (positives + negatives) / 2 - 1
        return (area * (1 - area) + others * (q1 - area**2) + others * (q2 - area**2)) / (positives * negatives)

    return score_interval(auc, variance_at, z)


def on_logit_scale(value, terms, z=Z):
    error = np.linalg.norm(terms) / (value * (1 - value))
    return special.expit(special.logit(value) + np.array([-z, z]) * error)


def on_log_scale(value, terms, z=Z):
    return np.exp(np.log(value) + np.array([-z, z]) * np.linalg.norm(terms) / value)


TABLE_FORMULAS = {
    "f1": lambda tp, fp, fn, tn: 2 * tp / (2 * tp + fp + fn),
    "f2": lambda tp, fp, fn, tn: 5 * tp / (5 * tp + fp + 4 * fn),
    "f1_macro": lambda tp, fp, fn, tn: tp / (2 * tp + fp + fn) + tn / (2 * tn + fp + fn),
    "balanced_accuracy": lambda tp, fp, fn, tn: (tp / (tp + fn) + tn / (tn + fp)) / 2,
    "mcc": lambda tp, fp, fn, tn: (tp * tn - fp * fn) / np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)),
    "kappa": lambda tp, fp, fn, tn: 2 * (tp * tn - fp * fn) / ((tp + fp) * (fp + tn) + (tp + fn) * (fn + tn)),
}


def dirichlet(metric, table):
    """The interval as a function of z, from 200,000 draws."""
    shares = np.random.default_rng(1).dirichlet(np.add(table, 0.5), 200_000)
    draws = TABLE_FORMULAS[metric](*shares.T)
    return lambda z: np.quantile(draws, stats.norm.cdf([-z, z]))


# Tests of a difference. Each gives the difference, its two ends and p.


def wald(gap, error, reference):
    return gap, *(gap + reference.ppf([0.025, 0.975]) * error), 2 * reference.sf(abs(gap) / error)


def mover(a, b, interval_a, interval_b, correlation, reference):
    """The intervals are functions of z. The p is the level at which the nearer end reaches 0."""

    def interval(z):
        (a_low, a_high), (b_low, b_high) = interval_a(z), interval_b(z)
        below = (a - a_low) ** 2 + (b_high - b) ** 2 - 2 * correlation * (a - a_low) * (b_high - b)
        above = (a_high - a) ** 2 + (b - b_low) ** 2 - 2 * correlation * (a_high - a) * (b - b_low)
        return a - b - np.sqrt(below), a - b + np.sqrt(above)

    touching = optimize.brentq(lambda z: interval(z)[0 if a > b else 1], 0.01, 6)
    return a - b, *interval(reference.ppf(0.975)), 2 * reference.sf(touching)


def correlation_of(terms_a, terms_b):
    return terms_a @ terms_b / (np.linalg.norm(terms_a) * np.linalg.norm(terms_b))


# One model.


@pytest.mark.parametrize("confidence", [0.8, 0.95, 0.99])
def test_wilson_for_proportions(confidence):
    truth, pred = labels_of(tp=31, fp=7, fn=12, tn=50)
    content = results(truth, y_pred=pred, confidence=confidence)
    shares = {"precision": (31, 38), "recall": (31, 43), "specificity": (50, 57), "fpr": (7, 57), "npv": (50, 62)}
    for metric, counts in (shares | {"accuracy": (81, 100)}).items():
        assert ends(estimate(content, metric)) == close(stats.binomtest(*counts).proportion_ci(confidence, "wilson"))


@pytest.mark.parametrize("metric", ["f1_macro", "precision_macro", "f1_weighted", "balanced_accuracy"])
def test_averages_over_small_classes_also_hold_the_jackknife_interval(metric):
    truth, scores = multiclass(1, 72, classes=6, skill=2.0)
    value, terms = linearised(metric, truth, scores)
    falls = left_out(MEASURES[metric], truth, scores)
    if metric == "f1_weighted":
        falls *= 71 / 72  # The sum of the weights enters by its slope.
    plain = implied_wilson(value, terms)
    expected = hull(plain, implied_wilson(value + falls.sum(), max(falls, terms, key=np.linalg.norm)))
    assert expected != close(plain)
    assert ends(estimate(results(truth, scores), metric)) == close(expected)


def test_wilson_at_the_implied_n_for_macro_f1_of_large_classes():
    truth, scores = multiclass(1, 600)
    design = {"weight": np.resize(WEIGHT / 10 + 1, 600), "cluster": np.arange(600) % CLUSTERS}
    expected = implied_wilson(*linearised("f1_macro", truth, scores, **design), critical("clustered"))
    assert ends(estimate(results(truth, scores, **design), "f1_macro")) == close(expected)


@pytest.mark.parametrize("metric", ["mcc", "kappa"])
@pytest.mark.parametrize(("skill", "design"), [(1.5, "plain"), (-1.0, "clustered")])
def test_wilson_from_minus_one_to_one(metric, skill, design):
    truth, scores = multiclass(2, ROWS, skill=skill)
    value, terms = linearised(metric, truth, scores, **DESIGNS[design])
    assert np.sign(value) == np.sign(skill)
    expected = 2 * implied_wilson((value + 1) / 2, terms / 2, critical(design)) - 1
    assert ends(estimate(results(truth, scores, **DESIGNS[design]), metric)) == close(expected)


@pytest.mark.parametrize("metric", ["accuracy", "recall", "f1"])
@pytest.mark.parametrize("design", ["weighted", "clustered"])
def test_wilson_for_binary_data_with_weights_or_clusters(metric, design):
    truth, scores = binary(3, ROWS)
    value, terms = linearised(metric, truth, scores, **DESIGNS[design])
    expected = implied_wilson(value, terms, critical(design), trials(metric, truth, scores))
    assert ends(estimate(results(truth, scores, **DESIGNS[design]), metric)) == close(expected)


def test_heavy_rows_that_happen_to_be_right_do_not_narrow_an_interval():
    truth, weight = np.arange(100) % 2, np.where(np.arange(100) < 4, 50.0, 1.0)
    pred = np.where(np.arange(100) >= 80, 1 - truth, truth)
    content = results(truth, y_pred=pred, weight=weight)
    assert ends(estimate(content, "accuracy")) == close(wilson(276 / 296, kish(weight)))
    assert "weights" in [finding["args"].get("kind") for finding in content["findings"]]


def test_no_variance_in_a_proportion():
    truth, pred = labels_of(tp=20, fp=0, fn=0, tn=30)
    content = results(truth, y_pred=pred)
    for metric, counts in {"recall": (20, 20), "fpr": (0, 30), "accuracy": (50, 50)}.items():
        assert estimate(content, metric)["se"] == 0
        assert ends(estimate(content, metric)) == close(stats.binomtest(*counts).proportion_ci(method="wilson"))


def test_no_variance_in_an_average():
    """The mean of three shares is as certain as one share of 3²/Σ(1/support) rows."""
    truth = np.repeat([0, 1, 2], [5, 10, 30])
    content = results(truth, 0.1 + 0.7 * np.eye(3)[truth])
    expected = wilson(1, 9 / (1 / 5 + 1 / 10 + 1 / 30))
    for metric in ("f1_macro", "roc_auc_macro", "average_precision_macro"):
        assert ends(estimate(content, metric)) == close(expected)
    assert ends(estimate(content, "mcc")) == close(2 * expected - 1)


@pytest.mark.parametrize(("design", "n"), [("weighted", kish(WEIGHT)), ("clustered", CLUSTERS)])
def test_no_variance_with_weights_or_clusters(design, n):
    truth, _ = binary(4, ROWS)
    content = results(truth, y_pred=truth, **DESIGNS[design])
    assert ends(estimate(content, "accuracy")) == close(wilson(1, n, critical(design)))


def test_no_variance_in_a_loss():
    """A share of rows up to Wilson's bound for none in 40 could have the best loss, or the worst."""
    truth = np.arange(40) % 2
    content = results(truth, np.where(truth == 1, 0.75, 0.25))
    unseen = wilson(0, 40)[1]
    for metric, loss, worst in [("brier", 0.25**2, 1), ("log_loss", -np.log(0.75), -np.log(np.finfo(float).eps))]:
        assert ends(estimate(content, metric)) == close([(1 - unseen) * loss, (1 - unseen) * loss + unseen * worst])


@pytest.mark.parametrize("metric", TABLE_FORMULAS)
@pytest.mark.parametrize(
    ("table", "confidence"), [((45, 12, 20, 123), 0.95), ((4, 1, 2, 30), 0.95), ((60, 9, 5, 14), 0.8)]
)
def test_dirichlet(metric, table, confidence):
    """The tolerance is for the noise of 4,000 draws. A 15% change in width moves an end twice as far."""
    truth, pred = labels_of(*table)
    low, high = dirichlet(metric, table)(stats.norm.ppf((1 + confidence) / 2))
    found = estimate(results(truth, y_pred=pred, positive=1, confidence=confidence), metric)
    assert found["method"] == "dirichlet"
    assert ends(found) == pytest.approx((low, high), abs=0.035 * (high - low))


def test_dirichlet_reaches_a_perfect_score():
    truth, pred = labels_of(tp=20, fp=0, fn=0, tn=30)
    low, _ = dirichlet("f1", (20, 0, 0, 30))(Z)
    found = estimate(results(truth, y_pred=pred), "f1")
    assert found["low"] == pytest.approx(low, abs=0.07 * (1 - low))
    assert found["high"] == 1


@pytest.mark.parametrize(("ties", "confidence"), [(False, 0.95), (True, 0.9)])
def test_delong_on_the_logit_scale(ties, confidence):
    truth = np.repeat([1, 0], [30, 90])  # The smallest class that is not sparse.
    scores = scores_for(truth, 5, ties=ties)
    expected = on_logit_scale(*delong(truth, scores), stats.norm.ppf((1 + confidence) / 2))
    assert ends(estimate(results(truth, scores, confidence=confidence), "roc_auc")) == close(expected)


def test_delong_with_weights():
    truth, scores = binary(6, 100, share=0.5)
    weight = np.random.default_rng(6).uniform(0.5, 2, 100)
    auc, terms = linearised("roc_auc", truth, scores, weight)
    size = np.bincount(truth)[truth]
    expected = on_logit_scale(auc, terms * np.sqrt(size / (size - 1)))
    assert ends(estimate(results(truth, scores, weight=weight), "roc_auc")) == close(expected)


@pytest.mark.parametrize(
    ("sizes", "seed", "wider"),
    [
        ((8, 90), 0, ("newcombe", "newcombe")),
        ((8, 90), 1, ("delong", "delong")),
        ((29, 60), 4, ("newcombe", "delong")),
        ((60, 12), 1, ("newcombe", "newcombe")),
    ],
)
def test_a_sparse_auc_takes_the_wider_of_delong_and_newcombe_at_each_end(sizes, seed, wider):
    truth = np.repeat([1, 0], sizes)
    scores = scores_for(truth, seed)
    auc, terms = delong(truth, scores)
    both = {"delong": on_logit_scale(auc, terms), "newcombe": newcombe(auc, *sizes)}
    widest = hull(*both.values())
    assert widest == (both[wider[0]][0], both[wider[1]][1]), "the data no longer make this case"
    assert ends(estimate(results(truth, scores, positive=1), "roc_auc")) == close(widest)


@pytest.mark.parametrize("sizes", [(6, 20), (40, 70)])
def test_perfect_areas(sizes):
    truth = np.repeat([1, 0], sizes)
    content = results(truth, np.linspace(0.9, 0.1, len(truth)))
    assert ends(estimate(content, "roc_auc")) == close(newcombe(1, *sizes))
    assert ends(estimate(content, "average_precision")) == close(wilson(1, sizes[0]))


def test_auc_of_a_constant_score():
    truth = np.repeat([1, 0], [40, 70])
    assert ends(estimate(results(truth, np.full(110, 0.3)), "roc_auc")) == close(newcombe(0.5, 40, 70))


def test_auc_in_few_clusters():
    """A class counts for no more rows than there are clusters, so it is sparse."""
    truth, scores = binary(7, ROWS, share=0.5)
    z = critical("clustered")
    auc, terms = linearised("roc_auc", truth, scores, **DESIGNS["clustered"])
    lows, highs = np.transpose([on_logit_scale(auc, terms, z), newcombe(auc, CLUSTERS, CLUSTERS, z)])
    assert ends(estimate(results(truth, scores, **DESIGNS["clustered"]), "roc_auc")) == close([min(lows), max(highs)])


@pytest.mark.parametrize(
    ("make", "metric", "design"),
    [
        (multiclass, "average_precision_macro", "weighted"),
        (multiclass, "roc_auc_macro", "clustered"),
        (multilabel, "average_precision_weighted", "clustered"),
        (multilabel, "roc_auc_micro", "weighted"),
    ],
)
def test_areas_on_the_logit_scale(make, metric, design):
    truth, scores = make(8, ROWS)
    expected = on_logit_scale(*linearised(metric, truth, scores, **DESIGNS[design]), critical(design))
    assert ends(estimate(results(truth, scores, **DESIGNS[design]), metric)) == close(expected)


@pytest.mark.parametrize("design", DESIGNS)
def test_a_sparse_ap_also_holds_the_interval_of_a_share_of_the_positives(design):
    truth, scores = binary(8, ROWS)
    value, terms = linearised("average_precision", truth, scores, **DESIGNS[design])
    positives = {"plain": truth.sum(), "weighted": kish(WEIGHT[truth == 1])}.get(design, CLUSTERS)
    as_share = [np.sqrt(value * (1 - value) / positives)]
    expected = hull(*(on_logit_scale(value, each, critical(design)) for each in (terms, as_share)))
    assert ends(estimate(results(truth, scores, **DESIGNS[design]), "average_precision")) == close(expected)


def test_ap_of_thirty_positives_is_on_the_logit_scale_alone():
    truth = np.repeat([1, 0], [30, 40])
    scores = scores_for(truth, 8, skill=2.0)
    expected = on_logit_scale(*linearised("average_precision", truth, scores))
    assert ends(estimate(results(truth, scores), "average_precision")) == close(expected)


@pytest.mark.parametrize("ties", [False, True])
def test_macro_ap_is_corrected_by_the_jackknife(ties):
    truth, scores = multiclass(8, ROWS, ties=ties)
    measure = MEASURES["average_precision_macro"]
    value, falls = measure(truth, scores, None), left_out(measure, truth, scores)
    expected = hull(on_logit_scale(value, falls), on_logit_scale(value + falls.sum(), falls))
    assert ends(estimate(results(truth, scores), "average_precision_macro")) == close(expected)


def test_the_baseline_of_ap_is_the_mean_over_all_rankings():
    rankings = [np.isin(range(9), places) for places in combinations(range(9), 3)]
    expected = np.mean([sk.average_precision_score(truth, np.arange(9)) for truth in rankings])
    baselines = results(rankings[0].astype(int), np.linspace(0.1, 0.9, 9))["baselines"]
    assert [each["value"] for each in baselines if each["metric"] == "average_precision"] == close([expected])


def test_macro_auc_averages_the_delong_terms_of_the_classes():
    truth, scores = multiclass(9)
    areas, terms = zip(*(delong(truth == label, scores[:, label]) for label in range(4)), strict=True)
    expected = on_logit_scale(np.mean(areas), np.mean(terms, axis=0))
    assert ends(estimate(results(truth, scores), "roc_auc_macro")) == close(expected)


@pytest.mark.parametrize("metric", ["log_loss", "brier"])
@pytest.mark.parametrize(
    ("make", "design"), [(binary, "plain"), (binary, "weighted"), (multiclass, "plain"), (multiclass, "clustered")]
)
def test_losses_on_the_log_scale(metric, make, design):
    truth, scores = make(10, ROWS)
    expected = on_log_scale(*linearised(metric, truth, scores, **DESIGNS[design]), critical(design))
    assert ends(estimate(results(truth, scores, **DESIGNS[design]), metric)) == close(expected)


@pytest.mark.parametrize("design", DESIGNS)
def test_calibration_bins(design):
    truth, scores = binary(11, ROWS)
    weight, bins = DESIGNS[design].get("weight", np.ones(ROWS)), np.digitize(scores, np.arange(1, 10) / 10, right=True)
    (calibration,) = results(truth, scores, **DESIGNS[design])["calibrations"]
    for found, at in zip(calibration["bins"], np.unique(bins), strict=True):
        rows = bins == at
        n = min(kish(weight[rows]), CLUSTERS) if design == "clustered" else kish(weight[rows])
        assert ends(found) == close(wilson(np.average(truth[rows], weights=weight[rows]), n, critical(design)))


# Two models.


@pytest.mark.parametrize(
    ("only_a", "only_b", "confidence"),
    [(21, 8, 0.95), (2, 9, 0.9), (6, 0, 0.95), (5, 0, 0.95), (5, 5, 0.95), (0, 0, 0.95)],
)
def test_mcnemar_with_agresti_min(only_a, only_b, confidence):
    """The interval is Wald's, after half a row is added to each cell of the table of who was right."""
    table = [60, only_a, only_b, 15]
    right_a, right_b = np.repeat([1, 1, 0, 0], table), np.repeat([1, 0, 1, 0], table)
    truth = np.arange(sum(table)) % 2
    pred = {"a": np.where(right_a, truth, 1 - truth), "b": np.where(right_b, truth, 1 - truth)}
    n = sum(table) + 2
    share_a, share_b = (only_a + 0.5) / n, (only_b + 0.5) / n
    error = np.sqrt((share_a + share_b - (share_a - share_b) ** 2) / n)
    low, high = stats.norm.interval(confidence, share_a - share_b, error)
    p = stats.binomtest(only_a, only_a + only_b).pvalue if only_a + only_b else 1
    if p >= 1 - confidence:  # The interval must not contradict the exact test.
        low, high = min(low, 0), max(high, 0)
    found = comparison(results(truth, y_pred=pred, confidence=confidence), "accuracy", "mcnemar")
    assert outcome(found) == close([(only_a - only_b) / sum(table), low, high, p])


def check_paired_mover(metric, truth, a, b, design):
    (value_a, terms_a), (value_b, terms_b) = (linearised(metric, truth, each, **DESIGNS[design]) for each in (a, b))
    correlation = correlation_of(terms_a, terms_b)
    assert correlation > 0.4
    if metric == "f1":
        intervals = [
            partial(implied_wilson, *each, most=trials(metric, truth, scores))
            for *each, scores in ((value_a, terms_a, a), (value_b, terms_b, b))
        ]
    else:
        intervals = [
            partial(implied_wilson, value, left_out(MEASURES[metric], truth, scores))
            for value, scores in ((value_a, a), (value_b, b))
        ]
    found = comparison(results(truth, {"a": a, "b": b}, **DESIGNS[design]), metric, "mover")
    assert outcome(found) == close(mover(value_a, value_b, *intervals, correlation, distribution(design)))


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
    (value_a, terms_a), (value_b, terms_b) = (linearised("f1", truth, each) for each in (a, b))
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
    (truth_a, a), (truth_b, b) = binary(16, 150), binary(17, 200, skill=1.8)
    content = results(np.append(truth_a, truth_b), np.append(a, b), model=np.repeat(["a", "b"], [150, 200]))
    first, second = delong(truth_a, a), delong(truth_b, b)
    intervals = partial(on_logit_scale, *first), partial(on_logit_scale, *second)
    expected = mover(first[0], second[0], *intervals, 0, stats.norm)
    assert outcome(comparison(content, "roc_auc", "unpaired")) == close(expected)


def test_paired_delong():
    truth, a, b = rivals(18, rows=200)
    (auc_a, terms_a), (auc_b, terms_b) = delong(truth, a), delong(truth, b)
    expected = wald(auc_a - auc_b, np.linalg.norm(terms_a - terms_b), stats.norm)
    assert outcome(comparison(results(truth, {"a": a, "b": b}), "roc_auc", "delong")) == close(expected)


@pytest.mark.parametrize(
    ("metric", "design"), [("log_loss", "plain"), ("accuracy", "weighted"), ("accuracy", "clustered")]
)
def test_difference_of_influences(metric, design):
    truth, a, b = rivals(19)
    (value_a, terms_a), (value_b, terms_b) = (linearised(metric, truth, each, **DESIGNS[design]) for each in (a, b))
    expected = wald(value_a - value_b, np.linalg.norm(terms_a - terms_b), distribution(design))
    content = results(truth, {"a": a, "b": b}, primary=metric, **DESIGNS[design])
    assert outcome(comparison(content, metric, "influence")) == close(expected)


@pytest.mark.parametrize(("sizes", "skill"), [((12, 90), 1.3), ((60, 90), 3.5)], ids=["sparse", "near perfect"])
def test_an_auc_difference_that_few_rows_make_has_few_degrees_of_freedom(sizes, skill):
    truth = np.repeat([1, 0], sizes)
    a, b = scores_for(truth, 1, skill), scores_for(truth, 2, skill)
    (auc_a, terms_a), (auc_b, terms_b) = delong(truth, a), delong(truth, b)
    expected = wald(auc_a - auc_b, np.linalg.norm(terms_a - terms_b), stats.t(tail_df(terms_a - terms_b)))
    assert outcome(comparison(results(truth, {"a": a, "b": b}), "roc_auc", "delong")) == close(expected)


def test_an_auc_difference_in_few_clusters():
    truth, a, b = rivals(19)
    (auc_a, terms_a), (auc_b, terms_b) = (linearised("roc_auc", truth, each, **DESIGNS["clustered"]) for each in (a, b))
    reference = stats.t(tail_df(terms_a - terms_b))
    expected = wald(auc_a - auc_b, np.linalg.norm(terms_a - terms_b), reference)
    assert outcome(
        comparison(results(truth, {"a": a, "b": b}, **DESIGNS["clustered"]), "roc_auc", "influence")
    ) == close(expected)


def test_a_sparse_ap_difference_uses_the_jackknife():
    truth, a, b = rivals(19)
    measure = MEASURES["average_precision"]
    falls = left_out(measure, truth, a) - left_out(measure, truth, b)
    expected = wald(measure(truth, a, None) - measure(truth, b, None), np.linalg.norm(falls), stats.t(truth.sum() - 1))
    assert outcome(comparison(results(truth, {"a": a, "b": b}), "average_precision", "influence")) == close(expected)


# Folds and data sets.


def by_group(metric, truth, scores, group):
    return np.array([MEASURES[metric](truth[group == at], scores[group == at], None) for at in np.unique(group)])


def corrected_error(values, folds):
    """Nadeau and Bengio's, in which 1/(k-1) is the ratio of test rows to training rows."""
    return np.sqrt(values.var(ddof=1) * (1 / len(values) + 1 / (folds - 1)))


@pytest.mark.parametrize("repeats", [1, 3])
def test_corrected_t_over_folds(repeats):
    truth, a, b = rivals(20, rows=600)
    resample = np.arange(600) % (5 * repeats)
    content = results(truth, {"a": a, "b": b}, fold=resample % 5, repeat=resample // 5)
    reference = stats.t(5 * repeats - 1)
    for metric in ("accuracy", "f1", "roc_auc"):
        of_a, of_b = by_group(metric, truth, a, resample), by_group(metric, truth, b, resample)
        expected = wald((of_a - of_b).mean(), corrected_error(of_a - of_b, 5), reference)
        assert outcome(comparison(content, metric, "corrected_t")) == close(expected)
        _, low, high, _ = wald(of_a.mean(), corrected_error(of_a, 5), reference)
        assert ends(estimate(content, metric, model="a", by="fold", across="mean")) == close([low, high])


@pytest.mark.parametrize("metric", ["f1", "roc_auc", "log_loss"])
def test_mean_over_data_sets(metric):
    truth, scores = binary(21, 400)
    dataset = np.arange(400) % 4
    expected = stats.ttest_1samp(by_group(metric, truth, scores, dataset), 0).confidence_interval(0.9)
    content = results(truth, scores, dataset=dataset, confidence=0.9)
    assert ends(estimate(content, metric, by="dataset", across="mean")) == close(expected)


def test_f_of_mean_precision_and_recall_over_data_sets():
    """By the delta method."""
    truth, scores = binary(22, 500)
    dataset = np.arange(500) % 5
    tables = [(truth[dataset == at], predicted(scores[dataset == at])) for at in range(5)]
    pairs = np.array([[sk.precision_score(*table), sk.recall_score(*table)] for table in tables])
    precision, recall = pairs.mean(axis=0)
    slopes = 2 * np.array([recall, precision]) ** 2 / (precision + recall) ** 2
    error = np.sqrt(slopes @ np.cov(pairs.T) @ slopes / 5)
    expected = stats.t.interval(0.95, 4, stats.hmean([precision, recall]), error)
    content = results(truth, scores, dataset=dataset)
    assert ends(estimate(content, "f1", by="dataset", across="harmonic")) == close(expected)


def test_folds_that_agree_exactly_borrow_the_interval_of_all_rows():
    truth, pred = labels_of(tp=8, fp=2, fn=3, tn=12)
    content = results(np.tile(truth, 4), y_pred=np.tile(pred, 4), fold=np.repeat(np.arange(4), 25))
    assert ends(estimate(content, "accuracy", by="fold", across="mean")) == close(wilson(0.8, 100))
