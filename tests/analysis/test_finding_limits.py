"""Each finding on both sides of the limit that docs/reference/findings.md gives it."""

import numpy as np
import pytest
from helpers import binary, codes, scores_for
from scipy import stats
from sklearn import metrics as sk

import reportgen
from reportgen.core.distributions import fisher_tail


def rows(tp, fn, fp, tn):
    """The truth and the predictions that have these counts."""
    return np.repeat([1, 1, 0, 0], [tp, fn, fp, tn]), np.repeat([1, 0, 1, 0], [tp, fn, fp, tn])


def in_groups(**counts):
    """The truth, the predictions and the group of each row, from each group's TP, FN, FP and TN."""
    truth, pred = np.hstack([rows(*each) for each in counts.values()])
    return truth, pred, np.repeat(list(counts), [sum(each) for each in counts.values()])


def findings(code, *arguments, **options):
    """One code's findings, each as its arguments and its level."""
    content = reportgen.evaluate(*arguments, **options).to_dict()
    return [each["args"] | {"level": each["level"]} for each in content["findings"] if each["code"] == code]


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ((25, 5, 5, 55), [{"kind": "classes", "rows": 30, "classes": ["1"], "count": 1, "level": "warning"}]),
        ((26, 5, 0, 55), []),
        ((38, 2, 2, 58), [{"kind": "errors", "model": "m", "errors": 4, "level": "note"}]),
    ],
)
def test_a_sample_is_small_with_thirty_rows_of_a_class_or_under_five_errors(counts, expected):
    truth, pred = rows(*counts)
    assert findings("small_sample", truth, {"m": pred}) == expected


@pytest.mark.parametrize(("misses", "expected"), [(150, []), (3, [4])])
def test_errors_are_counted_as_rows_at_any_prevalence(misses, expected):
    found = findings("small_sample", *rows(500 - misses, misses, 1, 499), prevalence=0.001)
    assert [each["errors"] for each in found] == expected


@pytest.mark.parametrize(("clusters", "expected"), [(29, ["clusters"]), (30, [])])
def test_under_thirty_clusters_are_a_small_sample(clusters, expected):
    found = findings("small_sample", *rows(80, 20, 20, 80), cluster=np.arange(200) % clusters)
    assert [each["kind"] for each in found] == expected


@pytest.mark.parametrize(("size", "heavy", "is_small"), [(100, 6, False), (100, 7, True), (600, 7, False)])
def test_weights_make_a_sample_small_under_half_of_its_rows_and_under_a_thousand(size, heavy, is_small):
    weight = np.tile([heavy, 1, 1, 1, 1], size)
    effective = weight.sum() ** 2 / (weight**2).sum()
    assert (effective < min(len(weight) / 2, 1000)) == is_small

    found = findings("small_sample", *rows(2 * size, size, size, size), weight=weight)

    assert [each["rows"] for each in found] == ([round(effective)] if is_small else [])


@pytest.mark.parametrize(("seeds", "expected"), [(2, ["warning"]), (3, ["note"]), (4, [])])
def test_two_or_three_seeds_are_few(seeds, expected):
    truth, _ = binary(0, rows=100)
    scores = np.concatenate([scores_for(truth, seed) for seed in range(seeds)])
    found = findings("few_seeds", np.tile(truth, seeds), y_score=scores, seed=np.arange(seeds).repeat(100))
    assert [each["level"] for each in found] == expected


@pytest.mark.parametrize(
    ("counts", "primary", "expected"),
    [
        ((100, 110, 10, 780), "f1", []),  # Accuracy flatters, but the classes are 79% and 21%.
        ((152, 38, 162, 648), "f1", ["note"]),  # 81%, and both classes have a recall of 0.8.
        ((152, 38, 162, 648), "accuracy", ["warning"]),
        ((122, 68, 162, 648), "f1", ["note"]),  # Accuracy is 0.049 over balanced accuracy,
        ((121, 69, 162, 648), "f1", ["warning"]),  # and here 0.051.
    ],
)
def test_imbalance_is_a_warning_where_accuracy_flatters_or_decides(counts, primary, expected):
    found = findings("imbalanced", *rows(*counts), primary=primary)
    assert [each["level"] for each in found] == expected


@pytest.mark.parametrize(("rare", "missed", "is_raised"), [(39, 20, True), (41, 20, False), (39, 2, False)])
def test_classes_that_differ_fivefold_are_imbalanced_if_accuracy_flatters(rare, missed, is_raised):
    truth = np.repeat([0, 1, 2], [rare, 200, 200])
    pred = np.where(np.arange(len(truth)) < missed, 1, truth)
    assert bool(findings("imbalanced", truth, pred)) == is_raised


@pytest.mark.parametrize(("flagged", "threshold", "expected"), [(9, None, [9]), (10, None, []), (9, 0.5, [])])
def test_a_default_threshold_flags_too_little_under_a_tenth_of_the_positives(flagged, threshold, expected):
    truth, pred = rows(flagged - 3, 103 - flagged, 3, 200)
    found = findings("flags_too_little", truth, y_score=0.1 + 0.2 * truth + 0.5 * pred, threshold=threshold)
    assert [each["count"] for each in found] == expected


def test_light_weights_are_not_rounded_to_no_flags():
    truth, pred = rows(9, 491, 0, 500)
    (found,) = findings("flags_too_little", truth, y_score=0.1 + 0.2 * truth + 0.5 * pred, prevalence=0.01)
    assert (found["count"], found["rows"]) == pytest.approx((10 * 9 / 500, 10))


def test_copies_of_a_row_in_a_cluster_are_no_more_evidence_on_calibration():
    random = np.random.default_rng(0)
    risk = random.random(100)
    truth = random.random(100) < risk
    (once,) = reportgen.evaluate(truth, y_score=risk).to_dict()["calibrations"]

    copied = reportgen.evaluate(truth.repeat(20), y_score=risk.repeat(20), cluster=np.arange(100).repeat(20)).to_dict()

    (calibration,) = copied["calibrations"]
    assert "miscalibrated" not in codes(copied)
    assert calibration["ece_by_chance"] == pytest.approx(once["ece_by_chance"], rel=0.05)
    for end in ("low", "high"):
        expected = [each[end] for each in once["bins"]]
        assert [each[end] for each in calibration["bins"]] == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize(("clustered", "is_raised"), [(True, False), (False, True)])
def test_clusters_that_share_a_class_can_miss_the_share_of_positives_by_chance(clustered, is_raised):
    # The probabilities are right where half are positive, and 35 of 60 clusters are: a likely draw.
    cluster = np.arange(60).repeat(40)
    truth = cluster < 35
    log_odds = np.random.default_rng(0).normal(truth - 0.5)

    found = findings(
        "miscalibrated", truth, y_score=1 / (1 + np.exp(-log_odds)), cluster=cluster if clustered else None
    )

    assert bool(found) == is_raised


@pytest.mark.parametrize(
    ("size", "positives", "is_raised"),
    [
        (2000, 53, True),
        (2000, 54, False),
        (20_000, 530, True),
        (20_000, 540, False),
        (1000, 21, True),
        (1000, 22, False),
    ],
)
def test_a_mean_risk_is_off_by_half_as_much_again_and_three_standard_errors(size, positives, is_raised):
    claimed, observed = 0.04, positives / size
    assert (claimed >= 1.5 * observed and claimed - observed > 3 * np.sqrt(claimed / size)) == is_raised
    truth = np.arange(size) < positives

    found = findings("miscalibrated", truth, y_score=np.full(size, claimed))

    assert [each["observed"] for each in found] == pytest.approx([observed] if is_raised else [])


@pytest.mark.parametrize(
    ("size", "wrong_in_training", "wrong_in_test", "is_raised"),
    [(2000, 100, 202, True), (2000, 100, 198, False), (2000, 202, 100, False), (50, 5, 10, False)],
)
def test_a_gap_to_the_training_rows_is_five_points_and_beyond_chance(size, wrong_in_training, wrong_in_test, is_raised):
    half = size // 2
    truth, pred, split = in_groups(
        train=(half - wrong_in_training, wrong_in_training, 0, half),
        test=(half - wrong_in_test, wrong_in_test, 0, half),
    )
    assert bool(findings("train_test_gap", truth, pred, split=split, primary="accuracy")) == is_raised


@pytest.mark.parametrize("metric", ["recall", "fpr"])
@pytest.mark.parametrize(
    ("fewer", "more", "is_raised"),
    [(2000, 2510, True), (2000, 2490, False), (200, 410, True), (200, 390, False), (5, 57, True), (5, 53, False)],
)
def test_errors_are_unequal_by_five_points_or_by_half_a_point_where_they_double(metric, fewer, more, is_raised):
    def counts(errors):
        return (10_000 - errors, errors, 10, 90) if metric == "recall" else (90, 10, errors, 10_000 - errors)

    truth, pred, site = in_groups(good=counts(fewer), bad=counts(more))

    found = findings("unequal_errors", truth, pred, slice={"site": site})

    named = [(each["metric"], each["group"], each["other_group"]) for each in found]
    assert named == ([(metric, "bad", "good")] if is_raised else [])


@pytest.mark.parametrize(("hits", "is_raised"), [(63, True), (64, False)])
def test_unequal_errors_allow_for_every_pair_and_both_rates(hits, is_raised):
    confidence = 1 - 0.05 / (3 * 2)
    low_of_good = stats.binomtest(80, 100).proportion_ci(confidence, method="wilson").low
    high_of_bad = stats.binomtest(hits, 100).proportion_ci(confidence, method="wilson").high
    assert (0.8 - hits / 100 > np.hypot(0.8 - low_of_good, high_of_bad - hits / 100)) == is_raised
    truth, pred, site = in_groups(good=(80, 20, 10, 90), fair=(75, 25, 10, 90), bad=(hits, 100 - hits, 10, 90))

    assert bool(findings("unequal_errors", truth, pred, slice={"site": site})) == is_raised


@pytest.mark.parametrize(("positives", "is_raised"), [(1, False), (2, True)])
def test_a_tiny_slice_s_misses_must_be_unlikely_by_the_exact_test(positives, is_raised):
    assert (stats.fisher_exact([[950, 50], [0, positives]], "greater").pvalue < 0.025 / 2) == is_raised
    truth, pred, site = in_groups(large=(950, 50, 100, 900), tiny=(0, positives, 1, 9))

    assert bool(findings("unequal_errors", truth, pred, slice={"site": site})) == is_raised


@pytest.mark.parametrize(("positives", "is_clear"), [(1, False), (2, True)])
def test_the_gap_to_a_tiny_slice_is_clear_only_by_the_exact_test(positives, is_clear):
    assert (stats.fisher_exact([[950, 50], [0, positives]], "greater").pvalue < 0.025) == is_clear
    truth, pred, site = in_groups(large=(950, 50, 100, 900), tiny=(0, positives, 1, 9))

    gaps = reportgen.evaluate(truth, pred, slice={"site": site}).to_dict()["gaps"]

    assert [gap["low"] > 0 for gap in gaps if gap["metric"] == "recall"] == [is_clear]


def test_fisher_s_tail_is_scipy_s():
    random = np.random.default_rng(0)
    for trials in random.permuted([[5, 8], [1, 100_000], [29, 3000]] * 10, axis=1):
        successes = random.binomial(trials, random.random(2))
        table = np.column_stack([successes, trials - successes])
        tail = fisher_tail(successes[0], trials[0], successes[1], trials[1])
        assert tail == pytest.approx(stats.fisher_exact(table, "greater").pvalue)


def test_a_tiny_slice_does_not_hide_the_gap_between_two_large_ones():
    truth, pred, site = in_groups(good=(990, 10, 100, 900), bad=(960, 40, 100, 900), tiny=(0, 1, 1, 9))
    found = findings("unequal_errors", truth, pred, slice={"site": site})
    assert [(each["group"], each["other_group"]) for each in found] == [("bad", "good")]


@pytest.mark.parametrize(("errors", "expected"), [(310, ["bad"]), (290, [])])
def test_a_weak_slice_is_a_point_under_the_whole(errors, expected):
    # Balanced accuracy is 0.99 in one half, and 0.969 or 0.971 in the other.
    truth, pred, site = in_groups(good=(9900, 100, 100, 9900), bad=(10_000 - errors, errors, errors, 10_000 - errors))
    found = findings("weak_slice", truth, pred, slice={"site": site})
    assert [each["group"] for each in found] == expected


@pytest.mark.parametrize(("errors", "is_raised"), [(130, True), (118, False)])
def test_one_of_two_halves_is_weak_where_a_test_of_two_proportions_says_so(errors, is_raised):
    table = [[2 * errors, 1000 - 2 * errors], [200, 800]]
    assert (2 * stats.chi2_contingency(table, correction=False).pvalue < 0.05) == is_raised
    truth, pred, site = in_groups(good=(400, 100, 100, 400), bad=(500 - errors, errors, errors, 500 - errors))

    assert bool(findings("weak_slice", truth, pred, slice={"site": site})) == is_raised


@pytest.mark.parametrize(("false_alarms", "level"), [(14, "note"), (60, "warning")])
def test_metrics_that_disagree_are_a_warning_if_the_other_lead_is_clear(false_alarms, level):
    truth, careful = rows(90, 10, 0, 900)
    _, eager = rows(100, 0, false_alarms, 900 - false_alarms)

    (found,) = findings("metrics_disagree", truth, {"careful": careful, "eager": eager}, primary="recall")

    assert (found["model"], found["other"], found["level"], found["kind"]) == ("eager", "careful", level, "plain")
    assert found["other_value"] == pytest.approx(sk.f1_score(truth, careful))
    assert found["other_against"] == pytest.approx(sk.f1_score(truth, eager))


def test_metrics_disagree_by_the_test_of_their_own_class():
    truth, careful = rows(40, 60, 0, 900)
    _, eager = rows(100, 0, 75, 825)

    (found,) = findings("metrics_disagree", truth, {"careful": careful, "eager": eager}, primary="f1[0]")

    assert (found["model"], found["other"], found["level"]) == ("careful", "eager", "warning")


def test_a_doubt_about_how_the_data_was_read_is_the_first_warning():
    truth = ["cat"] * 9 + ["Cat"] + ["dog"] * 10
    pred = ["cat", "dog"] * 10
    content = reportgen.evaluate(truth, pred).to_dict()
    warnings = [each["code"] for each in content["findings"] if each["level"] == "warning"]
    assert warnings[0] == "assumed"
    assert "small_sample" in warnings[1:]


def test_each_fold_in_which_a_metric_has_no_value_is_named():
    truth = np.array([0, 1] * 10 + [0] * 40)
    report = reportgen.evaluate(truth, y_score=np.tile([0.2, 0.7, 0.6, 0.9], 15), fold=np.arange(60) // 20)

    (finding,) = [each for each in report.to_dict()["findings"] if "groups" in each["args"]]

    assert finding["args"]["groups"] == ["1", "2"]
    assert "roc_auc" in finding["args"]["metrics"]
