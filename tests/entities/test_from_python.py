"""`evaluate` takes what seqeval takes, and what a trainer returns."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from entities.tagging import true_tags, with_errors
from helpers import value
from seqeval.metrics import f1_score
from seqeval.metrics.sequence_labeling import get_entities

from reportgen import InputError, evaluate

TRUTH = true_tags(0, sentences=40)
PRED = with_errors(TRUTH, 0)
F1 = pytest.approx(f1_score(TRUTH, PRED))
TAGS = sorted({tag for tags in TRUTH for tag in tags})


def padded(sentences, padding):
    ids = np.full((len(sentences), 16), padding)
    for row, tags in enumerate(sentences):
        ids[row, 1 : len(tags) + 1] = list(map(TAGS.index, tags))
    return ids


def as_records(sentences):
    return [
        [
            {"entity_group": kind, "start": np.int64(first), "end": last + 1, "score": np.float32(0.5)}
            for kind, first, last in get_entities(tags)
        ]
        for tags in sentences
    ]


LABEL_IDS = padded(TRUTH, -100)
PREDICTED_IDS = padded(PRED, 0)
LOGITS = np.eye(len(TAGS), dtype=np.float32)[PREDICTED_IDS] * 4 - 1
FORMS = {
    "lists": list,
    "pandas": pd.Series,
    "polars": pl.Series,
    "arrays": lambda sentences: list(map(np.array, sentences)),
    "joined": lambda sentences: list(map(" ".join, sentences)),
    "padded": lambda sentences: np.array([tags + ["O"] * (14 - len(tags)) for tags in sentences]),
    "an empty sentence first": lambda sentences: [[], *sentences],
    "tuples": lambda sentences: list(map(get_entities, sentences)),
    "sets of tuples": lambda sentences: [set(get_entities(tags)) for tags in sentences],
    "records": as_records,
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_seqevals_result(form):
    assert evaluate(FORMS[form](TRUTH), FORMS[form](PRED)).value("f1_micro") == F1


@pytest.mark.parametrize(
    "arguments",
    [
        {"y_pred": PREDICTED_IDS},
        {"y_pred": LOGITS, "names": TAGS},
        {"y_score": LOGITS},
        {"y_true": LABEL_IDS.tolist(), "y_score": LOGITS.tolist()},
        {"y_true": [LABEL_IDS[:30], LABEL_IDS[30:, :15]], "y_pred": [LOGITS[:30], LOGITS[30:, :15]]},
        {"y_true": pl.Series(LABEL_IDS), "y_pred": pl.Series(PREDICTED_IDS)},
    ],
)
def test_a_trainers_arrays(arguments):
    report = evaluate(**{"y_true": LABEL_IDS, "names": dict(enumerate(TAGS))} | arguments)

    assert report.value("f1_micro") == F1


def test_options_take_a_value_for_each_sentence():
    rows = np.arange(40)

    report = evaluate(TRUTH, {"a": PRED, "b": TRUTH}, id=rows, cluster=rows // 2, slice={"odd": rows % 2})

    assert report.value("f1_micro", model="a") == F1
    odd = value(report.to_dict(), "f1_micro", model="a", by="odd", group="1")
    assert odd == pytest.approx(f1_score(TRUTH[1::2], PRED[1::2]))


def test_sentences_of_one_token():
    assert evaluate(np.array([["B-PER"], ["B-PER"], ["O"]]), [["B-PER"], ["O"], ["O"]]).value("recall_micro") == 0.5


def test_tokens_are_scored_on_request_or_without_names():
    is_right = (LABEL_IDS == PREDICTED_IDS)[LABEL_IDS >= 0]

    assert evaluate(TRUTH, PRED, task="multiclass").value("accuracy") == pytest.approx(is_right.mean())
    assert evaluate(LABEL_IDS, PREDICTED_IDS).value("accuracy") == pytest.approx(is_right.mean())


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"y_true": np.concatenate(TRUTH), "y_pred": np.concatenate(PRED)}, "one flat list"),
        ({"y_true": [(0, 2, "PER")], "y_pred": [(0, 2, "PER")]}, "one flat list"),
        ({"y_true": TRUTH, "y_pred": [*PRED[:-1], [*PRED[-1], "O"]]}, "index 39"),
        ({"y_true": LABEL_IDS, "y_pred": PREDICTED_IDS, "y_score": LOGITS, "names": TAGS}, "only in place of"),
        ({"y_true": LABEL_IDS, "y_pred": LOGITS * np.nan, "names": TAGS}, "has no tag"),
        ({"y_true": LABEL_IDS, "y_pred": LOGITS, "task": "entities"}, "is a number"),
        ({"y_true": [[{"type": "PER"}]], "y_pred": [[{"type": "PER"}]], "task": "entities"}, "is no span"),
    ],
)
def test_what_cannot_be_scored_is_refused(arguments, words):
    with pytest.raises(InputError, match=words):
        evaluate(**arguments)


def test_a_truth_without_entities_is_not_scored_by_token():
    assert evaluate([["O", "O"], ["O"]], [["O", "B-PER"], ["O"]]).to_dict()["task"] == "entities"
