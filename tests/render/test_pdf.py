import http.server
import os
import re
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from helpers import EXAMPLES, binary, lacking, multiclass, program, scores_for, spawn
from pypdf import PdfReader
from sklearn import metrics as sk

import reportgen

pytestmark = pytest.mark.usefixtures("pango")
MATRIX = EXAMPLES / "matrix.csv"
MARGIN = 56.7  # points


def text_of(page):
    return " ".join(page.extract_text().split())


def font_file(family):
    fc_list = program("fc-list", remedy="sudo apt install fontconfig")
    files = subprocess.check_output([fc_list, family, "-f", "%{file}\n"], encoding="utf-8").splitlines()
    return min(files, default=None) or lacking(family, "sudo apt install fonts-noto-cjk fonts-dejavu-core")


def test_the_pdf_holds_the_report(three_models):
    three_models.save(pdf=True, paper="letter")
    reader = PdfReader("report/report.pdf")
    texts = [text_of(page) for page in reader.pages]
    first = texts[0]
    assert "logistic and forest cannot be told apart" in first
    assert "On 569 examples. Precision, recall, F1 and accuracy are at a threshold of 0.5." in first
    bookmarks = [bookmark for bookmark in reader.outline if not isinstance(bookmark, list)]
    assert len(bookmarks) == 10
    for bookmark in bookmarks:
        title, number = bookmark.title.split(" ", 1)[1], reader.get_destination_page_number(bookmark) + 1
        title = title.removesuffix(" (folds pooled)")
        assert re.search(rf"{title}[ .]+{number}\b", first), title
    whole = " ".join(texts)
    assert "False positive rate" in whole  # A chart's text is text, so the charts are vector drawings.
    assert not any(page.images for page in reader.pages)
    assert f"2 / {len(reader.pages)}" in texts[1]
    assert (reader.pages[0].mediabox.width, reader.pages[0].mediabox.height) == (612, 792)
    assert "Find a row" not in whole


def fill_of(page):
    """The share of the page's height, between its margins, that holds text."""
    height, heights = float(page.mediabox.height), []
    page.extract_text(visitor_text=lambda text, cm, tm, *_: text.strip() and heights.append(tm[5] * cm[3] + cm[5]))
    return (height - MARGIN - min(y for y in heights if y > MARGIN)) / (height - 2 * MARGIN)


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_the_example_is_short_and_has_no_half_empty_page(lang):
    font_file("Noto Sans CJK SC")
    reportgen.evaluate_files(EXAMPLES / "breast_cancer.csv", lang=lang).save(pdf=True)
    pages = PdfReader("report/report.pdf").pages
    assert len(pages) <= 6
    *full_pages, last = pages  # The last ends where the report does.
    assert [at for at, page in enumerate(full_pages, 1) if not 0.5 < fill_of(page) <= 1] == []
    assert fill_of(last) <= 1


def test_one_model_takes_five_pages_and_prints_thresholds_from_its_scores():
    truth, scores = binary(0, rows=2000, share=0.05)
    scores = scores / 100
    reportgen.evaluate(truth, y_score=scores, threshold=0.007).save(pdf=True)
    pages = PdfReader("report/report.pdf").pages
    assert len(pages) <= 5
    table = " ".join(map(text_of, pages)).partition("FPR TP FP FN TN")[2].partition("The thresholds at which")[0]
    rows = np.array(table.replace(",", "").split(), dtype=float).reshape(-1, 8)
    assert len(rows) >= 4
    for threshold, *_, tp, fp, fn, tn in rows:
        assert sk.confusion_matrix(truth, scores >= threshold).ravel().tolist() == [tn, fp, fn, tp]


def test_a_brief_is_one_page_that_leads_with_the_decision(run):
    options = ["--champion", "score_forest", "--margin", 0.01, "--sections", "summary"]
    assert run("pdf", EXAMPLES / "disagree.csv", *options, "-o", "brief.pdf").code == 0
    (page,) = PdfReader("brief.pdf").pages
    text = text_of(page)
    assert re.match(r"Classifier evaluation [^.]*\d (Summary )?(Promote|Keep|Unsure)", text)
    assert "SHA-256" in text
    assert "Name Signature Date Prepared by Reviewed by Approved by" in text


def test_fifty_models_stay_on_the_paper():
    truth, _ = binary(0)
    scores = {f"trial-{at}": scores_for(truth, at, 0.6 + at / 30) for at in range(50)}
    reportgen.evaluate(truth, y_score=scores).save(pdf=True)
    pages = PdfReader("report/report.pdf").pages
    assert len(pages) <= 9
    assert "Contents" in text_of(pages[0])
    (comparison,) = [page for page in map(text_of, pages) if "The nearest 14 of 49." in page]
    assert "Differences in ROC AUC" in comparison


def test_a_thousand_classes_stay_under_ten_pages():
    truth, scores = multiclass(0, rows=3000, classes=1000, skill=3)
    reportgen.evaluate(truth, y_score=scores).save(pdf=True)
    pages = PdfReader("report/report.pdf").pages
    assert len(pages) < 10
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
    warned = spawn("pdf", write(",猫,狗\n猫,5,1\n狗,2,7\n"), "--sections", "matrix", **bare)
    assert warned.returncode == 0
    assert all(word in warned.stderr.partition("Warning:")[2] for word in ("猫", "fonts-noto-cjk", "--font"))
    in_chinese = ["pdf", MATRIX, "--lang", "zh", "--sections", "summary", "-o", "zh.pdf"]
    refused = spawn(*in_chinese, **bare)
    assert (refused.returncode, Path("zh.pdf").exists()) == (3, False)
    font = font_file("Noto Sans CJK SC")
    mended = spawn(*in_chinese, "--font", font, "--quiet", **bare)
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
        outcome = run("pdf", MATRIX, "--templates", "mine", "--sections", "summary")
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
