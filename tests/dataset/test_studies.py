"""How seeds, data sets, splits and ids are found: in columns, in files and in streams."""

import shlex
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from helpers import EXAMPLES, assumed, binary, codes, estimate, numbers, scores_for, value
from sklearn import metrics as sk

from reportgen import evaluate
from reportgen.dataset import profile
from reportgen.dataset.design import clusters

ROWS = 120
TRUTH, _ = binary(0, ROWS)


def run_of(seed, truth=TRUTH, /, **constants):
    scores = {f"score_{name}": scores_for(truth, 10 * seed + at, 1.5 + seed / 5) for at, name in enumerate("ab")}
    frame = pl.DataFrame({"y_true": truth, **scores})
    return frame.with_columns(**{name: pl.lit(each) for name, each in constants.items()})


def stacked(column, truth=TRUTH, values=(1, 2, 3)):
    return pl.concat([run_of(at, truth, **{column: each}) for at, each in enumerate(values)])


def with_ids(frame):
    return frame.with_columns(id=pl.int_range(len(frame)) % ROWS)


def save(frame, name="data.csv"):
    frame.write_csv(name)
    return name


def kinds(content):
    return {groups["by"]: groups["kind"] for groups in content.get("groups", [])}


def p_values(content):
    return [each["p"] for each in content["comparisons"]]


SEEDS = stacked("seed")
SPLITS = pl.concat([run_of(9, split="train"), run_of(1, TRUTH[:50], split="val"), run_of(0, TRUTH[:80], split="test")])
NESTED = pl.concat([stacked("run", binary(at, ROWS)[0]).with_columns(dataset=pl.lit(f"d{at}")) for at in range(3)])


@pytest.mark.parametrize(
    ("frame", "column"),
    [
        (stacked("run"), "run"),
        (stacked("fold"), "fold"),
        (stacked("dataset"), "dataset"),
        (with_ids(stacked("run")).sample(fraction=1, shuffle=True, seed=0), "run"),
        (SEEDS.with_row_index("id"), "seed"),
        (with_ids(SEEDS).sort("id").drop("id"), "seed"),
    ],
    ids=["run", "fold", "dataset", "shuffled, by id", "ids that number the file", "interleaved"],
)
def test_groups_with_the_same_examples_are_seeds(frame, column, metrics):
    content = metrics(save(frame))
    expected = metrics(save(SEEDS, "seeds.csv"))
    assert (kinds(content), content["rows"]) == ({column: "seed"}, ROWS)
    assert content["provenance"]["sources"][0]["roles"]["seed"] == [column]
    assert p_values(content) == pytest.approx(p_values(expected))


@pytest.mark.parametrize(
    "truth", [np.sort(TRUTH), np.arange(ROWS) % 2, np.arange(ROWS) // 7 % 2], ids=["sorted", "alternating", "blocks"]
)
def test_a_regular_truth_proves_nothing_so_the_name_stands(truth, metrics):
    found = [kinds(metrics(save(with_ids(stacked(column, truth)))))[column] for column in ("fold", "dataset", "seed")]
    assert found == ["fold", "dataset", "seed"]


@pytest.mark.parametrize(
    ("truth", "stem", "column", "kind"),
    [
        (TRUTH, "part", None, "seed"),
        (np.sort(TRUTH), "seed", None, "seed"),
        (np.sort(TRUTH), "part", "seed", "seed"),
        (np.sort(TRUTH), "part", "dataset", "dataset"),
        (np.sort(TRUTH), "fold", None, "fold"),
    ],
)
def test_a_models_files(truth, stem, column, kind, metrics):
    files = [
        save(run_of(at, truth, **({column: at} if column else {})).drop("score_b"), f"{stem}{at}.csv")
        for at in range(3)
    ]
    content = metrics(*(f"m={name}" for name in files))
    assert (list(kinds(content).values()), "fold_files" in assumed(content)) == ([kind], kind == "fold")


@pytest.mark.parametrize(
    ("reshuffled", "expected"), [(False, {"fold": "fold", "seed": "seed"}), (True, {"fold": "fold"})]
)
def test_files_with_the_same_folds_are_seeds_and_with_others_repeats(reshuffled, expected, metrics):
    folds = [np.random.default_rng(at * reshuffled).permutation(ROWS) % 4 for at in range(3)]
    files = [save(run_of(at).with_columns(fold=fold), f"part{at}.csv") for at, fold in enumerate(folds)]
    assert kinds(metrics(*(f"m={name}" for name in files))) == expected


def test_a_file_for_each_data_set_and_seed(metrics):
    files = [save(part.drop("run"), f"part{at}.csv") for at, part in enumerate(NESTED.partition_by("dataset", "run"))]
    content = metrics(*(f"m={name}" for name in files))
    assert (kinds(content), "fold_files" in assumed(content)) == ({"dataset": "dataset", "seed": "seed"}, False)
    assert p_values(content) == pytest.approx(p_values(metrics(save(NESTED))))


def test_a_seed_for_each_model_is_no_design(metrics):
    frame = pl.concat([run_of(at, model=name, seed=at).drop("score_b") for at, name in enumerate("xy")])
    content = metrics(save(frame))
    assert (kinds(content), content["verdict"]["test"]) == ({}, "delong")


def test_runs_inside_data_sets_are_seeds(metrics):
    content = metrics(save(NESTED))
    assert (kinds(content), content["rows"]) == ({"dataset": "dataset", "run": "seed"}, 3 * ROWS)
    assert {each["test"] for test in content["comparisons"] for each in test.get("sets", [])} == {"seeds"}
    areas = [sk.roc_auc_score(run["y_true"], run["score_a"]) for run in NESTED.filter(dataset="d1").partition_by("run")]
    found = estimate(content, "roc_auc", model="score_a", by="dataset", group="d1")
    assert [found["value"], found["sd"]] == pytest.approx([np.mean(areas), np.std(areas, ddof=1)])


LONG = SEEDS.unpivot(["score_a", "score_b"], index=["y_true", "seed"], variable_name="model", value_name="y_score")


@pytest.mark.parametrize(
    "frame",
    [SEEDS, with_ids(stacked("run")), NESTED, SPLITS, LONG, LONG.filter(seed=1).drop("seed")],
    ids=["seeds", "runs with ids", "nested", "splits", "long", "long, one seed"],
)
def test_a_stream_gives_the_same_wherever_it_is_cut(frame, metrics):
    Path("parts").mkdir()
    for at, part in enumerate(frame.iter_slices(83)):
        part.write_parquet(f"parts/part-{at:02}.parquet")
    whole = metrics(save(frame, "parts.csv"))
    streamed = metrics("parts", "--stream")
    assert numbers(streamed) == pytest.approx(numbers(whole), abs=1e-9)
    assert p_values(streamed) == pytest.approx(p_values(whole))
    assert (streamed["verdict"], codes(streamed)) == (whole["verdict"], codes(whole))


def test_a_stream_joins_very_many_clusters_at_random(monkeypatch, metrics):
    truth, scores = binary(1, 3000)
    frame = pl.DataFrame({"id": range(3000), "y_true": truth, "y_score": scores})
    name = save(pl.concat([frame, frame]))
    exact = estimate(metrics(name), "accuracy")["se"]
    for module in (profile, clusters):
        monkeypatch.setattr(module, "MOST_KEPT_HASHES", 500)
    monkeypatch.setattr(clusters, "_CLUSTER_BUCKETS", 400)
    found = estimate(metrics(name, "--stream"), "accuracy")["se"]
    assert found == pytest.approx(exact, rel=0.12)
    assert found != pytest.approx(exact)


def test_the_report_is_of_the_test_split_with_the_others_beside_it(metrics):
    content = metrics(save(SPLITS))
    alone = metrics(save(SPLITS.filter(split="test").drop("split"), "test.csv"))
    assert numbers(alone).items() <= numbers(content).items()
    assert (content["rows"], content["comparisons"], content["matrices"]) == (
        80,
        alone["comparisons"],
        alone["matrices"],
    )
    assert content["groups"] == [
        {"by": "split", "kind": "split", "names": ["train", "val", "test"], "rows": [120, 50, 80]}
    ]
    train = SPLITS.filter(split="train")
    expected = sk.roc_auc_score(train["y_true"], train["score_a"])
    assert value(content, "roc_auc", model="score_a", by="split", group="train") == pytest.approx(expected)
    assert "train_test_gap" in codes(content)


def test_another_split_on_request(metrics):
    assert metrics(save(SPLITS), "--report-on", "VAL")["rows"] == 50
    assert "judged_on_training_rows" in codes(metrics("data.csv", "--report-on", "train"))
    split = SPLITS["split"].replace({"train": "x", "val": "y", "test": "z"})
    assert evaluate(SPLITS["y_true"], y_score=SPLITS["score_a"], split=split, report_on="y").to_dict()["rows"] == 50


def test_a_small_gap_to_the_training_rows_is_no_finding(metrics):
    frame = pl.concat([run_of(0, split="训练集"), run_of(0, split="测试集")])
    content = metrics(save(frame))
    assert (content["settings"]["report_on"], "train_test_gap" in codes(content)) == ("测试集", False)


@pytest.mark.parametrize(
    ("names", "options", "message"),
    [
        ({"test": "dev"}, [], "Which of the splits 'dev', 'train', 'val' is the test part? Give --report-on"),
        ({"val": "test_a", "test": "test_b"}, [], "Give --report-on"),
        ({}, ["--report-on", "tset"], "is not a split"),
        ({}, ["--split", "", "--report-on", "test"], "there is none"),
    ],
)
def test_a_test_part_that_cannot_be_told(names, options, message, refusal):
    frame = SPLITS.with_columns(pl.col("split").replace(names))
    assert message in " ".join(refusal(save(frame), *options).split())


def test_a_model_without_test_rows_is_refused(refusal):
    frame = pl.concat([SPLITS.with_columns(model=pl.lit("x")), run_of(3, split="train", model="y")]).drop("score_b")
    assert "'y' has no rows of 'test'" in refusal(save(frame), "--model", "model")


def test_other_values_stay_data_sets(metrics):
    frame = SPLITS.with_columns(pl.col("split").replace({"train": "news", "val": "web"}))
    assert kinds(metrics(save(frame))) == {"split": "dataset"}
    assert kinds(metrics(save(SPLITS), "--dataset", "split")) == {"split": "dataset"}


ONE = run_of(0)
FOLDS = pl.concat([run_of(at, binary(at, ROWS)[0], fold=at) for at in range(3)])
BY_PATIENT = ONE.with_columns(patient_id=pl.int_range(ROWS) // 4)
BY_STORE = ONE.with_columns(store_id=pl.int_range(ROWS) % 3)


@pytest.mark.parametrize(
    ("frame", "clustered"),
    [(BY_PATIENT, True), (BY_STORE, False), (with_ids(FOLDS), False), (with_ids(SEEDS), False)],
    ids=["patients", "a category", "a counter in each fold", "seeds"],
)
def test_an_inferred_id_that_repeats_makes_clusters(frame, clustered, metrics):
    assert ("id_clusters" in assumed(metrics(save(frame)))) == clustered


@pytest.mark.parametrize(
    "data",
    [
        BY_PATIENT,
        BY_STORE,
        with_ids(FOLDS),
        with_ids(ONE),
        SEEDS,
        with_ids(stacked("run")),
        stacked("fold"),
        NESTED,
        SPLITS,
        LONG,
        *sorted(EXAMPLES.glob("*.csv")),
    ],
)
def test_the_command_that_inspect_prints_gives_the_same_numbers(data, run, metrics):
    name = data if isinstance(data, Path) else save(data)
    _, _, *pinned = shlex.split(run("inspect", name).out.splitlines()[-1])
    inferred = metrics(name)
    typed = metrics(*pinned)
    assert len(pinned) > 1
    for key in ("estimates", "comparisons", "verdict", "groups", "rows"):
        assert typed.get(key) == inferred.get(key), key
