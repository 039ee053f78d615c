"""The rows that --show and --images bring, errors.csv, and flips."""

import base64
import csv
import io
import os
import pickle
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from helpers import binary, multiclass, multilabel, scores_for
from PIL import ExifTags, Image
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict

import reportgen
from reportgen.analysis.failures import examples
from reportgen.read import table
from reportgen.read.pictures import thumbnail
from reportgen.results.records import Picture


def error_rows(folder="report"):
    with Path(folder, "errors.csv").open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def saved_errors(report):
    report.save(sections="mistakes")
    return error_rows()


def listed(content, kind, **where):
    """One listing's number of rows, and the places in the data of the rows that the report holds."""
    wanted = {"kind": kind, **where}
    (listing,) = [listing for listing in content["listings"] if listing.items() >= wanted.items()]
    held = [content["examples"][place]["row"] - 1 for place in listing["examples"]]
    return listing["rows"], held


def suspect_rows(report):
    """The `at` of each row whose label errors.csv marks as suspect."""
    return [int(row["at"]) for row in saved_errors(report) if row["suspect_label"] == "true"]


def f1_of_finding(marked, is_flipped):
    return 2 * is_flipped[marked].sum() / (len(marked) + is_flipped.sum())


@pytest.mark.parametrize("weighted", [False, True])
def test_flips_count_the_rows_that_one_model_alone_gets_right(weighted):
    truth, _ = binary(0)
    preds = {name: (scores_for(truth, seed) > 0.5).astype(int) for seed, name in enumerate("abc")}
    weight = np.linspace(0.5, 2, 300) if weighted else np.ones(300)
    flips = reportgen.evaluate(truth, preds, weight=weight if weighted else None).to_dict()["flips"]
    assert [(flip["a"], flip["b"]) for flip in flips] == [("a", "b"), ("a", "c"), ("b", "c")]
    for flip in flips:
        a_is_right = preds[flip["a"]] == truth
        b_is_right = preds[flip["b"]] == truth
        assert flip["only_a_right"] == pytest.approx(weight[a_is_right & ~b_is_right].sum())
        assert flip["only_b_right"] == pytest.approx(weight[b_is_right & ~a_is_right].sum())
        assert flip["both_wrong"] == pytest.approx(weight[~a_is_right & ~b_is_right].sum())


def test_flips_average_seeds_and_need_shared_rows(write, metrics):
    truth, _ = binary(0)
    a = np.array([scores_for(truth, seed) > 0.5 for seed in (0, 1, 2)], int)
    b = np.array([scores_for(truth, seed) > 0.5 for seed in (10, 11, 12)], int)
    report = reportgen.evaluate(np.tile(truth, 3), {"a": a.ravel(), "b": b.ravel()}, seed=np.repeat([1, 2, 3], 300))
    expected = np.mean([((one == truth) & (other != truth)).sum() for one in a for other in b])
    assert report.to_dict()["flips"][0]["only_a_right"] == pytest.approx(expected)

    write({"y_true": truth, "y_pred": a[0]}, "a.csv")
    write({"y_true": truth[::-1], "y_pred": b[0]}, "b.csv")
    assert "flips" not in metrics("a.csv", "b.csv")


def test_every_cell_has_its_most_confident_rows_also_in_a_stream(write, run, monkeypatch):
    truth, scores = multiclass(0, 3000, 4)
    pred = scores.argmax(axis=1)
    confidence = scores.max(axis=1)
    write({"y_true": truth, "name": [f"n{row}" for row in range(3000)]} | {f"p_{k}": scores[:, k] for k in range(4)})
    monkeypatch.setattr(table, "_CHUNK_ROWS", 512)
    run("build", "data.csv", "--show", "name", "--sections", "mistakes", "-o", "whole")
    run("build", "data.csv", "--show", "name", "--sections", "mistakes", "-o", "split", "--stream")
    content = reportgen.load("whole").to_dict()
    streamed = reportgen.load("split").to_dict()
    assert content["examples"] == streamed["examples"]
    assert content["listings"] == streamed["listings"]
    assert error_rows("whole") == error_rows("split")

    most_confident_first = np.argsort(-confidence)
    for (true, taken), count in Counter(zip(truth, pred, strict=True)).items():
        in_cell = [row for row in most_confident_first if truth[row] == true and pred[row] == taken]
        expected = in_cell[:12] if true == taken else in_cell[:50]
        rows, held = listed(content, "cell", predicted=str(taken), **{"class": str(true)})
        assert rows == count
        assert held[: len(expected)] == expected
    rows_of_class, _ = listed(content, "class", **{"class": "2"})
    assert rows_of_class == ((truth == 2) != (pred == 2)).sum()

    for written, row in zip(error_rows("split"), np.flatnonzero(truth != pred), strict=True):
        assert (written["row"], written["name"]) == (str(row + 1), f"n{row}")
        assert (written["truth"], written["predicted"]) == (str(truth[row]), str(pred[row]))
        assert float(written["confidence"]) == pytest.approx(confidence[row])


def test_past_the_budget_every_cell_still_has_a_row():
    truth, pred = np.random.default_rng(0).integers(0, 20, (2, 3000))
    long_texts = [f"{row} " + "长" * 3000 for row in range(3000)]
    content = reportgen.evaluate(truth, pred, show={"text": long_texts}).to_dict()
    cells = [listing for listing in content["listings"] if listing["kind"] == "cell"]
    assert len(cells) == len(set(zip(truth, pred, strict=True)))
    assert all(cell["examples"] for cell in cells)
    assert sum(len(example["shown"][0].encode()) for example in content["examples"]) < 600_000


def test_rows_follow_their_ids_across_files(write, metrics):
    truth, _ = binary(0, 80)
    preds = {name: (scores_for(truth, seed) > 0.5).astype(int) for seed, name in enumerate("ab")}
    for name, order in (("a", np.arange(80)), ("b", np.arange(80)[::-1])):
        write({"id": order + 500, "y_true": truth[order], "y_pred": preds[name][order]}, f"{name}.csv")
    content = metrics("a.csv", "b.csv", "--show", "id")

    only_b_wrong = np.flatnonzero((preds["a"] == truth) & (preds["b"] != truth))
    _, held = listed(content, "flip", model="b")
    assert sorted(held) == sorted(79 - only_b_wrong)  # b's file is in reverse.
    both_wrong = np.flatnonzero((preds["a"] != truth) & (preds["b"] != truth)).tolist()
    assert listed(content, "all_wrong", model="a") == (len(both_wrong), both_wrong)


def test_multilabel_rows_are_listed_by_the_label_missed_or_added():
    truth, scores = multilabel(0, 100)
    pred = scores >= 0.5
    report = reportgen.evaluate(truth, y_score=scores, show={"at": range(100)})
    _, held = listed(report.to_dict(), "missed", **{"class": "3"})
    assert sorted(held) == np.flatnonzero(truth[:, 3] > pred[:, 3]).tolist()

    first = saved_errors(report)[0]
    row = int(first["at"])
    assert first["truth"] == "|".join(map(str, np.flatnonzero(truth[row])))
    assert first["predicted"] == "|".join(map(str, np.flatnonzero(pred[row])))
    assert float(first["confidence"]) == pytest.approx(abs(truth - scores)[row].max())


def test_text_stays_text_in_the_file():
    texts = ["=1+1", " @x", 'two\nlines, "quoted"', "-1e-3", "\x1b[2J", "汉" * 5000]
    report = reportgen.evaluate(["=a"] * 6 + ["b"], ["b"] * 7, show={"row": [*texts, ""], "+x": range(7)})
    rows = saved_errors(pickle.loads(pickle.dumps(report)))
    assert [row["row (shown)"] for row in rows] == ["'=1+1", "' @x", *texts[2:4], "\\x1b[2J", texts[5]]
    assert (list(rows[0])[-1], rows[0]["truth"], rows[0]["confidence"]) == ("'+x", "'=a", "")


def test_the_file_goes_with_its_report_and_one_of_the_user_s_stays(write, run):
    write("y_true,y_pred,note\na,a,x\nb,a,y\nb,b,z\n")
    run("build", "data.csv", "--show", "note")
    run("build", "report", "--lang", "zh", "-o", "zh")
    assert error_rows("zh") == error_rows() != []
    assert "Removed report/errors.csv" in run("build", "data.csv").err
    write("mine", "report/errors.csv")
    assert "were not written" in run("build", "data.csv", "--show", "note").err
    assert Path("report/errors.csv").read_text() == "mine"


@pytest.mark.parametrize("flipped", [0, 0.06])
def test_suspect_labels_on_digits(flipped):
    """cleanlab 2.9 has an F1 of about 0.88 here."""
    data, truth = load_digits(return_X_y=True)
    random = np.random.default_rng(0)
    is_flipped = random.random(len(truth)) < flipped
    given = (truth + is_flipped * random.integers(1, 10, len(truth))) % 10
    folds = StratifiedKFold(4, shuffle=True, random_state=0)
    scores = cross_val_predict(LogisticRegression(max_iter=300), data / 16, given, cv=folds, method="predict_proba")
    marked = suspect_rows(reportgen.evaluate(given, y_score=scores, show={"at": range(len(truth))}))
    if flipped:
        assert f1_of_finding(marked, is_flipped) > 0.88
    else:
        assert len(marked) < 10


@pytest.mark.parametrize("shape", [(2000,), (1000, 3)])
def test_suspect_labels_of_binary_and_multilabel_rows(shape):
    random = np.random.default_rng(0)
    truth = random.integers(0, 2, shape)
    is_flipped = random.random(shape) < 0.03
    report = reportgen.evaluate(truth ^ is_flipped, y_score=scores_for(truth, 1, 5), show={"at": range(len(truth))})
    has_flipped_label = is_flipped.reshape(len(truth), -1).any(axis=1)
    assert f1_of_finding(suspect_rows(report), has_flipped_label) > 0.85


def opened(picture):
    return Image.open(io.BytesIO(picture.data))


def test_thumbnails_are_small_upright_and_bare():
    exif = Image.Exif()
    exif.update({ExifTags.Base.Orientation: 6, ExifTags.Base.Artist: "a person"})
    Image.effect_noise((900, 300), 60).save("turned.jpg", exif=exif)
    turned = thumbnail(".", "turned.jpg")
    assert opened(turned).size == (37, 112)
    assert b"a person" not in turned.data

    Image.new("RGBA", (9, 9), (0, 0, 0, 0)).save("clear.png")
    assert opened(thumbnail(".", "clear.png")).getpixel((0, 0)) == (255, 255, 255)

    Image.fromarray(np.array([[1000, 3000]], np.uint16)).save("scan.png")
    assert np.asarray(opened(thumbnail(".", "scan.png"))).tolist() == [[0, 255]]


def test_pictures_that_cannot_be_used_are_said(write, metrics):
    write(b"\x89PNG\r\n\x1a\nbroken", "in/bad.png")
    Image.new("1", (8000, 8000)).save("in/huge.png")
    Image.new("L", (8, 8), 77).save("in/good.png")
    os.mkfifo("in/pipe.png")
    paths = ["good.png", "bad.png", "huge.png", "gone.png", "pipe.png", "file:///good.png", "", ".\\good.png"]
    data = write({"y_true": ["a", "b"] * 4, "y_pred": ["b", "a"] * 4, "file": paths}, "in/data.csv")
    content = metrics(data, "--images", "file")

    faults = {tuple(finding["args"].values()) for finding in content["findings"] if finding["code"] == "no_picture"}
    assert faults == {("damaged", 1, "2"), ("huge", 1, "3"), ("missing", 2, "4"), ("remote", 1, "6")}
    assert [example.get("picture") for example in content["examples"]] == [0, *[None] * 6, 0]
    good = Picture("png", base64.b64decode(content["pictures"][0]["data"]))
    assert opened(good).getpixel((0, 0)) == 77


def test_pictures_keep_to_their_budget(monkeypatch):
    monkeypatch.setattr(examples, "_PICTURE_BUDGET", 30_000)
    for at in range(20):
        Image.effect_noise((200, 200), 80).save(f"{at}.png")
    content = reportgen.evaluate([0, 1] * 10, [1, 0] * 10, images=[Path(f"{at}.png") for at in range(20)]).to_dict()
    assert 20_000 < sum(len(base64.b64decode(each["data"])) for each in content["pictures"]) <= 30_000
    assert len(content["examples"]) == 20
