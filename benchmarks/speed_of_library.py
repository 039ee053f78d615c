"""The rows of `speed.py` that time `evaluate()` on arrays. It computes everything, and its peers only what is named."""

import numpy as np
import rapidstats.metrics as rapidstats
from sklearn import metrics as sklearn
from timing import binary_data, print_cost, print_speedup, time_call

import reportgen

SKLEARN = "scikit-learn's AUC and AP"


def time_evaluate(*arguments, repeats=5, **options):
    """Return the least seconds of `evaluate()`, and its report."""
    return time_call(lambda: reportgen.evaluate(*arguments, **options), repeats)


def time_sklearn(truth, score, weight=None):
    """Return the seconds of scikit-learn's ROC AUC and AP, and the two areas."""

    def areas():
        return (
            sklearn.roc_auc_score(truth, score, sample_weight=weight, multi_class="ovr"),
            sklearn.average_precision_score(truth, score, sample_weight=weight),
        )

    return time_call(areas, repeats=1)


def check_areas(report, expected, suffix="", model=None):
    """Fail unless our ROC AUC and AP are scikit-learn's."""
    areas = [report.value(name + suffix, model=model) for name in ("roc_auc", "average_precision")]
    np.testing.assert_allclose(areas, expected, rtol=0, atol=1e-9)


def binary(bench):
    """One model, two paired models, and weights."""
    rows = bench.scaled(10**7)
    truth, score, rival = binary_data(rows, models=2)

    seconds, report = time_evaluate(truth, y_score=score)
    sklearn_seconds, areas = time_sklearn(truth, score)
    check_areas(report, areas)
    print_speedup(f"One model, {rows:,} rows", seconds, SKLEARN, sklearn_seconds, at_least=20)
    rust_seconds, _ = time_call(
        lambda: (rapidstats.roc_auc(truth, score), rapidstats.average_precision(truth, score)), repeats=2
    )
    print_speedup("The same", seconds, "rapidstats' AUC and AP", rust_seconds, at_least=2)

    seconds, report = time_evaluate(truth, y_score={"first": score, "rival": rival})
    rival_seconds, areas = time_sklearn(truth, rival)
    check_areas(report, areas, model="rival")
    print_speedup("Two paired models", seconds, SKLEARN, sklearn_seconds + rival_seconds, at_least=14)

    weight = np.random.default_rng(1).uniform(0.5, 2, rows)
    seconds, report = time_evaluate(truth, y_score=score, weight=weight)
    sklearn_seconds, areas = time_sklearn(truth, score, weight)
    check_areas(report, areas)
    print_speedup("One model, weighted", seconds, SKLEARN, sklearn_seconds, at_least=10)


def groups(bench):
    """What slices and clusters add to a plain run."""
    rows = bench.scaled(10**7)
    truth, score = binary_data(rows)
    random = np.random.default_rng(1)
    plain, _ = time_evaluate(truth, y_score=score)

    slices = {name: random.integers(0, 10, rows) for name in "xyz"}
    seconds, _ = time_evaluate(truth, y_score=score, slice=slices)
    print_cost(f"Three slice columns of ten values, {rows:,} rows", seconds, "our plain run", plain, at_most=2.5)

    clusters = rows // 10
    seconds, _ = time_evaluate(truth, y_score=score, cluster=random.integers(0, clusters, rows))
    print_cost(f"{clusters:,} clusters", seconds, "our plain run", plain, at_most=3)


def _class_scores(rows, classes, at_least):
    """Time a model that gives each class a probability."""
    random = np.random.default_rng(1)
    truth = random.permutation(rows) % classes
    logits = random.normal(size=(rows, classes))
    logits[np.arange(rows), truth] += 2
    scores = np.exp(logits)
    scores /= scores.sum(axis=1, keepdims=True)

    seconds, report = time_evaluate(truth, y_score=scores, repeats=3)
    sklearn_seconds, areas = time_sklearn(truth, scores)
    check_areas(report, areas, suffix="_macro")
    print_speedup(f"{rows:,} rows × {classes:,} class scores", seconds, SKLEARN, sklearn_seconds, at_least)


def classes(bench):
    """Scores of ten classes."""
    _class_scores(bench.scaled(10**6), classes=10, at_least=7)


def many_classes(bench):
    """Scores of 1,000 classes, and labels of 100."""
    _class_scores(max(5000, bench.scaled(50_000)), classes=1000, at_least=8)

    rows = bench.scaled(10**7)
    random = np.random.default_rng(0)
    truth = random.integers(0, 100, rows)
    predicted = np.where(random.random(rows) < 0.8, truth, random.integers(0, 100, rows))
    seconds, _ = time_evaluate(truth, predicted, repeats=3)
    peer_seconds, _ = time_call(lambda: sklearn.classification_report(truth, predicted), repeats=1)
    print_speedup(f"{rows:,} labels of 100 classes", seconds, "`classification_report`", peer_seconds, at_least=20)
