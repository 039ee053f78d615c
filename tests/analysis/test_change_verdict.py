"""The test of a change since a saved report, worked by hand, and what the changes add up to."""

import base64
import json
from pathlib import Path

import numpy as np
import pytest
from helpers import binary, codes, estimate, scores_for
from scipy import stats

import reportgen

TRUTH, SCORES = binary(0, rows=400)
ROWS = np.arange(400)


def saved(content, name="old.json"):
    Path(name).write_text(json.dumps(content))
    return name


def of_metric(records, metric):
    (found,) = [each for each in records if each["metric"] == metric and "class" not in each]
    return found


def sums(sketch):
    return sketch["unit"] * np.frombuffer(base64.b64decode(sketch["sums"]), "<i2")


def three_seeds(first):
    scores = [scores_for(TRUTH, first + seed, 1 + seed / 2) for seed in range(3)]
    return {"y_true": np.tile(TRUTH, 3), "y_score": np.concatenate(scores), "seed": np.arange(3).repeat(400)}


def seeds_alike(scores):
    return {"y_true": np.tile(TRUTH, 3), "y_score": np.tile(scores, 3), "seed": np.arange(3).repeat(400)}


ONE_RUN = {"y_true": TRUTH, "y_score": SCORES}
FEW_ROWS_DIFFER = {"y_true": TRUTH, "y_score": np.where(ROWS < 8, 1 - SCORES, SCORES)}
ALL_ROWS_DIFFER = {"y_true": TRUTH, "y_score": scores_for(TRUTH, 5, 2)}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (ONE_RUN, FEW_ROWS_DIFFER),
        (ONE_RUN, ALL_ROWS_DIFFER),
        (three_seeds(0), three_seeds(3)),
        (seeds_alike(SCORES), three_seeds(3)),
    ],
)
def test_a_paired_change_has_the_t_interval_of_its_buckets(before, after):
    old = reportgen.evaluate(**before).to_dict()
    new = reportgen.evaluate(**after, baseline=saved(old)).to_dict()

    for metric in ("roc_auc", "accuracy", "f1"):
        sketches = [of_metric(each["sketches"], metric) for each in (new, old)]
        estimates = [estimate(each, metric) for each in (new, old)]
        gaps = sums(sketches[0]) - sums(sketches[1])
        buckets = len(gaps)
        of_rows = (gaps**2).sum() * buckets / (buckets - 1)
        df_of_rows = min(buckets - 1, 3 * (gaps**2).sum() ** 2 / (gaps**4).sum())
        of_one_more_error = max(sketch.get("step", 0) for sketch in sketches) ** 2
        of_seeds = np.array([each.get("sd", 0) ** 2 / 3 for each in estimates])
        variance = of_rows + of_one_more_error + of_seeds.sum()
        satterthwaite = variance**2 / (of_rows**2 / df_of_rows + (of_seeds**2 / 2).sum())
        difference = estimates[0]["value"] - estimates[1]["value"]
        t = stats.t(round(satterthwaite, 1), difference, np.sqrt(variance))

        change = of_metric(new["changes"], metric)
        assert change["paired"]
        assert (change["low"], change["high"]) == pytest.approx(t.interval(0.95))
        assert change["p"] == pytest.approx(2 * min(t.cdf(0), t.sf(0)))


def test_the_same_scores_are_paired_and_have_not_changed():
    old = reportgen.evaluate(**ONE_RUN).to_dict()
    new = reportgen.evaluate(**ONE_RUN, baseline=saved(old)).to_dict()
    assert {(each["difference"], each["p"], each["paired"]) for each in new["changes"]} == {(0, 1, True)}


@pytest.mark.parametrize("right", [70, 98])
def test_an_unpaired_change_joins_the_arms_of_wilsons_intervals(right):
    truth = np.arange(100) % 2
    old = reportgen.evaluate(TRUTH, TRUTH ^ (ROWS >= 360), confidence=0.9).to_dict()
    old_low, old_high = stats.binomtest(360, 400).proportion_ci(0.9, method="wilson")
    new_low, new_high = stats.binomtest(right, 100).proportion_ci(0.95, method="wilson")
    z_old, z_new = stats.norm.ppf([0.95, 0.975])
    difference = right / 100 - 0.9
    below = np.hypot((right / 100 - new_low) / z_new, (old_high - 0.9) / z_old)
    above = np.hypot((new_high - right / 100) / z_new, (0.9 - old_low) / z_old)
    towards_zero = below if difference > 0 else above

    new = reportgen.evaluate(truth, truth ^ (np.arange(100) >= right), baseline=saved(old)).to_dict()

    change = of_metric(new["changes"], "accuracy")
    assert not change["paired"]
    assert (change["low"], change["high"]) == pytest.approx((difference - z_new * below, difference + z_new * above))
    assert change["p"] == pytest.approx(2 * stats.norm.sf(abs(difference) / towards_zero))


@pytest.mark.parametrize(("truth", "is_same"), [(TRUTH, True), (1 - TRUTH, False)])
def test_without_a_hash_of_the_rows_the_class_counts_tell_the_test_set(truth, is_same):
    old = reportgen.evaluate(TRUTH, TRUTH).to_dict()
    del old["model_facts"][0]["examples"]

    new = reportgen.evaluate(truth, truth, baseline=saved(old)).to_dict()

    assert new["since"]["same_examples"] == is_same
    assert ("baseline_differs" not in codes(new)) == is_same


def test_one_model_on_other_rows_makes_it_another_test_set():
    models = {"a": TRUTH, "b": TRUTH}
    old = reportgen.evaluate(TRUTH, models).to_dict()
    old["model_facts"][1]["examples"] = old["model_facts"][1]["examples"][::-1]

    new = reportgen.evaluate(TRUTH, models, baseline=saved(old)).to_dict()

    assert not new["since"]["same_examples"]
    assert {(each["model"], each["paired"]) for each in new["changes"]} == {("a", True), ("b", False)}


@pytest.mark.parametrize(("truth", "is_same"), [(TRUTH, True), (TRUTH[::-1], False)])
def test_models_without_namesakes_have_no_changes_but_their_rows_are_checked(truth, is_same):
    old = reportgen.evaluate(TRUTH, {"a": TRUTH, "b": TRUTH}).to_dict()

    new = reportgen.evaluate(truth, {"c": truth}, baseline=saved(old)).to_dict()

    assert "changes" not in new
    assert new["since"]["same_examples"] == is_same


@pytest.fixture(scope="module")
def two_models():
    """A report whose primary metric is ROC AUC, and in which `strong` leads."""
    return reportgen.evaluate(TRUTH, y_score={"weak": SCORES, "strong": scores_for(TRUTH, 5, 3)}, primary="roc_auc")


def summary_with(report, changes):
    """Summarise a report in which these are the changes, as {(model, metric): (difference, p)}."""
    content = report.to_dict()
    content["since"] = {"name": "old", "created": "2024-01-01T00:00:00Z", "same_examples": True}
    content["changes"] = [
        {"model": model, "metric": metric, "difference": difference, "p": p, "paired": True, "before": 0.5}
        | {"low": difference - 0.1, "high": difference + 0.1}
        for (model, metric), (difference, p) in changes.items()
    ]
    return " ".join(repr(reportgen.load(saved(content, "new.json"))).split())


# Two changes in the primary metric share 0.05, and two in other metrics share 0.005. A count takes no share.
STEADY = {
    ("weak", "roc_auc"): (0.01, 0.5),
    ("strong", "roc_auc"): (0.01, 0.9),
    ("weak", "f1"): (0.01, 0.5),
    ("weak", "log_loss"): (0.01, 0.5),
    ("weak", "alert_rate"): (0.2, 0.0),
}


@pytest.mark.parametrize(
    ("changes", "headline", "subject"),
    [
        ({}, "No clear change", "ROC AUC of strong"),
        ({("weak", "roc_auc"): (0.2, 0.024)}, "Better", "ROC AUC of weak"),
        ({("weak", "roc_auc"): (-0.2, 0.024)}, "Worse", "ROC AUC of weak"),
        ({("weak", "roc_auc"): (-0.2, 0.026)}, "No clear change", "ROC AUC of strong"),
        ({("weak", "f1"): (-0.2, 0.0024)}, "Worse", "F1 of weak"),
        ({("weak", "f1"): (-0.2, 0.0026)}, "No clear change", "ROC AUC of strong"),
        ({("weak", "log_loss"): (-0.2, 0.001)}, "Better", "log loss of weak"),
        ({("weak", "log_loss"): (0.2, 0.001)}, "Worse", "log loss of weak"),
        ({("strong", "roc_auc"): (0.3, 1e-9), ("weak", "f1"): (-0.2, 0.001)}, "Worse", "F1 of weak"),
        ({("weak", "roc_auc"): (0.2, 0.02), ("weak", "f1"): (0.2, 1e-9)}, "Better", "ROC AUC of weak"),
        ({("weak", "roc_auc"): (0.2, 0.02), ("strong", "roc_auc"): (0.2, 0.01)}, "Better", "ROC AUC of strong"),
    ],
)
def test_the_changes_share_the_level_and_a_drop_outweighs_a_gain(two_models, changes, headline, subject):
    summary = summary_with(two_models, STEADY | changes)
    assert summary.startswith(headline)
    assert f"“old”. The {subject} went" in summary


def test_a_change_in_the_overall_f1_is_no_class_that_moved(two_models):
    assert "F1 moved on" not in summary_with(two_models, STEADY | {("weak", "f1"): (-0.2, 1e-9)})
