"""The fast paths of large arrays give numpy's answers."""

import numpy as np
import pytest
from helpers import binary, numbers, scores_for

import reportgen
from reportgen.analysis.measure import first_pass
from reportgen.analysis.uncertainty import influence, paired_rows
from reportgen.core import arrays, calibration, grouping, ranking, thresholds
from reportgen.core.bins import snap, snap_ascending
from reportgen.core.searching import SortedIndex, sorted_with_order
from reportgen.core.sweep import sweep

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


def use_small_blocks(monkeypatch, rows):
    for module in (arrays, first_pass, paired_rows):
        monkeypatch.setattr(module, "ROWS_AT_ONCE", rows)


@pytest.mark.parametrize("design", [{}, {"cluster": np.arange(3000) % 70}, {"weight": np.linspace(0.2, 3, 3000)}])
def test_the_paths_for_many_rows_change_no_number(monkeypatch, design):
    truth, score = binary(0, 3000)
    reports = []
    for _ in range(2):
        content = reportgen.evaluate(truth, y_score={"a": score, "b": scores_for(truth, 1)}, **design).to_dict()
        reports.append(numbers(content) | dict(enumerate(each["low"] for each in content["comparisons"])))
        use_small_blocks(monkeypatch, 700)
        monkeypatch.setattr(ranking, "_LEAST_ROWS_TO_SHARE", 100)
    assert reports[1] == pytest.approx(reports[0], rel=1e-9)


@pytest.mark.parametrize("values", VALUES.values(), ids=VALUES)
def test_rankings_are_made_and_merged_in_parts(monkeypatch, values):
    monkeypatch.setattr(arrays, "ROWS_AT_ONCE", 700)
    monkeypatch.setattr(ranking, "_LEAST_ROWS_TO_SHARE", 100)
    is_positive = np.arange(len(values)) % 7 == 0
    parts = (slice(0, 1), slice(1, 5000), slice(5000, None))
    merged = ranking.merge([ranking.rank(values[part], is_positive[part]) for part in parts])
    assert np.array_equal(merged.positives.scores, np.sort(values[is_positive]))
    assert np.array_equal(merged.negatives.scores, np.sort(values[~is_positive]))


@pytest.mark.parametrize("present", [[0], [3, 1, 255], range(1000)], ids=["one", "gaps", "many"])
def test_rows_are_grouped_across_blocks(monkeypatch, present):
    monkeypatch.setattr(arrays, "ROWS_AT_ONCE", 700)
    codes = np.random.default_rng(0).choice(present, 3000).astype(np.min_scalar_type(max(present)))
    expected = [np.flatnonzero(codes == code).tolist() for code in range(int(codes.max()) + 1)]
    assert [rows.tolist() for rows in grouping.rows_by_code(codes)] == expected


@pytest.mark.parametrize("weight", [None, np.linspace(0.2, 3, 154)], ids=["plain", "weighted"])
def test_sorted_probabilities_fall_in_the_same_bins_at_every_edge(weight):
    bits = (np.arange(11) / 10).view(np.int64)[:, None] + np.arange(-3, 4)
    probability = np.tile(bits.clip(0).view(np.float64).clip(0, 1).ravel(), 2)
    came_true = np.arange(154) < 60
    by_row = calibration.reliability(probability, came_true, weight, None if weight is None else weight**2)
    by_ranking = calibration.reliability_of_ranking(ranking.rank(probability, came_true, weight))
    for name, expected in vars(by_row).items():
        assert getattr(by_ranking, name) == pytest.approx(expected, rel=1e-12)


def test_of_equal_thresholds_in_different_blocks_the_highest_is_best(monkeypatch):
    monkeypatch.setattr(thresholds, "_CANDIDATES_AT_ONCE", 4)
    candidates = thresholds.candidates_of(sweep(ranking.rank(np.arange(20.0), np.ones(20, bool))))

    def merit(some):
        return np.where(np.isin(some.threshold, [2, 9, 10]), 1.0, np.nan)

    assert thresholds.best(candidates, merit) == 10
    assert thresholds.best(candidates, merit, allowed=candidates.threshold < 9) == 2
    assert thresholds.best(candidates, merit, allowed=candidates.threshold > 10) is None


@pytest.mark.parametrize("classes", [2, 3])
def test_clusters_summed_in_bands_give_the_same_report(monkeypatch, classes):
    random = np.random.default_rng(0)
    truth = random.integers(0, classes, 3000)
    scores = {name: np.exp(random.normal(np.eye(classes)[truth])) for name in "ab"}
    scores = {name: each / each.sum(axis=1, keepdims=True) for name, each in scores.items()}
    design = {"cluster": random.integers(0, 500, 3000), "weight": random.uniform(0.5, 2, 3000)}
    whole = reportgen.evaluate(truth, y_score=scores, **design).to_dict()
    monkeypatch.setattr(influence, "_MANY_CLUSTERS", 1)
    monkeypatch.setattr(influence, "_LEAST_ROWS_FOR_BANDS", 1)
    use_small_blocks(monkeypatch, 100)
    in_bands = reportgen.evaluate(truth, y_score=scores, **design).to_dict()
    assert numbers(in_bands) == pytest.approx(numbers(whole), rel=1e-9)
    assert in_bands["sketches"] == whole["sketches"]


@pytest.mark.parametrize("level", [1, 30, 52])
def test_ordered_scores_fall_into_the_same_bins(level):
    scores = np.sort([*np.random.default_rng(0).normal(size=200), -0.0, 0.0, 0.5, 1.0])
    assert snap_ascending(scores, level).tobytes() == snap(scores, level).tobytes()
