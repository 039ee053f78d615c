"""Where scikit-learn computes the same thing, we agree with it to 1e-9."""

from itertools import permutations

import numpy as np
import pytest
from helpers import binary, multiclass, multilabel, value
from scipy import stats
from sklearn import metrics as sk

from reportgen import evaluate

SEEDS = range(6)


def weights_for(seed, rows):
    return np.random.default_rng(seed).uniform(0.1, 3, rows) if seed % 3 == 0 else None


def agree(report, expected):
    assert {name: report.value(name) for name in expected} == pytest.approx(expected, abs=1e-9)


def from_labels(truth, pred, weight, averages, zero_division=0):
    expected = {}
    for average in averages:
        suffix, given = (
            "" if average == "binary" else f"_{average}",
            {"average": average, "sample_weight": weight, "zero_division": zero_division},
        )
        expected[f"precision{suffix}"] = sk.precision_score(truth, pred, **given)
        expected[f"recall{suffix}"] = sk.recall_score(truth, pred, **given)
        expected |= {f"f{beta}{suffix}": sk.fbeta_score(truth, pred, beta=beta, **given) for beta in (0.5, 1, 2)}
    return expected | {"accuracy": sk.accuracy_score(truth, pred, sample_weight=weight)}


def single_label(truth, pred, weight):
    named = {
        "balanced_accuracy": sk.balanced_accuracy_score,
        "mcc": sk.matthews_corrcoef,
        "kappa": sk.cohen_kappa_score,
    }
    return {name: score(truth, pred, sample_weight=weight) for name, score in named.items()}


def areas(flags, scores, weight):
    named = {"roc_auc": sk.roc_auc_score, "average_precision": sk.average_precision_score}
    return {
        f"{name}_{average}": score(flags, scores, average=average, sample_weight=weight)
        for name, score in named.items()
        for average in ("macro", "micro", "weighted")
    }


@pytest.mark.parametrize("seed", SEEDS)
def test_binary(seed):
    truth, score = binary(seed, ties=seed % 2)
    weight, pred = weights_for(seed, len(truth)), (score >= 0.5).astype(int)
    named = {
        "roc_auc": sk.roc_auc_score,
        "average_precision": sk.average_precision_score,
        "log_loss": sk.log_loss,
        "brier": sk.brier_score_loss,
    }
    tn, fp, fn, tp = sk.confusion_matrix(truth, pred, sample_weight=weight).ravel()
    expected = from_labels(truth, pred, weight, ("binary", "macro", "micro", "weighted")) | single_label(
        truth, pred, weight
    )
    expected |= {name: found(truth, score, sample_weight=weight) for name, found in named.items()}
    expected |= {
        "tp": tp,
        "fp": fp,
        "fn": fn,
        "tn": tn,
        "specificity": tn / (tn + fp),
        "fpr": fp / (tn + fp),
        "npv": tn / (tn + fn),
    }
    if weight is None:
        expected["ks"] = stats.ks_2samp(score[truth == 1], score[truth == 0]).statistic
    agree(evaluate(truth, y_score=score, weight=weight), expected)


@pytest.mark.parametrize("seed", SEEDS)
def test_multiclass(seed):
    truth, scores = multiclass(seed, classes=4 + seed, ties=seed % 2)
    weight, pred, flags = weights_for(seed, len(truth)), scores.argmax(axis=1), np.eye(4 + seed)[truth]
    expected = from_labels(truth, pred, weight, ("macro", "micro", "weighted")) | single_label(truth, pred, weight)
    expected |= areas(flags, scores, weight) | {
        "log_loss": sk.log_loss(truth, scores, sample_weight=weight),
        "brier": np.average(((scores - flags) ** 2).sum(axis=1), weights=weight),
        "top3_accuracy": sk.top_k_accuracy_score(
            truth, scores + 1e-9 * np.eye(4 + seed)[pred], k=3, sample_weight=weight
        ),
        "recall[2]": sk.recall_score(truth, pred, average=None, sample_weight=weight)[2],
    }
    precision, recall = expected["precision_macro"], expected["recall_macro"]
    expected["f1_macro_harmonic"] = stats.hmean([precision, recall])
    if weight is None:
        expected["roc_auc_ovo"] = sk.roc_auc_score(truth, scores, multi_class="ovo")
    agree(evaluate(truth, y_score=scores, weight=weight), expected)


@pytest.mark.parametrize("seed", SEEDS)
def test_multilabel(seed):
    truth, scores = multilabel(seed)
    weight, pred = weights_for(seed, len(truth)), (scores >= 0.5).astype(int)
    expected = from_labels(truth, pred, weight, ("macro", "micro", "weighted", "samples")) | areas(
        truth, scores, weight
    )
    agree(
        evaluate(truth, y_score=scores, weight=weight),
        expected | {"hamming_loss": sk.hamming_loss(truth, pred, sample_weight=weight)},
    )


@pytest.mark.parametrize(("ours", "theirs"), [("0", 0), ("skip", np.nan)])
def test_a_class_that_is_never_predicted(ours, theirs):
    truth, scores = multiclass(1)
    pred = scores[:, :3].argmax(axis=1)
    report = evaluate(truth, pred, zero_division=ours)
    assert np.isnan(report.value("precision[3]"))
    agree(report, from_labels(truth, pred, None, ("macro", "weighted"), theirs))


def test_pairs_of_classes():
    truth, scores = multiclass(2)
    matrix = sk.confusion_matrix(truth, scores.argmax(axis=1))
    precision = np.mean([matrix[i, i] / (matrix[i, i] + matrix[j, i]) for i, j in permutations(range(4), 2)])
    recall = np.mean([matrix[i, i] / (matrix[i, i] + matrix[i, j]) for i, j in permutations(range(4), 2)])
    expected = {"precision_ovo": precision, "recall_ovo": recall, "f1_ovo_harmonic": stats.hmean([precision, recall])}
    agree(evaluate(truth, y_score=scores), expected)


def test_macro_and_micro_over_folds():
    truth, score = binary(3)
    fold, pred = np.arange(len(truth)) % 5, score >= 0.5
    each = np.array(
        [sk.precision_recall_fscore_support(truth[fold == k], pred[fold == k], average="binary")[:3] for k in range(5)]
    )
    content = evaluate(truth, y_score=score, fold=fold).to_dict()
    assert value(content, "f1", by="fold", group="2") == pytest.approx(each[2, 2])
    assert value(content, "f1", by="fold", across="mean") == pytest.approx(each[:, 2].mean())
    assert value(content, "f1", by="fold", across="harmonic") == pytest.approx(stats.hmean(each[:, :2].mean(axis=0)))
    assert value(content, "f1") == pytest.approx(sk.f1_score(truth, pred))


def test_break_even_goes_through_a_tie():
    # Three positives. The third row flagged is half of a tie that holds one positive: (1 + 0 + 0.5) / 3.
    assert evaluate([1, 0, 1, 0, 1], y_score=[5, 4, 3, 3, 1]).value("break_even") == pytest.approx(0.5)


def test_calibration_matches_sklearn():
    from sklearn.calibration import calibration_curve

    truth, score = binary(4, rows=2000)
    observed, claimed = calibration_curve(truth, score, n_bins=10, strategy="uniform")
    report = evaluate(truth, y_score=score)
    bins = report.to_dict()["calibrations"][0]["bins"]
    assert [[found["observed"], found["claimed"]] for found in bins] == pytest.approx(np.c_[observed, claimed])
    assert report.value("ece") == pytest.approx(
        np.average(abs(observed - claimed), weights=[found["count"] for found in bins])
    )


def test_scores_near_zero_keep_their_order_when_turned_round():
    truth, score = binary(5)
    tiny = score**60
    turned = evaluate(truth, y_score=tiny, score_of=1, positive=0)
    agree(
        turned,
        {"roc_auc": sk.roc_auc_score(truth, tiny), "average_precision": sk.average_precision_score(1 - truth, -tiny)},
    )
