"""The locales, rounding, and names that try to be more than text."""

import csv
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from browsing import draw_all
from helpers import EXAMPLES, multiclass
from markdown_it import MarkdownIt
from pypdf import PdfReader

import reportgen
from reportgen.render.wording.language import language
from reportgen.words.text import for_markdown


def test_chinese_spaces_only_latin_values():
    say = language("zh")
    assert say("f_beta.always", model="svm") == "svm 在任何 β 下都领先。"
    assert say("f_beta.always", model="随机森林") == "随机森林在任何 β 下都领先。"


def test_the_chinese_key_of_the_matrix_is_true_of_its_table(visit):
    # Of 5 true positives 4 are found, among 8 alarms.
    report = reportgen.evaluate([1] * 5 + [0] * 5, [1, 1, 1, 1, 0] * 2, lang="zh")
    page = visit(report.save(sections="matrix"))
    key = page.inner_text("#matrix .intro")
    positive_row, negative_row, margin_row = (
        row.locator("td").all_inner_texts() for row in page.locator(".matrix tbody tr").all()
    )

    assert "每行是真实情况，每列是预测结果" in key
    assert [cell.split()[0] for cell in positive_row[:2] + negative_row[:2]] == ["4", "1", "4", "1"]
    assert "横向看是召回率" in key
    assert "召回率" in page.inner_text(".matrix thead .margin")
    assert positive_row[-1] == "0.800"
    assert "纵向看是查准率" in key
    assert "查准率" in page.inner_text(".matrix tr.margin th")
    assert margin_row[0] == "0.500"


HOSTILE = [
    "</script><img src=x onerror=alert(1)>", "a.b[0]", "constructor", "__proto__", "=1+1", "x\x01\x1b[31m\uffff\u202e",
    "😀" * 200, "{{ 7*7 }} {x}", "[link](http://a.invalid) | *b* `c` @all", "back\\slash 'q\" &amp;",
]  # fmt: skip


@pytest.mark.parametrize(
    "text", [*HOSTILE[:5], *HOSTILE[6:], "_a_ b_c", "1. x", "# y", "- z", "![i](u)", "[a]: b", "$x$ ~~y~~"]
)
def test_markdown_shows_text_as_it_is(text):
    (_, inline, _) = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(for_markdown(text))
    assert [(token.type, token.content.replace("\u200b", "")) for token in inline.children] == [("text", text)]


@pytest.mark.filterwarnings("ignore:No font here")
def test_hostile_names_stay_text_in_every_output(visit, run, pango):
    names = np.array(HOSTILE)
    truth, scores = multiclass(0, classes=len(names))
    models = {name: scores ** (at + 1) for at, name in enumerate(HOSTILE[k] for k in (0, 2, 5, 6))}
    groups = {HOSTILE[1]: names[np.arange(len(truth)) % len(names)]}
    report = reportgen.evaluate(
        names[truth], y_score=models, classes=names, slice=groups, show=groups, title=HOSTILE[0], gate="f1[=1+1]>=1"
    )
    page = visit(report.save(pdf=True))
    assert set(reportgen.load("report").to_dict()["classes"]) == set(HOSTILE)

    draw_all(page)
    assert (page.title(), page.locator("img").count()) == (HOSTILE[0], 0)
    assert {"a.b[0]", "constructor", "__proto__"} <= set(page.locator(".chart.groups text").all_text_contents())
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    with Path("report/metrics.csv").open(encoding="utf-8-sig", newline="") as stream:
        assert "'=1+1" in {row["class"] for row in csv.DictReader(stream)}
    assert "<img" not in MarkdownIt().render(Path("report/summary.md").read_text(encoding="utf-8"))
    assert HOSTILE[0] in " ".join(PdfReader("report/report.pdf").pages[0].extract_text().split())
    outcome = run("check", "report", "--junit", "junit.xml")
    assert "\x1b" not in outcome.out + outcome.err + run("metrics", "report").out
    assert HOSTILE[0] in {case.get("classname") for case in ElementTree.parse("junit.xml").iter("testcase")}
    Path("report/report.pdf").unlink()  # Or it would be typeset again.
    assert run("publish", "report", "--to", "site").code == 0
    assert b"<img" not in Path("site/index.html").read_bytes()


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("y_true,y_prob\n1,0.5\n0,0.4\n1,0.2\n0,0.1\n1,高\n", "data.csv 第 6 行，列 'y_prob'：'高' 不是数字。"),
        ("y_true,y_pred\n猫,狗\n狗,\n猫,猫\n", "data.csv 第 3 行，列 'y_pred'：缺少取值。请补上，或用 --drop-missing"),
        ("y_true,y_pred\n猫,狗\n猫,猫\n狗,狗\n狗,狗,狗\n", "第 5 行：这一行有 3 个单元格"),
        ("甲,乙,丙\n1.5,2.5,3.5\n2.5,1.1,0.2\n", "无法判断哪一列是真实标签"),
        ("", "文件是空的"),
        (b"%PDF-1.7", "这是 PDF 文件"),
    ],
)
def test_refusals_are_in_the_report_s_language(write, refusal, content, said):
    chinese = refusal(write(content), "--lang", "zh")
    assert chinese.startswith("错误：") and said in chinese
    assert not re.search(r"[a-z]+ [a-z]+ [a-z]+", chinese)
    assert refusal("data.csv").startswith("Error: data.csv")


def test_python_s_refusals_follow_the_language_of_the_call():
    for lang, said in (("zh", "各列长度不同"), (None, "the columns differ in length")):
        with pytest.raises(reportgen.InputError, match=said):
            reportgen.evaluate([0, 1], [0], lang=lang)


def test_bands_of_a_number_keep_their_order(run):
    out = run("metrics", EXAMPLES / "breast_cancer.csv", "--slice", "symmetry").out
    assert re.findall(r"(?m)^([≤(>]) ?(0\.\d+)", out) == [
        ("≤", "0.162"),
        ("(", "0.162"),
        ("(", "0.179"),
        (">", "0.196"),
    ]


@pytest.mark.parametrize(
    ("is_ordered", "expected"), [(True, ["≤ 9", "middle", "top"]), (False, ["top", "middle", "≤ 9"])]
)
def test_slices_are_weakest_first_unless_their_column_has_an_order(run, is_ordered, expected):
    names = ["≤ 9", "middle", "top"]
    truth = np.arange(300) % 2
    is_wrong = np.arange(300) % 100 < np.repeat([10, 20, 30], 100)
    size = pl.Series(np.repeat(names, 100).tolist(), dtype=pl.Enum(names) if is_ordered else pl.String)
    pl.DataFrame({"y_true": truth, "y_pred": truth ^ is_wrong, "size": size}).write_parquet("data.parquet")

    out = run("metrics", "data.parquet", "--slice", "size").out

    assert re.findall(r"(?m)^(≤ 9|middle|top) ", out) == expected


def test_bands_come_from_the_first_file_that_has_numbers(write, metrics):
    labels = {"y_true": [0, 1] * 20, "y_pred": [0, 1, 1, 1] * 10}
    write(labels | {"age": [""] * 40}, "a.csv")
    write(labels | {"age": range(1, 41)}, "b.csv")
    estimates = metrics("a.csv", "b.csv", "--slice", "age")["estimates"]
    groups = {each["group"] for each in estimates if each["model"] == "b" and each.get("group")}
    assert groups == {"≤ 10", "(10, 20]", "(20, 30]", "> 30"}


def test_a_p_value_stays_on_one_line(three_models):
    assert "p\u00a0=\u00a00.831" in three_models.save("report").read_text(encoding="utf-8")
