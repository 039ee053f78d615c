"""Splits, weights, labels and scores as people save them."""

import json

import numpy as np
import pytest
from column_data import ANIMAL, FEATURE, HAT, OTHER, ROWS, TOP, K, P, S, Y, by_class, saved
from helpers import assumed, multilabel, value
from sklearn import metrics as sk

IS_TEST = ROWS % 3 == 0
MEMORISED = {"y_true": Y, "y_pred": np.where(IS_TEST, HAT, Y)}
WEIGHT = 1 + ROWS % 7
FLAGS, CHANCES = multilabel(0, rows=120, labels=3)
CHOSEN = (CHANCES >= 0.5) * 1


@pytest.mark.parametrize(
    "split",
    [
        {"type": np.where(IS_TEST, "Test", "Train")},
        {"fold": np.where(IS_TEST, "test", "train")},
        {"stage": np.where(IS_TEST, "val", "train")},
        {"is_train": ~IS_TEST * 1},
        {"isTest": IS_TEST},
        {"in_val": np.where(IS_TEST, "yes", "no")},
        {"train_mask": ROWS % 3 == 1, "val_mask": ROWS % 3 == 2, "test_mask": IS_TEST},
    ],
)
def test_training_rows_are_not_pooled_with_test_rows(split, metrics):
    content = metrics(saved(MEMORISED | split))
    assert value(content, "accuracy") == pytest.approx(sk.accuracy_score(Y[IS_TEST], HAT[IS_TEST]))
    assert content["rows"] == 40


@pytest.mark.parametrize(
    ("name", "values"), [("split", ("train", "test")), ("set", ("train", "test")), ("is_test", (0, 1))]
)
def test_test_rows_that_the_sample_misses(name, values, metrics):
    columns = {"y_true": np.tile(Y, 50), "y_pred": np.tile(HAT, 50), name: np.repeat(values, (5880, 120))}
    assert metrics(saved(columns))["rows"] == 120


def test_a_data_set_that_the_sample_misses(metrics):
    columns = {
        "y_true": np.tile(Y, 50),
        "y_pred": np.tile(HAT, 50),
        "dataset": np.repeat(["adult", "iris"], (5880, 120)),
    }
    assert metrics(saved(columns))["provenance"]["sources"][0]["roles"]["dataset"] == ["dataset"]


@pytest.mark.parametrize("ids", [[f"slice_{n}.png" for n in ROWS], [f"folder{n // 10}" for n in ROWS]])
def test_ids_that_only_start_like_resamples_are_no_folds(ids, metrics):
    roles = metrics(saved({"id": ids, "y_true": Y, "y_pred": HAT}))["provenance"]["sources"][0]["roles"]
    assert (roles.get("id"), roles.get("fold")) == (["id"], None)


def test_too_many_models_are_not_pooled(refusal, metrics):
    outputs = {"y_true": np.tile(Y, 3), "y_pred": np.tile(HAT, 3)}
    assert "more than 50 models" in refusal(saved(outputs | {"model": [f"m{n // 6}" for n in range(360)]}))
    cars = [f"car {n % 70}" for n in range(360)]
    assert metrics(saved(outputs | {"model": cars}))["rows"] == 360


def test_a_split_flag_is_no_truth_and_no_model(metrics):
    assert metrics(saved({"Survived": Y, "prediction": HAT, "is_test": IS_TEST * 1}))["rows"] == 40
    assert len(metrics(saved({"gold": Y, "svm": HAT, "is_test": IS_TEST * 1}))["models"]) == 1


def test_a_flag_can_still_be_chosen_by_its_value(metrics):
    assert metrics(saved(MEMORISED | {"is_test": IS_TEST * 1}), "--split", "is_test", "--report-on", "0")["rows"] == 80


def test_a_vehicle_is_no_split(metrics):
    vehicles = np.array(["train", "bus", "car"])
    columns = {"y_true": vehicles[K], "y_pred": vehicles[TOP], "came_by": vehicles[ROWS % 3]}
    assert metrics(saved(columns))["rows"] == 120
    flags = by_class("is_{}", vehicles, FLAGS) | by_class("is_{}_pred", vehicles, CHOSEN)
    content = metrics(saved(flags))
    assert (content["rows"], len(content["classes"])) == (120, 3)


@pytest.mark.parametrize("more", [{"sample_weight": WEIGHT, "age": ROWS % 50}, {"weight": WEIGHT, "id": ROWS}])
def test_weights_are_used(more, metrics):
    name = saved({"y_true": Y, "y_pred": HAT} | more)
    assert value(metrics(name), "f1") == pytest.approx(sk.f1_score(Y, HAT, sample_weight=WEIGHT))
    assert value(metrics(name, "--weight", ""), "f1") == pytest.approx(sk.f1_score(Y, HAT))


@pytest.mark.parametrize(
    "outputs",
    [
        by_class("{}_pred", scores=CHOSEN),
        by_class("pred_{}", scores=CHOSEN),
        by_class("pred_{}", np.char.title(ANIMAL), CHOSEN),
        by_class("{}_pred", scores=CHANCES),
        by_class("{}_pred", scores=CHOSEN) | by_class("{}_prob", scores=CHANCES),
    ],
)
def test_multilabel_with_bare_truth_names(outputs, metrics):
    content = metrics(saved(by_class("{}", scores=FLAGS) | outputs))
    assert value(content, "f1_micro") == pytest.approx(sk.f1_score(FLAGS, CHOSEN, average="micro"))


def test_a_number_does_not_count_the_rows_of_a_multilabel_table(metrics):
    columns = {
        "labels": ["a|b", "a", "b", "b|c", "a"],
        "prediction": ["a", "a", "b|c", "c", "b"],
        "age": [9, 4, 9, 5, 7],
    }
    assert metrics(saved(columns))["rows"] == 5


@pytest.mark.parametrize(
    "columns",
    [
        {"Survived": Y, "xgb": P},
        {"age": ROWS % 50, "ChurnFlag": Y, "pred_revenue": 900 * FEATURE, "p_churn": P},
        {"final_label": Y, "depth": 900 * FEATURE, "p_base": P},
    ],
)
def test_a_truth_that_the_scores_make_plain(columns, metrics):
    assert value(metrics(saved(columns)), "roc_auc") == pytest.approx(sk.roc_auc_score(Y, P))


@pytest.mark.parametrize("columns", [{"Survived": HAT, "xgb": P}, {"male": Y, "age": ROWS % 50, "prob": P}])
def test_a_prediction_or_a_feature_is_not_taken_for_the_truth(columns, refusal):
    assert "--truth" in refusal(saved(columns))


def test_a_given_score_is_not_asked_for(refusal):
    assert "--score" not in refusal(saved({"a": Y, "b": ROWS % 2, "xgb": P}), "--score", "xgb")


@pytest.mark.parametrize(
    "columns",
    [
        {"model_answer": ANIMAL[TOP], "correct_answer": ANIMAL[K]},
        {"answer": ANIMAL[TOP], "correct_answer": ANIMAL[K]},
        {"label": ANIMAL[K], "pred": ANIMAL[TOP], "correct_answer": K == TOP},
        {"label": K, "prediction": ANIMAL[TOP], "correct": K == TOP},
        {"label": ANIMAL[K], "prediction": TOP, "is_correct": (K == TOP) * 1},
    ],
)
def test_answers_and_codes(columns, metrics):
    content = metrics(saved(columns))
    assert value(content, "recall_macro") == pytest.approx(sk.recall_score(K, TOP, average="macro"))
    assert sorted(content["classes"]) == sorted(ANIMAL)


def test_marks_that_contradict_each_other_name_no_codes(refusal):
    assert "--names" in refusal(saved({"label": K, "prediction": ANIMAL[TOP], "correct": ROWS % 2}))


def test_scores_pair_with_their_models_beside_another_score(metrics):
    columns = {"y_true": Y, "a1_pred": HAT, "b1_pred": (OTHER >= 0.5) * 1, "a1_score": P, "b1_score": OTHER}
    content = metrics(saved(columns | {"rule_score": FEATURE}))
    assert value(content, "roc_auc", model="b1") == pytest.approx(sk.roc_auc_score(Y, OTHER))


def test_absent_probabilities_are_zero_where_the_others_add_up_to_one(metrics):
    kept = np.where(S.min(axis=1, keepdims=True) < S, S, 0)
    kept /= kept.sum(axis=1, keepdims=True)
    content = metrics(saved({"y_true": ANIMAL[K]} | by_class("prob_{}", scores=np.where(kept > 0, kept, np.nan))))
    assert value(content, "roc_auc_macro") == pytest.approx(sk.roc_auc_score(K, kept, multi_class="ovr"))


def test_the_top_two_give_predictions_and_no_curves(write, metrics):
    lines = [
        {"label": str(ANIMAL[k]), "top": [{"label": str(ANIMAL[at]), "score": row[at]} for at in np.argsort(-row)[:2]]}
        for k, row in zip(K, S, strict=True)
    ]
    content = metrics(write("\n".join(map(json.dumps, lines)), "out.jsonl"))
    assert value(content, "f1_macro") == pytest.approx(sk.f1_score(K, TOP, average="macro"))
    assert "curves" not in content
    assert "top_scores_only" in assumed(content)


def test_one_lost_score_is_a_missing_cell(refusal):
    scores = S.copy()
    scores[5, TOP[5]] = np.nan
    assert "line 7" in refusal(saved({"y_true": ANIMAL[K]} | by_class("prob_{}", scores=scores)))


def test_a_file_without_a_header_is_not_told_to_rename_one(write, run):
    rows = "".join(f"img{n}.png,{ANIMAL[K[n]]},{ANIMAL[TOP[n]]}\n" for n in ROWS)
    for options in ([], ["--truth", "2", "--pred", "3"]):
        outcome = run("metrics", write("first.png,cat,cat\n" + rows), *options)
        assert outcome.code == 0 or "no names" in outcome.err


def test_flags_of_minus_one_and_one(metrics):
    columns = by_class("true_{}", scores=2 * FLAGS - 1) | by_class("pred_{}", scores=2 * CHOSEN - 1)
    assert value(metrics(saved(columns)), "f1_micro") == pytest.approx(sk.f1_score(FLAGS, CHOSEN, average="micro"))


def test_a_model_without_predictions_stands_beside_one_with_them(metrics):
    content = metrics(saved({"y": Y, "proba_xgb": OTHER, "score_svm": P, "pred_svm": HAT}))
    areas = [value(content, "roc_auc", model=model) for model in ("xgb", "svm")]
    assert areas == pytest.approx([sk.roc_auc_score(Y, OTHER), sk.roc_auc_score(Y, P)])


@pytest.mark.parametrize(
    ("truth", "faulty", "options"),
    [
        ("true_{}", "true_bird", []),
        ("{}", "bird", []),
        ("true_{}", "pred_bird", []),
        ("true_{}", "true_bird", ["--truth", "true_{class}"]),
    ],
)
def test_a_faulty_cell_does_not_drop_its_column_of_flags(truth, faulty, options, refusal):
    columns = by_class(truth, scores=FLAGS) | by_class("pred_{}", scores=CHOSEN)
    columns[faulty] = [*columns[faulty][:-1], 2]
    assert f"line 121, column '{faulty}'" in refusal(saved(columns), *options)
