"""Entities are counted as seqeval counts them, and their errors are sorted by kind."""

import json

import numpy as np
import pytest
from entities.tagging import TYPES, true_tags, with_errors
from helpers import codes, comparison, estimate, numbers, value
from scipy import stats
from seqeval import scheme as schemes
from seqeval.metrics import classification_report
from seqeval.metrics.sequence_labeling import get_entities

from reportgen.read import table


def lines(**columns):
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    return "".join(json.dumps(row) + "\n" for row in rows)


@pytest.fixture
def tagged(write):
    return lambda name="tags.jsonl", **columns: write(lines(**columns), name)


def split(*sentences):
    return [sentence.split() for sentence in sentences]


def assert_equals_seqeval(content, expected):
    names = {"precision": "precision", "recall": "recall", "f1": "f1-score"}
    for ours, theirs in names.items():
        for kind in TYPES:
            assert value(content, ours, label=kind) == pytest.approx(expected[kind][theirs])
        for average in ("micro", "macro", "weighted"):
            assert value(content, f"{ours}_{average}") == pytest.approx(expected[f"{average} avg"][theirs])
    assert [value(content, "support", label=kind) for kind in TYPES] == [expected[kind]["support"] for kind in TYPES]


@pytest.mark.parametrize("scheme", ["IOB1", "IOB2", "IOBES"])
def test_the_default_is_seqevals(scheme, tagged, metrics):
    truth = true_tags(0, scheme=scheme)
    pred = with_errors(truth, 0)

    content = metrics(tagged(labels=truth, predictions=pred))

    assert (content["task"], content["classes"], content["verdict"]["metric"]) == ("entities", [*TYPES], "f1_micro")
    assert_equals_seqeval(content, classification_report(truth, pred, output_dict=True))


@pytest.mark.parametrize("scheme", ["IOB2", "IOBES", "BILOU"])
def test_strict_scoring_is_seqevals(scheme, tagged, metrics):
    truth = true_tags(1, scheme=scheme)
    pred = with_errors(truth, 1, rate=0.3)

    content = metrics(tagged(labels=truth, predictions=pred), "--strict")

    expected = classification_report(truth, pred, output_dict=True, mode="strict", scheme=getattr(schemes, scheme))
    assert_equals_seqeval(content, expected)


@pytest.mark.parametrize("scheme", ["IOB1", "IOBES", "BILOU", "BMES"])
def test_each_column_has_its_own_scheme(scheme, tagged, metrics):
    content = metrics(tagged(labels=true_tags(2, scheme=scheme), predictions=true_tags(2)), "--strict")

    assert value(content, "f1_micro") == 1
    assert "ill_formed" not in codes(content)


def test_errors_are_sorted_by_kind(tagged, metrics):
    truth = split("B-PER I-PER O B-LOC", "B-PER I-PER I-PER", "B-LOC O O", "O O")
    pred = split("B-PER I-PER O B-PER", "B-PER O B-LOC", "O O O", "O B-LOC")

    [matrix] = metrics(tagged(labels=truth, predictions=pred))["matrices"]

    assert matrix["cells"] == [[0, 1, 1], [1, 1, 1]]
    assert matrix["entities"] == {
        "only_true": [1, 1],
        "only_predicted": [2, 1],
        "right": 1,
        "wrong_type": 1,
        "wrong_boundary": 1,
        "predicted_wrong_boundary": 2,
        "missed": 1,
        "spurious": 1,
    }


def test_padding_is_skipped_and_bare_prefixes_have_one_type(tagged, metrics):
    truth = split("-100 B -100 I O -100", "B O")
    pred = split("B B O I O I", "B B")

    content = metrics(tagged(labels=truth, predictions=pred))

    assert content["classes"] == ["entity"]
    assert [value(content, count, label="entity") for count in ("tp", "fp", "fn")] == [2, 1, 0]


def influences(truth, pred):
    """Each sentence's influence on micro F1, from seqeval's entities."""
    pairs = [(set(get_entities(true)), set(get_entities(own))) for true, own in zip(truth, pred, strict=True)]
    tp = np.array([len(true & own) for true, own in pairs])
    size = np.array([len(true) + len(own) for true, own in pairs])
    return (2 * tp - 2 * tp.sum() / size.sum() * size) / size.sum()


def standard_error(by_cluster):
    return np.sqrt(len(by_cluster) / (len(by_cluster) - 1) * np.sum(by_cluster**2))


@pytest.mark.parametrize("per_document", [1, 4])
def test_the_unit_is_the_sentence_or_its_cluster(per_document, tagged, metrics):
    truth = true_tags(3)
    a, b = with_errors(truth, 1), with_errors(truth, 2, rate=0.2)
    group = np.arange(len(truth)) // per_document
    path = tagged(labels=truth, pred_a=a, pred_b=b, batch=group.tolist())

    content = metrics(path, *(["--cluster", "batch"] if per_document > 1 else []))

    of_a, of_b = (np.bincount(group, influences(truth, pred)) for pred in (a, b))
    assert estimate(content, "f1_micro", model="pred_a")["se"] == pytest.approx(standard_error(of_a))
    test = comparison(content, "f1_micro", "mover")
    by_t = 2 * stats.t.sf(abs(test["difference"]) / standard_error(of_a - of_b), len(of_a) - 1)
    assert test["p"] == pytest.approx(by_t, abs=0.01)


def test_a_weight_of_two_counts_a_sentence_twice(tagged, metrics):
    truth = true_tags(4)
    pred = with_errors(truth, 4)

    content = metrics(tagged(labels=truth, predictions=pred, sample_weight=[2] * 40 + [1] * 80))

    assert_equals_seqeval(content, classification_report(truth + truth[:40], pred + pred[:40], output_dict=True))


def test_folds_seeds_and_slices_are_scored_apart(tagged, metrics):
    truth = true_tags(5)
    runs = [with_errors(truth, seed) for seed in (0, 1)]
    path = tagged(
        labels=truth * 2,
        predictions=runs[0] + runs[1],
        seed=[0] * 120 + [1] * 120,
        fold=[0, 1, 2] * 80,
        genre=["news", "chat"] * 120,
    )

    content = metrics(path, "--slice", "genre")

    def f1(rows):
        reports = [classification_report(truth[rows], pred[rows], output_dict=True) for pred in runs]
        return np.mean([report["micro avg"]["f1-score"] for report in reports])

    assert value(content, "f1_micro", by="genre", group="chat") == pytest.approx(f1(slice(1, None, 2)))
    over_folds = np.mean([f1(slice(fold, None, 3)) for fold in range(3)])
    assert value(content, "f1_micro", by="fold", across="mean") == pytest.approx(over_folds)


def test_a_stream_gives_what_memory_does(tagged, metrics, monkeypatch):
    truth = true_tags(6, sentences=700)
    path = tagged(labels=truth * 2, predictions=with_errors(truth * 2, 6), model=["a"] * 700 + ["b"] * 700)
    in_memory = metrics(path)

    monkeypatch.setattr(table, "_CHUNK_ROWS", 256)
    streamed = metrics(path, "--stream")

    assert numbers(streamed) == pytest.approx(numbers(in_memory))
    assert streamed["comparisons"][0] == pytest.approx(in_memory["comparisons"][0])
    assert streamed["model_facts"] == in_memory["model_facts"]


def test_a_change_is_paired_only_on_the_same_entities(tagged, run, metrics):
    truth = true_tags(7, sentences=400)
    assert run("build", tagged(labels=truth, predictions=with_errors(truth, 0)), "-o", "old").code == 0
    worse = with_errors(with_errors(truth, 0), 1, rate=0.03)
    moved = [["O", *tags] for tags in truth]

    same = metrics(tagged(labels=truth, predictions=worse), "--baseline", "old")
    other = metrics(tagged(labels=moved, predictions=[["O", *tags] for tags in worse]), "--baseline", "old")

    change = next(change for change in same["changes"] if change["metric"] == "f1_micro")
    assert change["paired"] and change["high"] < 0
    assert not any(change["paired"] for change in other["changes"])


def test_ill_formed_tags_are_counted_and_can_change_the_leader(tagged, metrics):
    truth = split("B-PER O") * 10
    sloppy = split("I-PER O") * 4 + truth[4:]
    tidy = split("O O") + truth[1:]
    path = tagged(labels=truth, pred_sloppy=sloppy, pred_tidy=tidy)

    findings = {finding["code"]: finding["args"] for finding in metrics(path)["findings"]}
    strict = metrics(path, "--strict")

    assert (findings["ill_formed"]["model"], findings["ill_formed"]["count"]) == ("pred_sloppy", 4)
    assert findings["strict_leader"]["other"] == strict["verdict"]["leader"] == "pred_tidy"
    assert findings["strict_leader"]["against"] == pytest.approx(value(strict, "f1_micro", model="pred_sloppy"))
    assert "strict_leader" not in codes(strict)


def test_two_names_for_a_type_are_pointed_out_and_can_be_joined(tagged, write, metrics):
    path = tagged(labels=split("B-LOC O B-PER") * 5, predictions=split("B-LOCATION O B-PER") * 5)

    assert "types_differ" in codes(metrics(path))
    assert value(metrics(path, "--names", write("LOCATION,LOC\n", "names.csv")), "f1_micro") == 1


@pytest.mark.parametrize(
    ("second", "options", "words"),
    [
        (["B-PER"], [], ["line 2", "one tag, but the truth has 2"]),
        (["B-PER", "NNP"], [], ["line 2", "'NNP' is no tag"]),
        (["B-PER", None], [], ["line 2", "has no tag"]),
        (["O", "O"], ["--primary", "accuracy"], ["Entities have no accuracy"]),
        (["O", "O"], ["--metric", "roc_auc_macro"], ["Entities have no roc_auc_macro"]),
        (["O", "O"], ["--threshold", "0.5"], ["--threshold"]),
        (["O", "O"], ["--discover"], ["--discover", "--slice"]),
        (["O", "O"], ["--positive", "PER"], ["--positive"]),
        (["O", "O"], ["--prevalence", "0.1"], ["--prevalence"]),
    ],
)
def test_what_cannot_be_scored_is_refused(second, options, words, tagged, refusal):
    error = refusal(tagged(labels=split("B-PER O", "B-PER I-PER"), predictions=[["B-PER", "O"], second]), *options)

    assert [word for word in words if word not in " ".join(error.split())] == []


def test_a_sentence_without_predictions_can_be_dropped(tagged, metrics):
    path = tagged(labels=split("B-PER -100", "O B-LOC", "B-LOC O"), predictions=[["B-PER", "B-PER"], None, ["O", "O"]])

    content = metrics(path, "--drop-missing")

    assert (content["rows"], value(content, "precision_micro"), value(content, "recall_micro")) == (2, 1, 0.5)


def test_strict_is_refused_without_tags(write, refusal):
    assert "--strict" in refusal(write({"y_true": list("BMB"), "y_pred": list("BMM")}), "--strict")


def test_a_number_beside_the_sentences_is_no_count_of_rows(tagged, metrics):
    truth = split("B-PER O", "O B-LOC I-LOC")

    assert metrics(tagged(labels=truth, predictions=truth, n=[2, 3]))["rows"] == 2


def test_a_bare_word_is_a_type_only_if_the_task_is_given(tagged, metrics, refusal):
    path = tagged(labels=split("B-PER I-PER O"), predictions=split("PER PER O"))

    assert "'PER' is no tag" in refusal(path)
    assert value(metrics(path, "--task", "entities"), "f1_micro") == 1
