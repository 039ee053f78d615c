"""What tools write, read with no options."""

import json
import shlex
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from column_data import ANIMAL, FEATURE, HAT, OTHER, ROWS, TOP, YES, K, P, S, Y, by_class, saved
from helpers import assumed, codes, multilabel, numbers, value
from sklearn import metrics as sk

BINARY = {
    "float truth": {"y_true": Y.astype(float), "y_pred": HAT, "y_pred_proba": P},
    "booleans": {
        "actual": np.where(Y, "TRUE", "FALSE"),
        "predicted": np.where(HAT, "true", "false"),
        "True_probability": P,
    },
    "booleans against numbers": {"y_true": Y == 1, "y_pred": HAT, "prob": P},
    "another case": {"y_true": YES[Y], "y_pred": np.char.title(YES[HAT]), "score": P},
    "probabilities in the prediction column": {"target": Y, "oof_pred": P},
    "percentages": {"label": Y, "probability": [f"{100 * each}%" for each in P]},
    "tensors": {"label": [f"tensor({each})" for each in Y], "prob": P},
    "caret": {
        "pred": YES[HAT],
        "obs": YES[Y],
        "yes": P,
        "no": 1 - P,
        "rowIndex": ROWS,
        "mtry": 2,
        "Resample": [f"Fold{n % 3}" for n in ROWS],
    },
    "tidymodels": {
        "id": [f"Fold{n % 3}" for n in ROWS],
        ".pred_no": 1 - P,
        ".pred_yes": P,
        ".row": ROWS,
        ".pred_class": YES[HAT],
        "churn": YES[Y],
        ".config": "Preprocessor1_Model1",
    },
    "h2o": {"predict": HAT, "p0": 1 - P, "p1": P, "response": Y},
    "weka": {
        "inst#": ROWS,
        "actual": np.array(["1:no", "2:yes"])[Y],
        "predicted": np.array(["1:no", "2:yes"])[HAT],
        "error": np.where(Y == HAT, "", "+"),
        "prediction": np.maximum(P, 1 - P),
    },
    "pycaret": {
        "ratio": FEATURE,
        "Pclass": ROWS % 3 + 1,
        "Survived": Y,
        "prediction_label": HAT,
        "prediction_score": np.maximum(P, 1 - P),
    },
    "rapidminer": {"label": YES[Y], "confidence(yes)": P, "confidence(no)": 1 - P, "prediction(label)": YES[HAT]},
    "pycaret 2": {"age": ROWS % 50, "default": Y, "Label": HAT, "Score": np.maximum(P, 1 - P)},
    "confidence beside an unfamiliar prediction": {"y_true": Y, "result": HAT, "confidence": np.maximum(P, 1 - P)},
    "knime": {"Intl": ROWS % 2, "Churn": Y, "P (Churn=0)": 1 - P, "P (Churn=1)": P, "Prediction (Churn)": HAT},
    "a feature called class": {"Class": ROWS % 3 + 1, "Survived": Y, "Predicted": HAT, "prob": P},
    "numbered features": {"0": FEATURE, "1": FEATURE**2, "label": Y, "prob": P},
    "yes before no": {"label": Y, "Yes": P, "No": 1 - P},
    "chinese": {"序号": ROWS, "真实标签": np.array(["阴性", "阳性"])[Y], "预测概率": P, "是否正确": Y == HAT},
    "label is the prediction": {"label": HAT, "probability": P, "groundtruth": Y},
    "a feature named like a score": {"y_true": Y, "y_pred": HAT, "credit_score": FEATURE, "y_prob": P},
    "a logit beside its probability": {"y_true": Y, "logit": np.log(P / (1 - P)), "prob": P},
    "the score rises with a prediction": {"truth": ANIMAL[Y], "pred": ANIMAL[HAT], "score": P},
    "a list in a cell": {"labels": Y, "probs": [str([1 - each, each]) for each in P.tolist()]},
    "two logits": {"label": Y, "logit_0": FEATURE, "logit_1": FEATURE + P - 0.5},
    "minus one and one": {"y": 2 * Y - 1, "decision_function": P - 0.5},
}
MULTICLASS = {
    **{
        pattern: {"y_true": ANIMAL[K]} | by_class(pattern)
        for pattern in ("{}", "prob_{}", "{}_probability", "probability({})", "P({})", "{}-预测置信度", "score.{}")
    },
    "another case in the header": {"y_true": ANIMAL[K]} | by_class("Prob_{}", np.char.title(ANIMAL)),
    "domain name": {"Species": ANIMAL[K], ".pred_class": ANIMAL[TOP], "width": FEATURE} | by_class(".pred_{}"),
    "domain name without predictions": {"Species": ANIMAL[K], "width": FEATURE} | by_class(".pred_{}"),
    "ids and names": {
        "label_id": K,
        "label_name": ANIMAL[K],
        "pred_id": TOP,
        "pred_name": ANIMAL[TOP],
        "top-2-pred": ANIMAL[K],
    }
    | by_class("p_{}"),
    "numbered truth": {"target": K} | by_class("prediction_{}"),
    "numbered from one": {"y_true": K + 1} | by_class("prob_{}", range(3)),
    "numbered columns, borne out": {"y_true": np.sort(ANIMAL)[K], "y_pred": np.sort(ANIMAL)[TOP]}
    | by_class("prob_{}", range(3)),
    "numpy's print": {"label": K, "logits": [np.array2string(row, precision=17, max_line_width=30) for row in S]},
    "one-hot": {
        "y_true": [str(row) for row in np.eye(3, dtype=int)[K].tolist()],
        "y_pred": [str(row) for row in S.tolist()],
    },
}


def pinned(run, *arguments):
    return shlex.split(run("inspect", *arguments).out.splitlines()[-1])[2:]


@pytest.mark.parametrize("shape", BINARY)
def test_binary(shape, metrics, run):
    content = metrics(saved(BINARY[shape]))
    expected = sk.f1_score(Y, HAT), sk.roc_auc_score(Y, P), sk.average_precision_score(Y, P)
    assert [value(content, name) for name in ("f1", "roc_auc", "average_precision")] == pytest.approx(expected)
    assert content["models"] == ["data"]
    again = metrics(*pinned(run, "data.csv"))
    assert (numbers(again), "columns" in assumed(again)) == (numbers(content), False)


@pytest.mark.parametrize("shape", MULTICLASS)
def test_multiclass(shape, metrics, run):
    content = metrics(saved(MULTICLASS[shape]))
    expected = sk.f1_score(K, TOP, average="macro"), sk.roc_auc_score(K, S, multi_class="ovr")
    assert (value(content, "f1_macro"), value(content, "roc_auc_macro")) == pytest.approx(expected)
    assert len(content["classes"]) == 3
    assert numbers(metrics(*pinned(run, "data.csv"))) == numbers(content)


def test_a_hugging_face_pipeline(write, metrics):
    lines = [
        {"label": str(ANIMAL[k]), "output": [{"label": str(ANIMAL[at]), "score": row[at]} for at in np.argsort(-row)]}
        for k, row in zip(K, S, strict=True)
    ]
    content = metrics(write("\n".join(map(json.dumps, lines)), "out.jsonl"))
    assert value(content, "roc_auc_macro") == pytest.approx(sk.roc_auc_score(K, S, multi_class="ovr"))


def test_a_zero_shot_pipeline(write, metrics):
    orders = np.argsort(-S)
    lines = [
        {"sequence": "text", "truth": str(ANIMAL[k]), "labels": ANIMAL[order].tolist(), "scores": row[order].tolist()}
        for k, row, order in zip(K, S, orders, strict=True)
    ]
    content = metrics(write("\n".join(map(json.dumps, lines)), "out.jsonl"))
    assert value(content, "log_loss") == pytest.approx(sk.log_loss(K, S))


def test_wekas_distribution(write, metrics):
    labels = np.array([f"{at}:{name}" for at, name in enumerate(ANIMAL, 1)])
    rows = (f"{n},{labels[K[n]]},{labels[TOP[n]]},,*{S[n, 0]},{S[n, 1]},{S[n, 2]}\n" for n in ROWS)
    content = metrics(write("inst#,actual,predicted,error,distribution,,\n" + "".join(rows)))
    assert value(content, "log_loss") == pytest.approx(sk.log_loss(K, S))


@pytest.mark.parametrize(
    ("columns", "kind"),
    [
        ({"y_true": Y, "y_pred": HAT, "score": 40 + 60 * FEATURE}, "score_unrelated"),
        ({"label": Y, "prob_spam": P, "prob_ham": 1 - P}, "by_position"),
        ({"0": Y, "1": HAT}, "numbered_header"),
        ({"": ["a", "b"], "a": [90, 20], "b": [10, 80]}, "hundreds"),
    ],
)
def test_a_doubtful_reading_is_a_warning(columns, kind, metrics):
    findings = metrics(saved(columns))["findings"]
    warnings = [finding["args"].get("kind") for finding in findings if finding["level"] == "warning"]
    assert kind in warnings


def test_vectors_in_other_containers(metrics):
    pl.DataFrame({"label": K, "probability": S.tolist()}).write_parquet("data.parquet")
    np.savez("data.npz", y_true=ANIMAL[K], y_prob=S, classes=ANIMAL)
    Path("data.json").write_text(
        json.dumps({"classes": ANIMAL.tolist(), "y_true": ANIMAL[K].tolist(), "y_prob": S.tolist()}), encoding="utf-8"
    )
    for name in ("data.parquet", "data.npz", "data.json"):
        assert value(metrics(name), "log_loss") == pytest.approx(sk.log_loss(K, S))


def test_confidence_among_many_classes_gives_calibration_but_no_curves(metrics):
    content = metrics(saved({"y_true": ANIMAL[K], "y_pred": ANIMAL[TOP], "confidence": S.max(axis=1)}))
    assert value(content, "ece") == pytest.approx(value(metrics(saved(MULTICLASS["{}"])), "ece"))
    assert "curves" not in content


def test_a_rare_class_that_the_sample_misses_keeps_its_column(metrics):
    truth = np.where(np.arange(9000) == 700, 2, np.arange(9000) % 2)
    scores = np.random.default_rng(0).dirichlet([1, 1, 1], 9000)
    content = metrics(saved({"obs": ANIMAL[truth]} | by_class("{}", scores=scores)))
    assert value(content, "log_loss") == pytest.approx(sk.log_loss(truth, scores))


def test_one_class_against_the_rest(metrics):
    content = metrics(saved(MULTICLASS["{}"]), "--task", "binary", "--positive", "cat")
    assert (value(content, "f1"), value(content, "roc_auc")) == pytest.approx(
        (sk.f1_score(K == 1, TOP == 1), sk.roc_auc_score(K == 1, S[:, 1]))
    )


@pytest.mark.parametrize(
    "columns",
    [
        {"y_true": Y, "prob_a": P, "prob_b": OTHER},
        {"y_true": Y, "a_pred": HAT, "b_pred": (OTHER >= 0.5) * 1},
        {"y_true": Y, "pred_a": HAT, "pred_b": (OTHER >= 0.5) * 1, "score_b": OTHER, "score_a": P},
        {"y_true": YES[Y], "a": YES[HAT], "b": YES[(OTHER >= 0.5) * 1]},
        {"模型": ["a"] * 120 + ["b"] * 120, "实际": np.r_[Y, Y], "得分": np.r_[P, OTHER]},
    ],
)
def test_several_models_in_one_table(columns, metrics):
    content = metrics(saved(columns))
    assert [value(content, "f1", model=model) for model in content["models"]] == pytest.approx(
        [sk.f1_score(Y, HAT), sk.f1_score(Y, OTHER >= 0.5)]
    )
    assert "unpaired" not in codes(content)


FLAGS, CHANCES = multilabel(0, rows=120, labels=3)


def sets(flags, join):
    return [join([str(name) for name in ANIMAL[row == 1][:: 1 if at % 2 else -1]]) for at, row in enumerate(flags)]


@pytest.mark.parametrize(
    "columns",
    [
        *(
            {"labels": sets(FLAGS, join), "prediction": sets(CHANCES >= 0.5, join)}
            for join in ("|".join, ", ".join, str, json.dumps)
        ),
        by_class("true_{}", scores=FLAGS) | by_class("pred_{}", scores=(CHANCES >= 0.5) * 1),
        by_class("{}", scores=FLAGS) | by_class("{}_prob", scores=CHANCES),
        {"tags": sets(FLAGS, ";".join)} | by_class("score_{}", scores=CHANCES),
        {"y_true": list(map(str, FLAGS)), "y_score": list(map(str, CHANCES.tolist()))},
    ],
)
def test_multilabel(columns, metrics, run):
    content = metrics(saved(columns))
    expected = sk.accuracy_score(FLAGS, CHANCES >= 0.5), sk.f1_score(FLAGS, CHANCES >= 0.5, average="macro")
    assert (content["rows"], value(content, "accuracy"), value(content, "f1_macro")) == pytest.approx((120, *expected))
    assert numbers(metrics(*pinned(run, "data.csv"))) == numbers(content)


def test_names_with_commas_are_not_sets(metrics):
    names = np.array(["tench, Tinca tinca", "goldfish, Carassius auratus", "hen"])
    assert metrics(saved({"y_true": names[K], "y_pred": names[TOP]}))["task"] == "multiclass"
