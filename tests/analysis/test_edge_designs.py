"""Intervals, tests and baselines at the edges: two groups, no scatter, or wins that point both ways."""

import numpy as np
import pytest
from helpers import binary, comparison, estimate, multiclass, multilabel, scores_for
from scipy import stats
from sklearn import metrics as sk

import reportgen

TRUTH = np.arange(400) % 2
ROW = np.arange(400)


def test_a_mean_over_two_data_sets_has_a_t_interval():
    pred = TRUTH ^ ((ROW < 80) | (ROW >= 316))
    accuracies = [120 / 200, 116 / 200]

    content = reportgen.evaluate(TRUTH, pred, dataset=ROW // 200).to_dict()

    mean = estimate(content, "accuracy", by="dataset", across="mean")
    expected = stats.t.interval(0.95, 1, np.mean(accuracies), stats.sem(accuracies))
    assert (mean["low"], mean["high"]) == pytest.approx(expected)


@pytest.mark.parametrize("order", [1, -1])
def test_clear_wins_that_point_both_ways_decide_nothing(order):
    models = [("a", TRUTH ^ (ROW < 60)), ("b", TRUTH ^ (ROW >= 360))][::order]

    content = reportgen.evaluate(TRUTH, dict(models), dataset=ROW // 200, primary="accuracy").to_dict()

    test = comparison(content, "accuracy", "each_dataset")
    assert max(each["p"] for each in test["sets"]) < 0.001
    assert (test["p"], content["verdict"]["decided"]) == (1, False)


def test_seeds_of_models_that_never_differ_get_the_interval_of_uncorrelated_ones():
    pred = np.tile(TRUTH ^ (ROW < 40), 3)
    low, high = stats.binomtest(360, 400).proportion_ci(method="wilson")
    arm = np.hypot(0.9 - low, high - 0.9)

    content = reportgen.evaluate(np.tile(TRUTH, 3), {"a": pred, "b": pred}, seed=np.arange(3).repeat(400)).to_dict()

    test = comparison(content, "accuracy", "seeds")
    assert (test["low"], test["high"]) == pytest.approx((-arm, arm))


def test_a_model_with_one_seed_adds_no_scatter(write, metrics):
    runs = np.array([TRUTH ^ np.isin(ROW, range(10, end)) for end in (40, 80, 120)])
    lone = TRUTH ^ (ROW < 20)
    columns = {"model": ["seeded"] * 1200 + ["lone"] * 400, "seed": np.repeat([1, 2, 3, 1], 400)}
    data = write(columns | {"y_true": np.tile(TRUTH, 4), "y_pred": np.append(runs, lone)})
    right = (runs == TRUTH).astype(float)
    influences = (right - right.mean(axis=1, keepdims=True)) / 400
    of_rows = (right.mean(axis=0) - (lone == TRUTH)).var() / 400
    noise = influences.var(axis=0, ddof=1).sum()
    scatter = right.mean(axis=1).var(ddof=1)
    variance = of_rows + (scatter - noise) / 3
    df = np.floor(10 * variance**2 / ((scatter / 3) ** 2 / 2)) / 10

    test = comparison(metrics(data), "accuracy", "seeds")

    assert test["high"] - test["low"] == pytest.approx(2 * stats.t.ppf(0.975, df) * np.sqrt(variance))


def test_a_perfect_micro_average_has_wilsons_interval_of_all_rows():
    truth = np.arange(60) % 3
    found = estimate(reportgen.evaluate(truth, truth).to_dict(), "f1_micro")
    assert found["low"] == pytest.approx(stats.binomtest(60, 60).proportion_ci(method="wilson").low)


def test_two_clusters_are_enough_for_an_interval():
    content = reportgen.evaluate(TRUTH, TRUTH ^ (ROW < 40), cluster=ROW // 200).to_dict()
    assert estimate(content, "accuracy")["se"] == pytest.approx(stats.sem([0.8, 1.0]))


def test_macro_recall_has_a_baseline_only_where_naming_every_class_is_impossible():
    def baselines(truth, scores):
        content = reportgen.evaluate(truth, y_score=scores).to_dict()
        return {each["metric"]: each["value"] for each in content["baselines"]}

    truth, scores = multiclass(0)
    always_one_class = sk.recall_score(truth, np.zeros_like(truth), average="macro")

    assert baselines(truth, scores)["recall_macro"] == pytest.approx(always_one_class)
    assert "recall_macro" not in baselines(*multilabel(0))


def test_the_margin_of_the_net_benefit_does_not_depend_on_the_unit_of_the_weights():
    truth, _ = binary(0)
    scores = scores_for(truth, 1)

    (curve,) = reportgen.evaluate(truth, y_score=scores, weight=np.full(300, 0.001)).to_dict()["decision_curves"]

    risks = np.array(curve["thresholds"])[:, None]
    gains = (scores >= risks) * (truth - (1 - truth) * risks / (1 - risks))
    assert curve["margin"] == pytest.approx(stats.norm.ppf(0.975) * stats.sem(gains, axis=1, ddof=0), rel=1e-4)
