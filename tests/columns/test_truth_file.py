"""The truth in a file of its own."""

import polars as pl
import pytest
from column_data import HAT, ROWS, P, Y, saved
from helpers import value
from sklearn import metrics as sk

import reportgen


@pytest.mark.parametrize(
    ("truth", "pred"),
    [
        ({"PassengerId": ROWS, "Survived": Y}, {"PassengerId": ROWS[::-1], "Survived": P[::-1]}),
        ({"image_id": ROWS.astype(float), "label": Y, "site": "x"}, {"image_id": ROWS[::-1], "label": HAT[::-1]}),
        ({"label": Y}, {"id": ROWS, "y_prob": P}),
    ],
)
def test_truth_in_its_own_file(truth, pred, metrics):
    content = metrics(saved(pred), "--truth-file", saved(truth, "truth.csv"))
    assert value(content, "f1") == pytest.approx(sk.f1_score(Y, HAT))


def test_a_table_in_memory_records_its_truth_file_and_how_it_was_read(write):
    write(("label\n" + "café\nthé\n" * 10).encode("cp1252"), "truth.csv")
    preds = {"y_pred": ["café", "thé"] * 10}
    of_file = reportgen.evaluate_files(write(preds), truth_file="truth.csv").to_dict()
    of_table = reportgen.evaluate_table(pl.DataFrame(preds), truth_file="truth.csv").to_dict()
    for content in (of_file, of_table):
        assert content["provenance"]["sources"][-1]["name"] == "truth.csv"
        assert "truth.csv" in str(content["findings"])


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


FILES = [f"{n}.png" for n in ROWS]


@pytest.mark.parametrize(
    ("column", "files", "words"),
    [
        ("File", FILES[::-1], "--id 'File'"),
        ("file", ["other.png", *FILES[:0:-1]], "--id 'file'"),
        ("image", FILES[::-1], "the same name in both"),
        ("id", FILES[::-1], "the same name in both"),
    ],
)
def test_rows_that_are_seen_to_be_shuffled_are_not_joined_by_order(column, files, words, refusal):
    truth = saved({"file": FILES, "y": Y}, "truth.csv")
    assert words in refusal(saved({column: files, "y_pred": HAT[::-1]}), "--truth-file", truth)


@pytest.mark.parametrize(
    ("of_truth", "of_preds"),
    [({"file": FILES}, {"image": FILES}), ({"no": ROWS}, {"no": ROWS + 1}), ({"no": ROWS}, {"rank": ROWS[::-1]})],
)
def test_other_columns_do_not_stop_a_join_by_order(of_truth, of_preds, metrics):
    content = metrics(saved(of_preds | {"y_pred": HAT}), "--truth-file", saved(of_truth | {"y": Y}, "truth.csv"))
    assert value(content, "f1") == pytest.approx(sk.f1_score(Y, HAT))


def test_a_truth_file_with_two_truths_of_one_name(write, refusal):
    truth = write("label,label\n" + "".join(f"{1 - label},{label}\n" for label in Y), "truth.csv")
    assert "truth.csv: the header has 'label' more than once" in refusal(saved({"y_pred": HAT}), "--truth-file", truth)


def test_shuffled_ids_beside_the_truths_index_are_not_joined_by_order(refusal):
    truth = saved({"": ROWS, "y": Y}, "truth.csv")
    assert "the same name in both" in refusal(saved({"id": ROWS[::-1], "y_pred": HAT[::-1]}), "--truth-file", truth)


def test_a_split_that_both_files_have_is_one_column(metrics):
    both = {"id": ROWS, "split": ["train", "test"] * 60}
    content = metrics(saved(both | {"y_pred": HAT}), "--truth-file", saved(both | {"y": Y}, "truth.csv"))
    assert set(content["provenance"]["sources"][0]["roles"]) == {"truth", "pred", "id", "split"}
