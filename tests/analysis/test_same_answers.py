"""What should change nothing changes nothing, on small and tied data too."""

import numpy as np
import pytest
from helpers import estimate, numbers
from scipy import stats

from reportgen import evaluate
from reportgen.catalogue import parse_name


def study(seed):
    """Return the truth, two models' scores, and some columns that group the rows."""
    random = np.random.default_rng(seed)
    rows = random.choice([8, 20, 60])
    classes = random.choice([2, 2, 3])
    truth = np.concatenate([np.arange(classes), random.integers(0, classes, rows - classes)])
    scores = {}
    for model in "ab":
        odds = np.exp(random.normal(random.choice([0.5, 2, 4]) * np.eye(classes)[truth]))
        odds = np.ceil(odds) if classes == 2 and seed % 3 == 0 else odds
        scores[model] = odds / odds.sum(axis=1, keepdims=True)
    sizes = {"slice": 4, "fold": 3, "cluster": rows // 2}
    groups = {name: random.integers(0, size, rows) for name, size in sizes.items() if random.random() < 0.4}
    return truth, scores, groups


def answers(truth, scores, groups, names="xyz", **options):
    """Return every value, interval and test, by names that do not depend on the order or the spelling."""
    names = list(names[: scores["a"].shape[1]])
    if len(names) == 2:
        options |= {"y_score": {model: each[:, 1] for model, each in scores.items()}, "positive": names[1]}
    else:
        options |= {"y_score": scores, "classes": names}
    content = evaluate(np.array(names)[truth], **groups, **options).to_dict()

    found = {"decided": content["verdict"]["decided"]}
    for (model, metric, label, *where), number in numbers(content).items():
        declared = parse_name(metric).metric
        assert declared.low <= number <= declared.high
        found[model, metric, label and names.index(label), *where] = number
    for test in content["comparisons"]:
        declared = parse_name(test["metric"]).metric
        assert max(-test["low"], test["high"]) <= declared.high - declared.low
        found[test["metric"], test["test"], "low"] = test["low"] if test["a"] == "a" else -test["high"]
        found[test["metric"], test["test"], "p"] = test["p"]
    return found


@pytest.mark.parametrize("seed", [*range(8), 54])
def test_weights_of_one_shuffled_rows_renamed_classes_and_swapped_models(seed):
    truth, scores, groups = study(seed)
    expected = pytest.approx(answers(truth, scores, groups), abs=1e-6)
    order = np.random.default_rng(1).permutation(len(truth))
    shuffled = [{name: each[order] for name, each in arrays.items()} for arrays in (scores, groups)]

    assert answers(truth, scores, groups, weight=np.ones(len(truth))) == expected
    assert answers(truth[order], *shuffled) == expected
    assert answers(truth, scores, groups, names="rqp") == expected
    assert answers(truth, dict(reversed(scores.items())), groups) == expected


def test_a_heavy_stratum_without_a_positive_leaves_recall_open():
    flagged = np.repeat([1, 0], 200)
    truth = flagged * (np.arange(400) < 150)
    content = evaluate(truth, flagged, weight=np.where(flagged, 2, 50)).to_dict()
    most_missed = 50 * 200 * stats.binomtest(0, 200).proportion_ci(method="wilson").high
    assert estimate(content, "recall")["low"] == pytest.approx(300 / (300 + most_missed))


def test_weights_by_true_class_leave_recall_a_plain_proportion():
    truth = np.repeat([1, 0], 200)
    pred = np.where(np.arange(400) % 5, truth, 1 - truth)
    content = evaluate(truth, pred, weight=np.where(truth, 1, 50)).to_dict()
    assert estimate(content, "recall")["low"] == pytest.approx(
        stats.binomtest(160, 200).proportion_ci(method="wilson").low
    )
