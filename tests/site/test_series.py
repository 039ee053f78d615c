"""Series, the index, and edits to a site."""

import json
import re
from pathlib import Path

import pytest
from browsing import drawn, spot, tooltip, type_into
from helpers import EXAMPLES, binary, scores_for, snapshot, without_ledger
from msgspec.structs import replace
from playwright.sync_api import expect
from pypdf import PdfReader

import reportgen
from reportgen.render.page import Assets
from reportgen.render.templating import Templates
from reportgen.site import history, index, manifest

SITE = Path("site")
GATE = "--gate", "roc_auc.change.high>=0", "--baseline", "site"


def entries():
    return {entry["name"]: entry for entry in json.loads((SITE / "site.json").read_bytes())["runs"]}


def steps():
    return {name: (e["step"]["run"], e["step"]["outcome"]) for name, e in entries().items() if "step" in e}


def page_of(name):
    return (SITE / "runs" / name / "index.html").read_text(encoding="utf-8")


@pytest.fixture
def nights(report, publish):
    """Three runs, of which the second is really worse."""
    for day, (name, skill) in enumerate({"one": 1.5, "two": 1.1, "three": 1.5}.items(), 1):
        publish(report(name, skill=skill, day=day), "--name", name)


def test_a_run_is_compared_within_its_series(nights, report, publish, run, refusal):
    run("build", EXAMPLES / "digits.csv", "-o", "digits")
    publish("digits", "--name", "digits")
    publish(report("a", skill=3), "--name", "a", "--series", "Other")
    publish(report("b", skill=1.5, day=4), "--name", "b")
    publish(report("c", skill=2), "--name", "c", "--series", "other")
    assert steps() == {
        "two": ("one", "worse"),
        "three": ("two", "better"),
        "b": ("three", "chance"),
        "c": ("a", "worse"),
    }
    assert "runs/c/index.html" in (SITE / "latest/Other/index.html").read_text(encoding="utf-8")
    assert "against “b”" in run("check", report("d", skill=1.6, day=5), *GATE).out
    assert "against “c”" in run("check", "d", *GATE, "--series", "Other").out
    assert "cannot name" in refusal("one", "--to", "site", "--series", "../x", command="publish")


def test_a_report_remembers_its_series(report, publish, run, refusal):
    SITE.mkdir()
    for name in ("spam", "fraud"):
        assert "no earlier run" in run("build", report(name), "-o", name, *GATE, "--series", f"new:{name}").out
        publish(name, "--name", name)
    assert {path.name for path in (SITE / "latest").iterdir()} == {"spam", "fraud"}
    assert "Choose with --series" in refusal(report("new", day=2), *GATE, command="check")


def test_a_first_run_passes_with_a_note_but_a_slip_does_not(report, run, refusal):
    SITE.mkdir()
    outcome = run("check", report("a"), *GATE, "--junit", "junit.xml")
    assert (outcome.code, "no earlier run" in outcome.err, "passed" in outcome.out) == (0, True, False)
    assert b"<skipped" in Path("junit.xml").read_bytes()
    for slip in ("stie", "site/runs/v1", "old.json"):
        assert "no such file" in refusal("a", *GATE[:3], slip, command="check")
    Path("old.json").write_text("{}", encoding="utf-8")
    assert "cannot be read" in run("metrics", "a", "--baseline", "old.json").out


def test_the_index_marks_a_drop_and_leads_to_it(nights, visit):
    page = visit(SITE / "index.html", allowed=SITE.resolve().as_uri())
    page.get_by_label("Only drops").check()
    expect(page.locator(".run:visible")).to_have_text([re.compile(r"two\s+Worse")])
    page.get_by_label("Only drops").uncheck()
    type_into(page.get_by_role("searchbox"), "thr")
    expect(page.locator(".run:visible th")).to_have_text(["three"])
    chart = drawn(page, ".chart.history")
    ring = chart.locator('path[stroke="var(--bad)"][opacity="1"]')
    expect(ring).to_have_count(1)
    page.mouse.move(*spot(chart, 0.5, 0.5))
    shown = tooltip(page)[1]
    assert (shown["Run"], shown["Change"]) == ("two", "Worse")
    assert float(shown["Value"]) == pytest.approx(reportgen.load("two").value("roc_auc"), abs=0.0001)
    box = ring.bounding_box()
    page.mouse.click(box["x"] + 8, box["y"] + 8)
    expect(page.locator(".verdict.failed")).to_contain_text("Worse than “one”")
    expect(page.locator(".verdict.decided")).to_have_count(0)
    page.get_by_role("link", name="Next: three").click()
    expect(page.locator("#run")).to_contain_text("Run three · 2023-11-17")
    expect(page.locator("#run a:visible")).to_have_text(["Previous: two"])


def test_sixty_runs_take_two_screens_of_a_phone(nights, visit):
    site = manifest.from_json((SITE / "site.json").read_bytes(), "")
    runs = [replace(run, name=f"night-{at}", origin=manifest.Origin(at)) for at, run in enumerate(site.runs * 20)]
    assets = Assets(*(f"assets/{next(SITE.glob(f'assets/reportgen*.{kind}')).name}" for kind in ("js", "css")))
    (SITE / "index.html").write_bytes(index.render_index(replace(site, runs=runs), assets, Templates(None)))
    page = visit(SITE / "index.html", allowed=SITE.resolve().as_uri(), viewport={"width": 375, "height": 812})
    drawn(page, ".chart.history")
    assert page.locator(".run").count() == 60
    assert page.evaluate("document.documentElement.scrollHeight") < 2.4 * 812


def test_a_lone_model_keeps_its_line(publish):
    truth, _ = binary(0)
    for at, models in enumerate((["monday"], ["tuesday", "trial"], ["tuesday"], ["wednesday"])):
        reportgen.evaluate(truth, y_score={name: scores_for(truth, at) for name in models}).save()
        publish("report", "--name", at)
    lines = history.find_lines(manifest.from_json((SITE / "site.json").read_bytes(), "").runs)
    assert lines == dict.fromkeys(["monday", "tuesday", "wednesday"], "wednesday") | {"trial": "trial"}


def test_replacing_keeps_the_place_and_compares_again(nights, report, publish):
    publish(report("mended", skill=1.5, day=9), "--name", "two", "--replace")
    assert list(entries()) == ["one", "two", "three"]
    assert steps() == {"two": ("one", "chance"), "three": ("two", "chance")}
    assert "No clear change since “two”" in page_of("three")


@pytest.mark.parametrize("damage", [b"", b'{"format":"reportgen"'])
def test_replacing_repairs_a_damaged_run(damage, nights, publish, refusal, write):
    before = snapshot(SITE)
    for name in ("metrics.json", "index.html", "run.json"):
        write(damage, f"site/runs/two/{name}")
    assert "two" in refusal("two", "--to", "site", "--name", "two", command="publish")
    publish("two", "--name", "two", "--replace")
    assert without_ledger(snapshot(SITE)) == without_ledger(before)


def test_removing_a_run(nights, publish, refusal, write):
    write("mine", "site/runs/three/notes.txt")
    assert "no run" in refusal("--to", "site", "--remove", "four", command="publish")
    assert "Removed two" in publish("--remove", "two")
    assert (steps(), (SITE / "runs/two").exists()) == ({"three": ("one", "chance")}, False)
    assert "“two”" not in page_of("three")
    publish("--remove", "three"), publish("--remove", "one")
    assert (entries(), list(snapshot(SITE / "runs")), snapshot(SITE / "latest")) == ({}, ["three/notes.txt"], {})


def test_a_rebuild_keeps_each_runs_language(report, publish, write):
    def languages():
        return ['lang="zh-Hans"' in page_of(name) for name in "ab"]

    publish(report("a"), "--name", "a", "--lang", "zh"), publish(report("b", skill=2), "--name", "b")
    publish("--rebuild", "--config", write('lang = "en"', "english.toml"))
    assert languages() == [True, False]
    publish("--rebuild", "--lang", "zh"), publish("--rebuild")
    assert languages() == [True, True]


def test_a_runs_pdf_names_it_and_is_renewed(report, publish, run, pango, monkeypatch):
    def first_page():
        return " ".join(PdfReader("site/runs/v1/report.pdf").pages[0].extract_text().split())

    monkeypatch.setenv("GITHUB_SHA", "abcdef0123456789")
    run("build", report("a"), "-o", "a", "--pdf")
    publish("a", "--name", "v1")
    assert "Run v1 · 2023-11-15 22:13 UTC · commit abcdef0123" in first_page()
    publish(report("b", skill=2), "--name", "v1", "--replace")
    assert f"{reportgen.load('b').value('roc_auc'):.3f}" in first_page()


def test_publishing_says_when_rows_go_with_it(three_models, report, run):
    assert "holds rows of the data" in run("publish", three_models.save().parent, "--to", "site").err
    assert run("publish", report("a"), "--to", "site").err == ""
