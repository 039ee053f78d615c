"""Copying a table or the working, and pasting it elsewhere."""

import re
from html import unescape

import pytest
from browsing import drag

import reportgen

LABELS = ["007", "1-2", "=x", "a class whose name is long enough to be cut short wherever it is shown at all"]
MATRIX = [[50, 9, 4, 0], [3, 4000, 1, 2], [2, 6, 10, 0], [1, 0, 0, 30]]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    return reportgen.evaluate_matrix(MATRIX, LABELS, explain=True).save(tmp_path_factory.mktemp("copying"))


def pasted(page):
    """Paste into a new field, and return the clipboard's text and its HTML."""
    page.evaluate(
        """() => {
            const field = Object.assign(document.createElement("textarea"), { id: "pasted" });
            field.style.cssText = "position: fixed; bottom: 0; left: 0; z-index: 99";
            field.addEventListener("paste", (event) => (field.dataset.html = event.clipboardData.getData("text/html")));
            document.querySelector("#pasted")?.remove();
            document.body.append(field);
        }"""
    )
    page.locator("#pasted").click()
    page.keyboard.press("ControlOrMeta+v")
    field = page.locator("#pasted[data-html]")
    field.wait_for()
    return field.input_value(), field.get_attribute("data-html")


def copied(holder):
    """Press a table's button, and return the pasted rows and HTML, once they are known to have the same cells."""
    holder.hover()
    holder.locator("button.copy").click()
    text, markup = pasted(holder.page)
    rows = [line.split("\t") for line in text.split("\n")]
    in_markup = []
    for row in re.findall("<tr.*?</tr>", markup):
        in_markup.append([])
        for attributes, content in re.findall("<td(.*?)>(.*?)</td>", row):
            span = re.search(r'colspan="(\d+)"', attributes)
            in_markup[-1] += [unescape(content)] + [""] * (int(span[1]) - 1 if span else 0)
    assert in_markup == rows
    assert len({len(row) for row in rows}) == 1
    return rows, markup


def test_a_matrix_keeps_its_labels_and_has_its_spanning_heading_once(saved, visit):
    rows, markup = copied(visit(saved).locator("#matrix figure"))
    assert [cell for cell in rows[0] if cell] == ["Predicted class"]
    assert rows[1][1:5] == [row[0] for row in rows[2:6]] == LABELS
    assert rows[3][1:5] == ["3", "4,000", "1", "2"]
    assert all(re.search(f'sdnum="1033;1033;@"[^>]*>{label}<', markup) for label in LABELS)
    assert re.search('sdval="4000"[^>]*>4,000<', markup)


def test_an_interval_has_a_cell_of_its_own(visit):
    report = reportgen.evaluate([0, 1, 1, 0, 1, 0], y_score={"=a": [0.1, 0.9, 0.4, 0.5, 0.8, 0.2]})
    rows, _ = copied(visit(report.save(sections="summary")).locator(".headlines"))
    value, low, high = report.estimate("roc_auc")
    assert rows[1][:3] == ["=a", f"{value:.3f}", f"[{low:.3f}, {high:.3f}]"]


def test_fractions_have_brackets_in_a_table_and_in_a_selection(saved, visit):
    page = visit(saved)
    rows, _ = copied(page.locator("#working .worked"))
    assert rows[1] == [
        *["007", "50", "6", "13", "4,049"],
        *["50 / (50 + 6) ≈ 0.8929", "50 / (50 + 13) ≈ 0.7937", "(2 × 50) / (2 × 50 + 6 + 13) ≈ 0.8403"],
    ]

    precision, recall = (page.locator("#working .step .math").nth(place) for place in (0, 1))
    recall.hover()
    start, end = precision.locator("var").bounding_box(), recall.locator("b").bounding_box()
    drag(page, (start["x"] + 1, start["y"] + 5), (end["x"] + end["width"] + 5, end["y"] + 5))
    page.keyboard.press("ControlOrMeta+c")
    text, markup = pasted(page)
    assert text.split("\n") == [
        "P = TP / (TP + FP) = 10 / (10 + 4 + 1) ≈ 0.6667",
        "Precision: of what was predicted as “=x”, the share that is right.",
        "R = TP / (TP + FN) = 10 / (10 + 2 + 6) ≈ 0.5556",
    ]
    assert re.findall("<p[^>]*>(.*?)</p>", markup) == text.split("\n")
