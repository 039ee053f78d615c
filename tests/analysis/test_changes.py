"""The change against a saved report, beside the tests that have every row."""

import json
from pathlib import Path

import numpy as np
import pytest
from helpers import binary, codes, comparison, multiclass, multilabel, scores_for
from scipy import stats
from sklearn import metrics as sk

import reportgen
from reportgen.core import hashing

TRUTH, OLD = binary(0, rows=6000, skill=2)
NEW = OLD + np.random.default_rng(1).normal(0, 0.05, 6000).clip(-OLD, 1 - OLD)


def since(old, new, **options):
    """Save a report on the `old` arguments, and evaluate the `new` ones against it."""
    reportgen.evaluate(**old).save("old")
    return reportgen.evaluate(**new, baseline="old", **options).to_dict()


def change(content, metric, label=None):
    (found,) = [each for each in content["changes"] if (each["metric"], each.get("class")) == (metric, label)]
    return found


def width(record):
    return record["high"] - record["low"]


def test_the_hashes_never_change():
    def splitmix(value):
        value = (value + 0x9E3779B97F4A7C15) % 2**64
        value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        value = (value ^ value >> 27) * 0x94D049BB133111EB % 2**64
        return value ^ value >> 31

    def of_text(text):
        state = 0
        for start in range(0, len(text) or 1, 8):
            state = splitmix(state ^ int.from_bytes(text[start : start + 8], "little"))
        return state

    assert hashing.mix(np.zeros(1, np.uint64))[0] == 0xE220A8397B1DCDAF  # SplitMix64's first output from seed 0
    texts = [text.encode() for text in ("7", "", "12345678", "病例-000123/left", "x" * 100)]
    assert hashing.hash_texts(b"".join(texts), np.array(list(map(len, texts)))).tolist() == list(map(of_text, texts))
    expected = [splitmix(at % 65536) * (splitmix(65536 + at // 65536) | 1) % 2**64 for at in range(65530, 65540)]
    assert hashing.hash_positions(65530, 10).tolist() == expected


def studies():
    """Yield the arguments that two reports share, the old scores and the new ones."""
    random = np.random.default_rng(2)
    yield {"y_true": TRUTH}, OLD, NEW
    yield {"y_true": TRUTH, "weight": random.lognormal(0, 0.5, 6000)}, OLD, NEW
    yield {"y_true": TRUTH.repeat(3), "cluster": np.arange(6000).repeat(3)}, OLD.repeat(3), NEW.repeat(3)
    for truth, scores in (multiclass(0, rows=5000), multilabel(0, rows=4000), binary(0, rows=300_000, share=0.03)):
        yield {"y_true": truth}, scores, scores ** random.lognormal(0, 0.2, scores.shape)


@pytest.mark.parametrize(("shared", "old", "new"), list(studies()))
def test_the_interval_is_nearly_that_of_all_rows(shared, old, new):
    content = since(shared | {"y_score": old}, shared | {"y_score": new})
    whole = reportgen.evaluate(**shared, y_score={"new": new, "old": old}, beta=1).to_dict()["comparisons"]
    assert len(whole) == 4
    for test in whole:
        found = change(content, test["metric"])
        assert (found["paired"], found["difference"]) == (True, pytest.approx(test["difference"], abs=1e-11))
        assert width(found) == pytest.approx(width(test), rel=0.2), test["metric"]


def test_a_drop_in_one_class_is_found_and_gated():
    truth, scores = multiclass(0, rows=4000, skill=3)
    old = scores.argmax(axis=1)
    new = np.where((truth == 2) & (np.arange(4000) < 200), np.arange(4000) % 2, old)
    gates = ["accuracy.change.high>=0", "recall[3].change.low>=-0.01", "f1[2].change.high>=0"]
    content = since({"y_true": truth, "y_pred": old}, {"y_true": truth, "y_pred": new}, gate=gates)
    assert [gate["passed"] for gate in content["gates"]] == [False, True, False]
    assert {gate["baseline"] for gate in content["gates"]} == {"old"}
    assert stats.binomtest(int(((old == truth) & (new != truth)).sum()), int((old != new).sum())).pvalue < 1e-4
    drop = sk.f1_score(truth, new, average=None) - sk.f1_score(truth, old, average=None)
    assert [change(content, "f1", str(at))["difference"] for at in range(4)] == pytest.approx(drop, abs=1e-11)
    assert change(content, "f1", "2")["p"] < 1e-4 < 0.05 < change(content, "f1", "3")["p"]


def test_a_few_errors_among_many_rows_are_not_missed_or_overrated():
    truth = np.random.default_rng(0).integers(0, 2, 400_000)
    old = np.where(np.arange(400_000) % 50, truth, 1 - truth)
    for flips, is_real in ((3, False), (40, True)):
        new = np.where((np.arange(400_000) % 50 == 1) & (np.arange(400_000) < 50 * flips), 1 - old, old)
        found = change(since({"y_true": truth, "y_pred": old}, {"y_true": truth, "y_pred": new}), "accuracy")
        assert (found["p"] < 0.05) == (stats.binomtest(0, flips).pvalue < 0.05) == is_real


def test_a_broken_threshold_shows_though_the_ranking_is_the_same():
    reportgen.evaluate(TRUTH, y_score=OLD).save("old")
    assert repr(reportgen.evaluate(TRUTH, y_score=OLD**4, baseline="old")).startswith("Worse than “old” on “1”")
    assert repr(reportgen.evaluate(TRUTH, y_score=OLD, baseline="old")).startswith("No clear change")


def test_seeds_add_their_scatter():
    def arguments(start):
        scores = np.concatenate([scores_for(TRUTH, seed, 1.5 + seed % 3 / 4) for seed in range(start, start + 3)])
        return {"y_true": np.tile(TRUTH, 3), "y_score": scores, "seed": np.arange(3).repeat(6000)}

    def auc_by_seed(start):
        return [sk.roc_auc_score(TRUTH, scores) for scores in arguments(start)["y_score"].reshape(3, -1)]

    found = change(since(arguments(0), arguments(3)), "roc_auc")
    welch = stats.ttest_ind(auc_by_seed(3), auc_by_seed(0), equal_var=False).confidence_interval()
    assert found["paired"]
    assert width(found) == pytest.approx(welch.high - welch.low, rel=0.1)


def test_ids_pair_in_any_order_format_and_stream(write, metrics):
    ids = np.arange(6000) + 10**9
    order = np.random.default_rng(0).permutation(6000)
    expected = since({"y_true": TRUTH, "y_score": OLD, "id": ids}, {"y_true": TRUTH, "y_score": NEW, "id": ids})
    shuffled = write({"id": ids[order], "y_true": TRUTH[order], "y_score": NEW[order]})
    for more in ([], ["--stream"]):
        content = metrics(shuffled, "--baseline", "old", *more)
        assert "baseline_differs" not in codes(content)
        assert change(content, "roc_auc")["paired"]
        assert change(content, "roc_auc")["low"] == pytest.approx(change(expected, "roc_auc")["low"], abs=1e-6)


@pytest.mark.parametrize("fault", ["ids", "one_truth", "swap", "weight"])
def test_any_row_that_differs_is_another_test_set(fault):
    old = {"y_true": np.sort(TRUTH), "y_score": OLD, "weight": np.ones(6000)}
    if fault != "swap":
        old["id"] = np.arange(6000)
    last = np.arange(6000) == 5999
    faults = {
        "ids": {"id": np.arange(6000) + 6000},
        "one_truth": {"y_true": old["y_true"] - last},
        "swap": {"y_true": old["y_true"] - last + (np.arange(6000) == 1000)},
        "weight": {"weight": 1.0 + last},
    }
    content = since(old, old | faults[fault])
    assert "baseline_differs" in codes(content)
    assert not any(each["paired"] for each in content["changes"])


def test_another_positive_class_is_flagged():
    shared = {"y_true": TRUTH, "y_pred": (OLD > 0.5).astype(int)}
    content = since(shared | {"positive": 1}, shared | {"positive": 0})
    assert "baseline_differs" in codes(content)
    assert {each["metric"] for each in content["changes"] if "class" not in each} == {"accuracy"}


def test_an_older_report_is_tested_unpaired_even_from_powershell(write, metrics):
    content = reportgen.evaluate(TRUTH, y_score=OLD).to_dict()
    del content["sketches"], content["model_facts"][0]["examples"], content["model_facts"][0]["buckets"]
    Path("old.json").write_text(json.dumps(content), encoding="utf-16")
    now = reportgen.evaluate(TRUTH, y_score=NEW, baseline="old.json").to_dict()
    apart = metrics(
        write({"y_true": TRUTH, "y_score": NEW}, "a.csv"), write({"y_true": TRUTH[::-1], "y_score": OLD[::-1]}, "b.csv")
    )
    found = change(now, "roc_auc")
    expected = comparison(apart, "roc_auc", "unpaired")
    assert (found["paired"], "baseline_differs" in codes(now)) == (False, False)
    assert (found["low"], found["high"]) == pytest.approx((expected["low"], expected["high"]))


def test_a_drop_of_exactly_the_bound_passes():
    old, new = ({"y_true": TRUTH[:100], "y_pred": TRUTH[:100] ^ (np.arange(100) < wrong)} for wrong in (10, 11))
    assert since(old, new, gate="accuracy.change>=-0.01")["gates"][0]["passed"]


@pytest.mark.parametrize(("rows", "least_buckets"), [(15, 0), (45, 3), (300, 20)])
def test_no_bucket_is_of_under_ten_rows(rows, least_buckets):
    truth, scores = binary(0, rows=rows)
    sketches = reportgen.evaluate(truth, y_score=scores)._results.sketches
    buckets = max((len(sketch.sums) // 2 for sketch in sketches), default=0)
    assert least_buckets <= buckets <= rows // 10
