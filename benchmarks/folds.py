"""Simulates cross-validations with refitted learners, and holds the test `folds` against the corrected t-test.

    python benchmarks/folds.py [--trials 400] [--only NAME]

Two learners of one kind see different features of the same examples. Where the two sets of features are equally
useful, the learners are equally good, and a significant difference is a false winner. For the power, one set is weaker.
"""

import argparse
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

import reportgen

FEATURES = 5  # that each learner sees
SIGNAL = 0.6  # the distance between the classes in each feature
GAP = 2.8  # The weaker features lack this much signal, divided by the root of the number of independent examples.
ROWS_OF_PATIENT = 5
METRICS = ("roc_auc", "accuracy")
TESTS = ("corrected_t", "folds")
LEARNERS = {
    "logistic": LogisticRegression,
    "naive Bayes": GaussianNB,
    "neighbours": lambda: KNeighborsClassifier(15),
    "tree": lambda: DecisionTreeClassifier(min_samples_leaf=10, random_state=0),
}


class Design(NamedTuple):
    learner: str
    rows: int
    folds: int = 5
    repeats: int = 1
    patients: str = ""  # "within" one fold each, or "across" the folds


DESIGNS = {
    "5 folds": [Design(learner, rows) for learner in LEARNERS for rows in (200, 1000)],
    "5 folds, patients within folds": [Design(learner, 1000, patients="within") for learner in ("logistic", "tree")],
    "5 folds, patients across folds": [Design(learner, 1000, patients="across") for learner in ("logistic", "tree")],
    "10 folds": [Design(learner, 500, folds=10) for learner in ("logistic", "tree")],
    "3 × 5 folds": [Design(learner, 500, repeats=3) for learner in ("logistic", "tree")],
}


def examples(random, design, are_equal):
    """Return the truth, each learner's features, and each row's patient. A patient's rows share half of their noise."""
    patient = np.arange(design.rows) // (ROWS_OF_PATIENT if design.patients else 1)
    patients = patient[-1] + 1
    truth = (random.random(patients) < 0.4).astype(int)[patient]
    weaker = SIGNAL if are_equal else SIGNAL - GAP / np.sqrt(patients)
    features = {}
    for model, signal in (("a", SIGNAL), ("b", weaker)):
        noise = random.normal(size=(patients, FEATURES))[patient] + random.normal(size=(design.rows, FEATURES))
        features[model] = signal * truth[:, None] + noise / np.sqrt(2)
    return truth, features, patient


def out_of_fold_scores(design, features, truth, fold):
    scores = np.empty(len(truth))
    for held_out in range(design.folds):
        is_test = fold == held_out
        fitted = LEARNERS[design.learner]().fit(features[~is_test], truth[~is_test])
        scores[is_test] = fitted.predict_proba(features[is_test])[:, 1]
    return scores


def cross_validated(random, design, are_equal):
    """Return the tests of one simulated study."""
    truth, features, patient = examples(random, design, are_equal)
    unit = patient if design.patients == "within" else np.arange(design.rows)
    folds = [random.permutation(unit[-1] + 1)[unit] % design.folds for _ in range(design.repeats)]
    scores = {
        model: np.concatenate([out_of_fold_scores(design, own, truth, fold) for fold in folds])
        for model, own in features.items()
    }
    options = {"fold": np.concatenate(folds)}
    if design.repeats > 1:
        options["repeat"] = np.repeat(np.arange(design.repeats), design.rows)
    if design.patients:
        options["cluster"] = patient
    report = reportgen.evaluate(np.tile(truth, design.repeats), y_score=scores, beta=1, **options)
    return report.to_dict()["comparisons"]


def rejections(design, are_equal, trials):
    """Return how often each test is significant on each metric, in percent."""
    counts = Counter()
    for trial in range(trials):
        random = np.random.default_rng([design.rows, trial, are_equal])
        for test in cross_validated(random, design, are_equal):
            counts[test["test"], test["metric"]] += test["p"] < 0.05
    return {key: 100 * count / trials for key, count in counts.items()}


def rates(jobs, test):
    return [job.result()[test, metric] for job in jobs for metric in METRICS]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--trials", type=int, default=400)
    parser.add_argument("--only", action="append", choices=DESIGNS)
    given = parser.parse_args()
    print("| Design | False winners: corrected t | `folds` | Power: corrected t | `folds` |\n|---|--:|--:|--:|--:|")
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        for name in given.only or DESIGNS:
            of_equal = [pool.submit(rejections, design, True, given.trials) for design in DESIGNS[name]]
            of_unequal = [pool.submit(rejections, design, False, given.trials // 4) for design in DESIGNS[name]]
            false = [f"{np.mean(rates(of_equal, test)):.1f} ({max(rates(of_equal, test)):.1f})" for test in TESTS]
            power = [f"{np.mean(rates(of_unequal, test)):.0f}" for test in TESTS]
            print(f"| {' | '.join([name, *false, *power])} |", flush=True)


if __name__ == "__main__":
    main()
