"""What a reader does to a page."""

from playwright.sync_api import expect


def drawn(page, selector):
    page.locator(selector).scroll_into_view_if_needed()
    page.locator(f"{selector}[data-drawn] svg").wait_for()
    return page.locator(selector)


def open_all(page):
    """Open everything that folds away by script, for a test that only looks. `unfold` clicks."""
    page.locator("details").evaluate_all("each => each.forEach(details => details.open = true)")


def draw_all(page):
    open_all(page)
    # One call, because Playwright's own scrolling and polling cost as much as the drawing.
    missing = page.locator(".chart").evaluate_all(
        """async (charts) => {
            const isDrawn = (chart) => chart.querySelector("svg"), deadline = Date.now() + 60000;
            for (const chart of charts) {
                if (!isDrawn(chart)) chart.scrollIntoView({ behavior: "instant" });
                while (!isDrawn(chart) && Date.now() < deadline) await new Promise(requestAnimationFrame);
            }
            return charts.filter((chart) => !isDrawn(chart)).map((chart) => chart.className);
        }"""
    )
    assert missing == []


def lines(element, word):
    """How many lines a word inside this element takes."""
    return element.evaluate(
        """(element, word) => {
            const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT), range = new Range();
            while (walker.nextNode() && !walker.currentNode.data.includes(word));
            const start = walker.currentNode.data.indexOf(word);
            range.setStart(walker.currentNode, start);
            range.setEnd(walker.currentNode, start + word.length);
            return range.getClientRects().length;
        }""",
        word,
    )


def spots(chart, shares):
    """The places on the screen at these (across, up) shares of a chart's plotting area."""
    (box,) = chart.evaluate_all(
        """charts => charts.map((chart) => {
            const { top, bottom } = chart.getBoundingClientRect();
            if (top < 0 || bottom > innerHeight) chart.scrollIntoView({ block: "center", behavior: "instant" });
            return chart.querySelector(".role-frame > g > .background").getBoundingClientRect().toJSON();
        })"""
    )
    return [(box["x"] + across * box["width"], box["y"] + (1 - up) * box["height"]) for across, up in shares]


def spot(chart, across, up):
    return spots(chart, [(across, up)])[0]


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=4)
    page.mouse.up()


def tooltip(page):
    """The name in the tooltip, and its values by their titles."""
    # One call, because a locator takes several, and a test may read a hundred tooltips.
    (name,), titles, values = page.evaluate(
        """async () => {
            const shown = () => [...document.querySelectorAll("#tooltip")].find((box) => box.checkVisibility());
            const deadline = Date.now() + 30000;
            while (!shown() && Date.now() < deadline) await new Promise(requestAnimationFrame);
            if (!shown()) throw new Error("No tooltip is shown.");
            return ["b", "dt", "dd"].map((tag) => [...shown().querySelectorAll(tag)].map((part) => part.innerText));
        }"""
    )
    return name, dict(zip(titles, values, strict=True))


def number(text):
    return float(text.replace(",", "").replace("−", "-"))


def readings(page, model=0):
    """The numbers under the threshold slider."""
    return page.locator(f'#readings [data-model="{model}"] td').evaluate_all(
        "cells => Object.fromEntries(cells.map(cell => [cell.dataset.reading, cell.textContent]))"
    )


def type_into(field, text):
    """Click a field, and type over what it holds."""
    field.click()
    field.page.keyboard.press("ControlOrMeta+a")
    field.page.keyboard.press("Backspace")
    field.page.keyboard.type(text)


def pick(select, value=None, *, label=None):
    """Click a list open, go to an entry with the arrow keys, and take it."""
    options = select.evaluate("select => [...select.options].map(option => [option.value, option.text])")
    values, labels = zip(*options, strict=True)
    wanted = values.index(value) if label is None else labels.index(label)
    steps = wanted - values.index(select.input_value())
    # Firefox draws an open list outside the page, where no key reaches it. The arrows move a closed one too.
    stays_closed = select.page.context.browser.browser_type.name == "firefox"
    select.click(trial=stays_closed)
    select.focus()
    for _ in range(abs(steps)):
        select.page.keyboard.press("ArrowDown" if steps > 0 else "ArrowUp")
    if not stays_closed:
        select.page.keyboard.press("Enter")
    expect(select).to_have_value(values[wanted])


def unfold(page):
    """Click open everything that folds away."""
    while (closed := page.locator("details:not([open]) > summary:visible")).count():
        closed.first.click()


def covered_controls(page):
    """List the visible controls that a click at their centre would not reach, each with what it would hit."""
    return page.evaluate(
        """() => {
            const controls = "a[href], button, select, input, summary, .chart, th[data-class], td[data-class]";
            const brief = (element) => element?.outerHTML.slice(0, 80);
            const topAt = (control, inline) => {
                control.scrollIntoView({ block: "center", inline, behavior: "instant" });
                const { x, y, width, height } = control.getClientRects()[0];
                return document.elementFromPoint(x + width / 2, y + height / 2);
            };
            // A table's names stay put while it scrolls sideways, so a reader may have to scroll a cell clear of them.
            const isCovered = (control) => !["nearest", "end"].some((side) => control.contains(topAt(control, side)));
            const isForTheEye = (control) => control.checkVisibility() && !control.matches("#summary > h2 a");
            const visible = [...document.querySelectorAll(controls)].filter(isForTheEye);
            return visible.filter(isCovered).map((control) => [brief(control), brief(topAt(control, "end"))]);
        }"""
    )


def overflow(box):
    """How many pixels of a box's content lie beyond its side."""
    return box.evaluate("box => box.scrollWidth - box.clientWidth")
