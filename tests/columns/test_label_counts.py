"""TP, FP, FN and TN for each label give what the rows would, or nothing."""

import numpy as np
import pytest
from helpers import estimate, multilabel, value
from sklearn.metrics import f1_score, hamming_loss, multilabel_confusion_matrix

LABELS = ["swift", "heron", "average", "finch"]
TRUTH, SCORES = multilabel(5)
PRED = (SCORES > 0.5).astype(int)


def counts(truth=TRUTH, pred=PRED):
    tn, fp, fn, tp = multilabel_confusion_matrix(truth, pred).reshape(-1, 4).T
    return {"label": LABELS, "TP": list(tp), "FP": list(fp), "FN": list(fn), "TN": list(tn)}


def flags(truth, pred):
    sides = {"true": truth, "pred": pred}
    return {f"{side}_{label}": cells[:, at] for side, cells in sides.items() for at, label in enumerate(LABELS)}


def test_the_values_are_those_of_the_rows(write, metrics):
    with_total = {key: [*cells, "Total" if key == "label" else sum(cells)] for key, cells in counts().items()}
    content = metrics(write(with_total))
    assert (content["classes"], content["rows"]) == (LABELS, 200)
    for average in ("macro", "micro", "weighted"):
        assert value(content, f"f1_{average}") == pytest.approx(f1_score(TRUTH, PRED, average=average))
    assert [value(content, "f1", label=label) for label in LABELS] == pytest.approx(f1_score(TRUTH, PRED, average=None))
    assert value(content, "hamming_loss") == pytest.approx(hamming_loss(TRUTH, PRED))
    assert not {"accuracy", "f1_samples"} & {each["metric"] for each in content["estimates"]}
    assert not content.get("matrices") and not content.get("sketches")


@pytest.mark.parametrize("are_copies", [False, True])
def test_errors_are_the_largest_that_any_rows_could_give(are_copies, write, metrics):
    truth, pred = (np.tile(cells[:, :1], 4) if are_copies else cells for cells in (TRUTH, PRED))
    of_counts = metrics(write(counts(truth, pred)))
    of_rows = metrics(write(flags(truth, pred)))
    for metric in ("f1_macro", "f1_micro", "recall_weighted", "hamming_loss"):
        bound, actual = (estimate(content, metric)["se"] for content in (of_counts, of_rows))
        assert bound == pytest.approx(actual) if are_copies else bound > actual
    assert estimate(of_counts, "f1", label="heron") == pytest.approx(estimate(of_rows, "f1", label="heron"))


def test_models_are_never_paired(write, metrics):
    both = {key: cells * 2 for key, cells in counts().items()} | {"model": ["a"] * 4 + ["b"] * 4}
    assert {each["test"] for each in metrics(write(both))["comparisons"]} == {"unpaired"}


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("a,1,2,3,4\nb,1,2,3,5", "add up to 11"),
        ("a,1,2,3,4\nb,1,2,3,4\na,4,3,2,1", "second row"),
        ("a,1,2,3,4\nb,1,2,3,4\n,2,4,6,8", "no label"),
    ],
)
def test_counts_that_are_not_of_one_test_set_are_refused(lines, words, write, refusal):
    assert words in refusal(write(f"label,TP,FP,FN,TN\n{lines}\n"))


@pytest.mark.parametrize("corner", ["true\\pred", "pred\\true"])
def test_a_matrix_keeps_its_order(corner, write, metrics):
    name = write(f"{corner},swift,heron,finch\nswift,35,7,5\nheron,8,38,5\nfinch,1,1,32\n")
    assert metrics(name)["classes"] == ["swift", "heron", "finch"]


def test_a_gate_on_exact_match_is_told_what_it_needs(write, refusal):
    assert "a row for each example" in refusal(write(counts()), "--gate", "accuracy>0.5")
