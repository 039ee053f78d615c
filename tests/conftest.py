import gc
import json
import os
import sys
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest
import typer.main
from helpers import EXAMPLES, csv_text, lacking, program
from tabs import Tabs

import reportgen
from reportgen.cli.main import main
from reportgen.errors import EnvironmentProblem
from reportgen.render.pdf import load_weasyprint

# The headless shell is the same engine without the browser's windows, and opens a page in half the time.
CHROMIUMS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


def pytest_addoption(parser):
    parser.addoption("--browser", choices=["firefox", "webkit"], help="run only the tests of pages, in this browser")


def pytest_collection_modifyitems(config, items):
    items[:] = [item for item in items if is_for(config.getoption("browser"), item)]


def is_for(other_browser, item):
    """Tell whether a test belongs to the run in another browser, or with None to the usual run."""
    if item.get_closest_marker("webkit"):
        return other_browser == "webkit"
    if other_browser == "firefox":
        return "browser" in item.fixturenames and not item.get_closest_marker("chromium_only")
    return other_browser is None


def pytest_configure():
    """Set up the workers, and the commands that they start."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Or each of a hundred commands compiles the package again.
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # The workers already keep every core busy.
    os.environ.setdefault("POLARS_MAX_THREADS", "1")
    os.environ["COLUMNS"] = "80"  # The summary is wrapped to the terminal.
    gc.set_threshold(50_000)  # A worker holds many libraries, and each full collection walks them all.
    typer.main.get_command = cache(typer.main.get_command)  # Or each of thousands of runs builds every flag again.


def pytest_collection_finish():
    gc.freeze()  # All that has been imported stays, so no collection need look at it.


@pytest.fixture(scope="session", autouse=True)
def separate_cache(tmp_path_factory):
    """Use a cache that the workers share, apart from the user's."""
    base = tmp_path_factory.getbasetemp()
    os.environ["REPORTGEN_CACHE"] = str((base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "cache")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(monkeypatch, capsys):
    """Run the command in this process."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["reportgen", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return Outcome(ended.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def metrics(run):
    def metrics(*arguments):
        outcome = run("metrics", *arguments, "--format", "json", "--debug")
        assert outcome.code == 0, outcome.err
        return json.loads(outcome.out)

    return metrics


@pytest.fixture
def refusal(run):
    def refusal(*arguments, command="metrics"):
        outcome = run(command, *arguments)
        assert (outcome.code, outcome.out) == (2, ""), outcome.err
        return outcome.err

    return refusal


@pytest.fixture
def write():
    """Write text, bytes or a dict of columns, and return the file's name."""

    def write(content, name="data.csv"):
        content = csv_text(content) if isinstance(content, dict) else content
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    return write


@pytest.fixture(scope="session")
def three_models():
    options = {"slice": "symmetry", "show": "id", "target": "recall>=0.98", "cost_fn": 5, "gate": "roc_auc>=0.9"}
    return reportgen.evaluate_files(EXAMPLES / "breast_cancer.csv", **options)


@pytest.fixture(scope="session")
def pango():
    try:
        load_weasyprint()
    except EnvironmentProblem as error:
        lacking("Pango", str(error))


@pytest.fixture(scope="session")
def git_program():
    return program("git", remedy="sudo apt install git")


@pytest.fixture(scope="session")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="session")
def browser(pytestconfig, downloads):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        if pytestconfig.getoption("browser") == "firefox":
            path = program("firefox-esr", "firefox", remedy="sudo apt install firefox-esr")
            # This channel drives an ordinary Firefox, where the default wants Playwright's patched one.
            yield playwright.firefox.launch(
                channel="moz-firefox",
                executable_path=path,
                downloads_path=downloads,
                # Playwright loses a page that Back restores from memory.
                firefox_user_prefs={"browser.sessionhistory.max_total_viewers": 0},
            )
        else:
            path = program(*CHROMIUMS, remedy="sudo apt install chromium-headless-shell")
            # A page lives for seconds, so optimising its scripts costs more than it saves.
            flags = ["--js-flags=--no-opt --no-maglev --single-threaded-gc", "--disable-smooth-scrolling"]
            yield playwright.chromium.launch(executable_path=path, downloads_path=downloads, args=flags)


@pytest.fixture(scope="session")
def tabs(browser):
    return Tabs(browser)


@pytest.fixture
def visit(tabs):
    """Open a page. At the end, it must have logged nothing and asked for nothing outside its own site."""
    complaints = []

    def visit(address, allowed=None, **settings):
        address = address.resolve().as_uri() if isinstance(address, Path) else address
        page, local = at_end.enter_context(tabs.blank(**settings)), (allowed or address, "blob:", "data:")
        listeners = {
            "console": lambda message: complaints.append(message.text),
            "pageerror": lambda error: complaints.append(str(error)),
            "dialog": lambda dialog: (complaints.append("a script ran"), dialog.dismiss()),
            "request": lambda request: request.url.startswith(local) or complaints.append(request.url),
        }
        for event, listener in listeners.items():
            page.on(event, listener)
            at_end.callback(page.remove_listener, event, listener)
        at_end.callback(page.evaluate, "0")  # Playwright passes on what has happened only during a call.
        page.goto(address)
        return page

    with ExitStack() as at_end:
        yield visit
    assert complaints == []
