"""Browser tabs that serve one test after another."""

from contextlib import contextmanager

USUAL_VIEWPORT = {"width": 1280, "height": 720}


class Tabs:
    """Lends blank tabs. A used one has its fonts loaded and Vega compiled, and so opens a page sooner."""

    def __init__(self, browser):
        self._browser = browser
        self._spare = []

    @contextmanager
    def blank(self, viewport=USUAL_VIEWPORT, **settings):
        """Lend a tab. Settings other than the size hold for a tab's whole life, so with those it is used only once."""
        # In Firefox, a tab that has long been in use can stop getting events such as `blur` and `change`.
        if settings or self._browser.browser_type.name == "firefox":
            with self._browser.new_page(viewport=viewport, **settings) as page:
                yield page
            return
        page = self._spare.pop() if self._spare else self._browser.new_page()
        page.set_viewport_size(viewport)
        yield page
        forget(page)
        self._spare.append(page)


def forget(page):
    """Clear what a test may leave in a tab: the stored theme, the page, and the state of the mouse."""
    page.evaluate("location.protocol === 'about:' || localStorage.clear()")
    page.goto("about:blank")
    page.mouse.move(0, 0)
    page.mouse.up()
