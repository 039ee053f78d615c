"""Lists of spans give one result, however they are written."""

import json

import numpy as np
import polars as pl
import pytest
from entities.tagging import true_tags, with_errors
from helpers import codes, value
from seqeval.metrics import f1_score
from seqeval.metrics.sequence_labeling import get_entities

from reportgen.read.formats import json_lines

TRUE_TAGS = true_tags(0, sentences=40)
PREDICTED_TAGS = with_errors(TRUE_TAGS, 0)
F1 = pytest.approx(f1_score(TRUE_TAGS, PREDICTED_TAGS))
SHAPES = {
    "records": lambda kind, start, end: {"start": start, "end": end, "label": kind},
    "pipeline": lambda kind, start, end: {"entity_group": kind, "score": 0.5, "word": "x", "start": start, "end": end},
    "comprehend": lambda kind, start, end: {"Type": kind, "BeginOffset": start, "EndOffset": end},
    "label studio": lambda kind, start, end: {
        "type": "labels",
        "value": {"start": start, "end": end, "labels": [kind]},
    },
    "doccano": lambda kind, start, end: [start, end, kind],
    "seqeval": lambda kind, start, end: (kind, start, end - 1),
}


def spans(sentences, shape="records"):
    return [[SHAPES[shape](kind, first, last + 1) for kind, first, last in get_entities(tags)] for tags in sentences]


@pytest.fixture
def listed(write):
    def write_lines(**columns):
        rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
        return write("".join(json.dumps(row) + "\n" for row in rows), "spans.jsonl")

    return write_lines


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_seqevals_result(shape, listed, metrics):
    content = metrics(listed(entities=spans(TRUE_TAGS, shape), predicted_entities=spans(PREDICTED_TAGS, shape)))

    assert value(content, "f1_micro") == F1
    assert not content["provenance"]["sources"][0].get("unused")
    assert "other_output" not in codes(content)


@pytest.mark.parametrize("form", ["json text", "python text", "parquet", "xlsx", "columns"])
def test_every_format_gives_it(form, write, metrics, tmp_path):
    columns = {"gold": spans(TRUE_TAGS), "pred": spans(PREDICTED_TAGS, "pipeline")}
    as_text = json.dumps if form == "json text" else lambda cell: str(cell).replace("0.5", "np.float32(0.5)")
    texts = pl.DataFrame({name: list(map(as_text, cells)) for name, cells in columns.items()})
    if form == "parquet":
        pl.DataFrame(columns).write_parquet(path := tmp_path / "spans.parquet")
    elif form == "xlsx":
        texts.write_excel(path := tmp_path / "spans.xlsx")
    else:
        path = write(json.dumps(columns), "spans.json") if form == "columns" else write(texts.write_csv())

    assert value(metrics(path), "f1_micro") == F1


def test_each_side_may_have_its_own_kind_of_ends(listed, metrics):
    content = metrics(listed(gold=spans(TRUE_TAGS, "seqeval"), pred=spans(PREDICTED_TAGS)))

    assert value(content, "f1_micro") == F1


def test_inclusive_ends_overlap_on_their_last_place(listed, metrics):
    [matrix] = metrics(listed(gold=[[[0, 1, "A"]], []], pred=[[[1, 1, "A"]], []]))["matrices"]

    assert (matrix["entities"]["wrong_boundary"], matrix["entities"]["missed"]) == (1, 0)


def test_spans_may_nest_and_repeat(listed, metrics):
    gold = [[[0, 4, "ORG"], [0, 2, "LOC"], [0, 2, "LOC"]], [], None]
    pred = [[[0, 2, "LOC"], [0, 2, "LOC"], [0, 2, "ORG"], [5, 6, "O"]], [], None]

    content = metrics(listed(gold=gold, pred=pred))

    assert (content["rows"], value(content, "precision_micro"), value(content, "recall_micro")) == (3, 0.5, 0.5)


def test_spans_are_found_outside_the_sample(listed, metrics, monkeypatch):
    monkeypatch.setattr(json_lines, "BATCH_BYTES", 4096)
    gold = [[] for _ in range(3000)]
    gold[-1] = [[0, 2, "PER"], [3, 5, "PER"]]

    content = metrics(listed(gold=gold, pred=[cell[:1] for cell in gold]))

    assert (content["task"], value(content, "recall_micro")) == ("entities", 0.5)


def test_a_classifier_may_carry_spans_along(listed, metrics):
    labels = np.arange(40) % 2

    content = metrics(listed(label=labels.tolist(), pred=labels.tolist(), entities=spans(TRUE_TAGS)))

    assert content["task"] == "binary"


GOOD = {"start": 0, "end": 3, "label": "PER", "text": "Ann", "score": 0.9}


@pytest.mark.parametrize(
    ("second", "words"),
    [
        ([GOOD | {"start": -1}], "'-1' cannot be a span's start"),
        ([GOOD | {"end": 2.5}], "'2.5' cannot be"),
        ([GOOD | {"end": None}], "'None' cannot be"),
        ([GOOD | {"start": 7}], "starts at 7 and ends at 3"),
        ([GOOD | {"start": 3}], "it is empty"),
        ([GOOD | {"label": None}], "needs one type"),
        ([GOOD | {"score": None}], "others have none"),
        ([GOOD | {"score": float("nan")}], "cannot be a span's score"),
        ([{"label": "PER", "text": "Ann"}], "is no span"),
        ([{"entity": "B-PER", "index": 1, "start": 0, "end": 3}], "aggregation_strategy"),
        (None, "Write []"),
    ],
)
def test_a_bad_span_is_refused_with_its_line(second, words, listed, refusal):
    error = " ".join(refusal(listed(gold=[[GOOD], [GOOD]], pred=[[GOOD], second])).split())

    assert "line 2" in error
    assert words in error


def test_tags_beside_spans_are_refused(listed, refusal):
    assert "both as tags" in " ".join(refusal(listed(labels=TRUE_TAGS, predictions=spans(TRUE_TAGS))).split())


@pytest.mark.parametrize(
    "form", [lambda *span: dict(zip(["start", "end", "label"], span, strict=True)), lambda *span: span]
)
def test_json_lines_of_one_line_are_one_sentence(form, write, metrics):
    sentence = {"y_true": [form(0, 4, "PER"), form(8, 13, "LOC")], "y_pred": [form(0, 4, "PER")]}
    content = metrics(write(json.dumps(sentence) + "\n", "one.jsonl"))
    assert (content["rows"], value(content, "precision_micro"), value(content, "recall_micro")) == (1, 1, 0.5)


def test_examples_that_have_offsets_are_no_spans(write, metrics):
    clips = [{"start": at, "end": at + 1, "label": "ab"[at % 2], "pred": "a"} for at in range(4)]
    content = metrics(write(json.dumps({"predictions": clips}), "clips.json"))
    assert (content["rows"], value(content, "accuracy")) == (4, 0.5)
