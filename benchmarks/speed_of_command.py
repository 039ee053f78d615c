"""The rows of `speed.py` that time the command, from the start of its process to the end."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
from timing import binary_data, print_cost, print_memory, print_speedup, run_once, time_commands

import reportgen

CHECKOUT = Path(__file__).parents[1]
# With -P, the package in the current folder cannot stand in for an installed one.
REPORTGEN = [sys.executable, "-P", "-m", "reportgen"]
PANDAS = "a script with pandas and scikit-learn"
PANDAS_SCRIPT = """
import sys, pandas as pd
from sklearn import metrics
data = pd.read_csv(sys.argv[1])
print(metrics.roc_auc_score(data.y_true, data.y_score), metrics.average_precision_score(data.y_true, data.y_score))
print(metrics.classification_report(data.y_true, data.y_score >= 0.5))
"""
EVIDENTLY_SCRIPT = """
import sys, pandas as pd
from evidently import BinaryClassification, DataDefinition, Dataset, Report
from evidently.presets import ClassificationPreset
definition = DataDefinition(classification=[BinaryClassification(target="y_true", prediction_probas="y_score")])
data = Dataset.from_pandas(pd.read_csv(sys.argv[1]), data_definition=definition)
Report([ClassificationPreset()]).run(data).save_html(sys.argv[2])
"""
POLARS_SCRIPT = """
import sys, polars as pl
print(pl.scan_csv(sys.argv[1]).sum().collect(engine="streaming"))
"""


def script(code, *arguments, python=sys.executable):
    """Return the command that runs a peer's script."""
    return [python, "-c", code, *arguments]


def build(bench, *arguments):
    """Return the command that builds a report."""
    return [*REPORTGEN, "build", "-q", "-o", bench.folder / "report", *arguments]


def binary_table(rows, seed=0):
    """Return one model's rows, under the usual column names."""
    truth, score = binary_data(rows, seed=seed)
    return pl.DataFrame({"y_true": truth, "y_score": score})


def binary_csv(bench, rows):
    """Write one model's rows as CSV, and return the path."""
    path = bench.folder / f"{rows}.csv"
    binary_table(rows).write_csv(path)
    return path


def small(bench):
    """A build of 1,000 rows, which is nearly all start-up."""
    path = binary_csv(bench, 1000)
    ours, theirs = time_commands(build(bench, path), script(PANDAS_SCRIPT, path), repeats=5)
    print_cost("`build`, 1,000 rows", ours.seconds, PANDAS, theirs.seconds, at_most=0.5)


def first(bench):
    """The first build of a wheel that is built and installed here, with an empty cache."""
    installed = bench.folder / "installed"
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*install, "--no-deps", "--target", installed, CHECKOUT], check=True)

    command = build(bench, binary_csv(bench, 1000))
    first_runs, later_runs = [], []
    for attempt in range(3):
        variables = {"PYTHONPATH": str(installed), "REPORTGEN_CACHE": str(bench.folder / f"cache-{attempt}")}
        first_runs.append(run_once(command, **variables).seconds)
        later_runs.append(run_once(command, **variables).seconds)
    print_cost("The first build after installing", min(first_runs), "a later build", min(later_runs), at_most=1.5)


def pdf(bench):
    """What the PDF adds to the demo."""
    demo = [*REPORTGEN, "demo", "-q", "-o"]
    with_pdf, page = time_commands([*demo, bench.folder / "pdf", "--pdf"], [*demo, bench.folder / "page"], repeats=3)
    print_cost("`demo --pdf`", with_pdf.seconds, "the page alone", page.seconds, at_most=3)


def large(bench):
    """From a large CSV file to the page."""
    rows = bench.scaled(10**7)
    path = binary_csv(bench, rows)
    ours, theirs = time_commands(build(bench, path), script(PANDAS_SCRIPT, path), repeats=2)
    print_speedup(f"`build`, {rows:,} rows ({ours.megabytes:.0f} MB)", ours.seconds, PANDAS, theirs.seconds, at_least=5)

    if bench.evidently:
        rows = bench.scaled(10**6)
        path = binary_csv(bench, rows)
        evidently = script(EVIDENTLY_SCRIPT, path, bench.folder / "evidently.html", python=bench.evidently)
        ours, theirs = time_commands(build(bench, path), evidently, repeats=2)
        work = f"`build`, {rows:,} rows ({ours.megabytes:.0f} MB)"
        print_speedup(work, ours.seconds, "Evidently", theirs.seconds, at_least=8)


def slices(bench):
    """Many small slices."""
    rows = 10_000
    truth, *scores = binary_data(rows, positive_share=0.3, models=3)
    sites = [f"s{number}" for number in np.random.default_rng(0).integers(0, 1000, rows)]
    table = pl.DataFrame([truth, *scores], schema=["y_true", "score_a", "score_b", "score_c"])
    table.write_csv(bench.folder / "plain.csv")
    table.with_columns(site=pl.Series(sites)).write_csv(bench.folder / "sites.csv")

    sliced, plain = time_commands(
        build(bench, bench.folder / "sites.csv", "--slice", "site"), build(bench, bench.folder / "plain.csv"), repeats=3
    )
    work = f"`build`, 1,000 slices × 3 models, {rows:,} rows ({sliced.megabytes:.0f} MB)"
    print_cost(work, sliced.seconds, "the same rows with no slices", plain.seconds, at_most=3)


def texts(bench):
    """The memory that long texts take when they are shown and searched. Words follow Zipf's law, as in prose."""
    rows = 5000
    random = np.random.default_rng(0)
    letters = np.array(list("abcdefghijklmnopqrstuvwxyz"))
    vocabulary = np.array(["".join(random.choice(letters, length)) for length in random.integers(3, 10, 20_000)])
    frequencies = 1 / np.arange(1, len(vocabulary) + 1)
    words = random.choice(vocabulary, (rows, 500), p=frequencies / frequencies.sum())
    path = bench.folder / "texts.csv"
    binary_table(rows).with_columns(text=pl.Series([" ".join(text) for text in words.tolist()])).write_csv(path)

    usage = run_once(build(bench, path, "--show", "text", "--discover"))
    print_memory(f"`build --show --discover`, {rows:,} texts of 500 words", usage, at_most=400)


def _write_in_parts(path, rows):
    """Write a CSV file without holding its table. Return its exact ROC AUC, by counting pairs."""
    parts = 20
    positives, negatives = [], []
    with path.open("wb") as file:
        for part in range(parts):
            table = binary_table(rows // parts, seed=part)
            table.write_csv(file, include_header=part == 0)
            positives.append(table.filter(y_true=1)["y_score"].to_numpy())
            negatives.append(table.filter(y_true=0)["y_score"].to_numpy())
    positives = np.sort(np.concatenate(positives))
    negatives = np.sort(np.concatenate(negatives))
    below = np.searchsorted(negatives, positives, "left").sum()
    below_or_tied = np.searchsorted(negatives, positives, "right").sum()
    return (below + below_or_tied) / (2 * len(positives) * len(negatives))


def stream(bench):
    """A file that is read in chunks. Its ROC AUC must be within the bound that the report states."""
    rows = bench.scaled(10**8)
    path = bench.folder / "stream.csv"
    exact_auc = _write_in_parts(path, rows)
    (one_pass,) = time_commands(script(POLARS_SCRIPT, path), repeats=2)
    ours = run_once(build(bench, path, "--stream"))
    path.unlink()

    report = reportgen.load(bench.folder / "report")
    findings = report.to_dict()["findings"]
    bound = next((finding["args"]["bound"] for finding in findings if finding["code"] == "approximate"), 0)
    error = abs(report.value("roc_auc") - exact_auc)
    assert error <= bound + 1e-12, f"ROC AUC is off by {error}, and the report promises {bound}"
    work = f"`build --stream`, {rows:,} rows of CSV ({ours.megabytes:.0f} MB; AUC off by {error:.0e})"
    print_cost(work, ours.seconds, "one streaming pass of Polars", one_pass.seconds, at_most=3)
