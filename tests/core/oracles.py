"""Every metric worked out a second way, from its definition or by scikit-learn, with nothing from reportgen.

An oracle is a function of (truth, pred, scores, weight). Labels are class numbers, or a 0/1 column for each label in
multilabel data. Binary scores are those of class 1. `ORACLES` says which tasks each oracle applies to; a name that
ends in "[]" is a per-class form, and gives an array. No class may be empty, so 0/0 does not come up over classes.
"""

from collections import namedtuple
from itertools import permutations

import numpy as np
from sklearn import metrics as sk

BINARY, MULTICLASS, MULTILABEL = ("binary",), ("multiclass",), ("multilabel",)
TASKS = BINARY + MULTICLASS + MULTILABEL
BETAS = {"f0.5": 0.5, "f1": 1, "f2": 2}

Oracle = namedtuple("Oracle", "function tasks has_interval", defaults=[True])


def flags(labels, scores):
    """A 0/1 column for each class."""
    return labels if labels.ndim == 2 else np.eye(columns(scores).shape[1])[labels]


def columns(scores):
    """A column of scores for each class."""
    return scores if scores.ndim == 2 else np.column_stack([1 - scores, scores])


def cells(truth, pred, scores, weight):
    """TP, FP, FN and TN, each by class."""
    true, said = flags(truth, scores), flags(pred, scores)
    return weight @ np.array([true * said, (1 - true) * said, true * (1 - said), (1 - true) * (1 - said)])


# Formulas of one 2x2 table.


def precision(tp, fp, fn, tn):
    return tp / (tp + fp)


def recall(tp, fp, fn, tn):
    return tp / (tp + fn)


def f_score(beta):
    return lambda tp, fp, fn, tn: (1 + beta**2) * tp / ((1 + beta**2) * tp + beta**2 * fn + fp)


COUNTS = {
    "tp": lambda tp, fp, fn, tn: tp,
    "fp": lambda tp, fp, fn, tn: fp,
    "fn": lambda tp, fp, fn, tn: fn,
    "tn": lambda tp, fp, fn, tn: tn,
    "support": lambda tp, fp, fn, tn: tp + fn,
}
RATIOS = {
    "precision": precision,
    "recall": recall,
    "specificity": lambda tp, fp, fn, tn: tn / (tn + fp),
    "fpr": lambda tp, fp, fn, tn: fp / (fp + tn),
    "npv": lambda tp, fp, fn, tn: tn / (tn + fn),
} | {name: f_score(beta) for name, beta in BETAS.items()}


# Formulas of one class's flags and scores.


def roc_auc(true, score, weight):
    """The chance that a positive outscores a negative, with a tie as half."""
    wins = (np.sign(score[true == 1, None] - score[true == 0]) + 1) / 2
    positives, negatives = weight[true == 1], weight[true == 0]
    return positives @ wins @ negatives / (positives.sum() * negatives.sum())


def average_precision(true, score, weight):
    """The mean, over positives, of the precision at their score."""
    flagged = score >= score[true == 1, None]
    return np.average(flagged @ (weight * true) / (flagged @ weight), weights=weight[true == 1])


def ks(true, score, weight):
    fpr, tpr, _ = sk.roc_curve(true, score, sample_weight=weight)
    return np.abs(tpr - fpr).max()


def break_even(true, score, weight):
    flagged = score >= np.append(np.inf, np.unique(score)[::-1])[:, None]
    positives = weight @ true
    return np.interp(positives, flagged @ weight, flagged @ (weight * true)) / positives


# Ways to make an oracle of a formula, or of another oracle.


def counted_by_class(formula):
    return lambda *data: formula(*cells(*data))


def counted_together(formula):
    return lambda *data: formula(*cells(*data).sum(axis=1))


def ranked_by_class(formula):
    """In binary data, only the positive class is ranked."""

    def oracle(truth, pred, scores, weight):
        pairs = zip(flags(truth, scores).T, scores.T, strict=True) if scores.ndim == 2 else [(truth, scores)]
        return np.array([formula(true, score, weight) for true, score in pairs])

    return oracle


def ranked_together(formula):
    def oracle(truth, pred, scores, weight):
        return formula(flags(truth, scores).ravel(), scores.ravel(), np.repeat(weight, scores.shape[1]))

    return oracle


def of_positive(by_class):
    return lambda *data: by_class(*data)[-1]


def macro(by_class):
    return lambda *data: by_class(*data).mean()


def weighted(by_class):
    def oracle(truth, pred, scores, weight):
        return np.average(by_class(truth, pred, scores, weight), weights=weight @ flags(truth, scores))

    return oracle


def over_rows(formula):
    """Each row's set of labels is one table, and 0/0 counts as 0."""

    def oracle(truth, pred, scores, weight):
        with np.errstate(invalid="ignore"):
            by_row = formula(*cells(truth.T, pred.T, None, np.ones(truth.shape[1])))
        return np.average(np.nan_to_num(by_row), weights=weight)

    return oracle


def over_pairs(formula):
    """Each ordered pair of classes is one table, and 0/0 is left out."""

    def oracle(truth, pred, scores, weight):
        matrix = sk.confusion_matrix(truth, pred, sample_weight=weight)
        pairs = permutations(range(len(matrix)), 2)
        with np.errstate(invalid="ignore"):
            return np.nanmean([formula(matrix[i, i], matrix[j, i], matrix[i, j], matrix[j, j]) for i, j in pairs])

    return oracle


def harmonic(beta, of_precision, of_recall):
    def oracle(*data):
        return (1 + beta**2) / (1 / of_precision(*data) + beta**2 / of_recall(*data))

    return oracle


# Oracles of the metrics that belong to no one class.


def accuracy(truth, pred, scores, weight):
    return np.average((flags(truth, scores) == flags(pred, scores)).all(axis=1), weights=weight)


def hamming_loss(truth, pred, scores, weight):
    return np.average((truth != pred).mean(axis=1), weights=weight)


def mcc(truth, pred, scores, weight):
    """The correlation of the true flags with the predicted ones."""
    true, said = (flags(labels, scores) for labels in (truth, pred))
    true, said = (table - np.average(table, axis=0, weights=weight) for table in (true, said))
    return (weight @ (true * said)).sum() / np.sqrt((weight @ true**2).sum() * (weight @ said**2).sum())


def kappa(truth, pred, scores, weight):
    true, said = (np.average(flags(labels, scores), axis=0, weights=weight) for labels in (truth, pred))
    return (accuracy(truth, pred, scores, weight) - true @ said) / (1 - true @ said)


def hand_till(truth, pred, scores, weight):
    areas = []
    for i, j in permutations(range(scores.shape[1]), 2):
        rows = np.isin(truth, [i, j])
        areas.append(roc_auc(truth[rows] == i, scores[rows, i], weight[rows]))
    return np.mean(areas)


def top(k):
    return lambda truth, pred, scores, weight: sk.top_k_accuracy_score(truth, scores, k=k, sample_weight=weight)


def log_loss(truth, pred, scores, weight):
    if truth.ndim == 2:
        return np.average(-np.log(np.where(truth == 1, scores, 1 - scores)).mean(axis=1), weights=weight)
    return np.average(-np.log(columns(scores)[np.arange(len(truth)), truth]), weights=weight)


def brier(truth, pred, scores, weight):
    """The mean over labels in multilabel data, and the sum over classes in multiclass data."""
    if truth.ndim == 2:
        return np.average(((truth - scores) ** 2).mean(axis=1), weights=weight)
    if scores.ndim == 2:
        return np.average(((flags(truth, scores) - scores) ** 2).sum(axis=1), weights=weight)
    return np.average((truth - scores) ** 2, weights=weight)


def ece(truth, pred, scores, weight):
    """Of all labels together in multilabel data, and of the predicted class in multiclass data."""
    if truth.ndim == 2:
        claimed, came_true, weight = scores.ravel(), truth.ravel(), np.repeat(weight, truth.shape[1])
    elif scores.ndim == 2:
        claimed, came_true = scores.max(axis=1), truth == pred
    else:
        claimed, came_true = scores, truth
    bins = np.digitize(claimed, np.arange(1, 10) / 10, right=True)
    return np.abs(np.bincount(bins, weight * (came_true - claimed))).sum() / weight.sum()


ORACLES = {
    "accuracy": Oracle(accuracy, TASKS),
    "balanced_accuracy": Oracle(macro(counted_by_class(recall)), BINARY + MULTICLASS),
    "mcc": Oracle(mcc, BINARY + MULTICLASS),
    "kappa": Oracle(kappa, BINARY + MULTICLASS),
    "hamming_loss": Oracle(hamming_loss, MULTILABEL),
    "top3_accuracy": Oracle(top(3), MULTICLASS),
    "top5_accuracy": Oracle(top(5), MULTICLASS),
    "log_loss": Oracle(log_loss, TASKS),
    "brier": Oracle(brier, TASKS),
    "ece": Oracle(ece, TASKS, has_interval=False),
    "roc_auc_ovo": Oracle(hand_till, MULTICLASS, has_interval=False),
}

for name, formula in COUNTS.items():
    ORACLES[name] = Oracle(of_positive(counted_by_class(formula)), BINARY, has_interval=False)
    ORACLES[f"{name}[]"] = Oracle(counted_by_class(formula), TASKS, has_interval=False)

for name, formula in RATIOS.items():
    ORACLES[name] = Oracle(of_positive(counted_by_class(formula)), BINARY)
    ORACLES[f"{name}[]"] = Oracle(counted_by_class(formula), TASKS)
    ORACLES[f"{name}_macro"] = Oracle(macro(counted_by_class(formula)), TASKS)
    ORACLES[f"{name}_micro"] = Oracle(counted_together(formula), TASKS)
    ORACLES[f"{name}_weighted"] = Oracle(weighted(counted_by_class(formula)), TASKS)

for name, formula in {"precision": precision, "recall": recall}.items():
    ORACLES[f"{name}_samples"] = Oracle(over_rows(formula), MULTILABEL)
    ORACLES[f"{name}_ovo"] = Oracle(over_pairs(formula), MULTICLASS, has_interval=False)

for name, beta in BETAS.items():
    of_macros = harmonic(beta, macro(counted_by_class(precision)), macro(counted_by_class(recall)))
    of_pairs = harmonic(beta, over_pairs(precision), over_pairs(recall))
    ORACLES[f"{name}_samples"] = Oracle(over_rows(f_score(beta)), MULTILABEL)
    ORACLES[f"{name}_macro_harmonic"] = Oracle(of_macros, TASKS)
    ORACLES[f"{name}_ovo_harmonic"] = Oracle(of_pairs, MULTICLASS, has_interval=False)

for name, formula in {"roc_auc": roc_auc, "average_precision": average_precision}.items():
    ORACLES[name] = Oracle(of_positive(ranked_by_class(formula)), BINARY)
    ORACLES[f"{name}[]"] = Oracle(ranked_by_class(formula), TASKS)
    ORACLES[f"{name}_macro"] = Oracle(macro(ranked_by_class(formula)), MULTICLASS + MULTILABEL)
    ORACLES[f"{name}_micro"] = Oracle(ranked_together(formula), MULTICLASS + MULTILABEL)
    ORACLES[f"{name}_weighted"] = Oracle(weighted(ranked_by_class(formula)), MULTICLASS + MULTILABEL)

for name, formula in {"ks": ks, "break_even": break_even}.items():
    ORACLES[name] = Oracle(of_positive(ranked_by_class(formula)), BINARY, has_interval=False)
    ORACLES[f"{name}[]"] = Oracle(ranked_by_class(formula), TASKS, has_interval=False)
