"""A metric has one value, the summary's, and a view that pools the rows says so."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from browsing import pick
from helpers import EXAMPLES, binary, estimate, scores_for, value
from sklearn import metrics as sk

import reportgen
from reportgen import InputError, evaluate

SIZES = {"large": 2000, "small": 100}


def two_sets(accuracies):
    """A large data set and a small one, on which a model has exactly these accuracies."""
    truth = np.random.default_rng(0).integers(0, 2, sum(SIZES.values()))
    is_right = np.concatenate(
        [np.arange(size) < round(size * share) for size, share in zip(SIZES.values(), accuracies, strict=True)]
    )
    sets = np.repeat(list(SIZES), list(SIZES.values()))
    return {"y_true": truth, "y_pred": np.where(is_right, truth, 1 - truth), "dataset": sets}


def test_the_gate_the_change_and_python_read_the_mean_over_data_sets():
    evaluate(**two_sets([0.88, 0.90]), primary="accuracy").save("before")
    gates = ["accuracy>=0.85", "accuracy.change>=-0.01"]
    report = evaluate(**two_sets([0.92, 0.56]), primary="accuracy", baseline="before", gate=gates)
    content = report.to_dict()
    assert report.value("accuracy") == pytest.approx(0.74)
    assert report.value("accuracy", pooled=True) == pytest.approx((1840 + 56) / 2100)
    assert [(gate["value"], gate["passed"]) for gate in content["gates"]] == [
        (pytest.approx(0.74), False),
        (pytest.approx(-0.15), False),
    ]
    assert repr(report).startswith("Worse than “before”")

    change = content["changes"][0]
    error = np.hypot(np.sqrt(0.04 * 0.96 / 2000), np.sqrt(0.34 * 0.66 / 100)) / 2
    assert (change["paired"], change["by"], change["difference"]) == (True, "dataset", pytest.approx(-0.15))
    assert change["high"] - change["difference"] == pytest.approx(2 * error, rel=0.2)


def test_a_class_that_only_one_report_averages_is_compared_pooled():
    truth = np.random.default_rng(0).integers(0, 3, 300)
    data = {"y_true": truth, "y_pred": np.where(np.arange(300) % 4, truth, 0), "fold": np.arange(300) % 7 // 3}
    evaluate(**data).save("before")
    content = evaluate(**data, baseline="before", metric="recall[1]", gate="recall[1].change>=0").to_dict()
    assert {change["difference"] for change in content["changes"]} == {0}
    assert content["gates"][0]["value"] == 0


def test_the_positive_class_has_the_same_value_with_and_without_its_name():
    report = reportgen.evaluate_files(EXAMPLES / "breast_cancer.csv")
    assert report.estimate("precision[malignant]", "tree") == report.estimate("precision", "tree")


def test_the_example_gives_one_area_and_one_accuracy_interval_and_marks_what_it_pools():
    report = reportgen.evaluate_files(EXAMPLES / "breast_cancer.csv")
    page = report.save(explain=True).read_text(encoding="utf-8")
    assert re.search(rf"Area \(mean AP over 5 folds\):[^<]*tree {report.value('average_precision', 'tree'):.3f}", page)
    for title in ("Confusion matrix", "Per class", "PR and ROC curves", "Calibration", "The working"):
        assert f"{title} (folds pooled)" in page
    for chart in ("roc", "matrix", "calibration", "f_beta", "gain"):
        assert "pooled)" in json.dumps(report.chart(chart).to_dict()["title"])

    columns = ["model", "accuracy", "accuracy_low", "accuracy_high"]
    assert report.table("metrics").select(columns).equals(report.table("summary").select(columns))


def test_it_is_said_where_pooling_reverses_the_order():
    truth, good = binary(0, rows=600, skill=2.5)
    fold = np.arange(600) % 3
    scores = {"shifted": (good + fold) / 3, "plain": scores_for(truth, 1, 1.2)}
    page = evaluate(truth, y_score=scores, fold=fold).save().read_text(encoding="utf-8")
    assert sk.roc_auc_score(truth, scores["shifted"]) < sk.roc_auc_score(truth, scores["plain"])
    assert "Pooling reverses the order: it puts plain ahead of shifted on ROC AUC" in page


def test_the_cost_is_at_the_threshold_in_use_and_can_decide():
    truth, scores = binary(0)
    models = {"a": scores, "b": scores_for(truth, 1, 0.2)}
    report = evaluate(truth, y_score=models, threshold=0.3, cost_fp=1, cost_fn=5, primary="cost")
    _, fp, fn, _ = sk.confusion_matrix(truth, scores >= 0.3).ravel()
    assert report.value("cost", "a") == pytest.approx((fp + 5 * fn) / len(truth))
    assert report.to_dict()["verdict"]["leader"] == "a"
    assert repr(report).index("Cost in use") < repr(report).index("Least cost")
    with pytest.raises(InputError, match="cost_fp"):
        evaluate(truth, y_score=scores, metric="cost")


def test_strict_matching_is_no_change_of_the_model():
    truth = [["B-PER", "O", "B-LOC"]] * 60
    pred = [["B-PER", "O", "B-LOC"], ["B-PER", "O", "I-LOC"]] * 30
    evaluate(truth, pred).save("before")

    report = evaluate(truth, pred, strict=True, baseline="before")
    assert not report.to_dict().get("changes")
    assert "Scoring is strict in only one" in " ".join(repr(report).split())
    with pytest.raises(InputError, match="was made with `strict`"):
        evaluate(truth, pred, strict=True, baseline="before", gate="f1_micro.change>=0")


@pytest.mark.parametrize(
    ("metric", "words"),
    [
        ("roc_auc_macro", "Use roc_auc."),
        ("hamming_loss", "is for a multilabel task"),
        ("recall_samples", "is for a multilabel task"),
        ("recall_ovo", "at least 3 classes"),
        ("top3_accuracy", "at least 4 classes"),
    ],
)
def test_a_metric_of_another_task_does_not_ask_for_outputs_that_were_given(metric, words):
    truth, scores = binary(0)
    with pytest.raises(InputError, match=words):
        evaluate(truth, y_score=scores).value(metric)


def test_a_change_in_cost_needs_the_same_prices():
    truth, scores = binary(0)
    evaluate(truth, y_score=scores, cost_fn=5).save("before")
    with pytest.raises(InputError, match="other costs"):
        evaluate(truth, y_score=scores, cost_fn=2, baseline="before", gate="cost.change<=0")


def test_slices_share_the_cut_of_all_rows():
    truth, scores = binary(0, rows=400)
    site = np.arange(400) % 2
    scores = scores * (1 - 0.3 * site)
    amount = np.arange(400.0)
    names = ["recall@top0.25", "precision@top0.25", "value@top0.25", "recall@fpr0.1"]
    content = evaluate(truth, y_score=scores, slice={"site": site}, value=amount, metric=names).to_dict()

    in_top = scores >= np.sort(scores)[-100]
    fpr, recall, thresholds = sk.roc_curve(truth, scores, drop_intermediate=False)
    under_limit = scores >= thresholds[np.argmax(recall == recall[fpr <= 0.1].max())]
    for name in (0, 1):
        rows = site == name
        expected = [
            sk.recall_score(truth[rows], in_top[rows]),
            sk.precision_score(truth[rows], in_top[rows]),
            sk.recall_score(truth[rows], in_top[rows], sample_weight=amount[rows]),
            sk.recall_score(truth[rows], under_limit[rows]),
        ]
        assert [value(content, each, by="site", group=str(name)) for each in names] == pytest.approx(expected)
        share = expected[0]
        error = np.sqrt(share * (1 - share) / truth[rows].sum())
        assert estimate(content, names[0], by="site", group=str(name))["se"] == pytest.approx(error)


def own_classes():
    random = np.random.default_rng(0)
    classes = {"pets": ["cat", "dog"], "digits": ["0", "1", "2"]}
    truth = np.concatenate([random.choice(names, 90) for names in classes.values()])

    def guesses(accuracy):
        guessed = np.concatenate([random.choice(names, 90) for names in classes.values()])
        return np.where(random.random(180) < accuracy, truth, guessed)

    return truth, {"a": guesses(0.8), "b": guesses(0.5)}, np.repeat(list(classes), 90)


def test_data_sets_with_different_classes_have_their_own_matrices_and_rates(run):
    truth, preds, sets = own_classes()
    report = evaluate(truth, preds, dataset=sets)
    assert "matrices" not in report.to_dict()
    assert "2 to 3 classes" in repr(report)

    pets = sets == "pets"
    matrix = report.table("matrix").filter(group="pets", model="a").select("cat", "dog")
    assert matrix.to_numpy().tolist() == sk.confusion_matrix(truth[pets], preds["a"][pets]).tolist()
    rates = report.table("classes").filter(group="pets", model="b")
    assert rates["f1"].to_list() == pytest.approx(sk.f1_score(truth[pets], preds["b"][pets], average=None))
    assert "pets" in json.dumps(report.chart("matrix[pets/a]").to_dict()["title"])
    for export in (report.table, report.chart):
        with pytest.raises(InputError, match="f_beta"):  # It would pool classes of different tasks.
            export("f_beta")

    report.save()
    assert run("build", "report", "-o", "again").code == 0
    assert json.loads(Path("again/metrics.json").read_bytes()) == report.to_dict()


def test_the_reader_chooses_the_data_set(visit):
    truth, preds, sets = own_classes()
    page = visit(evaluate(truth, preds, dataset=sets, show={"note": sets}).save())

    def shown(selector):
        return set(page.locator(f"{selector}:visible").all_inner_texts())

    assert shown("#matrix tbody th") == {"0", "1", "2", "Precision"}
    pick(page.locator("#matrix [data-picks=dataset]"), label="pets")
    assert shown("#matrix tbody th") == {"cat", "dog", "Precision"}
    assert {"cat", "dog"} <= shown("#classes tbody th")
    page.locator("#matrix td[data-n]:visible").first.click()
    assert "dataset=1" in page.url


def test_a_rare_class_that_one_data_set_lacks_leaves_one_task():
    truth = np.array(["cat", "dog"] * 50 + ["fox"] * 2)
    assert "by_dataset" not in evaluate(truth, truth, dataset=np.arange(102) // 51).to_dict()
