"""The manual's examples run, its links lead somewhere, and its reference is complete."""

import re
import shlex
import shutil
import subprocess
import warnings
from pathlib import Path

import pytest
from helpers import EXAMPLES, ROOT

from reportgen.catalogue import METRICS
from reportgen.options.all_options import OPTIONS
from reportgen.render import pdf
from reportgen.words.messages import flag

PAGES = [*ROOT.glob("README*.md"), *sorted((ROOT / "docs").glob("*.md")), EXAMPLES / "README.md"]


def blocks(page):
    return re.findall(r"(?ms)^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"))


@pytest.fixture
def checkout(git_program):
    shutil.copytree(EXAMPLES, "examples")
    for words in (["init", "-q", "--bare", "remote.git"], ["init", "-q"], ["remote", "add", "origin", "remote.git"]):
        subprocess.run([git_program, *words], check=True)


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if re.search("(?m)^(reportgen |import )", page.read_text(encoding="utf-8"))],
    ids=lambda page: page.name,
)
def test_the_examples_run(page, checkout, run, write, pango, monkeypatch):
    # Laying pages out is slow, and `test_pdf.py` tests it. Here each PDF is prepared in full, and one line is typeset.
    typeset = pdf._typeset
    monkeypatch.setattr(pdf, "_typeset", lambda html, font: typeset(f"<p>{len(html)}</p>", font))
    names, ran = {}, 0
    for language, text in blocks(page):
        if language == "python":
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Removed report|已删除")  # the PDF of the page's earlier example
                exec(text, names)
            ran += 1
        commands = [
            shlex.split(line, comments=True)[1:]
            for line in text.splitlines()
            if language == "sh" and line.startswith("reportgen ")
        ]
        if language == "toml":
            commands = [["build", "examples/breast_cancer.csv", "--config", write(text, "shown.toml")]]
        for command in commands:
            outcome = run(*command)
            assert outcome.code == 0, (command, outcome.err)
            ran += 1
    assert ran


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for link in re.findall(r"\]\(([^)]+)\)", page.read_text(encoding="utf-8")):
        target, _, anchor = link.partition("#")
        path = Path(page.parent, target or page.name)
        assert path.exists(), target
        headings = re.findall(r"(?m)^#+ (.*)", path.read_text(encoding="utf-8")) if anchor else []
        assert not anchor or anchor in [
            re.sub(r"[^\w-]", "", heading.lower().replace(" ", "-")) for heading in headings
        ]


def test_the_reference_names_every_option_and_metric():
    text = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
    assert [name for name in OPTIONS if not re.search(rf"`{flag(name)}[ `]", text)] == []
    assert [name for name in METRICS if f"`{name}`" not in text] == ["f"]


def test_the_files_that_the_guide_for_contributors_names_exist():
    text = (ROOT / "docs/contributing.md").read_text(encoding="utf-8")
    named = set(re.findall(r"`([\w/]+\.(?:py|js|toml))`", text)) - {"templates/locales/en/messages/SUBJECT.toml"}
    files = [path for folder in ("reportgen", "templates", "tests") for path in (ROOT / folder).rglob("*.*")]
    paths = [path.as_posix() for path in [*files, *ROOT.glob("*.*")]]
    assert len(named) > 30
    assert [name for name in named if not any(path.endswith(f"/{name}") for path in paths)] == []
