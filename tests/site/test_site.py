import functools
import http.server
import json
import os
import threading
from pathlib import Path

import forked
import pytest
from browsing import overflow
from helpers import EXAMPLES, snapshot, without_ledger
from playwright.sync_api import expect

import reportgen
from reportgen.site import writer

SITE = Path("site")


def names():
    return [entry["name"] for entry in json.loads((SITE / "site.json").read_bytes())["runs"]]


def test_every_link_works_under_a_sub_path_and_from_disk(report, publish, visit, tmp_path, pango):
    publish(report("a"), "--name", "first", "--pdf")
    publish(report("b", skill=2, day=2), "--name", "第二次")
    (series,) = (SITE / "latest").iterdir()
    publish(report("c", seed=1, day=3), "--series", series.name)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        root = f"http://127.0.0.1:{server.server_port}/site/"
        page = visit(root)
        expect(page.locator('.chart.history .mark-rule line[stroke^="var"]')).to_have_count(3)
        links = set(page.eval_on_selector_all("main a:not([hidden])", "all => all.map(link => link.href)"))
        assert len(links) == 8
        assert all(page.request.get(link).ok for link in links)
        for link in (link for link in links if link.endswith(".html") and "/runs/" in link):
            page.goto(link)
            page.locator('nav a[href="#curves"]').click()
            page.locator("#curves .chart.pr svg").wait_for()
            page.locator("nav .home").click()
            expect(page.locator(".run")).to_have_count(3)
        server.shutdown()
    page = visit(SITE / "index.html", allowed=SITE.resolve().as_uri(), viewport={"width": 375, "height": 700})
    page.locator(".chart.history svg").wait_for()
    assert overflow(page.locator("html")) == 0
    change = reportgen.load("b").value("roc_auc") - reportgen.load("a").value("roc_auc")
    expect(page.locator(".run").nth(1)).to_contain_text(f"{change:+.3f}")
    assert ["test set differs" in text for text in page.locator(".run").all_text_contents()] == [True, False, False]


def test_a_run_is_small_and_leaves_the_others_alone(report, publish, monkeypatch):
    publish(report("a"))
    before, rendered, render = snapshot(SITE), [], writer.render_page
    monkeypatch.setattr(writer, "render_page", lambda *arguments: rendered.append(1) or render(*arguments))
    reportgen.evaluate_files(EXAMPLES / "breast_cancer.csv").save("b")
    publish("b")
    after = snapshot(SITE)
    assert sum(map(len, after.values())) - sum(map(len, before.values())) < 365_000
    assert (len(rendered), [name for name in before if before[name] != after[name] and "runs/" in name]) == (1, [])


def test_the_same_results_again_change_nothing(report, publish):
    publish(report("a"), "--name", "v1")
    before = snapshot(SITE)
    assert "Nothing to change" in publish(report("a", day=5), "--name", "v1")
    assert "would write runs/v2/index.html" in publish("a", "--name", "v2", "--dry-run")
    assert snapshot(SITE) == before


def test_a_name_is_replaced_only_on_request(report, publish, refusal):
    publish(report("a"), "--name", "v1")
    assert "--replace" in refusal(report("b", skill=2), "--to", "site", "--name", "v1", command="publish")
    assert "case" in refusal("b", "--to", "site", "--name", "V1", command="publish")
    publish("b", "--name", "v1", "--replace")
    assert reportgen.load("site/runs/v1").to_dict() == reportgen.load("b").to_dict()


@pytest.mark.parametrize("option", ["--name", "--prefix"])
@pytest.mark.parametrize("name", ["../out", "/tmp", "a\\b", "..", ".git", "nul", "a b", "C:x"])
def test_a_name_cannot_leave_the_site(option, name, report, refusal):
    assert "cannot name" in refusal(report("a"), "--to", "site", option, name, command="publish")
    assert not SITE.exists()


def test_a_folder_that_is_not_ours(report, publish, refusal, write):
    write("mine", "site/index.html")
    assert "--prefix" in refusal(report("a"), "--to", "site", command="publish")
    publish("a", "--prefix", "ml/eval")
    assert (SITE / "index.html").read_bytes() == b"mine"
    assert (SITE / "ml/eval/index.html").is_file()


def test_a_newer_site_is_refused(report, publish, refusal, write):
    publish(report("a"))
    write((SITE / "site.json").read_bytes().replace(b'"version":1', b'"version":2'), "site/site.json")
    assert "version 2" in refusal("a", "--to", "site", command="publish")


def test_it_is_rebuilt_from_its_runs(report, publish):
    publish(report("a"))
    publish(report("b", skill=2, day=2))
    before = snapshot(SITE)
    for name in before:
        if not name.endswith(("metrics.json", "run.json")):
            (SITE / name).unlink()
    publish("--rebuild")
    assert without_ledger(snapshot(SITE)) == without_ledger(before)
    publish("--rebuild", "--lang", "zh")
    assert all('lang="zh-Hans"' in path.read_text(encoding="utf-8") for path in SITE.rglob("index.html"))


@pytest.mark.parametrize("moves", [1, 2, 3, 5, 7])
@pytest.mark.parametrize("is_first", [True, False])
def test_a_killed_publish_leaves_a_whole_site(moves, is_first, report, publish, run):
    run("publish", report("a"), "--to", "elsewhere" if is_first else "site", "--name", "old")  # also fills the cache
    arguments = "publish", report("b", skill=2, day=2), "--to", "site", "--name", "new"
    kill = functools.partial(forked.interrupt_after, "replace", moves, functools.partial(os._exit, 9))
    assert forked.exit_code(forked.start(*arguments, prepare=kill)) == 9
    for name in names():
        assert reportgen.load(SITE / "runs" / name).value("f1") > 0
        assert (SITE / "runs" / name / "index.html").read_bytes().endswith(b"-->\n")
    publish("b", "--name", "new")
    assert names() == ["old", "new"][is_first:]


def test_publishing_at_once_from_different_temporary_folders(report):
    saved = [report(name) for name in "abc"]
    jobs = [
        forked.start("publish", name, "--to", "site", "--name", name, variables={"TMPDIR": str(Path(name).resolve())})
        for name in saved
    ]
    assert [forked.exit_code(job) for job in jobs] == [0, 0, 0]
    assert sorted(names()) == ["a", "b", "c"]
