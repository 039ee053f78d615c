"""The test over folds and rows, worked by hand."""

import numpy as np
import pytest
from helpers import EXAMPLES, comparison, estimate
from scipy import stats

from reportgen import evaluate, evaluate_files

K = 5


def study(seed, rows=400, repeats=1, swing=0.0):
    """Return the truth, whether each of two models is right, the folds and the repeats."""
    random = np.random.default_rng(seed)
    truth = np.tile(random.integers(0, 2, rows), repeats)
    fold = np.concatenate([random.permutation(rows) % K for _ in range(repeats)])
    right_a = random.random(len(truth)) < 0.8 + swing * (fold - 2)
    right_b = random.random(len(truth)) < 0.75
    return truth, right_a, right_b, fold, np.repeat(np.arange(repeats), rows)


def report(truth, right_a, right_b, **options):
    predictions = {"a": np.where(right_a, truth, 1 - truth), "b": np.where(right_b, truth, 1 - truth)}
    return evaluate(truth, predictions, primary="accuracy", **options).to_dict()


def by_hand(values, groups):
    """Return the mean over the groups, its standard error, and the distribution of their ratio."""
    parts = [values[groups == group] for group in np.unique(groups)]
    means = [part.mean() for part in parts]
    of_rows = np.mean([part.var() / len(part) for part in parts]) / K
    of_training = 3 * max(0, np.var(means, ddof=1) / K - of_rows)
    variance = 1.5 * of_rows + of_training
    distribution = stats.t((len(parts) - 1) * variance**2 / of_training**2) if of_training else stats.norm
    return np.mean(means), variance**0.5, distribution


@pytest.mark.parametrize(("seed", "repeats", "swing"), [(0, 1, 0), (1, 1, 0), (2, 1, 0.09), (3, 3, 0), (4, 3, 0.09)])
def test_the_difference_and_one_models_interval(seed, repeats, swing):
    truth, right_a, right_b, fold, repeat = study(seed, repeats=repeats, swing=swing)
    content = report(truth, right_a, right_b, fold=fold, repeat=repeat)

    mean, error, distribution = by_hand(right_a.astype(float) - right_b, repeat * K + fold)
    test = comparison(content, "accuracy", "folds")
    assert content["verdict"]["test"] == "folds"
    assert test["difference"] == pytest.approx(mean)
    assert test["high"] - mean == pytest.approx(distribution.ppf(0.975) * error, rel=0.01)
    assert test["p"] == pytest.approx(2 * distribution.sf(abs(mean) / error), abs=0.002)

    mean, error, distribution = by_hand(right_a.astype(float), repeat * K + fold)
    of_a = estimate(content, "accuracy", model="a", by="fold", across="mean")
    assert (of_a["method"], of_a["se"]) == ("folds", pytest.approx(error))
    assert mean - of_a["low"] == pytest.approx(distribution.ppf(0.975) * error, rel=0.01)


@pytest.mark.parametrize(("repeats", "swing"), [(1, 0), (2, 0.09)])
def test_folds_without_a_value_add_no_certainty(repeats, swing):
    """Recall is the accuracy on the positives, and only K of the 3·K folds have any."""
    _, right_a, right_b, fold, repeat = study(2, repeats=repeats, swing=swing)
    truth = np.repeat([1, 0], len(fold))
    predictions = {"a": np.tile(right_a, 2).astype(int), "b": np.tile(right_b, 2).astype(int)}
    of_negatives = K + np.arange(len(fold)) % (2 * K)
    design = {"fold": np.concatenate([fold, of_negatives]), "repeat": np.tile(repeat, 2)}
    content = evaluate(truth, predictions, primary="recall", **design).to_dict()

    _, error, _ = by_hand(right_a.astype(float), repeat * K + fold)
    assert estimate(content, "recall", model="a", by="fold", across="mean")["se"] == pytest.approx(error)
    mean, error, distribution = by_hand(right_a.astype(float) - right_b, repeat * K + fold)
    test = comparison(content, "recall", "folds")
    assert test["high"] - mean == pytest.approx(distribution.ppf(0.975) * error, rel=0.01)


def test_the_example_tells_the_tree_from_the_best_and_keeps_the_corrected_t():
    content = evaluate_files(EXAMPLES / "breast_cancer.csv").to_dict()
    of_pair = [each for each in content["comparisons"] if (each["a"], each["b"]) == ("logistic", "tree")]
    p_values = {each["test"]: each["p"] for each in of_pair if each["metric"] == "roc_auc"}
    assert p_values["folds"] < 0.01 < 0.05 < p_values["corrected_t"]
    assert content["verdict"]["best"] == ["logistic", "forest"]


def test_copies_of_a_patient_in_every_fold_add_no_certainty():
    truth, right_a, right_b, _, _ = study(0, rows=100)
    copies = [np.tile(each, K) for each in (truth, right_a, right_b)]
    order = np.concatenate([np.random.default_rng(at).permutation(100) + 100 * at for at in range(K)])
    patient = np.tile(np.arange(100), K)[order]
    content = report(*(each[order] for each in copies), fold=np.arange(500) // 100, cluster=patient, repeat="")
    test = comparison(content, "accuracy", "folds")
    error = np.sqrt(1.5 * np.var(right_a.astype(float) - right_b, ddof=1) / 100)
    assert test["high"] - test["difference"] == pytest.approx(1.97 * error, rel=0.01)


def test_folds_that_are_all_perfect_keep_a_wide_interval():
    truth = np.random.default_rng(0).integers(0, 2, 50)
    content = evaluate(truth, truth, fold=np.arange(50) % K).to_dict()
    wilson = stats.binomtest(50, 50).proportion_ci(method="wilson")
    assert estimate(content, "accuracy", by="fold", across="mean")["low"] == pytest.approx(wilson.low)


@pytest.mark.parametrize("seed", range(3))
def test_the_rounding_of_weights_is_no_scatter_between_perfect_folds(seed):
    random = np.random.default_rng(seed)
    truth = random.integers(0, 2, (400, 3))
    weight = random.uniform(0.5, 2, 400)
    content = evaluate(truth, truth, weight=weight, fold=np.arange(400) % 2).to_dict()
    rows = weight.sum() ** 2 / (weight**2).sum()
    wilson_low = rows / (rows + stats.norm.ppf(0.975) ** 2)
    assert estimate(content, "accuracy", by="fold", across="mean")["low"] == pytest.approx(wilson_low)
    assert estimate(content, "accuracy")["value"] <= 1


def test_a_folds_own_interval_does_not_count_the_repeats():
    truth, right_a, right_b, fold, repeat = study(0, repeats=3)
    content = report(truth, right_a, right_b, fold=fold, repeat=repeat)
    right = right_a[(fold == 0) & (repeat == 0)]
    wilson = stats.binomtest(int(right.sum()), len(right)).proportion_ci(method="wilson")
    assert estimate(content, "accuracy", model="a", by="fold", group="0/0")["low"] == pytest.approx(wilson.low)
