"""The leader, whether its lead is decided, and the findings that qualify it."""

import numpy as np
import pytest
from helpers import EXAMPLES, binary, codes, scores_for

from reportgen import InputError, evaluate, evaluate_files

TRUTH, GOOD = binary(0, rows=1500, skill=2)


def verdict_on(**models):
    return evaluate(TRUTH, y_score=models).to_dict()["verdict"]


def test_a_clear_lead_is_decided():
    verdict = verdict_on(weak=scores_for(TRUTH, 1, 0.8), good=GOOD)
    assert (verdict["leader"], verdict["decided"]) == ("good", True)
    assert (verdict["metric"], verdict["test"]) == ("roc_auc", "delong")


def test_the_leader_must_beat_every_other_model():
    verdict = verdict_on(weak=scores_for(TRUTH, 1, 0.8), good=GOOD, twin=scores_for(TRUTH, 2, 2))
    assert not verdict["decided"]
    assert {verdict["leader"], *verdict["undecided"]} == {"good", "twin"}


def test_equal_models_are_not_told_apart():
    assert not verdict_on(a=GOOD, b=GOOD)["decided"]


def test_the_primary_metric_follows_the_data():
    rare, score = binary(1, share=0.1)
    cases = [evaluate(rare, y_score=score), evaluate(TRUTH, GOOD > 0.5), evaluate([0, 1, 2], [0, 1, 1])]
    assert [each.to_dict()["verdict"]["metric"] for each in cases] == ["average_precision", "f1", "f1_macro"]


def test_on_a_loss_the_lowest_leads():
    content = evaluate(TRUTH, y_score={"weak": scores_for(TRUTH, 1, 0.8), "good": GOOD}, primary="log_loss").to_dict()
    assert (content["verdict"]["leader"], content["verdict"]["decided"]) == ("good", True)


def test_a_primary_metric_that_the_data_cannot_give():
    with pytest.raises(InputError, match="needs scores"):
        evaluate(TRUTH, GOOD > 0.5, primary="roc_auc")


def test_wins_by_data_set():
    scores = {"weak": scores_for(TRUTH, 1, 0.5), "good": GOOD}
    verdict = evaluate(TRUTH, y_score=scores, dataset=np.arange(1500) % 3).to_dict()["verdict"]
    assert verdict["wins"] == {"weak": 0, "good": 3}
    assert verdict["test"] == "each_dataset"


def test_a_healthy_evaluation_has_no_findings():
    probability = np.random.default_rng(0).beta(0.5, 0.5, 2000)
    truth = np.random.default_rng(1).random(2000) < probability
    assert codes(evaluate(truth, y_score=probability).to_dict()) == {"assumed"}


@pytest.mark.parametrize(
    ("code", "arguments"),
    [
        ("scores_look_inverted", {"y_true": TRUTH, "y_score": 1 - GOOD}),
        ("no_better_than_baseline", {"y_true": TRUTH, "y_score": scores_for(TRUTH, 3, 0)}),
        ("imbalanced", {"y_true": [0] * 970 + [1] * 30, "y_pred": [0] * 1000}),
        ("undefined_metric", {"y_true": [0, 1, 2] * 40, "y_pred": [0, 1, 1] * 40}),
        ("class_only_predicted", {"y_true": [0, 1, 1] * 40, "y_pred": [0, 1, 2] * 40}),
        ("small_sample", {"y_true": TRUTH[:40], "y_score": GOOD[:40]}),
        ("weak_class", {"y_true": [0, 1, 2, 2, 2, 2] * 99, "y_pred": [0, 1, 2, 2, 1, 1] * 99}),
        ("certain_probabilities", {"y_true": TRUTH, "y_score": GOOD.round(1)}),
        ("near_perfect", {"y_true": TRUTH, "y_score": {"a": GOOD, "b": scores_for(TRUTH, 1, 4.5)}}),
        ("miscalibrated", {"y_true": TRUTH, "y_score": GOOD**4}),
    ],
)
def test_findings(code, arguments):
    assert code in codes(evaluate(**arguments).to_dict())


def test_the_example_where_metrics_disagree():
    content = evaluate_files(EXAMPLES / "disagree.csv").to_dict()
    assert next(each for each in content["findings"] if each["code"] == "metrics_disagree")["args"]["kind"] == "cross"


def test_only_a_really_weak_slice_is_reported():
    site = np.arange(1500) % 15
    assert "weak_slice" not in codes(evaluate(TRUTH, y_score=GOOD, slice=site).to_dict())

    guesses_on_one_site = np.where(site == 3, scores_for(TRUTH, 4, 0), GOOD)
    report = evaluate(TRUTH, y_score=guesses_on_one_site, slice={"site": [f"s{number}" for number in site]})
    findings = report.to_dict()["findings"]
    assert [finding["args"]["group"] for finding in findings if finding["code"] == "weak_slice"] == ["s3"]


@pytest.mark.parametrize(("positives", "is_weak"), [(1, False), (8, True)])
def test_a_few_unlucky_examples_do_not_make_a_slice_weak(positives, is_weak):
    truth = np.r_[TRUTH, [1] * positives, [0] * 12]
    scores = np.r_[GOOD, [0.01] * positives, [0.3] * 12]
    site = ["large"] * len(TRUTH) + ["small"] * (positives + 12)
    content = evaluate(truth, y_score=scores, slice=site).to_dict()
    assert ("weak_slice" in codes(content)) == is_weak


def test_models_are_paired_by_id_in_any_order(write, metrics):
    order = np.random.default_rng(0).permutation(1500)
    other = scores_for(TRUTH, 1)
    expected = evaluate(TRUTH, y_score={"a": GOOD, "b": other}).to_dict()["comparisons"]
    write({"id": range(1500), "y_true": TRUTH, "y_score": GOOD}, "a.csv")
    write({"id": order, "y_true": TRUTH[order], "y_score": other[order]}, "b.csv")
    assert metrics("a.csv", "b.csv")["comparisons"] == expected


WITH_IDS = {"id": range(1500), "y_true": TRUTH, "y_score": GOOD}
MATRIX = ",a,b\na,50,7\nb,3,40\n"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        pytest.param(WITH_IDS, WITH_IDS | {"id": range(1, 1501)}, id="other ids"),
        pytest.param(WITH_IDS, {"y_true": TRUTH[::-1], "y_score": GOOD[::-1]}, id="other order"),
        pytest.param(MATRIX, MATRIX, id="matrices"),
    ],
)
def test_rows_that_are_not_provably_shared_are_not_paired(first, second, write, metrics):
    content = metrics(write(first, "a.csv"), write(second, "b.csv"))
    assert "unpaired" in codes(content)
    assert {test["test"] for test in content["comparisons"]} == {"unpaired"}


def test_mistakes_are_the_most_confident_and_only_on_request():
    names = [f"row-{at}" for at in range(1500)]
    assert "row-" not in str(evaluate(TRUTH, y_score=GOOD, id=names).to_dict())
    mistakes = evaluate(TRUTH, y_score=GOOD, show={"name": names}).to_dict()["mistakes"]
    assert [each["shown"][0] for each in mistakes] == [names[at] for at in np.argsort(-abs(TRUTH - GOOD))[:20]]


def sentences(report):
    return " ".join(repr(report).split())


def test_chance_is_not_inversion():
    report = evaluate(TRUTH[:200], y_score=scores_for(TRUTH[:200], 3, -0.1))
    assert report.value("roc_auc") < 0.5
    assert "scores_look_inverted" not in codes(report.to_dict())


def test_metrics_that_differ_by_a_hair_do_not_disagree():
    """The copy ranks one pair of rows worse, and gets one row more right at the threshold."""
    missed = np.flatnonzero((TRUTH == 1) & (GOOD < 0.5))
    nearly_flagged = missed[np.argmax(GOOD[missed])]
    further_below = missed[np.argmin(np.abs(GOOD[missed] - 0.4))]
    copy = GOOD.copy()
    copy[nearly_flagged] = 0.5
    copy[further_below] = 0.3
    report = evaluate(TRUTH, y_score={"a": GOOD, "b": copy})
    assert report.value("roc_auc", "a") > report.value("roc_auc", "b")
    assert report.value("f1", "a") < report.value("f1", "b")
    assert "metrics_disagree" not in codes(report.to_dict())


def test_a_tight_interval_round_zero_bounds_the_difference():
    report = evaluate(TRUTH, y_score={"a": GOOD, "b": GOOD + np.random.default_rng(0).normal(0, 0.01, 1500)})
    test = report.to_dict()["comparisons"][0]
    bound = float(sentences(report).split("differ by at most ")[1].split()[0])
    assert bound - 0.001 < max(-test["low"], test["high"]) <= bound
    assert "may settle it" not in sentences(report)


def test_imbalance_among_many_classes_gives_its_real_reason():
    truth = np.repeat(np.arange(20), [100] * 10 + [10] * 10)
    report = evaluate(truth, np.where((truth >= 10) & (np.arange(1100) % 2 == 0), 0, truth))
    assert "its accuracy is 0.955, but its balanced accuracy is 0.750" in sentences(report)
    assert "always answering" not in sentences(report)


@pytest.mark.parametrize("seed", range(12))
def test_no_p_value_contradicts_its_interval(seed):
    truth = TRUTH[: 60 + 20 * seed]
    scores = {name: scores_for(truth, 3 * seed + at, 1 + at / 2) for at, name in enumerate("abc")}
    rows = np.arange(len(truth))
    designs = [{}, {"fold": rows % 3}, {"dataset": rows % (2 + seed // 2)}]
    design = designs[seed % 3]
    for test in evaluate(truth, y_score=scores, **design).to_dict()["comparisons"]:
        assert (test["p"] < 0.05) == (not test["low"] <= 0 <= test["high"]), test
