"""Lists that hold a whole run, or a single answer, are no sets of labels."""

import json

import numpy as np
import polars as pl
import pytest
from helpers import binary, multiclass, value
from sklearn.metrics import accuracy_score, log_loss, roc_auc_score

TRUTH, SCORES = binary(3, rows=50)
SCORES = SCORES.round(4)
PRED = (SCORES > 0.5).astype(int)


def table(**columns):
    return pl.DataFrame(columns).write_csv()


@pytest.mark.parametrize("name_column", ["model", "approach"])
@pytest.mark.parametrize("printed", [str, repr, lambda array: str(list(array)), lambda array: str(array * 1.0)])
def test_a_row_for_each_model(printed, name_column, write, metrics):
    text = table(
        **{name_column: ["svm", "tree"]},
        y_true=[printed(TRUTH)] * 2,
        y_pred=[printed(PRED), printed(1 - PRED)],
        y_score=[printed(SCORES), printed(1 - SCORES)],
        seconds=[0.2, 0.9],
    )
    content = metrics(write(text))
    assert (content["task"], content["rows"], content["models"]) == ("binary", 50, ["svm", "tree"])
    assert value(content, "accuracy", model="tree") == pytest.approx(accuracy_score(TRUTH, 1 - PRED))
    assert value(content, "roc_auc", model="svm") == pytest.approx(roc_auc_score(TRUTH, SCORES))


def test_a_row_for_each_fold_with_scores_for_each_class(write, metrics):
    truth, scores = multiclass(2, rows=50, classes=3)
    folds = [slice(0, 20), slice(20, 50)]
    records = [
        {"fold": number, "y_true": truth[rows].tolist(), "probs": scores[rows].tolist()}
        for number, rows in enumerate(folds)
    ]
    content = metrics(write("\n".join(map(json.dumps, records)), "data.jsonl"))
    assert value(content, "log_loss") == pytest.approx(log_loss(truth, scores))


@pytest.mark.parametrize("labels", [np.arange(2000) % 2, np.array(["a", "b"] * 1000), np.arange(2000)])
def test_an_abbreviated_vector_is_refused(labels, write, refusal):
    assert "printed with ..." in refusal(write(table(model=["svm"], y_true=[str(labels)], y_pred=[str(labels)])))


def test_vectors_of_two_lengths_are_refused(write, refusal):
    assert "49 values" in refusal(write(table(model=["svm"], y_true=[str(TRUTH)], y_pred=[str(PRED[1:])])))


def test_flags_of_a_few_examples_stay_multilabel(write, metrics):
    truth = ["[0, 1, 1, 0, 1]", "[1, 0, 0, 0, 1]"] * 2
    content = metrics(write(table(model=["a", "a", "b", "b"], y_true=truth, y_pred=truth[::-1])))
    assert (content["task"], content["rows"]) == ("multilabel", 2)


@pytest.mark.parametrize("wrapped", [lambda answer: [answer], lambda answer: [[answer]], lambda answer: str([answer])])
def test_answers_in_lists_of_one(wrapped, write, metrics):
    pairs = [("cat", "cat"), ("dog", "dog"), ("dog", "I think, a dog"), ("cat", "dog")] * 5
    lines = [json.dumps({"target": truth, "prediction": wrapped(answer)}) for truth, answer in pairs]
    content = metrics(write("\n".join(lines), "data.jsonl"), "--classes", "cat", "--classes", "dog")
    assert (value(content, "accuracy"), value(content, "answer_rate")) == (0.5, 0.75)


def test_a_stream_of_lists_of_one(write, metrics):
    name = write(table(y_true=TRUTH, y_pred=[f"[{label}]" for label in PRED], y_score=[f"[{s}]" for s in SCORES]))
    assert value(metrics(name, "--stream"), "roc_auc") == pytest.approx(roc_auc_score(TRUTH, SCORES))


def test_one_label_predicted_for_a_set_stays_multilabel(write, metrics):
    assert metrics(write(table(y_true=["['a', 'b']", "['a']"], y_pred=["['a']", "['b']"])))["task"] == "multilabel"


def test_whole_vectors_in_more_part_files_than_the_sample_has_blocks(write, metrics):
    for part in range(12):
        run = {"dataset": [part], "y_true": [f'"{np.roll(TRUTH, part).tolist()}"'], "y_pred": [f'"{TRUTH.tolist()}"']}
        write(run, f"runs/part-{part:02}.csv")
    assert metrics("runs")["rows"] == 12 * len(TRUTH)
