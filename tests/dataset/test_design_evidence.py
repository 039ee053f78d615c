"""A design is inferred where ids or names prove it, and is otherwise asked for. Ids count at any size."""

import numpy as np
import polars as pl
import pytest
from helpers import assumed, codes, comparison, numbers

from reportgen import InputError, evaluate
from reportgen.read import table


def guessed(truth, seed, accuracy=0.8):
    return np.where(np.random.default_rng(seed).random(len(truth)) < accuracy, truth, 1 - truth)


def five_times_five():
    random = np.random.default_rng(0)
    truth = np.tile(random.integers(0, 2, 200), 5)
    fold = np.concatenate([random.permutation(200) % 5 + 5 * repeat for repeat in range(5)])
    return {"y_true": truth, "pred_a": guessed(truth, 1), "pred_b": guessed(truth, 2), "fold": fold}


def test_ids_show_the_repeats_of_folds_that_are_numbered_straight_through(metrics, write):
    columns = five_times_five() | {"id": np.tile(np.arange(200), 5)}
    inferred = metrics(write(columns))
    stated = metrics(write(columns | {"repeat": columns["fold"] // 5, "fold": columns["fold"] % 5}))
    assert inferred["groups"][0]["repeats"] == 5
    for test in ("folds", "corrected_t"):
        assert comparison(inferred, "f1", test) == pytest.approx(comparison(stated, "f1", test))


def test_many_folds_without_ids_are_asked_about_and_the_answer_works(metrics, refusal, write):
    columns = five_times_five()
    assert "--repeat ''" in refusal(write(columns))
    assert "repeats" not in metrics("data.csv", "--repeat", "")["groups"][0]
    with pytest.raises(InputError, match="repeat=''"):
        evaluate(columns["y_true"], columns["pred_a"], fold=columns["fold"])
    assert evaluate(columns["y_true"], columns["pred_a"], fold=columns["fold"], repeat="").to_dict()["rows"] == 1000


def test_many_folds_that_cannot_be_repeats_need_no_answer(metrics, write):
    columns = five_times_five()
    assert "repeats" not in metrics(write(columns | {"id": np.arange(1000)}))["groups"][0]
    assert "repeats" not in metrics(write({name: values[1:] for name, values in columns.items()}))["groups"][0]


def sorted_test_sets(write, pattern, ids=lambda file: {}):
    truth = np.repeat([0, 1], 50)
    tables = [{"y_true": truth, "y_pred": guessed(truth, file), **ids(file)} for file in range(3)]
    return [f"m={write(columns, pattern.format(file))}" for file, columns in enumerate(tables)]


@pytest.mark.parametrize(
    ("pattern", "words", "kind"),
    [
        ("run{}.csv", [], "seed"),
        ("m_fold{}.csv", [], "fold"),
        ("cv_{}.csv", [], "fold"),
        ("out{}.csv", ["--seed", ""], "fold"),
        ("out{}.csv", ["--fold", ""], "seed"),
    ],
)
def test_names_or_an_option_say_what_a_models_files_are(pattern, words, kind, metrics, write):
    content = metrics(*sorted_test_sets(write, pattern), *words)
    assert [groups["kind"] for groups in content["groups"]] == [kind]
    assert content["rows"] == (100 if kind == "seed" else 300)


def test_files_that_could_be_folds_or_seeds_are_asked_about(refusal, write):
    said = refusal(*sorted_test_sets(write, "out{}.csv"))
    assert "--seed ''" in said and "--fold ''" in said


def test_files_with_different_ids_are_folds(metrics, write):
    files = sorted_test_sets(write, "out{}.csv", lambda file: {"id": np.arange(100) + 100 * file})
    assert "fold_files" in assumed(metrics(*files))


def test_runs_on_one_sorted_test_set_are_seeds_and_not_data_sets(metrics, write):
    truth = np.tile(np.repeat([0, 1], 50), 6)
    content = metrics(write({"y_true": truth, "y_pred": guessed(truth, 0), "run": np.arange(600) // 100}))
    assert (content["rows"], content["groups"][0]["kind"]) == (100, "seed")


def test_shuffled_rows_of_a_large_file_are_still_the_same_examples(metrics, run):
    truth = np.random.default_rng(0).integers(0, 2, 260_000)
    frame = pl.DataFrame({"id": np.arange(len(truth)), "y_true": truth, "y_pred": guessed(truth, 1)})
    frame.write_parquet("before.parquet")
    frame.sample(fraction=1.0, shuffle=True, seed=0).write_parquet("after.parquet")
    run("build", "before.parquet", "-o", "before", "--sections", "summary")
    content = metrics("after.parquet", "--baseline", "before", "--gate", "accuracy.change.low>=-0.0001")
    assert content["since"]["same_examples"]


@pytest.mark.parametrize("words", [[], ["--cluster", "patient"], ["--fold", "part", "--show", "patient"]])
def test_a_stream_pairs_rows_by_id_in_any_order(words, metrics, monkeypatch):
    truth = np.random.default_rng(0).integers(0, 2, 3000)
    rows = np.arange(3000)
    shared = {"id": rows, "patient": rows // 7, "part": rows % 3, "y_true": truth}
    models = [
        pl.DataFrame({**shared, "model": name, "y_pred": guessed(truth, 1, accuracy)})
        for name, accuracy in (("live", 0.8), ("next", 0.81))
    ]
    pl.concat(models).sample(fraction=1.0, shuffle=True, seed=0).write_parquet("long.parquet", row_group_size=500)
    monkeypatch.setattr(table, "_CHUNK_ROWS", 512)

    in_memory = metrics("long.parquet", "--champion", "live", *words)
    streamed = metrics("long.parquet", "--champion", "live", "--stream", *words)
    assert "unpaired" not in codes(streamed)
    assert streamed["verdict"] == in_memory["verdict"]
    assert streamed["verdict"]["decision"] == "promote"
    assert streamed["challenges"][0] == pytest.approx(in_memory["challenges"][0])
    assert numbers(streamed) == pytest.approx(numbers(in_memory))
