"""The one lookup of a model's values, and the design that a saved report tells."""

from pathlib import Path

import numpy as np
import pytest
from helpers import binary
from sklearn.metrics import roc_auc_score

import reportgen
from reportgen.results import storage
from reportgen.results.lookup import Estimates
from reportgen.results.saved_study import SavedStudy

TRUTH, SCORES = binary(0, rows=240)
FOLDS = np.arange(240) % 4
SITES = np.arange(240) // 80


def saved(**design):
    reportgen.evaluate(TRUTH, y_score=SCORES, **design).save("report")
    return storage.load(Path("report"))


def test_the_summary_is_the_mean_over_folds_and_the_pooled_value_is_of_all_rows():
    estimates = Estimates(saved(fold=FOLDS))
    by_fold = [roc_auc_score(TRUTH[fold == FOLDS], SCORES[fold == FOLDS]) for fold in range(4)]
    assert estimates.summary("model", "roc_auc").value == pytest.approx(np.mean(by_fold))
    assert estimates.pooled_value("model", "roc_auc") == pytest.approx(roc_auc_score(TRUTH, SCORES))
    assert estimates.in_group("model", "roc_auc", None, "fold", "2").value == pytest.approx(by_fold[2])


def test_without_folds_the_summary_is_the_pooled_value():
    estimates = Estimates(saved(slice=SITES))
    assert estimates.summary("model", "roc_auc").value == pytest.approx(roc_auc_score(TRUTH, SCORES))
    assert estimates.summary("model", "hamming_loss") is None


def test_data_sets_are_judged_over_before_their_folds():
    study = SavedStudy.of(saved(fold=FOLDS, dataset=SITES, slice={"half": np.arange(240) // 120}))
    assert [groups.by for groups in study.test_sets] == ["dataset", "fold"]
    assert study.judged_over is study.datasets
    assert [groups.by for groups in study.slices] == ["half"]
    assert study.seeds is None


@pytest.mark.parametrize("metric", ["mcc", "kappa", "kappa_quadratic", "balanced_accuracy"])
def test_a_metric_of_one_class_a_row_is_refused_for_label_sets(metric):
    with pytest.raises(reportgen.InputError, match="needs exactly one class an example"):
        reportgen.evaluate([[1, 1, 0], [0, 1, 1]], [[1, 0, 0], [0, 1, 1]], metric=metric)


@pytest.mark.parametrize("option", ["metric", "primary"])
def test_a_refusal_names_its_metric_once(option):
    with pytest.raises(reportgen.InputError, match=f"^`{option}`: precision@top0.01 is for a binary task"):
        reportgen.evaluate(list("abc"), list("abb"), **{option: "precision@top0.01"})
