"""Simulates the test of a change between two saved reports, beside the test that has all rows.

    python benchmarks/changes.py [--trials 1000] [--only NAME]

False alarms are counted on equal models, and power on unequal ones. "Any" is the judgement of the whole run.
"""

import argparse
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import studies
from msgspec.structs import replace

import reportgen
from reportgen.changes.outcome import what_moved
from reportgen.changes.since import compared

EQUAL = (1.5, 1.5)
# A study, its rows, the metrics, and the skills of the unequal models.
CASES = [
    ("usual", 200, ["roc_auc", "accuracy"], (1.5, 1.2)),
    ("usual", 2000, ["roc_auc", "average_precision", "f1", "accuracy"], (1.5, 1.4)),
    ("usual", 100_000, ["roc_auc", "accuracy"], (1.5, 1.487)),
    ("weighted", 2000, ["roc_auc"], (1.5, 1.38)),
    ("clustered", 400, ["roc_auc"], (1.5, 1.25)),
    ("four_classes", 1000, ["f1_macro"], (1.5, 1.35)),
    ("multilabel", 300, ["f1_macro"], (1.5, 1.3)),
]


def results_of(arguments):
    return reportgen.evaluate(**arguments, beta=1)._results


def trial(name, rows, skills, seed):
    """Tell which tests find a difference."""
    arguments = getattr(studies, name)(np.random.default_rng([rows, seed, skills == EQUAL]), rows, skills)
    old, new = (results_of(arguments | {"y_score": scores}) for scores in arguments["y_score"].values())
    paired = compared(new, old, "old")
    found = {("saved", each.metric): each.p < 0.05 for each in paired.changes if each.label is None}
    found["saved", "any"] = what_moved(paired).outcome != "chance"
    if skills != EQUAL:
        unpaired = compared(replace(new, sketches=[]), old, "old").changes
        found |= {("unpaired", each.metric): each.p < 0.05 for each in unpaired if each.label is None}
        found |= {("rows", each.metric): each.p < 0.05 for each in results_of(arguments).comparisons}
    return Counter(found)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--only")
    options = parser.parse_args()
    print("| Study | Rows | Metric | False alarms | Power | With all rows | Unpaired |\n|---|--:|---|--:|--:|--:|--:|")
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        for name, rows, metrics, unequal in CASES:
            if options.only not in (None, name):
                continue
            count = options.trials // (4 if rows > 10_000 else 1)
            same, apart = (
                sum(
                    pool.map(trial, [name] * count, [rows] * count, [skills] * count, range(count), chunksize=10),
                    Counter(),
                )
                for skills in (EQUAL, unequal)
            )
            for metric in [*metrics, "any"]:
                cells = [same["saved", metric], *(apart[test, metric] for test in ("saved", "rows", "unpaired"))]
                shown = [f"{100 * cell / count:.1f}" for cell in cells[: 2 if metric == "any" else 4]]
                print(f"| {name} | {rows:,} | {metric} | {' | '.join([*shown, '', ''][:4])} |", flush=True)


if __name__ == "__main__":
    main()
