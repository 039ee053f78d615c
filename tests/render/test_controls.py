"""The threshold, the costs, β and the class, in a browser; and the address that holds them."""

import numpy as np
import pandas as pd
import pytest
from browsing import drag, drawn, number, pick, readings, spot, tooltip, type_into
from helpers import EXAMPLES, binary, multiclass
from playwright.sync_api import expect
from sklearn import metrics as sk

import reportgen

CANCER = [
    (rows.truth == "malignant", rows.prob_malignant)
    for _, rows in pd.read_csv(EXAMPLES / "breast_cancer.csv").groupby("model", sort=False)
]
DIGITS = pd.read_csv(EXAMPLES / "digits.csv")


def check_readings(page, models, costs=(1, 5), beta=1):
    threshold = number(page.locator("#cut").input_value())
    for at, (truth, scores) in enumerate(models):
        tn, fp, fn, tp = sk.confusion_matrix(truth, scores >= threshold).ravel()
        expected = {"tp": tp, "fp": fp, "fn": fn, "tn": tn, "cost": costs[0] * fp + costs[1] * fn}
        expected["f"] = sk.fbeta_score(truth, scores >= threshold, beta=beta)
        shown = readings(page, at)
        assert {key: number(shown[key]) for key in expected} == pytest.approx(expected, abs=0.00051)


def least_cost(truth, scores, false_alarm, miss):
    fpr, tpr, _ = sk.roc_curve(truth, scores, drop_intermediate=False)
    return min(false_alarm * fpr * (truth == 0).sum() + miss * (1 - tpr) * (truth == 1).sum())


def test_dragging_clicking_and_typing_a_threshold(curves):
    chart = drawn(curves, ".chart.roc")
    marker = chart.locator('.mark-symbol path[fill="var(--m0)"]').last
    slider, seen = curves.locator("#slider"), {marker.get_attribute("transform")}

    def check():
        check_readings(curves, CANCER)
        for before in seen:
            expect(marker).not_to_have_attribute("transform", before)
        seen.add(marker.get_attribute("transform"))

    slider.scroll_into_view_if_needed()
    box = slider.bounding_box()
    drag(curves, *((box["x"] + share * box["width"], box["y"] + box["height"] / 2) for share in (0.5, 0.2)))
    check()
    curves.keyboard.press("PageUp")
    check()
    curves.mouse.click(*spot(chart, 0.02, 0.5))
    expect(curves.locator("#cut")).to_have_value(tooltip(curves)[1]["Threshold"])
    check()
    type_into(curves.locator("#cut"), "0.7123")
    check()


def test_typed_costs_find_the_cheapest_threshold(curves):
    for costs in ((1, 5), (2.5, 1), (1, 40)):
        type_into(curves.get_by_label("Cost of a false alarm"), str(costs[0]))
        type_into(curves.get_by_label("Cost of a miss"), str(costs[1]))
        for at, model in enumerate(CANCER):
            curves.locator(f'#best [data-model="{at}"] button').first.click()
            check_readings(curves, CANCER, costs)
            assert number(readings(curves, at)["cost"]) == pytest.approx(least_cost(*model, *costs))


def test_a_typed_cost_is_the_number_that_was_meant(curves):
    field = curves.get_by_label("Cost of a miss")
    meant = {"1,500": 1500, "1 500": 1500, "１，５００": 1500, "1,5": 1.5, "0,125": 0.125, "２。５": 2.5, "1e3": 1000}
    for text, cost in (meant | {"1,234,567,890.5": 1234567890.5}).items():
        type_into(field, text)
        assert field.evaluate("field => field.scrollWidth <= field.clientWidth"), text
        assert number(readings(curves)["cost"]) == pytest.approx(15 + 25 * cost, abs=0.051), text
        curves.keyboard.press("Enter")
        expect(field).to_have_value(str(cost))
        expect(curves.locator(".objection:visible")).to_have_count(0)


def test_an_unusable_number_is_met_with_the_one_in_use(cancer):
    objection = cancer.locator(".objection:visible")
    cases = [
        ("#cost-fn", "", "one number", "5"),
        ("#cost-fn", "-3", "from 0 to", "5"),
        ("#cost-fn", "0x10", "one number", "0"),
        ("#cost-fp", "10²", "one number", "10"),
        ("#cost-fp", "2,50,0", "one number", "2.5"),
        ("#cut", "7e77", "to 1e+15", "70000000"),
        ("#f_beta .beta", "0", "from 0.001 to", "1"),
    ]
    for selector, text, remedy, used in cases:
        field = cancer.locator(selector)
        type_into(field, text)
        cancer.keyboard.press("Tab")
        expect(objection).to_contain_text(remedy)
        expect(objection).to_contain_text(f"The page is using {used}.")
        field.click()
        cancer.keyboard.press("Escape")
        expect(field).to_have_value(used)
        expect(objection).to_have_count(0)


@pytest.mark.chromium_only("a double click")
def test_a_double_click_resets_the_zoom_and_keeps_the_threshold(curves):
    type_into(curves.locator("#cut"), "0.3")
    for kind in ("pr", "roc"):
        chart = drawn(curves, f".chart.{kind}")
        drag(curves, spot(chart, 0.1, 0.98), spot(chart, 0.9, 0.5))
        expect(curves.locator(".zoomed")).to_have_count(1)
        curves.mouse.dblclick(*spot(chart, 0.5, 0.9))
        expect(curves.locator(".zoomed")).to_have_count(0)
        expect(curves.locator("#cut")).to_have_value("0.3")


def test_a_saved_report_of_many_rows_has_every_best_threshold(visit):
    truth, scores = binary(0, rows=100_000, share=0.004, skill=3)
    reportgen.evaluate(truth, y_score=scores).save("first")
    page = visit(reportgen.load("first").save("again", sections="curves"))
    for miss in (3, 70, 900):
        type_into(page.get_by_label("Cost of a miss"), str(miss))
        page.locator("#best button").first.click()
        check_readings(page, [(truth, scores)], (1, miss))
        assert number(readings(page)["cost"]) == pytest.approx(least_cost(truth, scores, 1, miss))
    # The stops are swept by script, since a key for each of them takes half a minute.
    recalls = page.locator("#slider").evaluate(
        """slider => Array.from({ length: Number(slider.max) + 1 }, (_, at) => {
            slider.value = at;
            slider.dispatchEvent(new Event("input"));
            return Number(document.querySelector('[data-reading="recall"]').textContent);
        })"""
    )
    assert np.abs(np.diff(recalls)).max() < 0.01


def test_a_typed_beta(cancer):
    type_into(cancer.locator("#f_beta input.beta"), "3")
    truth, scores = CANCER[0]
    expect(cancer.locator("#typed-f")).to_contain_text(f"logistic {sk.fbeta_score(truth, scores >= 0.5, beta=3):.3f}")
    check_readings(cancer, CANCER, beta=3)
    type_into(cancer.locator("#f_beta input.beta"), "many")
    expect(cancer.locator("#f_beta input.beta")).to_have_attribute("aria-invalid", "true")
    check_readings(cancer, CANCER, beta=3)


def check_digit(page, digit):
    truth, scores = DIGITS.y_true == digit, DIGITS[f"prob_{digit}"]
    for select in page.locator("select.classes").all():
        expect(select).to_have_value(str(digit))
    expect(page.locator("#classes .chosen").first).to_have_text(str(digit))
    expect(drawn(page, ".chart.pr")).to_have_attribute("data-drawn", str(digit))
    expect(page.locator("#curves .shows").first).to_contain_text(f"{sk.average_precision_score(truth, scores):.3f}")
    check_readings(page, [(truth, scores)], (1, 1))


def test_the_address_restores_the_view(digits, visit):
    digits.locator("#classes .rows th").nth(3).click()
    check_digit(digits, 3)
    pick(digits.locator("#curves select"), label="4")
    digits.get_by_text("A threshold for one class").click()
    type_into(digits.locator("#cut"), "0.25")
    digits.get_by_label("Log axis").check()
    linked = visit(digits.url, allowed=digits.url.partition("#")[0])
    digits.reload()
    for page in (digits, linked):
        check_digit(page, 4)
        expect(page.locator("#cut")).to_have_value("0.25")
        expect(drawn(page, ".chart.roc")).to_contain_text("log scale")
    for _ in range(3):
        digits.go_back()
    check_digit(digits, 3)
    expect(digits.locator("#cut")).to_have_value("0.5")
    expect(digits.get_by_label("Log axis")).not_to_be_checked()


def test_nonsense_in_the_address_gives_the_first_view(digits, visit):
    before = readings(digits)
    page = visit(f"{digits.url}#x&class=<b>&t=a&fp=-1&beta=0&roc=9,1&model=7&cells=?&metric=x", allowed=digits.url)
    drawn(page, ".chart.roc")
    assert readings(page) == before


def test_any_of_a_hundred_classes_shows_what_it_is_confused_with(visit):
    truth, scores = multiclass(0, rows=4000, classes=100, skill=3.5)
    matrix = sk.confusion_matrix(truth, scores.argmax(axis=1))
    f1 = sk.f1_score(truth, scores.argmax(axis=1), average=None)
    page = visit(reportgen.evaluate(truth, y_score=scores).save(sections=["summary", "matrix"]))
    expect(page.locator(".verdict")).to_contain_text(f"weakest on “{f1.argmin()}”")
    for label in (f1.argmin(), f1.argsort()[60]):
        expect(page.locator(".matrix tbody .chosen")).to_have_count(1)
        pick(page.locator("#matrix select.classes"), str(label))
        shown = page.locator(".matrix tbody [data-class]").evaluate_all(
            "each => each.map(e => Number(e.dataset.class))"
        )
        cells = page.locator(".matrix tbody tr:not(.margin) td:not(.margin)").all_inner_texts()
        assert label in shown
        assert [int(cell or 0) for cell in cells] == matrix[np.ix_(shown, shown)].ravel().tolist()
        halves = page.locator(".of-class").inner_text().split(" takes in ")
        for half, counts in zip(halves, (matrix[label], matrix[:, label]), strict=True):
            other = np.where(np.arange(100) == label, 0, counts).argmax()
            assert f"“{other}” ({counts[other]})" in half


def test_the_controls_work_in_a_notebook(three_models, visit, write, tmp_path):
    # A notebook's page names its encoding. Without one the browser guesses, and the script's hash may then fail.
    page = visit(tmp_path / write(f"<meta charset=utf-8>{three_models._repr_html_()}", "cell.html"))
    frame = page.frame_locator("iframe")
    type_into(frame.locator("#cut"), "0.9")
    truth, scores = CANCER[0]
    expect(frame.locator('[data-reading="tp"]').first).to_have_text(str((truth & (scores >= 0.9)).sum()))
