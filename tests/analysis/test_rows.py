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
from PIL import Image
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
    (found,) = [each for each in content["listings"] if each.items() >= ({"kind": kind} | where).items()]
    return found["rows"], [content["examples"][at]["row"] - 1 for at in found["examples"]]


@pytest.mark.parametrize("weighted", [False, True])
def test_flips_count_the_rows_that_one_model_alone_gets_right(weighted):
    truth, _ = binary(0)
    preds = {name: (scores_for(truth, seed) > 0.5).astype(int) for seed, name in enumerate("abc")}
    weight = np.linspace(0.5, 2, 300) if weighted else np.ones(300)
    flips = reportgen.evaluate(truth, preds, weight=weight if weighted else None).to_dict()["flips"]
    assert [(each["a"], each["b"]) for each in flips] == [("a", "b"), ("a", "c"), ("b", "c")]
    for each in flips:
        a, b = (preds[each[side]] == truth for side in "ab")
        counts = [each[key] for key in ("only_a_right", "only_b_right", "both_wrong")]
        assert counts == pytest.approx([weight[rows].sum() for rows in (a & ~b, b & ~a, ~a & ~b)])


def test_flips_average_seeds_and_need_shared_rows(write, metrics):
    truth, _ = binary(0)
    a, b = (np.array([scores_for(truth, seed + at) > 0.5 for at in range(3)]).astype(int) for seed in (0, 10))
    report = reportgen.evaluate(np.tile(truth, 3), {"a": a.ravel(), "b": b.ravel()}, seed=np.repeat([1, 2, 3], 300))
    expected = np.mean([((one == truth) & (other != truth)).sum() for one in a for other in b])
    assert report.to_dict()["flips"][0]["only_a_right"] == pytest.approx(expected)
    files = write({"y_true": truth, "y_pred": a[0]}, "a.csv"), write({"y_true": truth[::-1], "y_pred": b[0]}, "b.csv")
    assert "flips" not in metrics(*files)


def test_every_cell_has_its_most_confident_rows_also_in_a_stream(write, run, monkeypatch):
    truth, scores = multiclass(0, 3000, 4)
    pred, sure = scores.argmax(axis=1), scores.max(axis=1)
    write({"y_true": truth, "name": [f"n{at}" for at in range(3000)]} | {f"p_{k}": scores[:, k] for k in range(4)})
    monkeypatch.setattr(table, "_CHUNK_ROWS", 512)
    for folder, more in (("whole", []), ("split", ["--stream"])):
        run("build", "data.csv", "--show", "name", "--sections", "mistakes", "-o", folder, *more)
    content, streamed = (reportgen.load(folder).to_dict() for folder in ("whole", "split"))
    assert (content["examples"], content["listings"]) == (streamed["examples"], streamed["listings"])
    for (true, taken), count in Counter(zip(truth, pred, strict=True)).items():
        rows, held = listed(content, "cell", predicted=str(taken), **{"class": str(true)})
        expected = [at for at in np.argsort(-sure) if (truth[at], pred[at]) == (true, taken)][
            : 12 if true == taken else 50
        ]
        assert (rows, held[: len(expected)]) == (count, expected)
    assert listed(content, "class", **{"class": "2"})[0] == ((truth == 2) != (pred == 2)).sum()
    assert error_rows("whole") == error_rows("split")
    assert [
        (row["row"], row["truth"], row["predicted"], float(row["confidence"]), row["name"])
        for row in error_rows("split")
    ] == [
        (str(at + 1), str(truth[at]), str(pred[at]), pytest.approx(sure[at]), f"n{at}")
        for at in np.flatnonzero(truth != pred)
    ]


def test_past_the_budget_every_cell_still_has_a_row():
    truth, pred = np.random.default_rng(0).integers(0, 20, (2, 3000))
    content = reportgen.evaluate(truth, pred, show={"text": [f"{at} " + "长" * 3000 for at in range(3000)]}).to_dict()
    cells = [each for each in content["listings"] if each["kind"] == "cell"]
    assert len(cells) == len(set(zip(truth, pred, strict=True))) and all(each["examples"] for each in cells)
    assert sum(len(each["shown"][0].encode()) for each in content["examples"]) < 600_000


def test_rows_follow_their_ids_across_files(write, metrics):
    truth, _ = binary(0, 80)
    preds = {name: (scores_for(truth, seed) > 0.5).astype(int) for seed, name in enumerate("ab")}
    for name, order in (("a", np.arange(80)), ("b", np.arange(80)[::-1])):
        write({"id": order + 500, "y_true": truth[order], "y_pred": preds[name][order]}, f"{name}.csv")
    content, (a, b) = metrics("a.csv", "b.csv", "--show", "id"), (pred == truth for pred in preds.values())
    assert sorted(listed(content, "flip", model="b")[1]) == sorted(79 - np.flatnonzero(a & ~b))
    assert listed(content, "all_wrong", model="a") == ((~a & ~b).sum(), np.flatnonzero(~a & ~b).tolist())


def test_multilabel_rows_are_listed_by_the_label_missed_or_added():
    truth, scores = multilabel(0, 100)
    report, pred = reportgen.evaluate(truth, y_score=scores, show={"at": range(100)}), scores >= 0.5
    assert (
        sorted(listed(report.to_dict(), "missed", **{"class": "3"})[1])
        == np.flatnonzero(truth[:, 3] > pred[:, 3]).tolist()
    )
    first = saved_errors(report)[0]
    at = int(first["at"])
    assert [first["truth"], first["predicted"]] == [
        "|".join(map(str, np.flatnonzero(each[at]))) for each in (truth, pred)
    ]
    assert float(first["confidence"]) == pytest.approx(abs(truth - scores)[at].max())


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
    rows = saved_errors(reportgen.evaluate(given, y_score=scores, show={"at": range(len(truth))}))
    marked = [int(row["at"]) for row in rows if row["suspect_label"] == "true"]
    assert 2 * is_flipped[marked].sum() / (len(marked) + is_flipped.sum()) > 0.88 if flipped else len(marked) < 10


@pytest.mark.parametrize("shape", [(2000,), (1000, 3)])
def test_suspect_labels_of_binary_and_multilabel_rows(shape):
    random = np.random.default_rng(0)
    truth, is_flipped = random.integers(0, 2, shape), random.random(shape) < 0.03
    report = reportgen.evaluate(truth ^ is_flipped, y_score=scores_for(truth, 1, 5), show={"at": range(shape[0])})
    marked, truly = (
        [int(row["at"]) for row in saved_errors(report) if row["suspect_label"] == "true"],
        is_flipped.reshape(shape[0], -1).any(axis=1),
    )
    assert 2 * truly[marked].sum() / (len(marked) + truly.sum()) > 0.85


def opened(picture):
    return Image.open(io.BytesIO(picture.data))


def test_thumbnails_are_small_upright_and_bare():
    exif = Image.Exif()
    exif.update({0x0112: 6, 0x013B: "a person"})
    Image.effect_noise((900, 300), 60).save("turned.jpg", exif=exif)
    Image.new("RGBA", (9, 9), (0, 0, 0, 0)).save("clear.png")
    Image.fromarray(np.array([[1000, 3000]], np.uint16)).save("scan.png")
    turned, clear, scan = (thumbnail(".", name) for name in ("turned.jpg", "clear.png", "scan.png"))
    assert (opened(turned).size, b"a person" in turned.data) == ((37, 112), False)
    assert (opened(clear).getpixel((0, 0)), np.asarray(opened(scan)).tolist()) == ((255, 255, 255), [[0, 255]])


def test_pictures_that_cannot_be_used_are_said(write, metrics):
    write(b"\x89PNG\r\n\x1a\nbroken", "in/bad.png")
    Image.new("1", (8000, 8000)).save("in/huge.png")
    Image.new("L", (8, 8), 77).save("in/good.png")
    os.mkfifo("in/pipe.png")
    paths = ["good.png", "bad.png", "huge.png", "gone.png", "pipe.png", "file:///good.png", "", ".\\good.png"]
    content = metrics(
        write({"y_true": ["a", "b"] * 4, "y_pred": ["b", "a"] * 4, "file": paths}, "in/data.csv"), "--images", "file"
    )
    faults = {tuple(each["args"].values()) for each in content["findings"] if each["code"] == "no_picture"}
    assert faults == {("damaged", 1, "2"), ("huge", 1, "3"), ("missing", 2, "4"), ("remote", 1, "6")}
    assert [each.get("picture") for each in content["examples"]] == [0, *[None] * 6, 0]
    assert opened(Picture("png", base64.b64decode(content["pictures"][0]["data"]))).getpixel((0, 0)) == 77


def test_pictures_keep_to_their_budget(monkeypatch):
    monkeypatch.setattr(examples, "_PICTURE_BUDGET", 30_000)
    for at in range(20):
        Image.effect_noise((200, 200), 80).save(f"{at}.png")
    content = reportgen.evaluate([0, 1] * 10, [1, 0] * 10, images=[Path(f"{at}.png") for at in range(20)]).to_dict()
    assert 20_000 < sum(len(base64.b64decode(each["data"])) for each in content["pictures"]) <= 30_000
    assert len(content["examples"]) == 20
