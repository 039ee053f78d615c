"""What must change nothing."""

import numpy as np
import pytest
from helpers import binary, estimate, multiclass, multilabel, numbers, value

from reportgen import evaluate, load

TASKS = [binary, multiclass, multilabel]


def assert_same_numbers(one, other):
    assert numbers(one.to_dict()) == pytest.approx(numbers(other.to_dict()), abs=1e-9)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("make", TASKS)
def test_row_order(make, seed):
    truth, scores = make(seed)
    scores = scores.round(2)
    fold = np.arange(len(truth)) % 3
    order = np.random.default_rng(seed).permutation(len(truth))
    as_given = evaluate(truth, y_score=scores, fold=fold)
    shuffled = evaluate(truth[order], y_score=scores[order], fold=fold[order])
    assert_same_numbers(as_given, shuffled)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("classes", [2, 4])
def test_class_names(classes, seed):
    truth, scores = multiclass(seed, classes=classes)
    names = np.array(["z", "猫", "b 10", "b 2"][:classes])
    positive = {"positive": names[1]} if classes == 2 else {}
    renamed = numbers(evaluate(names[truth], y_score=scores, classes=names, **positive).to_dict())
    plain = numbers(evaluate(truth, y_score=scores).to_dict())
    expected = {}
    for (model, metric, label, *rest), number in plain.items():
        name = None if label is None else names[int(label)]
        expected[(model, metric, name, *rest)] = number
    assert renamed == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("make", TASKS)
def test_a_count_is_that_many_rows(make):
    truth, scores = make(0)
    count = np.random.default_rng(0).integers(0, 4, len(truth))
    counted = evaluate(truth, y_score=scores, count=count)
    repeated = evaluate(truth.repeat(count, 0), y_score=scores.repeat(count, 0))
    assert_same_numbers(counted, repeated)


@pytest.mark.parametrize("make", TASKS)
def test_a_weight_of_zero_deletes_the_row(make):
    truth, scores = make(1)
    weight = np.random.default_rng(0).choice([0, 0.5, 2], len(truth))
    kept = weight > 0
    with_zeros = evaluate(truth, y_score=scores, weight=weight)
    without = evaluate(truth[kept], y_score=scores[kept], weight=weight[kept])
    assert_same_numbers(with_zeros, without)
    assert with_zeros.to_dict()["curves"] == without.to_dict()["curves"]


def test_the_scale_of_weights():
    truth, score = binary(2)
    weight = np.random.default_rng(0).uniform(0.5, 2, len(truth))
    small, large = (numbers(evaluate(truth, y_score=score, weight=weight * scale).to_dict()) for scale in (1e-4, 1e6))
    ratios = [key for key in small if key[1] not in ("tp", "fp", "fn", "tn", "support")]
    assert [small[key] for key in ratios] == pytest.approx([large[key] for key in ratios], abs=1e-9)


@pytest.mark.parametrize("seed", range(3))
def test_weights_give_no_true_negatives_to_a_class_that_is_always_predicted(seed):
    truth = np.repeat([0, 1, 2], [2000, 2, 3])
    weight = np.random.default_rng(seed).uniform(0.5, 2, len(truth))
    content = evaluate(truth, np.zeros_like(truth), weight=weight).to_dict()
    assert value(content, "tn", label="0") == 0
    assert estimate(content, "npv", label="0").get("value") is None
    of_others = [np.average(truth != label, weights=weight) for label in (1, 2)]
    assert value(content, "npv_macro") == pytest.approx(sum(of_others) / 3)


@pytest.mark.parametrize("seed", range(40))
def test_tiny_and_degenerate_data_has_sound_intervals(seed, tmp_path):
    """Also that such a report saves, passes validation on loading, and renders."""
    random = np.random.default_rng(seed)
    rows = int(random.integers(1, 9))
    classes = int(random.integers(2, 5))
    is_multilabel = seed % 5 == 0
    truth = random.integers(0, 2, (rows, classes)) if is_multilabel else random.integers(0, classes, rows)
    scores = {model: random.dirichlet(np.ones(classes) * 0.3, rows).round(1) for model in "abc"[: 1 + seed % 3]}
    designs = [
        {},
        {"fold": random.integers(0, 2, rows)},
        {"weight": random.uniform(0.1, 2, rows)},
        {"slice": random.integers(0, 3, rows)},
    ]
    report = evaluate(truth, y_score=scores, task="multilabel" if is_multilabel else None, **designs[seed % 4])
    content = report.to_dict()
    assert all(each["low"] < each["high"] for each in content["estimates"] + content["comparisons"] if "low" in each)
    assert all(each["reason"] for each in content["estimates"] if each["value"] is None)
    report.save(tmp_path)
    assert load(tmp_path).to_dict() == content
