"""Times reportgen beside its peers, in one run, and prints the ratios as Markdown.

    python benchmarks/speed.py [--scale 0.1] [--evidently PYTHON] [WORK ...]

Evidently needs pandas<3, so it lives in an environment of its own; --evidently names that interpreter.
"""

import argparse
import os
import platform
import subprocess
import sys
import tempfile
import time
from importlib.metadata import version
from pathlib import Path

import numpy as np
import polars as pl
import rapidstats.metrics as rapidstats
from sklearn import metrics as sklearn
from xlsxwriter import Workbook

import reportgen
from reportgen.core.ranking import rank
from reportgen.core.sweep import sweep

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
# A child inherits its parent's peak memory, so a small process starts the one that is measured.
LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def binary(rows, share=0.1, seed=0, models=1):
    random = np.random.default_rng(seed)
    truth = (random.random(rows) < share).astype(np.int64)
    return truth, *(1 / (1 + np.exp(2 - 2 * truth - random.normal(size=rows))) for _ in range(models))


def timed(work, repeats=3):
    """The best of some runs, and the result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def process(*command, repeats=3, **environment):
    """Seconds of the best run, and its peak memory in MB."""
    launch = [sys.executable, "-c", LAUNCHER, *map(str, command)]
    environment = os.environ | {"DO_NOT_TRACK": "1"} | environment
    runs = [subprocess.check_output(launch, env=environment).split() for _ in range(repeats)]
    seconds, memory = min((float(seconds), int(memory)) for seconds, memory in runs)
    return seconds, memory / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def row(work, ours, peer="", theirs=None, target=None):
    against = ["", "", ""] if theirs is None else [f"{peer} {theirs:.2f} s", f"{theirs / ours:.1f}x", f"{target}x"]
    print("|", " | ".join([work, f"{ours:.2f} s", *against]), "|", flush=True)


def against(work, ours, other, theirs, most):
    print(
        f"| {work} | {ours:.2f} s | {other} {theirs:.2f} s | {ours / theirs:.1f} times | at most {most} |",
        flush=True,
    )


class Bench:
    def __init__(self, scale, folder, evidently):
        self.scale, self.folder, self.evidently = scale, Path(folder), evidently

    def size(self, rows):
        return int(rows * self.scale)

    def csv(self, rows):
        path = self.folder / f"{rows}.csv"
        if not path.exists():
            pl.DataFrame(dict(zip(("y_true", "y_score"), binary(rows), strict=True))).write_csv(path)
        return path

    def build(self, *arguments, **settings):
        command = [sys.executable, "-m", "reportgen", "build", "-q", "-o", self.folder / "report"]
        return process(*command, *arguments, **settings)

    def kernel(self):
        for share, targets in ((0.1, (25, 8)), (0.5, (12, 3))):
            truth, score = binary(self.size(10**7), share)
            self._areas(truth, score, f"{len(truth):,} rows, {share:.0%} positive", targets, with_report=share == 0.1)

    def _areas(self, truth, score, name, targets, with_report):
        def ours():
            swept = sweep(rank(score, truth == 1))
            return swept.roc_auc, swept.average_precision

        seconds, areas = timed(ours)
        slow, expected = timed(
            lambda: (sklearn.roc_auc_score(truth, score), sklearn.average_precision_score(truth, score)),
            2,
        )
        rust, _ = timed(lambda: (rapidstats.roc_auc(truth, score), rapidstats.average_precision(truth, score)), 2)
        np.testing.assert_allclose(areas, expected, atol=1e-9)
        row(f"AUC and AP kernel, {name}", seconds, "scikit-learn", slow, targets[0])
        row("the same", seconds, "rapidstats", rust, targets[1])
        if with_report:
            row("for scale: one `np.sort` of those scores", timed(lambda: np.sort(score))[0])
            seconds, _ = timed(lambda: reportgen.evaluate(truth, y_score=score), 5)
            row(f"`evaluate()`, everything, {name}", seconds, "scikit-learn, AUC and AP only", slow, 16)
            row("the same", seconds, "rapidstats, AUC and AP only", rust, 2)

    def command(self):
        self.build(self.csv(1000), repeats=1)  # fills the cache
        for rows in (self.size(10**7), self.size(10**6)):
            seconds, memory = self.build(self.csv(rows))
            page = (self.folder / "report" / "index.html").stat().st_size / 1e6
            name = f"`build`, CSV to HTML, {rows:,} rows ({memory:.0f} MB of memory, a page of {page:.2f} MB)"
            if rows == self.size(10**7):
                theirs, memory = process(sys.executable, "-c", PANDAS_SCRIPT, self.csv(rows), repeats=2)
                row(name, seconds, f"pandas and scikit-learn ({memory:.0f} MB)", theirs, 5)
            elif self.evidently:
                theirs, memory = process(
                    self.evidently,
                    "-c",
                    EVIDENTLY_SCRIPT,
                    self.csv(rows),
                    self.folder / "e.html",
                    repeats=2,
                )
                row(name, seconds, f"Evidently ({memory:.0f} MB)", theirs, 8)
            else:
                row(name, seconds)

    def labels(self):
        random, rows = np.random.default_rng(0), self.size(10**7)
        truth = random.integers(0, 100, rows)
        pred = np.where(random.random(rows) < 0.8, truth, random.integers(0, 100, rows))
        theirs, _ = timed(lambda: sklearn.classification_report(truth, pred), 2)
        seconds, _ = timed(lambda: reportgen.evaluate(truth, pred))
        row(f"`evaluate()`, {rows:,} labels of 100 classes", seconds, "`classification_report`", theirs, 20)

    def classes(self):
        random, rows = np.random.default_rng(0), max(5000, self.size(50_000))
        truth = np.arange(rows) % 1000
        scores = random.normal(size=(rows, 1000))
        scores[np.arange(rows), truth] += 3
        scores = np.exp(scores)
        scores /= scores.sum(axis=1, keepdims=True)
        seconds, report = timed(lambda: reportgen.evaluate(truth, y_score=scores))
        theirs, expected = timed(
            lambda: (
                sklearn.roc_auc_score(truth, scores, multi_class="ovr"),
                sklearn.average_precision_score(truth, scores),
            ),
            1,
        )
        np.testing.assert_allclose(
            [report.value("roc_auc_macro"), report.value("average_precision_macro")],
            expected,
            atol=1e-9,
        )
        row(f"`evaluate()`, {rows:,} rows x 1,000 class scores", seconds, "scikit-learn, AUC and AP only", theirs, 8)

    def studies(self):
        random, rows = np.random.default_rng(1), self.size(10**7)
        truth, score, rival = binary(rows, models=2)

        def ours(**arguments):
            return timed(lambda: reportgen.evaluate(**{"y_true": truth, "y_score": score} | arguments), 5)[0]

        def areas(truth, *scores, weight=None, **more):
            def both(each):
                sklearn.roc_auc_score(truth, each, sample_weight=weight, **more)
                sklearn.average_precision_score(truth, each, sample_weight=weight)

            return timed(lambda: list(map(both, scores)), 1)[0]

        plain, weight, peer = ours(), random.uniform(0.5, 2, rows), "scikit-learn, AUC and AP only"
        row(
            f"`evaluate()`, two paired models, {rows:,} rows",
            ours(y_score={"a": score, "b": rival}),
            peer,
            areas(truth, score, rival),
            10,
        )
        row("one model, weighted", ours(weight=weight), peer, areas(truth, score, weight=weight), 7)
        slices = {name: random.integers(0, 10, rows) for name in "xyz"}
        against("one model, three slice columns of ten values", ours(slice=slices), "the plain run", plain, 3)
        clusters = random.integers(0, rows // 10, rows)
        against(f"one model, {rows // 10:,} clusters", ours(cluster=clusters), "the plain run", plain, 5)
        labels = random.integers(0, 10, rows // 10)
        scores = np.exp(random.normal(2 * np.eye(10)[labels]))
        scores /= scores.sum(axis=1, keepdims=True)
        seconds = ours(y_true=labels, y_score=scores)
        row(
            f"`evaluate()`, {len(labels):,} rows x 10 class scores",
            seconds,
            peer,
            areas(labels, scores, multi_class="ovr"),
            6,
        )

    def inputs(self):
        """The targets here are 8 s and 400 MB; then 300 MB, twice."""
        random, (truth, *scores) = np.random.default_rng(0), binary(10_000, 0.3, models=3)
        columns = {"y_true": truth, "site": [f"s{at}" for at in random.integers(0, 1000, 10_000)]}
        pl.DataFrame(columns | dict(zip(("score_a", "score_b", "score_c"), scores, strict=True))).write_csv(
            self.folder / "sites.csv",
        )
        pl.read_csv(self.csv(self.size(10**6))).write_ndjson(self.folder / "log.jsonl")
        small = pl.DataFrame({"y_true": [0, 1] * 5, "y_pred": [0, 1, 1, 1, 0, 0, 0, 1, 0, 1]})
        with Workbook(self.folder / "stray.xlsx") as book:
            sheet = book.add_worksheet()
            for at, cells in enumerate([small.columns, *small.rows()]):
                sheet.write_row(at, 0, cells)
            sheet.write("AV1000000", "stray")
        for name, file, *more in (
            ("10,000 rows, 3 models, 1,000 slices", "sites.csv", "--slice", "site"),
            (f"JSON Lines, {self.size(10**6):,} rows", "log.jsonl"),
            ("the same, `--stream`", "log.jsonl", "--stream"),
            ("a workbook with a stray cell at AV1000000", "stray.xlsx"),
        ):
            seconds, memory = self.build(self.folder / file, *more, repeats=1)
            row(f"`build`, {name} ({memory:.0f} MB)", seconds)
        small.write_csv(self.folder / "narrow.csv")
        small.hstack(pl.DataFrame({f"feature_{at}": random.normal(size=10).round(3) for at in range(2000)})).write_csv(
            self.folder / "wide.csv",
        )
        wide, narrow = (self.build(self.folder / name, repeats=2)[0] for name in ("wide.csv", "narrow.csv"))
        against("`build`, 10 rows, 2,000 unused columns", wide, "with none", narrow, 2)

    def start(self):
        small = self.csv(1000)
        row(
            "`build`, 1,000 rows, first run with a cold cache",
            self.build(small, repeats=1, REPORTGEN_CACHE=str(self.folder / "cold"))[0],
        )
        row("`build`, 1,000 rows", self.build(small)[0])
        row("`build --pdf`, 1,000 rows", self.build(small, "--pdf", "-o", self.folder / "pdf", repeats=2)[0])
        demo = [sys.executable, "-m", "reportgen", "demo", "-q", "-o", self.folder / "demo"]
        page = process(*demo, repeats=2)[0]
        against("`demo --pdf`", process(*demo, "--pdf", repeats=2)[0], "the page alone", page, 3)
        row("`--help`", process(sys.executable, "-m", "reportgen", "--help")[0])

    def stream(self):
        parts, positives, negatives = self.folder / "parts", [], []
        parts.mkdir()
        for part in range(20):
            truth, score = binary(self.size(5 * 10**6), seed=part)
            pl.DataFrame({"y_true": truth, "y_score": score}).write_parquet(parts / f"part-{part}.parquet")
            positives.append(score[truth == 1])
            negatives.append(score[truth == 0])
        positives, negatives = np.sort(np.concatenate(positives)), np.sort(np.concatenate(negatives))
        below = sum(int(np.searchsorted(negatives, positives, side).sum()) for side in ("left", "right"))
        exact, rows = below / (2 * len(positives) * len(negatives)), len(positives) + len(negatives)
        del positives, negatives
        pl.scan_parquet(parts).sink_csv(self.folder / "all.csv")
        for name, path in (("Parquet parts", parts), ("one CSV file", self.folder / "all.csv")):
            seconds, memory = self.build(path, "--stream", repeats=1)
            report = reportgen.load(self.folder / "report")
            bound = next((f["args"]["bound"] for f in report.to_dict()["findings"] if f["code"] == "approximate"), 0)
            error = abs(report.value("roc_auc") - exact)
            row(
                f"`build --stream`, {rows:,} rows, {name} ({memory:.0f} MB; AUC off by {error:.0e}, bound {bound:.0e})",
                seconds,
            )


def main():
    works = ["kernel", "command", "studies", "labels", "classes", "inputs", "start", "stream"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("only", nargs="*", metavar="WORK", help=f"of {', '.join(works)}; default all")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the numbers of rows")
    parser.add_argument("--evidently", metavar="PYTHON")
    given = parser.parse_args()
    libraries = ", ".join(
        f"{name} {version(name)}" for name in ("numpy", "polars", "pandas", "scikit-learn", "rapidstats")
    )
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}, {libraries}\n")
    print("| Work | reportgen | Peer | Ratio | Target |\n|---|--:|---|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(given.scale, folder, given.evidently)
        for work in given.only or works:
            getattr(bench, work)()


if __name__ == "__main__":
    main()
