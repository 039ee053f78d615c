"""Gates and decisions that must not let a worse model through."""

from pathlib import Path

import numpy as np
import pytest
from helpers import binary, codes, scores_for
from scipy import stats

from reportgen import InputError, evaluate, evaluate_files
from reportgen.changes.regressions import regressed_classes
from reportgen.changes.since import compared
from reportgen.findings.of_changes import ClassRegressed
from reportgen.render.view import View
from reportgen.render.wording.findings import describe_findings

TRUTH = np.repeat(np.arange(20), 40)


def answers(right_by_class, truth=TRUTH):
    """Predictions in which so many of each class's 40 rows are right. The wrong ones are spread over the classes."""
    place = np.arange(len(truth)) % 40
    classes = truth.max() + 1
    wrong = (truth + 1 + place % (classes - 1)) % classes
    return np.where(place < np.asarray(right_by_class)[truth], truth, wrong)


def one_class_falls(to, **options):
    evaluate(TRUTH, answers([34] * 20)).save("before", sections="summary")
    return evaluate(TRUTH, answers([38] * 7 + [to] + [38] * 12), baseline="before", **options)


def test_a_class_that_falls_is_the_first_thing_said_though_the_average_rises():
    report = one_class_falls(14)
    content = report.to_dict()
    assert content["changes"][0]["low"] > 0
    assert repr(report).startswith("Worse than “before” on “7”: its recall fell from 0.850 to 0.350.")
    assert "class_regressed" in codes(content)
    assert "Classes that fell" in report.save().read_text(encoding="utf-8")

    (fall,) = [each for each in content["changes"] if (each["metric"], each.get("class")) == ("recall", "7")]
    lost, gained = fall["flips"]
    assert lost - gained == 20
    assert gained <= 3


def test_the_finding_on_a_fall_marks_a_pooled_value_where_the_summary_gives_means():
    def words(**options):
        before = evaluate(TRUTH, answers([34] * 20), **options)._results
        now = evaluate(TRUTH, answers([34] * 7 + [14] + [34] * 12), **options)._results
        return " ".join(describe_findings(View(compared(now, before, "before")), ClassRegressed))

    assert "the recall of model fell from 0.850 to 0.350." in words()
    assert "the recall (pooled) of model fell from 0.850 to 0.350." in words(fold=np.arange(len(TRUTH)) % 4)


def test_a_fall_within_chance_is_no_regression():
    assert stats.binomtest(0, 3, alternative="less").pvalue > 0.05
    assert "class_regressed" not in codes(one_class_falls(31).to_dict())


def test_a_fall_that_is_real_but_slight_is_no_regression():
    truth = np.repeat([0, 1, 2], 5000)
    evaluate(truth, truth).save("before", sections="summary")
    content = evaluate(truth, np.where(np.arange(15000) < 100, 1, truth), baseline="before").to_dict()
    assert "class_regressed" not in codes(content)


def test_a_fall_in_precision_alone_is_a_regression():
    evaluate(TRUTH, answers([30] * 20)).save("before", sections="summary")
    takes_all_errors = np.where(answers([30] * 20) == TRUTH, TRUTH, np.where(TRUTH == 3, 4, 3))
    assert "“3”: its precision fell" in repr(evaluate(TRUTH, takes_all_errors, baseline="before"))


def test_equally_good_models_seldom_have_a_class_that_fell():
    def results(seed):
        random = np.random.default_rng(seed)
        guesses = np.where(random.random(len(TRUTH)) < 0.8, TRUTH, random.integers(0, 20, len(TRUTH)))
        return evaluate(TRUTH, guesses, beta=1)._results

    runs = [results(seed) for seed in range(16)]
    alarms = [bool(regressed_classes(compared(new, old, "old"))) for new in runs for old in runs if new is not old]
    assert np.mean(alarms) <= 0.06


def test_a_gate_on_every_class_names_the_one_that_fails():
    report = one_class_falls(14, gate="recall[*].change>=-0.1")
    gates = report.to_dict()["gates"]
    assert len(gates) == 20
    assert [(gate["class"], gate["value"]) for gate in gates if not gate["passed"]] == [("7", -0.5)]


def test_a_class_that_has_left_the_test_set_fails_a_gate_on_every_class(run):
    evaluate(TRUTH, TRUTH).save("before", sections="summary")
    report = evaluate(TRUTH[:-40], TRUTH[:-40], baseline="before", gate="recall[*].change>=0")
    assert [gate["class"] for gate in report.to_dict()["gates"] if not gate["passed"]] == ["19"]
    report.save(sections="summary")
    assert run("check", "report").code == 1


def test_a_group_that_a_model_lacks_fails_a_gate_on_every_group(write):
    whole = write({"y_true": [0, 1] * 4, "y_pred": [0, 1] * 4, "site": list("aaaabbbb")}, "whole.csv")
    part = write({"y_true": [0, 1] * 2, "y_pred": [0, 1] * 2, "site": list("aaaa")}, "part.csv")
    gates = evaluate_files(whole, part, slice="site", gate="accuracy{site=*}>=0.9").to_dict()["gates"]
    assert [(gate["model"], gate["group"]) for gate in gates if not gate["passed"]] == [("part", "b")]


@pytest.mark.parametrize("words", [["site"], ["public", "--gate", "f1.change>=0"], ["runs", "--series", "nightly"]])
def test_a_baseline_that_is_not_there_is_an_error(words, refusal, write):
    data = write({"y_true": [0, 1, 1], "y_pred": [0, 1, 0]})
    assert f"--baseline {words[0]}: there is no such" in refusal(data, "--baseline", *words)


@pytest.mark.parametrize(
    ("rule", "code"),
    [("recall[cat]>=0", 2), ("precision_macro>=0", 2), ("f2_macro>=0", 2), ("f1_macro>=0", 0), ("accuracy>=0", 0)],
)
def test_a_gate_that_depends_on_guessed_axes_asks_for_them(rule, code, run, write):
    write(",cat,dog,fox\ncat,8,2,0\ndog,1,30,0\nfox,3,0,9\n")
    outcome = run("check", "data.csv", "--gate", rule)
    assert (outcome.code, "--truth-in rows" in outcome.err.partition("Error")[2]) == (code, bool(code))
    assert run("check", "data.csv", "--gate", rule, "--truth-in", "rows").code == 0
    run("build", "data.csv", "--sections", "summary")
    assert run("check", "report", "--gate", rule).code == code


@pytest.mark.parametrize("baseline", ["report", "./report/metrics.json"])
def test_a_report_that_fails_does_not_replace_its_baseline(baseline, run, write):
    truth = np.arange(100) % 2
    good = write({"y_true": truth, "y_pred": truth}, "good.csv")
    bad = write({"y_true": truth, "y_pred": truth ^ (np.arange(100) < 30)}, "bad.csv")
    gated = ["--baseline", baseline, "--gate", "accuracy.change>=0"]
    run("build", good)

    first, second = run("build", bad, *gated), run("build", bad, *gated)

    assert (first.code, second.code) == (1, 1)
    assert "was not written" in second.err
    assert run("build", bad, *gated, "-o", "elsewhere").code == 1
    assert Path("elsewhere/index.html").exists()
    assert "report/index.html" in run("build", good, *gated).out


def test_an_option_given_two_values_is_refused(refusal, metrics, write):
    data = write({"a": [0, 1, 1], "b": [0, 1, 0], "y_pred": [0, 1, 0]})
    assert "--truth takes one value, and was given both 'a' and 'b'" in refusal(data, "--truth", "a", "--truth", "b")
    assert "--confidence" in refusal(data, "--truth", "a", "--confidence", 0.9, "--confidence", 0.8)
    assert metrics(data, "--truth", "a", "--truth", "a", "--count", "")["rows"] == 3


def test_one_models_threshold_does_not_silence_anothers_warning():
    truth, scores = binary(0)
    content = evaluate(truth, y_score={"set": scores / 2, "unset": scores / 2.1}, threshold={"set": 0.9}).to_dict()
    assert [each["args"]["model"] for each in content["findings"] if each["code"] == "flags_too_little"] == ["unset"]


def test_a_challenger_that_fails_a_gate_is_not_promoted_until_the_gate_is_lifted(metrics):
    truth, _ = binary(0, rows=1000)
    scores = {"live": scores_for(truth, 1, 0.5), "next": scores_for(truth, 2, 3), "third": scores_for(truth, 3, 2)}
    pair = {name: scores[name] for name in ("live", "next")}
    report = evaluate(truth, y_score=pair, champion="live", gate="next:recall>=0.999")
    assert report.to_dict()["verdict"]["decision"] == "keep"
    assert repr(report).startswith("Keep live: next fails the gate “next:recall>=0.999”.")
    report.save()
    assert metrics("report", "--gate", "recall>=0.1")["verdict"]["decision"] == "promote"
    assert repr(evaluate(truth, y_score=scores, champion="live", gate="next:recall>=0.999")).startswith("Promote third")


MONTH = np.repeat(np.arange(1, 13), 500)


def by_month(live, challenger, **options):
    """Evaluate two models whose accuracies are given for each month."""
    random = np.random.default_rng(0)
    truth = random.integers(0, 2, len(MONTH))
    accuracies = {"live": live, "next": challenger}
    preds = {
        name: np.where(random.random(len(MONTH)) < np.asarray(each)[MONTH - 1], truth, 1 - truth)
        for name, each in accuracies.items()
    }
    return evaluate(truth, preds, time=MONTH, primary="accuracy", **options)


@pytest.mark.parametrize(
    ("live", "challenger", "decision", "headline"),
    [
        ([0.8] * 12, [0.9] * 12, "promote", "Promote next"),
        ([0.8] * 12, [0.95] * 10 + [0.6] * 2, "keep", "Keep live: from 11 on, next is significantly worse."),
        ([0.8] * 12, [0.95] * 9 + [0.8] * 3, "unsure", "Unsure: next qualifies over all periods"),
        ([0.8, 0.3] + [0.8] * 10, [0.8] * 12, "unsure", "Unsure: next qualifies over all periods"),
        ([0.7] * 12, [0.9, 0.6] + [0.9] * 10, "promote", "Promote next"),
    ],
)
def test_a_promotion_must_hold_since_a_break(live, challenger, decision, headline):
    report = by_month(live, challenger, champion="live")
    assert report.to_dict()["verdict"]["decision"] == decision
    assert repr(report).startswith(headline)


def test_a_lasting_fall_is_called_a_fall_and_a_month_long_past_does_not_lead():
    fallen = by_month([0.7] * 12, [0.95] * 9 + [0.8] * 3)
    assert repr(fallen).startswith("The accuracy of next fell in 10, from 0.9")
    caption = fallen.save().read_text(encoding="utf-8").partition("For next it is ")[2][:120]
    assert caption.startswith("0.9") and "in “1”, then" in caption
    assert repr(by_month([0.7] * 12, [0.9, 0.6] + [0.9] * 10)).startswith("next is the better model.")


def test_a_gate_on_every_class_s_change_needs_a_baseline():
    with pytest.raises(InputError, match="baseline"):
        evaluate(TRUTH, TRUTH, gate="recall[*].change>=0")
