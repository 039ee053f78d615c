"""What evaluation loops and other libraries hand over."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from helpers import assumed, binary, multiclass, multilabel
from sklearn import metrics as sk
from sklearn.ensemble import RandomForestClassifier

from reportgen import InputError, evaluate, evaluate_matrix

TRUTH, SCORES = multiclass(1, rows=50, classes=3)
PRED = SCORES.argmax(axis=1)
MOODS = np.array(["joy", "anger", "fear"])


class Tensor:
    """Refuses conversion as torch's does: with gradients, and in bfloat16."""

    def __init__(self, values, dtype="torch.float32", requires_grad=False):
        self.values = np.asarray(values)
        self.dtype = dtype
        self.requires_grad = requires_grad

    def detach(self):
        return Tensor(self.values, self.dtype)

    def float(self):
        return Tensor(self.values, requires_grad=self.requires_grad)

    def __array__(self, *_, **__):
        if self.requires_grad or "bfloat16" in self.dtype:
            raise TypeError("cannot convert")
        return self.values


def batches(values, kind):
    return [kind(values[start : start + 16]) for start in range(0, len(values), 16)]


@pytest.mark.parametrize("kind", [np.array, np.ndarray.tolist, Tensor])
def test_batches(kind):
    weight = np.linspace(1, 2, 50)
    report = evaluate(*(batches(each, kind) for each in (TRUTH, PRED, SCORES)), weight=batches(weight, kind))
    assert report.value("accuracy") == pytest.approx(sk.accuracy_score(TRUTH, PRED, sample_weight=weight))
    assert report.value("log_loss") == pytest.approx(sk.log_loss(TRUTH, SCORES, sample_weight=weight))
    truth, score = binary(1, rows=50)
    report = evaluate(batches(truth, kind), y_score=batches(score, kind))
    assert report.value("roc_auc") == pytest.approx(sk.roc_auc_score(truth, score))


def test_batches_go_with_settings_and_with_raters():
    truth, pred = batches(TRUTH, np.array), batches(PRED, np.array)
    searched = evaluate(truth, pred, slice=batches(TRUTH % 2, np.array), discover=True)
    rated = evaluate(None, pred, rater={"first": truth, "second": truth})
    assert searched.value("accuracy") == rated.value("accuracy") == sk.accuracy_score(TRUTH, PRED)


@pytest.mark.parametrize("weight", [2, "four"])
def test_a_single_value_beside_batches_is_refused(weight):
    with pytest.raises(InputError, match="weight: expected a value for each example"):
        evaluate(batches(TRUTH, np.array), batches(PRED, np.array), weight=weight)


@pytest.mark.parametrize(
    "headings", [["Joy", "Anger", "Fear"], ["p_joy", "p_anger", "p_fear"], ["joy ", "anger", "fear"]]
)
def test_headings_that_spell_the_classes_count_before_their_order(headings):
    report = evaluate(MOODS[TRUTH], y_score=pd.DataFrame(SCORES, columns=headings), classes=sorted(MOODS))
    assert report.value("accuracy") == sk.accuracy_score(TRUTH, PRED)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_classes_name_the_columns_of_a_frame_without_headings(frame):
    classes = np.array([3, 1, 2])
    report = evaluate(classes[TRUTH], y_score=frame(SCORES), classes=classes)
    assert report.value("accuracy") == sk.accuracy_score(TRUTH, PRED)


def test_a_heading_that_only_ends_in_a_class_does_not_name_it():
    truth, score = binary(1, rows=50)
    scores = pd.DataFrame({"p_not_spam": 1 - score, "p_spam": score})
    report = evaluate(np.where(truth, "spam", "ham"), y_score=scores, classes=["ham", "spam"])
    assert report.value("roc_auc") == pytest.approx(sk.roc_auc_score(truth, score))


def test_a_heading_in_the_place_of_another_class_is_refused():
    scores = pd.DataFrame(SCORES, columns=["joy", "anger", "dread"])
    with pytest.raises(InputError, match="the heading 'joy' where `classes` has 'anger'"):
        evaluate(MOODS[TRUTH], y_score=scores, classes=sorted(MOODS))


@pytest.mark.parametrize("names", [MOODS, np.array([2, 0, 1])])
def test_classes_put_a_crosstab_in_order_and_do_not_rename_it(names):
    report = evaluate_matrix(pd.crosstab(names[TRUTH], names[PRED]), classes=names)
    recalls = sk.recall_score(names[TRUTH], names[PRED], labels=names, average=None)
    assert report.table("classes")["recall"].to_list() == pytest.approx(recalls)


def test_classes_name_a_matrix_in_a_frame_without_headings():
    report = evaluate_matrix(pd.DataFrame([[8, 2], [5, 5]]), classes=[1, 0])
    assert report.value("recall") == 0.8


def test_a_reordered_series_is_refused_inside_a_dict_and_beside_classes():
    truth = pd.Series(TRUTH)
    with pytest.raises(InputError, match=r"y_true and slice\[site\] have the same index in different orders"):
        evaluate(truth, PRED, slice={"site": truth[::-1]})
    with pytest.raises(InputError, match="y_true and y_score have the same index in different orders"):
        evaluate(truth, y_score=pd.DataFrame(SCORES, columns=list("abc"))[::-1], classes=[0, 1, 2])


def test_batches_of_multilabel_rows():
    truth, scores = multilabel(1, rows=50)
    report = evaluate(batches(truth, Tensor), y_score=batches(scores, Tensor))
    assert report.value("roc_auc_macro") == pytest.approx(sk.roc_auc_score(truth, scores))


def test_tag_sequences():
    truth = [["B", "O", "O"], ["O"]]
    pred = [["B", "B", "O"], ["O"]]
    content = evaluate(truth, pred, cluster=["first", "second"]).to_dict()
    assert (content["rows"], content["settings"]["clustered"], "batches" in assumed(content)) == (4, True, True)
    assert evaluate(truth, pred).value("accuracy") == 0.75
    assert evaluate(np.array([[2, 0, -100], [1, 1, -100]]), np.array([[2, 0, 0], [1, 2, 0]])).value("accuracy") == 0.75


@pytest.mark.parametrize(
    ("truth", "pred"),
    [
        ([[0, 1], [2, 3]], [[1, 0], [2, 3]]),
        ([["a", "b"], ["c"]], [["a", "c"], ["c"]]),
        ([np.array([0, 1, 1]), np.array([1, 0, 0])], [np.array([0, 1, 0]), np.array([1, 0, 0])]),
    ],
)
def test_lists_with_two_readings_are_refused(truth, pred):
    with pytest.raises(InputError, match="task='multilabel'"):
        evaluate(truth, pred)
    assert evaluate(truth, pred, task="multilabel").to_dict()["rows"] == 2


def test_tag_sequences_in_a_file_are_refused(write, refusal):
    assert "tag sequences" in refusal(write('{"gold": ["B", "O", "O"], "pred": ["B", "B", "O"]}\n' * 3, "tags.jsonl"))


def ranking(row, names, k):
    return [{"label": str(names[at]), "score": float(row[at])} for at in np.argsort(-row)[:k]]


@pytest.mark.parametrize(("names", "truth"), [(MOODS, MOODS[TRUTH]), ([f"LABEL_{at}" for at in range(3)], TRUTH)])
@pytest.mark.parametrize("argument", ["y_pred", "y_score"])
def test_a_pipelines_output(names, truth, argument):
    top = [ranking(row, names, 1)[0] for row in SCORES]
    for output in (top, *([ranking(row, names, k) for row in SCORES] for k in (1, 2, 3))):
        report = evaluate(truth, **{argument: output})
        assert report.value("accuracy") == sk.accuracy_score(TRUTH, PRED)
    assert report.value("log_loss") == pytest.approx(sk.log_loss(TRUTH, SCORES))


def test_a_binary_pipelines_score_is_its_confidence():
    truth, score = binary(1)
    output = [ranking(np.array([1 - each, each]), ["NEGATIVE", "POSITIVE"], 1)[0] for each in score]
    report = evaluate(truth, output, names={0: "NEGATIVE", 1: "POSITIVE"})
    assert report.value("roc_auc") == pytest.approx(sk.roc_auc_score(truth, score))


@pytest.mark.parametrize("k", [1, 3])
def test_a_pipelines_names_are_not_guessed_for_numbers(k):
    output = [ranking(row, MOODS, k) for row in SCORES]
    with pytest.raises(InputError, match="`names`"):
        evaluate(TRUTH, output)
    assert evaluate(TRUTH, output, names=dict(enumerate(MOODS))).value("accuracy") == sk.accuracy_score(TRUTH, PRED)


def test_other_records_are_refused():
    with pytest.raises(InputError, match="'label' and 'score'"):
        evaluate(["a", "b"], [{"text": "a"}, {"text": "b"}])


def test_tensors():
    scores = Tensor(SCORES, "torch.bfloat16", requires_grad=True)
    report = evaluate([Tensor(label) for label in TRUTH], y_score={"net": scores})
    assert report.value("log_loss") == pytest.approx(sk.log_loss(TRUTH, SCORES))
    truth, score = binary(1)
    report = evaluate(Tensor(truth), y_score=[Tensor(each, requires_grad=True) for each in score])
    assert report.value("roc_auc") == pytest.approx(sk.roc_auc_score(truth, score))


@pytest.mark.parametrize(
    "kind",
    [
        lambda values, order: pd.Categorical(values, order, ordered=True),
        lambda values, order: pd.Series(pd.Categorical(values, order, ordered=True)),
        lambda values, order: pl.Series(values, dtype=pl.Enum(order)),
    ],
)
def test_ordered_categoricals_keep_their_order(kind):
    order = ["low", "medium", "high"]
    truth = np.array(order)[TRUTH]
    pred = np.array(order)[PRED]
    report = evaluate(kind(truth, order), pred, slice={"size": kind(pred, order)})
    assert report.to_dict()["classes"] == report.to_dict()["groups"][0]["names"] == order
    assert report.value("recall[high]") == sk.recall_score(TRUTH, PRED, average=None)[2]


def test_classes_beside_scores_order_them_and_limit_nothing():
    assert evaluate(MOODS[TRUTH], y_score=SCORES, classes=MOODS).to_dict()["classes"] == list(MOODS)
    unseen = evaluate(["a", "b", "c"], ["a", "b", "b"], [[0.9, 0.1], [0.2, 0.8], [0.4, 0.6]], classes=["a", "b"])
    assert unseen.value("recall[c]") == 0


def test_a_multilabel_estimators_probabilities():
    truth, features = multilabel(1)
    by_label = RandomForestClassifier(5, max_depth=2, random_state=0).fit(features, truth).predict_proba(features)
    expected = sk.roc_auc_score(truth, np.transpose([each[:, 1] for each in by_label]))
    for given in (truth, truth.tolist(), pd.DataFrame(truth)):
        assert evaluate(given, y_score=by_label).value("roc_auc_macro") == pytest.approx(expected)


def test_series_in_different_orders():
    truth = pd.Series(TRUTH)
    pred = pd.Series(PRED)
    with pytest.raises(InputError, match="different orders"):
        evaluate(truth, {"m": pred[::-1]})
    assert evaluate(truth, pred[::-1].loc[truth.index]).value("accuracy") == (truth == pred).mean()
    assert evaluate(truth.set_axis(range(100, 150)), pred).value("accuracy") == (truth == pred).mean()
