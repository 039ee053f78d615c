import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from helpers import EXAMPLES, binary, multiclass, numbers
from sklearn import metrics as sk

import reportgen
from reportgen import InputError, evaluate

TRUTH, SCORE = binary(0)


@pytest.mark.parametrize(
    "kind",
    [
        list,
        tuple,
        np.array,
        pd.Series,
        pl.Series,
        lambda array: pd.Series(array).convert_dtypes(),
        lambda array: array[:, None],
    ],
)
def test_kinds_of_array(kind):
    assert evaluate(kind(TRUTH), y_score=kind(SCORE)).value("roc_auc") == pytest.approx(sk.roc_auc_score(TRUTH, SCORE))


def test_columns_of_scores_are_matched_by_name():
    truth, scores = multiclass(0, classes=3)
    names = np.array(["dog", "cat", "bird"])
    labels, frame = pd.Series(names[truth], dtype="category"), pd.DataFrame(scores, columns=names)
    reports = [
        evaluate(labels, y_score=frame),
        evaluate(pl.Series(names[truth]).cast(pl.Categorical), y_score=pl.DataFrame(frame.to_dict("list"))),
        evaluate(labels, y_score=scores.tolist(), classes=names),
        evaluate(labels, y_score=np.asfortranarray(scores[:, ::-1])),  # scikit-learn's order
    ]
    assert [report.value("log_loss") for report in reports] == pytest.approx([sk.log_loss(truth, scores)] * 4)


def test_sets_of_labels():
    report = evaluate([{"a", "b"}, set(), {"c"}], [["b", "a"], [], ["a"]])
    assert (report.value("accuracy"), report.value("hamming_loss")) == pytest.approx((2 / 3, 2 / 9))


def test_arrays_files_and_the_command_agree(metrics):
    frame = pd.read_csv(EXAMPLES / "digits.csv", engine="python")
    from_arrays = evaluate(frame.y_true, {"digits": frame.y_pred}, {"digits": frame.filter(like="prob").to_numpy()})
    from_file = reportgen.evaluate_files(EXAMPLES / "digits.csv")
    assert numbers(from_arrays.to_dict()) == numbers(from_file.to_dict()) == numbers(metrics(EXAMPLES / "digits.csv"))


def test_save_and_load(three_models):
    assert three_models.save("out", title="Mine").is_file()
    loaded = reportgen.load("out")
    assert loaded.value("f1", model="tree") == three_models.value("f1", "tree")
    assert loaded.to_dict()["presentation"] == {"title": "Mine"}


@pytest.mark.parametrize(
    ("keywords", "named"),
    [
        ({"notes": "absent.md"}, "`notes`"),
        ({"templates": "absent"}, "`templates`"),
        ({"paper": "a3"}, "`paper`"),
        ({"folder": "mine/index.html"}, "`folder`"),
        ({"folder": "mine"}, "`folder`"),
    ],
)
def test_saving_names_keywords_and_no_flags(keywords, named, write):
    write("mine", "mine/index.html")
    with pytest.raises(InputError, match=named):
        evaluate([0, 1], [0, 1]).save(**keywords)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: evaluate([0, 1]), "y_pred"),
        (lambda: evaluate([], []), "empty"),
        (lambda: evaluate([0, 1], [0]), "differ in length"),
        (lambda: evaluate([0, 1, None], [0, 1, 1]), "index 2"),
        (lambda: evaluate([0, 1], y_score=[0.1, np.nan]), "index 1"),
        (lambda: evaluate([0, 1], [0.13, 0.72]), "y_score"),
        (lambda: evaluate([0, 1], y_score=np.ones((2, 2, 2))), "shape"),
        (lambda: evaluate([0, 1], y_score=np.eye(2), classes="abc"), "classes"),
        (lambda: evaluate([0, 1], y_score=np.eye(2), classes=[0, 1, 2]), "3 classes"),
        (lambda: evaluate([0, 1], [0, 1], betta=2), "Did you mean 'beta'"),
        (lambda: evaluate([0, 1], [0, 1], fold="fold"), "array"),
        (lambda: evaluate([0, 1], {"a": [0, 1], "b": [1, 1]}).value("f1"), "several models"),
        (lambda: evaluate([0, 1], [0, 1]).value("roc_auc"), "needs scores"),
        (lambda: reportgen.load("absent"), "absent"),
    ],
)
def test_bad_input(call, words):
    with pytest.raises(InputError, match=words):
        call()


@pytest.mark.parametrize("kind", [np.array, pd.Series, pl.Series])
def test_a_repeatable_option_takes_an_array(kind):
    report = evaluate(TRUTH, y_score=SCORE, beta=kind([1.0, 3.0]))
    assert report.value("f3") == pytest.approx(sk.fbeta_score(TRUTH, SCORE >= 0.5, beta=3))


def test_the_callers_arrays_are_left_alone():
    score = SCORE.copy()
    evaluate(TRUTH, y_score=score)
    assert (score == SCORE).all()


def test_pandas_is_not_needed():
    script = (
        "import sys; sys.modules['pandas'] = None; import reportgen; "
        "print(reportgen.evaluate([0, 1], [0, 1]).value('f1'))"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b"1.0"


def test_it_shows_itself_in_a_notebook(three_models, visit, write, tmp_path):
    assert repr(three_models).startswith("logistic and forest cannot be told apart")
    notebook = write(f"<meta charset=utf-8>{three_models._repr_html_()}", "notebook.html")
    frame = visit(tmp_path / notebook).frame_locator("iframe")
    frame.locator('nav a[href="#curves"]').click()
    frame.locator("#curves .chart.pr svg").wait_for()
