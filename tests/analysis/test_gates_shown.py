"""How a gate or a change shows its number: as a mean or pooled, as a count, and with its class or its group."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from helpers import binary, csv_text, scores_for

from reportgen import GateFailed, evaluate

TRUTH, SCORE = binary(0, rows=240)
PRED = (SCORE >= 0.5).astype(int)
FOLD = np.repeat([0, 1, 2], [30, 60, 150])  # unequal, so that the mean is not the pooled value
ALARMS = PRED[TRUTH == 0]
MEAN_FPR = np.mean([ALARMS[FOLD[TRUTH == 0] == fold].mean() for fold in range(3)])
POOLED_NPV = 1 - TRUTH[PRED == 0].mean()


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """The data with folds, and a report of it that was made without gates."""
    folder = tmp_path_factory.mktemp("folds")
    (folder / "model.csv").write_text(csv_text({"y_true": TRUTH, "y_score": SCORE, "fold": FOLD}))
    (folder / "saved.json").write_text(json.dumps(evaluate(TRUTH, y_score=SCORE, fold=FOLD).to_dict()))
    return folder / "model.csv", folder / "saved.json"


def gates(*rules):
    return [word for rule in rules for word in ("--gate", rule)]


def line_of(rule, outcome):
    (line,) = [" ".join(line.split()) for line in outcome.out.splitlines() if line.startswith(rule)]
    return line


def test_a_gate_reads_the_same_from_the_data_and_from_a_report_without_it(files, run):
    names = ["fpr", "fpr.high", "fpr{fold=1}", "specificity", "npv", "npv.low", "ece", "ks", "f1_micro", "fpr_macro"]
    rules = gates(*(f"{name}<=1" for name in names))
    of_data, of_saved = (json.loads(run("metrics", file, *rules, "--format", "json").out)["gates"] for file in files)

    assert of_saved == [pytest.approx(gate) for gate in of_data]
    values = dict(zip(names, (gate["value"] for gate in of_saved), strict=True))
    assert values["fpr"] == pytest.approx(MEAN_FPR) != ALARMS.mean()
    assert values["specificity"] == pytest.approx(1 - MEAN_FPR)
    assert values["npv"] == pytest.approx(POOLED_NPV)


def test_a_gate_says_whether_its_value_is_a_mean(files, run):
    _, saved = files
    rules = gates("fpr<=1", "npv>=1", "npv.change>=0")
    outcome = run("check", saved, *rules, "--baseline", saved, "--junit", "gates.xml")

    assert f"{MEAN_FPR:.4f} (mean) pass" in line_of("fpr<=1", outcome)
    assert f"{POOLED_NPV:.4f} (pooled) FAIL" in line_of("npv>=1", outcome)
    assert f"(pooled {POOLED_NPV:.4f} → {POOLED_NPV:.4f})" in line_of("npv.change", outcome)
    assert "(pooled)" in Path("gates.xml").read_text(encoding="utf-8")


def test_a_change_in_fpr_over_data_sets_is_paired():
    options = {"dataset": FOLD, "gate": "fpr<=1"}
    Path("old.json").write_text(json.dumps(evaluate(TRUTH, PRED, **options).to_dict()))
    options["gate"] = "fpr.change.high<=0.1"  # Unpaired, the interval would reach past this.
    evaluate(TRUTH, PRED, **options, baseline="old.json").check()


def test_a_change_that_is_pooled_says_so(files):
    _, saved = files
    report = evaluate(TRUTH, y_score=scores_for(TRUTH, 5, skill=-1), fold=FOLD, baseline=str(saved))
    page = report.save(sections=["summary", "changes"]).read_text(encoding="utf-8")
    assert "0 (pooled)" in page
    assert re.search(r"“0” \(−0\.\d+, pooled\)", page)
    assert "ROC AUC (pooled)" not in page


def failure(report, rule):
    with pytest.raises(GateFailed) as failed:
        report.check(rule)
    return " ".join(str(failed.value).split())


def test_a_count_has_decimals_only_if_it_is_weighted():
    hits = int((TRUTH & PRED).sum())
    assert f" {hits} FAIL" in failure(evaluate(TRUTH, PRED), "tp>=1000")
    weighted = evaluate(TRUTH, PRED, weight=np.linspace(0.5, 1.7, len(TRUTH)))
    assert f" {weighted.value('tp'):.4f} FAIL" in failure(weighted, "tp>=1000")


def test_the_name_of_a_group_or_a_class_does_not_read_as_a_limit():
    labels = np.array(["<=50K", ">50K"])
    report = evaluate(labels[TRUTH], labels[PRED], positive=">50K", slice={"age": np.arange(len(TRUTH))})
    assert "fpr{age=*}<=0 in group “≤ " in failure(report, "fpr{age=*}<=0")
    assert "recall[*]>=1 for class “<=50K”" in failure(report, "recall[*]>=1")
