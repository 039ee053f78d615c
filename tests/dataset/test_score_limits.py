"""Scores at a limit: on the threshold, or adding up to nearly 1."""

import pytest
from helpers import codes, multiclass, multilabel, value
from sklearn import metrics as sk

import reportgen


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
