"""Where many slices or classes are tested at once, each test allows for their number."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from helpers import codes
from scipy import stats
from sklearn import metrics as sk

import reportgen


def test_the_p_values_of_weak_slices_have_holms_correction():
    # Three small slices hold ten positives each. Seven large ones hold both classes, and are right four times in five.
    missed = {"worst": 9, "bad": 8, "unlucky": 6}
    truth, pred, site = [], [], []
    for name, count in missed.items():
        truth += [1] * 10
        pred += [0] * count + [1] * (10 - count)
        site += [name] * 10
    for name in "abcdefg":
        truth += [1] * 100 + [0] * 10
        pred += [1] * 80 + [0] * 20 + [0] * 8 + [1] * 2
        site += [name] * 110
    miss_rate = 1 - sk.recall_score(truth, pred)
    alone = {name: 2 * stats.binom.sf(count - 1, 10, miss_rate) for name, count in missed.items()}
    assert alone["unlucky"] < 0.05 < 8 * alone["unlucky"]

    findings = reportgen.evaluate(truth, pred, slice={"site": site}).to_dict()["findings"]

    weak = {each["args"]["group"]: each["args"]["p"] for each in findings if each["code"] == "weak_slice"}
    assert weak == pytest.approx({"worst": 10 * alone["worst"], "bad": 9 * alone["bad"]})
    assert list(weak) == ["worst", "bad"]


@pytest.mark.parametrize(
    ("p_values", "moved"),
    [
        # Of four tests, Holm's limits are 0.05/4, 0.05/3, 0.05/2 and 0.05, from the smallest p up.
        ({"a": 0.013, "b": 0.02, "c": 0.03, "d": 0.04}, []),
        ({"a": 0.012, "b": 0.017, "c": 0.02, "d": 0.04}, ["a"]),
        ({"a": 0.6, "b": 0.026, "c": 0.016, "d": 0.012}, ["c", "d"]),
        ({"a": 0.049, "b": 0.024, "c": 0.016, "d": 0.012}, ["a", "b", "c", "d"]),
    ],
)
def test_classes_have_moved_only_after_holms_correction(p_values, moved):
    truth = list("abcd") * 50
    Path("old.json").write_text(json.dumps(reportgen.evaluate(truth, truth).to_dict()))
    content = reportgen.evaluate(truth, truth, baseline="old.json").to_dict()
    for change in content["changes"]:
        if "class" in change:
            change["p"] = p_values[change["class"]]
    Path("new.json").write_text(json.dumps(content))

    summary = " ".join(repr(reportgen.load("new.json")).split())

    sentence = summary.partition("F1 moved on")[2]
    assert sorted(re.findall(r"“(\w)” \(", sentence)) == moved


def top_of_f1_interval(hits, errors, confidence):
    """Wilson's upper bound, at the number of trials that the delta method's variance implies."""
    f1 = 2 * hits / (2 * hits + errors)
    variance = 4 * hits * errors * (hits + errors) / (2 * hits + errors) ** 4
    pull = stats.norm.ppf((1 + confidence) / 2) ** 2 * variance / (f1 * (1 - f1))
    return (f1 + pull / 2 + np.sqrt(f1 * (1 - f1) * pull + pull**2 / 4)) / (1 + pull)


@pytest.mark.parametrize(("missed", "is_weak"), [(36, False), (37, True)])
def test_a_weak_class_allows_for_the_number_of_classes(missed, is_weak):
    truth = np.arange(10).repeat(100)
    pred = truth.copy()
    pred[:missed] = 1 + np.arange(missed) % 9
    limit = sk.f1_score(truth, pred, average="macro") - 0.1
    assert top_of_f1_interval(100 - missed, missed, 0.95) < limit
    assert (top_of_f1_interval(100 - missed, missed, 1 - 0.05 / 10) < limit) == is_weak

    content = reportgen.evaluate(truth, pred).to_dict()

    assert ("weak_class" in codes(content)) == is_weak
