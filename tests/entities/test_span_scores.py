"""Spans with scores have AP, PR curves and thresholds, and nothing that needs true negatives."""

import csv
import json
import re
from pathlib import Path

import numpy as np
import pytest
from browsing import pick, type_into
from entities.scored_spans import as_lines, average_precisions, counts_at, scored, span, true_spans, without_scores
from entities.tagging import TYPES
from helpers import codes, comparison, estimate, value

from reportgen.analysis.measure import planning
from reportgen.read import table

TRUTH = true_spans(0)
PRED = scored(TRUTH, 0)
RIVAL = scored(TRUTH, 1, found=0.6)


@pytest.fixture
def spans(write):
    return lambda name="spans.jsonl", **columns: write(as_lines(**({"truth": TRUTH} | columns)), name)


def grid_of(content, label=None):
    return next(grid for grid in content["threshold_grids"] if grid["class"] == label)


def point_of(content, kind, rule="", label=None):
    return next(point for point in grid_of(content, label)["points"] if (point["kind"], point["rule"]) == (kind, rule))


@pytest.mark.parametrize("is_weighted", [False, True])
def test_ap_is_scikit_learns_times_the_highest_recall(is_weighted, spans, metrics):
    weights = np.random.default_rng(0).uniform(0.5, 3, len(TRUTH)) if is_weighted else np.ones(len(TRUTH))
    options = ["--weight", "w"] if is_weighted else []

    content = metrics(spans(pred=PRED, w=weights.tolist()), *options)

    for (metric, label), expected in average_precisions(TRUTH, PRED)(weights).items():
        assert value(content, metric, label=label) == pytest.approx(expected)
    assert not {each["metric"] for each in content["estimates"]} & {"roc_auc_macro", "ks", "break_even", "ece"}
    assert not (content.get("histograms") or any("band" in curve for curve in content["curves"]))
    assert "undefined_metric" not in codes(content)


def test_standard_errors_and_the_paired_test_follow_from_numeric_derivatives(spans, metrics):
    truth = [[each for sentence in TRUTH[first : first + 6] for each in sentence] for first in range(0, 150, 6)]
    truth = [[span(30 + 3 * at, 32 + 3 * at, each["label"]) for at, each in enumerate(row)] for row in truth]
    models = {"a": scored(truth, 0), "b": scored(truth, 1, found=0.6)}
    rows = len(truth)
    weights = np.linspace(0.9, 1.1, rows)  # Without weights, the jackknife would stand in.

    def slopes(pred):
        at = average_precisions(truth, pred)
        before = at(weights)
        after = [at(weights * (1 + 1e-6 * nudge)) for nudge in np.eye(rows)]
        return {key: np.array([each[key] - before[key] for each in after]) / 1e-6 for key in before}

    def error(influences):
        return np.sqrt(rows / (rows - 1) * np.sum(influences**2))

    file = spans(truth=truth, pred_a=models["a"], pred_b=models["b"], w=weights.tolist())

    content = metrics(file, "--weight=w")

    of_a, of_b = slopes(models["a"]), slopes(models["b"])
    for (metric, label), influences in of_a.items():
        found = estimate(content, metric, model="pred_a", label=label)
        assert found["se"] == pytest.approx(error(influences), rel=1e-3)
    tested = comparison(content, "average_precision_micro", "influence")
    key = ("average_precision_micro", None)
    t_quantile = 2.0639  # of 24 degrees of freedom
    assert (tested["high"] - tested["low"]) / 2 == pytest.approx(t_quantile * error(of_a[key] - of_b[key]), rel=0.05)


def test_without_weights_the_standard_error_is_the_jackknifes(spans, metrics):
    rows = 60
    rng = np.random.default_rng(0)
    truth = [[span(0, 1, TYPES[row % 3])] * (row < 45) for row in range(rows)]
    pred = [[span(0, 1, TYPES[row % 3], round(rng.random(), 1))] * (row >= 10) for row in range(rows)]
    key = ("average_precision_micro", None)
    at = average_precisions(truth, pred)
    falls = at(np.ones(rows))[key] - np.array([at(1 - left_out)[key] for left_out in np.eye(rows)])

    found = estimate(metrics(spans(truth=truth, pred=pred)), "average_precision_micro")

    assert found["se"] == pytest.approx(np.sqrt(rows / (rows - 1) * np.sum(falls**2)), rel=1e-3)


def test_a_threshold_drops_spans_from_the_counts_and_not_from_the_curves(spans, metrics):
    whole = metrics(spans(pred=PRED))
    filtered = metrics(spans(pred=without_scores(PRED, least=0.6)))

    cut = metrics(spans(pred=PRED), "--threshold", 0.6)

    assert [each for each in cut["estimates"] if "average_p" not in each["metric"]] == filtered["estimates"]
    assert (cut["matrices"], cut["curves"]) == (filtered["matrices"], whole["curves"])
    assert estimate(cut, "average_precision_macro") == estimate(whole, "average_precision_macro")
    assert grid_of(cut)["thresholds"][grid_of(cut)["start"]] == 0.6


def test_models_with_and_without_scores_stand_side_by_side(spans, metrics, refusal):
    file = spans(pred_a=PRED, pred_b=RIVAL, pred_c=without_scores(RIVAL))

    content = metrics(file, "--threshold", "pred_a=0.5")

    assert [facts.get("threshold") for facts in content["model_facts"]] == [0.5, None, None]
    assert value(content, "f1_micro", model="pred_b") == value(content, "f1_micro", model="pred_c")
    assert {curve["model"] for curve in content["curves"]} == {"pred_a", "pred_b"}
    assert content["enclosures"] == []
    assert "no model 'pred_c' has scores" in refusal(file, "--threshold", "pred_c=0.5")


def test_a_float32_score_meets_the_threshold_that_it_prints_as(spans, metrics):
    pred = [[span(0, 1, "PER", float(np.float32(0.7)))]] * 3

    assert value(metrics(spans(truth=[[span(0, 1, "PER")]] * 3, pred=pred), "--threshold", 0.7), "f1_micro") == 1


def test_a_span_that_is_listed_twice_keeps_its_best_score(spans, metrics):
    pred = [[span(0, 1, "PER", 0.2), span(0, 1, "PER", 0.9), span(2, 3, "PER", 0.5)]] * 3

    content = metrics(spans(truth=[[span(0, 1, "PER"), span(5, 6, "PER")]] * 3, pred=pred))

    assert value(content, "average_precision_micro") == 0.5


@pytest.mark.parametrize("label", [None, "PER"])
def test_the_grid_and_the_operating_points_equal_a_direct_count(label, spans, metrics):
    rules = ["precision>=0.9", "recall>=0.5", "recall>=0.99"]
    content = metrics(spans(pred=PRED), "--cost-fp", 3, *(f"--target={rule}" for rule in rules))

    grid = grid_of(content, label)
    direct = [counts_at(TRUTH, PRED, threshold, label) for threshold in grid["thresholds"]]
    tp, fp, fn = (np.array([each[cell] for each in direct]) for cell in ("tp", "fp", "fn"))
    assert (grid["counts"][0]["tp"], grid["counts"][0]["fp"]) == (tp.tolist(), fp.tolist())
    assert tp[grid["start"]] + fp[grid["start"]] == max(tp + fp)
    assert point_of(content, "best_f", "f1", label)["tuned"]["value"] == pytest.approx(max(2 * tp / (2 * tp + fp + fn)))
    assert point_of(content, "cost", "", label)["tuned"]["value"] == min(3 * fp + fn)
    assert point_of(content, "target", rules[0], label)["tp"] == max(tp[tp >= 9 * fp])
    assert point_of(content, "target", rules[1], label)["fp"] == min(fp[tp >= fn])
    assert point_of(content, "safe", rules[1], label)["tp"] > point_of(content, "target", rules[1], label)["tp"]
    assert "tuned" not in point_of(content, "target", rules[2], label)
    assert "youden" not in {point["kind"] for point in grid["points"]}


def test_types_that_are_always_right_never_right_never_predicted_or_never_true(spans, run):
    truth = [[span(0, 1, "right"), span(2, 3, "wrong"), span(4, 5, "missed")]] * 200
    scores = np.random.default_rng(0).normal(size=200).tolist()
    pred = [[span(0, 1, "right", each), span(2, 4, "wrong", each), span(6, 7, "stray", each)] for each in scores]

    outcome = run("build", spans(truth=truth, pred=pred), "--target=recall>=0.5", "--explain", "-o", "out", "--no-pdf")

    assert outcome.code == 0, outcome.err
    content = json.loads(Path("out/metrics.json").read_text())
    areas = [value(content, "average_precision", label=label) for label in ("right", "wrong", "missed", "stray")]
    assert areas == [1, 0, 0, None]
    assert {curve.get("class") for curve in content["curves"]} == {None, "right", "wrong"}
    assert point_of(content, "target", "recall>=0.5", "right")["tp"] == 100


def test_the_working_builds_the_pr_curve_span_by_span(spans, run):
    truth = [[span(0, 1, "PER"), span(2, 3, "PER")], [span(0, 1, "PER"), span(2, 3, "PER")]]
    pred = [[span(0, 1, "PER", 0.9), span(4, 5, "PER", 0.8)], [span(0, 1, "PER", 0.7)]]

    outcome = run("build", spans(truth=truth, pred=pred), "--sections", "working", "-o", "out", "--no-pdf")

    assert outcome.code == 0, outcome.err
    page = Path("out/index.html").read_text(encoding="utf-8")
    working = page.partition('<section id="working">')[2].partition("</section>")[0]
    text = " ".join(re.sub("<[^>]*>", " ", working).split())
    assert "2 are right (+) and 1 wrong (−)" in text
    assert "Score Truth TP FP P R PR area 0.9 + 1 0 1 0.25 0.25 0.8 − 1 1 0.5 0.25 0.7 + 2 1 0.6667 0.5 0.1667" in text
    assert "AP = 1 / 4 × 1 / 1 + 1 / 4 × 2 / 3 ≈ 0.4167" in text
    assert "ROC" not in text


def test_a_stream_bins_its_scores_and_stays_within_its_bound(spans, metrics, monkeypatch):
    pred = [[]] * 40 + scored(TRUTH, 0, digits=9)[40:]
    file = spans(pred=pred)
    whole = metrics(file, "--threshold", 0.5)
    monkeypatch.setattr(table, "_CHUNK_ROWS", 32)
    monkeypatch.setattr(planning, "_STREAM_ENTRIES", 30)
    monkeypatch.setattr(planning, "_LEAST_ENTRIES", 30)

    streamed = metrics(file, "--threshold", 0.5, "--stream")

    (binned,) = [finding["args"] for finding in streamed["findings"] if finding["code"] == "approximate"]
    assert binned["kind"] == "ap_overall"
    assert streamed["matrices"] == whole["matrices"]
    assert [curve["positives"] for curve in streamed["curves"]] == [curve["positives"] for curve in whole["curves"]]
    for metric, label in [("average_precision_micro", None), *(("average_precision", label) for label in TYPES)]:
        ours, exact = estimate(streamed, metric, label=label), estimate(whole, metric, label=label)
        assert 0 < abs(ours["value"] - exact["value"]) <= binned["bound"]
        assert ours["se"] == pytest.approx(exact["se"], rel=0.1)


def test_folds_have_their_own_ap_and_cross_fitted_thresholds(spans, metrics):
    folds = np.arange(len(TRUTH)) // 50

    content = metrics(spans(pred=PRED, fold=folds.tolist()), "--primary", "f1_macro")

    expected = average_precisions(TRUTH[:50], PRED[:50])(np.ones(50))["average_precision_micro", None]
    assert value(content, "average_precision_micro", by="fold", group="0") == pytest.approx(expected)
    best = point_of(content, "best_f", "f1")
    assert 0.9 * best["tuned"]["value"] < best["cross_fitted"]["value"] <= best["tuned"]["value"]


def test_seeds_average_their_ap(spans, metrics):
    rows = len(TRUTH)
    file = spans(truth=TRUTH * 2, pred=PRED + RIVAL, seed=[1] * rows + [2] * rows)

    content = metrics(file, "--primary", "average_precision_micro", "--target", "precision>=0.8")

    each = [average_precisions(TRUTH, pred)(np.ones(rows))["average_precision_micro", None] for pred in (PRED, RIVAL)]
    assert value(content, "average_precision_micro") == pytest.approx(np.mean(each))
    assert content["curves"][0]["positives"] == sum(map(len, TRUTH))


def test_a_fall_in_ap_is_paired_and_fails_its_gate(spans, run):
    assert run("build", spans(pred=PRED), "-o", "before", "--no-pdf").code == 0

    gate = "average_precision_micro.change>=-0.01"
    outcome = run("metrics", spans(pred=RIVAL), "--baseline", "before", "--gate", gate, "--format", "json")

    (change,) = [each for each in json.loads(outcome.out)["changes"] if each["metric"] == "average_precision_micro"]
    assert (outcome.code, change["paired"]) == (1, True)
    assert change["high"] < 0


@pytest.mark.parametrize(
    ("has_scores", "options", "expected"),
    [
        (True, ["--target", "fpr<=0.1"], "needs true negatives"),
        (True, ["--target", "npv>=0.9"], "needs true negatives"),
        (True, ["--tune-on", "dev"], "give its threshold as --threshold"),
        (True, ["--metric", "cost", "--cost-fp", "2"], "least total cost"),
        (False, ["--target", "recall>=0.5"], "these spans have no scores"),
        (False, ["--cost-fn", "3"], "these spans have no scores"),
        (False, ["--threshold", "0.5"], "these have no scores"),
        (False, ["--primary", "average_precision_micro"], "`score` in each predicted span"),
    ],
)
def test_what_cannot_apply_is_refused(has_scores, options, expected, spans, refusal):
    assert expected in refusal(spans(pred=PRED if has_scores else without_scores(PRED)), *options)


def test_scores_on_only_some_spans_are_refused(spans, refusal):
    assert "score" in refusal(spans(pred=PRED[:100] + without_scores(PRED[100:])))


def test_pr_and_the_thresholds_are_exported_and_roc_is_refused(spans, run, refusal):
    assert run("build", spans(pred=PRED), "-o", "out", "--no-pdf").code == 0

    chart = run("export", "out", "--chart", "pr", "-o", "pr.svg")
    points = run("export", "out", "--table", "thresholds", "-o", "points.csv")

    assert (chart.code, points.code) == (0, 0), chart.err + points.err
    assert "All types" in Path("pr.svg").read_text()
    assert {row["class"] for row in csv.DictReader(Path("points.csv").read_text("utf-8-sig").splitlines())} == {
        "",
        *TYPES,
    }
    assert "no ROC curve" in refusal("out", "--chart", "roc", "-o", "roc.svg", command="export")


def test_the_controls_start_on_all_types_and_show_a_direct_count(spans, run, visit):
    assert run("build", spans(pred=PRED), "-o", "out", "--no-pdf").code == 0
    page = visit(Path("out/index.html"))

    def readings():
        return {cell: int(page.inner_text(f"#readings [data-reading={cell}]")) for cell in ("tp", "fp", "fn")}

    assert readings() == counts_at(TRUTH, PRED, 0)
    page.click("#slider")
    assert readings() == counts_at(TRUTH, PRED, float(page.input_value("#cut"))) != counts_at(TRUTH, PRED, 0)
    pick(page.locator("#curves select.classes"), label="PER")
    type_into(page.locator("#cut"), "0.555")
    assert readings() == counts_at(TRUTH, PRED, 0.555, "PER")
    assert page.locator("#curves .chart").count() == 1
    assert "ROC AUC" not in page.content().partition("<main")[2].partition("</main")[0]
    assert not any(word in page.inner_text("#threshold") for word in ("TN", "FPR", "Youden"))
