"""The PDF: the page's sections, with vector charts, typeset by WeasyPrint."""

import hashlib
import io
import logging
import re
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from reportgen.errors import EnvironmentProblem, InputError
from reportgen.files import PDF_ID
from reportgen.options.output import PresentationOptions
from reportgen.render.charts import vega
from reportgen.render.page import report_values
from reportgen.render.templating import Templates
from reportgen.render.view import Published, View
from reportgen.results.records import Results

_NO_PANGO = """A PDF needs the Pango library, which did not load ({error}). Install it:
  Debian, Ubuntu:  sudo apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0
  Fedora:          sudo dnf install pango
  macOS:           brew install pango
  Windows:         install MSYS2, run `pacman -S mingw-w64-x86_64-pango`,
                   and set WEASYPRINT_DLL_DIRECTORIES to its mingw64\\bin
The HTML report works without it: leave out --pdf."""
_FONT_REMEDY = (
    "Install a font that has them (Debian, Ubuntu: sudo apt install fonts-noto-cjk "
    "fonts-noto-color-emoji), or give --font FILE."
)


# stdout, WeasyPrint's log and Pango's fonts are each one for the whole process.
_ONE_AT_A_TIME = threading.RLock()


@cache
def load_weasyprint() -> Any:
    """Import WeasyPrint, or say how to install Pango."""
    try:
        with _ONE_AT_A_TIME, redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):  # It prints other advice.
            import weasyprint
    except (OSError, ImportError) as error:
        raise EnvironmentProblem(_NO_PANGO.format(error=str(error).partition(":")[0])) from error
    return weasyprint


class _MissingGlyphs(logging.Handler):
    """The characters that no font has. They print as boxes while the PDF's text stays right, so only the log tells."""

    def __init__(self) -> None:
        super().__init__()
        self.found: dict[str, None] = {}

    def emit(self, record: logging.LogRecord) -> None:
        """Collect the character that a warning names."""
        if ".notdef" in (message := record.getMessage()):
            self.found |= dict.fromkeys(chr(int(code, 16)) for code in re.findall(r"U\+([0-9A-F]{1,6})\)$", message))


@contextmanager
def _watch_glyphs() -> Iterator[_MissingGlyphs]:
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
    family: str
    address: str
    content: bytes


def _fetcher(font: _Font | None) -> Any:
    """Allow only data URLs, and the user's font. As a data URL, a Chinese font takes seconds to parse."""
    urls = load_weasyprint().urls

    class Fetcher(urls.URLFetcher):  # type: ignore[name-defined, misc]
        def fetch(self, url: str, headers: Any = None) -> Any:
            if font and url == font.address:
                return urls.URLFetcherResponse(url, font.content)
            return super().fetch(url, headers)

    return Fetcher(allowed_protocols={"data"})


@contextmanager
def _register_font(location: str | None) -> Iterator[_Font | None]:
    """Read the user's font. vl-convert is told of it too, to measure labels."""
    if location is None:
        yield None
        return
    import vl_convert
    from fontTools.ttLib import TTFont

    try:
        content = Path(location).read_bytes()
        family = re.sub(r"[^\w -]", "", TTFont(io.BytesIO(content), fontNumber=0)["name"].getBestFamilyName())
    except Exception as error:  # fontTools raises many kinds
        remedy = "Give a .ttf, .otf or .ttc file."
        raise InputError(f"--font {location}: cannot read it as a font ({error}). {remedy}") from None
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        shutil.copy(location, folder)
        vl_convert.register_font_directory(folder)
        yield _Font(family, f"font:{hashlib.sha256(content).hexdigest()}", content)


def render_pdf(
    results: Results, options: PresentationOptions, published: Published | None = None
) -> tuple[bytes, list[str]]:
    """Return the PDF, and warnings for the user."""
    weasyprint = load_weasyprint()
    view = View(results, printed=True)
    with _ONE_AT_A_TIME, _register_font(options.font) as font, _watch_glyphs() as glyphs:
        fonts = ", ".join([*([font.family] if font else []), *vega.FONTS, "sans-serif"])
        draw = partial(vega.svg_address, store=view.store, lang=view.say.code, fonts=fonts)
        values = report_values(view, published) | {"draw": draw, "font": font, "fonts": vega.FONTS}
        html = Templates(options.templates).render("print.html", **values)
        identifier = PDF_ID + hashlib.sha256(html.encode()).hexdigest()[:16].encode()
        document = weasyprint.HTML(string=html, url_fetcher=_fetcher(font))
        content = document.write_pdf(font_config=weasyprint.text.fonts.FontConfiguration(), pdf_identifier=identifier)
    missing = "".join(glyphs.found)
    if view.say.code == "zh" and set(view.say("summary.title")) <= set(missing):
        raise EnvironmentProblem(f"No font here has Chinese characters, so the PDF would be all boxes. {_FONT_REMEDY}")
    if not missing:
        return content, []
    shown = " ".join(missing[:20]) + (" ..." if len(missing) > 20 else "")
    return content, [f"No font here has these characters, so the PDF shows boxes for them: {shown}. {_FONT_REMEDY}"]
