"""One table or one chart of a report, as a file."""

from collections.abc import Iterable
from pathlib import Path

from reportgen import files
from reportgen.errors import InputError, listed
from reportgen.options import Options
from reportgen.pipeline import wrong_rows
from reportgen.pipeline.evaluation import Evaluation
from reportgen.render.export.charts import chart_names
from reportgen.render.export.files import CHART_FORMATS, TABLE_FORMATS, chart_file, table_file, workbook
from reportgen.render.export.tables import table_names
from reportgen.render.text import short
from reportgen.render.view import View

_MOST_NAMED = 6


def export_path(options: Options, inputs: Iterable[str]) -> Path | None:
    """Check what is asked for, before the long work. Return the file; None if only the names are wanted."""
    if options.chart and options.table:
        raise InputError("Give --chart or --table, and not both.")
    if not (options.chart or options.table):
        if options.output:
            raise InputError("Say what to export, with --chart or --table. Without -o, the names are listed.")
        return None
    formats = CHART_FORMATS if options.chart else TABLE_FORMATS[2:] if options.table == "errors" else TABLE_FORMATS
    if (path := Path(options.output or "")).suffix.lower() not in formats:
        raise InputError(f"Give -o and a file whose name ends in one of {listed(formats)}.")
    if path.exists() and any(Path(each).exists() and path.samefile(each) for each in inputs):
        raise InputError(f"{path} is an input, and the export would replace it. Choose another file with -o.")
    return path


def names_text(evaluated: Evaluation) -> str:
    """List the charts and the tables that a report has."""
    view, lines = View(evaluated.results, whole=True), []
    for name, subjects in chart_names(view).items():
        named = [f"{name}[{short(subject, 30)}]" for subject in subjects[:_MOST_NAMED] if subjects[1:]]
        lines.append(f"  {name:<21}{' '.join(named)}{' ...' * (len(subjects) > _MOST_NAMED)}".rstrip())
    tables = [*table_names(view), *(["errors"] if evaluated.errors else [])]
    charts_head, tables_head = f"--chart  {' '.join(CHART_FORMATS)}", f"--table  {' '.join(TABLE_FORMATS)}"
    return "\n".join([charts_head, *lines, "", tables_head, *(f"  {name}" for name in tables)])


def save_export(evaluated: Evaluation, path: Path, options: Options) -> None:
    """Write the chart or the table, over nothing but an earlier export."""
    view, suffix = View(evaluated.results, whole=True), path.suffix.lower()
    content: bytes | Iterable[bytes]
    if options.chart:
        content, mark = chart_file(view, options.chart, suffix)
    elif options.table != "errors":
        content, mark = table_file(view, options.table or "", suffix)
    elif suffix == ".csv":
        content, mark = evaluated.errors.required(), wrong_rows.MARK
    else:
        content, mark = workbook("errors", evaluated.errors.frame().to_dict(as_series=False))
    files.check_is_ours(path, mark, "choose another file with -o")
    files.write_all({path: content})
