"""Which number a gate reads, and when it refuses to judge."""

import json
from pathlib import Path

import numpy as np
import pytest
from helpers import binary
from scipy import stats

import reportgen
from reportgen import InputError

TRUTH = np.arange(100) % 2
SITE = ["north"] * 50 + ["south"] * 50


def wrong_on(rows):
    """Predictions whose first rows are wrong."""
    return TRUTH ^ (np.arange(100) < rows)


def save_baseline(*arguments, **options):
    content = reportgen.evaluate(*arguments, **options).to_dict()
    Path("old.json").write_text(json.dumps(content))


def gates(*arguments, **options):
    return reportgen.evaluate(*arguments, **options).to_dict()["gates"]


def test_a_gate_reads_the_value_or_the_end_that_it_names():
    low, high = stats.binomtest(80, 100).proportion_ci(method="wilson")

    found = gates(TRUTH, wrong_on(20), gate=["accuracy.low>=0.75", "accuracy>=0.75", "accuracy.high<=0.85"])

    assert [gate["value"] for gate in found] == pytest.approx([low, 0.8, high])
    assert [gate["passed"] for gate in found] == [False, True, False]


def test_a_gate_is_on_every_model_unless_it_names_one():
    found = gates(TRUTH, {"a": wrong_on(10), "b": wrong_on(30)}, gate=["accuracy>=0.8", "b:accuracy>=0.6"])
    assert [(gate["model"], gate["passed"]) for gate in found] == [("a", True), ("b", False), ("b", True)]


def test_a_gate_on_a_change_reads_the_difference_or_the_end_that_it_names():
    save_baseline(TRUTH, wrong_on(10))
    rules = ["accuracy.change.low>=-0.06", "accuracy.change>=-0.06", "accuracy.change.high>=-0.06"]

    content = reportgen.evaluate(TRUTH, wrong_on(15), gate=rules, baseline="old.json").to_dict()

    (change,) = [each for each in content["changes"] if each["metric"] == "accuracy"]
    assert [gate["value"] for gate in content["gates"]] == [change["low"], -0.05, change["high"]]
    assert [gate["before"] for gate in content["gates"]] == [0.9] * 3
    assert [gate["passed"] for gate in content["gates"]] == [False, True, True]


def test_a_change_can_be_gated_where_the_metric_has_no_interval():
    truth, scores = binary(0)
    gaps = [stats.ks_2samp(each[truth == 1], each[truth == 0]).statistic for each in (scores, scores.round(1))]
    save_baseline(truth, y_score=scores)

    (gate,) = gates(truth, y_score=scores.round(1), gate="ks.change>=-1", baseline="old.json")

    assert gate["value"] == pytest.approx(gaps[1] - gaps[0])


@pytest.mark.parametrize("rule", ["precision.change>=-1", "precision.change.high>=-1"])
@pytest.mark.parametrize(("old", "new"), [(TRUTH, TRUTH * 0), (TRUTH * 0, TRUTH)])
def test_a_change_from_or_to_an_undefined_value_fails(rule, old, new):
    save_baseline(TRUTH, old)
    (gate,) = gates(TRUTH, new, gate=rule, baseline="old.json")
    assert (gate["value"], gate["passed"]) == (None, False)


def test_an_end_of_an_undefined_value_fails():
    (gate,) = gates(TRUTH, TRUTH * 0, gate="precision.low>=0")
    assert (gate["value"], gate["passed"]) == (None, False)


def test_a_first_run_skips_a_change_unless_the_value_is_undefined():
    Path("site").mkdir()
    found = gates(TRUTH, TRUTH * 0, gate=["accuracy.change>=0", "precision.change>=0"], baseline="site")
    assert [(gate["passed"], gate.get("skipped", False)) for gate in found] == [(True, True), (False, False)]


def test_a_change_is_against_the_namesake_in_the_baseline():
    save_baseline(TRUTH, {"a": wrong_on(10), "b": wrong_on(30)})
    found = gates(TRUTH, {"b": wrong_on(20), "a": wrong_on(20)}, gate="accuracy.change>=0", baseline="old.json")
    assert {gate["model"]: gate["value"] for gate in found} == {"a": -0.1, "b": 0.1}


def test_a_change_is_refused_for_a_model_that_the_baseline_lacks():
    save_baseline(TRUTH, {"a": wrong_on(10), "b": wrong_on(30)})
    with pytest.raises(InputError, match="The baseline has the models"):
        gates(TRUTH, {"c": wrong_on(20)}, gate="accuracy.change>=0", baseline="old.json")


def test_another_positive_class_refuses_only_the_changes_that_depend_on_it():
    truth, scores = binary(0)
    save_baseline(truth, y_score=1 - scores, positive=0, score_of="0")
    rules = ["accuracy.change>=0", "roc_auc.change>=0", "f1_macro.change>=0", "recall[1].change>=0"]

    found = gates(truth, y_score=scores, positive=1, gate=rules, baseline="old.json")

    assert [gate["value"] for gate in found] == [0] * 4
    for rule in ("recall.change>=0", "average_precision.change>=0"):
        with pytest.raises(InputError, match="The baseline's positive class"):
            gates(truth, y_score=scores, positive=1, gate=rule, baseline="old.json")


def test_a_gate_on_a_group_reads_that_groups_interval():
    low, _ = stats.binomtest(40, 50).proportion_ci(method="wilson")
    content = reportgen.evaluate(TRUTH, wrong_on(10), slice={"site": SITE}, gate="accuracy{site=north}.low>=0.7")
    (gate,) = content.to_dict()["gates"]
    assert (gate["group"], gate["value"], gate["passed"]) == ("north", pytest.approx(low), False)


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("ks.low>=0", "ks has no interval"),
        ("ks.change.high>=0", "ks has no interval"),
        ("accuracy.change>=0", "A change needs an earlier report"),
        ("accuracy{site=north}.change>=0", "A change is of all rows"),
        ("accuracy{town=north}>=0", r"no groups by .town.\. It has .site."),
        ("accuracy{site=nort}>=0", r"no group .nort.\..*north"),
    ],
)
def test_a_gate_that_cannot_be_judged_says_why(rule, words):
    truth, scores = binary(0, rows=100)
    with pytest.raises(InputError, match=words):
        gates(truth, y_score=scores, slice={"site": SITE}, gate=rule)
