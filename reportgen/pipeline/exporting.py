"""One table or one chart of a report, as a file."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from reportgen.errors import InputError
from reportgen.options.output import OutputOptions
from reportgen.ownership import shapes
from reportgen.ownership.on_disk import Kind, Output, write_one
from reportgen.pipeline.evaluated import Evaluation
from reportgen.render.export.charts import chart_names
from reportgen.render.export.files import CHART_FORMATS, TABLE_FORMATS, chart_file, table_file, workbook
from reportgen.render.export.tables import table_names
from reportgen.render.view import View
from reportgen.words.messages import listed, message
from reportgen.words.text import short

_ERRORS = "errors"  # the table of wrong rows, which is not part of the results
_ERRORS_FORMATS = (".csv", ".xlsx")
_MOST_SUBJECTS = 6  # that the list of charts names


def _formats(options: OutputOptions) -> tuple[str, ...]:
    """List the suffixes that the wanted chart or table can be saved with."""
    if options.chart:
        return CHART_FORMATS
    return _ERRORS_FORMATS if options.table == _ERRORS else TABLE_FORMATS


def _is_among(path: Path, inputs: Iterable[str]) -> bool:
    return path.exists() and any(Path(each).exists() and path.samefile(each) for each in inputs)


def export_path(options: OutputOptions, inputs: Iterable[str]) -> Path | None:
    """Check what is asked for, before the long work. Return the file; None if only the names are wanted."""
    if options.chart and options.table:
        raise InputError(message("pipeline.chart_and_table"))
    if not options.chart and not options.table:
        if options.output:
            raise InputError(message("pipeline.nothing_to_export"))
        return None
    path = Path(options.output or "")
    if path.suffix.lower() not in _formats(options):
        raise InputError(message("pipeline.export_format", formats=listed(_formats(options))))
    if _is_among(path, inputs):
        raise InputError(message("pipeline.export_over_input", path=path))
    return path


def _chart_line(name: str, subjects: list[str]) -> str:
    """Name a chart, and the classes or models that it can be drawn for, if there is a choice."""
    choices = []
    if len(subjects) > 1:
        choices = [f"{name}[{short(subject, 30)}]" for subject in subjects[:_MOST_SUBJECTS]]
    if len(subjects) > _MOST_SUBJECTS:
        choices.append("...")
    return f"  {name:<21}{' '.join(choices)}".rstrip()


def names_text(evaluated: Evaluation) -> str:
    """List the charts and the tables that a report has."""
    view = View(evaluated.results, whole=True)
    lines = [f"--chart  {' '.join(CHART_FORMATS)}"]
    lines += [_chart_line(name, subjects) for name, subjects in chart_names(view).items()]
    lines += ["", f"--table  {' '.join(TABLE_FORMATS)}"]
    lines += [f"  {name}" for name in table_names(view)]
    if evaluated.errors:
        lines.append(f"  {_ERRORS}")
    return "\n".join(lines)


def _content(evaluated: Evaluation, options: OutputOptions, suffix: str) -> bytes | Iterable[bytes]:
    """Make the file's content."""
    view = View(evaluated.results, whole=True)
    if options.chart:
        return chart_file(view, options.chart, suffix)
    if options.table != _ERRORS:
        return table_file(view, options.table or "", suffix)
    if suffix == ".csv":
        return evaluated.errors.required()
    return workbook(_ERRORS, evaluated.errors.frame().to_dict(as_series=False))


def _kind(content: bytes | Iterable[bytes], suffix: str) -> Kind:
    """Say what an export of release 1.1 to the same place would look like. CSV has only its header to go by."""
    if suffix != ".csv":
        return Kind.of_shape("export", partial(shapes.is_export, suffix=suffix))
    blocks = [content] if isinstance(content, bytes) else content
    lines = (line for block in blocks for line in block.splitlines(keepends=True))
    header = next(shapes.csv_rows(lines))
    return Kind.of_shape("export", partial(shapes.is_table, header=header))


def save_export(evaluated: Evaluation, path: Path, options: OutputOptions) -> None:
    """Write the chart or the table, over nothing but an earlier export that nobody has changed."""
    suffix = path.suffix.lower()
    content = _content(evaluated, options, suffix)
    write_one(path, Output(_kind(content, suffix), content), "-o")
