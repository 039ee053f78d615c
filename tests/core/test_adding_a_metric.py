"""The manual's recipe: a declaration, a catalogue entry and words are all that a new metric needs."""

import math

import numpy as np
import pytest
from helpers import binary, comparison, estimate, multiclass, scores_for
from scipy import stats
from sklearn import metrics as sk

from reportgen import InputError, evaluate
from reportgen.catalogue import METRICS, Metric, Name, parse_name
from reportgen.core import intervals, metrics
from reportgen.core.declarations import CountMetric, ScoreMetric
from reportgen.core.rank_influence import Slots
from reportgen.core.ranking import rank
from reportgen.core.sweep import sweep
from reportgen.render.wording.language import language

TRUTH, SCORE = binary(0)


@pytest.fixture
def add(monkeypatch):
    def add(name, entry, declaration, words):
        monkeypatch.setitem(METRICS, name, entry)
        monkeypatch.setitem(metrics.DECLARATIONS, name, declaration)
        monkeypatch.setitem(language("en").sentences, f"metric.{name}", words)

    yield add
    parse_name.cache_clear()


def test_a_count_metric(add):
    odds = CountMetric(lambda c: c.tp * c.tn / (c.fp * c.fn), intervals.log_scale)
    add("odds_ratio", Metric("predictions", high=math.inf, per_class=True), odds, "odds ratio")
    report = evaluate(TRUTH, y_score=SCORE)
    tn, fp, fn, tp = cells = sk.confusion_matrix(TRUTH, SCORE >= 0.5).ravel()
    woolf = tp * tn / (fp * fn) * np.exp(stats.norm.ppf([0.5, 0.025, 0.975]) * np.sqrt((1 / cells).sum()))
    found = estimate(report.to_dict(), "odds_ratio")
    assert [found[key] for key in ("value", "low", "high")] == pytest.approx(woolf)
    assert "Odds ratio" in report.save().read_text(encoding="utf-8")


def recall_at(swept, share):
    """The share of the positives that outscore more than this share of the negatives."""
    return swept.hits[swept.fp < (1 - share) * swept.negatives].sum() / swept.positives


def above_share(is_positive, scores, share):
    return (scores[is_positive, None] > scores[~is_positive]).mean(axis=1) > share


def recall_at_influence(swept, share):
    found = ((swept.fp < (1 - share) * swept.negatives) - recall_at(swept, share)) / swept.positives
    return Slots(np.zeros(len(found) + 1), np.zeros(len(found)), found)


@pytest.fixture
def with_recall_at(add):
    entry = Metric("scores", per_class=True, averages=("macro",), parameter_up_to=1.0)
    declaration = ScoreMetric(recall_at, recall_at_influence, intervals.wilson, lambda share, rows, parameter: 0.0)
    add("recall@rank", entry, declaration, "recall at {parameter}")


def test_a_score_metric_with_a_parameter(with_recall_at):
    scores = {"a": SCORE, "b": scores_for(TRUTH, 5)}
    report = evaluate(TRUTH, y_score=scores, primary="recall@rank0.3", gate="recall@rank0.75.low>=0")
    content, (a, b) = report.to_dict(), (above_share(TRUTH == 1, score, 0.3) for score in scores.values())
    found, expected = estimate(content, "recall@rank0.3", model="a"), stats.binomtest(a.sum(), len(a))
    assert (found["low"], found["high"]) == pytest.approx(tuple(expected.proportion_ci(method="wilson")))
    test = comparison(content, "recall@rank0.3", "influence")
    assert test["high"] - test["difference"] == pytest.approx(stats.norm.ppf(0.975) * stats.sem(a * 1 - b, ddof=0))
    assert "Recall at 0.75" in report.save().read_text(encoding="utf-8")


def test_its_average_over_classes(with_recall_at):
    truth, scores = multiclass(0)
    found = estimate(evaluate(truth, y_score=scores, primary="recall@rank0.3_macro").to_dict(), "recall@rank0.3_macro")
    hits = [above_share(truth == label, scores[:, label], 0.3) for label in range(4)]
    assert found["value"] == pytest.approx(np.mean([each.mean() for each in hits]))
    assert found["se"] == pytest.approx(np.sqrt(sum(each.var() / len(each) for each in hits)) / 4)


def test_score_metrics_depend_only_on_the_order_of_the_scores(with_recall_at):
    """Small groups that rank their rows alike share one result, whatever their scores are."""
    truth, score = binary(0, 40, ties=True)
    sweeps = [sweep(rank(scores, truth == 1)) for scores in (score, stats.rankdata(score) - 20)]
    declared = {base: each for base, each in metrics.DECLARATIONS.items() if isinstance(each, ScoreMetric)}
    for base, declaration in declared.items():
        name = Name(base, 0.3 if METRICS[base].parameter_up_to else None)
        for function in filter(None, (declaration.value, declaration.influence, declaration.left_out)):
            np.testing.assert_equal(*(metrics.call(function, name, swept) for swept in sweeps), err_msg=base)


def test_a_parameter_out_of_range_is_no_metric(with_recall_at):
    with pytest.raises(InputError, match="no metric"):
        parse_name("recall@rank2")


def test_a_missing_piece_fails_loudly(monkeypatch):
    with pytest.raises(TypeError, match="needs an influence"):
        ScoreMetric(recall_at, None, intervals.logit, lambda share: 0.0)
    monkeypatch.setitem(METRICS, "odds_ratio", Metric("predictions", high=math.inf))
    with pytest.raises(TypeError, match="both in the catalogue and in DECLARATIONS"):
        metrics.check_declarations()
    monkeypatch.setitem(metrics.DECLARATIONS, "odds_ratio", CountMetric(lambda c: c.tp / c.fp, intervals.wilson))
    with pytest.raises(TypeError, match="no upper bound"):
        metrics.check_declarations()


@pytest.mark.parametrize("metric", ["roc_auc_ovo", "precision_ovo", "ece", "ks[1]"])
def test_a_primary_metric_without_an_interval_is_refused_for_that(metric):
    truth, scores = multiclass(0)
    with pytest.raises(InputError, match="it has no interval"):
        evaluate(truth, y_score=scores, primary=metric)
