"""Which run is the baseline, and which series a report belongs to."""

import json
import shutil
from pathlib import Path

import pytest
from helpers import snapshot

SITE = Path("site")
GATE = "--gate", "accuracy.change>=-0.01", "--baseline", "site"
PETS = "cat", "dog", "eel", "fox"


def entries():
    return {entry["name"]: entry for entry in json.loads((SITE / "site.json").read_bytes())["runs"]}


def baselines():
    return {name: entry["step"]["run"] for name, entry in entries().items() if "step" in entry}


def page(name=None):
    return (SITE / (f"runs/{name}" if name else "") / "index.html").read_text(encoding="utf-8")


@pytest.fixture
def data(write):
    """Write predictions with this many errors. The same rows and classes are the same test set."""

    def data(errors, classes=PETS, rows=60):
        truth = [classes[row % len(classes)] for row in range(rows)]
        pred = [classes[(row + (row < errors)) % len(classes)] for row in range(rows)]
        return write("truth,pred\n" + "".join(f"{t},{p}\n" for t, p in zip(truth, pred, strict=True)), "data.csv")

    return data


@pytest.fixture
def build(run, monkeypatch):
    SITE.mkdir()

    def build(name, day, *arguments):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", str(1_700_000_000 + 86_400 * day))
        outcome = run("build", *arguments, "-o", name)
        monkeypatch.delenv("SOURCE_DATE_EPOCH")
        return outcome.code

    return build


@pytest.fixture
def night(build, publish):
    """Build and publish, as a pipeline does whether or not a gate fails. Return the build's exit code."""

    def night(name, day, *arguments):
        code = build(name, day, *arguments)
        publish(name, "--name", name, "--replace")
        return code

    return night


def test_a_failed_run_is_no_baseline_until_it_is_accepted(night, data, run, publish, refusal):
    assert night("good", 1, data(2), *GATE) == 0
    assert ">skipped<" in page()
    assert [night("bad", 2, data(30), *GATE), night("bad", 3, data(30), *GATE)] == [1, 1]
    assert night("again", 4, data(30), *GATE) == 1
    assert baselines() == {"bad": "good", "again": "good"}
    assert "No clear change" not in page().partition("<main")[2].partition("</main")[0]

    assert "no run" in refusal("--to", "site", "--accept", "bda", command="publish")
    assert "Accepted bad" in publish("--accept", "bad")
    assert "No clear change since “bad”" in page("again")
    assert "against “good”" in page("again")
    assert "<small>accepted</small>" in page()
    accepted = snapshot(SITE)
    publish("--accept", "bad")
    assert snapshot(SITE) == accepted
    (SITE / "site.json").unlink()
    publish("--rebuild")
    assert baselines() == {"bad": "good", "again": "bad"}
    assert [run("check", report, *GATE).code for report in (data(30), "bad")] == [0, 0]

    assert night("bad", 5, data(50), *GATE) == 1
    assert baselines() == {"bad": "good", "again": "good"}


def test_a_run_is_not_its_own_baseline(night, data, run):
    night("one", 1, data(2))
    assert "skipped" in run("check", "one", *GATE).out
    night("two", 2, data(30))  # Its gates are checked in a step of their own.
    for again in (["two"], [data(30)]):
        outcome = run("check", *again, *GATE)
        assert (outcome.code, "against “one”" in outcome.out) == (1, True)
    assert "against “one”" in run("check", data(29), *GATE, "--name", "two").out
    assert "against “two”" in run("check", data(29), *GATE, "--name", "three").out


def test_a_series_in_which_every_run_failed(night, data, run, publish, refusal):
    assert night("one", 1, data(10), "--gate", "accuracy>=0.99") == 1
    assert night("two", 2, data(30), *GATE) == 1
    assert baselines() == {"two": "one"}
    assert run("check", data(0), *GATE).code == 0
    publish("--remove", "one")
    assert "--accept two" in refusal(data(30), *GATE, command="check")
    assert "“one”" not in page("two")


def test_a_gate_is_skipped_only_on_a_first_run(night, data, run, refusal):
    night("one", 1, data(2), "--series", "pets")
    assert night("lacks", 2, data(30, PETS[:3]), *GATE) == 1
    assert baselines() == {"lacks": "one"}
    for slip in ([data(2), "--series", "pest"], [data(2, ("oak", "elm", "ash"))]):
        said = refusal(*slip, *GATE, command="check")
        assert "pets" in said
        assert "--series new:NAME" in said
    new = *GATE, "--series", "new:more"
    assert [night("a", 3, data(2), *new), night("b", 4, data(30), *new)] == [0, 1]
    assert sorted(path.name for path in (SITE / "latest").iterdir()) == ["more", "pets"]


@pytest.mark.parametrize("as_address", [False, True])
def test_a_place_that_publish_takes_for_empty_has_a_first_run(as_address, report, run, write):
    write("", "site/Thumbs.db")
    write("", "site/.keep")
    site = Path("site").absolute().as_uri() if as_address else "site"
    assert run("check", report("first"), "--baseline", site, "--gate", "accuracy.change>=0").code == 0
    assert run("publish", "first", "--to", site, "--dry-run").code == 0


def test_two_projects_with_the_same_labels(night, build, data, run, refusal):
    night("spam", 1, data(2, "01"))
    (first,) = (path.name for path in (SITE / "latest").iterdir())
    build("fraud", 2, data(30, "01", rows=70))
    assert f"--series {first}" in refusal("fraud", *GATE, command="check")
    assert f"--series {first}" in refusal("fraud", "--to", "site", command="publish")
    assert night("fraud", 2, data(30, "01", rows=70), *GATE, "--series", "new:fraud") == 0
    assert night("fraud2", 3, data(29, "01", rows=70), *GATE) == 0
    assert night("grown", 4, data(30, "01", rows=80), *GATE, "--series", first) == 1
    assert baselines() == {"fraud2": "fraud", "grown": "spam"}
    assert f"<h2>{first}" not in page()


def test_a_page_follows_the_site_and_its_gates_say_what_they_had(night, build, data, publish):
    night("one", 1, data(30))
    night("three", 3, data(2), *GATE)
    assert "Better than “one”" in page("three")
    night("late", 2, data(3))
    assert list(entries()) == ["one", "late", "three"]
    assert "runs/three/" in next(SITE.glob("latest/*/index.html")).read_text(encoding="utf-8")
    assert "No clear change since “late”" in page("three")
    assert "against “one”" in page("three")

    night("one", 9, data(1))
    assert list(entries()) == ["one", "late", "three"]
    assert "“one”" not in page("three")
    assert "since been replaced or removed" in page("three")


def test_a_baseline_from_outside_the_site_is_still_named(night, build, data):
    build("production", 1, data(30))
    night("one", 2, data(2), *GATE[:3], "production")
    assert "Better than “production”" in page("one")
    assert "against “production”" in page("one")


@pytest.mark.parametrize(("release", "name"), [("v1", "matrix"), ("release-1.1", "first")])
def test_a_site_of_an_earlier_release_keeps_its_series(release, name, run, publish):
    shutil.copytree(Path(__file__).parents[1] / "project" / release / "site", SITE)
    assert run("build", SITE / "runs" / name, "-o", "next").code == 0
    publish("next", "--name", "next")
    assert baselines() == {"next": name}


def test_a_baseline_on_another_site_is_not_said_to_be_gone(night, build, data, run):
    night("main", 1, data(30))
    build("change", 2, data(2), *GATE)
    assert run("publish", "change", "--to", "preview", "--name", "change").code == 0
    shown = Path("preview/runs/change/index.html").read_text(encoding="utf-8")
    assert "Better than “main”" in shown
    assert "against “main”" in shown


def test_a_site_without_its_runs_folders_has_no_first_run(night, data, run, publish, refusal):
    night("one", 1, data(2))
    shutil.rmtree(SITE / "runs")
    assert "has lost its results" in refusal(data(30), *GATE, command="check")
    publish("--remove", "one")
    assert run("check", data(30), *GATE).code == 0


@pytest.mark.parametrize("folder", ["site", "site/runs/first"])
def test_a_report_is_not_built_over_a_site_or_a_run(folder, data, refusal):
    shutil.copytree(Path(__file__).parents[1] / "project" / "release-1.1" / "site", SITE)
    before = snapshot(SITE)
    assert "is a site, or one of its runs" in refusal(data(2), "-o", folder, command="build")
    assert snapshot(SITE) == before
