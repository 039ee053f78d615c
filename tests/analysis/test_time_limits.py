"""When a stretch of periods counts as changed, and which stretch is named."""

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as sk

import reportgen

MONTHS = ["2025-01", "2025-02", "2025-03", "2025-04"]


def changes(*months):
    """The changes over time in four months, from each one's TP, FN, FP and TN."""
    truth = np.concatenate([np.repeat([1, 1, 0, 0], counts) for counts in months])
    pred = np.concatenate([np.repeat([1, 0, 1, 0], counts) for counts in months])
    time = np.repeat(MONTHS, [sum(counts) for counts in months])
    return changes_in(reportgen.evaluate(truth, pred, time=time, primary="accuracy"))


def changes_in(report):
    return [each["args"] for each in report.to_dict()["findings"] if each["code"] == "changed_over_time"]


def with_errors(errors, half=100):
    """A month with so many errors in each class, so that only the accuracy moves."""
    return half - errors, errors, errors, half - errors


@pytest.mark.parametrize(
    ("errors", "stretch"),
    [
        ((10, 10, 40, 40), ("since", "2025-03", "2025-04")),
        ((10, 40, 40, 10), ("during", "2025-02", "2025-03")),
        ((10, 10, 40, 10), ("once", "2025-03", "2025-03")),
    ],
)
def test_the_stretch_is_named_with_its_accuracy_and_that_of_the_rest(errors, stretch):
    (found,) = changes(*map(with_errors, errors))
    assert (found["kind"], found["period"], found["until"]) == stretch
    assert (found["value"], found["against"]) == pytest.approx((0.6, 0.9))


@pytest.mark.parametrize(("errors", "is_raised"), [(17, False), (18, True)])
def test_a_change_allows_for_every_stretch_and_measure(errors, is_raised):
    before, after = 0.1, errors / 100
    overall = (before + after) / 2
    variance = sum(max(rate * (1 - rate), overall * (1 - overall)) / 400 for rate in (before, after))
    p = 2 * stats.norm.sf((after - before) / np.sqrt(variance))
    # Six stretches are tried, on accuracy, the alert rate and the share of positives.
    assert p < 0.05
    assert (6 * 3 * p < 0.05) == is_raised

    assert bool(changes(*map(with_errors, (10, 10, errors, errors)))) == is_raised


@pytest.mark.parametrize(("errors", "expected"), [(62, ["accuracy"]), (58, [])])
def test_the_primary_metric_must_move_by_two_points(errors, expected):
    before, after = with_errors(20, half=2000), with_errors(errors, half=2000)
    assert [each["metric"] for each in changes(before, before, after, after)] == expected


@pytest.mark.parametrize(("more", "expected"), [(126, ["alert_rate"]), (124, [])])
def test_the_alert_rate_must_move_by_a_quarter(more, expected):
    # Of 1,000 alerts, each miss that gives way to a false alarm adds two. Accuracy stays.
    before, after = (800, 200, 200, 800), (800 + more, 200 - more, 200 + more, 800 - more)
    assert [each["metric"] for each in changes(before, before, after, after)] == expected


def test_a_change_in_the_share_of_positives_is_said_beside_the_models():
    before, after = (90, 10, 10, 90), (90, 60, 10, 40)
    found = changes(before, before, after, after)
    assert [(each["metric"], each["kind"]) for each in found] == [("accuracy", "since"), ("prevalence", "data_since")]
    assert (found[1]["value"], found[1]["against"]) == pytest.approx((0.75, 0.5))


@pytest.mark.parametrize(("shift", "expected"), [(0.11, ["mean_score"]), (0.09, [])])
def test_the_mean_score_must_move_by_a_tenth_of_its_spread(shift, expected):
    truth = np.arange(12_000) % 2
    time = np.repeat(MONTHS, 3000)
    scores = np.where(truth, 0.7, 0.3)
    scores += shift * scores.std() * (time >= "2025-03")

    found = changes_in(reportgen.evaluate(truth, y_score=scores, time=time, primary="accuracy"))

    assert [each["metric"] for each in found] == expected


@pytest.mark.parametrize(("later_accuracy", "is_raised"), [(0.8, False), (0.5, True)])
def test_short_periods_are_no_change_though_macro_f1_reads_low_on_them(later_accuracy, is_raised):
    random = np.random.default_rng(1)
    time = np.repeat(np.arange(24), [2000] * 4 + [100] * 20)
    truth = random.integers(0, 50, len(time))
    is_right = random.random(len(time)) < np.where(time < 4, 0.8, later_accuracy)
    pred = np.where(is_right, truth, random.integers(0, 50, len(time)))
    by_period = [sk.f1_score(truth[time == period], pred[time == period], average="macro") for period in range(24)]
    assert np.mean(by_period[4:]) < np.mean(by_period[:4]) - 0.05

    assert bool(changes_in(reportgen.evaluate(truth, pred, time=time))) == is_raised
