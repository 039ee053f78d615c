"""Small slices are measured together and share their numbers, and texts are split in blocks. Neither shows."""

import numpy as np
import polars as pl
import pytest
from sklearn import metrics

import reportgen
from reportgen.analysis.failures.spots import words


@pytest.mark.parametrize("is_weighted", [False, True])
def test_each_of_many_small_slices_has_its_own_numbers(is_weighted):
    random = np.random.default_rng(0)
    truth = np.tile([0, 0, 1, 1], 40)
    site = np.repeat([f"s{number}" for number in range(40)], 4)
    score = random.choice([0.2, 0.4, 0.8], 160)
    weight = random.choice([1.0, 2.0], 160) if is_weighted else np.ones(160)
    report = reportgen.evaluate(truth, y_score=score, slice={"site": site}, weight=weight if is_weighted else None)
    found = {(each["metric"], each.get("group")): each["value"] for each in report.to_dict()["estimates"]}

    for group in set(site):
        rows = site == group
        for name, oracle, outputs in (
            ("roc_auc", metrics.roc_auc_score, score),
            ("f1", metrics.f1_score, score > 0.5),
        ):
            expected = oracle(truth[rows], outputs[rows], sample_weight=weight[rows])
            assert found[name, group] == pytest.approx(expected)


def test_a_word_is_counted_across_blocks_of_texts(monkeypatch):
    monkeypatch.setattr(words, "_BLOCK_BYTES", 16)
    texts = pl.Series(["Cat cat dog", None, "cat 小猫", "rare", "a CAT", "cats 小猫", "cat 小猫", "小猫 cat", "小猫"])
    found = words.find_words("text", texts)
    rows = {word: found.rows[found.codes == code].tolist() for code, word in enumerate(found.words)}
    assert rows == {"cat": [0, 2, 4, 6, 7], "小猫": [2, 5, 6, 7, 8], "小": [2, 5, 6, 7, 8], "猫": [2, 5, 6, 7, 8]}
    assert np.flatnonzero(words.has_word(texts, "cat")).tolist() == rows["cat"]
