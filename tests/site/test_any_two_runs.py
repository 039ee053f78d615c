"""The index's script compares two runs as Python does."""

import itertools
import json
import math

import numpy as np
import pytest
from helpers import ROOT, csv_text
from msgspec.structs import replace
from scipy import stats

import reportgen
from reportgen.changes.outcome import classes_that_moved, what_moved
from reportgen.changes.regressions import regressed_classes
from reportgen.changes.since import compared
from reportgen.render.sections.changes import describe_change
from reportgen.render.view import View
from reportgen.results import storage
from reportgen.site import comparable
from reportgen.site.writer import in_language
from reportgen.words import numbers

ROWS = 240
ROW = np.arange(ROWS)


def labels(seed, wrong=0.1, classes=3, test_set=0):
    truth = np.random.default_rng(test_set).integers(classes, size=ROWS)
    is_wrong = np.random.default_rng(100 + seed).random(ROWS) < wrong
    return {"y_true": truth, "y_pred": np.where(is_wrong, (truth + 1) % classes, truth)}


def scores(seed, skill=1.5):
    truth = labels(0, classes=2)["y_true"]
    noise = np.random.default_rng(100 + seed).normal(size=ROWS)
    return {"y_true": truth, "y_score": 1 / (1 + np.exp(-skill * (2 * truth - 1) - noise))}


def half_of_positives_missed():
    truth = labels(0, classes=2)["y_true"]
    return {"y_true": truth, "y_pred": truth * (ROW % 2)}


def stacked(column, **parts):
    tables = [{**part, column: [name] * ROWS} for name, part in parts.items()]
    return {key: np.concatenate([table[key] for table in tables]) for key in tables[0]}


def results_of(report):
    return report._results


def entities(missed):
    truth = [["B-PER", "O", "B-LOC"] if at % 3 else ["B-LOC", "I-LOC", "O"] for at in range(60)]
    return reportgen.evaluate(truth, y_pred=[["O"] * 3] * missed + truth[missed:])


@pytest.fixture(scope="module")
def families(tmp_path_factory):
    """Groups of results. Within each, every pair is compared, both ways round."""
    file = tmp_path_factory.mktemp("pairs") / "data.csv"

    def made(columns, **options):
        file.write_text(csv_text({name: list(column) for name, column in columns.items()}), encoding="utf-8")
        return results_of(reportgen.evaluate_files(file, **options))

    folds = {"fold": ROW % 4}
    datasets = {"dataset": [f"set{row % 4}" for row in ROW]}
    weights = {"weight": 1 + ROW % 3}
    in_folds = made(labels(1) | folds)
    earlier_releases = [
        storage.from_json(path.read_bytes(), "") for path in ROOT.glob("tests/project/*/site/runs/*/metrics.json")
    ]
    return {
        "labels": [
            made(labels(1)),
            made(labels(2, wrong=0.3), primary="recall[1]", confidence=0.9),
            made(labels(3, test_set=1), metric="mcc"),
            made(labels(4, classes=4)),
            made(labels(5, wrong=0)),
            made(stacked("model", a=labels(6), b=labels(7, wrong=0.4))),
            made(stacked("model", b=labels(8), c=labels(9))),
            made(stacked("seed", s1=labels(1), s2=labels(2), s3=labels(3, wrong=0.2))),
            made(stacked("seed", s1=labels(4, wrong=0.4), s2=labels(5, wrong=0.3))),
        ],
        "weights": [made(labels(seed, wrong=seed / 8) | weights, weight="weight") for seed in (1, 2)],
        "groups": [
            in_folds,
            replace(in_folds, sketches=[sketch for sketch in in_folds.sketches if sketch.by is None]),  # as in 1.1
            replace(in_folds, sketches=[replace(sketch, sums=sketch.sums[2:]) for sketch in in_folds.sketches]),
            replace(in_folds, estimates=[replace(each, low=None) if each.by else each for each in in_folds.estimates]),
            replace(in_folds, verdict=replace(in_folds.verdict, by=None)),
            made(labels(2, wrong=0.3) | folds, primary="recall[1]"),
            made(labels(3) | datasets),
            made(labels(4, test_set=1) | datasets),
        ],
        "scores": [
            made(scores(1), cost_fn=5),
            made(scores(2, skill=0.5), cost_fn=5, primary="recall[1]"),
            made(scores(3), cost_fn=2, primary="log_loss"),
            made(labels(4, classes=2), positive="0"),
            made(scores(5) | folds, metric="precision[1]"),
            made(half_of_positives_missed(), primary="recall"),
        ],
        "entities": [results_of(entities(missed)) for missed in (2, 25)],
        "earlier releases": earlier_releases,
    }


@pytest.fixture(scope="module")
def page(browser):
    page = browser.new_page()
    page.set_content("""<p id="payload">{"facts": {"lang": "en"}}</p><script>const sharedSpecs = {};</script>""")
    for name in ("numbers", "format", "distributions", "comparer", "outcome", "two_runs"):
        page.add_script_tag(path=ROOT / "templates" / "scripts" / f"{name}.js")
    yield page
    page.close()


def key_of(change):
    return (
        (change["model"], change["metric"], change["label"])
        if isinstance(change, dict)
        else (change.model, change.metric, change.label)
    )


@pytest.mark.parametrize("family", ["labels", "weights", "groups", "scores", "entities", "earlier releases"])
def test_every_pair_gets_the_commands_numbers_and_sentences(family, families, page):
    runs = [in_language(run, "en") for run in families[family]]
    page.evaluate("(sentences) => { payload.sentences = sentences }", dict(View(runs[0]).say.sentences))
    scripts = [page.add_script_tag(content=comparable.to_script(run).decode()) for run in runs]
    compare = """([now, before]) => {
        const comparison = compareRuns(now.run, before.run);
        const words = comparison.outcome ? describeChange(now.run, "before", comparison) : { headline: "", went: "" };
        return JSON.stringify({ ...comparison, ...words });
    }"""
    tested = 0
    for (now, now_script), (before, before_script) in itertools.product(zip(runs, scripts, strict=True), repeat=2):
        expected = compared(now, before, "before")
        found = json.loads(page.evaluate(compare, [now_script, before_script]))
        assert list(map(key_of, found["changes"])) == list(map(key_of, expected.changes))
        for ours, theirs in zip(found["changes"], expected.changes, strict=True):
            for field in ("before", "difference", "low", "high", "p"):
                assert math.isclose(ours[field], getattr(theirs, field), rel_tol=1e-9, abs_tol=1e-12), (field, theirs)
            assert (ours["paired"], tuple(ours["flips"] or ())) == (theirs.paired, theirs.flips or ()), theirs
            tested += 1
        moved = what_moved(expected)
        assert found["outcome"] == (moved and moved.outcome)
        if moved and moved.overall:
            assert key_of(found["overall"]) == key_of(moved.overall)
        else:
            assert found["overall"] is None
        headline, support = describe_change(View(expected))
        assert found["headline"] == headline
        assert support.startswith(found["went"])
        assert list(map(key_of, found["falls"])) == list(map(key_of, regressed_classes(expected)))
        assert list(map(key_of, found["moved"])) == list(map(key_of, classes_that_moved(expected)))
        assert found["sameExamples"] == expected.since.same_examples
    assert tested > 10


def test_the_tails_are_scipys(page):
    cases = list(itertools.product([0, 0.3, 1.96, 2.999, 3, 8, 30], [1, 2.5, 40, 1000, math.inf]))
    found = page.evaluate("(cases) => cases.map((each) => twoSidedP(...each))", [list(case) for case in cases])
    assert found == pytest.approx([2 * stats.t.sf(*case) for case in cases], rel=1e-9, abs=0)


def test_a_p_value_is_printed_as_in_a_report(page):
    cases = [[p, 1 - level] for p in (0, 1.26e-12, 4.2e-5, 0.001, 0.04996, 0.05, 0.5, 1) for level in (0.95, 0.9999)]
    found = page.evaluate("(cases) => cases.map((each) => pValue(...each))", cases)
    assert found == [numbers.p_value(*case) for case in cases]
