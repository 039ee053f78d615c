"""Every column is accounted for, every row keeps its number, and no argument stands in for another."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import binary, numbers
from sklearn import metrics as sk

from reportgen import InputError, evaluate, evaluate_files
from reportgen.dataset.from_files import from_files
from reportgen.options.all_options import Options
from reportgen.read import table
from reportgen.runners import Runner

TRUTH, SCORE = binary(0, rows=600)
PRED = (SCORE >= 0.5).astype(int)


def test_a_slice_called_weight_is_not_the_weights():
    weight = np.random.default_rng(0).uniform(0.1, 3, 600)
    size = pd.Series(1 + 8 * PRED, name="weight")
    report = evaluate(TRUTH, PRED, weight=weight, slice=size)
    assert report.value("accuracy") == pytest.approx(sk.accuracy_score(TRUTH, PRED, sample_weight=weight))
    assert [(groups["by"], groups["names"]) for groups in report.to_dict()["groups"]] == [("weight", ["1", "9"])]


def test_a_shown_array_called_y_pred_is_not_the_predictions():
    assert evaluate(TRUTH, PRED, show={"y_pred": TRUTH}).value("accuracy") == sk.accuracy_score(TRUTH, PRED)


def test_a_slice_called_fold_is_not_the_folds():
    groups = evaluate(TRUTH, PRED, fold=np.arange(600) % 3, slice={"fold": np.arange(600) % 2}).to_dict()["groups"]
    assert [(each["by"], len(each["names"])) for each in groups] == [("fold", 3), ("fold (slice)", 2)]


def test_a_slice_is_one_grouping_however_each_file_spells_it(write, metrics):
    for name in ("Age", "age"):
        write({"y_true": TRUTH, "y_pred": PRED, name: np.arange(600) % 60}, f"{name}-model.csv")
    content = metrics("a=Age-model.csv", "b=age-model.csv", "--slice", "age")
    assert [(groups["by"], len(groups["names"])) for groups in content["groups"]] == [("Age", 4)]
    assert {each["model"] for each in content["estimates"] if each.get("by") == "Age"} == {"a", "b"}


@pytest.mark.parametrize("late", ["unknown", "", "17"])
def test_a_numeric_slice_streams_as_it_reads_in_memory(late, write, metrics):
    age = [str(age) for age in np.random.default_rng(0).integers(20, 50, 6000)]
    age[-300] = late
    write({"y_true": np.tile(TRUTH, 10), "y_pred": np.tile(PRED, 10), "age": age})
    in_memory, streamed = (metrics("data.csv", "--slice", "age", *more) for more in ([], ["--stream"]))
    assert streamed["groups"] == in_memory["groups"]
    assert numbers(streamed) == pytest.approx(numbers(in_memory))


def test_only_a_workbook_gets_advice_on_merged_cells(refusal):
    frame = pd.DataFrame({"y_true": ["a", None, None, "b"], "y_pred": ["a", "a", "b", "b"]})
    frame.to_csv("datasheet.csv", index=False)
    frame.to_excel("data.xlsx", index=False)
    assert ["merged" in refusal(name) for name in ("datasheet.csv", "data.xlsx")] == [False, True]


@pytest.mark.parametrize(
    ("columns", "options", "unused"),
    [
        ({"id": range(600), "y_true": TRUTH, "y_score": SCORE, "note": PRED, "site": PRED}, [], ["note", "site"]),
        ({"y_true": TRUTH, "y_score": SCORE, "note": PRED, "site": PRED}, ["--slice", "site", "--show", "note"], []),
        ({"y_true": TRUTH, "pred_a": PRED, "pred_b": PRED, "s": SCORE}, ["--score", "s"], ["pred_a", "pred_b"]),
        ({"": ["a", "b"], "a": [50, 3], "b": [7, 40], "class.error": [0.12, 0.07]}, [], ["class.error"]),
        ({"TP": [4], "FP": [3], "FN": [2], "TN": [9], "F1": [0.6]}, [], ["F1"]),
    ],
)
def test_each_column_has_a_role_or_is_listed_as_unused(columns, options, unused, write, metrics, run):
    (source,) = metrics(write(columns), *options)["provenance"]["sources"]
    assert source.get("unused", []) == unused
    assert sum(map(len, source["roles"].values())) + len(unused) == len(columns)
    assert ("Not used" in run("inspect", "data.csv", *options).out) == bool(unused)


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("saved_as", ["data.csv", "data.xlsx", "parts"])
def test_rows_keep_their_numbers(saved_as, stream, monkeypatch):
    """The score is the row's position. Rows are dropped, split among models, and put in the order of their ids."""
    monkeypatch.setattr(table, "_CHUNK_ROWS", 256)
    ids = np.r_[np.arange(300), np.arange(300)[::-1]]
    frame = pd.DataFrame(
        {"id": ids, "model": np.repeat(["a", "b"], 300), "y_true": TRUTH[ids], "y_score": range(1, 601)}
    )
    frame = frame.astype(object)
    frame.loc[[7, 592], "y_true"] = None
    frame.loc[[20, 579]] = None
    frame.to_csv("data.csv", index=False)
    frame.to_excel("data.xlsx", index=False)
    Path("parts").mkdir()
    for at in range(3):
        frame[200 * at : 200 * at + 200].to_csv(f"parts/{at}.csv", index=False)
    with from_files([saved_as], Options.of({"drop_missing": True, "stream": stream}).inputs, Runner()) as dataset:
        batches = [batch for piece in dataset.pieces for batch in piece().values()]
    assert sum(batch.size for batch in batches) == 596
    for batch in batches:
        assert list(batch.row_numbers) == batch.scores[0].tolist()


def test_messages_spell_options_for_their_caller_and_leave_data_alone(write, refusal):
    write({"y_true": ["--truth", "b", "c"], "y_pred": ["b", "b", "c"]})
    assert "add --task binary" in refusal("data.csv", "--positive", "b")
    with pytest.raises(InputError, match="add `task='binary'`"):
        evaluate_files("data.csv", positive="b")
    with pytest.raises(InputError, match="`positive` 'x --task' is not one of the classes"):
        evaluate_files("data.csv", positive="x --task")
    with pytest.raises(InputError, match="leave such rows out with `drop_missing`"):
        evaluate([0, None], [0, 1])
