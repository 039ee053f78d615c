"""Columns whose names only hint at their roles, which their values or their neighbours then settle."""

import json

import numpy as np
import pytest
from column_data import FEATURE, HAT, OTHER, ROWS, P, Y, saved
from helpers import value
from sklearn import metrics as sk

PETS = np.array(["cats", "dogs"])
FEATURES = {"member": ROWS % 2, "usage": FEATURE[::-1]}


def measured(content):
    return {each["metric"] for each in content["estimates"] if each["value"] is not None}


@pytest.mark.parametrize(("truth", "score"), [("target_churn", "churn_proba"), ("FraudLabel", "p_fraud")])
def test_a_target_that_the_score_names_is_the_truth_of_a_weak_model(truth, score, metrics):
    content = metrics(saved(FEATURES | {truth: Y, score: FEATURE}))
    assert value(content, "roc_auc") == pytest.approx(sk.roc_auc_score(Y, FEATURE))


@pytest.mark.parametrize("labels", [{"churn_label": HAT}, {"target_region": ROWS // 2 % 2}])
def test_a_cut_of_the_score_or_a_target_of_something_else_is_no_truth(labels, refusal):
    assert "--truth" in refusal(saved(FEATURES | labels | {"churn_proba": P}))


@pytest.mark.parametrize(("name", "scores"), [("pred_score_dog", P), ("predicted_risk", P), ("pred_score_cat", 1 - P)])
@pytest.mark.parametrize("classes", [PETS, np.array([0, 1])])
def test_the_score_that_the_predictions_were_cut_from(name, scores, classes, metrics):
    columns = {"y_true": classes[Y], "y_pred": classes[(P >= 0.4) * 1], name: scores, "credit_score": FEATURE}
    assert value(metrics(saved(columns)), "roc_auc") == pytest.approx(sk.roc_auc_score(Y, P))


@pytest.mark.parametrize(("name", "cut"), [("credit_score", 0.5), ("predicted_usage", FEATURE.max())])
def test_a_feature_that_parts_the_predictions_is_no_score(name, cut, metrics):
    columns = {"y_true": Y, "y_pred": (cut <= FEATURE) * 1, name: FEATURE}
    assert "roc_auc" not in measured(metrics(saved(columns)))


def test_probabilities_called_predictions_are_one_more_model(metrics):
    columns = {"y_true": Y, "svm_prediction": HAT, "svm_score": P, "cnn_prediction": OTHER, "use_prediction": FEATURE}
    content = metrics(saved(columns))
    assert content["models"] == ["svm", "cnn"]
    assert value(content, "roc_auc", model="cnn") == pytest.approx(sk.roc_auc_score(Y, OTHER))


@pytest.mark.parametrize("name", ["outer_fold", "Fold Number", "cv_fold_id", "test_fold", "kfold"])
def test_the_fold_in_which_a_row_was_held_out(name, metrics):
    content = metrics(saved({"y_true": Y, "y_pred": HAT, name: ROWS % 4}))
    assert [group["kind"] for group in content["groups"]] == ["fold"]


@pytest.mark.parametrize("name", ["scaffold", "fold_change", "inner_fold"])
def test_other_names_with_fold_in_them(name, metrics):
    assert not metrics(saved({"y_true": Y, "y_pred": HAT, name: ROWS % 4})).get("groups")


def test_lists_of_nameless_rows_are_told_to_take_names(write, refusal, metrics):
    def runs(row):
        rows = {"svm": list(map(row, PETS[Y], PETS[HAT])), "knn": list(map(row, PETS[Y], PETS[ROWS % 2]))}
        return write(json.dumps({model: {"test": each} for model, each in rows.items()}), "runs.json")

    assert "'y_true' and 'y_pred'" in refusal(runs(lambda truth, pred: ["clip", truth, pred]))
    content = metrics(runs(lambda truth, pred: {"y_true": truth, "y_pred": pred}))
    assert value(content, "accuracy", model="svm") == pytest.approx(sk.accuracy_score(Y, HAT))
