"""The example browser, as a reader uses it."""

import re

import numpy as np
import polars as pl
import pytest
from browsing import pick, type_into
from helpers import EXAMPLES, binary, multilabel
from playwright.sync_api import expect
from pypdf import PdfReader

import reportgen
from reportgen.analysis.failures import examples

FILES = [EXAMPLES / "pictures" / f"{name}.csv" for name in ("old", "new")]


@pytest.fixture(scope="module")
def pictures():
    return reportgen.evaluate_files(FILES, images="image", show="scanner", discover=True)


@pytest.fixture(scope="module")
def saved(pictures, tmp_path_factory):
    return pictures.save(tmp_path_factory.mktemp("pictures"))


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


def test_a_cell_a_class_a_spot_and_a_count_open_their_rows(saved, visit):
    page = visit(saved)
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
    assert f"{len(rows)} of {len(alarms)} rows, the most confident first." in status.inner_text()
    assert f"Left out for want of room: {len(alarms) - len(rows)}." in status.inner_text()
    first = page.locator("#matrix .browser .cell").first
    folded = first.bounding_box()["height"]
    page.locator("#matrix .browser").get_by_role("button", name="Show all").first.click()
    assert (first.text_content(), first.bounding_box()["height"] > folded) == (f"text {texts[alarms[0]]}", True)
    type_into(page.locator("#matrix .browser input"), f"(NO.{alarms[30]})")
    assert (rows_shown(page, "matrix"), page.locator("#matrix mark").inner_text()) == (
        [alarms[30]],
        f"(no.{alarms[30]})",
    )


def model_picker(page, section):
    return page.locator(f"#{section} .browser [data-picks]")


def status_of(page, section):
    return page.locator(f"#{section} .browser [role=status]").inner_text()


@pytest.mark.parametrize("section", ["matrix", "mistakes"])
def test_a_link_leads_to_its_list_and_its_search(saved, visit, section):
    page = visit(saved)
    page.locator('#matrix th[scope=row][data-class="8"]:visible').click()
    type_into(page.locator(f"#{section} .browser input"), "for “9")
    page.keyboard.press("Tab")
    link, cards = page.url, page.locator(f"#{section} .browser li").all_inner_texts()
    assert cards and all("taken for “9”" in card for card in cards)

    page.goto("about:blank")
    page.goto(link)
    already_open = visit(saved)
    already_open.goto(link)
    for tab in (page, already_open):
        field = tab.locator(f"#{section} .browser input")
        expect(field).to_have_value("for “9")
        expect(field).to_be_in_viewport()
        expect(tab.locator(f"#{section} .browser li").first).to_be_in_viewport()
        assert tab.locator(f"#{section} .browser li").all_inner_texts() == cards


def test_a_change_of_model_keeps_the_row_or_says_what_is_shown_instead(saved, visit):
    page = visit(saved)
    (_, truth, old, _), (_, _, new, _) = map(answers, FILES)
    row = int(np.flatnonzero((truth != old) & (truth != new))[0])
    type_into(page.locator("#mistakes .browser input"), f"row {row + 1} ")
    pick(model_picker(page, "mistakes"), label="old")
    assert page.locator("#mistakes .browser input").input_value() == f"row {row + 1} "
    assert row in rows_shown(page, "mistakes")

    page.locator("#mistakes table button").first.click()
    assert page.locator("#mistakes .lists option:checked").inner_text().startswith("Fixed: new is right")
    pick(model_picker(page, "mistakes"), label="new")
    assert page.locator("#mistakes .lists option:checked").inner_text().startswith("Broken: old is right")
    assert sorted(rows_shown(page, "mistakes")) == np.flatnonzero((truth == old) & (truth != new)).tolist()

    page.get_by_role("button", name="scanner = C").first.click()
    pick(model_picker(page, "mistakes"), label="new")
    assert "no list “Errors where scanner = C” for this model, so these are all its" in status_of(page, "mistakes")


def test_the_open_cell_is_marked_and_a_list_starts_at_its_top(saved, visit):
    page = visit(saved)
    cell = page.locator("#matrix table.matrix:visible tbody tr").nth(8).locator("td").nth(9)
    cell.click()
    assert page.locator("#matrix td.opened").count() == 1
    expect(cell).to_have_css("outline-style", "solid")

    pick(page.locator("#matrix .lists"), "wrong")
    assert page.locator("#matrix td.opened").count() == 0
    pick(model_picker(page, "matrix"), label="old")
    cards = page.locator("#matrix .browser li")
    for _ in range(2):
        shown_before = cards.count()
        page.locator("#matrix .browser .more").click()
        expect(cards.nth(shown_before)).to_be_in_viewport()
    expect(cards.first).not_to_be_in_viewport()
    pick(model_picker(page, "matrix"), label="new")
    expect(cards.first).to_be_in_viewport(ratio=0.9)


def test_rows_and_ends_of_texts_that_are_left_out_are_told(visit, pango, monkeypatch):
    monkeypatch.setattr(examples, "_TEXT_BUDGET", 7000)
    texts = [f"{row} " + "long words " * 200 + "needle" for row in range(25)]
    report = reportgen.evaluate([0, 1] * 12 + [0], [1, 0] * 12 + [1], show={"text": texts})
    page = visit(report.save(pdf=True, sections="mistakes"))
    held = len(rows_shown(page, "mistakes"))
    type_into(page.locator("#mistakes .browser input"), "needle")
    assert status_of(page, "mistakes") == (
        f"{held} of 25 rows. Left out for want of room: {25 - held}. Matches: 0. "
        f"The search did not cover the {25 - held} left out. Texts cut short: {held}. "
        "The search did not cover what was cut from the texts. "
        "The report’s errors.csv has every wrong row, with its whole texts and any picture’s path."
    )
    assert sorted(pl.read_csv("report/errors.csv")["text"]) == sorted(texts)
    printed = " ".join(PdfReader("report/report.pdf").pages[0].extract_text().split())
    assert "8 of 25 rows. Texts cut short: 8. The report’s errors.csv" in printed


def test_pictures_that_are_left_out_are_told(visit, monkeypatch):
    monkeypatch.setattr(examples, "_PICTURE_BUDGET", 600)
    page = visit(reportgen.evaluate_files(FILES[0], images="image").save(sections="mistakes"))
    lacking = len(rows_shown(page, "mistakes")) - page.locator("#mistakes .browser img").count()
    assert page.locator("#mistakes .browser .lacking").all_inner_texts() == ["· picture left out"] * lacking != []
    assert f"Pictures left out for want of room: {lacking}. The report’s errors.csv" in status_of(page, "mistakes")


@pytest.mark.parametrize("order", ["ab", "ba"])
@pytest.mark.parametrize(("champion", "pair", "counts"), [(None, "ab", [7.5, 1]), ("a", "ba", [1, 7.5])])
def test_fixed_and_broken_have_one_direction_and_weights_are_marked(order, champion, pair, counts):
    predictions = {"a": [0, 0, 0, 1, 1, 0], "b": [1, 1, 0, 1, 0, 1]}
    given = {model: predictions[model] for model in order}
    report = reportgen.evaluate([0, 0, 0, 1, 1, 1], given, weight=[2.5, 2, 1, 1, 3, 1], champion=champion)
    assert report.table("flips").select("a", "b", "only_a_right", "only_b_right").rows() == [(*pair, *counts)]
    table = report.save(sections="comparison").read_text(encoding="utf-8").partition("Fixed (weighted)")[2]
    cells = re.sub("<[^>]*>", " ", table.partition("<tbody")[2].partition(">")[2]).split()
    assert [*cells[:2], *map(float, cells[2:4])] == [*pair, *counts]


@pytest.mark.chromium_only("scripts turned off")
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
    assert "".join(page.extract_text() for page in pages).count("errors.csv") == 1
