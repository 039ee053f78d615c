"""--explain: every step that is shown is calculated again. And the paragraph for a paper, and copying a table."""

import html
import re

import numpy as np
import pytest
from helpers import EXAMPLES, binary, multiclass, multilabel, scores_for
from pypdf import PdfReader
from sklearn import metrics as sk

import reportgen

MATRIX = [[10, 1, 0], [12, 50, 1], [4, 1, 60]]


def section(report, name, **presentation):
    return (
        report.save(sections=name, **presentation)
        .read_text(encoding="utf-8")
        .partition(f'<section id="{name}">')[2]
        .partition("</section>")[0]
    )


def steps(report):
    """List each step's symbol, its sides as Python, and its result."""
    found = []
    for chain in re.findall(r'<span class="math">(.*?</b>)', section(report, "working")):
        chain = chain.replace('<span class="unseen"> / </span>', "/").replace(",", "").replace("×", "*")
        symbol, result = re.search("<var>(.*)</var>|$", chain)[1], re.search(r"([\d.]*)</b>", chain)[1]
        sides = re.sub("<var>.*</var>| <b>.*", "", chain).replace("</span>", ")")
        sides = [
            side for side in re.sub("<span[^>]*>", "(", sides).split(" = ") if side and not re.search("[A-Zβ⋯]", side)
        ]
        found.append((symbol, sides, float(result) if result else None))
    return found


def checked(report):
    """Calculate every side, and return the results by symbol."""
    results = {}
    for symbol, sides, result in steps(report):
        for side in sides:
            if result is None:
                with pytest.raises(ZeroDivisionError):
                    eval(side)
            else:
                assert eval(side) == pytest.approx(result, abs=2e-4, rel=1e-5), (symbol, side)
        results.setdefault(symbol, []).append(result)
    return results


def never_predicted():
    return {"y_true": [0, 0, 1, 1, 2, 2, 2], "y_pred": [0, 1, 1, 1, 0, 1, 3]}


STUDIES = {
    "classes": lambda: dict(zip(("y_true", "y_score"), multiclass(0, 30, 3), strict=True)),
    "many": lambda: dict(zip(("y_true", "y_score"), multiclass(1, 400, 12), strict=True)),
    "labels": lambda: dict(zip(("y_true", "y_score"), multilabel(0, 30), strict=True)),
    "weights": lambda: {
        "y_true": binary(0, 25)[0],
        "y_score": binary(0, 25, ties=True)[1],
        "weight": np.linspace(0.3, 2, 25),
    },
    "zero": never_predicted,
    "skip": lambda: never_predicted() | {"zero_division": "skip"},
    "unanswered": lambda: {"y_true": [*"aabbcc"], "y_pred": [*"a?bacb"], "classes": [*"abc"]},
}


@pytest.mark.parametrize("name", STUDIES)
def test_every_step_comes_out_at_the_report_s_number(name):
    report = reportgen.evaluate(**STUDIES[name](), beta=[0.5, 3])
    results = checked(report)
    names = {"macro-P": ["precision_macro"], "macro-R": ["recall_macro"], "macro-F1": ["f1_macro_harmonic", "f1_macro"]}
    names |= {"micro-P": ["precision_micro"], "micro-R": ["recall_micro"], "micro-F1": ["f1_micro"]}
    for symbol, metrics in names.items():
        assert results[symbol] == pytest.approx(list(map(report.value, metrics)), abs=5.1e-5)
    each_class = report.table("classes").select("precision", "recall", "f1").to_numpy().ravel()
    assert np.array(results[None], float) == pytest.approx(each_class.astype(float), abs=5.1e-5, nan_ok=True)
    assert {"P", "R", "F0.5", "F1", "F3"} <= set(results)


def test_a_column_and_a_row_are_marked():
    report = reportgen.evaluate_matrix(MATRIX, [*"abc"])
    assert steps(report)[:2] == [("P", ["(((10)/(10 + 12 + 4)))"], 0.3846), ("R", ["(((10)/(10 + 1)))"], 0.9091)]
    assert re.findall(r'<td class="(..)">(\d+)', section(report, "working"))[:5] == [
        ("tp", "10"),
        ("fn", "1"),
        ("fn", "0"),
        ("fp", "12"),
        ("tn", "50"),
    ]


@pytest.mark.parametrize("ties", [False, True])
def test_curves_row_by_row(ties):
    truth, score = binary(3, 30, ties)
    report = reportgen.evaluate(truth, y_score=score)
    results, table = checked(report), section(report, "working").partition("swept")[2]
    areas = [sk.roc_auc_score(truth, score), sk.average_precision_score(truth, score)]
    assert results["AUC"] + results["AP"] == pytest.approx(areas, abs=5.1e-5)
    rows = [
        re.findall(r"<td>([\d.]*)</td>", row)
        for row in re.search(r'(?s)class="rows">(.*?)</tbody>', table)[1].split("</tr>")[:-1]
    ]
    rows = np.array([[float(cell or 0) for cell in row] for row in rows])
    fpr, tpr, _ = sk.roc_curve(truth, score, drop_intermediate=False)
    assert (
        pytest.approx(np.array([sk.precision_recall_curve(truth, score)[0][-2::-1], tpr[1:], fpr[1:]]), abs=5.1e-5)
        == rows[:, 2:5].T
    )
    assert rows[:, 5:].sum(axis=0) == pytest.approx(areas, abs=1e-3)


def test_a_half_is_rounded_up_as_by_hand():
    page = reportgen.evaluate_files(EXAMPLES / "homework.csv", explain=True).save().read_text(encoding="utf-8")
    assert "≈ 0.7813" in page  # F2 is 25/32, or 0.78125.


def test_several_matrices():
    tp, fn, fp, _ = np.array(matrices := [[[40, 10], [5, 45]], [[30, 20], [2, 48]], [[4, 6], [9, 41]]]).reshape(3, 4).T
    results = checked(reportgen.evaluate_matrix(matrices, ["yes", "no"], explain=True))
    precision, recall = np.mean(tp / (tp + fp)), np.mean(tp / (tp + fn))
    expected = [precision, 2 * precision * recall / (precision + recall), tp.mean(), tp.sum() / (tp + fn).sum()]
    assert [results["macro-P"][1], results["macro-F1"][2], results["TP"][1], results["micro-R"][1]] == pytest.approx(
        expected, abs=5.1e-5
    )


def test_chinese_has_both_macro_f1_and_the_pdf_the_working(pango):
    report = reportgen.evaluate_matrix(MATRIX, [*"猫狗兔"], lang="zh", explain=True)
    assert all(f"{report.value(name):.3f}" in str(report) for name in ("f1_macro", "f1_macro_harmonic"))
    report.save(pdf=True, sections="working")
    text = "".join(PdfReader("report/report.pdf").pages[0].extract_text().split())
    assert "查准率与查全率" in text and "≈0.3846" in text


def test_the_working_is_absent_unless_asked_for(run):
    run("build", EXAMPLES / "homework.csv", "--explain")
    run("build", "report", "--no-explain", "-o", "plain")
    assert [
        'id="working"' in reportgen.load(name).save("again").read_text(encoding="utf-8") for name in ("report", "plain")
    ] == [True, False]


TRUTH = binary(0, 240)[0]
RIVALS = {"a": scores_for(TRUTH, 1), "b": scores_for(TRUTH, 2)}


@pytest.mark.parametrize(
    ("options", "said", "unsaid"),
    [
        ({}, ["2 models on 240 examples", "tested with DeLong’s test", "Wilson’s score method for"], ["fold", "Holm"]),
        ({"fold": np.arange(240) % 4}, ["means over 4 folds", "corrected t-test"], ["DeLong", "Wilson"]),
        ({"dataset": np.arange(240) % 6}, ["Wilcoxon", "Student’s t"], ["DeLong"]),
        ({"primary": "accuracy", "champion": "a", "margin": 0.02}, ["Tango", "margin of 0.02"], ["McNemar"]),
        ({"cluster": np.arange(240) // 4, "confidence": 0.9}, ["cluster-robust", "90%", "α = 0.1."], ["weighted"]),
    ],
)
def test_the_paragraph_names_what_was_used(options, said, unsaid):
    paragraph = html.unescape(
        re.search(r'class="quotable">.*', section(reportgen.evaluate(TRUTH, y_score=RIVALS, **options), "method"))[0]
    )
    assert [text for text in said if text not in paragraph] + [text for text in unsaid if text in paragraph] == []


def test_a_table_is_copied_as_cells(visit):
    report = reportgen.evaluate(TRUTH, y_score={"=a": RIVALS["a"]})
    page = visit(report.save(sections="summary"))
    page.evaluate(
        "addEventListener('copy', e => copied = ['plain', 'html'].map(as => e.clipboardData.getData(`text/${as}`)))"
    )
    page.locator(".headlines").hover()
    page.get_by_role("button", name="Copy").click()
    plain, rich = page.evaluate("copied")
    value, low, high = report.estimate("roc_auc")
    assert plain.split("\n")[1].split("\t")[:3] == ["'=a", f"{value:.3f}", f"[{low:.3f}, {high:.3f}]"]
    assert rich.startswith("<table") and f">{value:.3f}</td>" in rich
