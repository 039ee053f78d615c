"""Simulates how often 95% intervals hold the truth, and how often equal models get a decided verdict.

    python benchmarks/intervals.py [--trials 500] [--only NAME]

Each trial goes through `reportgen.evaluate`. The truth is the same metric on two million rows; for the designs, it is
known in closed form.
"""

import argparse
import math
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import islice
from multiprocessing import get_context
from statistics import NormalDist

import numpy as np
import studies

import reportgen

POPULATION = 2_000_000
UNEQUAL, EQUAL = (1.5, 1.2), (1.5, 1.5)
CAUTIONS = {"small_sample", "near_perfect", "certain_probabilities"}
BINARY = ["accuracy", "precision", "recall", "f1", "mcc", "roc_auc", "average_precision", "log_loss"]
BINARY += ["Δ accuracy", "Δ f1", "Δ roc_auc", "Δ average_precision"]
MACRO = ["accuracy", "f1_macro", "balanced_accuracy", "mcc", "roc_auc_macro", "average_precision_macro"]
MACRO += ["Δ f1_macro", "Δ roc_auc_macro", "Δ average_precision_macro"]
BINARY_CASES = [("usual", 200), ("usual", 2000), ("ties", 200), ("weighted", 200), ("clustered", 400)]
BINARY_CASES += [("sparse", 200), ("near_perfect", 300), ("heavy_weights", 400), ("stratified", 400)]
MACRO_CASES = [("four_classes", 200), ("multilabel", 300), ("long_tail", 1000), ("small_classes", 1500)]
MACRO_CASES += [("rare_labels", 200)]
SEED, SET, INTERPLAY = studies.SEED_SD, studies.SET_SD, studies.INTERPLAY_SD
# Each design, its rows (of each seed or data set), and the standard deviations of the skill that it averages over.
DESIGNS = [
    ("seeds", 400, [SEED]), ("three_seeds", 2000, [SEED]), ("seeds_on_own_rows", 400, [SEED]),
    ("five_folds", 500, [SEED]), ("seeds_and_folds", 500, [SEED]),
    ("eight_datasets", 200, [SET, INTERPLAY]), ("two_datasets", 200, [SET]),
    ("seeds_and_datasets", 200, [SET, INTERPLAY, SEED]), ("folds_and_datasets", 500, [SET, SEED]),
    ("splits", 400, []), ("ten_models", 400, []),
]  # fmt: skip


def evaluated(name, rows, skills, trials, **options):
    for trial in range(trials):
        random = np.random.default_rng([rows, trial, skills == EQUAL])
        yield reportgen.evaluate(**getattr(studies, name)(random, rows, skills), beta=1, **options).to_dict()


def intervals(content):
    """The numbers of model a that the verdict would use, and the differences."""
    by = content["verdict"].get("by")
    of_a = (each for each in content["estimates"] if each["model"] == "a" and not each.keys() & {"class", "group"})
    found = {each["metric"]: each for each in of_a if each.get("by") == by and each.get("across") != "harmonic"}
    return found | {f"Δ {each['metric']}": each | {"value": each["difference"]} for each in content["comparisons"]}


def is_cautioned(content):
    return any(each["code"] in CAUTIONS for each in content["findings"])


def false_winners(name, rows, trials):
    """A rate over 6% is measured again with four times the trials, since chance alone often takes 5% there."""
    decided = (content["verdict"]["decided"] for content in evaluated(name, rows, EQUAL, 4 * trials))
    first = list(islice(decided, trials))
    return 100 * np.mean(first if np.mean(first) <= 0.06 else [*first, *decided])


def on_rows(name, rows, trials):
    rows_in_all = POPULATION // (4 if name == "rare_labels" else 1)
    population = getattr(studies, "rare_flags" if name == "stratified" else name)(
        np.random.default_rng(0), rows_in_all, UNEQUAL
    )
    truth = intervals(reportgen.evaluate(**{k: v for k, v in population.items() if k.startswith("y_")}).to_dict())
    held, tried = Counter(), Counter()
    for content in evaluated(name, rows, UNEQUAL, trials):
        held["cautioned"] += is_cautioned(content)
        for metric, each in intervals(content).items():
            if "low" in each:
                tried[metric] += 1
                held[metric] += each["low"] <= truth[metric]["value"] <= each["high"]
    percents = {key: 100 * count / tried.get(key, trials) for key, count in held.items()}
    return percents | {"decided": false_winners(name, rows, trials)}


def on_design(name, rows, spreads, trials):
    """A design that misses a limit is measured again with four times the trials."""
    skill, scatter = EQUAL[0], sum(spread**2 for spread in spreads)
    truth = {"roc_auc": skill / math.sqrt(2 + scatter), "accuracy": skill / math.sqrt(4 + scatter)}
    held = Counter()
    for done, content in enumerate(evaluated(name, rows, EQUAL, 4 * trials), 1):
        found = intervals(content)
        held.update({m: int(found[m]["low"] <= NormalDist().cdf(z) <= found[m]["high"]) for m, z in truth.items()})
        held.update(decided=int(content["verdict"]["decided"]), best=int("a" in content["verdict"]["best"]))
        if done == trials and held["decided"] <= 0.06 * done and min(held[m] for m in truth) >= 0.92 * done:
            break
    return {key: 100 * count / done for key, count in held.items()}


def false_promotions(rows, trials):
    """The challenger is worse by exactly the margin."""
    margin = NormalDist().cdf(UNEQUAL[0] / 2) - NormalDist().cdf(UNEQUAL[1] / 2)
    contents = evaluated("labels_only", rows, UNEQUAL, trials, champion="a", margin=margin, primary="accuracy")
    return 100 * np.mean([content["verdict"]["decision"] == "promote" for content in contents])


def false_slices(rows, trials, slices=4):
    contents = evaluated("usual", rows, (2.5,), trials, slice=[f"s{at % slices}" for at in range(rows)])
    return 100 * np.mean([any(each["code"] == "weak_slice" for each in c["findings"]) for c in contents])


def table(head, rows):
    lines = [head, ["---", *["--:"] * (len(head) - 1)], *rows]
    if rows and head[1:]:
        print("\n".join(f"| {' | '.join(line)} |" for line in lines), end="\n\n", flush=True)


def title(name, rows):
    return f"{name.replace('_', ' ')}, {rows:,}"


def percent(column, key):
    return f"{column[key]:.1f}" if key in column else ""


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--trials", type=int, default=500)
    parser.add_argument("--only", action="append", help="a study of studies.py, or 'others'")
    arguments = parser.parse_args()
    trials = arguments.trials
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:

        def start(work, cases, trials=trials):
            wanted = [case for case in cases if case[0] in (arguments.only or case)]
            return {title(*case[:2]): pool.submit(work, *case, trials) for case in wanted}

        row_tables = [(BINARY, start(on_rows, BINARY_CASES)), (MACRO, start(on_rows, MACRO_CASES))]
        designs = start(on_design, DESIGNS, trials // 2)
        for metrics, jobs in row_tables:
            names = {metric: f"`{metric}`" for metric in metrics}
            names |= {"decided": "**False winners**", "cautioned": "Reports with a caution"}
            table(
                ["%", *jobs],
                [[name, *(percent(job.result(), key) for job in jobs.values())] for key, name in names.items()],
            )
        names = {"roc_auc": "`roc_auc`", "accuracy": "`accuracy`", "decided": "**False winners**", "best": "In `best`"}
        table(
            ["%", *names.values()],
            [[name, *(percent(job.result(), key) for key in names)] for name, job in designs.items()],
        )
        if "others" in (arguments.only or ["others"]):
            checks = {
                "A challenger at the margin is promoted": false_promotions,
                "One of four random slices is called weak": false_slices,
                "One of twenty": partial(false_slices, slices=20),
            }
            jobs = {name: [pool.submit(check, rows, trials) for rows in (200, 2000)] for name, check in checks.items()}
            table(
                ["%", "200 rows", "2,000 rows"],
                [[name, *(f"{job.result():.1f}" for job in each)] for name, each in jobs.items()],
            )


if __name__ == "__main__":
    main()
