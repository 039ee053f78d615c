"""What tools write, read with no options; and where two readings are plausible, a refusal that names the option."""

import json
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from helpers import assumed, binary, codes, multiclass, multilabel, numbers, scores_for, value
from sklearn import metrics as sk

Y, P = binary(0, rows=120)
HAT = (P >= 0.5).astype(int)
YES, ANIMAL = np.array(["no", "yes"]), np.array(["dog", "cat", "bird"])
FEATURE, ROWS = np.random.default_rng(1).random(120), np.arange(120)
K, S = multiclass(0, rows=120, classes=3)
TOP = S.argmax(axis=1)


def by_class(pattern, names=ANIMAL, scores=S):
    return {pattern.format(name): column for name, column in zip(names, scores.T, strict=True)}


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


def saved(columns, name="data.csv"):
    pd.DataFrame(columns).to_csv(name, index=False)
    return name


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
    assert value(metrics(write("\n".join(map(json.dumps, lines)), "out.jsonl")), "log_loss") == pytest.approx(
        sk.log_loss(K, S)
    )


def test_wekas_distribution(write, metrics):
    labels = np.array([f"{at}:{name}" for at, name in enumerate(ANIMAL, 1)])
    rows = (f"{n},{labels[K[n]]},{labels[TOP[n]]},,*{S[n, 0]},{S[n, 1]},{S[n, 2]}\n" for n in ROWS)
    assert value(
        metrics(write("inst#,actual,predicted,error,distribution,,\n" + "".join(rows))), "log_loss"
    ) == pytest.approx(sk.log_loss(K, S))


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
    assert (kind, "warning") in [
        (each["args"].get("kind"), each["level"]) for each in metrics(saved(columns))["findings"]
    ]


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
    assert value(metrics(saved({"obs": ANIMAL[truth]} | by_class("{}", scores=scores))), "log_loss") == pytest.approx(
        sk.log_loss(truth, scores)
    )


def test_one_class_against_the_rest(metrics):
    content = metrics(saved(MULTICLASS["{}"]), "--task", "binary", "--positive", "cat")
    assert (value(content, "f1"), value(content, "roc_auc")) == pytest.approx(
        (sk.f1_score(K == 1, TOP == 1), sk.roc_auc_score(K == 1, S[:, 1]))
    )


OTHER = scores_for(Y, 5, 0.7)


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


MATRICES = [
    ",a,b\na,50,7\nb,3,40\n",
    "Prediction,a,b\na,50,3\nb,7,40\n",
    "预测\\真实,b,a\na,3,50\nb,40,7\n",
    ",Predicted a,Predicted b\nActual a,50,7\nActual b,3,40\n",
    ",Actual a,Actual b\nPredicted a,50,3\nPredicted b,7,40\n",
    "actual,a,b,Total\na,50,7,57\nb,3,40,43\nTotal,53,47,100\n",
    '"a" "b" "class.error"\n"a" 50 7 0.12\n"b" 3 40 0.07\n',
    "y_true,a,b\ny_pred,,\na,50,3\nb,7,40\n",
    ",Actual,\n,a,b\na,50,3\nb,7,40\n",
    "a,b\n50,7\n3,40\n",
    "0,1\n50,7\n3,40\n",
    "[[50  7]\n [ 3 40]]",
    "label_prediction,0,1\n0,50,7\n1,3,40\n",
    "glm.pred,a,b\na,50,3\nb,7,40\n",
    "label,prediction,count(1)\n0,0,50\n0,1,7\n1,0,3\n1,1,40\n",
    "fold,TP,FP,FN,TN\n1,20,3,1,25\n2,20,4,2,25\nTotal,40,7,3,50\n",
    "50 7\n3 40\n",
    "[[50, 7], [3, 40]]",
    ",0,1\n0,50,7\n1,3,40\n",
    "Prediction,Truth,n\na,a,50\nb,a,7\na,b,3\nb,b,40\n",
    "TP,FP,FN,TN\n40,7,3,50\n",
]


@pytest.mark.parametrize("text", MATRICES)
def test_forms_of_counts(text, write, metrics):
    assert metrics(write(text))["matrices"][0]["cells"] == [[0, 0, 50], [0, 1, 7], [1, 0, 3], [1, 1, 40]]


def test_a_crosstab_that_lacks_a_column_and_has_thousands(write, metrics):
    content = metrics(write('truth,a,b\na,"1,000",7\nb,,40\nc,2,1\n'))
    assert (content["rows"], value(content, "precision", label="c")) == (1050, None)


def test_a_count_column_that_is_not_used_is_flagged(metrics):
    content = metrics(saved({"y_true": Y, "y_pred": HAT, "n": ROWS % 4}))
    assert (content["rows"], "ignored" in assumed(content)) == (120, True)


@pytest.mark.parametrize(
    ("truth", "pred"),
    [
        ({"PassengerId": ROWS, "Survived": Y}, {"PassengerId": ROWS[::-1], "Survived": P[::-1]}),
        ({"image_id": ROWS.astype(float), "label": Y, "site": "x"}, {"image_id": ROWS[::-1], "label": HAT[::-1]}),
        ({"label": Y}, {"id": ROWS, "y_prob": P}),
    ],
)
def test_truth_in_its_own_file(truth, pred, metrics):
    assert value(metrics(saved(pred), "--truth-file", saved(truth, "truth.csv")), "f1") == pytest.approx(
        sk.f1_score(Y, HAT)
    )


@pytest.mark.parametrize(
    ("truth", "pred", "words"),
    [
        ({"id": ROWS, "y": Y}, {"id": ROWS[1:], "y": HAT[1:]}, "no row for the id '0'"),
        ({"id": ROWS, "y": Y}, {"id": ROWS + 1, "y": HAT}, "no id '120'"),
        ({"id": ROWS // 2, "y": Y}, {"id": ROWS, "y": HAT}, "twice"),
        ({"y": Y}, {"y": HAT[1:]}, "119 rows"),
        ({"user_id": ROWS, "y": Y}, {"id": ROWS, "y": HAT}, "--id"),
        (
            {"file": [f"{n}.png" for n in ROWS], "y": Y},
            {"file": [f"{n}.png" for n in ROWS[::-1]], "y": HAT},
            "--id 'file'",
        ),
    ],
)
def test_a_join_that_is_not_certain(truth, pred, words, refusal):
    assert words in refusal(saved(pred), "--truth-file", saved(truth, "truth.csv"))


@pytest.mark.parametrize(
    ("columns", "words"),
    [
        ({"y_true": ANIMAL[Y], "y_score": P}, "--positive"),
        ({"y_true": ANIMAL[K], "probs": list(map(str, S.tolist()))}, "--names"),
        ({"y_true": ANIMAL[K], "y_pred": ANIMAL[TOP]} | by_class("prob_{}", range(3)), "--names"),
        ({"y_true": YES[Y], "y_pred": [f"LABEL_{n}" for n in HAT]}, "--names"),
        ({"y_true": Y, "prob_negative": 1 - P}, "--score-of"),
        ({"y_true": Y, "score": FEATURE, "probability": P}, "--score"),
        ({"y_true": Y, "score_cat": 3 - P, "score_dog": P}, "--class-scores"),
        ({"y_true": Y, "height": FEATURE, "width": P}, "--score 'height'"),
        ({"male": ROWS % 2, "survived": Y, "prediction": HAT}, "--truth"),
        ({"y_true": K, "y_score": P}, "--task binary"),
        ({"label": Y, "output": HAT, "confidence": np.maximum(P, 1 - P)}, "--truth and --pred"),
        ({"y_true": Y, "pred_0": P, "pred_1": OTHER}, "models or classes"),
        ({"y_true": Y + 1, "y_pred": HAT}, "two codings"),
        ({"id": [*ROWS, "Total"], "y_true": [*Y, 36], "y_pred": [*HAT, 40]}, "line 122"),
        ({"truth": [0, 0, 1, 1], "pred": [0, 1, 0, 1], "size": [50, 7, 3, 40]}, "--count 'size'"),
        ({"": ["svm", "forest"], "TP": 1, "FP": 2, "FN": 3, "TN": 4}, "--model, --fold or --dataset"),
        ({"class": ["a", "b"], "TP": 1, "FP": 2, "FN": 3, "TN": 4}, "against the rest"),
        ({"y_true": FEATURE, "y_pred": P}, "regression"),
        ({"y_true": [f"u{n}" for n in ROWS], "y_pred": HAT}, "look like ids"),
        ({"y_true": Y, "y_pred": HAT, "price": FEATURE, "model": ["Polo"] * 50 + ["Golf"] * 70}, "--model ''"),
        ({"site": ["x", "x", "y"], "truth": [0, 1, 1], "pred": [0, 1, 1], "count": [5, 6, 7]}, "--count"),
        ({"name": ["a", "b"], "TP": 1, "FP": 2, "FN": 3, "TN": 4}, "--model, --fold or --dataset"),
        ({"": ["a", "b"], "a": [0.9, 0.2], "b": [0.1, 0.8]}, "not a count"),
        ({"": ["a", "b"], "a": [5, 2], "b": [1, 8], "All": [6, 11]}, "line 3, column 'All'"),
        ({"": ["a", "b"], "a": [5, "n/a"], "b": [1, 8]}, "'n/a' is not a count"),
        ({"y_true": Y, "y_score": [*P[:-1], np.inf]}, "line 121"),
        ({"y_true": [*Y[:-1], "NA"], "y_pred": [*HAT[:-1], "NA"]}, "--drop-missing"),
        ({"obs": YES[Y], "pred": YES[HAT], "rowIndex": ROWS // 2, "k": ROWS % 7, "Resample": ROWS // 60}, "--model"),
    ],
)
def test_two_readings_are_refused(columns, words, refusal):
    assert words in refusal(saved(columns))


@pytest.mark.parametrize(("option", "amount"), [("--weight", -1), ("--count", -1), ("--count", 0.5)])
def test_bad_amounts(option, amount, refusal):
    assert "line 121, column 'w'" in refusal(
        saved({"y_true": Y, "y_pred": HAT, "w": [1] * 119 + [amount]}), option, "w"
    )


def test_missing_cells_are_dropped_on_request_and_counted(metrics):
    content = metrics(
        saved({"y_true": ["-", *Y[1:]], "y_score": [*P[:-2], -999, np.nan]}),
        "--drop-missing",
        "--missing",
        "-",
        "--missing",
        "-999",
    )
    assert value(content, "roc_auc") == pytest.approx(sk.roc_auc_score(Y[1:-2], P[1:-2]))
    assert next(each["args"]["count"] for each in content["findings"] if each["code"] == "rows_dropped") == 3


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["10", "2", "1.0"], ["1", "2", "10"]),
        (["01", "1", "001"], ["001", "01", "1"]),
        (["a", "A", "NA"], ["A", "a", "NA"]),
        (["é", "e\u0301", "e"], ["e", "é"]),
    ],
)
def test_which_labels_are_one_class(labels, classes, metrics):
    assert metrics(saved({"y_true": np.array(labels)[K], "y_pred": np.array(labels)[TOP]}))["classes"] == classes


@pytest.mark.parametrize(
    "names",
    ["dog\ncat\nbird\n", "from,to\n0,dog\n1,cat\n2,bird\n", '{"id2label": {"0": "dog", "1": "cat", "2": "bird"}}'],
)
def test_names(names, write, metrics):
    content = metrics(
        saved({"y_true": ANIMAL[K], "y_pred": [f"LABEL_{n}" for n in TOP], "probs": list(map(str, S.tolist()))}),
        "--names",
        write(names, "names.txt"),
    )
    assert (value(content, "tp", label="cat"), value(content, "log_loss")) == pytest.approx(
        (np.sum((K == 1) & (TOP == 1)), sk.log_loss(K, S))
    )


def test_numeric_slices_are_cut_at_quartiles(metrics):
    (groups,) = metrics(saved({"y_true": Y, "y_pred": HAT, "age": [*ROWS[:-4] + 1, "", "", "", ""]}), "--slice", "age")[
        "groups"
    ]
    assert dict(zip(groups["names"], groups["rows"], strict=True)) == {
        "≤ 29": 29,
        "(29, 58]": 29,
        "(58, 87]": 29,
        "> 87": 29,
        "(blank)": 4,
    }


def test_a_config_file(write, metrics, refusal):
    saved({"a": Y, "b": HAT})
    write('[tool.reportgen]\ntruth = "b"\npred = "a"\n', "pyproject.toml")
    assert value(metrics("data.csv"), "recall") == pytest.approx(sk.precision_score(Y, HAT))
    write('truth = "a"\npred = ["b"]\npositive = 0\nzero-division = 0\nbeta = 3\npdf = true\n', "reportgen.toml")
    assert value(metrics("data.csv"), "f3") == pytest.approx(sk.fbeta_score(Y, HAT, beta=3, pos_label=0))
    assert metrics("data.csv", "--positive", "1")["positive"] == "1"
    assert "Did you mean 'truth'" in refusal("data.csv", "--config", write('trth = "a"', "other.toml"))
    Path("reportgen.toml").write_text('confidence = "high"', encoding="utf-8")
    assert "reportgen.toml: confidence" in refusal("data.csv")
