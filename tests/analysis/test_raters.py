"""Raters' agreement, and a model beside them, against definitions worked out item by item."""

from collections import Counter
from itertools import combinations, permutations
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from helpers import estimate
from scipy import stats

from reportgen import InputError, evaluate
from reportgen.core.raters import SKIPPED, Alpha, RaterSums
from reportgen.read import table

ROWS = 90
FLAGS = ["--rater", "ann", "--rater", "bo", "--rater", "cy"]


def panel(seed=0, rows=ROWS, skips=0.2):
    """Three raters who skip some items, and two judges."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(3, size=rows)

    def noisy(share):
        return np.array(["bad", "fair", "good"])[np.where(rng.random(rows) < share, rng.integers(3, size=rows), truth)]

    raters = {name: np.where(rng.random(rows) < skips, None, noisy(0.45)).tolist() for name in ("ann", "bo", "cy")}
    return raters, noisy(0.3).tolist(), noisy(0.6).tolist()


def items_of(raters):
    return [[label for label in item if label is not None] for item in zip(*raters.values(), strict=True)]


def alpha_by_coincidences(items, weights=None, ratings=None):
    coincidences = Counter()
    for item, weight in zip(items, np.ones(len(items)) if weights is None else weights, strict=True):
        for pair in permutations(item, 2):
            coincidences[pair] += weight / (len(item) - 1)
    margins = Counter()
    for (label, _), amount in coincidences.items():
        margins[label] += amount
    mass = margins.total()
    ratings = ratings or mass
    observed = sum(amount for (a, b), amount in coincidences.items() if a != b) / mass
    expected = sum(margins[a] * margins[b] for a, b in permutations(margins, 2)) / mass**2 * ratings / (ratings - 1)
    return 1 - observed / expected


def shares(items, pred):
    """Each item's agreement with the model, and among its raters."""
    with_model = [np.mean([label == ours for label in item] or np.nan) for item, ours in zip(items, pred, strict=True)]
    among = [np.mean([a == b for a, b in combinations(item, 2)] or np.nan) for item in items]
    return np.array(with_model), np.array(among)


def majority(item):
    return next((label for label in item if 2 * item.count(label) > len(item)), None)


def as_columns(raters, **others):
    return {name: [label or "" for label in labels] for name, labels in raters.items()} | others


def test_alpha_is_that_of_krippendorffs_worked_example():
    # Four observers and twelve units, with gaps; his "Computing Krippendorff's Alpha-Reliability" gives 0.743.
    observers = ["12332141 2..", "12332241 25.", ".3332342 251", "12332441 251"]
    raters = [[None if mark == "." else mark for mark in row.replace(" ", "")] for row in observers]
    raters = [[*row, last] for row, last in zip(raters, [None, "3", None, None], strict=True)]
    judge = [next(filter(None, item)) for item in zip(*raters, strict=True)]
    found = evaluate(None, judge, rater=raters).to_dict()["raters"]
    assert found["alpha"] == pytest.approx(0.743, abs=5e-4)
    assert (found["items"], found["rated_once"], found["no_majority"]) == (11, 1, 1)


def test_the_influence_on_alpha_is_its_slope():
    items = items_of(panel(rows=30)[0])
    code = {"bad": 0, "fair": 1, "good": 2}
    ratings = np.array([[code[label] for label in item] + [SKIPPED] * (3 - len(item)) for item in items]).T
    pairable = sum(len(item) for item in items if len(item) > 1)
    at = [alpha_by_coincidences(items, 1 + 1e-6 * step, pairable) for step in np.eye(30)]
    slopes = (np.array(at) - alpha_by_coincidences(items)) / 1e-6
    assert Alpha(RaterSums.of(ratings, 3, None, None)).influence(ratings) == pytest.approx(slopes, abs=1e-6)


def test_items_without_a_majority_count_in_agreement_but_not_in_the_matrix():
    raters, judge, _ = panel()
    content = evaluate(None, judge, rater=raters).to_dict()
    items = items_of(raters)
    with_model, among = shares(items, judge)
    right = [majority(item) == ours for item, ours in zip(items, judge, strict=True) if majority(item)]

    found = content["raters"]
    assert found["no_majority"] == ROWS - len(right) > 10
    assert content["rows"] == sum(count for *_, count in content["matrices"][0]["cells"]) == len(right)
    assert estimate(content, "accuracy")["value"] == pytest.approx(np.mean(right))
    assert estimate(content, "rater_agreement")["value"] == pytest.approx(np.nanmean(with_model))
    assert (found["alpha"], found["agreement"]) == pytest.approx((alpha_by_coincidences(items), np.nanmean(among)))

    gaps = (with_model - among)[~np.isnan(among)]
    [beside] = found["models"]
    assert (beside["low"], beside["high"]) == pytest.approx(stats.ttest_1samp(gaps, 0).confidence_interval())


@pytest.mark.parametrize("design", ["plain", "weighted", "clustered"])
def test_models_are_compared_on_all_rated_items(design):
    raters, good, poor = panel(1)
    weight = np.ones(ROWS) if design == "plain" else np.random.default_rng(0).uniform(0.5, 3, ROWS)
    cluster = np.arange(ROWS) // (3 if design == "clustered" else 1)
    options = {"plain": {}, "weighted": {"weight": weight}, "clustered": {"weight": weight, "cluster": cluster}}[design]
    content = evaluate(None, {"a": good, "b": poor}, rater=raters, primary="rater_agreement", **options).to_dict()

    values = shares(items_of(raters), good)[0] - shares(items_of(raters), poor)[0]
    mass = weight * ~np.isnan(values)
    mean = np.average(np.nan_to_num(values), weights=mass)
    by_cluster = np.bincount(cluster, np.nan_to_num(values - mean) * mass / mass.sum())
    reach = stats.norm.ppf(0.975) if design != "clustered" else stats.t.ppf(0.975, 29) * np.sqrt(30 / 29)
    [test] = [each for each in content["comparisons"] if each["metric"] == "rater_agreement"]
    assert test["difference"] == pytest.approx(mean)
    assert test["high"] - mean == pytest.approx(reach * np.linalg.norm(by_cluster))


def test_copies_of_items_and_the_scale_of_weights_add_nothing():
    raters, judge, _ = panel()
    once = evaluate(None, judge, rater=raters).to_dict()["raters"]
    scaled = evaluate(None, judge, rater=raters, weight=np.full(ROWS, 0.01)).to_dict()["raters"]
    twice = {name: labels * 2 for name, labels in raters.items()}
    seeded = evaluate(None, judge * 2, rater=twice, seed=np.repeat([1, 2], ROWS)).to_dict()["raters"]
    clustered = evaluate(None, judge * 2, rater=twice, cluster=np.tile(np.arange(ROWS), 2)).to_dict()["raters"]
    for key in ("alpha", "alpha_low", "agreement_high", "items"):
        assert scaled[key] == pytest.approx(once[key]) == seeded[key]
    assert clustered["alpha_low"] == pytest.approx(once["alpha_low"], abs=0.01)
    for found in (seeded, clustered):
        assert found["models"][0]["low"] == pytest.approx(once["models"][0]["low"], abs=0.01)


def test_a_stream_and_slices_have_the_same_items(write, metrics):
    raters, good, poor = panel(2)
    topics = [
        "disputed" if not majority(item) and at < 30 else "xy"[at % 2] for at, item in enumerate(items_of(raters))
    ]
    arguments = [write(as_columns(raters, a=good, b=poor, topic=topics)), *FLAGS, "--pred", "a", "--pred", "b"]
    whole = metrics(*arguments, "--slice", "topic")
    streamed = metrics(*arguments, "--slice", "topic", "--stream")
    assert (streamed["raters"], streamed["comparisons"]) == (whole["raters"], whole["comparisons"])
    in_slice = np.nanmean(shares(items_of(raters), good)[0][np.array(topics) == "x"])
    assert estimate(whole, "rater_agreement", model="a", by="topic", group="x")["value"] == pytest.approx(in_slice)


@pytest.mark.parametrize("flags", [[], ["--cluster", "source"]])
def test_pieces_of_a_stream_add_up_though_one_has_no_majority(write, metrics, monkeypatch, flags):
    raters, good, poor = panel(4, rows=150)
    columns = as_columns(raters, a=good, b=poor, source=[at % 20 for at in range(150)])
    order = np.argsort([majority(item) is not None for item in items_of(raters)], kind="stable")
    pl.DataFrame(columns)[order].write_parquet("data.parquet", row_group_size=16)
    arguments = ["data.parquet", *FLAGS, "--pred", "a", "--pred", "b", "--primary", "rater_agreement", *flags]
    whole = metrics(*arguments)
    monkeypatch.setattr(table, "_CHUNK_ROWS", 16)
    streamed = metrics(*arguments, "--stream")
    assert whole["raters"]["no_majority"] > 16
    for key in ("alpha", "alpha_low", "agreement_high", "no_majority"):
        assert streamed["raters"][key] == pytest.approx(whole["raters"][key])
    assert streamed["comparisons"][0] == pytest.approx(whole["comparisons"][0])


def test_a_change_on_the_disputed_items_alone_is_seen(write, run, metrics):
    raters, before, _ = panel(3, rows=600)
    items = items_of(raters)
    after = [ours if majority(item) or not item else item[0] for item, ours in zip(items, before, strict=True)]
    Path("old.json").write_text(run("metrics", write(as_columns(raters, pred=before)), *FLAGS, "--format", "json").out)
    content = metrics(write(as_columns(raters, pred=after)), *FLAGS, "--baseline", "old.json")
    [change] = [each for each in content["changes"] if each["metric"] == "rater_agreement"]
    moves = shares(items, after)[0] - shares(items, before)[0]
    assert change["paired"]
    assert change["difference"] == pytest.approx(np.nanmean(moves))
    assert change["high"] - change["low"] == pytest.approx(2 * 1.96 * stats.sem(moves, nan_policy="omit"), rel=0.3)


def test_spellings_skips_and_a_stray_label_leave_the_task_alone(write, metrics):
    columns = {
        "ann": ["yes", "no", "yes", "no", "maybe", "NA"] * 3,
        "bo": ["YES", "No", "yes", "no", "yes", "NA"] * 3,
        "cy": ["no", "yes", "unsure", "", "no", "no"] * 3,
        "pred": ["yes", "no", "yes", "no", "maybe", "no"] * 3,
    }
    content = metrics(write(columns), *FLAGS)
    assert (content["classes"], content["raters"]["no_majority"]) == (["no", "yes"], 3)
    assert estimate(content, "accuracy")["value"] == 1
    assert estimate(content, "rater_agreement")["value"] == pytest.approx(np.mean([2 / 3] * 3 + [1, 1 / 3, 1]))
    assert {"stray_ratings", "words_are_skips"} <= {finding["code"] for finding in content["findings"]}
    assert "unsure" not in str(content)


def test_no_valid_answer_agrees_with_nobody():
    raters = [["a", "b", "a", None], ["a", "b", "b", "a"]]
    content = evaluate(["a", "b", "a", "a"], ["a", None, "?", None], classes=["a", "b"], rater=raters).to_dict()
    assert estimate(content, "rater_agreement")["value"] == 0.25
    assert "no_majority" not in content["raters"]
    content = evaluate(None, ["a", "b", None, "a"], classes=["a", "b"], rater=raters).to_dict()
    assert estimate(content, "rater_agreement")["value"] == 0.75


@pytest.mark.parametrize(
    ("rows", "wrong", "words"),
    [(10, 0, "cannot tell"), (200, 0, "about as often"), (200, 40, "less often")],
)
def test_only_a_narrow_interval_says_as_often(write, run, rows, wrong, words):
    labels = ["yes", "no"] * (rows // 2)
    name = write({"ann": labels, "bo": labels, "cy": labels, "pred": ["no"] * wrong + labels[wrong:]})
    said = " ".join(run("metrics", name, *FLAGS).out.split())
    assert words in said
    assert "these 3 raters only" in said


@pytest.mark.parametrize(
    ("columns", "flags", "words"),
    [
        ({}, ["--rater", "ann"], "two raters or more"),
        ({}, [*FLAGS, "--pred", "cy"], "agree with itself"),
        ({"cy": ["[1 2]", "[2]"] * 3}, FLAGS, "one label for each item"),
        ({}, [*FLAGS, "--task", "multilabel"], "one label for each item"),
        ({"cy": ["1", "0"] * 3}, FLAGS, "uses none of the classes"),
        ({"bo": ["no", "yes"] * 3, "cy": [""] * 6}, FLAGS, "majority on no item"),
        ({"bo": [""] * 6, "cy": [""] * 6}, FLAGS, "No item has two ratings"),
        ({}, [*FLAGS, "--rater", "pred"], "holds a model's output"),
        ({}, [*FLAGS, "--prevalence", "0.1"], "distort"),
    ],
)
def test_what_cannot_apply_is_refused(write, refusal, columns, flags, words):
    assert words in refusal(write(dict.fromkeys(["ann", "bo", "cy", "pred"], ["yes", "no"] * 3) | columns), *flags)


def test_python_takes_a_column_for_each_rater_and_refuses_one_array():
    ratings = np.array([[0, 0, 1], [1, 1, np.nan], [0, 1, np.nan]])
    assert evaluate(None, [0, 1, 1], rater=ratings).to_dict()["raters"]["agreement"] == pytest.approx(4 / 9)
    with pytest.raises(InputError, match="two raters or more"):
        evaluate(None, ["a", "b"], rater=["a", "b"])


def test_several_answers_an_item_count_its_ratings_once(write, metrics):
    raters, first, second = panel()
    once = metrics(write(as_columns(raters, pred=first)), *FLAGS)["raters"]
    twice = {name: labels * 2 for name, labels in raters.items()}
    columns = as_columns(twice, pred=first + second, id=[*range(ROWS)] * 2, sample=[0] * ROWS + [1] * ROWS)
    sampled = metrics(write(columns), *FLAGS)["raters"]
    for key in ("alpha", "agreement", "items", "no_majority"):
        assert sampled[key] == pytest.approx(once[key])


@pytest.mark.parametrize("flags", [[], ["--stream"]])
def test_raw_responses_give_the_numbers_of_their_labels(write, metrics, flags):
    raters, judge, _ = panel()
    raters["ann"][:2] = ["unsure", "NA"]
    raters["bo"][:2] = raters["cy"][:2] = ["good", "bad"]
    answers = ["" if at % 9 == 0 else label for at, label in enumerate(judge)]
    classes = ["--classes", "bad", "--classes", "fair", "--classes", "good"]
    clean = metrics(write(as_columns(raters, pred=answers)), *FLAGS, *classes)
    responses = [f"It has merits. Answer: {label.upper()}" if label else "Answer: unsure" for label in answers]
    raw = metrics(write(as_columns(raters, response=responses)), *FLAGS, *flags)
    assert raw["classes"] == clean["classes"]
    assert raw["raters"] == clean["raters"]
    assert estimate(raw, "rater_agreement") == estimate(clean, "rater_agreement")
