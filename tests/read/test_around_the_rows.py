"""Summaries, units and fences are left out. An example never is."""

from pathlib import Path

import openpyxl
import pytest
from helpers import assumed, value

HEADER = "id,y_true,y_pred,confidence"


def rows(count=40):
    """Make rows of which three in four are right."""
    return [
        f"{row},{['cat', 'dog'][row % 2]},{['cat', 'dog'][row % 4 > 0]},0.{600 + row % 397}" for row in range(count)
    ]


def saved(lines, kind="csv"):
    name = f"data.{kind}"
    if kind == "xlsx":
        book = openpyxl.Workbook()
        for line in lines:
            book.active.append([cell or None for cell in line.split(",")])
        book.save(name)
        return name
    if kind == "md":
        lines = [f"| {line.replace(',', ' | ')} |" for line in lines if line]
        lines.insert(1, "|---" * 4 + "|")
    Path(name).write_text("\n".join(lines) + "\n", encoding="utf-8")
    return name


@pytest.mark.parametrize("kind", ["csv", "md", "xlsx"])
@pytest.mark.parametrize(
    "summary",
    [
        ["Accuracy: 0.75"],
        ["Total,40,30,"],
        ["", "mean,,,0.62", "std,,,0.01"],
        ["Summary:,Accuracy: 0.75,Correct: 30/40"],
        ["准确率：75%"],
        ["Accuracy,0.75,F1,0.73,AUC,0.5"],
    ],
)
def test_a_summary_is_left_out(summary, kind, metrics):
    content = metrics(saved([HEADER, *rows(), *summary], kind))
    assert (content["rows"], value(content, "accuracy")) == (40, 0.75)
    assert "summary_lines" in assumed(content)


@pytest.mark.parametrize("count", [256, 508, 512, 1000])
def test_a_summary_under_a_stream_of_any_length(count, metrics):
    summary = ["-----", "Accuracy: 0.75", "F1 = 0.73", "", "Written by evaluate.py", "Done in 3 s"]
    content = metrics(saved([HEADER, *rows(count), *summary]), "--stream")
    assert (content["rows"], value(content, "accuracy")) == (count, 0.75)


@pytest.mark.parametrize("last", ["Accuracy: 0.75", "Accuracy,0.75"])
def test_a_summary_under_labels_is_no_class(last, metrics):
    content = metrics(saved(["y_true,y_pred", *["cat,cat", "dog,cat"] * 5, last]))
    assert (content["rows"], content["classes"]) == (10, ["cat", "dog"])


@pytest.mark.parametrize("kind", ["csv", "md", "xlsx"])
def test_units_are_left_out(kind, metrics):
    content = metrics(saved([HEADER, "#,-,-,(0-1)", *rows()], kind))
    assert (content["rows"], content["classes"]) == (40, ["cat", "dog"])
    assert "units_row" in assumed(content)


@pytest.mark.parametrize(
    ("header", "row", "cut"),
    [
        ("id,y_true,y_pred", "{},cat,dog", "40,ca"),
        ("y_true,y_pred,id", "sea lion,dog,{}", "sea l"),
        ("y_true,y_pred,id", "cat,dog,{}", "zebra"),
        ("text,y_true,y_pred", "Review {},cat,dog", "Overall: a fine fil"),
    ],
)
def test_a_file_that_is_cut_short_is_refused(header, row, cut, write, refusal):
    words = refusal(write("\n".join([header, *map(row.format, range(40)), cut])))
    assert "line 42" in words and "cut short" in words


def test_a_short_row_among_the_others_is_not_called_a_cut(refusal):
    words = refusal(saved([HEADER, *rows(), "40,cat", *rows()]))
    assert "line 42" in words and "cut short" not in words


def test_an_example_that_starts_like_a_summary_stays(metrics):
    lines = ["text,y_true,y_pred", *(f"Review {row},good,{['good', 'bad'][row % 2]}" for row in range(9))]
    assert metrics(saved([*lines, "Total: 5 stars,bad,good"]))["rows"] == 10
    assert metrics(saved(["y_true,y_pred", *["good,good", "poor,good"] * 4, "average,good"]))["rows"] == 9


@pytest.mark.parametrize(
    ("above", "below"),
    [
        ("```csv\n", "```\n"),
        ("# Results\n\nHere they are, as asked:\n\n```\n", "```\n\nThat is all, I think.\n"),
        ("```python\nrun(y_true, y_pred)\n```\n~~~csv\n", "~~~"),
    ],
)
def test_csv_in_a_fence(above, below, write, metrics):
    content = metrics(write(above + "\n".join([HEADER, *rows(), below]), "data.md"))
    assert (content["rows"], value(content, "accuracy")) == (40, 0.75)


@pytest.mark.parametrize("name", ["data.jsonl", "data.md"])
def test_json_in_a_fence(name, write, metrics):
    text = '```json\n{"y_true": 1, "y_pred": 1}\n{"y_true": 0, "y_pred": 1}\n```\n'
    assert value(metrics(write(text, name)), "accuracy") == 0.5


def test_a_second_fenced_table_is_refused(write, refusal):
    assert "line 7: a second table" in refusal(write("```csv\ny_true,y_pred\na,a\nb,a\n```\n" * 2))


def test_a_fence_in_a_cell_is_text(write, metrics):
    assert metrics(write('y_true,y_pred,text\na,a,"See\n```csv\nx,y\n```\n"\nb,a,none\n'))["rows"] == 2


@pytest.mark.parametrize("form", ["{:.0E}", "{:.2E}", "{:.18e}"])
def test_labels_in_scientific_notation(form, write, metrics):
    content = metrics(write({"y_true": [form.format(label) for label in (0, 1, 1, 10)], "y_pred": [0, 1, 0, 10]}))
    assert (content["classes"], value(content, "accuracy")) == (["0", "1", "10"], 0.75)


def test_units_over_labels_alone(metrics):
    content = metrics(saved(["y_true,y_pred", "(label),(label)", *["cat,cat", "dog,cat"] * 5]))
    assert (content["rows"], content["classes"]) == (10, ["cat", "dog"])


def test_a_summary_may_end_in_a_line_that_would_fit(metrics):
    examples = [f"{row},{row % 2},{row % 3 % 2}" for row in range(40)]
    assert metrics(saved([",y_true,y_pred", *examples, "mean,0.5,0.33", "min,0,0", "max,1,1"]))["rows"] == 40
