"""The example browser, as a reader uses it."""

import re

import numpy as np
import polars as pl
import pytest
from helpers import EXAMPLES, binary, multilabel
from pypdf import PdfReader

import reportgen

FILES = [EXAMPLES / "pictures" / f"{name}.csv" for name in ("old", "new")]


@pytest.fixture(scope="module")
def pictures():
    return reportgen.evaluate_files(FILES, images="image", show="scanner", discover=True)


def answers(file):
    frame = pl.read_csv(file)
    scores = frame.select(pl.col("^prob_.*$")).to_numpy()
    return frame, frame["y_true"].to_numpy(), scores.argmax(axis=1), scores.max(axis=1)


def rows_shown(page, section):
    while (more := page.locator(f"#{section} .browser .more")).is_visible():
        more.click()
    return [
        int(re.search(r"row (\d+)", text)[1]) - 1 for text in page.locator(f"#{section} .browser li").all_inner_texts()
    ]


def test_a_cell_a_class_a_spot_and_a_count_open_their_rows(pictures, visit):
    page = visit(pictures.save())
    (frame, truth, old, _), (_, _, new, sure) = map(answers, FILES)
    page.locator("#matrix table.matrix:visible tbody tr").nth(8).locator("td").nth(9).click()
    expected = [at for at in np.argsort(-sure, kind="stable") if (truth[at], new[at]) == (8, 9)]
    assert rows_shown(page, "matrix") == expected != []
    assert page.locator("#matrix .browser .cell").all_inner_texts() == [
        f"scanner {frame['scanner'][int(at)]}" for at in expected
    ]
    assert page.locator("#matrix .browser img").evaluate_all("each => each.map(img => img.naturalWidth)") == [8] * len(
        expected
    )
    page.locator('#classes th[data-class="4"]').first.click()
    assert sorted(rows_shown(page, "classes")) == np.flatnonzero((truth == 4) != (new == 4)).tolist()
    assert not page.locator("#matrix .browser").is_visible()
    page.get_by_role("button", name="scanner = C").first.click()
    assert (
        sorted(rows_shown(page, "mistakes"))
        == np.flatnonzero((truth != old) & (frame["scanner"] == "C").to_numpy()).tolist()
    )
    page.locator("#mistakes table button").first.click()
    assert sorted(rows_shown(page, "mistakes")) == np.flatnonzero((truth != old) & (truth == new)).tolist()
    page.go_back()
    assert "scanner = C" in page.locator("#mistakes .lists option:checked").inner_text()


def test_long_and_hostile_text_can_be_searched_and_stays_text(visit):
    truth, score = binary(0, 600)
    texts = [f"<img src=x onerror=alert(1)></script> (no.{at})\n" + "long words " * 90 for at in range(600)]
    page = visit(reportgen.evaluate(truth, y_score=score, show={"text": texts}).save())
    page.locator("#matrix td[data-n]").nth(2).click()
    alarms, rows = [at for at in np.argsort(-score) if not truth[at] and score[at] >= 0.5], rows_shown(page, "matrix")
    assert rows[:50] == alarms[:50]
    status = page.locator("#matrix .browser [role=status]")
    assert (
        f"{len(rows)} of {len(alarms)} rows, the most confident first. Left out: {len(alarms) - len(rows)}."
        in status.inner_text()
    )
    first = page.locator("#matrix .browser .cell").first
    folded = first.bounding_box()["height"]
    page.locator("#matrix .browser").get_by_role("button", name="Show all").first.click()
    assert (first.text_content(), first.bounding_box()["height"] > folded) == (f"text {texts[alarms[0]]}", True)
    page.locator("#matrix .browser input").fill(f"(NO.{alarms[30]})")
    assert (rows_shown(page, "matrix"), page.locator("#matrix mark").inner_text()) == (
        [alarms[30]],
        f"(no.{alarms[30]})",
    )


def test_multilabel_rows_name_the_labels_even_without_scripts(visit):
    truth, _ = multilabel(0, 30, 3)
    truth[0], pred = [1, 1, 0], truth.copy()
    pred[0] = [0, 1, 1]
    report = reportgen.evaluate(truth, pred, classes=["a", "b", "c"], show={"at": range(30)})
    page = visit(report.save(), java_script_enabled=False)
    assert page.locator("#mistakes li b").all_inner_texts() == ["Missed “a” · Added “c” · Found “b”"]


def test_the_pdf_has_the_pictures_and_the_spot(pictures, pango):
    pictures.save(pdf=True, sections="mistakes")
    pages = PdfReader("report/report.pdf").pages
    assert len(pages[0].images) > 12 and "scanner = C" in pages[0].extract_text()
