"""A slow slide, and each class over time."""

import re
from pathlib import Path

import numpy as np
import pytest
from browsing import drawn, pick, spot, tooltip
from msgspec.structs import replace
from playwright.sync_api import expect
from scipy import stats
from sklearn.metrics import recall_score

import reportgen
from reportgen.changes.comparer import Trace
from reportgen.changes.slides import find_slide, measure_fall
from reportgen.site import manifest, trends

SITE = Path("site")
TRUTH = np.arange(450) % 3


def predictions(wrong, truth=TRUTH):
    predicted = truth.copy()
    predicted[wrong] = (truth[wrong] + 1) % 3
    return predicted


def stored():
    return manifest.from_json((SITE / "site.json").read_bytes(), "")


def slide():
    (trend,) = stored().trends.values()
    return trend.slide


@pytest.fixture
def night(publish):
    def night(name, wrong, truth=TRUTH):
        reportgen.evaluate(truth, y_pred=predictions(wrong, truth)).save(name)
        publish(name, "--name", name, "--series", "nightly")

    return night


def test_six_nights_within_chance_are_a_slide_until_it_is_made_up(night, publish):
    # Each night gets one more row right and five or six more wrong: from 0.911 to 0.862.
    for at, end in enumerate([40, 45, 51, 56, 62, 67]):
        night(f"n{at}", np.arange(at, end))
        assert at == 0 or (slide() is not None) == (at == 5)
    assert {run.step.outcome for run in stored().runs[1:]} == {"chance"}
    values = [reportgen.load(f"n{at}").value("f1_macro") for at in range(6)]
    index = (SITE / "index.html").read_text(encoding="utf-8")
    assert "A slow slide: macro F1 has worsened over the last 6 runs" in index
    assert f"was {np.mean(values[:2]):.3f} from “n0” to “n1”, and is {np.mean(values[4:]):.3f} from “n4”" in index

    night("other", np.arange(90), truth=TRUTH[::-1])
    assert slide() is None
    night("back", np.arange(5, 68))
    assert (slide().runs, slide().late.first) == (7, "n5")
    night("mended", np.arange(40))
    assert "slow slide" not in (SITE / "index.html").read_text(encoding="utf-8")
    publish("--remove", "mended")
    assert slide().late.last == "back"
    publish("--accept", "back")
    assert slide() is None


def test_a_class_is_charted_and_its_fall_is_red(night, visit):
    # Class 0 loses 15 rows, and the other classes gain as many.
    before = np.flatnonzero(TRUTH)[:30]
    after = np.r_[before[15:], np.flatnonzero(TRUTH == 0)[:15]]
    night("one", before)
    night("two", after)
    night("three", after)
    page = visit(SITE / "index.html", allowed=SITE.resolve().as_uri())
    page.get_by_label("Only drops").check()
    expect(page.locator(".run:visible")).to_have_text([re.compile(r"two\s+Worse")])
    chart = drawn(page, ".chart.history")
    for label, rings in (("0", 1), ("2", 0)):
        pick(page.get_by_label("Metric"), label=f"Recall of “{label}”")
        expect(chart).to_have_attribute("data-drawn", f"0-recall-{label}")
        expect(chart.locator('path[stroke="var(--bad)"][opacity="1"]')).to_have_count(rings)
        chart.scroll_into_view_if_needed()
        page.mouse.move(*spot(chart, 0.5, 0.5))
        shown = tooltip(page)[1]
        recall = recall_score(TRUTH, predictions(after), average=None)[int(label)]
        assert (shown["Run"], float(shown["Value"])) == ("two", pytest.approx(recall, abs=0.001))


def test_a_trend_is_bounded_and_is_kept_while_its_runs_stay(night, monkeypatch):
    monkeypatch.setattr(trends, "_MOST_CLASSES", 1)
    night("one", np.flatnonzero(TRUTH == 1)[:60])
    night("two", np.r_[np.flatnonzero(TRUTH == 1)[:60], np.flatnonzero(TRUTH == 2)[:15]])
    site = stored()
    (trend,) = site.trends.values()
    assert {line.label for line in trend.classes} == {"2"}  # It fell, though it is not the weakest.
    assert trends.find_trends(site.runs, site, read=None) == site.trends

    read = []
    results = reportgen.load("two")._results
    trends.find_trends([replace(run) for run in site.runs * 50], None, lambda run: read.append(run) or results)
    assert len(read) == 30


def test_with_training_noise_alone_it_is_a_t_test_on_the_residuals():
    values = np.random.default_rng(0).normal(0.9 - 0.002 * np.arange(12), 0.005)
    fall = measure_fall([Trace(value, [0.0, 0.0]) for value in values])
    _, (squares,), *_ = np.polyfit(np.arange(12), values, 1, full=True)
    statistic = (values[:4].mean() - values[8:].mean()) / np.sqrt(2 * squares / 10 / 4)
    assert fall.p == pytest.approx(stats.t.sf(statistic, 10))


def test_with_a_row_in_each_bucket_it_is_a_paired_t_test():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=40) + np.outer(np.arange(6), rng.normal(-0.6, 1, size=40))
    fall = measure_fall([Trace(run.mean(), (run - run.mean()) / 40) for run in rows])
    paired = stats.ttest_rel(rows[:2].mean(axis=0), rows[4:].mean(axis=0), alternative="greater")
    assert fall.p == pytest.approx(paired.pvalue)


def test_a_rise_is_no_slide():
    falling = [Trace(0.9 - 0.01 * at, [0.0, 0.0], step=0.001) for at in range(8)]
    assert find_slide(falling, 0.05).span == 8
    assert find_slide(falling[::-1], 0.05) is None


def test_a_series_goes_on_when_its_primary_metric_comes_to_name_the_positive_class(publish):
    truth = np.arange(3000) % 2  # enough for a class's sketch to have fewer buckets than the others
    predicted = truth ^ (np.arange(3000) % 7 == 0)
    reportgen.evaluate(truth, predicted).save("usual")
    for at in range(5):
        publish("usual", "--name", f"n{at}")
    reportgen.evaluate(truth, predicted, primary="recall[1]").save("named")
    publish("named", "--name", "n5")
    assert slide() is None
