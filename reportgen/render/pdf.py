"""The PDF: the page's sections, with vector charts, typeset by WeasyPrint."""

import hashlib
import io
import json
import logging
import re
import shutil
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from reportgen.errors import EnvironmentProblem, InputError
from reportgen.options.output import PresentationOptions
from reportgen.ownership.marks import PDF_ID
from reportgen.render.charts import vega
from reportgen.render.charts.drawing import Drawings, Specs, draw, drawing_meanwhile
from reportgen.render.charts.figure import Figure
from reportgen.render.page import report_values
from reportgen.render.templating import Templates
from reportgen.render.view import Published, View
from reportgen.results.records import Results
from reportgen.words.messages import joined, message

_MOST_LISTED_CHARACTERS = 20
_CHART_SCHEME = "chart:"
# stdout, WeasyPrint's log and Pango's fonts are each one for the whole process.
_ONE_AT_A_TIME = threading.RLock()


@cache
def load_weasyprint() -> Any:
    """Import WeasyPrint, or say how to install Pango."""
    try:
        # When it fails, it prints advice of its own.
        with _ONE_AT_A_TIME, redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            import weasyprint
    except (OSError, ImportError) as error:
        cause = str(error).partition(":")[0]
        raise EnvironmentProblem(message("render.no_pango", error=cause)) from error
    return weasyprint


class _MissingGlyphs(logging.Handler):
    """The characters that no font has. They print as boxes while the PDF's text stays right, so only the log tells."""

    def __init__(self) -> None:
        super().__init__()
        self.characters: dict[str, None] = {}  # each once, in order

    def emit(self, record: logging.LogRecord) -> None:
        """Collect the character that a warning names."""
        warning = record.getMessage()
        if ".notdef" not in warning:
            return
        if code_point := re.search(r"U\+([0-9A-F]{1,6})\)$", warning):
            self.characters[chr(int(code_point[1], 16))] = None


@contextmanager
def _watch_glyphs() -> Iterator[_MissingGlyphs]:
    """Take over WeasyPrint's log until the block ends, to learn which characters it could not draw."""
    logger = logging.getLogger("weasyprint")
    handler = _MissingGlyphs()
    level = logger.level
    propagates = logger.propagate
    logger.addHandler(handler)
    logger.setLevel(logging.WARNING)
    logger.propagate = False
    try:
        yield handler
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
        logger.propagate = propagates


class _Font(NamedTuple):
    """The user's font."""

    family: str
    address: str  # by which the style sheet asks for it
    content: bytes
    folder: str  # It holds a copy, since vl-convert takes fonts by the folder.


@contextmanager
def _read_font(location: str | None) -> Iterator[_Font | None]:
    """Read the user's font, and keep a copy in a folder until the block ends."""
    if location is None:
        yield None
        return
    from fontTools.ttLib import TTFont

    try:
        content = Path(location).read_bytes()
        name_table = TTFont(io.BytesIO(content), fontNumber=0)["name"]
        family = re.sub(r"[^\w -]", "", name_table.getBestFamilyName())
    except Exception as error:  # fontTools raises many kinds
        raise InputError(message("render.not_a_font", location=location, error=error)) from None
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        shutil.copy(location, folder)
        yield _Font(family, address=f"font:{hashlib.sha256(content).hexdigest()}", content=content, folder=folder)


def _print_html(
    view: View, options: PresentationOptions, published: Published | None, font: _Font | None
) -> tuple[str, Specs]:
    """Render the report as HTML for print. Also return its charts, by the addresses at which it asks for them."""
    families = [*vega.FONTS, "sans-serif"]
    if font:
        families.insert(0, font.family)
    specs: Specs = {}

    def chart_address(figure: Figure, width: int) -> str:
        spec = vega.filled(figure, view.store, view.say.code)
        spec |= {"width": width, "height": figure.height}
        spec["config"]["font"] = ", ".join(families)
        address = _CHART_SCHEME + hashlib.sha256(json.dumps(spec).encode()).hexdigest()
        specs[address] = spec
        return address

    values = report_values(view, published) | {"draw": chart_address, "font": font, "fonts": vega.FONTS}
    return Templates(options.templates).render("print.html", **values), specs


@contextmanager
def _drawing(specs: Specs, font: _Font | None) -> Iterator[Callable[[], Drawings]]:
    """Yield a function that returns the drawn charts.

    Drawing takes about as long as WeasyPrint needs to load and to read the styles, so the two go side by side. Once
    WeasyPrint is loaded, there is no such wait, and a second process would cost more than it saves.
    """
    font_folder = font.folder if font else None
    if specs and "weasyprint" not in sys.modules:
        with drawing_meanwhile(specs, font_folder) as drawings:
            yield drawings
            drawings()  # WeasyPrint only logs a picture that failed. This raises the failure.
    else:
        drawn = draw(specs, font_folder)
        yield lambda: drawn


def _fetcher(font: _Font | None, drawings: Callable[[], Drawings]) -> Any:
    """Allow only data URLs, our charts, and the user's font. As a data URL, a Chinese font takes seconds to parse."""
    urls = load_weasyprint().urls

    class Fetcher(urls.URLFetcher):  # type: ignore[name-defined, misc]
        def fetch(self, url: str, headers: Any = None) -> Any:
            if font and url == font.address:
                return urls.URLFetcherResponse(url, font.content)
            if url.startswith(_CHART_SCHEME) and url in drawings():
                return urls.URLFetcherResponse(url, drawings()[url].encode(), {"Content-Type": "image/svg+xml"})
            return super().fetch(url, headers)

    return Fetcher(allowed_protocols={"data"})


def _typeset(html: str, fetcher: Any) -> bytes:
    """Turn HTML into a PDF, whose identifier marks it as ours and depends only on its content."""
    weasyprint = load_weasyprint()
    identifier = PDF_ID + hashlib.sha256(html.encode()).hexdigest()[:16].encode()
    document = weasyprint.HTML(string=html, url_fetcher=fetcher)
    font_config = weasyprint.text.fonts.FontConfiguration()
    content: bytes = document.write_pdf(font_config=font_config, pdf_identifier=identifier)
    return content


def _check_glyphs(view: View, missing: list[str]) -> list[str]:
    """Warn of the characters that no font has. A Chinese report without any Chinese font is refused."""
    if not missing:
        return []
    remedy = message("render.install_font")
    if view.say.code == "zh" and set(view.say("summary.title")) <= set(missing):
        raise EnvironmentProblem(joined(message("render.no_chinese_font"), remedy))
    shown = " ".join(missing[:_MOST_LISTED_CHARACTERS])
    if len(missing) > _MOST_LISTED_CHARACTERS:
        shown += " ..."
    return [joined(message("render.missing_glyphs", characters=shown), remedy)]


def render_pdf(
    results: Results,
    options: PresentationOptions,
    published: Published | None = None,
) -> tuple[bytes, list[str]]:
    """Return the PDF, and warnings for the user."""
    view = View(results, printed=True)
    with _ONE_AT_A_TIME, _read_font(options.font) as font:
        html, specs = _print_html(view, options, published, font)
        with _drawing(specs, font) as drawings:
            fetcher = _fetcher(font, drawings)
            with _watch_glyphs() as missing:
                content = _typeset(html, fetcher)
    return content, _check_glyphs(view, list(missing.characters))
