"""Times `evaluate(...).metrics()`, as a trainer calls it each epoch, beside scikit-learn's report and ROC AUC.

    python benchmarks/trackers.py [--rows 10000] [--repeats 20]

Both start from the truth and the probabilities. They take turns, and each time is the least of its repeats.
"""

import argparse
import time
from collections.abc import Callable

import numpy as np
from sklearn.metrics import classification_report, roc_auc_score

import reportgen


def predictions(rows: int, classes: int) -> tuple[np.ndarray, np.ndarray]:
    """Draw the truth, and a fair model's probability of each class."""
    rng = np.random.default_rng(0)
    truth = rng.integers(classes, size=rows)
    odds = np.exp(rng.normal(size=(rows, classes)) + 2 * np.eye(classes)[truth])
    return truth, odds / odds.sum(axis=1, keepdims=True)


def timed(work: Callable[[], object]) -> tuple[float, float]:
    """Return the wall time and the processor time, in milliseconds."""
    wall, processor = time.perf_counter(), time.process_time()
    work()
    return 1000 * (time.perf_counter() - wall), 1000 * (time.process_time() - processor)


def compare(rows: int, classes: int, repeats: int) -> str:
    """Time both, check that they agree, and return a row of the table."""
    truth, probabilities = predictions(rows, classes)
    scores = probabilities[:, 1] if classes == 2 else probabilities

    def ours() -> tuple[float, float]:
        metrics = reportgen.evaluate(truth, y_score=scores).metrics()
        return metrics["f1_macro"], metrics["roc_auc" if classes == 2 else "roc_auc_macro"]

    def theirs() -> tuple[float, float]:
        report = classification_report(truth, probabilities.argmax(axis=1), output_dict=True)
        return report["macro avg"]["f1-score"], roc_auc_score(truth, scores, multi_class="ovr")

    np.testing.assert_allclose(ours(), theirs())
    our_times, their_times = np.min([[timed(ours), timed(theirs)] for _ in range(repeats)], axis=0)
    cells = [f"{wall:.0f} ms ({processor:.0f} ms)" for wall, processor in (our_times, their_times)]
    wall_ratio, processor_ratio = our_times / their_times
    return f"| {classes} | {' | '.join(cells)} | {wall_ratio:.2f} ({processor_ratio:.2f}) |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000)
    parser.add_argument("--repeats", type=int, default=20)
    arguments = parser.parse_args()
    print("| Classes | `evaluate(...).metrics()` | scikit-learn | Ours over theirs |\n|--:|--:|--:|--:|")
    for classes in (2, 10):
        print(compare(arguments.rows, classes, arguments.repeats))


if __name__ == "__main__":
    main()
