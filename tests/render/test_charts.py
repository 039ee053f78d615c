"""Reading, zooming and saving the charts, in a browser."""

import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from browsing import drag, draw_all, drawn, number, spot, spots, tooltip
from helpers import EXAMPLES, binary, multiclass, multilabel, scores_for
from playwright.sync_api import expect
from sklearn import metrics as sk

import reportgen

CANCER = pd.read_csv(EXAMPLES / "breast_cancer.csv")
LINES = '.mark-line path[stroke^="var"]'


def check_point(page):
    """The threshold shown must give the counts shown. Returns the model and its rates."""
    model, shown = tooltip(page)
    rows = CANCER[CANCER.model == model]
    _, fp, _, tp = sk.confusion_matrix(
        rows.truth == "malignant", rows.prob_malignant >= number(shown["Threshold"])
    ).ravel()
    assert (number(shown["TP"]), number(shown["FP"])) == (tp, fp)
    assert number(shown["Recall"]) == pytest.approx(tp / 212, abs=0.00051)
    return model, fp / 357, tp / 212


def x_labels(chart):
    axis = chart.locator(".role-axis-label").first
    return [number(text) for text in axis.locator("text").all_text_contents()]


@pytest.mark.parametrize("kind", ["pr", "roc"])
def test_hovering_anywhere_names_a_model_and_marks_one_point(kind, curves):
    chart, named = drawn(curves, f".chart.{kind}"), set()
    for place in spots(chart, np.random.default_rng(0).random((25, 2))):
        curves.mouse.move(*place)
        named.add(check_point(curves)[0])
        assert curves.locator(".point").filter(visible=True).count() == 1
    assert len(named) > 1
    curves.mouse.move(5, 5)
    expect(curves.locator("#tooltip")).to_be_hidden()


def places_on_one_line(chart):
    """List (model, x, y) along the lines as the browser draws them, wherever no other line is near."""
    chart.scroll_into_view_if_needed()
    traced = chart.locator(LINES).evaluate_all(
        """paths => paths.map(path => {
            const length = path.getTotalLength(), toScreen = path.getScreenCTM();
            const at = (step) => path.getPointAtLength(length * step / 400).matrixTransform(toScreen);
            const points = Array.from({ length: 401 }, (_, step) => at(step));
            return [path.getAttribute("stroke"), points.map(({ x, y }) => [x, y])];
        })"""
    )
    places = []
    for stroke, points in traced:
        others = np.concatenate([line for other, line in traced if other != stroke])
        apart = [point for point in points if np.hypot(*(others - point).T).min() > 4]
        model = CANCER.model.unique()[int(re.search(r"\d+", stroke)[0])]
        places += [(model, *point) for point in apart[:: len(apart) // 8 + 1]]
    return places


def test_hovering_on_a_line_names_its_model(cancer):
    for kind in ("pr", "roc", "reliability"):
        places = places_on_one_line(drawn(cancer, f".chart.{kind}"))
        assert len(places) > 4
        for model, x, y in places:
            cancer.mouse.move(x, y)
            assert cancer.locator("#tooltip b").inner_text() == model, kind


def test_the_mark_is_on_the_point_that_is_read(curves):
    chart = drawn(curves, ".chart.roc")
    curves.mouse.move(*spot(chart, 0.3, 0.7))
    _, fpr, recall = check_point(curves)
    box = chart.locator(".point").bounding_box()
    assert (box["x"] + 7, box["y"] + 7) == pytest.approx(spot(chart, fpr, recall), abs=7)


def test_the_keys_go_along_a_line_and_between_lines(curves):
    drawn(curves, ".chart.roc").focus()
    seen = []
    for key in ("ArrowRight", "ArrowRight", "End", "ArrowDown"):
        curves.keyboard.press(key)
        seen.append(check_point(curves))
    assert seen[0] < seen[1] < seen[2] == ("logistic", 1, 1)
    assert seen[3][0] == "forest"
    curves.keyboard.press("Enter")
    expect(curves.locator("#cut")).to_have_value(tooltip(curves)[1]["Threshold"])


@pytest.mark.chromium_only("touch")
def test_a_tap_reads_a_point(cancer_page, visit):
    page = visit(cancer_page, viewport={"width": 375, "height": 700}, has_touch=True)
    page.touchscreen.tap(*spot(drawn(page, ".chart.pr"), 0.9, 0.8))
    check_point(page)
    box = page.locator("#tooltip").bounding_box()
    assert 0 <= box["x"] <= 375 - box["width"]


def test_zooming_panning_and_resetting(curves):
    chart = drawn(curves, ".chart.roc")
    drag(curves, spot(chart, 0.005, 0.99), spot(chart, 0.07, 0.7))
    expect(chart.locator(".role-axis-label").first).not_to_contain_text("0.8")
    assert 0.03 < max(x_labels(chart)) < 0.07
    curves.mouse.move(*spot(chart, 0.5, 0.5))
    assert check_point(curves)[1] < 0.07
    drag(curves, spot(chart, 0.9, 0.5), spot(chart, 0.1, 0.5))
    expect(chart.locator(".role-axis-label").first).not_to_contain_text("0.02")
    assert min(x_labels(chart)) > 0.03
    curves.get_by_role("button", name="Reset the zoom").last.click()
    expect(chart.locator(".role-axis-label").first).to_contain_text("1.0")
    curves.get_by_role("button", name="Zoom in").last.click()
    expect(chart.locator(".role-axis-label").first).not_to_contain_text("0.8")
    assert max(x_labels(chart)) == 0.5


def test_a_log_axis_is_true_among_the_first_false_alarms(visit):
    truth, scores = binary(0, rows=200_000, share=0.05, skill=2.5)
    page = visit(reportgen.evaluate(truth, y_score=scores).save(sections="curves"))
    page.get_by_label("Log axis").check()
    chart = drawn(page, ".chart.roc")
    expect(chart).to_contain_text("log scale")
    page.mouse.move(*spot(chart, 0.33, 0.08))
    shown = tooltip(page)[1]
    flagged = scores >= number(shown["Threshold"])
    assert (number(shown["TP"]), number(shown["FP"])) == (flagged[truth == 1].sum(), flagged[truth == 0].sum())
    assert 4 < number(shown["FP"]) < 60


def test_bands_come_on_request(curves):
    bands = drawn(curves, ".chart.roc").locator(".mark-area path[d]")
    expect(bands).to_have_count(0)
    curves.get_by_label("95% bands").check()
    expect(bands).to_have_count(3)
    expect(curves.locator("#band-key")).to_contain_text("pointwise")


def test_the_legend_hides_a_model_everywhere(cancer):
    lines = drawn(cancer, ".chart.roc").locator(LINES)
    expect(lines).to_have_count(3)
    cancer.locator("#curves .legend button", has_text="forest").click()
    expect(lines).to_have_count(2)
    expect(drawn(cancer, ".chart.f_beta").locator(LINES)).to_have_count(2)


@pytest.fixture
def saved(downloads):
    """Press a figure's button, and return the file. The folder is watched, since Firefox's event names no file."""

    def saved(page, figure, kind):
        before = set(downloads.iterdir())
        page.locator(f'{figure} [data-save="{kind}"]').first.click()
        for _ in range(600):
            for file in set(downloads.iterdir()) - before:
                is_finished = file.suffix not in (".part", ".crdownload")
                if is_finished and file.stat().st_size:
                    return file.read_bytes()
            page.wait_for_timeout(50)
        pytest.fail("Nothing was saved.")

    return saved


def text_of(svg):
    assert b"var(--" not in svg
    return " ".join(" ".join(ElementTree.fromstring(svg).itertext()).split())


def test_a_saved_chart_stands_alone(curves, saved):
    text = text_of(saved(curves, "#curves figure", "SVG"))
    assert "Precision–recall: “malignant”" in text
    assert "The dashed line is chance" in text
    for model, rows in CANCER.groupby("model"):
        folds = [fold for _, fold in rows.groupby("fold")]
        areas = [sk.average_precision_score(fold.truth == "malignant", fold.prob_malignant) for fold in folds]
        assert f"{model} · mean AP over 5 folds {sum(areas) / 5:.3f}" in text
    assert saved(curves, "#curves figure", "PNG").startswith(b"\x89PNG")


def test_no_caption_speaks_of_a_hidden_model(cancer, saved):
    captions = cancer.locator("figure:has(.chart:not(.leaders, .forest, .histogram)) .shows")
    assert sum("logistic" in caption for caption in captions.all_text_contents()) >= 5
    cancer.locator("#groups .legend button", has_text="logistic").first.click()
    assert [caption for caption in captions.all_text_contents() if "logistic" in caption] == []
    expect(cancer.locator("#curves .shows").first).to_contain_text(re.compile(r"forest \(mean AP .*\) and tree"))

    text = text_of(saved(cancer, "#groups figure", "SVG"))
    caption = cancer.locator("#groups .shows").first.inner_text()
    assert "forest" in caption and caption in text
    assert "logistic" not in text


def test_the_matrix_can_be_saved(cancer, saved):
    text = text_of(saved(cancer, "#matrix figure", "SVG"))
    assert "Confusion matrix (folds pooled): logistic" in text
    assert re.search(r"malignant 187 TP 25 FN .* benign 15 FP 342 TN", text)
    assert saved(cancer, "#matrix figure", "PNG").startswith(b"\x89PNG")


def chinese_reports():
    truth, _ = binary(0, rows=360)
    models = {name: scores_for(truth, at, 1 + at / 2) for at, name in enumerate("甲乙丙")}
    groups = np.array(list("子丑寅卯辰巳"))[np.arange(360) % 6]
    yield {"y_true": truth, "y_score": models, "fold": groups, "target": "recall>=0.9", "cost_fn": 3}
    yield {"y_true": truth, "y_score": models, "dataset": groups}
    truth, scores = multiclass(0)
    yield {"y_true": truth, "y_score": {"甲": scores, "乙": scores[::-1]}, "champion": "甲"}
    truth, scores = multilabel(0)
    yield {"y_true": truth, "y_score": scores}


# Names of people and of metrics, and the program's own.
LATIN = set(
    "reportgen scikit learn python delong mcnemar wilson dirichlet newcombe mover holm nadeau bengio agresti "  # noqa: SIM905
    "wilcoxon hodges lehmann nemenyi friedman kappa brier logit tango evaluate model recall true score svgpng "
    "bayle fold dataset".split()
)


@pytest.mark.parametrize("arguments", list(chinese_reports()))
def test_a_chinese_report_has_no_english_and_nothing_undefined(arguments, visit):
    page = visit(reportgen.evaluate(**arguments, lang="zh").save())
    draw_all(page)
    texts = []
    for chart in page.locator(".chart").all():
        for place in spots(chart, [(0.1, 0.1), (0.6, 0.6), (0.95, 0.95)]):
            page.mouse.move(*place)
            name, values = tooltip(page)
            assert values
            texts += [name, *values, *values.values()]
    labels = page.locator(".chart").evaluate_all("each => each.map(chart => chart.ariaLabel)")
    assert all(re.search("[\u4e00-\u9fff]", label) for label in labels)
    page.locator("code").evaluate_all("each => each.forEach(code => code.remove())")
    texts.append(page.locator("body").inner_text())
    texts += page.locator("[aria-label], [title]").evaluate_all("each => each.map(e => e.ariaLabel + ' ' + e.title)")
    words = set(re.findall("[a-z]{4,}|nan", " ".join(texts).replace("null ", "").lower()))
    assert words - LATIN == set()
