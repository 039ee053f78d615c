"""Simulates how often 95% intervals hold the truth, and how often equal models get a decided verdict.

    python benchmarks/intervals.py [--trials 1000]

Each trial goes through `reportgen.evaluate`. The truth is the same metric on three million rows.
"""

import argparse
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np

import reportgen

POPULATION = 3_000_000


def noise(random, shape):
    """Models err alike, as real ones do."""
    shared = random.normal(size=shape)
    return [0.6**0.5 * shared + 0.4**0.5 * random.normal(size=shape) for _ in "abc"]


def binary(random, rows, skills, share):
    truth = (random.random(rows) < share).astype(int)
    truth[:2] = 0, 1
    logits = (skill * (truth - 0.5) + each for skill, each in zip(skills, noise(random, rows), strict=False))
    return {
        "y_true": truth,
        "y_score": {name: 1 / (1 + np.exp(-each)) for name, each in zip("abc", logits, strict=False)},
    }


def usual(random, rows, skills=(1.5, 1.2)):
    return binary(random, rows, skills, 0.35)


def sparse(random, rows, skills=(2.5, 2.2)):
    return binary(random, rows, skills, 0.05)


def four_classes(random, rows, skills=(1.5, 1.2)):
    truth = random.choice(4, rows, p=[0.3, 0.3, 0.2, 0.2])
    scores = (
        np.exp(skill * np.eye(4)[truth] + each) for skill, each in zip(skills, noise(random, (rows, 4)), strict=False)
    )
    return {
        "y_true": truth,
        "y_score": {name: each / each.sum(axis=1, keepdims=True) for name, each in zip("abc", scores, strict=False)},
    }


def weighted(random, rows, skills=(1.5, 1.2)):
    return usual(random, rows, skills) | {"weight": random.uniform(0.2, 3, rows)}


def clustered(random, rows, skills=(1.5, 1.2)):
    """Four rows to a cluster, which share their truth and half of their error."""
    data, cluster = usual(random, rows // 4, skills), np.arange(rows) // 4
    scores = {
        name: 1 / (1 + (1 / each[cluster] - 1) * np.exp(random.normal(size=rows)))
        for name, each in data["y_score"].items()
    }
    return {"y_true": data["y_true"][cluster], "y_score": scores, "cluster": cluster}


def three_models(random, rows, skills):
    return usual(random, rows, (*skills, skills[0]))


def labels_only(random, rows, skills):
    data = usual(random, rows, skills)
    return {
        "y_true": data["y_true"],
        "y_pred": {name: (each >= 0.5).astype(int) for name, each in data["y_score"].items()},
    }


def five_folds(random, rows, skills):
    return usual(random, rows, skills) | {"fold": np.arange(rows) % 5}


BINARY = [
    "accuracy",
    "precision",
    "recall",
    "f1",
    "mcc",
    "roc_auc",
    "average_precision",
    "log_loss",
    "Δ accuracy",
    "Δ f1",
    "Δ roc_auc",
    "Δ average_precision",
]
MACRO = [
    "accuracy",
    "f1_macro",
    "mcc",
    "kappa",
    "roc_auc_macro",
    "average_precision_macro",
    "Δ f1_macro",
    "Δ roc_auc_macro",
    "Δ average_precision_macro",
]
TABLES = [
    (
        BINARY,
        [
            (usual, 200),
            (usual, 2000),
            (weighted, 200),
            (weighted, 2000),
            (clustered, 200),
            (clustered, 2000),
            (sparse, 200),
        ],
    ),
    (MACRO, [(four_classes, 200), (four_classes, 2000)]),
]


def results(data):
    content = reportgen.evaluate(**data).to_dict()
    found = {
        each["metric"]: each
        for each in content["estimates"]
        if each["model"] == "a" and not each.keys() & {"class", "by"}
    }
    return found | {f"Δ {each['metric']}": each | {"value": each["difference"]} for each in content["comparisons"]}


def coverage(make, rows, trials):
    population = make(np.random.default_rng(0), POPULATION)
    truth = results({key: population[key] for key in ("y_true", "y_score")})
    held, tried = Counter(), Counter()
    for trial in range(trials):
        for name, each in results(make(np.random.default_rng([rows, trial]), rows)).items():
            if "low" in each:
                tried[name] += 1
                held[name] += each["low"] <= truth[name]["value"] <= each["high"]
    return {name: 100 * held[name] / tried[name] for name in tried}


def false_verdicts(make, rows, trials):
    samples = (make(np.random.default_rng([1, rows, trial]), rows, (1.5, 1.5)) for trial in range(trials))
    return 100 * np.mean([reportgen.evaluate(**each).to_dict()["verdict"]["decided"] for each in samples])


def false_slices(make, rows, trials):
    def is_flagged(random):
        report = reportgen.evaluate(**make(random, rows, (2.5,)), slice=random.integers(0, 4, rows))
        return any(each["code"] == "weak_slice" for each in report.to_dict()["findings"])

    return 100 * np.mean([is_flagged(np.random.default_rng([2, rows, trial])) for trial in range(trials)])


def table(head, rows):
    print(
        "\n".join(f"| {' | '.join(row)} |" for row in [head, ["---", *["--:"] * (len(head) - 1)], *rows]),
        end="\n\n",
        flush=True,
    )


def title(make):
    return make.__name__.replace("_", " ")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--trials", type=int, default=1000)
    trials = parser.parse_args().trials
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        for names, cases in TABLES:
            columns = [job.result() for job in [pool.submit(coverage, *case, trials) for case in cases]]
            head = ["Coverage, %", *(f"{title(make)}, {rows:,}" for make, rows in cases)]
            table(head, [[f"`{name}`", *(f"{each[name]:.1f}" for each in columns)] for name in names])
        makers = [usual, labels_only, sparse, four_classes, three_models, clustered, five_folds]
        jobs = {make: [pool.submit(false_verdicts, make, rows, trials) for rows in (200, 2000)] for make in makers}
        table(
            ["Equal models called decided, %", "200 rows", "2,000 rows"],
            [[title(make), *(f"{job.result():.1f}" for job in each)] for make, each in jobs.items()],
        )
        rates = [pool.submit(false_slices, usual, rows, trials) for rows in (200, 2000)]
        table(
            ["Four random slices, %", "200 rows", "2,000 rows"],
            [["a weak slice is reported", *(f"{job.result():.1f}" for job in rates)]],
        )


if __name__ == "__main__":
    main()
