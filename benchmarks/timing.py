"""What the speed benchmarks share: seeded data, clocks, and the rows of their table."""

import os
import subprocess
import sys
import time
from typing import NamedTuple

import numpy as np

# A child inherits its parent's peak memory, so a small process starts the one that is measured.
LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
BYTES_IN_MAXRSS = 1 if sys.platform == "darwin" else 1024


def binary_data(rows, positive_share=0.1, seed=0, models=1):
    """Return the truth, and then each model's probabilities."""
    random = np.random.default_rng(seed)
    truth = (random.random(rows) < positive_share).astype(np.int64)
    scores = [1 / (1 + np.exp(2 - 2 * truth - random.normal(size=rows))) for _ in range(models)]
    return truth, *scores


def time_call(work, repeats):
    """Return the least seconds of some calls, and the result of the last."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


class Usage(NamedTuple):
    """What a process took."""

    seconds: float
    megabytes: float  # at its peak


def run_once(command, **variables):
    """Run a command, with these variables added to its environment."""
    environment = os.environ | {"DO_NOT_TRACK": "1"} | variables  # Evidently would report its use.
    output = subprocess.check_output([sys.executable, "-c", LAUNCHER, *map(str, command)], env=environment)
    seconds, peak = output.split()
    return Usage(float(seconds), int(peak) * BYTES_IN_MAXRSS / 1e6)


def time_commands(*commands, repeats):
    """Return each command's fastest run. They take turns, so that a busy moment does not fall on one alone."""
    rounds = [[run_once(command) for command in commands] for _ in range(repeats)]
    return [min(runs) for runs in zip(*rounds, strict=True)]


def print_header():
    """Start the Markdown table."""
    print("| Work | reportgen | Against | Result | Target | Met |\n|---|--:|---|--:|--:|---|")


def _print_row(work, seconds, against, result, target, is_met):
    cells = [work, f"{seconds:.2f} s", against, result, target, "yes" if is_met else "no"]
    print("|", " | ".join(cells), "|", flush=True)


def print_speedup(work, seconds, peer, peer_seconds, at_least):
    """Print how many times faster than a peer we are."""
    ratio = peer_seconds / seconds
    _print_row(work, seconds, f"{peer}, {peer_seconds:.2f} s", f"{ratio:.1f}x", f"{at_least}x", ratio >= at_least)


def print_cost(work, seconds, other, other_seconds, at_most):
    """Print how many times as long as some other work ours takes."""
    ratio = seconds / other_seconds
    against = f"{other}, {other_seconds:.2f} s"
    _print_row(work, seconds, against, f"{ratio:.2f} times", f"at most {at_most}", ratio <= at_most)


def print_memory(work, usage, at_most):
    """Print a process's peak memory."""
    peak = usage.megabytes
    _print_row(work, usage.seconds, "", f"{peak:.0f} MB", f"at most {at_most} MB", peak <= at_most)
