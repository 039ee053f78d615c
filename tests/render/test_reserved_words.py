"""Classes, models and groups may be named like JavaScript's own words."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from helpers import multiclass

import reportgen

WORDS = ["constructor", "__proto__", "toString", "if"]


@pytest.fixture(scope="module")
def report():
    truth, scores = multiclass(0, 200, 4)
    names = np.array(WORDS)
    models = {"constructor": scores, "__proto__": multiclass(0, 200, 4, skill=0.5)[1]}
    column = {"valueOf": names[np.arange(200) % 4]}
    return reportgen.evaluate(names[truth], y_score=models, classes=WORDS, slice=column, show=column)


@pytest.mark.parametrize(("chart", "words"), [("matrix", WORDS), ("groups", WORDS), ("summary", WORDS[:2])])
def test_an_exported_chart_shows_them(chart, words, report, run):
    outcome = run("export", report.save().parent, "--chart", chart, "-o", "chart.svg")
    assert outcome.code == 0, outcome.err
    assert set(words) <= set(ElementTree.fromstring(Path("chart.svg").read_bytes()).itertext())


def test_the_page_draws_them_and_takes_them_in_its_address(report, visit):
    address = report.save().resolve().as_uri()
    page = visit(f"{address}#mistakes&class=__proto__&model=constructor&rows=wrong", allowed=address)
    assert page.locator("#mistakes .lists option").count() > 1
    for chart in page.locator("[data-figure]:visible").all():
        chart.scroll_into_view_if_needed()
        chart.locator("svg.marks").wait_for()
    assert set(WORDS) <= set(page.locator("#groups svg text").all_text_contents())
