"""Only a file that is still exactly as we wrote it is replaced."""

import os
import shutil
from pathlib import Path

import openpyxl
import pytest
from helpers import EXAMPLES, ROOT, snapshot

import reportgen

OLD, NEW = EXAMPLES / "matrix.csv", EXAMPLES / "disagree.csv"
RELEASED = ROOT / "tests/project/release-1.1"
LEDGER = ".reportgen-files"
ROWS = {"y_true": ["a", "b", "b", "a"], "y_pred": ["b", "a", "b", "a"], "=text": ["one", "two", "three", "four"]}
TABLE_OF_1_1 = (
    "% made by reportgen. It needs \\usepackage{booktabs}; with \\usepackage{graphicx}, it shrinks to fit the line.\n"
    "\\begin{table}\n  \\centering\n  \\begin{tabular}{lr}\n    a & 1 \\\\\n  \\end{tabular}}\n\\end{table}\n"
)
MARKDOWN_OF_1_1 = "| a | b |\n| :-- | --: |\n| x | 1 |\n\nA caption.\n\n<!-- made by reportgen -->\n"


def change_one_byte(path):
    content = bytearray(Path(path).read_bytes())
    content[len(content) // 2] ^= 1
    Path(path).write_bytes(content)


def add_column(path):
    head, *rows = Path(path).read_text().splitlines()
    Path(path).write_text("\n".join([f"{head},checked", *(f"{row},yes" for row in rows), ""]))


@pytest.mark.parametrize("name", ["index.html", "metrics.json", "metrics.csv", "summary.md"])
def test_a_changed_file_stops_the_build_until_it_is_moved(name, run, refusal):
    run("build", OLD)
    change_one_byte(f"report/{name}")
    before = snapshot(Path("report"))
    assert name in refusal(NEW, command="build")
    assert snapshot(Path("report")) == before
    Path("report", name).rename("kept")
    assert run("build", NEW).code == 0


@pytest.mark.parametrize("file", ["t.tex", "t.md", "t.csv", "t.xlsx", "c.svg", "c.pdf", "c.png"])
def test_an_export_is_replaced_until_it_is_changed(file, run, refusal):
    wanted = ("--table" if file[0] == "t" else "--chart", "matrix", "-o", file)
    assert [run("export", data, *wanted).code for data in (NEW, OLD)] == [0, 0]
    change_one_byte(file)
    before = snapshot(Path())
    assert file in refusal(NEW, *wanted, command="export")
    assert snapshot(Path()) == before


def test_a_copy_of_an_export_is_replaced_only_by_the_same_content(run, refusal):
    run("export", OLD, "--table", "summary", "-o", "table.tex")
    shutil.copy("table.tex", "paper.tex")
    refusal(NEW, "--table", "summary", "-o", "paper.tex", command="export")
    assert run("export", OLD, "--table", "summary", "-o", "paper.tex").code == 0


@pytest.mark.parametrize(("file", "table"), [("paper.tex", TABLE_OF_1_1), ("paper.md", MARKDOWN_OF_1_1)])
@pytest.mark.parametrize(("around", "code"), [("@", 0), ("Our results.\n@", 2), ("@We conclude.\n", 2), ("@So.\n@", 2)])
def test_a_table_of_1_1_is_replaced_but_no_paper_that_holds_it(file, table, around, code, run, write):
    text = around.replace("@", table)
    assert run("export", OLD, "--table", "summary", "-o", write(text, file)).code == code
    assert (Path(file).read_text() == text) == bool(code)


def test_one_kind_of_output_does_not_replace_another(run, refusal):
    run("build", OLD)
    refusal(OLD, "--table", "summary", "-o", "report/summary.md", command="export")
    refusal(OLD, "--gate", "accuracy>=0", "--junit", "report/metrics.json", command="check")


@pytest.mark.parametrize("options", [[], ["--show", "=text"]])
def test_notes_in_the_wrong_rows_are_kept(options, run, write):
    run("build", write(ROWS), "--show", "=text")
    noted = Path("report/errors.csv").read_text().replace("one", "one: mislabelled")
    write(noted, "report/errors.csv")
    outcome = run("build", "data.csv", *options)
    assert (outcome.code, "errors.csv" in outcome.err) == (0, bool(options))
    assert Path("report/errors.csv").read_text() == noted


def test_an_output_of_ours_is_kept_while_it_is_read(run, refusal, write):
    run("build", write(ROWS), "--show", "=text")
    before = snapshot(Path("report"))
    assert "is an input" in refusal("wrong=report/errors.csv", command="build")
    assert snapshot(Path("report")) == before

    export = ["--table", "summary", "-o", "table.csv"]
    assert run("export", "data.csv", *export).code == 0
    for reading in (["model=table.csv"], ["data.csv", "--truth-file", "table.csv"]):
        assert "is an input" in refusal(*reading, *export, command="export")


@pytest.mark.parametrize("is_changed", [False, True])
def test_a_report_of_1_1_is_rebuilt_in_place_and_an_added_column_is_kept(is_changed, run, write):
    shutil.copytree(RELEASED / "report", "report")
    shutil.copy(RELEASED / "site/runs/first/index.html", "report")
    if is_changed:
        add_column("report/errors.csv")
    before = Path("report/errors.csv").read_bytes()
    outcome = run("build", write(ROWS), "--show", "=text")
    assert (outcome.code, "errors.csv" in outcome.err) == (0, is_changed)
    assert (Path("report/errors.csv").read_bytes() == before) == is_changed


def test_a_folder_without_its_ledger_is_judged_by_the_shapes_of_its_files(run, refusal, write, pango):
    reportgen.evaluate([0, 1], [1, 0], show={"text": ["a", "b"]}, images=["a.png", "b.png"]).save(pdf=True)
    Path("report", LEDGER).unlink()
    for name, content in snapshot(Path("report")).items():
        write(content + b"mine\n%%EOF\n", f"report/{name}")
        if name != "errors.csv":
            assert name in refusal(OLD, "--pdf", command="build")
        write(content, f"report/{name}")
    outcome = run("build", write(ROWS), "--show", "=text", "--pdf", "--quiet")
    assert (outcome.code, outcome.err) == (0, "")


def test_line_ends_that_git_changed_are_no_edit(run, write):
    run("build", OLD)
    for name, content in snapshot(Path("report")).items():
        write(content.replace(b"\n", b"\r\n"), f"report/{name}")
    assert run("build", NEW).code == 0


@pytest.mark.parametrize("moves", [1, 3])
@pytest.mark.parametrize("has_ledger", [True, False])
def test_a_build_that_stopped_between_two_files_can_be_run_again(moves, has_ledger, run, monkeypatch):
    run("build", OLD)
    run("build", NEW, "-o", "elsewhere")  # fills the cache
    if not has_ledger:
        Path("report", LEDGER).unlink()
    replacements = [os.replace] * moves
    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", lambda *paths: replacements.pop()(*paths))
        assert run("build", NEW).code == 3
    assert run("build", NEW).code == 0


@pytest.mark.parametrize("name", ["index.html", "runs/a/index.html", "assets/neighbours.js"])
def test_a_changed_file_of_a_site_stops_the_publish_until_it_is_moved(name, run, refusal):
    run("build", OLD)
    run("publish", "report", "--to", "site", "--name", "a")
    change_one_byte(f"site/{name}")
    before = snapshot(Path("site"))
    assert name in refusal("--rebuild", "--to", "site", command="publish")
    assert snapshot(Path("site")) == before
    Path("site", name).rename("kept")
    assert run("publish", "--rebuild", "--to", "site").code == 0


def test_a_sheet_of_errors_has_its_headings_unescaped(run, write):
    run("export", write(ROWS), "--show", "=text", "--table", "errors", "-o", "errors.xlsx")
    heading = openpyxl.load_workbook("errors.xlsx").active["G1"]
    assert (heading.value, heading.data_type) == ("=text", "s")
