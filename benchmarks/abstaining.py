"""Simulates answering only when sure: the intervals, false winners, and how often a cut misses its target.

    python benchmarks/abstaining.py [--trials 300]

Two equally good models answer the same rows of three classes. The truth is the same number on a million rows.
"""

import argparse
from collections import defaultdict

import numpy as np
from intervals import table

import reportgen

TARGET = 0.9
METRICS = ["accuracy@coverage0.8", f"coverage@accuracy{TARGET}", "aurc"]
CASES = [("usual", 200), ("usual", 2000), ("tied", 1000), ("weighted", 1000), ("clustered", 1200)]
POPULATION = 1_000_000
CLUSTER_ROWS = 6


def study(design, rows, seed):
    """Make calibrated answers. The models find the same rows hard, and share their luck on half of them."""
    random = np.random.default_rng([rows, seed])
    units = np.arange(rows) // (CLUSTER_ROWS if design == "clustered" else 1)
    truth = random.integers(0, 3, rows)
    ease = random.normal(size=rows)[units]
    shared_luck = random.random(rows)[units]
    data = {"y_true": truth, "y_pred": {}, "y_score": {}}
    for model in "ab":
        confidence = 1 / 3 + 2 / 3 / (1 + np.exp(-1.3 - 1.4 * ease - random.normal(0, 0.8, rows)))
        luck = np.where(random.random(rows) < 0.5, shared_luck, random.random(rows))
        data["y_pred"][model] = np.where(luck < confidence, truth, (truth + 1) % 3)
        data["y_score"][model] = np.ceil(confidence * 10) / 10 if design == "tied" else confidence
    if design == "weighted":
        data["weight"] = random.lognormal(0, 0.6, rows)
    if design == "clustered":
        data["cluster"] = units
    return data


def evaluated(data):
    """Return a report's content, and the first model's estimates by metric."""
    content = reportgen.evaluate(**data, metric=METRICS, beta=1).to_dict()
    return content, {each["metric"]: each for each in content["estimates"] if each["model"] == "a"}


def simulate(trials, design, rows):
    population = study("tied" if design == "tied" else "usual", POPULATION, 0)
    _, truth = evaluated(population)
    confidence = population["y_score"]["a"]
    is_right = population["y_pred"]["a"] == population["y_true"]
    held = defaultdict(list)
    for trial in range(1, trials + 1):
        content, found = evaluated(study(design, rows, trial))
        p_values = {each["metric"]: each["p"] for each in content["comparisons"]}
        for metric in METRICS:
            held[f"`{metric}` covers"].append(found[metric]["low"] <= truth[metric]["value"] <= found[metric]["high"])
        for metric in METRICS:
            held[f"False winners on `{metric}`"].append(p_values[metric] < 0.05)
        plain, safe, _ = content["coverage_curves"][0]["cuts"]
        for name, cut in (("The plain cut misses", plain), ("The safe cut misses", safe)):
            held[name].append("threshold" in cut and is_right[confidence >= cut["threshold"]].mean() < TARGET)
        held["There is a safe cut"].append("threshold" in safe)
    return {key: f"{100 * np.mean(each):.1f}" for key, each in held.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=300)
    trials = parser.parse_args().trials
    columns = [simulate(trials, *case) for case in CASES]
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    table(["%", *(f"{design.capitalize()}, {size:,} rows" for design, size in CASES)], rows)


if __name__ == "__main__":
    main()
