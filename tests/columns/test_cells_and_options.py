"""What the cells of detected columns mean, and the options that change it."""

from pathlib import Path

import numpy as np
import pytest
from column_data import ANIMAL, HAT, ROWS, TOP, K, P, S, Y, saved
from helpers import value
from sklearn import metrics as sk


@pytest.mark.parametrize(("option", "amount"), [("--weight", -1), ("--count", -1), ("--count", 0.5)])
def test_bad_amounts(option, amount, refusal):
    name = saved({"y_true": Y, "y_pred": HAT, "w": [1] * 119 + [amount]})
    assert "line 121, column 'w'" in refusal(name, option, "w")


def test_missing_cells_are_dropped_on_request_and_counted(metrics):
    name = saved({"y_true": ["-", *Y[1:]], "y_score": [*P[:-2], -999, np.nan]})
    content = metrics(name, "--drop-missing", "--missing", "-", "--missing", "-999")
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
    name = saved({"y_true": Y, "y_pred": HAT, "age": [*ROWS[:-4] + 1, "", "", "", ""]})
    (groups,) = metrics(name, "--slice", "age")["groups"]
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
