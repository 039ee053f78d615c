"""A tour of the controls in WebKit, which Playwright cannot drive as Debian builds it. Run by `make test-browsers`."""

import re

import pandas as pd
import pytest
from browsing import number
from helpers import EXAMPLES, program
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait
from sklearn import metrics as sk

import reportgen

pytestmark = pytest.mark.webkit
CANCER = pd.read_csv(EXAMPLES / "breast_cancer.csv")


class Tab:
    """A page, with what a reader does to it."""

    def __init__(self, driver):
        self.driver = driver

    def open(self, address):
        self.driver.get("about:blank")
        self.driver.get(address)
        self.driver.execute_script(
            "window.faults = []; addEventListener('error', (event) => faults.push(event.message));"
            "addEventListener('unhandledrejection', (event) => faults.push(String(event.reason)));"
        )

    def until(self, condition):
        return WebDriverWait(self.driver, 20, poll_frequency=0.1).until(lambda _: condition())

    def all(self, selector):
        return [each for each in self.driver.find_elements(By.CSS_SELECTOR, selector) if each.is_displayed()]

    def find(self, selector, index=0):
        element = self.until(lambda: self.all(selector))[index]
        self.driver.execute_script("arguments[0].scrollIntoView({ block: 'center', behavior: 'instant' })", element)
        return element

    def gesture(self):
        return ActionChains(self.driver, duration=50)

    def click(self, selector, index=0):
        self.gesture().click(self.find(selector, index)).perform()

    def type_into(self, selector, text):
        self.click(selector)
        self.press_with_control("a")
        self.gesture().send_keys(text).perform()

    def press_with_control(self, key):
        self.gesture().key_down(Keys.CONTROL).send_keys(key).key_up(Keys.CONTROL).perform()

    def chart(self, kind):
        self.find(f".chart.{kind}")
        return self.find(f".chart.{kind}[data-drawn] svg")

    def reading(self, name):
        return number(self.find(f'#readings [data-reading="{name}"]').text)


@pytest.fixture(scope="module")
def webkit():
    service = webdriver.WebKitGTKService(program("WebKitWebDriver", remedy="sudo apt install webkit2gtk-driver"))
    with webdriver.WebKitGTK(service=service) as driver:
        driver.set_window_size(1200, 950)
        yield driver


@pytest.fixture
def tab(webkit):
    yield Tab(webkit)
    assert webkit.execute_script("return faults") == []


@pytest.fixture
def cancer(tab, three_models):
    tab.open(three_models.save().resolve().as_uri())
    return tab


def counts(model, threshold):
    """Return the false alarms, the misses and the hits."""
    rows = CANCER[CANCER.model == model]
    return tuple(sk.confusion_matrix(rows.truth == "malignant", rows.prob_malignant >= threshold).ravel()[1:])


def test_every_chart_is_drawn(cancer):
    while closed := cancer.all("details:not([open]) > summary"):
        cancer.click("details:not([open]) > summary")
        assert closed[0].find_element(By.XPATH, "..").get_property("open")
    charts = range(len(cancer.all(".chart")))
    for index in charts:
        chart = cancer.find(".chart", index)
        cancer.until(lambda chart=chart: chart.find_elements(By.CSS_SELECTOR, "svg path"))
    assert len(charts) > 5


def test_a_typed_threshold_and_cost_outlast_a_zoom_and_its_reset(cancer):
    cancer.type_into("#cut", "0.7")
    cancer.type_into("#cost-fn", "1,500")
    false_alarms, misses, hits = counts("logistic", 0.7)
    assert (cancer.reading("tp"), cancer.reading("cost")) == (hits, false_alarms + 1500 * misses)

    drag = cancer.gesture().move_to_element_with_offset(cancer.chart("roc"), -100, -100).click_and_hold()
    drag.move_by_offset(40, 40).move_by_offset(40, 40).release().perform()
    cancer.until(lambda: "1.0" not in cancer.chart("roc").text)
    cancer.gesture().double_click(cancer.chart("roc")).perform()
    cancer.until(lambda: cancer.chart("roc").text.count("1.0") == 2)
    assert (cancer.find("#cut").get_property("value"), cancer.reading("tp")) == ("0.7", hits)


def test_the_slider_follows_the_keys(cancer):
    cancer.click("#slider")
    cancer.gesture().send_keys(Keys.ARROW_LEFT * 30).perform()
    threshold = number(cancer.find("#cut").get_property("value"))
    assert threshold != 0.5
    assert tuple(map(cancer.reading, ("fp", "fn", "tp"))) == counts("logistic", threshold)


def test_hovering_reads_a_point(cancer):
    cancer.gesture().move_to_element_with_offset(cancer.chart("pr"), 100, -80).move_by_offset(2, 2).perform()
    cancer.until(lambda: cancer.all("#tooltip"))
    (model,), titles, values = ([each.text for each in cancer.all(f"#tooltip {tag}")] for tag in ("b", "dt", "dd"))
    shown = dict(zip(titles, values, strict=True))
    false_alarms, _, hits = counts(model, number(shown["Threshold"]))
    assert (number(shown["FP"]), number(shown["TP"])) == (false_alarms, hits)


def test_a_cell_lists_its_rows_and_the_address_brings_them_back(cancer):
    false_alarms, _, _ = counts("logistic", 0.5)
    cancer.click("#matrix td[data-n]", 2)
    listed = [row.text for row in cancer.until(lambda: cancer.all("#matrix .browser li"))]
    assert re.search(rf"\b{false_alarms} rows", cancer.find("#matrix .browser [role=status]").text)
    cancer.open(cancer.driver.current_url)
    assert [row.text for row in cancer.until(lambda: cancer.all("#matrix .browser li"))] == listed


def test_a_table_is_copied(cancer):
    cancer.gesture().move_to_element(cancer.find(".headlines")).perform()
    cancer.click(".headlines button.copy")
    cancer.driver.execute_script("document.querySelector('main').prepend(document.createElement('textarea'))")
    cancer.click("textarea")
    cancer.press_with_control("v")
    rows = cancer.until(lambda: cancer.find("textarea").get_property("value")).split("\n")
    assert [row.split("\t")[0] for row in rows[1:4]] == ["logistic", "forest", "tree"]


def test_a_class_is_chosen_and_the_theme_changes(tab):
    digits = pd.read_csv(EXAMPLES / "digits.csv")
    tab.open(reportgen.evaluate_files(EXAMPLES / "digits.csv").save().resolve().as_uri())
    tab.click('#classes th[data-class="3"]')
    area = sk.average_precision_score(digits.y_true == 3, digits.prob_3)
    tab.chart("pr")
    tab.until(lambda: f"{area:.3f}" in tab.find("#curves .shows").text)
    light = tab.find("body").value_of_css_property("background-color")
    tab.click("#theme")
    assert tab.find("body").value_of_css_property("background-color") != light
