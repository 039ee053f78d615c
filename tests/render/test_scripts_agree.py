"""Where the page works something out for the reader's choice, it gets what Python would."""

import numpy as np
import pytest
from browsing import pick, type_into
from playwright.sync_api import expect

import reportgen
from reportgen.render.sections.matrix.confusions import describe_class
from reportgen.render.sections.matrix.counts import Counts
from reportgen.render.sections.matrix.heat_map import Shading
from reportgen.render.view import View

CLASSES = 32  # So many are shown as an excerpt.


def test_the_excerpt_of_a_chosen_class_has_the_reports_shades_margins_and_sentence(visit):
    random = np.random.default_rng(0)
    truth = np.tile(np.repeat(np.arange(CLASSES), 12), 2)
    is_wrong = random.random(len(truth)) < 0.2 + truth / 60
    pred = np.where(is_wrong, random.integers(CLASSES, size=len(truth)), truth)
    # With seeds, a precision is a mean over runs, which the cells of the matrix do not give.
    report = reportgen.evaluate(truth, pred, seed=np.repeat([1, 2], len(truth) // 2))
    view = View(report._results)
    counts = Counts(report._results.matrices[0], CLASSES)
    shading = Shading(counts, shows_zeros=False)
    page = visit(report.save(sections="matrix"))

    def classes_shown():
        heads = page.locator(".matrix tbody [data-class]")
        return heads.evaluate_all("heads => heads.map((head) => Number(head.dataset.class))")

    chosen = min(set(range(CLASSES)) - set(classes_shown()))
    pick(page.locator("#matrix select.classes"), str(chosen))

    expect(page.locator(".of-class")).to_have_text(describe_class(view, counts, str(chosen)))
    shown = classes_shown()
    assert shown[0] == chosen
    squares = page.locator(".matrix tbody tr:not(.margin) td:not(.margin)")
    shades = squares.evaluate_all("squares => squares.map((square) => square.classList[0])")
    assert shades == [shading.square(row, column).shade for row in shown for column in shown]
    for metric, cells in {"recall": "td.margin", "precision": "tr.margin td:not(:empty)"}.items():
        margin = [float(text) for text in page.locator(f".matrix {cells}").all_inner_texts()]
        assert margin == pytest.approx([report.value(f"{metric}[{label}]") for label in shown], abs=0.0051)


@pytest.mark.parametrize("zero_division", ["0", "skip"])
def test_a_typed_beta_gives_the_macro_f_that_the_option_would(visit, zero_division):
    # "c" is never predicted, "d" is never true, and "e" is neither.
    truth, pred = list("aaaabbbcc"), list("aaabbbdab")
    options = {"classes": list("abcde"), "zero_division": zero_division}
    expected = reportgen.evaluate(truth, pred, beta=3, **options).value("f3_macro")
    page = visit(reportgen.evaluate(truth, pred, **options).save(sections="f_beta"))

    type_into(page.locator("#f_beta input.beta"), "3")

    expect(page.locator("#typed-f")).to_contain_text(f"Macro F3: {expected:.3f}.")
