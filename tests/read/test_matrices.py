"""Confusion matrices as people write them. Each has 40 hits, 10 misses, 5 false alarms and 45 right refusals."""

import json

import pytest
from helpers import assumed, value
from test_nothing_skipped import workbook

from reportgen.read.matrices import outline

STATED = [
    "\t预测为正\t预测为负\n实际为正\t40\t10\n实际为负\t5\t45\n",
    "真实\\预测，正例，反例\n正例，40，10\n反例，5，45\n",
    "真实情况,预测结果,\n,正例,反例\n正例,40,10\n反例,5,45\n",
    ",,Predicted,\n,,yes,no\nActual,yes,40,10\n,no,5,45\n",
    ",,Actual,Actual\n,,yes,no\nPredicted,yes,40,5\nPredicted,no,10,45\n",
    "yes,no,actual\n40,10,yes\n5,45,no\n",
    "yes,predicted,no\n40,yes,5\n10,no,45\n",
    "| actual \\ predicted | yes | no |\n|---|--:|--:|\n| yes | 40 | 10 |\n| no | 5 | 45 |\n",
    "# Results\n\n| a | b |\n|-|-|\n| F1 | 0.84 |\n\n| | Actual 0 | Actual 1 |\n|:-|-|-|\n"
    "| **Predicted 0** | 45 | 10 |\n| **Predicted 1** | 5 | **40** |\n\nDone.\n",
    "| | Predicted: Yes | Predicted: No |\n|-|-|-|\n"
    "| Actual: Yes | TP = 40 | 10 (FN) |\n| Actual: No | 5 (10%) | 45 |\n",
    ",Disease present,Disease absent,Total\nTest positive,40,5,45\nTest negative,10,45,55\nTotal,50,50,100\n",
    ",true no,true yes,class precision\npred. no,45,10,81.82%\npred. yes,5,40,88.89%\nclass recall,90.00%,80.00%,\n",
    "          Reference\nPrediction no yes\n       no  45  10\n       yes  5  40\n\n   Accuracy : 0.85\n",
    "Predicted   0   1\nActual\n0          45   5\n1          10  40\n",
    "Predicted -->   1    0\n-----------\n  Actual 1 |   40   10\n  Actual 0 |    5   45\n",
    "            Predicted no  Predicted yes\nActual no   45   5\nActual yes  10  40   <- caught\n",
    "Confusion matrix (rows = predicted, columns = actual)\n\n,no,yes\nno,45,10\nyes,5,40\n",
    "Report\nrows: predicted label\n[[45 10]\n [ 5 40]]\nAccuracy 0.85\n",
    "actual,yes,no,n\nyes,40,10,50\nno,5,45,50\n\nF1,0.84\n",
    "actual,yes,no\nyes,４０,１０\nno,５,４５\n",
    "actual,yes,no\nyes,4.0E+01,1.0E+01\nno,5.0E+00,4.5E+01\n",
    "Vorhersage;1;0\n1;40;5\n0;10;45\n",
    ";Predicho 1;Predicho 0\nReal 1;40;10\nReal 0;5;45\n",
    "Prédit \\ Réel,1,0\n1,40,5\n0,10,45\n",
    "Прогноз,1,0\n1,40,5\n0,10,45\n",
    "予測\\正解,1,0\n1,40,5\n0,10,45\n",
    ",실제 1,실제 0\n예측 1,40,5\n예측 0,10,45\n",
    "TP=40 FN=10 FP=5 TN=45",
    "TP: 40, FP: 5, TN: 45, FN: 10",
    "Results\n- True Positives (TP): 40\n- False Positives: 5\n- False Negatives: 10\n- True Negatives: 45\n",
    "TP,40\nFP,5\nFN,10\nTN,45\n",
    '{"f1": 0.84, "confusion_matrix": {"TN": 45, "FP": 5, "FN": 10, "TP": 40}, "cm": [[45, 5], [10, 40]]}',
    '{"labels": ["yes", "no"], "rows": "predicted", "matrix": [[40, 5], [10, 45]]}',
    '{"cm": {"pred_yes": {"true_yes": 40, "true_no": 5}, "pred_no": {"true_no": 45, "true_yes": 10}}}',
]
GUESSED = [
    '{"accuracy": 0.85, "matrix": [[45, 5], [10, 40]], "shares": [[0.9, 0.1], [0.2, 0.8]]}',
    '{"classes": ["yes", "no"], "report": {"confusion": [[40, 10], [5, 45]]}}',
    '{"cm": {"yes": {"yes": 40, "no": 10}, "no": {"no": 45, "yes": 5}}}',
    '{"yes": {"yes": 40, "no": 5}, "no": {"no": 45, "yes": 10}}',
    "epoch 3\n[0 1 1 0]\nConfusion matrix: [[45  5]\n [10 40]]\n   precision  recall\n0  0.82  0.90\n",
    "[[45, 5],\n [10, 40]]\nAccuracy: 0.85\n",
    "Confusion matrix:\n45 5\n10 40\nAccuracy: 0.85\n",
    "  a  b   <-- classified as\n 40 10 |  a = yes\n  5 45 |  b = no\n",
    ",Y,N\nY (yes),40,10\nN (no),5,45\nShares\n,Y,N\nY (yes),0.8,0.2\nN (no),0.1,0.9\n",
]


def outcomes(content, **where):
    label = next((name for name in content["classes"] if name.startswith("Y (")), content["positive"])
    return [value(content, name, label=label, **where) for name in ("tp", "fn", "fp", "tn")]


@pytest.mark.parametrize("text", STATED + GUESSED)
def test_layouts(text, write, metrics):
    content = metrics(write(text, "matrix.txt"))
    assert outcomes(content) == [40, 10, 5, 45]
    assert ("matrix" in assumed(content)) == (text in GUESSED)


def test_a_column_without_its_heading_is_not_lost(write, metrics):
    assert metrics(write("actual,,b,c\na,7,1,0\nb,1,8,2\nc,0,3,9\n"))["rows"] == 31


def test_merged_cells(metrics):
    rows = [[None, None, "Predicted"], [None, None, "yes", "no"], ["Actual", "yes", 40, 10], [None, "no", 5, 45]]
    assert outcomes(metrics(workbook([["Model A"], [], *rows, [], ["Precision", 0.889]]))) == [40, 10, 5, 45]


def test_a_guessed_direction_is_on_the_first_screen(write, run, metrics):
    name = write("45,10\n5,40\n")
    assert run("build", name, "-q").out.count("rows were taken as the true classes") == 1
    assert metrics(name)["findings"][0]["args"]["kind"] == "matrix"
    assert outcomes(metrics(name, "--truth-in", "columns")) == [40, 10, 5, 45]


SVM, TREE = [[45, 5], [10, 40]], [[30, 20], [25, 25]]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"svm": {"confusion_matrix": SVM}, "tree": {"confusion_matrix": TREE}}),
        json.dumps({"results": {"svm_cm": SVM, "tree_cm": TREE}}),
        json.dumps([{"model": "svm", "cm": SVM}, {"model": "tree", "cm": TREE}]),
        "## svm\n| true | 0 | 1 |\n|-|-|-|\n|0|45|5|\n|1|10|40|\n"
        "## tree\n| true | 0 | 1 |\n|-|-|-|\n|0|30|20|\n|1|25|25|",
        "svm\nactual,0,1\n0,45,5\n1,10,40\n\ntree\nactual,0,1\n0,30,20\n1,25,25\n",
        "Confusion matrix for svm:\n[[45 5]\n [10 40]]\nConfusion matrix for tree:\n[[30 20]\n [25 25]]\n",
        "svm: TP=40 FN=10 FP=5 TN=45\ntree: TP=25 FN=25 FP=20 TN=30\n",
    ],
)
def test_several_matrices_are_models(text, write, metrics):
    content = metrics(write(text, "all.txt"))
    assert (outcomes(content, model="svm"), outcomes(content, model="tree")) == ([40, 10, 5, 45], [25, 25, 20, 30])
    assert outcomes(metrics("all.txt", "--sheet", "tree")) == [25, 25, 20, 30]


def test_matrices_of_splits_and_of_other_tasks(write, metrics, refusal):
    assert outcomes(metrics(write(json.dumps({"train": TREE, "test": SVM}), "m.json"))) == [40, 10, 5, 45]
    tasks = {"mood": {"labels": ["sad", "glad"], "cm": SVM}, "topic": {"labels": ["art", "law"], "cm": TREE}}
    assert "Choose one with --sheet" in refusal(write(json.dumps(tasks), "m.json"))


def test_the_advice_on_axes_that_differ_works(write, metrics, refusal):
    name = write("actual,P,Q\nyes,40,10\nno,5,45\n")
    assert "--names FILE" in refusal(name)
    assert outcomes(metrics(name, "--names", write("P,yes\nQ,no\n", "names.csv"))) == [40, 10, 5, 45]


def test_finished_metrics_are_named(write, refusal):
    assert "finished metrics" in refusal(write(",precision,recall,support\ncat,0.8,0.9,50\ndog,0.9,0.8,50\n"))


ROWS = [{"id": at, "target": "ab"[at % 2], "output": {"answer": "ab"[at % 4 > 0]}} for at in range(8)]
TRUTH, PRED = [row["target"] for row in ROWS], [row["output"]["answer"] for row in ROWS]


@pytest.mark.parametrize(
    "content",
    [
        {"totals": [{"n": 8}], "log": {"samples": ROWS}, "cm": SVM},
        {"run": {"y_true": TRUTH, "y_pred": PRED, "losses": [0.3, 0.2], "cm": SVM}},
        {"y_true": TRUTH, "predictions": {"svm": PRED}},
        [{"gold": t, "choices": [{"message": {"content": p}}]} for t, p in zip(TRUTH, PRED, strict=True)],
        {"train": ROWS[:3], "test": ROWS},
        "Rows:\n\n| y_true | y_pred |\n|--|--|\n"
        + "".join(f"| {t} | `{p}` |\n" for t, p in zip(TRUTH, PRED, strict=True)),
        "真实标签，预测标签\n" + "".join(f"{t}，{p}\n" for t, p in zip(TRUTH, PRED, strict=True)),
        "Klasse (tatsächlich);Vorhersage\n" + "".join(f"{t};{p}\n" for t, p in zip(TRUTH, PRED, strict=True)),
    ],
)
def test_rows_in_other_wrappings(content, write, metrics):
    read = metrics(write(content if isinstance(content, str) else json.dumps(content), "log.txt"))
    assert (read["rows"], value(read, "accuracy")) == (8, 0.75)


def test_rows_of_examples_are_not_each_tried_as_a_matrix_to_the_end(write, metrics, monkeypatch):
    looked_at, cell = [], outline.cell_at
    monkeypatch.setattr(outline, "cell_at", lambda *place: looked_at.append(1) or cell(*place))
    rows = range(600)
    columns = {"file": [f"{at}.png" for at in rows], "site": "AB" * 300, "day": [at % 7 for at in rows]}
    assert (
        metrics(write(columns | {"y_true": [at % 3 for at in rows], "y_pred": [at % 2 for at in rows]}))["rows"] == 600
    )
    assert len(looked_at) < 600 * 1000
