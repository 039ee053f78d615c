"""The fast paths of large arrays give numpy's answers."""

import numpy as np
import pytest
from helpers import binary, numbers, scores_for

import reportgen
from reportgen.analysis.uncertainty import influence
from reportgen.core import ranking
from reportgen.core.searching import SortedIndex, sorted_with_order

RANDOM = np.random.default_rng(0)
VALUES = {
    "even": RANDOM.random(20_000),
    "crowded": RANDOM.lognormal(0, 30, 20_000).clip(0, 1e150) * RANDOM.choice([-1, 1], 20_000),
    "ties": RANDOM.normal(size=20_000).round(1),
    "close": 1 + RANDOM.integers(0, 5000, 20_000) * 2.0**-52,
    "tiny": RANDOM.integers(0, 3, 20_000) * 5e-324,
    "one": np.zeros(20_000),
    "single": RANDOM.random(20_000, np.float32),
}


@pytest.mark.parametrize(
    "values", [*VALUES.values(), RANDOM.integers(0, 2**64, 20_000, np.uint64)], ids=[*VALUES, "hashes"]
)
def test_an_index_finds_what_searchsorted_does(values):
    ordered = np.unique(values[::3])
    places, is_there = SortedIndex(ordered).find(values)
    assert np.array_equal(places, np.searchsorted(ordered, values)) and np.array_equal(
        is_there, np.isin(values, ordered)
    )


@pytest.mark.parametrize("values", VALUES.values(), ids=VALUES)
def test_packed_sorting(values):
    ordered, order = sorted_with_order(values)
    assert np.array_equal(ordered, np.sort(values)) and np.array_equal(values[order], ordered)
    assert np.array_equal(np.sort(order), np.arange(len(values)))


@pytest.mark.parametrize("design", [{}, {"cluster": np.arange(3000) % 70}, {"weight": np.linspace(0.2, 3, 3000)}])
def test_the_paths_for_many_rows_change_no_number(monkeypatch, design):
    truth, score = binary(0, 3000)
    reports = []
    for _ in range(2):
        content = reportgen.evaluate(truth, y_score={"a": score, "b": scores_for(truth, 1)}, **design).to_dict()
        reports.append(numbers(content) | dict(enumerate(each["low"] for each in content["comparisons"])))
        monkeypatch.setattr(influence, "BLOCK_ROWS", 500)
        monkeypatch.setattr(ranking, "_LEAST_ROWS_TO_HALVE", 100)
    assert reports[1] == pytest.approx(reports[0], rel=1e-9)
