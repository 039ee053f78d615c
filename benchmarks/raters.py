"""Simulates panels of raters, and counts how often the intervals hold the truth.

    python benchmarks/raters.py [--trials 600] [--only NAME]

A third of the items are hard. The judge is one more rater, exactly as good as the others, so an interval of its
difference from them that misses 0 names a false winner.
"""

import argparse
from typing import NamedTuple

import numpy as np

import reportgen

POPULATION = 300_000  # items, whose values stand for the true ones


class Design(NamedTuple):
    """One kind of study."""

    items: int
    raters: int = 3
    shares: tuple[float, ...] = (0.5, 0.3, 0.2)  # of the classes
    skips: float = 0.0
    noise: float = 0.2  # the share of labels that are drawn at random; three times that on a hard item
    is_weighted: bool = False
    cluster_size: int = 1


DESIGNS = {
    "30 items": Design(30),
    "200 items, 5 raters, skips": Design(200, raters=5, skips=0.4),
    "2 raters, rare class": Design(100, raters=2, shares=(0.9, 0.1)),
    "nearly unanimous": Design(60, noise=0.02),
    "weights": Design(150, is_weighted=True),
    "30 clusters": Design(150, cluster_size=5),
}


def study(design: Design, items: int, rng: np.random.Generator) -> dict:
    """Draw the labels, and return the report's record of the raters. A cluster's items are all hard or all easy."""
    cluster = np.arange(items) // design.cluster_size
    is_hard = (rng.random(items) < 1 / 3)[cluster]
    classes = len(design.shares)
    truth = rng.choice(classes, items, p=design.shares)
    shape = (design.raters + 1, items)
    is_random = rng.random(shape) < design.noise * np.where(is_hard, 3, 1)
    judge, *raters = np.where(is_random, rng.choice(classes, shape, p=design.shares), truth)
    report = reportgen.evaluate(
        None,
        judge,
        rater=[np.where(rng.random(items) < design.skips, np.nan, labels) for labels in raters],
        weight=rng.lognormal(0, 0.7, items) if design.is_weighted else None,
        cluster=cluster if design.cluster_size > 1 else None,
    )
    return report.to_dict()["raters"]


def main() -> None:
    """Print a row for each design."""
    parser = argparse.ArgumentParser()
    parser.add_argument("--trials", type=int, default=600)
    parser.add_argument("--only", choices=DESIGNS)
    arguments = parser.parse_args()

    print("| Design | α covered | Agreement covered | False winners |\n|---|---|---|---|")
    for name in [arguments.only] if arguments.only else DESIGNS:
        design = DESIGNS[name]
        rng = np.random.default_rng(0)
        true = study(design, POPULATION, rng)
        outcomes = []
        for _ in range(arguments.trials):
            found = study(design, design.items, rng)
            covered = [found[f"{key}_low"] <= true[key] <= found[f"{key}_high"] for key in ("alpha", "agreement")]
            [judge] = found["models"]
            outcomes.append([*covered, not judge["low"] <= 0 <= judge["high"]])
        print(f"| {name} | " + " | ".join(f"{share:.1%}" for share in np.mean(outcomes, axis=0)) + " |", flush=True)


if __name__ == "__main__":
    main()
