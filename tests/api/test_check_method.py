"""`Report.check`, against the `check` command."""

import json
import pickle
from pathlib import Path

import pytest

import reportgen

TRUTH = [1] * 10 + [0] * 10
NO_DROP = "recall.change>=0"


def finding(hits, **options):
    """Evaluate a model that finds so many of the ten positives."""
    return reportgen.evaluate(TRUTH, [1] * hits + [0] * (20 - hits), **options)


def passes(report, *rules, **options):
    try:
        report.check(*rules, **options)
    except reportgen.GateFailed:
        return False
    return True


def test_every_rule_must_be_met():
    report = finding(8)
    before = report.to_dict()
    assert passes(report, "recall>=0.8", "precision>=1")
    assert not passes(report, "precision>=1", "recall>0.8")
    assert not passes(report, ["precision>=1", "recall>0.8"])
    assert report.to_dict() == before


def test_a_failure_has_the_commands_table_and_none_of_our_frames(run):
    report = finding(8)
    Path("new.json").write_text(json.dumps(report.to_dict()))
    with pytest.raises(AssertionError) as failure:
        report.check("recall>=0.9", "precision>=0.9")
    printed = run("check", "new.json", "--gate", "recall>=0.9", "--gate", "precision>=0.9")
    assert printed.code == 1
    assert sorted(str(failure.value).split()) == sorted(printed.out.split())
    assert [entry.path for entry in failure.traceback.filter(failure)] == [Path(__file__)]
    assert str(pickle.loads(pickle.dumps(failure.value))) == str(failure.value)


def test_a_baseline_is_a_report_a_path_an_address_or_a_site(run):
    old = finding(8)
    old.save("old")
    assert run("publish", "old", "--to", "site").code == 0
    same, worse = finding(8), finding(7)
    for baseline in (old, "old", Path("old/metrics.json"), Path("old").resolve().as_uri(), "site"):
        assert passes(same, NO_DROP, baseline=baseline)
        assert not passes(worse, NO_DROP, baseline=baseline)


def test_a_first_run_passes_with_a_warning():
    Path("site").mkdir()
    with pytest.warns(UserWarning, match="no earlier run"):
        finding(8).check(NO_DROP, baseline="site")


def test_without_a_rule_the_reports_own_gates_are_checked():
    assert passes(finding(8, gate="recall>=0.8"))
    assert not passes(finding(8, gate="recall>=0.9"))


@pytest.mark.parametrize(
    ("rules", "cause"),
    [([], "nothing to check"), ([NO_DROP], "Give `baseline`"), (["recal>=0.9"], "recall"), (["roc_auc>0"], "roc_auc")],
)
def test_what_cannot_be_checked_is_an_input_error(rules, cause):
    with pytest.raises(reportgen.InputError, match=cause):
        finding(8).check(*rules)


def test_a_reports_own_gates_are_checked_against_the_baseline_that_is_given(run):
    for name, hits in (("worse", 6), ("better", 9)):
        Path(f"{name}.json").write_text(json.dumps(finding(hits).to_dict()))
    report = finding(8, gate=NO_DROP, baseline="worse.json")
    assert passes(report)
    assert not passes(report, baseline=finding(9))

    Path("new.json").write_text(json.dumps(report.to_dict()))
    assert run("check", "new.json").code == 0
    assert run("check", "new.json", "--baseline", "better.json").code == 1


def test_a_gate_on_a_group_may_name_the_positive_class():
    report = finding(8, slice={"half": ["a", "b"] * 10})  # Each half has five positives, of which four are found.
    assert passes(report, "recall[1]{half=*}>=0.8")
    assert not passes(report, "recall[1]{half=a}>0.8")
