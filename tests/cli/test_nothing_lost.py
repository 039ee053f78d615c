import errno
import json
import os
import random
import signal
from functools import partial
from pathlib import Path

import forked
import pytest
from helpers import EXAMPLES, snapshot, spawn, without_ledger

import reportgen

OLD, NEW = EXAMPLES / "matrix.csv", EXAMPLES / "disagree.csv"


@pytest.fixture
def earlier(run):
    run("build", OLD)
    return snapshot(Path("report"))


def visible():
    return {name: content for name, content in snapshot(Path("report")).items() if not name.startswith(".")}


def test_bad_input_leaves_the_report(earlier, refusal, write):
    refusal(write("y_true,y_score\n1,oops\n"), command="build")
    assert snapshot(Path("report")) == earlier


@pytest.mark.parametrize(
    ("failure", "code"), [(OSError(errno.ENOSPC, "No space left on device"), 3), (KeyboardInterrupt(), 130)]
)
@pytest.mark.parametrize("after", [0, 3])
def test_a_full_disk_or_ctrl_c_leaves_the_report(failure, code, after, earlier, run, monkeypatch):
    run("build", NEW, "-o", "elsewhere")  # fills the cache, so that only the report's files are written below
    calls = iter(range(99))

    def fsync(descriptor):
        if next(calls) == after:
            raise failure

    monkeypatch.setattr(os, "fsync", fsync)
    assert run("build", NEW).code == code
    assert snapshot(Path("report")) == earlier


def interrupted(where, how):
    return forked.exit_code(forked.start("build", NEW, prepare=partial(forked.interrupt_after, where, 1, how)))


def test_a_kill_while_writing_leaves_the_report(earlier, run):
    assert interrupted("fsync", partial(os._exit, 9)) == 9
    assert visible() == without_ledger(earlier)
    assert run("build", NEW).code == 0


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_while_moving_waits_for_the_last_file(number, earlier, run):
    run("build", NEW, "-o", "elsewhere")
    assert interrupted("replace", partial(signal.raise_signal, number)) != 0
    assert all(b"score_forest" in content for content in visible().values())


@pytest.mark.parametrize("name", ["index.html", "metrics.json", "metrics.csv", "summary.md"])
def test_a_file_that_is_not_ours_is_never_replaced(name, write, refusal):
    write('{"tool": "reportgen"}', f"report/{name}")
    assert name in refusal(OLD, command="build")
    assert snapshot(Path("report")) == {name: b'{"tool": "reportgen"}'}


def test_the_input_is_never_replaced(write, refusal, earlier):
    write(OLD.read_bytes(), "metrics.csv")
    refusal("metrics.csv", "-o", ".", command="build")
    refusal("metrics.csv", "-o", "metrics.csv", command="pdf")
    refusal("metrics.csv", "--gate", "accuracy>=0", "--junit", "metrics.csv", command="check")
    refusal("report", "-o", "report/metrics.json", command="pdf")
    refusal(OLD, "--notes", "report/summary.md", command="build")
    assert Path("metrics.csv").read_bytes() == OLD.read_bytes()


def test_our_stale_pdf_goes_and_other_files_stay(run, write, pango):
    run("build", OLD, "--pdf")
    write("mine", "report/notes.txt")
    run("build", "report")
    assert Path("report/report.pdf").exists()  # The numbers are the same.
    assert "Removed" in run("build", NEW).err
    assert not Path("report/report.pdf").exists()
    write("%PDF mine", "report/report.pdf")
    run("build", OLD)
    assert (visible()["notes.txt"], visible()["report.pdf"]) == (b"mine", b"%PDF mine")


def test_the_same_input_gives_the_same_bytes(pango):
    for at, folder in enumerate(("one", "two")):
        environment = os.environ | {"SOURCE_DATE_EPOCH": "1700000000", "PYTHONHASHSEED": str(at)}
        spawn("build", NEW, "--pdf", "-o", folder, env=environment)
    assert snapshot(Path("one")) == snapshot(Path("two"))
    assert reportgen.load("one").to_dict()["provenance"]["created"] == "2023-11-14T22:13:20Z"


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda text: text[:-500], "damaged"),
        (lambda text: text.replace('"version":1', '"version":2'), "version 2"),
        (lambda text: text.replace('"metric":"mcc"', '"metric":"<script>"'), "no metric"),
        (lambda text: text.replace('"value":0.9', '"value":0.1', 1), "interval"),
        (lambda text: text.replace('"rows":899', '"rows":"<b>"', 1), "$.rows"),
    ],
)
def test_a_damaged_report_is_refused(edit, words, earlier, write, refusal):
    write(edit(earlier["metrics.json"].decode()), "report/metrics.json")
    assert words in refusal("report", "-o", "again", command="build")


def places(node):
    for key in list(node) if isinstance(node, dict) else range(min(2, len(node))):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


def test_no_edit_crashes_or_injects_markup(three_models, run, write):
    content = three_models.to_dict()
    every_place = list(places(content))
    for seed in range(50):
        chance = random.Random(seed)
        node, key = chance.choice(every_place)
        original = node[key]
        alike = {str: ["<img src=x>", ""], int: [0, 10**9, -1], float: [0, 1e300, -1e300], list: [[]], dict: [{}]}
        node[key] = chance.choice([*alike.get(type(node[key]), []) * 3, None])
        outcome = run("build", write(json.dumps(content), "edited/metrics.json"), "--debug")
        node[key] = original
        assert outcome.code in (0, 1, 2), (key, outcome.err)
        assert outcome.code == 2 or b"<img src=x>" not in Path("report/index.html").read_bytes()
