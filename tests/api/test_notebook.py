"""Frames and matrices in; tables, charts and intervals out."""

import inspect
import math
import re

import altair as alt
import numpy as np
import pandas as pd
import polars as pl
import pyarrow.csv
import pytest
from helpers import EXAMPLES, binary, multiclass, numbers
from scipy import stats
from sklearn import metrics as sk

import reportgen
from reportgen.options.all_options import OPTIONS
from reportgen.render.export.charts import chart_names
from reportgen.render.export.tables import table_names
from reportgen.render.view import View

MATRIX = [[50, 4, 6], [12, 40, 3], [1, 5, 29]]


@pytest.mark.parametrize("read", [pd.read_csv, pl.read_csv, pl.scan_csv, pyarrow.csv.read_csv])
def test_a_frame_gives_what_its_file_does(read):
    file, options = EXAMPLES / "screening.csv", {"tune_on": "valid", "champion": "live"}
    ours, theirs = reportgen.evaluate_table(read(file), **options), reportgen.evaluate_files(file, **options)
    assert numbers(ours.to_dict()) == pytest.approx(numbers(theirs.to_dict()))


def test_pandas_objects_indexes_and_slips():
    frame = pd.DataFrame(
        {"y_true": [["a"], ["a", "b"], []], "y_pred": [["a"], ["b"], ["b"]]}, pd.Index([*"xyx"], name="site")
    )
    assert reportgen.evaluate_table(frame, slice="site").estimate("accuracy", group="x").value == 0.5
    for given, said in (
        (frame.iloc[:0], "no rows"),
        ("data.csv", "evaluate_files"),
        (frame.iloc[:, [0, 1, 1]], "more than once"),
    ):
        with pytest.raises(reportgen.InputError, match=said):
            reportgen.evaluate_table(given)


def test_a_matrix_in_each_form():
    truth, pred = np.repeat(np.indices((3, 3)).reshape(2, -1), np.ravel(MATRIX), axis=1)
    forms = [(MATRIX, {}), (np.array(MATRIX, float).T, {"truth_in": "columns"}), (pd.crosstab(truth, pred), {})]
    for matrix, options in forms:
        report = reportgen.evaluate_matrix(matrix, **options)
        assert report.value("precision[0]") == 50 / 63
        assert report.value("f1_macro") == pytest.approx(sk.f1_score(truth, pred, average="macro"))
    assert reportgen.evaluate_matrix([[5, 1], [2, 7]], ["no", "yes"]).value("recall") == 7 / 9
    assert reportgen.evaluate_matrix({"a": MATRIX, "b": np.eye(3)}).value("accuracy", "b") == 1
    assert reportgen.evaluate_matrix([MATRIX, np.eye(3)], list("xyz")).estimate("accuracy", group="fold 2").value == 1


@pytest.mark.parametrize(
    ("matrix", "classes", "said"),
    [
        ([[1, 2, 3], [4, 5, 6]], None, "square"),
        (MATRIX, ["a", "b"], "2 x 2"),
        ([[0.9, 0.1], [0.2, 0.8]], None, "count"),
        ([[1, -2], [3, 4]], None, "count"),
        ([], None, "square"),
        ([[1, 2], [3]], None, "square"),
        (7, None, "square"),
    ],
)
def test_a_bad_matrix(matrix, classes, said):
    with pytest.raises(reportgen.InputError, match=said):
        reportgen.evaluate_matrix(matrix, classes)


def test_an_estimate_has_its_interval_in_any_group():
    truth, score = binary(0)
    site, right = np.array(["north", "south"] * 150), (score >= 0.5) == truth
    report = reportgen.evaluate(truth, y_score=score, slice={"site": site, "home": site[::-1]})
    for group, rows in ((None, right), ("site=south", right[1::2]), ({"home": "south"}, right[::2])):
        expected = stats.binomtest(int(rows.sum()), len(rows)).proportion_ci(method="wilson")
        assert report.estimate("accuracy", group=group) == pytest.approx((rows.mean(), *expected))
    assert math.isnan(report.estimate("ks").low)
    for group, said in (("south", "Several columns"), ("east", "no group 'east'")):
        with pytest.raises(reportgen.InputError, match=said):
            report.estimate("f1", group=group)


def test_tables_are_whole_and_tidy():
    truth, scores = multiclass(0, 600, 40)
    pred, report = scores.argmax(axis=1), reportgen.evaluate(truth, y_score=scores, show={"text": ["=x"] * 600})
    classes = report.table("classes")
    assert classes.select("model", "class").rows() == [("model", str(at)) for at in range(40)]
    assert classes["f1"].to_list() == pytest.approx(sk.f1_score(truth, pred, average=None))
    assert (
        report.table("matrix").drop("model", "truth").to_numpy().tolist() == sk.confusion_matrix(truth, pred).tolist()
    )
    assert report.table("summary").select("accuracy", "accuracy_low", "accuracy_high").rows() == [
        report.estimate("accuracy")
    ]
    assert report.table("metrics")["mcc"].to_list() == pytest.approx([sk.matthews_corrcoef(truth, pred)])
    assert report.table("errors").select("row", "text").rows() == [
        (at + 1, "=x") for at in np.flatnonzero(truth != pred)
    ]


def test_every_name_gives_a_frame_or_a_chart(three_models):
    view = View(three_models._results, whole=True)
    tables = {name: three_models.table(name) for name in table_names(view)}
    assert {"comparison", "thresholds", "groups", "flips", "gaps", "gates"} <= set(tables)
    assert all(frame.height >= 3 and pl.Object not in frame.dtypes for frame in tables.values())
    assert tables["comparison"].height == len(three_models.to_dict()["comparisons"])
    row = tables["groups"].filter(by="fold", group="2", model="tree")
    assert row["roc_auc"].item() == three_models.estimate("roc_auc", "tree", "fold=2").value
    charts = [three_models.chart(name) for name in chart_names(view)]
    alt.vconcat(*charts).properties(title="All mine").configure_axis(grid=False).save("all.svg")
    with open("all.svg", encoding="utf-8") as stream:  # noqa: PTH123
        text = stream.read()
    assert len(charts) > 10 and all(title in text for title in ("All mine", "Decision curve", "Confusion matrix"))


def test_an_untrusted_notebook_keeps_the_summary():
    html = reportgen.evaluate_matrix(MATRIX, ["<img src=x>", "b", "c"])._repr_html_()
    kept = re.sub(r"(?s)<iframe.*?</iframe>|<style>.*?</style>", "", html)
    assert "The model gets 79% of the examples right." in kept and "<table>" in kept and "<img" not in kept


def test_editors_see_the_main_options():
    for function in (reportgen.evaluate, reportgen.evaluate_files, reportgen.evaluate_table):
        named = [each for each in inspect.signature(function).parameters.values() if each.kind == each.KEYWORD_ONLY]
        assert {"slice", "weight", "threshold", "lang"} <= {each.name for each in named} <= set(OPTIONS)
