"""The page in Chromium. The `visit` fixture fails a test on any request or console message."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from helpers import EXAMPLES, multiclass, multilabel
from playwright.sync_api import expect
from sklearn import metrics as sk

import reportgen


def draw_all(page):
    for chart in page.locator(".chart").all():
        chart.scroll_into_view_if_needed()
        chart.locator("svg").wait_for()


def drawn(page, selector):
    page.locator(selector).scroll_into_view_if_needed()
    page.locator(f"{selector}[data-drawn]").wait_for()
    return page.locator(selector)


@pytest.fixture
def cancer(three_models, visit):
    return visit(three_models.save())


@pytest.fixture
def digits(visit):
    return visit(reportgen.evaluate_files(EXAMPLES / "digits.csv").save())


def test_hovering_a_curve_shows_its_counts(cancer):
    drawn(cancer, "#curves .chart.roc").hover(position={"x": 90, "y": 40}, force=True)
    tooltip = cancer.locator("#vg-tooltip-element")
    expect(tooltip).to_contain_text("Threshold")
    keys, values = (tooltip.locator(part).all_inner_texts() for part in (".key", ".value"))
    shown = dict(zip(keys, values, strict=True))
    assert float(shown["Recall"]) == pytest.approx(int(shown["TP"]) / 212, abs=0.001)


def test_the_legend_hides_a_model(cancer):
    lines = drawn(cancer, "#curves .chart.roc").locator('.mark-line path[stroke^="var"]')
    expect(lines).to_have_count(3)
    cancer.locator("#curves .legend button", has_text="forest").click()
    expect(lines).to_have_count(2)


def test_the_slider_shows_exact_counts_and_moves_the_markers(cancer):
    data, slider = pd.read_csv(EXAMPLES / "breast_cancer.csv"), cancer.locator("#explorer input")
    marker = drawn(cancer, "#explorer .chart.roc").locator('.mark-symbol path[fill="var(--m0)"][opacity="1"]').first
    for position in (0, 30, 70, int(slider.get_attribute("max"))):
        before = marker.get_attribute("transform")
        slider.fill(str(position))
        threshold = float(cancer.locator("#explorer output").inner_text())
        for at, (_, rows) in enumerate(data.groupby("model", sort=False)):
            truth, pred = rows.truth == "malignant", rows.prob_malignant >= threshold
            tn, fp, fn, tp = sk.confusion_matrix(truth, pred).ravel()
            f2 = sk.fbeta_score(truth, pred, beta=2)
            expected = {"tp": tp, "fp": fp, "fn": fn, "tn": tn, "cost": fp + 5 * fn, "f2": f2}
            for key, value in expected.items():
                text = cancer.locator(f'[data-card="{at}"] [data-reading="{key}"]').inner_text()
                assert float(text.replace(",", "")) == pytest.approx(value, abs=0.00051), key
        expect(marker).not_to_have_attribute("transform", before)


def test_the_class_pickers(digits):
    chart = drawn(digits, "#curves .chart.pr")
    line = chart.locator('.mark-line path[stroke^="var"]')
    before = line.get_attribute("d")
    digits.locator("#curves select").select_option(label="8")
    expect(line).not_to_have_attribute("d", before)
    digits.locator("#explorer select").select_option(label="3")
    data = pd.read_csv(EXAMPLES / "digits.csv")
    expect(digits.locator('[data-reading="tp"]')).to_have_text(str(((data.y_true == 3) & (data.prob_3 >= 0.5)).sum()))
    expect(digits.locator("#explorer [data-pane]:visible")).to_contain_text("Class: 3")


def test_sorting_and_search(digits):
    table = digits.locator("#classes .table").first
    rows = table.locator("tbody").first.locator("tr:visible")
    for sign in (1, -1):
        table.get_by_role("button", name="Recall").click()
        recalls = [sign * float(text.split()[0]) for text in rows.locator("td:nth-child(4)").all_inner_texts()]
        assert recalls == sorted(recalls)
    table.get_by_role("searchbox").fill("7")
    assert rows.locator("th").all_inner_texts() == ["7"]


def test_the_matrix_switches_to_shares(cancer):
    cell = cancer.locator("#matrix td[data-n]").first
    for choice, text in (("row_shares", f"{187 / 212:.1%}"), ("column_shares", f"{187 / 202:.1%}"), ("counts", "187")):
        cancer.locator("#matrix-shows").select_option(choice)
        expect(cell).to_contain_text(text)


def test_dark_mode(cancer):
    axis = drawn(cancer, "#curves .chart.roc").locator(".role-axis-title text").first
    cancer.locator("#theme").click()
    expect(cancer.locator("body")).to_have_css("background-color", "rgb(21, 24, 28)")
    expect(axis).to_have_css("fill", "rgb(227, 230, 234)")


@pytest.mark.parametrize(("kind", "mark"), [("SVG", b">forest</text>"), ("PNG", b"\x89PNG")])
def test_saving_a_chart(kind, mark, cancer):
    with cancer.expect_download() as download:
        cancer.locator(f'#curves [data-save="{kind}"]').first.click()
    content = Path(download.value.path()).read_bytes()
    assert mark in content
    assert b"var(--" not in content


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_no_serious_accessibility_violation(scheme, three_models, visit):
    page = visit(three_models.save(), color_scheme=scheme, bypass_csp=True)
    draw_all(page)
    violations = Axe().run(page).response["violations"]
    serious = [rule for rule in violations if rule["impact"] in ("serious", "critical")]
    assert [(rule["id"], rule["nodes"][0]["html"]) for rule in serious] == []


def test_nothing_overflows_on_a_phone(three_models, visit):
    truth, scores = multilabel(0)
    reports = [
        three_models,
        reportgen.evaluate_files(EXAMPLES / "digits.csv", lang="zh"),
        reportgen.evaluate(truth, y_score={"a" * 80: scores, "b": scores**2}),
    ]
    for report in reports:
        page = visit(report.save(), viewport={"width": 375, "height": 700})
        draw_all(page)
        assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_it_reads_without_scripts(three_models, visit):
    page = visit(three_models.save(), java_script_enabled=False)
    expect(page.locator("#classes [data-pane]:visible")).to_have_count(3)
    expect(page.locator('[data-reading="tp"]').first).to_have_text("187")
    expect(page.locator("select:visible")).to_have_count(0)


def test_the_policy_allows_no_network(cancer):
    policy = cancer.locator('meta[http-equiv="Content-Security-Policy"]').get_attribute("content")
    assert policy.startswith("default-src 'none'; script-src 'sha256-")
    assert "http" not in policy


def test_a_thousand_classes(visit):
    truth, scores = multiclass(0, rows=4000, classes=1000, skill=3)
    path = reportgen.evaluate(truth, y_score={"a": scores, "b": np.sqrt(scores)}).save()
    assert path.stat().st_size < 5e6
    page = visit(path)
    expect(page.locator("#classes .rows").first.locator("tr")).to_have_count(1000)
    drawn(page, "#curves .chart.pr")


def test_notes_and_templates(three_models, visit, write):
    write("h1 { color: rgb(1, 2, 3); }", "mine/custom.css")
    write('<p id="extra">Checked.</p>{% include "reportgen/sections/method.html" %}', "mine/sections/method.html")
    notes = write("# Plan\n\n**Bold** <script>alert(1)</script> ![x](pixel.png) [y](javascript:alert(1))", "notes.md")
    page = visit(three_models.save(notes=notes, templates="mine", title="My <title>"))
    expect(page.locator("h1")).to_have_css("color", "rgb(1, 2, 3)")
    expect(page.locator("#method")).to_contain_text("Checked.")
    expect(page.locator(".notes strong")).to_have_text("Bold")
    expect(page.locator(".notes")).to_contain_text("<script>alert(1)</script>")
    expect(page.locator('.notes img, .notes a[href^="javascript"]')).to_have_count(0)
    assert page.title() == "My <title>"


def test_a_broken_template_is_named(three_models, write):
    write("\n{{ s.nonsense }}", "mine/sections/curves.html")
    with pytest.raises(reportgen.InputError, match=r"curves\.html, line 2"):
        three_models.save(templates="mine")
