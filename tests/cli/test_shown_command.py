"""The command under "Data and method" is run as a shell reads it, and must give the report again."""

import html
import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from helpers import binary, program, scores_for

TRUTH = binary(0, 40)[0]
CONFIG = 'title = "From the file"\nlang = "zh"\nconfidence = 0.9\ndiscover = true\ngate = ["roc_auc>=0.1"]\n'


@pytest.fixture(autouse=True)
def files(write, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")
    columns = {"y_true": TRUTH, "y_score": scores_for(TRUTH, 1), "who's it": [*"ab"] * 20}
    write(columns)
    write(columns | {"y_score": scores_for(TRUTH, 2)}, "my runs/it's new.csv")
    write("**Read** me.", "my runs/the notes.md")
    write("h1 { color: teal; }", "look/custom.css")
    write('notes = "the notes.md"\nbeta = [3]\n', "my runs/other.toml")


def shown_command(folder):
    page = Path(folder, "index.html").read_text(encoding="utf-8")
    return html.unescape(re.sub("<[^>]*>", "", re.search("<pre>(<code>reportgen .*?)</pre>", page)[1]))


def as_shell_reads(command):
    bash = program("bash", remedy="sudo apt install bash")
    printed = subprocess.run([bash, "-c", f"printf '%s\\0' {command}"], capture_output=True, check=True).stdout
    return printed.decode().split("\0")[:-1]


def check_reproduces(run):
    _, *arguments = as_shell_reads(shown_command("report"))
    outcome = run(*arguments, "-o", "again")
    assert outcome.code == 0, outcome.err
    first, again = (json.loads(Path(folder, "metrics.json").read_bytes()) for folder in ("report", "again"))
    for results in (first, again):
        del results["provenance"]["command"]  # Its words may come in another order.
    assert again == first
    pages = [Path(folder, "index.html").read_text(encoding="utf-8") for folder in ("report", "again")]
    assert len({re.sub("<pre>.*?</pre>", "", page) for page in pages}) == 1


@pytest.mark.parametrize(
    ("config", "arguments"),
    [
        ("", """data.csv --title 'Q3: "it"  costs $5 & <more>' --notes 'my runs/the notes.md' --templates look"""),
        ("", """data.csv --title "-it's\ta \\ 猫" --lang zh --paper letter --explain --sections method"""),
        ("", """'old one=data.csv' "new=my runs/it's new.csv" --champion 'old one' --gate 'f1[1]>=0.1' --cost-fn 5"""),
        ("", """data.csv --slice "who's it" --show "who's it" --threshold -0.5 --target 'recall>=0.9' --stream"""),
        (CONFIG, "data.csv"),
        (CONFIG, "data.csv --no-discover --confidence 0.95 --lang en --title ''"),
        (CONFIG, "data.csv --config 'my runs/other.toml'"),
    ],
    ids=["title", "presentation", "names", "analysis", "config", "overruled", "other config"],
)
def test_the_command_gives_the_same_report(run, write, config, arguments):
    if config:
        write(config, "reportgen.toml")
    outcome = run("build", *shlex.split(arguments))
    assert outcome.code == 0, outcome.err
    check_reproduces(run)


def test_what_was_added_to_a_saved_report_is_in_the_command(run):
    run("build", "data.csv", "--gate", "f1>=0.99", "--notes", "my runs/the notes.md", "-o", "saved")
    run("build", "saved", "--gate", "roc_auc>=0.1", "--baseline", "saved", "--title", "Later")
    check_reproduces(run)


def test_a_whole_path_is_given_from_the_working_folder_or_by_its_name(run, tmp_path, tmp_path_factory):
    outside = tmp_path_factory.mktemp("private") / "notes.md"
    outside.write_text("Hello")
    run("build", tmp_path / "my runs/it's new.csv", "--notes", outside)
    assert as_shell_reads(shown_command("report"))[2:] == ["my runs/it's new.csv", "--notes", "notes.md"]
    for name in ("index.html", "metrics.json"):
        content = Path("report", name).read_text(encoding="utf-8")
        assert outside.parent.name not in content and tmp_path.name not in content


def test_a_home_folder_below_the_working_folder_is_not_named(run, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "my runs"))
    run("build", tmp_path / "my runs/it's new.csv")
    assert as_shell_reads(shown_command("report"))[2:] == ["it's new.csv"]
