"""Where a site keeps what. Paths are relative to its root, and are part of the links that users have shared.

site.json, index.html   the manifest and the front page
runs/NAME/              a run's results, origin, page, PDF and numbers for comparing
latest/SERIES/          a page that leads to the series' latest run
assets/                 the scripts and styles that the pages share
"""

from urllib.parse import quote

RUNS = "runs"
LATEST = "latest"
ASSETS = "assets"

PAGE = "index.html"  # of the site, of a run, and of a series' link
PDF = "report.pdf"
ORIGIN = "run.json"
NEIGHBOURS = f"{ASSETS}/neighbours.js"
LOCK = ".reportgen.lock"

UP_TO_ROOT = "../../"  # from a run's folder, or a series'


def run_folder(run: str) -> str:
    """Return the path of a run's folder."""
    return f"{RUNS}/{run}"


def run_file(run: str, file: str) -> str:
    """Return the path of one of a run's files."""
    return f"{run_folder(run)}/{file}"


def latest_folder(series: str) -> str:
    """Return the path of the folder that leads to a series' latest run."""
    return f"{LATEST}/{series}"


def latest_page(series: str) -> str:
    """Return the path of the page that leads to a series' latest run."""
    return f"{latest_folder(series)}/{PAGE}"


def link_to(path: str) -> str:
    """Spell a path as a link from the site's root."""
    return quote(path)
