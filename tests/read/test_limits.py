"""Each limit gets a clear refusal, within a cap on time and memory."""

import gzip
import json
import time
from contextlib import suppress
from pathlib import Path

import forked
import openpyxl
import psutil
import pytest
from helpers import binary, numbers

from reportgen.read.formats import excel, json_lines

MOST_SECONDS, MOST_BYTES = 60, 700e6


def rows(header, line, count):
    return lambda path: path.write_text(header + "".join(line.format(n, n % 2) for n in range(count)), encoding="utf-8")


def inflating(path):
    path.write_bytes(gzip.compress(b"y_true,y_pred\n") + gzip.compress(b"1,1\n" * (1 << 22)) * 70)


def far_corner(path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "y_true", 1
    book.save(path)


def many_curves(path):
    header = "g,y_true," + ",".join(f"prob_{n}" for n in range(201)) + "\n"
    rows(header, "g{0},{1}" + ",0.005" * 201 + "\n", 1000)(path)


def many_clusters(path):
    lines = (f"{n},{n % 1000},{(n + n // 50_000) % 1000}\n" for n in range(100_000))
    path.write_text("c,y_true,y_pred\n" + "".join(lines), encoding="utf-8")


def many_label_cells(path):
    lines = (f"a{n % 11_000}|x,x\n" for n in range(200_000))
    path.write_text("y_true,y_pred\n" + "".join(lines), encoding="utf-8")


CASES = {
    "groups x scores": (many_curves, ["--slice", "g"], "200,000"),
    "clusters x metrics": (many_clusters, ["--cluster", "c"], "200,000,000"),
    "rows x labels": (many_label_cells, ["--task", "multilabel"], "2,000,000,000"),
    "score": (rows("y_true,y_score\n", "{1},1e200\n", 4), [], "too large"),
    "weight": (rows("y_true,y_pred,w\n", "{1},1,1e16\n", 4), ["--weight", "w"], "1e15"),
    "notes": (rows("y_true,y_pred\n", "{1},1\n", 300_000), ["--notes", "data"], "1 MB"),
    "classes": (rows("y_true,y_pred\n", "c{0},c{0}\n", 20_001), [], "20,000"),
    "ids as labels": (rows("y_true,y_pred\n", "user{0},{1}\n", 300_000), [], "ids"),
    "models": (rows("model,y_true,y_pred\n", "m{0},{1},1\n", 51), ["--model", "model"], "50"),
    "groups": (rows("g,y_true,y_pred\n", "g{0},{1},1\n", 1001), ["--slice", "g"], "1,000"),
    "runs": (rows("model,seed,y_true,y_pred\n", "m{1},{0},{1},1\n", 1001), ["--seed", "seed"], "1,000"),
    "first line": (lambda path: path.write_bytes(b"x" * (40 << 20)), [], "16 MB"),
    "later line": (
        lambda path: path.write_bytes(b"y_true,y_pred\n" + b"1,0\n" * 999 + b"x" * (40 << 20)),
        [],
        "line 1001",
    ),
    "columns": (lambda path: path.write_bytes(b"1," * 200_000 + b"\n"), [], "100,000"),
    "name": (rows("y_true,y_pred\n", "a,a\n" + "b" * 2001 + ",a\n", 2), [], "2,000"),
    "nesting": (lambda path: path.write_bytes(b"[" * 1_000_000), [], "32 deep"),
    "inflation": (inflating, [], "200 times"),
    "sheet": (far_corner, [], "50,000,000"),
}


@pytest.mark.parametrize("case", CASES)
def test_limit(case):
    make, options, words = CASES[case]
    make(Path("data"))
    process = forked.start("build", "data", *options, stderr="errors")
    deadline = time.monotonic() + MOST_SECONDS
    while process.is_alive():
        with suppress(psutil.NoSuchProcess):  # It has just ended.
            if time.monotonic() > deadline or psutil.Process(process.pid).memory_info().rss > MOST_BYTES:
                process.kill()
        process.join(0.01)
    message = Path("errors").read_text(encoding="utf-8")
    assert process.exitcode == 2, message
    assert words in message


def test_long_json_lines_are_read_in_batches_and_as_a_stream(write, metrics, refusal, monkeypatch):
    truth, score = binary(0, 1500)
    rows = [
        {"y_true": int(t), "out": {"score": s}} | ({"late": "x"} if at > 900 else {})
        for at, (t, s) in enumerate(zip(truth, score, strict=True))
    ]
    lines = [json.dumps(row) + "\n" * (1 + (at == 5)) for at, row in enumerate(rows)]
    options = write("".join(lines), "log.jsonl"), "--score", "out.score", "--slice", "late"
    whole = numbers(metrics(*options))
    monkeypatch.setattr(json_lines, "BATCH_BYTES", 9000)
    for more in ([], ["--stream"]):
        assert numbers(metrics(*options, *more)) == pytest.approx(whole)
    lines[1200] = '{"y_true": 1, "out": {"score": "high"}}\n'
    assert "log.jsonl, line 1202, column 'out.score'" in refusal(write("".join(lines), "log.jsonl"), *options[1:])


def test_a_stray_cell_far_down_a_sheet(metrics, refusal, monkeypatch):
    grids, cells = [], excel._read_cells
    monkeypatch.setattr(excel, "_read_cells", lambda *given: grids.append(cells(*given)) or grids[-1])
    book = openpyxl.Workbook()
    for row in (["y_true", "y_pred"], ["a", "a"], ["b", "a"], ["b", "b"]):
        book.active.append(row)
    book.active["AV1000000"] = "stray"
    book.save("data.xlsx")
    assert metrics("data.xlsx")["rows"] == 3 and max(map(len, grids)) < 100
    book.active["A900000"] = "a"
    book.save("data.xlsx")
    assert "row 900000, column 'y_pred'" in refusal("data.xlsx")
