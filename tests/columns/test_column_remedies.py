"""Each option that a refusal of columns suggests works when it is followed."""

import shlex

import numpy as np
import pytest
from column_data import ANIMAL, FEATURE, HAT, OTHER, ROWS, TOP, YES, K, P, S, Y, by_class, saved

PLAIN = {"y_true": Y, "y_pred": HAT}
COUNTS = {"TP": [5, 6], "FP": [2, 1], "FN": [3, 2], "TN": [4, 5]}

# By message: a table that gets it, and each way out. Options that follow a "+" are the user's to fill in.
REFUSALS = {
    "could_be_split": (PLAIN | {"is_valid": ROWS % 3 == 0}, ["--split 'is_valid'", "--split ''"]),
    "could_be_split, by words": (
        PLAIN | {"part": np.where(ROWS % 3, "train", "2024")},
        ["--split 'part'", "--split ''"],
    ),
    "could_be_split, among other words": (
        PLAIN | {"team": np.array(["dev", "test", "sales"])[ROWS % 3]},
        ["--split 'team'", "--split ''"],
    ),
    "unmarked_rows": (PLAIN | {"is_train": ROWS % 3 == 0, "is_val": ROWS % 3 == 1}, ["--split 'is_val'"]),
    "weight_or_feature": (PLAIN | {"weight": 50 + FEATURE, "height": OTHER}, ["--weight 'weight'", "--weight ''"]),
    "model_or_feature": (
        PLAIN | {"price": FEATURE, "model": ["Polo"] * 50 + ["Golf"] * 70},
        ["--model 'model'", "--model ''"],
    ),
    "could_be_counts": (
        {"truth": [0, 0, 1, 1], "pred": [0, 1, 0, 1], "size": [50, 7, 3, 40]},
        ["--count 'size'", "--count ''"],
    ),
    "models_or_classes": (
        {"y_true": Y, "pred_0": P, "pred_1": OTHER},
        ["--class-scores 'pred_{class}'", "--score + pred_0 --score pred_1"],
    ),
    "no_truth": ({"a": ANIMAL[K], "b": ANIMAL[TOP], "c": FEATURE}, ["--truth + a --pred b"]),
    "no_truth_beside_output": ({"a": Y, "b": ROWS % 2, "prob": P}, ["--truth + a"]),
    "several_truths": ({"male": ROWS % 2, "survived": Y, "prediction": HAT}, ["--truth + survived"]),
    "several_predictions": (PLAIN | {"prediction": (OTHER > 0.5) * 1}, ["--pred + prediction"]),
    "several_scores": ({"y_true": Y, "score": FEATURE, "probability": P}, ["--score + probability"]),
    "no_output_with_example": ({"y_true": Y, "height": FEATURE, "width": P}, ["--score 'width' --score 'height'"]),
    "no_output": ({"y_true": K, "age": ROWS} | by_class("out{}x", range(3), 9 * S), ["--class-scores + out{class}x"]),
    "confidence_in_which": (
        {"label": Y, "output": HAT, "confidence": np.maximum(P, 1 - P)},
        ["--truth + label --pred output"],
    ),
    "regression": ({"target": 9 * FEATURE, "kind": YES[Y], "prob": P}, ["--truth + kind"]),
    "sequences": (
        {"y_true": ["[1, 2]", "[2, 3]"], "y_pred": ["[1, 3]", "[2, 3]"], "text": ["a", "b"]},
        ["--task multilabel"],
    ),
    "matrices_of_what": ({"name": ["a", "b"]} | COUNTS, ["--model + name", "--fold + name", "--dataset + name"]),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_a_suggested_option_works(name, refusal, metrics):
    columns, remedies = REFUSALS[name]
    problem = " ".join(refusal(saved(columns)).split())
    for remedy in remedies:
        suggested, _, filled_in = remedy.partition(" + ")
        assert suggested in problem
        assert metrics("data.csv", *shlex.split(f"{suggested} {filled_in}"))["rows"]


def test_the_remedies_of_two_files_work(refusal, metrics):
    truth = saved({"id": ROWS, "y_true": Y}, "truth.csv")
    preds = saved({"row_id": ROWS, "y_pred": HAT})
    assert "--truth-file" in refusal(truth)
    assert "--truth-file" in refusal(preds)
    assert "--id ''" in refusal(preds, "--truth-file", truth)
    assert metrics(preds, "--truth-file", truth, "--id", "")["rows"] == 120

    truth = saved({"file": [f"f{n}" for n in ROWS], "y_true": Y}, "truth.csv")
    preds = saved({"file": [f"f{n}" for n in ROWS[::-1]], "y_pred": HAT[::-1]})
    assert "--id 'file'" in refusal(preds, "--truth-file", truth)
    assert metrics(preds, "--truth-file", truth, "--id", "file")["rows"] == 120


def test_ragged_scores_can_be_left_out(refusal, metrics):
    name = saved(PLAIN | {"probs": [str([0.5] * (1 + n % 3)) for n in ROWS]})
    assert "--score ''" in refusal(name, "--score", "probs")
    assert metrics(name, "--score", "")["rows"] == 120
