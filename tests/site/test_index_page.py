"""The index of one small site, as a reader uses it."""

import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from browsing import covered_controls, drawn, overflow, pick
from playwright.sync_api import expect

import reportgen
from reportgen.cli.main import main

TRUTH = np.arange(300) % 3


def predictions(missed):
    """Predict all but every tenth row rightly, and then miss the first rows of class 0."""
    predicted = np.where(np.arange(300) % 10 == 0, (TRUTH + 1) % 3, TRUTH)
    predicted[: 3 * missed : 3] = 1
    return predicted


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Three nights of two models. In the last, the one that is behind loses much of class 0, and fails a gate."""
    folder = tmp_path_factory.mktemp("index") / "site"
    for name, missed in {"mon": 4, "tue": 6, "wed": 50}.items():
        models = {"steady": predictions(0), "shaky": predictions(missed)}
        report = reportgen.evaluate(TRUTH, y_pred=models, gate="accuracy>=0.8", metric="recall_macro")
        saved = report.save(folder.parent / name).parent
        with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit) as ended:
            patch.setattr(sys, "argv", ["reportgen", "publish", str(saved), "--to", str(folder), "--name", name])
            main()
        assert not ended.value.code
    return folder


@pytest.fixture
def index(site, visit):
    def index(fragment="", **settings):
        return visit((site / "index.html").as_uri() + fragment, allowed=site.as_uri(), **settings)

    return index


def test_a_row_is_of_one_model_and_the_chart_opens_on_its_drop(index, site):
    page = index()
    row = page.locator(".run").first
    value = reportgen.load(site / "runs/wed").value("f1_macro", model="shaky")
    expect(row.locator(".since")).to_contain_text("shaky: Recall of “0” (−0.400)")
    expect(row.locator(".value")).to_have_text(f"{value:.3f} macro F1 shaky")
    expect(row.locator(".moved")).to_contain_text("“0” (−0.")
    drawn(page, ".chart.history")
    expect(page.locator("[data-picks] :checked")).to_contain_text(re.compile("recall", re.I))
    expect(page.locator(".figure-title")).to_contain_text(re.compile("recall", re.I))


def test_the_filter_survives_back_and_a_phone_shows_the_whole_row(index):
    page = index(viewport={"width": 375, "height": 700})
    page.get_by_label("Only drops").check()
    page.get_by_role("searchbox").press_sequentially("we")
    page.get_by_role("link", name="wed", exact=True).click()
    page.wait_for_url("**/runs/wed/index.html")
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("we")
    expect(page.get_by_label("Only drops")).to_be_checked()
    expect(page.locator(".run:visible th")).to_have_text(["wed"])
    for cell in (".gate", ".date", ".moved"):
        box = page.locator(f".run:visible {cell}").bounding_box()
        assert 0 < box["x"] < box["x"] + box["width"] <= 375


def table_rows(scope):
    """Read the tables' numbers, whatever the order of their rows and columns."""
    rows = scope.locator("tbody tr").evaluate_all(
        "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    )
    return sorted(sorted(row[-5:]) for row in rows)


def test_two_runs_are_compared_as_their_report_does_and_have_a_link(index, site, run, visit):
    page = index()
    assert page.locator('script[src$="compare.js"]').count() == 0
    pick(page.get_by_label("Before"), "mon")
    headline = page.locator("#compare .failed .headline")
    expect(headline).to_contain_text("Worse than “mon” on “0”: the recall of shaky fell")

    run("build", site.parent / "wed", "--baseline", site.parent / "mon", "-o", "report")
    report = visit(Path("report/index.html"))
    expect(report.locator("#summary")).to_contain_text(headline.inner_text())
    assert table_rows(page.locator("#compare")) == table_rows(report.locator("#changes"))

    link = page.get_by_role("link", name="Link to this comparison").get_attribute("href")
    assert link == "#compare&before=mon&now=wed"
    page.locator("#compare select").last.press("ArrowDown")
    expect(page.locator("#compare .headline")).to_have_text("No clear change since “mon”.")
    page.go_back()
    expect(headline).to_be_visible()
    expect(index(link).locator("#compare .failed .headline")).to_be_in_viewport()
    page.goto(page.url.replace("before=mon", "before=<b>gone"))
    expect(page.locator("#compare .answer")).to_contain_text("no run “<b>gone”")


def test_a_run_without_its_numbers_is_named_and_gets_them_at_the_next_publish(site, publish, visit):
    copy = shutil.copytree(site, Path("site")).resolve()
    script = copy / "runs/mon/compare.js"
    whole = script.read_bytes()
    script.write_bytes(b"")
    page = visit((copy / "index.html").as_uri() + "#compare&before=mon", allowed=copy.as_uri())
    expect(page.locator("#compare .answer")).to_contain_text(re.compile("“mon” could not be loaded.*--rebuild"))

    # An earlier release wrote neither the file nor a line for it in the ledger.
    script.unlink()
    ledger = copy / ".reportgen-files"
    ledger.write_bytes(re.sub(rb"runs/mon/compare.js .*\n", b"", ledger.read_bytes()))
    publish("--remove", "wed")
    assert script.read_bytes() == whole
    assert not (copy / "runs/wed").exists()


def test_every_control_and_column_can_be_reached(index):
    page = index("#compare&before=mon")
    expect(page.locator("#compare .headline")).to_be_visible()
    for width in (1200, 1100, 1000, 375):
        page.set_viewport_size({"width": width, "height": 700})
        assert covered_controls(page) == []
        assert overflow(page.locator("#runs .scroll")) <= 1, width  # Firefox rounds a fraction of a pixel up.


def test_two_runs_name_a_long_class_as_their_reports_do(publish, visit):
    names = np.array([f"{'a very long way to name a class ' * 3}number {number}" for number in range(3)])
    for name, missed in {"old": 0, "new": 50}.items():
        reportgen.evaluate(names[TRUTH], y_pred=names[predictions(missed)]).save(name)
        publish(name, "--name", name)
    site = Path("site").resolve()
    page = visit((site / "index.html").as_uri() + "#compare&before=old", allowed=site.as_uri())
    expect(page.locator("#compare .headline")).to_contain_text(re.compile("“a very long[^”]*…[^”]*number 0”"))
    assert names[0] not in page.locator("#compare").inner_text()
    expect(page.locator("#compare th[title]").first).to_have_attribute("title", names[0])


def test_a_replaced_run_does_not_put_the_charts_dates_out_of_order(report, publish, visit):
    for day, name in enumerate(("one", "two")):
        publish(report(name, day=day), "--name", name)
    publish(report("mended", skill=1.5, day=9), "--name", "one", "--replace")
    site = Path("site").resolve()
    chart = drawn(visit(site / "index.html", allowed=site.as_uri()), ".chart.history")
    labels = chart.locator(".role-axis-label").first.locator("text").all_text_contents()
    assert [label for label in labels if label] == ["one", "two"]
