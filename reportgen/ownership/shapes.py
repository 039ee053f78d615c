"""What our files look like from end to end, to judge one that no ledger lists.

Releases up to 1.1 kept no ledger, and a copy of a folder may lack it. A shape shows what was added around a file, and
a new column or key. It cannot show that a word was changed.
"""

import codecs
import csv
import json
import re
from collections.abc import Iterable, Iterator

from reportgen.ownership import marks
from reportgen.results.records import Results

_PAGE = re.compile(rb"(?is)<!doctype html>.*</html>\s*<!-- a reportgen (report|site) -->\s*")
_SUMMARY = re.compile(rb"(?s)## .*\n" + marks.PAGE_MARK + rb"\s*")
_JUNIT = re.compile(rb'(?s)<\?xml[^>]*>\s*<testsuites>\s*<testsuite name="reportgen".*</testsuites>\s*')
_NEIGHBOURS = re.compile(rb"window\.reportgenNeighbours = \[[^;]*\];\s*")
_COMPARABLE_RUN = re.compile(rb"document\.currentScript\.run = \{.*\};\s*")

# Only exports of 1.1 have the words "made by reportgen". A later one must be in a ledger.
_EXPORTS = {
    ".tex": rb"% made by reportgen.*\n(% Some letters.*\n)?\\begin\{table\}\n(  .*\n)+\\end\{table\}\n",
    ".md": rb"(\|.*\n)+\n.*\n\n<!-- made by reportgen -->\n",
    ".svg": rb"(?s)<svg .*</svg>\n<!-- made by reportgen -->\n",
    ".pdf": rb"(?s)%PDF.*\n% made by reportgen\n",
    ".png": rb"(?s)\x89PNG.*Software\x00made by reportgen.*",
    ".xlsx": rb"(?s)PK.*made by reportgen",  # Excel drops this comment on saving.
}


def is_page(content: bytes) -> bool:
    """Tell whether this is a report's page, or one of a site."""
    return bool(_PAGE.fullmatch(content))


def is_summary(content: bytes) -> bool:
    """Tell whether this is `summary.md`, with nothing before or after it."""
    return bool(_SUMMARY.fullmatch(content))


def is_pdf(content: bytes) -> bool:
    """Tell whether this is a report's PDF. A viewer saves notes after the end, and then ends the file again."""
    return marks.has_mark(content, marks.PDF_MARK) and content.count(b"%%EOF") == 1


def is_junit(content: bytes) -> bool:
    """Tell whether this is JUnit XML with our suite alone."""
    return bool(_JUNIT.fullmatch(content)) and content.count(b"<testsuite ") == 1


def is_neighbours(content: bytes) -> bool:
    """Tell whether this is the script that lists a site's runs."""
    return bool(_NEIGHBOURS.fullmatch(content))


def is_comparable_run(content: bytes) -> bool:
    """Tell whether this is the script that holds a run's numbers for a site's index."""
    return bool(_COMPARABLE_RUN.fullmatch(content))


def is_origin(content: bytes) -> bool:
    """Tell whether this is the `run.json` of a site's run."""
    return b'"number"' in content


def is_results(content: bytes) -> bool:
    """Tell whether this is `metrics.json`, with no key that someone has added."""
    try:
        stored = json.loads(content)
    except (ValueError, RecursionError):
        return False
    is_report = isinstance(stored, dict) and stored.get("format") == "reportgen"
    return is_report and set(stored) <= set(Results.__struct_encode_fields__)


def csv_rows(lines: Iterable[bytes]) -> Iterator[list[str]]:
    """Yield the rows of a CSV file. Where it cannot be read, the last is empty, which fits no header."""
    try:
        yield from csv.reader(codecs.iterdecode(lines, "utf-8-sig"))
    except (csv.Error, UnicodeDecodeError):
        yield []


def is_table(content: bytes, header: list[str]) -> bool:
    """Tell whether this is CSV with just these columns, in every row."""
    rows = csv_rows(content.splitlines(keepends=True))
    return next(rows, None) == header and all(len(row) == len(header) for row in rows)


def is_export(content: bytes, suffix: str) -> bool:
    """Tell whether this is a chart or a table that 1.1 exported, and nothing more. For CSV, see `is_table`."""
    return bool(re.fullmatch(_EXPORTS[suffix], content.replace(b"\r\n", b"\n")))
