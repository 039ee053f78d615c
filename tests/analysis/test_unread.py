"""The verdict says first if the answers that could not be read could change it."""

import numpy as np
import pytest

import reportgen

TRUTH = np.array(["spam", "ham"] * 200)


def answers(wrong, unread):
    given = np.concatenate([TRUTH[1 : wrong + 1], TRUTH[wrong:]])
    return np.where(np.arange(400) >= 400 - unread, "", given)


def judged(models, **options):
    return reportgen.evaluate(TRUTH, models, classes=["ham", "spam"], primary="accuracy", **options)


@pytest.mark.parametrize(
    ("tidy", "wordy", "unread"),
    [
        ((40, 0), (10, 80), ["wordy"]),  # The better formatter wins, though the other may know more.
        ((40, 0), (120, 10), []),  # Ten more right answers would not close that gap.
        ((40, 40), (120, 0), []),  # The leader could only gain.
        ((10, 30), (40, 0), ["tidy"]),  # A tie could become a lead.
    ],
)
def test_it_is_said_just_where_reading_them_as_right_changes_the_verdict(tidy, wordy, unread):
    verdict = judged({"tidy": answers(*tidy), "wordy": answers(*wordy)}).to_dict()["verdict"]
    if_right = judged({"tidy": answers(tidy[0], 0), "wordy": answers(wordy[0], 0)}).to_dict()["verdict"]

    assert verdict.get("unread", []) == unread
    assert bool(unread) == ((verdict["leader"], verdict["decided"]) != (if_right["leader"], if_right["decided"]))


def test_the_headline_gives_their_share_before_the_winner():
    text = str(judged({"tidy": answers(40, 0), "wordy": answers(10, 80)}))

    assert " ".join(text.split()).startswith(
        "Unread answers could change this verdict: 20% of the responses of wordy hold no valid answer. "
        "They count as wrong here. tidy is the better model."
    )


def test_their_share_is_rounded_like_any_other():
    text = str(judged({"tidy": answers(40, 0), "wordy": answers(10, 81)}))

    assert "20% of the responses of wordy" in " ".join(text.split())


def test_counts_of_responses_have_their_thousands_set_off():
    responses = ["Answer: spam", "Answer: ham"] * 600 + ["no idea"] * 1200

    report = reportgen.evaluate(["spam", "ham"] * 1200, responses, classes=["ham", "spam"])

    text = " ".join(str(report).split())
    assert "Of 2,400 responses of model, 1,200 gave an answer: 1,200 in a statement" in text
    assert "No rule read the other 1,200." in text


def test_it_holds_against_a_champion_and_against_the_baseline():
    models = {"old": answers(40, 0), "new": answers(10, 80)}

    assert judged(models, champion="old", margin=0.01).to_dict()["verdict"]["unread"] == ["new"]
    assert judged(answers(10, 200)).to_dict()["verdict"]["unread"] == ["model"]
    assert "unread" not in judged(answers(10, 20)).to_dict()["verdict"]


def test_it_holds_for_a_metric_of_abstaining():
    models = {"tidy": answers(40, 0), "wordy": answers(10, 80)}
    confidence = np.random.default_rng(0).uniform(0.5, 1, 400)

    report = reportgen.evaluate(
        TRUTH,
        models,
        dict.fromkeys(models, confidence),
        classes=["ham", "spam"],
        score_of="predicted",
        primary="accuracy@coverage1",
    )

    assert report.to_dict()["verdict"]["unread"] == ["wordy"]
