"""--explain: every step that is shown is calculated again. And the paragraph for a paper."""

import html
import re
from collections import defaultdict
from fractions import Fraction
from typing import NamedTuple

import numpy as np
import pytest
from helpers import EXAMPLES, binary, multiclass, multilabel, scores_for
from pypdf import PdfReader
from sklearn import metrics as sk

import reportgen

MATRIX = [[10, 1, 0], [12, 50, 1], [4, 1, 60]]
ROUNDING = 5.1e-5  # The working shows four decimals.


class ShownStep(NamedTuple):
    """A step of the working, as it is read off the page."""

    symbol: str | None  # None in the table of classes
    sides: list[str]  # those that hold only numbers, as Python
    result: float | None


def section(report, name, **presentation):
    """Return the HTML of one section."""
    page = report.save(sections=name, **presentation).read_text(encoding="utf-8")
    from_start = page.partition(f'<section id="{name}">')[2]
    return from_start.partition("</section>")[0]


def equations(report):
    """List the working's equations as plain text, which is how a screen reader or a copy has them."""
    marked_up = re.findall(r'<span class="math">(.*?</b>)', section(report, "working"))
    return [html.unescape(re.sub("<[^>]*>", "", equation)).strip() for equation in marked_up]


def as_python(side):
    return side.replace(",", "").replace("×", "*")


def has_only_numbers(side):
    return not re.search("[A-Za-zβ⋯]", side)


def read_step(equation):
    """Split an equation at its signs. Only a 0/0 and a formula in symbols end without a result."""
    sides = re.split(" [=≈] ", equation)
    symbol = None if has_only_numbers(sides[0]) else sides.pop(0)
    result = float(as_python(sides.pop())) if re.fullmatch(r"[-\d.,]+", sides[-1]) else None
    return ShownStep(symbol, [as_python(side) for side in sides if has_only_numbers(side)], result)


def steps(report):
    """List the steps of a report's working."""
    return [read_step(equation) for equation in equations(report)]


def checked_results(report):
    """Check that every side comes out at its step's result, and return the results by symbol."""
    results = defaultdict(list)
    for step in steps(report):
        for side in step.sides:
            if step.result is None:
                with pytest.raises(ZeroDivisionError):
                    eval(side)
            else:
                assert eval(side) == pytest.approx(step.result, abs=2e-4, rel=1e-5), (step.symbol, side)
        results[step.symbol].append(step.result)
    return dict(results)


def as_arguments(truth_and_scores):
    truth, scores = truth_and_scores
    return {"y_true": truth, "y_score": scores}


NEVER_PREDICTED = {"y_true": [0, 0, 1, 1, 2, 2, 2], "y_pred": [0, 1, 1, 1, 0, 1, 3]}
STUDIES = {
    "classes": as_arguments(multiclass(0, 30, 3)),
    "many": as_arguments(multiclass(1, 400, 12)),
    "labels": as_arguments(multilabel(0, 30)),
    "weights": {
        "y_true": binary(0, 25)[0],
        "y_score": binary(0, 25, ties=True)[1],
        "weight": np.linspace(0.3, 2, 25),
    },
    "zero": NEVER_PREDICTED,
    "skip": NEVER_PREDICTED | {"zero_division": "skip"},
    "unanswered": {"y_true": [*"aabbcc"], "y_pred": [*"a?bacb"], "classes": [*"abc"]},
}
METRICS_OF_SYMBOL = {
    "macro-P": ["precision_macro"],
    "macro-R": ["recall_macro"],
    "macro-F1": ["f1_macro_harmonic", "f1_macro"],
    "micro-P": ["precision_micro"],
    "micro-R": ["recall_micro"],
    "micro-F1": ["f1_micro"],
}


@pytest.mark.parametrize("name", STUDIES)
def test_every_step_comes_out_at_the_report_s_number(name):
    report = reportgen.evaluate(**STUDIES[name], beta=[0.5, 3])
    results = checked_results(report)
    for symbol, metrics in METRICS_OF_SYMBOL.items():
        assert results[symbol] == pytest.approx([report.value(metric) for metric in metrics], abs=ROUNDING)
    of_classes = report.table("classes").select("precision", "recall", "f1").to_numpy().ravel()
    assert np.array(results[None], float) == pytest.approx(of_classes.astype(float), abs=ROUNDING, nan_ok=True)
    assert {"P", "R", "F0.5", "F1", "F3"} <= set(results)


def test_a_column_and_a_row_are_marked():
    report = reportgen.evaluate_matrix(MATRIX, [*"abc"])
    assert steps(report)[:2] == [("P", ["10 / (10 + 12 + 4)"], 0.3846), ("R", ["10 / (10 + 1)"], 0.9091)]
    assert re.findall(r'<td class="(..)">(\d+)', section(report, "working"))[:5] == [
        ("tp", "10"),
        ("fn", "1"),
        ("fn", "0"),
        ("fp", "12"),
        ("tn", "50"),
    ]


def swept_numbers(report):
    """Read the table of the curves' points. Its columns are TP, FP, P, R, FPR, and the two areas."""
    table = section(report, "working").partition("swept")[2]
    body = re.search(r'(?s)class="rows">(.*?)</tbody>', table)[1]
    rows = [re.findall(r"<td>([\d.]*)</td>", row) for row in body.split("</tr>")[:-1]]
    return np.array([[float(cell or 0) for cell in row] for row in rows])


@pytest.mark.parametrize("ties", [False, True])
def test_curves_row_by_row(ties):
    truth, score = binary(3, 30, ties)
    report = reportgen.evaluate(truth, y_score=score)
    results = checked_results(report)
    areas = [sk.roc_auc_score(truth, score), sk.average_precision_score(truth, score)]
    assert results["AUC"] + results["AP"] == pytest.approx(areas, abs=ROUNDING)

    # scikit-learn's curves have a point for flagging nothing, and its PR curve runs from the lowest threshold up.
    fpr, tpr, _ = sk.roc_curve(truth, score, drop_intermediate=False)
    precision, _, _ = sk.precision_recall_curve(truth, score)
    expected_rates = np.array([precision[-2::-1], tpr[1:], fpr[1:]])
    shown = swept_numbers(report)
    assert pytest.approx(expected_rates, abs=ROUNDING) == shown[:, 2:5].T
    assert shown[:, 5:].sum(axis=0) == pytest.approx(areas, abs=1e-3)


def test_a_half_is_rounded_up_as_by_hand():
    page = reportgen.evaluate_files(EXAMPLES / "homework.csv", explain=True).save().read_text(encoding="utf-8")
    assert "≈ 0.7813" in page  # F2 is 25/32, or 0.78125.


def test_several_matrices():
    matrices = [[[40, 10], [5, 45]], [[30, 20], [2, 48]], [[4, 6], [9, 41]]]
    results = checked_results(reportgen.evaluate_matrix(matrices, ["yes", "no"], explain=True))
    tp, fn, fp, _ = np.array(matrices).reshape(3, 4).T
    precision = np.mean(tp / (tp + fp))
    recall = np.mean(tp / (tp + fn))

    # The steps over the matrices follow those over the classes, which have macro-F1 twice.
    assert results["macro-P"][1] == pytest.approx(precision, abs=ROUNDING)
    assert results["macro-F1"][2] == pytest.approx(2 * precision * recall / (precision + recall), abs=ROUNDING)
    assert results["TP"][1] == pytest.approx(tp.mean(), abs=ROUNDING)
    assert results["micro-R"][1] == pytest.approx(tp.sum() / (tp + fn).sum(), abs=ROUNDING)


def exactly(side):
    """Calculate a side without any rounding."""
    return eval(re.sub(r"[\d.]+", lambda number: f"Fraction('{number[0]}')", as_python(side)), {"Fraction": Fraction})


@pytest.mark.parametrize("seed", range(8))
def test_an_equals_sign_stands_only_between_sides_that_are_equal(seed):
    random = np.random.default_rng(seed)
    if seed % 2:
        size = random.integers(2, 6)
        report = reportgen.evaluate_matrix(random.integers(1, 9, (size, size)))
    else:
        truth, score = binary(seed, 36, ties=True)
        weight = random.integers(1, 9, 36) / 4 if seed % 4 else None
        report = reportgen.evaluate(truth, y_score=score, fold=np.arange(36) % 3, weight=weight)
    signs = set()
    for equation in equations(report):
        parts = re.split(" ([=≈]) ", equation)
        for left, sign, right in zip(parts[::2], parts[1::2], parts[2::2], strict=False):
            if has_only_numbers(left) and has_only_numbers(right):
                assert (sign == "=") == (exactly(left) == exactly(right)), equation
                signs.add(sign)
    assert signs == {"=", "≈"}


def test_rounded_terms_are_marked_even_where_the_result_is_exact():
    shown = equations(reportgen.evaluate_matrix([[1, 2, 0], [0, 1, 2], [5, 0, 1]], [*"abc"]))
    assert "macro-R ≈ (0.3333 + 0.3333 + 0.1667) / 3 ≈ 0.2778" in shown
    shown = equations(reportgen.evaluate_matrix([[1, 2], [4, 3]], [*"ab"], positive="a"))
    assert "F1 ≈ 2 / (1 / 0.2 + 1 / 0.3333) ≈ (2 × 1) / (2 × 1 + 1 × 2 + 4) = 0.25" in shown


def test_the_sum_of_rounded_areas_is_marked():
    report = reportgen.evaluate([1, 0, 1, 0, 0], y_score=[0.9, 0.1, 0.8, 0.2, 0.3])  # ROC adds three times 0.3333.
    assert re.findall("<b>(.*?)</b>", section(report, "working").partition('class="foot"')[2])[:2] == ["≈ 1", "1"]


@pytest.mark.parametrize(
    ("scores", "written"),
    [([9, 8, 7, 6, 5, 4], "2 / 3 ≈ 0.6667"), ([9, 5, 5, 5, 5, 4], "(1 + 2 × 2 / 4) / 3 ≈ 0.6667")],
)
def test_the_break_even_point_is_written_out(scores, written):
    report = reportgen.evaluate([1, 0, 1, 1, 0, 0], y_score=np.array(scores) / 10)
    assert f"BEP = TP / (TP + FN) = {written}" in equations(report)


def test_a_report_saved_without_the_working_has_all_of_it():
    truth, score = binary(1, 300)
    fold = np.arange(300) % 3
    reportgen.evaluate(truth, y_score=score, fold=fold).save("saved")
    results = checked_results(reportgen.load("saved"))
    found = truth[np.argsort(-score)[: truth.sum()]].sum()
    areas = [sk.roc_auc_score(truth[fold == each], score[fold == each]) for each in range(3)]
    assert results["BEP"] == pytest.approx([found / truth.sum()], abs=ROUNDING)
    assert results["ROC AUC"] == pytest.approx([np.mean(areas)], abs=ROUNDING)
    assert results["FP"][1] == pytest.approx(np.sum((score >= 0.5) & (truth == 0)) / 3, abs=ROUNDING)
    assert results["micro-P"][1] == pytest.approx(sk.precision_score(truth, score >= 0.5), abs=ROUNDING)


def test_chinese_has_both_macro_f1_and_the_pdf_the_working(pango):
    report = reportgen.evaluate_matrix(MATRIX, [*"猫狗兔"], lang="zh", explain=True)
    assert all(f"{report.value(name):.3f}" in str(report) for name in ("f1_macro", "f1_macro_harmonic"))
    report.save(pdf=True, sections="working")
    text = "".join(PdfReader("report/report.pdf").pages[0].extract_text().split())
    assert "查准率与查全率" in text and "≈0.3846" in text


def has_working(folder):
    page = reportgen.load(folder).save("again").read_text(encoding="utf-8")
    return 'id="working"' in page


def test_the_working_is_absent_unless_asked_for(run):
    run("build", EXAMPLES / "homework.csv", "--explain")
    run("build", "report", "--no-explain", "-o", "plain")
    assert has_working("report")
    assert not has_working("plain")


TRUTH = binary(0, 240)[0]
RIVALS = {"a": scores_for(TRUTH, 1), "b": scores_for(TRUTH, 2)}


@pytest.mark.parametrize(
    ("options", "said", "unsaid"),
    [
        ({}, ["2 models on 240 examples", "tested with DeLong’s test", "Wilson’s score method for"], ["fold", "Holm"]),
        ({"fold": np.arange(240) % 4}, ["means over 4 folds", "variance over folds"], ["DeLong", "Wilson"]),
        ({"dataset": np.arange(240) % 6}, ["Wilcoxon", "Student’s t"], ["DeLong"]),
        ({"primary": "accuracy", "champion": "a", "margin": 0.02}, ["Tango", "margin of 0.02"], ["McNemar"]),
        ({"cluster": np.arange(240) // 4, "confidence": 0.9}, ["cluster-robust", "90%", "α = 0.1."], ["weighted"]),
    ],
)
def test_the_paragraph_names_what_was_used(options, said, unsaid):
    report = reportgen.evaluate(TRUTH, y_score=RIVALS, **options)
    paragraph = html.unescape(re.search(r'class="quotable">.*', section(report, "method"))[0])
    assert [text for text in said if text not in paragraph] == []
    assert [text for text in unsaid if text in paragraph] == []
