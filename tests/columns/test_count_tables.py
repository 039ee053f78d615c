"""Confusion matrices and other tables of counts."""

import pytest
from column_data import HAT, ROWS, Y, saved
from helpers import assumed, value

MATRICES = [
    ",a,b\na,50,7\nb,3,40\n",
    "Prediction,a,b\na,50,3\nb,7,40\n",
    "预测\\真实,b,a\na,3,50\nb,40,7\n",
    ",Predicted a,Predicted b\nActual a,50,7\nActual b,3,40\n",
    ",Actual a,Actual b\nPredicted a,50,3\nPredicted b,7,40\n",
    "actual,a,b,Total\na,50,7,57\nb,3,40,43\nTotal,53,47,100\n",
    '"a" "b" "class.error"\n"a" 50 7 0.12\n"b" 3 40 0.07\n',
    "y_true,a,b\ny_pred,,\na,50,3\nb,7,40\n",
    ",Actual,\n,a,b\na,50,3\nb,7,40\n",
    "a,b\n50,7\n3,40\n",
    "0,1\n50,7\n3,40\n",
    "[[50  7]\n [ 3 40]]",
    "label_prediction,0,1\n0,50,7\n1,3,40\n",
    "glm.pred,a,b\na,50,3\nb,7,40\n",
    "label,prediction,count(1)\n0,0,50\n0,1,7\n1,0,3\n1,1,40\n",
    "fold,TP,FP,FN,TN\n1,20,3,1,25\n2,20,4,2,25\nTotal,40,7,3,50\n",
    "50 7\n3 40\n",
    "[[50, 7], [3, 40]]",
    ",0,1\n0,50,7\n1,3,40\n",
    "Prediction,Truth,n\na,a,50\nb,a,7\na,b,3\nb,b,40\n",
    "TP,FP,FN,TN\n40,7,3,50\n",
]


@pytest.mark.parametrize("text", MATRICES)
def test_forms_of_counts(text, write, metrics):
    assert metrics(write(text))["matrices"][0]["cells"] == [[0, 0, 50], [0, 1, 7], [1, 0, 3], [1, 1, 40]]


def test_a_crosstab_that_lacks_a_column_and_has_thousands(write, metrics):
    content = metrics(write('truth,a,b\na,"1,000",7\nb,,40\nc,2,1\n'))
    assert (content["rows"], value(content, "precision", label="c")) == (1050, None)


def test_a_count_column_that_is_not_used_is_flagged(metrics):
    content = metrics(saved({"y_true": Y, "y_pred": HAT, "n": ROWS % 4}))
    assert (content["rows"], "ignored" in assumed(content)) == (120, True)


@pytest.mark.parametrize(
    "text",
    [
        "model,pooling,tp,fp,fn,tn\na,cls,40,10,10,40\nb,max,30,20,20,30\nc,mean,45,5,5,45\n",
        "model,tp,fp,fn,tn\na,40,10,10,40\nb,30,20,20,30\naverage,45,5,5,45\n",
    ],
)
def test_a_model_that_is_only_named_like_a_summary_stays(text, write, metrics):
    assert len(metrics(write(text))["models"]) == 3


def test_each_models_rounded_mean_is_left_out(write, metrics):
    rows = "a,1,40,10,10,40 a,2,43,7,7,43 a,mean,42,8,8,42 b,1,30,20,20,30 b,2,32,18,18,32 b,mean,31,19,19,31"
    assert metrics(write("\n".join(["model,fold,tp,fp,fn,tn", *rows.split()])))["rows"] == 200


@pytest.mark.parametrize("first_column", ["model", "label"])
def test_two_sets_of_counts_side_by_side_are_refused(first_column, write, refusal):
    text = f"{first_column},tp,fp,fn,tn,tp,fp,fn,tn\na,400,1,1,400,40,10,10,40\nb,399,2,2,399,30,20,20,30\n"
    assert "'tp' more than once" in refusal(write(text))


def test_counts_have_no_pictures(write, refusal):
    assert "--images" in refusal(write("TP,FP,FN,TN\n40,7,3,50\n"), "--images", "path")
