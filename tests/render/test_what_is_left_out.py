"""What print leaves out unless it is asked for, and advice and captions that must fit the data."""

import re
from pathlib import Path

import pytest
from helpers import EXAMPLES
from markupsafe import Markup

import reportgen
from reportgen.options.output import PresentationOptions
from reportgen.pipeline.presentation import presented
from reportgen.pipeline.saved_reports import load_saved
from reportgen.render.page import render_page, report_values
from reportgen.render.templating import Templates
from reportgen.render.view import View

DETAILS = ("over pairs of classes", "Does one curve enclose the other?", "More tests")


@pytest.fixture
def results_of(run):
    def results_of(*arguments):
        Path("metrics.json").write_text(run("metrics", *arguments, "--format", "json").out, encoding="utf-8")
        return load_saved("metrics.json").results

    return results_of


def printed(results, **options):
    """Return each section's words as they go to the typesetter."""
    view = View(presented(results, PresentationOptions(**options)), printed=True)
    values = report_values(view) | {"draw": lambda *_, **__: "", "font": None, "fonts": []}
    sections = re.findall(r'<section id="(\w+)"(.*?)</section>', Templates(None).render("print.html", **values), re.S)
    return {name: Markup(html).striptags() for name, html in sections}


def test_print_has_the_details_only_when_sections_are_asked_for(results_of):
    results = results_of(f"a={EXAMPLES / 'digits.csv'}", f"b={EXAMPLES / 'digits.csv'}")
    page = render_page(results, PresentationOptions()).decode()
    by_default = " ".join(printed(results).values())
    in_full = " ".join(printed(results, sections=("all",)).values())
    for words in DETAILS:
        assert (words in by_default, words in in_full, words in page) == (False, True, True), words
    assert "--sections all" in in_full
    assert "ROC AUC" not in printed(results)["comparison"]
    assert "ROC AUC" in printed(results, sections=("comparison",))["comparison"]


def test_a_decision_names_its_test_under_the_method_alone(results_of):
    sections = printed(results_of(EXAMPLES / "screening.csv", "--champion", "live", "--primary", "recall"))
    assert [name for name, text in sections.items() if "MOVER" in text] == ["method"]
    assert "The whole interval is above 0." in sections["comparison"]


@pytest.mark.parametrize("name", ["matrix.csv", "breast_cancer.csv"])
def test_explain_adds_the_working_and_nothing_else(results_of, name):
    usual = printed(results_of(EXAMPLES / name))
    explained = printed(results_of(EXAMPLES / name), explain=True)
    assert set(explained) - set(usual) == {"working"}
    assert all(explained[section] == usual[section] for section in usual if section != "method")


@pytest.mark.parametrize(
    ("pred", "caption"),
    [
        ([1, 1, 1, 0], "Recall is better than precision"),
        ([1, 0, 0, 0], "Precision is better than recall"),
        ([1, 0, 1, 0], "Precision and recall are about equal"),
    ],
)
def test_a_lone_line_of_f_beta_is_put_into_words(results_of, write, pred, caption):
    assert caption in printed(results_of(write({"y_true": [1, 1, 0, 0], "y_pred": pred})))["f_beta"]


def test_no_option_is_suggested_that_the_input_would_refuse(results_of, write, refusal):
    def suggested(*arguments):
        page = render_page(results_of(*arguments), PresentationOptions()).decode()
        return {flag for flag in ("--show", "--slice") if flag in page}

    rows = {"y_true": [0, 0, 1, 1], "y_pred": [0, 1, 0, 1]}
    assert suggested(write(rows)) == {"--show", "--slice"}
    assert suggested(write(rows | {"n": [5, 2, 1, 7]}), "--count", "n") == {"--slice"}
    assert suggested(EXAMPLES / "matrix.csv") == set()
    assert "--slice" not in refusal(EXAMPLES / "matrix.csv", "--gate", "accuracy{region=*}>0.5")


def test_show_is_suggested_for_text_alone(run, write):
    rows = {
        "y_true": [0, 1] * 4,
        "y_pred": [0, 1, 1, 1] * 2,
        "radius": [0.5 + row / 7 for row in range(8)],
        "ticket": [f"T{row}" for row in range(8)],
        "city": ["New York", "San Jose"] * 4,
    }
    assert "--show" not in run("metrics", write(rows)).err
    assert "--show review" in run("metrics", write(rows | {"review": [f"said {row} times" for row in range(8)]})).err


def test_invalid_answers_say_that_they_count_items_without_a_majority(run):
    raters = ["--rater=r1", "--rater=r2", "--rater=r3"]
    outcome = run("metrics", EXAMPLES / "judge/responses.csv", *raters)
    assert outcome.err.count("I cannot judge this reply.") == 1
    said = " ".join(outcome.out.split())
    assert "391 examples" in said
    assert "in 6 of 400 rows. The same goes for response_short (5 of 400)." in said
    assert "The total includes the 9 items without a majority" in said


def test_the_f_beta_caption_says_that_it_names_only_the_first_changes_of_lead():
    truth = [1] * 100 + [0] * 900
    hits_and_false_alarms = [(20, 0), (35, 3), (50, 12), (65, 35), (78, 80), (88, 160), (95, 290), (100, 480)]
    models = {
        f"finds {hits}": [1] * hits + [0] * (100 - hits) + [1] * alarms + [0] * (900 - alarms)
        for hits, alarms in hits_and_false_alarms
    }
    report = reportgen.evaluate(truth, models)
    assert len(report.to_dict()["f_curves"]["leaders"]) > 5
    assert "The lead changes again at a higher β." in report.save(sections="f_beta").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("name", "content", "lacking"),
    [
        ("sets.jsonl", '{"y_true": ["a", "b"], "y_pred": ["a"]}\n{"y_true": ["b"], "y_pred": ["b"]}\n', "matrix"),
        ("tags.conll", "Ada B-PER B-PER\nran O O\n\nRome B-LOC O\n", "calibration"),
    ],
    ids=["multilabel", "entities"],
)
def test_a_section_that_the_task_lacks_is_skipped_with_a_warning(run, refusal, write, name, content, lacking):
    data = write(content, name)
    write('sections = ["summary", "matrix", "calibration"]', "reportgen.toml")

    outcome = run("build", data)

    assert outcome.code == 0
    assert re.findall(r"has no section (\w+)", outcome.err) == [lacking]
    assert f"has no section {lacking}" in refusal(data, "--sections", lacking, command="build")
