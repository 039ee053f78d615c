"""What users stored with a release opens whole in every later one. The stored files are never changed."""

import json
import shutil
from pathlib import Path

import jsonschema
import pytest
from helpers import EXAMPLES, ROOT, snapshot, value

import reportgen
from reportgen.results.storage import schema

V1 = Path(__file__).parent / "v1"
SCHEMA = json.loads((ROOT / "docs/metrics.schema.json").read_bytes())
RELEASE_1_1 = V1.with_name("release-1.1")
RELEASE_2_0 = V1.with_name("release-2.0")
STORED = sorted(V1.parent.rglob("metrics.json"))


def test_the_published_schema_is_current():
    jsonschema.Draft202012Validator.check_schema(SCHEMA)

    def unordered(node):
        """Level what msgspec's versions write differently: order, indentation, and whether a dict's keys are listed."""
        if isinstance(node, dict):
            return {key: unordered(child) for key, child in node.items() if key != "propertyNames"}
        if isinstance(node, list):
            return sorted(map(unordered, node), key=lambda child: json.dumps(child, sort_keys=True))
        return node.split() if isinstance(node, str) else node

    assert unordered(json.loads(json.dumps(schema()))) == unordered(SCHEMA)


@pytest.mark.parametrize("example", sorted(EXAMPLES.glob("*.csv")), ids=lambda path: path.name)
def test_the_examples_fit_the_schema(example):
    assert list(jsonschema.Draft202012Validator(SCHEMA).iter_errors(reportgen.evaluate_files(example).to_dict())) == []


def test_raters_responses_and_entities_fit_the_schema():
    judged = reportgen.evaluate_files(EXAMPLES / "judge" / "responses.csv", rater=["r1", "r2", "r3"])
    tagged = reportgen.evaluate_files(EXAMPLES / "entities" / "small.conll", show="token")
    for report in (judged, tagged):
        jsonschema.validate(report.to_dict(), SCHEMA)


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.parent.relative_to(V1.parent).as_posix())
def test_a_version_1_report_opens_whole(path, run):
    stored = json.loads(path.read_bytes())
    jsonschema.validate(stored, SCHEMA)
    has_failed_gate = not all(gate["passed"] for gate in stored.get("gates", []))
    assert run("build", path).code == (1 if has_failed_gate else 0)
    assert json.loads(Path("report/metrics.json").read_bytes()) == stored


def test_bands_that_release_1_1_stored_keep_their_order(metrics, write, run):
    content = metrics(EXAMPLES / "breast_cancer.csv", "--slice", "symmetry")
    [bands] = [groups for groups in content["groups"] if groups["kind"] == "slice"]
    del bands["ordered"]
    content["provenance"]["reportgen"] = "1.1.0"

    lines = run("metrics", write(json.dumps(content), "old.json")).out.splitlines()

    assert [name for line in lines for name in bands["names"] if line.startswith(name)] == bands["names"]


def test_the_frozen_report_uses_every_top_level_key():
    assert len(json.loads((V1 / "report/metrics.json").read_bytes())) == 26


def test_a_version_1_site_takes_another_run(run):
    site = Path(shutil.copytree(V1 / "site", "site"))
    before = snapshot(site / "runs")
    assert run("publish", V1 / "report", "--to", site, "--name", "later").code == 0
    assert before.items() <= snapshot(site / "runs").items()
    stored, now = (json.loads((folder / "site.json").read_bytes()) for folder in (V1 / "site", site))
    for old, new in zip(stored["runs"], now["runs"], strict=False):
        assert all(new[key] == old[key] for key in old if key != "verdict")
    again = run("metrics", V1 / "data.csv", "--config", V1 / "reportgen.toml", "--baseline", site, "--format", "json")
    content = json.loads(again.out)
    assert (content["since"]["name"], content["since"]["same_examples"]) == ("later", True)
    assert {(change["difference"], change["paired"]) for change in content["changes"]} == {(0, False)}
    assert (now["title"], now["lang"], len(now["runs"])) == (stored["title"], stored["lang"], 3)
    assert run("publish", "--rebuild", "--to", site).code == 0
    assert all((site / "runs" / entry["name"] / "index.html").is_file() for entry in now["runs"])


def test_a_version_1_config_gives_its_report(metrics):
    now = metrics(V1 / "data.csv", "--config", V1 / "reportgen.toml")
    stored = json.loads((V1 / "report/metrics.json").read_bytes())
    for key in ("classes", "positive", "models", "rows", "groups"):
        assert now[key] == stored[key]
    assert stored["settings"].items() <= now["settings"].items()
    means = [value(stored, "roc_auc", model=model, by="part", across="mean") for model in stored["models"]]
    assert [gate["value"] for gate in now["gates"]] == pytest.approx(means)


def test_release_1_1_s_site_takes_another_run_and_its_config_pairs_with_it(run, metrics):
    site = Path(shutil.copytree(RELEASE_1_1 / "site", "site"))
    before, stored = snapshot(site / "runs"), json.loads((RELEASE_1_1 / "report/metrics.json").read_bytes())
    assert run("publish", RELEASE_1_1 / "report", "--to", site, "--name", "later", "--series", "other").code == 0
    assert before.items() <= snapshot(site / "runs").items()
    now = metrics(RELEASE_1_1 / "data.csv", "--config", RELEASE_1_1 / "reportgen.toml", "--baseline", site)
    assert [now[key] for key in ("settings", "groups", "flips")] == [
        stored[key] for key in ("settings", "groups", "flips")
    ]
    assert {round(change["difference"], 9) for change in now["changes"]} == {0}
    assert all(change["paired"] for change in now["changes"] if "class" not in change or change["metric"] == "f1")
    assert run("publish", "--rebuild", "--to", site).code == 0


def test_release_2_0_s_site_keeps_its_accepted_run_and_its_config_pairs_with_it(run, metrics):
    site = Path(shutil.copytree(RELEASE_2_0 / "site", "site"))
    stored = json.loads((RELEASE_2_0 / "report/metrics.json").read_bytes())
    now = metrics(RELEASE_2_0 / "data.csv", "--config", RELEASE_2_0 / "reportgen.toml", "--baseline", site)
    assert now["since"]["name"] == "first"  # It failed a gate, so it is a baseline only as it was accepted.
    assert [now[key] for key in ("settings", "groups", "group_counts")] == [
        stored[key] for key in ("settings", "groups", "group_counts")
    ]
    assert [gate["value"] for gate in now["gates"]] == pytest.approx(
        [gate["value"] for gate in stored["gates"]], abs=1e-9
    )
    assert {round(change["difference"], 9) for change in now["changes"]} == {0}

    before = snapshot(site / "runs")
    assert run("publish", RELEASE_2_0 / "report", "--to", site, "--name", "later").code == 0
    assert before.items() <= snapshot(site / "runs").items()
    assert run("publish", "--rebuild", "--to", site).code == 0
