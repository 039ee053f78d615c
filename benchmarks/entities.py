"""Times `evaluate()` on lists of tags beside seqeval's `classification_report`, and checks that they agree.

python benchmarks/entities.py [--tokens 5000000]
"""

import argparse
import time
from importlib.metadata import version

import numpy as np
from seqeval.metrics import classification_report

import reportgen

TAGS = np.array(["O", *(f"{prefix}-{kind}" for kind in ("LOC", "MISC", "ORG", "PER") for prefix in "BI")], object)
TARGET = 10


def tag_lists(tokens, seed=0):
    """Sentences of 5 to 25 tokens, with about as many entities as news has, and predictions with 3% of tags redrawn."""
    random = np.random.default_rng(seed)
    truth = np.where(random.random(tokens) < 0.11, 1 + 2 * random.integers(0, 4, tokens), 0)
    continues = (np.roll(truth, 1) > 0) & (random.random(tokens) < 0.5)
    truth = np.where(continues, np.roll(truth, 1) + 1, truth)
    pred = np.where(random.random(tokens) < 0.03, random.integers(0, len(TAGS), tokens), truth)
    ends = np.cumsum(random.integers(5, 26, tokens // 5))
    return [[part.tolist() for part in np.split(TAGS[codes], ends[ends < tokens])] for codes in (truth, pred)]


def timed(work, repeats):
    """The wall and processor seconds of the quickest run, and the result."""
    times = []
    for _ in range(repeats):
        wall, processor = time.perf_counter(), time.process_time()
        result = work()
        times.append((time.perf_counter() - wall, time.process_time() - processor))
    return *min(times), result


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tokens", type=int, default=5_000_000)
    tokens = parser.parse_args().tokens
    truth, pred = tag_lists(tokens)

    def evaluate_whole():
        report = reportgen.evaluate(truth, pred)
        report.to_dict()  # A small run puts off its charts and findings until they are asked for.
        return report

    *ours, report = timed(evaluate_whole, 3)
    *theirs, expected = timed(lambda: classification_report(truth, pred, output_dict=True), 1)
    for average in ("micro", "macro"):
        np.testing.assert_allclose(report.value(f"f1_{average}"), expected[f"{average} avg"]["f1-score"])

    print(f"{tokens:,} tokens in {len(truth):,} sentences; seqeval {version('seqeval')}; the target is {TARGET}x\n")
    print("| Time | reportgen | seqeval | Ratio |\n|---|--:|--:|--:|")
    for name, own, other in zip(("Wall", "Processor"), ours, theirs, strict=True):
        print(f"| {name} | {own:.2f} s | {other:.2f} s | {other / own:.1f}x |")


if __name__ == "__main__":
    main()
