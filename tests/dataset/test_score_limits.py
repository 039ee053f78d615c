"""Scores at a limit: on the threshold, or adding up to nearly 1."""

import numpy as np
import pandas as pd
import pytest
from helpers import binary, codes, multiclass, multilabel, value
from sklearn import metrics as sk
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_predict

import reportgen
from reportgen.words.numbers import rounded_down


@pytest.mark.parametrize(("threshold", "cut"), [(None, 0.5), (0.7, 0.7)])
def test_a_multilabel_score_on_the_threshold_is_positive(threshold, cut):
    truth, scores = multilabel(0)
    scores = scores.round(1)
    assert (scores == cut).any(axis=0).all()

    content = reportgen.evaluate(truth, y_score=scores, threshold=threshold).to_dict()

    found = [value(content, "f1", label=label) for label in content["classes"]]
    assert found == pytest.approx(sk.f1_score(truth, scores >= cut, average=None))


# Rounding to two decimals moves a sum by up to 0.005 a class. The allowance is that, within 0.02 and 0.1.
@pytest.mark.parametrize(("classes", "allowance"), [(3, 0.02), (10, 0.05), (25, 0.1)])
@pytest.mark.parametrize("sign", [-1, 1])
@pytest.mark.parametrize(("beyond", "are_probabilities"), [(-0.001, True), (0.001, False)])
def test_probabilities_may_miss_a_sum_of_one_by_rounding_alone(classes, allowance, sign, beyond, are_probabilities):
    truth, scores = multiclass(0, rows=100, classes=classes)
    scores[0] = (1 + sign * (allowance + beyond)) / classes

    content = reportgen.evaluate(truth, y_score=scores).to_dict()

    assert ("log_loss" in {each["metric"] for each in content["estimates"]}) == are_probabilities
    assert ("scores_not_probabilities" not in codes(content)) == are_probabilities


@pytest.mark.parametrize("stray", [-0.004, -1, -999, 1.0000001, 37])
def test_one_stray_score_does_not_move_the_cut(stray):
    truth, scores = binary(0)
    scores[5] = stray

    report = reportgen.evaluate(truth, y_score=scores)

    assert report.value("accuracy") == pytest.approx(sk.accuracy_score(truth, scores >= 0.5))


def test_a_stray_score_of_the_negative_class_is_reversed_like_a_probability():
    truth, scores = binary(0)
    scores[5] = -0.004

    report = reportgen.evaluate(truth, y_score=1 - scores, score_of="0")

    assert report.value("accuracy") == pytest.approx(sk.accuracy_score(truth, scores >= 0.5))


@pytest.mark.parametrize(
    ("low", "high", "cut"),
    [
        (-0.04, 1.04, 0.5),
        (-3, 4, 0),
        (-0.04, 0.05, 0),
        (-0.4, 6, 0),
        (-0.4, 1.4, None),
        (-0.1, 0.4, None),
        (2, 9, None),
    ],
)
def test_the_range_of_the_scores_says_where_they_are_cut(low, high, cut):
    scores = np.linspace(low, high, 100)

    content = reportgen.evaluate(np.arange(100) % 2, y_score=scores).to_dict()

    assert content["model_facts"][0].get("threshold") == cut


@pytest.mark.parametrize("widened", [False, True])
def test_a_float32_score_on_the_threshold_is_positive(widened):
    truth, scores = binary(0)
    scores = scores.round(2)
    scores[:20] = 0.7
    single = scores.astype(np.float32)
    assert (single[scores == 0.7].astype(float) < 0.7).any()

    content = reportgen.evaluate(truth, y_score=single.astype(float) if widened else single, threshold=0.7).to_dict()

    assert value(content, "recall") == pytest.approx(sk.recall_score(truth, scores >= 0.7))
    (grid,) = content["threshold_grids"]
    assert grid["counts"][0]["tp"] == [int(truth[single >= cut].sum()) for cut in grid["thresholds"]]
    (curve,) = content["curves"]
    shown = map(rounded_down, curve["thresholds"], curve["places"])
    assert curve["tp"] == [int(truth[single >= cut].sum()) for cut in shown]


@pytest.mark.parametrize("method", ["decision_function", "predict_log_proba"])
@pytest.mark.filterwarnings("ignore")
def test_a_class_that_a_fold_never_saw_gets_the_lowest_score(method, write, metrics):
    random = np.random.default_rng(0)
    truth = np.concatenate([[3, 3], random.integers(0, 3, 118)])
    features = random.normal(2 * np.eye(4)[truth])
    scores = cross_val_predict(LogisticRegression(), features, truth, cv=KFold(4), method=method)
    assert scores.min() == np.finfo(float).min

    report = reportgen.evaluate(truth, y_score=scores)
    saved = metrics(write({"y_true": truth, **{f"score_{label}": scores[:, label] for label in range(4)}}))

    expected = sk.accuracy_score(truth, scores.argmax(axis=1))
    assert report.value("accuracy") == value(saved, "accuracy") == pytest.approx(expected)
    assert report.value("roc_auc[1]") == pytest.approx(sk.roc_auc_score(truth == 1, scores[:, 1]))


@pytest.mark.parametrize("ordered", [True, False])
def test_unnamed_scores_beside_a_categorical_in_another_order_need_evidence(ordered):
    names = ["low", "middle", "high"]
    codes, scores = multiclass(0, classes=3)
    truth = pd.Series(pd.Categorical.from_codes(codes, names, ordered=ordered))
    auc_of_high = sk.roc_auc_score(codes == 2, scores[:, 2])

    with pytest.raises(reportgen.InputError, match="`classes`"):
        reportgen.evaluate(truth, y_score=scores)
    told = reportgen.evaluate(truth, y_score=scores, classes=names)
    shown = reportgen.evaluate(truth, np.array(names)[scores.argmax(axis=1)], y_score=scores)
    as_sorted = reportgen.evaluate(truth, np.array(names)[scores.argmax(axis=1)], y_score=scores[:, [2, 0, 1]])

    for report in (told, shown, as_sorted):
        assert report.value("roc_auc[high]") == pytest.approx(auc_of_high)
