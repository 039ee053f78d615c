"""Simulates the test for a slow slide, on the accuracy of nightly runs on one test set.

    python benchmarks/slides.py [--trials 200]

Each row has a difficulty of its own, and each night's model adds noise to it. Training noise moves a whole night's
accuracy. A series counts once if a slide is named on any of its nights.
"""

import argparse
from statistics import NormalDist

import numpy as np

from reportgen.changes.comparer import Trace
from reportgen.changes.slides import LEAST_RUNS, find_slide

ALPHA = 0.05
ACCURACY = 0.911
BUCKETS = 50  # fewer than a report of these sizes has, for speed
NIGHTLY_SHARE = 0.1  # of the variance in a row's difficulty; two nights then differ on about 6% of the rows
# Rows, and the standard deviation of the training.
CASES = [(500, 0.0), (500, 0.005), (2000, 0.0), (2000, 0.005), (2000, 0.01), (20_000, 0.005)]
# Each night's loss of accuracy.
COURSES = {
    "False alarms in 30 nights": np.zeros(30),
    "0.911 to 0.863 in 6 nights": np.linspace(0, 0.048, 6),
    "The same after 24 steady nights": np.r_[np.zeros(24), np.linspace(0, 0.048, 6)],
    "0.0005 a night for 30 nights": 0.0005 * np.arange(30),
}


def nights(rng, rows, training, losses):
    """Make each night's accuracy and sketch."""
    difficulty = rng.normal(size=rows) * np.sqrt(1 - NIGHTLY_SHARE)
    traces = []
    for loss in losses:
        limit = NormalDist().inv_cdf(ACCURACY - loss + training * rng.normal())
        is_right = difficulty + rng.normal(size=rows) * np.sqrt(NIGHTLY_SHARE) < limit
        influences = (is_right - is_right.mean()) / rows
        traces.append(Trace(float(is_right.mean()), influences.reshape(BUCKETS, -1).sum(axis=1).tolist(), 1 / rows))
    return traces


def is_named(traces, losses):
    """Tell whether a slide is named on any night; where there is one, on any night since it began."""
    first = max(LEAST_RUNS, np.argmax(losses > 0) + 1)
    return any(find_slide(traces[:night], ALPHA) for night in range(len(traces), first - 1, -1))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=200)
    trials = parser.parse_args().trials
    print(f"| Rows | Training noise | {' | '.join(COURSES)} |\n|{'--:|' * (2 + len(COURSES))}")
    for case, (rows, training) in enumerate(CASES):
        rng = np.random.default_rng(case)
        cells = []
        for losses in COURSES.values():
            named = sum(is_named(nights(rng, rows, training, losses), losses) for _ in range(trials))
            cells.append(f"{100 * named / trials:.1f}")
        print(f"| {rows:,} | {training:g} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
