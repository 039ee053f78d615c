import http.server
import os
import re
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from helpers import EXAMPLES, lacking, multiclass, program, spawn
from pypdf import PdfReader

import reportgen

pytestmark = pytest.mark.usefixtures("pango")
MATRIX = EXAMPLES / "matrix.csv"


def text_of(page):
    return " ".join(page.extract_text().split())


def font_file(family):
    fc_list = program("fc-list", remedy="sudo apt install fontconfig")
    files = subprocess.check_output([fc_list, family, "-f", "%{file}\n"], encoding="utf-8").splitlines()
    return min(files, default=None) or lacking(family, "sudo apt install fonts-noto-cjk fonts-dejavu-core")


def test_the_pdf_holds_the_report(three_models):
    three_models.save(pdf=True, paper="letter")
    reader = PdfReader("report/report.pdf")
    first = text_of(reader.pages[0])
    assert "Too close to call: logistic leads" in first
    assert f"{three_models.value('roc_auc', 'forest'):.3f}" in first
    bookmarks = [bookmark for bookmark in reader.outline if not isinstance(bookmark, list)]
    assert len(bookmarks) == 11
    for bookmark in bookmarks:
        title, number = bookmark.title.split(" ", 1)[1], reader.get_destination_page_number(bookmark) + 1
        assert re.search(rf"{title}[ .]+{number}\b", first + text_of(reader.pages[1])), title
    whole = " ".join(map(text_of, reader.pages))
    assert "False positive rate" in whole  # A chart's text is text, so the charts are vector drawings.
    assert not any(page.images for page in reader.pages)
    assert f"2 / {len(reader.pages)}" in text_of(reader.pages[1])
    assert (reader.pages[0].mediabox.width, reader.pages[0].mediabox.height) == (612, 792)
    assert "Find a row" not in whole


def test_a_thousand_classes_stay_under_forty_pages():
    truth, scores = multiclass(0, rows=3000, classes=1000, skill=3)
    reportgen.evaluate(truth, y_score=scores).save(pdf=True)
    pages = PdfReader("report/report.pdf").pages
    assert len(pages) < 40
    assert any("weakest of 1,000 classes" in text_of(page) for page in pages)


def test_chinese_uses_a_chinese_font(run):
    font_file("Noto Sans CJK SC")
    outcome = run("pdf", MATRIX, "--lang", "zh", "-o", "中文.pdf", "--quiet")
    assert (outcome.code, outcome.err) == (0, "")
    pages = PdfReader("中文.pdf").pages
    assert "混淆矩阵" in text_of(pages[0])
    fonts = {font.get_object()["/BaseFont"] for page in pages for font in page["/Resources"]["/Font"].values()}
    assert all("SC" in font for font in fonts if "CJK" in font)


def test_missing_glyphs(write):
    Path("fonts").mkdir()
    Path("fonts/latin.ttf").write_bytes(Path(font_file("DejaVu Sans")).read_bytes())
    fonts, cache = Path("fonts").resolve(), Path("cache").resolve()
    write(f"<fontconfig><dir>{fonts}</dir><cachedir>{cache}</cachedir></fontconfig>", "fonts.conf")
    bare = {"env": os.environ | {"FONTCONFIG_FILE": str(Path("fonts.conf").resolve())}}
    warned = spawn("pdf", write(",猫,狗\n猫,5,1\n狗,2,7\n"), **bare)
    assert warned.returncode == 0
    assert all(word in warned.stderr.partition("Warning:")[2] for word in ("猫", "fonts-noto-cjk", "--font"))
    refused = spawn("pdf", MATRIX, "--lang", "zh", "-o", "zh.pdf", **bare)
    assert (refused.returncode, Path("zh.pdf").exists()) == (3, False)
    font = font_file("Noto Sans CJK SC")
    mended = spawn("pdf", MATRIX, "--lang", "zh", "-o", "zh.pdf", "--font", font, "--quiet", **bare)
    assert (mended.returncode, mended.stderr) == (0, "")


def test_the_renderer_fetches_nothing(run, write):
    asked = []

    class Recorder(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    with http.server.HTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        write(f"h1 {{ background: url(http://127.0.0.1:{server.server_port}/logo.png); }}", "mine/custom.css")
        outcome = run("pdf", MATRIX, "--templates", "mine")
        server.shutdown()
    assert (outcome.code, asked) == (0, [])


def test_without_pango_the_page_still_works():
    script = (
        "import cffi; from reportgen.cli.main import main\n"
        "def absent(*arguments): raise OSError('cannot load library')\n"
        "cffi.FFI.dlopen = absent; main()"
    )
    command = [sys.executable, "-c", script, "build", MATRIX]
    assert subprocess.run(command, capture_output=True, check=False).returncode == 0
    refused = subprocess.run([*command, "--pdf"], capture_output=True, encoding="utf-8", check=False)
    assert (refused.returncode, refused.stdout) == (3, "")
    assert all(system in refused.stderr for system in ("apt install", "brew install", "Windows"))
