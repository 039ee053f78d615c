"""Intervals and tests by calculations that share no code with the product, and the data to try them on."""

from functools import partial

import numpy as np
import pytest
from helpers import binary, scores_for
from scipy import optimize, special, stats
from sklearn import metrics as sk

from reportgen import evaluate

Z = stats.norm.ppf(0.975)
ROWS = 48
CLUSTERS = 12
WEIGHT = np.random.default_rng(0).uniform(0.3, 3, ROWS)
CLUSTER = np.arange(ROWS) % CLUSTERS
DESIGNS = {"plain": {}, "weighted": {"weight": WEIGHT}, "clustered": {"weight": WEIGHT, "cluster": CLUSTER}}


def results(truth, scores=None, **options):
    return evaluate(truth, y_score=scores, **options).to_dict()


def ends(record):
    return record["low"], record["high"]


def outcome(record):
    """The four numbers of a comparison."""
    return record["difference"], record["low"], record["high"], record["p"]


def close(expected):
    return pytest.approx(tuple(expected), rel=2e-5, abs=1e-10)


def labels_of(tp, fp, fn, tn):
    """The truth and the predictions that make this table."""
    return np.repeat([1, 0, 1, 0], [tp, fp, fn, tn]), np.repeat([1, 1, 0, 0], [tp, fp, fn, tn])


def rivals(seed, rows=ROWS):
    """Two binary models that make many of the same mistakes."""
    truth, a = binary(seed, rows, share=0.45)
    return truth, a, 0.6 * a + 0.4 * scores_for(truth, seed + 1, skill=-0.5)


# Metrics, as functions of the truth, the scores and the rows' weights.


def predicted(scores):
    """The class with the highest score, or the binary score cut at 0.5."""
    return scores.argmax(axis=1) if scores.ndim == 2 else (scores >= 0.5).astype(int)


def of_labels(function, **settings):
    return lambda truth, scores, weight: function(truth, predicted(scores), sample_weight=weight, **settings)


def of_scores(function, **settings):
    return lambda truth, scores, weight: function(truth, scores, sample_weight=weight, **settings)


def of_columns(function, average):
    """Make a metric that averages a function of scores over the classes' columns."""

    def measure(truth, scores, weight):
        flags = truth if truth.ndim == 2 else np.eye(scores.shape[1])[truth]
        return function(flags, scores, average=average, sample_weight=weight)

    return measure


MEASURES = {
    "accuracy": of_labels(sk.accuracy_score),
    "precision": of_labels(sk.precision_score),
    "recall": of_labels(sk.recall_score),
    "f1": of_labels(sk.f1_score),
    "f1_macro": of_labels(sk.f1_score, average="macro"),
    "f1_weighted": of_labels(sk.f1_score, average="weighted"),
    "precision_macro": of_labels(sk.precision_score, average="macro"),
    "balanced_accuracy": of_labels(sk.balanced_accuracy_score),
    "mcc": of_labels(sk.matthews_corrcoef),
    "kappa": of_labels(sk.cohen_kappa_score),
    "roc_auc": of_scores(sk.roc_auc_score),
    "roc_auc_macro": of_columns(sk.roc_auc_score, "macro"),
    "roc_auc_micro": of_columns(sk.roc_auc_score, "micro"),
    "average_precision": of_scores(sk.average_precision_score),
    "average_precision_macro": of_columns(sk.average_precision_score, "macro"),
    "average_precision_weighted": of_columns(sk.average_precision_score, "weighted"),
    "log_loss": of_scores(sk.log_loss),
    "brier": of_scores(sk.brier_score_loss),
}


# Variances.


def linearised(metric, truth, scores, weight=None, cluster=None):
    """The metric, and terms whose squares sum to its variance: one for each row, or for each cluster.

    A term is the metric's slope as the weights of those rows grow in proportion, by finite differences.
    """
    measure = partial(MEASURES[metric], truth, scores)
    weight = np.ones(len(truth)) if weight is None else weight
    units = np.arange(len(truth)) if cluster is None else cluster
    value = measure(weight)
    moved = np.array([measure(np.where(units == unit, weight * (1 + 1e-7), weight)) for unit in np.unique(units)])
    terms = (moved - value) / 1e-7
    if cluster is not None:
        terms *= np.sqrt(len(terms) / (len(terms) - 1))
    return value, terms


def left_out(measure, truth, scores, weight=None):
    """How far the metric falls when each row is deleted."""
    whole = measure(truth, scores, weight)
    rest = (np.delete(np.arange(len(truth)), row) for row in range(len(truth)))
    return np.array([whole - measure(truth[rows], scores[rows], None) for rows in rest])


def hull(*intervals):
    """The narrowest interval that holds all of these."""
    return np.min(intervals, axis=0)[0], np.max(intervals, axis=0)[1]


def tail_df(terms):
    """About how many of the terms make up their sum of squares."""
    return round((terms @ terms) ** 2 / (terms**4).sum(), 2)


def delong(truth, scores):
    """ROC AUC, and terms whose squares sum to DeLong's variance."""
    wins = (np.sign(scores[truth == 1, None] - scores[truth == 0]) + 1) / 2
    terms = np.empty(len(truth))
    for label, placements in ((1, wins.mean(axis=1)), (0, wins.mean(axis=0))):
        terms[truth == label] = (placements - wins.mean()) / np.sqrt(len(placements) * (len(placements) - 1))
    return wins.mean(), terms


def distribution(design):
    """The distribution that a design's test statistics are held against."""
    return stats.t(CLUSTERS - 1) if design == "clustered" else stats.norm()


def critical(design):
    return distribution(design).ppf(0.975)


def kish(weight):
    """Kish's effective number of rows."""
    return weight.sum() ** 2 / (weight**2).sum()


# Intervals.


def score_interval(value, variance_at, z):
    """Every share that is within z of its own standard errors from the value, by root-finding."""

    def excess(share):
        return abs(value - share) - z * np.sqrt(variance_at(share))

    low = optimize.brentq(excess, 0, value - 1e-12) if value > 0 else 0
    high = optimize.brentq(excess, value + 1e-12, 1) if value < 1 else 1
    return np.array([low, high])


def wilson(value, n, z=Z):
    """Wilson's interval for a share of n trials."""
    return score_interval(value, lambda share: share * (1 - share) / n, z)


def implied_wilson(value, terms, z=Z, most=np.inf):
    """Wilson's interval at the n that the terms' variance implies, but at no more than `most`."""
    return wilson(value, min(most, value * (1 - value) / (terms @ terms)), z)


def trials(metric, truth, scores):
    """Kish's number of the rows that a binary ratio is over."""
    rows_by_metric = {"accuracy": truth >= 0, "recall": truth == 1, "f1": truth + predicted(scores) > 0}
    return kish(WEIGHT[rows_by_metric[metric]])


def newcombe(auc, positives, negatives, z=Z):
    """With Hanley and McNeil's variance, and the mean of the two classes' sizes in its numerator."""

    def variance_at(area):
        q1 = area / (2 - area)
        q2 = 2 * area**2 / (1 + area)
        others = (positives + negatives) / 2 - 1
        return (area * (1 - area) + others * (q1 - area**2) + others * (q2 - area**2)) / (positives * negatives)

    return score_interval(auc, variance_at, z)


def on_logit_scale(value, terms, z=Z):
    """Wald's interval on the logit scale, by the delta method."""
    error = np.linalg.norm(terms) / (value * (1 - value))
    return special.expit(special.logit(value) + np.array([-z, z]) * error)


def on_log_scale(value, terms, z=Z):
    """Wald's interval on the log scale, by the delta method."""
    return np.exp(np.log(value) + np.array([-z, z]) * np.linalg.norm(terms) / value)


TABLE_FORMULAS = {
    "f1": lambda tp, fp, fn, tn: 2 * tp / (2 * tp + fp + fn),
    "f2": lambda tp, fp, fn, tn: 5 * tp / (5 * tp + fp + 4 * fn),
    "f1_macro": lambda tp, fp, fn, tn: tp / (2 * tp + fp + fn) + tn / (2 * tn + fp + fn),
    "balanced_accuracy": lambda tp, fp, fn, tn: (tp / (tp + fn) + tn / (tn + fp)) / 2,
    "mcc": lambda tp, fp, fn, tn: (tp * tn - fp * fn) / np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)),
    "kappa": lambda tp, fp, fn, tn: 2 * (tp * tn - fp * fn) / ((tp + fp) * (fp + tn) + (tp + fn) * (fn + tn)),
}


def dirichlet(metric, table):
    """The interval as a function of z, from 200,000 draws."""
    shares = np.random.default_rng(1).dirichlet(np.add(table, 0.5), 200_000)
    draws = TABLE_FORMULAS[metric](*shares.T)
    return lambda z: np.quantile(draws, stats.norm.cdf([-z, z]))


# Tests of a difference. Each gives the difference, its two ends and p.


def wald(gap, error, reference):
    return gap, *(gap + reference.ppf([0.025, 0.975]) * error), 2 * reference.sf(abs(gap) / error)


def mover(a, b, interval_a, interval_b, correlation, reference):
    """The intervals are functions of z. The p is the level at which the nearer end reaches 0."""

    def interval(z):
        a_low, a_high = interval_a(z)
        b_low, b_high = interval_b(z)
        below = (a - a_low) ** 2 + (b_high - b) ** 2 - 2 * correlation * (a - a_low) * (b_high - b)
        above = (a_high - a) ** 2 + (b - b_low) ** 2 - 2 * correlation * (a_high - a) * (b - b_low)
        return a - b - np.sqrt(below), a - b + np.sqrt(above)

    touching = optimize.brentq(lambda z: interval(z)[0 if a > b else 1], 0.01, 6)
    return a - b, *interval(reference.ppf(0.975)), 2 * reference.sf(touching)


def correlation_of(terms_a, terms_b):
    return terms_a @ terms_b / (np.linalg.norm(terms_a) * np.linalg.norm(terms_b))
