"""Promote, keep or unsure."""

import numpy as np
import pytest
from helpers import binary, comparison, scores_for
from scipy import optimize, stats

from reportgen import InputError, evaluate

TRUTH, SCORE = binary(0, 1000)


def wrong_on(start, stop):
    """Predictions that are wrong on this range of rows, and right on the rest."""
    predictions = TRUTH.copy()
    predictions[start:stop] = 1 - TRUTH[start:stop]
    return predictions


PREDS = {"live": wrong_on(0, 100), "better": wrong_on(5, 70), "alike": wrong_on(10, 112), "worse": wrong_on(10, 160)}


def trial(*challengers, **options):
    """A report that holds these models against `live`, on accuracy."""
    predictions = {name: PREDS[name] for name in ("live", *challengers)}
    return evaluate(TRUTH, predictions, primary="accuracy", champion="live", **options)


@pytest.mark.parametrize(
    ("challengers", "margin", "decision", "headline"),
    [
        (["better"], None, "promote", "Promote better: it is significantly better than the champion, live."),
        (["worse"], None, "keep", "Keep live: worse is significantly worse."),
        (["alike"], None, "unsure", "Unsure: the data cannot say whether alike is better"),
        (["alike"], 0.02, "promote", "Promote alike: the data rules out that it is worse"),
        (["worse"], 0.02, "keep", "Keep live: worse is worse by more than 0.02."),
        (["worse"], 0.05, "unsure", "Unsure: the data cannot say whether worse is worse than the champion"),
        (["worse", "alike"], None, "unsure", "Unsure: the data cannot say whether alike"),
        (["worse", "better", "alike"], None, "promote", "Promote better"),
    ],
)
def test_decisions(challengers, margin, decision, headline):
    report = trial(*challengers, margin=margin)
    assert report.to_dict()["verdict"]["decision"] == decision
    assert repr(report).startswith(headline)
    assert all(f"{name} − live" in report.save().read_text(encoding="utf-8") for name in challengers)


def test_tango_at_a_level_for_two_challengers():
    """The score statistic, with the nuisance share found by maximising the likelihood."""
    gains = 10
    losses = 12
    rows = 1000

    def score(delta):
        def slope(share):
            return gains / (share + delta) + losses / share - 2 * (rows - gains - losses) / (1 - 2 * share - delta)

        share = optimize.brentq(slope, max(0, -delta) + 1e-12, (1 - delta) / 2 - 1e-12)
        return (gains - losses - rows * delta) / np.sqrt(rows * (2 * share + delta * (1 - delta)))

    def delta_at(z):
        return optimize.brentq(lambda delta: score(delta) - z, -0.2, 0.2)

    expected = [delta_at(z) for z in stats.norm.ppf([0.9875, 0.0125])]
    challenge = trial("worse", "alike").to_dict()["challenges"][0]
    assert [challenge["low"], challenge["high"]] == pytest.approx(expected)


@pytest.mark.parametrize(("margin", "gap"), [(None, 0.01), (0.003, 0.003)])
def test_the_rows_needed_are_for_a_stated_gap(margin, gap):
    scores = {"live": SCORE, "new": scores_for(TRUTH, 7)}
    content = evaluate(TRUTH, y_score=scores, champion="live", margin=margin).to_dict()
    test = comparison(content, "roc_auc", "delong")
    standard_error = abs(test["difference"]) / stats.norm.isf(test["p"] / 2)
    expected = 1000 * (2.80 * standard_error / gap) ** 2
    assert content["challenges"][0]["rows_needed"] == pytest.approx(expected, rel=0.002)


def test_no_rows_are_promised_over_folds():
    (challenge,) = trial("alike", fold=np.arange(1000) % 5).to_dict()["challenges"]
    assert challenge["decision"] == "unsure"
    assert challenge["test"] == "folds"
    assert "rows_needed" not in challenge


@pytest.mark.parametrize(("champion", "decision"), [("live", "promote"), ("new", "keep")])
def test_on_a_loss_lower_is_promoted(champion, decision):
    scores = {"live": SCORE, "new": scores_for(TRUTH, 7, 3.0)}
    content = evaluate(TRUTH, y_score=scores, primary="log_loss", champion=champion).to_dict()
    assert content["verdict"]["decision"] == decision


@pytest.mark.parametrize(
    ("models", "options", "message"),
    [
        (["live", "alike"], {"champion": "liev"}, "not a model.*live"),
        (["live"], {"champion": "live"}, "needs a challenger"),
        (["live", "alike"], {"margin": 0.01}, "needs .*champion"),
        (["live", "alike"], {"champion": "live", "margin": -0.01}, "from 0"),
    ],
)
def test_refusals(models, options, message):
    with pytest.raises(InputError, match=message):
        evaluate(TRUTH, {name: PREDS[name] for name in models}, **options)
