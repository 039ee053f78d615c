"""A multilabel truth of -1 or -100 is unknown, and counts in nothing."""

import numpy as np
import pytest
from helpers import assumed, estimate, multilabel, numbers, value
from sklearn import metrics as sk

import reportgen
from reportgen.read import table

LABELS = range(4)


def masked(seed, rows=300):
    truth, scores = multilabel(seed, rows)
    is_known = np.random.default_rng(seed + 1).random(truth.shape) > 0.3
    is_known[0] = False
    return truth, scores, is_known


def as_columns(truth, scores):
    columns = {f"true_{label}": truth[:, label] for label in LABELS}
    return columns | {f"prob_{label}": scores[:, label] for label in LABELS}


@pytest.mark.parametrize(("mark", "weighted"), [(-1, False), (-100, True)])
def test_each_label_is_judged_on_the_rows_where_it_is_known(mark, weighted):
    truth, scores, is_known = masked(0)
    weight = np.random.default_rng(2).uniform(1, 3, 300) if weighted else None

    content = reportgen.evaluate(np.where(is_known, truth, mark), y_score=scores, weight=weight).to_dict()

    assert "unknown_labels" in assumed(content)
    for label in LABELS:
        rows = is_known[:, label]
        own_weight = None if weight is None else weight[rows]
        alone = reportgen.evaluate(truth[rows, label], y_score=scores[rows, label], weight=own_weight).to_dict()
        area = sk.roc_auc_score(truth[rows, label], scores[rows, label], sample_weight=own_weight)
        assert value(content, "roc_auc", label=str(label)) == pytest.approx(area)
        for metric in ("f1", "specificity", "npv", "roc_auc", "average_precision"):
            ours, theirs = estimate(content, metric, label=str(label)), estimate(alone, metric)
            assert (ours["value"], ours["se"]) == pytest.approx((theirs["value"], theirs["se"]))


def test_averages_and_means_over_rows_leave_unknown_cells_out():
    truth, scores, is_known = masked(1)
    pred = scores >= 0.5
    rows = [(truth[at, known], pred[at, known], scores[at, known]) for at, known in enumerate(is_known) if known.any()]

    content = reportgen.evaluate(np.where(is_known, truth, -1), y_score=scores).to_dict()

    expected = {
        "f1_micro": sk.f1_score(truth[is_known], pred[is_known]),
        "roc_auc_micro": sk.roc_auc_score(truth[is_known], scores[is_known]),
        "specificity_micro": sk.recall_score(truth[is_known], pred[is_known], pos_label=0),
        "accuracy": np.mean([(true == predicted).all() for true, predicted, _ in rows]),
        "hamming_loss": np.mean([(true != predicted).mean() for true, predicted, _ in rows]),
        "brier": np.mean([((true - score) ** 2).mean() for true, _, score in rows]),
    }
    assert {metric: value(content, metric) for metric in expected} == pytest.approx(expected)


def test_what_a_model_says_of_an_unknown_label_changes_nothing():
    truth, scores, is_known = masked(2)
    truth = np.where(is_known, truth, -1)
    other = np.where(is_known, scores, 1 - scores)
    rival = multilabel(3, 300)[1]

    def report(own):
        models = {"own": own, "rival": rival}
        return reportgen.evaluate(truth, y_score=models, cluster=np.arange(300) // 3).to_dict()

    first, second = report(scores), report(other)

    for key in ("estimates", "comparisons", "sketches", "curves", "calibrations", "baselines"):
        assert first[key] == second[key]


def test_a_stream_masks_as_memory_does(write, metrics, monkeypatch):
    truth, scores, is_known = masked(3, rows=700)
    is_known[100:] = True
    path = write(as_columns(np.where(is_known, truth, -1), scores))
    in_memory = metrics(path)

    monkeypatch.setattr(table, "_CHUNK_ROWS", 256)

    assert numbers(metrics(path, "--stream")) == pytest.approx(numbers(in_memory))


def test_a_truth_without_zeros_is_coded_as_minus_one_and_one():
    truth, scores = multilabel(4)

    signed = reportgen.evaluate(2 * truth - 1, y_score=scores).to_dict()

    assert "negative_is_no" in assumed(signed)
    assert numbers(signed) == numbers(reportgen.evaluate(truth, y_score=scores).to_dict())


def test_padding_at_the_ends_of_rows_marks_sequences_and_no_unknown_labels():
    truth, scores = multilabel(5)
    is_kept = np.arange(4) < np.random.default_rng(5).integers(2, 5, (len(truth), 1))

    report = reportgen.evaluate(np.where(is_kept, truth, -100), y_score=scores)

    assert report.value("roc_auc") == pytest.approx(sk.roc_auc_score(truth[is_kept], scores[is_kept]))


def test_rows_with_more_known_labels_are_no_weak_spot():
    random = np.random.default_rng(0)
    truth = random.random((2000, 4)) < 0.3
    pred = truth ^ (random.random(truth.shape) < 0.1)
    source = np.repeat(["full", "partial"], 1000)
    is_known = (source == "full")[:, None] | (np.arange(4) == np.arange(2000)[:, None] % 4)

    report = reportgen.evaluate(np.where(is_known, truth, -1), pred.astype(int), discover={"source": source})

    assert report.to_dict()["search"]["columns"] == ["source"]
    assert "weak_spots" not in report.to_dict()
