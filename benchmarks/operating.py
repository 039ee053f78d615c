"""Simulates the intervals of the metrics on request, and the false alarms about groups and time.

    python benchmarks/operating.py [--trials 400]

The truth is the same number on two million rows.
"""

import argparse
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np
import studies
from intervals import POPULATION, UNEQUAL, intervals, table, title

import reportgen

METRICS = ["roc_auc@fpr0.1", "recall@fpr0.1", "recall@precision0.7", "precision@top0.1", "recall@top0.1"]
METRICS += ["value@top0.1", "lr_plus", "lr_minus", "calibration_slope", "calibration_intercept", "kappa_quadratic"]
CASES = [("usual", 300), ("usual", 2000), ("weighted", 1000), ("clustered", 1200)]
RISK = 0.36


def evaluated(name, rows, seed, **options):
    random = np.random.default_rng([rows, seed])
    data = getattr(studies, name)(random, rows, UNEQUAL)
    data = {key: each for key, each in data.items() if seed or key.startswith("y_")}
    value = random.lognormal(0, 0.7, len(data["y_true"]))
    content = reportgen.evaluate(**data, value=value, metric=METRICS, beta=1, target="recall>=0.9", **options).to_dict()
    curve = content["decision_curves"][0]
    benefit, margin = (curve[key][curve["thresholds"].index(RISK)] for key in ("benefit", "margin"))
    found = intervals(content) | {"net benefit": {"value": benefit, "low": benefit - margin, "high": benefit + margin}}
    return data, content, found


def on_rows(trials, case):
    data, _, truth = evaluated(case[0], POPULATION, 0)
    positives, held = data["y_score"]["a"][data["y_true"] == 1], defaultdict(list)
    for trial in range(1, trials + 1):
        _, content, found = evaluated(*case, trial)
        for metric, each in found.items():
            if "low" in each:
                held[metric].append(each["low"] <= truth[metric]["value"] <= each["high"])
        for point in content["threshold_grids"][0]["points"]:
            if point["model"] == "a" and point["kind"] in ("target", "safe") and "threshold" in point:
                held[point["kind"]].append(np.mean(positives >= point["threshold"]) >= 0.9)
    return {key: f"{100 * np.mean(each):.1f}" for key, each in held.items()}


def false_alarms(trials, case):
    """Six slices and twelve periods, all alike."""
    held = defaultdict(list)
    for trial in range(trials):
        data = getattr(studies, case[0])(np.random.default_rng([case[1], trial]), case[1], UNEQUAL[:1])
        units = data.get("cluster", np.arange(len(data["y_true"])))
        content = reportgen.evaluate(**data, slice=units % 6, time=units % 12, beta=1).to_dict()
        for code in ("unequal_errors", "changed_over_time"):
            held[code].append(any(each["code"] == code for each in content["findings"]))
        held["gap"] += [each["low"] == 0 for each in content["gaps"]]
    return {key: f"{100 * np.mean(each):.1f}" for key, each in held.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=400)
    trials = parser.parse_args().trials
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        jobs = [pool.map(partial(work, trials), CASES) for work in (on_rows, false_alarms)]
        columns = [a | b for a, b in zip(*jobs, strict=True)]
    names = {key: f"`{key}`" for key in (*METRICS, *(f"Δ {metric}" for metric in METRICS))}
    names |= {"net benefit": f"Net benefit at {RISK}", "gap": "The gap between equal groups"}
    names |= {"target": "A threshold for `recall>=0.9` meets it", "safe": "The safe one does"}
    names |= {code: f"**False `{code}`**" for code in ("unequal_errors", "changed_over_time")}
    rows = [[name, *(column.get(key, "") for column in columns)] for key, name in names.items()]
    table(["%", *(title(*case) for case in CASES)], rows)


if __name__ == "__main__":
    main()
