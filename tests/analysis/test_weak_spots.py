"""--discover finds what was planted, and nothing else."""

import numpy as np
import polars as pl
import pytest
from helpers import codes

import reportgen
from reportgen.read import table

ROWS = 4000


def study(seed, planted=None, rate=0.08):
    """Columns with a truth, and a prediction that is wrong five times as often in the planted rows.

    It returns the columns, which rows are planted, and which are wrong.
    """
    random = np.random.default_rng(seed)
    columns = {
        "region": random.choice(list("wxyz"), ROWS),
        "age": random.integers(18, 80, ROWS),
        "size": random.normal(size=ROWS).round(3),
        "text": np.array([" ".join(row) for row in random.choice([f"word{at}" for at in range(90)], (ROWS, 6))]),
        "y_true": random.integers(0, 3, ROWS),
    }
    spot = planted(columns) if planted else np.zeros(ROWS, bool)
    wrong = random.random(ROWS) < np.where(spot, 5 * rate, rate)
    return columns | {"y_pred": (columns["y_true"] + wrong) % 3}, spot, wrong


def spots(columns, **options):
    others = {name: values for name, values in columns.items() if not name.startswith("y_")}
    content = reportgen.evaluate(columns["y_true"], columns["y_pred"], discover=others, **options).to_dict()
    return content.get("weak_spots", [])


def conditions(spot):
    return [tuple(condition.values()) for condition in spot["conditions"]]


def has_word(columns, word):
    return np.array([word in text.split() for text in columns["text"]])


def test_a_spot_s_numbers_are_those_of_the_file(write, metrics, run, monkeypatch):
    columns, _, wrong = study(0, lambda c: (c["region"] == "x") & (c["age"] > 55))
    (spot,) = metrics(write(columns), "--discover")["weak_spots"]
    region, (_, op, cut) = conditions(spot)
    assert region == ("region", "=", "x")
    assert op == ">"
    assert abs(cut - 55) < 4

    inside = (columns["region"] == "x") & (columns["age"] > cut)
    rate = wrong[inside].mean()
    rest_rate = wrong[~inside].mean()
    assert spot["rows"] == inside.sum()
    assert spot["error_rate"] == pytest.approx(rate)
    assert spot["rest_error_rate"] == pytest.approx(rest_rate)
    assert spot["share_of_errors"] == pytest.approx(wrong[inside].sum() / wrong.sum())

    said = " ".join(run("metrics", "data.csv", "--discover").out.split())
    sentence = f"region = x and age > {cut}: {rate:.0%} wrong against {rest_rate:.0%} elsewhere, {inside.sum()} rows"
    assert sentence in said

    monkeypatch.setattr(table, "_CHUNK_ROWS", 512)
    assert metrics("data.csv", "--discover", "--stream")["weak_spots"] == [spot | {"p": pytest.approx(spot["p"])}]


def test_two_spots_are_told_apart():
    columns, *_ = study(1, lambda c: (c["size"] <= -1.2816) | has_word(c, "word7"))
    assert sorted(spot["columns"] for spot in spots(columns)) == [["size"], ["text"]]


def test_a_word_is_whole_and_of_any_case():
    columns, planted, _ = study(2, lambda c: has_word(c, "word1"))
    columns["text"] = np.array([text.title().replace(" ", ", ") + "!" for text in columns["text"]])
    (spot,) = spots(columns)
    assert conditions(spot) == [("text", "has", "word1")]
    assert spot["rows"] == planted.sum()


def test_chinese_is_searched_by_pairs_of_characters():
    words = np.random.default_rng(3).choice(["质量", "很好", "快递", "但凡", "就是", "便宜", "服务", "满意"], (ROWS, 4))
    words = words.astype(object)
    words[::10, 2] = "但是"
    columns, planted, _ = study(3, lambda _: np.arange(ROWS) % 10 == 0)
    (spot,) = spots(columns | {"text": ["".join(row) + "。" for row in words]})
    assert conditions(spot) == [("text", "has", "但是")]
    assert spot["rows"] == planted.sum()


def test_blanks_can_be_a_spot():
    columns, spot, _ = study(4, lambda c: c["age"] % 10 == 0)
    columns["size"] = np.where(spot, np.nan, columns.pop("size"))
    assert list(map(conditions, spots(columns))) == [[("size", "=", None)]]


def test_without_a_spot_there_is_seldom_one():
    assert sum(bool(spots(study(seed)[0])) for seed in range(10)) <= 1


def test_a_hard_class_is_no_spot():
    columns, *_ = study(5, lambda c: c["y_true"] == 2)
    assert spots(columns | {"size": columns["size"] + 2 * (columns["y_true"] == 2)}) == []


def test_a_few_bad_clusters_are_no_spot():
    columns, planted, _ = study(6, lambda _: np.arange(ROWS) < 300)
    columns["ward"] = np.where(planted, "north", "south")
    patient = np.arange(ROWS) // 100
    assert len(spots(columns)) == 1
    assert spots(columns, cluster=patient) == []


def test_outcomes_and_ids_are_left_out_whatever_their_names(write, metrics):
    columns, _, wrong = study(7)
    noise = np.random.default_rng(0).random(ROWS)
    made = {"a": wrong, "b": 2 * wrong + noise, "c": np.array(["u", "v", "w"])[columns["y_pred"]]}
    named = {"val_loss": wrong + 3 * noise, "is_correct": ~wrong, "case": np.argsort(np.argsort(wrong, kind="stable"))}
    content = metrics(write(columns | made | named), "--discover", "--pred", "y_pred")
    assert content["search"] == {"columns": ["region", "age", "size", "text"], "outcomes": ["a", "b", "c"]}
    assert "weak_spots" not in content


def test_a_rare_value_is_never_named():
    columns, spot, _ = study(8, lambda _: np.arange(ROWS) < 19, rate=0.2)
    columns["y_pred"][19:] = np.where(np.arange(19, ROWS) % 100, columns["y_true"][19:], columns["y_pred"][19:])
    assert spots(columns | {"region": np.where(spot, "rare", columns["region"])}) == []


def test_multilabel_rows_and_weights():
    columns, planted, wrong = study(9, lambda c: c["region"] == "y")
    truth = np.random.default_rng(0).integers(0, 2, (ROWS, 3))
    pred = truth ^ np.outer(wrong, [1, 0, 1])
    weight = np.random.default_rng(1).uniform(0.5, 2, ROWS)
    (spot,) = spots(columns | {"y_true": truth, "y_pred": pred}, weight=weight)
    assert spot["rows"] == planted.sum()
    assert spot["error_rate"] == pytest.approx(np.average(wrong[planted], weights=weight[planted]))


def test_nothing_to_search_is_said_and_counts_are_refused(write, run, refusal):
    assert "nothing to search" in run("metrics", write("y_true,y_pred\na,a\nb,a\nb,b\n"), "--discover").out
    counted = pl.DataFrame(study(0)[0]).group_by("region", "y_true", "y_pred").len("count").write_csv()
    assert "needs a row for each example" in refusal(write(counted), "--discover", "--count", "count")


def test_other_columns_stay_out_unless_asked_for(write, run, metrics, tmp_path):
    columns, *_ = study(0, lambda c: c["region"] == "x")
    said = run("build", write(columns | {"photo": [f"secret{row}.jpg" for row in range(ROWS)]})).err
    assert "add: --show text --images photo --discover" in said
    files = [path.read_text() for path in (tmp_path / "report").iterdir()]
    assert len(files) == 5  # with the checksums
    assert not any(word in text for text in files for word in ("word7", "secret1"))

    only_a_loss = write({"y_true": [0, 1, 1], "y_pred": [0, 1, 0], "loss": [0.1, 0.2, 0.9]})
    assert "could_show" not in codes(metrics(only_a_loss))
