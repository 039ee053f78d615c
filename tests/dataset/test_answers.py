"""Predictions that are held against a list of classes."""

import shlex

import numpy as np
import pytest
from helpers import codes, comparison, estimate, value
from scipy import stats
from sklearn import metrics as sk

import reportgen

TREES = ["oak", "ash", "elm"]


def listing(classes):
    return [word for name in classes for word in ("--classes", name)]


def answers(seed, classes, rows=200, silent=0.15):
    truth = np.random.default_rng(0).choice(classes, rows)
    random = np.random.default_rng(seed + 1)
    pred = np.where(random.random(rows) < 0.75, truth, random.choice(classes, rows)).astype(object)
    for at in np.flatnonzero(random.random(rows) < silent):
        pred[at] = random.choice(["", "N/A", "unsure", f'"Well, leaf {at} is oak, ash or elm"'])
    return truth, pred


@pytest.mark.parametrize("classes", [TREES, ["yes", "no"], ["2", "0", "1"]])
@pytest.mark.parametrize("options", [[], ["--stream"]])
def test_against_scikit_learn(classes, options, write, metrics):
    truth, pred = answers(1, classes)
    content = metrics(write({"gold": truth, "prediction": pred}), *listing(classes), *options)
    valid = np.isin(pred, classes)
    pred = np.where(valid, pred, "-").astype(str)
    expected = {
        "accuracy": sk.accuracy_score(truth, pred),
        "answer_rate": valid.mean(),
        "accuracy_answered": sk.accuracy_score(truth[valid], pred[valid]),
        "mcc": sk.matthews_corrcoef(truth, pred),
        "kappa": sk.cohen_kappa_score(truth, pred),
        "balanced_accuracy": sk.recall_score(truth, pred, labels=classes, average="macro"),
    }
    for average in ("macro", "micro", "weighted"):
        names = [f"{base}_{average}" for base in ("precision", "recall", "f1")]
        expected |= zip(
            names, sk.precision_recall_fscore_support(truth, pred, labels=classes, average=average), strict=False
        )
    assert {name: value(content, name) for name in expected} == pytest.approx(expected)
    assert (content["classes"], content["rows"]) == (classes, 200)
    assert content["matrices"][0]["unanswered"] == [int((~valid & (truth == name)).sum()) for name in classes]
    interval = stats.binomtest(int(valid.sum()), 200).proportion_ci(method="wilson")
    assert [estimate(content, "answer_rate")[end] for end in ("low", "high")] == pytest.approx(interval)


@pytest.mark.parametrize("metric", ["mcc", "kappa", "f1_macro"])
def test_standard_errors_agree_with_the_bootstrap(metric):
    truth, pred = answers(2, TREES, rows=1500, silent=0.3)
    truth, pred = (np.array([[*TREES, label].index(label) for label in side]) for side in (truth, pred))
    formula = {
        "mcc": sk.matthews_corrcoef,
        "kappa": sk.cohen_kappa_score,
        "f1_macro": lambda t, p: sk.f1_score(t, p, labels=[0, 1, 2], average="macro"),
    }[metric]
    draws = [formula(truth[rows], pred[rows]) for rows in np.random.default_rng(0).integers(0, 1500, (300, 1500))]
    content = reportgen.evaluate(truth, pred, classes=[0, 1, 2]).to_dict()
    assert estimate(content, metric)["se"] == pytest.approx(np.std(draws), rel=0.12)


def test_models_stay_paired(write, metrics):
    truth, terse = answers(1, TREES)
    _, chatty = answers(2, TREES, silent=0.45)
    content = metrics(write({"gold": truth, "terse": terse, "chatty": chatty}), *listing(TREES))
    wins, losses = (int(((a == truth) & (b != truth)).sum()) for a, b in ((terse, chatty), (chatty, terse)))
    assert comparison(content, "accuracy", "mcnemar")["p"] == pytest.approx(stats.binomtest(wins, wins + losses).pvalue)


def test_the_flags_that_are_printed_work(write, run, metrics):
    name = write({"y_true": ["red oak", "it's ash"] * 20, "y_pred": ["red oak", "it's ash", "unsure", "red oak"] * 10})
    flags = shlex.split(run("metrics", name).out.partition("no valid answer, give: ")[2].splitlines()[0])
    content = metrics(name, *flags)
    assert (value(content, "answer_rate"), "class_only_predicted" in codes(content)) == (0.75, False)


def test_the_flags_in_a_refusal_work(write, refusal, metrics):
    name = write({"y_true": ["oak", "ash"] * 4, "y_pred": ["oak", "ash", "", "oak"] * 2})
    flags = shlex.split("--classes " + refusal(name).partition("--classes")[2].strip().rstrip("."))
    assert value(metrics(name, *flags), "answer_rate") == 0.75


def test_a_truth_off_the_list_is_refused(write, refusal):
    name = write({"y_true": TREES, "y_pred": TREES})
    assert "'elm', which --classes does not list" in refusal(name, *listing(TREES[:2]))
    assert "two classes or more" in refusal(name, "--classes", "oak,ash,elm")


def test_the_list_names_numbered_classes_and_the_places_of_a_vector(write, metrics):
    content = metrics(write({"y_true": [0, 1, 2, 2], "y_pred": [0, 1, 7, 2]}), *listing(TREES))
    assert (value(content, "recall", label="elm"), value(content, "answer_rate")) == (0.5, 0.75)
    vectors = ['"[0.8, 0.1, 0.1]"', '"[0.2, 0.7, 0.1]"', '"[0.1, 0.1, 0.8]"']
    assert value(metrics(write({"y_true": TREES, "probs": vectors}), *listing(TREES)), "accuracy") == 1


def test_the_page_has_one_column_for_them(visit):
    truth, pred = answers(1, TREES)
    report = reportgen.evaluate(truth, pred, classes=TREES, show={"text": np.arange(200)})
    assert reportgen.load(report.save("out").parent).to_dict() == report.to_dict()
    page = visit(report.save("out"))
    assert page.locator("#matrix th[scope=col]").all_inner_texts()[:4] == [*TREES, "No valid answer"]
    cell = page.locator("#matrix table.matrix tbody tr").first.locator("td").nth(3)
    assert cell.inner_text() == str((~np.isin(pred, TREES) & (truth == "oak")).sum())


def test_a_file_of_errors_alone_says_so_first(write, metrics):
    content = metrics(write({"y_true": TREES * 9, "y_pred": (TREES[1:] + TREES[:1]) * 9}))
    assert content["findings"][0]["code"] == "only_mistakes"
