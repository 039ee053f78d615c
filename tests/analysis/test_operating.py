"""Thresholds as they are used, another prevalence, and the decision curve."""

import numpy as np
import pytest
from helpers import assumed, binary, codes, multiclass, scores_for, value
from scipy import stats
from sklearn import metrics as sk

from reportgen import InputError, evaluate

TRUTH, OLD = binary(0, rows=1200)
SCORES = {"old": OLD, "new": scores_for(TRUTH, 1, 2) ** 3}
SPLIT = np.array(["valid", "test"])[np.arange(1200) % 2]
IS_VALID = SPLIT == "valid"
WEIGHT = np.random.default_rng(0).uniform(0.5, 2, 1200)


def best_threshold(scores, merit):
    """Try each positive's score on the validation rows. Of equally good ones, the highest is taken."""
    is_positive = TRUTH[IS_VALID] == 1
    weight = WEIGHT[IS_VALID]
    scores = scores[IS_VALID]

    def merit_at(threshold):
        is_flagged = scores >= threshold
        tp = weight @ (is_flagged & is_positive)
        fp = weight @ (is_flagged & ~is_positive)
        fn = weight @ (~is_flagged & is_positive)
        return merit(tp, fp, fn)

    return max(sorted(scores[is_positive], reverse=True), key=merit_at)


@pytest.mark.parametrize(
    ("options", "merit"),
    [
        ([], lambda tp, fp, fn: 2 * tp / (2 * tp + fp + fn)),
        (["--cost-fn", 4], lambda tp, fp, fn: -fp - 4 * fn),
        (["--target", "recall>=0.9", "--cost-fn", 4], lambda tp, fp, fn: -fp if tp / (tp + fn) >= 0.9 else -np.inf),
        (["--stream"], lambda tp, fp, fn: 2 * tp / (2 * tp + fp + fn)),
    ],
)
def test_a_tuned_threshold_is_frozen_and_used(options, merit, write, metrics):
    site = np.arange(1200) % 3
    data = write({"split": SPLIT, "y_true": TRUTH, "w": WEIGHT, "site": site, **SCORES})
    columns = ["--score", "old", "--score", "new", "--weight", "w", "--slice", "site"]
    content = metrics(data, *columns, "--tune-on", "valid", *options)
    is_test = ~IS_VALID
    for facts, (model, scores) in zip(content["model_facts"], SCORES.items(), strict=True):
        threshold = best_threshold(scores, merit)
        assert facts["threshold"] == threshold
        for rows, where in ((is_test, {}), (is_test & (site == 1), {"by": "site", "group": "1"})):
            expected = sk.f1_score(TRUTH[rows], scores[rows] >= threshold, sample_weight=WEIGHT[rows])
            assert value(content, "f1", model=model, **where) == pytest.approx(expected)


def test_a_threshold_for_each_model():
    for given in ({"old": 0.3, "new": 0.1}, ["0.3", "new=0.1"]):
        report = evaluate(TRUTH, y_score=SCORES, threshold=given)
        for model, cut in (("old", 0.3), ("new", 0.1)):
            assert report.value("recall", model) == pytest.approx(sk.recall_score(TRUTH, SCORES[model] >= cut))
    content = evaluate(TRUTH, y_score=SCORES, split=SPLIT, tune_on="valid", threshold={"old": 0.3}).to_dict()
    assert [facts["threshold"] == 0.3 for facts in content["model_facts"]] == [True, False]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"threshold": {"nwe": 0.2}}, "no model 'nwe'"),
        ({"threshold": "old=high"}, "finite number"),
        ({"tune_on": "valid"}, "no second one"),
        ({"tune_on": "test", "split": SPLIT}, "reported on"),
        ({"tune_on": "dev", "split": SPLIT}, "not a split"),
        ({"tune_on": "valid", "split": SPLIT, "threshold": 0.4}, "MODEL=X"),
        ({"tune_on": "valid", "split": SPLIT, "target": ["recall>=0.99", "precision>=0.99"]}, "no threshold meets"),
        ({"prevalence": 2}, "above 0 and under 1"),
    ],
)
def test_refusals(options, words):
    with pytest.raises(InputError, match=words):
        evaluate(TRUTH, y_score=SCORES, **options)


@pytest.mark.parametrize("positives", [28, 29, 150])
def test_the_safe_threshold(positives):
    truth = (np.arange(400) < positives).astype(int)
    scores = scores_for(truth, 0)
    (grid,) = evaluate(truth, y_score=scores, target="recall>=0.9").to_dict()["threshold_grids"]
    (safe,) = [point for point in grid["points"] if point["kind"] == "safe"]
    enough = [tp for tp in range(positives + 1) if stats.binom.sf(tp - 1, positives, 0.9) <= 0.05]
    assert safe.get("threshold") == (np.sort(scores[:positives])[-enough[0]] if enough else None)
    assert "safe" in assumed(evaluate(TRUTH, y_score=OLD, split=SPLIT, tune_on="valid", target="fpr<=0.1").to_dict())


def test_a_default_threshold_that_flags_almost_nothing_is_said():
    scores = {"a": OLD * 0.53, "b": SCORES["new"] * 0.4}
    content = evaluate(TRUTH, y_score=scores).to_dict()
    assert "flags_too_little" in codes(content)
    assert "metrics_disagree" not in codes(content)
    assert "flags_too_little" not in codes(evaluate(TRUTH, y_score=SCORES).to_dict())


def test_another_prevalence_follows_bayes(write, metrics):
    plain = evaluate(TRUTH, y_score=OLD, weight=WEIGHT)
    restated = evaluate(TRUTH, y_score=OLD, weight=WEIGHT, prevalence=0.02)
    true_alarms = 0.02 * plain.value("recall")
    false_alarms = 0.98 * plain.value("fpr")
    assert restated.value("precision") == pytest.approx(true_alarms / (true_alarms + false_alarms))
    assert restated.value("roc_auc") == pytest.approx(plain.value("roc_auc"))
    assert "restated for 2% positives" in repr(restated)

    data = write({"y_true": TRUTH, "y_score": OLD, "w": WEIGHT})
    streamed = metrics(data, "--weight", "w", "--prevalence", 0.02, "--stream")
    assert value(streamed, "precision") == pytest.approx(restated.value("precision"))


def test_another_prevalence_needs_a_binary_task():
    truth, scores = multiclass(0)
    with pytest.raises(InputError, match="for a binary task"):
        evaluate(truth, y_score=scores, prevalence=0.1)


def test_net_benefit():
    (curve,) = evaluate(TRUTH, y_score=OLD).to_dict()["decision_curves"]
    for risk, benefit, margin in zip(curve["thresholds"], curve["benefit"], curve["margin"], strict=True):
        gains = (risk <= OLD) * (TRUTH - (1 - TRUTH) * risk / (1 - risk))
        assert (benefit, margin) == pytest.approx((gains.mean(), 1.959964 * stats.sem(gains, ddof=0)), rel=1e-4)


@pytest.mark.parametrize(("factor", "is_raised"), [(1, False), (4, True)])
def test_overstated_rare_risks(factor, is_raised):
    random = np.random.default_rng(0)
    risk = random.beta(1, 99, 20_000)
    content = evaluate(random.random(20_000) < risk, y_score=factor * risk).to_dict()
    assert value(content, "ece") < 0.05
    assert ("miscalibrated" in codes(content)) == is_raised


def test_a_bound_that_is_just_met_holds_under_weights():
    truth = [1] * 80 + [0] * 134
    pred = [1] * 76 + [0] * 138
    for share in np.arange(1, 12) / 37:
        gates = evaluate(truth, pred, prevalence=share, gate=["recall>=0.95", "recall>0.95"]).to_dict()["gates"]
        assert [gate["passed"] for gate in gates] == [True, False]


def test_single_precision_scores_give_the_same_charts():
    truth, scores = binary(0, rows=1000, share=0.08)
    votes = scores.round(2)
    double = evaluate(truth, y_score=votes).to_dict()
    single = evaluate(truth, y_score=votes.astype(np.float32)).to_dict()
    assert single["decision_curves"] == double["decision_curves"]
    assert single["histograms"] == double["histograms"]


def test_repeats_of_the_same_rows_do_not_make_a_threshold_safer():
    def safe_threshold(repeats):
        report = evaluate(
            np.tile(TRUTH, repeats),
            y_score=np.tile(OLD, repeats),
            split=np.tile(SPLIT, repeats),
            fold=np.tile(np.arange(1200) // 600, repeats),
            repeat=np.arange(repeats).repeat(1200),
            tune_on="valid",
            target="recall>=0.9",
        )
        notes = [each["args"] for each in report.to_dict()["findings"]]
        return [note["threshold"] for note in notes if note.get("kind") == "safe"]

    (once,) = safe_threshold(1)
    assert safe_threshold(5) == [once]


def test_each_data_set_is_restated_for_the_prevalence():
    dataset = np.where((TRUTH == 1) & (np.arange(1200) > 200), "b", np.where(np.arange(1200) < 1000, "a", "b"))
    content = evaluate(TRUTH, y_score=OLD, dataset=dataset, prevalence=0.05).to_dict()
    for name in "ab":
        truth = TRUTH[dataset == name]
        is_flagged = OLD[dataset == name] >= 0.5
        hits = 0.05 * is_flagged[truth == 1].mean()
        false_alarms = 0.95 * is_flagged[truth == 0].mean()
        assert value(content, "precision", by="dataset", group=name) == pytest.approx(hits / (hits + false_alarms))

    with pytest.raises(InputError, match="a data set or a run with one only"):
        evaluate(TRUTH, y_score=OLD, dataset=np.where(TRUTH == 1, "a", dataset), prevalence=0.05)
