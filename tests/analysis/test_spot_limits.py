"""How much worse a weak spot must be, and which columns give the errors away."""

import numpy as np
import pytest

import reportgen


def search(wrong, columns, **options):
    truth = np.arange(len(wrong)) // 1000 % 2
    return reportgen.evaluate(truth, truth ^ wrong, discover=columns, **options).to_dict()


def two_regions(outside, inside, rows=40_000):
    """Which rows are wrong, at exactly these rates outside and inside the second region; and the regions."""
    row = np.arange(rows)
    is_inside = row >= rows // 2
    return row % 1000 < 1000 * np.where(is_inside, inside, outside), {"region": np.where(is_inside, "x", "w")}


@pytest.mark.parametrize(
    ("outside", "inside", "is_spot"), [(0.2, 0.252, True), (0.2, 0.248, False), (0.6, 0.702, True), (0.6, 0.698, False)]
)
def test_a_spot_has_a_quarter_more_errors_or_ten_points_more(outside, inside, is_spot):
    spots = search(*two_regions(outside, inside)).get("weak_spots", [])
    assert [spot["error_rate"] for spot in spots] == pytest.approx([inside] if is_spot else [])


def test_a_spot_does_not_depend_on_the_unit_of_the_weights():
    wrong, columns = two_regions(0.1, 0.2, rows=4000)
    weight = np.random.default_rng(0).uniform(1, 2, 4000)

    small, large = (search(wrong, columns, weight=unit * weight)["weak_spots"] for unit in (1e-4, 1e4))

    assert [spot["conditions"] for spot in small] == [[{"column": "region", "op": "=", "value": "x"}]]
    assert small[0]["p"] == pytest.approx(large[0]["p"], rel=1e-6, abs=0)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(("area", "left_out"), [(0.985, ["size"]), (0.975, [])])
def test_a_column_gives_the_errors_away_from_a_roc_auc_of_98_percent(sign, area, left_out):
    wrong = np.arange(2000) % 1000 >= 500
    # The right rows are spread evenly from 0 to 1, and each wrong one is above this share of them.
    size = np.full(2000, area)
    size[~wrong] = (np.arange(1000) + 0.5) / 1000

    content = search(wrong, {"size": sign * size, "region": np.arange(2000) % 3})

    assert content["search"].get("outcomes", []) == left_out


def test_the_blanks_of_a_column_of_numbers_are_a_spot_and_lie_above_no_cut():
    row = np.arange(4000)
    is_blank = row % 5 == 0
    wrong = np.random.default_rng(0).random(4000) < np.where(is_blank, 0.5, 0.05)
    size = np.where(is_blank, np.nan, np.random.default_rng(1).normal(size=4000))

    (spot,) = search(wrong, {"size": size})["weak_spots"]

    assert spot["conditions"] == [{"column": "size", "op": "=", "value": None}]
    assert spot["rows"] == 800


def test_repeating_a_cross_validation_does_not_make_a_spot_surer():
    random = np.random.default_rng(0)
    region = random.choice(["w", "x"], 2000)
    truth = random.integers(0, 2, 2000)
    pred = truth ^ (random.random(2000) < np.where(region == "x", 0.2, 0.1))

    def p_of(repeats):
        report = reportgen.evaluate(
            np.tile(truth, repeats),
            np.tile(pred, repeats),
            discover={"region": np.tile(region, repeats)},
            fold=np.tile(np.arange(2000) % 5, repeats),
            repeat=np.repeat(np.arange(repeats), 2000),
        )
        (spot,) = report.to_dict()["weak_spots"]
        return spot["p"]

    assert p_of(4) == pytest.approx(p_of(1), rel=1e-6)


def test_a_spot_is_less_sure_when_its_rows_come_in_clusters():
    random = np.random.default_rng(0)
    patient = np.arange(4000) // 10
    region = random.choice(["w", "x"], 400)
    wrong = (random.random(400) < np.where(region == "x", 0.5, 0.1))[patient]

    (as_rows,) = search(wrong, {"region": region[patient]})["weak_spots"]
    (as_clusters,) = search(wrong, {"region": region[patient]}, cluster=patient)["weak_spots"]

    assert as_rows["p"] < 1e-30 < as_clusters["p"] < 0.001
