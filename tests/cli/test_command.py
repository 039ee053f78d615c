import csv
import io
import json
import os
import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from helpers import COMMAND, EXAMPLES, numbers, snapshot, spawn

import reportgen

DIGITS, CANCER = EXAMPLES / "digits.csv", EXAMPLES / "breast_cancer.csv"


def test_build_writes_the_report_and_says_where(run):
    outcome = run("build", CANCER)
    assert set(snapshot(Path("report"))) == {
        "index.html",
        "metrics.json",
        "metrics.csv",
        "summary.md",
        ".reportgen-files",
    }
    assert outcome.out.startswith("logistic and forest cannot be told apart")
    assert outcome.out.split()[-1] == str(Path("report/index.html"))
    assert "--truth truth" in outcome.err
    assert "cannot be told apart" in Path("report/summary.md").read_text(encoding="utf-8")
    assert Path("report/index.html").stat().st_size < 1.5e6
    assert run("build", CANCER, "--quiet").err == ""


def test_no_output_holds_an_absolute_path(run, write):
    run("build", DIGITS, "--names", Path(write("\n".join("abcdefghij"), "names.txt")).resolve())
    for content in snapshot(Path("report")).values():
        assert str(EXAMPLES).encode() not in content
        assert str(Path.cwd()).encode() not in content


def test_csv_holds_the_numbers_of_the_json(run, metrics):
    rows = csv.DictReader(io.StringIO(run("metrics", CANCER, "--format", "csv").out))
    numeric = "value", "low", "high"
    estimates = [{key: float(text) if key in numeric else text for key, text in row.items() if text} for row in rows]
    assert numbers({"estimates": estimates}) == numbers(metrics(CANCER))


def test_a_saved_report_renders_again_without_its_data(run, write, refusal):
    run("build", write(CANCER.read_bytes()), "--notes", write("# Why\n*new* features", "notes.md"), "--title", "Mine")
    Path("data.csv").unlink()
    run("build", "report", "-o", "again")
    assert snapshot(Path("again")) == snapshot(Path("report"))
    assert run("build", "report/metrics.json", "--lang", "zh").out.startswith("logistic 和 forest 难分高下")
    assert "needs the data" in refusal("report", "--beta", "3")


@pytest.mark.parametrize(
    ("arguments", "heavy"),
    [
        (["--help"], "numpy polars altair jinja2 weasyprint vl_convert"),
        (["metrics", DIGITS], "altair weasyprint vl_convert pandas"),
    ],
)
def test_what_is_not_needed_is_not_imported(arguments, heavy):
    log = spawn(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert log.returncode == 0
    imported = {line.rpartition("|")[2].strip() for line in log.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & set(heavy.split())


def test_version_and_completion(run):
    assert run("--version").out == f"reportgen {reportgen.__version__}\n"
    words = {"_REPORTGEN_COMPLETE": "complete_bash", "COMP_WORDS": "reportgen build --tr", "COMP_CWORD": "2"}
    assert "--truth-file" in spawn(env=os.environ | words).stdout


@pytest.mark.parametrize(
    "arguments",
    [
        ["--beta", "0"],
        ["--confidence", "95"],
        ["--lang", "fr"],
        ["--primary", "f1_marco"],
        ["--target", "recall"],
        ["--nonsense"],
    ],
)
def test_bad_usage_exits_with_2(arguments, refusal):
    assert refusal(DIGITS, *arguments)


def test_a_traceback_needs_debug(run):
    assert "Traceback" not in run("metrics", "absent.csv").err
    assert "Traceback" in run("metrics", "absent.csv", "--debug").err


def test_output_is_utf8_whatever_the_locale():
    ansi = {"PYTHONIOENCODING": "cp1252", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "宏平均" in spawn("metrics", DIGITS, "--lang", "zh", env=os.environ | ansi).stdout


def test_no_file_is_opened_in_the_default_encoding():
    outcome = spawn("demo", env=os.environ | {"PYTHONWARNDEFAULTENCODING": "1"})
    warnings = [line for line in outcome.stderr.splitlines() if "EncodingWarning" in line]
    assert (outcome.returncode, [line for line in warnings if "site-packages" not in line]) == (0, [])


def test_inspect_says_what_and_why(run):
    text = run("inspect", CANCER).out
    assert all(words in text for words in ("prob_malignant", "by its name", "comma", "--positive malignant"))


MATRIX = "TP,FP,FN,TN\n8,0,2,90\n"


@pytest.mark.parametrize(
    ("gate", "code"),
    [
        ("recall>=0.8", 0), ("recall>0.8", 1), ("recall>=0.80000001", 1), ("recall.low>=0.6", 1),
        ("recall.high>=0.9", 0),
        ("recall[negative]>=1", 0), ("data:fp<=0", 0), ("f3>=0.8", 0),
        ("other:f1>=0", 2), ("roc_auc>=0.5", 2), ("recall[cat]>=0", 2),
        ("f1.change>=0", 2), ("f1=1", 2),
    ],
)  # fmt: skip
def test_gates(gate, code, run, write):
    assert run("check", write(MATRIX), "--gate", gate).code == code


def test_a_gate_on_an_undefined_value_fails(run, write):
    outcome = run("check", write("TP,FP,FN,TN\n0,0,2,90\n"), "--gate", "precision<=1")
    assert (outcome.code, "no value" in outcome.out) == (1, True)


def test_a_gate_refuses_a_guessed_positive(run, write):
    write("actual/predicted,cat,dog\ncat,8,2\ndog,1,30\n")
    assert run("check", "data.csv", "--gate", "recall>=0.5").code == 2
    assert run("check", "data.csv", "--gate", "recall>=0.5", "--positive", "cat").code == 0
    assert run("check", "data.csv", "--gate", "f1_macro>=0.5").code == 0


def test_change_against_a_baseline_and_junit(run, write):
    run("build", write(MATRIX, "old.csv"), "-o", "old")
    gates = ["--gate", "recall.change>=-0.05", "--gate", "recall.change>=-0.11", "--baseline", "old"]
    outcome = run("check", write("TP,FP,FN,TN\n7,0,3,90\n", "new.csv"), *gates, "--junit", "junit.xml")
    assert (outcome.code, "−0.1000" in outcome.out, "other examples" in outcome.err) == (1, True, False)
    cases = ElementTree.parse("junit.xml").iter("testcase")
    assert [case.find("failure") is not None for case in cases] == [True, False]
    assert "other examples" in run("check", write("TP,FP,FN,TN\n9,0,3,90\n"), *gates).err


def test_a_baseline_of_another_task_is_refused(run, write, refusal):
    run("build", write(",cat,dog\ncat,8,2\ndog,1,30\n", "pets.csv"))
    assert "another task" in refusal(DIGITS, "--gate", "accuracy.change>=0", "--baseline", "report", command="check")


def test_gates_given_to_build_show_in_the_report(run, write):
    assert run("build", write(MATRIX), "--gate", "recall>=0.9").code == 1
    files = snapshot(Path("report"))
    assert json.loads(files["metrics.json"])["gates"] == [
        {"rule": "recall>=0.9", "model": "data", "value": 0.8, "passed": False}
    ]
    assert b"FAIL" in files["summary.md"]
    assert b"<b>FAIL</b>" in files["index.html"]


def test_the_terminal_and_markdown_show_what_was_asked_for(run):
    run("build", CANCER, "--target", "recall>=0.98", "--cost-fn", 5, "--slice", "symmetry")
    outcome = run("metrics", "report")
    (grid,) = json.loads(Path("report/metrics.json").read_bytes())["threshold_grids"]
    cheapest = next(point for point in grid["points"] if point["kind"] == "cost")
    cost = cheapest["fp"] + 5 * (212 - cheapest["tp"])
    for text in (outcome.out, Path("report/summary.md").read_text(encoding="utf-8")):
        assert re.search(rf"Least cost\W+logistic.* {cost / 569:.3f}\b", text)
        assert re.search(r"Cost in use\W+logistic\W+0.5\b", text)
        assert all(words in text for words in ("Target recall", "ROC AUC by “symmetry”", "0.162"))
    assert "Operating points" not in run("metrics", CANCER).out
    assert "ROC AUC by “dataset”" in run("metrics", EXAMPLES / "digit_pairs.csv").out


def test_sections_can_be_chosen_and_brought_back(run, refusal):
    def sections():
        return re.findall(r'<section id="(\w+)"', Path("report/index.html").read_text(encoding="utf-8"))

    run("build", CANCER, "--sections", "curves", "--sections", "summary")
    assert sections() == ["summary", "curves"]
    run("build", "report", "--sections", "all")
    assert len(sections()) == 9
    assert "curves" in refusal(CANCER, "--sections", "curve", command="build")


@pytest.mark.parametrize(
    ("library", "failure"), [("msgspec", "ImportError"), ("typer", "ImportError"), ("rich", "AttributeError")]
)
def test_a_broken_library_is_no_failed_gate(library, failure, write):
    write(f"raise {failure}('damaged')", f"broken/{library}.py")
    path = os.pathsep.join(["broken", os.environ.get("PYTHONPATH", "")])
    ended = subprocess.run(
        [*COMMAND, "check", DIGITS], env=os.environ | {"PYTHONPATH": path}, capture_output=True, text=True, check=False
    )
    assert ended.returncode == 3
    assert ended.stderr.endswith("A library did not load (damaged). Install reportgen again.\n")
