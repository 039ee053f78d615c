"""`export`: every format is read back, and LaTeX is compiled."""

import csv
import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pytest
from helpers import EXAMPLES, multiclass, program
from markdown_it import MarkdownIt
from PIL import Image
from pypdf import PdfReader
from sklearn import metrics as sk

import reportgen
from reportgen.render.export.plain import summary_text

HOSTILE = [r"a_b & 50% #1 $x$", r"\input{secret} ~^", "[1]*--<b>|é", '=1+1 "q" !`']
TRUTH, SCORES = multiclass(0, 200, 4)
PRED = SCORES.argmax(axis=1)


@pytest.fixture
def hostile():
    names = np.array(HOSTILE)
    models = {"x_1 & %": SCORES, "plain": multiclass(0, 200, 4, skill=0.5)[1]}
    report = reportgen.evaluate(names[TRUTH], y_score=models, classes=HOSTILE, fold=np.arange(200) % 4)
    return report.save(sections="summary").parent


@pytest.fixture
def export(run):
    def export(source, kind, name, file):
        outcome = run("export", source, f"--{kind}", name, "-o", file)
        assert (outcome.code, outcome.out) == (0, f"{file}\n"), outcome.err
        return Path(file)

    return export


def test_latex_compiles_with_hostile_names(hostile, export, run):
    pdflatex = program("pdflatex", remedy="sudo apt install texlive-latex-recommended")
    names = run("export", hostile).out.partition("--table")[2].split()[4:]
    inputs = "".join(rf"\input{{{export(hostile, 'table', name, f'{name}.tex')}}}\clearpage" for name in names)
    export(hostile, "chart", "roc", "roc.pdf")
    body = rf"\begin{{document}}{inputs}\includegraphics[width=8cm]{{roc.pdf}}\end{{document}}"
    Path("paper.tex").write_text(r"\documentclass{article}\usepackage{booktabs,graphicx}" + body, encoding="utf-8")
    done = subprocess.run(
        [pdflatex, "-halt-on-error", "-interaction=nonstopmode", "paper.tex"], capture_output=True, check=False
    )
    assert done.returncode == 0 and b"Overfull \\hbox" not in done.stdout, done.stdout.decode(errors="replace")[-900:]
    text = re.sub(r"\s", "", "".join(page.extract_text() for page in PdfReader("paper.pdf").pages))
    assert len(names) > 6 and all(part in text for part in ("&50%#1", "input{secret}", "--<b>|", "=1+1"))
    folds = [sk.f1_score(TRUTH[at::4], PRED[at::4], average="macro") for at in range(4)]
    assert (
        rf"x\_1 \& \% & \textbf{{{np.mean(folds):.3f}}} $\pm$ {np.std(folds, ddof=1):.3f}"
        in Path("summary.tex").read_text()
    )


def test_tables_are_read_back(hostile, export):
    recalls = sk.recall_score(TRUTH, PRED, average=None)
    with export(hostile, "table", "classes", "t.csv").open(encoding="utf-8-sig", newline="") as stream:
        rows = list(csv.DictReader(stream))[:4]
    assert [row["class"] for row in rows] == [*HOSTILE[:3], f"'{HOSTILE[3]}"]
    assert [float(row["recall"]) for row in rows] == pytest.approx(recalls, abs=1e-15)

    head, *rows = openpyxl.load_workbook(export(hostile, "table", "classes", "t.xlsx")).active.iter_rows()
    label, recall = ([cell.value for cell in head].index(name) for name in ("class", "recall"))
    assert [(row[label].value, row[label].data_type) for row in rows[:4]] == [(name, "s") for name in HOSTILE]
    assert [row[recall].value for row in rows[:4]] == pytest.approx(recalls)

    page = MarkdownIt().enable("table").render(export(hostile, "table", "matrix", "t.md").read_text(encoding="utf-8"))
    rows = [["".join(cell.itertext()) for cell in row] for row in ElementTree.fromstring(f"<a>{page}</a>").iter("tr")]
    assert rows[0][2:] == HOSTILE
    assert [list(map(int, row[2:])) for row in rows[1:5]] == sk.confusion_matrix(TRUTH, PRED).tolist()


def texts_of(path):
    return ["".join(each.itertext()) for each in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]


def test_charts_are_read_back(hostile, export):
    texts = texts_of(export(hostile, "chart", "matrix[x_1 & %]", "m.svg"))
    assert {*HOSTILE, "Confusion matrix: x_1 & % (folds pooled)"} <= set(texts)
    assert [int(text) for text in texts if text.isdecimal()] == sk.confusion_matrix(TRUTH, PRED).ravel().tolist()
    (page,) = PdfReader(export(hostile, "chart", f"roc[{HOSTILE[1]}]", "c.pdf")).pages
    area = sk.roc_auc_score(TRUTH == 1, SCORES[:, 1])
    assert not page.images and all(part in page.extract_text() for part in (HOSTILE[1], f"ROC AUC {area:.3f}"))
    picture = Image.open(export(hostile, "chart", "pr[micro]", "c.png"))
    assert round(picture.info["dpi"][0]) == 300 and picture.width > 1200


def test_the_critical_difference_diagram(export):
    texts = texts_of(export(EXAMPLES / "digit_pairs.csv", "chart", "critical_difference", "ranks.svg"))
    assert {"prob_network", "prob_forest", "prob_tree", "Critical difference, 1.17"} <= set(texts)


@pytest.mark.parametrize("file", ["t.tex", "t.md", "t.csv", "t.xlsx", "c.svg", "c.pdf", "c.png"])
def test_an_export_replaces_only_an_export(write, export, refusal, file):
    data, what = write("y_true,y_pred\na,a\nb,a\nb,b\n"), ("table" if file[0] == "t" else "chart", "matrix")
    export(data, *what, file)
    export(data, *what, file).write_text("model,mine\n")
    assert "did not write it" in refusal(data, f"--{what[0]}", "matrix", "-o", file, command="export")
    assert Path(file).read_text() == "model,mine\n"


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("--chart roc -o x.svg", "no chart 'roc'. There are: 'summary', 'matrix', 'f_beta'"),
        ("--chart matrix[b] -o x.svg", "no matrix chart of 'b'"),
        ("--table clases -o x.md", "Did you mean 'classes'?"),
        ("--table errors -o x.csv", "--show"),
        ("--table summary -o x.png", "'.tex', '.md'"),
        ("--table summary --chart roc", "not both"),
        ("-o x.csv", "Say what to export"),
        ("--table summary -o data.csv", "is an input"),
    ],
)
def test_refusals(write, refusal, arguments, said):
    assert said in refusal(write("y_true,y_pred\na,a\nb,a\nb,b\n"), *arguments.split(), command="export")


def test_changes_fit_a_sheet_where_examples_were_lost_and_gained(export):
    earlier = reportgen.evaluate(TRUTH, TRUTH).save("earlier", sections="summary").parent
    report = reportgen.evaluate(TRUTH, PRED, baseline=str(earlier))
    assert any(change.get("flips") for change in report.to_dict()["changes"])

    book = openpyxl.load_workbook(export(report.save(sections="summary").parent, "table", "changes", "changes.xlsx"))

    assert book.active.max_row == 1 + len(report.to_dict()["changes"])


def test_a_matrix_keeps_its_diagonal_whatever_the_classes_are_called():
    classes = ["module", "class", "group", "a"]
    names = np.array(classes)

    table = reportgen.evaluate(names[TRUTH], names[PRED], classes=classes).table("matrix")

    assert table.columns == ["model", "truth", *classes]
    assert table.drop("model", "truth").to_numpy().tolist() == sk.confusion_matrix(TRUTH, PRED).tolist()


def test_a_class_does_not_take_the_column_of_the_data_sets():
    labels = ["group", "solo"] * 10 + ["cat", "dog"] * 10

    table = reportgen.evaluate(labels, labels, dataset=["music"] * 20 + ["pets"] * 20).table("matrix")

    assert sorted(table["group"]) == ["music", "music", "pets", "pets"]
    assert table["group (predicted)"].sum() == 10


def test_thresholds_are_listed_where_only_some_classes_can_be_cross_fitted():
    folds = np.where(TRUTH == 3, 0, np.arange(200) % 3)  # One fold has all of a class.

    report = reportgen.evaluate(TRUTH, y_score=SCORES, fold=folds, target="recall>=0.8")

    assert "Cross-fitted" in summary_text(report._results)


def test_a_matrix_of_means_over_seeds_says_so(export):
    report = reportgen.evaluate(np.tile(TRUTH, 2), np.concatenate([PRED, TRUTH]), seed=np.repeat([0, 1], 200))

    file = export(report.save(sections="summary").parent, "table", "matrix", "matrix.md")

    assert "means over the seeds" in file.read_text(encoding="utf-8")


def test_a_class_called_micro_has_its_own_curve():
    classes = ["tiny", "small", "medium", "large"]
    classes[sk.f1_score(TRUTH, PRED, average=None).argmin()] = "micro"  # The weakest comes before the average.
    report = reportgen.evaluate(np.array(classes)[TRUTH], y_score=SCORES, classes=classes)
    assert "ROC: “micro”" in report.chart("roc[micro]").to_dict()["title"]["text"]["expr"]
