"""Tables in Markdown are read as they would be shown, and no cell is lost."""

import pytest

HEADER = "| y_true | y_pred |\n|---|:-:|\n"
ROWS = "| cat | cat |\n| dog | cat |\n"


@pytest.mark.parametrize(
    ("cell", "label"),
    [
        ("**bird**", "bird"),
        ("*bird*", "bird"),
        ("`bird`", "bird"),
        ("__label__bird", "__label__bird"),
        ("big\\_bird", "big_bird"),
        ("big<br>bird", "big bird"),
        ("big&nbsp;bird", "big bird"),
        ("R&amp;D", "R&D"),
        ("<unk>", "<unk>"),
    ],
)
def test_a_cell_is_its_text_without_markup(cell, label, write, metrics):
    content = metrics(write(f"{HEADER}{ROWS}| {cell} | {cell} |\n", "data.md"))
    assert set(content["classes"]) == {"cat", "dog", label}


@pytest.mark.parametrize(
    "text",
    [
        f"Results:\n{HEADER}{ROWS}That is all.\n",
        f"```\n{HEADER}{ROWS}```\n",
        "".join(f"    {line}\n" for line in (HEADER + ROWS).splitlines()),
        "y_true | y_pred\n--- | ---\ncat | cat\ndog | cat\n",
    ],
)
def test_what_surrounds_a_table_is_no_row(text, write, metrics):
    content = metrics(write(text, "data.md"))
    assert (content["rows"], content["classes"]) == (2, ["cat", "dog"])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f"{HEADER}{ROWS}| cat | dog | cat |\n", "line 5: this row has 3 cells"),
        (f"{HEADER}{ROWS}| cat |\n", "line 5: this row has 1 cells"),
        (f"{HEADER}{ROWS}\n{HEADER}{ROWS}", "line 6: a second table"),
        (f"{HEADER}{ROWS}{HEADER}{ROWS}", "line 5: a second table"),
        (f"| y_true | y_pred |\n|---|\n{ROWS}", "line 2: this line does not fit"),
    ],
)
def test_a_table_that_would_lose_cells_is_refused(text, words, write, refusal):
    assert words in refusal(write(text, "data.md"))


def test_a_matrix_with_a_mistyped_rule_is_not_lost(write, metrics):
    matrix = "## {}\n\n| true | 0 | 1 |\n{}\n| 0 | 45 | 5 |\n| 1 | 10 | **40** |\n\n"
    text = matrix.format("svm", "|-|-|-|") + matrix.format("tree", "|-|-|")
    assert metrics(write(text, "data.md"))["models"] == ["svm", "tree"]


@pytest.mark.parametrize("table", [HEADER + ROWS, "| | cat | dog |\n|-|-|-|\n| cat | 4 | 5 |\n| dog | 1 | 9 |\n"])
def test_a_table_in_a_quoted_cell_is_text(table, write, metrics):
    content = metrics(write(f'y_true,y_pred,text\na,a,"See:\n{table}"\nb,a,none\nb,b,none\n'))
    assert (content["rows"], content["classes"]) == (3, ["a", "b"])
