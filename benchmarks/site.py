"""Times a publish, and the index in Chromium, on sites of 100 and of 1,000 runs.

    python benchmarks/site.py [--runs 100 1000]

The sites are made of copies of one report, of examples/digits.csv. Each time is the least of three.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import msgspec
from msgspec.structs import replace
from playwright.sync_api import sync_playwright

from reportgen.ownership import ledger
from reportgen.site import manifest

DIGITS = Path(__file__).parents[1] / "examples" / "digits.csv"
REPEATS = 3


def command(*arguments, folder):
    """Run a program, and return its wall time and its processor time."""
    before = os.times()
    subprocess.run(list(map(str, arguments)), cwd=folder, check=True, capture_output=True)
    after = os.times()
    processor = after.children_user + after.children_system - before.children_user - before.children_system
    return after.elapsed - before.elapsed, processor


def reportgen(*arguments, folder):
    return command(sys.executable, "-m", "reportgen", *arguments, folder=folder)


def grow(site, count):
    """Copy the second of a site's two runs, with its entries in the manifest and the ledger, until it has so many."""
    stored = manifest.from_json((site / manifest.FILE_NAME).read_bytes(), "")
    runs = list(stored.runs)
    model = runs[-1]
    written = ledger.Ledger((site / ledger.FILE_NAME).read_bytes())
    for number in range(3, count + 1):
        name = f"night-{number}"
        origin = replace(model.origin, number=number)
        runs.append(replace(model, name=name, origin=origin, step=replace(model.step, run=runs[-1].name)))
        folder = shutil.copytree(site / "runs" / model.name, site / "runs" / name, copy_function=os.link)
        (folder / "run.json").unlink()
        (folder / "run.json").write_bytes(msgspec.json.encode(origin))
        for file in folder.iterdir():
            version = ledger.Version("site", ledger.checksum(file.read_bytes()))
            written.record(f"runs/{name}/{file.name}", version, None)
    (site / manifest.FILE_NAME).write_bytes(manifest.to_json(replace(stored, runs=runs)))
    (site / ledger.FILE_NAME).write_bytes(written.to_bytes())


def put_on_branch(folder):
    """Push the site to a branch of a new remote, and make the folder a checkout of that remote."""
    command("git", "init", "--bare", "remote.git", folder=folder)
    git = ["git", "--git-dir", folder / "remote.git", "--work-tree", ".", "-c", "user.name=a", "-c", "user.email=a@b"]
    for arguments in (["checkout", "--orphan", "pages"], ["add", "."], ["commit", "-m", "Add a site"]):
        command(*git, *arguments, folder=folder / "site")
    command("git", "init", folder=folder)
    command("git", "remote", "add", "origin", folder / "remote.git", folder=folder)


def least(times):
    """Format the least wall time and the least processor time."""
    wall, processor = map(min, zip(*times, strict=True))
    return f"{wall:.2f} s ({processor:.2f} s)"


def in_browser(browser, index):
    """Time the index until its chart is drawn, and then the filter. The processor time is the page's main thread's."""
    page = browser.new_page()
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def clocks():
        metrics = {each["name"]: each["value"] for each in session.send("Performance.getMetrics")["metrics"]}
        return time.perf_counter(), metrics["TaskDuration"]

    start, _ = clocks()
    page.goto(index.as_uri())
    page.wait_for_selector(".chart[data-drawn]")
    drawn = clocks()
    page.get_by_role("searchbox").fill("night-5")
    page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
    filtered = clocks()
    page.close()
    return (drawn[0] - start, drawn[1]), (filtered[0] - drawn[0], filtered[1] - drawn[1])


def measure(folder, count, browser):
    """Make a site of so many runs, and measure it."""
    site = folder / "site"
    reportgen("build", DIGITS, "-o", "report", folder=folder)
    for name in ("night-1", "night-2"):
        reportgen("publish", "report", "--to", "site", "--name", name, folder=folder)
    grow(site, count)
    put_on_branch(folder)

    def publishes(*where):
        return [reportgen("publish", "report", *where, "--name", f"new-{at}", folder=folder) for at in range(REPEATS)]

    figures = {"Publish to a folder": least(publishes("--to", "site"))}
    figures["Publish to a branch"] = least(publishes("--branch", "pages"))
    opening, filtering = zip(*(in_browser(browser, site / "index.html") for _ in range(REPEATS)), strict=True)
    figures["Open the index, until its chart is drawn"] = least(opening)
    figures["Filter its table"] = least(filtering)
    for name in ("index.html", manifest.FILE_NAME):
        figures[f"`{name}`"] = f"{(site / name).stat().st_size / 1e6:.2f} MB"
    return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, nargs="+", default=[100, 1000])
    counts = parser.parse_args().runs
    columns = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for count in counts:
            with tempfile.TemporaryDirectory() as folder:
                columns.append(measure(Path(folder), count, browser))
    print(f"| Work | {' | '.join(f'{count:,} runs' for count in counts)} |\n|---|{'--:|' * len(counts)}")
    for work in columns[0]:
        print(f"| {work} | {' | '.join(column[work] for column in columns)} |")


if __name__ == "__main__":
    main()
