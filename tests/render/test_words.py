"""The locales, rounding, and names that try to be more than text."""

import csv
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from browsing import draw_all
from helpers import ROOT, multiclass
from markdown_it import MarkdownIt
from pypdf import PdfReader

import reportgen
from reportgen.catalogue import METRICS
from reportgen.render import numbers
from reportgen.render.language import language
from reportgen.render.text import for_markdown

EN, ZH = language("en").sentences, language("zh").sentences


def test_the_locales_are_in_step():
    def places(sentences):
        return {key: set(re.findall(r"{(\w+)}", text)) for key, text in sentences.items() if not key.endswith("_one")}

    assert places(ZH) == places(EN)
    assert all(f"metric.{name}" in EN for name in METRICS)
    same = [key for key, text in ZH.items() if text == EN[key]]
    assert [key for key in same if re.search("[a-z]{4}", re.sub(r"{\w+}", "", ZH[key]))] == []


def test_every_assumption_has_a_sentence():
    source = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "reportgen").rglob("*.py"))
    kinds = set(re.findall(r'assumed\(\s*"(\w+)"', source))
    assert len(kinds) > 20
    assert {kind for kind in kinds if f"finding.assumed.{kind}" not in EN} == set()


def test_chinese_spaces_only_latin_values():
    say = language("zh")
    assert say("f_beta.always", model="svm") == "svm 在任何 β 下都领先。"
    assert say("f_beta.always", model="随机森林") == "随机森林在任何 β 下都领先。"


def test_rounding_fakes_nothing():
    decimals = {0.9996: ">0.999", 1: "1.000", 0.0004: "<0.001", 0: "0.000", -0.25: "−0.250"}
    assert {value: numbers.decimal(value) for value in decimals} == decimals
    assert [numbers.p_value(p, 0.05) for p in (0.04996, 0.5, 1e-9)] == ["0.04996", "0.500", "<0.001"]
    thresholds = {(0.75359, 4): "0.7535", (0.99999951, 7): "0.9999995", (-2.00001, 4): "−2.0001"}
    assert {pair: numbers.threshold(*pair) for pair in thresholds} == thresholds
    assert numbers.decimal(-0.0004) == "−0.0004"
    assert (numbers.percent(0.9999), numbers.difference(0.00004)) == (">99.9%", "+0.00004")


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
    assert run("publish", "report", "--to", "site").code == 0
    assert b"<img" not in Path("site/index.html").read_bytes()
