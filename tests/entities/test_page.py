"""What a reader sees of entities: the matrix of types, the kinds of error, and the task's own words."""

import csv
import json
from pathlib import Path

import pytest

# Each sentence's true and predicted tags, and what becomes of its entities.
WORKED = [
    ("B-PER I-PER O B-LOC", "B-PER I-PER O B-LOC"),  # two are right
    ("B-PER O", "B-LOC O"),  # wrong type
    ("B-LOC I-LOC I-LOC", "B-LOC O B-LOC"),  # wrong boundary, in two pieces
    ("O B-PER", "O O"),  # missed
    ("O O", "B-PER O"),  # spurious
    ("B-PER", "O"),  # missed
]


def lines(**columns):
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    return "".join(json.dumps(row) + "\n" for row in rows)


@pytest.fixture
def worked(write):
    truth, pred = ([tags.split() for tags in side] for side in zip(*WORKED, strict=True))
    return write(lines(labels=truth, predictions=pred), "tagger.jsonl")


def exported(run, data, table):
    assert run("export", data, "--table", table, "-o", "table.csv").code == 0
    return list(csv.reader(Path("table.csv").read_text(encoding="utf-8-sig").splitlines()))


def test_the_exported_matrix_has_a_row_and_a_column_for_none(worked, run):
    assert [row[1:] for row in exported(run, worked, "matrix")] == [
        ["truth", "LOC", "PER", "(none)"],
        ["LOC", "1", "0", "1"],
        ["PER", "1", "1", "2"],
        ["(none)", "2", "1", ""],
    ]


def test_the_kinds_are_exported(worked, run):
    assert [row[1:] for row in exported(run, worked, "kinds")] == [
        ["right", "wrong_type", "wrong_boundary", "missed", "spurious", "predicted_wrong_boundary"],
        ["2", "1", "1", "2", "1", "2"],
    ]


def test_the_pages_shares_count_none(worked, run, visit):
    run("build", worked, "-o", "out")
    page = visit(Path("out/index.html"))

    def squares(shown):
        page.select_option("#matrix-shows", shown)
        return page.locator("#matrix td[data-n]").all_inner_texts()

    assert squares("row_shares") == ["50.0%", "50.0%", "25.0%", "25.0%", "50.0%", "66.7%", "33.3%"]
    assert squares("column_shares") == ["25.0%", "33.3%", "25.0%", "50.0%", "66.7%", "50.0%", "50.0%"]
