"""How numbers are printed, in Python and by the page's script."""

import random
from decimal import ROUND_HALF_UP, Decimal

import pytest
from helpers import ROOT

import reportgen
from reportgen.words import numbers


def awkward_values():
    """Return ordinary values of every size, halves, and values near 0 and near 1, each with both signs."""
    draw = random.Random(0)
    values = [0.0, 1.0, 0.0625, 0.1235, 0.285, 1.005, 9.995, 999.95, 1234567.25, 1e-13, 1e15]
    for _ in range(300):
        half = float(f"{draw.randrange(10 ** draw.randint(1, 6))}5e-{draw.randint(1, 7)}")
        tiny = draw.choice([draw.random(), 0.5]) * 10.0 ** -draw.randint(2, 10)
        ratio = draw.randint(0, 160) / draw.choice([16, 80, 160, 2000])
        ordinary = draw.random() * 10.0 ** draw.randint(-6, 7)
        values += [half, half * (1 - 2e-16), tiny, 1 - tiny, ratio, ordinary]
    return values + [-value for value in values if value]


VALUES = awkward_values()


def test_rounding_fakes_nothing():
    decimals = {0.9996: ">0.999", 1: "1.000", 0.0004: "<0.001", 0: "0.000", -0.25: "−0.250"}
    assert {value: numbers.decimal(value) for value in decimals} == decimals
    assert [numbers.p_value(p, 0.05) for p in (0.04996, 0.5, 1e-9)] == ["0.04996", "0.500", "<0.001"]
    thresholds = {(0.75359, 4): "0.7535", (0.99999951, 7): "0.9999995", (-2.00001, 4): "−2.0001"}
    assert {pair: numbers.threshold(*pair) for pair in thresholds} == thresholds
    assert numbers.decimal(-0.0004) == "−0.0004"
    assert (numbers.percent(0.9999), numbers.difference(0.00004)) == (">99.9%", "+0.00004")


def test_a_half_goes_away_from_zero():
    assert [numbers.fixed(value, 3) for value in (0.0625, 0.1235, -0.0625)] == ["0.063", "0.124", "-0.063"]
    assert numbers.decimal(0.0625) == "0.063"
    assert numbers.difference(-0.0625) == "−0.063"
    assert numbers.interval(0.0625, 0.3125, 3) == "[0.063, 0.313]"
    assert numbers.p_value(0.0625, 0.05) == "0.063"
    assert numbers.percent(0.285, 0) == "29%"
    assert numbers.amount(1234.25) == "1,234.3"
    assert numbers.significant(0.125, 2) == "0.13"
    assert numbers.scientific(1.25e-5) == "1.3e-05"


@pytest.mark.parametrize("digits", [0, 1, 3, 6])
def test_fixed_rounds_the_shortest_decimal_form(digits):
    last_place = Decimal(10) ** -digits
    expected = [f"{Decimal(repr(value)).quantize(last_place, ROUND_HALF_UP):f}" for value in VALUES]
    assert [numbers.fixed(value, digits) for value in VALUES] == expected


def test_the_script_prints_what_python_prints(visit):
    page = visit("about:blank")
    page.add_script_tag(content=(ROOT / "templates" / "scripts" / "numbers.js").read_text(encoding="utf-8"))
    calls = [("exact",), ("amount",), ("percent", 0), ("percent", 1), ("significant", 3), ("difference", 3)]
    calls += [("fixed", 0), ("fixed", 2), ("decimal", 2), ("decimal", 3), ("decimal", 4), ("decimal", 6)]
    for name, *digits in calls:
        format_all = f"([values, digits]) => JSON.parse(values).map((value) => {name}(value, ...digits))"
        by_script = page.evaluate(f"(given) => ({format_all})(given).join(' ')", [str(VALUES), digits]).split()
        in_python = [getattr(numbers, name)(value, *digits) for value in VALUES]
        disagreements = [texts for texts in zip(VALUES, by_script, in_python, strict=True) if texts[1] != texts[2]]
        assert disagreements == [], name


def test_a_table_a_tooltip_and_the_threshold_readings_show_a_half_alike(visit):
    truth = [1] * 16 + [0] * 16
    scores = [0.9] + [0.3] * 15 + [0.1] * 16  # At the threshold 0.5, recall is 1/16 = 0.0625.
    page = visit(reportgen.evaluate(truth, y_score=scores).save())
    assert "0.063" in page.locator("#summary table").first.inner_text()
    assert page.locator('#readings [data-reading="recall"]').inner_text() == "0.063"
    chart = page.locator(".chart.pr")
    chart.scroll_into_view_if_needed()
    page.wait_for_selector(".chart.pr[data-drawn]")
    chart.press("Home")
    assert "0.063" in page.locator("#tooltip dd").all_inner_texts()
