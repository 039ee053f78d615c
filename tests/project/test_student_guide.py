"""The student's guide quotes the page: each formula and each quoted name is on that of the example above it."""

import html
import re
import shlex
import shutil
from pathlib import Path

from helpers import EXAMPLES, ROOT


def text_of(markup):
    return html.unescape(re.sub("<[^>]*>", "", markup)).strip()


def test_the_page_shows_what_the_guide_says(run):
    shutil.copytree(EXAMPLES, "examples")
    guide = (ROOT / "docs/student.zh.md").read_text(encoding="utf-8")
    _, *parts = re.split(r"(?ms)^```(\w+)\n(.*?)^```", guide)
    formulas = []
    for language, block, prose in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        if language == "python":
            exec(block, {})
        for command in re.findall(r"(?m)^(?:\$ )?reportgen (build .*)", block):
            assert run(*shlex.split(command)).code == 0
        page = Path("report/index.html").read_text(encoding="utf-8")
        if language == "text":
            shown = [text_of(equation) for equation in re.findall(r'<span class="math">(.*?</b>)', page)]
            assert [line for line in block.splitlines() if line not in shown] == [], shown
            formulas += block.splitlines()

        names = {text_of(name) for name in re.findall(r"(?s)<(?:h3|th|a)\b.*?</(?:h3|th|a)>", page)}
        names |= set(re.findall(r'"script\.copy": ?"(.*?)"', page))
        quoted = re.findall("“(.*?)”", prose)
        assert [name for name in quoted if not any(name in each for each in names)] == []
    assert formulas
