"""A table or a chart as a file's bytes. Each bears a mark, by which a later export knows that it may replace it."""

import csv
import io
import re
from typing import Any, NamedTuple

from reportgen.errors import InputError
from reportgen.render.charts.vega import CHINESE_FONTS, FONTS
from reportgen.render.export import latex, summaries
from reportgen.render.export.charts import named_chart
from reportgen.render.export.tables import named_table, tidy
from reportgen.render.tables import Table
from reportgen.render.view import View
from reportgen.words.messages import quoted
from reportgen.words.text import clean_lines, for_markdown, for_spreadsheet

CHART_FORMATS, TABLE_FORMATS = (".svg", ".pdf", ".png"), (".tex", ".md", ".csv", ".xlsx")
_MARK = b"made by reportgen"
_PIXELS_PER_INCH = 300
_SHEET_ROWS, _SHEET_COLUMNS = 1 << 20, 1 << 14


class Export(NamedTuple):
    """A file's content, and what an earlier export to that place would have in it."""

    content: bytes
    mark: bytes = _MARK


def _png(svg: str) -> bytes:
    import vl_convert
    from PIL import Image, PngImagePlugin

    note, stream = PngImagePlugin.PngInfo(), io.BytesIO()
    note.add_text("Software", _MARK.decode())
    picture = Image.open(io.BytesIO(vl_convert.svg_to_png(svg, ppi=_PIXELS_PER_INCH)))
    picture.convert("RGB").save(stream, "PNG", pnginfo=note, dpi=(_PIXELS_PER_INCH, _PIXELS_PER_INCH))
    return stream.getvalue()


def chart_file(view: View, name: str, suffix: str) -> Export:
    """Draw a chart as SVG, PDF or PNG."""
    import vl_convert

    spec, config = named_chart(view, name)
    # The first font that is installed sets all text, and a glyph that it lacks comes from any other.
    has_chinese = re.search("[\u3400-\u9fff]", str(spec) + str(view.results.classes) + str(view.results.models))
    config["font"] = ", ".join([*(CHINESE_FONTS if has_chinese else ()), *FONTS, "sans-serif"])
    svg = vl_convert.vegalite_to_svg(spec | {"config": config, "background": "white"}, allowed_base_urls=[])
    if suffix == ".svg":
        return Export(svg.encode() + b"\n<!-- " + _MARK + b" -->\n")
    return Export(_png(svg) if suffix == ".png" else vl_convert.svg_to_pdf(svg) + b"\n% " + _MARK + b"\n")


def _csv(columns: dict[str, list[Any]]) -> Export:
    stream = io.StringIO()
    for row in (columns, *zip(*columns.values(), strict=True)):
        csv.writer(stream, lineterminator="\n").writerow(for_spreadsheet(x) if isinstance(x, str) else x for x in row)
    text = stream.getvalue()
    # CSV has no room for a mark, so only a file with the same header is taken for ours. Excel needs the BOM.
    return Export(text.encode("utf-8" if text.isascii() else "utf-8-sig"), text.partition("\n")[0].encode())


def workbook(name: str, columns: dict[str, list[Any]]) -> Export:
    """Write columns as a sheet. Numbers are numbers, and text is never a formula or a link."""
    import zipfile

    from xlsxwriter import Workbook

    if len(columns) > _SHEET_COLUMNS or any(len(values) >= _SHEET_ROWS for values in columns.values()):
        raise InputError(f"The table {quoted(name)} is too large for a sheet. Export it as .csv.")
    stream = io.BytesIO()
    with Workbook(stream, {"in_memory": True}) as book:
        sheet, bold, decimals = (
            book.add_worksheet(name),
            book.add_format({"bold": 1}),
            book.add_format({"num_format": "0.0000"}),
        )
        sheet.freeze_panes(1, 0)
        for column, (heading, values) in enumerate(columns.items()):
            sheet.write_string(0, column, clean_lines(heading), bold)
            sheet.set_column(column, column, min(40, max(10, len(heading) + 2)))
            for row, value in enumerate(values, 1):
                if isinstance(value, str):
                    sheet.write_string(row, column, clean_lines(value))
                else:
                    sheet.write(
                        row,
                        column,
                        value,
                        decimals if isinstance(value, float) and abs(value) >= 1e-4 else None,
                    )
    with zipfile.ZipFile(stream, "a") as archive:
        archive.comment = _MARK  # Excel drops it on saving, and the file is then the user's.
    return Export(stream.getvalue())


def _caption(view: View, name: str, table: Table) -> str:
    notes = {cell.note[:1] for row in table.rows for cell in row}
    over = view.study.summary_averages or view.study.folds
    is_explained = name in ("summary", "datasets")
    return view.say.join(
        view.say(f"export.{name}"),
        table.caption,
        view.say("export.sd") if "±" in notes and over and not is_explained else "",
        view.say("summary.intervals", level=view.level) if "[" in notes and not is_explained else "",
        view.say("export.pooled") if view.study.judged_over and name in ("classes", "f_beta", "metrics") else "",
        view.say("summary.bold") if view.has_rivals and name in ("classes", "f_beta", "metrics") else "",
        table.remark,
    )


def table_file(view: View, name: str, suffix: str) -> Export:
    """Write a table to be read, as LaTeX or Markdown; or to be worked on, as CSV or xlsx."""
    table = named_table(view, name)
    if suffix == ".tex":
        return Export(latex.latex(table, name, _caption(view, name, table)).encode())
    if suffix == ".md":
        blocks = [
            summaries.markdown_table(table),
            for_markdown(_caption(view, name, table)),
            f"<!-- {_MARK.decode()} -->",
        ]
        return Export("\n\n".join(blocks).encode() + b"\n")
    return _csv(tidy(table)) if suffix == ".csv" else workbook(name, tidy(table))
