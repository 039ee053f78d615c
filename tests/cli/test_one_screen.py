"""What `build` prints, and how its help begins."""

import re

import pytest
from helpers import EXAMPLES

MATRIX = EXAMPLES / "matrix.csv"


def test_the_demo_fits_a_screen_and_names_the_command_for_the_rest(run):
    outcome = run("demo")
    lines = (outcome.err + outcome.out).splitlines()
    assert len(lines) <= 24
    assert max(map(len, lines)) <= 80
    assert lines[0].startswith("logistic and forest cannot be told apart")
    assert outcome.out.count("! Errors fall unequally") == 1
    assert "Probabilities are off" in outcome.out
    assert "“> 0.196”" in outcome.out
    assert lines[-2] == "More numbers: reportgen metrics report"
    assert "Operating points" in run("metrics", "report").out


def test_a_judge_fits_a_screen_and_its_unread_answers_are_still_counted(run):
    raters = ["--rater=r1", "--rater=r2", "--rater=r3"]
    out = run("build", EXAMPLES / "judge" / "responses.csv", *raters, "--positive=fail", "--sections=summary").out
    assert len(out.splitlines()) <= 24
    assert "agrees with a rater about as often as another rater does" in out
    assert "gives no valid answer in 6 of 400 rows" in " ".join(out.split())
    rest = " ".join(run("metrics", "report").out.split())
    assert "another rater’s is 0.868" in rest
    assert "129 in a JSON field" in rest


def test_many_models_are_cut_short_and_a_finding_is_said_once_for_all(run, write):
    truth = [0, 1] * 20
    models = {f"pred_{wrong}": [1 - label for label in truth[:wrong]] + truth[wrong:] for wrong in range(18, 30)}
    out = run("build", write({"y_true": truth} | models)).out
    assert max(map(len, out.splitlines())) <= 80
    assert "The best 6 of 12 models." in out
    said = " ".join(out.split())
    assert said.count("does not clear the trivial baseline") == 1
    assert re.search(r"The same goes for \S+ \(0\.\d+\), .* and 5 more\.", said)


def test_a_failed_gate_and_a_doubt_about_the_input_are_printed_once(run, write):
    gates = [f"--gate=accuracy>=0.{digit}" for digit in range(1, 10)]
    outcome = run("build", write("40,9,1\n3,30,7\n2,8,20\n"), *gates)
    assert outcome.code == 1
    assert re.findall(r"^(accuracy\S+).*FAIL$", outcome.out, re.MULTILINE) == ["accuracy>=0.8", "accuracy>=0.9"]
    assert "2 of 9 gates failed." in outcome.out
    assert " ".join((outcome.err + outcome.out).split()).count("were taken as the true classes") == 1


def test_the_pdf_of_a_saved_report_prints_only_its_gates_and_its_path(run, pango):
    run("build", MATRIX, "--gate", "accuracy>=0.5", "--sections", "summary")
    assert run("pdf", "report") == (0, "The gate passed.\n\nreport.pdf\n", "")


def test_the_help_begins_with_a_dozen_options(run):
    panels = run("build", "--help").out.split("╭─ ")
    assert "INPUT: A data file" in panels[0]
    assert panels[1].startswith("Common options")
    flags = re.findall(r"^│ (--[a-z-]+)", panels[1], re.MULTILINE)
    assert len(flags) == 12
    assert {"--output", "--pdf", "--truth", "--pred", "--score"} <= set(flags)


@pytest.mark.parametrize("command", [[], ["build"], ["publish"]])
def test_the_help_shows_no_python_type(run, command):
    assert not re.search(r"bool|list\[", run(*command, "--help").out.lower())
