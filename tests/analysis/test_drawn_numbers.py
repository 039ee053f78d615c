"""The numbers behind the charts and lists: who leads where, and what each bin and list holds."""

import numpy as np
import pytest
from helpers import binary, multiclass
from scipy import optimize
from sklearn import metrics as sk

import reportgen


def test_the_lead_in_f_beta_passes_where_the_curves_cross():
    truth = np.repeat([1, 0], 100)
    careful = np.repeat([1, 0, 1, 0], [60, 40, 5, 95])
    eager = np.repeat([1, 0, 1, 0], [95, 5, 70, 30])
    crossing = optimize.brentq(
        lambda beta: sk.fbeta_score(truth, careful, beta=beta) - sk.fbeta_score(truth, eager, beta=beta), 0.25, 4
    )

    leaders = reportgen.evaluate(truth, {"eager": eager, "careful": careful}).to_dict()["f_curves"]["leaders"]

    assert leaders == [[0.25, "careful"], [pytest.approx(crossing, rel=1e-3), "eager"]]


def test_of_crossing_curves_each_stretch_names_the_model_that_is_ahead():
    # `sharp` ranks half of the positives first and half last. `blunt` has them all in the middle.
    truth = np.repeat([1, 1, 0, 0], 25)
    scores = {"sharp": np.repeat([0.9, 0.1, 0.6, 0.4], 25), "blunt": np.repeat([0.6, 0.4, 0.9, 0.1], 25)}

    (enclosure,) = reportgen.evaluate(truth, y_score=scores).to_dict()["enclosures"]

    assert {lead["model"]: lead["fpr"] for lead in enclosure["leads"]} == {"sharp": [0, 0.5], "blunt": [0.5, 1]}


def test_a_histogram_of_scores_that_are_no_probabilities_spans_their_range():
    truth, scores = binary(0)
    scores = 10 * scores - 4

    (histogram,) = reportgen.evaluate(truth, y_score=scores).to_dict()["histograms"]

    edges = np.histogram_bin_edges(scores, len(histogram["positives"]))
    assert histogram["edges"] == pytest.approx(edges)
    assert histogram["positives"] == np.histogram(scores[truth == 1], edges)[0].tolist()
    assert histogram["negatives"] == np.histogram(scores[truth == 0], edges)[0].tolist()


def test_a_class_lists_the_wrong_rows_that_are_of_it_or_taken_for_it():
    truth, scores = multiclass(0, rows=30, classes=3)
    pred = scores.argmax(axis=1)

    content = reportgen.evaluate(truth, y_score=scores, show={"number": np.arange(30)}).to_dict()

    listings = [each for each in content["listings"] if each["kind"] == "class"]
    assert [each["class"] for each in listings] == ["0", "1", "2"]
    for label, listing in enumerate(listings):
        listed = sorted(int(content["examples"][at]["shown"][0]) for at in listing["examples"])
        assert listed == np.flatnonzero((truth == label) != (pred == label)).tolist()
        assert "predicted" not in listing
