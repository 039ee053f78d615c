"""Gaps between groups, gates on groups, and change over time."""

import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
from browsing import draw_all
from helpers import binary, codes, estimate, scores_for, value
from pypdf import PdfReader
from scipy import stats

from reportgen import InputError, evaluate

TRUTH, SCORES = binary(0, rows=3650, skill=2)
SITE = np.array(["north", "south", "west"])[np.arange(3650) % 3]
DAYS = pd.date_range("2025-01-01", periods=365).repeat(10)
UNFAIR = np.where((SITE == "west") & (TRUTH == 0), SCORES**0.5, SCORES)


def test_a_gap_has_newcombes_interval_and_is_reported():
    rates = {}
    intervals = {}
    for site in ("west", "north", "south"):
        false_alarms = UNFAIR[(site == SITE) & (TRUTH == 0)] >= 0.5
        rates[site] = false_alarms.mean()
        intervals[site] = stats.binomtest(false_alarms.sum(), len(false_alarms)).proportion_ci(1 - 0.05 / 3, "wilson")

    def lower_bound_against(site):
        arm = np.hypot(rates["west"] - intervals["west"].low, intervals[site].high - rates[site])
        return rates["west"] - rates[site] - arm

    content = evaluate(TRUTH, y_score=UNFAIR, slice={"site": SITE}).to_dict()
    (gap,) = [gap for gap in content["gaps"] if gap["metric"] == "fpr"]
    assert gap["difference"] == pytest.approx(max(rates.values()) - min(rates.values()))
    assert gap["low"] == pytest.approx(max(lower_bound_against("north"), lower_bound_against("south")))
    assert gap["highest"] == "west"
    assert "unequal_errors" in codes(content)
    assert "unequal_errors" not in codes(evaluate(TRUTH, y_score=SCORES, slice={"site": SITE}).to_dict())


def test_a_base_rate_or_a_mix_of_classes_is_no_weakness():
    random = np.random.default_rng(0)
    site = np.arange(8000) % 2

    # The sites differ only in their share of positives.
    truth = (random.random(8000) < np.where(site, 0.05, 0.5)).astype(int)
    for primary in ("average_precision", "f1", "accuracy"):
        report = evaluate(truth, y_score=scores_for(truth, 1), slice=site, primary=primary)
        assert "weak_slice" not in codes(report.to_dict())

    # One site has far more of the class that is hard everywhere.
    truth = np.where(random.random(8000) < np.where(site, 0.8, 0.1), 2, random.integers(0, 2, 8000))
    is_wrong = random.random(8000) < np.where(truth == 2, 0.4, 0.05)
    pred = np.where(is_wrong, (truth + 1) % 3, truth)
    assert "weak_slice" not in codes(evaluate(truth, pred, slice=site).to_dict())


def test_gates_name_groups():
    def gates(rule):
        content = evaluate(TRUTH, y_score=UNFAIR, slice={"site": SITE}, gate=rule).to_dict()
        return {gate["group"]: gate["passed"] for gate in content["gates"]}

    assert gates("fpr{site=*}<=0.3") == {"north": True, "south": True, "west": False}
    assert gates("npv[1]{site=north}.low>=0.8") == {"north": True}
    for rule, words in {"fpr{site=east}<=1": "no group 'east'", "fpr{age=*}<=1": "no groups by 'age'"}.items():
        with pytest.raises(InputError, match=words):
            gates(rule)


def first_change(report):
    """The arguments of a report's first finding of a change over time, or None."""
    changes = [finding for finding in report.to_dict()["findings"] if finding["code"] == "changed_over_time"]
    return changes[0]["args"] if changes else None


def test_a_break_is_dated_and_qualifies_the_verdict(visit, pango):
    scores = {"live": scores_for(TRUTH, 1, 1), "trial": np.where(DAYS.month >= 10, SCORES * 0.5, SCORES)}
    days = DAYS.to_numpy()
    report = evaluate(TRUTH, y_score=scores, time=days, champion="live", slice={"site": SITE}, prevalence=0.3)
    change = first_change(report)
    assert (change["model"], change["period"], change["kind"]) == ("trial", "2025-10", "since")
    assert first_change(evaluate(TRUTH, y_score=scores["live"], time=days)) is None

    page = visit(report.save(pdf=True, sections=["summary", "calibration", "groups"]))
    draw_all(page)
    assert page.locator(".chart.over_time").count() == 4
    assert page.locator(".chart.decision").count() == 1
    assert page.locator(".verdict.decided").count() == 0
    first_page = PdfReader("report/report.pdf").pages[0].extract_text()
    assert "of trial fell in 2025-10" in " ".join(first_page.split())


def test_a_dip_that_passes():
    scores = np.where(DAYS.month == 6, scores_for(TRUTH, 2, 0.3), SCORES)
    change = first_change(evaluate(TRUTH, y_score=scores, time=DAYS.to_numpy()))
    assert (change["metric"], change["period"], change["kind"]) == ("roc_auc", "2025-06", "once")


SPELLINGS = ["%Y-%m-%d", "%Y/%m/%d 08:30", "%Y-%m-%dT23:59:00+08:00", "%d.%m.%Y", "%m/%d/%y 1:05 PM", "%Y%m%d"]
SPELLINGS += ["%d %b %Y", "%B %d, %Y", "%d-%b-%y", "%Y年%m月%d日", "%Y-%m", "%b %Y", "xlsx", "parquet", "stream"]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_dates_as_people_write_them(spelling, metrics):
    frame = pd.DataFrame({"day": DAYS, "y_true": TRUTH, "y_score": SCORES})[::3]
    flagged_in_november = (frame.y_score[frame.day.dt.month == 11] >= 0.5).mean()
    if spelling == "xlsx":
        frame.to_excel("d.xlsx", index=False)
        arguments = ["d.xlsx"]
    elif spelling == "parquet":
        pl.DataFrame({column: frame[column].to_numpy() for column in frame}).write_parquet("d.parquet")
        arguments = ["d.parquet"]
    elif spelling == "stream":
        frame.to_csv("d.csv", index=False)
        arguments = ["d.csv", "--stream"]
    else:
        frame.assign(day=frame.day.dt.strftime(spelling)).to_csv("d.csv", index=False)
        arguments = ["d.csv"]

    content = metrics(*arguments, "--time", "day")
    assert content["groups"][0]["names"] == [f"2025-{month:02}" for month in range(1, 13)]
    assert value(content, "alert_rate", by="day", group="2025-11") == pytest.approx(flagged_in_november)


@pytest.mark.parametrize(
    ("time", "first"),
    [
        ([datetime.date(2025, 3, 1 + at % 20) for at in range(3650)], ["2025-03-01", "2025-03-02"]),
        (DAYS[:1000].to_numpy().repeat(4)[:3650], ["2025-W01", "2025-W02"]),
        (np.arange(3650) % 12 - 2, ["-2", "-1"]),
        (np.arange(3650), ["≤ 304", "(304, 608]"]),
    ],
)
def test_the_period_suits_the_span(time, first):
    content = evaluate(TRUTH, y_score=SCORES, time=time).to_dict()
    assert content["groups"][0]["names"][:2] == first
    assert estimate(content, "prevalence", by="time", group=first[0])["low"] > 0


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (["03/04/2025", "05/06/2025"], "day cannot be told from month"),
        (["13/04/2025", "04/13/2025"], "some have the day first"),
        (["2025-01-31", "2025-02-31"], "'2025-02-31' is no date"),
        (["2025-01-31", "2025-01-31"], "one day"),
        (["2025-01-31", "2025-02-01", ""], "missing"),
    ],
)
def test_dates_that_cannot_be_read(cells, words, write, refusal):
    data = write({"day": (cells * 30)[:60], "y_true": TRUTH[:60], "y_score": SCORES[:60]})
    assert words in refusal(data, "--time", "day")
