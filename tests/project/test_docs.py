"""The manual's examples run and print what it shows, its links lead somewhere, and its reference is complete.

Run this file as a script, with the pages or with none for all, to write the real output into their `console` blocks.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import warnings
from pathlib import Path

import console_blocks
import pytest

from reportgen.catalogue import METRICS
from reportgen.options.all_options import OPTIONS
from reportgen.render import pdf
from reportgen.words.messages import flag

ROOT = Path(__file__).resolve().parents[2]  # `helpers` is out of reach when this file runs as a script.
EXAMPLES = ROOT / "examples"
PAGES = [*sorted(ROOT.glob("README*.md")), *sorted((ROOT / "docs").rglob("*.md")), EXAMPLES / "README.md"]
REWRITE = "REPORTGEN_REWRITE_DOCS"


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def blocks(page):
    return re.findall(r"(?ms)^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"))


def has_examples(page):
    return any(can_run(language, text) for language, text in blocks(page))


def can_run(language, text):
    if language == "console":
        return console_blocks.can_run(text)
    if language == "sh":
        return bool(re.search("(?m)^reportgen ", text))
    return language in ("python", "toml")


def replace_block(page, old, new):
    text = page.read_text(encoding="utf-8")
    page.write_text(text.replace(f"```console\n{old}```", f"```console\n{new}```", 1), encoding="utf-8")


@pytest.fixture
def checkout(page, git_program):
    """Make a repository with the examples. The hundreds of pictures are copied only for a page that names them."""
    shows_pictures = "examples/pictures" in page.read_text(encoding="utf-8")
    shutil.copytree(EXAMPLES, "examples", ignore=None if shows_pictures else shutil.ignore_patterns("pictures"))
    for words in (["init", "-q", "--bare", "remote.git"], ["init", "-q"], ["remote", "add", "origin", "remote.git"]):
        subprocess.run([git_program, *words], check=True)


@pytest.mark.parametrize("page", list(filter(has_examples, PAGES)), ids=name_of)
def test_the_examples_run(page, checkout, run, write, pango, monkeypatch):
    # Laying pages out is slow, and `test_pdf.py` tests it. Here each PDF is prepared in full, and one line is typeset.
    typeset = pdf._typeset
    monkeypatch.setattr(pdf, "_typeset", lambda html, fetcher: typeset(f"<p>{len(html)}</p>", fetcher))
    names, ran = {}, 0
    terminal, stale = console_blocks.Terminal(run), []
    for language, text in blocks(page):
        if language == "console" and console_blocks.can_run(text):
            current, complaints = console_blocks.replay(text, terminal, rewrite=REWRITE in os.environ)
            if REWRITE in os.environ and current != text:
                replace_block(page, text, current)
            stale += complaints
            ran += 1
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
    if stale:
        advice = f"{name_of(page)} is out of date. Run tests/project/test_docs.py; mend blocks with cuts by hand."
        pytest.fail("\n\n".join([advice, *stale]), pytrace=False)


@pytest.mark.parametrize(
    ("shown", "agrees"),
    [
        (["a", "b", "on 1999-12-31"], True),
        (["a", "..."], True),
        (["...", "b", "..."], True),
        (["a", "b"], False),
        (["b", "..."], False),
        (["...", "b", "...", "a", "..."], False),
        ([".", "..."], False),
        ([], False),
    ],
)
def test_shown_output_may_differ_only_by_cuts_and_dates(shown, agrees):
    assert console_blocks.agrees(shown, ["a", "b", "on 2025-03-31"]) == agrees


@pytest.mark.parametrize("page", PAGES, ids=name_of)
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
    folders = ("reportgen", "templates", "tests", "wheel_build")
    files = [path for folder in folders for path in (ROOT / folder).rglob("*.*")]
    paths = [path.as_posix() for path in [*files, *ROOT.glob("*.*")]]
    assert len(named) > 30
    assert [name for name in named if not any(path.endswith(f"/{name}") for path in paths)] == []


if __name__ == "__main__":
    os.environ[REWRITE] = "1"
    pages = [Path(page).resolve() for page in sys.argv[1:]] or PAGES
    tests = [f"{__file__}::test_the_examples_run[{name_of(page)}]" for page in pages if has_examples(page)]
    sys.exit(pytest.main(["-q", *tests]) if tests else "These pages have no examples to run.")
