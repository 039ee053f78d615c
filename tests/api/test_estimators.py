"""scikit-learn's objects, taken as they are. Its own scores are the reference."""

from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn import model_selection as selection
from sklearn.cluster import KMeans
from sklearn.datasets import make_classification, make_multilabel_classification
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.multiclass import OneVsRestClassifier, OutputCodeClassifier
from sklearn.multioutput import MultiOutputClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from reportgen import InputError, evaluate, evaluate_estimator

X, Y = make_classification(90, 5, flip_y=0.25, random_state=0)
X3, CODES = make_classification(90, 5, n_informative=3, n_classes=3, random_state=0)
Y3 = np.array(["猫", "dog", "bird"])[CODES]
GROUPS = np.arange(90) % 15
FRAME = pd.DataFrame(X, columns=list("abcde")).assign(site=np.arange(90) % 2, patient=GROUPS)

cross_validate = partial(selection.cross_validate, return_estimator=True, return_indices=True)


def folds_of(report):
    return next((groups for groups in report.to_dict().get("groups", []) if groups["kind"] == "fold"), None)


def test_fitted_models_of_each_kind_have_their_own_scores():
    from lightgbm import LGBMClassifier

    models = {
        "pipeline": make_pipeline(StandardScaler(), LogisticRegression()),
        "margins": RidgeClassifier(),
        "labels": OutputCodeClassifier(GaussianNB(), code_size=3, random_state=0),
        "threshold": selection.FixedThresholdClassifier(GaussianNB(), threshold=0.9),
        "tuned": selection.TunedThresholdClassifierCV(GaussianNB(), cv=2, thresholds=5),
        "search": selection.GridSearchCV(GaussianNB(), {"var_smoothing": [1e-9, 1]}, cv=2),
        "lightgbm": LGBMClassifier(n_estimators=3, min_child_samples=5, n_jobs=1, verbose=-1),
    }
    for model in models.values():
        model.fit(FRAME[:50], Y[:50])
    rows, truth = FRAME[50:], Y[50:]
    report = evaluate_estimator(models, rows, truth)
    assert (models["threshold"].predict(rows) != models["threshold"].predict_proba(rows).argmax(axis=1)).any()
    for name, model in models.items():
        assert report.value("accuracy", name) == pytest.approx(model.score(rows, truth))
        if hasattr(model, "predict_proba"):
            assert report.value("roc_auc", name) == pytest.approx(roc_auc_score(truth, model.predict_proba(rows)[:, 1]))
    margins = models["margins"].decision_function(rows)
    assert report.value("roc_auc", "margins") == pytest.approx(roc_auc_score(truth, margins))


@pytest.mark.parametrize("labels", [["yes", "no"], [True, False], [2.0, 1.0], [1, -1]], ids=str)
def test_scores_follow_the_classes_whichever_is_positive(labels):
    y = np.array(labels)[Y]
    models = {"margins": RidgeClassifier().fit(X, y), "probabilities": GaussianNB().fit(X, y)}
    report = evaluate_estimator(models, X, y, positive=labels[1])
    margins, probabilities = models["margins"].decision_function(X), models["probabilities"].predict_proba(X)
    assert report.value("roc_auc", "margins") == pytest.approx(roc_auc_score(Y, -margins))
    assert report.value("roc_auc", "probabilities") == pytest.approx(roc_auc_score(Y, probabilities[:, 0]))


@pytest.mark.parametrize(
    ("splitter", "folds", "repeats"),
    [
        (selection.StratifiedKFold(3, shuffle=True, random_state=0), 3, 1),
        (selection.RepeatedStratifiedKFold(n_splits=3, n_repeats=2, random_state=0), 6, 2),
        (selection.StratifiedKFold(12), 12, 1),
        (selection.PredefinedSplit(np.arange(90) % 3 - 1), 2, 1),
        (selection.ShuffleSplit(1, test_size=0.4, random_state=0), None, None),
        (list(selection.TimeSeriesSplit(2).split(X))[-1:], None, None),
    ],
)
def test_the_numbers_are_the_means_of_cross_validate(splitter, folds, repeats):
    result = cross_validate(GaussianNB(), X, Y, cv=splitter, scoring=["accuracy", "roc_auc"])
    report = evaluate_estimator(result, X, Y)
    for metric in ("accuracy", "roc_auc"):
        assert report.value(metric) == pytest.approx(result[f"test_{metric}"].mean())
    assert "id_clusters" not in str(report.to_dict()["findings"])
    found = folds_of(report)
    assert (found and len(found["names"])) == folds
    assert (found and found.get("repeats", 1)) == repeats


def test_a_frame_is_read_by_position_and_its_columns_are_named():
    frame = FRAME.sample(frac=1, random_state=0)
    y = pd.Series(Y)[frame.index]
    run = partial(cross_validate, X=frame, y=y, cv=selection.GroupKFold(3), groups=frame.patient)
    results = {"bayes": run(GaussianNB()), "ridge": run(RidgeClassifier())}
    report = evaluate_estimator(results, frame, y, slice="site", cluster="patient", show=["a"], discover=True)
    assert report.value("accuracy", "ridge") == pytest.approx(results["ridge"]["test_score"].mean())

    pred = selection.cross_val_predict(GaussianNB(), frame, y, cv=selection.GroupKFold(3), groups=frame.patient)
    at_site = (pred == y)[frame.site == 1].mean()
    assert report.estimate("accuracy", "bayes", group="site=1").value == pytest.approx(at_site)
    shown = report.table("errors").filter(model="bayes")["a"].cast(pl.Float64)
    assert sorted(shown) == pytest.approx(sorted(frame.a[pred != y]), abs=1e-4)
    by_hand = evaluate(y, pred, fold=selection.GroupKFold(3), cluster=frame.patient)
    assert report.estimate("accuracy", "bayes") == pytest.approx(by_hand.estimate("accuracy"))


def test_discover_searches_the_columns_of_a_polars_frame():
    rng = np.random.default_rng(0)
    frame = pl.DataFrame({"signal": rng.normal(size=600), "night": rng.integers(2, size=600)})
    y = (frame["signal"].to_numpy() > 0) ^ ((frame["night"].to_numpy() == 1) & (rng.random(600) < 0.4))
    result = cross_validate(DecisionTreeClassifier(max_depth=1), frame, y, cv=2)
    assert "night" in str(evaluate_estimator(result, frame, y, discover=True))
    assert "night" not in str(evaluate_estimator(result, frame, y))


@pytest.mark.parametrize(
    ("model", "rows"),
    [
        (DecisionTreeClassifier(max_depth=2, random_state=0), sparse.coo_matrix(X3)),
        (SVC(kernel="precomputed"), X3 @ X3.T),
    ],
    ids=["sparse", "kernel"],
)
def test_other_forms_of_x(model, rows):
    result = cross_validate(model, rows, Y3, cv=2, scoring="f1_macro")
    assert evaluate_estimator(result, rows, Y3).value("f1_macro") == pytest.approx(result["test_score"].mean())


@pytest.mark.parametrize("model", [GaussianNB(), RidgeClassifier()], ids=["probabilities", "margins"])
def test_a_fold_may_never_have_seen_a_class(model):
    fold = np.where(Y3 == "bird", 0, np.arange(90) % 3)
    result = cross_validate(model, X3, Y3, cv=selection.PredefinedSplit(fold))
    first = result["estimator"][0]
    assert list(first.classes_) == ["dog", "猫"]
    report = evaluate_estimator(result, X3, Y3)
    assert report.value("accuracy") == pytest.approx(result["test_score"].mean())

    def scores_of_cat(fitted, rows):
        scores = getattr(fitted, "predict_proba", None) or fitted.decision_function
        return scores(rows).reshape(len(rows), -1)[:, -1]

    scores = np.zeros(90)
    for fitted, test in zip(result["estimator"], result["indices"]["test"], strict=True):
        scores[test] = scores_of_cat(fitted, X3[test])
    assert report.value("roc_auc[猫]", pooled=True) == pytest.approx(roc_auc_score(Y3 == "猫", scores))


def test_margins_keep_their_scale_and_do_not_choose_the_positive_class():
    is_rare = X[:, 0] > 1
    y = np.where(is_rare, "fraud", "legit")
    model = RidgeClassifier().fit(X, y)
    report = evaluate_estimator(model, X, y, threshold=-0.5)
    assert report.to_dict()["positive"] == "fraud"
    assert report.value("f1") == pytest.approx(f1_score(is_rare, -model.decision_function(X) >= -0.5))


def test_margins_between_pairs_of_classes_are_no_class_scores():
    model = make_pipeline(SVC(decision_function_shape="ovo")).fit(X3, Y3)
    assert "roc_auc_macro" not in evaluate_estimator(model, X3, Y3).table("summary").columns


@pytest.mark.parametrize("form", [np.asarray, partial(pd.DataFrame, columns=["x", "b", "m"])], ids=["array", "frame"])
def test_multilabel(form):
    rows, flags = make_multilabel_classification(80, 6, n_classes=3, random_state=0)
    y = form(flags)
    models = {"each": MultiOutputClassifier(GaussianNB()), "rest": OneVsRestClassifier(RidgeClassifier())}
    scoring = ["accuracy", "f1_macro", "roc_auc"]
    results = {name: cross_validate(model, rows, y, cv=2, scoring=scoring) for name, model in models.items()}
    report = evaluate_estimator(results, rows, y)
    for name, result in results.items():
        for ours, theirs in zip(["accuracy", "f1_macro", "roc_auc_macro"], scoring, strict=True):
            assert report.value(ours, name) == pytest.approx(result[f"test_{theirs}"].mean())


def test_a_label_that_training_never_had():
    rows, flags = make_multilabel_classification(60, 6, n_classes=3, random_state=0)
    model = DecisionTreeClassifier(max_depth=2, random_state=0).fit(rows, flags * [1, 1, 0])
    report = evaluate_estimator(model, rows, flags)
    assert report.value("f1_micro") == pytest.approx(f1_score(flags, model.predict(rows), average="micro"))
    assert report.value("roc_auc[2]") == 0.5


def split_by(splitter, **keywords):
    return cross_validate(GaussianNB(), X, Y, cv=splitter, **keywords)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (GaussianNB, "GaussianNB is not fitted"),
        (lambda: {"new": make_pipeline(StandardScaler(), GaussianNB())}, "new.* is not fitted"),
        (lambda: LinearRegression().fit(X, Y), "is a regressor"),
        (lambda: KMeans(2), "neither a classifier"),
        (lambda: Y, "neither a classifier"),
        (lambda: selection.GridSearchCV(GaussianNB(), {}, refit=False, cv=2).fit(X, Y), "refit=True"),
        (lambda: split_by(2, return_indices=False), "return_indices=True"),
        (lambda: split_by(2, return_estimator=False), "return_estimator=True"),
        (lambda: split_by(selection.ShuffleSplit(4, random_state=0)), "not k-fold"),
        (lambda: split_by(selection.ShuffleSplit(2, test_size=0.5, random_state=0)), "not k-fold"),
        (lambda: split_by(selection.TimeSeriesSplit(3)), "only on earlier rows"),
        (lambda: split_by([(np.arange(90), np.arange(30))]), "rows that it trains on"),
        (lambda: {"a": split_by(2), "b": split_by(3)}, "different splits"),
        (lambda: {"a": split_by(2), "b": GaussianNB().fit(X, Y)}, "Cross-validate both"),
        (lambda: cross_validate(GaussianNB(), X[:60], Y[:60], cv=2), "made for 60 rows"),
    ],
)
def test_what_cannot_be_evaluated_is_refused(make, words):
    with pytest.raises(InputError, match=words):
        evaluate_estimator(make(), X, Y)


def test_a_failed_fold_is_refused():
    splits = [(np.flatnonzero(Y), np.flatnonzero(1 - Y)), (np.arange(60), np.arange(60, 90))]
    with pytest.warns(RuntimeWarning, match="fits failed"):
        result = cross_validate(LogisticRegression(), X, Y, cv=splits)
    with pytest.raises(InputError, match=r"in fold 1.*error_score='raise'"):
        evaluate_estimator(result, X, Y)


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"slice": "sight"}, "sight.*site"),
        ({"cluster": ["a", "b"]}, "one column"),
        ({"weight": np.ones(91)}, "length 91"),
        ({"y": pd.Series(Y)[::-1]}, "another order"),
        ({"y": np.column_stack([Y, Y])}, "number of columns"),
        ({"fold": selection.KFold(3)}, "takes no `fold`"),
        ({"X": FRAME.to_numpy(), "slice": "site"}, "no data frame"),
    ],
)
def test_arguments_that_do_not_fit_are_refused(keywords, words):
    with pytest.raises(InputError, match=words):
        evaluate_estimator(GaussianNB().fit(FRAME, Y), **{"X": FRAME, "y": Y} | keywords)


@pytest.mark.parametrize("form", [lambda cv: cv, lambda cv: cv.split(X, Y)], ids=["splitter", "splits"])
def test_fold_takes_what_cross_val_predict_took(form):
    splitter = selection.StratifiedKFold(4, shuffle=True, random_state=1)
    pred = selection.cross_val_predict(GaussianNB(), X, Y, cv=splitter)
    expected = selection.cross_val_score(GaussianNB(), X, Y, cv=splitter, scoring="f1").mean()
    assert evaluate(Y, pred, fold=form(splitter)).value("f1") == pytest.approx(expected)


@pytest.mark.parametrize(
    ("splitter", "words"),
    [
        (selection.KFold(3, shuffle=True), "shuffles anew"),
        (selection.KFold(3, shuffle=True, random_state=np.random.RandomState(0)), "shuffles anew"),
        (selection.GroupKFold(3), "groups as `cluster`"),
        (selection.RepeatedKFold(n_splits=2, n_repeats=2, random_state=0), "exactly once"),
        (selection.TimeSeriesSplit(3), "only on earlier rows"),
        (selection.LeaveOneOut(), "one row"),
    ],
)
def test_a_splitter_that_cannot_have_made_the_folds_is_refused(splitter, words):
    with pytest.raises(InputError, match=words):
        evaluate(Y, Y, fold=splitter)


def test_margins_are_not_taken_for_logits():
    said = " ".join(repr(evaluate_estimator(SVC().fit(X3, Y3), X3, Y3)).split())
    assert "are margins from decision_function" in said
    assert "logits" not in said
