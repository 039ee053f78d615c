"""Cells that mean something other than they seem to."""

import numpy as np
import pytest
from helpers import assumed, binary, codes, multiclass, multilabel, value
from scipy import special
from sklearn import metrics as sk

import reportgen

TRUTH, SCORE = binary(3, rows=120)
PRED = (SCORE >= 0.5).astype(int)


@pytest.mark.parametrize(
    ("cells", "amounts", "delimiter"),
    [
        (['"1,200"', "950", '"2,500"'], [1200, 950, 2500], ","),
        (['"1,200.5"', "950", '"2,501"'], [1200.5, 950, 2501], ","),
        (['"1,234,567"', '"1,201"', "3"], [1234567, 1201, 3], ","),
        (["1.200", "950", "2.500"], [1200, 950, 2500], ";"),
        (["1.200,5", "0,5", "2.501"], [1200.5, 0.5, 2501], ";"),
        (["1 200", "950", "2\u202f500,5"], [1200, 950, 2500.5], ";"),
        (["1,200", "0,950", "2,500"], [1.2, 0.95, 2.5], ";"),
        (["1,200", "1,950", "2,500"], [1.2, 1.95, 2.5], ";"),
        (["1.200", "1.950", "2"], [1.2, 1.95, 2], ","),
    ],
)
def test_weights_with_separators(cells, amounts, delimiter, write, metrics):
    lines = [delimiter.join(map(str, row)) for row in zip(TRUTH, PRED, cells * 40, strict=True)]
    content = metrics(write("\n".join([delimiter.join(["y_true", "y_pred", "w"]), *lines])), "--weight", "w")
    table = sk.confusion_matrix(TRUTH, PRED, sample_weight=amounts * 40)
    assert [value(content, name) for name in ("tn", "fp", "fn", "tp")] == pytest.approx(table.ravel())


def test_thousands_that_come_after_the_sample(write, metrics):
    weights = ["7"] * 9000
    weights[-1] = '"1,200"'
    content = metrics(write({"y_true": [0, 1] * 4500, "y_pred": [0, 1] * 4500, "w": weights}), "--weight", "w")
    assert value(content, "tp") == 7 * 4499 + 1200


@pytest.mark.parametrize("cells", [['"1,125"', "2", "3"], ['"1,200"', '"2,500"', '"3,100"']])
def test_a_weight_with_two_readings_is_refused(cells, write, refusal):
    message = refusal(write({"y_true": TRUTH, "y_pred": PRED, "w": cells * 40}), "--weight", "w")
    assert "line 2, column 'w'" in message and "could be 1" in message


def test_points_in_a_matrix(write, metrics, refusal):
    assert "'5.000' could be 5000 or 5" in refusal(write("actual;cat;dog\ncat;5.000;1.000\ndog;1.000;9.000\n"))
    assert metrics(write("actual;cat;dog\ncat;5.000;12\ndog;1.000;9.000\n"))["rows"] == 15_012
    assert metrics(write("actual;cat;dog\ncat;5.000;0.000\ndog;1.000;9.000\n"))["rows"] == 15


@pytest.mark.parametrize("options", [[], ["--stream"]])
def test_merged_spellings_are_noted(options, write, run):
    outcome = run("metrics", write({"y_true": ["250", "250.0", "401"], "y_pred": ["250.0", "250.0", "401"]}), *options)
    assert outcome.err.count("taken as one value") == 1
    assert "column “y_true” of data.csv, “250” and “250.0”" in outcome.err


def test_minus_100_marks_rows_to_ignore(write, metrics):
    truth, scores = multiclass(1, rows=90, classes=3)
    kept = np.arange(90) % 3 > 0
    content = metrics(write({"label": np.where(kept, truth, -100), **{f"p{c}": scores[:, c] for c in range(3)}}))
    assert (content["rows"], content["classes"], "ignore_index" in assumed(content)) == (60, ["0", "1", "2"], True)
    assert value(content, "log_loss") == pytest.approx(sk.log_loss(truth[kept], scores[kept]))
    assert metrics(write({"y_true": [-100, 0, 100], "y_pred": [-100, 0, 0]}))["rows"] == 3


def test_soft_labels_are_no_classes(write, metrics, refusal):
    soft = np.where(np.arange(120) % 10, TRUTH, 0.5)
    for output in ({"y_pred": PRED}, {"y_score": SCORE}):
        assert "'0.5', which looks like a soft label" in refusal(write({"y_true": soft, **output}))
    assert len(metrics(write({"y_true": soft, "y_pred": PRED}), "--task", "multiclass")["classes"]) == 3
    assert "soft_labels" in assumed(metrics(write({"y_true": soft, "y_pred": soft[::-1]})))
    with pytest.raises(reportgen.InputError, match="soft labels"):
        reportgen.evaluate([[0.9, 0.1], [0.2, 0.8]], [0, 1])


@pytest.mark.parametrize("options", [[], ["--positive", "1"], ["--positive", "2"]])
@pytest.mark.parametrize("score", [SCORE, 1 - SCORE])
def test_with_labels_1_and_2_the_predictions_say_whose_score_it_is(score, options, write, metrics):
    content = metrics(write({"y_true": TRUTH + 1, "y_pred": PRED + 1, "prob": score}), *options)
    assert value(content, "roc_auc") == pytest.approx(sk.roc_auc_score(TRUTH, SCORE))


def test_labels_1_and_2_without_predictions_get_a_warning(write, run):
    assert "as often the other’s" in " ".join(run("metrics", write({"y": TRUTH + 1, "prob": SCORE})).out.split())


def test_a_score_that_the_predictions_cut_in_reverse_is_the_other_classes(write, metrics):
    content = metrics(write({"y_true": TRUTH, "y_pred": PRED, "prob": 1 - SCORE}))
    assert (content["positive"], "turned" in assumed(content)) == ("1", True)
    assert value(content, "roc_auc") == pytest.approx(sk.roc_auc_score(TRUTH, SCORE))


@pytest.mark.parametrize("options", [[], ["--stream"]])
def test_logits(options, write, metrics):
    truth, scores = multiclass(2)
    logits = np.log(scores) + np.random.default_rng(0).normal(0, 300, (len(truth), 1))
    name = write({"y_true": truth, **{f"logit_{c}": logits[:, c] for c in range(4)}})
    raw = metrics(name, *options)
    content = metrics(name, "--softmax", *options)
    assert "scores_not_probabilities" in codes(raw) - codes(content)
    assert value(content, "log_loss") == pytest.approx(sk.log_loss(truth, scores))
    assert value(content, "roc_auc_macro") == pytest.approx(sk.roc_auc_score(truth, scores, multi_class="ovr"))


def test_logits_that_have_no_rivals_get_the_sigmoid():
    lone = reportgen.evaluate(TRUTH, y_score=special.logit(SCORE), softmax=True)
    assert lone.value("log_loss") == pytest.approx(sk.log_loss(TRUTH, SCORE))
    truth, scores = multilabel(1)
    labels = reportgen.evaluate(truth, y_score=special.logit(scores), softmax=True)
    assert labels.value("brier") == pytest.approx(np.mean((truth - scores) ** 2))


def test_probabilities_get_no_second_softmax():
    truth, scores = multiclass(2)
    with pytest.raises(reportgen.InputError, match="probabilities already"):
        reportgen.evaluate(truth, y_score=scores, softmax=True)


def test_log_probabilities_are_recognised(write, metrics):
    truth, scores = multiclass(2)
    report = reportgen.evaluate(truth, y_score=np.log(scores))
    assert report.value("log_loss") == pytest.approx(sk.log_loss(truth, scores))
    content = metrics(write({"y_true": TRUTH, "logprob": np.log(SCORE)}))
    assert value(content, "brier") == pytest.approx(sk.brier_score_loss(TRUTH, SCORE))


@pytest.mark.parametrize("seed", range(5))
def test_ties_never_put_top_k_under_accuracy(seed):
    random = np.random.default_rng(seed)
    truth = random.choice(8, 200, p=[0.65] + [0.05] * 7)
    votes = (random.random((200, 8)) < 0.9) * 1.0
    report = reportgen.evaluate(truth, y_score=votes)
    assert report.value("accuracy") <= report.value("top3_accuracy") <= report.value("top5_accuracy")
