"""Parquet with nested fields gives the columns and the numbers that JSON Lines does."""

import json
from contextlib import ExitStack
from datetime import UTC, datetime

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import multiclass, numbers, value
from sklearn.metrics import accuracy_score, log_loss

from reportgen.options.reading import FileOptions
from reportgen.read.open import open_table

TRUTH, SCORES = multiclass(1, rows=60, classes=3)
NAMES = np.array(["cat", "dog", "owl"])
ACCURACY = accuracy_score(TRUTH, SCORES.argmax(axis=1))


def parquet(table):
    pq.write_table(table, "data.parquet")
    return "data.parquet"


def ranking(scores):
    return [{"label": str(NAMES[code]), "score": scores[code]} for code in np.argsort(-scores)]


def columns_of(name):
    with ExitStack() as cleanup:
        return set(open_table(name, FileOptions(), cleanup).columns)


@pytest.mark.parametrize(
    ("output", "options"),
    [
        (lambda ranks: {"out": {"result": {"answer": ranks[0]["label"]}}}, ["--pred", "out.result.answer"]),
        (lambda ranks: {"choices": [{"message": {"text": ranks[0]["label"]}}]}, ["--pred", "choices.0.message.text"]),
        (lambda ranks: {"out": ranks[:1]}, ["--pred", "out.label"]),
        (lambda ranks: {"out": ranks}, []),
        (lambda ranks: {"sequence": "x"} | {f"{key}s": [r[key] for r in ranks] for key in ("label", "score")}, []),
    ],
)
def test_nested_fields_are_named_as_in_json(output, options, write, metrics):
    records = [{"y_true": str(NAMES[code])} | output(ranking(row)) for code, row in zip(TRUTH, SCORES, strict=True)]
    as_json = write("\n".join(map(json.dumps, records)), "data.jsonl")
    as_parquet = parquet(pa.Table.from_pylist(records))
    assert columns_of(as_parquet) == columns_of(as_json)
    content = metrics(as_parquet, *options)
    assert value(content, "accuracy") == pytest.approx(ACCURACY)
    assert numbers(content) == numbers(metrics(as_json, *options))


@pytest.mark.parametrize("options", [[], ["--stream"]])
@pytest.mark.parametrize("kind", ["map", "tensor"])
def test_scores_in_a_map_or_a_tensor(kind, options, metrics):
    if kind == "map":
        entries = [[(item["label"], item["score"]) for item in ranking(row)] for row in SCORES]
        columns = {"y_true": NAMES[TRUTH], "probs": pa.array(entries, pa.map_(pa.string(), pa.float64()))}
    else:
        columns = {"y_true": TRUTH, "probs": pa.FixedShapeTensorArray.from_numpy_ndarray(SCORES)}
    content = metrics(parquet(pa.table(columns)), *options)
    assert value(content, "log_loss") == pytest.approx(log_loss(TRUTH, SCORES))


@pytest.mark.parametrize("options", [[], ["--stream"]])
@pytest.mark.parametrize(("zone", "hour", "days"), [("+05:30", 19, ["02", "03"]), ("-03:30", 3, ["01", "02"])])
def test_days_are_those_of_an_offset_zone(zone, hour, days, options, metrics):
    first_day = 1 if zone.startswith("+") else 2
    times = [datetime(2025, 1, first_day + row // 30, hour, tzinfo=UTC) for row in range(60)]
    when = pa.array(times, pa.timestamp("us", tz=zone))
    log = pa.array([[{"at": time}] for time in times], pa.list_(pa.struct([("at", when.type)])))
    name = parquet(pa.table({"y_true": TRUTH, "y_pred": SCORES.argmax(axis=1), "when": when, "log": log}))
    assert value(metrics(name, *options), "accuracy") == pytest.approx(ACCURACY)
    [groups] = metrics(name, "--time", "when", *options)["groups"]
    assert groups["names"] == [f"2025-01-{day}" for day in days]


def test_the_rankings_of_two_models_stay_apart(write, metrics):
    records = [
        {"y_true": str(NAMES[code]), "bert": ranking(row), "svm": ranking(row[::-1])}
        for code, row in zip(TRUTH, SCORES, strict=True)
    ]
    expected = [ACCURACY, accuracy_score(TRUTH, SCORES[:, ::-1].argmax(axis=1))]
    for name in (write("\n".join(map(json.dumps, records)), "data.jsonl"), parquet(pa.Table.from_pylist(records))):
        reports = [metrics(name, "--class-scores", f"{model}.scores.{{class}}") for model in ("bert", "svm")]
        assert [value(content, "accuracy") for content in reports] == pytest.approx(expected)
