"""Accuracy against coverage on the page, in print and in exports."""

import re
from pathlib import Path

import pytest
from browsing import drawn, pick
from helpers import multiclass
from playwright.sync_api import expect

from reportgen import evaluate
from reportgen.render.sections import abstaining
from reportgen.render.view import View

TRUTH, SCORES = multiclass(0, rows=400)
RIGHT, CONFIDENCE = SCORES.argmax(axis=1) == TRUTH, SCORES.max(axis=1)


def checked_coverage(page):
    """Hold the sentence against the rows, and return its coverage."""
    sentence = page.locator("#answering").inner_text()
    threshold, coverage, right, _ = map(float, re.findall(r"\d+(?:\.\d+)?", sentence))
    is_answered = threshold <= CONFIDENCE
    assert (coverage, right) == pytest.approx((100 * is_answered.mean(), 100 * RIGHT[is_answered].mean()), abs=0.051)
    return coverage


def test_the_control_takes_the_place_of_one_threshold_for_all_classes(visit):
    path = evaluate(TRUTH, y_score=SCORES).save(sections="curves")
    page = visit(path)
    expect(page.locator("#coverage")).to_be_hidden()
    pick(page.locator("#curves select"), "micro")
    expect(page.get_by_text("A threshold for one class")).to_be_hidden()
    assert page.locator("#answering span").inner_text() in path.read_text()

    page.locator("#coverage").click()
    middle = checked_coverage(page)
    page.keyboard.press("ArrowRight")
    assert 40 < middle < checked_coverage(page) < 60
    page.keyboard.press("End")
    assert checked_coverage(page) == 100
    drawn(page, ".chart.coverage").focus()
    for key in ("ArrowRight", "Home", "Enter"):
        page.keyboard.press(key)
    assert checked_coverage(page) < 5


def test_print_has_it_only_on_request_and_exports_always(run):
    unasked = evaluate(TRUTH, y_score=SCORES)
    asked = evaluate(TRUTH, y_score=SCORES, metric="coverage@accuracy0.8")
    assert abstaining.build(View(unasked._results, printed=True)) is None
    ((_, sentence),) = abstaining.build(View(asked._results, printed=True))["sentences"]
    assert ((CONFIDENCE >= 0.512).sum(), RIGHT[CONFIDENCE >= 0.512].sum()) == (251, 201)
    assert sentence == "At confidence 0.512 it answers 62.8% of the rows, and gets 80.1 of 100 right."

    unasked.save("saved")
    assert run("export", "saved", "--table", "cuts", "-o", "cuts.csv").code == 0
    assert run("export", "saved", "--chart", "coverage", "-o", "coverage.svg").code == 0
    assert "model,kind,target,threshold,answered,right,coverage,accuracy" in Path("cuts.csv").read_text()
    assert "Accuracy against coverage" in Path("coverage.svg").read_text()
