"""Both ends of every kind of interval, against the calculations of `reference_intervals.py`."""

from itertools import combinations

import numpy as np
import pytest
from helpers import binary, comparison, estimate, multiclass, multilabel, scores_for
from reference_intervals import (
    CLUSTERS,
    DESIGNS,
    MEASURES,
    ROWS,
    TABLE_FORMULAS,
    WEIGHT,
    Z,
    close,
    critical,
    delong,
    dirichlet,
    ends,
    hull,
    implied_wilson,
    kish,
    labels_of,
    left_out,
    linearised,
    newcombe,
    on_log_scale,
    on_logit_scale,
    outcome,
    predicted,
    results,
    rivals,
    trials,
    wald,
    wilson,
)
from scipy import stats
from sklearn import metrics as sk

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
    truth = np.arange(100) % 2
    weight = np.where(np.arange(100) < 4, 50.0, 1.0)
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
    value = measure(truth, scores, None)
    falls = left_out(measure, truth, scores)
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


def design_effect(metric, truth, scores, rows):
    """A rate's variance in clusters, over that of a proportion of as many independent rows."""
    rate, terms = linearised(metric, truth, scores, **DESIGNS["clustered"])
    return (terms @ terms) * kish(WEIGHT[rows]) / (rate * (1 - rate))


@pytest.mark.parametrize("design", DESIGNS)
def test_calibration_bins(design):
    truth, scores = binary(11, ROWS)
    weight = DESIGNS[design].get("weight", np.ones(ROWS))
    bins = np.digitize(scores, np.arange(1, 10) / 10, right=True)
    (calibration,) = results(truth, scores, **DESIGNS[design])["calibrations"]
    on_accuracy = design_effect("accuracy", truth, scores, truth >= 0)
    on_precision = design_effect("precision", truth, scores, predicted(scores) == 1)
    for found, at in zip(calibration["bins"], np.unique(bins), strict=True):
        rows = bins == at
        n = kish(weight[rows])
        if design == "clustered":
            n = np.clip(n / max(1, on_accuracy, on_precision), 1, CLUSTERS)
        assert ends(found) == close(wilson(np.average(truth[rows], weights=weight[rows]), n, critical(design)))


# Folds and data sets.


def by_group(metric, truth, scores, group):
    """The metric's value in each group."""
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
        of_a = by_group(metric, truth, a, resample)
        of_b = by_group(metric, truth, b, resample)
        expected = wald((of_a - of_b).mean(), corrected_error(of_a - of_b, 5), reference)
        assert outcome(comparison(content, metric, "corrected_t")) == close(expected)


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


def test_data_sets_that_agree_exactly_borrow_the_interval_of_all_rows():
    truth, pred = labels_of(tp=8, fp=2, fn=3, tn=12)
    content = results(np.tile(truth, 4), y_pred=np.tile(pred, 4), dataset=np.repeat(np.arange(4), 25))
    assert ends(estimate(content, "accuracy", by="dataset", across="mean")) == close(wilson(0.8, 100))
