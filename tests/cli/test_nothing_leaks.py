"""Without --show, --images or --discover, no output holds free text from the data, or a private path."""

import io
import json
import sys
from pathlib import Path

import pytest
from helpers import snapshot
from PIL import Image
from pypdf import PdfReader

import reportgen

CLASSES = ["--classes", "yes", "--classes", "no"]
# Two spellings of one invalid answer, which reading merges; and one in another case.
ANSWERS = ["yes", "no", "no", "yes", "SECRET café", "SECRET cafe\u0301", "secret answer", "SECRET ANSWER"]
ROWS = {"y_true": ["yes", "no"] * 4, "y_pred": ANSWERS, "text": [f"SECRET text {row}" for row in range(8)]}


@pytest.fixture
def home(monkeypatch):
    """Work in a home folder, which lies beside someone else's."""
    home = Path("SECRET-disk/home/SECRET-user").absolute()
    home.mkdir(parents=True)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.chdir(home)
    return home


def leaking(folder):
    return [name for name, content in snapshot(Path(folder)).items() if b"secret" in content.lower()]


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_no_planted_text_reaches_any_output(lang, home, run, write, pango):
    write(ROWS, "parts/part-0.csv")
    write("mine", "parts/SECRET-plans.docx")
    write(ROWS, "preds.csv")
    write(ROWS, "../SECRET-colleague/preds.csv")
    names = write('{"y": "yes"}', home / "SECRET-folder/names.json")
    run("build", "preds.csv", *CLASSES, "-o", ".")
    inputs = [home / "parts", "preds.csv", "../SECRET-colleague/preds.csv"]
    options = [*CLASSES, "--names", names, "--baseline", home, "--images-in", home, "--lang", lang]

    built = run("build", *inputs, *options, "--gate", "accuracy>=0", "-o", "out/report", *["--pdf"] * (lang == "en"))
    assert built.code == 0, built.err
    assert "SECRET café" in built.err and "SECRET-plans.docx" in built.err
    assert run("check", "out/report", "--junit", "out/junit.xml").code == 0
    assert run("publish", "out/report", "--to", "out/site").code == 0
    assert run("export", "out/report", "--table", "matrix", "-o", "out/matrix.tex").code == 0
    assert leaking("out") == []
    for pdf in Path("out").rglob("*.pdf"):
        assert "secret" not in "".join(page.extract_text() for page in PdfReader(pdf).pages).lower()
    assert "secret" not in run("metrics", *inputs, *options, "--format", "markdown").out.lower()


def test_invalid_answers_are_counted_and_quoted_only_with_show(run, write):
    write(ROWS, "parts/part-0.csv")
    write("mine", "parts/plans.docx")
    run("build", "parts", *CLASSES)
    for name in ("index.html", "summary.md"):
        assert "no valid answer in 4 of 8 rows" in Path("report", name).read_text(encoding="utf-8")
    run("build", "parts", *CLASSES, "--show", "y_true")
    summary = Path("report/summary.md").read_text(encoding="utf-8")
    assert "SECRET café" in summary and "plans.docx" not in summary


def test_python_prints_invalid_answers_and_saves_none():
    report = reportgen.evaluate(ROWS["y_true"], ANSWERS, classes=["yes", "no"])
    assert "SECRET café" in repr(report)
    assert leaking(report.save().parent) == []
    assert "SECRET" not in report._repr_html_()


@pytest.mark.parametrize(
    ("paths", "models"),
    [
        (["preds.csv", "old/preds.csv"], ["preds.csv", "old"]),
        (["a/preds.csv", "b/preds.csv"], ["a", "b"]),
        (["../one/preds.csv", "../two/preds.csv"], ["preds-1", "preds-2"]),
    ],
)
def test_a_home_folder_names_no_model(paths, models, home, write, metrics):
    files = [write(ROWS, home.joinpath(path).resolve()) for path in paths]
    assert metrics(*files, *CLASSES)["models"] == models
    addresses = [Path(file).as_uri() for file in files]
    assert metrics(*addresses, *CLASSES)["models"] == models


@pytest.mark.parametrize("name", ["", "metrics.json"])
def test_a_home_folder_at_a_file_address_names_no_baseline(name, home, write, metrics):
    write(json.dumps(metrics(write(ROWS), *CLASSES)), "metrics.json")
    assert metrics("data.csv", *CLASSES, "--baseline", (home / name).as_uri())["since"]["name"] == "~"


@pytest.fixture
def pictures(write):
    """List the paths of one picture beside the data, and of one elsewhere in four ways."""
    for shade, folder in enumerate(("data", "data-private")):
        Path(folder).mkdir()
        Image.new("L", (8, 8), shade).save(f"{folder}/a.png")
    outside = Path("data-private/a.png").absolute()
    Path("data/link.png").symlink_to(outside)
    Path("data/linked").symlink_to(outside.parent)
    paths = [str(Path("data/a.png").absolute()), str(outside), "../data-private/a.png", "link.png", "linked/a.png"]
    write({"y_true": list("ababa"), "y_pred": list("babab"), "file": paths}, "data/rows.csv")
    return paths


def embedded(content):
    return ["picture" in example for example in content["examples"]]


def test_pictures_come_only_from_the_datas_folder_or_the_given_one(pictures, run, metrics, refusal):
    said = run("build", "data/rows.csv", "--images", "file").out
    assert "4 pictures lie outside" in said and "--images-in" in said
    assert embedded(json.loads(Path("report/metrics.json").read_bytes())) == [True, False, False, False, False]
    assert all(embedded(metrics("data/rows.csv", "--images", "file", "--images-in", "data-private")))
    assert "not a folder" in refusal("data/rows.csv", "--images", "file", "--images-in", "nowhere")


def test_for_stdin_and_arrays_the_datas_folder_is_the_working_one(pictures, metrics, monkeypatch):
    monkeypatch.chdir("data")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(Path("rows.csv").read_bytes())))
    arrays = (list("ababa"), list("babab"))
    for content in (metrics("-", "--images", "file"), reportgen.evaluate(*arrays, images=pictures).to_dict()):
        assert embedded(content) == [True, False, False, False, False]
    assert all(embedded(reportgen.evaluate(*arrays, images=pictures, images_in=Path("..")).to_dict()))
