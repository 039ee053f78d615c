"""A language model's responses, from a file or from Python to the report."""

import json
from pathlib import Path

import polars as pl
import pytest
from helpers import codes, value

import reportgen

TRUTH = ["spam", "ham", "promo", "spam", "ham", "promo"] * 5
# Three are right, one is wrong, and two state no answer.
RESPONSES = ["Label: spam", '{"label": "ham"}', "**Promo**", "ham. It is kind.", "SECRET: it is not ham.", ""] * 5
READ = {"by_rule": {"whole": 5, "json": 5, "stated": 5, "leading": 5}, "unread": 10}


def saved(name="answers.csv", **columns):
    frame = pl.DataFrame(columns)
    frame.write_ndjson(name) if name.endswith("jsonl") else frame.write_csv(name)
    return name


def check(content):
    assert content["classes"] == ["ham", "promo", "spam"]
    assert (value(content, "accuracy"), value(content, "answer_rate")) == pytest.approx((3 / 6, 4 / 6))
    assert content["model_facts"][0]["answers"] == READ
    assert "SECRET" not in json.dumps(content)


@pytest.mark.parametrize("column", ["response", "y_pred", "模型回复", "gpt"])
@pytest.mark.parametrize("options", [[], ["--stream"]])
def test_the_classes_are_the_truths(column, options, metrics):
    check(metrics(saved(label=TRUTH, **{column: RESPONSES}), *options))


def test_python_and_listed_classes_read_alike(metrics):
    check(reportgen.evaluate(TRUTH, RESPONSES).to_dict())
    check(reportgen.evaluate(TRUTH, RESPONSES, classes=["ham", "promo", "spam"]).to_dict())
    check(metrics(saved("a.jsonl", prompt=["Label: spam"] * 30, answer=TRUTH, completion=RESPONSES)))


@pytest.mark.parametrize("form", ['{{"why": "a, b", "label": "{}"}}', "({})", "[[{}]]", "{}."])
@pytest.mark.parametrize("name", ["a.csv", "a.jsonl"])
def test_responses_that_all_have_one_form(form, name, metrics):
    responses = [form.format(label) for label in ["ham", *TRUTH[1:]]]
    for content in (metrics(saved(name, gold=TRUTH, output=responses)), reportgen.evaluate(TRUTH, responses).to_dict()):
        assert (content["task"], value(content, "accuracy")) == ("multiclass", pytest.approx(29 / 30))


@pytest.mark.parametrize("names", [("terse", "chatty"), ("pred_a", "pred_b"), ("a_response", "b_response")])
def test_a_model_of_labels_beside_one_of_prose(names, metrics):
    content = metrics(saved(gold=TRUTH, **dict(zip(names, (["ham", *TRUTH[1:]], RESPONSES), strict=True))))
    assert content["models"] == list(names)
    assert content["model_facts"][1]["answers"] == READ


def test_a_class_that_only_another_file_has_is_an_answer(metrics):
    first = saved("a.csv", gold=["spam", "ham"] * 4, response=["Label: spam", "Label: promo"] * 4)
    content = metrics(first, saved("b.csv", gold=TRUTH, response=RESPONSES))
    assert content["model_facts"][0]["answers"] == {"by_rule": {"stated": 8}, "unread": 0}


@pytest.mark.parametrize("options", [[], ["--stream"]])
def test_rows_that_a_sample_misses_count(options, metrics):
    truth = ["spam", "ham"] * 20_000
    rare = metrics(saved(gold=[*truth[:777], "promo", *truth[777:]], response=["Label: promo"] * 40_001), *options)
    assert value(rare, "answer_rate") == 1
    stray = metrics(saved(gold=truth, y_pred=[*truth[:777], "I keep it SECRET.", *truth[778:]]), *options)
    assert stray["classes"] == ["ham", "spam"] and "SECRET" not in json.dumps(stray)


def test_no_is_an_answer_where_every_truth_is_yes():
    assert reportgen.evaluate(["yes"] * 4, ["Answer: yes", "Answer: no"] * 2).value("answer_rate") == 1


def test_blanks_and_marks_of_failure_are_no_answer(metrics):
    content = metrics(saved(gold=[0, 1] * 5, llm_answer=["0", "1", "-1", "undefined", None, "N/A", "0", "1", "0", "0"]))
    assert (content["classes"], value(content, "answer_rate")) == (["0", "1"], 0.6)


@pytest.mark.parametrize("stray", ["unsure", "-1", "Request for a refund", "spam (bulk)"])
def test_a_plain_label_that_is_only_predicted_stays_a_class(stray, metrics):
    content = metrics(saved(y_true=TRUTH, y_pred=[stray, *TRUTH[1:]]))
    assert stray in content["classes"] and "class_only_predicted" in codes(content)
    assert not content["model_facts"][0].get("answers")


def test_classes_that_are_numbered_in_two_ways_are_still_refused(refusal):
    assert "two codings" in refusal(saved(gold=[0, 1] * 20, output=[1, 2] * 20), "--pred", "output")


def test_a_response_that_was_only_judged_is_no_model(metrics):
    judged = [f"Paris is city number {number}." for number in range(30)]
    content = metrics(saved(label=TRUTH, response=judged, judge_output=RESPONSES))
    check(content)


def test_a_pattern_replaces_the_rules(metrics, refusal):
    name = saved(gold=TRUTH, response=["=>ham<= no, =>SPAM<=", "ham", "Label: promo"] * 10)
    content = metrics(name, "--extract", "=>(.+?)<=")
    assert content["model_facts"][0]["answers"] == {"by_rule": {"pattern": 10}, "unread": 20}
    assert (value(content, "accuracy"), value(content, "answer_rate")) == pytest.approx((1 / 3, 1 / 3))
    assert "has no group" in refusal(name, "--extract", "ham")
    assert "--extract" in refusal(saved(gold=TRUTH, response=["I would rather not say."] * 30))
    assert "a column of responses" in refusal(saved(y_true=[0, 1] * 2, score=[0.1, 0.8] * 2), "--extract", "(.)")


def test_the_counts_are_told_and_the_texts_only_on_request(run):
    name = saved(label=TRUTH, response=[text.replace("ham.", "ham, as far as anybody can say.") for text in RESPONSES])
    inspected = run("inspect", name)
    assert "5 in a JSON field" in " ".join(inspected.out.split()) and "SECRET" in inspected.out + inspected.err
    assert "no valid answer in 15 of 30 rows" in " ".join(run("build", name).out.split())
    assert "5 in a JSON field" in " ".join(run("metrics", "report").out.split())
    page = Path("report/index.html").read_text(encoding="utf-8")
    assert "5 in a JSON field" in page and "SECRET" not in page
    run("build", name, "--show", "response", "--lang", "zh")
    page = Path("report/index.html").read_text(encoding="utf-8")
    assert "JSON 字段 5 条" in page and "SECRET" in page


def test_a_judges_responses_are_held_against_the_raters_majority(metrics):
    # The raters part on the last item, which is therefore not counted.
    name = saved(r1=[*TRUTH, "ham"], r2=[*TRUTH, "spam"], response=[*RESPONSES, "Label: ham"])
    check(metrics(name, "--rater", "r1", "--rater", "r2"))
