"""A model's several answers to each item count as one item, and have a majority."""

from collections import Counter

import numpy as np
import pytest
from helpers import assumed, estimate, numbers, value

import reportgen
from reportgen.read import table

CLASSES = np.array(["cat", "dog", "owl"])


def sampled(seed, items=60, samples=4, name="sample"):
    random = np.random.default_rng(seed)
    truth = np.tile(random.choice(CLASSES, items), samples)
    is_right = random.random(items * samples) < np.tile(random.beta(1, 1, items), samples)
    return {
        "id": np.tile(np.arange(items), samples),
        name: np.repeat(np.arange(samples), items),
        "y_true": truth,
        "y_pred": np.where(is_right, truth, random.choice(CLASSES, items * samples)),
    }


def by_item(columns):
    """Each item's share of right answers, and its vote, of which a tie is shared out."""
    means, votes = [], []
    for item in np.unique(columns["id"]):
        rows = columns["id"] == item
        truth, counts = columns["y_true"][rows][0], Counter(columns["y_pred"][rows])
        winners = [label for label, count in counts.items() if count == max(counts.values())]
        means.append(counts[truth] / rows.sum())
        votes.append((truth in winners) / len(winners))
    return {"accuracy": np.array(means), "accuracy_majority": np.array(votes)}


def assert_is_of_items(content, columns, metrics=("accuracy", "accuracy_majority")):
    for metric in metrics:
        values = by_item(columns)[metric]
        found = estimate(content, metric)
        assert (found["value"], found["se"]) == pytest.approx((values.mean(), values.std(ddof=1) / len(values) ** 0.5))


@pytest.mark.parametrize("name", ["sample", "sample_id", "rollout_idx"])
def test_each_item_counts_once(name, write, metrics):
    columns = sampled(0, name=name)

    content = metrics(write(dict(reversed(columns.items()))))

    assert (content["models"], content["model_facts"][0]["items"]) == (["data"], 60)
    assert_is_of_items(content, columns)


def test_an_item_with_fewer_answers_counts_as_much_in_memory_and_in_a_stream(write, metrics, monkeypatch):
    columns = sampled(1, items=300)
    is_kept = columns["sample"] <= columns["id"] % 4
    columns = {name: values[is_kept] for name, values in columns.items()}
    path = write(columns)

    content = metrics(path)
    monkeypatch.setattr(table, "_CHUNK_ROWS", 256)

    assert "uneven_samples" in assumed(content)
    assert_is_of_items(content, columns)
    assert numbers(metrics(path, "--stream")) == pytest.approx(numbers(content))


def test_models_are_paired_by_item_and_a_question_can_stand_for_the_id(write, metrics):
    a, b = sampled(2), sampled(3)
    columns = {
        "question": [f"What is in picture {item}?" for item in a["id"]] * 2,
        "prompt": ["short"] * 240 + ["long"] * 240,
        "sample": np.tile(a["sample"], 2),
        "y_true": np.tile(a["y_true"], 2),
        "y_pred": np.concatenate([a["y_pred"], b["y_pred"]]),
    }

    content = metrics(write(columns), "--primary", "accuracy_majority")

    assert (content["models"], content["verdict"]["test"]) == (["short", "long"], "influence")
    assert value(content, "accuracy_majority", model="short") == pytest.approx(by_item(a)["accuracy_majority"].mean())


def test_an_invalid_answer_does_not_vote():
    truth = ["cat"] * 3 + ["dog"] * 3
    answers = ["cat", "", "", "", "", ""]

    report = reportgen.evaluate(
        truth, answers, id=[1, 1, 1, 2, 2, 2], classes=["cat", "dog"], metric="accuracy_majority"
    )

    assert report.value("accuracy_majority") == 0.5


def test_repeated_ids_have_a_majority_on_request():
    columns = sampled(4)

    report = reportgen.evaluate(columns["y_true"], columns["y_pred"], id=columns["id"], metric="accuracy_majority")

    assert_is_of_items(report.to_dict(), columns)


@pytest.mark.parametrize(
    ("ids", "words"),
    [(None, "only by its id"), ([1, 2, 3, 4], "no id comes twice"), ([1, 1, 2, 2], "different truths")],
)
def test_a_majority_needs_items(ids, words):
    with pytest.raises(reportgen.InputError, match=words):
        reportgen.evaluate(list("abab"), list("abba"), id=ids, metric="accuracy_majority")
