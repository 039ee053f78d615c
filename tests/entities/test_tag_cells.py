"""A sentence's tags give one result, however a cell holds them and whatever its column is called."""

import json

import numpy as np
import polars as pl
import pytest
from entities.tagging import true_tags, with_errors
from helpers import value
from seqeval.metrics import f1_score

TRUTH = true_tags(0, sentences=40)
PRED = with_errors(TRUTH, 0)
F1 = pytest.approx(f1_score(TRUTH, PRED))
TAGS = sorted({tag for tags in TRUTH for tag in tags})
FORMS = {
    "python": str,
    "json": json.dumps,
    "tuple": lambda tags: str(tuple(tags)),
    "numpy": lambda tags: str(np.array(tags)),
    "numpy's repr": lambda tags: repr(np.array(tags)),
    "numpy's items": lambda tags: str(list(np.array(tags))),
    "spaces": lambda tags: " ".join(map(str, tags)),
    "commas": lambda tags: ", ".join(map(str, tags)),
}


@pytest.fixture
def cells(write):
    def write_cells(form="spaces", name="tags.csv", **columns):
        texts = {column: list(map(FORMS[form], rows)) for column, rows in columns.items()}
        return write(pl.DataFrame(texts).write_csv(), name)

    return write_cells


def numbered(sentences, padding):
    return [[padding, *map(TAGS.index, tags)] for tags in sentences]


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_seqevals_result(form, cells, metrics):
    assert value(metrics(cells(form, gold=TRUTH, pred=PRED)), "f1_micro") == F1


@pytest.mark.parametrize("form", ["python", "numpy", "spaces"])
def test_numbers_are_named_by_a_config(form, cells, write, metrics):
    config = write(json.dumps({"id2label": dict(enumerate(TAGS))}), "config.json")

    content = metrics(cells(form, ner_tags=numbered(TRUTH, -100), predictions=numbered(PRED, 0)), "--names", config)

    assert value(content, "f1_micro") == F1


@pytest.mark.parametrize(
    ("truth", "pred"), [("ner_tags", "pred_tags"), ("tags", "bert"), ("true_ner", "predicted_ner"), ("slots", "y_hat")]
)
def test_the_usual_names_are_known_and_other_annotations_are_no_models(truth, pred, cells, metrics):
    chunks = [["B-NP", *["I-NP"] * (len(tags) - 1)] for tags in TRUTH]
    words = [["word"] * len(tags) for tags in TRUTH]

    content = metrics(cells("python", tokens=words, pos_tags=words, chunk_tags=chunks, **{truth: TRUTH, pred: PRED}))

    assert value(content, "f1_micro") == F1


def test_several_models_as_columns_or_files(cells, metrics):
    columns = metrics(cells(ner_tags=TRUTH, crf=PRED, bert_pred=TRUTH))
    files = metrics(cells(name="crf.csv", tags=TRUTH, pred=PRED), cells(name="bert_pred.csv", tags=TRUTH, pred=TRUTH))

    for content in (columns, files):
        assert [value(content, "f1_micro", model=model) for model in ("crf", "bert_pred")] == [F1, 1]


def test_a_classifier_of_intents_keeps_its_report(write, metrics):
    slots = list(map(" ".join, TRUTH))
    intents = ["play", "stop"] * 20

    columns = {"true_intent": intents, "pred_intent": intents, "true_slots": slots, "pred_slots": slots}

    assert metrics(write(columns), "--truth", "true_intent")["task"] == "binary"
    assert metrics(write({"intent": intents, "pred_intent": intents, "slots": slots}))["task"] == "binary"


def test_two_empty_cells_are_an_empty_sentence(write, metrics, refusal):
    assert metrics(write("gold,pred\nB-PER O,B-PER O\n,\nO,B-PER\n"))["rows"] == 3
    assert "line 3" in refusal(write("gold,pred\nB-PER O,B-PER O\nO,\nO,B-PER\n"))


@pytest.mark.parametrize("form", ["python", "spaces"])
def test_a_sequence_cut_short_is_refused_with_its_line(form, cells, refusal):
    assert "line 7" in refusal(cells(form, gold=TRUTH, pred=[*PRED[:5], [*PRED[5], "O"], *PRED[6:]]))


def test_so_is_one_of_numbers_without_names(cells, refusal):
    pred = numbered(PRED, 0)
    pred[5].append(0)

    assert "line 7" in refusal(cells("json", labels=numbered(TRUTH, 0), predictions=pred))


def test_sentences_are_not_taken_for_classes(cells, refusal):
    assert "a token a row" in " ".join(refusal(cells(gold=TRUTH, pred=PRED), "--task", "multiclass").split())


def test_tags_joined_by_bare_commas_are_not_one_tag(write, metrics):
    assert metrics(write('gold,pred\n"B-PER,O","B-PER,O"\nO,B-PER\n'))["classes"] == ["PER"]


def test_entities_without_offsets_beside_tags_are_no_classes(write, metrics):
    names = [{"entity": "Berlin", "type": "LOC"}]
    row = {"gold_entities": names, "pred_entities": names, "gold_bio": ["B-LOC", "O"], "pred_bio": ["O", "O"]}

    assert metrics(write(json.dumps([row] * 3), "tags.json"))["task"] == "entities"


@pytest.mark.parametrize("delimiter", [",", "\t"])
def test_joined_tags_need_no_header(delimiter, write, metrics):
    rows = [delimiter.join([" ".join(truth), " ".join(pred)]) for truth, pred in zip(TRUTH, PRED, strict=True)]
    content = metrics(write("\n".join(rows)))
    assert (content["rows"], value(content, "f1_micro")) == (len(TRUTH), F1)


def test_a_line_of_joined_tags_is_one_cell(write, metrics):
    truth = write("\n".join(map(" ".join, TRUTH)), "truth.txt")
    content = metrics(write("\n".join(map(" ".join, PRED)), "pred.txt"), "--truth-file", truth)
    assert (content["rows"], value(content, "f1_micro")) == (len(TRUTH), F1)
