"""Every sentence is true of its numbers, on small, perfect, constant and tied data too."""

import html
import itertools
import re

import numpy as np
import pytest
from helpers import binary, codes, csv_text, scores_for

from reportgen import evaluate, evaluate_files
from reportgen.render.page import render_page
from reportgen.render.view import View
from reportgen.render.wording.paragraph import methods_paragraph
from reportgen.render.wording.raters import rater_table

TRUTHS = {
    "one": [1],
    "two": [0, 1],
    "constant": [1] * 10,
    "even": [0, 1] * 5,
    "one positive": [0] * 9 + [1],
    "three classes": [0, 1, 2] * 4,
    "many": [0, 1] * 150,
}
MODELS = {
    "perfect": lambda truth: truth,
    "constant": lambda truth: np.ones_like(truth),
    "three wrong": lambda truth: np.where(np.arange(len(truth)) < 3, (truth + 1) % 2, truth),
}
RIVALS = [(name,) for name in MODELS] + list(itertools.combinations_with_replacement(MODELS, 2))


def words(report):
    """All the text of the page and of the terminal."""
    page = render_page(report._results, report._options).decode()
    visible = re.sub(r"(?s)<(script|style).*?</\1>|<[^>]+>", " | ", page)
    return " ".join(f"{report!r} | {html.unescape(visible)}".split())


def faults(report, truth, preds):
    """List what is false or ill-formed in a report's words."""
    text = words(report)
    content = report.to_dict()
    found = re.findall(
        r"(?<![\d.,])1 (?:examples|rows|classes|models|errors|folds|labels)\b|\bnan\b|\bNone\b|[{}]", text
    )
    found += re.findall(r"of 100 |hardly any|[Aa]lmost no", text)

    is_perfect = {name: np.array_equal(pred, truth) for name, pred in preds.items()}
    if len(preds) == 1 and all(is_perfect.values()) and "ot shown to beat guessing" in text:
        found.append("a perfect model is said not to beat guessing")
    if any(each["value"] == 1 for each in content.get("baselines", [])):
        found.append("a perfect baseline")
    if len(set(truth)) == 1 and "no_better_than_baseline" in codes(content):
        found.append("a baseline on a constant truth")
    if (
        len(preds) == 2
        and content["verdict"]["leader"]
        and np.array_equal(*preds.values()) != ("are identical" in text)
    ):
        found.append("identical models are not called so, or others are")
    return found


@pytest.mark.parametrize("name", TRUTHS)
def test_the_sweep(name):
    truth = np.array(TRUTHS[name])
    found = {}
    for rivals in RIVALS:
        preds = {f"m{at}": MODELS[each](truth) for at, each in enumerate(rivals)}
        outputs = [{"y_pred": preds}]
        if len(set(truth)) == 2:
            outputs.append({"y_score": {model: 0.25 + pred / 2 for model, pred in preds.items()}})
        for given in outputs:
            if problems := faults(evaluate(truth, **given, classes=sorted({0, 1, *truth})), truth, preds):
                found[rivals, *given] = problems
    assert found == {}


def test_ten_of_ten_beats_guessing_and_two_of_two_may_be_luck():
    assert repr(evaluate([0, 1] * 5, [0, 1] * 5)).startswith("The model finds 100% of the examples of “1”")
    assert repr(evaluate([0, 1], [0, 1])).startswith("The model makes no mistake, but there are too few")


def test_identical_models_are_named_even_where_another_leads():
    truth, scores = binary(0)
    report = evaluate(truth, y_score={"best": scores_for(truth, 1, 3), "a": scores, "b": scores})
    assert "a and b get the same result on every example" in words(report)


@pytest.mark.parametrize("seed", range(12))
def test_one_list_of_tied_models_and_a_bound_that_is_an_end_of_an_interval(seed):
    truth, _ = binary(seed, rows=1500)
    shared = scores_for(truth, 99)
    scores = {
        name: shared + scores_for(truth, seed * 9 + at, 0.05 * at) * (at + 1) / 4 for at, name in enumerate("pqrs")
    }
    report = evaluate(truth, y_score=scores, primary="roc_auc")
    content = report.to_dict()
    verdict = content["verdict"]
    headline = " ".join(repr(report).split("\n\n")[0].split())
    if not verdict["decided"]:
        assert set(re.findall(r"\b[pqrs]\b", headline.partition(". ")[0])) == {verdict["leader"], *verdict["undecided"]}
    ends = {f"{abs(test[end]):.3f}" for test in content["comparisons"] for end in ("low", "high")}
    assert set(re.findall(r"(?:at most|more than|up to) (\d\.\d{3})\b", headline)) <= ends
    assert "could be any of" not in words(report)


def test_a_gain_within_the_margin_is_not_called_a_loss():
    truth, scores = binary(0, rows=3000)
    better = scores + 0.02 * scores_for(truth, 5, 0.1)
    report = evaluate(truth, y_score={"live": scores, "next": better}, champion="live", margin=0.01)
    assert report.to_dict()["verdict"]["decision"] == "promote"
    assert "loses" not in words(report)


@pytest.mark.parametrize(("rows", "skill", "is_hinted"), [(2000, 6, True), (2000, 3, False), (100, 6, False)])
def test_all_but_perfect_scores_on_many_rows_hint_at_a_leak(rows, skill, is_hinted):
    truth, scores = binary(0, rows=rows, skill=skill)
    assert ("possible_leak" in codes(evaluate(truth, y_score=scores).to_dict())) == is_hinted


ROWS = np.arange(3600)
DESIGNS = {
    "plain": ({}, ["3 models on 1,200 examples", "DeLong’s test"]),
    "folds": ({"fold": ROWS[:1200] % 5}, ["1,200 examples", "means over 5 folds", "reportgen’s variance over folds"]),
    "repeats": ({"fold": ROWS % 5, "repeat": ROWS // 1200}, ["on 1,200 examples", "means over 3 × 5 folds"]),
    "seeds": ({"seed": ROWS // 1200}, ["on 1,200 examples", "means over 3 seeds", "Obuchowski"]),
    "seeds and folds": ({"seed": ROWS // 1200, "fold": ROWS % 5}, ["1,200 examples", "3 seeds were averaged first"]),
    "two sets": ({"dataset": ROWS[:1200] // 600}, ["means over 2 data sets", "win on all of them"]),
    "eight sets": ({"dataset": ROWS[:1200] // 150}, ["means over 8 data sets", "Wilcoxon"]),
    "sets and folds": ({"dataset": ROWS[:1200] // 600, "fold": ROWS[:1200] % 5}, ["5 folds were averaged first"]),
    "clusters": ({"cluster": ROWS[:1200] // 4}, ["cluster-robust", "influence functions"]),
    "weights": ({"weight": 1 + ROWS[:1200] / 999}, ["Examples were weighted"]),
    "split": ({"split": np.repeat(["valid", "test"], 600)}, ["600 examples", "the split “test”"]),
}


@pytest.mark.parametrize("name", DESIGNS)
def test_the_methods_paragraph_under_every_design(name):
    options, phrases = DESIGNS[name]
    rows = max((len(each) for each in options.values()), default=1200)
    truth = np.resize(binary(0, rows=1200)[0], rows)
    scores = {model: scores_for(truth, seed) for seed, model in enumerate("abc")}
    paragraph = methods_paragraph(View(evaluate(truth, y_score=scores, threshold=0.4, **options)._results))
    assert [phrase for phrase in [*phrases, "at a threshold of 0.4"] if phrase not in paragraph] == []
    assert "Holm" not in paragraph
    assert ("chosen by simulation" in paragraph) == ("fold" in options)


def test_two_rows_that_differ_decide_nothing():
    content = evaluate([0, 1, 2], {"a": [0, 1, 2], "b": [0, 0, 0]}).to_dict()
    assert not content["verdict"]["decided"]
    assert min(test["p"] for test in content["comparisons"]) == pytest.approx(0.5)


def test_a_constant_truth_is_named_as_the_trouble():
    found = codes(evaluate([1] * 10, [1] * 7 + [0] * 3).to_dict())
    assert "one_class" in found and "imbalanced" not in found


def test_what_is_not_shown_to_beat_guessing_is_one_metric(write, run):
    """Always saying "cat" has the better F1, though the MCC shows that this model is no guess."""
    outcome = run("metrics", write("y_true,y_pred\n" + "cat,cat\ndog,dog\ncat,dog\n" * 20), "--positive", "cat")
    text = " ".join(outcome.out.split())
    assert "On F1, the model is not shown to beat guessing." in text
    assert "Not shown to beat guessing on the primary metric" in text


def test_a_difference_from_the_raters_has_a_sign_on_both_ends_of_its_interval():
    truth = np.array([0, 1] * 30)
    raters = {f"r{at}": np.where(np.arange(60) % 3 == at, 1 - truth, truth) for at in range(3)}
    report = evaluate(None, y_pred={"right": truth, "wrong": 1 - truth}, rater=raters)

    ahead, _ = (row[-1] for row in rater_table(View(report._results)).rows)

    assert ahead.text == "+0.333"  # It agrees with two raters of three, and one pair of three agrees.
    assert re.fullmatch(r"\[\+0\.\d+, \+0\.\d+\]", ahead.note)


def test_a_value_without_an_interval_is_said_to_have_none():
    one_sentence = [["B-PER", "O"]]

    text = words(evaluate(one_sentence, one_sentence))

    assert "Its micro F1 is 1.000, with no interval." in text
    assert "– to –" not in text


def test_right_labels_with_a_poor_loss_are_not_put_down_to_few_examples():
    truth = np.array([1] + [0] * 9).repeat(60)
    text = repr(evaluate(truth, y_score=0.49 + 0.02 * truth, primary="log_loss"))
    assert text.startswith("On log loss, the model is not shown to beat guessing.")


def test_a_mean_over_data_sets_is_not_called_a_share_of_all_examples():
    truth = np.arange(360) % 3
    pred = np.where(np.arange(360) < 342, truth, (truth + 1) % 3)  # 95% of all: 100% of one set and 70% of the other
    text = words(evaluate(truth, pred, dataset=["large"] * 300 + ["small"] * 60))
    assert "Averaged over 2 data sets, the model gets 85% of the examples right." in text


def test_a_loss_that_fell_for_good_is_not_told_to_recover():
    truth, weak = binary(1, rows=1200, skill=0.5)
    scores = np.where(np.arange(1200) < 600, weak, scores_for(truth, 3, skill=3))
    months = np.repeat([f"2024-{month:02}-01" for month in range(1, 7)], 200)
    text = words(evaluate(truth, y_score=scores, time=months, primary="brier"))
    assert "fell in 2024-04" in text and "recovered" not in text


def test_a_table_without_the_leader_says_whose_it_is():
    truth, scores = binary(0)
    text = words(evaluate(truth, y_score={"margins": 50 * scores_for(truth, 1, skill=4), "weaker": scores}))
    assert "margins is the better model" in text
    assert text.count("The values are those of weaker. margins has scores but no predicted labels") == 2
    assert "the best 1 of 2" not in text


def test_a_group_without_a_value_is_not_said_to_have_the_others():
    truth, scores = binary(0)
    site = np.where((truth == 0) & (np.arange(300) % 2 == 0), "no positives", "both")
    assert "in every group that has a value" in words(evaluate(truth, y_score=scores, slice={"site": site}))


def test_micro_averages_are_not_accuracy_where_answers_are_invalid():
    truth = ["a", "b", "c"] * 10
    assert "equals accuracy" in words(evaluate(truth, truth))
    assert "equals accuracy" not in words(evaluate(truth, ["?", *truth[1:]], classes=["a", "b", "c"]))


def test_no_model_leads_its_twin():
    truth = np.arange(240) % 3
    text = words(evaluate(truth, {"a": truth, "b": truth, "c": 0 * truth}, dataset=np.arange(240) // 30))
    assert "a and b share the lead at every β." in text
    assert "a is tied for the best mean rank, 1.50." in text


def test_nothing_is_said_of_a_share_that_has_no_value():
    truth, scores = binary(0)
    assert "Precision and recall are about equal" not in words(evaluate(truth, 0 * truth))
    assert "0% of the examples of “1” score" not in words(evaluate(0 * truth, y_score=scores, classes=[0, 1]))


def test_many_ratings_of_one_stray_label_are_one_label():
    truth = ["yes", "no"] * 30
    report = evaluate(truth, truth, rater={"a": truth, "b": ["huh"] * 12 + truth[12:]}, show={"row": range(60)})
    assert "that are no classes include “huh”." in words(report)


def test_one_models_sizes_are_not_passed_off_as_anothers(write):
    files = []
    for name, rows in (("many", 300), ("few", 100)):
        truth, scores = binary(rows, rows=rows)
        files.append(write(csv_text({"y_true": truth, "score": scores, "site": np.arange(rows) % 2}), f"{name}.csv"))
    text = words(evaluate_files(*files, slice="site"))
    assert "A group’s size is that for the first model" in text and "the sizes are those for" in text
