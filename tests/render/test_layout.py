"""Where things lie on the page, on a desk and on a phone."""

import numpy as np
import pytest
from browsing import covered_controls, open_all, overflow, unfold
from helpers import EXAMPLES, multiclass

import reportgen
from reportgen.render.wording.names import Names

DESK, PHONE = ({"width": width, "height": 700} for width in (1200, 375))
KINDS = ("alpha", "beta", "gamma", "delta", "epsilon", "zeta")
LONG_CLASSES = np.array([f"support/billing/refund_request_for_a_duplicate_charge_{kind}_variant" for kind in KINDS])
LONG_MODEL = "distilbert_base_uncased_finetuned_on_tickets"


@pytest.fixture(scope="module")
def pages(cancer_page, digits_page, tmp_path_factory):
    truth, scores = multiclass(0, classes=6)
    two_models = {LONG_MODEL: scores, "other": 0.7 * scores + 0.3 * scores[::-1]}
    tags = [["B-PER", "O", "B-LOC"], ["B-LOC", "I-LOC", "O"]] * 15
    judged = EXAMPLES / "judge" / "responses.csv"
    reports = {
        "chinese": reportgen.evaluate_files(EXAMPLES / "screening.csv", cost_fn=5, target="recall>=0.9", lang="zh"),
        "long names": reportgen.evaluate(LONG_CLASSES[truth], y_score=two_models, classes=LONG_CLASSES, lang="zh"),
        "entities": reportgen.evaluate(tags, y_pred=[["O"] * 3] * 5 + tags[5:]),
        "answers": reportgen.evaluate_files(judged, rater=["r1", "r2", "r3"], positive="fail"),
    }
    saved = {name: report.save(tmp_path_factory.mktemp("layout")) for name, report in reports.items()}
    return saved | {"binary": cancer_page, "digits": digits_page}


def broken_headings(page):
    """List the headings that break within a word."""
    return page.locator("thead th:visible, .margin th:visible").evaluate_all(
        r"""headings => headings.filter((heading) => {
            if (heading.closest("thead")?.offsetWidth === 1 || heading.offsetHeight < 8) return false; // unseen
            const walker = document.createTreeWalker(heading, NodeFilter.SHOW_TEXT), range = new Range();
            while (walker.nextNode()) {
                for (const word of walker.currentNode.data.matchAll(/\p{L}{2,}/gu)) {
                    range.setStart(walker.currentNode, word.index);
                    range.setEnd(walker.currentNode, word.index + word[0].length);
                    if (range.getClientRects().length > 1) return true;
                }
            }
        }).map((heading) => heading.textContent)"""
    )


@pytest.mark.parametrize("name", ["binary", "chinese", "digits", "long names", "entities", "answers"])
def test_controls_can_be_reached_and_what_decides_is_in_view(name, pages, visit):
    page = visit(pages[name], viewport=DESK)
    unfold(page)
    for size in (DESK, PHONE):
        page.set_viewport_size(size)
        assert covered_controls(page) == []
        assert broken_headings(page) == []
        for box in page.locator("#threshold .scroll:visible, .aside .scroll:visible").all():
            assert overflow(box) <= 1, (size, box.get_attribute("aria-label"))


def test_a_long_name_starts_beside_its_mark(pages, visit):
    page = visit(pages["long names"], viewport=DESK)
    open_all(page)
    for size in (DESK, PHONE):
        page.set_viewport_size(size)
        drops = page.locator("tbody :is(th, td):has(.mark):visible", has_text=LONG_MODEL).evaluate_all(
            """cells => cells.map((cell) => {
                const mark = cell.querySelector(".mark"), range = new Range();
                range.selectNode(mark.nextSibling);
                return range.getClientRects()[0].top - mark.getBoundingClientRect().top;
            })"""
        )
        assert len(drops) > 3
        assert max(map(abs, drops)) < 6


@pytest.mark.parametrize("most", [14, 24, 60])
@pytest.mark.parametrize("ending", ["", " / other products" * 5, "其他" * 30])
def test_names_that_look_alike_get_one_ellipsis_and_keep_what_differs(most, ending):
    names = [f"{name}{ending}" for name in LONG_CLASSES]
    short_forms = [Names(names)(name, most) for name in names]
    assert [form.count("…") for form in short_forms] == [1] * len(names)
    assert len(set(short_forms)) == len(names)
    assert max(map(len, short_forms)) <= most
