"""The page in Chromium. The `visit` fixture fails a test on any request or console message."""

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from browsing import draw_all, drawn, lines, overflow, pick, type_into
from helpers import EXAMPLES, multiclass, multilabel
from playwright.sync_api import expect

import reportgen

PHONE = {"width": 375, "height": 700}


def test_sorting_and_search(digits):
    table = digits.locator("#classes .table").first
    rows = table.locator(".rows tr:visible")
    for sign in (1, -1):
        table.get_by_role("button", name="Recall").click()
        recalls = [sign * float(text.split()[0]) for text in rows.locator("td:nth-child(4)").all_inner_texts()]
        assert recalls == sorted(recalls)
    type_into(table.get_by_role("searchbox"), "7")
    assert rows.locator("th").all_inner_texts() == ["7"]


def test_the_matrix_switches_to_shares(cancer):
    cell = cancer.locator("#matrix td[data-n]").first
    expected = {"row_shares": f"{187 / 212:.1%}", "column_shares": f"{187 / 202:.1%}", "counts": "187"}
    for choice, text in expected.items():
        pick(cancer.locator("#matrix-shows"), choice)
        expect(cell).to_contain_text(text)


def test_dark_mode_is_remembered(curves):
    axis = drawn(curves, "#curves .chart.roc").locator(".role-axis-title text").first
    curves.locator("#theme").click()
    expect(axis).to_have_css("fill", "rgb(227, 230, 234)")
    curves.reload()
    expect(curves.locator("body")).to_have_css("background-color", "rgb(21, 24, 28)")


def test_no_serious_accessibility_violation(cancer_page, visit):
    page = visit(cancer_page, color_scheme="light", bypass_csp=True)
    draw_all(page)
    violations = Axe().run(page).response["violations"]
    page.emulate_media(color_scheme="dark")
    colours = {"runOnly": ["color-contrast", "link-in-text-block"], "resultTypes": ["violations"]}
    violations += Axe().run(page, options=colours).response["violations"]
    serious = [rule for rule in violations if rule["impact"] in ("serious", "critical")]
    assert [(rule["id"], rule["nodes"][0]["html"]) for rule in serious] == []


def test_neither_chinese_nor_a_long_name_overflows_on_a_phone(visit):
    truth, scores = multilabel(0)
    reports = [
        reportgen.evaluate_files(EXAMPLES / "digits.csv", lang="zh"),
        reportgen.evaluate(truth, y_score={"a" * 80: scores, "b": scores**2}),
    ]
    for number, report in enumerate(reports):
        page = visit(report.save(str(number)), viewport=PHONE)
        draw_all(page)
        assert overflow(page.locator("html")) == 0


def test_on_a_phone_the_page_fits_and_names_stay_in_view_and_text_is_readable(cancer_page, visit):
    page = visit(cancer_page, viewport=PHONE)
    draw_all(page)
    assert overflow(page.locator("html")) == 0
    box = page.locator("#summary .headlines .scroll")
    assert box.evaluate("box => (box.scrollLeft = 999, box.scrollLeft)") > 50
    assert 0 <= box.locator("tbody th").first.bounding_box()["x"] < 30
    sizes = page.locator("main *:not(:has(*)):not(:empty):visible").evaluate_all(
        "each => each.map(element => parseFloat(getComputedStyle(element).fontSize))"
    )
    assert min(sizes) >= 11.5
    assert lines(page.locator("#classes tbody th", has_text="malignant").first, "malignant") == 1


def test_no_line_ends_inside_a_flag(visit):
    report = reportgen.evaluate_files(EXAMPLES / "breast_cancer.csv", primary="f1")
    command = visit(report.save(sections="method")).locator("pre")
    for width in range(20, 64):
        command.evaluate(f"pre => pre.style.width = '{width}ch'")
        assert lines(command, "--primary") == 1


def test_long_names_that_differ_in_the_middle_stay_distinct_and_searchable(visit):
    start = "catalogue / home and garden / " * 3
    end = " / other products" * 5
    names = np.array([f"{start}kind {number}{end}" for number in range(12)])
    truth, scores = multiclass(0, classes=12)
    page = visit(reportgen.evaluate(names[truth], y_score=scores, classes=names).save())
    table = page.locator("#classes .table").first
    for shown in (table.locator(".rows th"), page.locator("#classes select.classes option")):
        assert len(set(shown.all_inner_texts())) == 12
    numbered_names = page.locator(".matrix tbody [data-class]").all_inner_texts()
    assert len({text.rsplit(" ", 1)[0] for text in numbered_names}) == 12

    type_into(table.get_by_role("searchbox"), "garden / kind 7 /")
    expect(table.locator(".rows th:visible")).to_have_attribute("title", names[7])


@pytest.mark.chromium_only("scripts turned off")
def test_it_reads_without_scripts(cancer_page, visit):
    page = visit(cancer_page, java_script_enabled=False)
    page.get_by_text("Each model: intervals").click()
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
