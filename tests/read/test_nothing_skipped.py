"""Files in which a careless reader would lose rows, or merge or invent values."""

import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from helpers import assumed, value

from reportgen.pipeline import evaluation
from reportgen.read.formats import text_index

ROWS = "y_true,y_pred\n" + "a,a\nb,a\nb,b\n"


def workbook(rows, name="data.xlsx"):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(name)
    return name


def edited(name, old, new, member="xl/worksheets/sheet1.xml"):
    with zipfile.ZipFile(name) as archive:
        members = {each: archive.read(each) for each in archive.namelist()}
    assert old in members[member]
    members[member] = members[member].replace(old, new)
    with zipfile.ZipFile(name, "w") as archive:
        for each, content in members.items():
            archive.writestr(each, content)
    return name


@pytest.mark.parametrize("rows", [20, 900])
@pytest.mark.parametrize("mark", ["\t", ","])
def test_bare_quotes_swallow_no_rows(rows, mark, write, metrics):
    texts = ["plain"] * rows
    texts[3], texts[7], texts[-4] = '"Fine leaf', '"quoted"', 'a board of 12"'
    lines = [mark.join([text, "ab"[at % 2], "ab"[at % 4 > 0]]) for at, text in enumerate(texts)]
    content = metrics(write("\n".join([mark.join(["text", "y_true", "y_pred"]), *lines])))
    assert (content["rows"], value(content, "accuracy")) == (rows, 0.75)
    assert "bare_quotes" in assumed(content)


def test_a_cell_with_line_breaks_stays_one(write, metrics):
    content = metrics(write('y_true\ty_pred\ttext\na\ta\t"one\ntwo"\nb\ta\tthree\n'))
    assert (content["rows"], "bare_quotes" in assumed(content)) == (2, False)


def test_text_cells_that_look_like_one_number_stay_apart(metrics):
    rows = [["1.10", "1.1"], ["1.1", "1.1"], ["038.9", "38.9"], [38.9, 38.9]]
    content = metrics(workbook([["y_true", "y_pred"], *rows * 3]))
    assert (sorted(content["classes"]), value(content, "accuracy")) == (["038.9", "1.1", "1.10", "38.9"], 0.5)


@pytest.mark.parametrize(("cell", "words"), [("#DIV/0!", "#DIV/0!"), ("#N/A", "#N/A"), ("=30+10", "no stored result")])
def test_a_faulty_cell_is_no_zero_and_no_class(cell, words, refusal):
    matrix = refusal(workbook([["actual", "cat", "dog"], ["cat", cell, 10], ["dog", 5, 45]]))
    assert "row 2, column 'cat'" in matrix and words in matrix
    labels = refusal(workbook([["y_true", "y_pred"], ["cat", "cat"], ["dog", cell], ["dog", "dog"]]))
    assert "row 3, column 'y_pred'" in labels and words in labels


def test_only_a_computed_formula_counts(metrics, refusal):
    def with_result(result):
        name = workbook([["actual", "cat", "dog"], ["cat", "=30+10", 10], ["dog", 5, 45]])
        sheet = zipfile.ZipFile(name).read("xl/worksheets/sheet1.xml")
        return edited(name, b"<v />" if b"<v />" in sheet else b"<v></v>", b"<v>%d</v>" % result)

    assert metrics(with_result(40))["rows"] == 100
    assert "no stored result" in refusal(with_result(0))
    assert metrics(edited(with_result(0), b'fullCalcOnLoad="1"', b"", "xl/workbook.xml"))["rows"] == 60


def test_a_linked_part_is_read_and_a_broken_one_refused(write, metrics, refusal):
    write(ROWS, "parts/fold=1/part-0.csv")
    write("y_true,y_pred\na,b\n", "elsewhere/part-0.csv")
    Path("parts/fold=2").symlink_to(Path("elsewhere").absolute())
    assert metrics("parts")["rows"] == 4
    for link, target in (("parts/fold=1/part-1.csv", "gone.csv"), ("parts/fold=1/fold=3", "..")):
        Path(link).symlink_to(target)
        assert f"{link}: this link leads nowhere" in refusal("parts")
        Path(link).unlink()
    assert "part-2.parquet: this part is empty" in refusal(Path(write("", "parts/part-2.parquet")).parent)


def test_what_a_folder_holds_besides_its_parts_is_named(write, run):
    for name, content in {"a.csv": ROWS, "b.csv": "", "c.feather": "x", "more/d.csv": ROWS, "_SUCCESS": ""}.items():
        write(content, f"parts/{name}")
    assert "Not read in parts: “b.csv”, “c.feather” and “more”." in run("metrics", "parts").err


@pytest.mark.parametrize("options", [[], ["--stream"]])
def test_a_file_that_changes_while_it_is_read(options, write, refusal, monkeypatch):
    analyse = evaluation.evaluate_dataset

    def with_a_writer(*arguments):
        write(ROWS + "a,b\n")
        return analyse(*arguments)

    monkeypatch.setattr(evaluation, "evaluate_dataset", with_a_writer)
    assert "data.csv: the file changed while it was read" in refusal(write(ROWS), *options)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n", "git lfs pull"),
        ("/annex/objects/SHA256E-s12--4d7a.csv\n", "git annex get"),
        ("\n<!DOCTYPE html>\n<html><body>a,b</body></html>", "a web page"),
    ],
)
def test_a_stand_in_for_the_data_is_named(content, words, write, refusal):
    assert words in refusal(write(content))


def test_gbk_that_is_also_valid_utf8(write, metrics):
    content = ("y_true,y_pred\n" + "违约,违约\n未违约,违约\n" * 9).encode("gbk")
    assert content.decode()
    assert sorted(metrics(write(content), "--encoding", "gbk")["classes"]) == ["未违约", "违约"]


@pytest.mark.parametrize("block_bytes", [50, 1 << 20])
@pytest.mark.parametrize("inch_marks", [[10], [10, 60], [10, 270]])
def test_an_inch_mark_beside_quoted_cells_loses_no_rows(inch_marks, block_bytes, write, metrics, monkeypatch):
    monkeypatch.setattr(text_index, "BLOCK_BYTES", block_bytes)
    texts = ['5" disk' if at in inch_marks else "plain" for at in range(300)]
    texts[3], texts[20], texts[255] = '"a, b"', '"""so""\n' + "long\n" * 20 + '"""', ' "two\nlines"'
    lines = [f"{text},{'ab'[at % 2]},{'ab'[at % 4 > 0]}" for at, text in enumerate(texts)]
    content = metrics(write("\n".join(["text,y_true,y_pred", *lines, "Accuracy: 0.75"])))
    assert (content["rows"], value(content, "accuracy")) == (300, 0.75)


def test_quoted_labels_beside_bare_quotes_are_the_same_classes(write, metrics):
    content = metrics(write('text\ty_true\ty_pred\n"Fine" leaf\t"a"\ta\nplain\t"b"\ta\n'))
    assert (content["classes"], value(content, "accuracy")) == (["a", "b"], 0.5)


def test_text_that_starts_like_zlib(write, metrics):
    assert metrics(write("text,y_true,y_pred\nx^2+1,a,a\nx^3,b,a\n"))["rows"] == 2


@pytest.mark.parametrize(
    "content",
    [
        "| y_true | y_pred | y_pred |\n|-|-|-|\n| a | a | b |\n| b | b | a |\n",
        '{"columns": ["y_true", "y_pred", "y_pred"], "data": [["a", "a", "b"], ["b", "b", "a"]]}',
    ],
)
def test_a_name_that_is_there_twice_is_refused(content, write, refusal):
    assert "more than once" in refusal(write(content, "data.txt"))


def test_a_matrix_in_the_split_orient_keeps_its_rows_names(write, metrics):
    text = '{"columns": ["cat", "dog"], "index": ["dog", "cat"], "data": [[5, 40], [45, 10]]}'
    assert value(metrics(write(text, "matrix.json")), "accuracy") == 0.85


def test_parts_that_order_their_classes_differently_are_refused(refusal):
    Path("parts").mkdir()
    for part, classes in enumerate([["a", "b", "c"], ["c", "b", "a"]]):
        np.savez(f"parts/{part}.npz", y_true=classes * 2, probs=np.tile(np.eye(3), (2, 1)), classes=classes)
    assert "the same classes in the same order" in refusal("parts")


def test_a_partition_of_nulls_is_no_class(write, refusal):
    for label in ("a", "b", "__HIVE_DEFAULT_PARTITION__"):
        write("y_pred\na\nb\n", f"parts/y_true={label}/part-0.csv")
    assert "line 2, column 'y_true'" in refusal("parts")


def test_an_array_of_three_dimensions_is_named_as_unused(run):
    np.savez("data.npz", y_true=[0, 1, 1], y_pred=[0, 1, 0], draws=np.ones((3, 5, 2)))
    assert "Not used: “draws”" in run("metrics", "data.npz").err


@pytest.mark.parametrize(
    ("names", "classes"),
    [
        ("1 star\n2 stars\n3 stars\n", {"1 star", "2 stars", "3 stars"}),
        ("2 owl\n0 cat\n1 dog\n", {"cat", "dog", "owl"}),
    ],
)
def test_names_that_start_with_a_number_stay_apart(names, classes, write, metrics):
    content = metrics(write("y_true,y_pred\n0,0\n1,2\n2,2\n"), "--names", write(names, "names.txt"))
    assert set(content["classes"]) == classes


@pytest.mark.parametrize(
    ("cell", "labels"),
    [
        ("['big dog', 1]", ["1", "big dog"]),
        ("[cat, 'big dog', owl]", ["big dog", "cat", "owl"]),
        ("['big dog', None, nan]", ["big dog"]),
        ("[('big dog', 1), ('cat', 0.5)]", ["big dog", "cat"]),
    ],
)
def test_a_list_may_quote_only_some_of_its_labels(cell, labels, write, metrics):
    content = metrics(write(f"y_true;y_pred\n{cell};{cell}\n[];['big dog']\n"), "--task", "multilabel")
    assert content["classes"] == labels


def test_apostrophes_in_a_list_of_labels_are_no_quotes(write, metrics):
    content = metrics(write("y_true;y_pred\n[men's, women's];[men's]\n[kids];[kids, women's]\n"))
    assert content["classes"] == ["kids", "men's", "women's"]
