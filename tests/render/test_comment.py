"""`summary.md` leads with the outcome, and always fits a comment."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from sklearn import metrics as sk

TRUTH = np.array(list("abc"))[np.arange(900) % 3]
BEFORE = np.where(np.arange(900) % 20 == 0, np.roll(TRUTH, 1), TRUTH)
AFTER = np.where((TRUTH == "b") & (np.arange(900) < 300), "c", BEFORE)


def test_the_outcome_comes_first_then_the_changes_then_the_classes(run, write):
    run("build", write({"y_true": TRUTH, "y_pred": BEFORE}), "-o", "old")
    gates = ["--gate", "accuracy>=0.5", "--gate", "f1_macro.change>=-0.01"]

    outcome = run(
        "metrics", write({"y_true": TRUTH, "y_pred": AFTER}), "--baseline", "old", *gates, "--format", "markdown"
    )

    _, lead, table, _, heading, classes, _, gates, *_ = outcome.out.split("\n\n")
    before, after = (sk.f1_score(TRUTH, pred, average="macro") for pred in (BEFORE, AFTER))
    assert lead.startswith("**1 of 2 gates failed. Worse than")
    assert "| Before | Now | Change | 95% interval |" in table
    assert f"| {before:.3f} | {after:.3f} | **−{before - after:.3f}** |" in table.replace("\\", "")
    assert heading == "### Classes that moved" and "Recall" in classes.splitlines()[2] and "“b”" in classes
    assert "FAIL" in gates.splitlines()[2]


def test_hundreds_of_gated_groups_fit_and_the_failure_is_among_them(run, write):
    groups = [f"{number:03} {'华东区域' * 20}" for number in np.arange(900) // 3]
    pred = np.where(np.arange(900) >= 897, np.roll(TRUTH, 1), TRUTH)
    data = write({"y_true": TRUTH, "y_pred": pred, "region": groups})

    text = run("metrics", data, "--slice", "region", "--gate", "accuracy{region=*}>=0.5", "--format", "markdown").out

    first_gate = text.partition("### Gates")[2].strip().splitlines()[2]
    assert len(text.encode()) < 65_536 and "first 50 of 300 rows" in text
    assert "299" in first_gate and "FAIL" in first_gate


def test_one_endless_cell_is_left_out(run, write):
    gate = f"accuracy>=0.{'5' * 70_000}"

    text = run("metrics", write({"y_true": TRUTH, "y_pred": BEFORE}), "--gate", gate, "--format", "markdown").out

    assert len(text) < 65_536 and "The gate passed" in text and "too long for a comment" in text


def test_a_skipped_gate_has_its_reason_as_text(run, write):
    Path("site").mkdir()
    data = write({"y_true": TRUTH, "y_pred": BEFORE})

    run("check", data, "--gate", "accuracy.change>=0", "--baseline", "site", "--junit", "gates.xml")

    skipped = ElementTree.parse("gates.xml").find(".//skipped")
    assert skipped.text == skipped.get("message") != ""
