"""A table or a chart as a file's bytes."""

import csv
import io
import re
from typing import Any

from reportgen.errors import InputError
from reportgen.render.charts.vega import CHINESE_FONTS, FONTS
from reportgen.render.export import comment, latex
from reportgen.render.export.charts import named_chart
from reportgen.render.export.tables import named_table, tidy
from reportgen.render.tables import Table
from reportgen.render.view import View
from reportgen.words.messages import message, quoted
from reportgen.words.text import clean_lines, for_markdown, for_spreadsheet

CHART_FORMATS = (".svg", ".pdf", ".png")
TABLE_FORMATS = (".tex", ".md", ".csv", ".xlsx")

_PIXELS_PER_INCH = 300
_CHINESE = re.compile("[\u3400-\u9fff]")
_SHEET_ROWS = 1 << 20
_SHEET_COLUMNS = 1 << 14
_LEAST_WITH_FOUR_DECIMALS = 1e-4  # A smaller number would look like zero.
_TABLES_WITH_BOLD = ("classes", "f_beta", "metrics")
# These pool the rows even where the summary has means over groups.
_TABLES_OF_ALL_ROWS = ("kinds", "classes", "f_beta", "matrix", "thresholds", "cuts")
_TABLES_THAT_EXPLAIN_NOTES = ("summary", "datasets")  # Their own captions say what stands beside a value.


def _png(svg: str) -> bytes:
    """Turn SVG into a PNG without transparency, which holds its resolution."""
    import vl_convert
    from PIL import Image

    picture = Image.open(io.BytesIO(vl_convert.svg_to_png(svg, ppi=_PIXELS_PER_INCH)))
    stream = io.BytesIO()
    picture.convert("RGB").save(stream, "PNG", dpi=(_PIXELS_PER_INCH, _PIXELS_PER_INCH))
    return stream.getvalue()


def _font_families(text: str) -> str:
    """List fonts for a chart. The first that is installed sets all text, and a glyph it lacks comes from any other."""
    preferred = CHINESE_FONTS if _CHINESE.search(text) else ()
    return ", ".join([*preferred, *FONTS, "sans-serif"])


def chart_file(view: View, name: str, suffix: str) -> bytes:
    """Draw a chart as SVG, PDF or PNG."""
    import vl_convert

    spec, config = named_chart(view, name)
    config["font"] = _font_families(f"{spec}{view.results.classes}{view.results.models}")
    svg = vl_convert.vegalite_to_svg(spec | {"config": config, "background": "white"}, allowed_base_urls=[])
    if suffix == ".svg":
        return svg.encode() + b"\n"
    if suffix == ".png":
        return _png(svg)
    return vl_convert.svg_to_pdf(svg)


def _csv(columns: dict[str, list[Any]]) -> bytes:
    """Write columns as CSV."""
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(map(for_spreadsheet, columns))
    for row in zip(*columns.values(), strict=True):
        writer.writerow(for_spreadsheet(value) if isinstance(value, str) else value for value in row)
    text = stream.getvalue()
    encoding = "utf-8" if text.isascii() else "utf-8-sig"  # Excel needs the byte-order mark.
    return text.encode(encoding)


def _write_sheet(book: Any, name: str, columns: dict[str, list[Any]]) -> None:
    """Add a sheet to an XlsxWriter workbook, with a bold head that stays in view."""
    sheet = book.add_worksheet(name)
    bold = book.add_format({"bold": 1})
    four_decimals = book.add_format({"num_format": "0.0000"})
    sheet.freeze_panes(1, 0)
    for column, (heading, values) in enumerate(columns.items()):
        sheet.write_string(0, column, clean_lines(heading), bold)
        sheet.set_column(column, column, width=min(40, max(10, len(heading) + 2)))
        for row, value in enumerate(values, start=1):
            if isinstance(value, str):
                sheet.write_string(row, column, clean_lines(value))
            elif isinstance(value, float) and abs(value) >= _LEAST_WITH_FOUR_DECIMALS:
                sheet.write(row, column, value, four_decimals)
            else:
                sheet.write(row, column, value)


def workbook(name: str, columns: dict[str, list[Any]]) -> bytes:
    """Write columns as a sheet. Numbers are numbers, and text is never a formula or a link."""
    from xlsxwriter import Workbook

    if len(columns) > _SHEET_COLUMNS or any(len(values) >= _SHEET_ROWS for values in columns.values()):
        raise InputError(message("render.too_large_for_sheet", name=quoted(name)))
    stream = io.BytesIO()
    with Workbook(stream, {"in_memory": True}) as book:
        _write_sheet(book, name, columns)
    return stream.getvalue()


def _explain_notes(view: View, table: Table) -> list[str]:
    """Say what stands beside a table's values: standard deviations, intervals, or both."""
    cells = [cell for row in table.rows for cell in row]
    sentences = []
    if any(cell.has_sd for cell in cells) and (view.study.summary_averages or view.study.folds):
        sentences.append(view.say("export.sd"))
    if any(cell.has_interval for cell in cells):
        sentences.append(view.say("summary.intervals", level=view.level))
    return sentences


def _caption(view: View, name: str, table: Table) -> str:
    """Write a caption with which a table can be read apart from its report."""
    sentences = [view.say(f"export.{name}"), table.caption]
    if name not in _TABLES_THAT_EXPLAIN_NOTES:
        sentences += _explain_notes(view, table)
    if name in _TABLES_OF_ALL_ROWS and view.study.judged_over and not view.results.by_dataset:
        sentences.append(view.say("export.pooled"))
    if name == "matrix" and view.study.seeds:
        sentences.append(view.say("scope.seeds"))
    if name in _TABLES_WITH_BOLD and view.has_rivals:
        sentences.append(view.say("summary.bold"))
    return view.say.join(*sentences, table.remark)


def table_file(view: View, name: str, suffix: str) -> bytes:
    """Write a table to be read, as LaTeX or Markdown; or to be worked on, as CSV or xlsx."""
    table = named_table(view, name)
    if suffix == ".tex":
        return latex.latex(table, name, _caption(view, name, table)).encode()
    if suffix == ".md":
        caption = for_markdown(_caption(view, name, table))
        return f"{comment.markdown_table(table)}\n\n{caption}\n".encode()
    if suffix == ".csv":
        return _csv(tidy(table))
    return workbook(name, tidy(table))
