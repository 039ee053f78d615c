"""A stream parses its text once, and gives the same report where it cannot keep what it parsed."""

import errno
import tempfile
from pathlib import Path

import polars as pl
import pytest
from helpers import binary, numbers

from reportgen import evaluate_files
from reportgen.dataset.reading import kept_parts, parts
from reportgen.read import table

PARTS = 4


@pytest.fixture
def parsed(monkeypatch):
    """Write a file of four parts, and list each part as it is parsed."""
    monkeypatch.setattr(table, "_CHUNK_ROWS", 256)
    Path("scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(Path("scratch").absolute()))
    monkeypatch.setattr(kept_parts, "_MOUNTS", Path("mounts"))
    truth, score = binary(0, rows=1000)
    pl.DataFrame({"y_true": truth, "y_score": score}).write_csv("rows.csv")
    seen = []
    parse = parts._parse_part
    monkeypatch.setattr(parts, "_parse_part", lambda part, rules: seen.append(part) or parse(part, rules))
    return seen


def parses_of_stream(parsed, **options):
    """Count how often each part is parsed, and check the numbers and that no file is left."""
    streamed = evaluate_files("rows.csv", stream=True, **options).to_dict()
    parses = len(parsed) / PARTS
    assert numbers(streamed) == pytest.approx(numbers(evaluate_files("rows.csv", **options).to_dict()), abs=1e-9)
    assert not list(Path("scratch").iterdir())
    return parses


def test_text_is_parsed_once(parsed):
    assert parses_of_stream(parsed, prevalence=0.1) == 1


def test_rows_kept_under_earlier_rules_are_not_used(parsed):
    with Path("rows.csv").open("a") as stream:
        stream.write("NA,0.5\n")
    assert parses_of_stream(parsed, drop_missing=True) == 2


def test_a_disk_without_room_takes_nothing(parsed, monkeypatch):
    monkeypatch.setattr(kept_parts, "_SHARE_OF_FREE_DISK", 0)
    assert parses_of_stream(parsed) == 3


def test_a_disk_that_fills_up_only_costs_time(parsed, monkeypatch):
    write_bytes = Path.write_bytes

    def fail_on_third_file(path, data):
        if path.name == "2":
            raise OSError(errno.ENOSPC, "No space left on device")
        return write_bytes(path, data)

    monkeypatch.setattr(Path, "write_bytes", fail_on_third_file)
    assert parses_of_stream(parsed) == 3


def test_a_cleared_shelf_holds_on_to_its_folder():
    """Parts still look for their files there, and unpickle them. So nobody else may get to make that folder."""
    folder = Path("shelf")
    folder.mkdir()
    shelf = kept_parts.Shelf(folder, room=100)
    path = shelf.put(b"rows")
    assert path.read_bytes() == b"rows"

    shelf.clear()
    shelf.remove(path)
    assert shelf.put(b"rows") is None
    assert list(folder.iterdir()) == []


def test_a_temporary_folder_in_memory_takes_nothing(parsed):
    Path("mounts").write_text(f"disk / ext4 rw 0 0\ntmpfs {Path.cwd()} tmpfs rw 0 0\n")
    assert parses_of_stream(parsed) == 3
