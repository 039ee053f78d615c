"""What a pipeline or a pool can do to a run."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from helpers import COMMAND

import reportgen
from reportgen import files
from reportgen.cli.signatures import expanded
from reportgen.dataset.memory import cgroup_headroom
from reportgen.render import pdf

DATA = "y_true,y_pred\na,a\nb,a\nb,b\n"


@pytest.mark.parametrize(
    ("command", "unbuffered", "way", "code"),
    [
        ("check", "", "pipe", 1),
        ("metrics --format json", "1", "pipe", 1),
        ("check", "", "closed", 1),
        ("metrics", "1", "pipe", 0),
    ],
)
def test_the_exit_code_holds_when_nobody_reads(write, command, unbuffered, way, code):
    reader, writer = os.pipe()
    os.close(reader)
    words = [*COMMAND, *command.split(), write(DATA), "--gate", f"accuracy>={0.9 if code else 0.1}"]
    words = ["sh", "-c", 'exec "$@" >&-', "sh", *words] if way == "closed" else words
    environment = os.environ | {"PYTHONUNBUFFERED": unbuffered}
    assert subprocess.run(words, stdout=writer, stderr=writer, env=environment, check=False).returncode == code
    os.close(writer)


def test_two_builds_into_one_folder_do_not_mix(monkeypatch):
    move, has_begun = files._move, threading.Event()

    def slowly(*paths):
        move(*paths)
        if not has_begun.is_set():
            has_begun.set()
            time.sleep(0.7)

    first, second = (reportgen.evaluate([0, 1], {name: [0, 1]}) for name in ("ours", "theirs"))
    first.save("warm", sections="summary")
    monkeypatch.setattr(files, "_move", slowly)
    with ThreadPoolExecutor(1) as pool:
        pool.submit(first.save, sections="summary")
        has_begun.wait(30)
        second.save(sections="summary")
    assert {
        path.name: "theirs" in path.read_text(encoding="utf-8") for path in Path("report").glob("[!.]*")
    } == dict.fromkeys(["index.html", "metrics.csv", "metrics.json", "summary.md"], True)


def test_sigterm_leaves_no_copy_of_stdin():
    (scratch := Path("scratch").resolve()).mkdir()
    with subprocess.Popen(
        [*COMMAND, "metrics", "-"], stdin=subprocess.PIPE, env=os.environ | {"TMPDIR": str(scratch)}
    ) as run:
        run.stdin.write(DATA.encode())
        run.stdin.flush()
        while not list(scratch.glob("*/copy")) and run.poll() is None:
            time.sleep(0.05)
        run.terminate()
        assert (run.wait(30), list(scratch.iterdir())) == (-signal.SIGTERM, [])


def test_a_path_from_outside_is_cut_to_its_name(write, metrics, monkeypatch):
    write(DATA, "home/alice/d.csv")
    write("a,x\nb,y\n", "home/alice/names.csv")
    monkeypatch.chdir(Path(write("", "work/empty")).parent)
    content = metrics("../home/alice/d.csv", "m=../home/alice/d.csv", "--names", "../home/alice/names.csv")
    assert "alice" not in json.dumps(content) and content["provenance"]["sources"][0]["name"] == "d.csv"


def test_pdfs_in_threads_leave_stdout_alone(pango, monkeypatch):
    redirect, stdout = pdf.redirect_stderr, sys.stdout
    monkeypatch.setattr(pdf, "redirect_stderr", lambda stream: time.sleep(0.1) or redirect(stream))  # a slow import
    pdf.load_weasyprint.cache_clear()
    report = reportgen.evaluate([0, 1], [0, 1])
    with ThreadPoolExecutor(3) as pool:
        pages = list(pool.map(lambda name: report.save(name, pdf=True, sections="matrix"), "abc"))
    assert sys.stdout is stdout and all(page.with_name("report.pdf").stat().st_size for page in pages)


POOL = """
import multiprocessing, polars, reportgen.forks
reportgen.forks._PATIENCE = 1
def work():
    return reportgen.evaluate(["a", "b"] * 50, ["a", "a"] * 50).value("accuracy")
{before}
with multiprocessing.get_context("fork").Pool(1) as pool:
    try:
        print(pool.apply_async(work).get(40))
    except RuntimeError as error:
        print(error)
"""


@pytest.mark.parametrize(
    ("before", "said"),
    [("work()", "spawn"), ("polars.DataFrame({'x': ['a', 'b']}).lazy().unique().collect()", "spawn"), ("", "0.5")],
)
def test_a_forked_pool_works_or_names_spawn(before, said):
    done = subprocess.run(
        [sys.executable, "-c", POOL.format(before=before)], capture_output=True, text=True, check=False
    )
    assert said in done.stdout, done.stderr


@pytest.mark.parametrize("command", ["build", "pdf"])
def test_a_loop_of_links(write, refusal, command):
    Path("loop").symlink_to("loop")
    assert "round in a circle" in refusal(write(DATA), "-o", "loop", command=command)


def test_free_memory_follows_the_process_s_own_cgroup(write):
    write("0::/jobs/ours\n", "new/proc/self/cgroup")
    for folder, limit in (("jobs", "5000"), ("jobs/ours", "max"), ("jobs/other", "1")):
        for name, text in (("memory.max", limit), ("memory.current", "3000"), ("memory.stat", "inactive_file 400")):
            write(text, f"new/sys/fs/cgroup/{folder}/{name}")
    write("5:cpu:/x\n4:memory:/docker/unseen\n", "old/proc/self/cgroup")
    for name, text in (("limit_in_bytes", "900"), ("usage_in_bytes", "200"), ("stat", "total_inactive_file 50")):
        write(text, f"old/sys/fs/cgroup/memory/memory.{name}")
    assert [cgroup_headroom(Path(root)) for root in ("new", "old", "none")] == [[2400], [750], []]


def test_on_windows_a_path_that_exists_wins_over_a_pattern(write):
    for name in ("r[1].csv", "r1.csv", "r2.csv"):
        write(DATA, name)
    assert expanded(["r[1].csv", "r?.csv", "m=r1.csv"]) == ["r[1].csv", "r1.csv", "r2.csv", "m=r1.csv"]


def test_the_demo_credits_its_data(run):
    run("demo")
    assert all(word in Path("report/index.html").read_text(encoding="utf-8") for word in ("Wolberg", "CC BY 4.0"))
